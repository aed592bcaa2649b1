#include "sim/geometry/adjacency.h"

#include "sim/geometry/points.h"

// A crack is closed if it is narrower than this share of the edge's length, or than rounding at its place.
#define CRACK_SHARE 2e-4F
#define ROUNDING_SHARE 5e-7F

// An edge in search of the triangle that goes on from it.
typedef struct Seam {
    uint32_t triangle;
    Vec3 start, middle, along, outward; // the last two are of unit length
    Vec3 wing;
} Seam;

bool adjacency_find_fans(Mesh *mesh, Arena *arena) {
    uint32_t *starts = arena_allocate(arena, (size_t)mesh->vertex_count + 1, sizeof *starts);
    uint32_t *fans = arena_allocate(arena, 3 * (size_t)mesh->triangle_count, sizeof *fans);
    if (!starts || !fans) return false;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++) starts[mesh->triangles[i].corners[k]]++;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) starts[i + 1] += starts[i];
    for (uint32_t i = mesh->triangle_count; i-- > 0;)
        for (int k = 0; k < 3; k++) fans[--starts[mesh->triangles[i].corners[k]]] = i;
    mesh->fan_starts = starts;
    mesh->fans = fans;
    return true;
}

static int corner_of(const Triangle *triangle, uint32_t vertex) {
    for (int k = 0; k < 3; k++)
        if (triangle->corners[k] == vertex) return k;
    return -1;
}

// Steps through the other triangles on an edge; `cursor` starts at 0. NO_INDEX after the last.
static uint32_t next_on_edge(const Mesh *mesh, uint32_t triangle, int edge, uint32_t *cursor) {
    const uint32_t *corners = mesh->triangles[triangle].corners, *starts = mesh->fan_starts;
    uint32_t a = corners[edge], b = corners[(edge + 1) % 3];
    uint32_t hub = starts[a + 1] - starts[a] <= starts[b + 1] - starts[b] ? a : b;
    while (starts[hub] + *cursor < starts[hub + 1]) {
        uint32_t other = mesh->fans[starts[hub] + (*cursor)++];
        if (other != triangle && corner_of(&mesh->triangles[other], a ^ b ^ hub) >= 0) return other;
    }
    return NO_INDEX;
}

static Vec3 direction_of(DVec3 way) {
    double length = dvec3_length(way);
    return length > 0 ? vec3_from(dvec3_scale(way, 1 / length)) : vec3_splat(0);
}

static Vec3 corner(const Mesh *mesh, uint32_t triangle, int k) {
    return mesh->vertices[mesh->triangles[triangle].corners[k % 3]];
}

static Vec3 normal_of(const Mesh *mesh, uint32_t triangle) {
    return direction_of(
        points_area(corner(mesh, triangle, 0), corner(mesh, triangle, 1), corner(mesh, triangle, 2)));
}

// Of several wings, the one that bends least is kept. One that folds right back is the triangle's own copy.
static void offer_wing(Seam *seam, Vec3 wing) {
    const float folded_back = -0.99999F;
    float best = vec3_is_zero(seam->wing) ? folded_back : vec3_dot(seam->wing, seam->outward);
    if (!vec3_is_zero(wing) && vec3_dot(wing, seam->outward) > best) seam->wing = wing;
}

// Offers the ways in which a triangle that the edge lies on spreads away from it.
static void offer_triangle(const Mesh *mesh, Seam *seam, uint32_t other, float crack) {
    Vec3 normal = normal_of(mesh, other);
    if (fabsf(vec3_dot(normal, seam->along)) > 0.01F ||
        fabsf(vec3_dot(normal, vec3_sub(seam->middle, corner(mesh, other, 0)))) > crack)
        return;
    for (int k = 0; k < 3; k++) {
        Vec3 start = corner(mesh, other, k);
        Vec3 outward =
            vec3_normalize_or(vec3_cross(vec3_sub(corner(mesh, other, k + 1), start), normal), normal);
        if (vec3_dot(outward, vec3_sub(seam->middle, start)) > crack) return;
    }
    Vec3 across = vec3_normalize_or(vec3_cross(seam->along, normal), seam->outward);
    for (int k = 0; k < 3; k++) {
        float spread = vec3_dot(across, vec3_sub(corner(mesh, other, k), seam->middle));
        if (fabsf(spread) > 2 * crack) offer_wing(seam, spread > 0 ? across : vec3_negate(across));
    }
}

