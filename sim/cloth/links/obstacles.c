#include "sim/cloth/links/obstacles.h"

#include "sim/cloth/sheet.h"

#define BOUNDS_ALL ((Bounds){vec3_splat(-INFINITY), vec3_splat(INFINITY)})
// More than rounding takes from a box, as a share of its size.
#define BOUNDS_SLACK 1e-6F

// In the order of the list. Fixed meshes have the last word, as a particle that is left behind one stays there.
typedef enum ObstacleGroup {
    GROUP_MOVING,
    GROUP_RESTING,
    GROUP_FIXED,
    GROUP_FIXED_MESHES,
    GROUP_COUNT
} ObstacleGroup;

static const ObstacleShape FAMILY_SHAPES[FAMILY_COUNT] = {
    [FAMILY_ROUND] = SHAPE_ROUND,       [FAMILY_POLYHEDRON] = SHAPE_PLANES,
    [FAMILY_CYLINDER] = SHAPE_CYLINDER, [FAMILY_CLOSED_MESH] = SHAPE_TRIANGLES,
    [FAMILY_SURFACE] = SHAPE_TRIANGLES, [FAMILY_PLANE] = SHAPE_PLANES,
};

static const ObstacleShape COLLIDER_SHAPES[] = {[COLLIDER_SPHERE] = SHAPE_ROUND,
                                                [COLLIDER_CAPSULE] = SHAPE_ROUND,
                                                [COLLIDER_PLANE] = SHAPE_PLANES,
                                                [COLLIDER_CONVEX] = SHAPE_PLANES,
                                                [COLLIDER_MESH] = SHAPE_TRIANGLES};

static uint32_t count_planes(const Obstacle *obstacle) {
    const Geometry *geometry = obstacle->geometry;
    if (obstacle->shape != SHAPE_PLANES) return 0;
    if (!geometry) return obstacle->collider->plane_count;
    return geometry_operations(geometry)->face_count(geometry);
}

static ClothPlane local_plane(const Obstacle *obstacle, uint32_t index) {
    const Geometry *geometry = obstacle->geometry;
    if (!geometry) return obstacle->collider->planes[index];
    FacePlane face = geometry_operations(geometry)->face_plane(geometry, index);
    return (ClothPlane){face.normal, face.offset};
}

static void pose_planes(Obstacles *obstacles, const Obstacle *obstacle) {
    for (uint32_t i = obstacle->planes.begin; i < obstacle->planes.end; i++) {
        ClothPlane plane = local_plane(obstacle, i - obstacle->planes.begin);
        double offset =
            (double)plane.offset - dvec3_dot(dvec3_from(plane.normal), dvec3_from(obstacle->anchor));
        Vec3 normal = mat3_apply(obstacle->now.rotation, plane.normal);
        obstacles->planes.items[i] =
            (ClothPlane){normal, (float)offset + vec3_dot(normal, obstacle->now.position)};
    }
}

static ClothCollider as_capsule(const Obstacle *obstacle) {
    if (obstacle->geometry) {
        float radius = obstacle->geometry->radius;
        float half = obstacle->geometry->half_length;
        return (ClothCollider){.ends = {{0, -half, 0}, {0, half, 0}}, .radii = {radius, radius}};
    }
    return collider_as_capsule(obstacle->collider);
}

// Returns the box in the obstacle's frame.
static Bounds pose_axis(Obstacle *obstacle) {
    ClothCollider capsule = as_capsule(obstacle);
    Vec3 span = vec3_sub(capsule.ends[1], capsule.ends[0]);
    obstacle->base = placement_apply(&obstacle->now, vec3_sub(capsule.ends[0], obstacle->anchor));
    obstacle->axis = mat3_apply(obstacle->now.rotation, vec3_normalize_or(span, (Vec3){0, 1, 0}));
    obstacle->length = vec3_length(span);
    obstacle->radius = capsule.radii[0];
    obstacle->taper = obstacle->length > 0 ? (capsule.radii[1] - capsule.radii[0]) / obstacle->length : 0;
    return bounds_grow(bounds_include((Bounds){capsule.ends[0], capsule.ends[0]}, capsule.ends[1]),
                       float_max(capsule.radii[0], capsule.radii[1]));
}

