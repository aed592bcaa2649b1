// Proves that no listed pair came too near on the straight way from a stride's start to its end.
#include "sim/cloth/contact/advance_wide.h"

#define UNDER_FLOOR 0.8F
// In metres: what rounding may take from the distance of a vertex that goes along with a solid.
#define ROUNDING 2e-7F

typedef struct Proof {
    const ContactSpace *space;
    GLOBAL ContactChunk *chunk;
    Team team;
    bool breached, touching; // of this item's pairs
} Proof;

// Whether a vertex is further from a pin than the cloth between them can be stretched.
static bool is_tethered(const Nodes *nodes, GLOBAL const ContactLayer *layer, uint32_t vertex) {
    for (uint32_t i = 0; i < layer->held.count; i++) {
        uint32_t pin = layer->held.items[i];
        if (vec3_length(row_vector(nodes->start[pin] - nodes->start[vertex])) >
            layer->most_stretch * vec3_length(row_vector(nodes->rest[pin] - nodes->rest[vertex])))
            return true;
    }
    return false;
}

// What is animated gives way to cloth that cannot go along with it. Cloth that is free can follow a rigid
// shape; and in a blow, cloth may overload a contact by its inertia alone.
static bool is_resisted(const ContactSpace *space, GLOBAL const ContactChunk *chunk,
                        GLOBAL const ContactObstacle *obstacle, const FailedPair *pair) {
    if (!(obstacle->skin || chunk->layer->held.count)) return false;
    Vec3 velocity = vec3_scale(pair->move, 1 / space->stride);
    Vec3 fastest = vec3_max(vec3_abs(vec3_sub(chunk->speeds.low, velocity)),
                            vec3_abs(vec3_sub(chunk->speeds.high, velocity)));
    return vec3_largest(fastest) < CONTACT_BLOW_SPEED ||
           is_tethered(&space->nodes, chunk->layer, failed_vertex(&space->nodes, pair));
}

// Whether the obstacle is not to give way. `depth` is the share of its gap that the pair had lost as the stride
// began.
static bool note_breach(Proof *proof, const FailedPair *pair, bool pinned, float depth) {
    const ContactSpace *space = proof->space;
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[pair->obstacle];
    int marks = 0;
    for (int k = 0; k < 4; k++) marks |= space->nodes.marks[pair->nodes[k]];
    bool animated = space_is_animated_to(space, pair);
    bool overloaded =
        animated && depth > 1 - CONTACT_OVERLOADED && is_resisted(space, proof->chunk, obstacle, pair);
    proof->breached = true;
    bool through =
        (marks & obstacle_pinch_mark(obstacle)) || (space->tangled && (marks & NODE_PIERCED) && !animated);
    bool ashore = space->tangled && obstacle->pierces && (marks & (NODE_SHORE | NODE_SUNK));
    return !(pinned || overloaded || ashore || (through && !obstacle->fixed));
}

// Cloth that is in a solid must be free to leave it.
static bool starts_inside(const ContactSpace *space, const FailedPair *pair) {
    GLOBAL const ContactObstacle *solid = &space->obstacles.items[pair->obstacle];
    for (int k = 0; k < 4; k++)
        if (pair->nodes[k] < space->nodes.cloth_count && node_starts_inside(space, solid, pair->nodes[k]))
            return true;
    return false;
}

// Whether a listed pair's failure counts. Fills in what it has with an obstacle.
static bool note_failure(Proof *proof, PairKind kind, FailedPair *pair, const Nearest *first, int lane,
                         float gap) {
    const ContactSpace *space = proof->space;
    const Nodes *nodes = &space->nodes;
    if (space->tangled && pair_is_tangled(nodes, kind, pair->nodes)) return false;
    if (kind < PAIR_OBSTACLE_POINT) return true;
    pair->obstacle = pair_obstacle(nodes, pair->nodes);
    if (space->tangled && starts_inside(space, pair)) return false;
    pair->normal = vec3_scale(wide3_lane(first->normal, lane), pair->nodes[0] < nodes->cloth_count ? 1 : -1);
    for (int k = 0; k < 4; k++) {
        uint32_t node = pair->nodes[k];
        float weight = fabsf(WIDE_LANE(first->weights[k], lane));
        if (node < nodes->cloth_count)
            pair->point = vec3_add_scaled(pair->point, row_vector(nodes->start[node]), weight);
        else
            pair->move =
                vec3_add_scaled(pair->move, row_vector(nodes->place[node] - nodes->start[node]), weight);
    }
    return note_breach(proof, pair,
                       pair->distance < 2 * CLOTH_TOUCHING ||
                           pair_is_pinned(space, pair->nodes, first->weights, lane),
                       1 - pair->distance / gap);
}

WIDE_INLINE void add_failure(const Proof *proof, const FailedPair *pair, bool counts) {
    uint32_t place = TEAM_APPEND(proof->team, proof->chunk->too_near, counts);
    if (counts && place != NO_INDEX) proof->chunk->too_near.items[place] = *pair;
}

