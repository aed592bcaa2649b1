// Times of impact between any two kinds, as those of their convex pieces. All is along the world's axes, about
// the first shape's centre.
#include "sim/collision/cast_advance.h"
#include "sim/collision/cast_surface.h"
#include "sim/math/functions.h"

// Two triangles that cross are never deep in each other, so a closed mesh's are given a point this many depths
// inside it.
#define BACKING_DEPTHS 3

// A moving shape with its pose at the start, about its own centre.
typedef struct Side {
    const Geometry *geometry;
    WorldPose pose;
    Motion motion;
} Side;

typedef struct Impact {
    ImpactSearch search;
    Isa isa;
    Mover mover; // against the triangles of `surface`
    const Side *surface;
    DVec3 hint; // an axis that parted the last pieces
} Impact;

WorldPose cast_pose_at(const MovingShape *shape, float fraction) {
    Quat turn = quat_from_rotation_vector(vec3_scale(shape->turn, fraction));
    DVec3 arm = quat_rotate_far(turn, dvec3_sub(shape->start.pose.position, shape->center));
    DVec3 center = dvec3_add(shape->center, dvec3_scale(dvec3_from(shape->travel), (double)fraction));
    return (WorldPose){dvec3_add(center, arm), quat_normalize(quat_mul(turn, shape->start.pose.orientation))};
}

static Side side_of(const MovingShape *shape, DVec3 origin) {
    DVec3 turn = dvec3_from(shape->turn);
    double angle = dvec3_length(turn);
    return (Side){shape->start.geometry,
                  {dvec3_sub(shape->start.pose.position, shape->center), shape->start.pose.orientation},
                  {dvec3_sub(shape->center, origin), dvec3_from(shape->travel),
                   angle > 0 ? dvec3_scale(turn, 1 / angle) : (DVec3){0, 1, 0}, angle}};
}

static DVec3 side_point(const Side *side, DVec3 local) {
    return dvec3_add(side->pose.position, quat_rotate_far(side->pose.orientation, local));
}

static Mover convex_mover(const Side *side) {
    return advance_mover(distance_shape(side->geometry, side->pose.position, side->pose.orientation),
                         side->motion);
}

// `room` holds the geometry that the mover points to.
static Mover box_mover(const Side *side, DVec3 local_center, Vec3 half_size, Geometry *room) {
    *room = geometry_box(half_size);
    return advance_mover(distance_shape(room, side_point(side, local_center), side->pose.orientation),
                         side->motion);
}

static Mover bounds_mover(const Side *side, Geometry *room) {
    Bounds box = side->geometry->bounds;
    Vec3 center = vec3_lerp(box.low, box.high, 0.5F);
    return box_mover(side, dvec3_from(center), vec3_max(vec3_sub(box.high, center), vec3_sub(center, box.low)),
                     room);
}

// A plane acts as a cube that is too large for the other shape to get round in one step.
static Mover plane_mover(const Side *plane, const Side *other, Geometry *room) {
    DVec3 between = dvec3_sub(other->motion.center, plane->motion.center);
    DVec3 local = world_pose_unapply(plane->pose, between);
    double roam = dvec3_length(other->pose.position) + (double)other->geometry->reach +
                  dvec3_length(dvec3_sub(other->motion.travel, plane->motion.travel));
    float half = (float)(2 * (roam + fabs(local.y) + plane->motion.angle * (dvec3_length(between) + roam)));
    return box_mover(plane, (DVec3){local.x, -(double)half, local.z}, vec3_splat(half), room);
}

static void meet(Impact *impact, const Mover *a, const Mover *b) {
    if (!advance_stays_clear(a, b, impact->hint, impact->search.depth))
        impact->hint = advance_to_impact(a, b, &impact->search);
}

static DVec3 unit_normal(const DVec3 corners[3]) {
    DVec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    double length = dvec3_length(normal);
    return length > 0 ? dvec3_scale(normal, 1 / length) : (DVec3){0, 1, 0};
}

static ConvexShape side_triangle(const Side *side, const DVec3 corners[3]) {
    return distance_triangle(side_point(side, corners[0]), side_point(side, corners[1]),
                             side_point(side, corners[2]));
}

static double meet_triangle(void *context, const DVec3 corners[3]) {
    Impact *impact = context;
    Mover triangle = advance_mover(side_triangle(impact->surface, corners), impact->surface->motion);
    DVec3 inwards = dvec3_scale(unit_normal(triangle.shape.points), -1);
    if (!advance_stays_clear(&impact->mover, &triangle, inwards, impact->search.depth))
        meet(impact, &impact->mover, &triangle);
    return impact->search.earliest > 0 ? impact->search.earliest : -1;
}

