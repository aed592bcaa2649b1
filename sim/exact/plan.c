// Lists the joint blocks and the jointed bodies of the one island that a solver has laid out.
#include <string.h>

#include "sim/joints/kernels.h"
#include "sim/rigid/state.h"

void exact_free(Exact *exact) {
    sparse_free(&exact->system);
    ARRAY_FREE(exact->edges);
    ARRAY_FREE(exact->blocks);
    ARRAY_FREE(exact->rows);
    ARRAY_FREE(exact->bodies);
    ARRAY_FREE(exact->clusters);
}

static ExactBlock describe(const Joints *joints, const Link *link) {
    if (link->kind == LINK_COUPLING) {
        ExactBlock block = {.sides = COUPLING_BODIES, .row_count = 1, .size = 1};
        memcpy(block.places, joints->couplings.items[link->item].solver_places, sizeof block.places);
        for (int late = 2; late < COUPLING_BODIES; late++)
            if (block.places[late] == block.places[0] || block.places[late] == block.places[1])
                block.places[late] = NO_INDEX;
        return block;
    }
    const JointShape *shape = &joints->shapes.items[link->kind - LINK_FIRST_JOINT];
    return (ExactBlock){.places = {link->a, link->b},
                        .sides = 2,
                        .row_count = shape->solved + (joint_is_rod(shape) ? 2U : 0),
                        .straight_rows = joint_is_rod(shape)        ? 1
                                         : joint_is_anchored(shape) ? 3
                                                                    : 0,
                        .size = joints->blocks.items[link->item].size};
}

static bool list_blocks(Solver *solver) {
    Exact *exact = &solver->exact;
    uint32_t rows = 0;
    exact->blocks.count = exact->edges.count = 0;
    for (size_t i = 0; i < solver->links.count; i++) {
        if (solver->links.items[i].kind < LINK_COUPLING) continue;
        ExactBlock block = describe(&solver->rigid->joints, &solver->links.items[i]);
        block.first_row = rows;
        rows += block.row_count;
        for (uint32_t a = 0; a < block.sides; a++)
            for (uint32_t b = a; b < block.sides; b++)
                if (count_max(block.places[a], block.places[b]) < solver->dynamic_count &&
                    !ARRAY_PUSH(exact->edges, (Edge){block.places[a], block.places[b]}))
                    return false;
        if (!ARRAY_PUSH(exact->blocks, block)) return false;
    }
    if (!ARRAY_RESIZE(exact->rows, rows)) return false;
    if (rows) memset(exact->rows.items, 0, rows * sizeof *exact->rows.items);
    return true;
}

static void list_bodies(Solver *solver) {
    Exact *exact = &solver->exact;
    const uint32_t *places = exact->system.nodes.items;
    const Body *first = &solver->rigid->bodies[solver->sources.items[places[0]]];
    exact->mass = exact->reach = exact->island_mass = 0;
    for (uint32_t place = 0; place < solver->dynamic_count; place++)
        exact->island_mass += solver->rigid->bodies[solver->sources.items[place]].mass;
    for (size_t rank = 0; rank < exact->bodies.count; rank++) {
        const Body *body = &solver->rigid->bodies[solver->sources.items[places[rank]]];
        Vec3 free = body->inverse_mass;
        exact->bodies.items[rank] =
            (ExactBody){.mass = body->mass,
                        .trend = {body->velocity, body->angular_velocity},
                        .locks = (uint32_t)((free.x == 0) | (free.y == 0) << 1 | (free.z == 0) << 2) |
                                 (uint32_t)body->angular_locks << 3};
        exact->mass += body->mass;
        exact->reach =
            float_max(exact->reach, vec3_length(dvec3_difference(body->center, first->center)) + body->span);
    }
}

Planning exact_plan(Solver *solver) {
    Exact *exact = &solver->exact;
    Planning planning = list_blocks(solver) ? sparse_plan(&exact->system, solver->dynamic_count, &exact->edges)
                                            : PLAN_NO_MEMORY;
    if (planning != PLAN_MADE) return planning;
    if (!ARRAY_RESIZE(exact->bodies, exact->system.nodes.count) ||
        !ARRAY_RESIZE(exact->clusters, solver->dynamic_count))
        return PLAN_NO_MEMORY;
    list_bodies(solver);
    for (ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count; block++)
        for (uint32_t side = 0; side < block->sides; side++)
            block->ranks[side] = block->places[side] < solver->dynamic_count
                                     ? exact->system.ranks.items[block->places[side]]
                                     : NO_INDEX;
    return PLAN_MADE;
}
