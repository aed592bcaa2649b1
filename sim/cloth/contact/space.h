// The contact of one group of fabrics, with each other and with the obstacles near them.
//
// Time passes in strides, each of some substeps. Pairs of a point and a triangle, or of two edges, are *sought*
// with room to spare, and stay listed until a node strays. For each stride, those that may touch are
// *selected*. In each substep these *respond* with a barrier force and friction. Afterwards all listed pairs
// are *verified* along the straight way from the stride's start to its end, and a stride in which one came too
// near is not kept.
#pragma once

#include "sim/base/sort.h"
#include "sim/cloth/contact/movers.h"
#include "sim/cloth/contact/nodes.h"
#include "sim/cloth/contact/tuning.h"
#include "sim/cloth/skin.h"

// The corners of a pair are a point and then a triangle, or one edge and then the other.
typedef enum PairKind {
    PAIR_POINT,
    PAIR_EDGE,
    PAIR_OBSTACLE_POINT, // one side is an obstacle's
    PAIR_OBSTACLE_EDGE,  // the second side is
    PAIR_SOLID,          // a vertex and a solid; these and the next are not listed
    PAIR_FACE,           // the deepest point of a triangle that a solid has pierced, until that is well out
    PAIR_KINDS
} PairKind;

static inline bool pair_is_of_edges(PairKind kind) { return kind == PAIR_EDGE || kind == PAIR_OBSTACLE_EDGE; }

// Eight listed pairs. Spare lanes repeat the first.
typedef struct PairLanes {
    LaneNodes corners[4];
    Wide gap;
} PairLanes;

typedef struct ListedPairs {
    ARRAY(PairLanes) batches;
    size_t count;
} ListedPairs;

// Eight selected pairs. A spare lane has a gap of minus infinity.
typedef struct ContactLanes {
    LaneNodes corners[4];
    Wide gap, full_gap; // the first is less while the pair recovers
    Wide distance;      // in the last substep
    Wide stiffness;     // likewise
    Wide3 grip;         // the force of friction that holds
    Wide hardness, mass, friction;
    Wide firmness;            // by which the hardness has been raised
    uint32_t slots[4][LANES]; // in the chunk's sums
    // With an obstacle.
    Wide deepest, sense; // the sense is 1 if the first side is the cloth's, and else -1
    Wide3 belt, mean;    // the velocity of its surface; the force of late
    Wide least_scale;    // the barrier is at a distance of 0 while the gap is over this
    Wide weights[2];     // of a face's last two corners
    WideMask yields;
    LaneNodes movers, reactions; // the second are slots too
    uint32_t solid;

    uint32_t count;
    uint64_t keys[LANES];
} ContactLanes;

// What a pair that touches keeps from one stride to the next.
typedef struct ContactMemory {
    uint64_t key;
    Vec3 grip, mean;
    float gap, stiffness, distance, firmness;
    uint32_t kind;
} ContactMemory;

// An edge that passes through a triangle.
typedef struct Crossing {
    uint32_t edge[2], triangle[3];
    uint32_t rank; // of a cloth's edge in its elements
    Vec3 where;    // as edge_crosses gives it
} Crossing;

// A pair that came too near in a stride.
typedef struct FailedPair {
    uint32_t nodes[4];  // with a solid, all are the vertex
    uint32_t obstacle;  // or NO_INDEX
    Vec3 point, normal; // as the stride began: the cloth's nearest point, and the way to it from the obstacle
    Vec3 move;          // of the obstacle's nearest point
    float distance;     // as the stride began, of a listed pair
    bool apart;         // it ended too near, but is proved not to have met
} FailedPair;

static inline uint32_t failed_vertex(const Nodes *nodes, const FailedPair *pair) {
    return pair->nodes[pair->nodes[0] < nodes->cloth_count ? 0 : 3];
}

// Eight rows of another chunk's sums, for a block of this one's vertices.
typedef struct Delivery {
    const Row *rows;
    uint32_t block;
} Delivery;

typedef struct ContactLayer ContactLayer;

