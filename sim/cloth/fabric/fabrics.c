#include "sim/cloth/fabric/groups.h"

#include <string.h>

#include "sim/cloth/contact/burdens.h"
#include "sim/cloth/motion.h"
#include "sim/math/lane.h"

// Groups share out evenly when each thread gets this many. A group of fewer chunks is not worth sharing.
enum { GROUPS_PER_THREAD = 2, LEAST_SHARED_CHUNKS = 2 };
// A cloth that left its reach gets this many times the room, and in the end all that it takes.
#define CAUTION_GROWTH 4.0F
#define MOST_CAUTION 1e5F

static bool create_cloths(Fabrics *fabrics, ClothSheet *sheets, uint32_t count) {
    size_t nodes = 0;
    for (uint32_t i = 0; i < count; i++) {
        fabrics->ranks[i] = sheets[i].source->model == MODEL_FABRIC ? fabrics->count++ : NO_INDEX;
        if (fabrics->ranks[i] != NO_INDEX)
            nodes += (size_t)geometry_blocks(sheets[i].mesh->particle_count) * LANES;
    }
    if (!nodes) return true;
    size_t bodies = fabrics->around->scene->bodies.count;
    Arena *arena = &fabrics->arena;
    fabrics->cloths = memory_allocate(fabrics->count, sizeof *fabrics->cloths);
    fabrics->groups = memory_allocate(fabrics->count, sizeof *fabrics->groups);
    fabrics->leaders = arena_allocate(arena, fabrics->count, sizeof *fabrics->leaders);
    fabrics->boxes = arena_allocate(arena, fabrics->count, sizeof *fabrics->boxes);
    fabrics->pushers = arena_allocate(arena, bodies, sizeof *fabrics->pushers);
    fabrics->rest_times = arena_allocate(arena, bodies, sizeof *fabrics->rest_times);
    fabrics->pushes = calloc(nodes, sizeof *fabrics->pushes);
    fabrics->slot_of = arena_allocate(arena, tasks_thread_count(fabrics->tasks), sizeof *fabrics->slot_of);
    if (!fabrics->cloths || !fabrics->groups || !fabrics->leaders || !fabrics->boxes || !fabrics->pushers ||
        !fabrics->rest_times || !fabrics->pushes || !fabrics->slot_of ||
        !nodes_resize(&fabrics->nodes, nodes) || !nodes_end_cloth(&fabrics->nodes) ||
        !feedback_create(&fabrics->feedback, fabrics->around))
        return false;
    for (uint32_t i = 0, first = 0; i < count; i++) {
        if (fabrics->ranks[i] == NO_INDEX) continue;
        FabricCloth *cloth = &fabrics->cloths[fabrics->ranks[i]];
        cloth->layer = (ContactLayer){.index = i, .first = first};
        if (!fabric_cloth_create(cloth, &sheets[i], &fabrics->nodes, arena)) return false;
        first += geometry_blocks(cloth->layer.count) * LANES;
    }
    return true;
}

Fabrics *fabrics_create(const Surroundings *around, Tasks *tasks, ClothSheet *sheets, uint32_t count) {
    Fabrics *fabrics = memory_allocate(1, sizeof *fabrics);
    if (!fabrics) return NULL;
    fabrics->around = around;
    fabrics->tasks = tasks;
    fabrics->ranks = arena_allocate(&fabrics->arena, count, sizeof *fabrics->ranks);
    if (fabrics->ranks && create_cloths(fabrics, sheets, count)) return fabrics;
    fabrics_destroy(fabrics);
    return NULL;
}

void fabrics_destroy(Fabrics *fabrics) {
    if (!fabrics) return;
    for (uint32_t i = 0; fabrics->cloths && i < fabrics->count; i++) {
        FabricCloth *cloth = &fabrics->cloths[i];
        for (uint32_t k = 0; cloth->layer.chunks && k < cloth->layer.chunk_count; k++)
            chunk_free(&cloth->layer.chunks[k]);
        free(cloth->layer.chunks);
        free(cloth->pulls);
        ARRAY_FREE(cloth->holds);
        ARRAY_FREE(cloth->parts);
        ARRAY_FREE(cloth->backup);
    }
    for (uint32_t i = 0; fabrics->groups && i < fabrics->count; i++) space_free(&fabrics->groups[i].space);
    for (uint32_t i = 0; fabrics->slot_of && i < tasks_thread_count(fabrics->tasks); i++)
        free(fabrics->slot_of[i]);
    free(fabrics->pushes);
    free(fabrics->cloths);
    free(fabrics->groups);
    ARRAY_FREE(fabrics->lone);
    ARRAY_FREE(fabrics->found);
    nodes_free(&fabrics->nodes);
    feedback_free(&fabrics->feedback);
    arena_free(&fabrics->arena);
    free(fabrics);
}

