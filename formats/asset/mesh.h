// Reads polygon meshes: OBJ, STL and PLY. Vertices keep the file's order and count.
#pragma once

#include "formats/asset/bytes.h"
#include "sim/geometry/geometry.h"

// Cutting ears off a polygon takes the square of its corners, or more.
enum { MESH_LIMIT_CONCAVE_CORNERS = 2048 };

// A run of faces under one of an OBJ file's `g` or `o` names. A name may have several runs.
typedef struct MeshGroup {
    const char *name;
    uint32_t first_face, face_end;
} MeshGroup;

typedef struct MeshFile {
    ARRAY(Vec3) vertices;
    IndexArray face_starts; // one more than there are faces: offsets into the corners
    IndexArray corners;
    ARRAY(float) corner_uvs;   // u and v for each corner, NaN on a face without; empty if no face has them
    ARRAY(float) vertex_greys; // each vertex colour's brightest channel; empty unless every vertex has one
    ARRAY(MeshGroup) groups;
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

// The reader of each format, for mesh_read. Each adds corners, and then closes the face.
bool mesh_read_obj(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_read_stl(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_read_ply(MeshFile *mesh, Bytes *bytes, Error *error);
bool mesh_close_face(MeshFile *mesh, Error *error);
