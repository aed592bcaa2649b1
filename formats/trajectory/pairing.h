// Pairs the bodies, cloths, joints and queries of two trajectories by name.
#pragma once

#include "formats/check_rules.h"
#include "formats/text.h"
#include "formats/trajectory/trajectory.h"

typedef enum NamedKind { NAMED_BODIES, NAMED_CLOTHS, NAMED_JOINTS, NAMED_QUERIES, NAMED_KIND_COUNT } NamedKind;

// For each entry of the first file its index in the second, or NO_INDEX.
typedef struct Pairing {
    IndexArray partners[NAMED_KIND_COUNT];
    bool whole[NAMED_KIND_COUNT]; // nothing that is recorded is without a partner
    // For each entry of each file. A joint is ignored with either of its bodies. None of them has a partner.
    bool *ignored[2][NAMED_KIND_COUNT];
} Pairing;

// Cloths with unequal numbers of vertices are no pair. Adds a line to `report` for each kind that is not whole.
// False when memory runs out.
bool pairing_make(Pairing *pairing, const TrajectoryHeader *const headers[2], const char *const labels[2],
                  const CompareScope *scope, Text *report);
void pairing_free(Pairing *pairing);

// NO_INDEX is its own partner.
static inline uint32_t pairing_partner(const Pairing *pairing, NamedKind kind, uint32_t index) {
    return index == NO_INDEX ? NO_INDEX : pairing->partners[kind].items[index];
}
