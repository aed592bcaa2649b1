// The constraint solver: takes one group of islands through a step, in substeps, eight constraints at a time.
//
// A substep is one pass over the bodies and one over the constraints. There is no pass for warm starting: each
// body keeps the change of velocity that its constraints gave it in one substep, and starts the next with it.
#pragma once

#include <stdatomic.h>

#include "sim/exact/exact.h"
#include "sim/rigid/body.h"
#include "sim/rigid/islands.h"

// What constraints read and write: one cache line, in rows of four floats. Motion is since the step began.
typedef struct SolverBody {
    _Alignas(MEMORY_ALIGNMENT) Vec3 velocity;
    Vec3 angular_velocity;
    Vec3 travel;
    Vec3 turn; // the sum of the substeps' rotation vectors
    Quat rotation;
} SolverBody;

// Inverse masses along the world's axes, and inverse inertias about them.
typedef struct WideMass {
    Wide3 linear;
    WideSymmetric angular;
} WideMass;

// What only the pass over the bodies needs, for eight of them.
typedef struct BodyBatch {
    Wide3 free_velocity, free_spin; // before the constraints of this substep
    Wide3 warm_velocity, warm_spin; // what the constraints added in the last one
    Wide3 travel, turn;
    Wide4 rotation;
    WideMat3 axes;                    // in the world, now
    Wide3 kick, spin_kick;            // from forces, in one substep
    Wide linear_keep, angular_keep;   // what damping leaves of a velocity in one substep
    bool gyroscopic, locked, twisted; // the last by a torque
    uint32_t crushed;                 // a bit for each that has sunk far into another in this step
    uint32_t sunk;                    // a bit for each that is deep in a static body
    Wide4 orientation;                // at the start
    Wide3 gyroscopic_rates, inverse_inertia;
    Wide locks;
    Wide3 twist;                  // the torque's impulse in one substep
    Wide3 push_travel, push_turn; // out of overlaps
    Wide before, kinetic;         // its energy at the start and at the end
    Wide gain, given;             // what constraints have added to that, and the most that drivers can have
} BodyBatch;

// Up to eight links of one colour, so that no two share a dynamic body, and of one kernel.
typedef struct Batch {
    uint32_t kind; // for contacts, that of the link with the most points
    uint32_t first_link, count;
    uint32_t like_left; // the batches of its colour and kernel, from this one on
    uint32_t offset;    // of the kernel's own data in Solver.storage
    uint32_t touching;  // its contact points that end the step within their slop
} Batch;

// Every constraint is a spring and a damper whose stiffness is in proportion to the mass that it moves
// (Catto, "Soft Constraints", 2011). Without the give, a warm-started stack rings and never settles.
typedef struct Softness {
    float give;       // compliance, as a share of the constraint's own inverse mass
    float bias;       // the share of an error that is corrected in a substep
    float load_scale; // from an acceleration to the load that the effort rules count on
} Softness;

typedef enum Operation {
    OPERATION_PREPARE, // and add last step's forces to the bodies' velocities, which are zero
    OPERATION_PUSH,    // on velocities that stand for a displacement out of overlaps
    OPERATION_BOUNCE,
    OPERATION_SOLVE,
    OPERATION_RELAX, // solve velocities alone, rigidly
    OPERATION_FINISH,
    OPERATION_NONE,
} Operation;

typedef enum BouncePhase { BOUNCE_FIND, BOUNCE_STOP, BOUNCE_RESTORE, BOUNCE_RUB } BouncePhase;

// The parts of a pass over the bodies, done in this order. With none of the first four, the pass takes what the
// sweeps have changed; with neither of the next two, it pauses for more sweeps.
enum {
    BODIES_LOAD = 1,
    BODIES_TAKE_WARM_START = 2,
    BODIES_START = 4,
    BODIES_ADVANCE = 8,
    BODIES_ACCELERATE = 16,
    BODIES_FINISH = 32,
    BODIES_BOUNCE = 64,  // the pass comes just before or after the sweeps for bounces
    BODIES_UNLOAD = 128, // like BODIES_LOAD, a pass of its own
};

