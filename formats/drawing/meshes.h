// The meshes that exports, pictures and pages draw: those of bodies, of cloth and of characters.
#pragma once

#include "formats/asset/look.h"
#include "sim/geometry/tessellation.h"
#include "sim/scene.h"

// One of a body's looks or, if it has none, one of its parts.
typedef struct DrawnPart {
    const Geometry *geometry; // NULL for a look
    const LookMesh *look;
    uint32_t shape; // among the scene's geometries and then its look meshes
    uint32_t color;
    Pose pose;
} DrawnPart;

static inline uint32_t drawn_part_count(const SceneBody *body) {
    return body->look_count ? body->look_count : body->part_count;
}

static inline size_t drawn_shape_count(const Scene *scene) {
    return scene->geometries.count + scene->look_meshes.count;
}

DrawnPart drawn_part(const Scene *scene, const SceneBody *body, uint32_t index);

// Starts zeroed.
typedef struct DrawnMesh {
    Tessellation shape;
    ARRAY(Uv) uvs; // or empty
    SlotArray slots;
    // Of a mesh that deforms. For each vertex: the one whose place it has, and the first whose normal it has.
    IndexArray sources;
    uint32_t *twins;
} DrawnMesh;

// Each replaces the content, and is false when memory runs out.
bool drawn_mesh_of_part(DrawnMesh *mesh, DrawnPart part, TessellateOptions options);
// At rest, with its faces split into fans. Its vertices are in their order, and copies for the seams of its UVs
// follow them.
bool drawn_mesh_of_cloth(DrawnMesh *mesh, const ClothSurface *surface);
// As it is before any bone moves it.
bool drawn_mesh_of_character(DrawnMesh *mesh, const LookMesh *look);
void drawn_mesh_free(DrawnMesh *mesh);

// A cloth's rest shape, with its vertices in their order and its faces split into fans.
bool tessellate_surface(Tessellation *result, const ClothSurface *surface);
// For each vertex the first one at the same place, so that a seam is shaded smoothly. For free(), or NULL.
uint32_t *tessellate_find_twins(const Vec3 *vertices, uint32_t count);
