#include "sim/cloth/fabric.h"

#include <string.h>

#include "sim/cloth/cook.h"
#include "sim/geometry/box_tree.h"

bool fabric_incidence(Incidence *incidence, const Triangle *triangles, size_t count, size_t particles,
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

void fabric_fill_spare_lanes(WideInt *indices, uint32_t used) {
    int first = used ? __builtin_ctz(used) : 0;
    bool runs_on = (used & 1) != 0;
    for (int lane = 0; lane < LANES; lane++)
        if (used >> lane & 1) runs_on = runs_on && (*indices)[lane] == (*indices)[0] + lane;
    for (int lane = 0; lane < LANES; lane++)
        if (!(used >> lane & 1)) (*indices)[lane] = (*indices)[first] + (runs_on ? lane : 0);
}

// Each face gives its corners equal shares of its area.
static void share_areas(Fabric *fabric, const ClothSurface *surface) {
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
            uint32_t particle = fabric->particle_of[corners[i]];
            if (particle != NO_INDEX) fabric->areas[particle] += vec3_length(twice_area) / (float)(2 * count);
        }
    }
}

bool cook_place_particles(Fabric *fabric, const ClothSurface *surface) {
    Arena *arena = &fabric->arena;
    size_t lanes = (size_t)fabric->block_count * LANES;
    fabric->vertex_of = arena_allocate(arena, lanes, sizeof *fabric->vertex_of);
    fabric->areas = points_allocate_numbers(arena, fabric->block_count);
    fabric->stencils = arena_allocate(arena, fabric->block_count, sizeof *fabric->stencils);
    if (!fabric->vertex_of || !fabric->areas || !fabric->stencils ||
        !points_allocate(&fabric->rest, arena, fabric->block_count))
        return false;
    memset(fabric->vertex_of, 0xff, lanes * sizeof *fabric->vertex_of);
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        uint32_t particle = fabric->particle_of[vertex];
        if (particle == NO_INDEX || fabric->vertex_of[particle] != NO_INDEX) continue;
        fabric->vertex_of[particle] = vertex;
        fabric->particle_count++;
        points_set(fabric->rest, particle, surface->vertices[vertex]);
        fabric->bounds = bounds_include(fabric->bounds, surface->vertices[vertex]);
    }
    share_areas(fabric, surface);
    return true;
}

static void measure_edges(Fabric *fabric) {
    double sum = 0;
    fabric->shortest_edge = INFINITY;
    for (size_t i = 0; i < fabric->edges.count; i++) {
        FabricEdge edge = fabric->edges.items[i];
        float length = vec3_distance(points_get(fabric->rest, edge.a), points_get(fabric->rest, edge.b));
        fabric->shortest_edge = float_min(fabric->shortest_edge, length);
        fabric->longest_edge = float_max(fabric->longest_edge, length);
        sum += (double)length;
    }
    fabric->mean_edge = (float)(sum / (double)fabric->edges.count);
}

static uint32_t lowest_block(Triangle triangle) {
    uint32_t lowest = triangle.corners[0] < triangle.corners[1] ? triangle.corners[0] : triangle.corners[1];
    return (lowest < triangle.corners[2] ? lowest : triangle.corners[2]) / LANES;
}

static bool sort_triangles_by_patch(Fabric *fabric, Arena *scratch) {
    size_t count = fabric->triangles.count;
    FabricPatch *patches = fabric->patches.items;
    uint32_t *patch_of = arena_allocate(scratch, fabric->block_count, sizeof *patch_of);
    const Triangle *unsorted = arena_copy(scratch, fabric->triangles.items, count, sizeof *unsorted);
    if (!patch_of || !unsorted) return false;
    for (uint32_t p = 0; p < fabric->patches.count; p++)
        for (uint32_t i = 0; i < patches[p].count; i++) patch_of[patches[p].first + i * patches[p].stride] = p;
    for (size_t i = 0; i < count; i++) patches[patch_of[lowest_block(unsorted[i])]].triangles.end++;
    for (uint32_t p = 0, next = 0; p < fabric->patches.count; p++) {
        uint32_t size = patches[p].triangles.end;
        patches[p].triangles = (IndexSpan){next, next};
        next += size;
    }
    for (size_t i = 0; i < count; i++)
        fabric->triangles.items[patches[patch_of[lowest_block(unsorted[i])]].triangles.end++] = unsorted[i];
    return true;
}

static Bounds rest_bounds(const Fabric *fabric, const FabricPatch *patch) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t block = 0; block < patch->count; block++)
        for (uint32_t lane = 0; lane < patch->lanes; lane++)
            box = bounds_include(box, points_get(fabric->rest, (uint32_t)patch_particle(patch, block) + lane));
    return box;
}

static bool order_patches(Fabric *fabric, Arena *scratch) {
    size_t count = fabric->patches.count;
    Vec3 *places = arena_allocate(scratch, count, sizeof *places);
    fabric->patch_order = arena_allocate(&fabric->arena, count, sizeof *fabric->patch_order);
    if (!places || !fabric->patch_order) return false;
    for (uint32_t i = 0; i < count; i++) {
        places[i] = points_get(fabric->rest, fabric->patches.items[i].first * LANES);
        fabric->patch_order[i] = i;
        fabric->patches.items[i].rest = rest_bounds(fabric, &fabric->patches.items[i]);
    }
    box_tree_order(fabric->patch_order, count, places);
    for (uint32_t i = 0; i < count; i++) fabric->patches.items[fabric->patch_order[i]].rank = i;
    return true;
}

static void fill_stencils(Fabric *fabric) {
    for (size_t block = 0; block < fabric->block_count; block++) {
        uint32_t used = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            if (fabric->vertex_of[block * LANES + lane] != NO_INDEX) used |= 1U << lane;
        NormalStencil *stencil = &fabric->stencils[block];
        WideInt *arms[] = {&stencil->left, &stencil->right, &stencil->down, &stencil->up};
        for (size_t arm = 0; arm < COUNT_OF(arms); arm++) fabric_fill_spare_lanes(arms[arm], used);
    }
}

bool fabric_cook(Fabric *fabric, const ClothSurface *surface, Vec3 down, Error *error) {
    *fabric = (Fabric){
        .is_grid = surface->grid_columns > 0, .vertex_count = surface->vertex_count, .bounds = BOUNDS_EMPTY};
    fabric->particle_of = arena_allocate(&fabric->arena, surface->vertex_count, sizeof *fabric->particle_of);
    if (!fabric->particle_of ||
        !(fabric->is_grid ? cook_grid(fabric, surface) : cook_mesh(fabric, surface, down)))
        return error_no_memory(error);
    if (!fabric->particle_count)
        return error_set(error, ERROR_INPUT, "no face is left once its vertices are welded");
    measure_edges(fabric);
    fill_stencils(fabric);
    Arena scratch = {0};
    bool done = sort_triangles_by_patch(fabric, &scratch) && order_patches(fabric, &scratch);
    arena_free(&scratch);
    return done || error_no_memory(error);
}

void fabric_free(Fabric *fabric) {
    ARRAY_FREE(fabric->tiles);
    ARRAY_FREE(fabric->patches);
    ARRAY_FREE(fabric->triangles);
    ARRAY_FREE(fabric->edges);
    ARRAY_FREE(fabric->runs);
    ARRAY_FREE(fabric->batches);
    arena_free(&fabric->arena);
}
