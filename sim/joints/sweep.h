// One sweep over eight joint blocks.
//
// A block takes its own last impulse back out of its bodies, measures its rows where the bodies are now, and
// solves them afresh. The locked rows are eliminated (an LDL' factoring), which leaves the free rows a small
// system of their own in which a limit or a motor feels the true inertia about the joint.
#pragma once

#include "sim/joints/measure.h"

// A pivot under this share of its row's own inverse mass is rounding: the row repeats earlier ones.
static const float SMALLEST_PIVOT = 2e-6F;
enum { FREE_ROW_ROUNDS = 3 };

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

// Adds one body's part in how its anchor answers an impulse there: -[arm] I [arm].
WIDE_INLINE WideSymmetric add_anchor_response(WideSymmetric sum, const WideSymmetric *m, Wide3 r) {
    Wide3 x = {m->xx, m->xy, m->xz}, y = {m->xy, m->yy, m->yz}, z = {m->xz, m->yz, m->zz};
    Wide3 u = wide3_sub_scaled(wide3_scale(y, r.z), z, r.y), v = wide3_sub_scaled(wide3_scale(z, r.x), x, r.z),
          w = wide3_sub_scaled(wide3_scale(x, r.y), y, r.x);
    Wide3 first = wide3_add_cross((Wide3){sum.xx, sum.xy, sum.xz}, u, r);
    return (WideSymmetric){first.x,
                           wide_fnma(v.x, r.z, wide_fma(v.z, r.x, sum.yy)),
                           wide_fnma(w.y, r.x, wide_fma(w.x, r.y, sum.zz)),
                           first.y,
                           first.z,
                           wide_fnma(v.y, r.x, wide_fma(v.x, r.y, sum.yz))};
}

