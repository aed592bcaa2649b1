#include "sim/cloth/contact/remote.h"

#include <string.h>

#include "sim/compute/desk.h"

_Static_assert(offsetof(ContactSpace, store) <= sizeof(KernelArgument), "a space is a kernel's argument");

// Of a chunk.
enum { HEARD_FROM = offsetof(ContactChunk, memories), REPORT_FROM = offsetof(ContactChunk, box) };

static TeamList *list_at(void *record, size_t member) { return (TeamList *)((char *)record + member); }

static bool note_fault(ContactSpace *space) {
    return !(space->failed |= device_fault(space->remote->device) != NULL);
}

void remote_move(ContactSpace *space, bool sent, size_t member, size_t size, size_t first, size_t count) {
    Remote *remote = space->remote;
    if (!count || !note_fault(space)) return;
    char *own = pointer_at(space, member) + first * size,
         *address = pointer_at(&remote->twin, member) + first * size;
    remote->fetching |= !sent;
    if (sent)
        device_send(remote->device, address, own, count * size);
    else
        device_fetch(remote->device, own, address, count * size);
}

void remote_move_nodes(ContactSpace *space, bool sent, size_t member, size_t size, bool with_points) {
    for (size_t i = 0; i < space->layers.count; i++)
        remote_move(space, sent, member, size, space->layers.items[i]->first,
                    layer_rows(space->layers.items[i]));
    if (with_points) remote_move(space, sent, member, size, space->first_point, space->points.count);
}

// Its items are lost if it has to grow.
static void fit_list(Device *device, TeamList *twin, size_t count, size_t size) {
    if (count > twin->capacity) *twin = (TeamList){device_allocate(device, 2 * count * size), 0, 2 * count};
    twin->count = count;
}

#define FIT(remote, array, count) fit_list((remote)->device, (TeamList *)&(array), count, sizeof *(array).items)

void remote_send_array(ContactSpace *space, size_t member, size_t size) {
    size_t count = list_at(space, member)->count;
    fit_list(space->remote->device, list_at(&space->remote->twin, member), count, size);
    remote_move(space, true, member, size, 0, count);
}

bool space_wait(ContactSpace *space) {
    Remote *remote = space->remote;
    if (!remote) return !space->failed;
    if (remote->fetching) device_wait(remote->device);
    remote->fetching = false;
    return note_fault(space);
}

static ContactChunk *twin_of(const ContactChunk *chunk) {
    return &chunk->layer->remote->twins[chunk - chunk->layer->chunks];
}

static char *address_of(const ContactChunk *chunk) {
    return (char *)&chunk->layer->remote->addresses[chunk - chunk->layer->chunks];
}

void remote_fetch_lists(ContactSpace *space, size_t member, size_t size) {
    for (size_t i = 0; i < space->chunks.count && note_fault(space); i++) {
        TeamList *own = list_at(space->chunks.items[i], member),
                 *twin = list_at(twin_of(space->chunks.items[i]), member);
        space->failed |=
            twin->count > own->capacity && !memory_grow(&own->items, &own->capacity, 0, twin->count, size);
        if (space->failed) return;
        own->count = twin->count;
        space->remote->fetching |= own->count > 0;
        device_fetch(space->remote->device, own->items, twin->items, own->count * size);
    }
}

bool space_hear_reports(ContactSpace *space) {
    if (!space->remote) return !space->failed;
    space->remote->fetching = true;
    for (size_t i = 0; i < space->chunks.count; i++) {
        const ContactChunk *chunk = space->chunks.items[i];
        device_fetch(space->remote->device, (char *)twin_of(chunk) + HEARD_FROM, address_of(chunk) + HEARD_FROM,
                     sizeof *chunk - HEARD_FROM);
    }
    if (!space_wait(space)) return false;
    for (size_t i = 0; i < space->chunks.count; i++) {
        ContactChunk *chunk = space->chunks.items[i];
        memcpy((char *)chunk + REPORT_FROM, (char *)twin_of(chunk) + REPORT_FROM, sizeof *chunk - REPORT_FROM);
    }
    return true;
}

static void launch(ContactSpace *space, const char *kernel, size_t tasks) {
    Remote *remote = space->remote;
    memcpy(&remote->twin, space, offsetof(ContactSpace, nodes));
    device_launch(remote->device, kernel, (uint32_t)tasks, &remote->twin, offsetof(ContactSpace, store));
}

void remote_run(ContactSpace *space, const char *kernel, size_t tasks, int effects) {
    if (effects & STAGE_SIGNALS) SEND_ARRAY(space, signals);
    do {
        launch(space, kernel, tasks);
        if (effects & STAGE_SIGNALS) FETCH(space, signals.items, 0, space->signals.count);
        space->remote->fetching |= effects != 0;
        if (!(effects & STAGE_REPORTS ? space_hear_reports(space) : space_wait(space))) return;
    } while ((effects & STAGE_GROWS) && device_ran_short(space->remote->device));
    note_fault(space);
}

