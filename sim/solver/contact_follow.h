// Moves eight patches with their bodies between substeps, which makes rolling and pivoting second order.
//
// Each body has a core c: the point under its surface that the contact keeps its distance from. It has moved by
// e = (1 - t^2 / 6) t x c + (1/2 - t^2 / 24) t x (t x c) about the centre of mass in a turn t, by Rodrigues'
// formula. The patch goes with a round body's core, and slides over a flat one's surface. Its normal stays.
//
// A line of contact also turns about the normal with its round body. If it did not, a rod's roll would seem to
// tilt the line, and the torque against that would spin the rod up.
#pragma once

#include "sim/solver/contact_rim.h"

// Twice the way from an arm's mean to its end, if it has moved on an arc as its body turned.
WIDE_INLINE Wide3 twice_past_mean(Wide3 shift, Wide3 turn) {
    return wide3_add_cross(shift, turn, wide3_scale(shift, wide_splat(1.0F / 6)));
}

// Moves one body's arm and inertia on, and returns by how much that changes the spin that an impulse gives it.
WIDE_INLINE Wide3 move_arm(Wide3 *arm, WideSymmetric *inertia, Wide3 new_arm, WideSymmetric new_inertia,
                           Motion impulse, WideMask lanes) {
    Wide3 before = wide_symmetric_apply(*inertia, wide3_add_cross(impulse.angular, *arm, impulse.linear));
    *arm = new_arm;
    *inertia = wide_symmetric_select(lanes, new_inertia, *inertia);
    return wide3_sub(wide_symmetric_apply(*inertia, wide3_add_cross(impulse.angular, new_arm, impulse.linear)),
                     before);
}

// What a turn by up to a radian adds to (x, y).
WIDE_INLINE void add_turn(Wide *sum_x, Wide *sum_y, Wide x, Wide y, Wide angle) {
    Wide fall = 0.5F * angle * angle, sine = wide_fnma(fall * (1.0F / 3), angle, angle);
    *sum_x = wide_fnma(sine, y, wide_fnma(fall, x, *sum_x));
    *sum_y = wide_fma(sine, x, wide_fnma(fall, y, *sum_y));
}

// The part along the normal of a turn or a spin of the body that a line lies along.
WIDE_INLINE Wide line_twist(const ContactBatch *batch, Wide3 a, Wide3 b) {
    return wide3_dot(batch->axes.z,
                     wide3_select(batch->following.line_a, a, wide3_keep(batch->following.line_b, b)));
}

// The tilt so far went with the points at half their twist. The warm start's torque turns too.
static inline void follow_lines(ContactBatch *batch, Velocities *a, Velocities *b, Wide3 turn_a, Wide3 turn_b) {
    Following *own = &batch->following;
    Wide twist = wide_clamp(line_twist(batch, turn_a, turn_b), wide_splat(-1), wide_splat(1)),
         angle = twist - own->twist;
    own->twist = twist;
    Wide3 impulse = WIDE3_ZERO, change = WIDE3_ZERO,
          tilt = wide_mat3_apply_transposed(batch->axes, wide3_sub(turn_b, turn_a)), *last = &batch->last_moved;
    for (int i = 0; i < 2; i++) {
        ContactPoint *point = &batch->points[i];
        impulse = contact_add_impulse(impulse, point, point->impulse);
        point->x = own->x[i];
        point->y = own->y[i];
        add_turn(&point->x, &point->y, own->x[i], own->y[i], twist);
    }
    add_turn(&last->y, &last->z, last->y, last->z, angle);
    own->tilt_offset = WIDE3_ZERO;
    add_turn(&own->tilt_offset.y, &own->tilt_offset.z, tilt.x, tilt.y, 0.5F * twist);
    add_turn(&change.x, &change.y, impulse.y, impulse.z, angle);
    Wide3 torque = wide_mat3_apply(batch->axes, change);
    a->motion.angular = wide3_sub(a->motion.angular, wide_symmetric_apply(batch->mass_a.angular, torque));
    if (!batch->reach.grounded)
        b->motion.angular = add_symmetric(b->motion.angular, &batch->mass_b.angular, torque);
}