void fabrics_set_pressure(Fabrics *fabrics, IndexSet cloths, float pressure) {
    for (uint32_t i = 0; i < cloths.count; i++)
        fabrics->cloths[fabrics->ranks[cloths.items[i]]].state.pressure = pressure;
}

#define SNAPSHOT_ITEMS(items, count) snapshot_bytes(snapshot, items, (count) * sizeof *(items))

// The moments of the other parity are written before they are next read.
static bool snapshot_bending(FabricCloth *cloth, size_t leaves, Snapshot *snapshot) {
    for (BendingMemory *memory = cloth->bending_memories; memory < cloth->bending_memories + leaves; memory++)
        if (!SNAPSHOT_ITEMS(memory->tilts, 3) || !SNAPSHOT_ITEMS(memory->moments[cloth->state.parity & 1], 3) ||
            !SNAPSHOT_ITEMS(memory->means, 3) || !SNAPSHOT_VALUE(snapshot, memory->energy))
            return false;
    return true;
}

static bool snapshot_cloth(Nodes *nodes, FabricCloth *cloth, Snapshot *snapshot) {
    const ContactLayer *layer = &cloth->layer;
    size_t leaves = layer->elements[ELEMENT_TRIANGLES].leaf_count;
    if (!SNAPSHOT_VALUE(snapshot, cloth->state) || !SNAPSHOT_ITEMS(nodes->place + layer->first, layer->count) ||
        !SNAPSHOT_ITEMS(nodes->velocity + layer->first, layer->count) ||
        !SNAPSHOT_ITEMS(cloth->anchors, layer->count) ||
        !SNAPSHOT_ITEMS(cloth->vertex_memories, geometry_blocks(layer->count)) ||
        !SNAPSHOT_ITEMS(cloth->membrane_memories, leaves) || !snapshot_bending(cloth, leaves, snapshot) ||
        !SNAPSHOT_ITEMS(cloth->stitches, cloth->stitch_count))
        return false;
    for (ContactChunk *chunk = layer->chunks; chunk < layer->chunks + layer->chunk_count; chunk++)
        if (!SNAPSHOT_ARRAY(snapshot, chunk->memories) || (snapshot->restoring && !chunk_index_memories(chunk)))
            return false;
    return true;
}

bool fabrics_snapshot(Fabrics *fabrics, Snapshot *snapshot) {
    size_t bodies = fabrics->count ? fabrics->around->scene->bodies.count : 0;
    for (uint32_t i = 0; i < fabrics->count; i++)
        if (!snapshot_cloth(&fabrics->nodes, &fabrics->cloths[i], snapshot)) return false;
    return SNAPSHOT_ITEMS(fabrics->feedback.lulled, bodies) && SNAPSHOT_ITEMS(fabrics->rest_times, bodies) &&
           SNAPSHOT_ITEMS(fabrics->feedback.withheld, bodies);
}

static bool measure_backup(void *context, void *bytes, size_t size) {
    (void)bytes;
    *(size_t *)context += size;
    return true;
}

static bool write_backup(void *context, void *bytes, size_t size) {
    char **next = context;
    memcpy(*next, bytes, size);
    *next += size;
    return true;
}

static bool read_backup(void *context, void *bytes, size_t size) {
    const char **next = context;
    memcpy(bytes, *next, size);
    *next += size;
    return true;
}

