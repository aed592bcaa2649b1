#include "sim/geometry/facets.h"

#include <string.h>

#include "sim/geometry/points.h"
#include "sim/geometry/quickhull.h"

// A side or a facet, to be sorted by a key that no other has.
typedef struct Ranked {
    uint64_t key;
    uint32_t index;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

static uint64_t pair_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

void facets_free(Facets *facets) {
    ARRAY_FREE(facets->facets);
    ARRAY_FREE(facets->sides);
}

static bool add_ring(Facets *facets, const Vec3 *points, const uint32_t *ring, uint32_t count) {
    uint32_t lowest = 0;
    for (uint32_t i = 1; i < count; i++) lowest = ring[i] < ring[lowest] ? i : lowest;
    Facet facet = {.first = (uint32_t)facets->sides.count, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        FacetSide side = {ring[(lowest + i) % count], ring[(lowest + i + 1) % count],
                          (uint32_t)facets->facets.count, NO_INDEX};
        facet.area =
            dvec3_add(facet.area, points_area(points[ring[lowest]], points[side.start], points[side.end]));
        if (!ARRAY_PUSH(facets->sides, side)) return false;
    }
    return ARRAY_PUSH(facets->facets, facet);
}

// Finds each side's twin, and says in `whole` whether every side has just one.
static bool link_sides(Facets *facets, bool *whole) {
    size_t count = facets->sides.count;
    FacetSide *sides = facets->sides.items;
    Ranked *order = memory_allocate(count, sizeof *order);
    if (!order) return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = sides[i].start, end = sides[i].end;
        order[i] = (Ranked){start < end ? pair_key(start, end) : pair_key(end, start), i};
    }
    qsort(order, count, sizeof *order, compare_ranked);
    *whole = count % 2 == 0 && facets->facets.count >= 4;
    for (size_t i = 0; *whole && i < count; i += 2) {
        FacetSide *one = &sides[order[i].index], *other = &sides[order[i + 1].index];
        *whole = one->start == other->end && one->end == other->start &&
                 (i == 0 || order[i - 1].key != order[i].key);
        one->twin = order[i + 1].index;
        other->twin = order[i].index;
    }
    free(order);
    return true;
}

// Copies the facets in the order of their first sides, which owes nothing to how they were found.
static bool sort_facets(Facets *sorted, const Facets *found, const Vec3 *points) {
    Ranked *order = memory_allocate(found->facets.count, sizeof *order);
    IndexArray ring = {0};
    bool ok = order != NULL;
    for (uint32_t i = 0; ok && i < found->facets.count; i++) {
        const FacetSide *side = &found->sides.items[found->facets.items[i].first];
        order[i] = (Ranked){pair_key(side->start, side->end), i};
    }
    if (ok) qsort(order, found->facets.count, sizeof *order, compare_ranked);
    for (size_t i = 0; ok && i < found->facets.count; i++) {
        const Facet *facet = &found->facets.items[order[i].index];
        ring.count = 0;
        for (uint32_t k = 0; ok && k < facet->count; k++)
            ok = ARRAY_PUSH(ring, found->sides.items[facet->first + k].start);
        ok = ok && add_ring(sorted, points, ring.items, facet->count);
    }
    ARRAY_FREE(ring);
    free(order);
    return ok;
}

typedef struct Merger {
    const Facets *facets;
    const Vec3 *points;
    const LatticePoint *lattice; // unless NULL, triangles are joined only if they lie in just the same plane
    double tolerance;
    uint32_t *groups;  // for each facet, the one whose plane it has joined
    uint32_t *members; // the facets, group by group
    uint32_t member_count;
    uint32_t *degrees; // for each vertex, the groups that meet there
} Merger;

