// The parts of an obstacle that lie near a patch: a mesh's triangles, and a thin shape's rods.
#include "sim/cloth/sheet.h"
#include "sim/math/functions.h"

// The rim of a thin disc is a ring of this many rods.
enum { RIM_RODS = 24 };

typedef struct RodSearch {
    Obstacles *obstacles;
    const Obstacle *obstacle;
    uint32_t patch;
    Bounds box;
} RodSearch;

// A triangle's corners about the cloth's origin, before and after the iteration.
typedef struct MovedTriangle {
    Vec3 corners[2][3];
} MovedTriangle;

static Bounds box_within(const Placement *placement, Vec3 anchor, Bounds box) {
    Placement inverse = {.rotation = mat3_transpose(placement->rotation)};
    inverse.position = vec3_sub(anchor, mat3_apply(inverse.rotation, placement->position));
    return bounds_placed(&inverse, box);
}

// Lists the triangles for moved_triangle, and gives their number.
static bool find_triangles(Obstacles *obstacles, const ClothSheet *sheet, const Obstacle *obstacle, Bounds box,
                           size_t *count) {
    Bounds local = box_within(&obstacle->now, obstacle->anchor, box);
    if (obstacle->moves) local = bounds_join(local, box_within(&obstacle->before, obstacle->anchor, box));
    Isa isa = sheet->around->isa;
    obstacles->triangles.count = 0;
    bool done = obstacle->skin ? WIDE_PICK(isa, box_tree_query_ranked)(&obstacle->skin->tree, local, BOX_ITEMS,
                                                                       &obstacles->found)
                               : geometry_triangles(obstacle->geometry, local, isa, &obstacles->triangles);
    *count = obstacle->skin ? obstacles->found.count : obstacles->triangles.count;
    return done;
}

static uint32_t found_triangle(const Obstacles *obstacles, const Obstacle *obstacle, size_t i) {
    return obstacle->skin ? obstacles->found.items[i] : obstacles->triangles.items[i].index;
}

static MovedTriangle moved_triangle(const Obstacles *obstacles, const ClothSheet *sheet,
                                    const Obstacle *obstacle, size_t i) {
    const Skin *skin = obstacle->skin;
    MovedTriangle moved;
    for (int k = 0; k < 3; k++) {
        Vec3 before, now;
        if (skin) {
            uint32_t vertex = skin->collider->mesh.triangles[found_triangle(obstacles, obstacle, i)].corners[k];
            before = vec3_lerp(skin->start[vertex], skin->end[vertex], sheet->share_before);
            now = vec3_lerp(skin->start[vertex], skin->end[vertex], sheet->share_now);
        } else {
            before = now = obstacles->triangles.items[i].corners[k];
        }
        moved.corners[1][k] = placement_apply(&obstacle->now, vec3_sub(now, obstacle->anchor));
        moved.corners[0][k] = obstacle->moves
                                  ? placement_apply(&obstacle->before, vec3_sub(before, obstacle->anchor))
                                  : moved.corners[1][k];
    }
    return moved;
}

// False for a triangle with no area.
static bool shape_facet(ObstacleFacet *facet, int time, const Vec3 corners[3]) {
    Vec3 first = vec3_sub(corners[1], corners[0]), second = vec3_sub(corners[2], corners[0]);
    Vec3 normal = vec3_cross(first, second);
    float squared = vec3_length_squared(normal);
    if (!(squared > 1e-30F)) return false;
    float inverse = 1 / sqrtf(squared);
    normal = facet->normals[time] = vec3_scale(normal, inverse);
    facet->duals[time][0] = vec3_scale(vec3_cross(second, normal), inverse);
    facet->duals[time][1] = vec3_scale(vec3_cross(normal, first), inverse);
    for (int k = 0; k < 3; k++) {
        facet->corners[time][k] = corners[k];
        facet->bounds = bounds_include(facet->bounds, corners[k]);
    }
    return true;
}

static bool shape_still_facet(ObstacleFacet *facet, const Vec3 corners[3]) {
    if (!shape_facet(facet, 0, corners)) return false;
    memcpy(facet->corners[1], facet->corners[0], sizeof facet->corners[0]);
    memcpy(facet->duals[1], facet->duals[0], sizeof facet->duals[0]);
    facet->normals[1] = facet->normals[0];
    return true;
}