// One task's share of a cloth: some vertices, and the edges and triangles whose lowest corner is among them.
typedef struct ContactChunk {
    _Alignas(MEMORY_ALIGNMENT) ContactLayer *layer;
    IndexSpan leaves[ELEMENT_KINDS];
    ListedPairs listed[PAIR_SOLID];
    ARRAY(ContactLanes) contacts[PAIR_KINDS];
    uint32_t open[PAIR_KINDS]
                 [2]; // the batches being filled, counted from 1: of pairs that touch, and of others
    ARRAY(ContactMemory) memories;
    IndexArray table; // finds a memory by its key, counted from 1
    // Its contacts add their forces to `sums`, which has eight rows for each of `blocks`. A block past the last
    // node's is a mover's: it takes a force and a moment.
    IndexArray blocks;
    ARRAY(Row) sums;
    ARRAY(Delivery) deliveries;
    ARRAY(Crossing) crossings;
    ARRAY(FailedPair) too_near; // in the last stride, of those that do not give way
    IndexArray found;
    IndexArray woken;      // dormant obstacles that have come near
    IndexArray swallowing; // round solids with a vertex deep inside

    Bounds box, speeds; // of its vertices' places since the stride began, and of their velocities
    bool strayed, touching;
    bool breached; // an obstacle came too near, and may have passed through
    bool out_of_memory;
    float added_mass;     // the most that its vertices needed in a substep of this stride
    float stretched_mass; // likewise, but for their contacts
    float urgency;        // the fastest closing of a selected pair, in gaps a second
    float overlap;        // the deepest that an obstacle is inside its cloth, over the thickness
} ContactChunk;

// A cloth, as contact sees it.
struct ContactLayer {
    const SceneCloth *source;
    uint32_t index; // in the scene
    uint32_t rank;  // in its group
    uint32_t first, count;
    Elements elements[ELEMENT_KINDS];
    uint32_t (*wings)[2]; // for each edge, the third corners of its triangles; NO_INDEX at a rim
    ContactChunk *chunks;
    uint32_t chunk_count;
    Bounds rest_box;
    float thickness, slack, mean_edge, longest_edge;
    IndexArray held; // its nodes that are
    bool parted;     // while it is untangled: a line of crossings has cut a piece off
};

enum { CHUNK_BLOCKS = 32, CHUNK_VERTICES = CHUNK_BLOCKS * LANES };

typedef enum SolidKind { SOLID_NONE, SOLID_ROUND, SOLID_CYLINDER, SOLID_PLANES } SolidKind;

// A rigid part or a cloth's own collider. A convex one is a solid, which pushes vertices out however deep they
// are; and its elements are the corners and edges, or the axis, that could pass between vertices.
typedef struct ContactObstacle {
    const ScenePart *part;
    const ClothCollider *collider;
    const Skin *skin;
    uint32_t owner; // the layer whose collider it is
    bool worn; // it is the part of a skin that lies in that layer's box at rest; the rest is another obstacle
    uint32_t name, mover;
    bool fixed, animated; // it cannot move; it can, and no fabric can stop it
    bool dormant;         // it has not come near in this span, and has no part in anything but the watch
    bool pierces;         // it is a solid, and cloth is being raised out of it
    float reach;          // of its points, from its mover's centre
    SolidKind solid;
    float inset;     // a solid with no elements is larger by this, and has a gap that much less
    Vec3 base, axis; // of a round solid or a cylinder, as arms
    float length, radius, taper;
    IndexSpan planes;
    Elements elements[ELEMENT_KINDS];
} ContactObstacle;

typedef struct ObstaclePoint {
    Vec3 arm, change; // the second is over the span
    Vec3 outward;     // where it is a corner: the way that it points; else about zero
    Vec3 rest;        // of a skin: where it is at rest, in the frame of its cloth's rest shape
    uint32_t mover;
} ObstaclePoint;

// How a layer meets another, or an obstacle.
typedef struct Terms {
    bool meets, yields;
    float static_friction, dynamic_friction;
    Vec3 belt; // the velocity of the other's surface
} Terms;

// Draws a crossing apart: a damper that wants a weighted sum of five nodes to move along a direction.
typedef struct Untangler {
    uint32_t nodes[5];
    float weights[5];
    Vec3 direction;
    float speed, mass;
} Untangler;

// What a zone goes with: see zones.c.
typedef struct ZoneLead {
    uint32_t rank;
    uint32_t mover; // or NO_INDEX, and then it takes the mean of
    Row move;       // moves, with their weight
    Row momentum;   // with the mass
} ZoneLead;

typedef struct ZoneMember {
    ZoneLead own, zone; // the second is in the zone's lowest vertex
    uint32_t node;
} ZoneMember;

