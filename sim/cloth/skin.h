// A mesh that one cloth alone meets, and that may deform: its triangles through a step, and a tree of them.
#pragma once

#include "sim/cloth/points.h"
#include "sim/cloth/surroundings.h"

typedef struct Skin {
    const ClothCollider *collider;
    Vec3 *start, *end; // the vertices, in the collider's frame
    float travel;      // the longest way of any of them
    BoxTree tree;      // of the triangles; each box covers the whole step
    Creases creases;
} Skin;

// False when memory runs out.
bool skin_create(Skin *skin, const ClothCollider *collider, double rate, Arena *arena);
void skin_move(Skin *skin, uint32_t step, double rate);
