// Turns a selected pair into a lane of contact, with what it remembers of the last stride.
#pragma once

#include "sim/cloth/contact/memory_wide.h"
#include "sim/cloth/contact/sums_wide.h"

// Of the thickness.
#define LEAST_SCALE 0.05F

// A pair that may touch in the next stride.
typedef struct Admission {
    PairKind kind;
    uint32_t corners[4]; // with a solid, the last is repeated
    uint32_t solid;
    float gap, distance;
    float closing, sliding; // m/s
    Vec3 normal;            // with an obstacle
    float weights[2];       // of a face
    bool pinned;            // see pair_is_pinned
} Admission;

// A chunk's pairs while they are selected.
typedef struct Selection {
    const ContactSpace *space;
    GLOBAL ContactChunk *chunk;
    Team team;
    MemoryIndex index;
    float urgency, overlap; // of this item's
} Selection;

// What a pair's corners and their owners say about it.
typedef struct Standing {
    GLOBAL const Terms *terms;
    GLOBAL const ContactObstacle *obstacle;
    int any, all; // of the marks of the cloth's corners
    bool pierced; // the cloth crosses the obstacle here already
    bool ashore;  // it must be free to follow cloth that is being raised out of the obstacle
} Standing;

WIDE_INLINE Standing standing_of(const Selection *selection, const Admission *pair) {
    const ContactSpace *space = selection->space;
    const Nodes *nodes = &space->nodes;
    const uint32_t *corners = pair->corners;
    uint32_t rank = selection->chunk->layer->rank;
    Standing standing = {.all = NODE_HELD};
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        standing.pierced |=
            space->tangled && corners[k] >= nodes->cloth_count && (nodes->marks[corners[k]] & NODE_PIERCED);
        if (corners[k] >= nodes->cloth_count) continue;
        standing.any |= nodes->marks[corners[k]];
        standing.all &= nodes->marks[corners[k]];
    }
    if (pair->kind < PAIR_OBSTACLE_POINT) {
        standing.terms = space_terms(space, rank, nodes->owner[corners[3]]);
        return standing;
    }
    uint32_t index = pair->kind >= PAIR_SOLID ? pair->solid : pair_obstacle(nodes, corners);
    standing.obstacle = &space->obstacles.items[index];
    standing.ashore = space->tangled && standing.obstacle->pierces && (standing.any & (NODE_SHORE | NODE_SUNK));
    standing.terms = space_obstacle_terms(space, rank, index);
    return standing;
}

WIDE_INLINE bool is_admitted(const ContactSpace *space, const Admission *pair, Standing standing) {
    if (space->tangled && pair->kind < PAIR_SOLID && pair_is_tangled(&space->nodes, pair->kind, pair->corners))
        return false;
    if ((standing.all & NODE_HELD) && (!standing.obstacle || pair->pinned)) return false;
    if (standing.ashore && (standing.any & NODE_SUNK) && (pair->kind != PAIR_SOLID || pair->distance < 0))
        return false;
    // A solid pushes vertices by itself: its triangles are there to be verified.
    return !(pair->kind == PAIR_OBSTACLE_POINT && standing.obstacle->solid != SOLID_NONE &&
             pair->corners[0] < space->nodes.cloth_count);
}

// Where a mesh passes through itself, the cloth must cross one of its surfaces. Its keeper holds, and so does
// what it is worn on, unless that pinches it against the keeper.
static float depth_in_pinch(const Nodes *nodes, GLOBAL const ContactObstacle *obstacle, const Admission *pair) {
    float sense = pair->corners[0] < nodes->cloth_count ? 1.0F : -1.0F;
    float firm = obstacle->worn ? CONTACT_DEEPEST_IN_WEARER : CONTACT_DEEPEST_IN_KEEPER;
    bool opposed = false;
    for (int k = 0; obstacle->solid == SOLID_NONE && k < 4; k++) {
        uint32_t node = pair->corners[k];
        if (node >= nodes->cloth_count || (nodes->marks[node] & (NODE_PINCHED | NODE_HELD)) != NODE_PINCHED)
            continue;
        float along = sense * vec3_dot(pair->normal, row_vector(nodes->keepers[node]));
        if (along > 0.5F) return firm;
        opposed |= along < CONTACT_PINCH_COSINE && nodes->keepers[node][3] < KEEPER_NOT_WORN;
    }
    return obstacle->worn && !opposed && !pair->pinned ? firm : CONTACT_DEEPEST_IN_PINCH;
}

