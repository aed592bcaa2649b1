// Finds the pairs that may touch, the dormant obstacles that are near, and the edges that cross triangles.
#include "sim/cloth/contact/advance_wide.h"
#include "sim/cloth/contact/candidates_wide.h"

// What meets what, with the chunk's side first.
typedef enum Quest {
    QUEST_POINTS,
    QUEST_EDGES,
    QUEST_OBSTACLE_FACES,
    QUEST_OBSTACLE_POINTS,
    QUEST_OBSTACLE_EDGES,
    QUEST_CROSSING_EDGES,
    QUEST_CROSSED_FACES,
} Quest;

// Sets of those.
enum {
    QUESTS_OF_CLOTH = 1 << QUEST_POINTS | 1 << QUEST_EDGES,
    QUESTS_OF_OBSTACLE = 1 << QUEST_OBSTACLE_FACES | 1 << QUEST_OBSTACLE_POINTS | 1 << QUEST_OBSTACLE_EDGES,
    QUESTS_OF_CROSSINGS = 1 << QUEST_CROSSING_EDGES | 1 << QUEST_CROSSED_FACES,
};

typedef struct Seeker {
    Search search;
    bool watching, seen; // it lists nothing, and only asks whether any pair is near before the next stride ends
    float gap, extra;    // an obstacle's pairs are taken from this much further
} Seeker;

// Parts of one cloth keep less than the usual gap if they are near at rest, or at a seam.
WIDE_INLINE Wide own_gap(const Nodes *nodes, WideCorners corners, PairKind kind, float gap) {
    Wide share = wide_splat(1), fineness = wide_splat(INFINITY);
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        Wide4 traits = rows_gather(nodes->traits, corners.of[k]);
        share = wide_min(share, traits.z);
        fineness = wide_min(fineness, traits.w);
    }
    if (wide_all(wide_less_equal(share * gap, fineness * CONTACT_REST_SHARE))) return share * gap;
    Wide3 rest[4];
    Wide shrinks[4];
    gather_corners(nodes->rest, corners, rest, shrinks);
    Wide distance = nearest_of(rest, kind).distance * wide_min(shrinks[0], shrinks[3]);
    return wide_min(share * gap, wide_max(distance, fineness) * CONTACT_REST_SHARE);
}

// What only passes by is behind the first plane too.
static bool comes_near(const Seeker *seeker, PairKind kind, const Wide3 now[4], const Wide3 end[4], Wide radius,
                       WideMask open) {
    Wide3 moving[4] = {now[0], now[1], now[2], now[3]};
    return wide_any(advance(moving, end, nearest_of(now, kind).normal, radius,
                            wide_splat(seeker->gap + seeker->extra), open, kind));
}

// Those of the open pairs that no plane parts by enough: now, at the horizon, and when the stride began.
WIDE_INLINE WideMask sift(Seeker *seeker, PairKind kind, WideCorners corners, WideMask open, Wide *gap) {
    const ContactSpace *space = seeker->search.space;
    const Nodes *nodes = &space->nodes;
    Wide3 now[4], end[4], start[4];
    Wide radii[4], slacks[4];
    gather_corners(nodes->place, corners, now, radii);
    gather_corners(seeker->watching ? nodes->velocity : nodes->drift, corners, end, slacks);
    Wide ahead = wide_splat(seeker->watching ? space->ahead : space->horizon);
    gather_corners(nodes->start, corners, start, NULL);
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) end[k] = wide3_add_scaled(now[k], end[k], ahead);
    bool edges = pair_is_of_edges(kind);
    Wide3 normal = nearest_of(now, kind).normal;
    Wide room = (slacks[0] + slacks[3]) * (seeker->watching ? 0.0F : 1.0F);
    Wide least =
        wide_min(wide_min(separation_along(now, normal, edges), separation_along(end, normal, edges)) - room,
                 separation_along(start, normal, edges));
    Wide radius = wide_max(radii[0], wide_max(radii[2], radii[3]));
    if (kind >= PAIR_OBSTACLE_POINT) least -= radius + seeker->extra;
    WideMask kept = open & wide_less(least, *gap);
    if (!wide_any(kept)) return kept;
    if (kind >= PAIR_OBSTACLE_POINT && seeker->watching) {
        seeker->seen = seeker->seen || comes_near(seeker, kind, now, end, radius, kept) ||
                       comes_near(seeker, kind, now, start, radius, kept);
        return wide_int_splat(0);
    }
    if (seeker->search.same_cloth) *gap = own_gap(nodes, corners, kind, seeker->gap);
    return kept & wide_less(least, *gap) & wide_greater(*gap, wide_splat(4 * CLOTH_TOUCHING));
}

