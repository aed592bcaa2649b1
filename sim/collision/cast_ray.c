// Rays, in the target's frame.
#include "sim/collision/cast_surface.h"

LocalPath cast_local_path(DVec3 origin, Vec3 direction, float distance, WorldPose target) {
    DVec3 local = quat_rotate_far(quat_inverse(target.orientation), dvec3_from(direction));
    return (LocalPath){.origin = world_pose_unapply(target, origin),
                       .direction = dvec3_scale(local, 1 / dvec3_length(local)),
                       .length = (double)distance};
}

CastHit cast_world_hit(LocalHit hit, DVec3 origin, Vec3 direction, WorldPose target) {
    if (!hit.found) return (CastHit){0};
    if (hit.inside) return (CastHit){true, 0, origin, vec3_sub((Vec3){0}, direction)};
    return (CastHit){true, (float)hit.distance,
                     dvec3_add(target.position, quat_rotate_far(target.orientation, hit.position)),
                     vec3_from(quat_rotate_far(target.orientation, hit.normal))};
}

// A ray that leaves from the very surface does not hit it.
static LocalHit ray_solid(const Geometry *solid, const LocalPath *path) {
    PathSpan span = geometry_operations(solid)->ray_span(solid, path);
    return (LocalHit){.found = span.entry <= span.exit && span.exit > 0 && span.entry <= path->length,
                      .inside = span.entry < 0,
                      .distance = span.entry,
                      .normal = span.normal};
}

typedef struct SurfaceRay {
    LocalPath path;
    DVec3 right, up; // across the ray
    LocalHit hit;
    bool from_behind;
} SurfaceRay;

// Seen along the ray, an edge gives the same number to both of its triangles but for the sign, so no ray slips
// between them (Woop, Benthin and Wald 2013).
static double ray_triangle(void *context, const DVec3 corners[3]) {
    SurfaceRay *ray = context;
    DVec3 seen[3];
    for (int i = 0; i < 3; i++) {
        DVec3 to = dvec3_sub(corners[i], ray->path.origin);
        seen[i] =
            (DVec3){dvec3_dot(to, ray->right), dvec3_dot(to, ray->up), dvec3_dot(to, ray->path.direction)};
    }
    double u = dvec3_cross(seen[1], seen[2]).z, v = dvec3_cross(seen[2], seen[0]).z,
           w = dvec3_cross(seen[0], seen[1]).z;
    if (((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) || u + v + w == 0) return ray->path.length;
    double distance = (u * seen[0].z + v * seen[1].z + w * seen[2].z) / (u + v + w);
    DVec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    bool from_behind = dvec3_dot(normal, ray->path.direction) > 0;
    if (distance > ray->path.length || distance < 0 || (distance == 0 && from_behind) ||
        dvec3_length(normal) == 0)
        return ray->path.length;
    ray->hit = (LocalHit){.found = true,
                          .distance = fabs(distance),
                          .normal = dvec3_scale(normal, (from_behind ? -1 : 1) / dvec3_length(normal))};
    ray->from_behind = from_behind;
    return ray->path.length = distance;
}

static SurfaceRay trace_surface(const Geometry *surface, const LocalPath *path, Isa isa) {
    DVec3 right =
        dvec3_cross(path->direction, fabs(path->direction.x) < 0.6 ? (DVec3){1, 0, 0} : (DVec3){0, 1, 0});
    SurfaceRay ray = {.path = *path, .right = right, .up = dvec3_cross(path->direction, right)};
    path_walk_surface(surface, path, isa, ray_triangle, &ray);
    return ray;
}

bool cast_mesh_contains(const Geometry *geometry, DVec3 point, Isa isa) {
    if (geometry->kind != GEOMETRY_MESH || !geometry->mesh->closed ||
        !bounds_contain(geometry->bounds, (Bounds){vec3_from(point), vec3_from(point)}))
        return false;
    // A unit direction that runs along no edge or face that a model is likely to have.
    LocalPath path = {.origin = point,
                      .direction = {0.37139068, 0.76135089, 0.53142623},
                      .length = 4 * (double)geometry->reach};
    return trace_surface(geometry, &path, isa).from_behind;
}

double cast_surface_distance(const Geometry *surface, const LocalPath *path, Isa isa) {
    return trace_surface(surface, path, isa).hit.distance;
}

static LocalHit ray_surface(const Geometry *surface, const LocalPath *path, Isa isa) {
    if (cast_mesh_contains(surface, path->origin, isa)) return (LocalHit){.found = true, .inside = true};
    return trace_surface(surface, path, isa).hit;
}

CastHit cast_ray(CastScratch *scratch, DVec3 origin, Vec3 direction, float distance, PlacedShape target) {
    LocalPath path = cast_local_path(origin, direction, distance, target.pose);
    LocalHit hit = geometry_is_surface(target.geometry) ? ray_surface(target.geometry, &path, scratch->isa)
                                                        : ray_solid(target.geometry, &path);
    if (hit.found && !hit.inside)
        hit.position = dvec3_add(path.origin, dvec3_scale(path.direction, hit.distance));
    return cast_world_hit(hit, origin, direction, target.pose);
}
