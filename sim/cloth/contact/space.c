#include "sim/cloth/contact/remote.h"

#include <string.h>

typedef struct StageRound {
    const ContactSpace *space;
    StageKernel *kernel;
    atomic_bool failed;
} StageRound;

static void run_task(void *context, uint32_t task, uint32_t worker) {
    StageRound *round = context;
    round->kernel(round->space, task,
                  (Team){round->space->tasks ? worker : round->space->worker, &round->failed});
}

void space_run(ContactSpace *space, const char *name, StageKernel *kernel, size_t tasks, int effects) {
    if (space->failed) return;
    if ((effects & STAGE_SIGNALS) && space->signals.count)
        memset(space->signals.items, 0, space->signals.count * sizeof *space->signals.items);
    if (space->remote) {
        remote_run(space, name, tasks, effects);
        return;
    }
    StageRound round = {space, kernel, false};
    tasks_run(space->tasks, (uint32_t)tasks, run_task, &round);
    space->failed = round.failed;
}

static size_t all_chunks(const ContactSpace *space) {
    return space->chunks.count + space->obstacle_chunks.count;
}

static IndexSpan share_of(IndexSpan whole, uint32_t part, uint32_t size) {
    return (IndexSpan){count_min(whole.begin + part * size, whole.end),
                       count_min(whole.begin + (part + 1) * size, whole.end)};
}

// A closed mesh has three edges and two triangles for each point.
static bool deal_obstacle(ContactSpace *space, uint32_t index) {
    static const uint32_t leaves[ELEMENT_KINDS] = {CHUNK_BLOCKS, 3 * CHUNK_BLOCKS, 2 * CHUNK_BLOCKS};
    const ContactObstacle *obstacle = &space->obstacles.items[index];
    for (uint32_t part = 0;; part++) {
        ObstacleChunk chunk = {.obstacle = index, .nodes = share_of(obstacle->nodes, part, CHUNK_VERTICES)};
        bool any = chunk.nodes.begin < chunk.nodes.end;
        for (ElementKind kind = 0; kind < ELEMENT_KINDS; kind++) {
            chunk.leaves[kind] =
                share_of((IndexSpan){0, obstacle->elements[kind].leaf_count}, part, leaves[kind]);
            any |= chunk.leaves[kind].begin < chunk.leaves[kind].end;
        }
        if (!any) return ARRAY_PUSH(space->surfaces, obstacle->elements);
        if (!ARRAY_PUSH(space->obstacle_chunks, chunk)) return false;
    }
}

bool space_lay_out(ContactSpace *space) {
    space->rate = (float)space->feedback->span.rate;
    space->gravity = vec3_length(space->feedback->around->gravity);
    // An outer layer is pinched together with those under it.
    space->pinch_reach = CONTACT_PINCH_REACH + (float)count_min(space->layer_count - 1, CONTACT_PINCH_LAYERS) *
                                                   space->layers.items[0]->layer_distance;
    space->obstacle_margin = 0;
    space->surfaces.count = space->obstacle_chunks.count = space->reactions.count = 0;
    for (size_t i = 0; i < space->layers.count; i++) {
        ContactLayer *layer = space->layers.items[i];
        space->obstacle_margin = float_max(space->obstacle_margin, layer->thickness - layer_margin(layer));
        if (!ARRAY_PUSH(space->surfaces, layer->elements)) return false;
    }
    for (uint32_t i = 0; i < space->obstacles.count; i++)
        if (!deal_obstacle(space, i)) return false;
    space->covers.count = space->signals.count = space->engaged.count = 0;
    return ARRAY_RESIZE(space->covers, space->surfaces.count) &&
           ARRAY_RESIZE(space->signals, space->obstacles.count) &&
           ARRAY_RESIZE(space->engaged, space->points.count / LANES);
}

static void show_mover(ContactSpace *space, size_t index) {
    const Mover *mover = &space->movers.items[index];
    space->poses.items[index] =
        (MoverPose){row_of(mover->spin, vec3_length(mover->velocity) + vec3_length(mover->spin) * mover->reach),
                    mover->now,
                    mover->before,
                    mover->velocity,
                    mover->crowding,
                    mover->moves,
                    mover->near_pins};
}

