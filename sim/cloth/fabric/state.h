// A group of fabrics, and what takes it through a span.
#pragma once

#include "sim/cloth/contact/handover.h"
#include "sim/cloth/contact/remote.h"
#include "sim/cloth/fabric/cloth.h"

// The matrix that crosses a vector with others.
static inline Mat3 crossing_with(Vec3 a) { return (Mat3){{0, a.z, -a.y}, {-a.z, 0, a.x}, {a.y, -a.x, 0}}; }

// Fabrics that may touch each other, or push one body, in this span.
typedef struct FabricGroup {
    ContactSpace space;
    bool asleep, escaped;
    bool unmet; // a stride of this span was kept with a pair that could not be proved apart
    float stride, horizon, ease;
    Air air;
    uint32_t substeps;
    float residual, overlap;
    float kinetic;     // energy, at the end of a span in which it may have pushed a body
    EnergyAudit audit; // of its loads on limits
    Worst error;       // of its exchange with the bodies, over the tolerance
} FabricGroup;

static inline FabricCloth *group_cloth(const FabricGroup *group, size_t rank) {
    return (FabricCloth *)group->space.layers.items[rank];
}

// cook.c. Its layer has its index and its first node already. False when memory runs out.
bool fabric_cloth_create(FabricCloth *cloth, ClothSheet *sheet, Nodes *nodes, Arena *arena);

// guides.c: what leads a cloth. The first returns false when memory runs out.
bool guides_begin_span(FabricGroup *group, FabricCloth *cloth);
bool guides_begin_stride(FabricGroup *group); // false when the space has failed
// Once the period is known.
void guides_set_field(const FabricGroup *group, FabricCloth *cloth);
// Before each substep of a tied cloth.
void guides_tie(FabricGroup *group, FabricCloth *cloth);
// Asks a device for what the next needs.
void guides_fetch_pulls(FabricGroup *group, FabricCloth *cloth);
// After a substep, before and after the movers take their impulses.
void guides_pull(FabricGroup *group, FabricCloth *cloth);
void guides_follow(FabricGroup *group, FabricCloth *cloth);
void guides_end_stride(FabricGroup *group, FabricCloth *cloth);

// pressure.c. Once a period, when the field and the places ahead are set.
void pressure_balance(ContactSpace *space, FabricCloth *cloth);

// air.c
void air_set_wind(FabricGroup *group);
float air_longest_period(const FabricGroup *group, const FabricCloth *cloth, float speed);

// stride.c. Takes a group through the span, or until a cloth leaves its reach.
void group_take_span(FabricGroup *group);

// remote.c: a group on a device, as in contact/remote.h. The first hands it over for a span, and the second
// gets back all that lasts.
void group_send(FabricGroup *group, Remote *remote);
void group_fetch(FabricGroup *group);
// Brings a cloth's conditions up to date with its state, also on a device.
void cloth_send_conditions(const ContactSpace *space, FabricCloth *cloth);
void cloth_fetch_items(ContactSpace *space, FabricCloth *cloth, size_t member, size_t size, size_t first,
                       size_t count);
// Some items of one of a cloth's arrays.
#define FETCH_OF(space, cloth, array, first, count)                                                            \
    IF_REMOTE(space, cloth_fetch_items(space, cloth, offsetof(FabricCloth, array), sizeof *(cloth)->array,     \
                                       first, count))
void cloth_free_twin(FabricCloth *cloth);

// The kernels. Each does one chunk's triangles or vertices.
STAGE_DECLARE(fabric_begin_stride);
STAGE_DECLARE(fabric_take_back);
STAGE_DECLARE(fabric_look_ahead);
STAGE_DECLARE(fabric_bend);
STAGE_DECLARE(fabric_sum_slow_forces);
// This one also has the chunk's contacts and stitches respond.
STAGE_DECLARE(fabric_stretch);
STAGE_DECLARE(fabric_move);
// Parts the stitches that bore too much in a stride that is kept.
STAGE_DECLARE(fabric_load_seams);
WIDE_DECLARE(double, fabric_elastic_energy, (const FabricCloth *cloth));
