#include "cli/reports/solver.h"

enum { TIME_DECIMALS = 9 };

static void add_json_name(Text *text, const char *key, const char *name) {
    text_format(text, ",\"%s\":%s", key, name ? "" : "null");
    if (name) text_add_json(text, name);
}

static void add_json_figure(Text *text, const Outcome *outcome, SolverFigure figure) {
    double value = (double)solver_log_worst(&outcome->solver, figure).value;
    uint32_t step = outcome->solver.peaks[figure].step;
    text_format(text, "\"%s\":{\"value\":", SOLVER_FIGURE_NAMES[figure]);
    if (isfinite(value))
        text_add_number(text, value, TEXT_EXACT_FLOAT);
    else
        text_add(text, "null");
    add_json_name(text, "body", outcome->hotspots.bodies[figure]);
    if (solver_figure_has_pair(figure)) add_json_name(text, "other", outcome->hotspots.others[figure]);
    if (value > 0) {
        text_format(text, ",\"step\":%u,\"time\":", step);
        text_add_number(text, step / outcome->rate, TIME_DECIMALS);
    } else {
        text_add(text, ",\"step\":null,\"time\":null");
    }
    text_add_char(text, '}');
}

void solver_summary_add_json(Text *text, const Outcome *outcome) {
    text_add(text, ",\"solver\":");
    if (!outcome->solver.step_count) {
        text_add(text, "null");
        return;
    }
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        text_add_char(text, figure ? ',' : '{');
        add_json_figure(text, outcome, figure);
    }
    text_add_char(text, '}');
}

void solver_summary_add_json_islands(Text *text, const Hotspots *hotspots) {
    text_add(text, ",\"islands\":[");
    for (uint32_t i = 0; i < hotspots->island_count; i++) {
        const CostlyIsland *island = &hotspots->islands[i];
        text_add(text, i ? ",{\"body\":" : "{\"body\":");
        text_add_json(text, island->name);
        text_format(text, ",\"bodies\":%u,\"share\":%.6f,\"substep_rate\":%.6g,\"direct\":%s}",
                    island->cost.most_bodies, island->share, (double)island->cost.highest_rate,
                    island->cost.direct ? "true" : "false");
    }
    text_add_char(text, ']');
}

void solver_summary_add_manifest_head(Text *text) {
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++)
        text_format(text, ",%s", SOLVER_FIGURE_NAMES[figure]);
}

void solver_summary_add_manifest_row(Text *text, const SolverLog *log) {
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        text_add_char(text, ',');
        if (log->step_count)
            text_add_number(text, (double)solver_log_worst(log, figure).value, TEXT_EXACT_FLOAT);
    }
}

// The name comes last, as it may be of any length.
void solver_summary_print_islands(FILE *stream, const Hotspots *hotspots) {
    if (!hotspots->island_count) return;
    fprintf(stream, "  costliest islands\n  %7s%8s%19s  %-8s%s\n", "work", "bodies", "substeps a second",
            "direct", "first body");
    for (uint32_t i = 0; i < hotspots->island_count; i++) {
        const CostlyIsland *island = &hotspots->islands[i];
        fprintf(stream, "  %6.1f%%%8u%19.0f  %-8s", 100 * island->share, island->cost.most_bodies,
                (double)island->cost.highest_rate, island->cost.direct ? "yes" : "no");
        print_plain(stream, island->name);
        fputc('\n', stream);
    }
}
