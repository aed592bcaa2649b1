// The colliders near one tile of a cloth, rigid parts and its own alike, posed about the cloth's origin.
#pragma once

#include "sim/cloth/skin.h"
#include "sim/geometry/operations.h"

typedef struct ClothSheet ClothSheet;

typedef enum ObstacleShape {
    SHAPE_ROUND, // a sphere or a capsule, whose ends may differ in radius
    SHAPE_CYLINDER,
    SHAPE_PLANES, // a plane, a box or a convex
    SHAPE_TRIANGLES,
} ObstacleShape;

// Posed for the end of the present iteration.
typedef struct Obstacle {
    ObstacleShape shape;
    const Geometry *geometry;      // of a rigid part; or
    const ClothCollider *collider; // the cloth's own,
    const Skin *skin;              // with this if it is a mesh
    const Creases *creases;        // if it is a mesh

    uint32_t body;        // or NO_INDEX
    WorldPose start, end; // of the body over the step
    Pose offset;          // in the body's frame
    bool moves;
    bool fixed; // it never can
    bool thin;  // it could slip between particles

    // The point of its frame that is at the cloth's origin: measuring from there keeps large shapes precise.
    Vec3 anchor;
    Placement before, now; // of the anchor
    Mat3 turn;             // what the iteration adds to an arm from before.position
    float travel;          // about the most that it moves near the cloth
    Bounds bounds;         // through the iteration

    Vec3 base, axis;             // round or cylinder: one end, and the unit way to the other
    float length, radius, taper; // the radius is the base's, and grows by `taper` a metre
    IndexSpan planes;
} Obstacle;

// A collider's triangle, before and after an iteration.
typedef struct ObstacleFacet {
    Vec3 corners[2][3];
    Vec3 normals[2];
    Vec3 duals[2][2]; // their products with an arm from corner 0 are the weights of corners 1 and 2
    Bounds bounds;
} ObstacleFacet;

// A thin collider's axis or one of its edges, before and after an iteration.
typedef struct Rod {
    Vec3 ends[2][2];
    float radii[2];
    Bounds bounds;
    uint32_t patch, obstacle;
} Rod;

typedef struct Obstacles {
    Bounds covered;       // the list is whole for this box
    ARRAY(Obstacle) list; // the moving ones first, so that fixed ones have the last word
    ARRAY(ClothPlane) planes;
    ARRAY(ObstacleFacet) facets;
    ARRAY(Rod) rods; // by patch
    IndexArray found;
    SurfaceTriangleArray triangles;
} Obstacles;

// All return false when memory runs out.
// Lists what may meet the box during this step, and poses it.
bool obstacles_gather(Obstacles *obstacles, const ClothSheet *sheet, Bounds box);
// Poses the moving ones for a new iteration.
void obstacles_move(Obstacles *obstacles, const ClothSheet *sheet);
// Replaces the facets with the obstacle's triangles that may meet the box.
bool obstacles_find_facets(Obstacles *obstacles, const ClothSheet *sheet, const Obstacle *obstacle, Bounds box);
// Adds a thin obstacle's rods that may meet a patch's box.
bool obstacles_find_rods(Obstacles *obstacles, const ClothSheet *sheet, uint32_t index, uint32_t patch,
                         Bounds box);
void obstacles_free(Obstacles *obstacles);

// A box in a turned frame, seen from outside.
static inline Bounds bounds_placed(const Placement *placement, Bounds box) {
    return bounds_moved(box, placement->rotation, placement->position);
}
