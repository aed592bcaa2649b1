// The nearest points of a point and a triangle, of two edges, and of a point and a solid.
#pragma once

#include "sim/cloth/contact/rows_wide.h"
#include "sim/cloth/crossing.h"

// Two edges count as parallel, and their ends bear the contact, below this squared sine and while the shorter
// departs from the other's direction by less than this many metres.
#define PARALLEL_SINE_SQUARED 0.002F
#define PARALLEL_OFFSET 8e-4F

// Any direction that no usual plane contains.
#define PARTING_WAY ((Vec3){0.31F, 0.83F, 0.47F})

// The way from the second side to the first is the sum of the corners times the weights.
typedef struct Nearest {
    Wide weights[4];
    Wide3 normal; // along that way
    Wide distance;
    Wide share; // of the force: it fades for edges that become parallel
} Nearest;

WIDE_INLINE Wide3 without_part_along(Wide3 vector, Wide3 line, WideMask lanes) {
    return wide3_sub_scaled(vector, line,
                            wide_keep(lanes, wide3_dot(vector, line) / (wide3_dot(line, line) + CLOTH_TINY)));
}

WIDE_INLINE WideMask is_within_unit(Wide share) {
    return wide_greater(share, WIDE_ZERO) & wide_less(share, wide_splat(1));
}

WIDE_INLINE void set_way(Nearest *nearest, Wide3 way) {
    nearest->distance = wide_sqrt(wide3_dot(way, way) + CLOTH_TINY);
    nearest->normal = wide3_scale(way, 1.0F / nearest->distance);
}

// `vast` is for an obstacle, which may be so large that rounding along it would tilt the normal. A point that
// lies in its face counts as in front. With `nodes`, one that lies in a face of cloth gets a side by their
// order: so cloths that start in one plane part in one direction.
WIDE_INLINE Nearest nearest_of_point(const Wide3 corners[4], const WideCorners *nodes, bool vast) {
    Wide3 a = wide3_sub(corners[2], corners[1]), b = wide3_sub(corners[3], corners[1]);
    Wide3 p = wide3_sub(corners[0], corners[1]), face = wide3_cross(a, b), across = wide3_cross(p, face);
    Wide squared = wide3_dot(face, face), inverse = 1.0F / (squared + CLOTH_TINY);
    Wide u = -wide3_dot(across, b) * inverse, v = wide3_dot(across, a) * inverse;
    WideMask inside = wide_greater_equal(wide_min(wide_min(u, v), 1.0F - u - v), WIDE_ZERO) &
                      wide_greater(squared, wide_splat(CLOTH_TINY));
    // Outside, it is the nearest of the points on the three sides.
    Wide3 c = wide3_sub(b, a), q = wide3_sub(p, a);
    Wide on_a = wide_unit_clamp(wide3_dot(p, a) / (wide3_dot(a, a) + CLOTH_TINY));
    Wide on_b = wide_unit_clamp(wide3_dot(p, b) / (wide3_dot(b, b) + CLOTH_TINY));
    Wide on_c = wide_unit_clamp(wide3_dot(q, c) / (wide3_dot(c, c) + CLOTH_TINY));
    Wide3 from_a = wide3_sub_scaled(p, a, on_a), from_b = wide3_sub_scaled(p, b, on_b),
          from_c = wide3_sub_scaled(q, c, on_c);
    Wide far_a = wide3_dot(from_a, from_a), far_b = wide3_dot(from_b, from_b);
    WideMask is_b = wide_less(far_b, far_a),
             is_c = wide_less(wide3_dot(from_c, from_c), wide_min(far_a, far_b));
    Wide3 way = wide3_select(is_c, from_c, wide3_select(is_b, from_b, from_a));
    if (vast)
        way = without_part_along(way, wide3_select(is_c, c, wide3_select(is_b, b, a)),
                                 is_within_unit(wide_select(is_c, on_c, wide_select(is_b, on_b, on_a))));
    u = wide_select(inside, u, wide_select(is_c, 1.0F - on_c, wide_keep(~is_b, on_a)));
    v = wide_select(inside, v, wide_select(is_c, on_c, wide_keep(is_b, on_b)));
    Wide height = wide3_dot(p, face);
    WideMask in_face = inside & wide_less(height * height, squared * (CLOTH_TOUCHING * CLOTH_TOUCHING));
    if ((vast || nodes) && wide_any(in_face)) {
        Wide touching = CLOTH_TOUCHING * wide_sqrt(squared);
        if (!vast)
            touching = wide_negate_where(
                wide_int_less(wide_node_numbers(nodes->of[0]), wide_node_numbers(nodes->of[1])) ^
                    wide_less(wide3_dot(face, wide3_splat(PARTING_WAY)), WIDE_ZERO),
                touching);
        height = wide_select(in_face, touching, height);
    }
    Nearest nearest = {.weights = {wide_splat(1), u + v - 1.0F, -u, -v}, .share = wide_splat(1)};
    set_way(&nearest, wide3_select(inside, wide3_scale(face, height * inverse), way));
    return nearest;
}

