#include "sim/cloth/contact/memory.h"

#include <string.h>

#include "sim/base/hash.h"
#include "sim/cloth/contact/obstacles.h"
#include "sim/math/lane.h"

// Of the thickness.
#define LEAST_SCALE 0.05F

// The same whichever way round an obstacle's corners come.
static uint64_t key_of(const ContactSpace *space, const Admission *pair) {
    const uint32_t *corners = pair->corners, *names = space->nodes->names;
    if (pair->kind >= PAIR_SOLID)
        return hash_mix((uint64_t)space->obstacles.items[pair->solid].name << 32 |
                        (names[corners[0]] + names[corners[1]] + names[corners[2]]));
    uint32_t first = names[corners[0]], second = names[corners[2]] + names[corners[3]];
    *(pair_is_of_edges(pair->kind) ? &first : &second) += names[corners[1]];
    return hash_mix((uint64_t)first << 32 | second);
}

static const ContactMemory *recall(const ContactChunk *chunk, uint64_t key) {
    size_t mask = chunk->table.count - 1;
    for (size_t i = key & mask; chunk->memories.count && chunk->table.items[i]; i = (i + 1) & mask)
        if (chunk->memories.items[chunk->table.items[i] - 1].key == key)
            return &chunk->memories.items[chunk->table.items[i] - 1];
    return NULL;
}

bool chunk_recalls(const ContactSpace *space, const ContactChunk *chunk, const Admission *pair) {
    return recall(chunk, key_of(space, pair)) != NULL;
}

bool chunk_index_memories(ContactChunk *chunk) {
    if (!chunk->memories.count) return true;
    size_t size = LANES;
    while (size < 2 * chunk->memories.count) size *= 2;
    if (!ARRAY_RESIZE(chunk->table, size)) return false;
    memset(chunk->table.items, 0, size * sizeof *chunk->table.items);
    for (uint32_t index = 0; index < chunk->memories.count; index++) {
        size_t i = chunk->memories.items[index].key & (size - 1);
        while (chunk->table.items[i]) i = (i + 1) & (size - 1);
        chunk->table.items[i] = index + 1;
    }
    return true;
}

void chunk_remember(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)space;
    (void)worker;
    chunk->memories.count = 0;
    for (int kind = 0; kind < PAIR_KINDS; kind++)
        for (size_t i = 0; i < chunk->contacts[kind].count; i++) {
            const ContactLanes *lanes = &chunk->contacts[kind].items[i];
            for (uint32_t lane = 0; lane < lanes->count; lane++) {
                if (!(lanes->distance[lane] < lanes->full_gap[lane] || lanes->stiffness[lane] > 0)) continue;
                ContactMemory memory = {lanes->keys[lane],
                                        wide3_lane(lanes->grip, (int)lane),
                                        kind >= PAIR_OBSTACLE_POINT ? wide3_lane(lanes->mean, (int)lane)
                                                                    : (Vec3){0},
                                        lanes->gap[lane],
                                        lanes->stiffness[lane],
                                        lanes->distance[lane],
                                        lanes->firmness[lane],
                                        (uint32_t)kind};
                chunk->out_of_memory |= !ARRAY_PUSH(chunk->memories, memory);
            }
        }
    chunk->out_of_memory |= !chunk_index_memories(chunk);
}

// The first row of a block's sums.
static inline uint32_t slot_for(ContactChunk *chunk, uint32_t *slot_of, uint32_t block) {
    if (!slot_of[block]) {
        if (!ARRAY_PUSH(chunk->blocks, block)) {
            chunk->out_of_memory = true;
            return 0;
        }
        slot_of[block] = (uint32_t)chunk->blocks.count;
    }
    return (slot_of[block] - 1) * LANES;
}

// Pairs that touch already have batches of their own, so that the others' can be passed over whole.
static ContactLanes *open_lanes(ContactChunk *chunk, const Admission *pair, bool touches) {
    uint32_t *open = &chunk->open[pair->kind][!touches];
    ContactLanes *lanes = *open ? &chunk->contacts[pair->kind].items[*open - 1] : NULL;
    if (lanes && lanes->count < LANES && lanes->solid == pair->solid) return lanes;
    if (!ARRAY_RESIZE(chunk->contacts[pair->kind], chunk->contacts[pair->kind].count + 1)) return NULL;
    *open = (uint32_t)chunk->contacts[pair->kind].count;
    lanes = &chunk->contacts[pair->kind].items[*open - 1];
    memset(lanes, 0, pair->kind >= PAIR_OBSTACLE_POINT ? sizeof *lanes : offsetof(ContactLanes, deepest));
    lanes->count = 0;
    lanes->solid = pair->solid;
    return lanes;
}

