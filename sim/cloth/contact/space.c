#include "sim/cloth/contact/space.h"

#include <string.h>

typedef struct ChunkRound {
    const ContactSpace *space;
    ChunkStage *stage;
} ChunkRound;

static void run_chunk(void *context, uint32_t task, uint32_t worker) {
    const ChunkRound *round = context;
    round->stage(round->space, round->space->chunks.items[task],
                 round->space->tasks ? worker : round->space->worker);
}

void space_run(const ContactSpace *space, ChunkStage *stage) {
    tasks_run(space->tasks, (uint32_t)space->chunks.count, run_chunk, &(ChunkRound){space, stage});
}

static bool has_memory(const ContactSpace *space) {
    for (size_t i = 0; i < space->chunks.count; i++)
        if (space->chunks.items[i]->out_of_memory) return false;
    return true;
}

static void pose_block(const ContactSpace *space, uint32_t first) {
    Nodes *nodes = space->nodes;
    float rate = (float)space->feedback->span.rate, share = space->time * rate;
    for (uint32_t node = first; node < first + LANES; node++) {
        const ObstaclePoint *point = &space->points.items[node - space->first_point];
        const Mover *mover = &space->movers.items[point->mover];
        Vec3 place = vec3_add_scaled(point->arm, point->change, share),
             velocity = vec3_scale(point->change, rate);
        if (mover->moves) {
            place = placement_apply(&mover->now, place);
            velocity = vec3_add(mat3_apply(mover->now.rotation, velocity), mover_velocity_at(mover, place));
        }
        nodes->place[node] = row_of(place, nodes->place[node][3]);
        nodes->velocity[node] = row_of(velocity, mover->crowding);
    }
}

// A block of points is one obstacle's, and those that stay where they are have no slack.
static bool block_moves(const ContactSpace *space, uint32_t first) { return space->nodes->drift[first][3] > 0; }

void space_pose(ContactSpace *space, bool all) {
    for (size_t i = 0; i < space->movers.count; i++) {
        Mover *mover = &space->movers.items[i];
        if (!mover->moves || !(all || mover->engaged)) continue;
        mover_pose(mover, space->feedback, space->time);
        space->spins.items[i] =
            row_of(mover->spin, vec3_length(mover->velocity) + vec3_length(mover->spin) * mover->reach);
    }
    for (size_t i = 0; !all && i < space->engaged.count; i++)
        pose_block(space, space->engaged.items[i] * LANES);
    for (uint32_t first = space->first_point; all && first < space->first_point + space->points.count;
         first += LANES)
        if (block_moves(space, first)) pose_block(space, first);
}

static void list_nodes(Nodes *nodes, uint32_t first, size_t count) {
    memcpy(nodes->listed + first, nodes->place + first, count * sizeof(Row));
    for (size_t i = first; i < first + count; i++)
        nodes->drift[i] = row_of(row_vector(nodes->velocity[i]), nodes->drift[i][3]);
}

static void list_chunk(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    list_nodes(space->nodes, chunk_first_node(chunk), chunk_rows(chunk));
}

static float layer_margin(const ContactLayer *layer) {
    return float_max(layer->source->self_distance, layer->source->layer_distance) / 2;
}

static void bound_chunk(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    for (ElementKind kind = 0; kind < ELEMENT_KINDS; kind++) WIDE_PICK(space->isa, elements_bound)
    (space, &chunk->layer->elements[kind], kind, chunk->leaves[kind], layer_margin(chunk->layer));
}

// The leaves have set their own lanes of their parents.
static void refit_branches(const Elements elements[ELEMENT_KINDS]) {
    for (const Elements *next = elements; next < elements + ELEMENT_KINDS; next++)
        for (uint32_t node = next->tree.first_leaf; node-- > 1;)
            box_tree_report(&next->tree, &next->tree.nodes[node]);
}

