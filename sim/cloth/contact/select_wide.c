// Picks the pairs that may touch in the next stride, and finds the vertices that bodies pinch.
#include "sim/cloth/contact/memory.h"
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

WIDE_INLINE void select_listed(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of,
                               PairKind kind) {
    const Nodes *nodes = space->nodes;
    const ListedPairs *list = &chunk->listed[kind];
    for (size_t i = 0; i < list->batches.count; i++) {
        const PairLanes *batch = &list->batches.items[i];
        Wide3 corners[4], velocities[4];
        Wide radii[4];
        gather_corners(nodes->place, batch->corners, corners, radii);
        Nearest nearest = nearest_of_nodes(corners, batch->corners, kind);
        gather_corners(nodes->velocity, batch->corners, velocities, NULL);
        Wide3 first = wide3_scale(velocities[0], nearest.weights[0]),
              relative = weighted_sum(velocities, nearest.weights);
        if (pair_is_of_edges(kind)) first = wide3_add_scaled(first, velocities[1], nearest.weights[1]);
        Wide opening = wide3_dot(relative, nearest.normal), own = wide3_dot(first, nearest.normal);
        Wide distance = nearest.distance;
        if (kind >= PAIR_OBSTACLE_POINT) distance -= weighted_size(radii, nearest.weights);
        uint32_t bits = wide_mask_bits(wide_first_lanes((int32_t)(list->count - i * LANES)) &
                                       wide_greater(nearest.distance, wide_splat(0.9F * CLOTH_TOUCHING)) &
                                       may_touch(distance, own, own - opening, batch->gap, space->stride));
        if (!bits) continue;
        Wide sliding = speed_across(relative, nearest.normal);
        while (bits) {
            int lane = next_lane(&bits);
            Admission pair = {.kind = kind,
                              .gap = batch->gap[lane],
                              .distance = distance[lane],
                              .closing = -opening[lane],
                              .sliding = sliding[lane],
                              .normal =
                                  kind >= PAIR_OBSTACLE_POINT ? wide3_lane(nearest.normal, lane) : (Vec3){0},
                              .hardness = INFINITY,
                              .mass = INFINITY};
            EACH_OF_FEW
            for (int k = 0; k < 4; k++) {
                pair.corners[k] = batch->corners[k].at[lane];
                pair.hardness = float_min(pair.hardness, nodes->traits[pair.corners[k]][TRAIT_HARDNESS]);
                pair.mass = float_min(pair.mass, nodes->traits[pair.corners[k]][TRAIT_MASS]);
            }
            pair.pinned =
                kind >= PAIR_OBSTACLE_POINT && pair_is_pinned(space, pair.corners, nearest.weights, lane);
            chunk_admit(space, chunk, slot_of, &pair);
        }
    }
}

static void select_solid(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of, uint32_t index) {
    const Nodes *nodes = space->nodes;
    const ContactLayer *layer = chunk->layer;
    const ContactObstacle *solid = &space->obstacles.items[index];
    const Mover *mover = &space->movers.items[solid->mover];
    for (uint32_t block = chunk->leaves[ELEMENT_POINTS].begin; block < chunk->leaves[ELEMENT_POINTS].end;
         block++) {
        uint32_t first = layer->first + block * LANES;
        Wide3 place = wide3_from4(rows_load(nodes->place + first)), normal;
        Wide3 velocity = wide3_from4(rows_load(nodes->velocity + first)),
              surface = mover_velocities(mover, place);
        Wide distance = distance_of_solid(space, solid, &mover->now, place, &normal);
        Wide own = wide3_dot(velocity, normal), other = wide3_dot(surface, normal);
        uint32_t bits = wide_mask_bits(
            wide_first_lanes(layer->elements[ELEMENT_POINTS].counts[block]) &
            may_touch(distance, own, other, wide_splat(layer->thickness + layer->slack), space->stride));
        Wide sliding = speed_across(wide3_sub(velocity, surface), normal);
        while (bits) {
            int lane = next_lane(&bits);
            uint32_t node = first + (uint32_t)lane;
            chunk_admit(space, chunk, slot_of,
                        &(Admission){PAIR_SOLID,
                                     {node, node, node, node},
                                     index,
                                     layer->thickness - solid->inset,
                                     distance[lane],
                                     other[lane] - own[lane],
                                     sliding[lane],
                                     nodes->traits[node][TRAIT_HARDNESS],
                                     nodes->traits[node][TRAIT_MASS],
                                     wide3_lane(normal, lane),
                                     {0, 0},
                                     vertex_is_pinned(space, node, index)});
        }
    }
}

