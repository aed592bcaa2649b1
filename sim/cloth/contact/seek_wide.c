// Finds the pairs that may touch, and the edges that cross triangles, through the trees of elements.
#include "sim/cloth/contact/advance_wide.h"
#include "sim/geometry/box_tree_lanes.h"

// Of the 64 pairs of a leaf's lanes, those whose second is after the first.
#define UPPER_TRIANGLE 0x0080c0e0f0f8fcfeU

// Each element's box covers its way from the stride's start to the horizon, in a frame that has had the mean
// velocity since pairs were sought.
void WIDE(elements_bound)(const ContactSpace *space, Elements *elements, ElementKind kind, IndexSpan leaves,
                          float margin) {
    const Nodes *nodes = space->nodes;
    Wide3 mean = wide3_splat(space->mean_velocity), none = wide3_splat(vec3_splat(INFINITY));
    for (size_t leaf = leaves.begin; leaf < leaves.end; leaf++) {
        Wide3 low = none, high = wide3_negate(none);
        for (size_t k = 0; k <= kind; k++) {
            const uint32_t *corners = elements->corners[leaf * (kind + 1) + k].at;
            Wide4 place = rows_gather(nodes->place, corners), drift = rows_gather(nodes->drift, corners);
            Wide3 now = wide3_sub_scaled(wide3_from4(place), mean, wide_splat(space->age));
            Wide3 start = wide3_add_scaled(rows_gather3(nodes->start, corners), mean,
                                           wide_splat(space->past - space->age));
            Wide3 end = wide3_add_scaled(now, wide3_sub(wide3_from4(drift), mean),
                                         wide_splat(space->horizon - space->age));
            Wide room = place.w + drift.w + margin;
            low = wide3_min(low, wide3_sub(wide3_min(now, wide3_min(start, end)), (Wide3){room, room, room}));
            high = wide3_max(high, wide3_add(wide3_max(now, wide3_max(start, end)), (Wide3){room, room, room}));
        }
        BoxNode *node = box_tree_leaf(&elements->tree, (uint32_t)leaf);
        WideMask used = wide_first_lanes(elements->counts[leaf]);
        node->low = wide3_select(used, low, none);
        node->high = wide3_select(used, high, wide3_negate(none));
        box_node_set_lane(&elements->tree.nodes[node->slot / LANES], node->slot % LANES,
                          wide_bounds(used, low, high));
    }
}

// Has any vertex left the ball about its foreseen place, or will it in the next stride?
void WIDE(chunk_survey)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const Nodes *nodes = space->nodes;
    const ContactLayer *layer = chunk->layer;
    Wide3 low = wide3_splat(vec3_splat(INFINITY)), high = wide3_negate(low), slowest = low, fastest = high;
    WideMask strayed = {0};
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        const uint32_t *own = layer->elements[ELEMENT_POINTS].corners[block].at;
        Wide3 place = rows_gather3(nodes->place, own), start = rows_gather3(nodes->start, own);
        Wide3 velocity = rows_gather3(nodes->velocity, own), drift = rows_gather3(nodes->drift, own);
        Wide3 off =
            wide3_sub_scaled(wide3_sub(place, rows_gather3(nodes->listed, own)), drift, wide_splat(space->age));
        Wide3 next = wide3_add_scaled(off, wide3_sub(velocity, drift), wide_splat(space->ahead));
        strayed |= ~wide_less(wide_max(wide3_dot(off, off), wide3_dot(next, next)),
                              wide_splat(layer->slack * layer->slack));
        low = wide3_min(low, wide3_min(start, place));
        high = wide3_max(high, wide3_max(start, place));
        slowest = wide3_min(slowest, velocity);
        fastest = wide3_max(fastest, velocity);
    }
    chunk->strayed = wide_any(strayed);
    chunk->box = wide_bounds(wide_first_lanes(LANES), low, high);
    chunk->speeds = wide_bounds(wide_first_lanes(LANES), slowest, fastest);
}

// One chunk's elements of one kind, against all of another cloth's or an obstacle's.
typedef struct Seeker {
    const ContactSpace *space;
    ContactChunk *chunk;
    const Elements *other;
    bool same_cloth;
    bool watching, seen; // it lists nothing, and only asks whether any pair is near before the next stride ends
    float gap, extra;    // an obstacle's pairs are taken from this much further
    // The pairs whose boxes meet, until there are eight. A row has room for all that two leaves can add.
    uint32_t waiting[4][LANES + LANES * LANES], count;
} Seeker;

