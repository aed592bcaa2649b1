// Proves that no listed pair came too near on the straight way from a stride's start to its end.
//
// While a plane parts the corners of two sides, the sides cannot meet; and along a fixed normal, corners move
// linearly in time. So the proof advances from plane to plane. It holds for any normal, however it was rounded.
#include "sim/cloth/contact/nearest_wide.h"

enum { MOST_PLANES = 32 };
#define UNDER_FLOOR 0.8F

// The share of the rest of the way for which every corner of one side stays `least` beyond those of the other.
WIDE_INLINE Wide safe_share(const Wide3 now[4], const Wide3 end[4], Wide3 normal, Wide least, bool edges) {
    Wide share = wide_splat(1);
    EACH_OF_FEW
    for (int i = 0; i < 4; i++) {
        if (!edges && i == 3) break;
        int first = edges ? i / 2 : 0, second = edges ? 2 + i % 2 : i + 1;
        Wide from = wide3_dot(wide3_sub(now[first], now[second]), normal),
             to = wide3_dot(wide3_sub(end[first], end[second]), normal);
        share = wide_select(wide_less(to, least), wide_min(share, (from - least) / (from - to)), share);
    }
    return wide_unit_clamp(share);
}

// Which of the open lanes come within `least`, or cannot be shown not to. `normal` is the first plane's.
WIDE_INLINE WideMask advance(Wide3 now[4], const Wide3 end[4], Wide3 normal, Wide radius, Wide least,
                             WideMask open, PairKind kind) {
    bool edges = pair_is_of_edges(kind);
    WideMask failed = {0};
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        failed |= open & ~wide_greater(separation_along(now, normal, edges), radius + least);
        open &= ~failed & ~wide_greater(separation_along(end, normal, edges), radius + least);
        if (!wide_any(open)) break;
        Wide share =
            wide_keep(open, safe_share(now, end, normal, wide_fma(least, wide_splat(0.5F), radius), edges));
        EACH_OF_FEW
        for (int k = 0; k < 4; k++) now[k] = wide3_add_scaled(now[k], wide3_sub(end[k], now[k]), share);
        normal = nearest_of(now, kind).normal;
    }
    return failed | open;
}

static void note_failure(const ContactSpace *space, ContactChunk *chunk, PairKind kind, const PairLanes *batch,
                         int lane, float first_distance, const Wide weights[4]) {
    const Nodes *nodes = space->nodes;
    PairCorners pair;
    int marks = 0;
    for (int k = 0; k < 4; k++) marks |= nodes->marks[pair.nodes[k] = batch->corners[k].at[lane]];
    if (space->tangled && pair_is_tangled(nodes, kind, pair.nodes)) return;
    bool binds = true;
    if (kind >= PAIR_OBSTACLE_POINT) {
        const ContactObstacle *obstacle = &space->obstacles.items[pair_obstacle(nodes, pair.nodes)];
        // A cloth that nothing holds can always go along with a rigid shape.
        bool follows = obstacle->animated && !obstacle->skin && !chunk->layer->held;
        bool forced =
            (marks & NODE_PINCHED) || (!follows && first_distance < CONTACT_OVERLOADED * batch->gap[lane]);
        bool gives_way = pair_is_pinned(space, pair.nodes, weights, lane) || (forced && !obstacle->fixed) ||
                         first_distance < 2 * CLOTH_TOUCHING;
        chunk->gave_way |= gives_way;
        chunk->missed |= !gives_way;
        binds = !gives_way && (obstacle->fixed || obstacle->animated);
    }
    chunk->out_of_memory |= binds && !ARRAY_PUSH(chunk->too_near, pair);
}

WIDE_INLINE void verify_listed(const ContactSpace *space, ContactChunk *chunk, PairKind kind) {
    const ListedPairs *list = &chunk->listed[kind];
    for (size_t i = 0; i < list->batches.count; i++) {
        const PairLanes *batch = &list->batches.items[i];
        Wide3 start[4], end[4];
        Wide radii[4], radius = WIDE_ZERO;
        gather_corners(space->nodes->start, batch->corners, start, radii);
        gather_corners(space->nodes->place, batch->corners, end, NULL);
        Nearest first = nearest_of(start, kind);
        if (kind >= PAIR_OBSTACLE_POINT) radius = wide_min(radii[2], radii[3]) + radii[0];
        Wide distance = first.distance - radius, floor = batch->gap * CONTACT_FLOOR;
        // No proof ends under the floor. Layers that are well under it have started so, and need the freedom to
        // part.
        WideMask apart = wide_greater(distance, wide_splat(CLOTH_TOUCHING));
        if (kind < PAIR_OBSTACLE_POINT) apart &= wide_greater(distance, floor * UNDER_FLOOR);
        WideMask open = apart & wide_first_lanes((int32_t)(list->count - i * LANES));
        if (kind < PAIR_OBSTACLE_POINT) chunk->touching |= !wide_all(apart);
        WideMask failed =
            advance(start, end, first.normal, radius, wide_min(floor, distance * 0.5F), open, kind);
        // A pair near the floor must not end under it, or it could close by halves.
        WideMask low = open & wide_less(distance, floor + floor);
        if (wide_any(low))
            failed |= low & wide_less(nearest_of(end, kind).distance - radius, wide_min(floor, distance));
        for (uint32_t bits = wide_mask_bits(failed); bits;) {
            int lane = next_lane(&bits);
            note_failure(space, chunk, kind, batch, lane, distance[lane], first.weights);
        }
    }
}

static void verify_solid(const ContactSpace *space, ContactChunk *chunk, const ContactObstacle *solid) {
    const Nodes *nodes = space->nodes;
    const Mover *mover = &space->movers.items[solid->mover];
    float thickness = chunk->layer->thickness;
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        const uint32_t *own = chunk->layer->elements[ELEMENT_POINTS].corners[block].at;
        Wide3 normal;
        WideMask in =
            wide_less(distance_of_solid(space, solid, &mover->now, rows_gather3(nodes->place, own), &normal),
                      wide_splat(CONTACT_FLOOR * thickness));
        if (!wide_any(in)) continue;
        in &= wide_greater(
            distance_of_solid(space, solid, &mover->before, rows_gather3(nodes->start, own), &normal),
            wide_splat(CONTACT_OVERLOADED * thickness));
        for (uint32_t bits = wide_mask_bits(in); bits;)
            chunk->missed |= !(nodes->marks[own[next_lane(&bits)]] & (NODE_HELD | NODE_PINCHED));
    }
}

void WIDE(chunk_verify)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    chunk->too_near.count = 0;
    chunk->missed = chunk->gave_way = chunk->touching = false;
    verify_listed(space, chunk, PAIR_POINT);
    verify_listed(space, chunk, PAIR_EDGE);
    verify_listed(space, chunk, PAIR_OBSTACLE_POINT);
    verify_listed(space, chunk, PAIR_OBSTACLE_EDGE);
    for (uint32_t i = 0; i < space->obstacles.count; i++)
        if (solid_is_near(space, chunk, i, chunk->layer->thickness, 0))
            verify_solid(space, chunk, &space->obstacles.items[i]);
}