WIDE_INLINE void build_anchored(System *system, const JointBatch *batch, const JointPose *pose, const Row *rows,
                                const Inertias *inertias, int count) {
    Wide3 mass = wide3_add(batch->mass_a, batch->mass_b);
    WideSymmetric sum = {mass.x, mass.y, mass.z, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO};
    sum = add_anchor_response(add_anchor_response(sum, &inertias->a, pose->arm_a), &inertias->b, pose->arm_b);
    system->response[0][0] = sum.xx;
    system->response[1][0] = sum.xy;
    system->response[2][0] = sum.xz;
    system->response[1][1] = sum.yy;
    system->response[2][1] = sum.yz;
    system->response[2][2] = sum.zz;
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

// Elimination works on a copy, which can live in registers.
WIDE_INLINE void copy_system(System *copy, const System *system, Counts counts) {
    UNROLLED for (int i = 0; i < counts.solved; i++) {
        UNROLLED for (int k = 0; k <= i; k++) copy->response[i][k] = system->response[i][k];
        copy->rate[i] = system->rate[i];
        copy->wanted[i] = system->wanted[i];
    }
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

// What stays the same about a free row through the rounds of a sweep.
typedef struct FreeTerms {
    Wide drive_bias, drive_mass;
    Wide least, most, limit_mass; // rates
} FreeTerms;

WIDE_INLINE FreeTerms free_terms(const FreeRowBatch *free, Timing timing, Wide value, Wide speed, Wide raw,
                                 Wide response) {
    FreeTerms terms = {WIDE_ZERO, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO};
    if (free->driven) {
        terms.drive_bias = wide_fma(free->drive_rate, value, free->drive_bias);
        terms.drive_mass = -wide_inverse_or_zero(response + free->drive_compliance);
    }
    if (!free->limited) return terms;
    terms.least = limit_floor(free, timing, value - free->lower, speed, raw);
    terms.most = -limit_floor(free, timing, free->upper - value, -speed, -raw);
    terms.limit_mass = wide_inverse_or_zero(response + free->limit_compliance);
    return terms;
}

// The impulse of one free row whose rate would be `speed` without it: its drive's, and then its limit's.
WIDE_INLINE Wide solve_free_row(const FreeRowBatch *free, const FreeTerms *terms, Wide speed, Wide response) {
    Wide impulse = WIDE_ZERO;
    if (free->driven) {
        impulse =
            wide_clamp((speed + terms->drive_bias) * terms->drive_mass, free->min_impulse, free->max_impulse);
        speed = wide_fma(response, impulse, speed);
    }
    Wide change = wide_max(terms->least - speed, WIDE_ZERO) + wide_min(terms->most - speed, WIDE_ZERO);
    return wide_fma(change, terms->limit_mass, impulse);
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
    FreeTerms terms[BLOCK_ROWS];
    UNROLLED for (int i = counts.locked; i < counts.solved; i++) {
        Wide value = shape->rows[i].measure == MEASURE_CUSTOM
                         ? rows[i].value
                         : wide_fma(rows[i].turns, wide_splat(FULL_TURN), rows[i].value);
        terms[i] = free_terms(&free[i - counts.locked], timing, value, rate_without(system, counts, i),
                              system->rate[i], system->response[i][i]);
    }
    int free_count = counts.solved - counts.locked;
    for (int round = 0; round < (free_count < FREE_ROW_ROUNDS ? free_count : FREE_ROW_ROUNDS); round++) {
        UNROLLED for (int i = counts.locked; i < counts.solved; i++) system->impulse[i] = solve_free_row(
            &free[i - counts.locked], &terms[i], rate_without(system, counts, i), system->response[i][i]);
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

// What a batch hands from one stage to the next.
typedef struct Visit {
    Velocities a, b;
    Inertias inertias;
    JointPose pose;
    Row rows[BLOCK_ROWS];
    System system;
} Visit;

// A pushing sweep only keeps the locked rows from moving, and leaves the block's own impulse alone.
WIDE_INLINE void read_bodies(const Solver *solver, const JointBatch *batch, Visit *visit, bool pushing) {
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    if (!pushing) {
        a.motion = motion_add(a.motion, joint_effect_on_a(batch));
        b.motion = motion_sub(b.motion, joint_effect_on_b(batch));
    }
    visit->a = a;
    visit->b = b;
    visit->pose = joint_pose(batch, a, b);
    visit->inertias.a = load_inertia(solver, batch->a);
    visit->inertias.b = load_inertia(solver, batch->b);
}

WIDE_INLINE void push_bodies(JointBatch *batch, const Visit *visit, Counts counts, bool pushing,
                             bool totalling) {
    Wrench wrench = sum_rows(&visit->system, &visit->pose, visit->rows, counts);
    Motion on_a = {wide3_mul(batch->mass_a, wrench.impulse),
                   wide_symmetric_apply(visit->inertias.a, wrench.torque_a)},
           on_b = {wide3_mul(batch->mass_b, wrench.impulse),
                   wide_symmetric_apply(visit->inertias.b, wrench.torque_b)};
    if (!pushing) {
        batch->impulse = wrench.impulse;
        batch->torque_a = wrench.torque_a;
        batch->torque_b = wrench.torque_b;
        batch->spin_a = on_a.angular;
        batch->spin_b = on_b.angular;
    }
    if (totalling) {
        batch->total_impulse = wide3_add(batch->total_impulse, wrench.impulse);
        batch->total_torque = wide3_add(batch->total_torque, wrench.torque);
    }
    store_velocities(batch->a,
                     (Velocities){motion_sub(visit->a.motion, on_a), visit->a.travel_x, visit->a.travel_y});
    store_velocities(batch->b,
                     (Velocities){motion_add(visit->b.motion, on_b), visit->b.travel_x, visit->b.travel_y});
}

// `known` says that the shape is a constant, and the operation is not a push.
WIDE_INLINE void solve_blocks(const Solver *solver, TaskRange run, const JointShape *shape, Operation operation,
                              bool known) {
    bool pushing = !known && operation == OPERATION_PUSH;
    bool totalling = operation == OPERATION_SOLVE && solver->last_sweep;
    Counts counts = {joint_is_anchored(shape), shape->locked, pushing ? shape->locked : shape->solved};
    Softness softness = operation == OPERATION_SOLVE ? solver->joint_softness : (Softness){0, 0};
    Timing timing = {1 / solver->substep_time, 1 / (1 + softness.give), operation == OPERATION_RELAX};
    Visit visits[RUN_BATCHES];
    JointBatch *batches[RUN_BATCHES];
    size_t count = run.end - run.begin;
    for (size_t i = 0; i < count; i++) {
        batches[i] = solver_batch_data(solver, run.begin + (uint32_t)i);
        read_bodies(solver, batches[i], &visits[i], pushing);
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
        measure_rates(&visit->system, &visit->pose, visit->rows, visit->a.motion, visit->b.motion, counts,
                      softness.bias * timing.rate, timing.keep);
    }
    for (size_t i = 0; i < count; i++) {
        System system;
        copy_system(&system, &visits[i].system, counts);
        eliminate(&system, counts);
        solve_free_rows(&system, batches[i], shape, visits[i].rows, counts, timing);
        substitute(&system, counts);
        UNROLLED for (int k = 0; k < counts.solved; k++) visits[i].system.impulse[k] = system.impulse[k];
    }
    for (size_t i = 0; i < count; i++) push_bodies(batches[i], &visits[i], counts, pushing, totalling);
}

SOLVER_KERNEL(joint_solve_any);
