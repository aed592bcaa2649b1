#include "cli/batch/hotspots.h"

#include <string.h>

static bool keep_name(Hotspots *hotspots, const Scene *scene, uint32_t body, const char **kept) {
    if (body == NO_INDEX) return true;
    const char *name = scene->bodies.items[body].name;
    *kept = arena_copy(&hotspots->arena, name, strlen(name) + 1, 1);
    return *kept != NULL;
}

// Of equal ones, the earlier stays ahead.
static void rank_island(Hotspots *hotspots, IslandCost cost) {
    CostlyIsland *islands = hotspots->islands;
    uint32_t place = hotspots->island_count;
    for (; place > 0 && cost.work > islands[place - 1].cost.work; place--)
        if (place < COSTLY_ISLANDS) islands[place] = islands[place - 1];
    if (place < COSTLY_ISLANDS) islands[place].cost = cost;
    if (hotspots->island_count < COSTLY_ISLANDS) hotspots->island_count++;
}

bool hotspots_find(Hotspots *hotspots, const Scene *scene, const SolverLog *log, const IslandCost *costs) {
    bool kept = true;
    for (SolverFigure figure = 0; kept && figure < FIGURE_COUNT; figure++) {
        Worst worst = solver_log_worst(log, figure);
        kept = keep_name(hotspots, scene, worst.a, &hotspots->bodies[figure]) &&
               keep_name(hotspots, scene, worst.b, &hotspots->others[figure]);
    }
    double work = 0;
    for (size_t i = 0; costs && i < scene->bodies.count; i++) {
        work += costs[i].work;
        if (costs[i].work > 0) rank_island(hotspots, costs[i]);
    }
    for (uint32_t i = 0; kept && i < hotspots->island_count; i++) {
        CostlyIsland *island = &hotspots->islands[i];
        island->share = island->cost.work / work;
        kept = keep_name(hotspots, scene, island->cost.body, &island->name);
    }
    if (!kept) hotspots_free(hotspots);
    return kept;
}

void hotspots_free(Hotspots *hotspots) {
    arena_free(&hotspots->arena);
    *hotspots = (Hotspots){0};
}
