// Stitches: threads that shorten until their two vertices are as near as layers at a seam may be.
#pragma once

#include "sim/cloth/fabric/kernel_wide.h"

// A stitch's stiffness in the hardness of contact, and its damping in the mass over the substep.
#define STITCH_HARDNESS 2.0F
#define STITCH_DAMPING 0.1F
// Its force is k x (1 + (x / this)^2) for a stretch x up to three times this many metres, and linear beyond.
#define STITCH_GIVE 0.001F
// It parts by its mean load over about this many seconds.
#define STITCH_AVERAGING 0.0167F

// The force on one end, with its stiffness. The first end also adds up the impulse.
static Row stitch_pull(const ContactSpace *space, GLOBAL const FabricCloth *cloth, GLOBAL Stitch *stitch,
                       bool second) {
    const Nodes *nodes = &space->nodes;
    float time = cloth->conditions.age + space->time, duration = space->substep;
    // No seam closes faster than in a few strides, which would be a blow.
    float whole = float_max(cloth->law.seam_duration, 20 * FABRIC_LONGEST_PERIOD),
          done = float_min(time / whole, 1);
    float closing = 6 * done * (1 - done) / whole;
    float left = 1 - done * done * (3 - 2 * done), closed = CONTACT_SEAM_SHARE * cloth->layer.self_distance;
    uint32_t a = stitch->nodes[0], b = stitch->nodes[1];
    Vec3 way = row_vector(nodes->place[b] - nodes->place[a]);
    float length = vec3_length(way), stretch = length - (closed + float_max(stitch->length - closed, 0) * left);
    if (stitch->parted || !(stretch > 0)) return row_of(vec3_splat(0), 0);
    way = vec3_scale(way, 1 / length);
    float hardness =
        STITCH_HARDNESS * float_min(nodes->traits[a][TRAIT_HARDNESS], nodes->traits[b][TRAIT_HARDNESS]);
    float damping =
        STITCH_DAMPING * float_min(nodes->traits[a][TRAIT_MASS], nodes->traits[b][TRAIT_MASS]) / duration;
    float curved = float_min(stretch, 3 * STITCH_GIVE), squared = curved * curved / (STITCH_GIVE * STITCH_GIVE);
    float stiffness = hardness * (1 + 3 * squared),
          tension = hardness * curved * (1 + squared) + stiffness * (stretch - curved);
    if (!second) stitch->impulse += tension * duration;
    float rate = vec3_dot(row_vector(nodes->velocity[b] - nodes->velocity[a]), way) +
                 float_max(stitch->length - closed, 0) * closing;
    tension = float_max(tension + damping * rate, 0);
    float bound = 2 * (stiffness + tension / length + 2 * damping / duration);
    return row_of(vec3_scale(way, second ? -tension : tension), bound);
}

WIDE_INLINE IndexSpan chunk_stitch_ends(GLOBAL const ContactChunk *chunk) {
    return chunk_tugs(chunk, chunk_cloth(chunk)->tugs, 2 * (size_t)chunk_cloth(chunk)->stitch_count);
}

WIDE_INLINE GLOBAL Stitch *stitch_of(GLOBAL const FabricCloth *cloth, uint32_t tug) {
    return &cloth->stitches[(uint32_t)cloth->tugs[tug] / TUG_CORNERS];
}

// For the whole team, after the untanglers.
WIDE_INLINE void seams_pull(const ContactSpace *space, GLOBAL const ContactChunk *chunk) {
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan own = chunk_stitch_ends(chunk);
    team_sync();
    EACH_ITEM (first, own.begin, own.end)
        for (uint32_t i = first, end = tugs_taken(cloth->tugs, own, first); i < end; i++)
            space->nodes.pushes[cloth->tugs[i] >> 32] +=
                stitch_pull(space, cloth, stitch_of(cloth, i), cloth->tugs[i] % TUG_CORNERS);
}

// These two are for the stitches whose first end is the chunk's.
WIDE_INLINE void seams_begin_stride(GLOBAL const ContactChunk *chunk) {
    IndexSpan own = chunk_stitch_ends(chunk);
    EACH_ITEM (i, own.begin, own.end)
        if (chunk_cloth(chunk)->tugs[i] % TUG_CORNERS == 0) stitch_of(chunk_cloth(chunk), i)->impulse = 0;
}

WIDE_INLINE void seams_load(const ContactSpace *space, GLOBAL const ContactChunk *chunk) {
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan own = chunk_stitch_ends(chunk);
    EACH_ITEM (i, own.begin, own.end) {
        GLOBAL Stitch *stitch = stitch_of(cloth, i);
        if (cloth->tugs[i] % TUG_CORNERS) continue;
        stitch->load += (stitch->impulse - stitch->load * space->stride) / (STITCH_AVERAGING + space->stride);
        stitch->parted |= stitch->load > cloth->law.seam_strength;
    }
}