bool remote_sort_sums(ContactSpace *space) {
    static const char *const passes[] = {"sums_count", "sums_place", "sums_fill", "sums_rank"};
    Remote *remote = space->remote;
    size_t corners = 0;
    for (size_t i = 0; i < space->chunks.count; i++)
        corners += 4 * (size_t)space->chunks.items[i]->contact_count;
    if (corners >= INT32_MAX) device_give_up(remote->device, "it has too many contacts");
    FIT(remote, remote->twin.sums.rows, corners);
    FIT(remote, remote->twin.sums.keys, corners);
    FIT(remote, remote->twin.sums.chunks, corners);
    for (size_t i = 0; corners && i < COUNT_OF(passes); i++) launch(space, passes[i], space->chunks.count);
    return note_fault(space);
}

void *remote_borrow(Remote *remote, size_t size) {
    size_t bytes = (size + MEMORY_ALIGNMENT - 1) / MEMORY_ALIGNMENT * MEMORY_ALIGNMENT;
    if (remote->room_used + bytes > remote->room_size) {
        remote->room_size = 2 * (remote->room_size + bytes);
        remote->room = device_allocate(remote->device, remote->room_size);
        remote->room_used = 0;
    }
    remote->room_used += bytes;
    return remote->room ? remote->room + (remote->room_used - bytes) : NULL;
}

void *remote_copy(Remote *remote, const void *bytes, size_t size) {
    void *address = remote_borrow(remote, size);
    device_send(remote->device, address, bytes, size);
    return address;
}

static void *copy_for_good(Remote *remote, const void *bytes, size_t size) {
    void *address = device_allocate(remote->device, size);
    device_send(remote->device, address, bytes, size);
    return address;
}

static void copy_elements(Remote *remote, Elements twins[ELEMENT_KINDS],
                          void *(*copy)(Remote *, const void *, size_t)) {
    for (size_t kind = 0; kind < ELEMENT_KINDS; kind++) {
        Elements *twin = &twins[kind];
        twin->corners = copy(remote, twin->corners, twin->leaf_count * (kind + 1) * sizeof *twin->corners);
        twin->counts = copy(remote, twin->counts, twin->leaf_count * sizeof *twin->counts);
        twin->tree.nodes = copy(remote, twin->tree.nodes, twin->tree.node_count * sizeof *twin->tree.nodes);
    }
}

bool remote_add_layer(Remote *remote, ContactLayer *layer, ContactLayer *twin, ContactLayer *address) {
    RemoteLayer *own = layer->remote = memory_allocate(1, sizeof *own);
    if (!own) return false;
    *own = (RemoteLayer){
        .twin = twin, .address = address, .twins = memory_allocate(layer->chunk_count, sizeof *own->twins)};
    if (!own->twins) return false;
    for (uint32_t i = 0; i < layer->chunk_count; i++) {
        own->twins[i].layer = address;
        memcpy(own->twins[i].leaves, layer->chunks[i].leaves, sizeof own->twins[i].leaves);
    }
    own->addresses = copy_for_good(remote, own->twins, layer->chunk_count * sizeof *own->twins);
    copy_elements(remote, twin->elements, copy_for_good);
    return device_wait(remote->device);
}

void remote_layer_free(RemoteLayer *layer) {
    if (layer) free(layer->twins);
    free(layer);
}

void remote_send_memories(ContactSpace *space, const ContactLayer *layer) {
    Remote *remote = space->remote;
    for (const ContactChunk *chunk = layer->chunks; chunk < layer->chunks + layer->chunk_count; chunk++) {
        ContactChunk *twin = twin_of(chunk);
        FIT(remote, twin->memories, chunk->memories.count);
        device_send(remote->device, twin->memories.items, chunk->memories.items,
                    chunk->memories.count * sizeof(ContactMemory));
        device_send(remote->device, address_of(chunk) + offsetof(ContactChunk, memories), &twin->memories,
                    sizeof twin->memories);
    }
}

#define ALLOCATE(array, count) ((array) = device_allocate(remote->device, (count) * sizeof *(array)))

// With room for twice the points.
static void fit_nodes(Remote *remote, const Nodes *nodes) {
    Nodes *twin = &remote->twin.nodes;
    size_t vertices = twin->cloth_count = nodes->cloth_count;
    if (!remote->epoch) {
        ALLOCATE(twin->rest, vertices);
        ALLOCATE(twin->pushes, vertices);
        ALLOCATE(twin->keepers, vertices);
        ALLOCATE(twin->buried, vertices);
        ALLOCATE(remote->twin.sums.counts, vertices + 1);
        ALLOCATE(remote->twin.sums.firsts, vertices);
    }
    if (nodes->count <= twin->capacity) return;
    size_t count = twin->capacity = 2 * nodes->count - vertices + vertices / 8;
    Row **const rows[] = {&twin->place,  &twin->velocity, &twin->start,
                          &twin->listed, &twin->drift,    &twin->traits};
    for (size_t i = 0; i < COUNT_OF(rows); i++) ALLOCATE(*rows[i], count);
    ALLOCATE(twin->owner, count);
    ALLOCATE(twin->names, count);
    ALLOCATE(twin->marks, count);
    remote->epoch++;
}

