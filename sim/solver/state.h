// What the solver holds through a step.
//
// There is no pass for warm starting: each body keeps the change of velocity that its constraints gave it in
// one stage, and starts the next with it.
#pragma once

#include <assert.h>
#include <stdatomic.h>

#include "sim/constraints/tuning.h"
#include "sim/solver/direct.h"
#include "sim/solver/solver.h"

// What constraints read and write: one cache line, in rows of four floats. Motion is since the step began.
typedef struct SolverBody {
    _Alignas(MEMORY_ALIGNMENT) Vec3 velocity;
    Vec3 angular_velocity;
    Vec3 travel;
    Vec3 turn; // the sum of the substeps' rotation vectors
    Quat rotation;
} SolverBody;

// A body's second cache line lies Solver.mass_offset floats further on. It has its inverse inertia about the
// world's axes, with its speed and spin at the start; and then its inverse masses along them, with its mass.
enum { INERTIA_ROW = 0, MASS_ROW = 8 };
// The third lies as far again. It has the spin that it is expected to drift with, the gyroscopic part of that
// spin's change, and then its velocity. They go by its trend, as the warm start of a light body under a load is
// far off.
enum { DRIFT_ROW = 8 };

// A body of a tree of joints, with all below it: see joint_tree.h.
typedef struct TreeBody {
    _Alignas(MEMORY_ALIGNMENT) float mobility[24];
    float impulse[8];
} TreeBody;

typedef struct WideMass {
    Wide3 linear;
    WideSymmetric angular;
} WideMass;

// A linear and an angular part: velocities, displacements or impulses.
typedef struct Motion {
    Wide3 linear, angular;
} Motion;

// What only the passes over the bodies need, for eight of them.
typedef struct BodyBatch {
    Motion free;  // the velocities before the constraints of this stage
    Motion warm;  // what the constraints added in the last one
    Motion trend; // how fast the last one changed the velocities; within a stage, those before it
    Wide3 travel, turn;
    Wide4 rotation;
    WideMat3 axes; // in the world, now
    Wide3 acceleration, carry;
    bool gyroscopic, locked, twisted, damped; // in any lane; twisted by a torque
    Wide4 orientation;                        // at the start
    Wide3 gyroscopic_rates, inverse_inertia, inverse_mass;
    Wide locks, linear_damping, angular_damping;
    Wide3 torque;
    Motion push;         // out of overlaps
    Wide gain, surprise; // see Outcome
    Wide3 held;          // while glue is judged: the sum of what the joints give each body in this stage
} BodyBatch;

// Up to eight constraints of one kernel, no two of which share a dynamic body.
typedef struct Batch {
    uint32_t kind; // for contacts, that of the one with the most points
    uint32_t first, count;
    uint32_t like_left; // the batches of its colour and kernel, from this one on
    uint32_t offset;    // of the kernel's own data in Solver.storage
    bool closes_loops;  // joints that are in no tree
    uint8_t kernel;     // a memo for joint_solve; 0 at first
} Batch;

// What the solver's own passes read and write of a batch.
typedef struct BatchLanes {
    WideMask active; // being swept: in an island that has not converged, and not in the direct solver
    Wide residual;   // half the sum of each row's change of impulse, squared, times its inverse mass
    WideMask swept;  // in use, and not in the direct solver
    WideMask idle;   // it has no part in this round of bounces
    WideInt islands; // in the group's order; a spare lane has their count
} BatchLanes;

// What a batch's constraints have come to: see Outcome.
typedef struct BatchOutcome {
    Wide error, new_error, growth, limit_error, tree_error, pushed_error, rate, swept_frequency;
    Wide returned, surplus, stored, against, overstated, sprung, touching;
    Wide work; // of drives and springs, which is no gain
    WideMask rounded, stuck, rough, shifted, recoiled, driven;
} BatchOutcome;

typedef enum StageKind {
    STAGE_PUSH,   // the velocities stand for displacements out of overlaps
    STAGE_SOLVE,  // for the velocities of a drift
    STAGE_RELAX,  // for the velocities at the end of one
    STAGE_IMPACT, // for the impulses of a bounce
} StageKind;

typedef struct SolverStage {
    StageKind kind;
    float share;   // of a substep, for which its forces act
    float rescale; // from the last stage's impulses to its own
    bool moved;    // the bodies have drifted since the last stage
    bool sums;     // the last stage's impulses are yet to be added to the totals
    bool first;    // the sweep now running is its first
    float time;    // since the step began
    float ahead;   // of a bounce: the time until the next
} SolverStage;

typedef enum Operation {
    OPERATION_PREPARE, // and add the last step's forces to the bodies' velocities, which are zero
    OPERATION_BEGIN,   // a stage, for joints; contacts do that in their first sweep
    OPERATION_SWEEP,
    OPERATION_SWEEP_BACK, // down the trees of joints
    OPERATION_SET_ASIDE,  // the impulses of lasting forces, for a push or a bounce
    OPERATION_FIND_IMPACTS,
    OPERATION_RESTITUTE,
    OPERATION_RETRACT,        // what restitution has given to a body that no joint holds any more
    OPERATION_TAKE_UP,        // those impulses again
    OPERATION_MEASURE_GROWTH, // of the joints' errors, before a push is added
    OPERATION_MEASURE,        // the outcome
    OPERATION_KEEP,
} Operation;

