// Cooks a mesh as an artist left it: welds it, and orders its particles into tiles and patches.
#include "sim/base/hash.h"
#include "sim/cloth/cook.h"
#include "sim/geometry/box_tree.h"

// A link spans up to two rings of the search, so four rings keep a tile's seams apart; more make seams rarer.
enum { TILE_LEAST_RINGS = 12, TILE_LEAST_PARTICLES = 1400 };

typedef struct MeshCook {
    ClothMesh *mesh;
    const ClothSurface *surface;
    uint32_t *welded; // for each vertex, the one that stands for it
    ARRAY(TriangleSource) sources;
    Incidence around;
    Arena scratch;
} MeshCook;

typedef struct WeldCell {
    int64_t x, y, z;
} WeldCell;

static int64_t cell_along(float place, float shift, double size) {
    double cell = floor(((double)place + (double)shift) / size + 0.5);
    return (int64_t)(cell < -1e18 ? -1e18 : cell > 1e18 ? 1e18 : cell);
}

static WeldCell cell_of(Vec3 place, float shift, double size) {
    return (WeldCell){cell_along(place.x, shift, size), cell_along(place.y, shift, size),
                      cell_along(place.z, shift, size)};
}

static size_t bucket_of(WeldCell cell, size_t buckets) {
    return hash_mix(hash_add(hash_add(hash_mix((uint64_t)cell.x), (uint64_t)cell.y), (uint64_t)cell.z)) %
           buckets;
}

static bool weld(MeshCook *cook) {
    const ClothSurface *surface = cook->surface;
    size_t buckets = 2 * (size_t)surface->vertex_count + 1;
    // Lists of the vertices that are kept, counted from 1.
    uint32_t *heads = arena_allocate(&cook->scratch, buckets, sizeof *heads);
    uint32_t *next = arena_allocate(&cook->scratch, surface->vertex_count, sizeof *next);
    cook->welded = arena_allocate(&cook->scratch, surface->vertex_count, sizeof *cook->welded);
    if (!heads || !next || !cook->welded) return false;
    double size = 8 * (double)surface->weld + 1e-9;
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        Vec3 place = surface->vertices[vertex];
        WeldCell low = cell_of(place, -surface->weld, size), high = cell_of(place, surface->weld, size), cell;
        uint32_t first = vertex;
        for (cell.x = low.x; cell.x <= high.x; cell.x++)
            for (cell.y = low.y; cell.y <= high.y; cell.y++)
                for (cell.z = low.z; cell.z <= high.z; cell.z++)
                    for (uint32_t i = heads[bucket_of(cell, buckets)]; i; i = next[i - 1])
                        if (i - 1 < first && vec3_distance(surface->vertices[i - 1], place) <= surface->weld)
                            first = i - 1;
        cook->welded[vertex] = first;
        if (first != vertex) continue;
        uint32_t *head = &heads[bucket_of(cell_of(place, 0, size), buckets)];
        next[vertex] = *head;
        *head = vertex + 1;
    }
    return true;
}

// The triangles hold welded vertices until the particles are numbered.
static bool triangulate(MeshCook *cook) {
    const ClothSurface *surface = cook->surface;
    cook->mesh->triangles.count = cook->sources.count = 0;
    for (uint32_t face = 0; face < surface->face_count; face++) {
        if (cook->mesh->repeats && cook->mesh->repeats[face]) continue;
        uint32_t first = surface->face_starts[face], end = surface->face_starts[face + 1];
        for (uint32_t corner = first + 2; corner < end; corner++) {
            TriangleSource source = {{first, corner - 1, corner}, end - first == 4 ? face : NO_INDEX};
            Triangle triangle;
            uint32_t *at = triangle.corners;
            for (int i = 0; i < 3; i++) at[i] = cook->welded[surface->corners[source.corners[i]]];
            if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) continue;
            if (!ARRAY_PUSH(cook->mesh->triangles, triangle) || !ARRAY_PUSH(cook->sources, source))
                return false;
        }
    }
    return true;
}

