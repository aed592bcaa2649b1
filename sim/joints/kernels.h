// Eight joint blocks of one shape, or eight couplings, as the solver holds them through a step.
#pragma once

#include "sim/joints/joints.h"
#include "sim/solver/solver.h"

typedef struct FreeRowBatch {
    Wide start; // the coordinate, with its whole turns; of a custom row, only its turning part
    Wide impulse, rate;
    Wide lower, upper, restitution, bounce_speed;
    Wide limit_compliance, limit_rate; // 0 compliance is a hard limit
    Wide drive_compliance, drive_rate, drive_bias, min_impulse, max_impulse;
    bool limited, driven, bouncy; // in any lane
    WideMask powered;             // its work is summed, as the energy of its springs does not tell it
    Wide3 settings[2];
    Wide steady; // the impulse that the step began with
} FreeRowBatch;

typedef struct JointBatch {
    float *a[LANES], *b[LANES];
    bool breakable, powered, sprung;   // in any lane
    Wide3 arm_a, arm_b;                // at the start of the step
    Wide3 centers;                     // from a's centre of mass to b's, at the start
    Wide3 mass_a, mass_b;              // inverse
    Wide3 impulse, torque_a, torque_b; // in one substep: on b, and about each centre of mass
    Wide3 spin_a, spin_b;              // what those torques did to the bodies
    Wide3 total_impulse, total_torque;
    Wide work;         // of its motors and springs, so far
    Wide sprung_share; // of its errors; the pushing sweeps mend the rest
    Wide4 frame_a, frame_b, target;
    Wide force_weakness, torque_weakness;                   // one over the largest impulses in a substep
    float *blocks[LANES], *loads[LANES], *free_rows[LANES]; // a spare lane has the first block again
    FreeRowBatch rows[];                                    // the free ones
} JointBatch;

typedef struct CouplingBatch {
    float *bodies[COUPLING_BODIES][LANES];
    Wide3 linear[COUPLING_BODIES], angular[COUPLING_BODIES];
    Wide3 slide[COUPLING_BODIES], spin[COUPLING_BODIES]; // what a unit impulse does to each body
    Wide error, mass, impulse, total;
    Wide3 travel[COUPLING_BODIES], turn[COUPLING_BODIES]; // the displacements that `error` has taken in
    Wide4 rotation[COUPLING_BODIES];                      // that the row has followed
} CouplingBatch;

SOLVER_KERNEL(joint_prepare);
SOLVER_KERNEL(joint_solve);
SOLVER_KERNEL(joint_finish);
SOLVER_KERNEL(coupling_prepare);
SOLVER_KERNEL(coupling_solve);
SOLVER_KERNEL(coupling_finish);

// Brings a batch's errors and rows up to its bodies' present poses.
WIDE_DECLARE(void, coupling_follow, (CouplingBatch * batch));
// Adds `sign` times the energy in a batch's springs, at its bodies' present poses, to its work.
WIDE_DECLARE(void, joint_book_springs, (const Solver *solver, uint32_t index, float sign));
