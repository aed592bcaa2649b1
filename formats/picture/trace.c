#include "formats/picture/trace.h"

#include "sim/geometry/operations.h"

// A ray leaves a surface from above it, by this share of the lengths that went into finding the spot.
#define ROUNDING_SHARE 4e-6F
// Triangles overlap by this share of their size, so that no ray slips between two.
#define SEAM 1e-5F

typedef struct RaySearch {
    const Props *props;
    Ray ray;
    const Prop *skipped;
    bool glass, any;
    float limit; // the distance of the nearest so far; below 0 once `any` is found

    const Prop *trying;
    Ray local; // in the frame of the prop being tried
    const Prop *found;
    uint32_t triangle;
    float u, v; // the weights of its second and third corners
} RaySearch;

static bool take(RaySearch *search, float distance) {
    if (!(distance > 0 && distance < search->limit)) return false;
    search->limit = search->any ? -1 : distance;
    search->found = search->trying;
    return true;
}

// Möller and Trumbore (1997).
static float try_triangle(void *context, uint32_t index) {
    RaySearch *search = context;
    const Tessellation *mesh = &search->trying->mesh->drawn.shape;
    const uint32_t *corners = mesh->triangles.items[index].corners;
    Vec3 first = mesh->positions.items[corners[0]], from = vec3_sub(search->local.origin, first);
    Vec3 side = vec3_sub(mesh->positions.items[corners[1]], first);
    Vec3 other = vec3_sub(mesh->positions.items[corners[2]], first);
    Vec3 across = vec3_cross(search->local.direction, other), lever = vec3_cross(from, side);
    float scale = 1 / vec3_dot(side, across);
    float u = vec3_dot(from, across) * scale, v = vec3_dot(search->local.direction, lever) * scale;
    if (u >= -SEAM && v >= -SEAM && u + v <= 1 + SEAM && take(search, vec3_dot(other, lever) * scale)) {
        search->triangle = index;
        search->u = u;
        search->v = v;
    }
    return search->limit;
}

// From the ray's nearest point to the centre, which keeps a small, far sphere round.
static void try_sphere(RaySearch *search, float radius) {
    Ray ray = search->local;
    float along = -vec3_dot(ray.origin, ray.direction);
    float inside = radius * radius - vec3_length_squared(vec3_add_scaled(ray.origin, ray.direction, along));
    if (inside >= 0) take(search, along - sqrtf(inside));
}

