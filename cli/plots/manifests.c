// Charts the measures of a sweep against one swept key: a curve for each combination of the others.
#include <string.h>

#include "cli/plots/plots.h"
#include "cli/plots/runs.h"
#include "cli/reports/manifest.h"
#include "formats/path.h"
#include "formats/scenario/lookup.h"

// An axis is logarithmic if its values span this factor, and most are in its first part.
#define LOGARITHMIC_SPAN 100
#define LOGARITHMIC_PART 0.15

typedef struct Plotter {
    Chart *chart;
    RunTable runs;
    const RunColumn *x, *key; // the key is what changes along a curve: x, unless that is a result
    ARRAY(const RunColumn *) y, others;
    Lookup categories, curves;
    bool numeric, crowded;
} Plotter;

static const char *unit_of(const RunColumn *column) {
    if (column->kind != RUN_COLUMN_OTHER) return column->unit;
    return strcmp(column->title, "step_seconds") == 0     ? "s"
           : strcmp(column->title, "energy_removed") == 0 ? "J"
                                                          : "";
}

static const char *name_of(const RunColumn *column) {
    size_t length = strlen(MANIFEST_MEASURE_PREFIX);
    bool prefixed =
        column->kind == RUN_COLUMN_MEASURE && strncmp(column->title, MANIFEST_MEASURE_PREFIX, length) == 0;
    return column->title + (prefixed ? length : 0);
}

static const RunColumn *need_column(const RunTable *runs, const char *title, Error *error) {
    const RunColumn *column = run_table_find(runs, title);
    if (column) return column;
    Text known = {0};
    for (size_t i = 0; i < runs->columns.count; i++)
        text_format(&known, "%s%s", i ? ", " : "", runs->columns.items[i].title);
    error_set(error, ERROR_INPUT, "the manifest has no column '%s', but %s", title, text_string(&known));
    text_free(&known);
    return NULL;
}

static bool is_numeric(const RunColumn *column) {
    for (size_t i = 0; i < column->cells.count; i++)
        if (*column->cells.items[i] && isnan(run_column_number(column, i))) return false;
    return true;
}

static bool count_values(const RunColumn *column, size_t *count) {
    Lookup seen = {0};
    bool counted = true;
    *count = 0;
    for (size_t i = 0; counted && i < column->cells.count; i++) {
        const char *cell = column->cells.items[i];
        *count += lookup_find(&seen, cell, strlen(cell)) == NO_INDEX;
        counted = lookup_set(&seen, cell, strlen(cell), 0);
    }
    lookup_free(&seen);
    return counted;
}

// Of the scenario and the swept keys that vary, the key is a number if it can be, with the most values. NULL
// when memory runs out.
static const RunColumn *choose_key(Plotter *plotter) {
    size_t best = 0, count;
    const RunColumn *key = plotter->runs.columns.items;
    for (size_t i = 0; i < plotter->runs.columns.count; i++) {
        const RunColumn *column = &plotter->runs.columns.items[i];
        if (i > 0 && column->kind != RUN_COLUMN_SWEPT) continue;
        if (!count_values(column, &count) || (count > 1 && !ARRAY_PUSH(plotter->others, column))) return NULL;
        size_t merit = column == plotter->x
                           ? SIZE_MAX
                           : count + (count > 1 && is_numeric(column) ? plotter->runs.run_count : 0);
        if (merit < best || (merit == best && count > 1)) continue;
        best = merit;
        key = column;
    }
    return key;
}

static bool find_x(Plotter *plotter, size_t run, double *x) {
    *x = run_column_number(plotter->x, run);
    if (plotter->numeric) return true;
    Chart *chart = plotter->chart;
    const char *cell = plotter->x->cells.items[run];
    uint32_t known = lookup_find(&plotter->categories, cell, strlen(cell));
    *x = known == NO_INDEX ? (double)chart->categories.count : known;
    return known != NO_INDEX || (lookup_set(&plotter->categories, cell, strlen(cell), (uint32_t)*x) &&
                                 ARRAY_PUSH(chart->categories, cell));
}

static const char *name_curve(Plotter *plotter, size_t run) {
    const char *name = "";
    for (size_t i = 0; name && i < plotter->others.count; i++) {
        const RunColumn *column = plotter->others.items[i];
        bool swept = column->kind == RUN_COLUMN_SWEPT;
        if (column != plotter->key)
            name = path_format(&plotter->chart->arena, "%s%s%s%s%s", name, *name ? ", " : "",
                               swept ? column->title : "", swept ? "=" : "", column->cells.items[run]);
    }
    return name;
}

