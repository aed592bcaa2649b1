// The depth of two overlapping cores, by the expanding polytope algorithm (van den Bergen 2001).
#include "sim/collision/distance_simplex.h"

// A search that runs out of points returns the best direction so far, whose depth is a little too great.
enum { MOST_POINTS = 96, MOST_FACES = 2 * MOST_POINTS };
#define RESOLUTION 1e-10 // of the polytope's size
#define CONVERGED 1e-6   // of the depth

typedef struct Face {
    DVec3 normal; // outwards
    double offset;
    uint8_t corners[3];
} Face;

typedef struct Polytope {
    const ConvexShape *a, *b;
    SimplexPoint points[MOST_POINTS];
    Face faces[MOST_FACES];
    uint32_t point_count, face_count;
    double resolution;
} Polytope;

static DVec3 unit(DVec3 a) { return dvec3_scale(a, 1 / dvec3_length(a)); }

// Any one point may lie at the origin, so the size is that of the furthest.
static void add_point(Polytope *polytope, SimplexPoint point) {
    double resolution = RESOLUTION * dvec3_length(point.at);
    if (resolution > polytope->resolution) polytope->resolution = resolution;
    polytope->points[polytope->point_count++] = point;
}

// A unit direction at right angles to the one, two or three points so far.
static DVec3 direction_off(const Polytope *polytope) {
    if (polytope->point_count == 1) return (DVec3){0, 1, 0};
    const SimplexPoint *points = polytope->points;
    DVec3 edge = unit(dvec3_sub(points[1].at, points[0].at));
    DVec3 other = fabs(edge.x) < 0.6 ? (DVec3){1, 0, 0} : (DVec3){0, 1, 0};
    return unit(dvec3_cross(edge, polytope->point_count == 3 ? dvec3_sub(points[2].at, points[0].at) : other));
}

// Adds points until there are four. False when the origin is on the boundary, facing `outwards`.
static bool complete_tetrahedron(Polytope *polytope, DVec3 *outwards) {
    while (polytope->point_count < 4) {
        *outwards = direction_off(polytope);
        SimplexPoint point = simplex_support(polytope->a, polytope->b, *outwards);
        double height = dvec3_dot(dvec3_sub(point.at, polytope->points[0].at), *outwards);
        if (height <= polytope->resolution + RESOLUTION * dvec3_length(point.at)) return false;
        add_point(polytope, point);
    }
    return true;
}

static bool add_face(Polytope *polytope, uint8_t p, uint8_t q, uint8_t r) {
    DVec3 corner = polytope->points[p].at;
    DVec3 normal =
        dvec3_cross(dvec3_sub(polytope->points[q].at, corner), dvec3_sub(polytope->points[r].at, corner));
    if (polytope->face_count == MOST_FACES || !(dvec3_dot(normal, normal) > 0)) return false;
    normal = unit(normal);
    polytope->faces[polytope->face_count++] = (Face){normal, dvec3_dot(normal, corner), {p, q, r}};
    return true;
}

static bool add_first_faces(Polytope *polytope) {
    const SimplexPoint *points = polytope->points;
    DVec3 normal = dvec3_cross(dvec3_sub(points[1].at, points[0].at), dvec3_sub(points[2].at, points[0].at));
    bool faces_fourth = dvec3_dot(normal, dvec3_sub(points[3].at, points[0].at)) > 0;
    uint8_t q = faces_fourth ? 2 : 1, r = faces_fourth ? 1 : 2;
    return add_face(polytope, 0, q, r) && add_face(polytope, q, 0, 3) && add_face(polytope, r, q, 3) &&
           add_face(polytope, 0, r, 3);
}

typedef struct Rim {
    uint8_t edges[3 * MOST_FACES][2];
    uint32_t count;
} Rim;

// An edge between two removed faces comes once each way, and cancels.
static void rim_toggle(Rim *rim, uint8_t from, uint8_t to) {
    uint32_t at = 0;
    while (at < rim->count && (rim->edges[at][0] != to || rim->edges[at][1] != from)) at++;
    if (at < rim->count) {
        rim->count--;
        from = rim->edges[rim->count][0];
        to = rim->edges[rim->count][1];
    } else {
        rim->count++;
    }
    rim->edges[at][0] = from;
    rim->edges[at][1] = to;
}