typedef struct ContactSpace {
    Nodes *nodes;
    Feedback *feedback;
    Tasks *tasks;       // NULL when the whole group is one task,
    uint32_t worker;    // of this worker
    uint32_t **slot_of; // for each worker, the place in a chunk's `blocks` of each block, counted from 1
    // The mass that a vertex has moved with in the last substep, which is more than its own where it is stiff.
    float (*moving_mass)(const struct ContactSpace *space, uint32_t node);
    Isa isa;
    DVec3 origin;
    Bounds reach; // the cloth stays inside it through the span

    ARRAY(ContactLayer *) layers;
    ARRAY(ContactChunk *) chunks;
    ARRAY(Mover) movers; // the first is the world
    ARRAY(Row) spins;    // of each mover, with the speed of its fastest point
    ARRAY(ContactObstacle) obstacles;
    ARRAY(ClothPlane) planes;
    ARRAY(ObstaclePoint) points;
    uint32_t first_point; // among the nodes
    ARRAY(Terms) terms;   // for each layer: with each layer, and then with each obstacle
    Arena arena;          // of this span
    bool two_way;         // any of its cloths is
    bool has_animated;    // of the obstacles that are not dormant
    bool has_yielding;
    float burden; // the mass of the bodies that it has lately pushed

    float time, stride, substep; // seconds: into the span, and the lengths of these
    // The listed pairs are all that can touch for `horizon` seconds, of which `age` have passed.
    float horizon, age;
    float ahead;        // the length that the next stride is likely to have
    float past;         // the seconds from the nodes' `start` to their `place`
    Vec3 mean_velocity; // boxes are swept in a frame that has it
    bool tangled;
    bool unproved; // cloth may cross cloth: it did, or has jumped, or touches so that no side can be told

    IndexArray engaged;        // the blocks of moving points that selected pairs have
    ARRAY(Delivery) reactions; // with a mover for a block
    ARRAY(Untangler) untanglers;
    KeyArray sunk;
    ARRAY(ZoneMember) members;
    ARRAY(FailedPair) impacts; // of the zones with bodies that yield
} ContactSpace;

static inline bool obstacle_is_animated_skin(const ContactObstacle *obstacle) {
    return obstacle->skin && obstacle->animated;
}

// An intruder is a part of a skin that the cloth is not worn on, as a hand is to a skirt.
static inline bool obstacle_intrudes(const ContactObstacle *obstacle) {
    return obstacle_is_animated_skin(obstacle) && !obstacle->worn;
}

// The mark of the vertices that an obstacle gives way to. What cloth is worn on stays firm under an intruder.
static inline int obstacle_pinch_mark(const ContactObstacle *obstacle) {
    return obstacle->worn ? NODE_WEDGED : NODE_PINCHED;
}

static inline const Terms *space_terms(const ContactSpace *space, uint32_t layer, uint32_t other) {
    return &space->terms.items[layer * (space->layers.count + space->obstacles.count) + other];
}

static inline const Terms *space_obstacle_terms(const ContactSpace *space, uint32_t layer, uint32_t obstacle) {
    return space_terms(space, layer, (uint32_t)space->layers.count + obstacle);
}

static inline bool space_meets(const ContactSpace *space, const ContactChunk *chunk, uint32_t obstacle) {
    return !space->obstacles.items[obstacle].dormant &&
           space_obstacle_terms(space, chunk->layer->rank, obstacle)->meets;
}

// How far an obstacle's points may lie off their straight ways, in the last stride or the next.
static inline float space_bulge(const ContactSpace *space, const ContactObstacle *obstacle) {
    const Mover *mover = &space->movers.items[obstacle->mover];
    float turn = vec3_length(mover->spin) * (space->past + space->ahead);
    return obstacle->reach * float_min(turn * turn / 2, 2);
}

// The share of the world's step that has passed, at that many seconds into the span.
static inline float space_step_share(const ContactSpace *space, float time) {
    return space->feedback->span.from + time * (float)space->feedback->around->scene->rate;
}

static inline uint32_t chunk_first_node(const ContactChunk *chunk) {
    return chunk->layer->first + chunk->leaves[ELEMENT_POINTS].begin * LANES;
}

static inline size_t chunk_rows(const ContactChunk *chunk) {
    return (size_t)(chunk->leaves[ELEMENT_POINTS].end - chunk->leaves[ELEMENT_POINTS].begin) * LANES;
}

// Beyond the thickness. An outer layer is pinched together with those under it.
static inline float space_pinch_reach(const ContactSpace *space) {
    uint32_t under = count_min((uint32_t)space->layers.count - 1, CONTACT_PINCH_LAYERS);
    return CONTACT_PINCH_REACH + (float)under * space->layers.items[0]->source->layer_distance;
}

