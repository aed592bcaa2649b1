// What the solver is given and what it hands back: plain arrays of bodies, constraints and islands.
#pragma once

#include "sim/constraints/joints.h"
#include "sim/constraints/patch.h"

// The kinds below CONSTRAINT_COUPLING are contact patches of one, two and more points.
enum {
    CONSTRAINT_ONE_POINT,
    CONSTRAINT_TWO_POINTS,
    CONSTRAINT_MANY_POINTS,
    CONSTRAINT_COUPLING,
    CONSTRAINT_FIRST_JOINT
};

// A constraint knows a dynamic body by its place in its island, a moving kinematic one by its index plus this,
// and any other as NO_INDEX.
#define PLACE_MOVING 0x80000000U

// How far a try at the step has left a contact unsolved, or has had it give energy back.
typedef enum Trouble { TROUBLE_NONE, TROUBLE_SOME, TROUBLE_GRAVE } Trouble;

// Between two bodies; a coupling has two more, in its own record.
//
// Swept in substeps of h, a constraint with a force F and an inverse mass w yields by F w h^2 / TUNE_STIFFNESS.
// Its load is F w / size, and its strain energy is F^2 w. Both are smoothed over time.
typedef struct Constraint {
    uint32_t a, b;
    union {
        Patch *patch;
        uint32_t item; // the joint block or coupling
    };
    uint32_t kind : 27;       // CONSTRAINT_FIRST_JOINT plus the shape, for a joint block
    uint32_t open : 1;        // a contact that is likely to be only watched
    uint32_t detour : 1;      // see JointBlock
    uint32_t closes_loop : 1; // a joint that is in no tree
    uint32_t troubled : 2;    // a Trouble
    float load, strain_energy;
    uint32_t index; // in the problem; set by the solver in its own copy
} Constraint;

typedef ARRAY(Constraint) ConstraintArray;

// Whether a kinematic body that moves is among its four.
static inline bool coupling_is_driven(const Coupling *coupling, const Body *bodies) {
    for (int i = 0; i < COUPLING_BODIES; i++)
        if (bodies[coupling->bodies[i]].kind == BODY_KINEMATIC && bodies[coupling->bodies[i]].active)
            return true;
    return false;
}

// How an island is taken through one step.
typedef struct Effort {
    float time;
    uint32_t substeps;
    uint32_t sweeps, relaxing; // the least in each substep, and for the velocities at the end
    bool converges;            // there are more while the residual is over the tolerance
    uint8_t thorough;          // and beyond that, by one of two degrees, in place of the direct solver
    uint8_t stilling;          // or up to this many in all, while any ring is left
    float push_share;          // of what a push is to mend: it is linear, and misses where it turns a body far
    bool pushes_gaps;          // of all joints, however small
    bool bounces, breaks;      // some constraint has restitution; some joint can break
    uint8_t bounce_substeps;   // from one search for impacts to the next

    // The direct solver takes the contacts with a greater load, and perhaps all joints or troubled contacts. If
    // the factoring would take more products of blocks than the budget, it takes nothing, and the island has
    // the other count of substeps.
    bool direct_joints, direct_troubled;
    bool only_grave; // of those troubled, as all were too dense
    float direct_load, budget;
    uint32_t swept_substeps;
} Effort;

enum { MOST_THOROUGH = 2 };

static inline Trouble effort_least_trouble(const Effort *effort) {
    return effort->only_grave ? TROUBLE_GRAVE : TROUBLE_SOME;
}
static inline bool effort_has_direct_contacts(const Effort *effort) {
    return effort->direct_troubled || effort->direct_load < INFINITY;
}
static inline bool effort_is_direct(const Effort *effort) {
    return effort->direct_joints || effort_has_direct_contacts(effort);
}

