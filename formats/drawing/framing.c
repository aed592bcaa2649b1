#include "formats/drawing/framing.h"

#include "formats/drawing/poser.h"

// An outlier lies beyond this many radii of the nearer half of the action, and this many radii of a usual body.
#define OUTLIER_SPREADS 3.5
#define OUTLIER_GRAINS 25.0
// More than this share are no outliers, unless framing them would leave a usual body a speck.
#define MOST_OUTLIERS 0.2
#define SPECK_GRAINS 200.0
// Scenery is framed too when it lies within so many radii of the action's centre: the most about a few bodies,
// but the fewest where more would leave a usual body small.
#define FEWEST_SCENERY_RADII 1.3
#define MOST_SCENERY_RADII 3.0
#define SCENERY_GRAINS 40.0
// An action under this many radii of a usual body is a lone one, and gets a margin of a share of its radius.
#define LEAST_GRAINS 1.2
#define LONE_MARGIN 0.1
// An action travels when it spans this many radii of a usual body, and of one moment of itself.
#define TRAVEL_GRAINS 100.0
#define TRAVEL_RADII 10.0
// So many of a look's vertices tell its size well enough.
enum { LOOK_PROBES = 256 };

static WorldBox extent_between(DVec3 low, DVec3 high) {
    DVec3 half = dvec3_scale(dvec3_sub(high, low), 0.5);
    return (WorldBox){dvec3_add(low, half), half};
}

static WorldBox extent_join(WorldBox a, WorldBox b) {
    DVec3 low = dvec3_sub(a.center, a.half), high = dvec3_add(a.center, a.half);
    DVec3 other_low = dvec3_sub(b.center, b.half), other_high = dvec3_add(b.center, b.half);
    return extent_between(
        (DVec3){fmin(low.x, other_low.x), fmin(low.y, other_low.y), fmin(low.z, other_low.z)},
        (DVec3){fmax(high.x, other_high.x), fmax(high.y, other_high.y), fmax(high.z, other_high.z)});
}

static bool is_plane(const Scene *scene, const ScenePart *part) {
    return scene->geometries.items[part->geometry].kind == GEOMETRY_PLANE;
}

static WorldBox part_extent(const Scene *scene, const ScenePart *part, WorldPose body) {
    const Geometry *geometry = &scene->geometries.items[part->geometry];
    WorldPose pose = world_pose_mul(body, part->pose);
    Vec3 half = vec3_scale(vec3_sub(geometry->bounds.high, geometry->bounds.low), 0.5F);
    Mat3 turn = mat3_from_quat(geometry->kind == GEOMETRY_SPHERE ? QUAT_IDENTITY : pose.orientation);
    return (WorldBox){world_pose_apply(pose, vec3_add(geometry->bounds.low, half)),
                      dvec3_from(mat3_apply(mat3_abs(turn), half))};
}

// What a float cannot square is left out.
static bool add_extent(Framing *framing, WorldBox extent) {
    double reach = dvec3_length(extent.center) + dvec3_length(extent.half);
    return !(reach < (double)GEOMETRY_PLANE_REACH) || ARRAY_PUSH(framing->extents, extent);
}

static WorldBox extent_of_points(const Vec3 *points, uint32_t count, uint32_t stride, WorldPose pose) {
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i += stride)
        box = bounds_include(box, quat_rotate(pose.orientation, points[i]));
    return extent_between(dvec3_offset(pose.position, box.low), dvec3_offset(pose.position, box.high));
}

