// Each kind of row: its coordinate, and how that changes with the bodies' velocities.
#pragma once

#include "sim/constraints/rows.h"
#include "sim/math/wide_vector.h"

// Near a swing of half a turn, the twist and the direction of the swing change without bound; this is the least
// that one plus its cosine, or its sine, is taken to be there.
static const float LEAST_SWING_TERM = 0.05F;

// The two frames in the world, and the second as the first sees it.
typedef struct JointFrames {
    Wide4 a, relative;
    Wide3 axes[3];
} JointFrames;

// The swing as a rotation vector in the first frame, and the gradient of each of its two parts there.
typedef struct Swing {
    Wide y, z;
    Wide3 along_y, along_z;
} Swing;

// Good to about 2e-7: an odd polynomial on an eighth of a turn, and symmetry for the rest.
WIDE_INLINE Wide wide_atan2(Wide y, Wide x) {
    Wide across = wide_abs(x), up = wide_abs(y), large = wide_max(across, up), small = wide_min(across, up);
    WideMask folded = wide_greater(small, 0.41421356F * large);
    Wide tangent = wide_select(folded, small - large, small) *
                   wide_inverse_or_zero(wide_select(folded, small + large, large));
    Wide square = tangent * tangent, sum = wide_splat(1.0F / 13);
#pragma GCC unroll 6
    for (int k = 5; k >= 0; k--) sum = wide_fnma(sum, square, wide_splat(1.0F / (float)(2 * k + 1)));
    Wide angle = wide_fma(sum, tangent, wide_keep(folded, wide_splat(FULL_TURN / 8)));
    angle = wide_select(wide_greater(up, across), FULL_TURN / 4 - angle, angle);
    angle = wide_select(wide_less(x, WIDE_ZERO), FULL_TURN / 2 - angle, angle);
    return wide_negate_where(wide_less(y, WIDE_ZERO), angle);
}

