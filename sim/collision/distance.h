// The distance between two convex shapes, or the depth of their overlap, and the points that give it.
// It works in doubles, so that a small shape is as exact against a vast one as against its like.
#pragma once

#include "sim/geometry/geometry.h"

// All that lies within `radius` of a core: a box, cylinder or convex, or else the hull of up to four points.
typedef struct ConvexShape {
    const Geometry *geometry; // NULL for points
    DVec3 position, axes[3];  // the geometry's frame
    DVec3 points[4];
    uint32_t point_count;
    double radius;
    double precision; // a search may stop when its distance is within this of the true one
} ConvexShape;

// A sphere, capsule, box, cylinder or convex.
ConvexShape distance_shape(const Geometry *geometry, DVec3 position, Quat orientation);
ConvexShape distance_triangle(DVec3 a, DVec3 b, DVec3 c);
// The point of the core that lies furthest along `direction`.
DVec3 distance_support(const ConvexShape *shape, DVec3 direction);

typedef struct Separation {
    double distance;  // negative when they overlap
    DVec3 normal;     // unit, from a towards b
    DVec3 on_a, on_b; // on the two surfaces
} Separation;

// Where the cores overlap, this gives only a distance of 0 or less, with `cores_overlap` set.
Separation distance_between(const ConvexShape *a, const ConvexShape *b, bool *cores_overlap);
// Gives the depth then too, which costs several times more. It is never too shallow, and its points are rough
// where one cylinder is deep in another.
Separation distance_signed(const ConvexShape *a, const ConvexShape *b);
// As distance_signed, but quicker for cylinders. It finds their normal to about 1e-4 unless that is on a side,
// and may give any distance over `most` as a gap on its normal that is over that too.
Separation distance_within(ConvexShape a, ConvexShape b, double most);
// The gap between their shadows on a unit axis from a towards b: never more than the signed distance.
double distance_along(const ConvexShape *a, const ConvexShape *b, DVec3 axis);
