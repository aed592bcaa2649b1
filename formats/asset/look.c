#include "formats/asset/look.h"

#include <string.h>

#include "sim/base/sort.h"
#include "sim/geometry/tessellation.h"
#include "sim/scene/rig.h"

typedef struct CornerOrder {
    const uint32_t *vertices;
    const char *values;
    size_t size;
} CornerOrder;

static int compare_corners(const void *left, const void *right, void *context) {
    const CornerOrder *order = context;
    size_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (order->vertices[a] != order->vertices[b]) return order->vertices[a] < order->vertices[b] ? -1 : 1;
    return memcmp(order->values + a * order->size, order->values + b * order->size, order->size);
}

bool look_split_corners(uint32_t *corners, uint32_t corner_count, uint32_t vertex_count, const void *values,
                        size_t size, IndexArray *sources) {
    uint32_t *sorted = memory_allocate(corner_count, sizeof *sorted);
    bool fine = sorted && ARRAY_RESIZE(*sources, vertex_count);
    for (uint32_t i = 0; fine && i < vertex_count; i++) sources->items[i] = i;
    for (uint32_t i = 0; fine && i < corner_count; i++) sorted[i] = i;
    CornerOrder order = {corners, values, size};
    if (fine) qsort_r(sorted, corner_count, sizeof *sorted, compare_corners, &order);
    for (uint32_t i = 1; fine && i < corner_count; i++) {
        size_t own = sorted[i], before = sorted[i - 1];
        uint32_t vertex = corners[own];
        if (sources->items[corners[before]] != vertex) continue;
        bool same = memcmp(order.values + own * size, order.values + before * size, size) == 0;
        corners[own] = same ? corners[before] : (uint32_t)sources->count;
        fine = same || ARRAY_PUSH(*sources, vertex);
    }
    free(sorted);
    return fine;
}

bool look_sort_triangles(Triangle *triangles, const uint32_t *face_starts, const uint32_t *face_materials,
                         uint32_t face_count, SlotArray *slots) {
    uint32_t count = face_starts[face_count] - 2 * face_count;
    slots->count = 0;
    if (!face_materials) return ARRAY_PUSH(*slots, (LookSlot){NO_INDEX, 0, count});
    struct {
        uint64_t key;
        Triangle triangle;
    } *sorted = memory_allocate(count, sizeof *sorted);
    if (!sorted) return false;
    for (uint32_t face = 0, t = 0; face < face_count; face++)
        for (; t < face_starts[face + 1] - 2 * (face + 1); t++) {
            sorted[t].key = (uint64_t)face_materials[face] << 32 | t;
            sorted[t].triangle = triangles[t];
        }
    sort_by_key(sorted, count, sizeof *sorted);
    bool fine = true;
    for (uint32_t t = 0; fine && t < count; t++) {
        triangles[t] = sorted[t].triangle;
        if (!t || sorted[t].key >> 32 != sorted[t - 1].key >> 32)
            fine = ARRAY_PUSH(*slots, (LookSlot){(uint32_t)(sorted[t].key >> 32), t, 0});
        if (fine) slots->items[slots->count - 1].count++;
    }
    free(sorted);
    return fine;
}

typedef struct CornerValues {
    Vec3 normal;
    Uv uv;
} CornerValues;

typedef struct LookDraft {
    MeshFile split; // has only vertices and faces, and borrows the faces' starts
    ARRAY(CornerValues) values;
    IndexArray sources;
    TriangleArray triangles;
    SlotArray slots;
} LookDraft;

static Vec3 face_normal(const MeshFile *mesh, uint32_t face) {
    const uint32_t *corners = mesh->corners.items, first = mesh->face_starts.items[face];
    Vec3 sum = {0};
    for (uint32_t i = first + 2; i < mesh->face_starts.items[face + 1]; i++)
        sum = vec3_add(sum, tessellation_area(mesh->vertices.items,
                                              (Triangle){{corners[first], corners[i - 1], corners[i]}}));
    return vec3_normalize_or(sum, TESSELLATION_UP);
}

