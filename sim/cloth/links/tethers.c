// Fronts spread from all islands of pins at once, nearest first, and each particle keeps the first few to come.
#include "sim/cloth/links/tethers.h"

#include <string.h>

// Neighbours are pulled apart when their anchors are further from each other than from them, and than this many
// of the longest edge.
#define PARTED_EDGES 4.0F
// An island's sides face along an axis, either way. Its box counts as at least this share of its length thick.
enum { SIDES = 6 };
#define LEAST_ISLAND_SHAPE 0.1F

typedef struct Arrival {
    float distance;
    uint32_t anchor; // NO_INDEX in a free slot
    bool settled;
} Arrival;

typedef struct TetherSearch {
    const ClothMesh *mesh;
    const TetherAnchor *anchors;
    bool straight;
    Incidence around;
    uint32_t *islands; // of each anchor
    uint32_t slots;    // arrivals for each particle
    Arrival *arrivals;
    ARRAY(uint64_t) heap; // a distance's bits, then the arrival's index
} TetherSearch;

static bool heap_push(TetherSearch *search, float distance, size_t arrival) {
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    uint64_t key = (uint64_t)bits << 32 | arrival;
    if (!ARRAY_PUSH(search->heap, key)) return false;
    uint64_t *items = search->heap.items;
    size_t at = search->heap.count - 1;
    for (; at && items[(at - 1) / 2] > key; at = (at - 1) / 2) items[at] = items[(at - 1) / 2];
    items[at] = key;
    return true;
}

static uint32_t heap_pop(TetherSearch *search) {
    uint64_t *items = search->heap.items, top = items[0], last = items[--search->heap.count];
    size_t at = 0;
    for (size_t child = 1; child < search->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < search->heap.count && items[child + 1] < items[child];
        if (last <= items[child]) break;
        items[at] = items[child];
    }
    items[at] = last;
    return (uint32_t)top;
}

static bool label_islands(TetherSearch *search, uint32_t count, Arena *scratch) {
    const ClothMesh *mesh = search->mesh;
    // Counted from 1, and cleared once the anchor has been reached.
    uint32_t *anchor_at = arena_allocate(scratch, (size_t)mesh->block_count * LANES, sizeof *anchor_at);
    uint32_t *stack = arena_allocate(scratch, count, sizeof *stack);
    search->islands = arena_allocate(scratch, count, sizeof *search->islands);
    if (!anchor_at || !stack || !search->islands) return false;
    for (uint32_t i = 0; i < count; i++) anchor_at[search->anchors[i].particle] = i + 1;
    for (uint32_t seed = 0; seed < count; seed++) {
        if (!anchor_at[search->anchors[seed].particle]) continue;
        anchor_at[search->anchors[seed].particle] = 0;
        search->slots += search->slots < TETHER_MOST_ISLANDS;
        stack[0] = seed;
        for (size_t depth = 1; depth;) {
            uint32_t anchor = stack[--depth], particle = search->anchors[anchor].particle;
            search->islands[anchor] = seed;
            const uint32_t *starts = search->around.starts + particle;
            for (size_t i = 3 * (size_t)starts[0]; i < 3 * (size_t)starts[1]; i++) {
                uint32_t *other = &anchor_at[mesh->triangles.items[search->around.items[i / 3]].corners[i % 3]];
                if (!*other || search->anchors[*other - 1].holder != search->anchors[seed].holder) continue;
                stack[depth++] = *other - 1;
                *other = 0;
            }
        }
    }
    return true;
}

// The particle's arrival from the anchor's island, or NULL.
static Arrival *arrival_from(const TetherSearch *search, uint32_t particle, uint32_t anchor) {
    Arrival *arrival = search->arrivals + (size_t)particle * search->slots;
    for (uint32_t slot = 0; slot < search->slots; slot++, arrival++)
        if (arrival->anchor != NO_INDEX && search->islands[arrival->anchor] == search->islands[anchor])
            return arrival;
    return NULL;
}

static bool offer(TetherSearch *search, uint32_t particle, Arrival offered) {
    Arrival *arrival = arrival_from(search, particle, offered.anchor);
    if (!arrival) {
        Arrival *first = arrival = search->arrivals + (size_t)particle * search->slots;
        for (uint32_t slot = 1; slot < search->slots; slot++)
            if (first[slot].distance > arrival->distance) arrival = &first[slot];
    }
    if (arrival->settled || !(offered.distance < arrival->distance)) return true;
    *arrival = offered;
    return heap_push(search, offered.distance, (size_t)(arrival - search->arrivals));
}

