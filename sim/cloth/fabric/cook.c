// Lays a fabric out for its kernels: neighbouring vertices in chunks, with their edges and triangles in leaves.
#include "sim/cloth/fabric/cook.h"

#include <string.h>

#include "sim/base/hash.h"
#include "sim/cloth/crossing.h"
#include "sim/math/functions.h"

// A vertex far lighter than the mean still meets things as one of this share of it.
#define LEAST_CONTACT_MASS 0.25F

enum { MOST_SLIVERS = 16 }; // that one hinge spans

static void *scratch(FabricCook *cook, size_t count, size_t size) {
    return arena_allocate(&cook->scratch, count, size);
}

static bool order_vertices(FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    const ClothMesh *mesh = cloth->sheet->mesh;
    uint32_t lanes = mesh->block_count * LANES, count = 0;
    Vec3 *places = scratch(cook, lanes, sizeof *places);
    cook->rest = scratch(cook, mesh->particle_count, sizeof *cook->rest);
    cloth->particles = arena_allocate(cook->arena, mesh->particle_count, sizeof *cloth->particles);
    cloth->vertex_of = arena_allocate(cook->arena, lanes, sizeof *cloth->vertex_of);
    if (!places || !cook->rest || !cloth->particles || !cloth->vertex_of) return false;
    for (uint32_t i = 0; i < lanes; i++) {
        places[i] = points_get(mesh->rest, i);
        if (mesh->vertex_of[i] != NO_INDEX) cloth->particles[count++] = i;
    }
    box_tree_order(cloth->particles, count, places);
    for (uint32_t i = 0; i < count; i++) {
        cloth->vertex_of[cloth->particles[i]] = i;
        cook->rest[i] = places[cloth->particles[i]];
    }
    cloth->layer.count = count;
    cloth->layer.chunk_count = tasks_needed(count, CHUNK_VERTICES);
    return true;
}

// In fans, as pictures and exports have them.
static bool triangulate(FabricCook *cook) {
    const ClothSurface *surface = cook->surface;
    size_t most = surface->corner_count - 2 * (size_t)surface->face_count;
    cook->corners = scratch(cook, most, 3 * sizeof *cook->corners);
    cook->triangles = scratch(cook, most, sizeof *cook->triangles);
    if (!cook->corners || !cook->triangles) return false;
    const uint32_t *particle_of = cook->cloth->sheet->mesh->particle_of;
    const bool *repeats = cook->cloth->sheet->mesh->repeats;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
             i++) {
            if (repeats && repeats[face]) break;
            CookedTriangle triangle = {.sources = {first, i - 1, i},
                                       .partners = {NO_INDEX, NO_INDEX, NO_INDEX}};
            uint32_t *at = cook->corners + 3 * (size_t)cook->triangle_count;
            for (int k = 0; k < 3; k++) at[k] = particle_of[surface->corners[triangle.sources[k]]];
            if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) continue;
            for (int k = 0; k < 3; k++) at[k] = cook->cloth->vertex_of[at[k]];
            cook->triangles[cook->triangle_count++] = triangle;
        }
    return true;
}

// A sliver would need far shorter substeps than the rest. It is made as soft as a triangle of the least height,
// and has no hinges of its own.
static void measure_triangles(FabricCook *cook) {
    float usual = cloth_usual_height(cook->surface);
    for (size_t i = 0; i < cook->triangle_count; i++) {
        CookedTriangle *triangle = &cook->triangles[i];
        Vec3 a = cook->rest[cook->corners[3 * i]], b = cook->rest[cook->corners[3 * i + 1]],
             c = cook->rest[cook->corners[3 * i + 2]];
        float longest = float_max(vec3_distance(a, b), float_max(vec3_distance(b, c), vec3_distance(c, a)));
        triangle->area = vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) / 2;
        triangle->height = longest > 0 ? 2 * triangle->area / longest : 0;
        triangle->softness = triangle->height > 1e-4F * longest
                                 ? float_min(triangle->height / (FABRIC_SLIVER * float_min(usual, longest)), 1)
                                 : 0;
    }
}

typedef struct HalfEdge {
    uint64_t key;    // its lower vertex, and its higher
    uint32_t corner; // the opposite one
} HalfEdge;

static int compare_half_edges(const void *first, const void *second) {
    const HalfEdge *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->corner > b->corner) - (a->corner < b->corner);
}