WIDE_INLINE Nearest nearest_of_edges(const Wide3 corners[4], bool vast) {
    Wide3 a = wide3_sub(corners[1], corners[0]), b = wide3_sub(corners[3], corners[2]);
    Wide3 p = wide3_sub(corners[0], corners[2]), across = wide3_cross(a, b);
    Wide per_a = 1.0F / (wide3_dot(a, a) + CLOTH_TINY), per_b = 1.0F / (wide3_dot(b, b) + CLOTH_TINY);
    Wide squared = wide3_dot(across, across), both = wide3_dot(a, b);
    Wide s = wide_unit_clamp(wide3_dot(wide3_cross(b, p), across) / (squared + CLOTH_TINY));
    Wide t = wide_unit_clamp(wide_fma(both, s, wide3_dot(b, p)) * per_b);
    s = wide_unit_clamp(wide_fma(both, t, -wide3_dot(a, p)) * per_a);
    Wide3 way = wide3_sub_scaled(wide3_add_scaled(p, a, s), b, t);
    Wide askew = wide_max(per_a * per_b * (1 / PARALLEL_SINE_SQUARED),
                          wide_min(per_a, per_b) * (1 / (PARALLEL_OFFSET * PARALLEL_OFFSET)));
    Nearest nearest = {.weights = {1.0F - s, s, t - 1.0F, -t},
                       .share = wide_min(squared * askew, wide_splat(1))};
    set_way(&nearest, vast ? without_part_along(way, b, is_within_unit(t)) : way);
    return nearest;
}

WIDE_INLINE Nearest nearest_of_nodes(const Wide3 corners[4], const WideCorners *nodes, PairKind kind) {
    bool vast = kind >= PAIR_OBSTACLE_POINT;
    return pair_is_of_edges(kind) ? nearest_of_edges(corners, vast) : nearest_of_point(corners, nodes, vast);
}

WIDE_INLINE Nearest nearest_of(const Wide3 corners[4], PairKind kind) {
    return nearest_of_nodes(corners, NULL, kind);
}

// `fourth` may be NULL.
WIDE_INLINE void gather_corners(GLOBAL const Row *rows, WideCorners nodes, Wide3 corners[4], Wide fourth[4]) {
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) {
        Wide4 row = rows_gather(rows, nodes.of[k]);
        corners[k] = wide3_from4(row);
        if (fourth) fourth[k] = row.w;
    }
}

WIDE_INLINE Wide3 weighted_sum(const Wide3 corners[4], const Wide weights[4]) {
    Wide3 sum = wide3_scale(corners[0], weights[0]);
    EACH_OF_FEW
    for (int k = 1; k < 4; k++) sum = wide3_add_scaled(sum, corners[k], weights[k]);
    return sum;
}

// Of a number that each corner has, such as a radius.
WIDE_INLINE Wide weighted_size(const Wide sizes[4], const Wide weights[4]) {
    Wide sum = WIDE_ZERO;
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) sum = wide_fma(sizes[k], wide_abs(weights[k]), sum);
    return sum;
}

