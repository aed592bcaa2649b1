// Nodes: the vertices of all fabrics, and after them the points of the obstacles of this span. Each lies about
// the origin of its group.
#pragma once

#include "sim/geometry/box_node.h"

// Four floats that are added and scaled as one. Eight rows load into the lanes in eight loads.
#ifndef DEVICE
typedef float Row __attribute__((vector_size(16), aligned(16), may_alias));
#else
typedef float4 Row;
#endif

static inline Row row_of(Vec3 a, float w) { return (Row){a.x, a.y, a.z, w}; }
static inline Vec3 row_vector(Row row) { return (Vec3){row[0], row[1], row[2]}; }

enum {
    NODE_HELD = 1,
    NODE_CROSSED = 2, // a corner of an edge and a triangle of cloth that cross
    NODE_PIERCED = 4, // the same, where one of them is an obstacle's
    NODE_PINCHED = 8,
    NODE_SUNK = 16,   // inside a solid that has pierced the cloth
    NODE_SHORE = 32,  // beside such a vertex
    NODE_WEDGED = 64, // pinched, and not only by an intruder
};

// Added to the strangeness of a keeper that is a part of a skin which the cloth is not worn on.
#define KEEPER_NOT_WORN 1e3F

// The four floats of a node's traits. An obstacle's are infinite, so a pair's are the least of its corners'.
enum { TRAIT_HARDNESS, TRAIT_MASS, TRAIT_GAP_SHARE, TRAIT_FINENESS };

typedef struct Nodes {
    size_t count, capacity;
    uint32_t cloth_count; // of the vertices; a multiple of LANES, as each cloth's are
    GLOBAL Row *place;    // with an obstacle's radius
    GLOBAL Row *velocity; // with the last substep's stiffness of contact, over the mass
    GLOBAL Row *start;    // the places when the stride began
    GLOBAL Row *listed,
        *drift; // places and velocities when pairs were sought; with how far it may stray from that way
    GLOBAL Row *traits;
    GLOBAL uint32_t *owner; // its layer or obstacle, in its group
    GLOBAL uint32_t *names; // the same from span to span
    GLOBAL uint8_t *marks;
    // Of the vertices alone.
    GLOBAL Row *rest;
    GLOBAL Row *pushes; // forces and stiffness from seams and untanglers, until it takes them
    GLOBAL Row
        *keepers; // of the obstacles that pinch it, the normal and the strangeness of the one that it keeps to
    // One more than the obstacle whose wrong side it is on, negative for the backs of faces; or 0.
    GLOBAL int32_t *buried;
    HOST(uint32_t) parents; // working room, for sets of vertices
    HOST(uint32_t) tallies;
} Nodes;

// Elements have one corner more than their kind.
typedef enum ElementKind { ELEMENT_POINTS, ELEMENT_EDGES, ELEMENT_TRIANGLES, ELEMENT_KINDS } ElementKind;

typedef struct __attribute__((may_alias)) LaneNodes {
    uint32_t at[LANES];
} LaneNodes;

// Eight neighbours to a leaf of the tree. Spare lanes repeat the first.
typedef struct Elements {
    uint32_t leaf_count;
    GLOBAL LaneNodes *corners; // of leaf i from (kind + 1) * i on
    GLOBAL uint8_t *counts;    // the lanes in use
    BoxTree tree;
} Elements;

#ifndef DEVICE

// New nodes are zeroed. False when memory runs out.
bool nodes_resize(Nodes *nodes, size_t count);
// Adds the arrays of the vertices, which are all the nodes so far.
bool nodes_end_cloth(Nodes *nodes);
void nodes_free(Nodes *nodes);

// The lowest vertex of a set. `parents` starts as each vertex itself.
static inline uint32_t nodes_root(uint32_t *parents, uint32_t node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
}

// Whether they were in two sets.
static inline bool nodes_unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = nodes_root(parents, a);
    b = nodes_root(parents, b);
    parents[count_max(a, b)] = count_min(a, b);
    return a != b;
}

// With room for that many leaves, and none yet. False when memory runs out.
bool elements_allocate(Elements *elements, ElementKind kind, uint32_t leaf_count, Arena *arena);
// Appends leaves for the listed items, after putting neighbours together. Item i has its corners from
// (kind + 1) * i on, to each of which `base` is added, and lies at places[i].
void elements_append(Elements *elements, ElementKind kind, uint32_t *items, size_t count,
                     const uint32_t *corners, uint32_t base, const Vec3 *places);

#endif
