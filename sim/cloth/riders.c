// With all riders at their particles, the triangles are those that were solved, and these do not cross. So
// drawing in the riders of triangles that cross, again and again, comes to an end with no crossing.
#include "sim/cloth/riders.h"

#include "sim/cloth/crossed.h"
#include "sim/geometry/box_tree.h"

typedef struct SeenTriangle {
    ClothSheet *sheet;
    uint32_t vertices[3];
    Vec3 corners[3]; // when it was last looked at
} SeenTriangle;

typedef struct RiderSearch {
    DVec3 origin;
    ARRAY(SeenTriangle) ridden; // those with a rider
    IndexArray suspects;        // of those: at first all, and then the ones that have changed
    ARRAY(Bounds) boxes;
    BoxTree tree;
    IndexArray found;
} RiderSearch;

typedef bool SeenVisitor(RiderSearch *search, const SeenTriangle *triangle);

static Points seen_points(const ClothSheet *sheet) {
    return (Points){sheet->vertices[0], sheet->vertices[1], sheet->vertices[2]};
}

static Vec3 solved_corner(const SeenTriangle *triangle, int corner) {
    uint32_t particle = triangle->sheet->mesh->particle_of[triangle->vertices[corner]];
    return particle == NO_INDEX ? triangle->corners[corner] : points_get(triangle->sheet->position, particle);
}

static bool is_equal(Vec3 a, Vec3 b) { return vec3_is_zero(vec3_sub(a, b)); }

static bool is_ridden(const SeenTriangle *triangle) {
    for (int k = 0; k < 3; k++)
        if (!is_equal(triangle->corners[k], solved_corner(triangle, k))) return true;
    return false;
}

static Bounds box_of(const RiderSearch *search, const SeenTriangle *triangle) {
    Vec3 shift = dvec3_difference(triangle->sheet->state.origin, search->origin);
    Bounds box = BOUNDS_EMPTY;
    for (int k = 0; k < 3; k++) box = bounds_include(box, vec3_add(triangle->corners[k], shift));
    return box;
}

static bool pierces(const Vec3 a[3], const Vec3 b[3]) {
    Vec3 normal = vec3_cross(vec3_sub(b[1], b[0]), vec3_sub(b[2], b[0])), where;
    float heights[3];
    for (int k = 0; k < 3; k++)
        heights[k] = is_equal(a[k], b[1]) || is_equal(a[k], b[2]) ? 0 : vec3_dot(vec3_sub(a[k], b[0]), normal);
    for (int k = 0; k < 3; k++)
        if (heights[k] * heights[(k + 1) % 3] < 0 &&
            edge_crosses_by((Vec3[]){a[k], a[(k + 1) % 3]}, b, 0, &where))
            return true;
    return false;
}

static bool triangles_cross(const SeenTriangle *a, const SeenTriangle *b) {
    const SceneCloth *source = a->sheet->source;
    if ((a->sheet == b->sheet ? source->self_distance : source->layer_distance) == 0) return false;
    Vec3 shift = dvec3_difference(b->sheet->state.origin, a->sheet->state.origin), other[3];
    for (int k = 0; k < 3; k++) other[k] = vec3_add(b->corners[k], shift);
    return pierces(a->corners, other) || pierces(other, a->corners);
}

static void draw_in(const SeenTriangle *triangle) {
    for (int k = 0; k < 3; k++)
        points_set(seen_points(triangle->sheet), triangle->vertices[k], solved_corner(triangle, k));
}

// Returns whether it has changed.
static bool look_at(SeenTriangle *triangle) {
    bool changed = false;
    for (int k = 0; k < 3; k++) {
        Vec3 place = points_get(seen_points(triangle->sheet), triangle->vertices[k]);
        changed |= !is_equal(place, triangle->corners[k]);
        triangle->corners[k] = place;
    }
    return changed;
}

static bool list_triangle(RiderSearch *search, const SeenTriangle *triangle) {
    return !is_ridden(triangle) || (ARRAY_PUSH(search->suspects, (uint32_t)search->ridden.count) &&
                                    ARRAY_PUSH(search->ridden, *triangle));
}

static bool test_triangle(RiderSearch *search, const SeenTriangle *triangle) {
    search->found.count = 0;
    if (!WIDE_PICK(triangle->sheet->around->isa, box_tree_query_box)(&search->tree, box_of(search, triangle),
                                                                     &search->found))
        return false;
    for (size_t i = 0; i < search->found.count; i++) {
        const SeenTriangle *other = &search->ridden.items[search->suspects.items[search->found.items[i]]];
        if (!triangles_cross(triangle, other)) continue;
        draw_in(triangle);
        draw_in(other);
    }
    return true;
}

static bool visit_fabrics(RiderSearch *search, ClothSheet *sheets, uint32_t count, SeenVisitor *visit) {
    for (ClothSheet *sheet = sheets; sheet < sheets + count; sheet++) {
        if (sheet->source->model != MODEL_FABRIC || sheet->state.disabled) continue;
        const ClothSurface *surface = &sheet->around->scene->surfaces.items[sheet->source->surface];
        const uint32_t *corners = surface->corners, *starts = surface->face_starts;
        for (uint32_t face = 0; face < surface->face_count; face++)
            for (uint32_t i = starts[face] + 2; i < starts[face + 1]; i++) {
                SeenTriangle triangle = {.sheet = sheet,
                                         .vertices = {corners[starts[face]], corners[i - 1], corners[i]}};
                look_at(&triangle);
                if (!visit(search, &triangle)) return false;
            }
    }
    return true;
}

static bool test_suspects(RiderSearch *search, ClothSheet *sheets, uint32_t count) {
    if (!ARRAY_RESIZE(search->boxes, search->suspects.count)) return false;
    for (size_t i = 0; i < search->suspects.count; i++)
        search->boxes.items[i] = box_of(search, &search->ridden.items[search->suspects.items[i]]);
    Arena arena = {0};
    bool done = box_tree_build(&search->tree, search->boxes.items, (uint32_t)search->boxes.count, &arena) &&
                visit_fabrics(search, sheets, count, test_triangle);
    arena_free(&arena);
    search->suspects.count = 0;
    for (uint32_t i = 0; done && i < search->ridden.count; i++)
        done = !look_at(&search->ridden.items[i]) || ARRAY_PUSH(search->suspects, i);
    return done;
}

bool riders_draw_in(ClothSheet *sheets, uint32_t count) {
    uint32_t first = 0;
    while (first < count && !sheets[first].mesh->riders.count) first++;
    if (first == count) return true;
    RiderSearch search = {.origin = sheets[first].state.origin};
    bool done = visit_fabrics(&search, sheets, count, list_triangle);
    while (done && search.suspects.count) done = test_suspects(&search, sheets, count);
    ARRAY_FREE(search.suspects);
    ARRAY_FREE(search.ridden);
    ARRAY_FREE(search.boxes);
    ARRAY_FREE(search.found);
    return done;
}
