#include "formats/export/tessellate.h"

#include "sim/math/functions.h"

enum { DEFAULT_SEGMENTS = 32, FEWEST_SEGMENTS = 4 };

static const Vec3 UP = {0, 1, 0};
// Faces of a mesh that meet at less than 35 degrees are shaded as one surface; this is its cosine.
#define SMOOTH_COSINE 0.82F

void tessellation_free(Tessellation *tessellation) {
    ARRAY_FREE(tessellation->positions);
    ARRAY_FREE(tessellation->normals);
    ARRAY_FREE(tessellation->triangles);
}

Bounds tessellation_bounds(const Tessellation *mesh) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->positions.count; i++)
        bounds = bounds_include(bounds, mesh->positions.items[i]);
    return bounds;
}

// Empties the mesh and makes room, so that adding to it cannot fail.
static bool start(Tessellation *mesh, size_t vertices, size_t triangles) {
    mesh->positions.count = mesh->normals.count = mesh->triangles.count = 0;
    return vertices < NO_INDEX && ARRAY_RESERVE(mesh->positions, vertices) &&
           ARRAY_RESERVE(mesh->normals, vertices) && ARRAY_RESERVE(mesh->triangles, triangles);
}

static uint32_t add_vertex(Tessellation *mesh, Vec3 position, Vec3 normal) {
    mesh->positions.items[mesh->positions.count++] = position;
    mesh->normals.items[mesh->normals.count] = normal;
    return (uint32_t)mesh->normals.count++;
}

static void add_triangle(Tessellation *mesh, uint32_t a, uint32_t b, uint32_t c) {
    mesh->triangles.items[mesh->triangles.count++] = (Triangle){{a, b, c}};
}

// Twice the area, along the normal.
static Vec3 area_of(const Vec3 *positions, Triangle triangle) {
    Vec3 first = positions[triangle.corners[0]];
    return vec3_cross(vec3_sub(positions[triangle.corners[1]], first),
                      vec3_sub(positions[triangle.corners[2]], first));
}

// A point of an outline that is turned about the Y axis.
typedef struct Ring {
    float radius, height;
    float outward, upward; // the normal
    bool starts_face;      // it is not joined to the ring before it
} Ring;

// The rings run from the top down.
static bool add_rings(Tessellation *mesh, const Ring *rings, uint32_t count, uint32_t segments) {
    if (!start(mesh, (size_t)count * segments, 2 * (size_t)count * segments)) return false;
    for (uint32_t r = 0; r < count; r++) {
        Ring ring = rings[r];
        for (uint32_t s = 0; s < segments; s++) {
            SineCosine turn = math_sine_cosine_degrees(360.0 * s / segments);
            Vec3 out = {(float)turn.sine, 0, (float)turn.cosine};
            uint32_t here = add_vertex(mesh, vec3_add_scaled(vec3_scale(UP, ring.height), out, ring.radius),
                                       vec3_add_scaled(vec3_scale(UP, ring.upward), out, ring.outward));
            uint32_t next = r * segments + (s + 1) % segments;
            if (r == 0 || ring.starts_face) continue;
            if (ring.radius > 0) add_triangle(mesh, here - segments, here, next);
            if (rings[r - 1].radius > 0) add_triangle(mesh, here - segments, next, next - segments);
        }
    }
    return true;
}

// A sphere is a capsule of no length.
static bool add_capsule(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    uint32_t quarter = (options.segments + 3) / 4, count = 0;
    float half_length = geometry->kind == GEOMETRY_CAPSULE ? geometry->half_length : 0;
    Ring *rings = memory_allocate(2 * ((size_t)quarter + 1), sizeof *rings);
    if (!rings) return false;
    for (uint32_t half = 0; half < 2; half++)
        for (uint32_t i = half && half_length == 0; i <= quarter; i++) {
            SineCosine tilt = math_sine_cosine_degrees(90.0 * (half * quarter + i) / quarter);
            float outward = (float)tilt.sine, upward = (float)tilt.cosine;
            rings[count++] =
                (Ring){geometry->radius * outward,
                       geometry->radius * upward + (half ? -half_length : half_length), outward, upward, false};
        }
    bool added = add_rings(mesh, rings, count, options.segments);
    free(rings);
    return added;
}