// What a pair's corners and their owners say about it.
typedef struct Standing {
    const Terms *terms;
    const ContactObstacle *obstacle;
    int any, all; // of the marks of the cloth's corners
    bool pierced; // the cloth crosses the obstacle here already
    bool ashore;  // it must be free to follow cloth that is being raised out of the obstacle
} Standing;

static Standing standing_of(const ContactSpace *space, const ContactChunk *chunk, const Admission *pair) {
    const Nodes *nodes = space->nodes;
    const uint32_t *corners = pair->corners;
    Standing standing = {.all = NODE_HELD};
    for (int k = 0; k < 4; k++) {
        standing.pierced |=
            space->tangled && corners[k] >= nodes->cloth_count && (nodes->marks[corners[k]] & NODE_PIERCED);
        if (corners[k] >= nodes->cloth_count) continue;
        standing.any |= nodes->marks[corners[k]];
        standing.all &= nodes->marks[corners[k]];
    }
    if (pair->kind < PAIR_OBSTACLE_POINT) {
        standing.terms = space_terms(space, chunk->layer->rank, nodes->owner[corners[3]]);
        return standing;
    }
    uint32_t index = pair->kind >= PAIR_SOLID ? pair->solid : pair_obstacle(nodes, corners);
    standing.obstacle = &space->obstacles.items[index];
    standing.ashore = space->tangled && standing.obstacle->pierces && (standing.any & (NODE_SHORE | NODE_SUNK));
    standing.terms = space_obstacle_terms(space, chunk->layer->rank, index);
    return standing;
}

