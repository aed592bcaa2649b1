// Gilbert, Johnson and Keerthi's search (1988). A simplex is reduced by comparing its faces' distances, not by
// signs alone, so a flat or needle-like one gives a right answer too.
#include <assert.h>

#include "sim/collision/distance_simplex.h"

#include "sim/geometry/operations.h"

// Polytopes take a handful of rounds. Only a cylinder's curve takes dozens.
enum { MOST_ROUNDS = 100 };
#define CONVERGED 1e-11 // the share of the distance that may still be in doubt
#define TOUCHING 1e-12  // of the simplex's size: nearer than this, a direction is mostly rounding

ConvexShape distance_shape(const Geometry *geometry, DVec3 position, Quat orientation) {
    assert(geometry_is_convex(geometry));
    if (geometry->kind == GEOMETRY_SPHERE)
        return (ConvexShape){.points = {position}, .point_count = 1, .radius = (double)geometry->radius};
    DVec3 up = quat_rotate_far(orientation, (DVec3){0, 1, 0});
    if (geometry_is_round(geometry)) {
        DVec3 half = dvec3_scale(up, (double)geometry->half_length);
        return (ConvexShape){.points = {dvec3_sub(position, half), dvec3_add(position, half)},
                             .point_count = 2,
                             .radius = (double)geometry->radius};
    }
    DVec3 right = quat_rotate_far(orientation, (DVec3){1, 0, 0});
    return (ConvexShape){
        .geometry = geometry, .position = position, .axes = {right, up, dvec3_cross(right, up)}};
}

ConvexShape distance_triangle(DVec3 a, DVec3 b, DVec3 c) {
    return (ConvexShape){.points = {a, b, c}, .point_count = 3};
}

static DVec3 local_support(const Geometry *geometry, DVec3 direction) {
    const GeometryOperations *operations = geometry_operations(geometry);
    if (operations->precise_support) return operations->precise_support(geometry, direction);
    return dvec3_from(operations->support(geometry, vec3_from(direction)));
}

DVec3 distance_support(const ConvexShape *shape, DVec3 direction) {
    if (shape->geometry) {
        const DVec3 *axes = shape->axes;
        DVec3 local =
            local_support(shape->geometry, (DVec3){dvec3_dot(axes[0], direction), dvec3_dot(axes[1], direction),
                                                   dvec3_dot(axes[2], direction)});
        return dvec3_add(dvec3_add(shape->position, dvec3_scale(axes[0], local.x)),
                         dvec3_add(dvec3_scale(axes[1], local.y), dvec3_scale(axes[2], local.z)));
    }
    assert(shape->point_count > 0 && shape->point_count <= COUNT_OF(shape->points));
    DVec3 best = shape->points[0];
    for (uint32_t i = 1; i < shape->point_count; i++)
        if (dvec3_dot(dvec3_sub(shape->points[i], best), direction) > 0) best = shape->points[i];
    return best;
}

double distance_along(const ConvexShape *a, const ConvexShape *b, DVec3 axis) {
    return dvec3_dot(simplex_support(a, b, dvec3_scale(axis, -1)).at, axis) - a->radius - b->radius;
}

static double squared(DVec3 a) { return dvec3_dot(a, a); }

static Simplex simplex_of_point(SimplexPoint p) { return (Simplex){{p}, {1}, p.at, 1}; }

static Simplex simplex_of_edge(SimplexPoint p, SimplexPoint q) {
    DVec3 edge = dvec3_sub(q.at, p.at);
    double along = -dvec3_dot(p.at, edge), length = squared(edge);
    if (along <= 0) return simplex_of_point(p);
    if (along >= length) return simplex_of_point(q);
    // The cross products keep the direction square to a long edge that passes close to the origin.
    DVec3 nearest = dvec3_scale(dvec3_cross(dvec3_cross(edge, p.at), edge), 1 / length);
    return (Simplex){{p, q}, {1 - along / length, along / length}, nearest, 2};
}

static void keep_nearer(Simplex *best, Simplex other) {
    if (best->count == 0 || squared(other.nearest) < squared(best->nearest)) *best = other;
}

