// What cloth meets beside cloth, as kernels see it.
#pragma once

#include "sim/cloth/contact/nodes.h"
#include "sim/cloth/placement.h"

// A Mover, as it is in this substep.
typedef struct MoverPose {
    Row spin; // with the speed of its fastest point
    Placement now, before;
    Vec3 velocity;
    float crowding;
    bool moves, near_pins;
} MoverPose;

enum { POSE_ROWS = sizeof(MoverPose) / sizeof(Row) };

static inline Vec3 pose_velocity_at(GLOBAL const MoverPose *pose, Vec3 point) {
    return vec3_add(pose->velocity, vec3_cross(row_vector(pose->spin), vec3_sub(point, pose->now.position)));
}

typedef enum SolidKind { SOLID_NONE, SOLID_ROUND, SOLID_CYLINDER, SOLID_PLANES } SolidKind;

// The materials of those cells of a heightfield that are within reach.
typedef struct CellMap {
    Row axes[2];        // a place's column and row are its products with these, plus their fourth numbers
    uint32_t counts[2]; // of columns and rows; 0 without a map
    uint32_t first;     // among the space's cells
    uint32_t terms;     // the first of those that it has for each value in a cell, and then for each layer
} CellMap;

// A rigid part or a cloth's own collider. A convex one is a solid, which pushes vertices out however deep they
// are; and its elements are the corners and edges, or the axis, that could pass between vertices.
typedef struct ContactObstacle {
    HOST(const struct ScenePart) part;
    HOST(const struct ClothCollider) collider;
    HOST(const struct Skin) skin;
    HOST(Elements) elements; // of each kind
    uint32_t owner;          // the layer whose collider it is
    bool worn; // it is the part of a skin that lies in that layer's box at rest; the rest is another obstacle
    uint32_t name, mover;
    bool fixed, animated; // it cannot move; it can, and no fabric can stop it
    bool shifts;          // its points may move in this span
    bool dormant;         // it has not come near in this span, and has no part in anything but the watch
    bool pierces;         // it is a solid, and cloth is being raised out of it
    float reach;          // of its points, from its mover's centre
    SolidKind solid;
    float inset;     // a solid with no elements is larger by this, and has a gap that much less
    Vec3 base, axis; // of a round solid or a cylinder, as arms
    float length, radius, taper;
    IndexSpan planes, nodes;
    CellMap map;
} ContactObstacle;

// One task's share of an obstacle.
typedef struct ObstacleChunk {
    uint32_t obstacle;
    IndexSpan nodes, leaves[ELEMENT_KINDS];
} ObstacleChunk;

typedef struct ObstaclePoint {
    Vec3 arm, change; // the second is over the span
    Vec3 outward;     // where it is a corner: the way that it points; else about zero
    Vec3 rest;        // of a skin: where it is at rest, in the frame of its cloth's rest shape
    uint32_t mover;
} ObstaclePoint;

// How a layer meets another, or an obstacle.
typedef struct Terms {
    bool meets, yields;
    bool animated; // the obstacle is; or it is dynamic, and only other layers can push it
    float static_friction, dynamic_friction;
    Vec3 belt; // the velocity of the other's surface
} Terms;

static inline bool obstacle_is_animated_skin(GLOBAL const ContactObstacle *obstacle) {
    return obstacle->skin && obstacle->animated;
}

// An intruder is a part of a skin that the cloth is not worn on, as a hand is to a skirt.
static inline bool obstacle_intrudes(GLOBAL const ContactObstacle *obstacle) {
    return obstacle_is_animated_skin(obstacle) && !obstacle->worn;
}

// The mark of the vertices that an obstacle gives way to. What cloth is worn on stays firm under an intruder.
static inline int obstacle_pinch_mark(GLOBAL const ContactObstacle *obstacle) {
    return obstacle->worn ? NODE_WEDGED : NODE_PINCHED;
}
