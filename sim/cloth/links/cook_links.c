// Finds a mesh's links: the sides of its faces, the diagonals of its quads, and bends that skip a vertex.
#include "sim/cloth/cook.h"

// Two triangles make a quad when no corner is more than about 25 degrees from square. The squarest go first.
#define QUAD_WORST_COSINE 0.42F
enum { QUAD_GRADES = 6 };
// A side is vertical within about 50 degrees of down, as in NvCloth.
#define VERTICAL_LEAST_COSINE_SQUARED 0.4F
// A face is level when less than this of a unit direction lies in it.
#define LEVEL_SLOPE 0.2F
// Two sides run on through a vertex when they meet at more than 125 degrees.
#define BEND_MOST_COSINE (-0.57F)
// The hub of a wider fan has no direction to bend in.
enum { BEND_MOST_SIDES = 32 };

typedef struct MeshEdge {
    uint32_t a, b, triangles[2], triangle_count;
    float skew; // of the quad that it would be the diagonal of
    bool diagonal;
} MeshEdge;

typedef struct LinkSearch {
    const ClothMesh *mesh;
    const ClothSurface *surface;
    const TriangleSource *sources;
    ARRAY(MeshEdge) edges;
    ClothLinkArray *links;
    Arena scratch;
} LinkSearch;

static Vec3 way_between(const ClothMesh *mesh, uint32_t from, uint32_t to) {
    return vec3_normalize_or(vec3_sub(points_get(mesh->rest, to), points_get(mesh->rest, from)), (Vec3){0});
}

static bool find_edges(LinkSearch *search, Incidence around) {
    const ClothMesh *mesh = search->mesh;
    uint32_t particles = mesh->block_count * LANES;
    // For each particle, one more than the last edge that ended there.
    uint32_t *latest = arena_allocate(&search->scratch, particles, sizeof *latest);
    if (!latest) return false;
    for (uint32_t a = 0; a < particles; a++) {
        size_t first = search->edges.count;
        for (size_t i = 3 * (size_t)around.starts[a]; i < 3 * (size_t)around.starts[a + 1]; i++) {
            uint32_t triangle = around.items[i / 3], b = mesh->triangles.items[triangle].corners[i % 3];
            if (b <= a) continue;
            if (latest[b] <= first) {
                if (!ARRAY_PUSH(search->edges, (MeshEdge){.a = a, .b = b})) return false;
                latest[b] = (uint32_t)search->edges.count;
            }
            MeshEdge *edge = &search->edges.items[latest[b] - 1];
            if (edge->triangle_count < 2) edge->triangles[edge->triangle_count] = triangle;
            edge->triangle_count++;
        }
    }
    return true;
}

static uint32_t opposite(const ClothMesh *mesh, const MeshEdge *edge, int side) {
    const uint32_t *corners = mesh->triangles.items[edge->triangles[side]].corners;
    return corners[0] ^ corners[1] ^ corners[2] ^ edge->a ^ edge->b;
}

// Below 0 for the diagonal of one of the file's quads, and 1 for an edge that can be no diagonal.
static float skew_of(const LinkSearch *search, const MeshEdge *edge) {
    if (edge->triangle_count != 2) return 1;
    uint32_t quad = search->sources[edge->triangles[0]].quad, other = search->sources[edge->triangles[1]].quad;
    uint32_t ring[4] = {edge->a, opposite(search->mesh, edge, 0), edge->b, opposite(search->mesh, edge, 1)};
    if (quad != other || ring[1] == ring[3]) return 1;
    if (quad != NO_INDEX) return -1;
    float worst = 0;
    for (int i = 0; i < 4; i++)
        worst = float_max(worst, fabsf(vec3_dot(way_between(search->mesh, ring[i], ring[(i + 1) % 4]),
                                                way_between(search->mesh, ring[i], ring[(i + 3) % 4]))));
    return worst;
}

static bool pair_triangles(LinkSearch *search) {
    bool *paired = arena_allocate(&search->scratch, search->mesh->triangles.count, sizeof *paired);
    if (!paired) return false;
    for (size_t i = 0; i < search->edges.count; i++)
        search->edges.items[i].skew = skew_of(search, &search->edges.items[i]);
    for (int grade = 0; grade <= QUAD_GRADES; grade++)
        for (size_t i = 0; i < search->edges.count; i++) {
            MeshEdge *edge = &search->edges.items[i];
            if (edge->skew > QUAD_WORST_COSINE * (float)grade / QUAD_GRADES || paired[edge->triangles[0]] ||
                paired[edge->triangles[1]])
                continue;
            edge->diagonal = paired[edge->triangles[0]] = paired[edge->triangles[1]] = true;
        }
    return true;
}