// A part of a group: see regions.c. Only the smallest regions have bodies of their own.
typedef struct Region {
    TaskRange bodies, contacts;
    float energy; // of its bodies, when that was last asked for
} Region;

// What one thread takes in order: a region's contacts, its joints that close loops, or some whole trees.
typedef struct BatchSet {
    _Alignas(MEMORY_ALIGNMENT) TaskRange batches;
    float residual; // their sum, in a halved island
} BatchSet;

enum { ROOT_REGION = 1 };

// A body of an island that is being halved.
typedef struct Spot {
    float position[3];
    uint32_t body;
} Spot;

typedef struct BodyColors {
    uint64_t used;
    uint32_t next_spill;
} BodyColors;

// Working memory for colouring.
typedef struct Palette {
    ARRAY(BodyColors) bodies;
    IndexArray keys, counts;
} Palette;

// A body while the trees of joints are found.
typedef struct TreeNode {
    uint32_t degree, link; // how many joints of a tree it has left, and the exclusive or of their numbers
    uint32_t level;
    uint32_t root, size; // of its tree, and the joints at and below it
    uint32_t set;        // of a root's tree
    uint32_t region;     // the smallest that it is in
    uint32_t last_joint; // one more than the slot of the last that has it in a sweep up, so far
} TreeNode;

// A joint's place in its tree. One that closes a loop has only a child.
typedef struct TreeLink {
    uint32_t child;                 // the place of the body that is lower
    bool child_bears, parent_bears; // a joint has come before it on that body, in a sweep up
    bool parent_goes_on;            // and one comes after it
} TreeLink;

// An island of the group.
typedef struct Member {
    Island *island;
    uint32_t first_place; // its bodies are in a row, unless it is halved
    bool busy;            // its sweeps go on
    bool hit;             // it has a bounce in this round
    bool broke;           // and a joint has given way in that
    bool discarded;
    float residual, allowed, checked; // of this sweep; the most that may be left; and that of an earlier sweep
    float strain;                     // of the joint that is furthest past breaking
    float blow;                       // on a body of that joint, if it is glue and that is struck; else 0
    uint32_t weakest;                 // its batch times LANES, plus its lane
    float closing;                    // the speed of its fastest contact, when the stride began
    float shock;                      // on the glued piece that such a contact strikes hardest, or 0
    uint32_t shocked;                 // the place of that piece
} Member;

struct Solver {
    const Problem *problem;
    Tasks *tasks;
    Effort effort;
    SolverStage stage;
    float substep_time;
    float compliance; // of a swept constraint, as a share of its inverse mass
    float bias;       // the share of its error that it corrects in a substep
    bool has_kinematic;
    ARRAY(Member) members; // and a spare one
    bool all_busy;

    // Each region's dynamic bodies, and from dynamic_count on a private copy of each kinematic body for each
    // constraint on it. The world's body pads each of those runs to whole batches.
    IndexArray sources;
    uint32_t dynamic_count;
    IndexArray body_members; // for each dynamic place
    // One for each source, then one idle body for each batch to stand for all that is static; then twice as
    // many for their other cache lines.
    ARRAY(SolverBody) bodies;
    size_t mass_offset;
    ARRAY(TreeBody) tree_bodies; // beside the first third of those
    ARRAY(BodyBatch) body_batches;

    // The contacts by region, then the joints that close loops likewise, and then the trees; each by colour or
    // level, and kind. `a` and `b` are places in `bodies`, or NO_INDEX for static.
    ConstraintArray constraints;
    uint32_t contact_count, loop_count;
    ARRAY(Batch) batches;
    ARRAY(BatchLanes) lanes;
    ARRAY(Outcome) outcomes; // of each batch, in a halved island
    ARRAY(Wide) storage;
    ARRAY(Region) regions;
    uint32_t levels;       // of regions below the root
    uint32_t shared_level; // each region of this level is one task, with all that it contains
    ARRAY(BatchSet) sets;  // in the order of the constraints
    uint32_t contact_batches;
    ARRAY(TreeLink) links; // for each joint in `constraints`

    ARRAY(Spot) spots;
    IndexArray places, body_regions, contact_regions;
    ConstraintArray unsorted;
    ARRAY(Palette) palettes; // one for each thread
    ARRAY(TreeNode) nodes;
    IndexArray joint_keys, joint_children;
    Direct direct;

    _Alignas(MEMORY_ALIGNMENT) atomic_bool overlapping, failed; // set by any thread, like the next
    atomic_bool curves;                                         // some constraint asks for its bodies' courses
};