// A solid's distance is convex, so a pattern search finds a triangle's deepest point. Sets all but its corners.
static void find_deepest(const ContactSpace *space, const ContactObstacle *solid, Admission *pair) {
    static const Wide across = {0, 1, -1, 0, 0, 1, -1, 0.5F}, down = {0, 0, 0, 1, -1, -1, 1, 0.5F};
    const Nodes *nodes = space->nodes;
    const Mover *mover = &space->movers.items[solid->mover];
    Row origin = nodes->place[pair->corners[0]];
    Wide3 first = wide3_splat(row_vector(nodes->place[pair->corners[1]] - origin)),
          second = wide3_splat(row_vector(nodes->place[pair->corners[2]] - origin));
    float size = 1.0F / 3;
    pair->weights[0] = pair->weights[1] = size;
    for (int round = 0; round < DEEPEST_ROUNDS; round++) {
        Wide u = wide_unit_clamp(across * size + pair->weights[0]),
             v = wide_clamp(down * size + pair->weights[1], WIDE_ZERO, 1.0F - u);
        Wide3 normals,
            points = wide3_add_scaled(wide3_add_scaled(wide3_splat(row_vector(origin)), first, u), second, v);
        Wide distances = distance_of_solid(space, solid, &mover->now, points, &normals);
        int best = __builtin_ctz(wide_mask_bits(wide_equal(distances, wide_splat(wide_smallest(distances)))) |
                                 1U << (LANES - 1));
        pair->weights[0] = u[best];
        pair->weights[1] = v[best];
        pair->distance = distances[best];
        pair->normal = wide3_lane(normals, best);
        size *= best ? 0.75F : 0.5F;
    }
}

// The contact of a corner or an edge has no side, and is no help once that has come through.
static void select_faces(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of, uint32_t index,
                         bool remembers) {
    const Nodes *nodes = space->nodes;
    const Elements *triangles = &chunk->layer->elements[ELEMENT_TRIANGLES];
    const ContactObstacle *solid = &space->obstacles.items[index];
    for (size_t leaf = chunk->leaves[ELEMENT_TRIANGLES].begin; leaf < chunk->leaves[ELEMENT_TRIANGLES].end;
         leaf++)
        for (size_t lane = 0; lane < triangles->counts[leaf]; lane++) {
            Admission pair = {.kind = PAIR_FACE,
                              .solid = index,
                              .gap = chunk->layer->thickness,
                              .hardness = INFINITY,
                              .mass = INFINITY};
            int marks = 0;
            for (size_t k = 0; k < 4; k++) {
                uint32_t node = pair.corners[k] =
                    triangles->corners[3 * leaf + count_min((uint32_t)k, 2)].at[lane];
                marks |= nodes->marks[node];
                pair.hardness = float_min(pair.hardness, nodes->traits[node][TRAIT_HARDNESS]);
                pair.mass = float_min(pair.mass, nodes->traits[node][TRAIT_MASS]);
            }
            bool known = remembers && chunk_recalls(space, chunk, &pair);
            if ((marks & (NODE_HELD | NODE_PINCHED)) || !(known || (space->tangled && (marks & NODE_PIERCED))))
                continue;
            find_deepest(space, solid, &pair);
            if (pair.distance < (known ? FACE_OUT * pair.gap : 0)) chunk_admit(space, chunk, slot_of, &pair);
        }
}

void WIDE(chunk_select)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    uint32_t *slot_of = space->slot_of[worker];
    chunk_begin_admitting(chunk);
    select_listed(space, chunk, slot_of, PAIR_POINT);
    select_listed(space, chunk, slot_of, PAIR_EDGE);
    select_listed(space, chunk, slot_of, PAIR_OBSTACLE_POINT);
    select_listed(space, chunk, slot_of, PAIR_OBSTACLE_EDGE);
    float margin = chunk->layer->thickness + chunk->layer->slack + CONTACT_MARGIN;
    for (uint32_t i = 0; i < space->obstacles.count; i++)
        if (solid_is_near(space, chunk, i, margin, space->stride)) select_solid(space, chunk, slot_of, i);
    // They are remembered last. A face reaches beyond its chunk's box.
    bool remembers =
        chunk->memories.count && chunk->memories.items[chunk->memories.count - 1].kind == PAIR_FACE;
    for (uint32_t i = 0; (space->tangled || remembers) && i < space->obstacles.count; i++)
        if (solid_is_near(space, chunk, i, 2 * chunk->layer->longest_edge, 0))
            select_faces(space, chunk, slot_of, i, remembers);
    chunk_end_admitting(chunk, slot_of);
}

// The normal of a vertex's nearest obstacle so far, with the distance: of all, and of all but intruders.
typedef struct Presses {
    Row any, firm;
} Presses;

static bool opposes(Row *known, Vec3 normal, float distance) {
    bool inside = float_min(distance, (*known)[3]) < 0 && (*known)[3] < INFINITY;
    bool opposed =
        vec3_dot(normal, row_vector(*known)) < (inside ? CONTACT_WEDGE_COSINE : CONTACT_PINCH_COSINE);
    if (distance < (*known)[3]) *known = row_of(normal, distance);
    return opposed;
}

