// What a drive that follows a table asks for at any time.
#pragma once

#include "sim/constraints/joints.h"

// Fills in the slopes, areas, swings and top speed of a table that has its times and values. Velocities are the
// positions' slopes.
void drive_table_prepare(DriveTable *table);

// In seconds of the run. The stage's forces act from `from` to `to`, and its velocities then last for `drift`.
typedef struct DriveTimes {
    double now, from, to, drift;
} DriveTimes;

typedef struct DriveAim {
    float position, velocity;
    float lead; // the rate at which the position moves
    float effort;
} DriveAim;

// For a row with a table, whose coordinate is `coordinate` now. `mobility` is its rate for a unit impulse.
DriveAim drive_table_aim(const Scene *scene, const FreeRow *row, DriveTimes times, double coordinate,
                         double mobility);
// The mean between two times, in radians a second: see vibration.h.
float drive_table_frequency(const DriveTable *table, double from, double to);
// Of a table that has positions.
double drive_table_position(const DriveTable *table, double time);
