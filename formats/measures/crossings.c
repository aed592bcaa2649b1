#include "formats/measures/crossings.h"

#include "formats/drawing/meshes.h"
#include "sim/base/hash.h"
#include "sim/geometry/box_tree.h"

// An end that is nearer than this to a triangle's plane, in metres, only touches it.
#define TOUCHING 1e-7

// Corners are indices into the points of all cloths.
typedef struct ClothTriangle {
    uint32_t corners[3], cloth;
} ClothTriangle;

struct Crossings {
    const TrajectoryHeader *header;
    Isa isa;
    ARRAY(ClothTriangle) triangles;
    KeyArray edges; // sorted, each with its lower end in the high half
    ARRAY(Bounds) boxes;
    ARRAY(BoxNode) nodes;
    BoxTreeBuilder builder;
    IndexArray near;
    KeyArray hits; // a hash of each crossing's triangle and of the places of its edge's ends
};

static bool add_triangle(Crossings *crossings, uint32_t cloth, Triangle local) {
    ClothTriangle triangle = {.cloth = cloth};
    for (int i = 0; i < 3; i++) triangle.corners[i] = crossings->header->first_point[cloth] + local.corners[i];
    for (int i = 0; i < 3; i++) {
        uint32_t a = triangle.corners[i], b = triangle.corners[(i + 1) % 3];
        if (!ARRAY_PUSH(crossings->edges, (uint64_t)count_min(a, b) << 32 | count_max(a, b))) return false;
    }
    return ARRAY_PUSH(crossings->triangles, triangle);
}

Crossings *crossings_create(const TrajectoryHeader *header, Isa isa) {
    Crossings *crossings = memory_allocate(1, sizeof *crossings);
    if (!crossings) return NULL;
    *crossings = (Crossings){.header = header, .isa = isa};
    const Scene *scene = &header->scene;
    Tessellation mesh = {0};
    bool made = true;
    for (uint32_t cloth = 0; made && cloth < scene->cloths.count; cloth++) {
        made = tessellate_surface(&mesh, &scene->surfaces.items[scene->cloths.items[cloth].surface]);
        for (size_t i = 0; made && i < mesh.triangles.count; i++)
            made = add_triangle(crossings, cloth, mesh.triangles.items[i]);
    }
    tessellation_free(&mesh);
    sort_distinct_keys(&crossings->edges);
    if (made && ARRAY_RESIZE(crossings->boxes, crossings->triangles.count)) return crossings;
    crossings_destroy(crossings);
    return NULL;
}

void crossings_destroy(Crossings *crossings) {
    if (!crossings) return;
    ARRAY_FREE(crossings->triangles);
    ARRAY_FREE(crossings->edges);
    ARRAY_FREE(crossings->boxes);
    ARRAY_FREE(crossings->nodes);
    ARRAY_FREE(crossings->near);
    ARRAY_FREE(crossings->hits);
    box_tree_builder_free(&crossings->builder);
    free(crossings);
}

// With n = u x v, the ends are at the heights (p - a).n and (q - a).n. The point x between them at height 0 is
// a + s u + t v, where s n.n = (x x v).n and t n.n = (u x x).n.
static bool passes_through(DVec3 p, DVec3 q, DVec3 a, DVec3 b, DVec3 c) {
    DVec3 u = dvec3_sub(b, a), v = dvec3_sub(c, a), normal = dvec3_cross(u, v), start = dvec3_sub(p, a);
    double area = dvec3_dot(normal, normal), first = dvec3_dot(start, normal),
           second = dvec3_dot(dvec3_sub(q, a), normal);
    if (first * second >= 0 || fmin(first * first, second * second) <= TOUCHING * TOUCHING * area) return false;
    DVec3 point = dvec3_add(start, dvec3_scale(dvec3_sub(q, p), first / (first - second)));
    double s = dvec3_dot(dvec3_cross(point, v), normal), t = dvec3_dot(dvec3_cross(u, point), normal);
    return s >= 0 && t >= 0 && s + t <= area;
}

// Rounding keeps the order of coordinates, so boxes that meet still do.
static Bounds box_around(const DVec3 *points, const uint32_t *corners, int count) {
    Bounds box = BOUNDS_EMPTY;
    for (int i = 0; i < count; i++) box = bounds_include(box, dvec3_difference(points[corners[i]], points[0]));
    return box;
}

static bool has_corner(const ClothTriangle *triangle, uint32_t point) {
    return triangle->corners[0] == point || triangle->corners[1] == point || triangle->corners[2] == point;
}

// `own` says whether the edge is of one of the cloths.
static bool follow_edge(Crossings *crossings, const BoxTree *tree, const DVec3 *points, const uint32_t ends[2],
                        bool own, IndexSet cloths) {
    DVec3 p = points[ends[0]], q = points[ends[1]];
    crossings->near.count = 0;
    if (!WIDE_PICK(crossings->isa, box_tree_query_box)(tree, box_around(points, ends, 2), &crossings->near))
        return false;
    for (size_t i = 0; i < crossings->near.count; i++) {
        uint32_t index = crossings->near.items[i];
        const ClothTriangle *triangle = &crossings->triangles.items[index];
        const uint32_t *corners = triangle->corners;
        if (has_corner(triangle, ends[0]) || has_corner(triangle, ends[1]) ||
            !(own || index_set_has(cloths, triangle->cloth)) ||
            !passes_through(p, q, points[corners[0]], points[corners[1]], points[corners[2]]))
            continue;
        if (!ARRAY_PUSH(crossings->hits, hash_bytes(index, &p, sizeof p) + hash_bytes(index, &q, sizeof q)))
            return false;
    }
    return true;
}

bool crossings_count(Crossings *crossings, const DVec3 *points, IndexSet cloths, size_t *count) {
    uint32_t triangle_count = (uint32_t)crossings->triangles.count, cloth = 0;
    for (uint32_t i = 0; i < triangle_count; i++)
        crossings->boxes.items[i] = box_around(points, crossings->triangles.items[i].corners, 3);
    if (!box_tree_plan(&crossings->builder, crossings->boxes.items, NULL, triangle_count) ||
        !ARRAY_RESIZE(crossings->nodes, crossings->builder.spans.count))
        return false;
    BoxTree tree = box_tree_fill(&crossings->builder, crossings->boxes.items, crossings->nodes.items);
    crossings->hits.count = 0;
    for (size_t i = 0; i < crossings->edges.count; i++) {
        const uint32_t ends[2] = {(uint32_t)(crossings->edges.items[i] >> 32),
                                  (uint32_t)crossings->edges.items[i]};
        while (ends[0] >= crossings->header->first_point[cloth + 1]) cloth++;
        if (!follow_edge(crossings, &tree, points, ends, index_set_has(cloths, cloth), cloths)) return false;
    }
    sort_distinct_keys(&crossings->hits);
    *count = crossings->hits.count;
    return true;
}
