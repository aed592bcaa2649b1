// Spheres and capsules, which are a point or a segment with a radius: against each other and against polyhedra.
#include "sim/collision/narrow/pair_lanes.h"
#include "sim/collision/narrow/segment.h"
#include "sim/collision/narrow/shape_pair.h"

// Cores nearer than this share of the radii give no direction.
#define COINCIDENT_SHARE 1e-5F
// A point dropped onto a face is off it by less than this share of its coordinates.
#define FOOT_ROUNDING 1e-6F

WIDE_INLINE Segments cores(Wide4 orientations, Wide3 centers, Wide half_lengths) {
    Wide3 half = wide3_scale(wide_mat3_from_quat(orientations).y, half_lengths);
    return (Segments){wide3_sub(centers, half), wide3_add(half, half)};
}

// Any direction square to both cores parts them equally well.
static Vec3 part_coincident(const ShapePair *shapes) {
    if (shapes->first.geometry->half_length == 0 && shapes->second.geometry->half_length == 0)
        return (Vec3){0, 1, 0};
    const Solid *rod = shapes->first.geometry->half_length > 0 ? &shapes->first : &shapes->second;
    Vec3 square = vec3_cross(shapes->first.rotation.y, shapes->second.rotation.y);
    return vec3_length(square) > 1e-3F ? vec3_normalize_or(square, rod->rotation.x) : rod->rotation.x;
}

// For the few pairs that are more than one plain point. `normal` is zero if the cores meet.
static void finish_rounds(NarrowScratch *scratch, const NarrowPair *pair, Vec3 core, Vec3 normal,
                          float separation) {
    ShapePair shapes;
    shape_pair_start(&shapes, scratch, pair);
    if (vec3_is_zero(normal)) normal = part_coincident(&shapes);
    Vec3 first[2] = {solid_end(&shapes.first, -1), solid_end(&shapes.first, 1)};
    Vec3 second[2] = {solid_end(&shapes.second, -1), solid_end(&shapes.second, 1)};
    WIDE(feature_add_parallel)(scratch, first, pair->a->radius, second, pair->b->radius, &normal, pair->margin);
    float deepest = INFINITY;
    for (size_t i = 0; i < scratch->points.count; i++)
        deepest = float_min(deepest, scratch->points.items[i].separation);
    ManifoldPoint nearest = {vec3_add_scaled(core, normal, pair->a->radius), separation};
    shape_pair_add_witness(scratch, nearest, deepest, shapes.slop);
    WIDE(shape_pair_finish)(&shapes, &normal, separation);
}

uint32_t WIDE(collide_rounds)(NarrowScratch *scratch, PairBatch *batch) {
    PairLanes lanes;
    pair_lanes_load(&lanes, batch);
    Wide4 a = pair_lanes_sizes(lanes.a, offsetof(Geometry, radius)),
          b = pair_lanes_sizes(lanes.b, offsetof(Geometry, radius));
    Segments first = cores(lanes.orientation_a, WIDE3_ZERO, a.y),
             second = cores(lanes.orientation_b, lanes.offset, b.y);
    SegmentPoints nearest = segments_nearest(first, second);
    Wide distance = wide_sqrt(nearest.squared), radii = a.x + b.x, separations = distance - radii;
    WideMask near = wide_less_equal(separations, lanes.margin) & wide_first_lanes((int32_t)batch->count);
    Wide clearance = wide_keep(~near, separations);
    for (uint32_t lane = 0; lane < batch->count; lane++) batch->results[lane]->clearance = clearance[lane];
    if (!wide_any(near)) return 0;

    WideMask apart = wide_greater(distance, radii * COINCIDENT_SHARE);
    Wide3 normals = wide3_keep(apart, wide3_scale(nearest.gap, 1.0F / distance));
    Wide3 positions = wide3_add_scaled(nearest.on_first, normals, a.x),
          square = wide3_cross(first.way, second.way);
    WideMask parallel =
        wide_less(wide3_dot(square, square),
                  wide3_dot(first.way, first.way) * wide3_dot(second.way, second.way) * PARALLEL_SQUARED_SINE);
    // A motion can only miss if the normal turns a good deal in the course of it.
    Wide approach = -wide3_dot(lanes.motion, normals), travel = wide3_length(lanes.motion);
    WideMask may_miss =
        wide_greater(approach, wide_max(separations, WIDE_ZERO)) &
        wide_less(approach * approach * distance, (separations + lanes.slop) * travel * travel * 2);
    WideMask plain = apart & ~parallel & ~may_miss;
    ManifoldArray *manifolds = scratch->manifolds;
    if (!scratch_check(scratch, ARRAY_RESERVE(*manifolds, manifolds->count + LANES))) return 0;
    FOR_EACH_LANE(lane, near) {
        size_t before = manifolds->count;
        if (plain[lane])
            manifolds->items[manifolds->count++] =
                (Manifold){.points = {{wide3_lane(positions, lane), separations[lane]}},
                           .normal = wide3_lane(normals, lane),
                           .count = 1};
        else
            finish_rounds(scratch, batch->pairs[lane], wide3_lane(nearest.on_first, lane),
                          wide3_lane(normals, lane), separations[lane]);
        *batch->results[lane] = (NarrowResult){(uint32_t)before, (uint32_t)(manifolds->count - before), 0};
    }
    return 0;
}

