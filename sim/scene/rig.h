// A tree of nodes, a clip that moves them, and the mesh that they deform; and the characters that play one.
// A character's shape is a function of time alone.
#pragma once

#include "sim/scene/look.h"

typedef struct Affine {
    Mat3 linear;
    Vec3 shift;
} Affine;

#define AFFINE_IDENTITY ((Affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

static inline Vec3 affine_apply(const Affine *a, Vec3 point) {
    return vec3_add(mat3_apply(a->linear, point), a->shift);
}

static inline Affine affine_mul(const Affine *outer, const Affine *inner) {
    return (Affine){mat3_mul(outer->linear, inner->linear), affine_apply(outer, inner->shift)};
}

static inline bool affine_mirrors(const Affine *a) {
    return dvec3_dot(dvec3_from(a->linear.x), dvec3_cross(dvec3_from(a->linear.y), dvec3_from(a->linear.z))) <
           0;
}

// One that flattens space gives the identity.
Affine affine_inverse(const Affine *a);
// Of unit length, or zero.
Vec3 affine_apply_to_normal(const Affine *a, Vec3 normal);

// Scales, then turns, and then shifts.
typedef struct Transform {
    Vec3 translation;
    Quat rotation;
    Vec3 scale;
} Transform;

Affine transform_to_affine(Transform transform);
// Shear is lost, and a mirror image has a negative scale along X.
Transform transform_from_affine(const Affine *a);

typedef struct RigNode {
    const char *name;
    uint32_t parent; // an earlier node; NO_INDEX for node 0 alone
    Transform rest;  // in its parent's frame
    Affine inverse_bind;
} RigNode;

// Moves some vertices by its weight times their offsets, before the nodes do.
typedef struct RigMorph {
    float rest_weight;
    uint32_t count;
    const uint32_t *vertices;
    const Vec3 *offsets;
} RigMorph;

typedef enum ChannelKind {
    CHANNEL_TRANSLATION,
    CHANNEL_ROTATION,
    CHANNEL_SCALE,
    CHANNEL_WEIGHTS,
    CHANNEL_KIND_COUNT
} ChannelKind;

typedef enum ChannelCurve { CURVE_STEP, CURVE_LINEAR, CURVE_CUBIC, CURVE_COUNT } ChannelCurve;

// The ends are held. A cubic key has its slope before, its value and its slope after.
typedef struct RigChannel {
    ChannelKind kind;
    ChannelCurve curve;
    uint32_t target;           // a node, or the first of `width` morphs
    uint32_t width, key_count; // numbers in a value; and at least one key
    const float *times, *values;
} RigChannel;

static inline uint64_t channel_value_count(const RigChannel *channel) {
    return (uint64_t)channel->key_count * channel->width * (channel->curve == CURVE_CUBIC ? 3 : 1);
}

enum { RIG_MOST_WEIGHTS = 32 }; // of one vertex

typedef struct RigWeight {
    uint32_t node;
    float weight;
} RigWeight;

typedef struct Rig {
    uint32_t node_count, morph_count, channel_count;
    const RigNode *nodes;
    const RigMorph *morphs;
    const RigChannel *channels;
    float duration; // the clip starts at time 0

    uint32_t mesh; // among the scene's look meshes
    // Vertex v has the weights from weight_starts[v] up to weight_starts[v + 1], whose sum is 1.
    const uint32_t *weight_starts;
    const RigWeight *weights;
} Rig;

typedef struct Playback {
    double speed, lead_in; // the seconds in which it goes from rest to the clip's start
    bool loop;
} Playback;

typedef struct SceneCharacter {
    const char *name;
    uint32_t rig, material, color;
    WorldPose pose;
    Playback playback;
} SceneCharacter;

// A rig at one time, in the character's frame.
typedef struct RigPose {
    Transform *locals;
    Affine *frames, *bones; // of the nodes; and those times their inverse binds
    float *morph_weights;
} RigPose;

// It starts at rest. False when memory runs out.
bool rig_pose_create(RigPose *pose, const Rig *rig, Arena *arena);
void rig_play(RigPose *pose, const Rig *rig, Playback playback, double seconds);
// Linear blend skinning: v' = sum of w_j B_j (v + sum of m_k d_k).
void rig_skin(const RigPose *pose, const Rig *rig, const LookMesh *mesh, Vec3 *vertices);
// The sum of w_j B_j.
Affine rig_blend(const RigPose *pose, const RigWeight *weights, uint32_t count);
