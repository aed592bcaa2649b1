// Barber, Dobkin and Huhdanpaa 1996, "The Quickhull algorithm for convex hulls". A face is seen only from
// strictly above its plane, so no triangle is ever degenerate.
#include "sim/geometry/quickhull.h"

// A difference has 26 bits with its sign, a normal 52, and a height 79.
__extension__ typedef __int128 PlaneHeight;

typedef struct LatticePlane {
    LatticePoint origin;
    int64_t x, y, z; // the normal
} LatticePlane;

typedef struct OpenFace {
    Triangle triangle;
    uint32_t neighbours[3]; // across the edge from each corner to the next
    uint32_t outside;       // the first of the points that wait above it, or NO_INDEX
    bool buried;
    LatticePlane plane;
} OpenFace;

typedef struct Quickhull {
    const LatticePoint *points;
    ARRAY(OpenFace) faces;
    IndexArray seen;        // the faces that the newest vertex has buried
    uint32_t *next_outside; // for each point that waits
    uint32_t *cone_from;    // for each vertex of the horizon, the new face whose base starts there
} Quickhull;

static LatticePlane plane_through(LatticePoint a, LatticePoint b, LatticePoint c) {
    int64_t ux = b.x - a.x, uy = b.y - a.y, uz = b.z - a.z, vx = c.x - a.x, vy = c.y - a.y, vz = c.z - a.z;
    return (LatticePlane){a, uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx};
}

static PlaneHeight height_above(const LatticePlane *plane, LatticePoint point) {
    return (PlaneHeight)plane->x * (point.x - plane->origin.x) +
           (PlaneHeight)plane->y * (point.y - plane->origin.y) +
           (PlaneHeight)plane->z * (point.z - plane->origin.z);
}

bool lattice_is_coplanar(LatticePoint a, LatticePoint b, LatticePoint c, LatticePoint d) {
    LatticePlane plane = plane_through(a, b, c);
    return height_above(&plane, d) == 0;
}

static bool add_face(Quickhull *hull, Triangle triangle, const uint32_t neighbours[3]) {
    const uint32_t *corners = triangle.corners;
    LatticePlane plane =
        plane_through(hull->points[corners[0]], hull->points[corners[1]], hull->points[corners[2]]);
    return ARRAY_PUSH(
        hull->faces,
        (OpenFace){triangle, {neighbours[0], neighbours[1], neighbours[2]}, NO_INDEX, false, plane});
}

// Leaves the point with the first face from `first` on that it is above. With none it is inside for good.
static void assign_point(Quickhull *hull, uint32_t point, size_t first) {
    for (OpenFace *face = hull->faces.items + first; face < hull->faces.items + hull->faces.count; face++) {
        if (height_above(&face->plane, hull->points[point]) <= 0) continue;
        hull->next_outside[point] = face->outside;
        face->outside = point;
        return;
    }
}

static uint32_t highest_point(const Quickhull *hull, const OpenFace *face) {
    uint32_t highest = NO_INDEX;
    PlaneHeight most = 0;
    for (uint32_t point = face->outside; point != NO_INDEX; point = hull->next_outside[point]) {
        PlaneHeight height = height_above(&face->plane, hull->points[point]);
        if (height <= most) continue;
        most = height;
        highest = point;
    }
    return highest;
}

// Buries the neighbour if the apex sees it. If not, their edge is on the horizon, and gets a face of the cone.
static bool cross_edge(Quickhull *hull, uint32_t face, int edge, uint32_t apex) {
    const OpenFace *from = &hull->faces.items[face];
    uint32_t beyond = from->neighbours[edge], added = (uint32_t)hull->faces.count;
    OpenFace *other = &hull->faces.items[beyond];
    if (other->buried) return true;
    other->buried = height_above(&other->plane, hull->points[apex]) > 0;
    if (other->buried) return ARRAY_PUSH(hull->seen, beyond);
    uint32_t start = from->triangle.corners[edge], end = from->triangle.corners[(edge + 1) % 3];
    for (int i = 0; i < 3; i++)
        if (other->triangle.corners[i] == end) other->neighbours[i] = added;
    hull->cone_from[start] = added;
    return add_face(hull, (Triangle){{start, end, apex}}, (const uint32_t[]){beyond, NO_INDEX, NO_INDEX});
}

