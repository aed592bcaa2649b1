// Cooks a convex hull: its vertices, merged faces and edges, one at a time and in blocks of eight.
#include "sim/geometry/hull.h"

#include <limits.h>

#include "sim/geometry/facets.h"
#include "sim/geometry/mass.h"
#include "sim/geometry/points.h"

// Shares of the hull's length: thinner than the first is flat but for rounding, and faces within the second of
// one plane are one face, as they were before the model's numbers were cut to a few digits.
#define FLAT_SHARE 1e-6
#define COPLANAR_SHARE 3e-5
// Merging must not change a thin hull by more than this share of its thickness.
#define THIN_SHARE 1e-2

static int compare_points(const void *left, const void *right) {
    for (int axis = 0; axis < 3; axis++) {
        float a = vec3_component(*(const Vec3 *)left, axis), b = vec3_component(*(const Vec3 *)right, axis);
        if (a != b) return a < b ? -1 : 1;
    }
    return 0;
}

// Snaps and sorts the points, and drops the repeats. Returns how many are left.
static uint32_t sort_points(Vec3 *sorted, const Vec3 *points, size_t count) {
    facets_snap_points(sorted, points, count);
    qsort(sorted, count, sizeof *sorted, compare_points);
    uint32_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (compare_points(&sorted[i], &sorted[kept - 1])) sorted[kept++] = sorted[i];
    return kept;
}

// How far the points reach from the first, then from that line, then from that plane.
static DVec3 measure_spans(const Vec3 *points, uint32_t count) {
    DVec3 axes[3] = {{0}};
    double spans[3] = {0};
    for (int k = 0; k < 3; k++) {
        for (uint32_t i = 1; i < count; i++) {
            DVec3 way = dvec3_sub(dvec3_from(points[i]), dvec3_from(points[0]));
            for (int done = 0; done < k; done++)
                way = dvec3_sub(way, dvec3_scale(axes[done], dvec3_dot(way, axes[done])));
            double length = dvec3_length(way);
            if (length <= spans[k]) continue;
            spans[k] = length;
            axes[k] = dvec3_scale(way, 1 / length);
        }
    }
    return (DVec3){spans[0], spans[1], spans[2]};
}

static bool allocate_blocks(Hull *hull, Arena *arena) {
    hull->vertex_blocks = arena_allocate(arena, geometry_blocks(hull->vertex_count), sizeof(Wide3));
    hull->face_blocks = arena_allocate(arena, geometry_blocks(hull->face_count), sizeof(Wide4));
    hull->edge_blocks = arena_allocate(arena, geometry_blocks(hull->edge_count), sizeof(HullEdgeBlock));
    return hull->vertex_blocks && hull->face_blocks && hull->edge_blocks;
}

// `numbers` gives each point's index among the vertices.
static bool copy_facets(Hull *hull, const Facets *facets, const Vec3 *points, const uint32_t *numbers,
                        Arena *arena) {
    Vec3 *vertices = arena_allocate(arena, hull->vertex_count + 1, sizeof *vertices); // read in rows of four
    HullFace *faces = arena_allocate(arena, hull->face_count, sizeof *faces);
    uint32_t *corners = arena_allocate(arena, hull->corner_count, sizeof *corners);
    HullEdge *edge = hull->edges = arena_allocate(arena, hull->edge_count, sizeof *edge);
    if (!vertices || !faces || !corners || !edge) return false;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const Facet *facet = &facets->facets.items[i];
        if (facet->count > hull->most_corners) hull->most_corners = facet->count;
        double length = dvec3_length(facet->area);
        Vec3 normal =
            vec3_from((DVec3){facet->area.x / length, facet->area.y / length, facet->area.z / length});
        faces[i] = (HullFace){normal, -INFINITY, facet->first, facet->count};
    }
    const FacetSide *sides = facets->sides.items;
    for (uint32_t i = 0; i < hull->corner_count; i++) {
        FacetSide side = sides[i];
        HullFace *face = &faces[side.facet];
        corners[i] = numbers[side.start];
        vertices[corners[i]] = points[side.start];
        face->offset = float_max(face->offset, vec3_dot(face->normal, points[side.start]));
        if (i < side.twin)
            *edge++ = (HullEdge){corners[i], numbers[side.end], side.facet, sides[side.twin].facet};
    }
    hull->vertices = vertices;
    hull->faces = faces;
    hull->corners = corners;
    return true;
}

static bool list_spokes(Hull *hull, Arena *arena) {
    uint32_t *starts = arena_allocate(arena, (size_t)hull->vertex_count + 1, sizeof *starts);
    uint32_t *spokes = arena_allocate(arena, hull->corner_count, sizeof *spokes);
    if (!starts || !spokes) return false;
    for (uint32_t i = 0; i < hull->corner_count; i++) starts[hull->corners[i]]++;
    for (uint32_t i = 0; i < hull->vertex_count; i++) starts[i + 1] += starts[i];
    for (uint32_t i = hull->edge_count; i-- > 0;) {
        spokes[--starts[hull->edges[i].start]] = i;
        spokes[--starts[hull->edges[i].end]] = i;
    }
    hull->spoke_starts = starts;
    hull->spokes = spokes;
    return true;
}

