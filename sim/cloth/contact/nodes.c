#include "sim/cloth/contact/nodes.h"

#include <string.h>

#include "sim/geometry/box_tree.h"

typedef struct NodeColumn {
    void *items; // the address of the array's pointer
    size_t size;
} NodeColumn;

#define COLUMN(array)                                                                                          \
    { &(array), sizeof *(array) }

bool nodes_resize(Nodes *nodes, size_t count) {
    const NodeColumn columns[] = {COLUMN(nodes->place),  COLUMN(nodes->velocity), COLUMN(nodes->start),
                                  COLUMN(nodes->listed), COLUMN(nodes->drift),    COLUMN(nodes->traits),
                                  COLUMN(nodes->owner),  COLUMN(nodes->names),    COLUMN(nodes->marks)};
    size_t capacity = count > nodes->capacity ? count + count / 32 : nodes->capacity;
    for (const NodeColumn *column = columns; count > nodes->count && column < columns + COUNT_OF(columns);
         column++) {
        char *items;
        memcpy(&items, column->items, sizeof items);
        if (capacity == nodes->capacity) {
            memset(items + nodes->count * column->size, 0, (count - nodes->count) * column->size);
            continue;
        }
        char *larger = memory_allocate(capacity, column->size);
        if (!larger) return false;
        if (items) memcpy(larger, items, nodes->count * column->size);
        free(items);
        memcpy(column->items, &larger, sizeof larger);
    }
    nodes->capacity = capacity;
    nodes->count = count;
    return true;
}

bool nodes_end_cloth(Nodes *nodes) {
    nodes->cloth_count = (uint32_t)nodes->count;
    nodes->rest = memory_allocate(nodes->count, sizeof *nodes->rest);
    // Most runs never touch the rest, which then take no memory.
    nodes->pushes = calloc(nodes->count, sizeof *nodes->pushes);
    nodes->keepers = calloc(nodes->count, sizeof *nodes->keepers);
    nodes->buried = calloc(nodes->count, sizeof *nodes->buried);
    nodes->parents = calloc(nodes->count, sizeof *nodes->parents);
    nodes->tallies = calloc(nodes->count, sizeof *nodes->tallies);
    return nodes->rest && nodes->pushes && nodes->keepers && nodes->buried && nodes->parents && nodes->tallies;
}

void nodes_free(Nodes *nodes) {
    void *const arrays[] = {nodes->place,  nodes->velocity, nodes->start,   nodes->listed,  nodes->drift,
                            nodes->traits, nodes->owner,    nodes->names,   nodes->marks,   nodes->rest,
                            nodes->buried, nodes->parents,  nodes->tallies, nodes->keepers, nodes->pushes};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
}

bool elements_allocate(Elements *elements, ElementKind kind, uint32_t leaf_count, Arena *arena) {
    *elements = (Elements){0};
    if (!leaf_count) return true;
    elements->corners = arena_allocate(arena, (size_t)leaf_count * (kind + 1), sizeof *elements->corners);
    elements->counts = arena_allocate(arena, leaf_count, sizeof *elements->counts);
    return elements->corners && elements->counts &&
           box_tree_build_balanced(&elements->tree, NULL, leaf_count * LANES, arena);
}

void elements_append(Elements *elements, ElementKind kind, uint32_t *items, size_t count,
                     const uint32_t *corners, uint32_t base, const Vec3 *places) {
    size_t width = kind + 1;
    if (places) box_tree_order(items, count, places);
    for (size_t first = 0; first < count; first += LANES) {
        size_t leaf = elements->leaf_count++, used = count - first < LANES ? count - first : LANES;
        elements->counts[leaf] = (uint8_t)used;
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t item = items[first + (lane < used ? lane : 0)];
            for (size_t k = 0; k < width; k++)
                elements->corners[leaf * width + k].at[lane] = base + corners[item * width + k];
        }
    }
}
