// Stitches: threads that shorten until their two vertices are as near as layers at a seam may be.
#include "sim/cloth/fabric/state.h"

// A stitch's stiffness in the hardness of contact, and its damping in the mass over the substep.
#define STITCH_HARDNESS 2.0F
#define STITCH_DAMPING 0.1F
// Its force is k x (1 + (x / this)^2) for a stretch x up to three times this many metres, and linear beyond.
#define STITCH_GIVE 0.001F
// It parts by its mean load over about this many seconds.
#define STITCH_AVERAGING 0.0167F

void seams_pull(const FabricGroup *group, FabricCloth *cloth) {
    const Nodes *nodes = group->space.nodes;
    const SceneCloth *source = cloth->layer.source;
    float time = cloth->state.age + group->space.time, duration = group->space.substep;
    // No seam closes faster than in a few strides, which would be a blow.
    float whole = float_max(source->seams.duration, 20 * FABRIC_LONGEST_PERIOD),
          done = float_min(time / whole, 1);
    float closing = 6 * done * (1 - done) / whole;
    float left = 1 - done * done * (3 - 2 * done), closed = CONTACT_SEAM_SHARE * source->self_distance;
    for (uint32_t i = 0; i < cloth->stitch_count; i++) {
        Stitch *stitch = &cloth->stitches[i];
        uint32_t a = stitch->nodes[0], b = stitch->nodes[1];
        Vec3 way = row_vector(nodes->place[b] - nodes->place[a]);
        float length = vec3_length(way),
              stretch = length - (closed + float_max(stitch->length - closed, 0) * left);
        if (stitch->parted || !(stretch > 0)) continue;
        way = vec3_scale(way, 1 / length);
        float hardness =
            STITCH_HARDNESS * float_min(nodes->traits[a][TRAIT_HARDNESS], nodes->traits[b][TRAIT_HARDNESS]);
        float damping =
            STITCH_DAMPING * float_min(nodes->traits[a][TRAIT_MASS], nodes->traits[b][TRAIT_MASS]) / duration;
        float curved = float_min(stretch, 3 * STITCH_GIVE),
              squared = curved * curved / (STITCH_GIVE * STITCH_GIVE);
        float stiffness = hardness * (1 + 3 * squared),
              tension = hardness * curved * (1 + squared) + stiffness * (stretch - curved);
        stitch->impulse += tension * duration;
        float rate = vec3_dot(row_vector(nodes->velocity[b] - nodes->velocity[a]), way) +
                     float_max(stitch->length - closed, 0) * closing;
        tension = float_max(tension + damping * rate, 0);
        float bound = 2 * (stiffness + tension / length + 2 * damping / duration);
        group->pushes[a] += row_of(vec3_scale(way, tension), bound);
        group->pushes[b] += row_of(vec3_scale(way, -tension), bound);
    }
}

void seams_end_stride(const FabricGroup *group, FabricCloth *cloth, bool kept) {
    for (uint32_t i = 0; i < cloth->stitch_count; i++) {
        Stitch *stitch = &cloth->stitches[i];
        if (kept)
            stitch->load += (stitch->impulse - stitch->load * group->space.stride) /
                            (STITCH_AVERAGING + group->space.stride);
        stitch->parted |= stitch->load > cloth->layer.source->seams.strength;
        stitch->impulse = 0;
    }
}