void space_show_movers(ContactSpace *space) {
    for (size_t i = 0; i < space->movers.count; i++) show_mover(space, i);
    SEND_ARRAY(space, poses);
}

void space_pose(ContactSpace *space, bool all) {
    bool any = false, shifts = false;
    for (size_t i = 0; i < space->movers.count; i++) {
        Mover *mover = &space->movers.items[i];
        if (!all && !(mover->moves && mover->engaged)) continue;
        mover_pose(mover, space->feedback, space->time);
        show_mover(space, i);
        any = true;
    }
    if (any) SEND_ARRAY(space, poses);
    for (size_t i = 0; all && i < space->obstacles.count; i++) shifts |= space->obstacles.items[i].shifts;
    space->only_some = !all;
    if (all ? shifts : space->has_engaged) SPACE_RUN(space, contact_pose, space->obstacle_chunks.count, 0);
}

void space_mark_start(ContactSpace *space) { SPACE_RUN(space, contact_mark_start, all_chunks(space), 0); }

void space_part_vertices(const ContactSpace *space) {
    for (size_t i = 0; i < space->layers.count; i++) {
        const ContactLayer *layer = space->layers.items[i];
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++) {
            space->nodes.parents[node] = node;
            space->nodes.tallies[node] = 0;
        }
    }
}

static bool wake_obstacles(ContactSpace *space) {
    bool dormant = false, woke = false;
    for (size_t i = 0; i < space->obstacles.count; i++) dormant |= space->obstacles.items[i].dormant;
    if (!dormant) return false;
    space->purpose = SEEK_SLEEPERS;
    CHUNKS_RUN(space, contact_seek, STAGE_GROWS | STAGE_SIGNALS);
    for (size_t i = 0; !space->failed && i < space->obstacles.count; i++) {
        if (!space->signals.items[i]) continue;
        space->obstacles.items[i].dormant = false;
        for (uint32_t layer = 0; layer < space->layer_count; layer++)
            space->has_animated |= space_obstacle_terms(space, layer, (uint32_t)i)->animated;
        woke = true;
    }
    if (woke) SEND_ARRAY(space, obstacles);
    return woke;
}

static void bound_elements(ContactSpace *space, bool only_dormant) {
    space->only_some = only_dormant;
    SPACE_RUN(space, contact_list, all_chunks(space), 0);
    SPACE_RUN(space, contact_bound, all_chunks(space), 0);
    SPACE_RUN(space, contact_refit, space->surfaces.count, 0);
}

bool space_look_about(ContactSpace *space) {
    space->age = 0;
    bound_elements(space, false);
    wake_obstacles(space);
    return !space->failed;
}

bool space_seek(ContactSpace *space) {
    space_look_about(space);
    space->purpose = SEEK_PAIRS;
    CHUNKS_RUN(space, contact_seek, STAGE_GROWS);
    return !space->failed;
}

bool space_is_listed(ContactSpace *space) {
    SPACE_RUN(space, contact_survey, all_chunks(space), STAGE_REPORTS | STAGE_SIGNALS);
    if (space->failed || space->age + space->ahead > space->horizon) return false;
    for (size_t i = 0; i < space->chunks.count; i++)
        if (space->chunks.items[i]->strayed) return false;
    for (size_t i = 0; i < space->signals.count; i++)
        if (space->signals.items[i]) return false;
    return true;
}

bool space_watch(ContactSpace *space, bool *woke) {
    bool shifts = false;
    for (const ObstacleChunk *next = space->obstacle_chunks.items; next < ARRAY_END(space->obstacle_chunks);
         next++)
        shifts |=
            space->obstacles.items[next->obstacle].dormant && space->obstacles.items[next->obstacle].shifts;
    if (shifts) bound_elements(space, true);
    *woke = wake_obstacles(space);
    return !space->failed;
}

