// A convex shape in its place, and the questions that the pair tests ask of it. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/scratch.h"
#include "sim/math/wide_vector.h"

typedef struct Solid {
    const Geometry *geometry;
    const Hull *hull; // for a box or a convex, else NULL
    Mat3 rotation;
    Vec3 position;
} Solid;

// A vertex, face or edge, and how far along some direction it is.
typedef struct Extreme {
    float value;
    uint32_t index;
} Extreme;

// The largest of the values offered block by block; of equal ones, a fixed one.
typedef struct Largest {
    Wide values;
    WideInt indices;
} Largest;

WIDE_INLINE int first_lane(uint32_t bits) { return __builtin_ctz(bits | 1U << (LANES - 1)); }

// These run the statement after them for each lane that is set, in order.
#define FOR_EACH_BIT(lane, bits)                                                                               \
    for (uint32_t lane##_bits = (bits); lane##_bits; lane##_bits &= lane##_bits - 1)                           \
        for (int lane = __builtin_ctz(lane##_bits); lane >= 0; lane = -1)
#define FOR_EACH_LANE(lane, mask) FOR_EACH_BIT(lane, wide_mask_bits(mask))

WIDE_INLINE Largest largest_start(void) { return (Largest){wide_splat(-INFINITY), {0}}; }

WIDE_INLINE void largest_offer(Largest *largest, Wide values, uint32_t block) {
    WideInt indices = WIDE_LANE_NUMBERS + (int32_t)(block * LANES);
    largest->indices = wide_int_select(wide_greater(values, largest->values), indices, largest->indices);
    largest->values = wide_max(values, largest->values);
}

// A lane that repeats the last of `count` items counts as that item.
WIDE_INLINE Extreme largest_result(const Largest *largest, uint32_t count) {
    float value = wide_largest(largest->values);
    uint32_t index =
        (uint32_t)largest->indices[first_lane(wide_mask_bits(wide_equal(largest->values, wide_splat(value))))];
    return (Extreme){value, index < count ? index : count - 1};
}

// How far a point is above eight planes.
WIDE_INLINE Wide planes_height(const Wide4 *planes, Vec3 point) {
    return wide3_dot(wide3_from4(*planes), wide3_splat(point)) - planes->w;
}

WIDE_INLINE Extreme hull_furthest_vertex(const Hull *hull, Vec3 direction) {
    Largest largest = largest_start();
    for (uint32_t i = 0; i < geometry_blocks(hull->vertex_count); i++)
        largest_offer(&largest, wide3_dot(hull->vertex_blocks[i], wide3_splat(direction)), i);
    return largest_result(&largest, hull->vertex_count);
}

WIDE_INLINE float hull_extent(const Hull *hull, Vec3 direction) {
    Wide furthest = wide3_dot(hull->vertex_blocks[0], wide3_splat(direction));
    for (uint32_t i = 1; i < geometry_blocks(hull->vertex_count); i++)
        furthest = wide_max(furthest, wide3_dot(hull->vertex_blocks[i], wide3_splat(direction)));
    return wide_largest(furthest);
}

// The face whose plane a segment is furthest above.
WIDE_INLINE Extreme hull_highest_face(const Hull *hull, Vec3 start, Vec3 end) {
    Largest largest = largest_start();
    for (uint32_t i = 0; i < geometry_blocks(hull->face_count); i++)
        largest_offer(
            &largest,
            wide_min(planes_height(&hull->face_blocks[i], start), planes_height(&hull->face_blocks[i], end)),
            i);
    return largest_result(&largest, hull->face_count);
}

WIDE_INLINE bool hull_contains(const Hull *hull, Vec3 point, float tolerance) {
    WideMask outside = {0};
    for (uint32_t i = 0; i < geometry_blocks(hull->face_count); i++)
        outside |= wide_greater(planes_height(&hull->face_blocks[i], point), wide_splat(tolerance));
    return !wide_any(outside);
}

// The face at a vertex that looks most nearly along `direction`.
WIDE_INLINE uint32_t hull_facing_face(const Hull *hull, uint32_t vertex, Vec3 direction, float reach) {
    // More than merging faces can move a vertex from its plane.
    Wide below = wide_splat(-2e-4F * reach);
    Largest largest = largest_start();
    for (uint32_t i = 0; i < geometry_blocks(hull->face_count); i++) {
        const Wide4 *planes = &hull->face_blocks[i];
        WideMask elsewhere = wide_less(planes_height(planes, hull->vertices[vertex]), below);
        Wide facing = wide3_dot(wide3_from4(*planes), wide3_splat(direction));
        largest_offer(&largest, facing - wide_keep(elsewhere, wide_splat(2)), i);
    }
    return largest_result(&largest, hull->face_count).index;
}

WIDE_INLINE Vec3 solid_point(const Solid *solid, Vec3 local) {
    return vec3_add(solid->position, mat3_apply(solid->rotation, local));
}

WIDE_INLINE Vec3 solid_local_point(const Solid *solid, Vec3 point) {
    return mat3_apply_transposed(solid->rotation, vec3_sub(point, solid->position));
}

// The ends of a capsule's core, for a `side` of -1 and 1; a sphere's centre for either.
WIDE_INLINE Vec3 solid_end(const Solid *solid, float side) {
    return vec3_add_scaled(solid->position, solid->rotation.y, side * solid->geometry->half_length);
}

// The least dot product of the solid's points with each of eight directions, which need not be of unit length.
WIDE_INLINE Wide solid_lowest(const Solid *solid, Wide3 directions) {
    const Geometry *geometry = solid->geometry;
    Wide base = wide3_dot(directions, wide3_splat(solid->position));
    Wide3 local = wide_mat3_apply_transposed(wide_mat3_splat(solid->rotation), directions);
    if (geometry->kind == GEOMETRY_BOX)
        return base - wide3_dot(wide3_abs(local), wide3_splat(geometry->half_size));
    if (geometry->hull) {
        const Hull *hull = geometry->hull;
        Wide lowest = wide_splat(INFINITY);
        for (uint32_t i = 0; i < hull->vertex_count; i++)
            lowest = wide_min(lowest, wide3_dot(local, wide3_splat(hull->vertices[i])));
        return base + lowest;
    }
    base -= wide_abs(local.y) * geometry->half_length;
    if (geometry->kind == GEOMETRY_CYLINDER) local.y = WIDE_ZERO;
    return base - wide3_length(local) * geometry->radius;
}

// A block of the solid's face planes, in its place.
WIDE_INLINE Wide4 solid_planes(const Solid *solid, uint32_t block) {
    const Wide4 *local = &solid->hull->face_blocks[block];
    Wide3 normals = wide_mat3_apply(wide_mat3_splat(solid->rotation), wide3_from4(*local));
    return wide4_from3(normals, local->w + wide3_dot(normals, wide3_splat(solid->position)));
}

// The solid's greatest dot product with a direction.
WIDE_INLINE float solid_extent(const Solid *solid, Vec3 direction) {
    const Geometry *geometry = solid->geometry;
    Vec3 local = mat3_apply_transposed(solid->rotation, direction);
    float base = vec3_dot(solid->position, direction);
    if (geometry->kind == GEOMETRY_BOX) return base + vec3_dot(vec3_abs(local), geometry->half_size);
    if (geometry->kind != GEOMETRY_CONVEX) return base + vec3_dot(geometry_support(geometry, local), local);
    return base + hull_extent(geometry->hull, local);
}

// The gap between two solids' shadows on a unit axis from the first towards the second.
WIDE_INLINE float solid_gap(const Solid *first, const Solid *second, Vec3 axis) {
    return -solid_extent(second, vec3_negate(axis)) - solid_extent(first, axis);
}

// Gives a box its hull, in the scratch's first or second slot.
void WIDE(solid_stretch_box)(Solid *solid, BoxHull *box);

WIDE_INLINE void solid_place(Solid *solid, const Geometry *geometry, Quat orientation, Vec3 position) {
    solid->geometry = geometry;
    solid->hull = geometry->hull;
    solid->rotation = mat3_from_quat(orientation);
    solid->position = position;
}

WIDE_INLINE void solid_need_hull(Solid *solid, BoxHull *box) {
    if (solid->geometry->kind == GEOMETRY_BOX) WIDE(solid_stretch_box)(solid, box);
}
