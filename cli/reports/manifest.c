#include "cli/reports/manifest.h"

#include <string.h>

#include "cli/reports/solver.h"
#include "formats/asset/columns.h"
#include "formats/asset/number.h"

typedef struct ManifestRow {
    size_t end;      // in the text of the rows
    size_t measures; // that were known when it was added
} ManifestRow;

// A negative number must stay a number, though it starts as a formula does.
static void add_swept_value(Text *text, const char *value) {
    double number;
    if (number_read(value, strlen(value), '.', &number))
        text_add(text, value);
    else
        text_add_csv(text, value);
}

static void add_measures(Manifest *manifest, const MeasureResults *own) {
    Text *text = &manifest->rows;
    MeasureResults *columns = &manifest->columns;
    for (size_t i = 0; i < own->list.count; i++)
        if (!measure_results_find(columns, own->list.items[i].name))
            text->failed |= !measure_results_add(columns, own->list.items[i]);
    // Quoted, lest a spreadsheet take the semicolons for the separator.
    for (size_t i = 0; i < columns->list.count; i++) {
        const MeasureResult *result = measure_results_find(own, columns->list.items[i].name);
        text_format(text, "%s%s%s", i ? ";" : ",\"", result ? result->unit : "",
                    i + 1 == columns->list.count ? "\"" : "");
    }
    for (size_t i = 0; i < columns->list.count; i++) {
        const MeasureResult *result = measure_results_find(own, columns->list.items[i].name);
        text_add_char(text, ',');
        if (result) measure_add_value(text, result->value, "");
    }
}

void manifest_add_run(Manifest *manifest, const RunSummary *summary) {
    Outcome *outcome = summary->outcome;
    Text *text = &manifest->rows;
    text_add_csv(text, summary->scenario);
    for (size_t i = 0; i < summary->sweep->key_count; i++) {
        text_add_char(text, ',');
        add_swept_value(text, sweep_value(summary->sweep, i, summary->combination));
    }
    text_format(text, ",%s,", summary_result_name(outcome));
    if (outcome->finished) text_add_hash(text, outcome->hash);
    text_format(text, ",%u,%zu,%.6f,", outcome->last_step, outcome->failed_expectations, outcome->step_seconds);
    if (summary->output) text_add_csv(text, summary->output);
    solver_summary_add_manifest_row(text, &outcome->solver);
    text_add_char(text, ',');
    text_add_csv(text, text_string(&outcome->images));
    text_format(text, outcome->swept_units.count ? ",\"%s\"" : ",%s", text_string(&outcome->swept_units));
    text->failed |= outcome->images.failed || outcome->swept_units.failed;
    add_measures(manifest, &outcome->measures);
    text->failed |= !ARRAY_PUSH(manifest->ends, (ManifestRow){text->count, manifest->columns.list.count});
}

static bool is_taken(const Sweep *sweep, const char *name) {
    bool taken = columns_name_is(
        name, "scenario result hash steps failed_expectations step_seconds output " MANIFEST_IMAGES
              " " MANIFEST_SWEPT_UNITS " " MANIFEST_UNITS);
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++)
        taken |= strcmp(name, SOLVER_FIGURE_NAMES[figure]) == 0;
    for (size_t i = 0; i < sweep->key_count; i++) taken |= strcmp(name, sweep->keys[i].path) == 0;
    return taken;
}

static void add_head(Text *text, const Sweep *sweep, const MeasureResults *columns) {
    text_add(text, "scenario,");
    for (size_t i = 0; i < sweep->key_count; i++) {
        text_add_csv(text, sweep->keys[i].path);
        text_add_char(text, ',');
    }
    text_add(text, "result,hash,steps,failed_expectations,step_seconds,output");
    solver_summary_add_manifest_head(text);
    text_add(text, "," MANIFEST_IMAGES "," MANIFEST_SWEPT_UNITS);
    if (columns->list.count) text_add(text, "," MANIFEST_UNITS);
    Text title = {0};
    for (size_t i = 0; i < columns->list.count; i++) {
        const char *name = columns->list.items[i].name;
        title.count = 0;
        text_format(&title, "%s%s", is_taken(sweep, name) ? MANIFEST_MEASURE_PREFIX : "", name);
        text_add_char(text, ',');
        text_add_csv(text, text_string(&title));
    }
    text->failed |= title.failed;
    text_free(&title);
    text_add_char(text, '\n');
}

static size_t count_cells(size_t measures) { return measures ? measures + 1 : 0; }

void manifest_write(const Manifest *manifest, const Sweep *sweep, Text *text) {
    add_head(text, sweep, &manifest->columns);
    text->failed |= manifest->rows.failed;
    for (size_t i = 0, start = 0; !text->failed && i < manifest->ends.count; i++) {
        ManifestRow row = manifest->ends.items[i];
        text_add_bytes(text, manifest->rows.items + start, row.end - start);
        for (size_t cell = count_cells(row.measures); cell < count_cells(manifest->columns.list.count); cell++)
            text_add_char(text, ',');
        text_add_char(text, '\n');
        start = row.end;
    }
}

void manifest_free(Manifest *manifest) {
    text_free(&manifest->rows);
    ARRAY_FREE(manifest->ends);
    measure_results_free(&manifest->columns);
}
