// One sweep over eight joint blocks.
//
// A block takes its own last impulse back out of its bodies, measures its rows where the bodies are now, and
// solves them afresh. The locked rows are eliminated (an LDL' factoring), which leaves the free rows a small
// system of their own in which a limit or a motor feels the true inertia about the joint.
#pragma once

#include "sim/joints/rows.h"
#include "sim/rigid/state.h"

// A pivot under this share of its row's own inverse mass is rounding: the row repeats earlier ones.
static const float SMALLEST_PIVOT = 2e-6F;
enum { FREE_ROW_ROUNDS = 3 };

// A file whose counts are constants has the loops unrolled by defining this.
#ifndef UNROLLED
#define UNROLLED
#endif

typedef struct Counts {
    bool anchored; // it starts with the three rows of MEASURE_POINT, and has only angular rows after
    int locked, solved;
} Counts;

typedef struct System {
    Wide response[BLOCK_ROWS]
                 [BLOCK_ROWS];           // [i][k], k <= i: the rate of one row for a unit impulse on the other
    Wide factor[BLOCK_ROWS][BLOCK_ROWS]; // [i][k]: how much of locked row k was taken out of row i
    Wide pivot[BLOCK_ROWS];              // inverse
    Wide rate[BLOCK_ROWS];               // with no impulse from this block
    Wide wanted[BLOCK_ROWS]; // a locked row's change of rate; a free row's rate once they have theirs
    Wide impulse[BLOCK_ROWS];
} System;

typedef struct Inertias {
    WideSymmetric a, b;
} Inertias;

// One body's part in how its anchor answers an impulse there: -[arm] I [arm], by columns.
WIDE_INLINE WideMat3 anchor_response(WideSymmetric m, Wide3 arm) {
    Wide3 x = {m.xx, m.xy, m.xz}, y = {m.xy, m.yy, m.yz}, z = {m.xz, m.yz, m.zz};
    return (WideMat3){wide3_cross(wide3_sub_scaled(wide3_scale(y, arm.z), z, arm.y), arm),
                      wide3_cross(wide3_sub_scaled(wide3_scale(z, arm.x), x, arm.z), arm),
                      wide3_cross(wide3_sub_scaled(wide3_scale(x, arm.y), y, arm.x), arm)};
}

WIDE_INLINE void build_anchored(System *system, const JointBatch *batch, const JointPose *pose, const Row *rows,
                                const Inertias *inertias, int count) {
    WideMat3 a = anchor_response(inertias->a, pose->arm_a), b = anchor_response(inertias->b, pose->arm_b);
    Wide3 mass = wide3_add(batch->mass_a, batch->mass_b);
    system->response[0][0] = mass.x + a.x.x + b.x.x;
    system->response[1][0] = a.x.y + b.x.y;
    system->response[2][0] = a.x.z + b.x.z;
    system->response[1][1] = mass.y + a.y.y + b.y.y;
    system->response[2][1] = a.y.z + b.y.z;
    system->response[2][2] = mass.z + a.z.z + b.z.z;
    UNROLLED for (int i = 3; i < count; i++) {
        Wide3 spin_a = wide_symmetric_apply(inertias->a, rows[i].angular_b),
              spin_b = wide_symmetric_apply(inertias->b, rows[i].angular_b);
        Wide3 at_anchor = wide3_add_cross(wide3_cross(spin_a, pose->arm_a), spin_b, pose->arm_b),
              spin = wide3_add(spin_a, spin_b);
        system->response[i][0] = at_anchor.x;
        system->response[i][1] = at_anchor.y;
        system->response[i][2] = at_anchor.z;
        UNROLLED for (int k = 3; k <= i; k++) system->response[i][k] = wide3_dot(spin, rows[k].angular_b);
    }
}

