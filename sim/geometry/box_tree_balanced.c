// Full nodes over items that the caller has ordered, by halving them at the median of their longest axis.
#include "sim/geometry/box_tree.h"

#include <assert.h>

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

void box_tree_order(uint32_t *items, size_t count, const Vec3 *places) {
    if (count <= LANES) return;
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) box = bounds_include(box, places[items[i]]);
    Vec3 size = vec3_sub(box.high, box.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    size_t half = LANES;
    while (half * 2 < count) half *= 2;
    split_at(items, count, half, places, axis);
    box_tree_order(items, half, places);
    box_tree_order(items + half, count - half, places);
}

// The nodes at a height above the items, where the leaves have height 1.
static uint32_t level_width(uint32_t count, uint32_t height) {
    uint32_t last = count ? count - 1 : 0;
    for (uint32_t level = 0; level < height; level++) last /= LANES;
    return last + 1;
}

// Gives a node the next of `left` children, which are numbered from `first`.
static void link_node(const BoxTree *tree, uint32_t index, uint32_t first, uint32_t left,
                      const uint32_t *items) {
    BoxNode *node = &tree->nodes[index];
    node->leaf = index >= tree->first_leaf;
    node->count = count_min(left, LANES);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        node->children[lane] = lane < node->count ? first + lane : NO_INDEX;
        box_node_set_lane(node, lane, BOUNDS_EMPTY);
    }
    for (uint32_t lane = 0; lane < node->count; lane++) {
        if (!node->leaf)
            tree->nodes[first + lane].slot = index * LANES + lane;
        else if (items)
            node->children[lane] = items[first + lane];
    }
}

bool box_tree_build_balanced(BoxTree *tree, const uint32_t *items, uint32_t count, Arena *arena) {
    uint32_t height = 1, branches = 0;
    do branches += level_width(count, ++height);
    while (level_width(count, height) > 1);
    uint32_t node_count = branches + level_width(count, 1);
    BoxNode *nodes = arena_allocate(arena, node_count, sizeof *nodes);
    if (!nodes) return false;
    *tree = (BoxTree){nodes, node_count, branches};
    nodes[0].slot = NO_INDEX;
    for (uint32_t start = 0; height > 0; height--) {
        uint32_t width = level_width(count, height);
        uint32_t first = height > 1 ? start + width : 0,
                 below = height > 1 ? level_width(count, height - 1) : count;
        for (uint32_t i = 0; i < width; i++)
            link_node(tree, start + i, first + i * LANES, below - i * LANES, items);
        start += width;
        assert(height > 1 || start == node_count);
    }
    return true;
}