// Breadth first through one piece: appends its vertices to the queue, each with a ring above `ring`.
static size_t spread(const MeshCook *cook, uint32_t seed, uint32_t ring, uint32_t *rings, uint32_t *queue) {
    size_t count = 1;
    queue[0] = seed;
    rings[seed] = ring + 1;
    for (size_t head = 0; head < count; head++) {
        uint32_t vertex = queue[head];
        for (uint32_t i = cook->around.starts[vertex]; i < cook->around.starts[vertex + 1]; i++)
            for (int k = 0; k < 3; k++) {
                uint32_t other = cook->mesh->triangles.items[cook->around.items[i]].corners[k];
                if (rings[other] > ring) continue;
                rings[other] = rings[vertex] + 1;
                queue[count++] = other;
            }
    }
    return count;
}

static bool add_tile(MeshCook *cook, uint32_t *vertices, uint32_t count) {
    ClothMesh *mesh = cook->mesh;
    box_tree_order(vertices, count, cook->surface->vertices);
    for (uint32_t i = 0; i < count; i++) mesh->particle_of[vertices[i]] = mesh->block_count * LANES + i;
    Tile tile = {.blocks.begin = mesh->block_count, .patches.begin = (uint32_t)mesh->patches.count};
    while (count) {
        MeshPatch patch = {.first = mesh->block_count, .stride = 1, .count = count / LANES, .lanes = LANES};
        if (patch.count > PATCH_BLOCKS) patch.count = PATCH_BLOCKS;
        if (!patch.count) patch.count = 1, patch.lanes = count;
        if (!ARRAY_PUSH(mesh->patches, patch)) return false;
        mesh->block_count += patch.count;
        count -= patch.count * patch.lanes;
    }
    tile.blocks.end = mesh->block_count;
    tile.patches.end = (uint32_t)mesh->patches.count;
    return ARRAY_PUSH(mesh->tiles, tile);
}

// Tiles are bands of rings about a far end of each piece, which a first search finds.
static bool number_particles(MeshCook *cook) {
    ClothMesh *mesh = cook->mesh;
    uint32_t vertices = cook->surface->vertex_count, count = 0, ring = 0;
    uint32_t *rings = arena_allocate(&cook->scratch, vertices, sizeof *rings);
    uint32_t *queue = arena_allocate(&cook->scratch, vertices, sizeof *queue);
    if (!rings || !queue) return false;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        mesh->particle_of[vertex] = NO_INDEX;
        if (rings[vertex] || cook->around.starts[vertex] == cook->around.starts[vertex + 1]) continue;
        uint32_t far_end = queue[count + spread(cook, vertex, ring, rings, queue + count) - 1];
        count += (uint32_t)spread(cook, far_end, rings[far_end], rings, queue + count);
        ring = rings[queue[count - 1]];
    }
    for (uint32_t first = 0, end = 1; end <= count; end++) {
        if (end < count && (end - first < TILE_LEAST_PARTICLES || rings[queue[end]] == rings[queue[end - 1]] ||
                            rings[queue[end]] - rings[queue[first]] < TILE_LEAST_RINGS))
            continue;
        if (!add_tile(cook, queue + first, end - first)) return false;
        first = end;
    }
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        mesh->particle_of[vertex] = mesh->particle_of[cook->welded[vertex]];
    for (size_t i = 0; i < mesh->triangles.count * 3; i++) {
        uint32_t *corner = &mesh->triangles.items[i / 3].corners[i % 3];
        *corner = mesh->particle_of[*corner];
    }
    return true;
}

// Of a particle and its neighbours, the one furthest along a direction.
static uint32_t furthest(const MeshCook *cook, uint32_t particle, Vec3 direction) {
    const ClothMesh *mesh = cook->mesh;
    uint32_t best = particle;
    float most = 0;
    for (uint32_t i = cook->around.starts[particle]; i < cook->around.starts[particle + 1]; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t other = mesh->triangles.items[cook->around.items[i]].corners[k];
            float along =
                vec3_dot(vec3_sub(points_get(mesh->rest, other), points_get(mesh->rest, particle)), direction);
            if (along > most) most = along, best = other;
        }
    return best;
}

