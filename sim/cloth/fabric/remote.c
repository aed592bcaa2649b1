// Fabrics on a device.
//
// What lasts from span to span stays there, and is sent again only if the host has changed it. After each span
// the host takes a copy: for the step's hash, and to go on from if the device fails.
#include "sim/cloth/fabric/state.h"

#include <string.h>

#include "sim/cloth/fabric/fabrics.h"

#include "sim/cloth/fabric/program.inc"

const char *fabrics_program(void) { return (const char *)PROGRAM; }

typedef enum ArrayRole {
    ARRAY_SETTLED,  // it is sent once
    ARRAY_WORKING,  // it is never sent
    ARRAY_OF_SPAN,  // the host sets it for each
    ARRAY_OF_PLACE, // it lasts, and the host changes it with the places
    ARRAY_LASTING,
} ArrayRole;

typedef struct ClothArray {
    size_t member, size;
    ArrayRole role;
} ClothArray;

typedef struct ClothArrays {
    ClothArray of[22];
} ClothArrays;

#define ENTRY(array, count, role)                                                                              \
    { offsetof(FabricCloth, array), (count) * sizeof *cloth->array, role }

static ClothArrays arrays_of(const FabricCloth *cloth) {
    size_t leaves = cloth->layer.elements[ELEMENT_TRIANGLES].leaf_count,
           blocks = geometry_blocks(cloth->layer.count), rows = blocks * LANES;
    return (ClothArrays){{
        ENTRY(membranes, leaves, ARRAY_SETTLED),
        ENTRY(bendings, leaves, ARRAY_SETTLED),
        ENTRY(gathering.rows, rows * GATHERING_WIDTH, ARRAY_SETTLED),
        ENTRY(gathering.extras, cloth->gathering.extra_starts[blocks], ARRAY_SETTLED),
        ENTRY(gathering.extra_starts, blocks + 1, ARRAY_SETTLED),
        ENTRY(vertices, blocks, ARRAY_SETTLED),
        ENTRY(tugs, 2 * (size_t)cloth->stitch_count, ARRAY_SETTLED),
        ENTRY(forces, FIRST_FORCE_ROW + leaves * 3 * LANES, ARRAY_SETTLED),
        ENTRY(wing_forces, FIRST_FORCE_ROW + leaves * 3 * LANES, ARRAY_SETTLED),
        ENTRY(limits, blocks, ARRAY_WORKING),
        ENTRY(ahead, rows, ARRAY_WORKING),
        ENTRY(flows, rows, ARRAY_WORKING),
        ENTRY(first_velocities, rows, ARRAY_WORKING),
        ENTRY(first_memories, blocks, ARRAY_WORKING),
        ENTRY(first_triangles, leaves, ARRAY_WORKING),
        ENTRY(limit_places, blocks, ARRAY_OF_SPAN),
        ENTRY(vertex_memories, blocks, ARRAY_OF_PLACE),
        ENTRY(membrane_memories, leaves, ARRAY_LASTING),
        ENTRY(bending_memories, leaves, ARRAY_LASTING),
        ENTRY(moments[0], 3 * leaves, ARRAY_LASTING),
        ENTRY(moments[1], 3 * leaves, ARRAY_LASTING),
        ENTRY(stitches, cloth->stitch_count, ARRAY_LASTING),
    }};
}

static FabricCloth *twin_of(const FabricCloth *cloth) { return (FabricCloth *)cloth->layer.remote->twin; }
static FabricCloth *address_of(const FabricCloth *cloth) { return (FabricCloth *)cloth->layer.remote->address; }

static void move_arrays(Device *device, const FabricCloth *cloth, ArrayRole role, bool sent) {
    ClothArrays arrays = arrays_of(cloth);
    for (const ClothArray *next = arrays.of; next < arrays.of + COUNT_OF(arrays.of); next++) {
        char *own = pointer_at(cloth, next->member), *address = pointer_at(twin_of(cloth), next->member);
        if (next->role != role || !own) continue;
        if (sent)
            device_send(device, address, own, next->size);
        else
            device_fetch(device, own, address, next->size);
    }
}