static void send_nodes(ContactSpace *space, size_t first, size_t count) {
    SEND(space, nodes.place, first, count);
    SEND(space, nodes.velocity, first, count);
    SEND(space, nodes.drift, first, count);
    SEND(space, nodes.traits, first, count);
    SEND(space, nodes.names, first, count);
}

static void send_layer(ContactSpace *space, const ContactLayer *layer) {
    Remote *remote = space->remote;
    RemoteLayer *own = layer->remote;
    own->twin->rank = layer->rank;
    own->twin->held.count = layer->held.count;
    own->twin->held.items =
        remote_copy(remote, layer->held.items, layer->held.count * sizeof *layer->held.items);
    for (const ContactChunk *chunk = layer->chunks; chunk < layer->chunks + layer->chunk_count; chunk++)
        device_send(remote->device, address_of(chunk) + REPORT_FROM, (const char *)chunk + REPORT_FROM,
                    sizeof *chunk - REPORT_FROM);
    if (own->epoch == remote->epoch) return;
    own->epoch = remote->epoch;
    send_nodes(space, layer->first, layer_rows(layer));
    SEND(space, nodes.rest, layer->first, layer_rows(layer));
    SEND(space, nodes.pushes, layer->first, layer_rows(layer));
}

// The lists of pointers, and the obstacles' elements.
static bool send_surfaces(ContactSpace *space) {
    Remote *remote = space->remote;
    size_t kinds = space->obstacles.count * ELEMENT_KINDS;
    char **chunks = arena_allocate(&remote->arena, space->chunks.count, sizeof *chunks);
    Elements **surfaces = arena_allocate(&remote->arena, space->surfaces.count, sizeof *surfaces);
    Elements *twins = arena_allocate(&remote->arena, kinds, sizeof *twins);
    if (!chunks || !surfaces || !twins) return false;
    Elements *addresses = remote_copy(remote, twins, kinds * sizeof *twins);
    if (!note_fault(space)) return false;
    for (size_t i = 0; i < space->chunks.count; i++) chunks[i] = address_of(space->chunks.items[i]);
    for (size_t i = 0; i < space->layers.count; i++)
        surfaces[i] = space->layers.items[i]->remote->address->elements;
    for (size_t i = 0; i < space->obstacles.count; i++) {
        memcpy(twins + i * ELEMENT_KINDS, space->obstacles.items[i].elements, ELEMENT_KINDS * sizeof *twins);
        copy_elements(remote, twins + i * ELEMENT_KINDS, remote_copy);
        surfaces[space->layers.count + i] = addresses + i * ELEMENT_KINDS;
    }
    remote->twin.chunks.count = space->chunks.count;
    remote->twin.chunks.items = remote_copy(remote, chunks, space->chunks.count * sizeof *chunks);
    remote->twin.surfaces.items = remote_copy(remote, surfaces, space->surfaces.count * sizeof *surfaces);
    return true;
}

// Each task has one of its own.
static bool fit_scratches(Remote *remote, size_t count) {
    if (count <= remote->scratch_count) return true;
    remote->scratch_count = 2 * count;
    const ContactScratch *none = arena_allocate(&remote->arena, remote->scratch_count, sizeof *none);
    if (none) remote->twin.scratches = copy_for_good(remote, none, remote->scratch_count * sizeof *none);
    return none != NULL;
}

bool remote_begin_span(Remote *remote, ContactSpace *space) {
    space->remote = remote;
    arena_free(&remote->arena);
    remote->room_used = 0;
    fit_nodes(remote, &space->nodes);
    for (size_t i = 0; i < space->layers.count; i++) send_layer(space, space->layers.items[i]);
    send_nodes(space, space->first_point, space->points.count);
    SEND_NODES(space, owner);
    SEND_NODES(space, marks);
    SEND_ARRAY(space, obstacles);
    SEND_ARRAY(space, obstacle_chunks);
    SEND_ARRAY(space, terms);
    SEND_ARRAY(space, planes);
    SEND_ARRAY(space, points);
    SEND_ARRAY(space, cells);
    FIT(remote, remote->twin.covers, space->covers.count);
    FIT(remote, remote->twin.engaged, space->engaged.count);
    return send_surfaces(space) && fit_scratches(remote, space->chunks.count) && note_fault(space);
}