static bool lies_in_plane(const Merger *merger, const Facet *facet, const Facet *seed) {
    const FacetSide *sides = merger->facets->sides.items;
    if (merger->lattice) {
        const LatticePoint *at = merger->lattice;
        const FacetSide *base = &sides[seed->first];
        for (uint32_t i = facet->first; i < facet->first + facet->count; i++)
            if (!lattice_is_coplanar(at[base[0].start], at[base[1].start], at[base[2].start],
                                     at[sides[i].start]))
                return false;
        return true;
    }
    DVec3 origin = dvec3_from(merger->points[sides[seed->first].start]);
    double limit = merger->tolerance * dvec3_length(seed->area);
    for (uint32_t i = facet->first; i < facet->first + facet->count; i++)
        if (fabs(dvec3_dot(dvec3_sub(dvec3_from(merger->points[sides[i].start]), origin), seed->area)) > limit)
            return false;
    return true;
}

static void grow_group(Merger *merger, uint32_t seed) {
    const Facet *facets = merger->facets->facets.items;
    const FacetSide *sides = merger->facets->sides.items;
    uint32_t next = merger->member_count;
    merger->groups[seed] = seed;
    merger->members[merger->member_count++] = seed;
    for (; next < merger->member_count; next++) {
        const Facet *facet = &facets[merger->members[next]];
        for (uint32_t i = facet->first; i < facet->first + facet->count; i++) {
            uint32_t other = sides[sides[i].twin].facet;
            if (merger->groups[other] != NO_INDEX || !lies_in_plane(merger, &facets[other], &facets[seed]))
                continue;
            merger->groups[other] = seed;
            merger->members[merger->member_count++] = other;
        }
    }
}

// The largest facets have the surest planes, so they gather the others.
static bool group_facets(Merger *merger) {
    size_t count = merger->facets->facets.count;
    Ranked *order = memory_allocate(count, sizeof *order);
    if (!order) return false;
    for (uint32_t i = 0; i < count; i++) {
        double area = dvec3_length(merger->facets->facets.items[i].area);
        uint64_t bits;
        memcpy(&bits, &area, sizeof bits);
        order[i] = (Ranked){~bits, i};
        merger->groups[i] = NO_INDEX;
    }
    qsort(order, count, sizeof *order, compare_ranked);
    for (size_t i = 0; i < count; i++)
        if (merger->groups[order[i].index] == NO_INDEX) grow_group(merger, order[i].index);
    free(order);
    return true;
}

static bool on_outline(const Merger *merger, uint32_t side) {
    const FacetSide *sides = merger->facets->sides.items;
    return merger->groups[sides[side].facet] != merger->groups[sides[sides[side].twin].facet];
}

static uint32_t next_on_outline(const Merger *merger, uint32_t side) {
    const FacetSide *sides = merger->facets->sides.items;
    for (;; side = sides[side].twin) {
        const Facet *facet = &merger->facets->facets.items[sides[side].facet];
        side = facet->first + (side - facet->first + 1) % facet->count;
        if (on_outline(merger, side)) return side;
    }
}

// Adds each group's outline as a ring. One that has shrunk to a line is left out.
static bool trace_groups(const Merger *merger, Facets *merged) {
    const Facets *facets = merger->facets;
    IndexArray ring = {0};
    uint32_t traced = NO_INDEX;
    bool ok = true;
    for (uint32_t i = 0; i < facets->sides.count; i++)
        merger->degrees[facets->sides.items[i].start] += on_outline(merger, i);
    for (uint32_t i = 0; ok && i < merger->member_count; i++) {
        const Facet *facet = &facets->facets.items[merger->members[i]];
        uint32_t group = merger->groups[merger->members[i]], first = facet->first;
        while (first < facet->first + facet->count && !on_outline(merger, first)) first++;
        if (group == traced || first == facet->first + facet->count) continue;
        traced = group;
        ring.count = 0;
        uint32_t side = first;
        do {
            uint32_t vertex = facets->sides.items[side].start;
            ok = merger->degrees[vertex] < 3 || ARRAY_PUSH(ring, vertex);
            side = next_on_outline(merger, side);
        } while (ok && side != first);
        ok = ok && (ring.count < 3 || add_ring(merged, merger->points, ring.items, (uint32_t)ring.count));
    }
    ARRAY_FREE(ring);
    return ok;
}

