// Lists a group's bodies and links region by region.
//
// A large island is halved again and again across its longest direction. Each half is a region of a binary
// tree, and a link belongs to the smallest region that holds all its dynamic bodies. Regions that do not
// contain each other share no body, so threads can solve them side by side, each in its own cache. The tree
// depends on the island alone, and not on the threads.
#include <string.h>

#include "sim/rigid/state.h"

// A cut is moved aside by this share of the spread, and the axes are favoured by as much. In a symmetric
// island, rounding would otherwise change the order of the links from step to step, which keeps it from
// settling.
static const float LOPSIDEDNESS = 0.004F;

// Turns a place in an island into one in the solver. False when memory runs out.
static inline bool place_body(Solver *solver, const uint32_t *places, uint32_t *place) {
    uint32_t given = *place;
    if (given == NO_INDEX) return true;
    *place = given < PLACE_MOVING ? places[given] : (uint32_t)solver->sources.count;
    return given < PLACE_MOVING || ARRAY_PUSH(solver->sources, given - PLACE_MOVING);
}

static inline bool place_link(Solver *solver, const uint32_t *places, Link *link) {
    if (link->kind != LINK_COUPLING)
        return place_body(solver, places, &link->a) && place_body(solver, places, &link->b);
    for (int i = 0; i < COUPLING_BODIES; i++)
        if (!place_body(solver, places, &solver->rigid->joints.couplings.items[link->item].places[i]))
            return false;
    return true;
}

static uint32_t whole_batches(size_t bodies) { return tasks_needed(bodies, LANES) * LANES; }

static bool pad_sources(Solver *solver, size_t count) {
    while (solver->sources.count < count)
        if (!ARRAY_PUSH(solver->sources, rigid_world_body(solver->rigid))) return false;
    return true;
}

static bool list_whole(Solver *solver, const Group *group) {
    const Islands *islands = &solver->rigid->islands;
    uint32_t bodies = 0, links = 0;
    solver->dynamic_count = whole_batches(group->body_count);
    if (!ARRAY_RESIZE(solver->sources, group->body_count) || !pad_sources(solver, solver->dynamic_count))
        return false;
    for (uint32_t i = group->first_island; i != NO_INDEX; i = islands->list.items[i].next) {
        const Island *island = &islands->list.items[i];
        for (uint32_t k = 0; k < island->body_count; k++, bodies++) {
            solver->places.items[k] = bodies;
            solver->sources.items[bodies] = islands->bodies.items[island->first_body + k];
        }
        for (uint32_t k = 0; k < island->link_count; k++) {
            Link link = islands->links.items[island->first_link + k];
            if (!place_link(solver, solver->places.items, &link)) return false;
            solver->unsorted.items[links++] = link;
        }
    }
    solver->regions.items[ROOT_REGION] = (Region){.links = {0, links}, .bodies = {0, solver->dynamic_count}};
    return true;
}

// Gives each region the plane through its bodies' mean position, across the axis along which they spread most.
static void choose_cuts(Region *regions, uint32_t first, uint32_t end) {
    for (Region *region = regions + first; region < regions + end; region++) {
        Vec3 mean = vec3_scale(region->sum, 1 / float_max(region->weight, 1));
        Vec3 spread = vec3_sub(region->squares, vec3_mul(mean, region->sum));
        spread = vec3_mul(spread, (Vec3){1 + LOPSIDEDNESS, 1 - LOPSIDEDNESS, 1});
        region->axis = spread.x >= vec3_largest(spread) ? 0 : spread.z >= spread.y ? 2 : 1;
        region->cut = vec3_component(mean, region->axis) +
                      LOPSIDEDNESS * sqrtf(fabsf(vec3_largest(spread)) / float_max(region->weight, 1));
    }
}

