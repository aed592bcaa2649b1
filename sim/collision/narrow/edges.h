// Finds where an edge crosses the edges of a hull. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/segment.h"
#include "sim/collision/narrow/solid.h"

// Edges whose normals' arcs cross on the sphere of directions, which are the only ones that can touch
// (Gregorius 2013): the direction square to both, out of the hull, and the gap along it.
typedef struct Crossings {
    WideMask found;
    Wide3 normal;
    Wide gap;
} Crossings;

// Takes eight edges of a hull and a line in its frame. The caller tests the line's own arc.
WIDE_INLINE Crossings edges_cross_line(const HullEdgeBlock *edges, Segments line) {
    // Edges nearer to parallel than this give no direction; a face then serves as well.
    const float squared_sine = 1e-7F;
    Wide left = wide3_dot(edges->left, line.way), right = wide3_dot(edges->right, line.way);
    Wide3 normal = wide3_add_scaled(wide3_scale(edges->left, wide_abs(right)), edges->right, wide_abs(left));
    Wide squared = wide3_dot(normal, normal);
    WideMask found = wide_less_equal(left * right, WIDE_ZERO) &
                     wide_greater(squared, wide3_dot(line.way, line.way) * squared_sine);
    normal = wide3_scale(normal, 1.0F / wide_sqrt(squared));
    return (Crossings){found, normal, wide3_dot(normal, wide3_sub(line.start, edges->start))};
}

// The nearest points of two edges.
typedef struct EdgeWitness {
    Vec3 position, gap; // on the first, and from there to the second
    Vec3 square;        // their cross product
    bool crossing;      // neither point is an end
} EdgeWitness;

WIDE_INLINE EdgeWitness edges_witness(Vec3 start, Vec3 end, Vec3 other_start, Vec3 other_end) {
    Segments first = segments_splat(start, end), second = segments_splat(other_start, other_end);
    SegmentPoints nearest = segments_nearest(first, second);
    float s = nearest.along_first[0], t = nearest.along_second[0];
    return (EdgeWitness){wide3_lane(nearest.on_first, 0), wide3_lane(nearest.gap, 0),
                         wide3_lane(wide3_cross(first.way, second.way), 0), s * (1 - s) * t * (1 - t) > 0};
}
