// Vectors, rotations, matrices and boxes, one at a time. Every operation gives the same bits on every target.
#pragma once

#include "sim/base/dialect.h"

typedef struct Vec3 {
    float x, y, z;
} Vec3;
typedef struct Quat {
    float x, y, z, w;
} Quat;
// The three columns.
typedef struct Mat3 {
    Vec3 x, y, z;
} Mat3;
// A frame inside a nearby frame.
typedef struct Pose {
    Vec3 position;
    Quat orientation;
} Pose;
// A box along the axes.
typedef struct Bounds {
    Vec3 low, high;
} Bounds;

#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})
#define BOUNDS_EMPTY ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline uint32_t count_min(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t count_max(uint32_t a, uint32_t b) { return a > b ? a : b; }

// fminf and fmaxf treat signed zeros differently on x86 and Arm; these do not.
static inline float float_min(float a, float b) {
    float least = a < b ? a : b;
#ifdef DEVICE
    // For a constant 0, NVIDIA's compiler takes an instruction that prefers a negative zero.
    if (least == 0 && b == 0) return b;
#endif
    return least;
}
static inline float float_max(float a, float b) { return a > b ? a : b; }
static inline float float_clamp(float value, float low, float high) {
    return float_min(float_max(value, low), high);
}

static inline Vec3 vec3_splat(float s) { return (Vec3){s, s, s}; }
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) { return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Vec3 vec3_scale(Vec3 a, float s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline Vec3 vec3_negate(Vec3 a) { return (Vec3){-a.x, -a.y, -a.z}; }
static inline Vec3 vec3_abs(Vec3 a) { return (Vec3){fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float s) { return vec3_add(a, vec3_scale(b, s)); }
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, float t) { return vec3_add_scaled(a, vec3_sub(b, a), t); }
static inline float vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float vec3_length_squared(Vec3 a) { return vec3_dot(a, a); }
static inline float vec3_length(Vec3 a) { return sqrtf(vec3_dot(a, a)); }
static inline float vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline float vec3_component(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline float vec3_smallest(Vec3 a) { return float_min(a.x, float_min(a.y, a.z)); }
static inline float vec3_largest(Vec3 a) { return float_max(a.x, float_max(a.y, a.z)); }
static inline bool vec3_is_zero(Vec3 a) { return a.x == 0 && a.y == 0 && a.z == 0; }

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z)};
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The direction of `a`, or `fallback` when it has none.
static inline Vec3 vec3_normalize_or(Vec3 a, Vec3 fallback) {
    float length = vec3_length(a);
    return length > 1e-18F ? vec3_scale(a, 1 / length) : fallback;
}

// A unit vector at right angles to a unit vector.
static inline Vec3 vec3_perpendicular(Vec3 a) {
    Vec3 across = fabsf(a.x) > 0.6F ? (Vec3){a.y, -a.x, 0} : (Vec3){0, a.z, -a.y};
    return vec3_scale(across, 1 / vec3_length(across));
}

static inline Vec3 quat_vector(Quat q) { return (Vec3){q.x, q.y, q.z}; }
static inline Quat quat_inverse(Quat q) { return (Quat){-q.x, -q.y, -q.z, q.w}; }
static inline Quat quat_scale(Quat q, float s) { return (Quat){q.x * s, q.y * s, q.z * s, q.w * s}; }
static inline float quat_dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline Quat quat_normalize(Quat q) { return quat_scale(q, 1 / sqrtf(quat_dot(q, q))); }

// Turns by b, then by a.
static inline Quat quat_mul(Quat a, Quat b) {
    return (Quat){
        a.w * b.x + b.w * a.x + (a.y * b.z - a.z * b.y), a.w * b.y + b.w * a.y + (a.z * b.x - a.x * b.z),
        a.w * b.z + b.w * a.z + (a.x * b.y - a.y * b.x), a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v) { return quat_rotate(quat_inverse(q), v); }

static inline Mat3 mat3_from_quat(Quat q) {
    float x = q.x + q.x, y = q.y + q.y, z = q.z + q.z;
    return (Mat3){{1 - (q.y * y + q.z * z), q.x * y + q.w * z, q.x * z - q.w * y},
                  {q.x * y - q.w * z, 1 - (q.x * x + q.z * z), q.y * z + q.w * x},
                  {q.x * z + q.w * y, q.y * z - q.w * x, 1 - (q.x * x + q.y * y)}};
}

static inline Mat3 mat3_abs(Mat3 m) { return (Mat3){vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)}; }
static inline Mat3 mat3_diagonal(Vec3 d) { return (Mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }

static inline Mat3 mat3_transpose(Mat3 m) {
    return (Mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline Vec3 mat3_apply(Mat3 m, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline Vec3 mat3_apply_transposed(Mat3 m, Vec3 v) {
    return (Vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline Mat3 mat3_mul(Mat3 a, Mat3 b) {
    return (Mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline Mat3 mat3_add(Mat3 a, Mat3 b) {
    return (Mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

static inline Mat3 mat3_scale(Mat3 m, float s) {
    return (Mat3){vec3_scale(m.x, s), vec3_scale(m.y, s), vec3_scale(m.z, s)};
}

// A tensor given in a turned frame, seen from outside: R T R'.
static inline Mat3 mat3_rotate_tensor(Mat3 rotation, Mat3 tensor) {
    return mat3_mul(mat3_mul(rotation, tensor), mat3_transpose(rotation));
}

static inline Vec3 pose_apply(Pose pose, Vec3 point) {
    return vec3_add(pose.position, quat_rotate(pose.orientation, point));
}

static inline Bounds bounds_join(Bounds a, Bounds b) {
    return (Bounds){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline Bounds bounds_include(Bounds a, Vec3 point) { return bounds_join(a, (Bounds){point, point}); }

static inline Bounds bounds_grow(Bounds a, float by) {
    return (Bounds){vec3_sub(a.low, vec3_splat(by)), vec3_add(a.high, vec3_splat(by))};
}

// Boxes that only touch overlap.
static inline bool bounds_overlap(Bounds a, Bounds b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline bool bounds_contain(Bounds outer, Bounds inner) {
    return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && outer.low.z <= inner.low.z &&
           inner.high.x <= outer.high.x && inner.high.y <= outer.high.y && inner.high.z <= outer.high.z;
}

// Around a box that has been turned about the origin and then shifted.
static inline Bounds bounds_moved(Bounds box, Mat3 rotation, Vec3 shift) {
    Vec3 center = vec3_add(shift, mat3_apply(rotation, vec3_lerp(box.low, box.high, 0.5F)));
    Vec3 reach = mat3_apply(mat3_abs(rotation), vec3_scale(vec3_sub(box.high, box.low), 0.5F));
    return (Bounds){vec3_sub(center, reach), vec3_add(center, reach)};
}

// Not every device has doubles.
#ifndef DEVICE

// A place in the world, or the way from one to another.
typedef struct DVec3 {
    double x, y, z;
} DVec3;
// A frame in the world.
typedef struct WorldPose {
    DVec3 position;
    Quat orientation;
} WorldPose;

static inline double double_min(double a, double b) { return a < b ? a : b; }
static inline double double_max(double a, double b) { return a > b ? a : b; }

static inline bool dvec3_equal(DVec3 a, DVec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
static inline DVec3 dvec3_from(Vec3 a) { return (DVec3){(double)a.x, (double)a.y, (double)a.z}; }
static inline Vec3 vec3_from(DVec3 a) { return (Vec3){(float)a.x, (float)a.y, (float)a.z}; }
static inline DVec3 dvec3_add(DVec3 a, DVec3 b) { return (DVec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline DVec3 dvec3_sub(DVec3 a, DVec3 b) { return (DVec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline DVec3 dvec3_scale(DVec3 a, double s) { return (DVec3){a.x * s, a.y * s, a.z * s}; }
static inline double dvec3_dot(DVec3 a, DVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double dvec3_length(DVec3 a) { return sqrt(dvec3_dot(a, a)); }
static inline DVec3 dvec3_offset(DVec3 a, Vec3 by) { return dvec3_add(a, dvec3_from(by)); }
// a - b, for places that are near each other.
static inline Vec3 dvec3_difference(DVec3 a, DVec3 b) { return vec3_from(dvec3_sub(a, b)); }

static inline DVec3 dvec3_cross(DVec3 a, DVec3 b) {
    return (DVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// For a long vector, whose end must not move with rounding.
static inline DVec3 quat_rotate_far(Quat q, DVec3 v) {
    DVec3 axis = dvec3_from(quat_vector(q));
    double w = (double)q.w;
    DVec3 twice = dvec3_scale(dvec3_cross(axis, v), 2 / (dvec3_dot(axis, axis) + w * w));
    return dvec3_add(dvec3_add(v, dvec3_scale(twice, w)), dvec3_cross(axis, twice));
}

static inline DVec3 world_pose_apply(WorldPose pose, Vec3 point) {
    return dvec3_offset(pose.position, quat_rotate(pose.orientation, point));
}

static inline DVec3 world_pose_unapply(WorldPose pose, DVec3 point) {
    return quat_rotate_far(quat_inverse(pose.orientation), dvec3_sub(point, pose.position));
}

static inline WorldPose world_pose_mul(WorldPose outer, Pose inner) {
    return (WorldPose){world_pose_apply(outer, inner.position), quat_mul(outer.orientation, inner.orientation)};
}

// A box given about `origin`, in world coordinates. It is widened by more than rounding can take away.
static inline Bounds bounds_at(DVec3 origin, Bounds local) {
    Vec3 low = vec3_from(dvec3_offset(origin, local.low)), high = vec3_from(dvec3_offset(origin, local.high));
    return (Bounds){vec3_add_scaled(low, vec3_abs(low), -0x1p-22F),
                    vec3_add_scaled(high, vec3_abs(high), 0x1p-22F)};
}

#endif