static void choose_stencil(const MeshCook *cook, uint32_t particle) {
    ClothMesh *mesh = cook->mesh;
    Vec3 normal = {0}, side = {0};
    for (uint32_t i = cook->around.starts[particle]; i < cook->around.starts[particle + 1]; i++) {
        const uint32_t *corners = mesh->triangles.items[cook->around.items[i]].corners;
        Vec3 first = points_get(mesh->rest, corners[0]);
        side = vec3_sub(points_get(mesh->rest, corners[1]), first);
        Vec3 face = vec3_cross(side, vec3_sub(points_get(mesh->rest, corners[2]), first));
        // Faces that are wound the other way must not cancel.
        normal = vec3_add_scaled(normal, face, vec3_dot(normal, face) < 0 ? -1.0F : 1.0F);
    }
    uint32_t left = furthest(cook, particle, vec3_negate(side)), right = furthest(cook, particle, side);
    Vec3 up = vec3_cross(vec3_normalize_or(normal, (Vec3){0, 0, 1}),
                         vec3_sub(points_get(mesh->rest, right), points_get(mesh->rest, left)));
    NormalStencil *stencil = &mesh->stencils[particle / LANES];
    stencil->left[particle % LANES] = (int32_t)left;
    stencil->right[particle % LANES] = (int32_t)right;
    stencil->down[particle % LANES] = (int32_t)furthest(cook, particle, vec3_negate(up));
    stencil->up[particle % LANES] = (int32_t)furthest(cook, particle, up);
}

static bool find_incidence(MeshCook *cook, size_t count) {
    const ClothMesh *mesh = cook->mesh;
    return cloth_mesh_incidence(&cook->around, mesh->triangles.items, mesh->triangles.count, count,
                                &cook->scratch);
}

static bool keep_edges(ClothMesh *mesh, const ClothLinkArray *links) {
    for (size_t i = 0; i < links->count; i++) {
        ClothLink link = links->items[i];
        if (link.phase <= PHASE_HORIZONTAL && !ARRAY_PUSH(mesh->edges, (ClothEdge){link.a, link.b}))
            return false;
    }
    return true;
}

static bool cook_triangles(MeshCook *cook, Vec3 down) {
    ClothMesh *mesh = cook->mesh;
    if (!find_incidence(cook, mesh->vertex_count) || !number_particles(cook) ||
        !cook_place_particles(mesh, cook->surface, cook->welded))
        return false;
    arena_free(&cook->scratch);
    if (!find_incidence(cook, (size_t)mesh->block_count * LANES)) return false;
    cook_seat_riders(mesh, cook->around);
    for (uint32_t particle = 0; particle < mesh->block_count * LANES; particle++)
        choose_stencil(cook, particle);
    ClothLinkArray links = {0};
    bool done = cook_find_links(mesh, cook->surface, cook->sources.items, cook->around, down, &links) &&
                keep_edges(mesh, &links) && (!mesh->has_links || cook_batch_links(mesh, &links));
    ARRAY_FREE(links);
    return done;
}

bool cook_mesh(ClothMesh *mesh, const ClothSurface *surface, Vec3 down) {
    MeshCook cook = {.mesh = mesh, .surface = surface};
    bool done = weld(&cook) && triangulate(&cook);
    if (done && !mesh->has_links)
        done = cook_collapse_rows(mesh, surface, cook.welded) &&
               cook_find_repeats(mesh, surface, cook.welded) && triangulate(&cook);
    done = done && (!mesh->triangles.count || cook_triangles(&cook, down));
    ARRAY_FREE(cook.sources);
    arena_free(&cook.scratch);
    return done;
}
