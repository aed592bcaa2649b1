// The contact of one group of fabrics, with each other and with the obstacles near them.
//
// Time passes in strides, each of some substeps. Pairs of a point and a triangle, or of two edges, are *sought*
// with room to spare, and stay listed until a node strays. For each stride, those that may touch are
// *selected*. In each substep these *respond* with a barrier force and friction. Afterwards all listed pairs
// are *verified* along the straight way from the stride's start to its end, and a stride in which one came too
// near is not kept.
#pragma once

#include "sim/cloth/contact/chunk.h"
#include "sim/cloth/contact/obstacle.h"
#include "sim/cloth/contact/tuning.h"

#ifndef DEVICE
#include "sim/cloth/contact/movers.h"
#endif

typedef enum SeekPurpose {
    SEEK_PAIRS,
    SEEK_SLEEPERS, // the dormant obstacles that are near before the next stride ends
    SEEK_CROSSINGS,
} SeekPurpose;

// A branch of a chunk's own tree on its way down another; in the end, a leaf of each.
typedef struct Visit {
    Bounds box; // of the branch
    uint32_t leaf, node;
    GLOBAL const Elements *other;
} Visit;

// An obstacle that is near a vertex.
typedef struct Press {
    uint32_t vertex;
    Vec3 normal;
    float distance, strangeness;
} Press;

// A team's working room.
typedef struct __attribute__((aligned(MEMORY_ALIGNMENT))) ContactScratch {
    ARRAY(Visit) visits[2];
    ARRAY(Press) presses;
    IndexArray words;
    HOST(uint32_t) slot_of; // see sums_processor.h
} ContactScratch;

// See sums_device.h.
typedef struct SortedSums {
    GLOBAL uint32_t *counts, *firsts; // for each vertex; one more count is of all
    ARRAY(Row) rows;
    KeyArray keys;
    IndexArray chunks;
} SortedSums;

// A tug is a key: a vertex in the upper half, and then what pulls it, times this, plus which of its corners it
// is.
enum { TUG_CORNERS = 8 };

// Kernels get it up to `store`: the numbers as they are, and the rest with their device's pointers.
typedef struct ContactSpace {
    float time, stride, substep; // seconds: into the span, and the lengths of these
    float period, elapsed;       // of the slow forces; and in this stride
    float rate;                  // of spans
    // The listed pairs are all that can touch for `horizon` seconds, of which `age` have passed.
    float horizon, age;
    float ahead;        // the length that the next stride is likely to have
    float past;         // the seconds from the nodes' `start` to their `place`
    Vec3 mean_velocity; // boxes are swept in a frame that has it
    float burden;       // the mass of the bodies that it has lately pushed
    float gravity;
    float obstacle_margin;
    float pinch_reach;    // beyond the thickness
    uint32_t first_point; // among the nodes
    uint32_t layer_count;
    bool has_yielding;
    bool has_pushes; // from seams or untanglers
    bool tangled;
    bool unproved; // cloth may cross cloth: it did, or has jumped, or touches so that no side can be told
    // For the stage that is running.
    SeekPurpose purpose;
    bool only_some; // points that are engaged, or obstacles that are dormant and shift

    Nodes nodes;
    GLOBAL ContactScratch *scratches; // one a worker
    ARRAY(GLOBAL ContactChunk *) chunks;
    ARRAY(ContactObstacle) obstacles;
    ARRAY(ObstacleChunk) obstacle_chunks;
    ARRAY(GLOBAL Elements *) surfaces; // of each layer, and then of each obstacle
    ARRAY(Bounds) covers;              // of those
    ARRAY(Terms) terms;                // for each layer, with each of those; and then those of maps
    ARRAY(MoverPose) poses;
    ARRAY(Row) planes; // normals, with their offsets
    ARRAY(ObstaclePoint) points;
    ARRAY(uint8_t) cells;
    IndexArray signals; // for each obstacle: a stage has found it near, astray or in contact
    IndexArray engaged; // for each block of points: a selected pair has it
    ARRAY(Untangler) untanglers;
    KeyArray tugs;             // of those, in order
    ARRAY(Reaction) reactions; // likewise
    SortedSums sums;

#ifndef DEVICE
    Nodes *store; // of which `nodes` is a copy
    Feedback *feedback;
    Tasks *tasks;          // NULL when the whole group is one task,
    uint32_t worker;       // of this worker
    struct Remote *remote; // while a device has its span; else NULL
    bool failed;           // memory has run out, or the device has a fault
    // The mass that a vertex has moved with in the last substep, which is more than its own where it is stiff.
    float (*moving_mass)(const struct ContactSpace *space, uint32_t node);
    // The third corners of two triangles that have an edge of cloth; the second is NO_INDEX at a rim.
    void (*find_wings)(const ContactLayer *layer, const uint32_t edge[2], uint32_t wings[2]);
    Isa isa;
    DVec3 origin;
    Bounds reach; // the cloth stays inside it through the span

    ARRAY(ContactLayer *) layers;
    ARRAY(Mover) movers; // the first is the world
    Arena arena;         // of this span
    bool two_way;        // any of its cloths is
    bool has_animated;   // of the obstacles that are not dormant
    bool has_engaged;    // points that shift

    KeyArray sunk;
    IndexArray cut; // for each leaf of a chunk's edges, the lanes that cross something
    ARRAY(struct ZoneMember) members;
    ARRAY(FailedPair) impacts; // of the zones with bodies that yield
#endif
} ContactSpace;

static inline GLOBAL const Terms *space_terms(const ContactSpace *space, uint32_t layer, uint32_t other) {
    return &space->terms.items[layer * (space->layer_count + space->obstacles.count) + other];
}

static inline GLOBAL const Terms *space_obstacle_terms(const ContactSpace *space, uint32_t layer,
                                                       uint32_t obstacle) {
    return space_terms(space, layer, space->layer_count + obstacle);
}

// Whether a pair is with an obstacle that its cloth cannot stop.
static inline bool space_is_animated_to(const ContactSpace *space, const FailedPair *pair) {
    return pair->obstacle != NO_INDEX &&
           space_obstacle_terms(space, space->nodes.owner[failed_vertex(&space->nodes, pair)], pair->obstacle)
               ->animated;
}

static inline bool space_meets(const ContactSpace *space, GLOBAL const ContactChunk *chunk, uint32_t obstacle) {
    return !space->obstacles.items[obstacle].dormant &&
           space_obstacle_terms(space, chunk->layer->rank, obstacle)->meets;
}

// How far an obstacle's points may lie off their straight ways, in the last stride or the next.
static inline float space_bulge(const ContactSpace *space, GLOBAL const ContactObstacle *obstacle) {
    float turn =
        vec3_length(row_vector(space->poses.items[obstacle->mover].spin)) * (space->past + space->ahead);
    return obstacle->reach * float_min(turn * turn / 2, 2);
}
