// What the contact kernels share: going between the bodies' motion and a patch's own axes.
#pragma once

#include "sim/solver/contact.h"
#include "sim/solver/lanes.h"

// Relative motion of b against a, or an impulse on b, in a patch's axes.
typedef struct PatchMotion {
    Wide3 normal;   // along the normal, and about each tangent
    Wide3 friction; // along each tangent, and about the normal
} PatchMotion;

WIDE_INLINE int contact_point_count(const Solver *solver, uint32_t index) {
    uint32_t kind = solver->batches.items[index].kind;
    return kind == LINK_ONE_POINT ? 1 : kind == LINK_TWO_POINTS ? 2 : MANIFOLD_POINTS;
}

WIDE_INLINE PatchMotion contact_relative(const ContactBatch *batch, Motion a, Motion b) {
    Wide3 linear = wide3_add_cross(wide3_add_cross(wide3_sub(b.linear, a.linear), b.angular, batch->arm_b),
                                   batch->arm_a, a.angular);
    Wide3 along = wide_mat3_apply_transposed(batch->axes, linear),
          about = wide_mat3_apply_transposed(batch->axes, wide3_sub(b.angular, a.angular));
    return (PatchMotion){{along.z, about.x, about.y}, {along.x, along.y, about.z}};
}

// `sum` plus the motion along the normal at a point.
WIDE_INLINE Wide contact_at_point(const ContactPoint *point, Wide3 normal, Wide sum) {
    return wide_fnma(point->x, normal.z, wide_fma(point->y, normal.y, sum + normal.x));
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

WIDE_INLINE Velocities contact_kick(Velocities body, const WideMass *mass, Wide3 arm, Wide3 linear,
                                    Wide3 angular) {
    Wide3 *velocity = &body.motion.linear;
    *velocity = (Wide3){wide_fma(mass->linear.x, linear.x, velocity->x),
                        wide_fma(mass->linear.y, linear.y, velocity->y),
                        wide_fma(mass->linear.z, linear.z, velocity->z)};
    body.motion.angular =
        add_symmetric(body.motion.angular, &mass->angular, wide3_add_cross(angular, arm, linear));
    return body;
}

// Gives the impulse to b and its opposite to a, and writes both back.
WIDE_INLINE void contact_apply(const ContactBatch *batch, Velocities a, Velocities b, PatchMotion impulse) {
    Wide3 linear =
        wide_mat3_apply(batch->axes, (Wide3){impulse.friction.x, impulse.friction.y, impulse.normal.x});
    Wide3 angular =
        wide_mat3_apply(batch->axes, (Wide3){impulse.normal.y, impulse.normal.z, impulse.friction.z});
    store_velocities(batch->b, contact_kick(b, &batch->mass_b, batch->arm_b, linear, angular));
    store_velocities(
        batch->a, contact_kick(a, &batch->mass_a, batch->arm_a, wide3_negate(linear), wide3_negate(angular)));
}

// Shortens (x, y) to at most `limit`.
WIDE_INLINE void clamp_round(Wide *x, Wide *y, Wide limit) {
    Wide length = wide_sqrt(wide_fma(*x, *x, *y * *y));
    Wide scale = wide_select(wide_greater(length, limit), limit / length, wide_splat(1));
    *x *= scale;
    *y *= scale;
}
