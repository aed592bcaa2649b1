// Takes out of a fabric's mesh what is no cloth of its own: the thin rows of hems, bevels and support loops,
// and faces that repeat others.
//
// A thin row cannot be solved: it reaches its strain limit within microns, and has no room for a gap. So its
// short sides are collapsed, and the vertices that this takes away ride on the triangles beside them.
#include "sim/cloth/cook.h"
#include "sim/cloth/repeats.h"
#include "sim/math/functions.h"

// A side is short if it is under this share of its triangle's longest, and of the usual height of triangles.
#define SHORT_SHARE 0.1F
// A rider has no contact of its own. So over this many metres, a side must be under the second share.
#define WIDEST_ROW 8e-4F
#define WIDE_ROW_SHARE 0.015F
// How much worse it is for a rider to lie outside a triangle than far into it.
#define OUTSIDE_WEIGHT 10.0F

// The vertices that have been collapsed into one.
typedef struct Cluster {
    uint32_t parent;
    float angle;  // of the triangles at the vertex: less at a rim, and least at a corner
    float radius; // a bound
    bool used;    // by a triangle that is left
    bool kept;    // it is that, or has a triangle as a part of a cord
} Cluster;

static uint32_t keeper_of(const Cluster *clusters, uint32_t vertex) {
    while (clusters[vertex].parent != vertex) vertex = clusters[vertex].parent;
    return vertex;
}

static uint32_t stand_in_of(const Cluster *clusters, uint32_t vertex) {
    uint32_t keeper = keeper_of(clusters, vertex);
    return clusters[keeper].used ? keeper : vertex;
}

static bool are_distinct(const uint32_t at[3]) { return at[0] != at[1] && at[1] != at[2] && at[2] != at[0]; }

static float angle_between(Vec3 a, Vec3 b) {
    return (float)math_atan2((double)vec3_length(vec3_cross(a, b)), (double)vec3_dot(a, b));
}

// The outer vertex is kept, so that the cloth keeps its outline.
static void collapse_side(Cluster *clusters, const Vec3 *places, uint32_t a, uint32_t b, float longest) {
    uint32_t first = keeper_of(clusters, a), second = keeper_of(clusters, b);
    uint32_t keeper = count_min(first, second), other = count_max(first, second);
    if (keeper == other) return;
    if (clusters[other].angle < clusters[keeper].angle - (float)MATH_PI / 4) {
        other = keeper;
        keeper = count_max(first, second);
    }
    float radius = vec3_distance(places[keeper], places[other]) + clusters[other].radius;
    if (radius > 2 * longest) return;
    clusters[other].parent = keeper;
    clusters[keeper].radius = float_max(clusters[keeper].radius, radius);
}

static void find_clusters(const ClothMesh *mesh, const ClothSurface *surface, Cluster *clusters) {
    const Vec3 *places = surface->vertices;
    const Triangle *triangles = mesh->triangles.items;
    float usual = cloth_usual_height(surface);
    float longest = float_clamp(WIDEST_ROW, WIDE_ROW_SHARE * usual, SHORT_SHARE * usual);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
            const uint32_t *at = triangles[i / 3].corners;
            uint32_t own = at[i % 3], next = at[(i + 1) % 3];
            Vec3 side = vec3_sub(places[next], places[own]),
                 other = vec3_sub(places[at[(i + 2) % 3]], places[own]);
            if (pass == 0)
                clusters[own].angle += angle_between(side, other);
            else if (vec3_length(side) < float_min(longest, SHORT_SHARE * vec3_length(other)))
                collapse_side(clusters, places, own, next, longest);
        }
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        uint32_t at[3];
        for (int k = 0; k < 3; k++) at[k] = keeper_of(clusters, triangles[i].corners[k]);
        for (int k = 0; are_distinct(at) && k < 3; k++) clusters[at[k]].used = true;
    }
}

