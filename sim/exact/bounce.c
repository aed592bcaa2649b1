// Takes a bounce through an island's joints.
//
// The sweeps have bounced each body as if it were loose. The joints take out of that change what they forbid,
// which leaves the contacts too slow, by the ratio of its energy before and after. Scaled up by that ratio, it
// is exact for one contact, and changes the energy by a multiple of what the sweeps' bounce did: so it gains
// none. Each cluster of bodies that joints and bounces connect has a ratio of its own.
#include "sim/math/lane.h"
#include "sim/rigid/state.h"
#include "sim/solver/contact.h"

// The joints are taken to forbid a bounce that would need more.
static const float LARGEST_SCALE = 1e5F;

// The velocity that a body had when the sweeps began.
static Screw paused_at(const Solver *solver, uint32_t place) {
    const BodyBatch *batch = &solver->body_batches.items[place / LANES];
    int lane = (int)(place % LANES);
    return (Screw){vec3_add_scaled(wide3_lane(batch->free_velocity, lane), wide3_lane(batch->kick, lane), 0.5F),
                   wide3_lane(batch->free_spin, lane)};
}

static Screw loose_change(const Solver *solver, uint32_t place) {
    const SolverBody *body = &solver->bodies.items[place];
    Screw before = paused_at(solver, place);
    return (Screw){vec3_sub(body->velocity, before.linear), vec3_sub(body->angular_velocity, before.angular)};
}

static Screw joined_change(const Solver *solver, uint32_t place) {
    Screw change = loose_change(solver, place);
    uint32_t rank = solver->exact.system.ranks.items[place];
    if (rank == NO_INDEX) return change;
    Screw more = exact_change(&solver->exact, rank);
    return (Screw){vec3_add(change.linear, more.linear), vec3_add(change.angular, more.angular)};
}

static bool is_padding(const Solver *solver, uint32_t place) {
    return solver->sources.items[place] == rigid_world_body(solver->rigid);
}

// Of two motions of a body, by its mass and inertia.
static float weighted_product(const Solver *solver, uint32_t place, Screw a, Screw b) {
    const BodyBatch *batch = &solver->body_batches.items[place / LANES];
    int lane = (int)(place % LANES);
    Mat3 axes = {wide3_lane(batch->axes.x, lane), wide3_lane(batch->axes.y, lane),
                 wide3_lane(batch->axes.z, lane)};
    Vec3 inverse = wide3_lane(batch->inverse_inertia, lane),
         spins = vec3_mul(mat3_apply_transposed(axes, a.angular), mat3_apply_transposed(axes, b.angular));
    return solver->rigid->bodies[solver->sources.items[place]].mass * vec3_dot(a.linear, b.linear) +
           spins.x / inverse.x + spins.y / inverse.y + spins.z / inverse.z;
}

static void project(Solver *solver) {
    Exact *exact = &solver->exact;
    exact_begin_blow(solver);
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++) {
        ExactRow *rows = exact->rows.items + block->first_row;
        for (uint32_t i = 0; i < block->row_count; i++) rows[i].start = 0;
        for (uint32_t side = 0; side < block->sides; side++) {
            if (block->ranks[side] == NO_INDEX) continue;
            NodeVector change = screw_widen(loose_change(solver, block->places[side]));
            for (uint32_t i = 0; i < block->row_count; i++)
                rows[i].start += node_dot(&rows[i].gradient[side], &change);
        }
    }
    exact_find_impulses(exact, 0, false);
}

static BounceCluster *cluster_of(const Exact *exact, uint32_t place) {
    BounceCluster *clusters = exact->clusters.items;
    while (clusters[place].parent != place)
        place = clusters[place].parent = clusters[clusters[place].parent].parent;
    return &clusters[place];
}

static void connect(const Solver *solver, uint32_t a, uint32_t b) {
    if (count_max(a, b) < solver->dynamic_count)
        cluster_of(&solver->exact, a)->parent = cluster_of(&solver->exact, b)->parent;
}

