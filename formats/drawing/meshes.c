#include "formats/drawing/meshes.h"

bool tessellate_surface(Tessellation *result, const ClothSurface *surface) {
    if (!tessellation_start(result, surface->vertex_count, surface->corner_count)) return false;
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        tessellation_add_vertex(result, surface->vertices[i], TESSELLATION_UP);
    const uint32_t *starts = surface->face_starts, *corners = surface->corners;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t corner = starts[face] + 2; corner < starts[face + 1]; corner++)
            tessellation_add_triangle(result, corners[starts[face]], corners[corner - 1], corners[corner]);
    tessellate_smooth_normals(result, NULL);
    return true;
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