// The mover's box at the start, about its centre, along the axes of a frame.
static Bounds box_within(const ConvexShape *shape, Quat frame) {
    static const DVec3 AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    float low[3], high[3];
    for (int i = 0; i < 3; i++) {
        DVec3 axis = quat_rotate_far(frame, AXES[i]);
        low[i] = (float)(dvec3_dot(distance_support(shape, dvec3_scale(axis, -1)), axis) - shape->radius);
        high[i] = (float)(dvec3_dot(distance_support(shape, axis), axis) + shape->radius);
    }
    return (Bounds){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

// In the surface's frame the mover's centre follows a curve. Its box is grown by how far that can bend from its
// chord, and by how far either turn can swing the mover.
static CastPath path_within(const Mover *mover, const Side *surface, double tolerance) {
    const Motion *own = &mover->motion, *other = &surface->motion;
    DVec3 from = dvec3_sub(own->center, other->center), travel = dvec3_sub(own->travel, other->travel);
    DVec3 start = world_pose_unapply(surface->pose, from);
    DVec3 end = world_pose_unapply(surface->pose, advance_turn(other, dvec3_add(from, travel), -1));
    double length = dvec3_length(travel);
    double bend = other->angle * (other->angle * (dvec3_length(from) + length) + 2 * length) / 8;

    Bounds box = box_within(&mover->shape, surface->pose.orientation);
    float reach = vec3_length(vec3_max(vec3_abs(box.low), vec3_abs(box.high)));
    box = bounds_grow(box, (float)(own->angle * mover->arm + other->angle * (double)reach));
    box = (Bounds){vec3_max(box.low, vec3_splat(-reach)), vec3_min(box.high, vec3_splat(reach))};
    return (CastPath){start, dvec3_sub(end, start), 1, bounds_grow(box, (float)(bend + tolerance))};
}

static void meet_surface(Impact *impact, Mover mover, const Side *surface) {
    impact->mover = mover;
    impact->surface = surface;
    CastPath path = path_within(&mover, surface, impact->search.tolerance);
    cast_walk_surface(surface->geometry, &path, impact->isa, meet_triangle, impact);
}

// Spares the triangles when one axis keeps the mesh's bounding box clear for the whole step.
static bool may_reach(Impact *impact, const Mover *solid, const Side *mesh) {
    Geometry room;
    Mover box = bounds_mover(mesh, &room);
    ImpactSearch search = impact->search;
    impact->hint = advance_to_impact(solid, &box, &search);
    return !advance_stays_clear(solid, &box, impact->hint, search.depth);
}

static Mover backed_triangle(const Side *side, uint32_t index, double depth) {
    const Mesh *mesh = side->geometry->mesh;
    DVec3 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = dvec3_from(mesh->vertices[mesh->triangles[index].corners[i]]);
    ConvexShape shape = side_triangle(side, corners);
    DVec3 middle =
        dvec3_scale(dvec3_add(dvec3_add(shape.points[0], shape.points[1]), shape.points[2]), 1.0 / 3);
    shape.points[shape.point_count++] =
        dvec3_sub(middle, dvec3_scale(unit_normal(shape.points), BACKING_DEPTHS * depth));
    return advance_mover(shape, side->motion);
}

static void meet_surfaces(Impact *impact, const Side *mesh, const Side *surface) {
    for (uint32_t i = 0; i < mesh->geometry->mesh->triangle_count && impact->search.earliest > 0; i++)
        meet_surface(impact, backed_triangle(mesh, i, impact->search.depth), surface);
}

static void meet_solid(Impact *impact, Mover solid, const Side *other) {
    if (cast_is_convex(other->geometry)) {
        Mover convex = convex_mover(other);
        meet(impact, &solid, &convex);
    } else if (other->geometry->thickness == 0 || may_reach(impact, &solid, other)) {
        meet_surface(impact, solid, other);
    }
}

float cast_time_of_impact(CastScratch *scratch, const MovingShape *a, const MovingShape *b, float depth,
                          float tolerance) {
    bool swap = cast_is_simpler(b->start.geometry, a->start.geometry);
    Side first = side_of(swap ? b : a, a->center), second = side_of(swap ? a : b, a->center);
    Impact impact = {{(double)depth, (double)tolerance, NO_IMPACT}, scratch->isa, .hint = {0, -1, 0}};
    if (!cast_is_convex(first.geometry) && first.geometry->kind != GEOMETRY_MESH) return (float)NO_IMPACT;
    if (second.geometry->kind == GEOMETRY_PLANE) {
        Geometry room;
        impact.hint = quat_rotate_far(second.pose.orientation, (DVec3){0, 1, 0});
        meet_solid(&impact, plane_mover(&second, &first, &room), &first);
    } else if (cast_is_convex(first.geometry)) {
        meet_solid(&impact, convex_mover(&first), &second);
    } else {
        meet_surfaces(&impact, &first, &second);
    }
    // Rounding must not make it late.
    float fraction = (float)impact.search.earliest;
    return (double)fraction > impact.search.earliest ? fraction * (1 - 0x1p-23F) : fraction;
}