WIDE_INLINE void verify_listed(Proof *proof, PairKind kind) {
    const Nodes *nodes = &proof->space->nodes;
    ListedPairs list = proof->chunk->listed[kind];
    uint32_t batches = batches_of(list.count);
    ALL_BATCHES (i, 0, batches) {
        GLOBAL const PairLanes *batch = &list.items[team_within(i, batches)];
        WideCorners corners = own_corners(batch->corners);
        Wide3 start[4], end[4];
        Wide radii[4], radius = WIDE_ZERO;
        gather_corners(nodes->start, corners, start, radii);
        gather_corners(nodes->place, corners, end, NULL);
        Nearest first = nearest_of(start, kind);
        if (kind >= PAIR_OBSTACLE_POINT) radius = wide_min(radii[2], radii[3]) + radii[0];
        Wide distance = first.distance - radius, least = OWN(batch->gap) * CONTACT_FLOOR;
        // No proof ends under the floor. Layers that are well under it have started so, and need the freedom to
        // part.
        WideMask apart = wide_greater(distance, wide_splat(CLOTH_TOUCHING));
        if (kind < PAIR_OBSTACLE_POINT) apart &= wide_greater(distance, least * UNDER_FLOOR);
        WideMask open = apart & lanes_in_use(i, list.count);
        if (kind < PAIR_OBSTACLE_POINT) proof->touching |= !wide_all(apart);
        WideMask failed =
            advance(start, end, first.normal, radius, wide_min(least, distance * 0.5F), open, kind);
        WideMask proved = ~failed;
        // A pair near the floor must not end under it, or it could close by halves.
        WideMask low = open & wide_less(distance, least + least);
        if (wide_any(low))
            failed |= low & wide_less(nearest_of(end, kind).distance - radius, wide_min(least, distance));
        ALL_LANES (lane, failed) {
            FailedPair pair = {.obstacle = NO_INDEX,
                               .distance = WIDE_LANE(distance, lane),
                               .apart = WIDE_LANE(proved, lane) != 0};
            for (int k = 0; k < 4; k++) pair.nodes[k] = WIDE_LANE(corners.of[k], lane);
            add_failure(proof, &pair,
                        team_has_lane(failed) &&
                            note_failure(proof, kind, &pair, &first, lane, batch->gap[lane]));
        }
    }
}

static void verify_solid(Proof *proof, uint32_t index) {
    const ContactSpace *space = proof->space;
    GLOBAL const ContactLayer *layer = proof->chunk->layer;
    GLOBAL const ContactObstacle *solid = &space->obstacles.items[index];
    IndexSpan blocks = proof->chunk->leaves[ELEMENT_POINTS];
    float gap = layer->thickness - solid->inset;
    ALL_BATCHES (block, blocks.begin, blocks.end) {
        uint32_t first = layer->first + team_within(block, blocks.end) * LANES;
        Wide3 normal;
        Wide end = distance_of_solid(space, solid, false, rows_load3(space->nodes.place + first), &normal),
             start = end;
        WideMask in = wide_less(end, wide_splat(CONTACT_FLOOR * gap)) &
                      lanes_in_use(block, count_min(layer->count, blocks.end * LANES));
        if (wide_any(in))
            start = distance_of_solid(space, solid, true, rows_load3(space->nodes.start + first), &normal);
        in &= wide_greater(start, wide_splat(2 * CLOTH_TOUCHING)) & wide_less(end, start - ROUNDING);
        ALL_LANES (lane, in) {
            uint32_t node = first + (uint32_t)lane;
            FailedPair pair = {.nodes = {node, node, node, node},
                               .obstacle = index,
                               .point = row_vector(space->nodes.start[node]),
                               .normal = wide3_lane(normal, lane),
                               .apart = WIDE_LANE(end, lane) > 0};
            pair.move =
                vec3_scale(pose_velocity_at(&space->poses.items[solid->mover], pair.point), space->stride);
            add_failure(proof, &pair,
                        team_has_lane(in) && note_breach(proof, &pair, vertex_is_pinned(space, node, index),
                                                         1 - WIDE_LANE(start, lane) / gap));
        }
    }
}

STAGE(contact_verify) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    Proof proof = {space, chunk, team, false, false};
    TEAM_CLEAR(chunk->too_near);
    FOR_FOUR(verify_listed, &proof);
    for (uint32_t i = 0; team_goes_on(i < space->obstacles.count); i++)
        TEAM_IF (solid_is_near(space, chunk, i, chunk->layer->thickness, 0)) verify_solid(&proof, i);
    bool breached = team_any(team, proof.breached), touching = team_any(team, proof.touching);
    if (TEAM_ITEM != 0) return;
    chunk->breached = breached;
    chunk->touching = touching;
}