bool fabric_back_up(Fabrics *fabrics, FabricCloth *cloth) {
    if (cloth->backup.count) return true;
    size_t size = 0;
    snapshot_cloth(&fabrics->nodes, cloth, &(Snapshot){false, measure_backup, &size});
    // It is the largest array of all, and each move leaves a hole of its size. Room that is unused costs
    // nothing.
    if (size > cloth->backup.capacity) {
        ARRAY_FREE(cloth->backup);
        if (!ARRAY_RESERVE(cloth->backup, 2 * size)) return false;
    }
    if (!ARRAY_RESIZE(cloth->backup, size)) return false;
    char *next = cloth->backup.items;
    return snapshot_cloth(&fabrics->nodes, cloth, &(Snapshot){false, write_backup, &next});
}

static void begin_step(Fabrics *fabrics, FabricCloth *cloth) {
    ClothSheet *sheet = cloth->sheet;
    Nodes *nodes = &fabrics->nodes;
    cloth->backup.count = 0;
    cloth->caution = 1;
    cloth->state.unproved |= sheet->state.disabled || sheet->teleport.body != NO_INDEX;
    if (sheet->state.disabled) return;
    if (sheet->teleport.body != NO_INDEX && !sheet->teleport.felt) {
        Quat turn = motion_carry_along(sheet);
        for (uint32_t node = cloth->layer.first; node < cloth->layer.first + cloth->layer.count; node++) {
            nodes->place[node] = row_of(quat_rotate(turn, row_vector(nodes->place[node])), 0);
            nodes->velocity[node] = row_of(quat_rotate(turn, row_vector(nodes->velocity[node])), 0);
        }
        cloth->state.origin = sheet->state.origin;
        cloth->state.frame_velocity = quat_rotate(turn, cloth->state.frame_velocity);
        cloth->state.frame_spin = quat_rotate(turn, cloth->state.frame_spin);
    }
    motion_sample_step(sheet);
}

static void step_lone_group(void *context, uint32_t task, uint32_t worker) {
    Fabrics *fabrics = context;
    FabricGroup *group = &fabrics->groups[fabrics->lone.items[task]];
    group->space.tasks = NULL;
    group->space.worker = worker;
    group->out_of_memory = !rest_watch(group);
    if (!group->asleep && !group->out_of_memory) group_step(group);
}

static void visit_yielding(Fabrics *fabrics, const FabricGroup *group, void (*visit)(Mover *, Feedback *)) {
    for (size_t i = 0; !group->asleep && i < group->space.movers.count; i++)
        if (group->space.movers.items[i].yields) visit(&group->space.movers.items[i], &fabrics->feedback);
}

// Linkages overlap, so a mark may have to be passed on.
static void note_flings(Fabrics *fabrics, const ContactSpace *space) {
    for (bool marked = true; marked;) {
        marked = false;
        for (size_t i = 0; i < space->movers.count; i++)
            marked |= mover_note_fling(&space->movers.items[i], &fabrics->feedback);
    }
}

// Groups that push bodies go one after another, since those may push others.
static bool step_groups(Fabrics *fabrics) {
    size_t chunks = 0, threads = tasks_thread_count(fabrics->tasks);
    bool pushes = false;
    for (const FabricGroup *group = fabrics->groups; group < fabrics->groups + fabrics->group_count; group++) {
        chunks += group->asleep ? 0 : group->space.chunks.count;
        pushes |= !group->asleep && group->space.has_yielding;
    }
    fabrics->feedback.stops.all.count = fabrics->feedback.stops.met.count = 0;
    if (pushes && !rigid_find_stops(fabrics->around->rigid, &fabrics->feedback.stops.all)) return false;
    fabrics->lone.count = 0;
    for (uint32_t i = 0; i < fabrics->group_count; i++) {
        FabricGroup *group = &fabrics->groups[i];
        size_t own = group->space.chunks.count;
        if (group->asleep) continue;
        if (!group->space.has_yielding &&
            (own < LEAST_SHARED_CHUNKS || own * threads * GROUPS_PER_THREAD <= chunks)) {
            if (!ARRAY_PUSH(fabrics->lone, i)) return false;
            continue;
        }
        group->space.tasks = fabrics->tasks;
        group->space.worker = 0;
        if (!rest_watch(group)) return false;
        if (group->asleep) continue;
        visit_yielding(fabrics, group, mover_lean_on_stops);
        if (!burdens_begin(&fabrics->feedback, group->space.movers.items, group->space.movers.count))
            return false;
        group_step(group);
    }
    tasks_run(fabrics->tasks, (uint32_t)fabrics->lone.count, step_lone_group, fabrics);
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        if (fabrics->groups[i].out_of_memory) return false;
    return true;
}

