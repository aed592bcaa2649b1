// Eight boxes, hulls, spheres or capsules in their places, one to a lane. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/hull_lanes.h"
#include "sim/collision/narrow/pair_lanes.h"

// A box is a stretched cube, and the core of a sphere or capsule a cube stretched to nothing but along Y.
typedef struct Shapes {
    const Hull *hulls[LANES];
    WideMat3 rotation;
    Wide3 position, scale;
    Wide radius, reach, thickness;
    WideMask is_hull;
} Shapes;

WIDE_INLINE void load_shapes(Shapes *shapes, const NarrowScratch *scratch, float *const geometries[LANES],
                             Wide4 orientation, Wide3 position) {
    Wide4 round = pair_lanes_sizes(geometries, offsetof(Geometry, kind)),
          half = pair_lanes_sizes(geometries, offsetof(Geometry, half_length)),
          sizes = pair_lanes_sizes(geometries, offsetof(Geometry, thickness) - 3 * sizeof(float));
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const Hull *own = ((const Geometry *)geometries[lane])->hull, *choices[] = {&scratch->cube, own};
        shapes->hulls[lane] = choices[own != NULL];
    }
    shapes->is_hull = wide_int_equal((WideInt)round.x, wide_int_splat(GEOMETRY_CONVEX));
    shapes->rotation = wide_mat3_from_quat(orientation);
    shapes->position = position;
    shapes->scale =
        wide3_select(shapes->is_hull, wide3_splat(vec3_splat(1)), (Wide3){half.y, half.z + half.x, half.w});
    shapes->radius = round.y;
    shapes->reach = sizes.z;
    shapes->thickness = sizes.w;
}

WIDE_INLINE Wide3 shapes_point(const Shapes *shapes, float *const vertices[LANES]) {
    Wide3 local = wide3_mul(wide3_from4(wide_load_rows(vertices, 0)), shapes->scale);
    return wide3_add(shapes->position, wide_mat3_apply(shapes->rotation, local));
}

// As shape_pair_slop.
WIDE_INLINE Wide shapes_slop(const Shapes *a, const Shapes *b, Wide slop) {
    return wide_max(wide_min(slop, wide_min(a->thickness, b->thickness) / THINNEST_SLOPS),
                    LEAST_SLOP_SHARE * wide_min(a->reach, b->reach));
}
