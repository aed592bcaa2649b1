// Turns shapes into triangles with normals, for exports and pictures.
#pragma once

#include "sim/geometry/geometry.h"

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
// Sets smooth normals from the present positions. `twins`, which may be NULL, gives for each vertex
// the first that shares its normal.
void tessellate_smooth_normals(Tessellation *mesh, const uint32_t *twins);
Bounds tessellation_bounds(const Tessellation *mesh);
void tessellation_free(Tessellation *tessellation);

// For those who make one.
#define TESSELLATION_UP ((Vec3){0, 1, 0})
// Empties the mesh and makes room, so that adding to it cannot fail. False when memory runs out.
bool tessellation_start(Tessellation *mesh, size_t vertices, size_t triangles);
uint32_t tessellation_add_vertex(Tessellation *mesh, Vec3 position, Vec3 normal);
void tessellation_add_triangle(Tessellation *mesh, uint32_t a, uint32_t b, uint32_t c);
// `u`, `v` and the normal are right-handed.
void tessellation_add_rectangle(Tessellation *mesh, Vec3 center, Vec3 u, Vec3 v, Vec3 normal);
// Twice the area, along the normal.
Vec3 tessellation_area(const Vec3 *positions, Triangle triangle);
