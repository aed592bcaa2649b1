// The linear system of eight joint blocks. Its locked rows are eliminated (an LDL' factoring), which leaves the
// free rows a small system of their own in which a limit or a motor feels the true inertia about the joint.
#pragma once

#include "sim/joints/rows.h"

// A pivot under this share of its row's own inverse mass is rounding: the row repeats earlier ones.
static const float SMALLEST_PIVOT = 2e-6F;

typedef struct Counts {
    bool anchored; // it starts with the three rows of MEASURE_POINT, and has only angular rows after
    int locked, solved;
    bool rod; // its one row is of MEASURE_DISTANCE
} Counts;

typedef struct System {
    Wide response[BLOCK_ROWS][BLOCK_ROWS]; // [i][k], k <= i: one row's rate for a unit impulse on the other
    Wide factor[BLOCK_ROWS][BLOCK_ROWS];   // [i][k]: how much of locked row k was taken out of row i
    Wide pivot[BLOCK_ROWS];                // inverse
    Wide rate[BLOCK_ROWS];                 // with no impulse from this block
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
    UNROLLED
    for (int i = 3; i < count; i++) {
        Wide3 spin_a = wide_symmetric_apply(inertias->a, rows[i].angular_b),
              spin_b = wide_symmetric_apply(inertias->b, rows[i].angular_b);
        Wide3 at_anchor = wide3_add_cross(wide3_cross(spin_a, pose->arm_a), spin_b, pose->arm_b),
              spin = wide3_add(spin_a, spin_b);
        system->response[i][0] = at_anchor.x;
        system->response[i][1] = at_anchor.y;
        system->response[i][2] = at_anchor.z;
        UNROLLED
        for (int k = 3; k <= i; k++) system->response[i][k] = wide3_dot(spin, rows[k].angular_b);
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

// What is the same for a whole sweep.
typedef struct Timing {
    float rate;      // substeps a second
    float keep;      // 1 / (1 + give)
    float bias_rate; // the velocity asked for each unit of error
    float furthest;  // that a push may mend in a step: in metres, and as many radians
    bool pushing, relaxing, last_sweep;
} Timing;

// The part of an error that a push is to mend.
WIDE_INLINE Wide mended(const JointBatch *batch, Timing timing, Wide error) {
    return wide_clamp(wide_fnma(batch->sprung_share, error, error), wide_splat(-timing.furthest),
                      wide_splat(timing.furthest));
}

// How fast a rod grows in a substep through its ends' going straight past each other. Left to the correction of
// errors, that would stretch a whirled rope by a tenth. What a quarter of a radian gives is the most, as the
// velocities of a sweep that has not settled would feed on it.
static inline Wide rod_drift(const JointPose *pose, const Row *rod, Motion a, Motion b, Timing timing) {
    Wide3 across = wide3_cross(joint_anchor_velocity(pose, a, b), rod->linear);
    Wide reach = rod->value * timing.rate;
    return wide_min(wide3_dot(across, across) * wide_inverse_or_zero(2.0F * reach), reach / 32.0F);
}

// A locked row is asked to stop and to correct a share of its error, and gives a little of that.
WIDE_INLINE void measure_rates(System *system, const JointBatch *batch, const JointPose *pose, const Row *rows,
                               Motion a, Motion b, Counts counts, Timing timing) {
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
    UNROLLED
    for (int i = counts.anchored ? 3 : 0; i < counts.solved; i++) {
        system->rate[i] = counts.anchored ? wide3_dot(rows[i].angular_b, wide3_sub(b.angular, a.angular))
                                          : row_rate(&rows[i], a, b);
        value[i] = rows[i].value;
    }
    if (counts.rod && !timing.pushing && !timing.relaxing)
        system->rate[0] += rod_drift(pose, rows, a, b, timing);
    Wide bias_rate = batch->sprung_share * timing.bias_rate;
    UNROLLED
    for (int i = 0; i < counts.locked; i++) {
        system->wanted[i] = -timing.keep * wide_fma(value[i], bias_rate, system->rate[i]);
        if (timing.pushing) system->wanted[i] -= mended(batch, timing, value[i]);
    }
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) system->wanted[i] = system->rate[i];
}

// Elimination works on a copy, which can live in registers.
WIDE_INLINE void copy_system(System *copy, const System *system, Counts counts) {
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        UNROLLED
        for (int k = 0; k <= i; k++) copy->response[i][k] = system->response[i][k];
        copy->rate[i] = system->rate[i];
        copy->wanted[i] = system->wanted[i];
    }
}

WIDE_INLINE void eliminate(System *system, Counts counts) {
    Wide least[BLOCK_ROWS];
    UNROLLED
    for (int i = 0; i < counts.solved; i++) least[i] = SMALLEST_PIVOT * system->response[i][i];
    UNROLLED
    for (int k = 0; k < counts.locked; k++) {
        system->pivot[k] =
            wide_keep(wide_greater(system->response[k][k], least[k]), 1.0F / system->response[k][k]);
        UNROLLED
        for (int i = k + 1; i < counts.solved; i++) {
            Wide factor = system->factor[i][k] = system->response[i][k] * system->pivot[k];
            UNROLLED
            for (int j = k + 1; j <= i; j++)
                system->response[i][j] = wide_fnma(factor, system->response[j][k], system->response[i][j]);
            system->wanted[i] =
                wide_fma(i < counts.locked ? -factor : factor, system->wanted[k], system->wanted[i]);
        }
    }
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++)
        system->response[i][i] =
            wide_keep(wide_greater(system->response[i][i], least[i]), system->response[i][i]);
}

WIDE_INLINE void substitute(System *system, Counts counts) {
    UNROLLED
    for (int k = counts.locked - 1; k >= 0; k--) {
        Wide impulse = system->wanted[k] * system->pivot[k];
        UNROLLED
        for (int i = k + 1; i < counts.solved; i++)
            impulse = wide_fnma(system->factor[i][k], system->impulse[i], impulse);
        system->impulse[k] = impulse;
    }
}
