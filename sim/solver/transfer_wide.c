// Brings eight bodies into the solver before a step, and writes them back after it.
#include "sim/solver/body_lanes.h"

WIDE_INLINE void find_sources(const Solver *solver, uint32_t index, float *sources[LANES]) {
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++)
        sources[i] = (float *)&solver->problem->bodies[solver->sources.items[(size_t)index * LANES + i]];
}

WIDE_INLINE void prefetch_sources(const Solver *solver, uint32_t index, size_t bytes) {
    for (size_t i = (size_t)index * LANES; i < (index + 1) * (size_t)LANES && i < solver->sources.count; i++)
        prefetch_bytes(&solver->problem->bodies[solver->sources.items[i]], bytes);
}

WIDE_INLINE Wide3 invert(Wide3 a) {
    return (Wide3){wide_inverse_or_zero(a.x), wide_inverse_or_zero(a.y), wide_inverse_or_zero(a.z)};
}

// Euler's equations are w.x' = rate.x * w.y * w.z, and so on round.
WIDE_INLINE Wide3 gyroscopic_rates(Wide3 inverse) {
    Wide3 inertia = invert(inverse);
    return wide3_mul(inverse, (Wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y});
}

WIDE_INLINE bool any_set(Wide3 a) { return wide_any(wide_greater(wide3_dot(a, a), WIDE_ZERO)); }

void WIDE(solver_load_bodies)(Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *sources[LANES], *rows[LANES];
    find_sources(solver, index, sources);
    find_rows(solver, index, rows);
    prefetch_sources(solver, index + 1, sizeof(Body));
    batch->free = (Motion){wide3_from4(wide_load_rows(sources, BODY_ROW(velocity))),
                           wide3_from4(wide_load_rows(sources, BODY_ROW(angular_velocity)))};
    batch->orientation = wide_load_rows(sources, BODY_ROW(orientation));
    batch->axes = wide_mat3_from_quat(batch->orientation);
    batch->travel = batch->turn = WIDE3_ZERO;
    batch->push = MOTION_ZERO;
    batch->trend = (Motion){wide3_from4(wide_load_rows(sources, BODY_ROW(trend))),
                            wide3_from4(wide_load_rows(sources, BODY_ROW(spin_trend)))};
    batch->rotation = wide4_from3(WIDE3_ZERO, wide_splat(1));
    batch->acceleration = wide3_from4(wide_load_rows(sources, BODY_ROW(acceleration)));
    batch->carry = wide3_from4(wide_load_rows(sources, BODY_ROW(carry)));

    Wide4 inertia = wide_load_rows(sources, BODY_ROW(inverse_inertia)),
          torque = wide_load_rows(sources, BODY_ROW(torque));
    batch->inverse_mass = wide3_from4(wide_load_rows(sources, BODY_ROW(inverse_mass)));
    batch->inverse_inertia = wide3_from4(inertia);
    batch->linear_damping = inertia.w;
    batch->angular_damping = wide_load_rows(sources, BODY_ROW(force)).w;
    batch->damped = wide_any(wide_greater(inertia.w + batch->angular_damping, WIDE_ZERO));
    batch->locks = torque.w;
    batch->locked = wide_any(wide_greater(torque.w, WIDE_ZERO));
    batch->gyroscopic_rates = gyroscopic_rates(batch->inverse_inertia);
    batch->gyroscopic = any_set(batch->gyroscopic_rates);
    batch->torque = wide3_from4(torque);
    batch->twisted = any_set(batch->torque);

    WideSymmetric inverse = world_inertia(batch);
    store_inertia(solver, rows, inverse);
    wide_store_rows(
        rows, solver->mass_offset + INERTIA_ROW + 4,
        (Wide4){inverse.xz, inverse.yz, wide3_length(batch->free.linear), wide3_length(batch->free.angular)});
    wide_store_rows(rows, solver->mass_offset + MASS_ROW,
                    wide4_from3(batch->inverse_mass, wide_load_rows(sources, BODY_ROW(size) - 2).w));
    for (int i = 0; i < LANES; i++) clear_rows(rows[i]);
}

// Adding 0 turns -0 into 0: the sign of a zero can depend on what shared the lanes.
WIDE_INLINE Wide4 plain_zeros(Wide3 a, Wide w) { return (Wide4){a.x + 0.0F, a.y + 0.0F, a.z + 0.0F, w}; }

// Writes the first three floats of a row.
WIDE_INLINE void store_vector(float *const bodies[LANES], size_t row, Wide3 value) {
    wide_store_rows(bodies, row, plain_zeros(value, wide_load_rows(bodies, row).w));
}

WIDE_INLINE Wide twice_spin_energy(Wide3 spin, Wide4 orientation, Wide3 inertia) {
    Wide3 own = wide_quat_unrotate(orientation, spin);
    return wide3_dot(wide3_mul(own, own), inertia);
}

