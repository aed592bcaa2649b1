// Finds the nearest features of two polyhedra, eight pairs at a time, by Gilbert, Johnson and Keerthi's search
// in floats. The shapes are first moved a little apart, so that it serves for a shallow overlap too. What it
// finds is only a guess, which resume_wide.c proves or leaves to the full test.
#include "sim/collision/narrow/shape_lanes.h"

enum { MOST_ROUNDS = 16 };
// The shapes are moved apart by this many slops, and a round that gains less than this many is the last.
#define PARTING_SLOPS (2 * DEEP_SLOPS)
#define LEAST_GAIN (TOLERANCE_SHARE / 2)
// Of two faces that make a corner, one is within this cosine of no direction between them: half their angle's.
#define HALF_CORNER_COSINE 0.742F

// A vertex of the second shape less one of the first.
typedef struct Difference {
    Wide3 at;
    WideInt vertices[2];
} Difference;

// Three differences, of which some may be the same, and their point that is nearest to the origin.
typedef struct SimplexLanes {
    Difference points[3];
    Wide3 nearest;
    Wide squared;
} SimplexLanes;

WIDE_INLINE Wide3 vertices_of(const Shapes *shapes, WideInt indices) {
    float *rows[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = (float *)&shapes->hulls[lane]->vertices[indices[lane]];
    return shapes_point(shapes, rows);
}

// The difference that is lowest along `way`, in the lanes of `open`.
WIDE_INLINE Difference support(const Shapes shapes[2], Wide3 way, WideMask open) {
    Wide3 first = wide3_mul(wide_mat3_apply_transposed(shapes[0].rotation, way), shapes[0].scale),
          second =
              wide3_mul(wide_mat3_apply_transposed(shapes[1].rotation, wide3_negate(way)), shapes[1].scale);
    Difference found;
    found.vertices[0] = hulls_furthest_vertex(shapes[0].hulls, first, open).indices;
    found.vertices[1] = hulls_furthest_vertex(shapes[1].hulls, second, open).indices;
    found.at =
        wide3_sub(vertices_of(&shapes[1], found.vertices[1]), vertices_of(&shapes[0], found.vertices[0]));
    return found;
}

WIDE_INLINE Difference difference_select(WideMask mask, Difference yes, Difference no) {
    return (Difference){wide3_select(mask, yes.at, no.at),
                        {wide_int_select(mask, yes.vertices[0], no.vertices[0]),
                         wide_int_select(mask, yes.vertices[1], no.vertices[1])}};
}

// The nearest of the faces and edges that a new point makes with a simplex: which old points it has, as bits.
typedef struct Nearest {
    Wide3 at;
    Wide squared;
    WideInt kept;
} Nearest;

WIDE_INLINE void offer(Nearest *best, WideMask valid, Wide3 at, WideInt kept) {
    Wide squared = wide3_dot(at, at);
    WideMask better = valid & wide_less(squared, best->squared);
    *best = (Nearest){wide3_select(better, at, best->at), wide_select(better, squared, best->squared),
                      wide_int_select(better, kept, best->kept)};
}

// Returns where the new point has brought the simplex nearer.
WIDE_INLINE WideMask advance(SimplexLanes *simplex, Difference point, WideMask open) {
    Nearest best = {simplex->nearest, simplex->squared, {0}};
    Wide3 ways[3];
    Wide toward[3], lengths[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        ways[i] = wide3_sub(simplex->points[i].at, point.at);
        toward[i] = -wide3_dot(ways[i], point.at);
        lengths[i] = wide3_dot(ways[i], ways[i]);
        Wide along = wide_clamp(toward[i] * wide_inverse_or_zero(lengths[i]), WIDE_ZERO, wide_splat(1));
        offer(&best, open, wide3_add_scaled(point.at, ways[i], along),
              wide_greater(along, WIDE_ZERO) & wide_int_splat(1 << i));
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        // The foot of the origin is point + (s ways[i] + t ways[k]) / area, where the area is squared.
        int k = (i + 1) % 3;
        Wide3 normal = wide3_cross(ways[i], ways[k]);
        Wide shared = wide3_dot(ways[i], ways[k]), area = wide3_dot(normal, normal);
        Wide s = wide_fnma(toward[k], shared, toward[i] * lengths[k]),
             t = wide_fnma(toward[i], shared, toward[k] * lengths[i]);
        WideMask inside = wide_greater(wide_min(wide_min(s, t), area - s - t), WIDE_ZERO) &
                          wide_greater(area, 1e-8F * lengths[i] * lengths[k]);
        offer(&best, open & inside, wide3_scale(normal, wide3_dot(normal, point.at) / area),
              wide_int_splat(1 << i | 1 << k));
    }
    WideMask nearer = wide_less(best.squared, simplex->squared), has[3];
    for (int i = 0; i < 3; i++) has[i] = ~nearer | -(best.kept >> i & 1);
    for (int i = 0; i < 3; i++) simplex->points[i] = difference_select(has[i], simplex->points[i], point);
    simplex->nearest = best.at;
    simplex->squared = best.squared;
    return nearer;
}

// The edge between the vertices that a shape has in a simplex, or any at the only one. NO_INDEX if they span a
// face.
static uint32_t find_edge(const Hull *hull, uint32_t a, uint32_t b, uint32_t c) {
    if (a != b && b != c && c != a) return NO_INDEX;
    uint32_t other = a == b ? c : b, found = a == other ? hull->spokes[hull->spoke_starts[a]] : NO_INDEX;
    for (uint32_t i = hull->spoke_starts[a]; i < hull->spoke_starts[a + 1]; i++) {
        const HullEdge *edge = &hull->edges[hull->spokes[i]];
        found = (edge->start ^ edge->end ^ a) == other ? hull->spokes[i] : found;
    }
    return found;
}

// The faces in a block that three points are clear of.
WIDE_INLINE WideMask clear_faces(const Shapes *shapes, int lane, uint32_t block, const Wide3 points[3],
                                 float slop) {
    Wide4 planes = shapes->hulls[lane]->face_blocks[block];
    if (!shapes->is_hull[lane])
        planes.w = wide3_dot(wide3_abs(wide3_from4(planes)), wide3_splat(wide3_lane(shapes->scale, lane)));
    Wide lowest = wide_min(wide_min(planes_height(&planes, wide3_lane(points[0], lane)),
                                    planes_height(&planes, wide3_lane(points[1], lane))),
                           planes_height(&planes, wide3_lane(points[2], lane)));
    return wide_greater(lowest, wide_splat(-slop));
}

// Whether a shape may have the other beyond a corner, which is for the full test to say: the other's vertices
// in the simplex are clear of two faces that make one. They and `outwards` are in the shape's frame.
WIDE_INLINE bool may_be_corner(const Shapes *shapes, int lane, const Wide3 others[3], Vec3 outwards,
                               float slop) {
    const Wide4 *planes = shapes->hulls[lane]->face_blocks;
    uint32_t blocks = geometry_blocks(shapes->hulls[lane]->face_count);
    WideMask found = {0};
    // A face that they are clear of has their middle clear of it too, which rules out nearly all.
    Vec3 middle = vec3_scale(vec3_add(vec3_add(wide3_lane(others[0], lane), wide3_lane(others[1], lane)),
                                      wide3_lane(others[2], lane)),
                             1.0F / 3);
    Wide lowest = wide_splat(shapes->is_hull[lane] ? -2 * slop : -INFINITY);
    for (uint32_t i = 0; i < blocks; i++) {
        WideMask far =
            wide_less(wide3_dot(wide3_from4(planes[i]), wide3_splat(outwards)), wide_splat(HALF_CORNER_COSINE));
        if (!wide_any(far & wide_greater(planes_height(&planes[i], middle), lowest))) continue;
        FOR_EACH_LANE(face, far & clear_faces(shapes, lane, i, others, slop)) {
            Wide3 normal = wide3_splat(wide3_lane(wide3_from4(planes[i]), face));
            for (uint32_t k = 0; k < blocks; k++)
                found |= clear_faces(shapes, lane, k, others, slop) &
                         wide_less(wide3_dot(wide3_from4(planes[k]), normal), wide_splat(CORNER_COSINE));
            if (wide_any(found)) return true;
        }
    }
    return false;
}

// Has each pair remember the features of its simplex. Returns those that may meet at a corner.
static uint32_t remember_features(const PairBatch *batch, const Shapes shapes[2], const SimplexLanes *simplex,
                                  Wide slop) {
    const Difference *points = simplex->points;
    Wide3 normal = wide3_scale(simplex->nearest, wide_inverse_or_zero(wide_sqrt(simplex->squared))),
          outwards[2], others[2][3];
    for (int side = 0; side < 2; side++) {
        const Shapes *own = &shapes[side];
        outwards[side] = wide_mat3_apply_transposed(own->rotation, side ? wide3_negate(normal) : normal);
        for (int i = 0; i < 3; i++)
            others[side][i] = wide_mat3_apply_transposed(
                own->rotation,
                wide3_sub(vertices_of(&shapes[!side], points[i].vertices[!side]), own->position));
    }
    uint32_t corners = 0;
    for (int lane = 0; lane < (int)batch->count; lane++) {
        uint32_t *words = batch->pairs[lane]->cache->words;
        for (int side = 0; side < 2; side++) {
            words[side] =
                find_edge(shapes[side].hulls[lane], (uint32_t)points[0].vertices[side][lane],
                          (uint32_t)points[1].vertices[side][lane], (uint32_t)points[2].vertices[side][lane]);
            corners |= (uint32_t)may_be_corner(&shapes[side], lane, others[side],
                                               wide3_lane(outwards[side], lane), slop[lane])
                       << lane;
        }
        words[2] = 0;
        words[3] = words[1] == NO_INDEX   ? MEMORY_SECOND_FACE
                   : words[0] == NO_INDEX ? MEMORY_FIRST_FACE
                                          : MEMORY_EDGES;
        if (words[3] == MEMORY_EDGES) continue;
        int side = words[3] == MEMORY_SECOND_FACE;
        words[0] = hull_facing_face(shapes[side].hulls[lane], (uint32_t)points[0].vertices[side][lane],
                                    wide3_lane(outwards[side], lane),
                                    shapes[side].is_hull[lane] ? shapes[side].reach[lane] : 1);
        words[1] = 0;
    }
    return corners;
}

uint32_t WIDE(find_features)(NarrowScratch *scratch, PairBatch *batch) {
    PairLanes lanes;
    Shapes shapes[2];
    pair_lanes_load(&lanes, batch);
    load_shapes(&shapes[0], scratch, lanes.a, lanes.orientation_a, WIDE3_ZERO);
    load_shapes(&shapes[1], scratch, lanes.b, lanes.orientation_b, lanes.offset);
    Wide slop = shapes_slop(&shapes[0], &shapes[1], lanes.slop);
    shapes[1].position = wide3_add_scaled(lanes.offset, batch->axes, PARTING_SLOPS * slop);
    WideMask open = wide_first_lanes((int32_t)batch->count);
    Difference first = support(shapes, batch->axes, open);
    SimplexLanes simplex = {{first, first, first}, first.at, wide3_dot(first.at, first.at)};
    for (int round = 0; round < MOST_ROUNDS && wide_any(open); round++) {
        Difference next = support(shapes, simplex.nearest, open);
        open &= wide_greater(simplex.squared - wide3_dot(next.at, simplex.nearest),
                             LEAST_GAIN * slop * wide_sqrt(simplex.squared));
        if (wide_any(open)) open = advance(&simplex, next, open);
    }
    shapes[1].position = lanes.offset;
    return remember_features(batch, shapes, &simplex, slop);
}