// `nearest` is of the chunk's vertices. A vertex's keeper is the obstacle that it is least a stranger to.
static void note_press(const ContactSpace *space, const ContactChunk *chunk, Presses *nearest, uint32_t vertex,
                       Vec3 normal, float distance, float strangeness) {
    Presses *known = &nearest[vertex - chunk_first_node(chunk)];
    Row *keeper = &space->nodes->keepers[vertex];
    if (known->any[3] == INFINITY || strangeness < (*keeper)[3]) *keeper = row_of(normal, strangeness);
    if (opposes(&known->any, normal, distance)) space->nodes->marks[vertex] |= NODE_PINCHED;
    if (strangeness < KEEPER_NOT_WORN && opposes(&known->firm, normal, distance))
        space->nodes->marks[vertex] |= NODE_PINCHED | NODE_WEDGED;
}

// Cloth keeps to a rigid shape before a skin, and to the slower of two. Of a skin it keeps to the part that is
// nearest at rest: a skirt to the thigh, and not to the hand.
static float strangeness_of_speed(const ContactSpace *space, Vec3 velocity) {
    return -1 / (1 + vec3_distance(velocity, space->mean_velocity));
}

static void note_face(const ContactSpace *space, const ContactChunk *chunk, Presses *nearest,
                      const uint32_t corners[4], Vec3 normal, float distance) {
    const Nodes *nodes = space->nodes;
    uint32_t index = nodes->owner[corners[3]];
    const ContactObstacle *obstacle = &space->obstacles.items[index];
    if (obstacle->solid != SOLID_NONE || space_obstacle_terms(space, chunk->layer->rank, index)->yields) return;
    bool behind = space->tangled && pair_is_tangled(nodes, PAIR_OBSTACLE_POINT, corners);
    float strangeness = obstacle->skin
                            ? vec3_distance(space->points.items[corners[1] - space->first_point].rest,
                                            row_vector(nodes->rest[corners[0]]))
                            : strangeness_of_speed(space, row_vector(nodes->velocity[corners[1]]));
    if (obstacle_intrudes(obstacle)) strangeness += KEEPER_NOT_WORN;
    note_press(space, chunk, nearest, corners[0], behind ? vec3_negate(normal) : normal,
               behind ? -distance : distance, strangeness);
}

void WIDE(chunk_find_pinches)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const Nodes *nodes = space->nodes;
    const ContactLayer *layer = chunk->layer;
    const Elements *vertices = &layer->elements[ELEMENT_POINTS];
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    float reach = layer->thickness + space_pinch_reach(space);
    Presses nearest[CHUNK_VERTICES];
    for (uint32_t i = 0; i < (blocks.end - blocks.begin) * LANES; i++) {
        nearest[i] = (Presses){{0, 0, 0, INFINITY}, {0, 0, 0, INFINITY}};
        nodes->marks[chunk_first_node(chunk) + i] &= (uint8_t) ~(NODE_PINCHED | NODE_WEDGED);
    }
    for (uint32_t i = 0; i < space->obstacles.count; i++) {
        if (!solid_is_near(space, chunk, i, reach, 0) || space_obstacle_terms(space, layer->rank, i)->yields)
            continue;
        const ContactObstacle *solid = &space->obstacles.items[i];
        for (uint32_t block = blocks.begin; block < blocks.end; block++) {
            const Mover *mover = &space->movers.items[solid->mover];
            Wide3 place = rows_gather3(nodes->place, vertices->corners[block].at),
                  velocity = mover_velocities(mover, place), normal;
            Wide distance = distance_of_solid(space, solid, &mover->now, place, &normal);
            for (uint32_t bits = wide_mask_bits(wide_less(distance, wide_splat(reach)) &
                                                wide_first_lanes(vertices->counts[block]));
                 bits;) {
                int lane = next_lane(&bits);
                note_press(space, chunk, nearest, vertices->corners[block].at[lane], wide3_lane(normal, lane),
                           distance[lane], strangeness_of_speed(space, wide3_lane(velocity, lane)));
            }
        }
    }
    const ListedPairs *list = &chunk->listed[PAIR_OBSTACLE_POINT];
    for (const PairLanes *batch = list->batches.items; batch < ARRAY_END(list->batches); batch++) {
        Wide3 corners[4];
        gather_corners(nodes->place, batch->corners, corners, NULL);
        Nearest pair = nearest_of(corners, PAIR_OBSTACLE_POINT);
        uint32_t bits = wide_mask_bits(
            wide_less(pair.distance, wide_splat(reach)) &
            wide_int_less(lanes_load(batch->corners), wide_int_splat((int32_t)nodes->cloth_count)));
        while (bits) {
            int lane = next_lane(&bits);
            uint32_t own[4];
            for (int k = 0; k < 4; k++) own[k] = batch->corners[k].at[lane];
            note_face(space, chunk, nearest, own, wide3_lane(pair.normal, lane), pair.distance[lane]);
        }
    }
}
