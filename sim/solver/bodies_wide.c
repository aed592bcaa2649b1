// The solver's pass over the bodies: forces, damping, gyroscopic torque and motion, eight bodies at a time.
// Between its stages, a batch's present velocities are in free_velocity and free_spin.
#include "sim/solver/body_lanes.h"

// With this many, the implicit midpoint rule is met to the sixth power of the angle, and never gains energy.
enum { GYROSCOPIC_ITERATIONS = 4 };

// Half the change of spin that the gyroscopic torque makes, by the implicit midpoint rule in the body's frame.
// Together with turning about the mean spin, that keeps both the energy and the angular momentum.
WIDE_INLINE Wide3 gyroscopic_half_change(const BodyBatch *batch, Wide3 spin, Wide half_time) {
    Wide3 own = wide_mat3_apply_transposed(batch->axes, spin), change = WIDE3_ZERO;
    WideMask converges = wide_less(wide3_dot(spin, spin) * half_time * half_time, wide_splat(0.25F));
    Wide3 rates = wide3_scale(batch->gyroscopic_rates, wide_keep(converges, half_time));
#pragma GCC unroll 4
    for (int i = 0; i < GYROSCOPIC_ITERATIONS; i++) {
        Wide3 mean = wide3_add(own, change);
        change = wide3_mul(rates, (Wide3){mean.y * mean.z, mean.z * mean.x, mean.x * mean.y});
    }
    return wide_mat3_apply(batch->axes, change);
}

WIDE_INLINE Motion read_motion(const Solver *solver, uint32_t index) {
    float *rows[LANES];
    find_rows(solver, index, rows);
    return load_velocities(rows).motion;
}

// Before the first substep the rows hold the warm start, and after that any push out of overlaps.
static void start(const Solver *solver, uint32_t parts, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    Motion motion = read_motion(solver, index);
    if (parts & BODIES_TAKE_WARM_START) {
        batch->warm_velocity = motion.linear;
        batch->warm_spin = motion.angular;
        motion = (Motion){WIDE3_ZERO, WIDE3_ZERO};
    }
    batch->push_travel = motion.linear;
    batch->push_turn = motion.angular;
    if (parts & BODIES_START) return;
    for (size_t i = 0; i < LANES; i++) clear_rows((float *)&solver->bodies.items[(size_t)index * LANES + i]);
}

// The spin about which a batch turns in a substep, and what makes that the tangent of half the angle.
typedef struct Turning {
    Wide3 spin;
    Wide half_time;
} Turning;

WIDE_INLINE Turning travel(BodyBatch *batch, Motion motion, Wide time) {
    batch->warm_velocity = wide3_sub(motion.linear, batch->free_velocity);
    batch->warm_spin = wide3_sub(motion.angular, batch->free_spin);
    batch->free_velocity = motion.linear;
    batch->free_spin = motion.angular;
    batch->travel = wide3_add_scaled(batch->travel, motion.linear, time);
    return (Turning){motion.angular, 0.5F * time * tangent_factor(wide3_scale(motion.angular, time))};
}

// The second half of the gyroscopic change comes after the turn, and so is turned with the body.
WIDE_INLINE void precess(BodyBatch *batch, const Turning *turning) {
    Wide3 change = wide3_sub(turning->spin, batch->free_spin);
    batch->free_spin =
        wide3_add(turning->spin, turn_vector(wide3_scale(turning->spin, turning->half_time), change));
}

