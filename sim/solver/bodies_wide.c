// The solver's pass over the bodies: forces, damping, gyroscopic torque and motion, eight bodies at a time.
#include "sim/rigid/state.h"
#include "sim/solver/lanes.h"

// With this many, the implicit midpoint rule is met to the sixth power of the angle turned, and never gains
// energy.
enum { GYROSCOPIC_ITERATIONS = 4 };

// Eight bodies: where they are in the world, and in the solver.
typedef struct Lanes {
    Solver *solver;
    BodyBatch *batch;
    const uint32_t *sources;
    float *rows[LANES];
} Lanes;

WIDE_INLINE void find_sources(const Lanes *lanes, float *sources[LANES]) {
    for (int i = 0; i < LANES; i++) sources[i] = (float *)&lanes->solver->rigid->bodies[lanes->sources[i]];
}

// exp(-x), to second order and never below zero.
WIDE_INLINE Wide decay(Wide x) { return 1.0F / wide_fma(x, 0.5F * x + 1.0F, wide_splat(1)); }

// As body_inverse_inertia does, for one axis whose column of the inverse inertia is `column`.
WIDE_INLINE WideSymmetric hold_axis(WideSymmetric m, WideMask locked, Wide3 column, Wide diagonal) {
    Wide3 scaled = wide3_scale(column, wide_keep(locked, wide_inverse_or_zero(diagonal)));
    return (WideSymmetric){wide_fnma(scaled.x, column.x, m.xx), wide_fnma(scaled.y, column.y, m.yy),
                           wide_fnma(scaled.z, column.z, m.zz), wide_fnma(scaled.x, column.y, m.xy),
                           wide_fnma(scaled.x, column.z, m.xz), wide_fnma(scaled.y, column.z, m.yz)};
}

static WideSymmetric hold_locked_axes(WideSymmetric m, Wide locks) {
    WideInt bits = wide_to_int(locks);
    WideMask x = -(bits & 1), y = -(bits >> 1 & 1), z = -(bits >> 2 & 1);
    m = hold_axis(m, x, (Wide3){m.xx, m.xy, m.xz}, m.xx);
    m = hold_axis(m, y, (Wide3){m.xy, m.yy, m.yz}, m.yy);
    m = hold_axis(m, z, (Wide3){m.xz, m.yz, m.zz}, m.zz);
    return (WideSymmetric){wide_keep(~x, m.xx),       wide_keep(~y, m.yy),       wide_keep(~z, m.zz),
                           wide_keep(~(x | y), m.xy), wide_keep(~(x | z), m.xz), wide_keep(~(y | z), m.yz)};
}

WIDE_INLINE WideSymmetric world_inertia(const BodyBatch *batch, Wide4 orientation) {
    WideSymmetric inertia = wide_symmetric_from_axes(wide_mat3_from_quat(orientation), batch->inverse_inertia);
    return batch->locked ? hold_locked_axes(inertia, batch->locks) : inertia;
}

// Euler's equations are w.x' = rate.x * w.y * w.z, and so on round. A body with a locked axis has none.
WIDE_INLINE Wide3 gyroscopic_rates(Wide3 inverse, WideMask free) {
    Wide3 inertia = {wide_inverse_or_zero(inverse.x), wide_inverse_or_zero(inverse.y),
                     wide_inverse_or_zero(inverse.z)};
    return wide3_keep(
        free, wide3_mul(inverse, (Wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}));
}

static void load(const Lanes *lanes) {
    const Solver *solver = lanes->solver;
    BodyBatch *batch = lanes->batch;
    float *sources[LANES];
    find_sources(lanes, sources);
    Wide4 mass = wide_load_rows(sources, BODY_ROW(inverse_mass)),
          inertia = wide_load_rows(sources, BODY_ROW(inverse_inertia));
    Wide4 force = wide_load_rows(sources, BODY_ROW(force)), torque = wide_load_rows(sources, BODY_ROW(torque));
    Wide time = wide_splat(solver->substep_time);
    batch->orientation = wide_load_rows(sources, BODY_ROW(orientation));
    batch->free_velocity = wide3_from4(wide_load_rows(sources, BODY_ROW(velocity)));
    batch->free_spin = wide3_from4(wide_load_rows(sources, BODY_ROW(angular_velocity)));
    batch->travel = batch->turn = WIDE3_ZERO;
    batch->rotation = wide4_from3(WIDE3_ZERO, wide_splat(1));
    batch->inverse_inertia = wide3_from4(inertia);
    batch->locks = torque.w;
    batch->locked = wide_any(wide_greater(torque.w, WIDE_ZERO));
    batch->gyroscopic_rates = gyroscopic_rates(batch->inverse_inertia, wide_equal(torque.w, WIDE_ZERO));
    batch->gyroscopic =
        wide_any(wide_greater(wide3_dot(batch->gyroscopic_rates, batch->gyroscopic_rates), WIDE_ZERO));
    batch->linear_keep = decay(inertia.w * time);
    batch->angular_keep = decay(force.w * time);

    Wide3 gravity = wide3_scale(wide3_splat(solver->rigid->gravity), mass.w);
    gravity = (Wide3){wide_keep(wide_greater(mass.x, WIDE_ZERO), gravity.x),
                      wide_keep(wide_greater(mass.y, WIDE_ZERO), gravity.y),
                      wide_keep(wide_greater(mass.z, WIDE_ZERO), gravity.z)};
    WideSymmetric inverse_inertia = world_inertia(batch, batch->orientation);
    batch->kick = wide3_scale(wide3_add(gravity, wide3_mul(wide3_from4(mass), wide3_from4(force))), time);
    batch->spin_kick = wide3_scale(wide_symmetric_apply(inverse_inertia, wide3_from4(torque)), time);
    store_inertia(solver, lanes->rows, inverse_inertia);
    wide_store_rows(lanes->rows, solver->mass_offset + 8, mass);
    for (int i = 0; i < LANES; i++) *(SolverBody *)lanes->rows[i] = (SolverBody){.rotation = QUAT_IDENTITY};
}

