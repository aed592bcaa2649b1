// With the chord c from one frame to the next, T seconds apart, Hermite's cubic is
//     p(s) = p0 + s c + s (1 - s) (m + (1 - 2 s) d),    m = (v0 - v1) T / 2,    d = (v0 + v1) T / 2 - c.
// It serves for a place and for a turn alike. d is 0 for a parabola, and small beside m for an arc.
#include "formats/drawing/blend.h"

#include "sim/math/functions.h"

// The weight of m in a misfit, so that a point at rest wins over one on a parabola.
#define CURVE_WEIGHT 0.1F
// A move in one step of this many times what the speeds at both ends allow is a teleport.
#define TELEPORT_RATIO 4

bool blend_list_anchors(AnchorArray *anchors, const Scene *scene) {
    for (size_t i = 0; i < scene->joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[i];
        for (int end = 0; end < 2; end++) {
            uint32_t body = joint->bodies[end];
            if (body == NO_INDEX || body < scene->static_count) continue;
            DVec3 place = end && joint->kind == JOINT_DISTANCE ? joint->distance.end : joint->frame.position;
            Anchor anchor = {body, vec3_from(world_pose_unapply(scene->bodies.items[body].pose, place))};
            if (!ARRAY_PUSH(*anchors, anchor)) return false;
        }
    }
    return true;
}

// Rounding leaves an orientation a little off unit length, and a very coarse one may leave nothing of it.
static Quat orientation_of(const BodyState *body) {
    Quat q = body->pose.orientation;
    return isnormal(quat_dot(q, q)) ? quat_normalize(q) : QUAT_IDENTITY;
}

Vec3 blend_point_velocity(const BodyState *body, Vec3 center, Vec3 point) {
    Vec3 arm = quat_rotate(orientation_of(body), vec3_sub(point, center));
    return vec3_add(body->velocity, vec3_cross(body->angular_velocity, arm));
}

typedef struct Cubic {
    Vec3 m, d;
    bool jumps;
} Cubic;

static Cubic cubic_of(Blend blend, Vec3 chord, Vec3 first, Vec3 second) {
    float half = blend.seconds / 2, reach = (vec3_length(first) + vec3_length(second)) * blend.seconds;
    return (Cubic){vec3_scale(vec3_sub(first, second), half),
                   vec3_sub(vec3_scale(vec3_add(first, second), half), chord),
                   blend.one_step && vec3_length(chord) > TELEPORT_RATIO * reach};
}

// How far it bows out from the chord. An impact makes d large, and the cubic would then swing past the line of
// either velocity, into the floor. It stays between them while 3 |d| <= |m|, so it is cut back to that.
static Vec3 bow(Cubic cubic, float s) {
    float m = vec3_length(cubic.m), d = vec3_length(cubic.d);
    if (!(m > d && isfinite(m))) return (Vec3){0};
    if (3 * d > m) {
        cubic.m = vec3_scale(cubic.m, 1.5F * (m - d) / m);
        cubic.d = vec3_scale(cubic.d, 0.5F * (m - d) / d);
    }
    return vec3_scale(vec3_add_scaled(cubic.m, cubic.d, 1 - 2 * s), s * (1 - s));
}

static DVec3 place_of(const BodyState *body, Vec3 point) {
    return dvec3_offset(body->pose.position, quat_rotate(orientation_of(body), point));
}

static Cubic path_of(Blend blend, Vec3 point) {
    return cubic_of(blend, dvec3_difference(place_of(blend.to, point), place_of(blend.from, point)),
                    blend_point_velocity(blend.from, blend.center, point),
                    blend_point_velocity(blend.to, blend.center, point));
}

float blend_misfit(Blend blend, Vec3 point) {
    Cubic path = path_of(blend, point);
    return vec3_length(path.d) + CURVE_WEIGHT * vec3_length(path.m);
}

// The poses alone cannot tell a turn of more than half a circle from its opposite. So a fast body is first
// turned by its mean spin, and what is then missing is spread over the interval.
static Quat turn_between(Blend blend, float share) {
    const float fast = (float)(MATH_PI / 2);
    Vec3 first = blend.from->angular_velocity, second = blend.to->angular_velocity;
    Quat from = orientation_of(blend.from), whole = quat_mul(orientation_of(blend.to), quat_inverse(from));
    Vec3 spun = vec3_scale(vec3_add(first, second), blend.seconds / 2);
    if (!isnormal(vec3_length(spun)) || vec3_length(spun) < fast) spun = (Vec3){0};
    Quat missing = quat_mul(quat_inverse(quat_from_rotation_vector(spun)), whole);
    Vec3 rest = quat_to_rotation_vector(missing);
    Cubic cubic = cubic_of(blend, vec3_add(spun, rest), first, second);
    if (cubic.jumps) return from;
    const Vec3 turns[] = {vec3_scale(rest, share), vec3_scale(spun, share), bow(cubic, share)};
    for (size_t i = 0; i < COUNT_OF(turns); i++) from = quat_mul(quat_from_rotation_vector(turns[i]), from);
    return quat_normalize(from);
}

BodyState blend_body(Blend blend, Vec3 pivot, double share) {
    BodyState body = share < 1 ? *blend.from : *blend.to;
    body.pose.orientation = orientation_of(&body);
    if (share <= 0 || share >= 1) return body;
    body.pose.orientation = turn_between(blend, (float)share);
    Cubic path = path_of(blend, pivot);
    DVec3 start = place_of(blend.from, pivot), chord = dvec3_sub(place_of(blend.to, pivot), start);
    body.pose.position =
        dvec3_offset(dvec3_add(start, dvec3_scale(chord, path.jumps ? 0 : share)),
                     vec3_sub(bow(path, (float)share), quat_rotate(body.pose.orientation, pivot)));
    body.velocity = vec3_lerp(blend.from->velocity, blend.to->velocity, (float)share);
    body.angular_velocity = vec3_lerp(blend.from->angular_velocity, blend.to->angular_velocity, (float)share);
    return body;
}