// The obstacle is to be posed in each substep, as far as the pair has it.
WIDE_INLINE void engage(const ContactSpace *space, GLOBAL const ContactObstacle *obstacle,
                        const Admission *pair) {
    if (!obstacle->shifts) return;
    team_signal(&space->signals.items[obstacle - space->obstacles.items]);
    for (int k = 0; k < 4; k++)
        if (pair->corners[k] >= space->nodes.cloth_count)
            team_signal(&space->engaged.items[(pair->corners[k] - space->first_point) / LANES]);
}

// Returns the gap that the pair starts with, given the one that it had.
static float meet_obstacle(Selection *selection, const Admission *pair, Standing standing,
                           GLOBAL ContactLanes *lanes, int lane, float gap) {
    const ContactSpace *space = selection->space;
    bool outside = pair->distance >= 0 && !(space->tangled && (standing.any & NODE_PIERCED));
    bool gives_way =
        (((standing.any & obstacle_pinch_mark(standing.obstacle)) || standing.pierced || pair->distance < 0) &&
         standing.terms->animated) ||
        pair->pinned || standing.ashore;
    float deepest = gives_way                   ? depth_in_pinch(&space->nodes, standing.obstacle, pair)
                    : !standing.terms->animated ? (outside ? CONTACT_DEEPEST_IN_FIXED : CONTACT_DEEPEST_INSIDE)
                    : standing.obstacle->skin   ? CONTACT_DEEPEST_IN_SKIN
                                                : CONTACT_DEEPEST_IN_KINEMATIC;
    lanes->deepest[lane] = deepest;
    lanes->sense[lane] = pair->corners[0] < space->nodes.cloth_count ? 1.0F : -1.0F;
    lanes->yields[lane] = standing.terms->yields ? -1 : 0;
    lanes->poses.at[lane] = standing.obstacle->mover * POSE_ROWS;
    if (lane == 0) lanes->solid = pair->solid;
    wide3_set_lane(&lanes->belt, lane, standing.terms->belt);
    engage(space, standing.obstacle, pair);

    if (!gives_way) selection->overlap = float_max(-pair->distance / pair->gap, selection->overlap);
    bool firm = !gives_way && pair->kind < PAIR_SOLID && pair->distance > 0;
    lanes->least_scale[lane] = firm ? LEAST_SCALE * pair->gap : pair->gap;
    lanes->weights[0][lane] = pair->weights[0];
    lanes->weights[1][lane] = pair->weights[1];
    return firm ? gap : float_min(gap, pair->distance + deepest * pair->gap);
}

static GLOBAL const Terms *mapped_terms(const Selection *selection, GLOBAL const CellMap *map, Vec3 place) {
    const ContactSpace *space = selection->space;
    uint32_t at[2];
    for (int k = 0; k < 2; k++)
        at[k] = (uint32_t)float_clamp(vec3_dot(place, row_vector(map->axes[k])) + map->axes[k][3], 0,
                                      (float)(map->counts[k] - 1));
    uint32_t value = space->cells.items[map->first + at[1] * map->counts[0] + at[0]];
    return &space->terms.items[map->terms + value * space->layer_count + selection->chunk->layer->rank];
}

WIDE_INLINE float friction_of(const Selection *selection, const Admission *pair, Standing standing) {
    GLOBAL const Terms *terms = standing.terms;
    // A hand that passes through a thigh would drag folds in after it.
    bool intrudes = standing.obstacle && obstacle_intrudes(standing.obstacle) &&
                    ((standing.any & NODE_PINCHED) || standing.pierced);
    if (standing.ashore || intrudes) return 0;
    if (standing.obstacle && standing.obstacle->map.counts[0])
        terms = mapped_terms(selection, &standing.obstacle->map,
                             row_vector(selection->space->nodes.place[pair->corners[0]]));
    return pair->sliding > CONTACT_SLIDING ? terms->dynamic_friction : terms->static_friction;
}

// A barrier is made for a vertex's mass, and the weight of a heavy body would take it to its floor. So one that
// is that deep grows harder, until it could bear all such weight. It stays so until the pair parts, since one
// that softened as it opened would pump energy.
WIDE_INLINE float firmness_of(const ContactSpace *space, const Admission *pair, Standing standing,
                              float firmness, float hardness) {
    float ratio = CONTACT_BEARING_DEPTH / (1 - CONTACT_BEARING_DEPTH),
          bearing = firmness * hardness * CONTACT_LENGTH * ratio * ratio;
    bool firm = !pair->pinned && !standing.ashore && !standing.terms->animated;
    bool grows = firm && pair->distance > 0 && pair->distance < (1 - CONTACT_BEARING_DEPTH) * pair->gap &&
                 bearing < space->burden * space->gravity;
    return grows ? firmness * (1 + space->stride / CONTACT_FIRMING_TIME) : firmness;
}