// The front that has reached a and b, carried over the triangle to c; infinite if it does not come that way.
// It is a circle when both have one anchor, and a line when it comes from a row of them.
static Arrival cross_triangle(Vec3 a, Vec3 b, Vec3 c, Arrival at_a, Arrival at_b) {
    DVec3 side = dvec3_from(vec3_sub(b, a)), reach = dvec3_from(vec3_sub(c, a));
    double width = dvec3_length(side), to_a = (double)at_a.distance, to_b = (double)at_b.distance;
    double x = dvec3_dot(reach, side) / width, y = dvec3_length(dvec3_cross(reach, side)) / width;
    double distance, crossing;
    if (at_a.anchor == at_b.anchor) {
        double source_x = (to_a * to_a - to_b * to_b + width * width) / (2 * width);
        double rise = y + sqrt(to_a * to_a - source_x * source_x);
        distance = sqrt((x - source_x) * (x - source_x) + rise * rise);
        crossing = x + (source_x - x) * y / rise;
    } else {
        double sine = (to_b - to_a) / width, cosine = sqrt(1 - sine * sine);
        distance = to_a + x * sine + y * cosine;
        crossing = x - y * sine / cosine;
    }
    if (!(crossing >= 0 && crossing <= width)) return (Arrival){.distance = INFINITY, .anchor = at_a.anchor};
    return (Arrival){.distance = (float)distance, .anchor = 2 * crossing < width ? at_a.anchor : at_b.anchor};
}

// From a settled particle to `next`, in the triangle whose other corner is `third`.
static bool advance(TetherSearch *search, uint32_t particle, Arrival arrival, uint32_t next, uint32_t third) {
    Points rest = search->mesh->rest;
    const Arrival *there = arrival_from(search, next, arrival.anchor);
    if (there && there->settled) return true;
    Vec3 from = points_get(rest, particle), to = points_get(rest, next);
    Arrival best = {.distance = arrival.distance + vec3_distance(from, to), .anchor = arrival.anchor};
    const Arrival *beside = arrival_from(search, third, arrival.anchor);
    if (!search->straight && beside && beside->settled) {
        Arrival crossed = cross_triangle(from, points_get(rest, third), to, arrival, *beside);
        if (crossed.distance < best.distance) best = crossed;
    }
    float straight = vec3_distance(to, points_get(rest, search->anchors[best.anchor].particle));
    best.distance = search->straight ? straight : float_max(best.distance, straight);
    return offer(search, next, best);
}

static bool spread(TetherSearch *search, uint32_t count, Arena *scratch) {
    size_t arrivals = (size_t)search->mesh->block_count * LANES * search->slots;
    search->arrivals = arena_allocate(scratch, arrivals, sizeof *search->arrivals);
    if (!search->arrivals) return false;
    for (size_t i = 0; i < arrivals; i++)
        search->arrivals[i] = (Arrival){.distance = INFINITY, .anchor = NO_INDEX};
    for (uint32_t i = 0; i < count; i++)
        if (!offer(search, search->anchors[i].particle, (Arrival){.anchor = i})) return false;
    while (search->heap.count) {
        uint32_t index = heap_pop(search), particle = index / search->slots;
        Arrival *arrival = &search->arrivals[index];
        if (arrival->settled) continue;
        arrival->settled = true;
        for (uint32_t i = search->around.starts[particle]; i < search->around.starts[particle + 1]; i++) {
            const uint32_t *corners = search->mesh->triangles.items[search->around.items[i]].corners;
            int at = corners[0] == particle ? 0 : corners[1] == particle ? 1 : 2;
            uint32_t left = corners[(at + 1) % 3], right = corners[(at + 2) % 3];
            if (!advance(search, particle, *arrival, left, right) ||
                !advance(search, particle, *arrival, right, left))
                return false;
        }
    }
    return true;
}

static Tethers *collect(const TetherSearch *search, uint32_t count) {
    size_t blocks = (size_t)search->mesh->block_count * search->slots;
    Tethers *tethers = memory_allocate(1, sizeof *tethers + blocks * sizeof(TetherBlock));
    if (!tethers) return NULL;
    tethers->users = 1;
    tethers->per_particle = search->slots;
    for (uint32_t i = 0; search->slots && i < count; i++)
        for (size_t slot = 0; slot < search->slots; slot++)
            search->arrivals[(size_t)search->anchors[i].particle * search->slots + slot].settled = false;
    for (size_t i = 0; i < blocks; i++) {
        uint32_t used = 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t particle = i / search->slots * LANES + lane;
            Arrival arrival = search->arrivals[particle * search->slots + i % search->slots];
            bool tethered = arrival.settled && arrival.distance > 0;
            tethers->blocks[i].anchors[lane] = tethered ? (int32_t)arrival.anchor : 0;
            tethers->blocks[i].lengths[lane] = tethered ? arrival.distance : INFINITY;
            tethers->count += tethered;
            used |= (uint32_t)tethered << lane;
        }
        cloth_mesh_fill_spare_lanes(&tethers->blocks[i].anchors, used);
    }
    return tethers;
}

