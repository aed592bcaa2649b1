// One sweep over a run of joint batches. A block takes its own last impulse back out of its bodies, measures
// its rows where the bodies are now, and solves them afresh.
#pragma once

#include "sim/joints/free_rows.h"
#include "sim/joints/measure.h"

// Metres or radians in a step. A push is linear, and would miss if it turned a body further.
static const float FURTHEST_MEND = 0.25F;
// Radians in a substep.
static const float WIDEST_ARC = 0.5F;

// The impulse on b, and the torques about each centre of mass and about b's anchor.
typedef struct Wrench {
    Wide3 impulse, torque_a, torque_b, torque;
} Wrench;

WIDE_INLINE Wrench sum_rows(const System *system, const JointPose *pose, const Row *rows, Counts counts) {
    Wrench sum = {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO};
    if (counts.anchored) {
        sum.impulse = (Wide3){system->impulse[0], system->impulse[1], system->impulse[2]};
        UNROLLED
        for (int i = 3; i < counts.solved; i++)
            sum.torque = wide3_add_scaled(sum.torque, rows[i].angular_b, system->impulse[i]);
        sum.torque_a = wide3_add_cross(sum.torque, pose->arm_a, sum.impulse);
        sum.torque_b = wide3_add_cross(sum.torque, pose->arm_b, sum.impulse);
        return sum;
    }
    for (int i = 0; i < counts.solved; i++) {
        sum.impulse = wide3_add_scaled(sum.impulse, rows[i].linear, system->impulse[i]);
        sum.torque_a = wide3_add_scaled(sum.torque_a, rows[i].angular_a, system->impulse[i]);
        sum.torque_b = wide3_add_scaled(sum.torque_b, rows[i].angular_b, system->impulse[i]);
    }
    sum.torque = wide3_add_cross(sum.torque_b, sum.impulse, pose->arm_b);
    return sum;
}

// A joint that is about to break passes on no more than it can bear.
WIDE_INLINE Wrench yield(const JointBatch *batch, Wrench wrench) {
    Wide strain = wide_max(wide3_length(wrench.impulse) * batch->force_weakness,
                           wide3_length(wrench.torque) * batch->torque_weakness);
    Wide scale = 1.0F / wide_max(strain, wide_splat(1));
    return (Wrench){wide3_scale(wrench.impulse, scale), wide3_scale(wrench.torque_a, scale),
                    wide3_scale(wrench.torque_b, scale), wide3_scale(wrench.torque, scale)};
}

// What a batch hands from one stage to the next.
typedef struct Visit {
    Velocities a, b;
    Inertias inertias;
    JointPose pose;
    Row rows[BLOCK_ROWS];
    System system;
    Wide3 swerve; // of b's anchor against a's
} Visit;

// The acceleration of an anchor towards its body's centre. Going by its velocity alone, a joint would open in
// every substep, and only close by degrees. A turn beyond WIDEST_ARC comes from a sweep that has not settled.
WIDE_INLINE Wide3 anchor_swerve(const Solver *solver, const JointSide *side) {
    Wide3 spin = side->velocities.motion.angular;
    Wide square = wide3_dot(spin, spin);
    WideMask followed =
        wide_less(square * (solver->substep_time * solver->substep_time), wide_splat(WIDEST_ARC * WIDEST_ARC));
    return wide3_keep(followed,
                      wide3_sub_scaled(wide3_scale(spin, wide3_dot(spin, side->arm)), side->arm, square));
}

// A pushing sweep works on displacements, and leaves the block's own impulse alone. Only free rows need
// the bodies' `turning`.
WIDE_INLINE void read_bodies(const Solver *solver, const JointBatch *batch, Visit *visit, bool pushing,
                             bool turning) {
    JointSide a = joint_side(solver, batch->a, batch->arm_a);
    if (!pushing) visit->swerve = anchor_swerve(solver, &a);
    if (!pushing) a.velocities.motion = motion_add(a.velocities.motion, joint_effect_on_a(batch));
    visit->a = a.velocities;
    visit->inertias.a = a.inertia;
    WIDE_FENCE();
    JointSide b = joint_side(solver, batch->b, batch->arm_b);
    if (!pushing) visit->swerve = wide3_sub(anchor_swerve(solver, &b), visit->swerve);
    if (!pushing) b.velocities.motion = motion_sub(b.velocities.motion, joint_effect_on_b(batch));
    visit->b = b.velocities;
    visit->inertias.b = b.inertia;
    if (!turning) a.turn = b.turn = WIDE3_ZERO;
    visit->pose = joint_pose_of(batch, &a, &b);
}