// Where a mesh passes through itself, the cloth must cross one of its surfaces. Its keeper holds, and so does
// what it is worn on, unless that pinches it against the keeper.
static float depth_in_pinch(const Nodes *nodes, const ContactObstacle *obstacle, const Admission *pair) {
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

// Returns the gap that the pair starts with, given the one that it had.
static float meet_obstacle(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of,
                           const Admission *pair, Standing standing, ContactLanes *lanes,
                           const ContactMemory *memory, float gap) {
    uint32_t lane = lanes->count, mover = standing.obstacle->mover;
    bool yields = standing.terms->yields;
    bool outside = pair->distance >= 0 && !(space->tangled && (standing.any & NODE_PIERCED));
    bool gives_way =
        (((standing.any & obstacle_pinch_mark(standing.obstacle)) || standing.pierced || pair->distance < 0) &&
         standing.obstacle->animated) ||
        pair->pinned || standing.ashore;
    lanes->deepest[lane] = gives_way ? depth_in_pinch(space->nodes, standing.obstacle, pair)
                           : !standing.obstacle->animated
                               ? (outside ? CONTACT_DEEPEST_IN_FIXED : CONTACT_DEEPEST_INSIDE)
                           : standing.obstacle->skin ? CONTACT_DEEPEST_IN_SKIN
                                                     : CONTACT_DEEPEST_IN_KINEMATIC;
    lanes->sense[lane] = pair->corners[0] < space->nodes->cloth_count ? 1.0F : -1.0F;
    lanes->yields[lane] = yields ? -1 : 0;
    lanes->movers.at[lane] = mover;
    wide3_set_lane(&lanes->belt, (int)lane, standing.terms->belt);
    if (memory) wide3_set_lane(&lanes->mean, (int)lane, memory->mean);
    if (space->movers.items[mover].moves)
        lanes->reactions.at[lane] = slot_for(chunk, slot_of, (uint32_t)(space->nodes->count / LANES) + mover);

    if (!gives_way) chunk->overlap = float_max(chunk->overlap, -pair->distance / pair->gap);
    bool firm = !gives_way && pair->kind < PAIR_SOLID && pair->distance > 0;
    lanes->least_scale[lane] = firm ? LEAST_SCALE * pair->gap : pair->gap;
    lanes->weights[0][lane] = pair->weights[0];
    lanes->weights[1][lane] = pair->weights[1];
    return firm ? gap : float_min(gap, pair->distance + lanes->deepest[lane] * pair->gap);
}

static float friction_of(const ContactSpace *space, const ContactChunk *chunk, const Admission *pair,
                         Standing standing) {
    Terms terms = *standing.terms;
    // A hand that passes through a thigh would drag folds in after it.
    bool intrudes = standing.obstacle && obstacle_intrudes(standing.obstacle) &&
                    ((standing.any & NODE_PINCHED) || standing.pierced);
    if (standing.ashore || intrudes) return 0;
    if (standing.obstacle && standing.obstacle->part && standing.obstacle->part->cell_materials)
        terms = space_mapped_terms(space, chunk->layer, standing.obstacle,
                                   row_vector(space->nodes->place[pair->corners[0]]));
    return pair->sliding > CONTACT_SLIDING ? terms.dynamic_friction : terms.static_friction;
}

// A barrier is made for a vertex's mass, and the weight of a heavy body would take it to its floor. So one that
// is that deep grows harder, until it could bear all such weight. It stays so until the pair parts, since one
// that softened as it opened would pump energy.
static float firmness_of(const ContactSpace *space, const Admission *pair, Standing standing,
                         const ContactMemory *memory) {
    float ratio = CONTACT_BEARING_DEPTH / (1 - CONTACT_BEARING_DEPTH),
          bearing = memory->firmness * pair->hardness * CONTACT_LENGTH * ratio * ratio;
    bool firm = !pair->pinned && !standing.ashore && !(standing.obstacle && standing.obstacle->animated);
    bool grows = firm && pair->distance > 0 && pair->distance < (1 - CONTACT_BEARING_DEPTH) * pair->gap &&
                 bearing < space->burden * vec3_length(space->feedback->around->gravity);
    return grows ? memory->firmness * (1 + space->stride / CONTACT_FIRMING_TIME) : memory->firmness;
}

void chunk_admit(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of, const Admission *pair) {
    if (space->tangled && pair->kind < PAIR_SOLID && pair_is_tangled(space->nodes, pair->kind, pair->corners))
        return;
    Standing standing = standing_of(space, chunk, pair);
    if ((standing.all & NODE_HELD) && (!standing.obstacle || pair->pinned)) return;
    if (standing.ashore && (standing.any & NODE_SUNK) && (pair->kind != PAIR_SOLID || pair->distance < 0))
        return;
    // A solid pushes vertices by itself: its triangles are there to be verified.
    if (pair->kind == PAIR_OBSTACLE_POINT && standing.obstacle->solid != SOLID_NONE &&
        pair->corners[0] < space->nodes->cloth_count)
        return;
    bool touches = pair->distance < pair->gap;
    ContactLanes *lanes = open_lanes(chunk, pair, touches);
    if (!lanes) {
        chunk->out_of_memory = true;
        return;
    }
    uint32_t lane = lanes->count;
    uint64_t key = key_of(space, pair);
    const ContactMemory *memory = pair->distance < 1.25F * pair->gap ? recall(chunk, key) : NULL;
    float gap = float_min(memory ? float_max(memory->gap, pair->distance) : pair->distance, pair->gap);
    if (standing.obstacle) gap = meet_obstacle(space, chunk, slot_of, pair, standing, lanes, memory, gap);
    for (int k = 0; k < 4; k++) {
        lanes->corners[k].at[lane] = pair->corners[k];
        lanes->slots[k][lane] = slot_for(chunk, slot_of, pair->corners[k] / LANES) + pair->corners[k] % LANES;
    }
    lanes->keys[lane] = key;
    lanes->gap[lane] = gap;
    lanes->full_gap[lane] = pair->gap;

    lanes->distance[lane] = memory ? memory->distance : pair->distance;
    lanes->firmness[lane] = memory ? firmness_of(space, pair, standing, memory) : 1;
    lanes->hardness[lane] = pair->hardness * lanes->firmness[lane];
    lanes->mass[lane] = pair->mass;
    lanes->friction[lane] = friction_of(space, chunk, pair, standing);
    if (memory) {
        lanes->stiffness[lane] = memory->stiffness;
        wide3_set_lane(&lanes->grip, (int)lane, memory->grip);
    }
    lanes->count++;
    if (pair->distance - pair->closing * space->stride < gap)
        chunk->urgency = float_max(chunk->urgency, pair->closing / float_max(pair->gap, CONTACT_LEAST_GAP));
}

void chunk_begin_admitting(ContactChunk *chunk) {
    memset(chunk->open, 0, sizeof chunk->open);
    for (int kind = 0; kind < PAIR_KINDS; kind++) chunk->contacts[kind].count = 0;
    chunk->blocks.count = chunk->deliveries.count = 0;
    chunk->urgency = chunk->overlap = 0;
}

void chunk_end_admitting(ContactChunk *chunk, uint32_t *slot_of) {
    for (size_t i = 0; i < chunk->blocks.count; i++) slot_of[chunk->blocks.items[i]] = 0;
    chunk->sums.count = 0;
    chunk->out_of_memory |= !ARRAY_RESIZE(chunk->sums, chunk->blocks.count * LANES);
    for (int kind = 0; kind < PAIR_KINDS; kind++)
        for (size_t i = 0; i < chunk->contacts[kind].count; i++) {
            ContactLanes *lanes = &chunk->contacts[kind].items[i];
            for (uint32_t lane = lanes->count; lane < LANES; lane++) {
                for (int k = 0; k < 4; k++) lanes->corners[k].at[lane] = lanes->corners[k].at[0];
                lanes->gap[lane] = -INFINITY;
                lanes->full_gap[lane] = lanes->least_scale[lane] = 1;
            }
        }
}