// Leaves each body's smallest region in its spot.
static void halve(Solver *solver, const Island *island) {
    const uint32_t *bodies = solver->rigid->islands.bodies.items + island->first_body;
    const SurveyEntry *entries = solver->rigid->islands.survey.items + island->first_body;
    const Body *all = solver->rigid->bodies;
    Spot *spots = solver->spots.items, *end = spots + island->body_count;
    Region *regions = solver->regions.items;
    for (uint32_t i = 0; i < island->body_count; i++)
        spots[i] = (Spot){dvec3_difference(all[bodies[i]].center, all[bodies[0]].center),
                          (float)entries[i].link_count, ROOT_REGION};
    for (uint32_t level = 0; level < solver->levels; level++) {
        for (const Spot *spot = spots; spot < end; spot++) {
            Region *region = &regions[spot->region];
            Vec3 moment = vec3_scale(spot->position, spot->weight);
            region->weight += spot->weight;
            region->sum = vec3_add(region->sum, moment);
            region->squares = vec3_add(region->squares, vec3_mul(moment, spot->position));
        }
        choose_cuts(regions, 1U << level, 2U << level);
        for (Spot *spot = spots; spot < end; spot++) {
            const Region *region = &regions[spot->region];
            const float position[3] = {spot->position.x, spot->position.y, spot->position.z};
            spot->region = 2 * spot->region + (position[region->axis] > region->cut);
        }
    }
}

// The regions are numbered from the root, level by level, so that the halves of r are 2r and 2r + 1.
static inline uint32_t region_of_link(const Solver *solver, const Link *link) {
    const uint32_t *places =
        link->kind == LINK_COUPLING ? solver->rigid->joints.couplings.items[link->item].places : NULL;
    uint32_t low = link->a < link->b ? link->a : link->b, high = link->a ^ link->b ^ low;
    uint32_t region = solver->spots.items[low].region;
    uint32_t differing = high < PLACE_MOVING ? region ^ solver->spots.items[high].region : 0;
    for (int i = 0; places && i < COUPLING_BODIES; i++)
        if (places[i] < PLACE_MOVING) differing |= region ^ solver->spots.items[places[i]].region;
    return region >> (31 - __builtin_clz(2 * differing + 1));
}

static bool list_halved(Solver *solver, const Island *island) {
    const Islands *islands = &solver->rigid->islands;
    if (!ARRAY_RESIZE(solver->spots, island->body_count) ||
        !ARRAY_RESIZE(solver->link_regions, island->link_count))
        return false;
    halve(solver, island);
    const Link *links = islands->links.items + island->first_link;
    Region *regions = solver->regions.items;
    for (uint32_t i = 0; i < island->body_count; i++) regions[solver->spots.items[i].region].bodies.end++;
    for (uint32_t i = 0; i < island->link_count; i++)
        regions[solver->link_regions.items[i] = region_of_link(solver, &links[i])].links.end++;
    uint32_t body_count = 0, link_count = 0;
    for (Region *region = regions + ROOT_REGION; region < regions + solver->regions.count; region++) {
        uint32_t own_bodies = whole_batches(region->bodies.end), own_links = region->links.end;
        *region = (Region){.links = {link_count, link_count}, .bodies = {body_count, body_count}};
        body_count += own_bodies;
        link_count += own_links;
    }
    solver->sources.count = 0;
    if (!pad_sources(solver, solver->dynamic_count = body_count)) return false;
    for (uint32_t i = 0; i < island->body_count; i++) {
        uint32_t place = solver->places.items[i] = regions[solver->spots.items[i].region].bodies.end++;
        solver->sources.items[place] = islands->bodies.items[island->first_body + i];
    }
    for (uint32_t i = 0; i < island->link_count; i++) {
        Link link = links[i];
        if (!place_link(solver, solver->places.items, &link)) return false;
        solver->unsorted.items[regions[solver->link_regions.items[i]].links.end++] = link;
    }
    return true;
}

bool solver_list_regions(Solver *solver, const Group *group) {
    solver->levels = group->levels;
    if (!ARRAY_RESIZE(solver->regions, (size_t)2 << group->levels) ||
        !ARRAY_RESIZE(solver->places, group->body_count) || !ARRAY_RESIZE(solver->unsorted, group->link_count))
        return false;
    memset(solver->regions.items, 0, solver->regions.count * sizeof *solver->regions.items);
    if (!(group->levels ? list_halved(solver, &solver->rigid->islands.list.items[group->first_island])
                        : list_whole(solver, group)))
        return false;
    solver->has_kinematic = solver->sources.count > solver->dynamic_count;
    return pad_sources(solver, whole_batches(solver->sources.count));
}
