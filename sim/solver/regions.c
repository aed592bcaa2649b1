// Lists a group's bodies and contacts region by region.
//
// A large island is halved again and again across its longest direction. Each half is a region of a binary
// tree, and a contact belongs to the smallest region that holds all its dynamic bodies. Regions that do not
// contain each other share no body, so threads can solve them side by side, each in its own cache. The tree
// depends on the island alone, and not on the threads.
#include <string.h>

#include "sim/solver/state.h"

// A cut is moved aside by this share of the spread, and the axes are favoured by as much. In a symmetric
// island, rounding would otherwise change the order of the contacts from step to step, and it would not settle.
static const float LOPSIDEDNESS = 0.004F;

static uint32_t copy_kinematic(Solver *solver, uint32_t place) {
    if (!ARRAY_PUSH(solver->sources, place - PLACE_MOVING)) solver->failed = true;
    return (uint32_t)solver->sources.count - 1;
}

// Turns a place in an island into one in the solver.
static inline uint32_t place_body(Solver *solver, uint32_t place) {
    return place < PLACE_MOVING ? solver->places.items[place]
           : place == NO_INDEX  ? NO_INDEX
                                : copy_kinematic(solver, place);
}

static inline void place_constraint(Solver *solver, uint32_t index, uint32_t slot) {
    Constraint *placed = &solver->unsorted.items[slot];
    *placed = solver->problem->constraints[index];
    placed->index = index;
    placed->a = place_body(solver, placed->a);
    placed->b = place_body(solver, placed->b);
    for (int i = 0; placed->kind == CONSTRAINT_COUPLING && i < COUPLING_BODIES; i++) {
        Coupling *coupling = &solver->problem->joints->couplings.items[placed->item];
        coupling->solver_places[i] = place_body(solver, coupling->places[i]);
    }
}

static uint32_t whole_batches(size_t bodies) { return tasks_needed(bodies, LANES) * LANES; }

static bool pad_sources(Solver *solver, size_t count) {
    while (solver->sources.count < count)
        if (!ARRAY_PUSH(solver->sources, solver->problem->world_body)) return false;
    return true;
}

// The joints go after all contacts.
static bool list_whole(Solver *solver, const Group *group) {
    const Problem *problem = solver->problem;
    uint32_t bodies = 0, contacts = 0, joints = solver->contact_count;
    solver->dynamic_count = whole_batches(group->body_count);
    if (!ARRAY_RESIZE(solver->sources, group->body_count) || !pad_sources(solver, solver->dynamic_count))
        return false;
    for (uint32_t i = 0; i < group->island_count; i++) {
        const Island *island = solver->members.items[i].island;
        solver->members.items[i].first_place = bodies;
        for (uint32_t k = 0; k < island->body_count; k++, bodies++) {
            solver->places.items[k] = bodies;
            solver->sources.items[bodies] = problem->members[island->first_body + k];
        }
        for (uint32_t k = island->first_constraint; k < island->first_constraint + island->constraint_count;
             k++)
            place_constraint(solver, k,
                             problem->constraints[k].kind < CONSTRAINT_COUPLING ? contacts++ : joints++);
    }
    solver->regions.items[ROOT_REGION] =
        (Region){.contacts = {0, contacts}, .bodies = {0, solver->dynamic_count}};
    return true;
}

// Moves the spots on the far side of a plane to the end, and returns where they start. The plane is across the
// axis along which they spread most, one step of Newton's from their mean towards their median.
static Spot *halve(Spot *spots, const Spot *end, Spot *spare) {
    Vec3 sum = {0, 0, 0}, squares = {0, 0, 0};
    float weight = 0;
    for (const Spot *spot = spots; spot < end; spot++) {
        Vec3 position = {spot->position[0], spot->position[1], spot->position[2]};
        weight++;
        sum = vec3_add(sum, position);
        squares = vec3_add(squares, vec3_mul(position, position));
    }
    Vec3 mean = vec3_scale(sum, 1 / float_max(weight, 1));
    Vec3 spread = vec3_mul(vec3_sub(vec3_scale(squares, 1 / float_max(weight, 1)), vec3_mul(mean, mean)),
                           (Vec3){1 + LOPSIDEDNESS, 1 - LOPSIDEDNESS, 1});
    int axis = spread.x >= vec3_largest(spread) ? 0 : spread.z >= spread.y ? 2 : 1;
    float cut = vec3_component(mean, axis) + LOPSIDEDNESS * sqrtf(fabsf(vec3_largest(spread)));
    uint32_t further = 0;
    for (const Spot *spot = spots; spot < end; spot++) further += spot->position[axis] > cut;
    // An even spread of variance s is sqrt(12 s) wide.
    cut += ((float)further / float_max(weight, 1) - 0.5F) * sqrtf(12 * fabsf(vec3_largest(spread)));
    Spot *near = spots, *far = spare;
    for (const Spot *spot = spots; spot < end; spot++) {
        bool beyond = spot->position[axis] > cut;
        *near = *far = *spot;
        near += !beyond;
        far += beyond;
    }
    memcpy(near, spare, (size_t)(far - spare) * sizeof *spare);
    return near;
}

