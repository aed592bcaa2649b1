// Brings eight bodies into the solver before a step, and writes them back after it.
#include "sim/rigid/continuous.h"
#include "sim/solver/balance.h"
#include "sim/solver/body_lanes.h"

WIDE_INLINE void find_sources(const Solver *solver, uint32_t index, float *sources[LANES]) {
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++)
        sources[i] = (float *)&solver->rigid->bodies[solver->sources.items[(size_t)index * LANES + i]];
}

// exp(-x), to second order and never below zero.
WIDE_INLINE Wide decay(Wide x) { return 1.0F / wide_fma(x, 0.5F * x + 1.0F, wide_splat(1)); }

WIDE_INLINE Wide3 invert(Wide3 a) {
    return (Wide3){wide_inverse_or_zero(a.x), wide_inverse_or_zero(a.y), wide_inverse_or_zero(a.z)};
}

// Euler's equations are w.x' = rate.x * w.y * w.z, and so on round. A body with a locked axis has none.
WIDE_INLINE Wide3 gyroscopic_rates(Wide3 inverse, WideMask free) {
    Wide3 inertia = invert(inverse);
    return wide3_keep(
        free, wide3_mul(inverse, (Wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}));
}

// Gives each dynamic body its largest inertia about every axis. The spin that it then starts with keeps its
// angular momentum, and the one that it ends with holds no more energy in the real body.
static void round_inertia(BodyBatch *batch) {
    Wide3 inverse = batch->inverse_inertia, own = wide_mat3_apply_transposed(batch->axes, batch->free_spin);
    Wide least = wide_min(wide_min(inverse.x, inverse.y), inverse.z);
    Wide3 spin = wide_mat3_apply(batch->axes, wide3_scale(wide3_mul(own, invert(inverse)), least));
    batch->free_spin = wide3_select(wide_equal(batch->locks, WIDE_ZERO) & wide_greater(least, WIDE_ZERO), spin,
                                    batch->free_spin);
    batch->inverse_inertia = (Wide3){least, least, least};
}

void WIDE(solver_load_bodies)(Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *sources[LANES], *rows[LANES];
    find_sources(solver, index, sources);
    find_rows(solver, index, rows);
    for (size_t i = (index + 1) * (size_t)LANES; i < (index + 2) * (size_t)LANES && i < solver->sources.count;
         i++)
        prefetch_bytes(&solver->rigid->bodies[solver->sources.items[i]], offsetof(Body, mass));
    Wide time = wide_splat(solver->substep_time);
    batch->free_velocity = wide3_from4(wide_load_rows(sources, BODY_ROW(velocity)));
    batch->free_spin = wide3_from4(wide_load_rows(sources, BODY_ROW(angular_velocity)));
    batch->orientation = wide_load_rows(sources, BODY_ROW(orientation));
    batch->axes = wide_mat3_from_quat(batch->orientation);
    batch->travel = batch->turn = WIDE3_ZERO;
    batch->gain = batch->given = WIDE_ZERO;
    batch->sunk = batch->crushed = 0;
    batch->rotation = wide4_from3(WIDE3_ZERO, wide_splat(1));

    Wide4 mass = wide_load_rows(sources, BODY_ROW(inverse_mass)),
          force = wide_load_rows(sources, BODY_ROW(force));
    Wide3 gravity = wide3_scale(wide3_splat(solver->rigid->gravity), mass.w);
    gravity = (Wide3){wide_keep(wide_greater(mass.x, WIDE_ZERO), gravity.x),
                      wide_keep(wide_greater(mass.y, WIDE_ZERO), gravity.y),
                      wide_keep(wide_greater(mass.z, WIDE_ZERO), gravity.z)};
    batch->kick = wide3_scale(wide3_add(gravity, wide3_mul(wide3_from4(mass), wide3_from4(force))), time);
    batch->angular_keep = decay(force.w * time);
    wide_store_rows(rows, solver->mass_offset + 8, mass);

    Wide4 inertia = wide_load_rows(sources, BODY_ROW(inverse_inertia)),
          torque = wide_load_rows(sources, BODY_ROW(torque));
    batch->linear_keep = decay(inertia.w * time);
    batch->inverse_inertia = wide3_from4(inertia);
    batch->locks = torque.w;
    if (solver->effort.rounded) round_inertia(batch);
    batch->locked = wide_any(wide_greater(torque.w, WIDE_ZERO));
    batch->gyroscopic_rates = gyroscopic_rates(batch->inverse_inertia, wide_equal(torque.w, WIDE_ZERO));
    batch->gyroscopic =
        wide_any(wide_greater(wide3_dot(batch->gyroscopic_rates, batch->gyroscopic_rates), WIDE_ZERO));
    WideSymmetric inverse_inertia = world_inertia(batch);
    Wide3 twist = wide3_scale(wide3_from4(torque), time), size = wide3_abs(twist);
    batch->twisted = wide_any(wide_greater(size.x + size.y + size.z, WIDE_ZERO));
    if (batch->twisted) batch->twist = twist;
    batch->spin_kick = wide_symmetric_apply(inverse_inertia, twist);
    store_inertia(solver, rows, inverse_inertia, WIDE_ZERO);
    for (int i = 0; i < LANES; i++) clear_rows(rows[i]);
}

