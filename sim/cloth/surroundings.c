#include "sim/cloth/surroundings.h"

#include "sim/math/functions.h"

static bool quat_equal(Quat a, Quat b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }

bool pose_equal(WorldPose a, WorldPose b) {
    return a.position.x == b.position.x && a.position.y == b.position.y && a.position.z == b.position.z &&
           quat_equal(a.orientation, b.orientation);
}

WorldPose pose_between(WorldPose a, WorldPose b, float share) {
    if (share == 0) return a;
    if (share == 1) return b;
    a.position = dvec3_add(a.position, dvec3_scale(dvec3_sub(b.position, a.position), (double)share));
    if (!quat_equal(a.orientation, b.orientation))
        a.orientation = quat_slerp(a.orientation, b.orientation, share);
    return a;
}

Pose pose_within(WorldPose frame, WorldPose pose) {
    return (Pose){vec3_from(world_pose_unapply(frame, pose.position)),
                  quat_normalize(quat_mul(quat_inverse(frame.orientation), pose.orientation))};
}

WorldPose surroundings_body_pose(const Surroundings *around, uint32_t body, float share) {
    BodyView view = rigid_view(around->rigid, body);
    return pose_between(view.start, view.end, share);
}

Vec3 surroundings_wind(const Surroundings *around, float share) {
    Wind wind = around->wind;
    if (wind.gust_strength == 0 || wind.gust_period <= 0) return wind.velocity;
    double turns = ((double)around->step + (double)share) / around->scene->rate / (double)wind.gust_period;
    double swing = math_sine_cosine_degrees(360 * (turns - floor(turns))).sine;
    return vec3_scale(wind.velocity, 1 + wind.gust_strength * (float)swing);
}

CacheSample cache_sample(const PointCache *cache, uint32_t step, double rate) {
    if (cache->live) {
        const Vec3 *points = cache->points + (size_t)(step % LIVE_FRAMES) * cache->point_count;
        return (CacheSample){points, points, 0};
    }
    double frame = (double)step * cache->frames_per_second / rate, last = cache->frame_count - 1;
    if (frame > last) frame = last;
    const Vec3 *earlier = cache->points + (size_t)frame * cache->point_count;
    return (CacheSample){earlier, frame < last ? earlier + cache->point_count : earlier,
                         (float)(frame - floor(frame))};
}

ClothCollider collider_as_capsule(const ClothCollider *collider) {
    ClothCollider capsule = *collider;
    // A capsule whose one end holds the other is a sphere.
    if (capsule.kind == COLLIDER_SPHERE || fabsf(capsule.radii[1] - capsule.radii[0]) >=
                                               0.999F * vec3_distance(capsule.ends[0], capsule.ends[1])) {
        int larger = capsule.kind == COLLIDER_CAPSULE && capsule.radii[1] > capsule.radii[0];
        capsule.ends[!larger] = capsule.ends[larger];
        capsule.radii[!larger] = capsule.radii[larger];
    }
    return capsule;
}
