// A space on a device.
//
// The host keeps a twin of each record that has pointers, with the device's in their place. Its own arrays are
// as they were when it last fetched them. Without a device, all that sends, fetches or waits here does nothing.
#pragma once

#include <string.h>

#include "sim/cloth/contact/stages.h"
#include "sim/compute/device.h"

typedef struct RemoteLayer {
    ContactLayer *twin, *address;
    ContactChunk *twins, *addresses; // of its chunks
    uint32_t epoch;                  // of the nodes that have its vertices
} RemoteLayer;

typedef struct Remote {
    Device *device;
    ContactSpace twin;
    uint32_t epoch;       // counts the times that the nodes have had to move
    size_t scratch_count; // on the device
    bool fetching;
    // Of this span: on the host, and on the device.
    Arena arena;
    char *room;
    size_t room_used, room_size;
} Remote;

static inline char *pointer_at(const void *record, size_t member) {
    char *pointer;
    memcpy(&pointer, (const char *)record + member, sizeof pointer);
    return pointer;
}

static inline size_t layer_rows(const ContactLayer *layer) {
    return (size_t)geometry_blocks(layer->count) * LANES;
}

// Room on the device that lasts for this span; the second with a copy of something, which must last until the
// next launch.
void *remote_borrow(Remote *remote, size_t size);
void *remote_copy(Remote *remote, const void *bytes, size_t size);
// Once for a layer, whose twin is to lie at that address. False when memory runs out.
bool remote_add_layer(Remote *remote, ContactLayer *layer, ContactLayer *twin, ContactLayer *address);
void remote_layer_free(RemoteLayer *layer);
// Hands a space over for a span, but for its layers' twins and what they keep from span to span.
bool remote_begin_span(Remote *remote, ContactSpace *space);
// Gives the device's chunks the host's memories.
void remote_send_memories(ContactSpace *space, const ContactLayer *layer);
// For space_run, and for space_select.
void remote_run(ContactSpace *space, const char *kernel, size_t tasks, int effects);
bool remote_sort_sums(ContactSpace *space);
// Brings the chunks' reports up to date. These two return false when the space has failed.
bool space_hear_reports(ContactSpace *space);
// What has been fetched is then there.
bool space_wait(ContactSpace *space);

// For the macros below. `member` is an offset.
void remote_move(ContactSpace *space, bool sent, size_t member, size_t size, size_t first, size_t count);
void remote_move_nodes(ContactSpace *space, bool sent, size_t member, size_t size, bool with_points);
void remote_send_array(ContactSpace *space, size_t member, size_t size);
void remote_fetch_lists(ContactSpace *space, size_t member, size_t size);

#define IF_REMOTE(space, call) ((space)->remote ? call : (void)0)
#define POINTED_AT(space, member) offsetof(ContactSpace, member), sizeof *(space)->member

// Some items of what a member of the space points at.
#define SEND(space, member, first, count)                                                                      \
    IF_REMOTE(space, remote_move(space, true, POINTED_AT(space, member), first, count))
#define FETCH(space, member, first, count)                                                                     \
    IF_REMOTE(space, remote_move(space, false, POINTED_AT(space, member), first, count))
// A column of the space's nodes.
#define SEND_VERTICES(space, column)                                                                           \
    IF_REMOTE(space, remote_move_nodes(space, true, POINTED_AT(space, nodes.column), false))
#define SEND_NODES(space, column)                                                                              \
    IF_REMOTE(space, remote_move_nodes(space, true, POINTED_AT(space, nodes.column), true))
#define FETCH_VERTICES(space, column)                                                                          \
    IF_REMOTE(space, remote_move_nodes(space, false, POINTED_AT(space, nodes.column), false))
#define FETCH_NODES(space, column)                                                                             \
    IF_REMOTE(space, remote_move_nodes(space, false, POINTED_AT(space, nodes.column), true))
// An ARRAY of the space's, which may have grown.
#define SEND_ARRAY(space, array) IF_REMOTE(space, remote_send_array(space, POINTED_AT(space, array.items)))
// A list of each chunk's, as of the last report. Its count is there at once.
#define FETCH_LISTS(space, list)                                                                               \
    IF_REMOTE(space, remote_fetch_lists(space, offsetof(ContactChunk, list),                                   \
                                        sizeof *(space)->chunks.items[0]->list.items))
