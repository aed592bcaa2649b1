#include "sim/cloth/skin.h"

static Bounds triangle_bounds(const Skin *skin, uint32_t triangle) {
    Bounds box = BOUNDS_EMPTY;
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = skin->collider->mesh.triangles[triangle].corners[k];
        box = bounds_include(bounds_include(box, skin->start[vertex]), skin->end[vertex]);
    }
    return box;
}

static void refit(Skin *skin) {
    for (uint32_t leaf = 0; leaf < skin->collider->mesh.triangle_count; leaf++)
        hierarchy_set(&skin->tree, leaf, triangle_bounds(skin, skin->order[leaf]));
    hierarchy_refit(&skin->tree);
}

static void sample(Skin *skin, uint32_t step, double rate) {
    CacheSample start = cache_sample(&skin->collider->cache, step, rate);
    CacheSample end = cache_sample(&skin->collider->cache, step + 1, rate);
    float squared = 0;
    for (uint32_t vertex = 0; vertex < skin->collider->mesh.vertex_count; vertex++) {
        skin->start[vertex] = cache_point(start, vertex);
        skin->end[vertex] = cache_point(end, vertex);
        squared = float_max(vec3_length_squared(vec3_sub(skin->end[vertex], skin->start[vertex])), squared);
    }
    skin->travel = sqrtf(squared);
}

bool skin_create(Skin *skin, const ClothCollider *collider, double rate, Arena *arena) {
    Mesh mesh = collider->mesh;
    skin->collider = collider;
    skin->start = arena_copy(arena, mesh.vertices, mesh.vertex_count, sizeof(Vec3));
    skin->end = arena_copy(arena, mesh.vertices, mesh.vertex_count, sizeof(Vec3));
    skin->order = arena_allocate(arena, mesh.triangle_count, sizeof *skin->order);
    if (!skin->start || !skin->end || !skin->order ||
        !hierarchy_create(&skin->tree, mesh.triangle_count, arena))
        return false;
    if (collider->cache.frame_count) sample(skin, 0, rate);
    mesh.vertices = skin->start;
    Vec3 *places = memory_allocate(mesh.triangle_count, sizeof *places);
    if (!places) return false;
    for (uint32_t triangle = 0; triangle < mesh.triangle_count; triangle++) {
        places[triangle] = triangle_bounds(skin, triangle).low;
        skin->order[triangle] = triangle;
    }
    hierarchy_order(skin->order, mesh.triangle_count, places);
    free(places);
    refit(skin);
    return creases_find(&skin->creases, &mesh, arena);
}

void skin_move(Skin *skin, uint32_t step, double rate) {
    if (!skin->collider->cache.frame_count) return;
    sample(skin, step, rate);
    refit(skin);
}
