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
    const BoxTree *tree = &skin->tree;
    for (BoxNode *leaf = box_tree_leaf(tree, 0); leaf < tree->nodes + tree->node_count; leaf++)
        for (uint32_t lane = 0; lane < leaf->count; lane++)
            box_node_set_lane(leaf, lane, triangle_bounds(skin, leaf->children[lane]));
    box_tree_refit(tree);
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

static bool build_tree(Skin *skin, Arena *arena) {
    uint32_t count = skin->collider->mesh.triangle_count;
    Vec3 *places = memory_allocate(count, sizeof *places);
    uint32_t *order = memory_allocate(count, sizeof *order);
    bool built = places && order;
    if (built) {
        for (uint32_t triangle = 0; triangle < count; triangle++) {
            places[triangle] = triangle_bounds(skin, triangle).low;
            order[triangle] = triangle;
        }
        box_tree_order(order, count, places);
        built = box_tree_build_balanced(&skin->tree, order, count, arena);
    }
    free(places);
    free(order);
    return built;
}

bool skin_create(Skin *skin, const ClothCollider *collider, double rate, Arena *arena) {
    Mesh mesh = collider->mesh;
    skin->collider = collider;
    skin->start = arena_copy(arena, mesh.vertices, mesh.vertex_count, sizeof(Vec3));
    skin->end = arena_copy(arena, mesh.vertices, mesh.vertex_count, sizeof(Vec3));
    if (!skin->start || !skin->end) return false;
    if (collider->cache.frame_count) sample(skin, 0, rate);
    mesh.vertices = skin->start;
    if (!build_tree(skin, arena)) return false;
    refit(skin);
    return creases_find(&skin->creases, &mesh, arena);
}

void skin_move(Skin *skin, uint32_t step, double rate) {
    if (!skin->collider->cache.frame_count) return;
    sample(skin, step, rate);
    refit(skin);
}