// Lists each edge's ends, and pairs the first two triangles that have it. Returns their number.
static uint32_t find_edges(FabricCook *cook, HalfEdge *halves, uint32_t *ends) {
    ContactLayer *layer = &cook->cloth->layer;
    uint32_t count = 3 * cook->triangle_count, edges = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = cook->corners[i - i % 3 + (i + 1) % 3], b = cook->corners[i - i % 3 + (i + 2) % 3];
        halves[i] = (HalfEdge){(uint64_t)count_min(a, b) << 32 | count_max(a, b), i};
    }
    qsort(halves, count, sizeof *halves, compare_half_edges);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i && halves[i].key == halves[i - 1].key) continue;
        uint32_t own = halves[i].corner,
                 other = i + 1 < count && halves[i + 1].key == halves[i].key ? halves[i + 1].corner : NO_INDEX;
        uint32_t a = ends[2 * (size_t)edges] = (uint32_t)(halves[i].key >> 32),
                 b = ends[2 * (size_t)edges + 1] = (uint32_t)halves[i].key;
        edges++;
        float length = vec3_distance(cook->rest[a], cook->rest[b]);
        layer->longest_edge = float_max(layer->longest_edge, length);
        sum += (double)length;
        if (other == NO_INDEX || cook->corners[own] == cook->corners[other]) continue;
        cook->triangles[own / 3].partners[own % 3] = other;
        cook->triangles[other / 3].partners[other % 3] = own;
    }
    layer->mean_edge = (float)(sum / edges);
    return edges;
}

// The edge opposite a corner, as the triangle is wound.
static Vec3 edge_at(const FabricCook *cook, uint32_t corner) {
    const uint32_t *at = cook->corners + (corner - corner % 3);
    return vec3_sub(cook->rest[at[(corner + 2) % 3]], cook->rest[at[(corner + 1) % 3]]);
}

// The first edge of a sound triangle beyond this one, from long side to long side of any slivers; or NO_INDEX.
static uint32_t across_slivers(const FabricCook *cook, uint32_t corner) {
    uint32_t next = cook->triangles[corner / 3].partners[corner % 3];
    for (int i = 0; next != NO_INDEX && cook->triangles[next / 3].softness < 1; i++) {
        if (i == MOST_SLIVERS) return NO_INDEX;
        uint32_t a = next - next % 3 + (next + 1) % 3, b = next - next % 3 + (next + 2) % 3;
        uint32_t out = vec3_length_squared(edge_at(cook, a)) >= vec3_length_squared(edge_at(cook, b)) ? a : b;
        next = cook->triangles[out / 3].partners[out % 3];
    }
    return next;
}

// The triangles on the two sides of a thin row, as at a hem or a bevel, make one hinge.
static bool bridge_slivers(FabricCook *cook) {
    uint32_t count = 3 * cook->triangle_count, *partners = memory_allocate(count, sizeof *partners);
    for (uint32_t i = 0; partners && i < count; i++)
        partners[i] = cook->triangles[i / 3].softness < 1 ? NO_INDEX : across_slivers(cook, i);
    for (uint32_t i = 0; partners && i < count; i++) {
        uint32_t other = partners[i];
        bool mutual = other != NO_INDEX && other / 3 != i / 3 && partners[other] == i &&
                      cook->corners[other] != cook->corners[i];
        cook->triangles[i / 3].partners[i % 3] = mutual ? other : NO_INDEX;
    }
    free(partners);
    return partners != NULL;
}

