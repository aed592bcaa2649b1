// Runs a patch round a cylinder's rim, as under a leaning wheel or a coin that settles.
//
// The rim's hub e and axis u turn with the body, a substep at a time. Against a normal n it touches at
//   e + r (n - (n . u) u) / |n - (n . u) u|
#pragma once

#include "sim/solver/contact_lanes.h"

WIDE_INLINE RimPose rim_turned(RimPose pose, Wide3 turn) {
    return (RimPose){wide3_add(pose.hub, core_motion(turn, pose.hub)),
                     wide3_unit_or_zero(wide3_add(pose.axis, core_motion(turn, pose.axis)))};
}

WIDE_INLINE Wide3 rim_point(const Rim *rim, RimPose pose) {
    Wide3 spoke = wide3_cross(wide3_cross(pose.axis, rim->toward), pose.axis);
    return wide3_add_scaled(pose.hub, wide3_unit_or_zero(spoke), rim->radius);
}

// `arm_b` is to b's own surface.
static inline void rim_start(ContactBatch *batch, Wide4 rounding, Wide3 arm_b) {
    Rim *rim = &batch->rim;
    Wide4 spoke = wide_load_rows(batch->patches, PATCH_ROW(share));
    Wide3 level = wide3_add_scaled(wide3_scale(batch->axes.x, spoke.y), batch->axes.y, spoke.z),
          point = wide_mat3_apply(batch->axes, (Wide3){batch->points[0].x, batch->points[0].y, WIDE_ZERO});
    Wide cosine = wide3_length(level),
         sine = wide_sqrt(wide_max(wide_fnma(cosine, cosine, wide_splat(1)), WIDE_ZERO));
    rim->of_a = batch->following.lanes & wide_less(rounding.x, WIDE_ZERO);
    rim->of_b = batch->following.lanes & wide_less(rounding.y, WIDE_ZERO);
    rim->radius = -wide_min(rounding.x, rounding.y);
    rim->toward = wide3_select(rim->of_a, batch->axes.z, wide3_negate(batch->axes.z));
    rim->pose.axis = wide3_sub_scaled(wide3_scale(rim->toward, cosine), wide3_unit_or_zero(level), sine);
    rim->pose.hub = wide3_sub_scaled(wide3_add(wide3_select(rim->of_a, batch->arm_a, arm_b), point),
                                     wide3_add_scaled(level, rim->toward, sine), rim->radius);
    rim->first = rim_point(rim, rim->pose);
    rim->shift = rim->turn = rim->rolled = WIDE3_ZERO;
}

// Returns what the present arm overstates of the surface's motion so far. Along the normal that motion is the
// point's own, which is known exactly.
static inline Wide3 rim_follow(Rim *rim, Wide3 turn_a, Wide3 turn_b) {
    Wide3 turn = wide3_select(rim->of_a, turn_a, turn_b), step = wide3_sub(turn, rim->turn),
          before = rim->shift;
    rim->turn = turn;
    rim->pose = rim_turned(rim->pose, step);
    Wide3 point = rim_point(rim, rim->pose);
    rim->shift = wide3_sub(point, rim->first);
    rim->rolled =
        wide3_add_cross(rim->rolled, step, wide3_scale(wide3_add(before, rim->shift), wide_splat(0.5F)));
    Wide3 excess = wide3_sub(wide3_cross(turn, rim->shift), rim->rolled),
          error = wide3_sub(wide3_sub(wide3_cross(turn, point), rim->shift), excess);
    return wide3_add_scaled(excess, rim->toward, wide3_dot(error, rim->toward));
}

// The mean velocity of the point against its body's centre, in a drift that starts with a spin and its rate of
// change.
static inline Wide3 rim_velocity(const Rim *rim, Wide3 spin, Wide3 change, float time) {
    spin = wide3_add_scaled(spin, change, wide_splat(time / 2));
    Wide3 next = rim_point(rim, rim_turned(rim->pose, wide3_scale(spin, wide_splat(time))));
    return wide3_scale(wide3_sub(next, wide3_add(rim->first, rim->shift)), wide_splat(1 / time));
}
