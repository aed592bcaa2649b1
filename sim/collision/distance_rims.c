// Two cylinders that meet with a rim. Their distance is the greatest gap between their shadows on a unit n,
//   gap = w . n,   w = offset - sum of (end half axis + radius u),
// where u is the unit part of n across a cylinder's axis, and `end` the sign of n along it. Newton's method
// finds that in a few rounds: w is the gradient, and the Hessian is -gap - sum of radius t t' / |n across|, t =
// axis x u.
#include "sim/collision/distance_rims.h"

enum { MOST_ROUNDS = 8, NO_SIDE = 2 };
#define LAST_TURN 1e-7    // radians
#define LARGEST_TURN 0.5  // in one round
#define LEAST_ACROSS 1e-3 // a normal nearer to an axis is on a cap, where u has no direction
// Of the thinner's thickness: from a deeper overlap there may be a far better way out.
#define DEEPEST_SHARE 0.05

typedef struct RimSearch {
    const ConvexShape *shapes[2];
    DVec3 offset;
    double radius[2], half[2];
    double least; // no answer has a smaller gap: it is too deep, or another normal has this one

    DVec3 normal, between, across[2], tangent[2]; // n, w, u and t
    double ends[2], bend[2], gap;                 // the second is radius / |n across|
} RimSearch;

static DVec3 axis_of(const RimSearch *search, int which) { return search->shapes[which]->axes[1]; }

static DVec3 without(DVec3 vector, DVec3 axis) {
    return dvec3_sub(vector, dvec3_scale(axis, dvec3_dot(vector, axis)));
}

static bool accept(RimSearch *search, DVec3 on_a, Separation *found) {
    if (search->gap < search->least - search->shapes[0]->precision) return false;
    on_a = dvec3_add(search->shapes[0]->position, on_a);
    *found = (Separation){search->gap, search->normal, on_a,
                          dvec3_add(on_a, dvec3_scale(search->normal, search->gap))};
    return true;
}

static DVec3 rim_point(const RimSearch *search, int which) {
    return dvec3_add(dvec3_scale(axis_of(search, which), search->ends[which] * search->half[which]),
                     dvec3_scale(search->across[which], search->radius[which]));
}

// Whether the other's nearest point is over this one's cap, and no nearer to its rim than it is deep.
static bool meet_on_cap(RimSearch *search, int which, Separation *found) {
    DVec3 axis = axis_of(search, which);
    const ConvexShape *other = search->shapes[!which];
    search->normal = dvec3_scale(axis, dvec3_dot(axis, search->offset) < 0 ? -1 : 1);
    DVec3 point = distance_support(other, dvec3_scale(search->normal, which ? 1 : -1)),
          from_cap = dvec3_sub(point, search->shapes[which]->position);
    search->gap = dvec3_dot(from_cap, search->normal) * (which ? -1 : 1) - search->half[which];
    search->least = fmax(search->least, search->gap);
    DVec3 on_a = dvec3_sub(dvec3_sub(point, search->shapes[0]->position),
                           dvec3_scale(search->normal, which ? 0 : search->gap));
    return dvec3_length(without(from_cap, axis)) - fmin(search->gap, 0) <= search->radius[which] &&
           accept(search, on_a, found);
}

// Where the normal is on a side, that cylinder has no end and the other's follows the normal.
static bool measure(RimSearch *search, DVec3 way, int side) {
    if (side != NO_SIDE) way = without(way, axis_of(search, side));
    double length = dvec3_length(way);
    if (length < LEAST_ACROSS) return false;
    search->normal = dvec3_scale(way, 1 / length);
    search->between = search->offset;
    for (int i = 0; i < 2; i++) {
        DVec3 axis = axis_of(search, i), across = without(search->normal, axis);
        double sine = dvec3_length(across);
        if (sine < LEAST_ACROSS) return false;
        if (side != NO_SIDE) search->ends[i] = i == side ? 0 : dvec3_dot(axis, search->normal) < 0 ? -1 : 1;
        search->across[i] = dvec3_scale(across, 1 / sine);
        search->tangent[i] = dvec3_cross(axis, search->across[i]);
        search->bend[i] = search->radius[i] / sine;
        search->between = dvec3_sub(search->between, rim_point(search, i));
    }
    search->gap = dvec3_dot(search->between, search->normal);
    return true;
}

// Newton's step: about the side's axis, or else in the plane across the normal. False where the gap is not
// concave.
static bool find_turn(const RimSearch *search, int side, DVec3 *turn) {
    int first = side == NO_SIDE ? 0 : side;
    DVec3 x = search->tangent[first], y = dvec3_cross(search->normal, x), other = search->tangent[!first];
    double bend = search->bend[!first], along_x = dvec3_dot(other, x), along_y = dvec3_dot(other, y);
    double xx = search->gap + search->bend[first] + bend * along_x * along_x, xy = bend * along_x * along_y,
           yy = search->gap + bend * along_y * along_y, slope_x = dvec3_dot(search->between, x),
           slope_y = dvec3_dot(search->between, y), determinant = xx * yy - xy * xy;
    if (xx <= 0 || (side == NO_SIDE && determinant <= 0)) return false;
    *turn = side != NO_SIDE ? dvec3_scale(x, slope_x / xx)
                            : dvec3_add(dvec3_scale(x, (yy * slope_x - xy * slope_y) / determinant),
                                        dvec3_scale(y, (xx * slope_y - xy * slope_x) / determinant));
    return true;
}

static bool climb(RimSearch *search, DVec3 way, int side) {
    DVec3 turn;
    for (int round = 0; round < MOST_ROUNDS && measure(search, way, side) && find_turn(search, side, &turn);
         round++) {
        double angle = dvec3_length(turn);
        if (angle < LAST_TURN) return true;
        way = dvec3_add(search->normal, dvec3_scale(turn, fmin(1, LARGEST_TURN / angle)));
    }
    return false;
}

// A side is met between its ends, and no nearer to one than the overlap is deep. Beyond them its rim is met.
// Two rims that overlap can have several ways out, and the nearest to the guess need not be the shortest.
static bool meet_from_side(RimSearch *search, DVec3 way, int side, Separation *found) {
    if (!climb(search, way, side)) return false;
    search->least = fmax(search->least, search->gap);
    double along = dvec3_dot(search->between, axis_of(search, side));
    if (fabs(along) - fmin(search->gap, 0) <= search->half[side])
        return accept(
            search, dvec3_add(rim_point(search, 0), dvec3_scale(axis_of(search, 0), side ? 0 : along)), found);
    search->ends[side] = along < 0 ? -1 : 1;
    if (fabs(along) <= search->half[side] || !climb(search, search->normal, NO_SIDE) || search->gap < 0)
        return false;
    for (int i = 0; i < 2; i++)
        if (search->ends[i] * dvec3_dot(axis_of(search, i), search->normal) < 0) return false;
    return accept(search, rim_point(search, 0), found);
}

bool distance_of_rims(const ConvexShape *a, const ConvexShape *b, Separation *found) {
    RimSearch search = {.shapes = {a, b},
                        .offset = dvec3_sub(b->position, a->position),
                        .radius = {(double)a->geometry->radius, (double)b->geometry->radius},
                        .half = {(double)a->geometry->half_length, (double)b->geometry->half_length}};
    search.least = fmax(found->distance,
                        -DEEPEST_SHARE * (double)float_min(a->geometry->thickness, b->geometry->thickness));
    DVec3 guess = found->normal;
    return meet_on_cap(&search, 0, found) || meet_on_cap(&search, 1, found) ||
           meet_from_side(&search, guess, 0, found) || meet_from_side(&search, guess, 1, found);
}