// Replaces the faces that the highest point above this one sees by a cone from it to their horizon.
static bool raise_face(Quickhull *hull, uint32_t face) {
    uint32_t apex = highest_point(hull, &hull->faces.items[face]), cone = (uint32_t)hull->faces.count;
    hull->faces.items[face].buried = true;
    hull->seen.count = 0;
    if (!ARRAY_PUSH(hull->seen, face)) return false;
    for (size_t i = 0; i < hull->seen.count; i++)
        for (int edge = 0; edge < 3; edge++)
            if (!cross_edge(hull, hull->seen.items[i], edge, apex)) return false;
    OpenFace *faces = hull->faces.items;
    for (uint32_t i = cone; i < hull->faces.count; i++) {
        faces[i].neighbours[1] = hull->cone_from[faces[i].triangle.corners[1]];
        faces[faces[i].neighbours[1]].neighbours[2] = i;
    }
    for (size_t i = 0; i < hull->seen.count; i++)
        for (uint32_t point = faces[hull->seen.items[i]].outside, next; point != NO_INDEX; point = next) {
            next = hull->next_outside[point];
            assign_point(hull, point, cone);
        }
    return true;
}

// A tetrahedron on the first and the last point, with its fourth corner below the other three. False if there
// is none.
static bool find_tetrahedron(const LatticePoint *points, uint32_t count, uint32_t corners[4]) {
    LatticePlane base = {0};
    int64_t widest = 0;
    PlaneHeight highest = 0;
    corners[0] = 0;
    corners[1] = count - 1;
    for (uint32_t i = 0; i < count; i++) {
        LatticePlane plane = plane_through(points[0], points[count - 1], points[i]);
        int64_t width = llabs(plane.x) + llabs(plane.y) + llabs(plane.z);
        if (width <= widest) continue;
        widest = width;
        base = plane;
        corners[2] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        PlaneHeight height = height_above(&base, points[i]), size = height < 0 ? -height : height;
        if (size <= highest) continue;
        highest = size;
        corners[0] = height < 0 ? 0 : count - 1;
        corners[1] = count - 1 - corners[0];
        corners[3] = i;
    }
    return highest > 0;
}

static bool grow(Quickhull *hull, uint32_t count, const uint32_t first[4], HullTriangles *triangles) {
    static const uint32_t CORNERS[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint32_t NEIGHBOURS[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    for (int i = 0; i < 4; i++) {
        Triangle triangle = {{first[CORNERS[i][0]], first[CORNERS[i][1]], first[CORNERS[i][2]]}};
        if (!add_face(hull, triangle, NEIGHBOURS[i])) return false;
    }
    for (uint32_t point = 0; point < count; point++) assign_point(hull, point, 0);
    // Points only ever move on to newer faces, so one pass meets them all.
    for (uint32_t i = 0; i < hull->faces.count; i++)
        if (!hull->faces.items[i].buried && hull->faces.items[i].outside != NO_INDEX && !raise_face(hull, i))
            return false;
    for (size_t i = 0; i < hull->faces.count; i++)
        if (!hull->faces.items[i].buried && !ARRAY_PUSH(*triangles, hull->faces.items[i].triangle))
            return false;
    return true;
}

bool quickhull(const LatticePoint *points, uint32_t count, HullTriangles *triangles) {
    uint32_t first[4] = {0};
    if (!find_tetrahedron(points, count, first)) return true;
    Quickhull hull = {.points = points,
                      .next_outside = memory_allocate(count, sizeof(uint32_t)),
                      .cone_from = memory_allocate(count, sizeof(uint32_t))};
    bool ok = hull.next_outside && hull.cone_from && grow(&hull, count, first, triangles);
    ARRAY_FREE(hull.faces);
    ARRAY_FREE(hull.seen);
    free(hull.next_outside);
    free(hull.cone_from);
    return ok;
}