// The gap between the sides' shadows on a line: never more than their distance.
WIDE_INLINE Wide separation_along(const Wide3 corners[4], Wide3 normal, bool edges) {
    Wide second = wide3_dot(wide3_sub(corners[1], corners[0]), normal);
    Wide rest = wide_max(wide3_dot(wide3_sub(corners[2], corners[0]), normal),
                         wide3_dot(wide3_sub(corners[3], corners[0]), normal));
    if (edges) return wide_min(second, WIDE_ZERO) - rest;
    return -wide_max(second, rest);
}

// The distance of a round solid or a cylinder, from a point's height along its axis and its way from that.
WIDE_INLINE Wide distance_of_turned(GLOBAL const ContactObstacle *solid, Wide height, Wide3 radial,
                                    Wide3 *normal) {
    Wide3 axis = wide3_splat(solid->axis), aside = wide3_splat(vec3_perpendicular(solid->axis));
    Wide out = wide3_length(radial), length = wide_splat(solid->length);
    radial =
        wide3_select(wide_greater(out, wide_splat(CLOTH_TOUCHING)), wide3_scale(radial, 1.0F / out), aside);
    Wide up, side, distance;
    if (solid->solid == SOLID_ROUND) {
        // The ball that is nearest, of those that a tapered capsule is swept by.
        float lean = solid->taper / sqrtf(1 - solid->taper * solid->taper);
        Wide along = wide_clamp(wide_fma(out, wide_splat(lean), height), WIDE_ZERO, length);
        up = height - along;
        side = out + CLOTH_TOUCHING * CLOTH_TOUCHING;
        Wide core = wide_sqrt(wide_fma(up, up, side * side));
        up /= core;
        side /= core;
        distance = core - wide_fma(along, wide_splat(solid->taper), wide_splat(solid->radius));
    } else {
        WideMask lower = wide_less(height + height, length);
        Wide past_end = wide_select(lower, -height, height - length), past_side = out - solid->radius;
        WideMask rim = wide_greater(wide_min(past_end, past_side), wide_splat(1e-9F)),
                 end = wide_greater(past_end, past_side);
        distance = wide_select(rim, wide_sqrt(wide_fma(past_end, past_end, past_side * past_side)),
                               wide_max(past_end, past_side));
        up = wide_negate_where(lower, wide_select(rim, past_end / distance, wide_keep(end, wide_splat(1))));
        side = wide_select(rim, past_side / distance, wide_keep(~end, wide_splat(1)));
    }
    *normal = wide3_add_scaled(wide3_scale(radial, side), axis, up);
    return distance;
}

// Negative inside. Beyond a polyhedron's edge it is that of the further face, and so a little short. The solid
// is as it is now, or as it was `before` the stride.
WIDE_INLINE Wide distance_of_solid(const ContactSpace *space, GLOBAL const ContactObstacle *solid, bool before,
                                   Wide3 point, Wide3 *normal) {
    GLOBAL const MoverPose *mover = &space->poses.items[solid->mover];
    GLOBAL const Placement *pose = before ? &mover->before : &mover->now;
    bool moves = mover->moves;
    if (moves)
        point = wide_mat3_apply_transposed(wide_mat3_splat(pose->rotation),
                                           wide3_sub(point, wide3_splat(pose->position)));
    Wide distance = wide_splat(-INFINITY);
    *normal = WIDE3_ZERO;
    if (solid->solid == SOLID_PLANES) {
        for (uint32_t i = solid->planes.begin; i < solid->planes.end; i++) {
            Wide3 face = wide3_splat(row_vector(space->planes.items[i]));
            Wide height = wide3_dot(point, face) - space->planes.items[i][3];
            *normal = wide3_select(wide_greater(height, distance), face, *normal);
            distance = wide_max(height, distance);
        }
    } else {
        Wide3 arm = wide3_sub(point, wide3_splat(solid->base)), axis = wide3_splat(solid->axis);
        Wide height = wide3_dot(arm, axis);
        distance = distance_of_turned(solid, height, wide3_sub_scaled(arm, axis, height), normal);
    }
    if (moves) *normal = wide_mat3_apply(wide_mat3_splat(pose->rotation), *normal);
    return distance;
}