static inline bool solver_has_joints(const Solver *solver) {
    return solver->constraints.count > solver->contact_count;
}

// Each pass over such an island then asks for its data ahead.
static inline bool solver_outgrows_cache(const Solver *solver) { return solver->levels > 1; }

// Those of the contacts are numbered as the regions are, and so are those of the loops.
static inline BatchSet *solver_loop_sets(const Solver *solver) {
    return solver->sets.items + solver->regions.count;
}
static inline BatchSet *solver_tree_sets(const Solver *solver) {
    return solver_loop_sets(solver) + solver->regions.count;
}

// The smallest region that holds some of one level, given the bits in which any differs from the first. They
// are numbered from the root, level by level, so that the halves of r are 2r and 2r + 1.
static inline uint32_t solver_common_region(uint32_t first, uint32_t differing_bits) {
    return first >> (31 - __builtin_clz(2 * differing_bits + 1));
}

// Whether the direct solver has failed on contacts so often that the step is not going to be kept.
static inline bool solver_is_lost(const Solver *solver) {
    return effort_has_direct_contacts(&solver->effort) &&
           solver->members.items->island->outcome.failures >= MOST_DIRECT_FAILURES;
}

// Whether the sweep now running is the first of a stage of lasting forces, which every batch takes part in.
static inline bool solver_is_first_lasting_sweep(const Solver *solver) {
    return solver->stage.first && (solver->stage.kind == STAGE_SOLVE || solver->stage.kind == STAGE_RELAX);
}

// The stages of laying a group out. Regions may be coloured at the same time. False when memory runs out.
bool solver_list_regions(Solver *solver, const Group *group);
bool solver_color_region(Solver *solver, uint32_t index, Palette *palette);
bool solver_order_joints(Solver *solver);
bool solver_make_room(Solver *solver);
// The lowest colour that none of a constraint's dynamic bodies has yet. `bodies` are those from a first place.
uint32_t solver_take_color(const Solver *solver, const Constraint *constraint, BodyColors *bodies,
                           TaskRange places);

// The passes over the bodies.
typedef enum BodyPass {
    BODIES_LOAD,
    BODIES_TAKE_WARM_START, // from the rows, which it clears
    BODIES_TAKE_PUSH,       // likewise
    BODIES_KICK,            // for the stage that the solver has been set to
    BODIES_DRIFT_AND_KICK,  // after taking the result of the stage before
    BODIES_TAKE_RESULT,
    BODIES_SHOW,        // puts the velocities in the rows
    BODIES_TAKE_IMPACT, // takes them back, and keeps the warm start
    BODIES_FINISH,
    BODIES_UNLOAD,
} BodyPass;

// These run on all the solver's threads.
void solver_pass_bodies(Solver *solver, BodyPass pass);
void solver_pass_joints(Solver *solver, Operation operation);
void solver_pass_constraints(Solver *solver, Operation operation);
// Of its bodies' linear velocities in the present sweep, in the island's frame.
float solver_island_energy(Solver *solver, const Member *member);

// Sweeps the busy islands in the present stage until they converge.
void solver_converge(Solver *solver);
// Makes the lanes of the busy islands active.
void solver_activate(Solver *solver);
// Sums the batches' residuals for each island.
void solver_gather_residuals(Solver *solver);
// Has the joint that is furthest past breaking in each island give way. Returns whether there was any.
WIDE_DECLARE(bool, solver_break_joints, (Solver * solver));
// Each batch adds to its islands' outcomes as it is measured, and they are then completed.
WIDE_DECLARE(void, solver_add_outcome, (Solver * solver, uint32_t batch, const BatchOutcome *own));
WIDE_DECLARE(void, solver_gather_outcomes, (Solver * solver));
// Marks the contacts that the try has left unsolved, for the next.
WIDE_DECLARE(void, solver_note_trouble, (Solver * solver, bool only_discarded));

// The place of a constraint's body in Solver.bodies.
static inline size_t solver_place(const Solver *solver, uint32_t batch, uint32_t place) {
    return place == NO_INDEX ? solver->sources.count + batch : place;
}

WIDE_DECLARE(void, solver_move_bodies, (Solver * solver, BodyPass pass, TaskRange batches));
WIDE_DECLARE(void, solver_run_batches, (Solver * solver, Operation operation, BatchSet *set));
WIDE_DECLARE(float, solver_linear_energy, (const Solver *solver, TaskRange places, Vec3 frame));

// A constraint kernel does one operation on a run of batches that share no body, and whose data lie in a row.
// One batch's work is a long chain of steps that each wait for the last. A kernel therefore takes the whole run
// through each of several short stages, in which the processor can overlap the batches.
enum { RUN_BATCHES = 4 };
#define SOLVER_KERNEL(name) WIDE_DECLARE(void, name, (Solver * solver, TaskRange run, Operation operation))

static inline void *solver_batch_data(const Solver *solver, uint32_t batch) {
    return solver->storage.items + solver->batches.items[batch].offset;
}
