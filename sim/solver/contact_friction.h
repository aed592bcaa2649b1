// The friction of eight contact patches, for the kernel that solves them: each model, and rolling.
#pragma once

#include "sim/solver/contact_lanes.h"

// Times the speed at which a patch would yield under its limit, if its anchor had no stretch.
#define FREE_SLIDE 2.0F

// The friction impulse that a patch ends with, and where it slipped.
typedef struct Hold {
    Wide3 impulse;
    WideMask slid, twisted;
    WideMask sliding; // too fast for static friction, and for the yielding of an anchor that has no stretch
    Wide limit, twist_limit;
} Hold;

// What friction has to work with.
typedef struct Pull {
    Wide3 velocity;
    Wide3 drift_rate;   // the velocities that would lead back to the anchor, negated
    Wide pressure;      // the impulse along the normal
    Wide keep;          // 1 / (1 + compliance)
    Wide sliding_speed; // squared
} Pull;

// Tries to hold the anchor. Failing that, it steps against the slip with one mass for both tangents, whose
// fixed point opposes the slip exactly. Sliding and twisting share the grip as on an ellipsoidal limit surface.
WIDE_INLINE Hold hold_patch(const ContactBatch *batch, Pull pull, bool twists) {
    Wide3 velocity = pull.velocity, before = batch->friction, error = wide3_add(velocity, pull.drift_rate);
    Wide slide = wide_fma(velocity.x, velocity.x, velocity.y * velocity.y), rim = velocity.z * batch->radius,
         speed = twists ? wide_fma(rim, rim, slide) : slide;
    WideMask sliding = wide_greater(speed, pull.sliding_speed);
    Wide limit = pull.pressure * wide_select(sliding, batch->dynamic_friction, batch->static_friction),
         twist_limit = limit * batch->radius;
    if (twists && wide_any(sliding)) {
        // The slip of a patch that has just stuck is what the last sweep left, and has no steady direction. A
        // step of its impulse against the slip has one, which is the slip's if it slides.
        Wide3 way =
            wide3_sub_scaled((Wide3){before.x, before.y, before.z * wide_inverse_or_zero(batch->radius)},
                             (Wide3){velocity.x, velocity.y, rim}, batch->slip_mass);
        Wide along = wide_fma(way.x, way.x, way.y * way.y), whole = wide_fma(way.z, way.z, along);
        WideMask shares = sliding & wide_greater(whole, WIDE_ZERO);
        limit = wide_select(shares, limit * wide_sqrt(along / whole), limit);
        twist_limit = wide_select(shares, twist_limit * wide_sqrt(way.z * way.z / whole), twist_limit);
    }
    Wide x = pull.keep * wide_fnma(batch->stick_xx, error.x, wide_fnma(batch->stick_xy, error.y, before.x));
    Wide y = pull.keep * wide_fnma(batch->stick_yy, error.y, wide_fnma(batch->stick_xy, error.x, before.y));
    WideMask slid = wide_greater(wide_fma(x, x, y * y), limit * limit), grips = wide_greater(limit, WIDE_ZERO);
    if (wide_any(slid & grips)) {
        Wide slip_x = wide_fnma(batch->slip_mass, velocity.x, before.x),
             slip_y = wide_fnma(batch->slip_mass, velocity.y, before.y);
        clamp_round(&slip_x, &slip_y, limit);
        x = wide_select(slid, slip_x, x);
        y = wide_select(slid, slip_y, y);
    }
    Wide yielding = FREE_SLIDE * (1.0F - pull.keep) * limit;
    sliding &= wide_greater(speed * (batch->slip_mass * batch->slip_mass), yielding * yielding);
    Hold hold = {{wide_keep(grips, x), wide_keep(grips, y), WIDE_ZERO}, slid, {0}, sliding, limit, twist_limit};
    if (!twists) return hold;
    error.z = wide_fma(batch->twist_x, hold.impulse.x - before.x,
                       wide_fma(batch->twist_y, hold.impulse.y - before.y, error.z));
    Wide twist = pull.keep * wide_fnma(batch->twist_mass, error.z, before.z);
    hold.impulse.z = wide_clamp(twist, -twist_limit, twist_limit);
    hold.twisted = wide_greater(wide_abs(twist), twist_limit);
    return hold;
}

