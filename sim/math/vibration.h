// The mean frequency of a signal, from how often it goes to and fro across its range. Jitter on a larger motion
// counts by its share of that range, which has zero in it.
#pragma once

#include "sim/math/functions.h"
#include "sim/math/vector.h"

// Starts zeroed.
typedef struct Vibration {
    double last, low, high, variation;
} Vibration;

static inline void vibration_add(Vibration *signal, double value) {
    *signal = (Vibration){value, double_min(signal->low, value), double_max(signal->high, value),
                          signal->variation + fabs(value - signal->last)};
}

// Of the parts of a vector, in radians a second. A sine crosses its range once in half a turn.
static inline float vibration_frequency(const Vibration *parts, int count, double time) {
    double variation = 0, range = 0;
    for (const Vibration *part = parts; part < parts + count; part++) {
        variation += part->variation + fabs(part->last);
        range += part->high - part->low;
    }
    return range > 0 && time > 0 ? (float)(MATH_PI * variation / (range * time)) : 0;
}