static void find_values(const MeshFile *mesh, bool flat, CornerValues *values) {
    for (uint32_t face = 0; face < mesh_face_count(mesh); face++) {
        Vec3 fallback = flat ? face_normal(mesh, face) : (Vec3){0};
        for (size_t i = mesh->face_starts.items[face]; i < mesh->face_starts.items[face + 1]; i++) {
            Vec3 normal = mesh->corner_normals.count ? mesh->corner_normals.items[i] : (Vec3){0};
            const float *uv = mesh->corner_uvs.count ? &mesh->corner_uvs.items[2 * i] : NULL;
            // Adding 0 turns -0 into 0.
            values[i] = (CornerValues){vec3_add(vec3_normalize_or(normal, fallback), vec3_splat(0)),
                                       uv && !isnan(*uv) ? (Uv){uv[0], uv[1]} : (Uv){0, 0}};
        }
    }
}

static bool split(LookDraft *draft, const MeshFile *mesh, bool flat) {
    size_t corners = mesh->corners.count;
    if (!ARRAY_RESIZE(draft->values, corners) || !ARRAY_RESIZE(draft->split.corners, corners)) return false;
    find_values(mesh, flat, draft->values.items);
    for (size_t i = 0; i < corners; i++) draft->split.corners.items[i] = mesh->corners.items[i];
    bool fine =
        look_split_corners(draft->split.corners.items, (uint32_t)corners, (uint32_t)mesh->vertices.count,
                           draft->values.items, sizeof(CornerValues), &draft->sources);
    for (size_t i = 0; fine && i < draft->sources.count; i++)
        fine = ARRAY_PUSH(draft->split.vertices, mesh->vertices.items[draft->sources.items[i]]);
    return fine;
}

static bool keep(const LookDraft *draft, bool has_uvs, Vec3 scale, Arena *arena, LookMesh *look) {
    size_t count = draft->sources.count;
    Vec3 *vertices = arena_copy(arena, draft->split.vertices.items, count, sizeof *vertices),
         *normals = arena_allocate(arena, count, sizeof *normals);
    Uv *uvs = has_uvs ? arena_allocate(arena, count, sizeof *uvs) : NULL;
    Triangle *triangles = arena_copy(arena, draft->triangles.items, draft->triangles.count, sizeof *triangles);
    *look = (LookMesh){(uint32_t)count,
                       (uint32_t)draft->triangles.count,
                       (uint32_t)draft->slots.count,
                       vertices,
                       normals,
                       uvs,
                       triangles,
                       arena_copy(arena, draft->slots.items, draft->slots.count, sizeof(LookSlot))};
    if (!vertices || !normals || (has_uvs && !uvs) || !triangles || !look->slots) return false;
    tessellate_smooth_normals(&(Tessellation){{vertices, count, count},
                                              {normals, count, count},
                                              {triangles, look->triangle_count, look->triangle_count}},
                              NULL);
    for (size_t i = 0; i < draft->values.count; i++) {
        uint32_t vertex = draft->split.corners.items[i];
        if (!vec3_is_zero(draft->values.items[i].normal)) normals[vertex] = draft->values.items[i].normal;
        if (uvs) uvs[vertex] = draft->values.items[i].uv;
    }
    Affine stretch = {mat3_diagonal(scale), {0, 0, 0}};
    for (size_t i = 0; i < count; i++) {
        vertices[i] = vec3_mul(vertices[i], scale);
        normals[i] = vec3_normalize_or(affine_apply_to_normal(&stretch, normals[i]), TESSELLATION_UP);
    }
    for (Triangle *t = triangles; affine_mirrors(&stretch) && t < triangles + look->triangle_count; t++)
        *t = (Triangle){{t->corners[0], t->corners[2], t->corners[1]}};
    return true;
}

bool look_from_mesh(LookMesh *look, const MeshFile *mesh, LookOptions options, Arena *arena, Error *error) {
    if (!mesh_face_count(mesh)) return error_set(error, ERROR_INPUT, "it has no faces");
    LookDraft draft = {.split.face_starts = mesh->face_starts};
    bool made = (split(&draft, mesh, options.flat) || error_no_memory(error)) &&
                mesh_triangulate(&draft.split, &draft.triangles, error) &&
                ((look_sort_triangles(draft.triangles.items, mesh->face_starts.items, options.face_materials,
                                      mesh_face_count(mesh), &draft.slots) &&
                  keep(&draft, mesh->corner_uvs.count, options.scale, arena, look)) ||
                 error_no_memory(error));
    ARRAY_FREE(draft.split.vertices);
    ARRAY_FREE(draft.split.corners);
    ARRAY_FREE(draft.values);
    ARRAY_FREE(draft.sources);
    ARRAY_FREE(draft.triangles);
    ARRAY_FREE(draft.slots);
    return made;
}