// Where two thin rows meet at a rim, a vertex may have only triangles that are as small as the rows are wide,
// and so lose them all. It joins the cluster that they went into.
static void adopt_orphans(const ClothMesh *mesh, Cluster *clusters) {
    const Triangle *triangles = mesh->triangles.items;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        uint32_t at[3];
        for (int k = 0; k < 3; k++) at[k] = stand_in_of(clusters, triangles[i].corners[k]);
        for (int k = 0; are_distinct(at) && k < 3; k++) clusters[at[k]].kept = true;
    }
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        const uint32_t *at = triangles[i / 3].corners;
        uint32_t own = at[i % 3], next = stand_in_of(clusters, at[(i + 1) % 3]);
        if (!clusters[stand_in_of(clusters, own)].kept && clusters[next].used) clusters[own].parent = next;
    }
}

// A cord or a strap that is no wider than a thin row stays as it is.
bool cook_collapse_rows(ClothMesh *mesh, const ClothSurface *surface, uint32_t *welded) {
    Cluster *clusters = memory_allocate(surface->vertex_count, sizeof *clusters);
    bool done = clusters != NULL;
    for (uint32_t i = 0; done && i < surface->vertex_count; i++) clusters[i].parent = i;
    if (done) find_clusters(mesh, surface, clusters);
    if (done) adopt_orphans(mesh, clusters);
    for (uint32_t i = 0; done && i < surface->vertex_count; i++) {
        uint32_t keeper = stand_in_of(clusters, welded[i]);
        if (keeper == welded[i]) continue;
        done = ARRAY_PUSH(mesh->riders, (Rider){.vertex = i, .place = surface->vertices[welded[i]]});
        welded[i] = keeper;
    }
    free(clusters);
    return done;
}

// With a and b the triangle's sides from the rider's particle, its offset is u a + v b + h n.
static void seat_rider(const ClothMesh *mesh, Rider *rider, Incidence around) {
    uint32_t particle = mesh->particle_of[rider->vertex];
    Vec3 origin = points_get(mesh->rest, particle), offset = vec3_sub(rider->place, origin);
    float best = INFINITY;
    rider->others[0] = rider->others[1] = particle;
    rider->place = (Vec3){0};
    for (uint32_t i = around.starts[particle]; i < around.starts[particle + 1]; i++) {
        const uint32_t *at = mesh->triangles.items[around.items[i]].corners;
        int own = at[0] == particle ? 0 : at[1] == particle ? 1 : 2;
        Vec3 a = vec3_sub(points_get(mesh->rest, at[(own + 1) % 3]), origin),
             b = vec3_sub(points_get(mesh->rest, at[(own + 2) % 3]), origin), face = vec3_cross(a, b);
        float area = vec3_length(face);
        if (!(area > 0)) continue;
        Vec3 normal = vec3_scale(face, 1 / area);
        float u = vec3_dot(vec3_cross(offset, b), normal) / area,
              v = vec3_dot(vec3_cross(a, offset), normal) / area, height = vec3_dot(offset, normal);
        float outside = float_max(-u, 0) + float_max(-v, 0) + fabsf(height) / sqrtf(area);
        float cost = fabsf(u) + fabsf(v) + OUTSIDE_WEIGHT * outside;
        if (!(cost < best)) continue;
        best = cost;
        *rider = (Rider){rider->vertex, {at[(own + 1) % 3], at[(own + 2) % 3]}, {u, v, height}};
    }
}

void cook_seat_riders(ClothMesh *mesh, Incidence around) {
    for (size_t i = 0; i < mesh->riders.count; i++) seat_rider(mesh, &mesh->riders.items[i], around);
}

bool cook_find_repeats(ClothMesh *mesh, const ClothSurface *surface, const uint32_t *welded) {
    uint64_t *names = memory_allocate(surface->vertex_count, sizeof *names);
    if (!names) return false;
    for (uint32_t i = 0; i < surface->vertex_count; i++) names[i] = (uint64_t)welded[i] + 1;
    uint32_t *originals = repeats_find_originals(surface, names);
    mesh->repeats = arena_allocate(&mesh->arena, surface->face_count, sizeof *mesh->repeats);
    bool done = originals && mesh->repeats;
    for (uint32_t face = 0; done && face < surface->face_count; face++)
        mesh->repeats[face] = originals[face] != face;
    free(originals);
    free(names);
    return done;
}