// Parts of one cloth keep less than the usual gap if they are near at rest, or at a seam.
WIDE_INLINE Wide own_gap(const Nodes *nodes, const LaneNodes corners[4], PairKind kind, float gap) {
    Wide share = wide_splat(1), fineness = wide_splat(INFINITY);
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        Wide4 traits = rows_gather(nodes->traits, corners[k].at);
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

// Keeps those of the last eight waiting pairs that no plane parts by enough: now, at the horizon, and when the
// stride began.
WIDE_INLINE void sift(Seeker *seeker, PairKind kind) {
    const Nodes *nodes = seeker->space->nodes;
    uint32_t count = count_min(seeker->count, LANES);
    LaneNodes corners[4];
    seeker->count -= count;
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        for (uint32_t lane = count; lane < LANES; lane++) seeker->waiting[k][lane] = seeker->waiting[k][0];
        memcpy(corners[k].at, seeker->waiting[k] + seeker->count, sizeof corners[k]);
    }
    Wide3 now[4], end[4], start[4];
    Wide radii[4], slacks[4];
    gather_corners(nodes->place, corners, now, radii);
    gather_corners(seeker->watching ? nodes->velocity : nodes->drift, corners, end, slacks);
    Wide ahead = wide_splat(seeker->watching ? seeker->space->ahead : seeker->space->horizon);
    gather_corners(nodes->start, corners, start, NULL);
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) end[k] = wide3_add_scaled(now[k], end[k], ahead);
    bool edges = pair_is_of_edges(kind);
    Wide3 normal = nearest_of(now, kind).normal;
    Wide room = (slacks[0] + slacks[3]) * (seeker->watching ? 0.0F : 1.0F), gap = wide_splat(seeker->gap);
    Wide least =
        wide_min(wide_min(separation_along(now, normal, edges), separation_along(end, normal, edges)) - room,
                 separation_along(start, normal, edges));
    Wide radius = wide_max(radii[0], wide_max(radii[2], radii[3]));
    if (kind >= PAIR_OBSTACLE_POINT) least -= radius + seeker->extra;
    WideMask kept = wide_first_lanes((int32_t)count) & wide_less(least, gap);
    if (!wide_any(kept)) return;
    if (kind >= PAIR_OBSTACLE_POINT && seeker->watching) {
        seeker->seen = seeker->seen || comes_near(seeker, kind, now, end, radius, kept) ||
                       comes_near(seeker, kind, now, start, radius, kept);
        return;
    }
    if (seeker->same_cloth) gap = own_gap(nodes, corners, kind, seeker->gap);
    ListedPairs *list = &seeker->chunk->listed[kind];
    if (!ARRAY_RESERVE(list->batches, list->batches.count + 1)) {
        seeker->chunk->out_of_memory = true;
        return;
    }
    kept &= wide_less(least, gap) & wide_greater(gap, wide_splat(4 * CLOTH_TOUCHING));
    for (uint32_t bits = wide_mask_bits(kept); bits;) {
        int lane = next_lane(&bits);
        PairLanes *batch = &list->batches.items[list->count / LANES];
        for (int k = 0; k < 4; k++) batch->corners[k].at[list->count % LANES] = corners[k].at[lane];
        batch->gap[list->count++ % LANES] = gap[lane];
    }
    list->batches.count = (list->count + LANES - 1) / LANES;
}

static void sift_points(Seeker *seeker) { sift(seeker, PAIR_POINT); }
static void sift_edges(Seeker *seeker) { sift(seeker, PAIR_EDGE); }
static void sift_obstacle_points(Seeker *seeker) { sift(seeker, PAIR_OBSTACLE_POINT); }
static void sift_obstacle_edges(Seeker *seeker) { sift(seeker, PAIR_OBSTACLE_EDGE); }
static void (*const SIFTS[PAIR_SOLID])(Seeker *) = {sift_points, sift_edges, sift_obstacle_points,
                                                    sift_obstacle_edges};