// Replaces the faces that the point sees with a fan to it.
static bool expand(Polytope *polytope, SimplexPoint point) {
    if (polytope->point_count == MOST_POINTS) return false;
    uint8_t apex = (uint8_t)polytope->point_count;
    add_point(polytope, point);
    Rim rim;
    rim.count = 0;
    for (uint32_t i = polytope->face_count; i-- > 0;) {
        Face face = polytope->faces[i];
        if (dvec3_dot(face.normal, point.at) - face.offset <= polytope->resolution / 1024) continue;
        for (int k = 0; k < 3; k++) rim_toggle(&rim, face.corners[k], face.corners[(k + 1) % 3]);
        polytope->faces[i] = polytope->faces[--polytope->face_count];
    }
    for (uint32_t i = 0; i < rim.count; i++)
        if (!add_face(polytope, rim.edges[i][0], rim.edges[i][1], apex)) return false;
    return rim.count > 0;
}

static Face nearest_face(const Polytope *polytope) {
    const Face *nearest = polytope->faces;
    for (uint32_t i = 1; i < polytope->face_count; i++)
        if (polytope->faces[i].offset < nearest->offset) nearest = &polytope->faces[i];
    return *nearest;
}

// A flat side is made of several faces, of which one lies under the origin.
static Simplex face_under_origin(const Polytope *polytope, Face chosen) {
    const SimplexPoint *points = polytope->points;
    Simplex best =
        simplex_of_triangle(points[chosen.corners[0]], points[chosen.corners[1]], points[chosen.corners[2]]);
    for (uint32_t i = 0; i < polytope->face_count && best.count < 3; i++) {
        const uint8_t *corners = polytope->faces[i].corners;
        if (dvec3_dot(polytope->faces[i].normal, chosen.normal) < 1 - CONVERGED) continue;
        Simplex other = simplex_of_triangle(points[corners[0]], points[corners[1]], points[corners[2]]);
        if (dvec3_length(other.nearest) < dvec3_length(best.nearest)) best = other;
    }
    return best;
}

static Separation search_depth(Polytope *polytope) {
    Face best = polytope->faces[0];
    double least = (double)INFINITY;
    for (bool more = true; more;) {
        Face face = nearest_face(polytope);
        SimplexPoint point = simplex_support(polytope->a, polytope->b, face.normal);
        double depth = dvec3_dot(point.at, face.normal);
        if (depth < least) {
            least = depth;
            best = face;
        }
        more = least - face.offset >
                   polytope->resolution + polytope->a->precision + polytope->b->precision + CONVERGED * least &&
               expand(polytope, point);
    }
    Simplex simplex = face_under_origin(polytope, best);
    return simplex_separation(polytope->a, polytope->b, &simplex, dvec3_scale(best.normal, -1), -least);
}

static Separation find_depth(const ConvexShape *a, const ConvexShape *b, const Simplex *simplex) {
    Polytope polytope;
    polytope.a = a;
    polytope.b = b;
    polytope.point_count = polytope.face_count = 0;
    polytope.resolution = 0;
    for (uint32_t i = 0; i < simplex->count; i++) add_point(&polytope, simplex->points[i]);
    DVec3 outwards = {0, 1, 0};
    if (complete_tetrahedron(&polytope, &outwards) && add_first_faces(&polytope))
        return search_depth(&polytope);
    double depth = dvec3_dot(simplex_support(a, b, outwards).at, outwards);
    return simplex_separation(a, b, simplex, dvec3_scale(outwards, -1), -depth);
}

Separation distance_signed(const ConvexShape *a, const ConvexShape *b) {
    Simplex simplex;
    if (!simplex_search(a, b, &simplex)) return find_depth(a, b, &simplex);
    // Where the cores all but touch, rounding can end the search on a direction that does not part them.
    Separation apart = simplex_apart(a, b, &simplex);
    double gap = distance_along(a, b, apart.normal);
    if (gap + a->radius + b->radius > 0) return apart;
    Separation touching = find_depth(a, b, &simplex);
    return touching.distance > gap ? touching : apart;
}
