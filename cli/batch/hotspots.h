// Where the solver's errors and costs were in a run, by name, so that it can be told when the scene is gone.
#pragma once

#include "formats/trajectory/solver_log.h"
#include "sim/profile.h"

enum { COSTLY_ISLANDS = 5 };

typedef struct CostlyIsland {
    IslandCost cost;
    const char *name; // of its first body
    double share;     // of the solver's work
} CostlyIsland;

// Starts zeroed.
typedef struct Hotspots {
    const char *bodies[FIGURE_COUNT], *others[FIGURE_COUNT]; // NULL for none, or for the world
    CostlyIsland islands[COSTLY_ISLANDS];                    // the costliest first
    uint32_t island_count;
    Arena arena;
} Hotspots;

// `costs` has one for each of the scene's bodies, or is NULL. False when memory runs out.
bool hotspots_find(Hotspots *hotspots, const Scene *scene, const SolverLog *log, const IslandCost *costs);
void hotspots_free(Hotspots *hotspots);
