#include "formats/drawing/meshes.h"

#include <string.h>

// Normals that differ by less than this are one smooth surface.
#define SAME_NORMAL 0.05F

DrawnPart drawn_part(const Scene *scene, const SceneBody *body, uint32_t index) {
    if (body->look_count) {
        const SceneLook *look = &scene->looks.items[body->first_look + index];
        return (DrawnPart){NULL, &scene->look_meshes.items[look->mesh],
                           (uint32_t)scene->geometries.count + look->mesh, look->color, look->pose};
    }
    const ScenePart *part = &scene->parts.items[body->first_part + index];
    return (DrawnPart){&scene->geometries.items[part->geometry], NULL, part->geometry, part->color, part->pose};
}

void drawn_mesh_free(DrawnMesh *mesh) {
    tessellation_free(&mesh->shape);
    ARRAY_FREE(mesh->uvs);
    ARRAY_FREE(mesh->slots);
    ARRAY_FREE(mesh->sources);
    free(mesh->twins);
    mesh->twins = NULL;
}

static bool copy_look(DrawnMesh *mesh, const LookMesh *look) {
    if (!tessellation_start(&mesh->shape, look->vertex_count, look->triangle_count) ||
        !ARRAY_RESIZE(mesh->uvs, look->uvs ? look->vertex_count : 0) ||
        !ARRAY_RESIZE(mesh->slots, look->slot_count))
        return false;
    for (uint32_t i = 0; i < look->vertex_count; i++)
        tessellation_add_vertex(&mesh->shape, look->vertices[i], look->normals[i]);
    mesh->shape.triangles.count = look->triangle_count;
    memcpy(mesh->shape.triangles.items, look->triangles, look->triangle_count * sizeof(Triangle));
    memcpy(mesh->slots.items, look->slots, look->slot_count * sizeof(LookSlot));
    if (look->uvs) memcpy(mesh->uvs.items, look->uvs, look->vertex_count * sizeof(Uv));
    return true;
}

bool drawn_mesh_of_part(DrawnMesh *mesh, DrawnPart part, TessellateOptions options) {
    drawn_mesh_free(mesh);
    if (part.look) return copy_look(mesh, part.look);
    return tessellate_geometry(&mesh->shape, part.geometry, options) &&
           ARRAY_PUSH(mesh->slots, (LookSlot){NO_INDEX, 0, (uint32_t)mesh->shape.triangles.count});
}

// `corners` are the surface's, to be changed.
static bool split_seams(DrawnMesh *mesh, const ClothSurface *surface, uint32_t *corners) {
    const void *uvs = surface->corner_uvs ? (const void *)surface->corner_uvs : corners;
    if (!look_split_corners(corners, surface->corner_uvs ? surface->corner_count : 0, surface->vertex_count,
                            uvs, sizeof(Uv), &mesh->sources) ||
        !ARRAY_RESIZE(mesh->uvs, surface->corner_uvs ? mesh->sources.count : 0))
        return false;
    for (size_t i = 0; i < mesh->uvs.count; i++) mesh->uvs.items[i] = (Uv){0, 0};
    for (size_t i = 0; surface->corner_uvs && i < surface->corner_count; i++)
        mesh->uvs.items[corners[i]] = (Uv){surface->corner_uvs[2 * i], surface->corner_uvs[2 * i + 1]};
    return true;
}

bool drawn_mesh_of_cloth(DrawnMesh *mesh, const ClothSurface *surface) {
    drawn_mesh_free(mesh);
    Arena scratch = {0};
    ClothSurface split = *surface;
    uint32_t *corners = arena_copy(&scratch, surface->corners, surface->corner_count, sizeof *corners);
    Vec3 *vertices = corners && split_seams(mesh, surface, corners)
                         ? arena_allocate(&scratch, mesh->sources.count, sizeof *vertices)
                         : NULL;
    for (size_t i = 0; vertices && i < mesh->sources.count; i++)
        vertices[i] = surface->vertices[mesh->sources.items[i]];
    split.vertex_count = (uint32_t)mesh->sources.count;
    split.vertices = vertices;
    split.corners = corners;
    mesh->twins = vertices ? tessellate_find_twins(vertices, split.vertex_count) : NULL;
    bool made = mesh->twins && tessellate_surface(&mesh->shape, &split) &&
                look_sort_triangles(mesh->shape.triangles.items, surface->face_starts, surface->face_materials,
                                    surface->face_count, &mesh->slots);
    arena_free(&scratch);
    return made;
}

// A sharp edge stays sharp.
bool drawn_mesh_of_character(DrawnMesh *mesh, const LookMesh *look) {
    drawn_mesh_free(mesh);
    mesh->twins = tessellate_find_twins(look->vertices, look->vertex_count);
    for (uint32_t i = 0; mesh->twins && i < look->vertex_count; i++)
        if (vec3_distance(look->normals[i], look->normals[mesh->twins[i]]) > SAME_NORMAL) mesh->twins[i] = i;
    return mesh->twins && copy_look(mesh, look);
}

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