// Deals `count` elements out to the chunks of their lowest corners. Gives each one's rank, or NULL.
static uint32_t *deal_elements(FabricCook *cook, ElementKind kind, const uint32_t *corners, uint32_t count) {
    ContactLayer *layer = &cook->cloth->layer;
    Elements *elements = &layer->elements[kind];
    uint32_t *starts = scratch(cook, layer->chunk_count + 2, sizeof *starts), leaves = 0;
    uint32_t *items = scratch(cook, count, sizeof *items), *ranks = scratch(cook, count, sizeof *ranks);
    Vec3 *places = scratch(cook, count, sizeof *places);
    if (!starts || !items || !ranks || !places) return NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t lowest = NO_INDEX;
        for (size_t k = 0; k <= kind; k++) {
            lowest = count_min(lowest, corners[i * (kind + 1) + k]);
            places[i] = vec3_add(places[i], cook->rest[corners[i * (kind + 1) + k]]);
        }
        ranks[i] = lowest / CHUNK_VERTICES;
        starts[ranks[i] + 2]++;
    }
    for (uint32_t i = 2; i < layer->chunk_count + 2; i++) {
        leaves += geometry_blocks(starts[i]);
        starts[i] += starts[i - 1];
    }
    for (uint32_t i = 0; i < count; i++) items[starts[ranks[i] + 1]++] = i;
    if (!elements_allocate(elements, kind, leaves, cook->arena)) return NULL;
    for (uint32_t chunk = 0; chunk < layer->chunk_count; chunk++) {
        uint32_t first = elements->leaf_count, own = starts[chunk + 1] - starts[chunk];
        elements_append(elements, kind, items + starts[chunk], own, corners, layer->first,
                        kind ? places : NULL);
        layer->chunks[chunk].leaves[kind] = (IndexSpan){first, elements->leaf_count};
        for (uint32_t i = 0; i < own; i++) ranks[items[starts[chunk] + i]] = first * LANES + i;
    }
    return ranks;
}

static bool make_elements(FabricCook *cook) {
    ContactLayer *layer = &cook->cloth->layer;
    size_t most = 3 * (size_t)cook->triangle_count;
    HalfEdge *halves = memory_allocate(most, sizeof *halves);
    uint32_t *ends = scratch(cook, most, 2 * sizeof *ends);
    uint32_t *selves = scratch(cook, layer->count, sizeof *selves);
    layer->chunks = memory_allocate(layer->chunk_count, sizeof *layer->chunks);
    uint32_t edges = halves && ends ? find_edges(cook, halves, ends) : 0;
    free(halves);
    if (!edges || !selves || !layer->chunks) return false;
    for (uint32_t i = 0; i < layer->chunk_count; i++) layer->chunks[i].layer = layer;
    for (uint32_t i = 0; i < layer->count; i++) selves[i] = i;
    if (!deal_elements(cook, ELEMENT_EDGES, ends, edges)) return false;
    const uint32_t *ranks = deal_elements(cook, ELEMENT_TRIANGLES, cook->corners, cook->triangle_count);
    if (!ranks || !deal_elements(cook, ELEMENT_POINTS, selves, layer->count)) return false;
    for (uint32_t i = 0; i < cook->triangle_count; i++) cook->triangles[i].rank = ranks[i];
    return true;
}

static bool make_gathering(FabricCook *cook) {
    Gathering *gathering = &cook->cloth->gathering;
    const ContactLayer *layer = &cook->cloth->layer;
    uint32_t *counts = scratch(cook, layer->count, sizeof *counts);
    KeyArray extras = {0};
    gathering->rows =
        arena_allocate(cook->arena, geometry_blocks(layer->count), sizeof(uint32_t) * LANES * GATHERING_WIDTH);
    gathering->extra_starts = arena_allocate(cook->arena, geometry_blocks(layer->count) + 1, sizeof(uint32_t));
    bool done = counts && gathering->rows && gathering->extra_starts;
    for (uint32_t i = 0; done && i < 3 * cook->triangle_count; i++) {
        uint32_t vertex = cook->corners[i], row = FIRST_FORCE_ROW + cook_corner_rank(cook, i);
        if (counts[vertex] < GATHERING_WIDTH)
            gathering->rows[(size_t)vertex * GATHERING_WIDTH + counts[vertex]++] = row;
        else
            done = ARRAY_PUSH(extras, (uint64_t)vertex << 32 | row);
    }
    sort_by_key(extras.items, extras.count, sizeof *extras.items);
    gathering->extras = done ? arena_copy(cook->arena, extras.items, extras.count, sizeof *extras.items) : NULL;
    for (size_t i = 0; gathering->extras && i < extras.count; i++)
        gathering->extra_starts[(extras.items[i] >> 32) / LANES + 1]++;
    for (uint32_t i = 0; gathering->extras && i < geometry_blocks(layer->count); i++)
        gathering->extra_starts[i + 1] += gathering->extra_starts[i];
    ARRAY_FREE(extras);
    return gathering->extras != NULL;
}

#define ALLOCATE(array, count) ((array) = arena_allocate(cook->arena, count, sizeof *(array)))