static bool add_body(Framing *framing, const Scene *scene, const SceneBody *body, WorldPose pose) {
    WorldBox whole = {0};
    bool found = false;
    for (uint32_t i = body->first_part; i < body->first_part + body->part_count; i++) {
        if (is_plane(scene, &scene->parts.items[i])) continue;
        WorldBox extent = part_extent(scene, &scene->parts.items[i], pose);
        whole = found ? extent_join(whole, extent) : extent;
        found = true;
    }
    for (uint32_t i = body->first_look; i < body->first_look + body->look_count; i++) {
        const LookMesh *mesh = &scene->look_meshes.items[scene->looks.items[i].mesh];
        WorldBox extent =
            extent_of_points(mesh->vertices, mesh->vertex_count, mesh->vertex_count / LOOK_PROBES + 1,
                             world_pose_mul(pose, scene->looks.items[i].pose));
        whole = found ? extent_join(whole, extent) : extent;
        found = true;
    }
    return !found || add_extent(framing, whole);
}

bool framing_add(Framing *framing, const TrajectoryHeader *header, const Selection *selection,
                 const BodyState *bodies, const DVec3 *points) {
    const Scene *scene = &header->scene;
    for (size_t i = scene->static_count; i < scene->bodies.count; i++)
        if (selection->bodies[i] && !bodies[i].disabled &&
            !add_body(framing, scene, &scene->bodies.items[i], bodies[i].pose))
            return false;
    for (size_t i = 0; i < scene->cloths.count; i++) {
        uint32_t first = header->first_point[i], end = header->first_point[i + 1];
        if (!selection->cloths[i] || first == end) continue;
        Bounds box = BOUNDS_EMPTY;
        for (uint32_t p = first; p < end; p++)
            box = bounds_include(box, dvec3_difference(points[p], points[first]));
        if (!add_extent(framing, extent_between(dvec3_offset(points[first], box.low),
                                                dvec3_offset(points[first], box.high))))
            return false;
    }
    return true;
}

bool framing_add_characters(Framing *framing, const Scene *scene, const Selection *selection, double step) {
    Poser poser = {0};
    bool fine = poser_create(&poser, scene);
    for (uint32_t i = 0; fine && i < scene->characters.count; i++) {
        const SceneCharacter *character = &scene->characters.items[i];
        fine = !selection->characters[i] ||
               add_extent(framing, extent_of_points(poser_skin(&poser, scene, i, step),
                                                    scene_character_mesh(scene, character)->vertex_count, 1,
                                                    character->pose));
    }
    poser_free(&poser);
    return fine;
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(count - 1) / 2];
}

static double distance_to(WorldBox extent, DVec3 point) {
    return dvec3_length(dvec3_sub(extent.center, point));
}

// The centre that is nearest to the median of all centres. The median itself may be far from every one.
static DVec3 find_heart(const WorldBox *extents, size_t count, double *scratch) {
    double middle[3];
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = axis == 0   ? extents[i].center.x
                         : axis == 1 ? extents[i].center.y
                                     : extents[i].center.z;
        middle[axis] = median(scratch, count);
    }
    DVec3 point = {middle[0], middle[1], middle[2]};
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++)
        if (distance_to(extents[i], point) < distance_to(extents[nearest], point)) nearest = i;
    return extents[nearest].center;
}

static bool drop_outliers(Framing *framing) {
    WorldBox *extents = framing->extents.items;
    size_t count = framing->extents.count, beyond = 0, kept = 0;
    double *scratch = memory_allocate(count, sizeof *scratch);
    if (!scratch) return false;
    DVec3 heart = find_heart(extents, count, scratch);
    for (size_t i = 0; i < count; i++) scratch[i] = dvec3_length(extents[i].half);
    framing->grain = median(scratch, count);
    for (size_t i = 0; i < count; i++) scratch[i] = distance_to(extents[i], heart);
    double limit = fmax(OUTLIER_SPREADS * median(scratch, count), OUTLIER_GRAINS * framing->grain);
    for (size_t i = 0; i < count; i++) beyond += scratch[i] > limit;
    if ((double)beyond > MOST_OUTLIERS * (double)count) limit = fmax(limit, SPECK_GRAINS * framing->grain);
    free(scratch);
    for (size_t i = 0; i < count; i++)
        if (distance_to(extents[i], heart) <= limit + dvec3_length(extents[i].half))
            extents[kept++] = extents[i];
    framing->extents.count = kept;
    return true;
}

