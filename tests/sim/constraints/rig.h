// Runs one mechanism in several ways that must all give the same answer: under both solvers, at several step
// rates, turned at random, and with each joint's bodies swapped.
#pragma once

#include <stdio.h>

#include "tests/support/trial.h"

typedef struct Way {
    const char *solver;
    int rate;
    bool turned, swapped;
    double step; // seconds; the longest that the solver integrates at once, which its errors grow with
} Way;

enum { WAY_COUNT = 6 };
extern const Way WAYS[WAY_COUNT];

#define EACH_WAY(way) for (const Way *way = WAYS; way < WAYS + WAY_COUNT; way++)

// Declares a trial of the sets that the printf arguments give, with `gravity` m/s^2 along -y. It is read in the
// sets' own frame and by their own names, and `rest` holds further top-level keys, which say `rig/NAME`.
// Where the way swaps, `<a, b>` becomes `[b, a]` and `~` a minus sign; elsewhere they are `[a, b]` and nothing.
#define RIG(name, way, gravity, rest, ...)                                                                     \
    Trial *name __attribute__((cleanup(trial_end))) = rig_start(way, gravity, rest, __VA_ARGS__)
Trial *rig_start(const Way *way, double gravity, const char *rest, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// The start of a body of 2 kg with 0.5 kg m^2 about every axis.
#define ROTOR "sphere: {radius: 0.1}, mass: 2, inertia: [0.5, 0.5, 0.5], rotation: [25, 50, 75]"

// Runs on until `until`, and returns the mean time between the rises of a reading through `level`.
double rig_period(Trial *trial, double (*read)(const Trial *), double level, double until);
// Readings of the joint j and the body b.
double rig_coordinate(const Trial *trial);
double rig_x(const Trial *trial);