// The bodies' velocities have the warm start in them, which is brought up to date too.
WIDE_INLINE void contact_follow(const Solver *solver, ContactBatch *batch, Velocities *a, Velocities *b,
                                Motion moved_a, Motion moved_b, Reach reach) {
    Following *own = &batch->following;
    PatchMotion local = contact_impulse(batch);
    Motion impulse = {
        wide_mat3_apply(batch->axes, (Wide3){local.friction.x, local.friction.y, local.normal.x}),
        reach.lone ? WIDE3_ZERO
                   : wide_mat3_apply(batch->axes, (Wide3){local.normal.y, local.normal.z, local.friction.z})};
    Wide3 core_a = core_motion(moved_a.angular, own->core_a),
          core_b = reach.grounded ? WIDE3_ZERO : core_motion(moved_b.angular, own->core_b);
    Wide3 rim_offset = WIDE3_ZERO;
    if (batch->has_rims) {
        rim_offset = rim_follow(&batch->rim, moved_a.angular, reach.grounded ? WIDE3_ZERO : moved_b.angular);
        rim_offset = wide3_add(rim_offset, rim_offset);
        core_a = wide3_select(batch->rim.of_a, batch->rim.shift, core_a);
        core_b = wide3_select(batch->rim.of_b, batch->rim.shift, core_b);
    }
    Wide3 parting = wide3_sub(reach.grounded ? WIDE3_ZERO : wide3_add(moved_b.linear, core_b),
                              wide3_add(moved_a.linear, core_a));

    Wide3 shift = wide3_keep(own->lanes, wide3_add_scaled(core_a, parting, own->slide_a)),
          offset = wide3_cross(moved_a.angular, twice_past_mean(shift, moved_a.angular));
    if (batch->has_rims) offset = wide3_select(batch->rim.of_a, rim_offset, offset);
    a->motion.angular = wide3_sub(a->motion.angular,
                                  move_arm(&batch->arm_a, &batch->mass_a.angular, wide3_add(own->arm_a, shift),
                                           load_inertia(solver, batch->a), impulse, own->lanes));
    if (!reach.grounded) {
        shift = wide3_keep(own->lanes, wide3_sub_scaled(core_b, parting, own->slide_b));
        Wide3 both = wide3_add_cross(offset, twice_past_mean(shift, moved_b.angular), moved_b.angular);
        offset = batch->has_rims ? wide3_select(batch->rim.of_b, wide3_sub(offset, rim_offset), both) : both;
        b->motion.angular = wide3_add(
            b->motion.angular, move_arm(&batch->arm_b, &batch->mass_b.angular, wide3_add(own->arm_b, shift),
                                        load_inertia(solver, batch->b), impulse, own->lanes));
    }
    // The motion so far went with the mean of the arms, and not with the last.
    own->offset = wide_mat3_apply_transposed(batch->axes, wide3_scale(offset, wide_splat(0.5F)));
    if (!reach.lone && batch->has_lines)
        follow_lines(batch, a, b, moved_a.angular, reach.grounded ? WIDE3_ZERO : moved_b.angular);
}

// A drift goes with the arms of its middle, which add h/2 (w_b x r_b' - w_a x r_a') to the velocity; and with
// the mean spins, which add the like for their gyroscopic change. A core's chord is shorter than its arc, which
// takes h/3 |w|^2 r' from that acceleration. The centres' courses, half a substep ahead of the cores, have
// taken h/2 of it; the excess would make a load creep along a drum.
WIDE_INLINE void contact_look_ahead(const Solver *solver, ContactBatch *batch, Motion moved_a, Motion moved_b,
                                    Reach reach) {
    Following *own = &batch->following;
    Course a = load_course(solver, batch->a);
    Wide3 change_a = a.gyroscopic, change_b = WIDE3_ZERO, spin_a = a.motion.angular, spin_b = WIDE3_ZERO,
          core_b = WIDE3_ZERO;
    Wide3 core_a = wide3_cross(spin_a, wide3_add_cross(own->core_a, moved_a.angular, own->core_a));
    Wide excess_a = wide3_dot(spin_a, spin_a), excess_b = WIDE_ZERO;
    if (batch->has_rims) {
        Wide3 own_velocity = rim_velocity(&batch->rim, spin_a, change_a, solver->substep_time);
        core_a = wide3_select(batch->rim.of_a, own_velocity, core_a);
        excess_a = wide_keep(~batch->rim.of_a, excess_a);
    }
    Wide3 parting = wide3_negate(wide3_add(a.motion.linear, core_a));
    if (!reach.grounded) {
        Course b = load_course(solver, batch->b);
        spin_b = b.motion.angular;
        change_b = b.gyroscopic;
        core_b = wide3_cross(spin_b, wide3_add_cross(own->core_b, moved_b.angular, own->core_b));
        excess_b = wide3_dot(spin_b, spin_b);
        if (batch->has_rims) {
            Wide3 own_velocity = rim_velocity(&batch->rim, spin_b, change_b, solver->substep_time);
            core_b = wide3_select(batch->rim.of_b, own_velocity, core_b);
            excess_b = wide_keep(~batch->rim.of_b, excess_b);
        }
        parting = wide3_add(parting, wide3_add(b.motion.linear, core_b));
    }
    Wide3 swerve = wide3_add_cross(wide3_cross(wide3_add_scaled(core_a, parting, own->slide_a), spin_a),
                                   batch->arm_a, change_a);
    if (!reach.grounded)
        swerve =
            wide3_add_cross(wide3_add_cross(swerve, spin_b, wide3_sub_scaled(core_b, parting, own->slide_b)),
                            change_b, batch->arm_b);
    Wide excess = wide_splat(-solver->substep_time / 6);
    swerve = wide3_add_scaled(swerve, core_a, excess * excess_a);
    if (!reach.grounded) swerve = wide3_sub_scaled(swerve, core_b, excess * excess_b);
    own->swerve = wide_mat3_apply_transposed(
        batch->axes, wide3_scale(swerve, wide_keep(own->lanes, wide_splat(solver->substep_time / 2))));
    if (reach.lone || !batch->has_lines) return;
    Wide3 turning = wide3_scale(batch->axes.z, line_twist(batch, spin_a, spin_b)),
          tilt = wide_mat3_apply_transposed(
              batch->axes, wide3_add_cross(wide3_sub(change_b, change_a), wide3_sub(spin_b, spin_a), turning));
    own->tilt_swerve = wide3_scale((Wide3){WIDE_ZERO, tilt.x, tilt.y},
                                   wide_keep(own->line_a | own->line_b, wide_splat(solver->substep_time / 2)));
}