WIDE_INLINE void list_pairs(Seeker *seeker, PairKind kind, ElementKind own_kind, ElementKind other_kind,
                            uint32_t count) {
    GLOBAL ListedPairs *list = &seeker->search.chunk->listed[kind];
    ALL_BATCHES (i, 0, batches_of(count)) {
        uint32_t nodes[UNTANGLER_NODES * WIDE_WIDTH];
        EACH_OWN_LANE (lane)
            candidate_corners(&seeker->search, count_min(i * LANES + (uint32_t)lane, count - 1), own_kind,
                              other_kind, nodes + lane % WIDE_WIDTH, WIDE_WIDTH);
        WideCorners corners = {{wide_nodes(nodes), wide_nodes(nodes + WIDE_WIDTH),
                                wide_nodes(nodes + 2 * WIDE_WIDTH), wide_nodes(nodes + 3 * WIDE_WIDTH)}};
        Wide gap = wide_splat(seeker->gap);
        WideMask kept = sift(seeker, kind, corners, lanes_in_use(i, count), &gap);
        uint32_t place =
            TEAM_APPEND_LANES(seeker->search.team, *list, (uint32_t)__builtin_popcount(wide_mask_bits(kept)));
        if (place == NO_INDEX) continue;
        EACH_LANE (lane, kept) {
            GLOBAL PairLanes *batch = &list->items[place / LANES];
            EACH_OF_FEW
            for (int k = 0; k < 4; k++) batch->corners[k].at[place % LANES] = WIDE_LANE(corners.of[k], lane);
            batch->gap[place++ % LANES] = WIDE_LANE(gap, lane);
        }
    }
}

WIDE_INLINE void list_crossings(Seeker *seeker, ElementKind own_kind, ElementKind other_kind, uint32_t count) {
    GLOBAL const Row *places = seeker->search.space->nodes.place;
    GLOBAL ContactChunk *chunk = seeker->search.chunk;
    ALL_ITEMS (i, 0, count) {
        uint32_t nodes[UNTANGLER_NODES] = {0};
        uint32_t rank =
            candidate_corners(&seeker->search, team_within(i, count), own_kind, other_kind, nodes, 1);
        Vec3 corners[UNTANGLER_NODES], where = {0};
        EACH_OF_FEW
        for (int k = 0; k < UNTANGLER_NODES; k++) corners[k] = row_vector(places[nodes[k]]);
        bool crosses = team_has(i, count) && edge_crosses(corners, corners + 2, &where),
             kept = crosses && !seeker->watching;
        seeker->seen |= crosses && seeker->watching;
        uint32_t place = TEAM_APPEND(seeker->search.team, chunk->crossings, kept);
        if (kept && place != NO_INDEX)
            chunk->crossings.items[place] = (Crossing){{nodes[0], nodes[1]},
                                                       {nodes[2], nodes[3], nodes[4]},
                                                       own_kind == ELEMENT_EDGES ? rank : NO_INDEX,
                                                       where};
    }
}

WIDE_INLINE void pursue(Seeker *seeker, Quest quest) {
    bool of_points = quest == QUEST_POINTS || quest == QUEST_OBSTACLE_FACES,
         of_faces = quest == QUEST_OBSTACLE_POINTS || quest == QUEST_CROSSED_FACES;
    ElementKind own_kind = of_points ? ELEMENT_POINTS : of_faces ? ELEMENT_TRIANGLES : ELEMENT_EDGES;
    // A pair has four corners, and a crossing five.
    ElementKind other_kind = (quest < QUEST_CROSSING_EDGES ? 2 : 3) - own_kind;
    PairKind kind =
        (quest < QUEST_OBSTACLE_FACES ? PAIR_POINT : PAIR_OBSTACLE_POINT) + (own_kind == ELEMENT_EDGES);
    uint32_t count = find_candidates(&seeker->search, own_kind, other_kind);
    TEAM_IF (quest < QUEST_CROSSING_EDGES) list_pairs(seeker, kind, own_kind, other_kind, count);
    TEAM_IF (quest >= QUEST_CROSSING_EDGES) list_crossings(seeker, own_kind, other_kind, count);
}