static void test_crossing(Seeker *seeker, const LaneNodes *edge, int edge_lane, const LaneNodes *triangle,
                          int triangle_lane, uint32_t rank) {
    Crossing crossing = {.rank = rank};
    Vec3 ends[2], corners[3];
    const Row *places = seeker->space->nodes->place;
    for (int k = 0; k < 2; k++) ends[k] = row_vector(places[crossing.edge[k] = edge[k].at[edge_lane]]);
    for (int k = 0; k < 3; k++)
        corners[k] = row_vector(places[crossing.triangle[k] = triangle[k].at[triangle_lane]]);
    if (!edge_crosses(ends, corners, &crossing.where)) return;
    seeker->seen = seeker->watching;
    seeker->chunk->out_of_memory |= !seeker->watching && !ARRAY_PUSH(seeker->chunk->crossings, crossing);
}

// The lanes of a leaf that meet one element's box, and share no node with it.
WIDE_INLINE uint32_t lanes_met(const Seeker *seeker, const BoxNode *boxes, const LaneNodes *own, int lane,
                               ElementKind own_kind, const BoxNode *other_boxes, const LaneNodes *other,
                               ElementKind other_kind) {
    WideMask met = box_node_overlaps(other_boxes, wide_bounds_splat(box_node_lane(boxes, (uint32_t)lane)));
    if (!seeker->same_cloth) return wide_mask_bits(met);
    EACH_OF_FEW
    for (size_t k = 0; k < (size_t)(own_kind + 1) * (other_kind + 1); k++)
        met &= ~wide_int_equal(lanes_load(&other[k % (other_kind + 1)]),
                               wide_int_splat((int32_t)own[k / (other_kind + 1)].at[lane]));
    return wide_mask_bits(met);
}

// The side with fewer corners comes first. An edge with a triangle makes no pair, and is tested for crossing.
WIDE_INLINE void take_pairs(Seeker *seeker, PairKind kind, uint32_t leaf, const LaneNodes *own,
                            ElementKind own_kind, const LaneNodes *other, ElementKind other_kind,
                            uint64_t met) {
    bool swapped = own_kind > other_kind;
    uint32_t count = seeker->count;
    for (; met; met &= met - 1) {
        int lane = __builtin_ctzll(met) / LANES, other_lane = __builtin_ctzll(met) % LANES;
        if (own_kind + other_kind == 3) {
            if (swapped)
                test_crossing(seeker, other, other_lane, own, lane, NO_INDEX);
            else
                test_crossing(seeker, own, lane, other, other_lane, leaf * LANES + (uint32_t)lane);
            continue;
        }
        EACH_OF_FEW
        for (size_t k = 0; k <= own_kind; k++)
            seeker->waiting[swapped ? k + other_kind + 1 : k][count] = own[k].at[lane];
        EACH_OF_FEW
        for (size_t k = 0; k <= other_kind; k++)
            seeker->waiting[swapped ? k : k + own_kind + 1][count] = other[k].at[other_lane];
        count++;
    }
    seeker->count = count;
    while (seeker->count >= LANES) SIFTS[kind](seeker);
}

WIDE_INLINE void meet_leaves(Seeker *seeker, PairKind kind, uint32_t leaf, ElementKind own_kind, uint32_t found,
                             ElementKind other_kind) {
    const Elements *own = &seeker->chunk->layer->elements[own_kind], *other = seeker->other;
    const BoxNode *boxes = box_tree_leaf(&own->tree, leaf), *other_boxes = box_tree_leaf(&other->tree, found);
    const LaneNodes *corners = &own->corners[(size_t)leaf * (own_kind + 1)],
                    *other_corners = &other->corners[(size_t)found * (other_kind + 1)];
    uint64_t met = 0;
    // All eight, with no branch: most pairs of leaves then end here.
    EACH_OF_FEW
    for (int lane = 0; lane < LANES; lane++)
        met |=
            (uint64_t)lanes_met(seeker, boxes, corners, lane, own_kind, other_boxes, other_corners, other_kind)
            << (lane * LANES);
    if (seeker->same_cloth && own_kind == other_kind && found == leaf) met &= UPPER_TRIANGLE;
    take_pairs(seeker, kind, leaf, corners, own_kind, other_corners, other_kind, met);
}