// The edge in its first triangle's texture, or zero.
static Vec3 texture_way(const LinkSearch *search, const MeshEdge *edge) {
    Vec3 way = {0};
    for (int k = 0; search->surface->corner_uvs && k < 3; k++) {
        uint32_t particle = search->mesh->triangles.items[edge->triangles[0]].corners[k];
        const float *uv =
            search->surface->corner_uvs + 2 * (size_t)search->sources[edge->triangles[0]].corners[k];
        way = vec3_add_scaled(way, (Vec3){uv[0], uv[1], 0},
                              (float)((particle == edge->b) - (particle == edge->a)));
    }
    return way;
}

// By the texture's v, or else by the first of gravity, local Y and local Z that has a slope on the face.
static bool is_vertical(const LinkSearch *search, const MeshEdge *edge, Vec3 down) {
    Vec3 way = texture_way(search, edge);
    if (!vec3_is_zero(way)) return way.y * way.y >= VERTICAL_LEAST_COSINE_SQUARED * vec3_length_squared(way);
    way = way_between(search->mesh, edge->a, edge->b);
    Vec3 third = way_between(search->mesh, edge->a, opposite(search->mesh, edge, 0));
    Vec3 normal = vec3_normalize_or(vec3_cross(way, third), (Vec3){0});
    const Vec3 guides[] = {down, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(guides); i++) {
        Vec3 slope = vec3_add_scaled(guides[i], normal, -vec3_dot(guides[i], normal));
        float squared = vec3_length_squared(slope), along = vec3_dot(way, slope);
        if (squared > LEVEL_SLOPE * LEVEL_SLOPE)
            return along * along >= VERTICAL_LEAST_COSINE_SQUARED * squared;
    }
    return false;
}

static bool link_edges(LinkSearch *search, Vec3 down) {
    for (size_t i = 0; i < search->edges.count; i++) {
        const MeshEdge *edge = &search->edges.items[i];
        ClothLink link = {edge->a, edge->b, PHASE_SHEARING};
        if (!edge->diagonal) link.phase = is_vertical(search, edge, down) ? PHASE_VERTICAL : PHASE_HORIZONTAL;
        if (!ARRAY_PUSH(*search->links, link)) return false;
        if (!edge->diagonal) continue;
        link = (ClothLink){opposite(search->mesh, edge, 0), opposite(search->mesh, edge, 1), PHASE_SHEARING};
        if (!ARRAY_PUSH(*search->links, link)) return false;
    }
    return true;
}

// Joins each neighbour to the one that lies most nearly opposite.
static bool link_bends_at(LinkSearch *search, uint32_t middle, const uint32_t *ends, uint32_t count) {
    if (count > BEND_MOST_SIDES) return true;
    Vec3 ways[BEND_MOST_SIDES];
    uint32_t partners[BEND_MOST_SIDES];
    for (uint32_t i = 0; i < count; i++) ways[i] = way_between(search->mesh, middle, ends[i]);
    for (uint32_t i = 0; i < count; i++) {
        float least = BEND_MOST_COSINE;
        partners[i] = NO_INDEX;
        for (uint32_t k = 0; k < count; k++)
            if (vec3_dot(ways[i], ways[k]) < least) least = vec3_dot(ways[i], ways[k]), partners[i] = k;
        if (partners[i] == NO_INDEX || (partners[i] < i && partners[partners[i]] == i)) continue;
        if (!ARRAY_PUSH(*search->links, (ClothLink){ends[i], ends[partners[i]], PHASE_BENDING})) return false;
    }
    return true;
}

static bool link_bends(LinkSearch *search) {
    uint32_t particles = search->mesh->block_count * LANES;
    const MeshEdge *edges = search->edges.items;
    uint32_t *starts = arena_allocate(&search->scratch, (size_t)particles + 2, sizeof *starts);
    uint32_t *ends = arena_allocate(&search->scratch, 2 * search->edges.count, sizeof *ends);
    if (!starts || !ends) return false;
    for (size_t i = 0; i < search->edges.count; i++)
        if (!edges[i].diagonal) starts[edges[i].a + 2]++, starts[edges[i].b + 2]++;
    for (uint32_t i = 0; i < particles; i++) starts[i + 2] += starts[i + 1];
    for (size_t i = 0; i < search->edges.count; i++) {
        if (edges[i].diagonal) continue;
        ends[starts[edges[i].a + 1]++] = edges[i].b;
        ends[starts[edges[i].b + 1]++] = edges[i].a;
    }
    for (uint32_t i = 0; i < particles; i++)
        if (!link_bends_at(search, i, ends + starts[i], starts[i + 1] - starts[i])) return false;
    return true;
}

bool cook_find_links(const ClothMesh *mesh, const ClothSurface *surface, const TriangleSource *sources,
                     Incidence around, Vec3 down, ClothLinkArray *links) {
    LinkSearch search = {.mesh = mesh, .surface = surface, .sources = sources, .links = links};
    bool done = find_edges(&search, around) && pair_triangles(&search) && link_edges(&search, down) &&
                link_bends(&search);
    ARRAY_FREE(search.edges);
    arena_free(&search.scratch);
    return done;
}
