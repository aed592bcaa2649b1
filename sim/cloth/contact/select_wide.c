// Picks the pairs that may touch in the next stride.
#include "sim/cloth/contact/admit_wide.h"
#include "sim/cloth/contact/nearest_wide.h"

enum { DEEPEST_ROUNDS = 14 };
// A face that is out of a solid by this share of the thickness is left to the usual pairs.
#define FACE_OUT 0.5F

// `first` and `second` are the two sides' speeds along the normal. Either may be stopped within the stride.
WIDE_INLINE WideMask may_touch(Wide distance, Wide first, Wide second, Wide gap, float stride) {
    Wide stopping = wide_max(wide_abs(first), wide_abs(second)) * CONTACT_MARGIN_OF_TRAVEL;
    Wide closing = wide_max(second - first, WIDE_ZERO) + stopping;
    return wide_less(wide_fnma(closing, wide_splat(stride), distance), gap + CONTACT_MARGIN);
}

WIDE_INLINE Wide speed_across(Wide3 velocity, Wide3 normal) {
    return wide3_length(wide3_cross(velocity, normal));
}

WIDE_INLINE void select_listed(Selection *selection, PairKind kind) {
    const ContactSpace *space = selection->space;
    ListedPairs list = selection->chunk->listed[kind];
    uint32_t batches = batches_of(list.count);
    ALL_BATCHES (i, 0, batches) {
        GLOBAL const PairLanes *batch = &list.items[team_within(i, batches)];
        WideCorners nodes = own_corners(batch->corners);
        Wide3 corners[4], velocities[4];
        Wide radii[4];
        gather_corners(space->nodes.place, nodes, corners, radii);
        Nearest nearest = nearest_of_nodes(corners, &nodes, kind);
        gather_corners(space->nodes.velocity, nodes, velocities, NULL);
        Wide3 first = wide3_scale(velocities[0], nearest.weights[0]),
              relative = weighted_sum(velocities, nearest.weights);
        if (pair_is_of_edges(kind)) first = wide3_add_scaled(first, velocities[1], nearest.weights[1]);
        Wide opening = wide3_dot(relative, nearest.normal), own = wide3_dot(first, nearest.normal);
        Wide distance = nearest.distance, sliding = speed_across(relative, nearest.normal);
        if (kind >= PAIR_OBSTACLE_POINT) distance -= weighted_size(radii, nearest.weights);
        WideMask near = lanes_in_use(i, list.count) &
                        wide_greater(nearest.distance, wide_splat(0.9F * CLOTH_TOUCHING)) &
                        may_touch(distance, own, own - opening, OWN(batch->gap), space->stride);
        ALL_LANES (lane, near) {
            Admission pair = {.kind = kind,
                              .gap = batch->gap[lane],
                              .distance = WIDE_LANE(distance, lane),
                              .closing = -WIDE_LANE(opening, lane),
                              .sliding = WIDE_LANE(sliding, lane),
                              .normal = kind >= PAIR_OBSTACLE_POINT ? wide3_lane(nearest.normal, lane)
                                                                    : vec3_splat(0)};
            EACH_OF_FEW
            for (int k = 0; k < 4; k++) pair.corners[k] = WIDE_LANE(nodes.of[k], lane);
            pair.pinned =
                kind >= PAIR_OBSTACLE_POINT && pair_is_pinned(space, pair.corners, nearest.weights, lane);
            admit(selection, &pair, team_has_lane(near));
        }
    }
    close_batches(selection->chunk, kind);
}

static void select_solid(Selection *selection, uint32_t index) {
    const ContactSpace *space = selection->space;
    GLOBAL const ContactLayer *layer = selection->chunk->layer;
    GLOBAL const ContactObstacle *solid = &space->obstacles.items[index];
    IndexSpan blocks = selection->chunk->leaves[ELEMENT_POINTS];
    ALL_BATCHES (block, blocks.begin, blocks.end) {
        uint32_t first = layer->first + team_within(block, blocks.end) * LANES;
        Wide3 place = rows_load3(space->nodes.place + first),
              velocity = rows_load3(space->nodes.velocity + first), normal;
        Wide3 surface = pose_velocities(&space->poses.items[solid->mover], place);
        Wide distance = distance_of_solid(space, solid, false, place, &normal);
        Wide own = wide3_dot(velocity, normal), other = wide3_dot(surface, normal), closing = other - own;
        WideMask near =
            lanes_in_use(block, count_min(layer->count, blocks.end * LANES)) &
            may_touch(distance, own, other, wide_splat(layer->thickness + layer->slack), space->stride);
        Wide sliding = speed_across(wide3_sub(velocity, surface), normal);
        ALL_LANES (lane, near) {
            uint32_t node = first + (uint32_t)lane;
            Admission pair = {.kind = PAIR_SOLID,
                              .corners = {node, node, node, node},
                              .solid = index,
                              .gap = layer->thickness - solid->inset,
                              .distance = WIDE_LANE(distance, lane),
                              .closing = WIDE_LANE(closing, lane),
                              .sliding = WIDE_LANE(sliding, lane),
                              .normal = wide3_lane(normal, lane),
                              .pinned = vertex_is_pinned(space, node, index)};
            admit(selection, &pair, team_has_lane(near));
        }
    }
    close_batches(selection->chunk, PAIR_SOLID);
}