// One walk of the other's tree serves the eight leaves of a branch.
WIDE_INLINE void seek(Seeker *seeker, PairKind kind, ElementKind own_kind, const Elements *others,
                      ElementKind other_kind) {
    ContactChunk *chunk = seeker->chunk;
    const Elements *own = &chunk->layer->elements[own_kind], *other = seeker->other = &others[other_kind];
    if (!other->leaf_count) return;
    // Two edges of one cloth are a pair once.
    bool halved = seeker->same_cloth && own_kind == other_kind;
    IndexSpan leaves = chunk->leaves[own_kind];
    for (uint32_t first = leaves.begin - leaves.begin % LANES; first < leaves.end && !seeker->seen;
         first += LANES) {
        const BoxNode *branch = &own->tree.nodes[box_tree_leaf(&own->tree, first)->slot / LANES];
        WideMask mine = wide_first_lanes((int32_t)(leaves.end - first)) &
                        ~wide_first_lanes((int32_t)leaves.begin - (int32_t)first);
        if (!WIDE(box_tree_query_ranked)(&other->tree, wide_bounds(mine, branch->low, branch->high), BOX_LEAVES,
                                         &chunk->found))
            chunk->out_of_memory = true;
        for (size_t i = 0; i < chunk->found.count; i++) {
            uint32_t found = chunk->found.items[i];
            WideMask near =
                mine & box_node_overlaps(branch, wide_bounds_splat(box_tree_leaf_bounds(&other->tree, found)));
            if (halved) near &= wide_first_lanes((int32_t)found - (int32_t)first + 1);
            for (uint32_t bits = wide_mask_bits(near); bits;)
                meet_leaves(seeker, kind, first + (uint32_t)next_lane(&bits), own_kind, found, other_kind);
        }
    }
    while (seeker->count) SIFTS[kind](seeker);
}

static void seek_obstacle(Seeker *seeker, const Elements *elements, float extra) {
    seeker->extra = extra;
    seek(seeker, PAIR_OBSTACLE_POINT, ELEMENT_POINTS, elements, ELEMENT_TRIANGLES);
    seeker->extra = seeker->watching ? extra : 0;
    seek(seeker, PAIR_OBSTACLE_POINT, ELEMENT_TRIANGLES, elements, ELEMENT_POINTS);
    seek(seeker, PAIR_OBSTACLE_EDGE, ELEMENT_EDGES, elements, ELEMENT_EDGES);
}

// The chunk's edges through the other's triangles, and if that is an obstacle, the other way too.
static void seek_crossings(Seeker *seeker, const Elements *elements, bool obstacle) {
    seek(seeker, PAIR_POINT, ELEMENT_EDGES, elements, ELEMENT_TRIANGLES);
    if (obstacle) seek(seeker, PAIR_POINT, ELEMENT_TRIANGLES, elements, ELEMENT_EDGES);
}

// A solid's distance is convex, and so never under its tangent: that tells how far a point can safely go.
static bool ways_come_near(const ContactSpace *space, const ContactObstacle *solid, Wide3 place, Wide3 way,
                           float gap) {
    const Placement *pose = &space->movers.items[solid->mover].now;
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        Wide3 normal;
        Wide distance = distance_of_solid(space, solid, pose, place, &normal),
             closing = -wide3_dot(way, normal);
        WideMask open = wide_less(distance - wide_max(closing, WIDE_ZERO), wide_splat(gap));
        if (!wide_any(open) || wide_any(wide_less(distance, wide_splat(gap)))) return wide_any(open);
        Wide share = wide_keep(open, wide_unit_clamp((distance - gap / 2) / closing));
        place = wide3_add_scaled(place, way, share);
        way = wide3_scale(way, 1.0F - share);
    }
    return true;
}

static bool solid_comes_near(const ContactSpace *space, const ContactChunk *chunk,
                             const ContactObstacle *solid) {
    const Mover *mover = &space->movers.items[solid->mover];
    float gap = chunk->layer->thickness + CONTACT_MARGIN;
    if (!solid_is_near_box(space, chunk, solid, gap, float_max(space->past, space->ahead))) return false;
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        const uint32_t *own = chunk->layer->elements[ELEMENT_POINTS].corners[block].at;
        Wide3 place = rows_gather3(space->nodes->place, own);
        Wide3 velocity = wide3_sub(rows_gather3(space->nodes->velocity, own), mover_velocities(mover, place));
        if (ways_come_near(space, solid, place, wide3_scale(velocity, wide_splat(space->ahead)), gap) ||
            ways_come_near(space, solid, place, wide3_scale(velocity, wide_splat(-space->past)), gap))
            return true;
    }
    return false;
}