WIDE_INLINE Wide component(Wide3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

WIDE_INLINE Wide3 to_world(const JointFrames *frames, Wide3 v) {
    return wide_mat3_apply((WideMat3){frames->axes[0], frames->axes[1], frames->axes[2]}, v);
}

// One of the second frame's axes, in the first frame.
WIDE_INLINE Wide3 second_axis(const JointFrames *frames, int axis) {
    WideMat3 axes = wide_mat3_from_quat(frames->relative);
    return axis == 0 ? axes.x : axis == 1 ? axes.y : axes.z;
}

WIDE_INLINE Row angular_row(Wide3 axis, Wide value) { return (Row){WIDE3_ZERO, axis, axis, value, WIDE_ZERO}; }

// The first body is pushed at the second's anchor too, or the pair would gain angular momentum.
WIDE_INLINE Row linear_row(const JointPose *pose, Wide3 direction) {
    return (Row){direction, wide3_cross(wide3_add(pose->arm_a, pose->offset), direction),
                 wide3_cross(pose->arm_b, direction), wide3_dot(direction, pose->offset), WIDE_ZERO};
}

WIDE_INLINE Wide whole_turns(Wide angle) { return wide_floor(angle * (1 / FULL_TURN) + 0.5F); }

// The whole turns are those that bring the angle nearest to where the bodies' turning has taken it.
WIDE_INLINE Row counting_row(const JointPose *pose, const RowSettings *free, Wide3 axis, Wide angle) {
    Row row = angular_row(axis, angle);
    row.turns = whole_turns(free->start + wide3_dot(axis, pose->turn) - angle);
    return row;
}

WIDE_INLINE Wide3 rotation_vector(Wide4 q) {
    Wide sine = wide3_length(wide3_from4(q));
    Wide scale = 2.0F * wide_atan2(sine, wide_abs(q.w)) * wide_inverse_or_zero(sine);
    return wide3_scale(wide3_from4(q), wide_negate_where(wide_less(q.w, WIDE_ZERO), scale));
}

// The swing's length changes with the spin about its axis, and its direction with the spin that carries the
// second X axis round the first, scaled by angle / sine.
WIDE_INLINE Swing measure_swing(const JointFrames *frames) {
    Wide3 tip = second_axis(frames, 0);
    Wide sine = wide_sqrt(wide_fma(tip.y, tip.y, tip.z * tip.z)), angle = wide_atan2(sine, tip.x);
    WideMask straight = wide_less(sine, wide_splat(1e-6F));
    Wide inverse = wide_inverse_or_zero(sine), y = wide_select(straight, wide_splat(1), tip.y * inverse),
         z = wide_keep(~straight, tip.z * inverse);
    Wide scale = wide_select(wide_less(tip.x, WIDE_ZERO), angle / wide_max(sine, wide_splat(LEAST_SWING_TERM)),
                             wide_select(straight, wide_splat(1), angle * inverse));
    Wide3 axis = {WIDE_ZERO, -z, y}, around = wide3_scale((Wide3){-sine, tip.x * y, tip.x * z}, scale);
    return (Swing){-z * angle, y * angle, wide3_add_scaled(wide3_scale(axis, -z), around, y),
                   wide3_add_scaled(wide3_scale(axis, y), around, z)};
}

// The distance from the ellipse, to first order, along the ellipse's normal.
WIDE_INLINE Row cone_row(const JointFrames *frames, const RowSettings *free) {
    Swing swing = measure_swing(frames);
    Wide3 inverse = free->vectors[0];
    Wide y = swing.y * inverse.x + 1e-9F, z = swing.z * inverse.y, reach = wide_sqrt(wide_fma(y, y, z * z));
    y *= inverse.x;
    z *= inverse.y;
    Wide scale = wide_inverse_or_zero(wide_sqrt(wide_fma(y, y, z * z)));
    return angular_row(
        to_world(frames, wide3_add_scaled(wide3_scale(swing.along_y, y * scale), swing.along_z, z * scale)),
        (reach - 1.0F) * reach * scale);
}

// With t the sum of the two X axes, its gradient is 2 t / |t|^2. That stops growing near a swing of half a
// turn, but must not shrink: a short one asks for a huge spin. At half a turn a twist has no value, and so the
// energy of a spring or a limit on it would jump. Near there, those see the shorter way from the middle of
// their range, times a share that falls as |t| does.
WIDE_INLINE Row twist_row(const JointFrames *frames, const JointPose *pose, const RowSettings *free) {
    Wide3 tip = second_axis(frames, 0);
    tip.x += 1.0F;
    Wide squared = wide3_dot(tip, tip), bound = wide_max(squared, wide_splat(2 * LEAST_SWING_TERM));
    Wide inverse = wide_inverse_or_zero(wide_sqrt(squared * bound));
    Row row = counting_row(pose, free, to_world(frames, wide3_scale(tip, 2.0F * inverse)),
                           2.0F * wide_atan2(frames->relative.x, frames->relative.w));
    WideMask fades = wide_less(squared, bound) & wide_greater(free->vectors[0].y, WIDE_ZERO);
    if (!wide_any(fades)) return row;
    Wide middle = free->vectors[0].x, off = row.value - middle;
    off = wide_fnma(whole_turns(off), wide_splat(FULL_TURN), off);
    Wide3 across = to_world(frames, wide3_scale((Wide3){WIDE_ZERO, tip.z, -tip.y}, off * inverse));
    row.angular_a = row.angular_b = wide3_select(fades, wide3_add(row.angular_b, across), row.angular_b);
    row.value = wide_select(fades, wide_fma(off, squared * inverse, middle), row.value);
    row.turns = wide_keep(~fades, row.turns);
    return row;
}

// Each body is pushed at its own anchor.
WIDE_INLINE Row ends_row(const JointPose *pose, Wide3 direction) {
    return (Row){direction, wide3_cross(pose->arm_a, direction), wide3_cross(pose->arm_b, direction),
                 wide3_dot(direction, pose->offset), WIDE_ZERO};
}

WIDE_INLINE Row distance_row(const JointFrames *frames, const JointPose *pose) {
    Wide length = wide3_length(pose->offset);
    return ends_row(pose,
                    wide3_select(wide_greater(length, wide_splat(1e-9F)),
                                 wide3_scale(pose->offset, wide_inverse_or_zero(length)), frames->axes[0]));
}

WIDE_INLINE Row custom_row(const JointFrames *frames, const JointPose *pose, const RowSettings *free) {
    Row row = linear_row(pose, to_world(frames, free->vectors[0]));
    Wide3 axis = to_world(frames, free->vectors[1]);
    row.angular_a = wide3_add(row.angular_a, axis);
    row.angular_b = wide3_add(row.angular_b, axis);
    row.turns = free->start + wide3_dot(axis, pose->turn);
    row.value += row.turns;
    return row;
}

// The rows of a universal joint that swings about Y or Z.
WIDE_INLINE Row cross_row(const JointFrames *frames, const JointPose *pose, const RowSettings *free,
                          RowKind kind) {
    Wide3 tip = second_axis(frames, 0), arm = to_world(frames, tip);
    if (kind.measure == MEASURE_CROSS)
        return angular_row(wide3_cross(arm, frames->axes[kind.axis]), component(tip, kind.axis));
    if (kind.measure == MEASURE_CROSS_SWING)
        return counting_row(pose, free, frames->axes[kind.axis],
                            wide_atan2(kind.axis == 1 ? -tip.z : tip.y, tip.x));
    Wide y = component(second_axis(frames, 1), kind.axis), z = component(second_axis(frames, 2), kind.axis);
    return counting_row(pose, free, arm, kind.axis == 1 ? wide_atan2(-z, y) : wide_atan2(y, z));
}

WIDE_INLINE Row measure_row(const JointFrames *frames, const JointPose *pose, const RowSettings *free,
                            RowKind kind) {
    Wide4 q = frames->relative;
    switch (kind.measure) {
    case MEASURE_SLIDE:
        return linear_row(pose, frames->axes[kind.axis]);
    case MEASURE_DISTANCE:
        return distance_row(frames, pose);
    case MEASURE_CUSTOM:
        return custom_row(frames, pose, free);
    case MEASURE_HINGE:
        return counting_row(pose, free, frames->axes[kind.axis],
                            2.0F * wide_atan2(component(wide3_from4(q), kind.axis), q.w));
    case MEASURE_TILT: {
        Wide lean = component(second_axis(frames, kind.other), 3 - kind.axis - kind.other);
        return angular_row(frames->axes[kind.axis], (kind.axis + 1) % 3 == kind.other ? lean : -lean);
    }
    case MEASURE_TWIST:
        return twist_row(frames, pose, free);
    case MEASURE_SWING: {
        Swing swing = measure_swing(frames);
        return angular_row(to_world(frames, kind.axis == 1 ? swing.along_y : swing.along_z),
                           kind.axis == 1 ? swing.y : swing.z);
    }
    case MEASURE_CONE:
        return cone_row(frames, free);
    case MEASURE_NO_TWIST:
        return angular_row(to_world(frames, (Wide3){q.w, q.z, -q.y}), 2.0F * q.x);
    default:
        return cross_row(frames, pose, free, kind);
    }
}

// Fills in the first `count` rows, but for the three of MEASURE_POINT, which the kernels handle whole.
WIDE_INLINE void measure_rows(const BlockFrames *block, const JointShape *shape, const JointPose *pose,
                              int count, Row rows[BLOCK_ROWS]) {
    JointFrames frames;
    frames.a = wide_quat_mul(pose->rotation_a, block->frame_a);
    frames.relative =
        wide_quat_mul(wide_quat_inverse(frames.a), wide_quat_mul(pose->rotation_b, block->frame_b));
    WideMat3 axes = wide_mat3_from_quat(frames.a);
    frames.axes[0] = axes.x;
    frames.axes[1] = axes.y;
    frames.axes[2] = axes.z;
    Wide3 turn = WIDE3_ZERO;
    UNROLLED
    for (int i = joint_is_anchored(shape) ? 3 : 0; i < count; i++) {
        RowKind kind = shape->rows[i];
        if (kind.measure == MEASURE_TURN && kind.axis == 0)
            turn = rotation_vector(wide_quat_mul(frames.relative, wide_quat_inverse(block->target)));
        rows[i] = kind.measure == MEASURE_TURN ? angular_row(frames.axes[kind.axis], component(turn, kind.axis))
                                               : measure_row(&frames, pose, &block->settings[i], kind);
    }
}
