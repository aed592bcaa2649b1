// Turns polygons into the form that is drawn: triangles in a run for each material, and one normal and one UV
// for each vertex.
#pragma once

#include "formats/asset/mesh.h"

// `size` bytes of `values` go with each corner. A vertex whose corners differ in them is split: it stays for
// one kind, and is added at the end for each other. `sources` gets the vertex that each came from. False, here
// and below, when memory runs out.
bool look_split_corners(uint32_t *corners, uint32_t corner_count, uint32_t vertex_count, const void *values,
                        size_t size, IndexArray *sources);

typedef ARRAY(LookSlot) SlotArray;

// Each face has its triangles in a row. `face_materials` may be NULL.
bool look_sort_triangles(Triangle *triangles, const uint32_t *face_starts, const uint32_t *face_materials,
                         uint32_t face_count, SlotArray *slots);

// Where the file has no normals, faces are flat; or else smooth, so that no vertex is split for them.
typedef struct LookOptions {
    const uint32_t *face_materials;
    Vec3 scale;
    bool flat;
} LookOptions;

// Its arrays are in the arena.
bool look_from_mesh(LookMesh *look, const MeshFile *mesh, LookOptions options, Arena *arena, Error *error);