Simplex simplex_of_triangle(SimplexPoint p, SimplexPoint q, SimplexPoint r) {
    DVec3 pq = dvec3_sub(q.at, p.at), qr = dvec3_sub(r.at, q.at), rp = dvec3_sub(p.at, r.at);
    DVec3 normal = dvec3_cross(pq, qr);
    double of_p = dvec3_dot(dvec3_cross(q.at, qr), normal), of_q = dvec3_dot(dvec3_cross(r.at, rp), normal);
    double of_r = dvec3_dot(dvec3_cross(p.at, pq), normal), sum = of_p + of_q + of_r;
    bool flat = squared(normal) <= 1e-24 * squared(pq) * squared(qr);
    if (!flat && of_p > 0 && of_q > 0 && of_r > 0) {
        DVec3 nearest = dvec3_scale(normal, dvec3_dot(normal, p.at) / squared(normal));
        return (Simplex){{p, q, r}, {of_p / sum, of_q / sum, of_r / sum}, nearest, 3};
    }
    Simplex best = {0};
    if (flat || !(of_p > 0)) keep_nearer(&best, simplex_of_edge(q, r));
    if (flat || !(of_q > 0)) keep_nearer(&best, simplex_of_edge(r, p));
    if (flat || !(of_r > 0)) keep_nearer(&best, simplex_of_edge(p, q));
    return best;
}

// The newest point is past the old triangle on the origin's side, so only the three new faces can be nearer.
static Simplex simplex_of_tetrahedron(const SimplexPoint old[3], SimplexPoint newest) {
    Simplex best = {0};
    for (int i = 0; i < 3; i++) {
        SimplexPoint p = old[i], q = old[(i + 1) % 3];
        DVec3 normal = dvec3_cross(dvec3_sub(p.at, newest.at), dvec3_sub(q.at, newest.at));
        DVec3 to_fourth = dvec3_sub(old[(i + 2) % 3].at, newest.at);
        double fourth_side = dvec3_dot(normal, to_fourth), origin_side = -dvec3_dot(normal, newest.at);
        bool flat = fourth_side * fourth_side <= 1e-26 * squared(normal) * squared(to_fourth);
        if (flat || fourth_side * origin_side <= 0) keep_nearer(&best, simplex_of_triangle(p, q, newest));
    }
    return best.count ? best : (Simplex){{old[0], old[1], old[2], newest}, {1}, {0, 0, 0}, 4};
}

static Simplex simplex_with(const Simplex *simplex, SimplexPoint point) {
    if (simplex->count == 1) return simplex_of_edge(simplex->points[0], point);
    if (simplex->count == 2) return simplex_of_triangle(simplex->points[0], simplex->points[1], point);
    return simplex_of_tetrahedron(simplex->points, point);
}

static DVec3 some_point(const ConvexShape *shape) {
    return shape->geometry ? shape->position : shape->points[0];
}

bool simplex_search(const ConvexShape *a, const ConvexShape *b, Simplex *simplex) {
    *simplex = simplex_of_point(simplex_support(a, b, dvec3_sub(some_point(a), some_point(b))));
    double size = squared(simplex->nearest), precision = a->precision + b->precision;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double distance = squared(simplex->nearest);
        if (distance <= TOUCHING * TOUCHING * size) return false;
        SimplexPoint point = simplex_support(a, b, dvec3_scale(simplex->nearest, -1));
        double gain = distance - dvec3_dot(simplex->nearest, point.at);
        if (gain <= CONVERGED * distance) break;
        if (squared(point.at) > size) size = squared(point.at);
        if (gain * gain <= (1e-30 * size + precision * precision) * distance) break;
        Simplex next = simplex_with(simplex, point);
        // Along a very long edge a true gain can be too small to show, so only a loss ends the search.
        if (squared(next.nearest) > distance * (1 + CONVERGED)) break;
        *simplex = next;
    }
    return squared(simplex->nearest) > TOUCHING * TOUCHING * size;
}

Separation simplex_separation(const ConvexShape *a, const ConvexShape *b, const Simplex *simplex, DVec3 normal,
                              double core_distance) {
    DVec3 on_a = dvec3_scale(normal, a->radius);
    for (uint32_t i = 0; i < simplex->count; i++)
        on_a = dvec3_add(on_a, dvec3_scale(simplex->points[i].on_a, simplex->weights[i]));
    double distance = core_distance - a->radius - b->radius;
    return (Separation){distance, normal, on_a, dvec3_add(on_a, dvec3_scale(normal, distance))};
}

Separation distance_between(const ConvexShape *a, const ConvexShape *b, bool *cores_overlap) {
    Simplex simplex;
    *cores_overlap = !simplex_search(a, b, &simplex);
    if (*cores_overlap) return simplex_separation(a, b, &simplex, (DVec3){0, 1, 0}, 0);
    return simplex_apart(a, b, &simplex);
}