// Adding 0 turns -0 into 0: the sign of a zero can depend on what shared the lanes.
WIDE_INLINE Wide4 plain_zeros(Wide3 a, Wide w) { return (Wide4){a.x + 0.0F, a.y + 0.0F, a.z + 0.0F, w}; }

// Writes the first three floats of a row.
WIDE_INLINE void store_vector(float *const bodies[LANES], size_t row, Wide3 value) {
    wide_store_rows(bodies, row, plain_zeros(value, wide_load_rows(bodies, row).w));
}

// A body strays when it ends further off both its start and its expected place than contacts allowed for. It is
// swept when that could have taken it through something, or its surface has swung far, or it has sunk.
WIDE_INLINE void find_strays(const BodyBatch *batch, float *const bodies[LANES], Wide spin_reach,
                             Settling *settling) {
    Wide4 travel = wide_load_rows(bodies, BODY_ROW(expected_travel)),
          turn = wide_load_rows(bodies, BODY_ROW(expected_turn));
    Wide surprise = wide_fma(wide3_length(wide3_sub(batch->turn, wide3_from4(turn))), spin_reach,
                             wide3_length(wide3_sub(batch->travel, wide3_from4(travel))));
    Wide size = wide_load_rows(bodies, BODY_ROW(size)).x, swing = wide3_length(batch->turn) * spin_reach;
    surprise = wide_min(surprise, wide3_length(batch->travel) + swing);
    settling->strayed = wide_mask_bits(wide_greater(surprise, travel.w));
    settling->to_sweep =
        batch->sunk | wide_mask_bits(wide_greater(swing, FAR_SWING * size) |
                                     wide_greater(surprise, wide_max(travel.w, HARMLESS_DEPTH * size)));
}

WIDE_INLINE Wide twice_spin_energy(Wide3 spin, Wide4 orientation, Wide3 inertia) {
    Wide3 own = wide_quat_unrotate(orientation, spin);
    return wide3_dot(wide3_mul(own, own), inertia);
}

// The bodies themselves still hold their velocities from before the step.
static void weigh_energy(const Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *bodies[LANES];
    find_sources(solver, index, bodies);
    Wide3 inverse = wide3_from4(wide_load_rows(bodies, BODY_ROW(inverse_mass))),
          velocity = wide3_from4(wide_load_rows(bodies, BODY_ROW(velocity))),
          spin = wide3_from4(wide_load_rows(bodies, BODY_ROW(angular_velocity))),
          torque = wide3_from4(wide_load_rows(bodies, BODY_ROW(torque))),
          inertia = invert(wide3_from4(wide_load_rows(bodies, BODY_ROW(inverse_inertia))));
    Wide mass = wide_inverse_or_zero(wide_max(wide_max(inverse.x, inverse.y), inverse.z));
    batch->before = 0.5F * wide_fma(mass, wide3_dot(velocity, velocity),
                                    twice_spin_energy(spin, batch->orientation, inertia));
    batch->kinetic =
        0.5F * wide_fma(mass, wide3_dot(batch->free_velocity, batch->free_velocity),
                        twice_spin_energy(batch->free_spin, wide_quat_mul(batch->rotation, batch->orientation),
                                          inertia));
    Wide work = wide_fma(mass * (1 / solver->substep_time), wide3_dot(batch->kick, batch->travel),
                         wide3_dot(torque, batch->turn));
    // The velocity at the moment of a pose is half a kick later than that of the substep before it.
    Wide ahead = 0.5F * mass * wide3_dot(batch->kick, wide3_sub(batch->free_velocity, velocity));
    batch->gain += batch->kinetic - batch->before + ahead - work;
}