static WorldPose pose_at(const Obstacle *obstacle, float share) {
    if (obstacle->body == NO_INDEX) return obstacle->collider->pose;
    return world_pose_mul(pose_between(obstacle->start, obstacle->end, share), obstacle->offset);
}

static Placement place_anchor(WorldPose pose, Vec3 anchor, DVec3 origin) {
    pose.position = dvec3_add(pose.position, quat_rotate_far(pose.orientation, dvec3_from(anchor)));
    return placement_of(pose, origin);
}

// Gives its box through the iteration.
static Bounds pose_shape(Obstacle *obstacle) {
    Bounds box = obstacle->geometry ? obstacle->geometry->bounds
                 : obstacle->skin   ? box_tree_bounds(&obstacle->skin->tree)
                                    : BOUNDS_ALL;
    if (obstacle->shape == SHAPE_ROUND || obstacle->shape == SHAPE_CYLINDER) box = pose_axis(obstacle);
    float size = vec3_largest(vec3_sub(box.high, box.low));
    if (size >= GEOMETRY_PLANE_REACH) return BOUNDS_ALL;
    box = bounds_grow((Bounds){vec3_sub(box.low, obstacle->anchor), vec3_sub(box.high, obstacle->anchor)},
                      size * BOUNDS_SLACK);
    return bounds_join(bounds_placed(&obstacle->before, box), bounds_placed(&obstacle->now, box));
}

// A level floor is the one plane that a box can bound.
static void bound_by_floor(Bounds *box, ClothPlane plane) {
    if (plane.normal.x == 0 && plane.normal.y == 1 && plane.normal.z == 0) box->high.y = plane.offset;
}

static float travel_near(const Obstacle *obstacle, Bounds box, const ClothSheet *sheet) {
    box = (Bounds){vec3_max(box.low, obstacle->bounds.low), vec3_min(box.high, obstacle->bounds.high)};
    box = bounds_placed(
        &(Placement){obstacle->turn, vec3_sub(obstacle->now.position, obstacle->before.position)},
        (Bounds){vec3_sub(box.low, obstacle->before.position), vec3_sub(box.high, obstacle->before.position)});
    float deforming = obstacle->skin ? obstacle->skin->travel / (float)sheet->rates.iterations : 0;
    return vec3_length(vec3_max(vec3_abs(box.low), vec3_abs(box.high))) + deforming;
}

static void pose_obstacle(Obstacles *obstacles, Obstacle *obstacle, const ClothSheet *sheet) {
    WorldPose now = pose_at(obstacle, sheet->share_now);
    WorldPose before = obstacle->moves ? pose_at(obstacle, sheet->share_before) : now;
    obstacle->anchor = vec3_from(world_pose_unapply(now, sheet->state.origin));
    obstacle->now = place_anchor(now, obstacle->anchor, sheet->state.origin);
    obstacle->before =
        obstacle->moves ? place_anchor(before, obstacle->anchor, sheet->state.origin) : obstacle->now;
    obstacle->turn = turn_between(before.orientation, now.orientation);
    pose_planes(obstacles, obstacle);
    obstacle->bounds = pose_shape(obstacle);
    if (!obstacle->moves && obstacle->planes.end - obstacle->planes.begin == 1)
        bound_by_floor(&obstacle->bounds, obstacles->planes.items[obstacle->planes.begin]);
    obstacle->travel = obstacle->moves ? travel_near(obstacle, obstacles->covered, sheet) : 0;
}

static bool is_thin(const Obstacle *obstacle, float limit) {
    const Geometry *geometry = obstacle->geometry;
    if (obstacle->shape == SHAPE_TRIANGLES) return obstacle->creases && obstacle->creases->smallest < limit;
    if (obstacle->shape == SHAPE_ROUND)
        return float_min(obstacle->radius, obstacle->radius + obstacle->taper * obstacle->length) < limit;
    if (geometry) return geometry->kind != GEOMETRY_PLANE && geometry->thickness < limit;
    // Bare planes tell no width.
    return obstacle->collider->plane_count > 1;
}

