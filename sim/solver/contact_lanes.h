// What the contact kernels share: going between the bodies' motion and a patch's own axes.
#pragma once

#include "sim/solver/contact.h"
#include "sim/solver/lanes.h"

// Relative motion of b against a, or an impulse on b, in a patch's axes.
typedef struct PatchMotion {
    Wide3 normal;   // along the normal, and about each tangent
    Wide3 friction; // along each tangent, and about the normal
} PatchMotion;

WIDE_INLINE PatchMotion contact_relative_within(const ContactBatch *batch, Motion a, Motion b, Reach reach) {
    Wide3 linear = wide3_negate(a.linear), angular = wide3_negate(a.angular);
    if (!reach.grounded) {
        linear = wide3_add_cross(wide3_sub(b.linear, a.linear), b.angular, batch->arm_b);
        angular = wide3_sub(b.angular, a.angular);
    }
    Wide3 along = wide_mat3_apply_transposed(batch->axes, wide3_add_cross(linear, batch->arm_a, a.angular)),
          about = reach.lone ? WIDE3_ZERO : wide_mat3_apply_transposed(batch->axes, angular);
    return (PatchMotion){{along.z, about.x, about.y}, {along.x, along.y, about.z}};
}

WIDE_INLINE PatchMotion contact_relative(const ContactBatch *batch, Motion a, Motion b) {
    return contact_relative_within(batch, a, b, (Reach){false, false});
}

// The motion since the step began, from the bodies' displacements.
WIDE_INLINE PatchMotion contact_moved_within(const ContactBatch *batch, Motion a, Motion b, Reach reach) {
    PatchMotion moved = contact_relative_within(batch, a, b, reach);
    if (!batch->follows) return moved;
    moved.friction.x += batch->following.offset.x;
    moved.friction.y += batch->following.offset.y;
    moved.normal.x += batch->following.offset.z;
    if (batch->has_lines) moved.normal = wide3_add(moved.normal, batch->following.tilt_offset);
    return moved;
}

WIDE_INLINE PatchMotion contact_moved(const ContactBatch *batch) {
    return contact_moved_within(batch, load_displacement(batch->a, load_velocities(batch->a)),
                                load_displacement(batch->b, load_velocities(batch->b)), (Reach){false, false});
}

// How a point of a body moves about its centre in a turn of up to a radian: see contact_follow.h.
WIDE_INLINE Wide3 core_motion(Wide3 turn, Wide3 core) {
    Wide squared = wide3_dot(turn, turn);
    Wide3 across = wide3_cross(turn, core);
    return wide3_add_cross(wide3_scale(across, wide_fnma(squared, wide_splat(1.0F / 6), wide_splat(1))), turn,
                           wide3_scale(across, wide_fnma(squared, wide_splat(1.0F / 24), wide_splat(0.5F))));
}

// See Patch.special.
WIDE_INLINE WideMask contact_is_special(const ContactBatch *batch) {
    if (!batch->special) return (WideMask){0};
    return wide_int_less((WideInt){0}, (WideInt)wide_load_rows(batch->patches, PATCH_ROW(size)).w);
}

// A push moves few bodies, and the contacts between the others have nothing to do in it.
WIDE_INLINE bool contact_is_disturbed(ContactBatch *batch) {
    WideInt motion = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        motion |= (WideInt)wide_load(batch->a[lane]) | (WideInt)wide_load(batch->b[lane]);
    return batch->disturbed |= !wide_all(wide_equal((Wide)motion, WIDE_ZERO));
}

// The lanes that a rule lets overlap.
WIDE_INLINE WideMask contact_is_soft(const ContactBatch *batch) {
    if (!batch->special) return (WideMask){0};
    return batch->sprung | wide_less(batch->max_impulse, wide_splat(INFINITY));
}

// `sum` plus the motion along the normal at a point.
WIDE_INLINE Wide contact_at_point(const ContactPoint *point, Wide3 normal, Wide sum) {
    return wide_fnma(point->x, normal.z, wide_fma(point->y, normal.y, sum + normal.x));
}

// Of a swept point at rest.
WIDE_INLINE Wide contact_spring_force(const Solver *solver, const ContactPoint *point, Wide separation) {
    float stiffness = TUNE_STIFFNESS * (1 + TUNE_COMPLIANCE) / (solver->substep_time * solver->substep_time);
    return wide_max(-separation, WIDE_ZERO) * point->mass * stiffness;
}

