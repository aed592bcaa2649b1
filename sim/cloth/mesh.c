#include "sim/cloth/mesh.h"

#include <string.h>

#include "sim/cloth/cook.h"
#include "sim/geometry/box_tree.h"

bool cloth_mesh_incidence(Incidence *incidence, const Triangle *triangles, size_t count, size_t particles,
                          Arena *arena) {
    uint32_t *starts = incidence->starts = arena_allocate(arena, particles + 2, sizeof *starts);
    incidence->items = arena_allocate(arena, count * 3, sizeof *incidence->items);
    if (!starts || !incidence->items) return false;
    for (size_t i = 0; i < count * 3; i++) starts[triangles[i / 3].corners[i % 3] + 2]++;
    for (size_t i = 2; i < particles + 2; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < count * 3; i++)
        incidence->items[starts[triangles[i / 3].corners[i % 3] + 1]++] = (uint32_t)(i / 3);
    return true;
}

void cloth_mesh_fill_spare_lanes(WideInt *indices, uint32_t used) {
    int first = used ? __builtin_ctz(used) : 0;
    bool runs_on = (used & 1) != 0;
    for (int lane = 0; lane < LANES; lane++)
        if (used >> lane & 1) runs_on = runs_on && (*indices)[lane] == (*indices)[0] + lane;
    for (int lane = 0; lane < LANES; lane++)
        if (!(used >> lane & 1)) (*indices)[lane] = (*indices)[first] + (runs_on ? lane : 0);
}

float cloth_usual_height(const ClothSurface *surface) {
    double heights = 0, areas = 0;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
             i++) {
            Vec3 a = surface->vertices[surface->corners[first]], b = surface->vertices[surface->corners[i - 1]],
                 c = surface->vertices[surface->corners[i]];
            double area = (double)vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
            float longest = float_max(vec3_distance(a, b), float_max(vec3_distance(b, c), vec3_distance(c, a)));
            heights += area > 0 ? area * area / (double)longest : 0;
            areas += area;
        }
    return areas > 0 ? (float)(heights / areas) : INFINITY;
}

// Each face gives its corners equal shares of its area.
static void share_areas(ClothMesh *mesh, const ClothSurface *surface) {
    for (uint32_t face = 0; face < surface->face_count; face++) {
        const uint32_t *corners = surface->corners + surface->face_starts[face];
        uint32_t count = surface->face_starts[face + 1] - surface->face_starts[face];
        Vec3 twice_area = {0};
        for (uint32_t i = 2; i < count; i++) {
            Vec3 first = surface->vertices[corners[0]];
            twice_area = vec3_add(twice_area, vec3_cross(vec3_sub(surface->vertices[corners[i - 1]], first),
                                                         vec3_sub(surface->vertices[corners[i]], first)));
        }
        for (uint32_t i = 0; i < count; i++) {
            uint32_t particle = mesh->particle_of[corners[i]];
            if (particle != NO_INDEX) mesh->areas[particle] += vec3_length(twice_area) / (float)(2 * count);
        }
    }
}

bool cook_place_particles(ClothMesh *mesh, const ClothSurface *surface, const uint32_t *welded) {
    Arena *arena = &mesh->arena;
    size_t lanes = (size_t)mesh->block_count * LANES;
    mesh->vertex_of = arena_allocate(arena, lanes, sizeof *mesh->vertex_of);
    mesh->areas = points_allocate_numbers(arena, mesh->block_count);
    mesh->stencils = arena_allocate(arena, mesh->block_count, sizeof *mesh->stencils);
    if (!mesh->vertex_of || !mesh->areas || !mesh->stencils ||
        !points_allocate(&mesh->rest, arena, mesh->block_count))
        return false;
    memset(mesh->vertex_of, 0xff, lanes * sizeof *mesh->vertex_of);
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        uint32_t particle = mesh->particle_of[vertex];
        if (particle == NO_INDEX || (welded && welded[vertex] != vertex)) continue;
        mesh->vertex_of[particle] = vertex;
        mesh->particle_count++;
        points_set(mesh->rest, particle, surface->vertices[vertex]);
        mesh->bounds = bounds_include(mesh->bounds, surface->vertices[vertex]);
    }
    share_areas(mesh, surface);
    return true;
}

static void measure_edges(ClothMesh *mesh) {
    double sum = 0;
    mesh->shortest_edge = INFINITY;
    for (size_t i = 0; i < mesh->edges.count; i++) {
        ClothEdge edge = mesh->edges.items[i];
        float length = vec3_distance(points_get(mesh->rest, edge.a), points_get(mesh->rest, edge.b));
        mesh->shortest_edge = float_min(mesh->shortest_edge, length);
        mesh->longest_edge = float_max(mesh->longest_edge, length);
        sum += (double)length;
    }
    mesh->mean_edge = (float)(sum / (double)mesh->edges.count);
}

