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

// In radians a second, of a signal that has crossed its range so many times. A sine does that once in half a
// turn.
static inline float vibration_frequency(double swings, double time) { return (float)(MATH_PI * swings / time); }
