// The solver's pass over the bodies: forces, damping, gyroscopic torque and motion, eight bodies at a time.
// Between stages, a batch's present velocities are in `free`.
#include "sim/solver/body_lanes.h"

// With this many, the implicit midpoint rule is met to the sixth power of the angle, and never gains energy.
enum { GYROSCOPIC_ITERATIONS = 4 };

// The rates times half a substep, or none for a spin at which the iteration would not converge.
WIDE_INLINE Wide3 gyroscopic_steps(const BodyBatch *batch, Wide3 spin, Wide half_time) {
    WideMask converges = wide_less(wide3_dot(spin, spin) * half_time * half_time, wide_splat(0.25F));
    return wide3_scale(batch->gyroscopic_rates, wide_keep(converges, half_time));
}

// Half the change of spin that the gyroscopic torque makes, by the implicit midpoint rule in the body's frame.
// Together with turning about the mean spin, that keeps both the energy and the angular momentum.
WIDE_INLINE Wide3 gyroscopic_half_change(const BodyBatch *batch, Wide3 spin, Wide half_time) {
    Wide3 own = wide_mat3_apply_transposed(batch->axes, spin), change = WIDE3_ZERO;
    Wide3 rates = gyroscopic_steps(batch, spin, half_time);
#pragma GCC unroll 4
    for (int i = 0; i < GYROSCOPIC_ITERATIONS; i++) {
        if (i > 0 && batch->locked)
            change = wide3_select(wide_greater(batch->locks, WIDE_ZERO),
                                  wide_mat3_apply_transposed(batch->axes, spin_change_in_world(batch, change)),
                                  change);
        change = gyroscopic_change(rates, wide3_add(own, change));
    }
    return spin_change_in_world(batch, change);
}

WIDE_INLINE Motion read_motion(const Solver *solver, uint32_t index) {
    float *rows[LANES];
    find_rows(solver, index, rows);
    return load_velocities(rows).motion;
}

static Motion take_rows(const Solver *solver, uint32_t index) {
    Motion motion = read_motion(solver, index);
    for (size_t i = 0; i < LANES; i++) clear_rows((float *)&solver->bodies.items[(size_t)index * LANES + i]);
    return motion;
}

WIDE_INLINE void take_result(const Solver *solver, uint32_t index, float share) {
    BodyBatch *batch = &solver->body_batches.items[index];
    Motion motion = read_motion(solver, index);
    batch->warm = motion_sub(motion, batch->free);
    batch->free = motion;
    batch->trend =
        motion_scale(motion_sub(motion, batch->trend), wide_splat(1 / (share * solver->substep_time)));
}

// The spin about which a batch turns in a substep, and what makes that the tangent of half the angle.
typedef struct Turning {
    Wide3 spin;
    Wide half_time;
} Turning;

// The second half of the gyroscopic change comes after the turn, and so is turned with the body. Locks have not
// turned, and have their part of it anew.
WIDE_INLINE void precess(BodyBatch *batch, const Turning *turning) {
    Wide3 change = turn_vector(wide3_scale(turning->spin, turning->half_time),
                               wide3_sub(turning->spin, batch->free.angular));
    if (batch->locked) {
        Wide3 own = gyroscopic_change(gyroscopic_steps(batch, turning->spin, turning->half_time),
                                      wide_mat3_apply_transposed(batch->axes, turning->spin));
        change = wide3_select(wide_greater(batch->locks, WIDE_ZERO), spin_change_in_world(batch, own), change);
    }
    batch->free.angular = wide3_add(turning->spin, change);
}

WIDE_INLINE void drift(const Solver *solver, TaskRange run) {
    BodyBatch *batches = &solver->body_batches.items[run.begin];
    Wide time = wide_splat(solver->substep_time);
    uint32_t count = run.end - run.begin;
    Turning turnings[RUN_BATCHES];
    float *rows[LANES];
    for (uint32_t i = 0; i < count; i++) {
        take_result(solver, run.begin + i, solver->stage.share / solver->stage.rescale);
        Motion motion = batches[i].free;
        batches[i].travel = wide3_add_scaled(batches[i].travel, motion.linear, time);
        turnings[i] =
            (Turning){motion.angular, 0.5F * time * tangent_factor(wide3_scale(motion.angular, time))};
    }
    for (uint32_t i = 0; i < count; i++)
        if (batches[i].gyroscopic)
            turnings[i].spin = wide3_add(
                turnings[i].spin, gyroscopic_half_change(&batches[i], turnings[i].spin, turnings[i].half_time));
    for (uint32_t i = 0; i < count; i++) {
        BodyBatch *batch = &batches[i];
        batch->rotation =
            normalize(turn_by(wide3_scale(turnings[i].spin, turnings[i].half_time), batch->rotation));
        batch->turn = wide3_add_scaled(batch->turn, turnings[i].spin, time);
    }
    for (uint32_t i = 0; i < count; i++) {
        BodyBatch *batch = &batches[i];
        find_rows(solver, run.begin + i, rows);
        store_displacement(rows, batch);
        if (solver_has_joints(solver)) wide_store_rows(rows, ROTATION_ROW, batch->rotation);
        if (!batch->gyroscopic && !batch->locked) continue;
        batch->axes = wide_mat3_from_quat(wide_quat_mul(batch->rotation, batch->orientation));
        if (batch->gyroscopic) precess(batch, &turnings[i]);
        if (solver->constraints.count) store_inertia(solver, rows, world_inertia(batch));
    }
}