// A solid's distance is convex, so a pattern search finds a triangle's deepest point. Sets all but its corners.
static void find_deepest(const ContactSpace *space, GLOBAL const ContactObstacle *solid, Admission *pair) {
    const Lanes across = {0, 1, -1, 0, 0, 1, -1, 0.5F}, down = {0, 0, 0, 1, -1, -1, 1, 0.5F};
    GLOBAL const Row *places = space->nodes.place;
    Row origin = places[pair->corners[0]];
    Wide3 first = wide3_splat(row_vector(places[pair->corners[1]] - origin)),
          second = wide3_splat(row_vector(places[pair->corners[2]] - origin));
    float size = 1.0F / 3;
    pair->weights[0] = pair->weights[1] = size;
    for (int round = 0; round < DEEPEST_ROUNDS; round++) {
        const float middle[] = {pair->weights[0], pair->weights[1]};
        bool moved = false;
        for (int probe = 0; probe < LANES; probe += WIDE_WIDTH) {
            Wide u = wide_unit_clamp(LANES_FROM(across, probe) * size + middle[0]),
                 v = wide_clamp(LANES_FROM(down, probe) * size + middle[1], WIDE_ZERO, 1.0F - u);
            Wide3 normals,
                points =
                    wide3_add_scaled(wide3_add_scaled(wide3_splat(row_vector(origin)), first, u), second, v);
            Wide distances = distance_of_solid(space, solid, false, points, &normals);
            for (int lane = probe; lane < probe + WIDE_WIDTH; lane++) {
                if (lane > 0 && !(WIDE_LANE(distances, lane) < pair->distance)) continue;
                pair->weights[0] = WIDE_LANE(u, lane);
                pair->weights[1] = WIDE_LANE(v, lane);
                pair->distance = WIDE_LANE(distances, lane);
                pair->normal = wide3_lane(normals, lane);
                moved = lane > 0;
            }
        }
        size *= moved ? 0.75F : 0.5F;
    }
}

// The contact of a corner or an edge has no side, and is no help once that has come through.
static void select_faces(Selection *selection, uint32_t index, bool remembers) {
    const ContactSpace *space = selection->space;
    GLOBAL const ContactChunk *chunk = selection->chunk;
    GLOBAL const Elements *triangles = &chunk->layer->elements[ELEMENT_TRIANGLES];
    uint32_t end = chunk->leaves[ELEMENT_TRIANGLES].end * LANES;
    ALL_ITEMS (i, chunk->leaves[ELEMENT_TRIANGLES].begin * LANES, end) {
        uint32_t leaf = team_within(i, end) / LANES;
        Admission pair = {.kind = PAIR_FACE, .solid = index, .gap = chunk->layer->thickness};
        int marks = 0;
        for (uint32_t k = 0; k < 4; k++) {
            pair.corners[k] = triangles->corners[3 * leaf + count_min(k, 2)].at[i % LANES];
            marks |= space->nodes.marks[pair.corners[k]];
        }
        bool known = remembers && recall(selection->index, pair_key(space, PAIR_FACE, pair.corners, index));
        bool open = team_has(i, end) && i % LANES < triangles->counts[leaf] &&
                    !(marks & (NODE_HELD | NODE_PINCHED)) &&
                    (known || (space->tangled && (marks & NODE_PIERCED)));
        if (open) find_deepest(space, &space->obstacles.items[index], &pair);
        admit(selection, &pair, open && pair.distance < (known ? FACE_OUT * pair.gap : 0));
    }
    close_batches(selection->chunk, PAIR_FACE);
}

STAGE(contact_select) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const ContactLayer *layer = chunk->layer;
    EACH_ITEM (i, 0, 2 * PAIR_KINDS) chunk->contacts[i / 2][i % 2].count = 0;
    if (TEAM_ITEM == 0) chunk->reactions.count = 0;
    sums_begin(space, chunk);
    Selection selection = {space, chunk, team, index_memories(chunk, &space->scratches[team.worker], team),
                           0,     0};
    FOR_FOUR(select_listed, &selection);
    // They are remembered last. A face reaches beyond its chunk's box.
    bool remembers =
        chunk->memories.count && (chunk->memories.items[chunk->memories.count - 1].key & KEY_OF_FACE);
    for (uint32_t i = 0; team_goes_on(i < space->obstacles.count); i++) {
        TEAM_IF (
            solid_is_near(space, chunk, i, layer->thickness + layer->slack + CONTACT_MARGIN, space->stride))
            select_solid(&selection, i);
        TEAM_IF ((space->tangled || remembers) && solid_is_near(space, chunk, i, 2 * layer->longest_edge, 0))
            select_faces(&selection, i, remembers);
    }
    sums_end(space, chunk, team);
    float most[] = {selection.urgency, selection.overlap};
    team_max(team, most, COUNT_OF(most));
    if (TEAM_ITEM != 0) return;
    chunk->urgency = most[0];
    chunk->overlap = most[1];
    chunk->contact_count = 0;
    for (int i = 0; i < 2 * PAIR_KINDS; i++) {
        chunk->contact_count += (uint32_t)chunk->contacts[i / 2][i % 2].count;
        // As cloth lands, its pairs all go from one list to the other.
        TEAM_TRIM_LANES(team, chunk->contacts[i / 2][i % 2]);
    }
}