// What a step has left undone. Errors of position are shares of a size.
typedef struct Outcome {
    // A row of eight, each the most that any constraint or body has.
    float new_error;       // that arose in the step, in a contact or a joint that closes a loop
    float growth;          // and in this step alone, of those
    float limit_error;     // and in any other joint
    float tree_error;      // or in its locked rows alone
    float pushed_error;    // what a push, which is linear, has added to the gap of a joint
    float rate;            // substeps a second that its springs and its joints' forces ask for
    float swept_frequency; // of a spring that is in no tree, in radians a second
    float surprise;        // how far a body went off both its start and its free path, beyond its margin

    // And a row of sums.
    float returned;   // joules that contacts have given back in parting, which rigid ones would not
    float surplus;    // that swept ones have given or stored, beyond what they took
    float stored;     // their forces times their give, at the end
    float against;    // the squares of the speeds at which its bodies began by moving against joints
    float gain;       // joules from nowhere
    float overstated; // joules more that it would be, but for the margin on the work of springs
    float sprung;     // joules in those at the start
    float touching;   // contact points within their slop

    Worst error;    // an overlap or a joint's gap, at the start or the end
    float residual; // the most that a last sweep changed the energy, as a share of the island's
    float leverage; // if that was measured: see direct.c
    bool shifted;   // a swept contact has let go, or its force has doubled
    bool recoiled;  // one has lost a steady load, and thrown its lighter body by over the tolerance
    bool stilled;   // a substep has had over half of the sweeps that it may have for a ring
    bool stalled;   // sweeps stopped before they converged
    bool jammed;    // those of a bounce made no headway
    bool stuck;     // a push has hardly lessened an overlap that is over the tolerance
    bool rough; // energy may truly have been taken: by a contact that has slid, closed or opened, or by a joint
    bool rounded; // a limit or a drive was lost in the rounding of floats
    bool driven;  // by something whose work is not known, so that `gain` says nothing
    uint32_t sweeps;
    uint32_t tree_depth;             // the most joints that a sweep has to take one after another
    float first_bounce, last_bounce; // shares of the step, if it `bounced`
    bool bounced;
    uint32_t newly_troubled;
    uint32_t solutions, factorings, failures; // of the direct solver
} Outcome;

#define OUTCOME_MOST(outcome) ((float *)(outcome) + offsetof(Outcome, new_error) / sizeof(float))
#define OUTCOME_SUMS(outcome) ((float *)(outcome) + offsetof(Outcome, returned) / sizeof(float))

// Bodies that can affect each other in a step, and their constraints: the joints first.
typedef struct Island {
    uint32_t first_body, body_count, first_constraint, constraint_count;
    uint32_t next; // in its group, or NO_INDEX
    float mass, reach;
    float kinetic, spin_energy; // the second is a part of the first
    Vec3 velocity;              // of what supports it, or else of its centre of mass
    float inner;                // the kinetic energy in a frame with that velocity
    float least_energy;         // the scale of energy when it is at rest: its weight times its size
    Outcome outcome;
} Island;

// One that does not converge leaves a stage with its warm start. After this many, the step is not worth
// keeping.
enum { MOST_DIRECT_FAILURES = 3 };

static inline uint32_t island_joint_count(const Island *island, const Constraint *constraints) {
    uint32_t count = 0;
    while (count < island->constraint_count &&
           constraints[island->first_constraint + count].kind >= CONSTRAINT_COUPLING)
        count++;
    return count;
}

// Islands of equal effort that share the lanes, and that fit the cache together. Grouping changes no result.
typedef struct Group {
    uint32_t first_island, last_island, island_count, body_count, constraint_count;
    uint32_t levels; // how many times its one island is to be halved
    Effort effort;
} Group;

// A velocity and a spin.
typedef struct Twist {
    Vec3 linear, angular;
} Twist;

// A kinematic body's mean velocity between two times, in seconds into the step; at that time if they are equal.
typedef Twist KinematicTwist(const void *context, uint32_t body, double from, double to);

typedef struct Problem {
    const SolverSettings *settings;
    Isa isa;
    Vec3 gravity;
    bool keeps_impulses; // in Patch.impulse
    Body *bodies;
    float *surprises;    // for each of those, from its last try: see Outcome
    Pose *tried;         // likewise, its travel and its rotation
    uint32_t world_body; // a static one
    Joints *joints;
    const uint32_t *members; // of the islands, one after another
    Constraint *constraints; // likewise; the solver marks those that are troubled
    Island *islands;
    KinematicTwist *kinematic_twist;
    const void *context;
} Problem;
