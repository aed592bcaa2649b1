// Sorts a call's pairs by the kinds of their shapes, and hands each kind to its test.
#include "sim/collision/narrow/encounter.h"

// Shapes that share their tests. Of a pair, the one of the earlier family comes first.
typedef enum Family {
    FAMILY_ROUND,
    FAMILY_POLYHEDRON,
    FAMILY_CYLINDER,
    FAMILY_CLOSED_MESH,
    FAMILY_SHEET, // an open mesh or a heightfield

    FAMILY_PLANE,
    FAMILY_COUNT,
} Family;

enum { GROUP_COUNT = FAMILY_COUNT * FAMILY_COUNT };

static const uint8_t FAMILIES[GEOMETRY_KIND_COUNT] = {
    [GEOMETRY_SPHERE] = FAMILY_ROUND,      [GEOMETRY_CAPSULE] = FAMILY_ROUND,
    [GEOMETRY_BOX] = FAMILY_POLYHEDRON,    [GEOMETRY_CONVEX] = FAMILY_POLYHEDRON,
    [GEOMETRY_CYLINDER] = FAMILY_CYLINDER, [GEOMETRY_MESH] = FAMILY_SHEET,
    [GEOMETRY_PLANE] = FAMILY_PLANE,       [GEOMETRY_HEIGHTFIELD] = FAMILY_SHEET,
};

typedef struct Test {
    EncounterTest *one;
    LaneTest *eight;
} Test;

// Sheets and planes cannot be dynamic, and have no test against each other.
static const Test TESTS[FAMILY_COUNT][FAMILY_COUNT] = {
    [FAMILY_ROUND][FAMILY_ROUND] = {.eight = WIDE(collide_rounds)},
    [FAMILY_ROUND][FAMILY_POLYHEDRON] = {.one = WIDE(collide_round_polyhedron)},
    [FAMILY_ROUND][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_ROUND][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_POLYHEDRON][FAMILY_POLYHEDRON] = {.one = WIDE(collide_polyhedra)},
    [FAMILY_POLYHEDRON][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_POLYHEDRON][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_CYLINDER][FAMILY_CYLINDER] = {.one = WIDE(collide_any_convex)},
    [FAMILY_CYLINDER][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_CLOSED_MESH][FAMILY_PLANE] = {.one = WIDE(collide_plane)},
    [FAMILY_ROUND][FAMILY_CLOSED_MESH] = {.one = WIDE(collide_surface)},
    [FAMILY_ROUND][FAMILY_SHEET] = {.one = WIDE(collide_surface)},
    [FAMILY_POLYHEDRON][FAMILY_CLOSED_MESH] = {.one = WIDE(collide_surface)},
    [FAMILY_POLYHEDRON][FAMILY_SHEET] = {.one = WIDE(collide_surface)},
    [FAMILY_CYLINDER][FAMILY_CLOSED_MESH] = {.one = WIDE(collide_surface)},
    [FAMILY_CYLINDER][FAMILY_SHEET] = {.one = WIDE(collide_surface)},
    [FAMILY_CLOSED_MESH][FAMILY_CLOSED_MESH] = {.one = WIDE(collide_meshes)},
    [FAMILY_CLOSED_MESH][FAMILY_SHEET] = {.one = WIDE(collide_meshes)},

};

// A box is cut down to this many times the size of the other shape, so that floats serve against any floor.
#define CROP_REACHES 64.0F

static uint32_t family_of(const Geometry *geometry) {
    return geometry->mesh && geometry->mesh->closed ? FAMILY_CLOSED_MESH : FAMILIES[geometry->kind];
}

static uint32_t group_of(const NarrowPair *pair) {
    uint32_t a = family_of(pair->a), b = family_of(pair->b);
    return a < b ? a * FAMILY_COUNT + b : b * FAMILY_COUNT + a;
}

static double crop_side(float *half, double place, float most) {
    double room = *half > most ? (double)*half - (double)most : 0;
    *half = float_min(*half, most);
    return place > room ? room : place < -room ? -room : place;
}