void WIDE(chunk_watch)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    Seeker seeker = {.space = space, .chunk = chunk, .watching = true, .gap = chunk->layer->thickness};
    chunk->woken.count = 0;
    for (uint32_t i = 0; i < space->obstacles.count; i++) {
        const ContactObstacle *obstacle = &space->obstacles.items[i];
        if (!obstacle->dormant || !space_obstacle_terms(space, chunk->layer->rank, i)->meets) continue;
        seeker.seen = solid_comes_near(space, chunk, obstacle);
        seek_obstacle(&seeker, obstacle->elements, CONTACT_MARGIN + space_bulge(space, obstacle));
        if (space->time <= space->past) seek_crossings(&seeker, obstacle->elements, true);
        chunk->out_of_memory |= seeker.seen && !ARRAY_PUSH(chunk->woken, i);
    }
}

void WIDE(chunk_seek)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const ContactLayer *layer = chunk->layer;
    Seeker seeker = {.space = space, .chunk = chunk};
    for (int kind = 0; kind < PAIR_SOLID; kind++)
        chunk->listed[kind].count = chunk->listed[kind].batches.count = 0;
    for (uint32_t i = 0; i < space->layers.count; i++) {
        if (!space_terms(space, layer->rank, i)->meets) continue;
        seeker.same_cloth = i == layer->rank;
        seeker.gap = seeker.same_cloth ? layer->source->self_distance : layer->source->layer_distance;
        const Elements *other = space->layers.items[i]->elements;
        seek(&seeker, PAIR_POINT, ELEMENT_POINTS, other, ELEMENT_TRIANGLES);
        if (i >= layer->rank) seek(&seeker, PAIR_EDGE, ELEMENT_EDGES, other, ELEMENT_EDGES);
    }
    seeker.same_cloth = false;
    seeker.gap = layer->thickness;
    for (uint32_t i = 0; i < space->obstacles.count; i++) {
        const ContactObstacle *obstacle = &space->obstacles.items[i];
        if (space_meets(space, chunk, i))
            seek_obstacle(&seeker, obstacle->elements,
                          obstacle_is_animated_skin(obstacle) ? space_pinch_reach(space) : 0);
    }
    for (ListedPairs *list = chunk->listed; list < chunk->listed + PAIR_SOLID; list++)
        for (size_t lane = list->count % LANES; lane && lane < LANES; lane++) {
            PairLanes *batch = &list->batches.items[list->count / LANES];
            for (int k = 0; k < 4; k++) batch->corners[k].at[lane] = batch->corners[k].at[0];
            batch->gap[lane] = batch->gap[0];
        }
}

static bool swallows(const ContactSpace *space, const ContactChunk *chunk, uint32_t index) {
    const ContactObstacle *solid = &space->obstacles.items[index];
    if (solid->solid != SOLID_ROUND || !solid_is_near(space, chunk, index, 0, 0)) return false;
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        Wide3 place =
                  rows_gather3(space->nodes->place, chunk->layer->elements[ELEMENT_POINTS].corners[block].at),
              normal;
        Wide distance = distance_of_solid(space, solid, &space->movers.items[solid->mover].now, place, &normal);
        if (wide_any(wide_less(distance, wide_splat(-CONTACT_SWALLOWED * solid->radius)))) return true;
    }
    return false;
}

// The trees still hold every element where it is, as long as no node has strayed.
void WIDE(chunk_find_crossings)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    uint32_t rank = chunk->layer->rank, layers = (uint32_t)space->layers.count;
    Seeker seeker = {.space = space, .chunk = chunk};
    chunk->crossings.count = chunk->swallowing.count = 0;
    for (uint32_t i = 0; i < space->obstacles.count; i++)
        chunk->out_of_memory |= swallows(space, chunk, i) && !ARRAY_PUSH(chunk->swallowing, i);
    for (uint32_t i = space->unproved ? 0 : layers; i < layers + space->obstacles.count; i++) {
        if (!(i < layers ? space_terms(space, rank, i)->meets : space_meets(space, chunk, i - layers)))
            continue;
        seeker.same_cloth = i == rank;
        const Elements *other =
            i < layers ? space->layers.items[i]->elements : space->obstacles.items[i - layers].elements;
        seek_crossings(&seeker, other, i >= layers);
    }
}
