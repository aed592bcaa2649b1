// The direct solver: solves a set of constraints at once, in doubles, by Newton's method on the velocities.
//
// Each constraint is a few terms of one to three rows. With u = J v, a term's impulse is the nearest point of
// its set (an interval or a ball) to slope * (target - u). That is minus the gradient of a convex function, so
// the velocities minimise a convex sum (Todorov, "Convex and analytically-invertible dynamics with contacts and
// constraints", 2014). Friction takes the radius of its ball from the normal impulses of the last iteration,
// and so obeys Coulomb's law where they agree.
#pragma once

#include "sim/constraints/joints.h"
#include "sim/solver/sparse.h"

typedef struct Solver Solver;

enum { TERM_ROWS = 3 };
// A joint's row has a drive and two stops, and six may have two passive terms; a patch has its points, and
// three rows each of friction and rolling.
enum { MOST_BLOCK_ROWS = 4 * BLOCK_ROWS };
// Beyond any real impulse, and under JOINT_UNBOUNDED in any substep.
#define DIRECT_BOUNDLESS 1e10

typedef struct DirectRow {
    NodeVector gradient[COUPLING_BODIES]; // how its rate grows with the velocity of each side
    double target;
    double aim;               // of friction: the target, but for what it recalls
    double rate, rate_change; // now, and along the Newton step
    double impulse;           // that agrees with the velocities now
    double start, start_rate; // the impulse and the rate that it began with
    double inner;             // of the interior-point method: strictly inside its set
    double trial;             // and with those at the end of the step
    float *kept;              // the lane of its batch's impulse
    float scale;              // of that over this one
} DirectRow;

typedef struct DirectTerm {
    uint32_t first_row, row_count;
    double slope, low, high; // a ball has only `high`
    double own;              // about the rate that a unit impulse gives it alone
    double slack;            // a rate that is too small to matter
    double lasting_slack;    // and one that is, even if each substep adds it again
    double hessian[TERM_ROWS][TERM_ROWS];
    double push[2]; // of the interior-point method: the rates that its bounds hold it off by; a ball has the
                    // second
    bool holds;     // inside its set
    bool locked;    // rigid, and without bounds
    bool rope;      // the hard stop of a distance

    // Of friction: `high` is the coefficient times the sum of the extra and of some rows' impulses.
    uint32_t first_normal, normal_count;
    double coefficient, extra;
    double recall, start_size; // see direct_bound_friction
} DirectTerm;

static inline double direct_impulse_size(const DirectTerm *term, const DirectRow *rows) {
    double squared = 0;
    for (uint32_t i = 0; i < term->row_count; i++) squared += rows[i].impulse * rows[i].impulse;
    return sqrt(squared);
}

// Friction reaches its bound at a slip of this many slacks, whatever the bound, so that a contact with no load
// has no stiffness.
#define DIRECT_STICTION 20

// It yields only to a change of its impulse, by the method of multipliers: `recall` is the part of that slip
// which the impulse that it began with takes back.
static inline void direct_bound_friction(DirectTerm *term, DirectRow *rows, double bound) {
    term->low = -bound;
    term->high = bound;
    term->slope = bound / (DIRECT_STICTION * term->slack);
    double share = term->start_size > 0 ? term->recall / double_max(bound, term->start_size) : 0;
    for (uint32_t i = 0; i < term->row_count; i++) rows[i].target = rows[i].aim + share * rows[i].start;
}

// One constraint.
typedef struct DirectBlock {
    uint32_t batch;
    int lane;
    uint32_t sides, places[COUPLING_BODIES], ranks[COUPLING_BODIES]; // a body that is not dynamic has no rank
    uint32_t first_term, term_count, first_row, row_count;
    Vec3 drift; // of a contact, since the step began
} DirectBlock;

// Starts zeroed, and keeps its room.
typedef struct Direct {
    Isa isa;
    Sparse system;
    EdgeArray edges;
    ARRAY(DirectBlock) blocks; // in the order of the solver's batches and their lanes
    ARRAY(DirectTerm) terms;
    ARRAY(DirectRow) rows;
    ARRAY(NodeMatrix) masses;  // by rank
    ARRAY(NodeVector) changes; // of the velocities, likewise
    bool stressed;             // in this step, as far as is known
    bool alone;                // no constraint is left to the sweeps
    float residual;            // of the last solution, for those that are
} Direct;

void direct_free(Direct *direct);
// For a solver that has laid out one island. Takes the constraints that its effort names out of the sweeps.
Planning direct_plan(Solver *solver);
// Solves them for the present stage, from the impulses that they have.
void direct_solve(Solver *solver);
// After the last stage: the square of the factor by which its bodies would multiply the give of swept contacts.
// It is 0 if none bears a load.
float direct_measure_leverage(Solver *solver);

// Lists the terms of all blocks for the present stage, each on the piece that its impulse suggests.
void direct_list_terms(Solver *solver);
// Hands the impulses back to the batches. Returns the energy by which contacts have yielded to their changes.
double direct_keep_impulses(Solver *solver);
// Each leaves the changes of the velocities, and the impulses that make them, and returns whether it converged.
bool direct_follow_pieces(Direct *direct, uint32_t *factorings);
bool direct_follow_interior(Direct *direct, double mass, uint32_t *factorings);
// For those: from the terms' Hessians and the impulses in the rows' trials, finds the Newton step, and leaves
// in the trials the impulses at its end. Unless it `factors`, the Hessians are those of the last step.
WIDE_DECLARE(void, direct_find_step, (Direct * direct, bool factors));
void direct_take_step(Direct *direct, double share);
// After a solution: takes out the stress that locked rows put on each other. Returns whether there was any.
bool direct_relieve(Direct *direct);