static WorldBox join_all(const Framing *framing) {
    WorldBox whole = framing->extents.items[0];
    for (size_t i = 1; i < framing->extents.count; i++) whole = extent_join(whole, framing->extents.items[i]);
    return whole;
}

// Of a plane, the spot under the action counts.
static bool add_scenery(Framing *framing, const Scene *scene, const Selection *selection, WorldBox action) {
    double radius = dvec3_length(action.half);
    double limit =
        fmin(fmax(SCENERY_GRAINS * framing->grain, FEWEST_SCENERY_RADII * radius), MOST_SCENERY_RADII * radius);
    for (size_t i = 0; i < scene->parts.count; i++) {
        const ScenePart *part = &scene->parts.items[i];
        if (part->body >= scene->static_count || !selection->bodies[part->body]) continue;
        WorldPose body = scene->bodies.items[part->body].pose, pose = world_pose_mul(body, part->pose);
        DVec3 normal = dvec3_from(quat_rotate(pose.orientation, (Vec3){0, 1, 0}));
        double height = dvec3_dot(dvec3_sub(action.center, pose.position), normal);
        WorldBox foot = {.center = dvec3_sub(action.center, dvec3_scale(normal, height))};
        WorldBox extent = is_plane(scene, part) ? foot : part_extent(scene, part, body);
        double reach = is_plane(scene, part) ? 2 * fabs(height)
                                             : distance_to(extent, action.center) + dvec3_length(extent.half);
        if (reach <= limit && !add_extent(framing, extent)) return false;
    }
    return true;
}

bool framing_settle(Framing *framing, const Scene *scene, const Selection *selection) {
    bool moving = framing->extents.count > 0;
    framing->up = scene->up;
    for (size_t i = 0; !moving && i < scene->static_count; i++)
        if (selection->bodies[i] &&
            !add_body(framing, scene, &scene->bodies.items[i], scene->bodies.items[i].pose))
            return false;
    if (!framing->extents.count && !add_extent(framing, (WorldBox){.half = {1, 1, 1}})) return false;
    if (!drop_outliers(framing)) return false;
    WorldBox action = join_all(framing);
    if (!(framing->grain > 0)) framing->grain = 1;
    if (dvec3_length(action.half) < LEAST_GRAINS * framing->grain) {
        action.half = dvec3_add(action.half, dvec3_scale((DVec3){1, 1, 1}, LONE_MARGIN * framing->grain));
        if (!add_extent(framing, action)) return false;
    }
    if (moving && !add_scenery(framing, scene, selection, action)) return false;
    framing->whole = join_all(framing);
    return true;
}

void framing_free(Framing *framing) { ARRAY_FREE(framing->extents); }

bool framing_travels(const Framing *all, const Framing *moment) {
    double radius = dvec3_length(all->whole.half), own = dvec3_length(moment->whole.half);
    return distance_to(moment->whole, all->whole.center) > radius + own ||
           (radius > TRAVEL_GRAINS * all->grain && radius > TRAVEL_RADII * own);
}

// Half the action's width, height and depth.
static DVec3 half_size(const Framing *framing) {
    DVec3 half = framing->whole.half;
    return framing->up == UP_Z ? (DVec3){half.x, half.z, half.y} : half;
}

// From the front and a little to the right, unless the action runs mostly to the front and back.
double framing_azimuth(const Framing *framing) {
    DVec3 half = half_size(framing);
    return half.z > 1.5 * half.x ? 62 : 28;
}

// The flatter the action lies, the higher.
double framing_elevation(const Framing *framing) {
    DVec3 half = half_size(framing);
    double depth = fmin(half.x, half.z);
    return depth > 0 ? 16 + 18 * depth / (depth + half.y) : 16;
}
