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

// What a batch can leave out.
typedef struct Reach {
    bool grounded; // every b is static
    bool lone;     // every patch is one point, with nothing that resists a turn
} Reach;

// A round of bounces: see contact_bounce_wide.c.
typedef struct Impact {
    WideMask hit;
    Wide tolerance; // a speed
    Wide delay;     // seconds until the bodies meet, where that gap would show
    Wide bias[MANIFOLD_POINTS], stopping[MANIFOLD_POINTS];
    Wide grip; // the largest impulse of friction
    Wide3 friction;
    Wide given[MANIFOLD_POINTS]; // in all rounds, until the exact solver takes them
} Impact;

// In the order in which they are needed, the rarely needed last.
typedef struct ContactBatch {
    float *a[LANES], *b[LANES];
    bool special, bouncy;
    Reach reach;
    int count;     // the most points in any patch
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
    ContactPoint points[MANIFOLD_POINTS];

    WideSymmetric normal_response, friction_response;
    Wide restitution;
    Wide excess[MANIFOLD_POINTS], push_impulse[MANIFOLD_POINTS], total_impulse[MANIFOLD_POINTS];
    WideMask sprung;
    Wide3 rolling_impulse;
    Wide rolling, spinning, max_impulse;
    Wide3 surface, swerve; // the velocity of a's surface against b's along the tangents, and its acceleration
    float *patches[LANES];
    Impact impact; // only if bouncy
} ContactBatch;

SOLVER_KERNEL(contact_prepare);
SOLVER_KERNEL(contact_finish);
SOLVER_KERNEL(contact_solve);
SOLVER_KERNEL(contact_push);
SOLVER_KERNEL(contact_bounce);

// A bit for each patch of a batch that has sunk far in the substeps.
WIDE_DECLARE(uint32_t, contact_find_crushed, (const Solver *solver, uint32_t index));