// The bodies themselves still hold their velocities from before the step.
static void measure_bodies(const Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *bodies[LANES];
    find_sources(solver, index, bodies);
    Wide4 linear = wide_load_rows(bodies, BODY_ROW(velocity)),
          facts = wide_load_rows(bodies, BODY_ROW(size) - 2);
    Wide3 velocity = wide3_from4(linear),
          spin = wide3_from4(wide_load_rows(bodies, BODY_ROW(angular_velocity)));
    Wide3 inertia = invert(batch->inverse_inertia);

    // The change of kinetic energy, less the work of the forces.
    Wide linear_gain =
        0.5F * wide3_dot(wide3_sub(batch->free.linear, velocity), wide3_add(batch->free.linear, velocity)) -
        wide3_dot(batch->acceleration, batch->travel);
    Wide spin_gain =
        twice_spin_energy(batch->free.angular, wide_quat_mul(batch->rotation, batch->orientation), inertia) -
        twice_spin_energy(spin, batch->orientation, inertia);
    batch->gain = facts.w * linear_gain + 0.5F * spin_gain - wide3_dot(batch->torque, batch->turn);

    Wide time = wide_splat(solver->effort.time);
    Wide3 expected = wide3_scale(wide3_add_scaled(velocity, batch->acceleration, 0.5F * time), time);
    Wide off_path = wide_fma(wide3_length(wide3_sub_scaled(batch->turn, spin, time)), linear.w,
                             wide3_length(wide3_sub(batch->travel, expected)));
    Wide off_start = wide_fma(wide3_length(batch->turn), linear.w, wide3_length(batch->travel));
    batch->surprise = (wide_min(off_path, off_start) - wide_load_rows(bodies, BODY_ROW(carry)).w) / facts.z;
}

// For the review of the try.
static void show_bodies(const Solver *solver, uint32_t index) {
    const BodyBatch *batch = &solver->body_batches.items[index];
    const Problem *problem = solver->problem;
    float *poses[LANES];
    Pose spare;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t body = solver->sources.items[index * LANES + lane];
        poses[lane] = (float *)(body == problem->world_body ? &spare : &problem->tried[body]);
        if (body != problem->world_body) problem->surprises[body] = batch->surprise[lane];
    }
    wide_store_rows(poses, 0, wide4_from3(batch->travel, WIDE_ZERO));
    wide_store_rows(poses, offsetof(Pose, orientation) / sizeof(float), batch->rotation);
}

// The push out of overlaps moves a body and gives it no speed. Its spin turns with it, and so keeps its energy.
static void add_push(BodyBatch *batch, float *const rows[LANES]) {
    batch->travel = wide3_add(batch->travel, batch->push.linear);
    batch->turn = wide3_add(batch->turn, batch->push.angular);
    Wide3 tangent = wide3_scale(batch->push.angular, 0.5F * tangent_factor(batch->push.angular));
    batch->rotation =
        wide4_scale(turn_by(tangent, batch->rotation), 1.0F / wide_sqrt(1.0F + wide3_dot(tangent, tangent)));
    batch->free.angular =
        turn_vector(wide3_keep(wide_equal(batch->locks, WIDE_ZERO), tangent), batch->free.angular);
    wide_store_rows(rows, ROTATION_ROW, batch->rotation);
    store_motion(rows, batch, batch->free);
    store_displacement(rows, batch);
}

void WIDE(solver_finish_bodies)(Solver *solver, uint32_t index) {
    float *rows[LANES];
    find_rows(solver, index, rows);
    if (solver_outgrows_cache(solver)) prefetch_sources(solver, index + 2, offsetof(Body, stride_orientation));
    measure_bodies(solver, index);
    if (solver->overlapping) add_push(&solver->body_batches.items[index], rows);
    if (index * LANES < solver->dynamic_count) show_bodies(solver, index);
}

void WIDE(solver_unload_bodies)(Solver *solver, uint32_t index) {
    if (index * LANES >= solver->dynamic_count) return;
    const BodyBatch *batch = &solver->body_batches.items[index];
    float *bodies[LANES];
    Body spare = {0};
    if (solver_outgrows_cache(solver)) prefetch_sources(solver, index + 2, sizeof(Body));
    find_sources(solver, index, bodies);
    for (uint32_t i = 0; i < LANES; i++)
        if (solver->members.items[solver->body_members.items[index * LANES + i]].discarded)
            bodies[i] = (float *)&spare;
    Wide4 orientation = normalize(wide_quat_mul(batch->rotation, batch->orientation));
    Wide4 linear = wide_load_rows(bodies, BODY_ROW(velocity));
    wide_store_rows(bodies, BODY_ROW(stride_orientation), batch->orientation);
    wide_store_rows(bodies, BODY_ROW(stride_velocity), linear);
    wide_store_rows(bodies, BODY_ROW(stride_spin), wide_load_rows(bodies, BODY_ROW(angular_velocity)));
    wide_store_rows(bodies, BODY_ROW(stride_turn), plain_zeros(batch->turn, WIDE_ZERO));
    wide_store_rows(bodies, BODY_ROW(orientation), plain_zeros(wide3_from4(orientation), orientation.w + 0.0F));
    wide_store_rows(bodies, BODY_ROW(velocity), plain_zeros(batch->free.linear, linear.w));
    wide_store_rows(bodies, BODY_ROW(angular_velocity),
                    plain_zeros(batch->free.angular, wide3_length(batch->turn) * linear.w));
    store_vector(bodies, BODY_ROW(stride_travel), batch->travel);
    wide_store_rows(bodies, BODY_ROW(trend), wide4_from3(batch->trend.linear, WIDE_ZERO));
    wide_store_rows(bodies, BODY_ROW(spin_trend), wide4_from3(batch->trend.angular, WIDE_ZERO));
    store_vector(bodies, BODY_ROW(carry), batch->carry);
    for (int i = 0; i < LANES; i++) {
        Body *body = (Body *)bodies[i];
        body->center = dvec3_offset(body->center, body->stride_travel);
    }
}
