// Takes a scenario's measures from a world, step by step.
#pragma once

#include "formats/measure.h"
#include "formats/measures/live.h"
#include "sim/world.h"

typedef struct Meter Meter;

// Adds to the settings what a world must report for these measures.
void meter_ask_for_tables(const MeasurePlanArray *plans, RecordSettings *record);

// The plans and the view outlive it. NULL when memory runs out.
Meter *meter_create(const MeasurePlanArray *plans, LiveView *view, Isa isa);
void meter_destroy(Meter *meter);

// Whether any measure needs this step.
bool meter_is_due(const Meter *meter, uint32_t step);
// Call it at each such step, once the view shows it. False when memory runs out.
bool meter_observe(Meter *meter, const World *world);
// Of the steps so far; NaN if none had a value.
double meter_value(const Meter *meter, size_t measure);
bool meter_snapshot(Meter *meter, Snapshot *snapshot);
