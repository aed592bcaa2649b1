// What the solver's passes over the bodies share: rotations, and inertia about the world's axes.
#pragma once

#include "sim/solver/lanes.h"

WIDE_INLINE void find_rows(const Solver *solver, uint32_t index, float *rows[LANES]) {
    SolverBody *first = &solver->bodies.items[(size_t)index * LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) rows[lane] = (float *)(first + lane);
}

// As body_inverse_inertia does, for one axis whose column of the inverse inertia is `column`.
WIDE_INLINE WideSymmetric hold_axis(WideSymmetric m, WideMask locked, Wide3 column, Wide diagonal) {
    Wide3 scaled = wide3_scale(column, wide_keep(locked, wide_inverse_or_zero(diagonal)));
    return (WideSymmetric){wide_fnma(scaled.x, column.x, m.xx), wide_fnma(scaled.y, column.y, m.yy),
                           wide_fnma(scaled.z, column.z, m.zz), wide_fnma(scaled.x, column.y, m.xy),
                           wide_fnma(scaled.x, column.z, m.xz), wide_fnma(scaled.y, column.z, m.yz)};
}

WIDE_INLINE WideSymmetric hold_locked_axes(WideSymmetric m, Wide locks) {
    WideInt bits = wide_to_int(locks);
    WideMask x = -(bits & 1), y = -(bits >> 1 & 1), z = -(bits >> 2 & 1);
    m = hold_axis(m, x, (Wide3){m.xx, m.xy, m.xz}, m.xx);
    m = hold_axis(m, y, (Wide3){m.xy, m.yy, m.yz}, m.yy);
    m = hold_axis(m, z, (Wide3){m.xz, m.yz, m.zz}, m.zz);
    return (WideSymmetric){wide_keep(~x, m.xx),       wide_keep(~y, m.yy),       wide_keep(~z, m.zz),
                           wide_keep(~(x | y), m.xy), wide_keep(~(x | z), m.xz), wide_keep(~(y | z), m.yz)};
}

// What all axes have in common is kept apart, so that a ball's or a cube's has the same bits however it is
// turned.
WIDE_INLINE WideSymmetric world_inertia(const BodyBatch *batch) {
    Wide3 own = batch->inverse_inertia;
    Wide least = wide_min(wide_min(own.x, own.y), own.z);
    WideSymmetric inertia = wide_symmetric_from_axes(batch->axes, wide3_sub(own, (Wide3){least, least, least}));
    inertia.xx += least;
    inertia.yy += least;
    inertia.zz += least;
    return batch->locked ? hold_locked_axes(inertia, batch->locks) : inertia;
}

// A change of spin about the body's axes, in the world. Locks take their part of the torque that makes it.
WIDE_INLINE Wide3 spin_change_in_world(const BodyBatch *batch, Wide3 change) {
    Wide3 free = wide_mat3_apply(batch->axes, change), inverse = batch->inverse_inertia;
    if (!batch->locked) return free;
    Wide3 torque = wide_mat3_apply(
        batch->axes, wide3_mul(change, (Wide3){wide_inverse_or_zero(inverse.x), wide_inverse_or_zero(inverse.y),
                                               wide_inverse_or_zero(inverse.z)}));
    return wide3_select(wide_greater(batch->locks, WIDE_ZERO),
                        wide_symmetric_apply(world_inertia(batch), torque), free);
}

// By Euler's equations, about the body's axes, for its `gyroscopic_rates` times a time.
WIDE_INLINE Wide3 gyroscopic_change(Wide3 rates, Wide3 spin) {
    return wide3_mul(rates, (Wide3){spin.y * spin.z, spin.z * spin.x, spin.x * spin.y});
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

WIDE_INLINE Wide3 turn_vector(Wide3 tangent, Wide3 v) {
    Wide3 across = wide3_cross(tangent, v);
    return wide3_add_scaled(v, wide3_add_cross(across, tangent, across),
                            2.0F / (1.0F + wide3_dot(tangent, tangent)));
}

// Writes the motion since the step began, but for the two floats that go with the velocities.
WIDE_INLINE void store_displacement(float *const rows[LANES], const BodyBatch *batch) {
    wide_store_rows(rows, DISPLACEMENT_ROW,
                    (Wide4){batch->travel.z, batch->turn.x, batch->turn.y, batch->turn.z});
}

WIDE_INLINE void store_motion(float *const rows[LANES], const BodyBatch *batch, Motion motion) {
    store_velocities(rows, (Velocities){motion, batch->travel.x, batch->travel.y});
}

// A spin that turns a body by more than this many radians in a substep says nothing of its arc.
#define WIDEST_ARC 0.5F
// A change of spin by more than this share of it was a blow, and is not going to go on.
#define SMOOTH_CHANGE 0.5F

WIDE_INLINE void store_course(const Solver *solver, float *const rows[LANES], const BodyBatch *batch) {
    Motion ahead = motion_scale(batch->trend, wide_splat(solver->stage.share * solver->substep_time));
    WideMask smooth =
        wide_less(wide3_dot(ahead.angular, ahead.angular),
                  wide3_dot(batch->free.angular, batch->free.angular) * (SMOOTH_CHANGE * SMOOTH_CHANGE));
    Wide3 spin = wide3_add(batch->free.angular, wide3_keep(smooth, ahead.angular)), change = WIDE3_ZERO;
    Wide widest = wide_splat(WIDEST_ARC / solver->substep_time), squared = wide3_dot(spin, spin);
    if (wide_any(wide_greater(squared, widest * widest)))
        spin = wide3_scale(spin, wide_select(wide_greater(squared, widest * widest),
                                             widest / wide_sqrt(squared), wide_splat(1)));
    if (batch->gyroscopic)
        change = spin_change_in_world(
            batch, gyroscopic_change(batch->gyroscopic_rates, wide_mat3_apply_transposed(batch->axes, spin)));
    wide_store_rows(rows, 2 * solver->mass_offset, wide4_from3(spin, change.x));
    wide_store_rows(rows, 2 * solver->mass_offset + 4, (Wide4){change.y, change.z, WIDE_ZERO, WIDE_ZERO});
    wide_store_rows(rows, 2 * solver->mass_offset + DRIFT_ROW,
                    wide4_from3(wide3_add(batch->free.linear, ahead.linear), WIDE_ZERO));
}

// Each for one batch of bodies: before the substeps, after them, and once their result is to be kept.
void WIDE(solver_load_bodies)(Solver *solver, uint32_t index);
void WIDE(solver_finish_bodies)(Solver *solver, uint32_t index);
void WIDE(solver_unload_bodies)(Solver *solver, uint32_t index);
