// Takes one group of islands through its substeps, as passes over its regions.
#pragma once

#include "sim/solver/solver.h"

// A sweep over a group's links and then a pass over its bodies: on the calling thread, or on all of `tasks`.
// A region's links come before those of its halves, and its bodies last, when nothing more will change them.
typedef struct Pass {
    Solver *solver;
    Tasks *tasks;
    uint32_t worker;
    uint32_t shared_level; // each region of this level is one task, with all that it contains
    Operation operation;
    uint32_t parts;
    uint32_t level; // now running
} Pass;

// Leaves the result in the solver, and the world's bodies and constraints as they were. False without memory.
bool passes_try(Pass *pass, const Group *group);
// Writes that result back.
void passes_keep(Pass pass);