// Tells the owner of each block of a chunk's sums where to find them.
static bool post_sums(const ContactSpace *space, const ContactChunk *chunk) {
    for (size_t i = 0; i < chunk->blocks.count; i++) {
        uint32_t first = chunk->blocks.items[i] * LANES;
        const ContactLayer *layer = space->layers.items[space->nodes.owner[first]];
        uint32_t own = (first - layer->first) / LANES;
        if (!ARRAY_PUSH(layer->chunks[own / CHUNK_BLOCKS].deliveries,
                        (Delivery){&chunk->sums.items[(i + 1) * LANES], own % CHUNK_BLOCKS}))
            return false;
    }
    return true;
}

bool space_select(ContactSpace *space) {
    if (space->has_animated) CHUNKS_RUN(space, contact_find_pinches, STAGE_GROWS);
    CHUNKS_RUN(space, contact_select, STAGE_GROWS | STAGE_REPORTS | STAGE_SIGNALS);
    if (space->failed) return false;
    space->has_engaged = false;
    for (size_t i = 0; i < space->movers.count; i++) space->movers.items[i].engaged = false;
    for (size_t i = 0; i < space->obstacles.count; i++) {
        const ContactObstacle *obstacle = &space->obstacles.items[i];
        if (!space->signals.items[i]) continue;
        space->movers.items[obstacle->mover].engaged = true;
        space->has_engaged |= obstacle->nodes.begin < obstacle->nodes.end;
    }
    for (size_t i = 0; i < space->reactions.count; i++)
        space->movers.items[space->reactions.items[i].mover].engaged = true;
    if (space->remote) return remote_sort_sums(space);
    for (size_t i = 0; i < space->chunks.count; i++)
        if (!post_sums(space, space->chunks.items[i])) return false;
    return true;
}

// Those in a row on one body are added up first.
static void add_reactions(ContactSpace *space, const Reaction *next, const Reaction *end) {
    while (next < end) {
        Reaction sum = *next;
        while (++next < end && next->mover == sum.mover) {
            sum.force += next->force;
            sum.moment += next->moment;
        }
        Mover *mover = &space->movers.items[sum.mover];
        mover_add_impulse(mover, row_vector(sum.force * space->substep),
                          row_vector(sum.moment * space->substep));
        mover->stiffness += sum.force[3];
        mover->turn_stiffness += sum.moment[3];
    }
}

bool space_collect_reactions(ContactSpace *space) {
    FETCH_LISTS(space, reactions);
    FETCH(space, reactions.items, 0, space->reactions.count);
    if (!space_wait(space)) return false;
    add_reactions(space, space->reactions.items, ARRAY_END(space->reactions));
    for (size_t i = 0; i < space->chunks.count; i++)
        add_reactions(space, space->chunks.items[i]->reactions.items,
                      ARRAY_END(space->chunks.items[i]->reactions));
    return true;
}

bool space_verify(ContactSpace *space) {
    CHUNKS_RUN(space, contact_verify, STAGE_GROWS | STAGE_REPORTS);
    FETCH_LISTS(space, too_near);
    return space_wait(space);
}

void chunk_free(ContactChunk *chunk) {
    for (int kind = 0; kind < PAIR_SOLID; kind++) ARRAY_FREE(chunk->listed[kind]);
    for (int i = 0; i < 2 * PAIR_KINDS; i++) ARRAY_FREE(chunk->contacts[i / 2][i % 2]);
    void *const arrays[] = {chunk->blocks.items,   chunk->sums.items,      chunk->deliveries.items,
                            chunk->memories.items, chunk->reactions.items, chunk->crossings.items,
                            chunk->too_near.items, chunk->swallowing.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
}

void scratch_free(ContactScratch *scratch) {
    void *const arrays[] = {scratch->visits[0].items, scratch->visits[1].items, scratch->presses.items,
                            scratch->words.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
}

void space_free(ContactSpace *space) {
    void *const arrays[] = {space->chunks.items,     space->obstacles.items, space->obstacle_chunks.items,
                            space->surfaces.items,   space->covers.items,    space->terms.items,
                            space->poses.items,      space->planes.items,    space->points.items,
                            space->cells.items,      space->signals.items,   space->engaged.items,
                            space->untanglers.items, space->tugs.items,      space->reactions.items,
                            space->layers.items,     space->movers.items,    space->sunk.items,
                            space->cut.items,        space->members.items,   space->impacts.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    arena_free(&space->arena);
}