static uint32_t lowest_block(Triangle triangle) {
    uint32_t lowest = triangle.corners[0] < triangle.corners[1] ? triangle.corners[0] : triangle.corners[1];
    return (lowest < triangle.corners[2] ? lowest : triangle.corners[2]) / LANES;
}

static bool sort_triangles_by_patch(ClothMesh *mesh, Arena *scratch) {
    size_t count = mesh->triangles.count;
    MeshPatch *patches = mesh->patches.items;
    uint32_t *patch_of = arena_allocate(scratch, mesh->block_count, sizeof *patch_of);
    const Triangle *unsorted = arena_copy(scratch, mesh->triangles.items, count, sizeof *unsorted);
    if (!patch_of || !unsorted) return false;
    for (uint32_t p = 0; p < mesh->patches.count; p++)
        for (uint32_t i = 0; i < patches[p].count; i++) patch_of[patches[p].first + i * patches[p].stride] = p;
    for (size_t i = 0; i < count; i++) patches[patch_of[lowest_block(unsorted[i])]].triangles.end++;
    for (uint32_t p = 0, next = 0; p < mesh->patches.count; p++) {
        uint32_t size = patches[p].triangles.end;
        patches[p].triangles = (IndexSpan){next, next};
        next += size;
    }
    for (size_t i = 0; i < count; i++)
        mesh->triangles.items[patches[patch_of[lowest_block(unsorted[i])]].triangles.end++] = unsorted[i];
    return true;
}

static Bounds rest_bounds(const ClothMesh *mesh, const MeshPatch *patch) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t block = 0; block < patch->count; block++)
        for (uint32_t lane = 0; lane < patch->lanes; lane++)
            box = bounds_include(box, points_get(mesh->rest, (uint32_t)patch_particle(patch, block) + lane));
    return box;
}

static bool order_patches(ClothMesh *mesh, Arena *scratch) {
    size_t count = mesh->patches.count;
    Vec3 *places = arena_allocate(scratch, count, sizeof *places);
    mesh->patch_order = arena_allocate(&mesh->arena, count, sizeof *mesh->patch_order);
    if (!places || !mesh->patch_order) return false;
    for (uint32_t i = 0; i < count; i++) {
        places[i] = points_get(mesh->rest, mesh->patches.items[i].first * LANES);
        mesh->patch_order[i] = i;
        mesh->patches.items[i].rest = rest_bounds(mesh, &mesh->patches.items[i]);
    }
    box_tree_order(mesh->patch_order, count, places);
    for (uint32_t i = 0; i < count; i++) mesh->patches.items[mesh->patch_order[i]].rank = i;
    return true;
}

static void fill_stencils(ClothMesh *mesh) {
    for (size_t block = 0; block < mesh->block_count; block++) {
        uint32_t used = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            if (mesh->vertex_of[block * LANES + lane] != NO_INDEX) used |= 1U << lane;
        NormalStencil *stencil = &mesh->stencils[block];
        WideInt *arms[] = {&stencil->left, &stencil->right, &stencil->down, &stencil->up};
        for (size_t arm = 0; arm < COUNT_OF(arms); arm++) cloth_mesh_fill_spare_lanes(arms[arm], used);
    }
}

bool cloth_mesh_cook(ClothMesh *mesh, const ClothSurface *surface, Vec3 down, bool has_links, Error *error) {
    *mesh = (ClothMesh){.is_grid = surface->grid_columns > 0,
                        .has_links = has_links,
                        .vertex_count = surface->vertex_count,
                        .bounds = BOUNDS_EMPTY};
    mesh->particle_of = arena_allocate(&mesh->arena, surface->vertex_count, sizeof *mesh->particle_of);
    if (!mesh->particle_of || !(mesh->is_grid ? cook_grid(mesh, surface) : cook_mesh(mesh, surface, down)))
        return error_no_memory(error);
    if (!mesh->particle_count)
        return error_set(error, ERROR_INPUT, "no face is left once its vertices are welded");
    measure_edges(mesh);
    fill_stencils(mesh);
    Arena scratch = {0};
    if (!has_links) ARRAY_FREE(mesh->triangles);
    bool done = (!has_links || sort_triangles_by_patch(mesh, &scratch)) && order_patches(mesh, &scratch);
    arena_free(&scratch);
    return done || error_no_memory(error);
}

void cloth_mesh_free(ClothMesh *mesh) {
    ARRAY_FREE(mesh->riders);
    ARRAY_FREE(mesh->tiles);
    ARRAY_FREE(mesh->patches);
    ARRAY_FREE(mesh->triangles);
    ARRAY_FREE(mesh->edges);
    ARRAY_FREE(mesh->runs);
    ARRAY_FREE(mesh->batches);
    arena_free(&mesh->arena);
}