// A rotation vector as a quaternion whose last part is 1: tan(angle / 2) by its series. Returns the factor by
// which that is longer than half the vector.
WIDE_INLINE Wide tangent_factor(Wide3 rotation) {
    Wide square = 0.25F * wide3_dot(rotation, rotation);
    return wide_fma(square, wide_fma(square, wide_splat(2.0F / 15), wide_splat(1.0F / 3)), wide_splat(1));
}

WIDE_INLINE Wide4 normalize(Wide4 q) { return wide4_scale(q, 1.0F / wide_sqrt(wide4_dot(q, q))); }

// (tangent, 1) times q.
WIDE_INLINE Wide4 turn_by(Wide3 tangent, Wide4 q) {
    Wide3 vector = wide3_from4(q);
    return wide4_from3(wide3_add_cross(wide3_add_scaled(vector, tangent, q.w), tangent, vector),
                       q.w - wide3_dot(tangent, vector));
}

// Half the change of spin that the gyroscopic torque makes, by the implicit midpoint rule in the body's frame.
// Together with turning about the mean spin, that keeps both the energy and the angular momentum.
WIDE_INLINE Wide3 gyroscopic_half_change(const BodyBatch *batch, Wide3 spin, Wide half_time) {
    WideMat3 axes = wide_mat3_from_quat(wide_quat_mul(batch->rotation, batch->orientation));
    Wide3 own = wide_mat3_apply_transposed(axes, spin), change = WIDE3_ZERO;
    WideMask converges = wide_less(wide3_dot(spin, spin) * half_time * half_time, wide_splat(0.25F));
    Wide3 rates = wide3_scale(batch->gyroscopic_rates, wide_keep(converges, half_time));
#pragma GCC unroll 4
    for (int i = 0; i < GYROSCOPIC_ITERATIONS; i++) {
        Wide3 mean = wide3_add(own, change);
        change = wide3_mul(rates, (Wide3){mean.y * mean.z, mean.z * mean.x, mean.x * mean.y});
    }
    return wide_mat3_apply(axes, change);
}

WIDE_INLINE Motion advance(const Lanes *lanes, Motion motion) {
    BodyBatch *batch = lanes->batch;
    Wide time = wide_splat(lanes->solver->substep_time);
    batch->warm_velocity = wide3_sub(motion.linear, batch->free_velocity);
    batch->warm_spin = wide3_sub(motion.angular, batch->free_spin);
    Wide half_time = 0.5F * time * tangent_factor(wide3_scale(motion.angular, time));
    Wide3 mean = motion.angular;
    if (batch->gyroscopic) {
        Wide3 change = gyroscopic_half_change(batch, motion.angular, half_time);
        mean = wide3_add(mean, change);
        Wide3 tangent = wide3_scale(mean, half_time), across = wide3_cross(tangent, change);
        Wide3 turned = wide3_add_scaled(change, wide3_add_cross(across, tangent, across),
                                        2.0F / (1.0F + wide3_dot(tangent, tangent)));
        motion.angular = wide3_add(mean, turned);
    }
    batch->travel = wide3_add_scaled(batch->travel, motion.linear, time);
    batch->turn = wide3_add_scaled(batch->turn, mean, time);
    batch->rotation = normalize(turn_by(wide3_scale(mean, half_time), batch->rotation));
    wide_store_rows(lanes->rows, 8, (Wide4){batch->travel.z, batch->turn.x, batch->turn.y, batch->turn.z});
    if (lanes->solver->has_joints) {
        wide_store_rows(lanes->rows, ROTATION_ROW, batch->rotation);
        store_inertia(lanes->solver, lanes->rows,
                      world_inertia(batch, wide_quat_mul(batch->rotation, batch->orientation)));
    }
    return motion;
}