static void bound_obstacle(const ContactSpace *space, ContactObstacle *obstacle) {
    float margin = 0;
    for (size_t i = 0; i < space->layers.count; i++)
        margin = float_max(margin, space->layers.items[i]->thickness - layer_margin(space->layers.items[i]));
    margin += obstacle->dormant ? space_bulge(space, obstacle) : 0;
    if (obstacle_is_animated_skin(obstacle)) margin += space_pinch_reach(space);
    Elements *elements = obstacle->elements;
    for (ElementKind kind = 0; kind < ELEMENT_KINDS; kind++) WIDE_PICK(space->isa, elements_bound)
    (space, &elements[kind], kind, (IndexSpan){0, elements[kind].leaf_count}, margin);
    refit_branches(elements);
}

static void mark_chunk_start(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    size_t first = chunk_first_node(chunk);
    memcpy(space->nodes->start + first, space->nodes->place + first, chunk_rows(chunk) * sizeof(Row));
}

void space_mark_start(const ContactSpace *space) {
    space_run(space, mark_chunk_start);
    if (space->points.count)
        memcpy(space->nodes->start + space->first_point, space->nodes->place + space->first_point,
               space->points.count * sizeof(Row));
}

void space_part_vertices(const ContactSpace *space) {
    for (size_t i = 0; i < space->layers.count; i++) {
        const ContactLayer *layer = space->layers.items[i];
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++) {
            space->nodes->parents[node] = node;
            space->nodes->tallies[node] = 0;
        }
    }
}

static bool wake_obstacles(ContactSpace *space) {
    bool dormant = false, woke = false;
    for (size_t i = 0; i < space->obstacles.count; i++) dormant |= space->obstacles.items[i].dormant;
    if (!dormant) return false;
    space_run(space, WIDE_PICK(space->isa, chunk_watch));
    for (size_t i = 0; i < space->chunks.count; i++)
        for (size_t k = 0; k < space->chunks.items[i]->woken.count; k++) {
            ContactObstacle *obstacle = &space->obstacles.items[space->chunks.items[i]->woken.items[k]];
            obstacle->dormant = false;
            space->has_animated |= obstacle->animated;
            woke = true;
        }
    return woke;
}

bool space_look_about(ContactSpace *space) {
    space->age = 0;
    space_run(space, list_chunk);
    if (space->points.count) list_nodes(space->nodes, space->first_point, space->points.count);
    space_run(space, bound_chunk);
    for (size_t i = 0; i < space->layers.count; i++) refit_branches(space->layers.items[i]->elements);
    for (size_t i = 0; i < space->obstacles.count; i++) bound_obstacle(space, &space->obstacles.items[i]);
    wake_obstacles(space);
    return has_memory(space);
}

bool space_seek(ContactSpace *space) {
    if (!space_look_about(space)) return false;
    space_run(space, WIDE_PICK(space->isa, chunk_seek));
    return has_memory(space);
}

bool space_is_listed(ContactSpace *space) {
    const Nodes *nodes = space->nodes;
    space_run(space, WIDE_PICK(space->isa, chunk_survey));
    if (space->age + space->ahead > space->horizon) return false;
    for (size_t i = 0; i < space->chunks.count; i++)
        if (space->chunks.items[i]->strayed) return false;
    for (uint32_t node = space->first_point; node < space->first_point + space->points.count; node++) {
        Row drift = nodes->drift[node], off = nodes->place[node] - nodes->listed[node] - drift * space->age;
        if (drift[3] == 0 || space->obstacles.items[nodes->owner[node]].dormant) continue;
        Row next = off + (nodes->velocity[node] - drift) * space->ahead;
        if (float_max(vec3_length_squared(row_vector(off)), vec3_length_squared(row_vector(next))) >
            drift[3] * drift[3])
            return false;
    }
    return true;
}

bool space_watch(ContactSpace *space, bool *woke) {
    for (uint32_t first = space->first_point; first < space->first_point + space->points.count; first += LANES)
        if (block_moves(space, first) && space->obstacles.items[space->nodes->owner[first]].dormant)
            list_nodes(space->nodes, first, LANES);
    for (ContactObstacle *obstacle = space->obstacles.items; obstacle < ARRAY_END(space->obstacles); obstacle++)
        if (obstacle->dormant && (obstacle->animated || space->movers.items[obstacle->mover].moves))
            bound_obstacle(space, obstacle);
    *woke = wake_obstacles(space);
    return has_memory(space);
}