// exp(-x), to second order and never below zero.
WIDE_INLINE Wide decay(Wide x) { return 1.0F / wide_fma(x, 0.5F * x + 1.0F, wide_splat(1)); }

// The whole change of a damped velocity. Half of what the forces add is damped too, and so is half of what the
// constraints are going to add, which is about their warm start.
WIDE_INLINE Wide3 damped_change(Wide3 velocity, Wide3 change, Wide3 warm, Wide damping) {
    return wide3_add_scaled(change, wide3_add_scaled(velocity, wide3_add(change, warm), wide_splat(0.5F)),
                            decay(damping) - 1.0F);
}

// The velocity is a compensated sum (Kahan, 1965): a short kick would else be lost in a high speed.
WIDE_INLINE void kick(const Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    find_rows(solver, index, rows);
    if (solver->curves && solver->stage.kind == STAGE_SOLVE) store_course(solver, rows, batch);
    batch->trend = batch->free;
    Wide time = wide_splat(solver->stage.share * solver->substep_time);
    Motion change = {wide3_scale(batch->acceleration, time), WIDE3_ZERO};
    Motion warm = motion_scale(batch->warm, wide_splat(solver->stage.rescale));
    if (batch->twisted)
        change.angular = wide3_scale(wide_symmetric_apply(world_inertia(batch), batch->torque), time);
    if (batch->damped)
        change = (Motion){
            damped_change(batch->free.linear, change.linear, warm.linear, batch->linear_damping * time),
            damped_change(batch->free.angular, change.angular, warm.angular, batch->angular_damping * time)};
    change.linear = wide3_add(change.linear, batch->carry);
    Motion free = motion_add(batch->free, change);
    batch->carry = wide3_sub(change.linear, wide3_sub(free.linear, batch->free.linear));
    batch->free = free;

    store_motion(rows, batch, motion_add(free, warm));
}

// The last few kinematic bodies that were asked about: each has a copy for every constraint on it.
typedef struct TwistMemo {
    uint32_t bodies[LANES]; // plus one
    Twist twists[LANES];
} TwistMemo;

// Gives kinematic bodies their velocities for the coming drift, or after the last.
static void steer(const Solver *solver, uint32_t index, TwistMemo *memo) {
    const Problem *problem = solver->problem;
    BodyBatch *batch = &solver->body_batches.items[index];
    batch->trend = MOTION_ZERO;
    double from = (double)solver->stage.time,
           to = solver->stage.kind == STAGE_RELAX ? from : from + (double)solver->substep_time;
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t body = solver->sources.items[index * LANES + (uint32_t)lane], slot = body % LANES;
        if (body == problem->world_body) continue;
        if (memo->bodies[slot] != body + 1)
            memo->twists[slot] = problem->kinematic_twist(problem->context, body, from, to);
        memo->bodies[slot] = body + 1;
        wide3_set_lane(&batch->free.linear, lane, memo->twists[slot].linear);
        wide3_set_lane(&batch->free.angular, lane, memo->twists[slot].angular);
    }
}

static void move_batch(Solver *solver, BodyPass pass, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    switch (pass) {
    case BODIES_LOAD:
        WIDE(solver_load_bodies)(solver, index);
        return;
    case BODIES_TAKE_WARM_START:
        batch->warm = take_rows(solver, index);
        return;
    case BODIES_TAKE_PUSH:
        batch->push = take_rows(solver, index);
        return;
    case BODIES_TAKE_RESULT:
        take_result(solver, index, solver->stage.share);
        return;
    case BODIES_SHOW:
        find_rows(solver, index, rows);
        store_motion(rows, batch, batch->free);
        return;
    case BODIES_TAKE_IMPACT:
        batch->free = read_motion(solver, index);
        return;
    case BODIES_FINISH:
        WIDE(solver_finish_bodies)(solver, index);
        return;
    case BODIES_UNLOAD:
        WIDE(solver_unload_bodies)(solver, index);
        return;
    default:
        kick(solver, index);
    }
}

void WIDE(solver_move_bodies)(Solver *solver, BodyPass pass, TaskRange batches) {
    bool steered = batches.begin * LANES >= solver->dynamic_count &&
                   (pass == BODIES_KICK || pass == BODIES_DRIFT_AND_KICK || pass == BODIES_SHOW);
    TwistMemo memo;
    memset(memo.bodies, 0, sizeof memo.bodies);
    for (TaskRange run = {batches.begin, 0}; run.begin < batches.end; run.begin = run.end) {
        run.end = count_min(run.begin + RUN_BATCHES, batches.end);
        if (pass == BODIES_DRIFT_AND_KICK) drift(solver, run);
        for (uint32_t i = run.begin; i < run.end; i++) {
            if (steered) steer(solver, i, &memo);
            move_batch(solver, pass, i);
        }
    }
}

// Lanes past the end read other rows of the same array.
float WIDE(solver_linear_energy)(const Solver *solver, TaskRange places, Vec3 frame) {
    Wide twice = WIDE_ZERO;
    for (uint32_t first = places.begin; first < places.end; first += LANES) {
        float *rows[LANES];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < LANES; lane++) rows[lane] = (float *)&solver->bodies.items[first + lane];
        Wide3 velocity = wide3_sub(wide3_from4(wide_load_rows(rows, 0)), wide3_splat(frame));
        twice +=
            wide_keep(wide_first_lanes((int32_t)(places.end - first)),
                      wide_load_rows(rows, solver->mass_offset + MASS_ROW).w * wide3_dot(velocity, velocity));
    }
    return wide_sum(twice) / 2;
}
