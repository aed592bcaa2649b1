// What a group of fabrics meets in one span.
#pragma once

#include "sim/cloth/contact/stages.h"

// While its group is being formed: the index of a body's mover, or NO_INDEX.
uint32_t space_find_mover(const ContactSpace *space, uint32_t body);

// The rest return false when memory runs out.
// The index of a body's mover, which is added if need be; or NO_INDEX. The world's is 0.
uint32_t space_mover(ContactSpace *space, uint32_t body);
// Whether a cloth meets a rigid part.
bool layer_meets_part(const Scene *scene, const ContactLayer *layer, const ScenePart *part);
// Adds a rigid part, or one of a layer's own colliders, without its shape.
bool space_add_part(ContactSpace *space, uint32_t part);
bool space_add_collider(ContactSpace *space, const ContactLayer *layer, uint32_t collider, const Skin *skin);
// After the last: finds the terms, and the obstacles' solids and elements within the space's reach.
bool space_shape_obstacles(ContactSpace *space);

// A triangle of an obstacle: its corners as arms at the span's start, what the span adds to them, and so on as
// in ObstaclePoint.
typedef struct SoupTriangle {
    Vec3 arms[3], changes[3], rests[3];
    uint32_t names[3];
} SoupTriangle;

typedef ARRAY(SoupTriangle) Soup;

// Adds an obstacle's points to the nodes, with `radii` unless that is NULL. Spare ones fill the block.
bool space_add_points(ContactSpace *space, uint32_t obstacle, const ObstaclePoint *points,
                      const uint32_t *names, const float *radii, uint32_t count);
// Welds the triangles, and makes the obstacle's elements of them.
bool space_add_soup(ContactSpace *space, uint32_t obstacle, const Soup *soup);