// Tells the owner of each block of a chunk's sums where to find them.
static bool post_sums(ContactSpace *space, const ContactChunk *chunk, uint32_t *slot_of) {
    const Nodes *nodes = space->nodes;
    for (size_t i = 0; i < chunk->blocks.count; i++) {
        uint32_t block = chunk->blocks.items[i], first = block * LANES;
        const Row *rows = &chunk->sums.items[i * LANES];
        if (first < nodes->cloth_count) {
            const ContactLayer *layer = space->layers.items[nodes->owner[first]];
            uint32_t own = (first - layer->first) / LANES;
            if (!ARRAY_PUSH(layer->chunks[own / CHUNK_BLOCKS].deliveries, (Delivery){rows, own % CHUNK_BLOCKS}))
                return false;
        } else if (first >= nodes->count) {
            uint32_t mover = block - (uint32_t)(nodes->count / LANES);
            space->movers.items[mover].engaged = true;
            if (space->movers.items[mover].yields && !ARRAY_PUSH(space->reactions, (Delivery){rows, mover}))
                return false;
        } else if (block_moves(space, first) && !slot_of[block]) {
            if (!ARRAY_PUSH(space->engaged, block)) return false;
            slot_of[block] = 1;
        }
    }
    return true;
}

bool space_select(ContactSpace *space) {
    if (space->has_animated) space_run(space, WIDE_PICK(space->isa, chunk_find_pinches));
    space_run(space, WIDE_PICK(space->isa, chunk_select));
    uint32_t *slot_of = space->slot_of[space->worker];
    space->engaged.count = space->reactions.count = 0;
    for (size_t i = 0; i < space->movers.count; i++) space->movers.items[i].engaged = false;
    bool done = has_memory(space);
    for (size_t i = 0; done && i < space->chunks.count; i++)
        done = post_sums(space, space->chunks.items[i], slot_of);
    for (size_t i = 0; i < space->engaged.count; i++) slot_of[space->engaged.items[i]] = 0;
    return done;
}

void space_collect_reactions(ContactSpace *space) {
    for (size_t i = 0; i < space->reactions.count; i++) {
        const Row *rows = space->reactions.items[i].rows;
        Mover *mover = &space->movers.items[space->reactions.items[i].block];
        mover_add_impulse(mover, row_vector(rows[0] * space->substep), row_vector(rows[1] * space->substep));
        mover->stiffness += rows[0][3];
        mover->turn_stiffness += rows[1][3];
    }
}

void chunk_free(ContactChunk *chunk) {
    for (int kind = 0; kind < PAIR_SOLID; kind++) ARRAY_FREE(chunk->listed[kind].batches);
    for (int kind = 0; kind < PAIR_KINDS; kind++) ARRAY_FREE(chunk->contacts[kind]);
    ARRAY_FREE(chunk->memories);
    ARRAY_FREE(chunk->table);
    ARRAY_FREE(chunk->blocks);
    ARRAY_FREE(chunk->sums);
    ARRAY_FREE(chunk->deliveries);
    ARRAY_FREE(chunk->crossings);
    ARRAY_FREE(chunk->too_near);
    ARRAY_FREE(chunk->found);
    ARRAY_FREE(chunk->woken);
    ARRAY_FREE(chunk->swallowing);
}

void space_free(ContactSpace *space) {
    ARRAY_FREE(space->layers);
    ARRAY_FREE(space->chunks);
    ARRAY_FREE(space->movers);
    ARRAY_FREE(space->spins);
    ARRAY_FREE(space->obstacles);
    ARRAY_FREE(space->planes);
    ARRAY_FREE(space->points);
    ARRAY_FREE(space->terms);
    ARRAY_FREE(space->engaged);
    ARRAY_FREE(space->reactions);
    ARRAY_FREE(space->untanglers);
    ARRAY_FREE(space->sunk);
    ARRAY_FREE(space->members);
    ARRAY_FREE(space->impacts);
    arena_free(&space->arena);
}
