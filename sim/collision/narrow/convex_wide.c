// Any two convex shapes, by their true distance or depth: for cylinders, very large hulls and deep overlaps.
// Also any shape against a plane.
#include "sim/collision/distance.h"
#include "sim/collision/narrow/shape_pair.h"

// The search leaves a normal slightly off. A flat feature that is as good gives the exact one.
static bool snap_to(const ShapePair *shapes, const Feature *feature, Vec3 *normal, float separation) {
    float facing = vec3_dot(feature->normal, *normal);
    if (fabsf(facing) < 0.999F) return false;
    Vec3 flat = facing > 0 ? feature->normal : vec3_negate(feature->normal);
    if (solid_gap(&shapes->first, &shapes->second, flat) < separation - TOLERANCE_SHARE * shapes->slop)
        return false;
    *normal = flat;
    return true;
}

void WIDE(collide_any_convex)(ShapePair *shapes) {
    const NarrowPair *pair = shapes->pair;
    NarrowScratch *scratch = shapes->scratch;
    if (shape_pair_still_apart(shapes)) return;
    ConvexShape a = distance_shape(pair->a, (DVec3){0}, pair->orientation_a);
    ConvexShape b = distance_shape(pair->b, pair->offset, pair->orientation_b);
    Separation found = distance_within(a, b, (double)shapes->margin);
    ManifoldPoint nearest = {vec3_from(found.on_a), (float)found.distance};
    Vec3 normal = vec3_from(found.normal), back = vec3_negate(normal);
    shape_pair_remember_axis(shapes, normal, nearest.separation);
    if (nearest.separation > shapes->margin) return;

    float deepest = INFINITY;
    scratch->points.count = 0;
    if (pair->a->kind != GEOMETRY_SPHERE) {
        Feature first, second;
        solid_need_hull(&shapes->first, &scratch->boxes[0]);
        solid_need_hull(&shapes->second, &scratch->boxes[1]);
        WIDE(feature_facing)(&first, &shapes->first, &normal);
        WIDE(feature_facing)(&second, &shapes->second, &back);
        if (!snap_to(shapes, &second, &normal, nearest.separation))
            snap_to(shapes, &first, &normal, nearest.separation);
        deepest = WIDE(feature_clip)(scratch, &first, &second, &normal, shapes->margin, shapes->slop);
    }
    shape_pair_add_witness(scratch, nearest, deepest, shapes->slop);
    WIDE(shape_pair_finish)(shapes, &normal, nearest.separation);
}

// A plane, seen from the shape above it.
typedef struct Ground {
    ShapePair *shapes;
    Vec3 down, local_down; // in the world, and in the shape's frame
    float height;          // of the shape's origin
    float deepest;
} Ground;

WIDE_INLINE void offer_point(Ground *ground, Vec3 local) {
    float separation = ground->height - vec3_dot(local, ground->local_down);
    if (separation > ground->shapes->margin) return;
    ground->deepest = float_min(ground->deepest, separation);
    scratch_add_point(ground->shapes->scratch, mat3_apply(ground->shapes->first.rotation, local), separation);
}

static void offer_hull(Ground *ground, const Hull *hull) {
    Wide least = wide_splat(ground->height - ground->shapes->margin);
    for (uint32_t i = 0; i < geometry_blocks(hull->vertex_count); i++) {
        WideMask low =
            wide_greater_equal(wide3_dot(hull->vertex_blocks[i], wide3_splat(ground->local_down)), least);
        FOR_EACH_LANE(lane, low & wide_first_lanes((int32_t)(hull->vertex_count - i * LANES)))
        offer_point(ground, wide3_lane(hull->vertex_blocks[i], lane));
    }
}

static void offer_round(Ground *ground, const Geometry *geometry) {
    Vec3 lowest = vec3_scale(ground->local_down, geometry->radius), half = {0, geometry->half_length, 0};
    offer_point(ground, vec3_sub(lowest, half));
    if (geometry->half_length > 0) offer_point(ground, vec3_add(lowest, half));
}

static void offer_cylinder(Ground *ground, const Solid *solid) {
    Feature facing;
    WIDE(feature_facing)(&facing, solid, &ground->down);
    for (uint32_t i = 0; i < facing.count; i++) offer_point(ground, facing.vertices[i]);
    Vec3 rim = geometry_support(solid->geometry, ground->local_down);
    ManifoldPoint lowest = {mat3_apply(solid->rotation, rim),
                            ground->height - vec3_dot(rim, ground->local_down)};
    if (lowest.separation <= ground->shapes->margin)
        shape_pair_add_witness(ground->shapes->scratch, lowest, ground->deepest, ground->shapes->slop);
}

void WIDE(collide_plane)(ShapePair *shapes) {
    Solid *solid = &shapes->first;
    const Geometry *geometry = solid->geometry;
    DVec3 up = quat_rotate_far(shapes->pair->orientation_b, (DVec3){0, 1, 0});
    Ground ground = {shapes, vec3_negate(vec3_from(up)), .height = (float)-dvec3_dot(up, shapes->pair->offset),
                     .deepest = INFINITY};
    if (ground.height - geometry->reach > shapes->margin) {
        shapes->clearance = ground.height - geometry->reach;
        return;
    }
    ground.local_down = mat3_apply_transposed(solid->rotation, ground.down);
    solid_need_hull(solid, &shapes->scratch->boxes[0]);
    if (solid->hull)
        offer_hull(&ground, solid->hull);
    else if (geometry->kind == GEOMETRY_CYLINDER)
        offer_cylinder(&ground, solid);
    else if (geometry->kind == GEOMETRY_MESH)
        for (uint32_t i = 0; i < geometry->mesh->vertex_count; i++)
            offer_point(&ground, geometry->mesh->vertices[i]);
    else
        offer_round(&ground, geometry);
    patch_add(shapes->scratch, &ground.down, 0, shapes->slop);
}
