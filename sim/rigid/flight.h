// How long a pair with no contact can go without a test.
#pragma once

#include "sim/rigid/pairs.h"

// The time that it takes to go a way, from a speed.
static inline float flight_time(float way, float speed, float acceleration) {
    return 2 * way / (speed + sqrtf(speed * speed + 2 * acceleration * way));
}

// Whether a pair may limit its bodies' strides: two that go without `ccd` may pass through each other.
bool flight_is_watched(const Rigid *rigid, const LivePair *live);
// Does the work of a test if the balls that the bodies turn within are well apart, and returns whether it has.
bool flight_settle_pair(const Rigid *rigid, LivePair *live);