WIDE_INLINE void build_general(System *system, const JointBatch *batch, const Row *rows,
                               const Inertias *inertias, int count) {
    Wide3 mass = wide3_add(batch->mass_a, batch->mass_b);
    for (int i = 0; i < count; i++) {
        Wide3 slide = wide3_mul(mass, rows[i].linear),
              spin_a = wide_symmetric_apply(inertias->a, rows[i].angular_a),
              spin_b = wide_symmetric_apply(inertias->b, rows[i].angular_b);
        for (int k = 0; k <= i; k++)
            system->response[i][k] = wide3_dot(slide, rows[k].linear) + wide3_dot(spin_a, rows[k].angular_a) +
                                     wide3_dot(spin_b, rows[k].angular_b);
    }
}

// A locked row is asked to stop and to correct a share of its error, and gives a little of that.
WIDE_INLINE void measure_rates(System *system, const JointPose *pose, const Row *rows, Motion a, Motion b,
                               Counts counts, float bias_rate, float keep) {
    Wide value[BLOCK_ROWS];
    if (counts.anchored) {
        Wide3 velocity = joint_anchor_velocity(pose, a, b);
        system->rate[0] = velocity.x;
        system->rate[1] = velocity.y;
        system->rate[2] = velocity.z;
        value[0] = pose->offset.x;
        value[1] = pose->offset.y;
        value[2] = pose->offset.z;
    }
    UNROLLED for (int i = counts.anchored ? 3 : 0; i < counts.solved; i++) {
        system->rate[i] = counts.anchored ? wide3_dot(rows[i].angular_b, wide3_sub(b.angular, a.angular))
                                          : row_rate(&rows[i], a, b);
        value[i] = rows[i].value;
    }
    UNROLLED for (int i = 0; i < counts.locked; i++) system->wanted[i] =
        -keep * wide_fma(value[i], wide_splat(bias_rate), system->rate[i]);
    UNROLLED for (int i = counts.locked; i < counts.solved; i++) system->wanted[i] = system->rate[i];
}

WIDE_INLINE void eliminate(System *system, Counts counts) {
    Wide least[BLOCK_ROWS];
    UNROLLED for (int i = 0; i < counts.solved; i++) least[i] = SMALLEST_PIVOT * system->response[i][i];
    UNROLLED for (int k = 0; k < counts.locked; k++) {
        system->pivot[k] =
            wide_keep(wide_greater(system->response[k][k], least[k]), 1.0F / system->response[k][k]);
        UNROLLED for (int i = k + 1; i < counts.solved; i++) {
            Wide factor = system->factor[i][k] = system->response[i][k] * system->pivot[k];
            UNROLLED for (int j = k + 1; j <= i; j++) system->response[i][j] =
                wide_fnma(factor, system->response[j][k], system->response[i][j]);
            system->wanted[i] =
                wide_fma(i < counts.locked ? -factor : factor, system->wanted[k], system->wanted[i]);
        }
    }
    UNROLLED for (int i = counts.locked; i < counts.solved; i++) system->response[i][i] =
        wide_keep(wide_greater(system->response[i][i], least[i]), system->response[i][i]);
}

// What is the same for every free row of a sweep.
typedef struct Timing {
    float rate; // substeps a second
    float keep; // 1 / (1 + give)
    bool relaxing;
} Timing;

// The least rate that one end of a limit allows, measured away from it. `speed` is the rate with no limit, and
// `raw` the rate with no impulse from the block at all, a share of which a hard limit gives way to.
WIDE_INLINE Wide limit_floor(const FreeRowBatch *free, Timing timing, Wide gap, Wide speed, Wide raw) {
    WideMask hard = wide_equal(free->limit_compliance, WIDE_ZERO);
    Wide bias = wide_max(gap * timing.rate,
                         gap * (timing.relaxing ? wide_keep(~hard, free->limit_rate) : free->limit_rate));
    Wide floor = wide_select(hard, wide_fma(wide_splat(1 - timing.keep), raw, -timing.keep * bias), -bias);
    if (!free->bouncy) return floor;
    // The last substep's rate has no part of this one's forces in it, which a bounce would double.
    Wide approach = wide_min(-speed, wide_abs(free->rate));
    WideMask bounces = hard & wide_greater_equal(gap, WIDE_ZERO) & wide_less(speed, -bias) &
                       wide_greater(approach, free->bounce_speed) & wide_greater(free->restitution, WIDE_ZERO);
    return wide_select(bounces, free->restitution * approach, floor);
}

