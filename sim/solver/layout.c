// Colours a group's links and packs them into batches.
//
// A link takes the lowest colour that neither of its dynamic bodies has yet, so its colour depends on its own
// island alone. Colours are solved from the highest down: the last word goes to the first links of each body,
// which are its joints and its contacts with static bodies.
#include <string.h>

#include "sim/joints/kernels.h"
#include "sim/rigid/state.h"
#include "sim/solver/contact.h"

enum { MASK_COLORS = 64 };

// Turns a place in an island whose bodies start at `first` into one in the solver. False when memory runs out.
static inline bool place_body(Solver *solver, uint32_t first, uint32_t *place) {
    uint32_t given = *place;
    if (given == NO_INDEX) return true;
    *place = given < PLACE_MOVING ? first + given : (uint32_t)solver->sources.count;
    return given < PLACE_MOVING || ARRAY_PUSH(solver->sources, given - PLACE_MOVING);
}

// A body with more links than a mask has bits takes further colours one after another.
static uint32_t spill_color(Solver *solver, const uint32_t *places, int count) {
    uint32_t color = MASK_COLORS, *next = solver->spill_colors.items;
    for (int i = 0; i < count; i++)
        if (places[i] < solver->dynamic_count && next[places[i]] > color) color = next[places[i]];
    for (int i = 0; i < count; i++)
        if (places[i] < solver->dynamic_count) next[places[i]] = color + 1;
    return color;
}

static inline uint32_t take_color(Solver *solver, const uint32_t *places, int count) {
    uint64_t taken = 0, *used = solver->used_colors.items;
    for (int i = 0; i < count; i++)
        if (places[i] < solver->dynamic_count) taken |= used[places[i]];
    if (taken == UINT64_MAX) return spill_color(solver, places, count);
    for (int i = 0; i < count; i++)
        if (places[i] < solver->dynamic_count) used[places[i]] |= ~taken & (taken + 1);
    return (uint32_t)__builtin_ctzll(~taken);
}

static bool color_coupling(Solver *solver, uint32_t first, const Link *link, uint32_t *color) {
    Coupling *coupling = &solver->rigid->joints.couplings.items[link->item];
    for (int i = 0; i < COUPLING_BODIES; i++)
        if (!place_body(solver, first, &coupling->places[i])) return false;
    *color = take_color(solver, coupling->places, COUPLING_BODIES);
    return true;
}

// The order within a colour. Contacts with static bodies come first, from many points down to one, and then the
// others from one point up, so that neighbours are alike.
enum { CONTACT_RANKS = 2 * LINK_COUPLING };

static inline uint32_t link_rank(const Link *link) {
    return link->b == NO_INDEX && link->kind < LINK_COUPLING ? LINK_MANY_POINTS - link->kind
                                                             : LINK_COUPLING + link->kind;
}

// What has been laid out so far.
typedef struct Extent {
    uint32_t bodies, links;
    uint32_t colors, ranks; // one more than the highest of each
} Extent;

static bool add_island(Solver *solver, const Island *island, Extent *total) {
    const Islands *islands = &solver->rigid->islands;
    Extent extent = *total;
    for (uint32_t i = 0; i < island->body_count; i++)
        solver->sources.items[extent.bodies + i] = islands->bodies.items[island->first_body + i];
    for (uint32_t i = 0; i < island->link_count; i++) {
        Link link = islands->links.items[island->first_link + i];
        uint32_t color = 0;
        if (link.kind == LINK_COUPLING) {
            if (!color_coupling(solver, extent.bodies, &link, &color)) return false;
        } else {
            if (!place_body(solver, extent.bodies, &link.a) || !place_body(solver, extent.bodies, &link.b))
                return false;
            color = take_color(solver, (uint32_t[]){link.a, link.b}, 2);
        }
        solver->unsorted.items[extent.links] = link;
        solver->colors.items[extent.links++] = color;
        if (color >= extent.colors) extent.colors = color + 1;
        if (LINK_COUPLING + link.kind >= extent.ranks) extent.ranks = LINK_COUPLING + link.kind + 1;
    }
    extent.bodies += island->body_count;
    *total = extent;
    return true;
}

