// Eight contact patches as the solver holds them through a step.
//
// A patch is solved in its own axes. Its points need three numbers of the bodies' relative motion (along the
// normal, and about each tangent) and its friction the other three (along each tangent, and about the normal).
// For a patch with the axes R at the arms r_a and r_b, and a point at (x, y) in it:
//
//   (slide_x, slide_y, part) = R' (v_b + w_b x r_b - v_a - w_a x r_a)     (tilt_x, tilt_y, twist) = R' (w_b -
//   w_a) C' = part + y tilt_x - x tilt_y
#pragma once

#include "sim/solver/state.h"

typedef struct ContactPoint {
    Wide x, y;
    Wide separation; // at the start, less what the pushing sweeps are to remove
    Wide mass;       // 1 / (its own inverse mass + compliance); 0 where there is no point
    Wide own, compliance;
    Wide yielding;                      // the compliance times the impulse of its steady force
    Wide impulse;                       // in one substep
    Wide coupling[MANIFOLD_POINTS - 1]; // the velocity that a unit impulse at each earlier point gives this one
} ContactPoint;

// What a batch can leave out.
typedef struct Reach {
    bool grounded; // every b is static
    bool lone;     // every patch is one point, with nothing that resists a turn
} Reach;

// How a patch moves with its bodies through the step: see contact_follow.h.
typedef struct Following {
    WideMask lanes;
    Wide3 arm_a, arm_b;    // at the start
    Wide3 core_a, core_b;  // the points of the bodies that it moves with
    Wide slide_a, slide_b; // 1 where it slides over that body's surface with the other's core
    Wide3 offset;          // what the present arms leave out of the motion so far, in the patch's axes
    Wide3 swerve;          // and what their motion in the coming drift adds to the velocity
    // Of a line of contact, in the patch's axes.
    WideMask line_a, line_b;        // it lies along that body's side
    Wide x[2], y[2];                // its points at the start
    Wide twist;                     // by which its points have been turned about the normal
    Wide3 tilt_offset, tilt_swerve; // like the two above, about the tangents, as PatchMotion.normal has them
} Following;

// A rim that a patch runs round: see contact_rim.h.
typedef struct RimPose {
    Wide3 hub, axis; // the first is from the centre of mass
} RimPose;

typedef struct Rim {
    WideMask of_a, of_b;
    RimPose pose;
    Wide radius;
    Wide3 toward;       // the other body
    Wide3 first, shift; // the point of contact at the start, and its way since
    Wide3 turn, rolled; // of its body so far; the sum of each turn crossed with the shift
} Rim;

// What tells whether an open patch may close: see contact_watch.h.
typedef struct Watch {
    WideMask lanes;
    Wide3 normal, lever_a, lever_b;
    Wide room, extent, reach_a, reach_b;
} Watch;

// A push or a round of bounces, which has impulses of its own: see contact_impact_wide.c.
typedef struct Impact {
    Wide bias[MANIFOLD_POINTS]; // C' may be no less than minus this
    WideMask hit;
    Wide pressure;                        // that restitution has given
    Wide closing, given[MANIFOLD_POINTS]; // the speed of the hit, and that pressure at each point
    Wide lasting[MANIFOLD_POINTS];
    Wide3 lasting_friction, lasting_rolling;
} Impact;

// In the order in which they are needed, the rarely needed last.
typedef struct ContactBatch {
    float *a[LANES], *b[LANES];
    bool special, follows, has_lines, has_rims;
    bool disturbed; // in the push, by an overlap of its own or by a body that has moved
    bool watched;   // in any lane
    bool behind;    // all were watched in the last sweep, and so it has not followed its bodies
    Reach reach;
    int count; // the most points in any patch
    Watch watch;
    WideMat3 axes; // the two tangents and the normal
    Wide3 arm_a, arm_b;
    WideMass mass_a, mass_b;
    Wide bias_rate;         // the velocity asked for each metre of overlap
    Wide3 friction, anchor; // impulses in one substep; the drift that there would be with no further motion
    Wide stick_xx, stick_xy, stick_yy, slip_mass; // masses along the tangents
    Wide static_friction, dynamic_friction;
    WideMat3 cross_response; // columns: the friction velocities that each of the points' three impulses gives
    Wide twist_x, twist_y, twist_mass; // the twist that each tangent's impulse gives, and its own mass
    Wide radius, extent;               // at which friction resists a twist; a rough measure of the patch
    Wide3 last_moved;                  // of the points, before the last drift
    Wide returned, work;               // the work that they have done in parting; and all, with what they store
    Wide size, sliding_speed;          // the second is squared
    Wide return_speed;                 // the fastest that an overlap parts its bodies
    ContactPoint points[MANIFOLD_POINTS];
    Following following;

    WideSymmetric normal_response, friction_response;
    Wide restitution;
    Wide3 pushed;                                               // the motion of the points in the push
    WideMask pressed;                                           // in a push or a bounce, or as a rule's spring
    Wide elastic_force, strained, slipped, slop, strain_energy; // see Patch
    Wide preloading;                                            // likewise
    Wide first_force;                                           // of all its points, when the stride began
    Wide growth;                                                // see Outcome
    Wide3 first_anchor;
    Wide hidden[MANIFOLD_POINTS]; // the overlap that its spring is not to see, with the excess
    Wide excess[MANIFOLD_POINTS], total_impulse[MANIFOLD_POINTS];
    Wide preload[MANIFOLD_POINTS]; // set if any lane is preloading
    WideMask sprung;
    Wide3 rolling_impulse;
    Wide rolling, spinning, max_impulse;
    Wide3 surface;    // the velocity of a's surface against b's along the tangents
    Wide spring_rate; // substeps a second that a rule's spring asks for
    float *patches[LANES];
    Impact impact;
    Rim rim;
} ContactBatch;

SOLVER_KERNEL(contact_prepare);
SOLVER_KERNEL(contact_solve);
SOLVER_KERNEL(contact_impact);
SOLVER_KERNEL(contact_finish);

// What the present stage asks of a batch, for the direct solver.
typedef struct ContactLaws {
    Wide target[MANIFOLD_POINTS]; // the least C' of each point
    Wide3 friction_target, drift; // the second is the slip since the step began
    Wide friction;                // the coefficient
} ContactLaws;

WIDE_DECLARE(void, contact_laws, (const Solver *solver, const ContactBatch *batch, ContactLaws *laws));
