// What cloth reads of the rest of the world: the air, gravity, and the rigid bodies at any time in a step.
#pragma once

#include "sim/cloth/creases.h"
#include "sim/cloth/placement.h"
#include "sim/rigid/view.h"

typedef struct Surroundings {
    const Scene *scene;
    Rigid *rigid;
    Isa isa;
    uint32_t step;
    Vec3 gravity;
    Wind wind;

    Creases *creases; // one a geometry
} Surroundings;

static inline Placement placement_of(WorldPose pose, DVec3 origin) {
    return (Placement){mat3_from_quat(pose.orientation), dvec3_difference(pose.position, origin)};
}

// What turning from one orientation to the other adds to a vector; exactly zero when they are equal.
static inline Mat3 turn_between(Quat from, Quat to) {
    return mat3_add(mat3_from_quat(quat_mul(to, quat_inverse(from))), mat3_diagonal(vec3_splat(-1)));
}

bool pose_equal(WorldPose a, WorldPose b);
WorldPose pose_between(WorldPose a, WorldPose b, float share);
// `pose`, seen from `frame`.
Pose pose_within(WorldPose frame, WorldPose pose);

// `share` is the part of the step that has passed.
WorldPose surroundings_body_pose(const Surroundings *around, uint32_t body, float share);

Vec3 surroundings_wind(const Surroundings *around, float share);

// A sphere or a capsule, with both ends set.
ClothCollider collider_as_capsule(const ClothCollider *collider);

// Two frames of a cache, and the share of the way from one to the other, at the start of a step.
typedef struct CacheSample {
    const Vec3 *earlier, *later;
    float share;
} CacheSample;

CacheSample cache_sample(const PointCache *cache, uint32_t step, double rate);

static inline Vec3 cache_point(CacheSample sample, uint32_t point) {
    return vec3_lerp(sample.earlier[point], sample.later[point], sample.share);
}
