// Everything that the stages of a rigid step share.
#pragma once

#include "sim/joints/joints.h"
#include "sim/rigid/contacts.h"
#include "sim/rigid/events.h"
#include "sim/rigid/islands.h"
#include "sim/rigid/sleep.h"
#include "sim/solver/solver.h"

// What one thread works in and hands back.
typedef struct RigidWorker {
    _Alignas(MEMORY_ALIGNMENT) ContactScratch contacts;
    Solver solver;
    IndexArray found;     // answers from the broad phase
    IndexArray strays;    // bodies that did not go where they were expected to
    uint64_t hash_change; // to be added to the sum over the bodies
    uint32_t touching;    // contact points, in the groups that it solved in the last step
    uint32_t not_finite;  // the first body whose state is not finite, or NO_INDEX
    bool has_stretched;   // some body's boxes
    bool failed;          // ran out of memory
} RigidWorker;

struct Rigid {
    const Scene *scene;
    Isa isa;
    Tasks *tasks;
    RigidWorker *workers;
    uint32_t worker_count;
    float step_time;
    bool has_filters; // triggers, layers or rules
    bool has_body_iterations, has_ccd;
    bool wants_paths;    // something asks the broad phase where the bodies went
    bool wants_impulses; // events or contacts are recorded
    bool wants_events;   // touches are recorded or expected

    Body *bodies;          // the scene's, and then one static body for joints to the world
    BodyFrame *frames;     // for each body
    uint32_t *first_parts; // for each body, and the count of parts at the end
    Part *parts;

    uint32_t step;
    Vec3 gravity;
    uint64_t hash;     // the sum over the bodies that are not static
    IndexArray active; // awake dynamic bodies and moving kinematic ones, rising up to active_sorted
    size_t active_sorted;
    bool has_new_sleepers; // bodies have stopped being active since the pairs were last retired
    IndexArray kinematic;  // rising
    IndexArray jumped;     // bodies with that flag
    IndexArray lasting;    // timeline entries whose force is acting
    IndexArray loaded;     // bodies whose joints bear cloth in the coming step
    IndexArray strays;

    Proxies proxies;
    Pairs pairs;
    Joints joints;
    Islands islands;
    Touches touches;
    EventArray events;
};

static inline uint32_t rigid_world_body(const Rigid *rigid) { return (uint32_t)rigid->scene->bodies.count; }

static inline Patch *rigid_link_patch(const Rigid *rigid, const Link *link) {
    return pair_patches(&rigid->pairs.pool.items[link->item]) + link->patch;
}

// Brings a body's share of the hash up to date, and returns what that adds to the sum.
static inline uint64_t rigid_rehash(Rigid *rigid, uint32_t index) {
    if (index < rigid->scene->static_count) return 0;
    Body *body = &rigid->bodies[index];
    uint64_t before = body->hash;
    body->hash = body_hash(body, index - rigid->scene->static_count);
    return body->hash - before;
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