WIDE_INLINE void keep_wrench(JointBatch *batch, const Inertias *inertias, Wrench wrench, bool totalling) {
    batch->impulse = wrench.impulse;
    batch->torque_a = wrench.torque_a;
    batch->torque_b = wrench.torque_b;
    batch->spin_a = wide_symmetric_apply(inertias->a, wrench.torque_a);
    batch->spin_b = wide_symmetric_apply(inertias->b, wrench.torque_b);
    if (!totalling) return;
    batch->total_impulse = wide3_add(batch->total_impulse, wrench.impulse);
    batch->total_torque = wide3_add(batch->total_torque, wrench.torque);
}

WIDE_INLINE void push_bodies(JointBatch *batch, const Visit *visit, Counts counts, bool pushing,
                             bool totalling) {
    Wrench wrench = sum_rows(&visit->system, &visit->pose, visit->rows, counts);
    if (batch->breakable && !pushing) wrench = yield(batch, wrench);
    Motion on_a = {wide3_mul(batch->mass_a, wrench.impulse),
                   wide_symmetric_apply(visit->inertias.a, wrench.torque_a)},
           on_b = {wide3_mul(batch->mass_b, wrench.impulse),
                   wide_symmetric_apply(visit->inertias.b, wrench.torque_b)};
    if (!pushing) keep_wrench(batch, &visit->inertias, wrench, totalling);
    store_velocities(batch->a,
                     (Velocities){motion_sub(visit->a.motion, on_a), visit->a.travel_x, visit->a.travel_y});
    store_velocities(batch->b,
                     (Velocities){motion_add(visit->b.motion, on_b), visit->b.travel_x, visit->b.travel_y});
}

// Whether a pushing sweep has an error to mend, or a push to pass on. The bodies have not travelled yet.
WIDE_INLINE bool meets_push(const JointBatch *batch) {
    WideInt moved = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        moved |= (WideInt)wide_load(batch->a[lane]) | (WideInt)wide_load(batch->b[lane]);
    return !wide_all(wide_equal((Wide)moved, WIDE_ZERO) & wide_equal(batch->sprung_share, wide_splat(1)));
}

// `known` says that the shape is a constant, and the operation is not a push.
WIDE_INLINE void solve_blocks(const Solver *solver, TaskRange run, const JointShape *shape, Operation operation,
                              bool known) {
    bool pushing = !known && operation == OPERATION_PUSH;
    bool totalling = !pushing && solver->totalling;
    Counts counts = {joint_is_anchored(shape), shape->locked, shape->solved, joint_is_rod(shape)};
    Softness softness = operation == OPERATION_SOLVE ? solver->joint_softness : (Softness){0, 0, 0};
    float furthest = solver->rigid->scene->solver.max_depenetration_velocity * solver->rigid->step_time;
    Timing timing = {1 / solver->substep_time,
                     1 / (1 + softness.give),
                     softness.bias / solver->substep_time,
                     float_min(furthest, FURTHEST_MEND),
                     pushing,
                     operation == OPERATION_RELAX,
                     operation == OPERATION_SOLVE && solver->last_sweep};
    Visit visits[RUN_BATCHES];
    JointBatch *batches[RUN_BATCHES];
    size_t count = 0;
    for (uint32_t index = run.begin; index < run.end; index++) {
        batches[count] = solver_batch_data(solver, index);
        if (pushing && !meets_push(batches[count])) continue;
        read_bodies(solver, batches[count], &visits[count], pushing, !known || counts.solved > counts.locked);
        count++;
    }
    for (size_t i = 0; i < count && counts.solved > (counts.anchored ? 3 : 0); i++) {
        if (known)
            measure_rows(batches[i], shape, &visits[i].pose, counts.solved, visits[i].rows);
        else
            WIDE(joint_measure)(batches[i], shape, &visits[i].pose, counts.solved, visits[i].rows);
    }
    for (size_t i = 0; i < count; i++) {
        Visit *visit = &visits[i];
        if (counts.anchored)
            build_anchored(&visit->system, batches[i], &visit->pose, visit->rows, &visit->inertias,
                           counts.solved);
        else
            build_general(&visit->system, batches[i], visit->rows, &visit->inertias, counts.solved);
        Motion ahead = visit->b.motion;
        if (counts.anchored && operation == OPERATION_SOLVE)
            ahead.linear = wide3_add_scaled(ahead.linear, visit->swerve, wide_splat(solver->substep_time / 2));
        measure_rates(&visit->system, batches[i], &visit->pose, visit->rows, visit->a.motion, ahead, counts,
                      timing);
    }
    for (size_t i = 0; i < count; i++) {
        System system;
        copy_system(&system, &visits[i].system, counts);
        eliminate(&system, counts);
        solve_free_rows(&system, batches[i], shape, visits[i].rows, counts, timing);
        substitute(&system, counts);
        UNROLLED
        for (int k = 0; k < counts.solved; k++) visits[i].system.impulse[k] = system.impulse[k];
    }
    for (size_t i = 0; i < count; i++) push_bodies(batches[i], &visits[i], counts, pushing, totalling);
}

SOLVER_KERNEL(joint_solve_any);
