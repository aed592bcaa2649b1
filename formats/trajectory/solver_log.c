#include "formats/trajectory/solver_log.h"

const char *const SOLVER_FIGURE_NAMES[FIGURE_COUNT] = {"substeps", "residual", "overlap", "energy_removed",
                                                       "unmet"};

Worst solver_report_figure(const SolverReport *report, SolverFigure figure) {
    const Worst *const figures[FIGURE_COUNT] = {&report->substeps, &report->residual, &report->overlap,
                                                &report->energy_removed, &report->unmet};
    return *figures[figure];
}

static bool is_dynamic(const Scene *scene, uint32_t body) {
    return body != NO_INDEX && scene->bodies.items[body].kind == BODY_DYNAMIC;
}

static Worst dynamic_first(const Scene *scene, Worst worst) {
    bool swapped = worst.a == NO_INDEX || (!is_dynamic(scene, worst.a) && is_dynamic(scene, worst.b));
    return swapped ? (Worst){worst.value, worst.b, worst.a} : worst;
}

void solver_log_add(SolverLog *log, const Scene *scene, uint32_t step, const SolverReport *report) {
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        SolverPeak *peak = &log->peaks[figure];
        Worst worst = solver_report_figure(report, figure);
        if (worst.value > peak->worst.value)
            *peak = (SolverPeak){dynamic_first(scene, worst), step,
                                 peak->worst.value > 0 ? peak->first_step : step};
    }
    log->step_count++;
    if (report->energy_removed.value > 0) log->energy_removed += (double)report->energy_removed.value;
}

Worst solver_log_worst(const SolverLog *log, SolverFigure figure) {
    Worst worst = log->peaks[figure].worst;
    if (worst.value == 0) return (Worst){0, NO_INDEX, NO_INDEX};
    if (figure == FIGURE_ENERGY_REMOVED) worst.value = (float)log->energy_removed;
    if (!solver_figure_has_pair(figure)) worst.b = NO_INDEX;
    return worst;
}

SolverReport solver_log_report(const SolverLog *log) {
    return (SolverReport){solver_log_worst(log, FIGURE_SUBSTEPS), solver_log_worst(log, FIGURE_RESIDUAL),
                          solver_log_worst(log, FIGURE_OVERLAP), solver_log_worst(log, FIGURE_ENERGY_REMOVED),
                          solver_log_worst(log, FIGURE_UNMET)};
}