static void try_box(RaySearch *search, Vec3 half) {
    Ray ray = search->local;
    Vec3 per_step = {1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    Vec3 low = vec3_mul(vec3_sub(vec3_negate(half), ray.origin), per_step);
    Vec3 high = vec3_mul(vec3_sub(half, ray.origin), per_step), entries = vec3_min(low, high);
    float entry = vec3_largest(entries);
    if (entry <= vec3_smallest(vec3_max(low, high)) && take(search, entry))
        search->triangle = entry == entries.x ? 0 : entry == entries.y ? 1 : 2;
}

static void walk(RaySearch *search, const BoxTree *tree, Ray ray, BoxVisitor *visit) {
    WIDE_PICK(search->props->isa, box_tree_walk_path)
    (tree, (Bounds){ray.origin, ray.origin}, ray.direction, search->limit, visit, search);
}

static float try_solid(void *context, uint32_t index) {
    RaySearch *search = context;
    const Prop *prop = search->trying = &search->props->solids.items[index];
    if (prop == search->skipped || prop->glass != search->glass) return search->limit;
    search->local = (Ray){mat3_apply_transposed(prop->axes, vec3_sub(search->ray.origin, prop->position)),
                          mat3_apply_transposed(prop->axes, search->ray.direction)};
    if (prop->mesh)
        walk(search, &prop->mesh->tree, search->local, try_triangle);
    else if (prop->geometry->kind == GEOMETRY_SPHERE)
        try_sphere(search, prop->geometry->radius);
    else
        try_box(search, prop->geometry->half_size);
    return search->limit;
}

static void try_planes(RaySearch *search) {
    for (size_t i = 0; i < search->props->planes.count; i++) {
        const Prop *plane = search->trying = &search->props->planes.items[i];
        float descent = -vec3_dot(search->ray.direction, plane->axes.y);
        if (descent > 0 && plane != search->skipped && plane->glass == search->glass)
            take(search, vec3_dot(vec3_sub(search->ray.origin, plane->position), plane->axes.y) / descent);
    }
}

// The spot is lifted on to the curved surface that the corners' normals stand for, or the edge of a shadow
// would show the triangles (Hanika 2021).
static void describe_triangle(const RaySearch *search, RayHit *hit) {
    const Prop *prop = hit->prop;
    const Tessellation *mesh = &prop->mesh->drawn.shape;
    const uint32_t *corners = mesh->triangles.items[search->triangle].corners;
    const float weights[3] = {1 - search->u - search->v, search->u, search->v};
    Vec3 places[3], point = {0}, normal = {0};
    for (int c = 0; c < 3; c++) {
        places[c] = mesh->positions.items[corners[c]];
        point = vec3_add_scaled(point, places[c], weights[c]);
    }
    Vec3 flat = vec3_normalize_or(vec3_cross(vec3_sub(places[1], places[0]), vec3_sub(places[2], places[0])),
                                  (Vec3){0, 1, 0});
    hit->back = vec3_dot(mat3_apply(prop->axes, flat), search->ray.direction) > 0;
    float side = hit->back ? -1 : 1;
    float size = vec3_length(places[0]) + vec3_length(point) + vec3_length(prop->position) + hit->distance;
    Vec3 lifted = vec3_add_scaled(point, flat, side * ROUNDING_SHARE * size);
    for (int c = 0; c < 3; c++) {
        Vec3 out = vec3_scale(mesh->normals.items[corners[c]], side);
        normal = vec3_add_scaled(normal, out, weights[c]);
        lifted =
            vec3_add_scaled(lifted, out, weights[c] * float_max(vec3_dot(vec3_sub(places[c], point), out), 0));
    }
    hit->normal = mat3_apply(prop->axes, vec3_normalize_or(normal, vec3_scale(flat, side)));
    hit->lifted = vec3_add(prop->position, mat3_apply(prop->axes, lifted));
}

// A texture is blurred over the pixel's spot, which is wider on a slope.
static void paint_triangle(const RaySearch *search, RayHit *hit) {
    const DrawnMesh *mesh = &hit->prop->mesh->drawn;
    const LookSlot *slot = mesh->slots.items;
    while (search->triangle >= slot->first + slot->count) slot++;
    if (slot->material == NO_INDEX) return;
    Triangle triangle = mesh->shape.triangles.items[search->triangle];
    Vec3 uvs[3] = {{0}};
    for (int c = 0; mesh->uvs.count && c < 3; c++)
        uvs[c] = (Vec3){mesh->uvs.items[triangle.corners[c]].u, mesh->uvs.items[triangle.corners[c]].v, 0};
    Vec3 uv =
        mat3_apply((Mat3){uvs[0], uvs[1], uvs[2]}, (Vec3){1 - search->u - search->v, search->u, search->v});
    Vec3 area = mat3_apply(hit->prop->axes, tessellation_area(mesh->shape.positions.items, triangle));
    float density =
        sqrtf(fabsf(tessellation_area(uvs, (Triangle){{0, 1, 2}}).z / vec3_dot(area, search->ray.direction)));
    hit->color = paints_color(&search->props->paints, slot->material, (Uv){uv.x, uv.y},
                              density * hit->distance * search->props->pixel_slope);
}

static Vec3 exact_normal(const RaySearch *search, Vec3 point) {
    const Prop *prop = search->found;
    if (prop->geometry->kind == GEOMETRY_PLANE) return prop->axes.y;
    if (prop->geometry->kind == GEOMETRY_SPHERE)
        return vec3_normalize_or(vec3_sub(point, prop->position), prop->axes.y);
    Vec3 axis = search->triangle == 0 ? prop->axes.x : search->triangle == 1 ? prop->axes.y : prop->axes.z;
    return vec3_dot(axis, search->ray.direction) > 0 ? vec3_negate(axis) : axis;
}

RayHit trace_nearest(const Props *props, Ray ray, float limit, bool glass) {
    RaySearch search = {.props = props, .ray = ray, .glass = glass, .limit = limit};
    try_planes(&search);
    walk(&search, &props->tree, ray, try_solid);
    RayHit hit = {.prop = search.found, .distance = search.limit};
    if (!hit.prop) return hit;
    hit.point = vec3_add_scaled(ray.origin, ray.direction, hit.distance);
    hit.color = hit.prop->color;
    if (hit.prop->mesh) {
        describe_triangle(&search, &hit);
        paint_triangle(&search, &hit);
        return hit;
    }
    hit.normal = exact_normal(&search, hit.point);
    hit.lifted = vec3_add_scaled(hit.point, hit.normal, ROUNDING_SHARE * hit.distance);
    return hit;
}

// A convex prop cannot shade itself.
static RaySearch leave(const Props *props, const RayHit *from, Vec3 direction, float limit) {
    const Geometry *geometry = from->prop->geometry;
    bool convex = geometry && !geometry_is_surface(geometry);
    return (RaySearch){.props = props,
                       .ray = {from->lifted, direction},
                       .skipped = convex ? from->prop : NULL,
                       .limit = limit};
}

bool trace_is_blocked(const Props *props, const RayHit *from, Vec3 direction, float limit) {
    RaySearch search = leave(props, from, direction, limit);
    search.any = true;
    walk(&search, &props->tree, search.ray, try_solid);
    return search.found != NULL;
}

float trace_planes(const Props *props, const RayHit *from, Vec3 direction, float limit) {
    RaySearch search = leave(props, from, direction, limit);
    try_planes(&search);
    return search.limit;
}