static bool search_nearby(const Mesh *mesh, Seam *seam, IndexArray *nearby) {
    float crack = CRACK_SHARE * 2 * vec3_distance(seam->start, seam->middle) +
                  ROUNDING_SHARE * vec3_largest(vec3_abs(seam->middle));
    Bounds box = bounds_grow((Bounds){seam->middle, seam->middle}, crack);
    nearby->count = 0;
    if (!WIDE_PICK(isa_fastest(), box_tree_query_box)(&mesh->tree, box, nearby)) return false;
    for (size_t i = 0; i < nearby->count; i++)
        if (nearby->items[i] != seam->triangle) offer_triangle(mesh, seam, nearby->items[i], crack);
    seam->wing = vec3_scale(seam->wing, MESH_LOOSE_WING);
    return true;
}

static Seam follow_edge(const Mesh *mesh, uint32_t triangle, int edge, Vec3 normal) {
    const uint32_t *own = mesh->triangles[triangle].corners;
    Vec3 start = corner(mesh, triangle, edge), end = corner(mesh, triangle, edge + 1);
    DVec3 along = dvec3_sub(dvec3_from(end), dvec3_from(start));
    Seam seam = {.triangle = triangle,
                 .start = start,
                 .middle = vec3_lerp(start, end, 0.5F),
                 .along = direction_of(along)};
    seam.outward = vec3_cross(seam.along, normal);
    for (uint32_t cursor = 0, other; (other = next_on_edge(mesh, triangle, edge, &cursor)) != NO_INDEX;) {
        const uint32_t *corners = mesh->triangles[other].corners;
        uint32_t tip = corners[0] ^ corners[1] ^ corners[2] ^ own[edge] ^ own[(edge + 1) % 3];
        offer_wing(&seam, direction_of(dvec3_cross(points_area(start, end, mesh->vertices[tip]), along)));
    }
    return seam;
}

bool adjacency_find_wings(const Mesh *mesh, Vec3 *wings, bool *has_border) {
    IndexArray nearby = {0};
    bool ok = true;
    *has_border = false;
    for (uint32_t i = 0; ok && i < mesh->triangle_count; i++) {
        Vec3 normal = normal_of(mesh, i);
        for (int edge = 0; ok && edge < 3; edge++) {
            Seam seam = follow_edge(mesh, i, edge, normal);
            ok = !vec3_is_zero(seam.wing) || search_nearby(mesh, &seam, &nearby);
            *wings++ = seam.wing;
            *has_border |= vec3_is_zero(seam.wing);
        }
    }
    ARRAY_FREE(nearby);
    return ok;
}

void adjacency_turn_over(Triangle *triangles, Vec3 *wings, uint32_t triangle) {
    const uint32_t *corners = triangles[triangle].corners;
    triangles[triangle] = (Triangle){{corners[0], corners[2], corners[1]}};
    wings += 3 * (size_t)triangle;
    Vec3 first = wings[0];
    wings[0] = wings[2];
    wings[2] = first;
}

// Marks each triangle joined to `seed` with 1 if it is wound as the seed is and -1 if not, and lists them.
static uint32_t flood_winding(const Mesh *mesh, uint32_t seed, int8_t *windings, uint32_t *joined) {
    uint32_t count = 1;
    joined[0] = seed;
    windings[seed] = 1;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t triangle = joined[next];
        const uint32_t *own = mesh->triangles[triangle].corners;
        for (int edge = 0; edge < 3; edge++) {
            uint32_t cursor = 0, other = next_on_edge(mesh, triangle, edge, &cursor);
            if (other == NO_INDEX || windings[other] || next_on_edge(mesh, triangle, edge, &cursor) != NO_INDEX)
                continue;
            const Triangle *beside = &mesh->triangles[other];
            bool against = beside->corners[(corner_of(beside, own[edge]) + 1) % 3] == own[(edge + 1) % 3];
            windings[other] = (int8_t)(against ? -windings[triangle] : windings[triangle]);
            joined[count++] = other;
        }
    }
    return count;
}

bool adjacency_wind_alike(const Mesh *mesh, Triangle *triangles, Vec3 *wings) {
    int8_t *windings = memory_allocate(mesh->triangle_count, sizeof *windings);
    uint32_t *joined = memory_allocate(mesh->triangle_count, sizeof *joined);
    bool ok = windings && joined;
    for (uint32_t seed = 0; ok && seed < mesh->triangle_count; seed++) {
        if (windings[seed]) continue;
        uint32_t count = flood_winding(mesh, seed, windings, joined);
        int64_t votes = 0;
        for (uint32_t i = 0; i < count; i++) votes += windings[joined[i]];
        for (uint32_t i = 0; i < count; i++)
            if ((windings[joined[i]] < 0) != (votes < 0)) adjacency_turn_over(triangles, wings, joined[i]);
    }
    free(windings);
    free(joined);
    return ok;
}
