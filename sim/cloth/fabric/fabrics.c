#include "sim/cloth/fabric/groups.h"

#include "sim/math/lane.h"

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
    fabrics->attended = arena_allocate(arena, bodies, sizeof *fabrics->attended);
    fabrics->scratches = memory_allocate(tasks_thread_count(fabrics->tasks), sizeof *fabrics->scratches);
    if (!fabrics->cloths || !fabrics->groups || !fabrics->leaders || !fabrics->boxes || !fabrics->pushers ||
        !fabrics->rest_times || !fabrics->attended || !fabrics->scratches ||
        !nodes_resize(&fabrics->nodes, nodes) || !nodes_end_cloth(&fabrics->nodes) ||
        !feedback_create(&fabrics->feedback, fabrics->around))
        return false;
    for (uint32_t i = 0; i < tasks_thread_count(fabrics->tasks); i++) {
        fabrics->scratches[i].slot_of = arena_allocate(arena, nodes / LANES, sizeof(uint32_t));
        if (!fabrics->scratches[i].slot_of) return false;
    }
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
        cloth_free_twin(cloth);
        free(cloth->pulls);
        free(cloth->ties);
        ARRAY_FREE(cloth->holds);
        ARRAY_FREE(cloth->layer.held);
        ARRAY_FREE(cloth->parts);
        ARRAY_FREE(cloth->backup);
    }
    for (uint32_t i = 0; fabrics->groups && i < fabrics->count; i++) space_free(&fabrics->groups[i].space);
    for (uint32_t i = 0; fabrics->scratches && i < tasks_thread_count(fabrics->tasks); i++)
        scratch_free(&fabrics->scratches[i]);
    free(fabrics->scratches);
    arena_free(&fabrics->remote.arena);
    free(fabrics->cloths);
    free(fabrics->groups);
    for (size_t i = 0; i < COUNT_OF(fabrics->ways); i++) spans_free(&fabrics->ways[i]);
    ARRAY_FREE(fabrics->lone);
    ARRAY_FREE(fabrics->found);
    nodes_free(&fabrics->nodes);
    feedback_free(&fabrics->feedback);
    arena_free(&fabrics->arena);
    free(fabrics);
}

void fabrics_use_device(Fabrics *fabrics, Device *device) { fabrics->remote.device = device; }

void fabrics_set_pressure(Fabrics *fabrics, IndexSet cloths, float pressure) {
    for (uint32_t i = 0; i < cloths.count; i++)
        fabrics->cloths[fabrics->ranks[cloths.items[i]]].state.pressure = pressure;
}

#define SNAPSHOT_ITEMS(items, count) snapshot_bytes(snapshot, items, (count) * sizeof *(items))

// The moments of the other parity are written before they are next read.
static bool snapshot_cloth(Nodes *nodes, FabricCloth *cloth, Snapshot *snapshot) {
    const ContactLayer *layer = &cloth->layer;
    size_t leaves = layer->elements[ELEMENT_TRIANGLES].leaf_count;
    if (snapshot->restoring) cloth->places_sent = cloth->memories_sent = false;
    if (!SNAPSHOT_VALUE(snapshot, cloth->state) || !SNAPSHOT_ITEMS(nodes->place + layer->first, layer->count) ||
        !SNAPSHOT_ITEMS(nodes->velocity + layer->first, layer->count) ||
        !SNAPSHOT_ITEMS(cloth->anchors, layer->count) ||
        !SNAPSHOT_ITEMS(cloth->vertex_memories, geometry_blocks(layer->count)) ||
        !SNAPSHOT_ITEMS(cloth->membrane_memories, leaves) || !SNAPSHOT_ITEMS(cloth->bending_memories, leaves) ||
        !SNAPSHOT_ITEMS(cloth->moments[cloth->state.parity & 1], 3 * leaves) ||
        !SNAPSHOT_ITEMS(cloth->stitches, cloth->stitch_count))
        return false;
    for (ContactChunk *chunk = layer->chunks; chunk < layer->chunks + layer->chunk_count; chunk++)
        if (!SNAPSHOT_ARRAY(snapshot, chunk->memories)) return false;
    return true;
}

bool fabrics_snapshot(Fabrics *fabrics, Snapshot *snapshot) {
    size_t bodies = fabrics->count ? fabrics->around->scene->bodies.count : 0;
    for (uint32_t i = 0; i < fabrics->count; i++)
        if (!snapshot_cloth(&fabrics->nodes, &fabrics->cloths[i], snapshot)) return false;
    return SNAPSHOT_ITEMS(fabrics->feedback.lulled, bodies) && SNAPSHOT_ITEMS(fabrics->rest_times, bodies) &&
           SNAPSHOT_ITEMS(fabrics->feedback.crowdings, bodies) &&
           SNAPSHOT_ARRAY(snapshot, fabrics->feedback.limit_loads);
}

typedef struct ClothOwner {
    Nodes *nodes;
    FabricCloth *cloth;
} ClothOwner;

static bool list_cloth(void *context, Snapshot *snapshot) {
    const ClothOwner *owner = context;
    return snapshot_cloth(owner->nodes, owner->cloth, snapshot);
}

bool fabric_back_up(Fabrics *fabrics, FabricCloth *cloth) {
    return cloth->backup.count ||
           snapshot_copy(&cloth->backup, list_cloth, &(ClothOwner){&fabrics->nodes, cloth});
}

bool fabric_restore(Fabrics *fabrics, FabricCloth *cloth) {
    return !cloth->backup.count ||
           snapshot_put_back(&cloth->backup, list_cloth, &(ClothOwner){&fabrics->nodes, cloth});
}

double fabrics_energy(const Fabrics *fabrics, uint32_t cloth) {
    if (fabrics->ranks[cloth] == NO_INDEX) return 0;
    return WIDE_PICK(fabrics->around->isa, fabric_elastic_energy)(&fabrics->cloths[fabrics->ranks[cloth]]);
}

void fabrics_report(const Fabrics *fabrics, SolverReport *report) {
    worst_raise(&report->substeps, fabrics->report.substeps);
    worst_raise(&report->residual, fabrics->report.residual);
    worst_raise(&report->overlap, fabrics->report.overlap);
    worst_raise(&report->unmet, fabrics->report.unmet);
}