static bool add_run(Plotter *plotter, size_t run) {
    Chart *chart = plotter->chart;
    const char *name = name_curve(plotter, run);
    double x;
    if (!name || !find_x(plotter, run, &x)) return false;
    size_t first = lookup_find(&plotter->curves, name, strlen(name));
    if (first == NO_INDEX) {
        first = chart->curves.count;
        plotter->crowded |= first == PLOT_MOST_NAMES * plotter->y.count;
        if (plotter->crowded) return true;
        if (!lookup_set(&plotter->curves, name, strlen(name), (uint32_t)first)) return false;
        for (size_t i = 0; i < plotter->y.count; i++)
            if (!ARRAY_PUSH(
                    chart->curves,
                    (ChartCurve){name_of(plotter->y.items[i]), unit_of(plotter->y.items[i]), name, {0}}))
                return false;
    }
    for (size_t i = 0; !isnan(x) && i < plotter->y.count; i++)
        if (!ARRAY_PUSH(chart->curves.items[first + i].points,
                        (ChartPoint){x, run_column_number(plotter->y.items[i], run)}))
            return false;
    return true;
}

static int compare_points(const void *left, const void *right) {
    const ChartPoint *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

static bool suits_logarithm(const Plotter *plotter) {
    double low = HUGE_VAL, high = 0;
    size_t count = plotter->runs.run_count, early = 0;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, run_column_number(plotter->x, i));
        high = fmax(high, run_column_number(plotter->x, i));
    }
    for (size_t i = 0; i < count; i++) early += run_column_number(plotter->x, i) < LOGARITHMIC_PART * high;
    return plotter->numeric && low > 0 && high >= LOGARITHMIC_SPAN * low && 2 * early > count;
}

static bool fill_chart(Plotter *plotter, const PlotWish *wish) {
    Chart *chart = plotter->chart;
    for (size_t run = 0; run < plotter->runs.run_count; run++)
        if (!add_run(plotter, run)) return false;
    for (size_t i = 0; i < chart->curves.count; i++) {
        ChartCurve *curve = &chart->curves.items[i];
        if (curve->points.count)
            qsort(curve->points.items, curve->points.count, sizeof(ChartPoint), compare_points);
    }
    const RunColumn *scenarios = &plotter->runs.columns.items[0];
    bool several = plotter->others.count && plotter->others.items[0] == scenarios;
    chart->title = several ? wish->files.items[0] : scenarios->cells.items[0];
    chart->x_quantity = name_of(plotter->x);
    chart->x_unit = unit_of(plotter->x);
    chart->logarithmic = suits_logarithm(plotter);
    chart->marked = true;
    if (plotter->crowded)
        print_warning("only the first %d curves are drawn; -x picks another key", PLOT_MOST_NAMES);
    return true;
}

static bool chart_runs(Plotter *plotter, const PlotWish *wish, Error *error) {
    const RunTable *runs = &plotter->runs;
    if (wish->x) plotter->x = need_column(runs, wish->x, error);
    if (wish->x && !plotter->x) return false;
    plotter->key = choose_key(plotter);
    if (!plotter->key) return error_no_memory(error);
    if (!plotter->x) plotter->x = plotter->key;
    plotter->numeric = is_numeric(plotter->x);
    for (size_t i = 0; i < wish->y.count; i++) {
        const RunColumn *column = need_column(runs, wish->y.items[i], error);
        if (!column || !(ARRAY_PUSH(plotter->y, column) || error_no_memory(error))) return false;
        if (!is_numeric(column))
            return error_set(error, ERROR_INPUT, "the column '%s' does not hold numbers", column->title);
    }
    for (size_t i = 0; !wish->y.count && i < runs->columns.count; i++) {
        const RunColumn *column = &runs->columns.items[i];
        if (column->kind == RUN_COLUMN_MEASURE && column != plotter->x && !ARRAY_PUSH(plotter->y, column))
            return error_no_memory(error);
    }
    if (!plotter->y.count)
        return error_set(error, ERROR_INPUT,
                         "the runs have no measures: give the scenario a `measure`, or name a "
                         "column with -y, such as step_seconds");
    return fill_chart(plotter, wish) || error_no_memory(error);
}

bool plot_manifests(Chart *chart, const PlotWish *wish, Error *error) {
    Plotter plotter = {.chart = chart};
    bool made = true;
    for (size_t i = 0; made && i < wish->files.count; i++) {
        const char *path = wish->files.items[i];
        made =
            (!path_is_same_file(path, wish->output) ||
             error_set(error, ERROR_INPUT, "%s is the manifest itself; give the output another name", path)) &&
            run_table_add_manifest(&plotter.runs, path, error);
    }
    if (made && (wish->table != ROW_TABLE_COUNT || wish->steps || wish->only.count))
        made =
            error_set(error, ERROR_INPUT, "--table, --steps and --only apply to dumps, and not to a manifest");
    // The chart keeps the text of the cells.
    chart->arena = plotter.runs.arena;
    plotter.runs.arena = (Arena){0};
    made =
        made && run_table_spare_inputs(&plotter.runs, wish->output, error) && chart_runs(&plotter, wish, error);
    run_table_free(&plotter.runs);
    ARRAY_FREE(plotter.y);
    ARRAY_FREE(plotter.others);
    lookup_free(&plotter.categories);
    lookup_free(&plotter.curves);
    return made;
}
