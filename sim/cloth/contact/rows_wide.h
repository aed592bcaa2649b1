// What the kernels of fabric start from: their heads, and rows into lanes and back.
#pragma once

#include "sim/cloth/contact/space.h"
#include "sim/cloth/lengths_wide.h"
#include "sim/compute/team_wide.h"

#define MAY_BE_UNUSED __attribute__((unused))
#define STAGE_PARAMETERS const ContactSpace *space, MAY_BE_UNUSED uint32_t task, MAY_BE_UNUSED Team team

#ifndef DEVICE

#include "sim/cloth/contact/stages.h"
#include "sim/cloth/points_wide.h"
#include "sim/geometry/box_tree_lanes.h"

#define STAGE(name) void WIDE(name)(STAGE_PARAMETERS)

// A node for each lane.
typedef const uint32_t *WideNodes;

// Of those that an item has written down for its own lanes.
WIDE_INLINE WideNodes wide_nodes(const uint32_t own[WIDE_WIDTH]) { return own; }
WIDE_INLINE WideInt wide_node_numbers(WideNodes nodes) { return (WideInt)wide_load((const float *)nodes); }

// Of rows that start at node `first`.
WIDE_INLINE Wide4 rows_gather_from(const Row *rows, WideNodes nodes, uint32_t first) {
    float *lanes[LANES];
    EACH_OF_FEW
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = (float *)(rows + (nodes[lane] - first));
    return wide_load_rows(lanes, 0);
}

WIDE_INLINE Wide4 rows_load(const Row *rows) {
    float *lanes[LANES];
    records_find_block(lanes, (float *)rows, 0);
    return wide_load_rows(lanes, 0);
}

WIDE_INLINE Wide4 wide_rows(const Row own[WIDE_WIDTH]) { return rows_load(own); }

WIDE_INLINE void rows_store(Row *rows, Wide3 vector, Wide w) {
    float *lanes[LANES];
    records_find_block(lanes, (float *)rows, 0);
    wide_store_rows(lanes, 0, wide4_from3(vector, w));
}

// No other item of the stage may have these rows.
WIDE_INLINE void rows_scatter(Row *rows, WideNodes places, Wide3 vector) {
    float *lanes[LANES];
    EACH_OF_FEW
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = (float *)(rows + places[lane]);
    wide_store_rows(lanes, 0, wide4_from3(vector, WIDE_ZERO));
}

#else

#define STAGE(name)                                                                                            \
    static void name##_task(STAGE_PARAMETERS);                                                                 \
    KERNEL(name, ContactSpace, name##_task(given, team.worker, team))                                          \
    static void name##_task(STAGE_PARAMETERS)

typedef uint32_t WideNodes;

WIDE_INLINE WideNodes wide_nodes(const uint32_t own[WIDE_WIDTH]) { return own[0]; }
WIDE_INLINE WideInt wide_node_numbers(WideNodes nodes) { return nodes; }
WIDE_INLINE Wide4 wide_rows(const Row own[WIDE_WIDTH]) { return (Wide4){own->x, own->y, own->z, own->w}; }

WIDE_INLINE Wide4 rows_gather_from(GLOBAL const Row *rows, WideNodes node, uint32_t first) {
    Row row = rows[node - first];
    return wide_rows(&row);
}

WIDE_INLINE Wide4 rows_load(GLOBAL const Row *rows) { return rows_gather_from(rows, FIRST_LANE, 0); }
WIDE_INLINE void rows_store(GLOBAL Row *rows, Wide3 a, Wide w) { OWN(rows) = (Row){a.x, a.y, a.z, w}; }
WIDE_INLINE void rows_scatter(GLOBAL Row *rows, WideNodes place, Wide3 a) {
    rows[place] = (Row){a.x, a.y, a.z, 0};
}
WIDE_INLINE Bounds box_node_join(GLOBAL const BoxNode *node) { return box_node_bounds(node); }
WIDE_INLINE Vec3 wide3_smallest(Wide3 a) { return wide3_lane(a, 0); }

#endif

#define OWN_NODES(lanes) OWN((lanes).at)

WIDE_INLINE Wide4 rows_gather(GLOBAL const Row *rows, WideNodes nodes) {
    return rows_gather_from(rows, nodes, 0);
}
WIDE_INLINE Wide3 rows_gather3(GLOBAL const Row *rows, WideNodes nodes) {
    return wide3_from4(rows_gather(rows, nodes));
}
WIDE_INLINE Wide3 rows_load3(GLOBAL const Row *rows) { return wide3_from4(rows_load(rows)); }
WIDE_INLINE Wide wide_unit_clamp(Wide a) { return wide_clamp(a, WIDE_ZERO, wide_splat(1)); }

// Of eight pairs.
typedef struct WideCorners {
    WideNodes of[4];
} WideCorners;

WIDE_INLINE WideCorners own_corners(GLOBAL const LaneNodes *corners) {
    return (WideCorners){
        {OWN_NODES(corners[0]), OWN_NODES(corners[1]), OWN_NODES(corners[2]), OWN_NODES(corners[3])}};
}

// The lanes of a batch that a list of `count` has; none for a spare turn.
WIDE_INLINE WideMask lanes_in_use(uint32_t batch, size_t count) {
    return wide_first_lanes((int32_t)count - (int32_t)(batch * LANES));
}

// Around the boxes of all the team's items.
WIDE_INLINE Bounds team_join(Team team, Bounds box) {
    float most[] = {-box.low.x, -box.low.y, -box.low.z, box.high.x, box.high.y, box.high.z};
    team_max(team, most, COUNT_OF(most));
    return (Bounds){{-most[0], -most[1], -most[2]}, {most[3], most[4], most[5]}};
}

// Those among sorted tugs that are on a chunk's vertices.
WIDE_INLINE IndexSpan chunk_tugs(GLOBAL const ContactChunk *chunk, GLOBAL const uint64_t *tugs, size_t count) {
    uint32_t ends[2];
    for (uint32_t k = 0; k < 2; k++) {
        uint32_t node = chunk_first_node(chunk) + k * chunk_rows(chunk), low = 0, high = (uint32_t)count;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (tugs[middle] >> 32 < node)
                low = middle + 1;
            else
                high = middle;
        }
        ends[k] = low;
    }
    return (IndexSpan){ends[0], ends[1]};
}

// The item that has a vertex's first tug takes them all, in order. This gives their end, and for any other `i`.
WIDE_INLINE uint32_t tugs_taken(GLOBAL const uint64_t *tugs, IndexSpan all, uint32_t i) {
    uint32_t end = i;
    if (i > all.begin && tugs[i - 1] >> 32 == tugs[i] >> 32) return end;
    while (end < all.end && tugs[end] >> 32 == tugs[i] >> 32) end++;
    return end;
}