// Adds the obstacle if it belongs to the group.
static bool add_obstacle(Obstacles *obstacles, const ClothSheet *sheet, Obstacle obstacle,
                         ObstacleGroup group) {
    obstacle.moves = obstacle.skin && obstacle.collider->cache.frame_count;
    if (obstacle.body != NO_INDEX) {
        BodyView view = rigid_view(sheet->around->rigid, obstacle.body);
        if (view.disabled) return true;

        obstacle.start = view.start;
        obstacle.end = view.end;
        obstacle.moves = obstacle.moves || !pose_equal(view.start, view.end);
    }
    bool fixed = obstacle.body == NO_INDEX || obstacle.body < sheet->around->scene->static_count;
    if (group != (obstacle.moves                      ? GROUP_MOVING
                  : !fixed                            ? GROUP_RESTING
                  : obstacle.shape == SHAPE_TRIANGLES ? GROUP_FIXED_MESHES
                                                      : GROUP_FIXED))
        return true;
    obstacle.fixed = group >= GROUP_FIXED;
    uint32_t first = (uint32_t)obstacles->planes.count;
    obstacle.planes = (IndexSpan){first, first + count_planes(&obstacle)};
    if (!ARRAY_RESIZE(obstacles->planes, obstacle.planes.end)) return false;
    pose_obstacle(obstacles, &obstacle, sheet);

    obstacle.thin = is_thin(&obstacle, sheet->widest_hole);
    return ARRAY_PUSH(obstacles->list, obstacle);
}

static bool add_parts(Obstacles *obstacles, const ClothSheet *sheet, ObstacleGroup group) {
    const Scene *scene = sheet->around->scene;
    for (size_t i = 0; i < obstacles->found.count; i++) {
        const ScenePart *part = &scene->parts.items[obstacles->found.items[i]];
        if (scene->bodies.items[part->body].trigger ||
            (group < GROUP_FIXED && part->body < scene->static_count) ||
            !(sheet->source->collides_with_all || index_set_has(sheet->source->collide, part->body)))
            continue;
        const Geometry *geometry = &scene->geometries.items[part->geometry];
        Obstacle obstacle = {
            .shape = FAMILY_SHAPES[geometry_family(geometry)],
            .geometry = geometry,
            .creases = geometry->kind == GEOMETRY_MESH ? &sheet->around->creases[part->geometry] : NULL,
            .body = part->body,
            .offset = part->pose};
        if (!add_obstacle(obstacles, sheet, obstacle, group)) return false;
    }
    return true;
}

static bool add_own_colliders(Obstacles *obstacles, const ClothSheet *sheet, ObstacleGroup group) {
    for (uint32_t i = 0; i < sheet->source->collider_count; i++) {
        const ClothCollider *collider = &sheet->source->colliders[i];
        const Skin *skin = collider->kind == COLLIDER_MESH ? &sheet->skins[i] : NULL;
        Obstacle obstacle = {.shape = COLLIDER_SHAPES[collider->kind],
                             .collider = collider,
                             .skin = skin,
                             .creases = skin ? &skin->creases : NULL,
                             .body = collider->body,
                             .offset = {vec3_from(collider->pose.position), collider->pose.orientation}};
        if (!add_obstacle(obstacles, sheet, obstacle, group)) return false;
    }
    return true;
}

bool obstacles_gather(Obstacles *obstacles, const ClothSheet *sheet, Bounds box) {
    obstacles->covered = box;
    obstacles->list.count = obstacles->planes.count = obstacles->found.count = 0;
    if ((sheet->source->collides_with_all || sheet->source->collide.count) &&
        !broad_query_box(rigid_broad_phase(sheet->around->rigid), bounds_at(sheet->state.origin, box),
                         &obstacles->found))
        return false;
    for (ObstacleGroup group = 0; group < GROUP_COUNT; group++)
        if (!add_own_colliders(obstacles, sheet, group) || !add_parts(obstacles, sheet, group)) return false;
    return true;
}

void obstacles_move(Obstacles *obstacles, const ClothSheet *sheet) {
    for (size_t i = 0; i < obstacles->list.count && obstacles->list.items[i].moves; i++)
        pose_obstacle(obstacles, &obstacles->list.items[i], sheet);
}

void obstacles_free(Obstacles *obstacles) {
    ARRAY_FREE(obstacles->list);
    ARRAY_FREE(obstacles->planes);
    ARRAY_FREE(obstacles->facets);
    ARRAY_FREE(obstacles->rods);
    ARRAY_FREE(obstacles->found);
    ARRAY_FREE(obstacles->triangles);
}