// Gives the island's bodies their places, region by region.
static bool list_bodies(Solver *solver, const Island *island) {
    const Problem *problem = solver->problem;
    const uint32_t *bodies = problem->members + island->first_body;
    Spot *spots = solver->spots.items;
    Region *regions = solver->regions.items;
    for (uint32_t i = 0; i < island->body_count; i++) {
        Vec3 position = dvec3_difference(problem->bodies[bodies[i]].center, problem->bodies[bodies[0]].center);
        spots[i] = (Spot){{position.x, position.y, position.z}, i};
    }
    regions[ROOT_REGION].bodies.end = island->body_count;
    for (size_t i = ROOT_REGION; 2 * i < solver->regions.count; i++) {
        TaskRange range = regions[i].bodies;
        uint32_t middle =
            (uint32_t)(halve(spots + range.begin, spots + range.end, spots + island->body_count) - spots);
        regions[2 * i].bodies = (TaskRange){range.begin, middle};
        regions[2 * i + 1].bodies = (TaskRange){middle, range.end};
        regions[i].bodies = (TaskRange){0, 0};
    }
    solver->sources.count = 0;
    for (uint32_t i = 1U << solver->levels; i < solver->regions.count; i++) {
        TaskRange range = regions[i].bodies;
        uint32_t place = (uint32_t)solver->sources.count;
        regions[i].bodies = (TaskRange){place, place + range.end - range.begin};
        if (!pad_sources(solver, whole_batches(regions[i].bodies.end))) return false;
        for (const Spot *spot = spots + range.begin; spot < spots + range.end; spot++, place++) {
            solver->sources.items[place] = bodies[spot->body];
            solver->places.items[spot->body] = place;
            solver->body_regions.items[spot->body] = i;
        }
    }
    solver->dynamic_count = (uint32_t)solver->sources.count;
    return true;
}

static inline uint32_t region_of_contact(const Solver *solver, const Constraint *contact) {
    const uint32_t *regions = solver->body_regions.items;
    uint32_t low = count_min(contact->a, contact->b), high = contact->a ^ contact->b ^ low;
    return solver_common_region(regions[low], regions[low] ^ regions[high < PLACE_MOVING ? high : low]);
}

static bool list_halved(Solver *solver, const Island *island) {
    uint32_t count = solver->contact_count, joints = island->constraint_count - count, listed = 0;
    if (!ARRAY_RESIZE(solver->spots, 2 * (size_t)island->body_count) ||
        !ARRAY_RESIZE(solver->body_regions, island->body_count) ||
        !ARRAY_RESIZE(solver->contact_regions, count) || !list_bodies(solver, island))
        return false;
    uint32_t *own = solver->contact_regions.items, first = island->first_constraint + joints;
    Region *regions = solver->regions.items;
    for (uint32_t i = 0; i < count; i++)
        regions[own[i] = region_of_contact(solver, &solver->problem->constraints[first + i])].contacts.end++;
    for (Region *region = regions + ROOT_REGION; region < regions + solver->regions.count; region++) {
        uint32_t size = region->contacts.end;
        region->contacts = (TaskRange){listed, listed};
        listed += size;
    }
    for (uint32_t i = 0; i < count; i++) place_constraint(solver, first + i, regions[own[i]].contacts.end++);
    for (uint32_t i = 0; i < joints; i++) place_constraint(solver, island->first_constraint + i, count + i);
    return true;
}

static bool list_members(Solver *solver, const Group *group) {
    if (!ARRAY_RESIZE(solver->members, group->island_count + 1)) return false;
    Member *member = solver->members.items;
    solver->contact_count = group->constraint_count;
    for (uint32_t i = group->first_island; i != NO_INDEX; i = solver->problem->islands[i].next) {
        *member = (Member){.island = &solver->problem->islands[i]};
        member->island->outcome = (Outcome){.error = {0, NO_INDEX, NO_INDEX}};
        solver->contact_count -= island_joint_count(member++->island, solver->problem->constraints);
    }
    *member = (Member){.discarded = true};
    return true;
}

static bool note_body_members(Solver *solver) {
    if (!ARRAY_RESIZE(solver->body_members, solver->dynamic_count)) return false;
    uint32_t spare = (uint32_t)solver->members.count - 1;
    for (uint32_t place = 0, member = 0; place < solver->dynamic_count; place++) {
        member += member + 1 < spare && place == solver->members.items[member + 1].first_place;
        solver->body_members.items[place] =
            solver->sources.items[place] == solver->problem->world_body ? spare : member;
    }
    return true;
}

bool solver_list_regions(Solver *solver, const Group *group) {
    solver->levels = group->levels;
    if (!ARRAY_RESIZE(solver->regions, (size_t)2 << group->levels) ||
        !ARRAY_RESIZE(solver->sets, 2 * solver->regions.count) ||
        !ARRAY_RESIZE(solver->places, group->body_count) ||
        !ARRAY_RESIZE(solver->unsorted, group->constraint_count) || !list_members(solver, group))
        return false;
    memset(solver->regions.items, 0, solver->regions.count * sizeof *solver->regions.items);
    for (size_t i = 0; i < solver->sets.count; i++) solver->sets.items[i] = (BatchSet){0};
    if (!(group->levels ? list_halved(solver, solver->members.items->island) : list_whole(solver, group)))
        return false;
    solver->has_kinematic = solver->sources.count > solver->dynamic_count;
    return !solver->failed && pad_sources(solver, whole_batches(solver->sources.count)) &&
           note_body_members(solver);
}