// A processor has a copy for each quest.
static void take_quest(Seeker *seeker, Quest quest) {
#ifdef DEVICE
    pursue(seeker, quest);
#else
#define TAKE(constant)                                                                                         \
    if (quest == (constant)) pursue(seeker, constant)
    TAKE(QUEST_POINTS);
    TAKE(QUEST_EDGES);
    TAKE(QUEST_OBSTACLE_FACES);
    TAKE(QUEST_OBSTACLE_POINTS);
    TAKE(QUEST_OBSTACLE_EDGES);
    TAKE(QUEST_CROSSING_EDGES);
    TAKE(QUEST_CROSSED_FACES);
#endif
}

// A solid's distance is convex, and so never under its tangent: that tells how far a point can safely go.
static bool ways_come_near(const ContactSpace *space, GLOBAL const ContactObstacle *solid, Wide3 place,
                           Wide3 way, float gap) {
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        Wide3 normal;
        Wide distance = distance_of_solid(space, solid, false, place, &normal),
             closing = -wide3_dot(way, normal);
        WideMask open = wide_less(distance - wide_max(closing, WIDE_ZERO), wide_splat(gap));
        if (!wide_any(open) || wide_any(wide_less(distance, wide_splat(gap)))) return wide_any(open);
        Wide share = wide_keep(open, wide_unit_clamp((distance - gap / 2) / closing));
        place = wide3_add_scaled(place, way, share);
        way = wide3_scale(way, 1.0F - share);
    }
    return true;
}

// These two tell of the item's own vertices.
static bool solid_comes_near(const ContactSpace *space, GLOBAL const ContactChunk *chunk,
                             GLOBAL const ContactObstacle *solid) {
    float gap = chunk->layer->thickness + CONTACT_MARGIN;
    if (!solid_is_near_box(space, chunk, solid, gap, float_max(space->past, space->ahead))) return false;
    EACH_BATCH (block, chunk->leaves[ELEMENT_POINTS].begin, chunk->leaves[ELEMENT_POINTS].end) {
        WideNodes own = OWN_NODES(chunk->layer->elements[ELEMENT_POINTS].corners[block]);
        Wide3 place = rows_gather3(space->nodes.place, own);
        Wide3 velocity = wide3_sub(rows_gather3(space->nodes.velocity, own),
                                   pose_velocities(&space->poses.items[solid->mover], place));
        for (int back = 0; back < 2; back++)
            if (ways_come_near(space, solid, place,
                               wide3_scale(velocity, wide_splat(back ? -space->past : space->ahead)), gap))
                return true;
    }
    return false;
}

static bool swallows(const ContactSpace *space, GLOBAL const ContactChunk *chunk, uint32_t index) {
    GLOBAL const ContactObstacle *solid = &space->obstacles.items[index];
    if (solid->solid != SOLID_ROUND || !solid_is_near(space, chunk, index, 0, 0)) return false;
    EACH_BATCH (block, chunk->leaves[ELEMENT_POINTS].begin, chunk->leaves[ELEMENT_POINTS].end) {
        Wide3 normal, place = rows_gather3(space->nodes.place,
                                           OWN_NODES(chunk->layer->elements[ELEMENT_POINTS].corners[block]));
        if (wide_any(wide_less(distance_of_solid(space, solid, false, place, &normal),
                               wide_splat(-CONTACT_SWALLOWED * solid->radius))))
            return true;
    }
    return false;
}

// The chunk's own cloth is the first pass, and the others the second. These two give a pass's quests.
static uint32_t aim_at_cloth(Seeker *seeker, bool own) {
    const ContactSpace *space = seeker->search.space;
    GLOBAL const ContactLayer *layer = seeker->search.chunk->layer;
    seeker->search.same_cloth = own;
    seeker->search.surfaces =
        own ? (IndexSpan){layer->rank, layer->rank + 1} : (IndexSpan){0, space->layer_count};
    seeker->gap = own ? layer->self_distance : layer->layer_distance;
    if (seeker->watching || (!own && space->layer_count == 1)) return 0;
    return space->purpose == SEEK_PAIRS ? QUESTS_OF_CLOTH : space->unproved ? 1 << QUEST_CROSSING_EDGES : 0;
}

