#include "formats/trajectory/compare_measures.h"

#include <string.h>

static void begin_line(Text *report, const char *name) {
    text_add(report, "measure ");
    text_add_printable(report, name);
}

static void report_stray(Text *report, const char *name, const char *label) {
    begin_line(report, name);
    text_format(report, " is only in %s\n", label);
}

static void compare_values(const MeasureResult *before, const MeasureResult *now, const CompareOptions *options,
                           Text *report) {
    double gap = fabs(now->value - before->value);
    if (strcmp(before->unit, now->unit) == 0 &&
        (gap <= fmax(now->tolerance, 0) || (isnan(now->value) && isnan(before->value))))
        return;
    begin_line(report, now->name);
    text_add(report, " is ");
    text_add_printable(report, measure_reading(before->value, before->unit).text);
    text_format(report, " in %s and ", options->labels[0]);
    text_add_printable(report, measure_reading(now->value, now->unit).text);
    text_format(report, " in %s", options->labels[1]);
    if (gap > 0 && now->tolerance >= 0)
        text_format(report, ": %.3g apart, and its tolerance is %g", gap, now->tolerance);
    else if (gap > 0)
        text_format(report, ": %.3g apart, and it has no tolerance", gap);
    text_add_char(report, '\n');
}

bool compare_measures(const MeasureResults *kept, const MeasureResults *own, const CompareOptions *options,
                      Text *report) {
    bool alone = options->scope.only_measures,
         exact = compare_is_by_hash(options) && !options->scope.ends_early;
    size_t start = report->count;
    for (size_t i = 0; i < own->list.count; i++) {
        const MeasureResult *now = &own->list.items[i], *before = measure_results_find(kept, now->name);
        if (!before && (alone || now->tolerance >= 0)) report_stray(report, now->name, options->labels[1]);
        if (before && (now->tolerance >= 0 || exact || (alone && !now->bounded)))
            compare_values(before, now, options, report);
    }
    for (size_t i = 0; alone && i < kept->list.count; i++)
        if (!measure_results_find(own, kept->list.items[i].name))
            report_stray(report, kept->list.items[i].name, options->labels[0]);
    return report->count > start;
}
