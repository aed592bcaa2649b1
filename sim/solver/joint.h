// Eight joint blocks of one shape, or eight couplings, as the solver holds them through a step.
#pragma once

#include "sim/constraints/rows.h"
#include "sim/solver/state.h"

// What a stage asks of a row whose rate is u. The impulse is (target - u) / compliance within its bounds, plus
// (least - u) / stop_compliance where u is under `least`, and the like over `most`. A compliance of 0 is rigid.
// A passive row also gets push - resistance u, and up to `friction` against u. A locked row has only a target.
typedef struct RowLaw {
    Wide target, compliance, min_impulse, max_impulse;
    Wide least, most, stop_compliance;
    Wide slack; // a rate within this of a stop's is at it, for a first guess
    Wide push, resistance, friction;
    Wide effort; // the part of the push that is given
    Wide bend;   // what turning adds to u in the coming drift. The rest allows for it; friction is against u +
                 // bend
} RowLaw;

typedef struct RowBatch {
    Row row; // but for the three of MEASURE_POINT, which the kernels handle whole
    Wide impulse;
    Wide excess; // the part of its error that the substeps leave alone
    Wide change; // of the impulse, in a sweep up the tree
    Wide pivot;
    Motion parent_response, child_response;
    Wide factor[BLOCK_ROWS];
    RowLaw law;
    Wide lasting; // the impulse, while it is set aside

    // Of a free row.
    bool limited, driven, sprung, passive, tabled; // in any lane
    Wide rate, response;
    Wide lower, upper, restitution, bounce_speed;
    Wide limit_stiffness, limit_damping, drive_stiffness, drive_damping;
    Wide velocity, position, min_force, max_force;
    WideMask hit;
    WideMask pressed;                         // it has been past a soft stop in this stride
    WideMask works;                           // it has more than hard stops
    Wide drive_total;                         // of its drive and its effort
    Wide friction, damping, armature, effort; // of a passive row
    Wide preload;                             // of any row: see joint_spring.h
    Wide lead;                                // see DriveAim
} RowBatch;

typedef struct JointBatch {
    float *a[LANES], *b[LANES];
    float *parent[LANES], *child[LANES], *parent_tree[LANES], *child_tree[LANES];
    WideMask child_bears, parent_bears, parent_goes_on; // see TreeLink
    WideMask flipped;                                   // a is the child
    Wide3 start_arm_a, start_arm_b;                     // when the step began
    Wide3 centers;                                      // from a's centre of mass to b's, then
    Wide span;                                          // the lengths that the offset is the sum of
    Wide3 arm_a, arm_b, offset;                         // now
    WideMass mass_a, mass_b;                            // inverse
    Wide3 total_impulse, total_moment;                  // on b, and about its anchor
    Wide impulse_size, moment_size;                     // see JointBlock
    Wide3 drag, steady;                                 // on b, in this stage: see damp_swing
    Wide drag_rate, most_drag;
    bool drags, steadied; // in any lane; `steady` has been set
    Wide size, start_error, error;
    Wide growth, locked_growth; // of its error in the substeps, and in its locked rows alone
    Wide work, most_work; // of its drives and springs: the sum of its sizes, and the most that it can come to
    Wide stored;          // in its springs when the stride began: see joint_work.h
    Wide against, overstated;                // see Outcome
    WideMask broken;                         // in this step
    WideMask rough;                          // see Outcome
    WideMask astray;                         // its excess is the push's to remove
    Wide hidden, taken_in;                   // of its gap in this step: see joint_spring.h
    Wide preloading;                         // see JointBlock
    float *blocks[LANES], *free_rows[LANES]; // a spare lane has the first block again
    BlockFrames frames;
    RowBatch rows[]; // those that are solved
} JointBatch;

typedef struct CouplingBatch {
    float *bodies[COUPLING_BODIES][LANES];
    Wide3 linear[COUPLING_BODIES], angular[COUPLING_BODIES];
    Wide3 slide[COUPLING_BODIES], spin[COUPLING_BODIES]; // what a unit impulse does to each body
    Wide error, start_error, response, target;
    Wide scale;     // 1 over its size
    WideMask rough; // see Outcome
    Wide impulse, lasting, total;
    Wide3 travel[COUPLING_BODIES], turn[COUPLING_BODIES]; // the displacements that `error` has taken in
    Wide4 rotation[COUPLING_BODIES];                      // that the row has followed
} CouplingBatch;

static inline const JointShape *batch_shape(const Solver *solver, uint32_t index) {
    return &solver->problem->joints->shapes.items[solver->batches.items[index].kind - CONSTRAINT_FIRST_JOINT];
}

// Whether a batch's rigid rows are springs, as sweeps could not hold them otherwise.
static inline bool batch_is_compliant(const Solver *solver, uint32_t index) {
    return solver->batches.items[index].closes_loops && !solver->effort.direct_joints;
}

// With PGS they are rigid all the same.
static inline bool batch_is_spring(const Solver *solver, uint32_t index) {
    return batch_is_compliant(solver, index) && solver->bias > 0;
}

// The share of its error that such a row corrects in a substep. PGS has no compliance, and one long substep.
static inline float compliant_bias(const Solver *solver) { return solver->bias > 0 ? solver->bias : 0.3F; }

SOLVER_KERNEL(joint_prepare);
SOLVER_KERNEL(joint_solve);
SOLVER_KERNEL(joint_solve_any);
SOLVER_KERNEL(joint_impact);
SOLVER_KERNEL(joint_finish);
SOLVER_KERNEL(coupling_kernel);