static bool add_cylinder(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    float r = geometry->radius, h = geometry->half_length;
    const Ring rings[] = {{0, h, 0, 1, true},   {r, h, 0, 1, false},  {r, h, 1, 0, true},
                          {r, -h, 1, 0, false}, {r, -h, 0, -1, true}, {0, -h, 0, -1, false}};
    return add_rings(mesh, rings, COUNT_OF(rings), options.segments);
}

// `u`, `v` and the normal are right-handed.
static void add_rectangle(Tessellation *mesh, Vec3 center, Vec3 u, Vec3 v, Vec3 normal) {
    uint32_t first = add_vertex(mesh, vec3_sub(center, vec3_add(u, v)), normal);
    add_vertex(mesh, vec3_add(center, vec3_sub(u, v)), normal);
    add_vertex(mesh, vec3_add(center, vec3_add(u, v)), normal);
    add_vertex(mesh, vec3_sub(center, vec3_sub(u, v)), normal);
    add_triangle(mesh, first, first + 1, first + 2);
    add_triangle(mesh, first, first + 2, first + 3);
}

static bool add_box(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    static const Vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const size_t faces = 2 * COUNT_OF(AXES);
    Vec3 size = geometry->half_size;
    if (!start(mesh, 4 * faces, 2 * faces)) return false;
    for (size_t face = 0; face < faces; face++) {
        float side = face % 2 ? -1 : 1;
        Vec3 normal = vec3_scale(AXES[face / 2], side), u = vec3_scale(AXES[(face / 2 + 1) % 3], side);
        add_rectangle(mesh, vec3_mul(normal, size), vec3_mul(u, size), vec3_mul(AXES[(face / 2 + 2) % 3], size),
                      normal);
    }
    return true;
}

static bool add_plane(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)geometry;
    float half = options.plane_half_size;
    if (!start(mesh, 4, 2)) return false;
    add_rectangle(mesh, (Vec3){options.plane_center.x, 0, options.plane_center.z}, (Vec3){0, 0, half},
                  (Vec3){half, 0, 0}, UP);
    return true;
}

static bool add_hull(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    const Hull *hull = geometry->hull;
    if (!start(mesh, hull->corner_count, hull->corner_count)) return false;
    for (uint32_t f = 0; f < hull->face_count; f++) {
        HullFace face = hull->faces[f];
        for (uint32_t i = 0; i < face.count; i++) {
            uint32_t here = add_vertex(mesh, hull->vertices[hull->corners[face.first + i]],
                                       vec3_normalize_or(face.normal, UP));
            if (i >= 2) add_triangle(mesh, here - i, here - 1, here);
        }
    }
    return true;
}

// A vertex is split into one copy for each direction that its faces have.
typedef struct Copy {
    Vec3 direction; // of the first face that used it
    uint32_t next;
} Copy;

static void add_split_triangle(Tessellation *mesh, const Mesh *source, Triangle triangle,
                               uint32_t *first_copies, Copy *copies) {
    Vec3 area = area_of(source->vertices, triangle), direction = vec3_normalize_or(area, UP);
    for (int c = 0; c < 3; c++) {
        uint32_t vertex = triangle.corners[c], copy = first_copies[vertex];
        while (copy != NO_INDEX && vec3_dot(copies[copy].direction, direction) < SMOOTH_COSINE)
            copy = copies[copy].next;
        if (copy == NO_INDEX) {
            copy = add_vertex(mesh, source->vertices[vertex], UP);
            copies[copy] = (Copy){direction, first_copies[vertex]};
            first_copies[vertex] = copy;
        }
        triangle.corners[c] = copy;
    }
    add_triangle(mesh, triangle.corners[0], triangle.corners[1], triangle.corners[2]);
}

static bool add_mesh(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    const Mesh *source = geometry->mesh;
    size_t corners = 3 * (size_t)source->triangle_count;
    uint32_t *first_copies = memory_allocate(source->vertex_count, sizeof *first_copies);
    Copy *copies = memory_allocate(corners, sizeof *copies);
    bool added = first_copies && copies && start(mesh, corners, source->triangle_count);
    if (added) {
        for (uint32_t i = 0; i < source->vertex_count; i++) first_copies[i] = NO_INDEX;
        for (uint32_t i = 0; i < source->triangle_count; i++)
            add_split_triangle(mesh, source, source->triangles[i], first_copies, copies);
        tessellate_smooth_normals(mesh, NULL);
    }
    free(first_copies);
    free(copies);
    return added;
}