static uint32_t aim_at_obstacle(Seeker *seeker, uint32_t index) {
    const ContactSpace *space = seeker->search.space;
    GLOBAL const ContactChunk *chunk = seeker->search.chunk;
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[index];
    uint32_t surface = space->layer_count + index;
    seeker->search.same_cloth = false;
    seeker->search.surfaces = (IndexSpan){surface, surface + 1};
    seeker->gap = chunk->layer->thickness;
    seeker->extra = seeker->watching                      ? CONTACT_MARGIN + space_bulge(space, obstacle)
                    : obstacle_is_animated_skin(obstacle) ? space->pinch_reach
                                                          : 0;
    if (obstacle->dormant != seeker->watching || !space_terms(space, chunk->layer->rank, surface)->meets)
        return 0;
    seeker->seen = seeker->watching ? solid_comes_near(space, chunk, obstacle)
                                    : space->purpose == SEEK_CROSSINGS && swallows(space, chunk, index);
    if (!bounds_overlap(chunk->cover, space->covers.items[surface])) return 0;
    return space->purpose == SEEK_CROSSINGS                 ? QUESTS_OF_CROSSINGS
           : seeker->watching && space->time <= space->past ? QUESTS_OF_OBSTACLE | QUESTS_OF_CROSSINGS
                                                            : QUESTS_OF_OBSTACLE;
}

static void fill_spare_pairs(GLOBAL ListedPairs *list) {
    uint32_t used = list->count % LANES;
    EACH_ITEM (lane, used ? used : LANES, LANES) {
        GLOBAL PairLanes *batch = &list->items[list->count / LANES];
        for (int k = 0; k < 4; k++) batch->corners[k].at[lane] = batch->corners[k].at[0];
        batch->gap[lane] = batch->gap[0];
    }
}

// For crossings, the trees still hold every element where it is, as long as no node has strayed.
STAGE(contact_seek) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    Seeker seeker = {
        .search = {.space = space, .chunk = chunk, .team = team, .scratch = &space->scratches[team.worker]},
        .watching = space->purpose == SEEK_SLEEPERS};
    if (TEAM_ITEM == 0) {
        for (int kind = 0; space->purpose == SEEK_PAIRS && kind < PAIR_SOLID; kind++)
            chunk->listed[kind].count = 0;
        chunk->crossings.count = chunk->swallowing.count = 0;
    }
    for (uint32_t pass = 0; team_goes_on(pass < 2 + space->obstacles.count); pass++) {
        uint32_t obstacle = pass - 2;
        seeker.seen = false;
        uint32_t quests = pass < 2 ? aim_at_cloth(&seeker, pass == 0) : aim_at_obstacle(&seeker, obstacle);
        seeker.seen = team_any(team, seeker.seen);
        for (; team_goes_on(quests && !(seeker.watching && seeker.seen)); quests &= quests - 1) {
            Quest quest = (Quest)__builtin_ctz(quests);
            // Two cloths' edges are a pair once, and only vertices are pinched.
            if (quest == QUEST_EDGES) seeker.search.surfaces.begin = chunk->layer->rank;
            if (quest > QUEST_OBSTACLE_FACES && !seeker.watching) seeker.extra = 0;
            take_quest(&seeker, quest);
            seeker.seen = team_any(team, seeker.seen);
        }
        bool tells = seeker.seen && TEAM_ITEM == 0, swallowed = tells && !seeker.watching;
        if (tells && seeker.watching) team_signal(&space->signals.items[obstacle]);
        uint32_t place = TEAM_APPEND(team, chunk->swallowing, swallowed);
        if (swallowed && place != NO_INDEX) chunk->swallowing.items[place] = obstacle;
    }
    for (int kind = 0; space->purpose == SEEK_PAIRS && kind < PAIR_SOLID; kind++)
        fill_spare_pairs(&chunk->listed[kind]);
}
