// The worst of the solver's reports over some steps: those between two frames, or those of a whole run.
#pragma once

#include "sim/frame.h"
#include "sim/scene.h"

// The members of a SolverReport.
typedef enum SolverFigure {
    FIGURE_SUBSTEPS,
    FIGURE_RESIDUAL,
    FIGURE_OVERLAP,
    FIGURE_ENERGY_REMOVED,
    FIGURE_UNMET,
    FIGURE_COUNT
} SolverFigure;

// As columns and members of JSON are called.
extern const char *const SOLVER_FIGURE_NAMES[FIGURE_COUNT];

// Whether it is found between two bodies, and not on one.
static inline bool solver_figure_has_pair(SolverFigure figure) {
    return figure == FIGURE_OVERLAP || figure == FIGURE_UNMET;
}

typedef struct SolverPeak {
    Worst worst;               // `a` is a dynamic body, if either is
    uint32_t step, first_step; // that first had the worst, and that first had any
} SolverPeak;

// Starts zeroed. It has no pointers and no padding, so a checkpoint can hold it as it is.
typedef struct SolverLog {
    SolverPeak peaks[FIGURE_COUNT];
    uint32_t step_count;
    double energy_removed; // the sum, where its peak is that of one step
} SolverLog;

void solver_log_add(SolverLog *log, const Scene *scene, uint32_t step, const SolverReport *report);
// With the removed energy summed, and no bodies for a figure that is 0.
Worst solver_log_worst(const SolverLog *log, SolverFigure figure);
SolverReport solver_log_report(const SolverLog *log);

Worst solver_report_figure(const SolverReport *report, SolverFigure figure);
