// Times of impact between any two kinds, as those of their convex pieces. All is along the world's axes, about
// the first shape's centre.
#include <assert.h>

#include "sim/collision/cast_advance.h"
#include "sim/collision/cast_surface.h"
#include "sim/math/functions.h"

// Crossing triangles are never deep in each other, so a closed mesh's get a point this many depths inside it.
#define BACKING_DEPTHS 3

// A moving shape with its pose at the start, about its own centre.
typedef struct ImpactShape {
    const Geometry *geometry;
    WorldPose pose;
    CastMotion motion;
} ImpactShape;

// What the first shape's pieces run into: a surface, or else one solid.
typedef struct Target {
    const ImpactShape *surface;
    Mover solid;
} Target;

typedef struct ImpactQuery {
    ImpactSearch search;
    Isa isa;
    Mover mover; // against the triangles of `surface`
    const ImpactShape *surface;
    DVec3 hint; // an axis that parted the last pieces
    bool probing, may_meet;
} ImpactQuery;

WorldPose cast_pose_at(const MovingShape *shape, float fraction) {
    Quat turn = quat_from_rotation_vector(vec3_scale(shape->turn, fraction));
    DVec3 arm = quat_rotate_far(turn, dvec3_sub(shape->start.pose.position, shape->center));
    DVec3 center = dvec3_add(shape->center, dvec3_scale(dvec3_from(shape->travel), (double)fraction));
    return (WorldPose){dvec3_add(center, arm), quat_normalize(quat_mul(turn, shape->start.pose.orientation))};
}

static ImpactShape side_of(const MovingShape *shape, DVec3 origin) {
    DVec3 turn = dvec3_from(shape->turn);
    double angle = dvec3_length(turn);
    return (ImpactShape){shape->start.geometry,
                         {dvec3_sub(shape->start.pose.position, shape->center), shape->start.pose.orientation},
                         {dvec3_sub(shape->center, origin), dvec3_from(shape->travel),
                          angle > 0 ? dvec3_scale(turn, 1 / angle) : (DVec3){0, 1, 0}, angle}};
}

static DVec3 side_point(const ImpactShape *side, DVec3 local) {
    return dvec3_add(side->pose.position, quat_rotate_far(side->pose.orientation, local));
}

static Mover convex_mover(const ImpactShape *side) {
    return advance_mover(distance_shape(side->geometry, side->pose.position, side->pose.orientation),
                         side->motion);
}

// `room` holds the geometry that the mover points to.
static Mover box_mover(const ImpactShape *side, DVec3 local_center, Vec3 half_size, Geometry *room) {
    *room = geometry_box(half_size);
    return advance_mover(distance_shape(room, side_point(side, local_center), side->pose.orientation),
                         side->motion);
}

static Mover bounds_mover(const ImpactShape *side, Bounds box, Geometry *room) {
    Vec3 center = vec3_lerp(box.low, box.high, 0.5F);
    return box_mover(side, dvec3_from(center), vec3_max(vec3_sub(box.high, center), vec3_sub(center, box.low)),
                     room);
}

// A plane acts as a cube that is too large for the other shape to get round in one step.
static Mover plane_mover(const ImpactShape *plane, const ImpactShape *other, Geometry *room) {
    DVec3 between = dvec3_sub(other->motion.center, plane->motion.center);
    DVec3 local = world_pose_unapply(plane->pose, between);
    double roam = dvec3_length(other->pose.position) + (double)other->geometry->reach +
                  dvec3_length(dvec3_sub(other->motion.travel, plane->motion.travel));
    float half = (float)(2 * (roam + fabs(local.y) + plane->motion.angle * (dvec3_length(between) + roam)));
    return box_mover(plane, (DVec3){local.x, -(double)half, local.z}, vec3_splat(half), room);
}