typedef void ChunkStage(const ContactSpace *space, ContactChunk *chunk, uint32_t worker);
// Runs a stage on all chunks, side by side.
void space_run(const ContactSpace *space, ChunkStage *stage);

// These return false when memory runs out.
// Poses the movers and the points at the space's time: all, or only those that selected pairs have.
void space_pose(ContactSpace *space, bool all);
// Makes each vertex a set of its own, with a tally of 0.
void space_part_vertices(const ContactSpace *space);
// Takes the nodes' places as their `start`.
void space_mark_start(const ContactSpace *space);
// Sets the elements' boxes, and wakes the dormant obstacles that have come near or are about to.
bool space_look_about(ContactSpace *space);
// Does that, and lists the pairs that may have touched since `start`, or may before the horizon.
bool space_seek(ContactSpace *space);
// Whether the list holds what has passed, and what is ahead. Also sets the chunks' boxes.
bool space_is_listed(ContactSpace *space);
// While it does: wakes obstacles likewise, with the cloth's boxes as they are, and sets `woke` if there were
// any.
bool space_watch(ContactSpace *space, bool *woke);
// Marks what crosses, and sets the untanglers.
bool space_untangle(ContactSpace *space);
// Part of that, for what is inside an obstacle if that is a solid. It uses the vertices' `parents`.
bool space_raise_sunk(ContactSpace *space, uint32_t solid);
// Adds the untanglers' forces to `pushes`, a row for each vertex.
void space_push_apart(const ContactSpace *space, Row *pushes);
bool space_select(ContactSpace *space);
// After a substep: gives the movers what the contacts put on them.
void space_collect_reactions(ContactSpace *space);
// The last resort: what came too near moves as one instead. Sets `moved` if that changed anything.
bool space_bind_zones(ContactSpace *space, bool *moved);
// When it has not: whether a pair that still fails has moved with its zone so closely that it cannot have met.
bool space_zone_keeps_apart(const ContactSpace *space, const FailedPair *pair);
// After the last round of that: gives the zones' members their velocities.
bool space_settle_zones(ContactSpace *space);
void chunk_remember(const ContactSpace *space, ContactChunk *chunk, uint32_t worker);
bool chunk_index_memories(ContactChunk *chunk);
void chunk_free(ContactChunk *chunk);
void space_free(ContactSpace *space);

// Of the kernels, each reads the nodes and writes only its own chunk.
WIDE_DECLARE(void, elements_bound,
             (const ContactSpace *space, Elements *elements, ElementKind kind, IndexSpan leaves, float margin));
WIDE_DECLARE(void, chunk_survey, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, chunk_watch, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, chunk_seek, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, chunk_find_crossings, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
// This one also marks the chunk's own vertices.
WIDE_DECLARE(void, chunk_find_pinches, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, chunk_select, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, chunk_respond, (const ContactSpace *space, ContactChunk *chunk));
WIDE_DECLARE(void, chunk_verify, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));

static inline uint32_t pair_obstacle(const Nodes *nodes, const uint32_t corners[4]) {
    return nodes->owner[corners[corners[0] < nodes->cloth_count ? 3 : 0]];
}

// Whether a pair is left alone because it crosses already, and is being untangled.
static inline bool pair_is_tangled(const Nodes *nodes, PairKind kind, const uint32_t corners[4]) {
    const uint8_t *marks = nodes->marks;
    bool edges = pair_is_of_edges(kind);
    int first = marks[corners[0]] | (edges ? marks[corners[1]] : 0);
    int second = marks[corners[2]] | marks[corners[3]] | (edges ? 0 : marks[corners[1]]);
    if (kind < PAIR_OBSTACLE_POINT) return first & second & NODE_CROSSED;
    bool of_vertex = !edges && corners[0] < nodes->cloth_count;
    if (!of_vertex && (first & second & NODE_PIERCED)) return true;
    int32_t obstacle = (int32_t)pair_obstacle(nodes, corners) + 1, buried = 0;
    for (int k = 0; k < 4; k++)
        if (corners[k] < nodes->cloth_count && abs(nodes->buried[corners[k]]) == obstacle)
            buried = nodes->buried[corners[k]];
    if (!buried || !of_vertex) return buried != 0;
    // A vertex inside a hand still keeps out of the thigh.
    Row base = nodes->place[corners[1]];
    Vec3 normal =
        vec3_cross(row_vector(nodes->place[corners[2]] - base), row_vector(nodes->place[corners[3]] - base));
    return vec3_dot(normal, row_vector(nodes->start[corners[0]] - nodes->start[corners[1]])) * (float)buried >
           0;
}