// A part of a group: see sim/solver/regions.c. Only the smallest regions have bodies of their own.
typedef struct Region {
    TaskRange bodies, links, batches;
} Region;

enum { ROOT_REGION = 1 };

// A body of an island that is being halved.
typedef struct Spot {
    float position[3], weight;
    uint32_t body;
} Spot;

typedef struct BodyColors {
    uint64_t used;
    uint32_t next_spill;
} BodyColors;

// A thread's working memory for colouring.
typedef struct Palette {
    ARRAY(BodyColors) bodies;
    IndexArray keys, counts;
} Palette;

// Working memory for one group at a time.
typedef struct Solver {
    Rigid *rigid;
    Effort effort;
    float substep_time;
    Softness contact_softness, joint_softness;
    bool has_joints, has_contacts, has_kinematic;
    bool symmetric;    // each sweep runs backwards first
    bool keeps_totals; // of the contacts' impulses
    uint32_t substep;  // now running
    BouncePhase bounce_phase;
    bool last_sweep; // of this substep, before any that relax
    bool totalling;  // this sweep leaves the substep's impulses as they stay

    // Each region's dynamic bodies, and from dynamic_count on a private copy of each kinematic body for each
    // link to it. The world's body pads each of those runs to whole batches.
    IndexArray sources;
    uint32_t dynamic_count;
    // One for each source, then one idle body for each batch to stand for all that is static; then as many
    // again, `mass_offset` floats further on, that hold the inverse masses and inertias.
    ARRAY(SolverBody) bodies;
    size_t mass_offset;
    ARRAY(BodyBatch) body_batches;

    LinkArray links; // by region, colour and kind; `a` and `b` are places in `bodies`, or NO_INDEX for static
    ARRAY(Batch) batches;
    ARRAY(Wide) storage;
    ARRAY(Region) regions;
    uint32_t levels; // of regions below the root

    ARRAY(Spot) spots;
    IndexArray places, body_regions, link_regions;
    LinkArray unsorted;
    Palette palette;
    Exact exact;

    _Alignas(MEMORY_ALIGNMENT) atomic_bool overlapping, bouncy, bounced, failed; // set by any thread
} Solver;

void solver_free(Solver *solver);
// Moves every awake dynamic body through the step. False when memory runs out.
bool solver_run(Rigid *rigid);

// The three stages of laying a group out. Regions may be coloured at the same time. False when memory runs out.
bool solver_list_regions(Solver *solver, const Group *group);
bool solver_color_region(Solver *solver, uint32_t index, Palette *palette);
bool solver_make_room(Solver *solver);

// A count of bodies, and a bit for each.
typedef struct Settling {
    uint32_t count, finite, strayed, to_sweep;
} Settling;

// The bookkeeping for up to eight bodies that have just been moved.
void solver_settle_bodies(Rigid *rigid, const uint32_t *indices, Settling settling, uint32_t worker);

// Whether the group's islands need so many substeps that some go to damping.
static inline bool solver_is_heavy(const Solver *solver) {
    return solver->substep_time * EFFORT_DAMPED_RATE < 0.99F;
}

// The place of a link's body in Solver.bodies, as rows.
static inline float *solver_rows(const Solver *solver, uint32_t batch, uint32_t place) {
    return (float *)&solver->bodies.items[place == NO_INDEX ? solver->sources.count + batch : place];
}

WIDE_DECLARE(void, solver_move_bodies, (Solver * solver, uint32_t parts, TaskRange batches, uint32_t worker));
WIDE_DECLARE(void, solver_run_batches, (Solver * solver, Operation operation, TaskRange batches));
WIDE_DECLARE(void, solver_solve_backwards, (Solver * solver, TaskRange batches));

// A constraint kernel does one operation on a run of batches that share no body, and whose data lie in a row.
// One batch's work is a long chain of steps that each wait for the last. A kernel therefore takes the whole run
// through each of several short stages, in which the processor can overlap the batches.
enum { RUN_BATCHES = 4 };
#define SOLVER_KERNEL(name) WIDE_DECLARE(void, name, (Solver * solver, TaskRange run, Operation operation))

static inline void *solver_batch_data(const Solver *solver, uint32_t batch) {
    return solver->storage.items + solver->batches.items[batch].offset;
}
