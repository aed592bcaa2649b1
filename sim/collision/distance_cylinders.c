// A search closes in on a curve slowly. But a cylinder's side is that of the capsule around it, whose core is a
// line.
#include "sim/collision/distance_rims.h"

// Of a radius, or of the size that the distance of interest suggests. A normal's error goes with its root.
#define PRECISION_SHARE 1e-8
#define SIZE_IN_DISTANCES 16
#define SHALLOW_SHARE 0.02 // of a cylinder's thickness: no other way out can be much better
#define SQUARE_SINE 1e-7   // a normal that leans less towards an end is on the side

static bool is_cylinder(const ConvexShape *shape) {
    return shape->geometry && shape->geometry->kind == GEOMETRY_CYLINDER;
}

static ConvexShape capsule_around(const ConvexShape *shape) {
    if (!is_cylinder(shape)) return *shape;
    DVec3 half = dvec3_scale(shape->axes[1], (double)shape->geometry->half_length);
    return (ConvexShape){.points = {dvec3_sub(shape->position, half), dvec3_add(shape->position, half)},
                         .point_count = 2,
                         .radius = (double)shape->geometry->radius};
}

// Whether what was found for the capsule around a shape holds for the shape. An overlap that is nearer to an
// end than it is deep may have a better way out there.
static bool holds_for(const ConvexShape *shape, const Separation *found, DVec3 point) {
    return !is_cylinder(shape) || (fabs(dvec3_dot(found->normal, shape->axes[1])) < SQUARE_SINE &&
                                   fabs(dvec3_dot(dvec3_sub(point, shape->position), shape->axes[1])) -
                                           found->distance * (found->distance < 0) <=
                                       (double)shape->geometry->half_length);
}

// Whether a cylinder's furthest point along the normal is over a flat part of the other shape, as that of one
// which lies on a floor is. A ball that touches it there from inside is then as far from the other. That part
// has to reach as far up the side as the overlap is deep, or the way out is over its edge.
static bool meets_with_rim(const ConvexShape *cylinder, const ConvexShape *other, double sign,
                           Separation *found) {
    double radius = (double)cylinder->geometry->thickness;
    if (found->distance < -SHALLOW_SHARE * radius) return false;
    DVec3 toward = dvec3_scale(found->normal, sign), point = distance_support(cylinder, toward);
    DVec3 inwards = dvec3_scale(
        cylinder->axes[1], dvec3_dot(dvec3_sub(point, cylinder->position), cylinder->axes[1]) > 0 ? -1 : 1);
    inwards = dvec3_sub(inwards, dvec3_scale(toward, dvec3_dot(inwards, toward)));
    DVec3 center = dvec3_sub(dvec3_sub(point, dvec3_scale(toward, radius)),
                             dvec3_scale(inwards, fmin(found->distance, 0)));
    ConvexShape ball = {.points = {center}, .point_count = 1, .radius = radius};
    bool cores_overlap;
    if (distance_between(&ball, other, &cores_overlap).distance > found->distance + cylinder->precision ||
        cores_overlap)
        return false;
    found->on_a = sign > 0 ? point : dvec3_sub(point, dvec3_scale(found->normal, found->distance));
    found->on_b = dvec3_add(found->on_a, dvec3_scale(found->normal, found->distance));
    return true;
}

Separation distance_within(ConvexShape a, ConvexShape b, double most) {
    if (is_cylinder(&a))
        a.precision = PRECISION_SHARE * fmin((double)a.geometry->radius, SIZE_IN_DISTANCES * most);
    if (is_cylinder(&b))
        b.precision = PRECISION_SHARE * fmin((double)b.geometry->radius, SIZE_IN_DISTANCES * most);
    if (!is_cylinder(&a) && !is_cylinder(&b)) return distance_signed(&a, &b);
    ConvexShape around_a = capsule_around(&a), around_b = capsule_around(&b);
    bool cores_overlap;
    Separation found = distance_between(&around_a, &around_b, &cores_overlap);
    if (cores_overlap) return distance_signed(&a, &b);
    if (holds_for(&a, &found, found.on_a) && holds_for(&b, &found, found.on_b)) return found;
    found.distance = distance_along(&a, &b, found.normal);
    bool settled = found.distance > most || (!is_cylinder(&b) && meets_with_rim(&a, &b, 1, &found)) ||
                   (!is_cylinder(&a) && meets_with_rim(&b, &a, -1, &found)) ||
                   (is_cylinder(&a) && is_cylinder(&b) && distance_of_rims(&a, &b, &found));
    return settled ? found : distance_signed(&a, &b);
}
