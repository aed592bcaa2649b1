// Marks the vertices that bodies pinch, and finds the body that each keeps to.
#include "sim/cloth/contact/nearest_wide.h"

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

// A vertex's keeper is the obstacle that it is least a stranger to.
static void note_press(const Nodes *nodes, Presses *known, Press press) {
    GLOBAL Row *keeper = &nodes->keepers[press.vertex];
    if (known->any[3] == INFINITY || press.strangeness < (*keeper)[3])
        *keeper = row_of(press.normal, press.strangeness);
    if (opposes(&known->any, press.normal, press.distance)) nodes->marks[press.vertex] |= NODE_PINCHED;
    if (press.strangeness < KEEPER_NOT_WORN && opposes(&known->firm, press.normal, press.distance))
        nodes->marks[press.vertex] |= NODE_PINCHED | NODE_WEDGED;
}

// Cloth keeps to a rigid shape before a skin, and to the slower of two. Of a skin it keeps to the part that is
// nearest at rest: a skirt to the thigh, and not to the hand.
static float strangeness_of_speed(const ContactSpace *space, Vec3 velocity) {
    return -1 / (1 + vec3_distance(velocity, space->mean_velocity));
}

// False if that face's obstacle does not pinch.
static bool press_of_face(const ContactSpace *space, GLOBAL const ContactChunk *chunk,
                          const uint32_t corners[4], Press *press) {
    const Nodes *nodes = &space->nodes;
    uint32_t index = nodes->owner[corners[3]];
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[index];
    if (obstacle->solid != SOLID_NONE || space_obstacle_terms(space, chunk->layer->rank, index)->yields)
        return false;
    if (space->tangled && pair_is_tangled(nodes, PAIR_OBSTACLE_POINT, corners)) {
        press->normal = vec3_negate(press->normal);
        press->distance = -press->distance;
    }
    press->strangeness = obstacle->skin
                             ? vec3_distance(space->points.items[corners[1] - space->first_point].rest,
                                             row_vector(nodes->rest[corners[0]]))
                             : strangeness_of_speed(space, row_vector(nodes->velocity[corners[1]]));
    if (obstacle_intrudes(obstacle)) press->strangeness += KEEPER_NOT_WORN;
    return true;
}

WIDE_INLINE void add_press(const ContactSpace *space, Team team, Press press, bool offered) {
    GLOBAL ContactScratch *scratch = &space->scratches[team.worker];
    uint32_t place = TEAM_APPEND(team, scratch->presses, offered);
    if (offered && place != NO_INDEX) scratch->presses.items[place] = press;
}

static void list_solid_presses(const ContactSpace *space, GLOBAL const ContactChunk *chunk, Team team,
                               GLOBAL const ContactObstacle *solid, float reach) {
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    ALL_BATCHES (block, blocks.begin, blocks.end) {
        uint32_t first = chunk->layer->first + team_within(block, blocks.end) * LANES;
        Wide3 place = rows_load3(space->nodes.place + first), normal,
              velocity = pose_velocities(&space->poses.items[solid->mover], place);
        Wide distance = distance_of_solid(space, solid, false, place, &normal);
        WideMask near = wide_less(distance, wide_splat(reach)) &
                        lanes_in_use(block, count_min(chunk->layer->count, blocks.end * LANES));
        ALL_LANES (lane, near)
            add_press(space, team,
                      (Press){first + (uint32_t)lane, wide3_lane(normal, lane), WIDE_LANE(distance, lane),
                              strangeness_of_speed(space, wide3_lane(velocity, lane))},
                      team_has_lane(near));
    }
}

static void list_face_presses(const ContactSpace *space, GLOBAL const ContactChunk *chunk, Team team,
                              float reach) {
    ListedPairs list = chunk->listed[PAIR_OBSTACLE_POINT];
    uint32_t batches = batches_of(list.count);
    ALL_BATCHES (i, 0, batches) {
        WideCorners nodes = own_corners(list.items[team_within(i, batches)].corners);
        Wide3 corners[4];
        gather_corners(space->nodes.place, nodes, corners, NULL);
        Nearest pair = nearest_of(corners, PAIR_OBSTACLE_POINT);
        WideMask near =
            lanes_in_use(i, list.count) & wide_less(pair.distance, wide_splat(reach)) &
            wide_int_less(wide_node_numbers(nodes.of[0]), wide_int_splat((int32_t)space->nodes.cloth_count));
        ALL_LANES (lane, near) {
            uint32_t own[4];
            for (int k = 0; k < 4; k++) own[k] = WIDE_LANE(nodes.of[k], lane);
            Press press = {own[0], wide3_lane(pair.normal, lane), WIDE_LANE(pair.distance, lane), 0};
            bool presses = team_has_lane(near) && press_of_face(space, chunk, own, &press);
            add_press(space, team, press, presses);
        }
    }
}

// An item has every TEAM_ITEMS-th vertex, and takes its presses in their order.
STAGE(contact_find_pinches) {
    GLOBAL const ContactChunk *chunk = space->chunks.items[task];
    GLOBAL ContactScratch *scratch = &space->scratches[team.worker];
    float reach = chunk->layer->thickness + space->pinch_reach;
    TEAM_CLEAR(scratch->presses);
    for (uint32_t i = 0; team_goes_on(i < space->obstacles.count); i++)
        TEAM_IF (solid_is_near(space, chunk, i, reach, 0) &&
                 !space_obstacle_terms(space, chunk->layer->rank, i)->yields)
            list_solid_presses(space, chunk, team, &space->obstacles.items[i], reach);
    list_face_presses(space, chunk, team, reach);
    team_sync();
    uint32_t first = chunk_first_node(chunk);
    Presses nearest[CHUNK_VERTICES / TEAM_ITEMS];
    for (int i = 0; i < CHUNK_VERTICES / TEAM_ITEMS; i++)
        nearest[i].any = nearest[i].firm = row_of(vec3_splat(0), INFINITY);
    EACH_ITEM (i, 0, chunk_rows(chunk))
        space->nodes.marks[first + i] &= (uint8_t) ~(NODE_PINCHED | NODE_WEDGED);
    GLOBAL const Press *presses = scratch->presses.items;
    for (uint32_t i = 0, count = (uint32_t)scratch->presses.count; i < count; i++) {
        uint32_t vertex = presses[i].vertex - first;
        if (vertex % TEAM_ITEMS == TEAM_ITEM)
            note_press(&space->nodes, &nearest[vertex / TEAM_ITEMS], presses[i]);
    }
}