bool obstacles_find_facets(Obstacles *obstacles, const ClothSheet *sheet, const Obstacle *obstacle,
                           Bounds box) {
    size_t count;
    obstacles->facets.count = 0;
    if (!find_triangles(obstacles, sheet, obstacle, box, &count) || !ARRAY_RESERVE(obstacles->facets, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        MovedTriangle moved = moved_triangle(obstacles, sheet, obstacle, i);
        ObstacleFacet *facet = &obstacles->facets.items[obstacles->facets.count];
        facet->bounds = BOUNDS_EMPTY;
        bool shaped = obstacle->moves
                          ? shape_facet(facet, 0, moved.corners[0]) && shape_facet(facet, 1, moved.corners[1])
                          : shape_still_facet(facet, moved.corners[0]);
        obstacles->facets.count += shaped && bounds_overlap(facet->bounds, box);
    }
    return true;
}

static bool keep_rod(RodSearch *search, Rod rod) {
    rod.bounds = BOUNDS_EMPTY;
    for (int i = 0; i < 4; i++) rod.bounds = bounds_include(rod.bounds, rod.ends[i / 2][i % 2]);
    rod.bounds = bounds_grow(rod.bounds, float_max(rod.radii[0], rod.radii[1]));
    rod.patch = search->patch;
    rod.obstacle = (uint32_t)(search->obstacle - search->obstacles->list.items);
    return !bounds_overlap(rod.bounds, search->box) || ARRAY_PUSH(search->obstacles->rods, rod);
}

// For ends that are given about the cloth's origin, after the iteration.
static bool add_rod(RodSearch *search, Vec3 a, Vec3 b, float radius_a, float radius_b) {
    const Obstacle *obstacle = search->obstacle;
    Rod rod = {.ends = {{a, b}, {a, b}}, .radii = {radius_a, radius_b}};
    for (int end = 0; obstacle->moves && end < 2; end++) {
        Vec3 local =
            mat3_apply_transposed(obstacle->now.rotation, vec3_sub(rod.ends[1][end], obstacle->now.position));
        rod.ends[0][end] = placement_apply(&obstacle->before, local);
    }
    return keep_rod(search, rod);
}

// For ends that are given in the obstacle's frame.
static bool add_local_rod(RodSearch *search, Vec3 a, Vec3 b, float radius) {
    const Obstacle *obstacle = search->obstacle;
    return add_rod(search, placement_apply(&obstacle->now, vec3_sub(a, obstacle->anchor)),
                   placement_apply(&obstacle->now, vec3_sub(b, obstacle->anchor)), radius, radius);
}

// The rods lie inside it: the axis of a stick, or a ring inside the rim of a disc.
static bool add_cylinder(RodSearch *search, float radius, float half) {
    if (radius <= half)
        return add_local_rod(search, (Vec3){0, radius - half, 0}, (Vec3){0, half - radius, 0}, radius);
    Vec3 from = {radius - half, 0, 0};
    for (int i = 1; i <= RIM_RODS; i++) {
        SineCosine way = math_sine_cosine_degrees(360.0 * i / RIM_RODS);
        Vec3 to = vec3_scale((Vec3){(float)way.cosine, 0, (float)way.sine}, radius - half);
        if (!add_local_rod(search, from, to, half)) return false;
        from = to;
    }
    return true;
}

static bool add_edge(void *search, Vec3 start, Vec3 end) { return add_local_rod(search, start, end, 0); }

// The line in which two planes meet, cut by the others and to the neighbourhood of the box.
static bool add_plane_edge(RodSearch *search, const ClothPlane *planes, uint32_t count, uint32_t a,
                           uint32_t b) {
    Vec3 way = vec3_cross(planes[a].normal, planes[b].normal),
         point = vec3_lerp(search->box.low, search->box.high, 0.5F);
    float squared = vec3_length_squared(way), high = vec3_distance(search->box.low, search->box.high),
          low = -high;
    if (squared < 1e-8F) return true;
    Vec3 shift = vec3_add_scaled(
        vec3_scale(vec3_cross(planes[b].normal, way), planes[a].offset - vec3_dot(planes[a].normal, point)),
        vec3_cross(way, planes[a].normal), planes[b].offset - vec3_dot(planes[b].normal, point));
    point = vec3_add_scaled(point, shift, 1 / squared);
    way = vec3_scale(way, 1 / sqrtf(squared));
    for (uint32_t i = 0; i < count && low < high; i++) {
        float room = planes[i].offset - vec3_dot(planes[i].normal, point),
              rate = vec3_dot(planes[i].normal, way);
        if (i == a || i == b) continue;
        if (rate > 0) high = float_min(high, room / rate);
        if (rate < 0) low = float_max(low, room / rate);
        if (rate == 0 && room < 0) return true;
    }
    return low >= high ||
           add_rod(search, vec3_add_scaled(point, way, low), vec3_add_scaled(point, way, high), 0, 0);
}

static bool add_plane_edges(RodSearch *search) {
    IndexSpan span = search->obstacle->planes;
    for (uint32_t a = 0; a < span.end - span.begin; a++)
        for (uint32_t b = 0; b < a; b++)
            if (!add_plane_edge(search, search->obstacles->planes.items + span.begin, span.end - span.begin, a,
                                b))
                return false;
    return true;
}

static bool add_creases(RodSearch *search, const ClothSheet *sheet) {
    size_t count;
    if (!find_triangles(search->obstacles, sheet, search->obstacle, search->box, &count)) return false;
    for (size_t i = 0; i < count; i++) {
        const float *radii = search->obstacle->creases->radii +
                             3 * (size_t)found_triangle(search->obstacles, search->obstacle, i);
        for (size_t k = 0; k < 3; k++) {
            if (!(radii[k] < sheet->widest_hole)) continue;
            MovedTriangle moved = moved_triangle(search->obstacles, sheet, search->obstacle, i);
            Rod rod = {.ends = {{moved.corners[0][k], moved.corners[0][(k + 1) % 3]},
                                {moved.corners[1][k], moved.corners[1][(k + 1) % 3]}}};
            if (!keep_rod(search, rod)) return false;
        }
    }
    return true;
}

bool obstacles_find_rods(Obstacles *obstacles, const ClothSheet *sheet, uint32_t index, uint32_t patch,
                         Bounds box) {
    const Obstacle *obstacle = &obstacles->list.items[index];
    const Geometry *geometry = obstacle->geometry;
    RodSearch search = {obstacles, obstacle, patch, box};
    if (obstacle->shape == SHAPE_TRIANGLES) return add_creases(&search, sheet);
    if (obstacle->shape == SHAPE_ROUND)
        return add_rod(&search, obstacle->base,
                       vec3_add_scaled(obstacle->base, obstacle->axis, obstacle->length), obstacle->radius,
                       obstacle->radius + obstacle->taper * obstacle->length);
    if (!geometry) return add_plane_edges(&search);
    if (obstacle->shape == SHAPE_CYLINDER)
        return add_cylinder(&search, geometry->radius, geometry->half_length);
    return geometry_operations(geometry)->visit_edges(geometry, add_edge, &search);
}
