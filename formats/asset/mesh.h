// Reads polygon meshes: OBJ, STL, PLY and COLLADA. In the first three, vertices keep the file's order and
// count.
#pragma once

#include "formats/asset/material.h"
#include "sim/math/up.h"

// Cutting ears off a polygon takes the square of its corners, or more.
enum { MESH_LIMIT_CONCAVE_CORNERS = 2048 };

// A run of faces under one of an OBJ file's `g` or `o` names. A name may have several runs.
typedef struct MeshGroup {
    const char *name;
    uint32_t first_face, face_end;
} MeshGroup;

typedef ARRAY(MeshGroup) MeshGroupArray;

typedef struct MeshFile {
    ARRAY(Vec3) vertices;
    IndexArray face_starts; // one more than there are faces: offsets into the corners
    IndexArray corners;
    ARRAY(float) corner_uvs;   // u and v for each corner, NaN on a face without; empty if no face has them
    ARRAY(float) vertex_greys; // each vertex colour's brightest channel; empty unless every vertex has one
    IndexArray lines; // the two vertices of each piece of an OBJ file's `l` lines; they may be past the last
    MeshGroupArray groups;
    MeshGroupArray objects; // each `o` by its whole name, or in a file with none each `g`

    ARRAY(Vec3) corner_normals; // of any length, and zero where there is none; or empty
    IndexArray face_materials;  // NO_INDEX on a face without; empty if no face has one
    const SourceMaterial *materials;
    uint32_t material_count;
    // An OBJ file only names its materials, and the MTL files that define them.
    SourceMaterial *own_materials;
    ARRAY(const char *) libraries;
    const char *lacking; // for the caller: which of those it could not read
    bool has_up;         // whether the file says which axis that is
    UpAxis up;
    Arena arena;
} MeshFile;

// The path's ending tells the format. The bytes may be decoded in place. A file may have no faces.
// Call mesh_free whatever it returns.
bool mesh_read(MeshFile *mesh, Bytes *bytes, const char *path, Error *error);
void mesh_free(MeshFile *mesh);

static inline uint32_t mesh_face_count(const MeshFile *mesh) { return (uint32_t)mesh->face_starts.count - 1; }

typedef ARRAY(Triangle) TriangleArray;

// Appends triangles that cover each face, concave ones too.
bool mesh_triangulate(const MeshFile *mesh, TriangleArray *triangles, Error *error);

// Some runs of faces, with the vertices that they use in the whole's order. The part has no groups until they
// are picked too, and lasts no longer than the whole. Call mesh_free whatever it returns.
bool mesh_pick(const MeshFile *whole, const MeshGroup *runs, size_t count, MeshFile *part, Error *error);
bool mesh_pick_groups(const MeshFile *whole, const MeshGroup *runs, size_t count, MeshFile *part);

// Refuses what is unsound in a mesh that has been filled in, and empties the arrays that say nothing.
bool mesh_check(MeshFile *mesh, Error *error);

// The reader of each format, for mesh_read. Each adds corners, and then closes the face.
bool mesh_read_obj(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_read_stl(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_read_ply(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_read_collada(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_close_face(MeshFile *mesh, Error *error);
