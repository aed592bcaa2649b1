// Solves all the joints of one island at once, by a sparse factoring, where sweeps would need too many
// substeps.
//
// A row's impulse is a falling, piecewise linear function of its rate: its law. Given the piece that each row
// is on, the changes of the bodies' velocities solve a linear system, and the pieces are revised until they
// agree with the result. Errors of position are mended the same way, by moving the bodies and giving no speed.
// Contacts stay with the sweeps, which take turns with this.
#pragma once

#include "sim/exact/sparse.h"
#include "sim/joints/joints.h"

typedef struct Solver Solver;

// A velocity, a displacement or an impulse.
typedef struct Screw {
    Vec3 linear, angular;
} Screw;

static inline NodeVector screw_widen(Screw screw) {
    return (NodeVector){{(double)screw.linear.x, (double)screw.linear.y, (double)screw.linear.z,
                         (double)screw.angular.x, (double)screw.angular.y, (double)screw.angular.z}};
}

static inline Screw screw_from(const NodeVector *a) {
    return (Screw){{(float)a->at[0], (float)a->at[1], (float)a->at[2]},
                   {(float)a->at[3], (float)a->at[4], (float)a->at[5]}};
}

// The impulse is slope * (target - rate) within its bounds, plus stop_slope for each unit by which the rate is
// under `least`, less the same over `most`.
typedef struct Law {
    double slope, target, min_impulse, max_impulse;
    double stop_slope, least, most;
} Law;

// Each is 1 or -1 where the impulse is at that end of its bounds, or the stop pushes that way.
typedef struct Piece {
    int8_t drive, stop;
} Piece;

// A law as the kernels give it. A compliance of 0 is rigid, and a locked row is a rigid drive without bounds.
typedef struct Terms {
    float target, drive_compliance, min_impulse, max_impulse;
    float least, most, limit_compliance;
} Terms;

typedef struct ExactRow {
    NodeVector gradient[COUPLING_BODIES]; // how its rate grows with the velocity of each side
    Terms velocity, position;             // the second would mend all of its error
    float unit;                           // of its errors: the joint's size, or a radian
    double rigid_slope;
    Law law;
    Piece piece, kept_piece; // now, and for its velocity in the last substep
    double start, rate, impulse;
    double held; // by a rigid drive in the last substep
    double blow; // what bounces have sent through it in this one
} ExactRow;

// A joint block or a coupling. A rod or a rope has two more rows after its own, which steady it sideways.
typedef struct ExactBlock {
    uint32_t places[COUPLING_BODIES], ranks[COUPLING_BODIES]; // a body that is not dynamic has no rank
    uint32_t sides, first_row, row_count;
    uint32_t straight_rows; // those at its front that measure the way from one anchor to the other
    Vec3 arms[COUPLING_BODIES];
    Screw last;   // the impulse in the last substep, and its torque about the anchor
    float length; // of a rod or a rope, or else 0
    float size, force_weakness, torque_weakness;
    bool yielding;
} ExactBlock;

// Radians in a substep. The pull towards a faster trend would itself need ever more steadying.
#define EXACT_FASTEST_TREND 0.125F

typedef struct ExactBody {
    Screw effect; // of the joints' last solution, on its velocity
    Mat3 axes;
    float mass;
    Vec3 inertia;   // principal, like the next two
    Vec3 swollen;   // the inertia that it is solved with
    Vec3 needed;    // for its joints not to swing it faster than a substep can follow
    Screw trend;    // its velocity over the last few substeps
    Vec3 spin;      // without the joints
    uint32_t locks; // a bit for each unknown
} ExactBody;

// Bodies that bounce as one: see sim/exact/bounce.c. The sums are at the body that is its own parent.
typedef struct BounceCluster {
    uint32_t parent;
    float loose, joined, strain;
} BounceCluster;

// Starts zeroed, and keeps its room.
typedef struct Exact {
    Sparse system;
    EdgeArray edges;
    ARRAY(ExactBlock) blocks; // in the order of the solver's batches and their lanes
    ARRAY(ExactRow) rows;
    ARRAY(ExactBody) bodies;       // by rank
    ARRAY(BounceCluster) clusters; // by place
    float mass, reach;             // of the jointed bodies together
    float island_mass;
    bool factored; // for the present laws and pieces
} Exact;

void exact_free(Exact *exact);
// For a solver that has laid out one island.
Planning exact_plan(Solver *solver);
// Measures the rows where the bodies are now, before the first solution of a substep.
void exact_begin(Solver *solver, bool relaxing);
// Gives the bodies the velocities that their joints allow, in place of the last solution.
void exact_solve(Solver *solver);
// Hands the last solution of a substep to the joints' batches and, unless relaxing, mends their errors.
void exact_end(Solver *solver, bool relaxing);
// Turns what the sweeps for bounces have done to single bodies into a bounce of all that is joined to them.
void exact_pass_on_bounce(Solver *solver);

// Gives each row the law by which it meets a blow.
void exact_begin_blow(Solver *solver);
// The change in a body's velocity, or its move, from the last solution.
Screw exact_change(const Exact *exact, size_t rank);
// How many times a block's impulses are the most that it can bear.
float exact_strain(const Exact *exact, const ExactBlock *block);
// Makes the bodies as steady as the last substep's impulses needed, once the rows have their laws.
void exact_steady(Exact *exact, float time);
// Leaves each row's rate and impulse, and in the system's unknowns each body's change, for the rows' laws.
// `time` turns a rate into a motion. Unless `moving`, the rates stand for displacements.
void exact_find_impulses(Exact *exact, float time, bool moving);

WIDE_DECLARE(void, exact_measure, (Solver * solver, bool relaxing));
WIDE_DECLARE(void, exact_hand_over, (Solver * solver, bool relaxing));
