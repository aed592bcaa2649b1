// Everything that the stages of a rigid step share.
#pragma once

#include <assert.h>

#include "sim/constraints/tuning.h"
#include "sim/profile.h"
#include "sim/rigid/clock.h"
#include "sim/rigid/contacts.h"
#include "sim/rigid/events.h"
#include "sim/rigid/exclusions.h"
#include "sim/rigid/islands.h"
#include "sim/rigid/joints.h"
#include "sim/rigid/sleep.h"
#include "sim/solver/solver.h"

// What one thread works in and hands back.
typedef struct RigidWorker {
    _Alignas(MEMORY_ALIGNMENT) ContactScratch contacts;
    Solver *solver;
    Tasks *helpers;       // the pool, while all its threads share this one's group; else NULL
    IndexArray found;     // answers from the broad phase
    IndexArray broken;    // joints that gave way in this round
    KeyArray keys;        // to be sorted
    uint64_t hash_change; // to be added to the sum over the bodies
    uint32_t not_finite;  // the first body whose state is not finite, or NO_INDEX
    bool failed;          // ran out of memory
} RigidWorker;

struct Rigid {
    const Scene *scene;
    Isa isa;
    Tasks *tasks;
    RigidWorker *workers;
    uint32_t worker_count;
    bool has_filters;      // triggers, layers or rules
    bool has_own_solver;   // some body gives iterations, or goes without `ccd`
    bool has_frames;       // some body only marks a place on another; its BodyFrame is in that one's
    bool has_bounces;      // some material or rule has restitution
    bool wants_paths;      // something asks the broad phase where the bodies went
    bool wants_impulses;   // events or contacts are recorded
    bool wants_events;     // touches are recorded or expected
    float sleep_threshold; // the highest of any body

    Body *bodies;        // the scene's, and then one static body for joints to the world
    BodyRecord *records; // for each body, like the next two
    BodyFrame *frames;
    IslandCost *costs;
    float *surprises;      // see Problem
    Pose *tried;           // likewise
    uint32_t *first_parts; // for each body, and the count of parts at the end
    Part *parts;

    uint32_t step;
    RoundClock clock;
    Vec3 gravity;
    uint64_t hash;     // the sum over the bodies that are not static
    IndexArray active; // awake dynamic bodies and moving kinematic ones, rising up to active_sorted
    size_t active_sorted;
    bool has_new_sleepers; // bodies have stopped being active since the pairs were last retired
    IndexArray kinematic;  // rising
    IndexArray jumped;     // bodies with that flag
    IndexArray lasting;    // timeline entries whose force is acting
    IndexArray drowsy;     // a body of each island that may sleep when the step ends
    IndexArray loaded;     // bodies that cloth has put a force on in this step

    Proxies proxies;
    Pairs pairs;
    Joints joints;
    JointRecords joint_records;
    Exclusions exclusions;
    Islands islands;
    Touches touches;
    EventArray events;
    SolverReport report;
    float most_removed; // energy, from one island in this step
};

static inline uint32_t rigid_world_body(const Rigid *rigid) { return (uint32_t)rigid->scene->bodies.count; }

// The body that moves for one of the scene's: itself, unless it is a frame.
static inline uint32_t rigid_carrier(const Rigid *rigid, uint32_t index) {
    return rigid->has_frames ? scene_carrier(rigid->scene, index) : index;
}

// Brings a body's share of the hash up to date, and returns what that adds to the sum.
static inline uint64_t rigid_rehash(Rigid *rigid, uint32_t index) {
    if (index < rigid->scene->static_count) return 0;
    uint64_t *hash = &rigid->records[index].hash, before = *hash;
    *hash = body_hash(&rigid->bodies[index], index - rigid->scene->static_count);
    return *hash - before;
}

// Whether any thread has run out of memory.
static inline bool rigid_has_failed(const Rigid *rigid) {
    for (uint32_t i = 0; i < rigid->worker_count; i++)
        if (rigid->workers[i].failed) return true;
    return false;
}

static inline bool rigid_add_event(Rigid *rigid, Event event) {
    return !rigid->wants_events || ARRAY_PUSH(rigid->events, event);
}