static bool allocate_arrays(FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    const SceneCloth *source = cloth->layer.source;
    size_t leaves = cloth->layer.elements[ELEMENT_TRIANGLES].leaf_count,
           blocks = geometry_blocks(cloth->layer.count);
    return ALLOCATE(cloth->membranes, leaves) && ALLOCATE(cloth->membrane_memories, leaves) &&
           ALLOCATE(cloth->bendings, leaves) && ALLOCATE(cloth->bending_memories, leaves) &&
           ALLOCATE(cloth->vertices, blocks) && ALLOCATE(cloth->vertex_memories, blocks) &&
           ALLOCATE(cloth->anchors, cloth->layer.count) && ALLOCATE(cloth->stitches, source->seams.count) &&
           ALLOCATE(cloth->tugs, 2 * (size_t)source->seams.count) &&
           (!source->in_air || ALLOCATE(cloth->flows, blocks * LANES)) &&
           (!(source->max_distance.enabled || source->backstop.enabled) ||
            (ALLOCATE(cloth->limits, blocks) && ALLOCATE(cloth->limit_places, blocks)));
}

// These come when the scratch is gone, which keeps the peak of memory down.
static bool allocate_working_room(FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    size_t leaves = cloth->layer.elements[ELEMENT_TRIANGLES].leaf_count,
           blocks = geometry_blocks(cloth->layer.count);
    return ALLOCATE(cloth->forces, FIRST_FORCE_ROW + leaves * 3 * LANES) &&
           ALLOCATE(cloth->wing_forces, FIRST_FORCE_ROW + leaves * 3 * LANES) &&
           ALLOCATE(cloth->moments[0], 3 * leaves) && ALLOCATE(cloth->moments[1], 3 * leaves) &&
           ALLOCATE(cloth->ahead, blocks * LANES) && ALLOCATE(cloth->first_velocities, blocks * LANES) &&
           ALLOCATE(cloth->first_memories, blocks) && ALLOCATE(cloth->first_triangles, leaves);
}

static void place_vertices(const FabricCook *cook, Nodes *nodes) {
    FabricCloth *cloth = cook->cloth;
    const ContactLayer *layer = &cloth->layer;
    const FabricMaterial *fabric = &layer->source->fabric;
    uint64_t seed = hash_bytes(0, layer->source->name, strlen(layer->source->name));
    for (uint32_t i = 0, node = layer->first; i < layer->count; i++, node++) {
        float mass = float_max(cook->masses[i], LEAST_CONTACT_MASS * cloth->mass / (float)layer->count);
        cloth->anchors[i] = points_get(cloth->sheet->position, cloth->particles[i]);
        nodes->place[node] = row_of(cloth->anchors[i], 0);
        nodes->velocity[node] = row_of(layer->source->velocity, 0);
        nodes->rest[node] = row_of(cook->rest[i], float_min(fabric->shrink, 1));
        nodes->drift[node][3] = layer->slack;
        nodes->traits[node] = (Row){CONTACT_HARDNESS * mass / (cloth->longest_substep * cloth->longest_substep),
                                    cook->masses[i], 1, INFINITY};
        nodes->names[node] = (uint32_t)hash_mix(seed + i);
    }
    for (size_t i = 0; i < 3 * (size_t)cook->triangle_count; i++) {
        Row *traits = &nodes->traits[layer->first + cook->corners[i]];
        (*traits)[TRAIT_FINENESS] =
            float_min((*traits)[TRAIT_FINENESS], cook->triangles[i / 3].height * float_min(fabric->shrink, 1));
    }
}

// A stitch at a vertex that no face has, or between welded ones, has nothing to do.
static void make_stitches(const FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    const ClothSeams *seams = &cloth->layer.source->seams;
    const uint32_t *particle_of = cloth->sheet->mesh->particle_of;
    for (size_t i = 0; i < seams->count; i++) {
        uint32_t a = particle_of[seams->vertices[2 * i]], b = particle_of[seams->vertices[2 * i + 1]];
        if (a == b || a == NO_INDEX || b == NO_INDEX) continue;
        a = cloth->layer.first + cloth->vertex_of[a];
        b = cloth->layer.first + cloth->vertex_of[b];
        cloth->stitches[cloth->stitch_count++] = (Stitch){.nodes = {a, b}};
    }
}