// Returns whether any group had left its reach.
static bool give_room(Fabrics *fabrics) {
    bool escaped = false;
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++) {
        if (cloth->sheet->state.disabled || !fabrics->groups[cloth->group].escaped) continue;
        cloth->caution = cloth->caution < MOST_CAUTION ? cloth->caution * CAUTION_GROWTH : INFINITY;
        escaped = true;
    }
    return escaped;
}

static bool take_step_back(Fabrics *fabrics) {
    feedback_clear(&fabrics->feedback);
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++) {
        const char *next = cloth->backup.items;
        if (cloth->backup.count &&
            !snapshot_cloth(&fabrics->nodes, cloth, &(Snapshot){true, read_backup, &next}))
            return false;
    }
    return true;
}

static void write_sheet(const Nodes *nodes, const FabricCloth *cloth) {
    ClothSheet *sheet = cloth->sheet;
    sheet->state.origin = cloth->state.origin;
    sheet->state.frame = motion_frame(sheet);
    for (uint32_t i = 0, node = cloth->layer.first; i < cloth->layer.count; i++, node++) {
        points_set(sheet->position, cloth->particles[i], row_vector(nodes->place[node]));
        points_set(sheet->previous, cloth->particles[i],
                   row_vector(nodes->place[node] - nodes->velocity[node] * sheet->rates.duration));
    }
}

static bool end_step(Fabrics *fabrics, FabricGroup *group) {
    if (!rest_review(fabrics, group)) return false;
    for (size_t i = 0; i < group->space.layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->state.age += (float)(1 / fabrics->around->scene->rate);
        cloth->state.stride = group->stride;
        cloth->state.horizon = group->horizon;
        cloth->state.ease = group->ease;
        cloth->state.unproved = group->space.unproved;
        write_sheet(&fabrics->nodes, cloth);
    }
    return true;
}

bool fabrics_step(Fabrics *fabrics) {
    if (!fabrics->count) return true;
    fabrics->feedback.removed = (Worst){0};
    for (uint32_t i = 0; i < fabrics->count; i++) begin_step(fabrics, &fabrics->cloths[i]);
    for (;;) {
        if (!groups_form(fabrics) || !step_groups(fabrics)) return false;
        if (!give_room(fabrics)) break;
        if (!take_step_back(fabrics)) return false;
    }
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        visit_yielding(fabrics, &fabrics->groups[i], mover_take_over_jolts);
    feedback_relieve_burdens(&fabrics->feedback);
    for (uint32_t i = 0; i < fabrics->group_count; i++) {
        visit_yielding(fabrics, &fabrics->groups[i], mover_swing_nudge);
        note_flings(fabrics, &fabrics->groups[i].space);
        visit_yielding(fabrics, &fabrics->groups[i], mover_remove_gain);
    }
    if (!burdens_end(&fabrics->feedback) || !feedback_finish(&fabrics->feedback)) return false;
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        if (!fabrics->groups[i].asleep && !end_step(fabrics, &fabrics->groups[i])) return false;
    return rest_wake_forsaken(fabrics);
}

double fabrics_energy(const Fabrics *fabrics, uint32_t cloth) {
    if (fabrics->ranks[cloth] == NO_INDEX) return 0;
    return WIDE_PICK(fabrics->around->isa, fabric_elastic_energy)(&fabrics->cloths[fabrics->ranks[cloth]]);
}

static void raise_worst(Worst *worst, float value) {
    if (value > worst->value) *worst = (Worst){value, NO_INDEX, NO_INDEX};
}

void fabrics_report(const Fabrics *fabrics, SolverReport *report) {
    Worst removed = fabrics->feedback.removed;
    if (removed.value > report->energy_removed.value) report->energy_removed.a = removed.a;
    report->energy_removed.value += removed.value;
    for (uint32_t i = 0; i < fabrics->group_count; i++) {
        const FabricGroup *group = &fabrics->groups[i];
        raise_worst(&report->substeps, (float)group->substeps);
        raise_worst(&report->residual, group->residual);
        raise_worst(&report->overlap, group->overlap);
        if (group->unmet) raise_worst(&report->unmet, 1);
    }
}
