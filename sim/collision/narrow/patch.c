#include "sim/collision/narrow/patch.h"

// The normal of a group is that of its points within about this share of the slop of its deepest.
#define BEARING_SHARE 0.2F
// Points within this many slops of the deepest make a level outline.
#define LEVEL_SLOPS 4.0F
// A load is off centre from this share of the way to that outline.
#define OFF_CENTER_SHARE 0.66F
// The points before it are as far apart as they can be, past this share of the rest of that way.
#define FRONT_SHARE 0.3F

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

// Four corners reach only 0.7 of the way to a round outline between them, and a load beyond that would tip a
// can that should stand. So where one is off centre, two stand before it, and two stand behind.
static bool choose_around_load(Manifold *chosen, const PointArray *points, const NarrowPair *pair,
                               float highest) {
    const ManifoldPoint *end = points->items + points->count;
    Vec3 center = {0};
    float level = 0;
    for (const ManifoldPoint *point = points->items; point < end; point++) {
        if (point->separation > highest) continue;
        center = vec3_add(center, point->position);
        level++;
    }
    if (level <= MANIFOLD_POINTS) return false;
    center = vec3_scale(center, 1 / level);
    Vec3 load = vec3_sub(pair->pressed, center);
    float steepness = vec3_dot(pair->pressing, chosen->normal);
    if (steepness != 0)
        load = vec3_add_scaled(load, pair->pressing, -vec3_dot(load, chosen->normal) / steepness);
    Vec3 across = vec3_cross(chosen->normal, load), ahead = vec3_cross(across, chosen->normal);
    // Lengths from here on are multiplied by the load's distance.
    float distance = vec3_length_squared(ahead), reach = 0, best[MANIFOLD_POINTS] = {0};
    for (const ManifoldPoint *point = points->items; point < end; point++)
        if (point->separation <= highest)
            reach = float_max(reach, vec3_dot(vec3_sub(point->position, center), ahead));
    if (!(distance > OFF_CENTER_SHARE * reach)) return false;
    float front = distance + FRONT_SHARE * (reach - distance);
    ManifoldPoint corners[MANIFOLD_POINTS];
    for (const ManifoldPoint *point = points->items; point < end; point++) {
        if (point->separation > highest) continue;
        Vec3 place = vec3_sub(point->position, center);
        float forward = vec3_dot(place, ahead), side = vec3_dot(place, across);
        int corner = 2 * (forward < 0) + (side < 0);
        float score = forward < 0 ? fabsf(side) - forward : forward < front ? forward : reach + fabsf(side);
        if (score <= best[corner]) continue;
        best[corner] = score;
        corners[corner] = *point;
    }
    if (float_min(float_min(best[0], best[1]), float_min(best[2], best[3])) == 0) return false;
    for (int i = 0; i < MANIFOLD_POINTS; i++) chosen->points[i] = corners[i];
    chosen->count = MANIFOLD_POINTS;
    return true;
}

static void choose_widest(Manifold *chosen, const PointArray *points, float deepest, float slop) {
    float lowest = INFINITY, floor = deepest + PATCH_LEVEL_SHARE * slop;
    for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++) {
        float level = float_max(point->separation, floor) + vec3_dot(point->position, PATCH_SLOPE);
        if (level < lowest) chosen->points[0] = *point;
        lowest = float_min(level, lowest);
    }
    chosen->count = 1;
    while (chosen->count < MANIFOLD_POINTS && choose_next(chosen, points, deepest, slop)) continue;
}

static void choose_four(Manifold *chosen, const PointArray *points, const NarrowPair *pair, float slop) {
    const ManifoldPoint *deepest = points->items;
    for (const ManifoldPoint *point = points->items; point < points->items + points->count; point++)
        if (point->separation < deepest->separation) deepest = point;
    if (!pair->is_pressed ||
        !choose_around_load(chosen, points, pair, deepest->separation + LEVEL_SLOPS * slop))
        choose_widest(chosen, points, deepest->separation, slop);
    for (uint32_t i = 0; i < chosen->count; i++)
        if (chosen->points[i].separation <= deepest->separation + PATCH_DEEPER_SHARE * slop) return;
    include(chosen, *deepest, slop);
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
        choose_four(manifold, points, scratch->pair, slop);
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