static bool add_heightfield(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    const Heightfield *field = geometry->heightfield;
    uint32_t columns = field->columns, rows = field->rows;
    if (!start(mesh, (size_t)columns * rows, 2 * (size_t)columns * rows)) return false;
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++) {
            float x = field->size_x * ((float)column / (float)(columns - 1) - 0.5F);
            float z = field->size_z * ((float)row / (float)(rows - 1) - 0.5F);
            uint32_t here = add_vertex(mesh, (Vec3){x, field->heights[row * columns + column], z}, UP);
            if (!row || !column || (field->holes && field->holes[(row - 1) * (columns - 1) + column - 1]))
                continue;
            add_triangle(mesh, here - columns - 1, here - 1, here - columns);
            add_triangle(mesh, here - columns, here - 1, here);
        }
    tessellate_smooth_normals(mesh, NULL);
    return true;
}

bool tessellate_geometry(Tessellation *result, const Geometry *geometry, TessellateOptions options) {
    static bool (*const ADD[GEOMETRY_KIND_COUNT])(Tessellation *, const Geometry *, TessellateOptions) = {
        [GEOMETRY_SPHERE] = add_capsule, [GEOMETRY_CAPSULE] = add_capsule,
        [GEOMETRY_BOX] = add_box,        [GEOMETRY_CYLINDER] = add_cylinder,
        [GEOMETRY_CONVEX] = add_hull,    [GEOMETRY_PLANE] = add_plane,
        [GEOMETRY_MESH] = add_mesh,      [GEOMETRY_HEIGHTFIELD] = add_heightfield};
    if (!options.segments) options.segments = DEFAULT_SEGMENTS;
    if (options.segments < FEWEST_SEGMENTS) options.segments = FEWEST_SEGMENTS;
    return ADD[geometry->kind](result, geometry, options);
}

bool tessellate_surface(Tessellation *result, const ClothSurface *surface) {
    if (!start(result, surface->vertex_count, surface->corner_count)) return false;
    for (uint32_t i = 0; i < surface->vertex_count; i++) add_vertex(result, surface->vertices[i], UP);
    const uint32_t *starts = surface->face_starts, *corners = surface->corners;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t corner = starts[face] + 2; corner < starts[face + 1]; corner++)
            add_triangle(result, corners[starts[face]], corners[corner - 1], corners[corner]);
    tessellate_smooth_normals(result, NULL);
    return true;
}

void tessellate_smooth_normals(Tessellation *mesh, const uint32_t *twins) {
    Vec3 *normals = mesh->normals.items;
    for (size_t i = 0; i < mesh->normals.count; i++) normals[i] = (Vec3){0};
    for (size_t t = 0; t < mesh->triangles.count; t++) {
        Triangle triangle = mesh->triangles.items[t];
        Vec3 area = area_of(mesh->positions.items, triangle);
        for (int c = 0; c < 3; c++) {
            uint32_t vertex = twins ? twins[triangle.corners[c]] : triangle.corners[c];
            normals[vertex] = vec3_add(normals[vertex], area);
        }
    }
    for (size_t i = 0; i < mesh->normals.count; i++)
        normals[i] = twins && twins[i] != i ? normals[twins[i]] : vec3_normalize_or(normals[i], UP);
}

static int compare_places(Vec3 a, Vec3 b) {
    for (int axis = 0; axis < 3; axis++)
        if (vec3_component(a, axis) != vec3_component(b, axis))
            return vec3_component(a, axis) < vec3_component(b, axis) ? -1 : 1;
    return 0;
}

typedef struct Placed {
    Vec3 place;
    uint32_t vertex;
} Placed;

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    int order = compare_places(a->place, b->place);
    return order ? order : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

uint32_t *tessellate_find_twins(const Vec3 *vertices, uint32_t count) {
    Placed *sorted = memory_allocate(count, sizeof *sorted);
    uint32_t *twins = sorted ? memory_allocate(count, sizeof *twins) : NULL;
    if (twins) {
        for (uint32_t i = 0; i < count; i++) sorted[i] = (Placed){vertices[i], i};
        qsort(sorted, count, sizeof *sorted, compare_placed);
        for (uint32_t i = 0, first = 0; i < count; i++) {
            if (compare_places(sorted[first].place, sorted[i].place)) first = i;
            twins[sorted[i].vertex] = sorted[first].vertex;
        }
    }
    free(sorted);
    return twins;
}