WIDE_INLINE void fill_lane(Selection *selection, const Admission *pair, Standing standing,
                           GLOBAL ContactLanes *lanes, int lane) {
    const ContactSpace *space = selection->space;
    GLOBAL const ContactMemory *memory =
        pair->distance < 1.25F * pair->gap
            ? recall(selection->index, pair_key(space, pair->kind, pair->corners, pair->solid))
            : NULL;
    float gap = float_min(memory ? float_max(memory->gap, pair->distance) : pair->distance, pair->gap);
    if (standing.obstacle) {
        gap = meet_obstacle(selection, pair, standing, lanes, lane, gap);
        wide3_set_lane(&lanes->mean, lane, memory ? memory->mean : vec3_splat(0));
    }
    float hardness = INFINITY, mass = INFINITY;
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        Row traits = space->nodes.traits[pair->corners[k]];
        hardness = float_min(hardness, traits[TRAIT_HARDNESS]);
        mass = float_min(mass, traits[TRAIT_MASS]);
        lanes->corners[k].at[lane] = pair->corners[k];
        lanes->slots[k].at[lane] = sums_slot(space, selection->chunk, selection->team, pair->corners[k]);
    }
    float firmness = memory ? firmness_of(space, pair, standing, memory->firmness, hardness) : 1;
    lanes->gap[lane] = gap;
    lanes->full_gap[lane] = pair->gap;
    lanes->distance[lane] = memory ? memory->distance : pair->distance;
    lanes->firmness[lane] = firmness;
    lanes->hardness[lane] = hardness * firmness;
    lanes->mass[lane] = mass;
    lanes->friction[lane] = friction_of(selection, pair, standing);
    lanes->stiffness[lane] = memory ? memory->stiffness : 0;
    wide3_set_lane(&lanes->grip, lane, memory ? memory->grip : vec3_splat(0));
    if (pair->distance - pair->closing * space->stride < gap)
        selection->urgency =
            float_max(pair->closing / float_max(pair->gap, CONTACT_LEAST_GAP), selection->urgency);
}

// For the whole team, with one kind. An item that has no pair is not `offered`.
static void admit(Selection *selection, const Admission *pair, bool offered) {
    GLOBAL ContactChunk *chunk = selection->chunk;
    Standing standing = {0};
    if (offered) standing = standing_of(selection, pair);
    bool admitted = offered && is_admitted(selection->space, pair, standing),
         apart = !(pair->distance < pair->gap);
    bool yields = admitted && standing.terms->yields;
    uint32_t place = NO_INDEX, reaction = TEAM_APPEND(selection->team, chunk->reactions, yields);
    for (int side = 0; side < 2; side++) {
        bool own = admitted && side == apart;
        uint32_t first = TEAM_APPEND_LANES(selection->team, chunk->contacts[pair->kind][side], own);
        if (own) place = first;
    }
    if (place == NO_INDEX) return;
    GLOBAL ContactLanes *lanes = &chunk->contacts[pair->kind][apart].items[place / LANES];
    fill_lane(selection, pair, standing, lanes, (int)(place % LANES));
    if (!yields || reaction == NO_INDEX) return;
    lanes->reactions.at[place % LANES] = reaction;
    chunk->reactions.items[reaction].mover = standing.obstacle->mover;
}

// Fills the last batches of a kind with spare lanes. A batch has one solid.
static void close_batches(GLOBAL ContactChunk *chunk, PairKind kind) {
    // The corners are the first rows of lanes, and only an obstacle's pairs have those from `deepest` on.
    uint32_t rows =
        (kind < PAIR_OBSTACLE_POINT ? offsetof(ContactLanes, deepest) : offsetof(ContactLanes, solid)) /
        sizeof(Lanes);
    team_sync();
    EACH_ITEM (side, 0, 2) {
        GLOBAL Contacts *list = &chunk->contacts[kind][side];
        for (; list->count % LANES; list->count++) {
            GLOBAL ContactLanes *lanes = &list->items[list->count / LANES];
            GLOBAL LaneNodes *words = (GLOBAL LaneNodes *)lanes;
            uint32_t lane = list->count % LANES;
            for (uint32_t k = 0; k < rows; k++) words[k].at[lane] = k < 4 ? words[k].at[0] : 0;
            lanes->gap[lane] = -INFINITY;
            lanes->full_gap[lane] = 1;
            if (kind >= PAIR_OBSTACLE_POINT) lanes->least_scale[lane] = 1;
        }
    }
    team_sync();
}