// The nearest point of a core, the direction from it to a hull, and the distance; all in the hull's frame.
typedef struct CoreApproach {
    Vec3 core, normal;
    float distance;
    Memory kind;
    uint32_t index;
} CoreApproach;

static CoreApproach approach_edges(const Hull *hull, const Vec3 ends[2]) {
    Segments core = segments_splat(ends[0], ends[1]);
    Wide least = wide_splat(INFINITY), along = WIDE_ZERO;
    Wide3 gaps = WIDE3_ZERO;
    WideInt blocks = {0};
    for (uint32_t i = 0; i < geometry_blocks(hull->edge_count); i++) {
        SegmentPoints nearest =
            segments_nearest(core, segments_between(hull->edge_blocks[i].start, hull->edge_blocks[i].end));
        WideMask nearer = wide_less(nearest.squared, least);
        least = wide_min(nearest.squared, least);
        along = wide_select(nearer, nearest.along_first, along);
        blocks = wide_int_select(nearer, wide_int_splat((int32_t)i), blocks);
        gaps = wide3_select(nearer, nearest.gap, gaps);
    }
    float squared = wide_smallest(least), distance = sqrtf(squared);
    int lane = first_lane(wide_mask_bits(wide_equal(least, wide_splat(squared))));
    Vec3 normal = vec3_scale(wide3_lane(gaps, lane), distance > 0 ? 1 / distance : 0);
    uint32_t index = (uint32_t)(blocks[lane] * LANES + lane);
    return (CoreApproach){vec3_lerp(ends[0], ends[1], along[lane]), normal, distance, MEMORY_EDGES,
                          index < hull->edge_count ? index : hull->edge_count - 1};
}

// False if the core runs into the hull, so that neither a face nor an edge gives the answer.
static bool approach_hull(CoreApproach *approach, const Hull *hull, const Vec3 ends[2], Extreme face,
                          float tolerance) {
    Vec3 normal = vec3_negate(hull->faces[face.index].normal);
    Vec3 lower = vec3_dot(ends[0], normal) >= vec3_dot(ends[1], normal) ? ends[0] : ends[1];
    *approach = (CoreApproach){lower, normal, face.value, MEMORY_SECOND_FACE, face.index};
    if (face.value <= 0 && vec3_is_zero(vec3_sub(ends[0], ends[1]))) return true;
    // A foot that rounding left above its own face would be taken for one beside the hull.
    float room = float_max(tolerance / 64, FOOT_ROUNDING * (vec3_length(lower) + face.value));
    if (face.value > 0 && hull_contains(hull, vec3_add_scaled(lower, normal, face.value), room)) return true;
    *approach = approach_edges(hull, ends);
    if (face.value > 0) return approach->distance > 0;
    float core_top = float_max(vec3_dot(ends[0], approach->normal), vec3_dot(ends[1], approach->normal));
    return -hull_furthest_vertex(hull, vec3_negate(approach->normal)).value - core_top > approach->distance / 2;
}

void WIDE(collide_round_polyhedron)(ShapePair *shapes) {
    Solid *round = &shapes->first, *solid = &shapes->second;
    NarrowScratch *scratch = shapes->scratch;
    float radius = round->geometry->radius, reach = radius + shapes->margin;
    Vec3 ends[2] = {solid_local_point(solid, solid_end(round, -1)),
                    solid_local_point(solid, solid_end(round, 1))};
    solid_need_hull(solid, &scratch->boxes[1]);
    Extreme face = hull_highest_face(solid->hull, ends[0], ends[1]);
    if (face.value > reach) {
        shape_pair_remember_axis(
            shapes, mat3_apply(solid->rotation, vec3_negate(solid->hull->faces[face.index].normal)),
            face.value - radius);
        return;
    }
    CoreApproach approach;
    if (!approach_hull(&approach, solid->hull, ends, face, TOLERANCE_SHARE * shapes->slop)) {
        WIDE(collide_any_convex)(shapes);
        return;
    }
    bool on_edge = approach.kind == MEMORY_EDGES;
    shape_pair_remember(shapes, approach.kind, on_edge ? 0 : approach.index, on_edge ? approach.index : 0);
    if (approach.distance > reach) {
        shapes->clearance = approach.distance - radius;
        return;
    }
    Vec3 normal = mat3_apply(solid->rotation, approach.normal), back = vec3_negate(normal);
    ManifoldPoint nearest = {vec3_add_scaled(solid_point(solid, approach.core), normal, radius),
                             approach.distance - radius};
    float deepest = INFINITY;
    if (round->geometry->half_length > 0) {
        Feature core, facing;
        WIDE(feature_facing)(&core, round, &normal);
        WIDE(feature_facing)(&facing, solid, &back);
        deepest = WIDE(feature_clip)(scratch, &core, &facing, &normal, shapes->margin, shapes->slop);
    }
    shape_pair_add_witness(scratch, nearest, deepest, shapes->slop);
    WIDE(shape_pair_finish)(shapes, &normal, nearest.separation);
}
