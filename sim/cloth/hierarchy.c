#include "sim/cloth/hierarchy.h"

static bool comes_before(const Vec3 *places, int axis, uint32_t a, uint32_t b) {
    float first = vec3_component(places[a], axis), second = vec3_component(places[b], axis);
    return first < second || (first == second && a < b);
}

// Hoare's selection: puts the `rank` lowest items first.
static void split_at(uint32_t *items, size_t count, size_t rank, const Vec3 *places, int axis) {
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    while (low < high) {
        uint32_t pivot = items[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (comes_before(places, axis, items[left], pivot)) left++;
            while (comes_before(places, axis, pivot, items[right])) right--;
            if (left > right) break;
            uint32_t swapped = items[left];
            items[left++] = items[right];
            items[right--] = swapped;
        }
        if (right < wanted) low = left;
        if (wanted < left) high = right;
    }
}

void hierarchy_order(uint32_t *items, size_t count, const Vec3 *places) {
    if (count <= LANES) return;
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) box = bounds_include(box, places[items[i]]);
    Vec3 size = vec3_sub(box.high, box.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    size_t half = LANES;
    while (half * 2 < count) half *= 2;
    split_at(items, count, half, places, axis);
    hierarchy_order(items, half, places);
    hierarchy_order(items + half, count - half, places);
}

bool hierarchy_create(Hierarchy *tree, uint32_t leaves, Arena *arena) {
    *tree = (Hierarchy){.bounds = BOUNDS_EMPTY};
    uint32_t width = leaves ? leaves : 1, total = 0;
    do {
        width = (width - 1) / LANES + 1;
        total += width;
        tree->level_starts[++tree->level_count] = total;
    } while (width > 1 || tree->level_count < 2);
    tree->nodes = arena_allocate(arena, total, sizeof *tree->nodes);
    if (!tree->nodes) return false;
    for (size_t slot = 0; slot < (size_t)total * LANES; slot++) hierarchy_set(tree, slot, BOUNDS_EMPTY);
    return true;
}

void hierarchy_refit(Hierarchy *tree) {
    for (uint32_t level = 0; level < tree->level_count; level++) {
        size_t first = tree->level_starts[level], end = tree->level_starts[level + 1];
        for (size_t node = first; node < end; node++) {
            Bounds box = BOUNDS_EMPTY;
            for (size_t lane = 0; lane < LANES; lane++)
                box = bounds_join(box, hierarchy_get(tree, node * LANES + lane));
            if (level + 1 < tree->level_count)
                hierarchy_set(tree, end * LANES + node - first, box);
            else
                tree->bounds = box;
        }
    }
}