// With `impact->probing` set, the pieces stand for all that they bound, and it only notes that they may meet.
static void meet(ImpactQuery *impact, const Mover *a, const Mover *b) {
    if (advance_rules_out(a, b, impact->hint, &impact->search)) return;
    impact->hint = impact->probing ? advance_first_axis(a, b) : advance_to_impact(a, b, &impact->search);
    if (impact->probing && !advance_rules_out(a, b, impact->hint, &impact->search)) impact->may_meet = true;
}

static DVec3 unit_normal(const DVec3 corners[3]) {
    DVec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    double length = dvec3_length(normal);
    return length > 0 ? dvec3_scale(normal, 1 / length) : (DVec3){0, 1, 0};
}

static DVec3 middle_of(const DVec3 corners[3]) {
    return dvec3_scale(dvec3_add(dvec3_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
}

static ConvexShape side_triangle(const ImpactShape *side, const DVec3 corners[3]) {
    return distance_triangle(side_point(side, corners[0]), side_point(side, corners[1]),
                             side_point(side, corners[2]));
}

static double meet_triangle(void *context, const DVec3 corners[3]) {
    ImpactQuery *impact = context;
    Mover triangle = advance_mover(side_triangle(impact->surface, corners), impact->surface->motion);
    DVec3 inwards = dvec3_scale(unit_normal(triangle.shape.points), -1);
    if (!advance_rules_out(&impact->mover, &triangle, inwards, &impact->search))
        meet(impact, &impact->mover, &triangle);
    return impact->search.earliest > 0 && !impact->may_meet ? impact->search.earliest : -1;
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
static LocalPath path_within(const Mover *mover, const ImpactShape *surface, double tolerance) {
    const CastMotion *own = &mover->motion, *other = &surface->motion;
    DVec3 from = dvec3_sub(own->center, other->center), travel = dvec3_sub(own->travel, other->travel);
    DVec3 start = world_pose_unapply(surface->pose, from);
    DVec3 end = world_pose_unapply(surface->pose, advance_turn(other, dvec3_add(from, travel), -1));
    double length = dvec3_length(travel);
    double bend = other->angle * (other->angle * (dvec3_length(from) + length) + 2 * length) / 8;

    Bounds box = box_within(&mover->shape, surface->pose.orientation);
    float reach = vec3_length(vec3_max(vec3_abs(box.low), vec3_abs(box.high)));
    box = bounds_grow(box, (float)(own->angle * mover->arm + other->angle * (double)reach));
    box = (Bounds){vec3_max(box.low, vec3_splat(-reach)), vec3_min(box.high, vec3_splat(reach))};
    return (LocalPath){start, dvec3_sub(end, start), 1, bounds_grow(box, (float)(bend + tolerance))};
}

static void meet_surface(ImpactQuery *impact, Mover mover, const ImpactShape *surface) {
    impact->mover = mover;
    impact->surface = surface;
    LocalPath path = path_within(&mover, surface, impact->search.tolerance);
    path_walk_surface(surface->geometry, &path, impact->isa, meet_triangle, impact);
}

static Mover triangle_mover(const ImpactShape *side, uint32_t index, double backing) {
    const Mesh *mesh = side->geometry->mesh;
    DVec3 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = dvec3_from(mesh->vertices[mesh->triangles[index].corners[i]]);
    ConvexShape shape = side_triangle(side, corners);

    if (backing > 0)
        shape.points[shape.point_count++] =
            dvec3_sub(middle_of(shape.points), dvec3_scale(unit_normal(shape.points), backing));
    return advance_mover(shape, side->motion);
}

static void meet_target(ImpactQuery *impact, Mover piece, const Target *target) {
    if (target->surface)
        meet_surface(impact, piece, target->surface);
    else
        meet(impact, &piece, &target->solid);
}

static bool box_may_meet(ImpactQuery *impact, const ImpactShape *mesh, Bounds box, const Target *target) {
    Geometry room;
    impact->probing = true;
    meet_target(impact, bounds_mover(mesh, box, &room), target);
    bool may_meet = impact->may_meet;
    impact->probing = impact->may_meet = false;
    return may_meet;
}

// Goes down the mesh's tree, into the boxes that may meet the target.
static void meet_with_mesh(ImpactQuery *impact, const ImpactShape *mesh, uint32_t index, Bounds box,
                           const Target *target) {
    if (impact->search.earliest == 0 || !box_may_meet(impact, mesh, box, target)) return;
    const BoxNode *node = &mesh->geometry->mesh->tree.nodes[index];
    double backing = target->surface ? BACKING_DEPTHS * impact->search.depth : 0;
    for (uint32_t lane = 0; lane < node->count; lane++) {
        if (node->leaf)
            meet_target(impact, triangle_mover(mesh, node->children[lane], backing), target);
        else
            meet_with_mesh(impact, mesh, node->children[lane], box_node_lane(node, lane), target);
    }
}

// A small ball inside a closed mesh: half way across it from its first triangle.
static Mover inner_ball(const ImpactQuery *impact, const ImpactShape *mesh) {
    Mover triangle = triangle_mover(mesh, 0, 0);
    DVec3 inwards = dvec3_scale(unit_normal(triangle.shape.points), -1);
    DVec3 start = dvec3_add(middle_of(triangle.shape.points), dvec3_scale(inwards, impact->search.tolerance));
    LocalPath path = cast_local_path(start, vec3_from(inwards), 2 * mesh->geometry->reach, mesh->pose);
    DVec3 center =
        dvec3_add(start, dvec3_scale(inwards, cast_surface_distance(mesh->geometry, &path, impact->isa) / 2));
    return advance_mover(
        (ConvexShape){.points = {center}, .point_count = 1, .radius = 2 * impact->search.tolerance},
        mesh->motion);
}

// Where both have triangles that are smaller than the depth, no two of them overlap deeply. If the surface gets
// well inside the mesh all the same, every overlap counts.
static void meet_fine_surface(ImpactQuery *impact, const ImpactShape *mesh, const Target *target) {
    impact->search.depth = impact->search.tolerance;
    meet_surface(impact, inner_ball(impact, mesh), target->surface);
    if (impact->search.earliest <= 1) meet_with_mesh(impact, mesh, 0, mesh->geometry->bounds, target);
}

// The smaller is taken along its path through the larger.
static bool comes_first(const Geometry *a, const Geometry *b) {
    bool mesh_and_convex = (a->kind == GEOMETRY_MESH && geometry_is_convex(b)) ||
                           (b->kind == GEOMETRY_MESH && geometry_is_convex(a));
    return mesh_and_convex ? a->reach < b->reach : cast_is_simpler(a, b);
}

float cast_time_of_impact(CastScratch *scratch, const MovingShape *a, const MovingShape *b, float depth,
                          float tolerance) {
    bool swap = comes_first(b->start.geometry, a->start.geometry);
    ImpactShape first = side_of(swap ? b : a, a->center), second = side_of(swap ? a : b, a->center);
    ImpactQuery impact = {{(double)depth, (double)tolerance, NO_IMPACT},
                          scratch->isa,
                          .hint = quat_rotate_far(second.pose.orientation, (DVec3){0, -1, 0})};
    Geometry room;
    Target target = {.surface = geometry_is_surface(second.geometry) ? &second : NULL};
    if (!target.surface)
        target.solid =
            geometry_is_convex(second.geometry) ? convex_mover(&second) : plane_mover(&second, &first, &room);
    if (geometry_is_convex(first.geometry))
        meet_target(&impact, convex_mover(&first), &target);
    else if (first.geometry->kind == GEOMETRY_MESH)
        meet_with_mesh(&impact, &first, 0, first.geometry->bounds, &target);
    if (impact.search.earliest > 1 && target.surface && first.geometry->kind == GEOMETRY_MESH &&
        first.geometry->mesh->closed)
        meet_fine_surface(&impact, &first, &target);
    assert(!(impact.search.earliest < 0));
    // Rounding must not make it late.
    float fraction = (float)impact.search.earliest;
    return (double)fraction > impact.search.earliest ? fraction * (1 - 0x1p-23F) : fraction;
}
