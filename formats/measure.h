// Measures: named numbers that are taken as a run goes. They are in the units that users read.
#pragma once

#include "formats/row_columns.h"
#include "formats/text.h"

typedef enum MeasureSource {
    SOURCE_COLUMN,
    SOURCE_SPEED,
    SOURCE_TILT,
    SOURCE_STRAIN,
    SOURCE_CROSSINGS,
    SOURCE_INSIDE, // the count within a box
} MeasureSource;

// In the order of the choices of the keys. The peak is the largest size, whatever the sign.
typedef enum Reduction {
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_PEAK,
    REDUCE_MEAN,
    REDUCE_RMS,
    REDUCE_SUM,
    REDUCE_LAST,
} Reduction;

// What a scenario asks for.
typedef struct MeasurePlan {
    const char *name, *unit;
    const char *place; // "FILE:LINE:COLUMN"
    MeasureSource source;
    RowTable table;
    uint32_t column;
    IndexSet targets; // the bodies, cloths, characters, joints or queries that the table has rows for
    DVec3 box_low, box_high;
    Reduction across, over;
    uint32_t from, until; // steps; both count
    bool bounded;
    double low, high;
    double tolerance; // against the golden; negative if there is none
} MeasurePlan;

typedef ARRAY(MeasurePlan) MeasurePlanArray;

// What a run gives. A dump keeps the first three members.
typedef struct MeasureResult {
    const char *name, *unit;
    double value; // NaN if there is none
    double tolerance;
    bool bounded;
} MeasureResult;

// Starts zeroed.
typedef struct MeasureResults {
    ARRAY(MeasureResult) list;
    Arena arena;
} MeasureResults;

// They copy the text. False when memory runs out.
bool measure_results_add(MeasureResults *results, MeasureResult result);
bool measure_results_add_all(MeasureResults *results, const MeasureResults *others);
// NULL if none has that name.
const MeasureResult *measure_results_find(const MeasureResults *results, const char *name);
void measure_results_free(MeasureResults *results);

typedef struct MeasureReading {
    char text[48];
} MeasureReading;

// For people: "1.374 m", or "no value".
MeasureReading measure_reading(double value, const char *unit);
// For programs. It adds `blank` if there is no value.
void measure_add_value(Text *text, double value, const char *blank);
// An object of the names and the values.
void measure_results_add_json(Text *text, const MeasureResults *results);