// Whether no facet's plane cuts through the facet beside it.
static bool is_convex(const Facets *facets, const Vec3 *points, double tolerance) {
    const FacetSide *sides = facets->sides.items;
    for (size_t i = 0; i < facets->sides.count; i++) {
        const Facet *own = &facets->facets.items[sides[i].facet];
        const Facet *other = &facets->facets.items[sides[sides[i].twin].facet];
        uint32_t beyond = sides[other->first + (sides[i].twin - other->first + 1) % other->count].end;
        DVec3 way = dvec3_sub(dvec3_from(points[beyond]), dvec3_from(points[sides[i].start]));
        if (dvec3_dot(way, own->area) >= 4 * tolerance * dvec3_length(own->area)) return false;
    }
    return true;
}

// Fills `merged` with the outlines of the groups. Its sides are not linked yet.
static bool merge(Merger merger, uint32_t point_count, Facets *merged) {
    merger.groups = memory_allocate(merger.facets->facets.count, sizeof(uint32_t));
    merger.members = memory_allocate(merger.facets->facets.count, sizeof(uint32_t));
    merger.degrees = memory_allocate(point_count, sizeof(uint32_t));
    bool ok = merger.groups && merger.members && merger.degrees && group_facets(&merger) &&
              trace_groups(&merger, merged);
    free(merger.groups);
    free(merger.members);
    free(merger.degrees);
    return ok;
}

bool facets_merge(Facets *facets, const Vec3 *points, uint32_t count, double tolerance) {
    Facets merged = {0};
    bool whole = false;
    bool ok = merge((Merger){.facets = facets, .points = points, .tolerance = tolerance}, count, &merged) &&
              link_sides(&merged, &whole);
    if (ok && whole && is_convex(&merged, points, tolerance)) {
        facets_free(facets);
        *facets = merged;
    } else {
        facets_free(&merged);
    }
    return ok;
}

// On each axis, the spacing of floats at the largest coordinate.
static DVec3 lattice_spacing(const Vec3 *points, size_t count) {
    Vec3 largest = {0};
    for (size_t i = 0; i < count; i++) largest = vec3_max(largest, vec3_abs(points[i]));
    double spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        int exponent;
        frexpf(vec3_component(largest, axis), &exponent);
        spacing[axis] = ldexp(1, exponent - LATTICE_BITS);
    }
    return (DVec3){spacing[0], spacing[1], spacing[2]};
}

static LatticePoint lattice_point(Vec3 point, DVec3 spacing) {
    return (LatticePoint){(int32_t)round((double)point.x / spacing.x),
                          (int32_t)round((double)point.y / spacing.y),
                          (int32_t)round((double)point.z / spacing.z)};
}

void facets_snap_points(Vec3 *snapped, const Vec3 *points, size_t count) {
    DVec3 spacing = lattice_spacing(points, count);
    for (size_t i = 0; i < count; i++) {
        LatticePoint at = lattice_point(points[i], spacing);
        snapped[i] = vec3_from((DVec3){at.x * spacing.x, at.y * spacing.y, at.z * spacing.z});
    }
}

bool facets_from_points(Facets *facets, const Vec3 *points, uint32_t count, Error *error) {
    LatticePoint *lattice = memory_allocate(count, sizeof *lattice);
    if (!lattice) return error_no_memory(error);
    DVec3 spacing = lattice_spacing(points, count);
    for (uint32_t i = 0; i < count; i++) lattice[i] = lattice_point(points[i], spacing);
    HullTriangles triangles = {0};
    Facets fine = {0}, found = {0};
    bool ok = quickhull(lattice, count, &triangles), whole = false;
    for (size_t i = 0; ok && i < triangles.count; i++)
        ok = add_ring(&fine, points, triangles.items[i].corners, 3);
    ok = ok && link_sides(&fine, &whole);
    if (ok && whole)
        ok = merge((Merger){.facets = &fine, .points = points, .lattice = lattice}, count, &found) &&
             sort_facets(facets, &found, points) && link_sides(facets, &whole);
    facets_free(&found);
    facets_free(&fine);
    ARRAY_FREE(triangles);
    free(lattice);
    if (!ok) return error_no_memory(error);
    return whole || error_set(error, ERROR_INPUT, "the points lie too nearly in one plane to have a hull");
}