static Vec3 anchor_place(const TetherSearch *search, uint32_t anchor) {
    return points_get(search->mesh->rest, search->anchors[anchor].particle);
}

// An island that curves round the cloth, as a rim does, would tear it where the nearest pin changes sides.
static bool find_tearing(const TetherSearch *search, bool *tears) {
    const ClothMesh *mesh = search->mesh;
    bool any = false;
    for (size_t i = 0; i < mesh->edges.count * search->slots; i++) {
        ClothEdge edge = mesh->edges.items[i / search->slots];
        const Arrival *a = &search->arrivals[(size_t)edge.a * search->slots + i % search->slots];
        const Arrival *b = a->anchor == NO_INDEX ? NULL : arrival_from(search, edge.b, a->anchor);
        if (b && vec3_distance(anchor_place(search, a->anchor), anchor_place(search, b->anchor)) >
                     float_max(a->distance, PARTED_EDGES * mesh->longest_edge))
            any = tears[search->islands[a->anchor]] = true;
    }
    return any;
}

static uint32_t side_of(Bounds box, Vec3 place) {
    Vec3 size = vec3_sub(box.high, box.low), arm = vec3_sub(place, vec3_lerp(box.low, box.high, 0.5F));
    size = vec3_max(size, vec3_splat(LEAST_ISLAND_SHAPE * vec3_largest(size)));
    uint32_t best = 0;
    float furthest = 0;
    for (uint32_t side = 0; side < SIDES; side++) {
        float out = vec3_component(arm, (int)side / 2) / vec3_component(size, (int)side / 2) *
                    (side % 2 ? -1.0F : 1.0F);
        if (out > furthest) furthest = out, best = side;
    }
    return best;
}

// Makes an island of each side of those that tear.
static bool split_islands(TetherSearch *search, uint32_t count, const bool *tears, Arena *scratch) {
    Bounds *boxes = arena_allocate(scratch, count, sizeof *boxes);
    bool *seen = arena_allocate(scratch, count, SIDES * sizeof *seen);
    if (!boxes || !seen) return false;
    for (uint32_t i = 0; i < count; i++) boxes[i] = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++)
        boxes[search->islands[i]] = bounds_include(boxes[search->islands[i]], anchor_place(search, i));
    search->slots = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t whole = search->islands[i];
        search->islands[i] =
            whole * SIDES + (tears[whole] ? side_of(boxes[whole], anchor_place(search, i)) : 0);
        search->slots += !seen[search->islands[i]] && search->slots < TETHER_MOST_ISLANDS;
        seen[search->islands[i]] = true;
    }
    return true;
}

static bool search_from(TetherSearch *search, uint32_t count, Arena *scratch) {
    const ClothMesh *mesh = search->mesh;
    size_t particles = (size_t)mesh->block_count * LANES;
    bool *tears = arena_allocate(scratch, count, sizeof *tears);
    if (!tears ||
        !cloth_mesh_incidence(&search->around, mesh->triangles.items, mesh->triangles.count, particles,
                              scratch) ||
        !label_islands(search, count, scratch) || !spread(search, count, scratch))
        return false;
    return !find_tearing(search, tears) ||
           (split_islands(search, count, tears, scratch) && spread(search, count, scratch));
}

Tethers *tethers_create(const ClothMesh *mesh, TetherKind kind, const TetherAnchor *anchors, uint32_t count) {
    // A grid is flat and convex, so its geodesics are straight.
    TetherSearch search = {
        .mesh = mesh, .anchors = anchors, .straight = kind == TETHERS_EUCLIDEAN || mesh->is_grid};
    Arena scratch = {0};
    bool found = kind == TETHERS_NONE || !count || search_from(&search, count, &scratch);
    Tethers *tethers = found ? collect(&search, count) : NULL;
    ARRAY_FREE(search.heap);
    arena_free(&scratch);
    return tethers;
}

void tethers_release(Tethers *tethers) {
    if (tethers && --tethers->users == 0) free(tethers);
}