// A counting sort, which leaves the end of each bucket in `counts`.
static bool sort_links(Solver *solver, Extent extent) {
    size_t buckets = (size_t)extent.colors * extent.ranks;
    if (!ARRAY_RESIZE(solver->counts, buckets + 1)) return false;
    uint32_t *counts = memset(solver->counts.items, 0, (buckets + 1) * sizeof *counts),
             *keys = solver->colors.items;
    const Link *unsorted = solver->unsorted.items;
    Link *sorted = solver->links.items;
    for (size_t i = 0; i < extent.links; i++) {
        keys[i] = (extent.colors - 1 - keys[i]) * extent.ranks + link_rank(&unsorted[i]);
        counts[keys[i] + 1]++;
    }
    for (size_t i = 0; i < buckets; i++) counts[i + 1] += counts[i];
    for (size_t i = 0; i < extent.links; i++) sorted[counts[keys[i]]++] = unsorted[i];
    return true;
}

static size_t batch_bytes(const Solver *solver, uint32_t kind) {
    if (kind <= LINK_MANY_POINTS) return sizeof(ContactBatch);
    if (kind == LINK_COUPLING) return sizeof(CouplingBatch);
    return sizeof(JointBatch) +
           solver->rigid->joints.shapes.items[kind - LINK_FIRST_JOINT].count * sizeof(FreeRowBatch);
}

// Packs links that share a colour and a kernel.
static bool add_batches(Solver *solver, uint32_t first, uint32_t end, size_t *offset) {
    for (; first < end; first += LANES) {
        uint32_t count = end - first < LANES ? end - first : LANES;
        uint32_t front = solver->links.items[first].kind, back = solver->links.items[first + count - 1].kind;
        if (!ARRAY_PUSH(solver->batches, (Batch){front > back ? front : back, first, count,
                                                 tasks_needed(end - first, LANES), (uint32_t)*offset}))
            return false;
        *offset += batch_bytes(solver, front) / sizeof(Wide);
    }
    return true;
}

// Contacts of every rank share a kernel, and so share batches.
static bool form_batches(Solver *solver, Extent extent) {
    uint32_t first = 0;
    size_t offset = 0;
    solver->batches.count = solver->color_starts.count = 0;
    for (size_t color = 0; color < extent.colors; color++) {
        if (!ARRAY_PUSH(solver->color_starts, (uint32_t)solver->batches.count)) return false;
        for (size_t rank = CONTACT_RANKS - 1; rank < extent.ranks; rank++) {
            uint32_t end = solver->counts.items[color * extent.ranks + rank];
            if (!add_batches(solver, first, end, &offset)) return false;
            first = end;
        }
    }
    solver->storage.count = 0;
    return ARRAY_PUSH(solver->color_starts, (uint32_t)solver->batches.count) &&
           ARRAY_RESIZE(solver->storage, offset);
}

static bool make_room_for_bodies(Solver *solver) {
    while (solver->sources.count % LANES)
        if (!ARRAY_PUSH(solver->sources, rigid_world_body(solver->rigid))) return false;
    size_t count = solver->sources.count + solver->batches.count;
    solver->mass_offset = count * sizeof(SolverBody) / sizeof(float);
    solver->bodies.count = solver->body_batches.count = 0;
    return ARRAY_RESIZE(solver->bodies, 2 * count) &&
           ARRAY_RESIZE(solver->body_batches, solver->sources.count / LANES);
}

bool solver_lay_out(Solver *solver, const Group *group) {
    Rigid *rigid = solver->rigid;
    uint32_t bodies = solver->dynamic_count = group->body_count, links = group->link_count;
    if (!ARRAY_RESIZE(solver->sources, bodies) || !ARRAY_RESIZE(solver->used_colors, bodies) ||
        !ARRAY_RESIZE(solver->spill_colors, bodies) || !ARRAY_RESIZE(solver->colors, links) ||
        !ARRAY_RESIZE(solver->unsorted, links) || !ARRAY_RESIZE(solver->links, links))
        return false;
    memset(solver->used_colors.items, 0, bodies * sizeof *solver->used_colors.items);
    memset(solver->spill_colors.items, 0, bodies * sizeof *solver->spill_colors.items);
    Extent extent = {.ranks = CONTACT_RANKS};
    for (uint32_t i = group->first_island; i != NO_INDEX; i = rigid->islands.list.items[i].next)
        if (!add_island(solver, &rigid->islands.list.items[i], &extent)) return false;
    solver->has_joints = extent.ranks > LINK_COUPLING + LINK_FIRST_JOINT;
    solver->has_kinematic = solver->sources.count > bodies;
    return sort_links(solver, extent) && form_batches(solver, extent) && make_room_for_bodies(solver);
}
