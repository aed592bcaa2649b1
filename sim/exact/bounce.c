// Takes a bounce through an island's joints.
//
// The sweeps have bounced each body as if it were loose. The joints take out of that change what they forbid,
// which leaves the contacts too slow, by the ratio of its energy before and after. Scaled up by that ratio, it
// is exact for one contact, and changes the island's energy by a multiple of what the sweeps' bounce did: so it
// gains none.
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

static float twice_energy(const Solver *solver, uint32_t place, Screw change) {
    const BodyBatch *batch = &solver->body_batches.items[place / LANES];
    int lane = (int)(place % LANES);
    Vec3 inverse = wide3_lane(batch->inverse_inertia, lane);
    float x = vec3_dot(wide3_lane(batch->axes.x, lane), change.angular),
          y = vec3_dot(wide3_lane(batch->axes.y, lane), change.angular),
          z = vec3_dot(wide3_lane(batch->axes.z, lane), change.angular);
    return solver->rigid->bodies[solver->sources.items[place]].mass * vec3_length_squared(change.linear) +
           x * x / inverse.x + y * y / inverse.y + z * z / inverse.z;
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

// 0 if the bounce is to be left as it is, as the joints forbid it or one would break.
static float find_scale(const Solver *solver) {
    const Exact *exact = &solver->exact;
    float loose = 0, joined = 0;
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        if (is_padding(solver, place)) continue;
        loose += twice_energy(solver, place, loose_change(solver, place));
        joined += twice_energy(solver, place, joined_change(solver, place));
    }
    // A rigid row gives a little, and so holds energy too.
    for (const ExactRow *row = exact->rows.items; row < exact->rows.items + exact->rows.count; row++)
        joined -= (float)(row->impulse * row->rate);
    if (!(loose < LARGEST_SCALE * joined)) return 0;
    for (size_t i = 0; i < exact->blocks.count; i++)
        if (exact_strain(exact, &exact->blocks.items[i]) * loose > joined) return 0;
    return loose / joined;
}

void exact_pass_on_bounce(Solver *solver) {
    Exact *exact = &solver->exact;
    project(solver);
    float scale = find_scale(solver);
    for (uint32_t i = 0; i < solver->batches.count; i++)
        if (solver->batches.items[i].kind < LINK_COUPLING)
            WIDE_PICK(solver->rigid->isa, contact_scale_bounces)(solver, i, scale > 0 ? scale : 1);
    if (scale == 0) return;
    for (ExactRow *row = exact->rows.items; row < exact->rows.items + exact->rows.count; row++)
        row->blow = row->impulse * (double)scale;
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        Screw before = paused_at(solver, place), change = joined_change(solver, place);
        solver->bodies.items[place].velocity = vec3_add_scaled(before.linear, change.linear, scale);
        solver->bodies.items[place].angular_velocity = vec3_add_scaled(before.angular, change.angular, scale);
    }
}
