// A cloth as contact sees it, and its shares for tasks.
#pragma once

#include "sim/cloth/contact/pairs.h"

enum { CHUNK_BLOCKS = 32, CHUNK_VERTICES = CHUNK_BLOCKS * LANES };

// Eight rows of another chunk's sums, for a block of this one's vertices.
typedef struct Delivery {
    GLOBAL const Row *rows;
    uint32_t block;
} Delivery;

typedef struct ContactLayer ContactLayer;

// One task's share of a cloth: some vertices, and the edges and triangles whose lowest corner is among them.
typedef struct __attribute__((aligned(MEMORY_ALIGNMENT))) ContactChunk {
    GLOBAL ContactLayer *layer;
    IndexSpan leaves[ELEMENT_KINDS];
    Bounds cover; // of its elements' boxes
    ListedPairs listed[PAIR_SOLID];
    // Pairs that touch already come first and apart, so that the others' batches can be passed over whole.
    Contacts contacts[PAIR_KINDS][2];
    // See sums_processor.h.
    IndexArray blocks;
    ARRAY(Row) sums;
    ARRAY(Delivery) deliveries;

    // The host can ask a device for these lists,
    ARRAY(ContactMemory) memories;
    ARRAY(Reaction) reactions;
    ARRAY(Crossing) crossings;
    ARRAY(FailedPair) too_near; // in the last stride, of those that do not give way
    IndexArray swallowing;      // round solids with a vertex deep inside

    // and the rest is its report.
    Bounds box, speeds; // of its vertices' places since the stride began, and of their velocities
    bool strayed, touching;
    bool breached;          // an obstacle came too near, and may have passed through
    float added_mass;       // the most that its vertices needed in a substep of this stride
    float stretched_mass;   // likewise, but for their contacts
    float urgency;          // the fastest closing of a selected pair, in gaps a second
    float overlap;          // the deepest that an obstacle is inside its cloth, over the thickness
    uint32_t contact_count; // spare lanes too
} ContactChunk;

struct ContactLayer {
    HOST(const struct SceneCloth) source;
    uint32_t index; // in the scene
    uint32_t rank;  // in its group
    uint32_t first, count;
    Elements elements[ELEMENT_KINDS];
    HOST(ContactChunk) chunks;
    HOST(struct RemoteLayer) remote; // once it has been on a device
    uint32_t chunk_count;
    Bounds rest_box;
    float thickness, slack, mean_edge, longest_edge;
    float self_distance, layer_distance;
    float most_stretch; // the factor that nothing animated is to stretch it beyond
    IndexArray held;    // its nodes that are
    bool two_way;       // in this span
    bool parted;        // while it is untangled: a line of crossings has cut a piece off
};

static inline uint32_t chunk_first_node(GLOBAL const ContactChunk *chunk) {
    return chunk->layer->first + chunk->leaves[ELEMENT_POINTS].begin * LANES;
}

static inline uint32_t chunk_rows(GLOBAL const ContactChunk *chunk) {
    return (chunk->leaves[ELEMENT_POINTS].end - chunk->leaves[ELEMENT_POINTS].begin) * LANES;
}

// Half the gap that it keeps from cloth.
static inline float layer_margin(GLOBAL const ContactLayer *layer) {
    return float_max(layer->self_distance, layer->layer_distance) / 2;
}