static bool make_twin(Remote *remote, FabricCloth *cloth) {
    FabricCloth *twin = memory_allocate(1, sizeof *twin);
    if (!twin) return false;
    *twin = *cloth;
    ClothArrays arrays = arrays_of(cloth);
    for (const ClothArray *next = arrays.of; next < arrays.of + COUNT_OF(arrays.of); next++) {
        void *address = pointer_at(cloth, next->member) ? device_allocate(remote->device, next->size) : NULL;
        memcpy((char *)twin + next->member, &address, sizeof address);
    }
    bool added =
        remote_add_layer(remote, &cloth->layer, &twin->layer, device_allocate(remote->device, sizeof *twin));
    if (!cloth->layer.remote) free(twin);
    if (added) move_arrays(remote->device, cloth, ARRAY_SETTLED, true);
    return added;
}

void cloth_free_twin(FabricCloth *cloth) {
    if (cloth->layer.remote) free(twin_of(cloth));
    remote_layer_free(cloth->layer.remote);
}

static bool has_same_layout(Device *device) {
    uint64_t layout = 0, *address = device_allocate(device, sizeof layout);
    device_launch(device, "tell_layout", 1, &address, sizeof address);
    device_fetch(device, &layout, address, sizeof layout);
    return device_wait(device) && (layout == fabric_layout() ||
                                   device_give_up(device, "its compiler lays records out in another way"));
}

static void send_cloth(ContactSpace *space, FabricCloth *cloth) {
    Remote *remote = space->remote;
    FabricCloth *twin = twin_of(cloth);
    twin->pulling = cloth->pulling;
    twin->tied = cloth->tied;
    size_t size = (size_t)geometry_blocks(cloth->layer.count) * LANES * sizeof(Row);
    if (cloth->pulling) twin->pulls = remote_borrow(remote, size);
    if (cloth->tied) twin->ties = remote_borrow(remote, size);
    device_send(remote->device, address_of(cloth), twin, offsetof(FabricCloth, conditions));
    move_arrays(remote->device, cloth, ARRAY_OF_SPAN, true);
    if (!cloth->places_sent) {
        SEND(space, nodes.place, cloth->layer.first, layer_rows(&cloth->layer));
        SEND(space, nodes.velocity, cloth->layer.first, layer_rows(&cloth->layer));
        move_arrays(remote->device, cloth, ARRAY_OF_PLACE, true);
    }
    if (cloth->memories_sent) return;
    move_arrays(remote->device, cloth, ARRAY_LASTING, true);
    remote_send_memories(space, &cloth->layer);
}

void group_send(FabricGroup *group, Remote *remote) {
    ContactSpace *space = &group->space;
    bool done = remote->epoch || has_same_layout(remote->device);
    for (size_t i = 0; done && i < space->layers.count; i++)
        done = space->layers.items[i]->remote || make_twin(remote, group_cloth(group, i));
    done = done && remote_begin_span(remote, space);
    for (size_t i = 0; done && i < space->layers.count; i++) send_cloth(space, group_cloth(group, i));
    space->failed |= !done;
}

void group_fetch(FabricGroup *group) {
    ContactSpace *space = &group->space;
    if (space_hear_reports(space)) {
        FETCH_VERTICES(space, place);
        FETCH_VERTICES(space, velocity);
        FETCH_LISTS(space, memories);
        for (size_t i = 0; i < space->layers.count; i++) {
            move_arrays(space->remote->device, group_cloth(group, i), ARRAY_OF_PLACE, false);
            move_arrays(space->remote->device, group_cloth(group, i), ARRAY_LASTING, false);
        }
        space_wait(space);
    }
    space->remote = NULL;
}

void cloth_send_conditions(const ContactSpace *space, FabricCloth *cloth) {
    FabricConditions *conditions = &cloth->conditions;
    conditions->age = cloth->state.age;
    conditions->pressure = cloth->state.pressure;
    conditions->shrunk = cloth->state.shrunk;
    conditions->parity = cloth->state.parity;
    if (space->remote && !space->failed)
        device_send(space->remote->device, &address_of(cloth)->conditions, conditions, sizeof *conditions);
}

void cloth_fetch_items(ContactSpace *space, FabricCloth *cloth, size_t member, size_t size, size_t first,
                       size_t count) {
    if (space->failed) return;
    space->remote->fetching = true;
    device_fetch(space->remote->device, pointer_at(cloth, member) + first * size,
                 pointer_at(twin_of(cloth), member) + first * size, count * size);
}