// The push out of overlaps moves a body and gives it no speed. Its spin turns with it, and so keeps its energy.
static void add_push(BodyBatch *batch, float *const rows[LANES]) {
    batch->travel = wide3_add(batch->travel, batch->push_travel);
    batch->turn = wide3_add(batch->turn, batch->push_turn);
    Wide3 tangent = wide3_scale(batch->push_turn, 0.5F * tangent_factor(batch->push_turn));
    batch->rotation =
        wide4_scale(turn_by(tangent, batch->rotation), 1.0F / wide_sqrt(1.0F + wide3_dot(tangent, tangent)));
    batch->free_spin = turn_vector(wide3_keep(wide_equal(batch->locks, WIDE_ZERO), tangent), batch->free_spin);
    wide_store_rows(rows, ROTATION_ROW, batch->rotation);
}

void WIDE(solver_finish_bodies)(Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    find_rows(solver, index, rows);
    if (balance_is_kept(solver)) weigh_energy(solver, index);
    if (solver->overlapping) add_push(batch, rows);
    store_motion(rows, batch, batch->free_velocity, batch->free_spin);
    store_displacement(rows, batch);
    if (solver->overlapping) copy_travel(solver, rows);
}

void WIDE(solver_unload_bodies)(Solver *solver, uint32_t index, uint32_t worker) {
    const BodyBatch *batch = &solver->body_batches.items[index];
    float *bodies[LANES];
    Wide4 orientation = normalize(wide_quat_mul(batch->rotation, batch->orientation));
    uint32_t first = index * LANES;
    if (first >= solver->dynamic_count) return;
    uint32_t count = LANES;
    while (solver->sources.items[first + count - 1] == rigid_world_body(solver->rigid)) count--;
    Body spare;
    find_sources(solver, index, bodies);
    if (count < LANES) spare = *(const Body *)bodies[0];
    for (uint32_t i = count; i < LANES; i++) bodies[i] = (float *)&spare;

    Wide spin_reach = wide_load_rows(bodies, BODY_ROW(velocity)).w;
    wide_store_rows(bodies, BODY_ROW(start_orientation), batch->orientation);
    wide_store_rows(bodies, BODY_ROW(orientation), plain_zeros(wide3_from4(orientation), orientation.w + 0.0F));
    wide_store_rows(bodies, BODY_ROW(velocity), plain_zeros(batch->free_velocity, spin_reach));
    wide_store_rows(bodies, BODY_ROW(angular_velocity),
                    plain_zeros(batch->free_spin, wide3_length(batch->turn) * spin_reach));
    store_vector(bodies, BODY_ROW(travel), batch->travel);
    store_vector(bodies, BODY_ROW(turn), batch->turn);
    Wide3 sizes = wide3_add(wide3_add(wide3_abs(batch->free_velocity), wide3_abs(batch->free_spin)),
                            wide3_abs(batch->travel));
    WideMask finite =
        wide_less(sizes.x + sizes.y + sizes.z + wide_abs(orientation.w), wide_splat(LARGEST_STATE));
    Settling settling = {.count = count, .finite = wide_mask_bits(finite)};
    find_strays(batch, bodies, spin_reach, &settling);
    solver_settle_bodies(solver->rigid, &solver->sources.items[first], settling, worker);
}