WIDE_INLINE Motion accelerate(BodyBatch *batch, Motion motion) {
    batch->free_velocity = wide3_add_scaled(batch->kick, motion.linear, batch->linear_keep);
    batch->free_spin = wide3_add_scaled(batch->spin_kick, motion.angular, batch->angular_keep);
    return (Motion){wide3_add(batch->free_velocity, batch->warm_velocity),
                    wide3_add(batch->free_spin, batch->warm_spin)};
}

// Adding 0 turns -0 into 0: the sign of a zero can depend on what shared the lanes.
WIDE_INLINE Wide4 plain_zeros(Wide4 a) { return (Wide4){a.x + 0.0F, a.y + 0.0F, a.z + 0.0F, a.w + 0.0F}; }

// Adds the push out of overlaps, which moves a body and gives it no speed, and writes the dynamic bodies back.
static void finish(const Lanes *lanes, Motion motion, uint32_t first, uint32_t worker) {
    Solver *solver = lanes->solver;
    BodyBatch *batch = lanes->batch;
    batch->travel = wide3_add(batch->travel, batch->push_travel);
    batch->turn = wide3_add(batch->turn, batch->push_turn);
    Wide4 rotation = normalize(
        turn_by(wide3_scale(batch->push_turn, 0.5F * tangent_factor(batch->push_turn)), batch->rotation));
    wide_store_rows(lanes->rows, 8, (Wide4){batch->travel.z, batch->turn.x, batch->turn.y, batch->turn.z});
    wide_store_rows(lanes->rows, ROTATION_ROW, rotation);

    Body spare = {0};
    float *bodies[LANES];
    find_sources(lanes, bodies);
    for (uint32_t i = 0; i < LANES; i++)
        if (first + i >= solver->dynamic_count) bodies[i] = (float *)&spare;
    Wide spin_reach = wide_load_rows(bodies, BODY_ROW(velocity)).w;
    wide_store_rows(bodies, BODY_ROW(start_orientation), batch->orientation);
    wide_store_rows(bodies, BODY_ROW(orientation),
                    plain_zeros(normalize(wide_quat_mul(rotation, batch->orientation))));
    wide_store_rows(bodies, BODY_ROW(velocity), plain_zeros(wide4_from3(motion.linear, spin_reach)));
    wide_store_rows(bodies, BODY_ROW(angular_velocity),
                    plain_zeros(wide4_from3(motion.angular, wide3_length(batch->turn) * spin_reach)));
    for (uint32_t i = 0; i < LANES && first + i < solver->dynamic_count; i++) {
        Body *body = (Body *)bodies[i];
        body->travel = wide3_lane(batch->travel, (int)i);
        body->turn = wide3_lane(batch->turn, (int)i);
        solver_settle_body(solver, lanes->sources[i], worker);
    }
}

WIDE_INLINE void move_batch(Solver *solver, uint32_t parts, uint32_t index, uint32_t worker) {
    BodyBatch *batch = &solver->body_batches.items[index];
    Lanes lanes = {solver, batch, &solver->sources.items[(size_t)index * LANES], {0}};
    for (size_t i = 0; i < LANES; i++)
        lanes.rows[i] = (float *)&solver->bodies.items[(size_t)index * LANES + i];
    if (parts & BODIES_LOAD) {
        load(&lanes);
        return;
    }
    Motion motion = load_velocities(lanes.rows).motion;
    if (parts & BODIES_TAKE_WARM_START) {
        batch->warm_velocity = motion.linear;
        batch->warm_spin = motion.angular;
        motion = (Motion){WIDE3_ZERO, WIDE3_ZERO};
    }
    if (parts & BODIES_START) {
        batch->push_travel = motion.linear;
        batch->push_turn = motion.angular;
        motion = (Motion){batch->free_velocity, batch->free_spin};
    }
    if (parts & BODIES_ADVANCE) motion = advance(&lanes, motion);
    if (parts & BODIES_ACCELERATE) motion = accelerate(batch, motion);
    if (parts & BODIES_FINISH) finish(&lanes, motion, index * LANES, worker);
    store_velocities(lanes.rows, (Velocities){motion, batch->travel.x, batch->travel.y});
}

void WIDE(solver_move_bodies)(Solver *solver, uint32_t parts, TaskRange batches, uint32_t worker) {
    for (uint32_t i = batches.begin; i < batches.end; i++) move_batch(solver, parts, i, worker);
}
