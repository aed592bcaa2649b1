// How sharply a collider's mesh bends at each edge. The sharp ones are those that could slip between particles.
#pragma once

#include "sim/geometry/geometry.h"

typedef struct Creases {
    // Of curvature, across the edge from corner k of triangle t at [3 t + k]: 0 at a rim or a corner, and
    // infinite where the mesh is flat or another triangle stands for the edge.
    const float *radii;
    float smallest;
} Creases;

// False when memory runs out.
bool creases_find(Creases *creases, const Mesh *mesh, Arena *arena);
