// Turns shapes and cloth into triangles with normals, for exports and pictures.
#pragma once

#include "sim/scene.h"

// Starts zeroed. Triangles are counter-clockwise seen from outside; a sharp edge has separate vertices.
typedef struct Tessellation {
    ARRAY(Vec3) positions, normals;
    ARRAY(Triangle) triangles;
} Tessellation;

typedef struct TessellateOptions {
    uint32_t segments; // around a round shape; 0 for the default, 32
    Vec3 plane_center; // a plane becomes a square about the point under this one, in its own frame
    float plane_half_size;
} TessellateOptions;

// Replaces the content, in the geometry's own frame. False when memory runs out.
bool tessellate_geometry(Tessellation *result, const Geometry *geometry, TessellateOptions options);
// A cloth's rest shape, with its vertices in their order and its faces split into fans.
bool tessellate_surface(Tessellation *result, const ClothSurface *surface);
// Sets smooth normals from the present positions. `twins`, which may be NULL, comes from the function below.
void tessellate_smooth_normals(Tessellation *mesh, const uint32_t *twins);
// For each vertex the first one at the same place, so that a seam is shaded smoothly. For free(), or NULL.
uint32_t *tessellate_find_twins(const Vec3 *vertices, uint32_t count);
Bounds tessellation_bounds(const Tessellation *mesh);
void tessellation_free(Tessellation *tessellation);
