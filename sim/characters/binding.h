// Ties points to a skin.
#pragma once

#include "sim/scene.h"

// A character at one time, in its own frame.
typedef struct Figure {
    const Rig *rig;
    const LookMesh *mesh;
    RigPose pose;
    Vec3 *vertices;
} Figure;

// With weights of its own, a point is skinned as a vertex is. Otherwise it keeps its offset from a point of a
// triangle: the bones there turn the offset, but do not shorten it.
typedef struct Binding {
    Triangle triangle;
    Vec3 shares; // of the triangle's corners
    const RigWeight *weights;
    uint32_t weight_count;
    Vec3 offset; // or the point itself; before the bones move it
    float distance;
} Binding;

// The surface that cloth meets: with seams closed, facing outwards, and with no triangle that lacks an area.
// It has the figure's vertices, and a tree. False, here and below, when memory runs out.
bool binding_make_surface(Mesh *surface, const Figure *rest, Arena *arena);
// `found` is scratch memory.
bool binding_to_nearest(Binding *binding, const Figure *rest, const Mesh *surface, Vec3 point, Isa isa,
                        IndexArray *found);
Binding binding_to_bones(const Figure *rest, const RigWeight *weights, uint32_t count, Vec3 point);
Vec3 binding_place(const Binding *binding, const Figure *figure);
