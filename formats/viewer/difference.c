#include "formats/viewer/difference.h"

#include <float.h>

#include "sim/math/functions.h"

// More than a plot is pixels wide.
enum { MOST_POINTS = 4000 };

static void observe(void *context, Deviation deviation) {
    Difference *difference = context;
    if (deviation.distance == 0 && deviation.angle == 0) return;
    size_t count = difference->worst.count;
    if (!count ||
        difference->worst.items[count - 1].step / difference->span != deviation.step / difference->span) {
        difference->failed |= !ARRAY_PUSH(difference->worst, deviation);
        return;
    }
    Deviation *last = &difference->worst.items[count - 1];
    last->distance = fmax(last->distance, deviation.distance);
    last->angle = fmax(last->angle, deviation.angle);
}

bool difference_measure(Difference *difference, const char *first, const char *second, CompareOptions options,
                        uint32_t steps, Error *error) {
    difference->span = steps / MOST_POINTS + 1;
    options.observe = observe;
    options.observer = difference;
    return trajectory_compare(first, second, options, &difference->comparison, error) &&
           (!difference->failed || error_no_memory(error));
}

void difference_free(Difference *difference) {
    comparison_free(&difference->comparison);
    ARRAY_FREE(difference->worst);
}

uint32_t difference_first_step(const Difference *difference) {
    const Comparison *comparison = &difference->comparison;
    return comparison->first_visible.name ? comparison->first_visible.step : comparison->first_step;
}

void difference_describe(const Difference *difference, Text *json) {
    const Comparison *comparison = &difference->comparison;
    uint32_t step = difference_first_step(difference);
    text_format(json, "{\"same\":%s,\"span\":%u,\"step\":%lld,\"name\":", comparison->same ? "true" : "false",
                difference->span, step == NO_INDEX ? -1 : (long long)step);
    text_add_json(json, comparison->first_visible.name ? comparison->first_visible.name : "");
    text_add(json, ",\"report\":");
    text_add_json(json, comparison->report);
    text_add(json, ",\"errors\":[");
    for (size_t i = 0; i < difference->worst.count; i++) {
        Deviation worst = difference->worst.items[i];
        text_format(json, "%s[%u,%.6g,%.6g]", i ? "," : "", worst.step, fmin(worst.distance, (double)FLT_MAX),
                    worst.angle / MATH_RADIANS_PER_DEGREE);
    }
    text_add(json, "]}");
}