// `sum` plus an impulse at a point.
WIDE_INLINE Wide3 contact_add_impulse(Wide3 sum, const ContactPoint *point, Wide impulse) {
    return (Wide3){sum.x + impulse, wide_fma(point->y, impulse, sum.y), wide_fnma(point->x, impulse, sum.z)};
}

WIDE_INLINE Wide3 add_symmetric(Wide3 sum, const WideSymmetric *m, Wide3 v) {
    sum = wide3_add_scaled(sum, (Wide3){m->xx, m->xy, m->xz}, v.x);
    return wide3_add_scaled(wide3_add_scaled(sum, (Wide3){m->xy, m->yy, m->yz}, v.y),
                            (Wide3){m->xz, m->yz, m->zz}, v.z);
}

// The relative velocity after an impulse.
WIDE_INLINE PatchMotion contact_respond(const ContactBatch *batch, PatchMotion velocity, PatchMotion impulse) {
    Wide3 normal =
        wide3_add(velocity.normal, wide_mat3_apply_transposed(batch->cross_response, impulse.friction));
    Wide3 friction = wide3_add(velocity.friction, wide_mat3_apply(batch->cross_response, impulse.normal));
    return (PatchMotion){add_symmetric(normal, &batch->normal_response, impulse.normal),
                         add_symmetric(friction, &batch->friction_response, impulse.friction)};
}

// Adds an impulse to the velocities, or takes it away.
WIDE_INLINE Velocities contact_kick(Velocities body, const WideMass *mass, Wide3 linear, Wide3 torque,
                                    bool away) {
    Wide3 *velocity = &body.motion.linear;
    if (away) {
        linear = wide3_negate(linear);
        torque = wide3_negate(torque);
    }
    *velocity = (Wide3){wide_fma(mass->linear.x, linear.x, velocity->x),
                        wide_fma(mass->linear.y, linear.y, velocity->y),
                        wide_fma(mass->linear.z, linear.z, velocity->z)};
    body.motion.angular = add_symmetric(body.motion.angular, &mass->angular, torque);
    return body;
}

// Gives the impulse to b and its opposite to a, and writes both back.
WIDE_INLINE void contact_apply_within(const ContactBatch *batch, const Velocities *a, const Velocities *b,
                                      const PatchMotion *impulse, Reach reach) {
    Wide3 linear =
        wide_mat3_apply(batch->axes, (Wide3){impulse->friction.x, impulse->friction.y, impulse->normal.x});
    Wide3 angular =
        reach.lone
            ? WIDE3_ZERO
            : wide_mat3_apply(batch->axes, (Wide3){impulse->normal.y, impulse->normal.z, impulse->friction.z});
    if (!reach.grounded)
        store_velocities(batch->b, contact_kick(*b, &batch->mass_b, linear,
                                                wide3_add_cross(angular, batch->arm_b, linear), false));
    WIDE_FENCE();
    store_velocities(batch->a, contact_kick(*a, &batch->mass_a, linear,
                                            wide3_add_cross(angular, batch->arm_a, linear), true));
}

WIDE_INLINE void contact_apply(const ContactBatch *batch, Velocities a, Velocities b, PatchMotion impulse) {
    contact_apply_within(batch, &a, &b, &impulse, (Reach){false, false});
}

// All that the batch now applies.
WIDE_INLINE PatchMotion contact_impulse(const ContactBatch *batch) {
    PatchMotion impulse = {WIDE3_ZERO, batch->friction};
    for (int i = 0; i < batch->count; i++)
        impulse.normal = contact_add_impulse(impulse.normal, &batch->points[i], batch->points[i].impulse);
    if (!batch->special) return impulse;
    impulse.normal =
        wide3_add(impulse.normal, (Wide3){WIDE_ZERO, batch->rolling_impulse.x, batch->rolling_impulse.y});
    impulse.friction.z += batch->rolling_impulse.z;
    return impulse;
}

// Copies the impulses, as those that a relaxing stage began with, or that are set aside.
WIDE_INLINE void contact_note_lasting(ContactBatch *batch) {
    for (int i = 0; i < batch->count; i++) batch->impact.lasting[i] = batch->points[i].impulse;
    batch->impact.lasting_friction = batch->friction;
    batch->impact.lasting_rolling = batch->special ? batch->rolling_impulse : WIDE3_ZERO;
}

// Shortens (x, y) to at most `limit`.
WIDE_INLINE void clamp_round(Wide *x, Wide *y, Wide limit) {
    Wide length = wide_sqrt(wide_fma(*x, *x, *y * *y));
    Wide scale = wide_select(wide_greater(length, limit), limit / length, wide_splat(1));
    *x *= scale;
    *y *= scale;
}
