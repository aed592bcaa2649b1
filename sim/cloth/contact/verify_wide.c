// Proves that no listed pair came too near on the straight way from a stride's start to its end.
#include "sim/cloth/contact/advance_wide.h"

#define UNDER_FLOOR 0.8F
// In metres: what rounding may take from the distance of a vertex that goes along with a solid.
#define ROUNDING 2e-7F

// Whether a vertex is further from a pin than the cloth between them can be stretched.
static bool is_tethered(const Nodes *nodes, const ContactLayer *layer, uint32_t vertex) {
    const FabricMaterial *fabric = &layer->source->fabric;
    float most = (1 + fabric->strain_limit + CONTACT_OVERSTRETCH) * float_max(fabric->shrink, 1);
    for (const uint32_t *pin = layer->held.items; pin < ARRAY_END(layer->held); pin++)
        if (vec3_length(row_vector(nodes->start[*pin] - nodes->start[vertex])) >
            most * vec3_length(row_vector(nodes->rest[*pin] - nodes->rest[vertex])))
            return true;
    return false;
}

// What is animated gives way to cloth that cannot go along with it. Cloth that is free can follow a rigid
// shape; and in a blow, cloth may overload a contact by its inertia alone.
static bool is_resisted(const ContactSpace *space, const ContactChunk *chunk, const ContactObstacle *obstacle,
                        const FailedPair *pair) {
    if (!obstacle->animated || !(obstacle->skin || chunk->layer->held.count)) return false;
    Vec3 velocity = vec3_scale(pair->move, 1 / space->stride);
    Vec3 fastest = vec3_max(vec3_abs(vec3_sub(chunk->speeds.low, velocity)),
                            vec3_abs(vec3_sub(chunk->speeds.high, velocity)));
    return vec3_largest(fastest) < CONTACT_BLOW_SPEED ||
           is_tethered(space->nodes, chunk->layer, failed_vertex(space->nodes, pair));
}

// `depth` is the share of its gap that the pair had lost as the stride began.
static void note_breach(const ContactSpace *space, ContactChunk *chunk, const FailedPair *pair, bool pinned,
                        float depth) {
    const ContactObstacle *obstacle = &space->obstacles.items[pair->obstacle];
    int marks = 0;
    for (int k = 0; k < 4; k++) marks |= space->nodes->marks[pair->nodes[k]];
    bool overloaded = depth > 1 - CONTACT_OVERLOADED && is_resisted(space, chunk, obstacle, pair);
    chunk->breached = true;
    bool through = (marks & obstacle_pinch_mark(obstacle)) ||
                   (space->tangled && (marks & NODE_PIERCED) && !obstacle->animated);
    bool ashore = space->tangled && obstacle->pierces && (marks & (NODE_SHORE | NODE_SUNK));
    if (pinned || overloaded || ashore || (through && !obstacle->fixed)) return;
    chunk->out_of_memory |= !ARRAY_PUSH(chunk->too_near, *pair);
}

// Cloth that is in a solid must be free to leave it.
static bool starts_inside(const ContactSpace *space, const FailedPair *pair) {
    const ContactObstacle *solid = &space->obstacles.items[pair->obstacle];
    for (int k = 0; k < 4; k++)
        if (pair->nodes[k] < space->nodes->cloth_count && node_starts_inside(space, solid, pair->nodes[k]))
            return true;
    return false;
}

static void note_failure(const ContactSpace *space, ContactChunk *chunk, PairKind kind, const PairLanes *batch,
                         int lane, float distance, const Nearest *first, bool apart) {
    const Nodes *nodes = space->nodes;
    FailedPair pair = {.obstacle = NO_INDEX, .distance = distance, .apart = apart};
    for (int k = 0; k < 4; k++) pair.nodes[k] = batch->corners[k].at[lane];
    if (space->tangled && pair_is_tangled(nodes, kind, pair.nodes)) return;
    if (kind < PAIR_OBSTACLE_POINT) {
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->too_near, pair);
        return;
    }
    pair.obstacle = pair_obstacle(nodes, pair.nodes);
    if (space->tangled && starts_inside(space, &pair)) return;
    pair.normal = vec3_scale(wide3_lane(first->normal, lane), pair.nodes[0] < nodes->cloth_count ? 1 : -1);
    for (int k = 0; k < 4; k++) {
        uint32_t node = pair.nodes[k];
        float weight = fabsf(first->weights[k][lane]);
        if (node < nodes->cloth_count)
            pair.point = vec3_add_scaled(pair.point, row_vector(nodes->start[node]), weight);
        else
            pair.move = vec3_add_scaled(pair.move, row_vector(nodes->place[node] - nodes->start[node]), weight);
    }
    note_breach(space, chunk, &pair,
                distance < 2 * CLOTH_TOUCHING || pair_is_pinned(space, pair.nodes, first->weights, lane),
                1 - distance / batch->gap[lane]);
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
        WideMask proved = ~failed;
        // A pair near the floor must not end under it, or it could close by halves.
        WideMask low = open & wide_less(distance, floor + floor);
        if (wide_any(low))
            failed |= low & wide_less(nearest_of(end, kind).distance - radius, wide_min(floor, distance));
        for (uint32_t bits = wide_mask_bits(failed); bits;) {
            int lane = next_lane(&bits);
            note_failure(space, chunk, kind, batch, lane, distance[lane], &first, proved[lane] != 0);
        }
    }
}

static void verify_solid(const ContactSpace *space, ContactChunk *chunk, uint32_t index) {
    const Nodes *nodes = space->nodes;
    const ContactObstacle *solid = &space->obstacles.items[index];
    const Mover *mover = &space->movers.items[solid->mover];
    const Elements *vertices = &chunk->layer->elements[ELEMENT_POINTS];
    float gap = chunk->layer->thickness - solid->inset;
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        const uint32_t *own = vertices->corners[block].at;
        Wide3 normal;
        Wide end = distance_of_solid(space, solid, &mover->now, rows_gather3(nodes->place, own), &normal);
        WideMask in =
            wide_less(end, wide_splat(CONTACT_FLOOR * gap)) & wide_first_lanes(vertices->counts[block]);
        if (!wide_any(in)) continue;
        Wide start = distance_of_solid(space, solid, &mover->before, rows_gather3(nodes->start, own), &normal);
        in &= wide_greater(start, wide_splat(2 * CLOTH_TOUCHING)) & wide_less(end, start - ROUNDING);
        for (uint32_t bits = wide_mask_bits(in); bits;) {
            int lane = next_lane(&bits);
            uint32_t node = own[lane];
            FailedPair pair = {{node, node, node, node},
                               index,
                               row_vector(nodes->start[node]),
                               wide3_lane(normal, lane),
                               {0, 0, 0},
                               0,
                               end[lane] > 0};
            pair.move = vec3_scale(mover_velocity_at(mover, pair.point), space->stride);
            note_breach(space, chunk, &pair, vertex_is_pinned(space, node, index), 1 - start[lane] / gap);
        }
    }
}

void WIDE(chunk_verify)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    chunk->too_near.count = 0;
    chunk->breached = chunk->touching = false;
    verify_listed(space, chunk, PAIR_POINT);
    verify_listed(space, chunk, PAIR_EDGE);
    verify_listed(space, chunk, PAIR_OBSTACLE_POINT);
    verify_listed(space, chunk, PAIR_OBSTACLE_EDGE);
    for (uint32_t i = 0; i < space->obstacles.count; i++)
        if (solid_is_near(space, chunk, i, chunk->layer->thickness, 0)) verify_solid(space, chunk, i);
}