// Replaces b with its part within `most` of a.
static void crop_box(NarrowPair *pair, Geometry *part, float most) {
    Vec3 half = pair->b->half_size;
    DVec3 place = quat_rotate_far(quat_inverse(pair->orientation_b), dvec3_scale(pair->offset, -1)), center;
    center.x = crop_side(&half.x, place.x, most);
    center.y = crop_side(&half.y, place.y, most);
    center.z = crop_side(&half.z, place.z, most);
    *part = geometry_box(half);
    pair->b = part;
    pair->offset = dvec3_add(pair->offset, quat_rotate_far(pair->orientation_b, center));
}

static NarrowPair swapped(const NarrowPair *pair) {
    return (NarrowPair){pair->b,
                        pair->a,
                        pair->orientation_b,
                        pair->orientation_a,
                        dvec3_scale(pair->offset, -1),
                        vec3_negate(pair->motion),
                        pair->margin,
                        pair->slop,
                        pair->cache};
}

static void swap_back(Manifold *manifold, Vec3 offset) {
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->position =
            vec3_add_scaled(vec3_add(point->position, offset), manifold->normal, point->separation);
    manifold->normal = vec3_negate(manifold->normal);
}

static NarrowResult collide_one(NarrowScratch *scratch, const NarrowPair *pair, EncounterTest *test) {
    NarrowPair cropped, turned;
    Geometry part;
    float most = CROP_REACHES * (pair->a->reach + pair->margin);
    if (pair->b->reach > 2 * most && pair->b->kind == GEOMETRY_BOX) {
        cropped = *pair;
        crop_box(&cropped, &part, most);
        pair = &cropped;
    }
    bool swap = family_of(pair->a) > family_of(pair->b);
    if (swap) turned = swapped(pair);
    ManifoldArray *manifolds = scratch->manifolds;
    size_t first = manifolds->count;
    Encounter encounter;
    encounter_start(&encounter, scratch, swap ? &turned : pair);
    test(&encounter);
    for (size_t i = first; swap && i < manifolds->count; i++)
        swap_back(&manifolds->items[i], vec3_from(pair->offset));
    return (NarrowResult){(uint32_t)first, (uint32_t)(manifolds->count - first)};
}

static void collide_group(NarrowScratch *scratch, const NarrowPair *pairs, const uint32_t *chosen,
                          uint32_t count, NarrowResult *results) {
    uint32_t group = group_of(&pairs[chosen[0]]);
    const Test *test = &TESTS[group / FAMILY_COUNT][group % FAMILY_COUNT];
    for (uint32_t i = 0; test->one && i < count; i++)
        results[chosen[i]] = collide_one(scratch, &pairs[chosen[i]], test->one);
    for (uint32_t i = 0; test->eight && i < count; i += LANES)
        test->eight(scratch, pairs, chosen + i, count - i < LANES ? count - i : LANES, results);
}

bool WIDE(narrow_collide)(NarrowScratch *scratch, const NarrowPair *pairs, uint32_t count,
                          NarrowResult *results, ManifoldArray *manifolds) {
    if (!ARRAY_RESERVE(scratch->order, (size_t)count + LANES)) return false;
    scratch->manifolds = manifolds;
    scratch->out_of_memory = false;
    uint32_t *order = scratch->order.items, starts[GROUP_COUNT + 1] = {0};
    for (uint32_t i = 0; i < count; i++) starts[group_of(&pairs[i])]++;
    for (uint32_t group = 0; group < GROUP_COUNT; group++) starts[group + 1] += starts[group];
    for (uint32_t i = count; i-- > 0;) {
        order[--starts[group_of(&pairs[i])]] = i;
        results[i] = (NarrowResult){(uint32_t)manifolds->count, 0};
    }
    memset(order + count, 0, LANES * sizeof *order);
    for (uint32_t group = 0; group < GROUP_COUNT; group++)
        if (starts[group] < starts[group + 1])
            collide_group(scratch, pairs, order + starts[group], starts[group + 1] - starts[group], results);
    return !scratch->out_of_memory;
}