// The impulse of one free row whose rate would be `speed` without it: its drive's, and then its limit's.
WIDE_INLINE Wide solve_free_row(const FreeRowBatch *free, Timing timing, Wide value, Wide speed, Wide raw,
                                Wide response) {
    Wide impulse = WIDE_ZERO;
    if (free->driven) {
        Wide error = speed + wide_fma(free->drive_rate, value, free->drive_bias);
        impulse = wide_clamp(-error * wide_inverse_or_zero(response + free->drive_compliance),
                             free->min_impulse, free->max_impulse);
        speed = wide_fma(response, impulse, speed);
    }
    if (!free->limited) return impulse;
    Wide up = wide_max(limit_floor(free, timing, value - free->lower, speed, raw) - speed, WIDE_ZERO);
    Wide down = wide_max(limit_floor(free, timing, free->upper - value, -speed, -raw) + speed, WIDE_ZERO);
    return wide_fma(up - down, wide_inverse_or_zero(response + free->limit_compliance), impulse);
}

// A drive to a rotation has one largest torque for its three rows.
static void round_off_drive(Wide impulse[3], Wide largest) {
    Wide length = wide3_length((Wide3){impulse[0], impulse[1], impulse[2]});
    Wide scale = wide_select(wide_greater(length, largest), largest / length, wide_splat(1));
    for (int i = 0; i < 3; i++) impulse[i] *= scale;
}

// A free row's rate for the other free rows' impulses.
WIDE_INLINE Wide rate_without(const System *system, Counts counts, int row) {
    Wide speed = system->wanted[row];
    UNROLLED for (int k = counts.locked; k < counts.solved; k++) if (k != row) speed =
        wide_fma(k < row ? system->response[row][k] : system->response[k][row], system->impulse[k], speed);
    return speed;
}

WIDE_INLINE void solve_free_rows(System *system, JointBatch *batch, const JointShape *shape, const Row *rows,
                                 Counts counts, Timing timing) {
    FreeRowBatch *free = batch->rows;
    UNROLLED for (int i = counts.locked; i < counts.solved; i++) system->impulse[i] =
        free[i - counts.locked].impulse;
    int free_count = counts.solved - counts.locked;
    for (int round = 0; round < (free_count < FREE_ROW_ROUNDS ? free_count : FREE_ROW_ROUNDS); round++) {
        UNROLLED for (int i = counts.locked; i < counts.solved; i++) {
            Wide value = shape->rows[i].measure == MEASURE_CUSTOM
                             ? rows[i].value
                             : wide_fma(rows[i].turns, wide_splat(FULL_TURN), rows[i].value);
            system->impulse[i] =
                solve_free_row(&free[i - counts.locked], timing, value, rate_without(system, counts, i),
                               system->rate[i], system->response[i][i]);
        }
        if (free_count >= 3 && shape->round_drive < BLOCK_ROWS)
            round_off_drive(&system->impulse[shape->round_drive],
                            free[shape->round_drive - counts.locked].max_impulse);
    }
    UNROLLED for (int i = counts.locked; i < counts.solved; i++) {
        free[i - counts.locked].impulse = system->impulse[i];
        free[i - counts.locked].rate =
            wide_fma(system->response[i][i], system->impulse[i], rate_without(system, counts, i));
    }
}