static void place_stitches(FabricCloth *cloth, Nodes *nodes) {
    for (uint32_t i = 0; i < cloth->stitch_count; i++) {
        uint32_t a = cloth->stitches[i].nodes[0], b = cloth->stitches[i].nodes[1];
        cloth->stitches[i].length = vec3_length(row_vector(nodes->place[b] - nodes->place[a]));
        nodes->traits[a][TRAIT_GAP_SHARE] = nodes->traits[b][TRAIT_GAP_SHARE] = CONTACT_SEAM_SHARE;
        for (uint32_t end = 0; end < 2; end++)
            cloth->tugs[2 * i + end] = (uint64_t)cloth->stitches[i].nodes[end] << 32 | (i * TUG_CORNERS + end);
    }
    sort_by_key(cloth->tugs, 2 * (size_t)cloth->stitch_count, sizeof *cloth->tugs);
}

// The square of the frequency of a spring that gives way as much as a limit of links with that setting.
static float limit_rate(const FabricCloth *cloth, float setting) {
    const SceneCloth *source = cloth->layer.source;
    float hard = FABRIC_LIMIT_HARDNESS / (cloth->longest_substep * cloth->longest_substep),
          frequency = source->solver_frequency;
    if (setting >= 1) return hard;
    float kept = (float)math_power(1 - (double)setting, (double)(source->stiffness_frequency / frequency));
    return float_min(hard, frequency * frequency * (1 - kept) / kept);
}

static FabricLaw law_of(const FabricCloth *cloth) {
    const SceneCloth *source = cloth->layer.source;
    return (FabricLaw){
        .lightest = cloth->law.lightest,
        .damping = source->fabric.damping,
        .strain_limit = source->fabric.strain_limit,
        .drag = source->drag,
        .lift = source->lift,
        .has_max_distance = source->max_distance.enabled,
        .has_backstop = source->backstop.enabled,
        .backstop_radius = source->backstop.radius,
        .distance_rate = source->max_distance.enabled ? limit_rate(cloth, source->max_distance.stiffness) : 0,
        .backstop_rate = limit_rate(cloth, 1),
        .limit_speed =
            float_max(cloth->sheet->around->scene->solver.max_depenetration_velocity, FABRIC_LIMIT_LEAST_SPEED),
        .seam_duration = source->seams.duration,
        .seam_strength = source->seams.strength};
}

bool fabric_cloth_create(FabricCloth *cloth, ClothSheet *sheet, Nodes *nodes, Arena *arena) {
    const SceneCloth *source = sheet->source;
    FabricCook cook = {
        .cloth = cloth, .surface = &sheet->around->scene->surfaces.items[source->surface], .arena = arena};
    ContactLayer *layer = &cloth->layer;
    cloth->sheet = sheet;
    cloth->state = (FabricState){.origin = sheet->state.origin,
                                 .frame_velocity = source->velocity,
                                 .pressure = source->pressure,
                                 .stride = FABRIC_LONGEST_STRIDE,
                                 .horizon = 4 * FABRIC_LONGEST_STRIDE,
                                 .ease = 1,
                                 .unproved = true};
    layer->source = source;
    layer->rest_box = sheet->mesh->bounds;
    layer->thickness = float_max(source->thickness, CONTACT_LEAST_GAP);
    layer->self_distance = source->self_distance;
    layer->layer_distance = source->layer_distance;
    layer->most_stretch =
        (1 + source->fabric.strain_limit + CONTACT_OVERSTRETCH) * float_max(source->fabric.shrink, 1);
    bool done = order_vertices(&cook) && triangulate(&cook);
    if (done) measure_triangles(&cook);
    done = done && make_elements(&cook) && allocate_arrays(&cook);
    if (done) make_stitches(&cook);
    done =
        done && cook_pressure(&cook) && bridge_slivers(&cook) && cook_material(&cook) && make_gathering(&cook);
    if (done) {
        layer->slack = float_clamp(CONTACT_SLACK * layer->mean_edge, CLOTH_TOUCHING, CONTACT_MOST_SLACK);
        cloth->law = law_of(cloth);
        place_vertices(&cook, nodes);
        place_stitches(cloth, nodes);
    }
    arena_free(&cook.scratch);
    return done && allocate_working_room(&cook);
}
