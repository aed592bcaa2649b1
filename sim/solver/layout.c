// Colours each region's links and packs them into batches.
//
// A link takes the lowest colour that neither of its dynamic bodies has yet, so its colour depends on its own
// island alone. Colours are solved from the highest down: the last word goes to the first links of each body,
// which are its joints and its contacts with static bodies.
#include <string.h>

#include "sim/joints/kernels.h"
#include "sim/rigid/state.h"
#include "sim/solver/contact.h"

enum { MASK_COLORS = 64 };

// The order within a colour. Contacts with static bodies come first, from many points down to one, and then the
// others from one point up, so that neighbours are alike.
enum { CONTACT_RANKS = 2 * LINK_COUPLING };

static inline uint32_t link_rank(const Link *link) {
    return link->b == NO_INDEX && link->kind < LINK_COUPLING ? LINK_MANY_POINTS - link->kind
                                                             : LINK_COUPLING + link->kind;
}

// The colours that a region's bodies have taken. A place outside the region is not dynamic.
typedef struct Taken {
    BodyColors *bodies;
    uint32_t first, count;
} Taken;

// A body with more links than a mask has bits takes further colours one after another.
static uint32_t spill_color(Taken taken, const uint32_t *places, int count) {
    uint32_t color = MASK_COLORS;
    for (int i = 0; i < count; i++)
        if (places[i] - taken.first < taken.count && taken.bodies[places[i] - taken.first].next_spill > color)
            color = taken.bodies[places[i] - taken.first].next_spill;
    for (int i = 0; i < count; i++)
        if (places[i] - taken.first < taken.count) taken.bodies[places[i] - taken.first].next_spill = color + 1;
    return color;
}

static inline uint32_t take_color(Taken taken, const uint32_t *places, int count) {
    uint64_t used = 0;
#pragma GCC unroll 2
    for (int i = 0; i < count; i++)
        if (places[i] - taken.first < taken.count) used |= taken.bodies[places[i] - taken.first].used;
    if (used == UINT64_MAX) return spill_color(taken, places, count);
#pragma GCC unroll 2
    for (int i = 0; i < count; i++)
        if (places[i] - taken.first < taken.count)
            taken.bodies[places[i] - taken.first].used |= ~used & (used + 1);
    return (uint32_t)__builtin_ctzll(~used);
}

// One more than the highest colour and rank.
typedef struct Extent {
    uint32_t colors, ranks;
} Extent;

static Extent color_links(const Solver *solver, Taken taken, const Link *links, uint32_t count,
                          uint32_t *colors) {
    uint32_t color = 0, kind = LINK_MANY_POINTS;
    for (uint32_t i = 0; i < count; i++) {
        colors[i] = links[i].kind == LINK_COUPLING
                        ? take_color(taken, solver->rigid->joints.couplings.items[links[i].item].solver_places,
                                     COUPLING_BODIES)
                        : take_color(taken, (uint32_t[]){links[i].a, links[i].b}, 2);
        color = colors[i] > color ? colors[i] : color;
        kind = links[i].kind > kind ? links[i].kind : kind;
    }
    return (Extent){color + 1, LINK_COUPLING + kind + 1};
}

// A counting sort, which leaves the end of each bucket in the palette's counts.
static bool sort_links(Palette *palette, Extent extent, const Link *unsorted, Link *sorted) {
    size_t buckets = (size_t)extent.colors * extent.ranks, count = palette->keys.count;
    if (!ARRAY_RESIZE(palette->counts, buckets + 1)) return false;
    uint32_t *counts = memset(palette->counts.items, 0, (buckets + 1) * sizeof *counts),
             *keys = palette->keys.items;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (extent.colors - 1 - keys[i]) * extent.ranks + link_rank(&unsorted[i]);
        counts[keys[i] + 1]++;
    }
    for (size_t i = 0; i < buckets; i++) counts[i + 1] += counts[i];
    for (size_t i = 0; i < count; i++) sorted[counts[keys[i]]++] = unsorted[i];
    return true;
}

// Packs links that share a colour and a kernel; contacts of every rank do. A region has no more batches than
// links, so for now they go where its links do.
static void form_batches(Solver *solver, Region *region, const uint32_t *counts, Extent extent) {
    uint32_t first = region->links.begin;
    for (size_t color = 0; color < extent.colors; color++) {
        for (size_t rank = CONTACT_RANKS - 1; rank < extent.ranks; rank++) {
            uint32_t end = region->links.begin + counts[color * extent.ranks + rank];
            for (uint32_t count = 0; first < end; first += count) {
                count = end - first < LANES ? end - first : LANES;
                uint32_t front = solver->links.items[first].kind,
                         back = solver->links.items[first + count - 1].kind;
                solver->batches.items[region->batches.end++] =
                    (Batch){front > back ? front : back, first, count, tasks_needed(end - first, LANES), 0, 0};
            }
        }
    }
}

bool solver_color_region(Solver *solver, uint32_t index, Palette *palette) {
    Region *region = &solver->regions.items[index];
    uint32_t first = index, last = index, count = region->links.end - region->links.begin;
    region->batches = (TaskRange){region->links.begin, region->links.begin};
    if (count == 0) return true;
    for (; first < 1U << solver->levels; first *= 2) last = 2 * last + 1;
    Taken taken = {.first = solver->regions.items[first].bodies.begin};
    taken.count = solver->regions.items[last].bodies.end - taken.first;
    if (!ARRAY_RESIZE(palette->bodies, taken.count) || !ARRAY_RESIZE(palette->keys, count)) return false;
    taken.bodies = memset(palette->bodies.items, 0, taken.count * sizeof *taken.bodies);
    const Link *links = solver->unsorted.items + region->links.begin;
    Extent extent = color_links(solver, taken, links, count, palette->keys.items);
    if (!sort_links(palette, extent, links, solver->links.items + region->links.begin)) return false;
    form_batches(solver, region, palette->counts.items, extent);
    return true;
}

static size_t batch_bytes(const Solver *solver, uint32_t kind) {
    if (kind <= LINK_MANY_POINTS) return sizeof(ContactBatch);
    if (kind == LINK_COUPLING) return sizeof(CouplingBatch);
    return sizeof(JointBatch) +
           solver->rigid->joints.shapes.items[kind - LINK_FIRST_JOINT].count * sizeof(FreeRowBatch);
}

bool solver_make_room(Solver *solver) {
    uint32_t count = 0;
    size_t offset = 0;
    solver->has_joints = solver->has_contacts = false;
    for (size_t i = ROOT_REGION; i < solver->regions.count; i++) {
        TaskRange *range = &solver->regions.items[i].batches, old = *range;
        *range = (TaskRange){count, count + (old.end - old.begin)};
        for (uint32_t k = old.begin; k < old.end; k++) {
            Batch *batch = &solver->batches.items[count++];
            *batch = solver->batches.items[k];
            batch->offset = (uint32_t)offset;
            offset += batch_bytes(solver, batch->kind) / sizeof(Wide);
            solver->has_joints |= batch->kind >= LINK_COUPLING;
            solver->has_contacts |= batch->kind < LINK_COUPLING;
        }
    }
    solver->batches.count = count;
    size_t rows = solver->sources.count + count;
    solver->mass_offset = rows * sizeof(SolverBody) / sizeof(float);
    solver->storage.count = solver->bodies.count = solver->body_batches.count = 0;
    return ARRAY_RESIZE(solver->storage, offset) && ARRAY_RESIZE(solver->bodies, 2 * rows) &&
           ARRAY_RESIZE(solver->body_batches, solver->sources.count / LANES);
}