WIDE_INLINE void substitute(System *system, Counts counts) {
    UNROLLED for (int k = counts.locked - 1; k >= 0; k--) {
        Wide impulse = system->wanted[k] * system->pivot[k];
        UNROLLED for (int i = k + 1; i < counts.solved; i++) impulse =
            wide_fnma(system->factor[i][k], system->impulse[i], impulse);
        system->impulse[k] = impulse;
    }
}

// The impulse on b, and the torques about each centre of mass and about b's anchor.
typedef struct Wrench {
    Wide3 impulse, torque_a, torque_b, torque;
} Wrench;

WIDE_INLINE Wrench sum_rows(const System *system, const JointPose *pose, const Row *rows, Counts counts) {
    Wrench sum = {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO};
    if (counts.anchored) {
        sum.impulse = (Wide3){system->impulse[0], system->impulse[1], system->impulse[2]};
        UNROLLED for (int i = 3; i < counts.solved; i++) sum.torque =
            wide3_add_scaled(sum.torque, rows[i].angular_b, system->impulse[i]);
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

// A pushing sweep only keeps the locked rows from moving, and leaves the block's own impulse alone.
WIDE_INLINE void solve_block(const Solver *solver, JointBatch *batch, const JointShape *shape, Counts counts,
                             Operation operation) {
    Softness softness = operation == OPERATION_SOLVE ? solver->joint_softness : (Softness){0, 0};
    Timing timing = {1 / solver->substep_time, 1 / (1 + softness.give), operation == OPERATION_RELAX};
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    JointPose pose = joint_pose(batch, a, b);
    if (operation != OPERATION_PUSH) {
        a.motion = motion_add(a.motion, joint_effect_on_a(batch));
        b.motion = motion_sub(b.motion, joint_effect_on_b(batch));
    }
    Row rows[BLOCK_ROWS];
    if (counts.solved > (counts.anchored ? 3 : 0))
        WIDE(joint_measure)(batch, shape, &pose, counts.solved, rows);
    Inertias inertias = {load_inertia(solver, batch->a), load_inertia(solver, batch->b)};
    System system;
    if (counts.anchored)
        build_anchored(&system, batch, &pose, rows, &inertias, counts.solved);
    else
        build_general(&system, batch, rows, &inertias, counts.solved);
    measure_rates(&system, &pose, rows, a.motion, b.motion, counts, softness.bias * timing.rate, timing.keep);
    eliminate(&system, counts);
    solve_free_rows(&system, batch, shape, rows, counts, timing);
    substitute(&system, counts);

    Wrench wrench = sum_rows(&system, &pose, rows, counts);
    Wide3 spin_a = wide_symmetric_apply(inertias.a, wrench.torque_a),
          spin_b = wide_symmetric_apply(inertias.b, wrench.torque_b);
    a.motion = motion_sub(a.motion, (Motion){wide3_mul(batch->mass_a, wrench.impulse), spin_a});
    b.motion = motion_add(b.motion, (Motion){wide3_mul(batch->mass_b, wrench.impulse), spin_b});
    store_velocities(batch->a, a);
    store_velocities(batch->b, b);
    if (operation == OPERATION_PUSH) return;
    batch->impulse = wrench.impulse;
    batch->torque_a = wrench.torque_a;
    batch->torque_b = wrench.torque_b;
    batch->spin_a = spin_a;
    batch->spin_b = spin_b;
    if (timing.relaxing || !solver->last_sweep) return;
    batch->total_impulse = wide3_add(batch->total_impulse, wrench.impulse);
    batch->total_torque = wide3_add(batch->total_torque, wrench.torque);
}

WIDE_INLINE const JointShape *batch_shape(const Solver *solver, uint32_t index) {
    return &solver->rigid->joints.shapes.items[solver->batches.items[index].kind - LINK_FIRST_JOINT];
}

WIDE_INLINE Counts shape_counts(const JointShape *shape, Operation operation) {
    return (Counts){joint_is_anchored(shape), shape->locked,
                    operation == OPERATION_PUSH ? shape->locked : shape->solved};
}

SOLVER_KERNEL(joint_solve_any);
