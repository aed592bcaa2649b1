// The constraint solver: takes one group of islands through a step.
//
// The step is RATTLE (Andersen, 1983) in substeps of h, which is second order and keeps momentum and energy:
//
//   v += h/2 f/m + W J' p     with p such that C(x + h v) = 0     a kick, and a stage of sweeps
//   x += h v                                                      a drift
//   v += h/2 f/m + W J' p     with p such that J v = 0            a kick, and a relaxing stage
//
// Between two drifts the half kicks are one whole one, unless a bounce may come between them. In each stage,
// contacts are swept, trees of joints are solved exactly, and the direct solver takes what those cannot hold.
#pragma once

#include "sim/solver/problem.h"
#include "sim/tasks/tasks.h"

// Working memory for one group at a time.
typedef struct Solver Solver;

// NULL when memory runs out.
Solver *solver_create(void);
void solver_destroy(Solver *solver);

// Fills in the islands' outcomes, and leaves the bodies, patches and joints as they were. It runs on all of
// `tasks`, or on the calling thread if that is NULL. False when memory runs out.
bool solver_try(Solver *solver, const Problem *problem, const Group *group, Tasks *tasks);
// As the last try was really made: see Effort.
Effort solver_effort(const Solver *solver);
// Leaves an island of the last try out of what is kept; they are numbered in the group's order.
void solver_discard(Solver *solver, uint32_t island);
// Writes the result of the last try back, and marks the troubled contacts of the islands that are left out.
void solver_keep(Solver *solver);
