#include "sim/collision/narrow/patch.h"

// The normal of a group is that of its points within about this share of the slop of its deepest.
#define BEARING_SHARE 0.2F

// How much a point would add to those chosen so far: a length or an area, squared.
static inline float spread(const Manifold *chosen, Vec3 position) {
    const ManifoldPoint *points = chosen->points;
    Vec3 way = vec3_sub(position, points[0].position);
    if (chosen->count == 1) return vec3_length_squared(vec3_cross(way, chosen->normal));
    float area = vec3_dot(vec3_cross(vec3_sub(points[1].position, points[0].position), way), chosen->normal);
    if (chosen->count == 2) return area * area;
    // The first three wind counter-clockwise, so only a point outside them makes a negative area.
    for (int i = 1; i < 3; i++) {
        Vec3 side = vec3_sub(points[(i + 1) % 3].position, points[i].position);
        area =
            float_min(area, vec3_dot(vec3_cross(side, vec3_sub(position, points[i].position)), chosen->normal));
    }
    return area < 0 ? area * area : 0;
}

static void wind_counter_clockwise(Manifold *chosen) {
    ManifoldPoint *points = chosen->points, second = points[1];
    Vec3 area = vec3_cross(vec3_sub(second.position, points[0].position),
                           vec3_sub(points[2].position, points[0].position));
    if (vec3_dot(area, chosen->normal) >= 0) return;
    points[1] = points[2];
    points[2] = second;
}

static bool choose_next(Manifold *chosen, const PointArray *points, float deepest, float slop) {
    float width = chosen->count == 1
                      ? 1
                      : vec3_length_squared(vec3_sub(chosen->points[1].position, chosen->points[0].position));
    float least = slop * slop * width / 4, best = 0;
    const ManifoldPoint *next = NULL;
    for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++) {
        float added = spread(chosen, point->position),
              rise = vec3_dot(vec3_sub(point->position, chosen->points[0].position), PATCH_SLOPE);
        float preferred = PATCH_PREFERENCE * rise * rise;
        if (chosen->count == 3)
            preferred = PATCH_EVENING_SHARE *
                        vec3_length_squared(vec3_sub(point->position, chosen->points[2].position));
        if (chosen->count > 1) preferred *= added / width;
        float score = (added + preferred) / float_max(point->separation - deepest, slop);
        if (added <= least || score <= best) continue;
        best = score;
        next = point;
    }
    if (next) chosen->points[chosen->count++] = *next;
    if (next && chosen->count == 3) wind_counter_clockwise(chosen);
    return next != NULL;
}

// Adds the point, or lets it stand for the nearest chosen one when that is close or there is no room.
static inline void include(Manifold *chosen, ManifoldPoint point, float slop) {
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < chosen->count; i++) {
        float squared = vec3_length_squared(vec3_sub(chosen->points[i].position, point.position));
        nearest = squared < least ? i : nearest;
        least = float_min(squared, least);
    }
    if (least > slop * slop && chosen->count < MANIFOLD_POINTS)
        chosen->points[chosen->count++] = point;
    else if (point.separation < chosen->points[nearest].separation)
        chosen->points[nearest] = point;
}

// Points that bear a load stay, as the solver has their forces: each gets the candidate that is nearest.
static void keep_bearing(Manifold *chosen, const PointArray *points, const Bearing *bearing, float slop) {
    for (const Vec3 *old = bearing->points; old < bearing->points + bearing->count; old++) {
        const ManifoldPoint *nearest = points->items;
        float least = INFINITY;
        for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++) {
            float squared = vec3_length_squared(vec3_sub(point->position, *old));
            nearest = squared < least ? point : nearest;
            least = float_min(squared, least);
        }
        include(chosen, *nearest, slop);
    }
}

// An outline may have grown around the four that bear. So the one that adds least to the others makes way for
// one that adds over twice the area.
static void widen(Manifold *chosen, const PointArray *points, float deepest, float slop) {
    Manifold best = *chosen;
    float least = INFINITY;
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Manifold others = *chosen;
        others.points[i] = chosen->points[--others.count];
        wind_counter_clockwise(&others);
        float added = spread(&others, chosen->points[i].position);
        if (added < least) best = others;
        least = float_min(added, least);
    }
    Manifold others = best;
    if (choose_next(&best, points, deepest, slop) &&
        spread(&others, best.points[others.count].position) > 4 * least)
        *chosen = best;
}

