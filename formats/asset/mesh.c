#include "formats/asset/mesh.h"

#include "formats/asset/number.h"

void mesh_free(MeshFile *mesh) {
    ARRAY_FREE(mesh->vertices);
    ARRAY_FREE(mesh->face_starts);
    ARRAY_FREE(mesh->corners);
    ARRAY_FREE(mesh->corner_uvs);
    ARRAY_FREE(mesh->vertex_greys);
    ARRAY_FREE(mesh->groups);
    arena_free(&mesh->arena);
}

bool mesh_close_face(MeshFile *mesh, Error *error) {
    if (mesh->corners.count - mesh->face_starts.items[mesh_face_count(mesh)] < 3)
        return error_set(error, ERROR_INPUT, "face %u has fewer than three corners", mesh_face_count(mesh) + 1);
    return ARRAY_PUSH(mesh->face_starts, (uint32_t)mesh->corners.count) || error_no_memory(error);
}

static bool check(MeshFile *mesh, Error *error) {
    if (mesh->vertices.count == 0) return error_set(error, ERROR_INPUT, "it has no vertices");
    for (size_t i = 0; i < mesh->vertices.count; i++)
        if (!(vec3_length(mesh->vertices.items[i]) <= (float)ASSET_LIMIT_NUMBER))
            return error_set(error, ERROR_INPUT, "vertex %zu is not a finite number below %g", i,
                             ASSET_LIMIT_NUMBER);
    for (uint32_t face = 0; face < mesh_face_count(mesh); face++)
        for (uint32_t i = mesh->face_starts.items[face]; i < mesh->face_starts.items[face + 1]; i++)
            if (mesh->corners.items[i] >= mesh->vertices.count)
                return error_set(error, ERROR_INPUT, "face %u names a vertex past the last of the %zu",
                                 face + 1, mesh->vertices.count);
    if (mesh->corner_uvs.count != 2 * mesh->corners.count) ARRAY_FREE(mesh->corner_uvs);
    if (mesh->vertex_greys.count != mesh->vertices.count) ARRAY_FREE(mesh->vertex_greys);
    return true;
}

bool mesh_read(MeshFile *mesh, Bytes *bytes, const char *path, Error *error) {
    static const struct {
        const char *ending;
        bool (*read)(MeshFile *, Bytes *, Error *);
    } formats[] = {{".obj", mesh_read_obj}, {".stl", mesh_read_stl}, {".ply", mesh_read_ply}};
    *mesh = (MeshFile){0};
    if (!ARRAY_PUSH(mesh->face_starts, 0)) return error_no_memory(error);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (bytes_has_ending(path, formats[i].ending))
            return formats[i].read(mesh, bytes, error) && check(mesh, error);
    return error_set(error, ERROR_INPUT, "a mesh must end in .obj, .stl or .ply");
}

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

static bool same_place(DVec3 a, DVec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool is_ear(const Outline *outline, uint32_t before) {
    if (turn(outline, before) <= 0) return false;
    DVec3 a = point_of(outline, before), b = point_of(outline, before + 1), c = point_of(outline, before + 2);
    for (uint32_t i = 3; i < outline->count; i++) {
        DVec3 p = point_of(outline, before + i);
        if (same_place(p, a) || same_place(p, b) || same_place(p, c)) continue;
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