WIDE_INLINE Wide3 pose_velocities(GLOBAL const MoverPose *mover, Wide3 points) {
    return wide3_add_cross(wide3_splat(mover->velocity), wide3_splat(row_vector(mover->spin)),
                           wide3_sub(points, wide3_splat(mover->now.position)));
}

// Whether an obstacle is a solid, and may be within `margin` of the chunk's box in this many seconds.
WIDE_INLINE bool solid_is_near_box(const ContactSpace *space, GLOBAL const ContactChunk *chunk,
                                   GLOBAL const ContactObstacle *solid, float margin, float seconds) {
    if (solid->solid == SOLID_NONE) return false;
    GLOBAL const MoverPose *mover = &space->poses.items[solid->mover];
    Vec3 middle = vec3_lerp(chunk->box.low, chunk->box.high, 0.5F);
    float radius = vec3_distance(middle, chunk->box.high);
    float speed = vec3_length(vec3_max(vec3_abs(chunk->speeds.low), vec3_abs(chunk->speeds.high))) +
                  vec3_length(pose_velocity_at(mover, middle)) + vec3_length(row_vector(mover->spin)) * radius;
    Wide3 normal;
    return WIDE_LANE(distance_of_solid(space, solid, false, wide3_splat(middle), &normal), 0) <
           radius + margin + 2 * speed * seconds;
}

WIDE_INLINE bool solid_is_near(const ContactSpace *space, GLOBAL const ContactChunk *chunk, uint32_t index,
                               float margin, float seconds) {
    return space_meets(space, chunk, index) &&
           solid_is_near_box(space, chunk, &space->obstacles.items[index], margin, seconds);
}

static inline bool node_starts_inside(const ContactSpace *space, GLOBAL const ContactObstacle *solid,
                                      uint32_t node) {
    Wide3 normal, place = wide3_splat(row_vector(space->nodes.start[node]));
    return solid->solid != SOLID_NONE &&
           WIDE_LANE(distance_of_solid(space, solid, true, place, &normal), 0) < 0;
}

// Whether an obstacle gives way to a pair because of its pins: if it carries pins itself, if a pin is inside
// it, or if the contact is right at a pin and cannot stop it. `share` is the weight of the held corners.
static inline bool pin_prevails(const ContactSpace *space, const uint32_t corners[4], uint32_t index,
                                float share) {
    const Nodes *nodes = &space->nodes;
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[index];
    GLOBAL const MoverPose *mover = &space->poses.items[obstacle->mover];
    for (int k = 0; k < 4; k++) {
        if (space->tangled && (nodes->marks[corners[k]] & NODE_PIERCED)) return true;
        if (!(nodes->marks[corners[k]] & NODE_HELD)) continue;
        if (share > CONTACT_PINNED_SHARE &&
            !space_obstacle_terms(space, nodes->owner[corners[k]], index)->yields)
            return true;
        if (!obstacle->fixed && (mover->near_pins || node_starts_inside(space, obstacle, corners[k])))
            return true;
    }
    return false;
}

WIDE_INLINE bool pair_is_pinned(const ContactSpace *space, const uint32_t corners[4], const Wide weights[4],
                                int lane) {
    GLOBAL const uint8_t *marks = space->nodes.marks;
    if (!((marks[corners[0]] | marks[corners[1]] | marks[corners[2]] | marks[corners[3]]) & NODE_HELD))
        return false;
    float share = 0;
    for (int k = 0; k < 4; k++) share += marks[corners[k]] & NODE_HELD ? fabsf(WIDE_LANE(weights[k], lane)) : 0;
    return pin_prevails(space, corners, pair_obstacle(&space->nodes, corners), share);
}

WIDE_INLINE bool vertex_is_pinned(const ContactSpace *space, uint32_t node, uint32_t solid) {
    const uint32_t corners[] = {node, node, node, node};
    return (space->nodes.marks[node] & NODE_HELD) && pin_prevails(space, corners, solid, 1);
}
