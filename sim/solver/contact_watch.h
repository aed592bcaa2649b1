// A patch that is well open when its stride begins is only watched, until it may close in the coming drift.
//
// With the travels d and turns t at the end of that, its gaps have grown by at least
//   n . (d_b - d_a) + (r_b x n) . t_b - (r_a x n) . t_a - extent |t_b - t_a| - reach_a t_a^2 - reach_b t_b^2
#pragma once

#include "sim/solver/contact_lanes.h"

// A watched patch is solved from when its gap may be down to this share of TUNE_OPEN_GAP.
#define WATCHED_SHARE 0.3F

WIDE_INLINE void contact_start_watch(const Solver *solver, ContactBatch *batch, WideMask used) {
    Watch *watch = &batch->watch;
    const Effort *effort = &solver->effort;
    Wide gap = wide_splat(INFINITY), force = WIDE_ZERO, extent = WIDE_ZERO;
    for (const ContactPoint *point = batch->points; point < batch->points + batch->count; point++) {
        gap = wide_min(gap, point->separation);
        force += point->impulse;
        extent = wide_max(extent, wide_keep(wide_greater(point->mass, WIDE_ZERO),
                                            wide_fma(point->x, point->x, point->y * point->y)));
    }
    Wide open = (TUNE_OPEN_GAP * solver->problem->settings->tolerance) * batch->size;
    watch->lanes = used & wide_greater(gap, open) &
                   wide_equal(force + wide3_dot(batch->friction, batch->friction), WIDE_ZERO) &
                   ~contact_is_special(batch);
    // A rim has to be followed in each substep.
    if (batch->has_rims) watch->lanes &= ~(batch->rim.of_a | batch->rim.of_b);
    batch->watched =
        effort->converges && !effort->bounces && !effort_is_direct(effort) && wide_any(watch->lanes);
    batch->behind = false;
    if (!batch->watched) return;
    watch->normal = batch->axes.z;
    watch->lever_a = wide3_cross(batch->arm_a, batch->axes.z);
    watch->lever_b = wide3_cross(batch->arm_b, batch->axes.z);
    watch->room = gap - WATCHED_SHARE * open;
    watch->extent = wide_sqrt(extent);
    watch->reach_a = wide3_length(batch->arm_a) + watch->extent;
    watch->reach_b = wide3_length(batch->arm_b) + watch->extent;
}

WIDE_INLINE Motion coming_displacement(float *const rows[LANES], Wide time) {
    Velocities now = load_velocities(rows);
    return motion_add_scaled(load_displacement(rows, now), now.motion, time);
}

// Returns those of the active lanes that are no longer to be watched. The last stage measures them all.
WIDE_INLINE WideMask contact_wake(const Solver *solver, ContactBatch *batch, WideMask active) {
    Watch *watch = &batch->watch;
    WideMask woken = watch->lanes & active;
    if (solver->stage.kind != STAGE_RELAX) {
        Wide time = wide_splat(solver->stage.kind == STAGE_PUSH ? 1 : solver->substep_time);
        Motion a = coming_displacement(batch->a, time), b = coming_displacement(batch->b, time);
        Wide left = watch->room + wide3_dot(watch->normal, wide3_sub(b.linear, a.linear)) +
                    wide3_dot(watch->lever_b, b.angular) - wide3_dot(watch->lever_a, a.angular);
        Wide doubt = wide_fma(watch->reach_a, wide3_dot(a.angular, a.angular),
                              watch->reach_b * wide3_dot(b.angular, b.angular));
        woken &= wide_less(left, wide_fma(watch->extent, wide3_length(wide3_sub(b.angular, a.angular)), doubt));
    }
    watch->lanes &= ~woken;
    batch->watched = wide_any(watch->lanes);
    return woken;
}