static ManifoldPoint choose_first(const PointArray *points, float floor) {
    const ManifoldPoint *first = points->items;
    float lowest = INFINITY;
    for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++) {
        float level = float_max(point->separation, floor) + vec3_dot(point->position, PATCH_SLOPE);
        first = level < lowest ? point : first;
        lowest = float_min(level, lowest);
    }
    return *first;
}

// Four corners reach only 0.7 of the way to a round outline between them. A load beyond that comes to lie on
// two, and tips the body on to the deepest point, which so joins them, as in a pivot of the simplex method.
static void choose_four(Manifold *chosen, const PointArray *points, const Bearing *bearing, float slop) {
    const ManifoldPoint *deepest = points->items;
    for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++)
        if (point->separation < deepest->separation) deepest = point;
    float level = bearing->soft ? float_max(deepest->separation, 0) : deepest->separation;
    chosen->count = 0;
    keep_bearing(chosen, points, bearing, slop);
    uint32_t kept = chosen->count;
    if (chosen->count == 0)
        include(chosen, choose_first(points, level + PATCH_LEVEL_SHARE * slop), slop);
    else if (chosen->count == MANIFOLD_POINTS)
        widen(chosen, points, level, slop);
    else if (chosen->count < 3)
        include(chosen, *deepest, slop);
    if (chosen->count == 3) wind_counter_clockwise(chosen);
    while (chosen->count < MANIFOLD_POINTS && choose_next(chosen, points, level, slop)) continue;
    // Four that all bear hold their load. To follow the deepest point of their give would pump a wobble.
    float give = kept == MANIFOLD_POINTS ? float_max(-deepest->separation, 0) / 2 : 0;
    if (manifold_separation(chosen) > level + give + PATCH_DEEPER_SHARE * slop) include(chosen, *deepest, slop);
}

void patch_add(NarrowScratch *scratch, const Vec3 *normal, uint32_t material, float slop) {
    const PointArray *points = &scratch->points;
    ManifoldArray *manifolds = scratch->manifolds;
    if (!points->count || !scratch_check(scratch, ARRAY_RESERVE(*manifolds, manifolds->count + 1))) return;
    Manifold *manifold = &manifolds->items[manifolds->count++];
    for (int i = 0; i < MANIFOLD_POINTS; i++) manifold->points[i] = points->items[0];
    manifold->normal = *normal;
    manifold->count = 1;
    manifold->cell_material = material;
    if (points->count > MANIFOLD_POINTS)
        choose_four(manifold, points, &scratch->bearing, slop);
    else
        for (size_t i = 1; i < points->count; i++) include(manifold, points->items[i], slop);
}

// Marks the contacts that belong with `seed`, copies their points, and returns the least separation.
static float gather_group(NarrowScratch *scratch, uint32_t seed, float alike) {
    SurfaceContact *contacts = scratch->contacts.items;
    float deepest = INFINITY;
    scratch->points.count = 0;
    for (size_t i = seed; i < scratch->contacts.count; i++) {
        SurfaceContact *contact = &contacts[i];
        if (contact->patch != NO_INDEX || contact->material != contacts[seed].material ||
            vec3_dot(contact->normal, contacts[seed].normal) < alike)
            continue;
        contact->patch = seed;
        deepest = float_min(deepest, contact->point.separation);
        scratch->points.items[scratch->points.count++] = contact->point;
    }
    return deepest;
}

void patch_add_groups(NarrowScratch *scratch, float alike, float slop) {
    const SurfaceContact *contacts = scratch->contacts.items;
    scratch->points.count = 0;
    if (!scratch_check(scratch, ARRAY_RESERVE(scratch->points, scratch->contacts.count))) return;
    for (uint32_t seed = 0; seed < scratch->contacts.count; seed++) {
        if (contacts[seed].patch != NO_INDEX) continue;
        float deepest = gather_group(scratch, seed, alike), bearing = BEARING_SHARE * slop;
        Vec3 normal = contacts[seed].normal, sum = {0};
        if (scratch->points.count > 1) {
            for (size_t i = seed; i < scratch->contacts.count; i++) {
                if (contacts[i].patch != seed) continue;
                float weight = bearing / (contacts[i].point.separation - deepest + bearing);
                sum = vec3_add_scaled(sum, contacts[i].normal, weight * weight);
            }
            normal = vec3_normalize_or(sum, normal);
        }
        patch_add(scratch, &normal, contacts[seed].material, slop);
    }
}