WIDE_INLINE void advance(const Solver *solver, TaskRange run) {
    BodyBatch *batches = &solver->body_batches.items[run.begin];
    Wide time = wide_splat(solver->substep_time);
    uint32_t count = run.end - run.begin;
    Turning turnings[RUN_BATCHES];
    float *rows[LANES];
    for (uint32_t i = 0; i < count; i++)
        turnings[i] = travel(&batches[i], read_motion(solver, run.begin + i), time);
    for (uint32_t i = 0; i < count; i++)
        if (batches[i].gyroscopic)
            turnings[i].spin = wide3_add(
                turnings[i].spin, gyroscopic_half_change(&batches[i], turnings[i].spin, turnings[i].half_time));
    for (uint32_t i = 0; i < count; i++) {
        BodyBatch *batch = &batches[i];
        batch->rotation =
            normalize(turn_by(wide3_scale(turnings[i].spin, turnings[i].half_time), batch->rotation));
        batch->turn = wide3_add_scaled(batch->turn, turnings[i].spin, time);
        if (batch->gyroscopic) precess(batch, &turnings[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        BodyBatch *batch = &batches[i];
        find_rows(solver, run.begin + i, rows);
        store_displacement(rows, batch);
        if (batch->gyroscopic || batch->twisted || solver->has_joints)
            batch->axes = wide_mat3_from_quat(wide_quat_mul(batch->rotation, batch->orientation));
        if (batch->twisted) batch->spin_kick = wide_symmetric_apply(world_inertia(batch), batch->twist);
    }
    for (uint32_t i = 0; solver->has_joints && i < count; i++) {
        find_rows(solver, run.begin + i, rows);
        wide_store_rows(rows, ROTATION_ROW, batches[i].rotation);
        store_inertia(solver, rows, world_inertia(&batches[i]), batches[i].travel.z);
    }
}

WIDE_INLINE void accelerate(const Solver *solver, uint32_t index) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    find_rows(solver, index, rows);
    Wide3 velocity = batch->free_velocity =
        wide3_add_scaled(batch->kick, batch->free_velocity, batch->linear_keep);
    Wide3 spin = batch->free_spin = wide3_add_scaled(batch->spin_kick, batch->free_spin, batch->angular_keep);
    store_motion(rows, batch, wide3_add(velocity, batch->warm_velocity), wide3_add(spin, batch->warm_spin));
}

// A velocity here is the mean over the last substep. A bounce needs that of the moment, half a kick later.
WIDE_INLINE Wide3 kick_ahead(const BodyBatch *batch, bool bouncing) {
    return wide3_scale(batch->kick, wide_splat(bouncing ? 0.5F : 0));
}

static void pause_for_sweeps(const Solver *solver, uint32_t index, bool bouncing) {
    const BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    find_rows(solver, index, rows);
    store_motion(rows, batch, wide3_add(batch->free_velocity, kick_ahead(batch, bouncing)), batch->free_spin);
}

// Takes what the sweeps have changed. A body that they left alone keeps its bits.
static void resume(const Solver *solver, uint32_t index, bool bouncing) {
    BodyBatch *batch = &solver->body_batches.items[index];
    float *rows[LANES];
    find_rows(solver, index, rows);
    Velocities now = load_velocities(rows);
    Wide3 paused = wide3_add(batch->free_velocity, kick_ahead(batch, bouncing));
    batch->free_velocity = wide3_add(batch->free_velocity, wide3_sub(now.motion.linear, paused));
    batch->free_spin = now.motion.angular;
    batch->travel = load_displacement(rows, now).linear;
}

WIDE_INLINE void move_run(Solver *solver, uint32_t parts, TaskRange run) {
    if (parts & BODIES_ADVANCE) advance(solver, run);
    for (uint32_t i = run.begin; i < run.end; i++) {
        if (parts & (BODIES_TAKE_WARM_START | BODIES_START))
            start(solver, parts, i);
        else if (!(parts & BODIES_ADVANCE))
            resume(solver, i, parts & BODIES_BOUNCE);
        if (parts & BODIES_ACCELERATE)
            accelerate(solver, i);
        else if (parts & BODIES_FINISH)
            WIDE(solver_finish_bodies)(solver, i);
        else if (parts != BODIES_TAKE_WARM_START)
            pause_for_sweeps(solver, i, parts & BODIES_BOUNCE);
    }
}

void WIDE(solver_move_bodies)(Solver *solver, uint32_t parts, TaskRange batches, uint32_t worker) {
    for (uint32_t i = batches.begin; parts == BODIES_LOAD && i < batches.end; i++)
        WIDE(solver_load_bodies)(solver, i);
    for (uint32_t i = batches.begin; parts == BODIES_UNLOAD && i < batches.end; i++)
        WIDE(solver_unload_bodies)(solver, i, worker);
    for (uint32_t i = batches.begin; !(parts & (BODIES_LOAD | BODIES_UNLOAD)) && i < batches.end;
         i += RUN_BATCHES)
        move_run(solver, parts, (TaskRange){i, i + RUN_BATCHES < batches.end ? i + RUN_BATCHES : batches.end});
}