// The share of an anchor's stretch that is left after a slip, given the impulse that a sweep makes of all of
// it. A slow slip leaves what bears the limit. Else friction would start again from nothing, and creep near its
// limit.
WIDE_INLINE Wide kept_stretch(const Pull *pull, WideMask sliding, Wide impulse, Wide limit) {
    Wide borne = limit * (1.0F - pull->keep), lasting = impulse * pull->keep;
    return wide_keep(~sliding, wide_select(wide_greater(lasting, borne), borne / lasting,
                                           wide_keep(wide_greater(borne, WIDE_ZERO), wide_splat(1))));
}

// An anchor that slips moves along. `moved` is the motion since the stride began.
WIDE_INLINE void drag_anchor(ContactBatch *batch, const Pull *pull, const Hold *hold, Wide3 moved,
                             WideMask active, bool twists) {
    Wide3 rate = pull->drift_rate, stretch = wide3_add(batch->anchor, moved);
    Wide x = wide_fma(batch->stick_xx, rate.x, batch->stick_xy * rate.y),
         y = wide_fma(batch->stick_yy, rate.y, batch->stick_xy * rate.x);
    Wide kept = kept_stretch(pull, hold->sliding, wide_sqrt(wide_fma(x, x, y * y)), hold->limit);
    batch->anchor.x = wide_select(hold->slid & active, stretch.x * kept - moved.x, batch->anchor.x);
    batch->anchor.y = wide_select(hold->slid & active, stretch.y * kept - moved.y, batch->anchor.y);
    if (!twists) return;
    kept = kept_stretch(pull, hold->sliding, wide_abs(batch->twist_mass * rate.z), hold->twist_limit);
    batch->anchor.z = wide_select(hold->twisted & active, stretch.z * kept - moved.z, batch->anchor.z);
}

// The models with rows at each point, whose patches are single points and have no anchor.
WIDE_INLINE Hold hold_point(const ContactBatch *batch, FrictionModel model, Pull pull) {
    const WideSymmetric *response = &batch->friction_response;
    Wide3 before = batch->friction, velocity = pull.velocity;
    WideMask sliding =
        wide_greater(wide_fma(velocity.x, velocity.x, velocity.y * velocity.y), pull.sliding_speed);
    Wide limit = pull.pressure * wide_select(sliding, batch->dynamic_friction, batch->static_friction);
    Hold hold = {WIDE3_ZERO, ~(WideMask){0}, ~(WideMask){0}, ~(WideMask){0}, WIDE_ZERO, WIDE_ZERO};
    if (model == FRICTION_TWO_DIRECTIONAL) {
        hold.impulse.x =
            wide_clamp(wide_fnma(wide_inverse_or_zero(response->xx), velocity.x, before.x), -limit, limit);
        Wide across = wide_fma(response->xy, hold.impulse.x - before.x, velocity.y);
        hold.impulse.y =
            wide_clamp(wide_fnma(wide_inverse_or_zero(response->yy), across, before.y), -limit, limit);
        return hold;
    }
    // One row, along the slip that there would be without it.
    Wide3 slip = wide3_sub(velocity, wide_symmetric_apply(*response, before));
    slip.z = WIDE_ZERO;
    Wide mass =
        wide3_dot(slip, slip) * wide_inverse_or_zero(wide3_dot(slip, wide_symmetric_apply(*response, slip)));
    hold.impulse = wide3_scale(slip, -mass);
    clamp_round(&hold.impulse.x, &hold.impulse.y, limit);
    return hold;
}

// Rolling and spinning friction, bounded by the last sweep's normal impulse. Returns the change of impulse.
WIDE_INLINE PatchMotion solve_rolling(ContactBatch *batch, PatchMotion velocity, int count, WideMask active) {
    const WideSymmetric *response = &batch->normal_response;
    Wide total = WIDE_ZERO,
         mass = wide_inverse_or_zero(wide_max(response->yy, response->zz) + wide_abs(response->yz));
    for (int i = 0; i < count; i++) total += batch->points[i].impulse;
    Wide3 before = batch->rolling_impulse;
    Wide3 after = {wide_fnma(mass, velocity.normal.y, before.x), wide_fnma(mass, velocity.normal.z, before.y),
                   wide_fnma(batch->twist_mass, velocity.friction.z, before.z)};
    clamp_round(&after.x, &after.y, batch->rolling * total);
    after.z = wide_clamp(after.z, -batch->spinning * total, batch->spinning * total);
    batch->rolling_impulse = after = wide3_select(active, after, before);
    return (PatchMotion){{WIDE_ZERO, after.x - before.x, after.y - before.y},
                         {WIDE_ZERO, WIDE_ZERO, after.z - before.z}};
}
