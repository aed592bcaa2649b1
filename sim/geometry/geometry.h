// The shapes of rigid parts, each constant and in its own frame, in metres. An arena owns what they point to.
// Each kind has a file in shapes/; operations.h lists what it provides.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/geometry/box_tree.h"
#include "sim/math/isa.h"
#include "sim/math/vector.h"

typedef enum GeometryKind {
    GEOMETRY_SPHERE,
    GEOMETRY_CAPSULE,
    GEOMETRY_BOX,
    GEOMETRY_CYLINDER,
    GEOMETRY_CONVEX,
    GEOMETRY_PLANE, // the normal is +Y, and all below is solid
    GEOMETRY_MESH,
    GEOMETRY_HEIGHTFIELD,
    GEOMETRY_KIND_COUNT,
} GeometryKind;

// Corners are counter-clockwise seen from outside.
typedef struct Triangle {
    uint32_t corners[3];
} Triangle;

typedef struct HullFace {
    Vec3 normal;
    float offset;          // dot(normal, point) for the points of the face
    uint32_t first, count; // in Hull.corners, counter-clockwise seen from outside
} HullFace;

// Seen from outside, the left face has the edge among its own, running from start to end.
typedef struct HullEdge {
    uint32_t start, end, left, right;
} HullEdge;

// Eight edges: their ends, and the normals of their faces.
typedef struct HullEdgeBlock {
    Wide3 start, end, left, right;
} HullEdgeBlock;

typedef struct Hull {
    uint32_t vertex_count, face_count, corner_count, edge_count;
    uint32_t most_corners; // of one face
    const Vec3 *vertices;
    const HullFace *faces;
    const uint32_t *corners;
    HullEdge *edges;
    // The edges at vertex v are spokes[spoke_starts[v]] up to spokes[spoke_starts[v + 1]].
    const uint32_t *spoke_starts, *spokes;
    Vec3 center;        // of the volume
    float inner_radius; // of the largest ball about the centre

    // The same again, eight to a block. The last item fills the last block.
    Wide3 *vertex_blocks;
    Wide4 *face_blocks; // the normal and the offset
    HullEdgeBlock *edge_blocks;
} Hull;

static inline uint32_t geometry_blocks(uint32_t count) { return (count + LANES - 1) / LANES; }

enum { MESH_LOOSE_WING = 2 };

// How far the normals of all the triangles at a triangle's corners lean from its own. It can push in no other
// direction. Distances between unit vectors are chords, which go up to MESH_ANY_WAY.
typedef struct MeshLean {
    float across[3]; // the largest sine across each edge
    float chord;
} MeshLean;
#define MESH_ANY_WAY 2.0F

// A source for geometry_mesh needs only the first four fields.
typedef struct Mesh {
    uint32_t vertex_count, triangle_count;
    const Vec3 *vertices;
    const Triangle *triangles;
    bool closed; // it bounds a volume, and so may be dynamic

    float triangle_width; // the root of twice their mean area
    BoxTree tree;         // over the triangles
    // Three a triangle, for the edge from each corner to the next: the direction in which the surface goes on
    // beyond it, square to the edge. Its length is 1, or MESH_LOOSE_WING if the two triangles do not share the
    // edge's vertices, or 0 where the surface ends.
    const Vec3 *wings;
    // The triangles at vertex v are fans[fan_starts[v]] up to fans[fan_starts[v + 1]].
    const uint32_t *fan_starts, *fans;
    const MeshLean *leans;
    // For each lane of each node, an axis and the chord within which all that is under it can push. In an open
    // mesh, that may be the opposite way.
    const Wide4 *cones;
} Mesh;

// Samples on a grid centred on the origin. Row 0 is at -z and column 0 at -x. A cell is split from its +x -z
// corner to its -x +z corner.
typedef struct Heightfield {
    uint32_t columns, rows; // of samples; there is one cell fewer each way
    float size_x, size_z;
    const float *heights;     // row by row
    const uint8_t *holes;     // one a cell, not 0 for a hole; or NULL
    const uint8_t *materials; // one a cell, an index into the part's cell_materials; or NULL
} Heightfield;

// A block of a heightfield's cells; the ends are one past the last.
typedef struct CellRange {
    uint32_t column, column_end, row, row_end;
} CellRange;

typedef struct Geometry {
    GeometryKind kind;
    float radius;      // sphere, capsule, cylinder
    float half_length; // capsule (to a cap's centre), cylinder; along Y
    Vec3 half_size;    // box
    const Hull *hull;
    const Mesh *mesh;
    const Heightfield *heightfield;

    Bounds bounds;   // a plane's reach GEOMETRY_PLANE_REACH
    float reach;     // no point is further from the origin
    float thickness; // half the width at its thinnest; 0 for a surface with no inside
} Geometry;

// Stands for "without end" where an infinity would turn into NaN.
#define GEOMETRY_PLANE_REACH 1e15F

typedef struct MassProperties {
    float mass;
    Vec3 center;
    Mat3 inertia; // about the centre
} MassProperties;

Geometry geometry_sphere(float radius);
Geometry geometry_capsule(float radius, float half_length);
Geometry geometry_box(Vec3 half_size);
Geometry geometry_cylinder(float radius, float half_length);
Geometry geometry_plane(void);

// These fail with the cause alone ("the points lie in one plane"); the caller adds the place.
// The first two copy their input. A heightfield's arrays are used in place, and must live as long as the arena.
bool geometry_convex(Geometry *geometry, const Vec3 *points, size_t count, Arena *arena, Error *error);
// Welds equal vertices, drops degenerate triangles, counting them in `dropped`, and sorts what is left by
// place.
bool geometry_mesh(Geometry *geometry, Mesh source, uint32_t *dropped, Arena *arena, Error *error);
bool geometry_heightfield(Geometry *geometry, Heightfield source, Arena *arena, Error *error);

// Zero for a plane, a heightfield or an open mesh.
MassProperties geometry_mass(const Geometry *geometry, float density);
// Adds a part, placed by `pose`, to a sum that starts zeroed.
MassProperties geometry_mass_add(MassProperties sum, MassProperties part, Pose pose);
// The inertia of a point mass about a place `d` away from it.
Mat3 geometry_point_inertia(float mass, Vec3 d);

// Beyond this many vertices, a hull's tight box costs more than the pairs that it spares.
enum { GEOMETRY_TIGHT_VERTICES = 64 };
// The box about the geometry's origin once it is turned.
Bounds geometry_bounds(const Geometry *geometry, Quat orientation);
// The point of a sphere, capsule, box, cylinder or convex that lies furthest along `direction`.
Vec3 geometry_support(const Geometry *geometry, Vec3 direction);
// Moves a point round the curved surface of a sphere, capsule or cylinder at `pose`, until it faces a unit
// direction as well as it can. On any other shape it stays.
Vec3 geometry_roll(const Geometry *geometry, Pose pose, Vec3 point, Vec3 direction);

// A triangle of a mesh or heightfield, in the geometry's frame.
typedef struct SurfaceTriangle {
    Vec3 corners[3];
    uint32_t index; // in a heightfield, twice the cell's, plus 1 for the half at +x +z
} SurfaceTriangle;

typedef ARRAY(SurfaceTriangle) SurfaceTriangleArray;

// Appends every triangle of a mesh or heightfield that may meet `box`, in an order fixed by the geometry and
// the box. Holes are left out. False when memory runs out.
bool geometry_triangles(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found);

// The cells that lie under or over a box, which is given about `origin`.
CellRange heightfield_cells(const Heightfield *field, DVec3 origin, Bounds box);
