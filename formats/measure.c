#include "formats/measure.h"

#include <stdio.h>
#include <string.h>

bool measure_results_add(MeasureResults *results, MeasureResult result) {
    result.name = arena_copy_text(&results->arena, result.name);
    result.unit = arena_copy_text(&results->arena, result.unit);
    return result.name && result.unit && ARRAY_PUSH(results->list, result);
}

bool measure_results_add_all(MeasureResults *results, const MeasureResults *others) {
    for (size_t i = 0; i < others->list.count; i++)
        if (!measure_results_add(results, others->list.items[i])) return false;
    return true;
}

const MeasureResult *measure_results_find(const MeasureResults *results, const char *name) {
    for (size_t i = 0; i < results->list.count; i++)
        if (strcmp(results->list.items[i].name, name) == 0) return &results->list.items[i];
    return NULL;
}

void measure_results_free(MeasureResults *results) {
    ARRAY_FREE(results->list);
    arena_free(&results->arena);
}

// Adding 0 turns -0 into 0.
MeasureReading measure_reading(double value, const char *unit) {
    MeasureReading reading = {"no value"};
    if (!isnan(value))
        snprintf(reading.text, sizeof reading.text, "%.7g%s%s", value + 0.0, *unit ? " " : "", unit);
    return reading;
}

void measure_add_value(Text *text, double value, const char *blank) {
    if (isfinite(value))
        text_format(text, "%.12g", value + 0.0);
    else
        text_add(text, blank);
}

void measure_results_add_json(Text *text, const MeasureResults *results) {
    text_add_char(text, '{');
    for (size_t i = 0; i < results->list.count; i++) {
        if (i) text_add_char(text, ',');
        text_add_json(text, results->list.items[i].name);
        text_add_char(text, ':');
        measure_add_value(text, results->list.items[i].value, "null");
    }
    text_add_char(text, '}');
}
