// Eight contact patches as the solver holds them through a step.
//
// A patch is solved in its own axes. Its points need three numbers of the bodies' relative motion (along the
// normal, and about each tangent) and its friction the other three (along each tangent, and about the normal).
#pragma once

#include "sim/rigid/patch.h"
#include "sim/solver/solver.h"

typedef struct ContactPoint {
    Wide x, y;
    Wide separation; // at the start, less what the pushing sweeps are to remove
    Wide mass;       // 1 / (its own inverse mass + compliance); 0 where there is no point
    Wide compliance;
    Wide impulse;                       // in one substep
    Wide coupling[MANIFOLD_POINTS - 1]; // the velocity that a unit impulse at each earlier point gives this one
} ContactPoint;

// In the order in which they are needed, the rarely needed last.
typedef struct ContactBatch {
    float *a[LANES], *b[LANES];
    bool special, bouncy;
    WideMat3 axes; // the two tangents and the normal
    Wide3 arm_a, arm_b;
    Wide bias_rate;          // the velocity asked for each metre of overlap
    WideMat3 cross_response; // columns: the friction velocities that each of the points' three impulses gives
    Wide3 friction, anchor;  // impulses in one substep; the drift that there would be with no further motion
    Wide stick_xx, stick_xy, stick_yy, slip_mass; // masses along the tangents
    Wide twist_x, twist_y, twist_mass; // the twist that each tangent's impulse gives, and its own mass
    Wide static_friction, dynamic_friction, radius;
    WideMass mass_a, mass_b;
    ContactPoint points[MANIFOLD_POINTS];

    WideSymmetric normal_response, friction_response;
    Wide restitution;
    Wide excess[MANIFOLD_POINTS], push_impulse[MANIFOLD_POINTS], total_impulse[MANIFOLD_POINTS];
    WideMask sprung;
    Wide3 rolling_impulse;
    Wide rolling, spinning, max_impulse, surface_x, surface_y;
    float *patches[LANES];
} ContactBatch;

SOLVER_KERNEL(contact_prepare);
SOLVER_KERNEL(contact_finish);
SOLVER_KERNEL(contact_solve);
SOLVER_KERNEL(contact_push);
SOLVER_KERNEL(contact_bounce);