static uint32_t first_place(const ExactBlock *block) {
    uint32_t place = NO_INDEX;
    for (uint32_t side = 0; side < block->sides; side++) place = count_min(place, block->places[side]);
    return place;
}

// NULL unless it is a batch of contacts that may bounce.
static ContactBatch *bouncy_batch(const Solver *solver, uint32_t index) {
    ContactBatch *batch =
        solver->batches.items[index].kind < LINK_COUPLING ? solver_batch_data(solver, index) : NULL;
    return batch && batch->bouncy ? batch : NULL;
}

static const Link *link_at(const Solver *solver, uint32_t batch, uint32_t lane) {
    return &solver->links.items[solver->batches.items[batch].first_link + lane];
}

static void find_clusters(const Solver *solver) {
    const Exact *exact = &solver->exact;
    for (uint32_t place = 0; place < solver->dynamic_count; place++)
        exact->clusters.items[place] = (BounceCluster){.parent = place};
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++)
        for (uint32_t side = 0; side < block->sides; side++)
            connect(solver, first_place(block), block->places[side]);
    for (uint32_t i = 0; i < solver->batches.count; i++) {
        const ContactBatch *batch = bouncy_batch(solver, i);
        for (uint32_t lane = 0; batch && lane < solver->batches.items[i].count; lane++)
            for (int k = 0; k < batch->count; k++)
                if (batch->impact.given[k][lane] > 0)
                    connect(solver, link_at(solver, i, lane)->a, link_at(solver, i, lane)->b);
    }
}

// The product of the two changes is the energy of the joined one, with what the rows' give holds.
static void weigh_clusters(const Solver *solver) {
    const Exact *exact = &solver->exact;
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        if (is_padding(solver, place)) continue;
        Screw loose = loose_change(solver, place);
        cluster_of(exact, place)->loose += weighted_product(solver, place, loose, loose);
        cluster_of(exact, place)->joined +=
            weighted_product(solver, place, loose, joined_change(solver, place));
    }
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++) {
        BounceCluster *cluster = cluster_of(exact, first_place(block));
        cluster->strain = float_max(cluster->strain, exact_strain(exact, block));
    }
}

// 0 if the bounce is to be left as it is, as the joints forbid it or one would break.
static float scale_at(const Exact *exact, uint32_t place) {
    const BounceCluster *cluster = cluster_of(exact, place);
    bool passes =
        cluster->loose < LARGEST_SCALE * cluster->joined && cluster->strain * cluster->loose <= cluster->joined;
    return passes ? cluster->loose / cluster->joined : 0;
}

static void report_impulses(const Solver *solver) {
    const Exact *exact = &solver->exact;
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++)
        for (ExactRow *row = exact->rows.items + block->first_row, *end = row + block->row_count; row < end;
             row++)
            row->blow += row->impulse * (double)scale_at(exact, first_place(block));
    for (uint32_t i = 0; i < solver->batches.count; i++) {
        ContactBatch *batch = bouncy_batch(solver, i);
        for (uint32_t lane = 0; batch && lane < solver->batches.items[i].count; lane++) {
            float scale = scale_at(exact, count_min(link_at(solver, i, lane)->a, link_at(solver, i, lane)->b));
            for (int k = 0; k < batch->count; k++) {
                if (scale > 0) batch->total_impulse[k][lane] += batch->impact.given[k][lane] * (scale - 1);
                batch->impact.given[k][lane] = 0;
            }
        }
    }
}

void exact_pass_on_bounce(Solver *solver) {
    project(solver);
    find_clusters(solver);
    weigh_clusters(solver);
    report_impulses(solver);
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        float scale = scale_at(&solver->exact, place);
        if (scale == 0) continue;
        Screw before = paused_at(solver, place), change = joined_change(solver, place);
        solver->bodies.items[place].velocity = vec3_add_scaled(before.linear, change.linear, scale);
        solver->bodies.items[place].angular_velocity = vec3_add_scaled(before.angular, change.angular, scale);
    }
}
