// Turns a selected pair into a lane of contact, with what it remembers of the last stride.
#pragma once

#include "sim/cloth/contact/space.h"

// A pair that may touch in the next stride.
typedef struct Admission {
    PairKind kind;
    uint32_t corners[4]; // with a solid, the last is repeated
    uint32_t solid;
    float gap, distance;
    float closing, sliding; // m/s
    float hardness, mass;
    Vec3 normal;      // with an obstacle
    float weights[2]; // of a face
    bool pinned;      // see pair_is_pinned
} Admission;

// `slot_of` is the worker's, and all zero before the chunk's first.
void chunk_admit(const ContactSpace *space, ContactChunk *chunk, uint32_t *slot_of, const Admission *pair);
// Whether it touched in the last stride.
bool chunk_recalls(const ContactSpace *space, const ContactChunk *chunk, const Admission *pair);
// Before the first and after the last.
void chunk_begin_admitting(ContactChunk *chunk);
void chunk_end_admitting(ContactChunk *chunk, uint32_t *slot_of);