static void set_lane(Wide *x, Wide *y, Wide *z, uint32_t index, Vec3 value) {
    (*x)[index % LANES] = value.x;
    (*y)[index % LANES] = value.y;
    (*z)[index % LANES] = value.z;
}

static void set_lane3(Wide3 *block, uint32_t index, Vec3 value) {
    set_lane(&block->x, &block->y, &block->z, index, value);
}

static uint32_t or_last(uint32_t index, uint32_t count) { return index < count ? index : count - 1; }

static void fill_blocks(Hull *hull) {
    for (uint32_t i = 0; i < geometry_blocks(hull->vertex_count) * LANES; i++)
        set_lane3(&hull->vertex_blocks[i / LANES], i, hull->vertices[or_last(i, hull->vertex_count)]);
    for (uint32_t i = 0; i < geometry_blocks(hull->face_count) * LANES; i++) {
        const HullFace *face = &hull->faces[or_last(i, hull->face_count)];
        Wide4 *block = &hull->face_blocks[i / LANES];
        set_lane(&block->x, &block->y, &block->z, i, face->normal);
        block->w[i % LANES] = face->offset;
    }
    for (uint32_t i = 0; i < geometry_blocks(hull->edge_count) * LANES; i++) {
        HullEdge edge = hull->edges[or_last(i, hull->edge_count)];
        HullEdgeBlock *block = &hull->edge_blocks[i / LANES];
        set_lane3(&block->start, i, hull->vertices[edge.start]);
        set_lane3(&block->end, i, hull->vertices[edge.end]);
        set_lane3(&block->left, i, hull->faces[edge.left].normal);
        set_lane3(&block->right, i, hull->faces[edge.right].normal);
    }
}

static void find_center(Hull *hull) {
    hull->center = volume_mass(volume_of_hull(hull), 1).center;
    hull->inner_radius = INFINITY;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        hull->inner_radius = float_min(hull->inner_radius, face->offset - vec3_dot(face->normal, hull->center));
}

static bool build_hull(Hull *hull, const Facets *facets, const Vec3 *points, uint32_t count, Arena *arena) {
    uint32_t *numbers = memory_allocate(count, sizeof *numbers);
    if (!numbers) return false;
    *hull = (Hull){.face_count = (uint32_t)facets->facets.count,
                   .corner_count = (uint32_t)facets->sides.count,
                   .edge_count = (uint32_t)facets->sides.count / 2};
    for (size_t i = 0; i < facets->sides.count; i++) numbers[facets->sides.items[i].start] = 1;
    for (uint32_t i = 0; i < count; i++) numbers[i] = numbers[i] ? hull->vertex_count++ : NO_INDEX;
    bool ok = copy_facets(hull, facets, points, numbers, arena) && list_spokes(hull, arena) &&
              allocate_blocks(hull, arena);
    if (ok) {
        fill_blocks(hull);
        find_center(hull);
    }
    free(numbers);
    return ok;
}

static bool cook_sorted(Hull *hull, const Vec3 *points, uint32_t count, Arena *arena, Error *error) {
    DVec3 spans = measure_spans(points, count);
    // Points far from their origin were rounded more coarsely.
    double flat = FLAT_SHARE * (spans.x + (double)vec3_length(points[0]) / 4);
    if (spans.y <= flat)
        return error_set(error, ERROR_INPUT, "the points lie on one line, so their hull is flat");
    if (spans.z <= flat)
        return error_set(error, ERROR_INPUT, "the points lie in one plane, so their hull is flat");
    double coplanar = COPLANAR_SHARE * spans.x, thin = THIN_SHARE * spans.z;
    Facets facets = {0};
    bool ok = facets_from_points(&facets, points, count, error);
    if (ok && !(facets_merge(&facets, points, count, coplanar < thin ? coplanar : thin) &&
                build_hull(hull, &facets, points, count, arena)))
        ok = error_no_memory(error);
    facets_free(&facets);
    return ok;
}

bool geometry_convex(Geometry *geometry, const Vec3 *points, size_t count, Arena *arena, Error *error) {
    if (count < 4)
        return error_set(error, ERROR_INPUT, "a hull needs at least 4 points, not %zu, or it is flat", count);
    if (count > INT_MAX / 16) return error_set(error, ERROR_INPUT, "%zu points are too many for a hull", count);
    if (!points_check(points, count, error)) return false;
    Hull *hull = arena_allocate(arena, 1, sizeof *hull);
    Vec3 *sorted = hull ? memory_allocate(count, sizeof *sorted) : NULL;
    if (!sorted) return error_no_memory(error);
    bool ok = cook_sorted(hull, sorted, sort_points(sorted, points, count), arena, error);
    free(sorted);
    if (!ok) return false;
    *geometry = (Geometry){.kind = GEOMETRY_CONVEX, .hull = hull, .thickness = hull->inner_radius};
    points_measure(geometry, hull->vertices, hull->vertex_count);
    return true;
}

bool hull_cube(Hull *hull, Arena *arena) {
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) corners[i] = (Vec3){i & 4 ? 1 : -1, i & 2 ? 1 : -1, i & 1 ? 1 : -1};
    Error error = {0};
    bool ok = cook_sorted(hull, corners, COUNT_OF(corners), arena, &error);
    error_clear(&error);
    return ok;
}
