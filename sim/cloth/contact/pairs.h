// Pairs of elements, as they are listed, selected and remembered, and as they fail.
#pragma once

#include "sim/cloth/contact/nodes.h"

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
// The corners that its force acts on.
static inline int pair_corner_count(PairKind kind) {
    return kind == PAIR_SOLID ? 1 : kind == PAIR_FACE ? 3 : 4;
}

// Eight listed pairs. Spare lanes repeat the first.
typedef struct PairLanes {
    LaneNodes corners[4];
    Lanes gap;
} PairLanes;

// Eight selected pairs. A spare lane has a gap of minus infinity.
typedef struct ContactLanes {
    LaneNodes corners[4];
    Lanes gap, full_gap; // the first is less while the pair recovers
    Lanes distance;      // in the last substep
    Lanes stiffness;     // likewise
    Lanes3 grip;         // the force of friction that holds
    Lanes hardness, mass, friction;
    Lanes firmness;     // by which the hardness has been raised
    LaneNodes slots[4]; // where its corners' forces go: see sums_wide.h
    // With an obstacle.
    Lanes deepest, sense; // the sense is 1 if the first side is the cloth's, and else -1
    Lanes3 belt, mean;    // the velocity of its surface; the force of late
    Lanes least_scale;    // the barrier is at a distance of 0 while the gap is over this
    Lanes weights[2];     // of a face's last two corners
    LaneInts yields;
    LaneNodes poses;     // the first Row of its mover's
    LaneNodes reactions; // among the chunk's, if it yields
    uint32_t solid;
} ContactLanes;

// These two count lanes.
typedef ARRAY(PairLanes) ListedPairs;
typedef ARRAY(ContactLanes) Contacts;

// What a pair that touches keeps from one stride to the next.
typedef struct ContactMemory {
    uint64_t key; // see pair_key
    Vec3 grip, mean;
    float gap, stiffness, distance, firmness;
} ContactMemory;

// What a contact puts on a body that yields.
typedef struct Reaction {
    Row force;  // with the stiffness
    Row moment; // with the stiffness times the arm squared
    uint32_t mover;
} Reaction;

// An edge that passes through a triangle.
typedef struct Crossing {
    uint32_t edge[2], triangle[3];
    uint32_t rank; // of a cloth's edge in its elements
    Vec3 where;    // as edge_crosses gives it
} Crossing;

enum { UNTANGLER_NODES = 5 };

// Draws a crossing apart: a damper that wants a weighted sum of five nodes to move along a direction.
typedef struct Untangler {
    uint32_t nodes[UNTANGLER_NODES];
    float weights[UNTANGLER_NODES];
    Vec3 direction;
    float speed, mass;
    // If it pushes a body that yields: among the space's reactions; the corner that tells it; and 1 if the
    // cloth has the edge, or else -1.
    uint32_t reaction, teller;
    float sense;
} Untangler;

// The cloth's side of one that has a body on the other.
static inline Vec3 untangler_point(const Nodes *nodes, GLOBAL const Untangler *untangler) {
    Vec3 point = {0};
    for (int k = 0; k < UNTANGLER_NODES; k++)
        if (untangler->nodes[k] < nodes->cloth_count)
            point = vec3_add_scaled(point, row_vector(nodes->place[untangler->nodes[k]]),
                                    untangler->sense * untangler->weights[k]);
    return point;
}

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

static inline uint32_t pair_obstacle(const Nodes *nodes, const uint32_t corners[4]) {
    return nodes->owner[corners[corners[0] < nodes->cloth_count ? 3 : 0]];
}

// Whether a pair is left alone because it crosses already, and is being untangled.
static inline bool pair_is_tangled(const Nodes *nodes, PairKind kind, const uint32_t corners[4]) {
    GLOBAL const uint8_t *marks = nodes->marks;
    bool edges = pair_is_of_edges(kind);
    int first = marks[corners[0]] | (edges ? marks[corners[1]] : 0);
    int second = marks[corners[2]] | marks[corners[3]] | (edges ? 0 : marks[corners[1]]);
    if (kind < PAIR_OBSTACLE_POINT) return first & second & NODE_CROSSED;
    bool of_vertex = !edges && corners[0] < nodes->cloth_count;
    if (!of_vertex && (first & second & NODE_PIERCED)) return true;
    int32_t obstacle = (int32_t)pair_obstacle(nodes, corners) + 1, buried = 0;
    for (int k = 0; k < 4; k++)
        if (corners[k] < nodes->cloth_count && (int32_t)abs(nodes->buried[corners[k]]) == obstacle)
            buried = nodes->buried[corners[k]];
    if (!buried || !of_vertex) return buried != 0;
    // A vertex inside a hand still keeps out of the thigh.
    Row base = nodes->place[corners[1]];
    Vec3 normal =
        vec3_cross(row_vector(nodes->place[corners[2]] - base), row_vector(nodes->place[corners[3]] - base));
    return vec3_dot(normal, row_vector(nodes->start[corners[0]] - nodes->start[corners[1]])) * (float)buried >
           0;
}
