// Cuts a mesh's faces into triangles.
#include "formats/asset/mesh.h"

// What is left of a face as ears are cut off it.
typedef struct Outline {
    const Vec3 *vertices;
    uint32_t *corners, count;
    DVec3 normal;
} Outline;

static DVec3 point_of(const Outline *outline, uint32_t corner) {
    return dvec3_from(outline->vertices[outline->corners[corner % outline->count]]);
}

// Positive when c lies to the left of the way from a to b.
static double side(const Outline *outline, DVec3 a, DVec3 b, DVec3 c) {
    return dvec3_dot(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), outline->normal);
}

// At the corner after `before`.
static double turn(const Outline *outline, uint32_t before) {
    return side(outline, point_of(outline, before), point_of(outline, before + 1),
                point_of(outline, before + 2));
}

static bool is_ear(const Outline *outline, uint32_t before) {
    if (turn(outline, before) <= 0) return false;
    DVec3 a = point_of(outline, before), b = point_of(outline, before + 1), c = point_of(outline, before + 2);
    for (uint32_t i = 3; i < outline->count; i++) {
        DVec3 p = point_of(outline, before + i);
        if (dvec3_equal(p, a) || dvec3_equal(p, b) || dvec3_equal(p, c)) continue;
        if (side(outline, a, b, p) >= 0 && side(outline, b, c, p) >= 0 && side(outline, c, a, p) >= 0)
            return false;
    }
    return true;
}

// Leaves what has no ear, which is a triangle unless the face crosses itself.
static void cut_ears(Outline *outline, TriangleArray *triangles) {
    for (uint32_t before = 0, misses = 0; outline->count > 3 && misses < outline->count;
         before %= outline->count) {
        if (!is_ear(outline, before)) {
            misses++;
            before++;
            continue;
        }
        uint32_t *corners = outline->corners, tip = (before + 1) % outline->count;
        triangles->items[triangles->count++] =
            (Triangle){{corners[before], corners[tip], corners[(tip + 1) % outline->count]}};
        outline->count--;
        for (uint32_t i = tip; i < outline->count; i++) corners[i] = corners[i + 1];
        misses = 0;
    }
}

// A corner on a straight side counts against it: a fan would leave it out of the surface, and open a crack.
static bool is_convex(Outline *outline) {
    DVec3 origin = point_of(outline, 0);
    for (uint32_t i = 1; i + 1 < outline->count; i++)
        outline->normal = dvec3_add(outline->normal, dvec3_cross(dvec3_sub(point_of(outline, i), origin),
                                                                 dvec3_sub(point_of(outline, i + 1), origin)));
    for (uint32_t i = 0; i < outline->count; i++)
        if (turn(outline, i) <= 0) return false;
    return true;
}

bool mesh_triangulate(const MeshFile *mesh, TriangleArray *triangles, Error *error) {
    if (!ARRAY_RESERVE(*triangles, triangles->count + mesh->corners.count - 2 * (size_t)mesh_face_count(mesh)))
        return error_no_memory(error);
    uint32_t copy[MESH_LIMIT_CONCAVE_CORNERS];
    for (uint32_t face = 0; face < mesh_face_count(mesh); face++) {
        uint32_t first = mesh->face_starts.items[face];
        Outline outline = {.vertices = mesh->vertices.items,
                           .corners = mesh->corners.items + first,
                           .count = mesh->face_starts.items[face + 1] - first};
        if (outline.count > 3 && !is_convex(&outline)) {
            if (outline.count > MESH_LIMIT_CONCAVE_CORNERS)
                return error_set(
                    error, ERROR_INPUT,
                    "face %u is concave and passes the limit of %d corners; export it as triangles", face + 1,
                    MESH_LIMIT_CONCAVE_CORNERS);
            for (uint32_t i = 0; i < outline.count; i++) copy[i] = outline.corners[i];
            outline.corners = copy;
            cut_ears(&outline, triangles);
        }
        for (uint32_t i = 1; i + 1 < outline.count; i++)
            triangles->items[triangles->count++] =
                (Triangle){{outline.corners[0], outline.corners[i], outline.corners[i + 1]}};
    }
    return true;
}
