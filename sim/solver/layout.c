// Colours each region's contacts and packs them into batches.
//
// A contact takes the lowest colour that neither of its dynamic bodies has yet, so its colour depends on its
// own island alone. Colours are solved from the highest down: the last word goes to the first contacts of each
// body, which are those with static bodies.
#include <string.h>

#include "sim/solver/contact.h"
#include "sim/solver/joint.h"

enum { MASK_COLORS = 64 };

// The order within a colour. Contacts with static bodies come first, from many points down to one, and then the
// others from one point up, so that neighbours are alike. Last come those that are open, from many points down.
enum { CONTACT_RANKS = 3 * CONSTRAINT_COUPLING };

static inline uint32_t contact_rank(const Constraint *contact) {
    uint32_t kind = contact->kind;
    if (contact->b == NO_INDEX) return CONSTRAINT_MANY_POINTS - kind;
    return contact->open ? CONTACT_RANKS - 1 - kind : CONSTRAINT_COUPLING + kind;
}

// The colours that a region's bodies have taken. A place outside the region is not dynamic.
typedef struct Taken {
    BodyColors *bodies;
    uint32_t first, count;
} Taken;

// A body with more constraints than a mask has bits takes further colours one after another.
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

uint32_t solver_take_color(const Solver *solver, const Constraint *constraint, BodyColors *bodies,
                           TaskRange places) {
    Taken taken = {bodies, places.begin, places.end - places.begin};
    if (constraint->kind != CONSTRAINT_COUPLING)
        return take_color(taken, (uint32_t[]){constraint->a, constraint->b}, 2);
    return take_color(taken, solver->problem->joints->couplings.items[constraint->item].solver_places,
                      COUPLING_BODIES);
}

// A counting sort, which leaves the end of each bucket in the palette's counts.
static bool sort_contacts(Palette *palette, uint32_t colors, const Constraint *unsorted, Constraint *sorted) {
    size_t buckets = (size_t)colors * CONTACT_RANKS, count = palette->keys.count;
    if (!ARRAY_RESIZE(palette->counts, buckets + 1)) return false;
    uint32_t *counts = memset(palette->counts.items, 0, (buckets + 1) * sizeof *counts),
             *keys = palette->keys.items;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (colors - 1 - keys[i]) * CONTACT_RANKS + contact_rank(&unsorted[i]);
        counts[keys[i] + 1]++;
    }
    for (size_t i = 0; i < buckets; i++) counts[i + 1] += counts[i];
    for (size_t i = 0; i < count; i++) sorted[counts[keys[i]]++] = unsorted[i];
    return true;
}

// A region has no more batches than contacts, so for now they go where its contacts do.
static void form_batches(Solver *solver, uint32_t region, const uint32_t *counts, uint32_t colors) {
    uint32_t begin = solver->regions.items[region].contacts.begin, first = begin, next = begin;
    for (size_t color = 1; color <= colors; color++) {
        uint32_t end = begin + counts[color * CONTACT_RANKS - 1];
        for (uint32_t count = 0; first < end; first += count) {
            count = count_min(end - first, LANES);
            uint32_t kind = 0;
            for (uint32_t i = first; i < first + count; i++)
                kind = count_max(kind, solver->constraints.items[i].kind);
            solver->batches.items[next++] =
                (Batch){kind, first, count, tasks_needed(end - first, LANES), 0, false, 0};
        }
    }
    solver->sets.items[region].batches = (TaskRange){begin, next};
}

bool solver_color_region(Solver *solver, uint32_t index, Palette *palette) {
    const Region *region = &solver->regions.items[index];
    uint32_t first = index, last = index, count = region->contacts.end - region->contacts.begin, colors = 0;
    if (count == 0) return true;
    for (; first < 1U << solver->levels; first *= 2) last = 2 * last + 1;
    Taken taken = {.first = solver->regions.items[first].bodies.begin};
    taken.count = solver->regions.items[last].bodies.end - taken.first;
    if (!ARRAY_RESIZE(palette->bodies, taken.count) || !ARRAY_RESIZE(palette->keys, count)) return false;
    taken.bodies = memset(palette->bodies.items, 0, taken.count * sizeof *taken.bodies);
    const Constraint *contacts = solver->unsorted.items + region->contacts.begin;
    for (uint32_t i = 0; i < count; i++) {
        palette->keys.items[i] = take_color(taken, (uint32_t[]){contacts[i].a, contacts[i].b}, 2);
        colors = count_max(colors, palette->keys.items[i] + 1);
    }
    if (!sort_contacts(palette, colors, contacts, solver->constraints.items + region->contacts.begin))
        return false;
    form_batches(solver, index, palette->counts.items, colors);
    return true;
}

static size_t batch_bytes(const Solver *solver, uint32_t kind) {
    if (kind <= CONSTRAINT_MANY_POINTS) return sizeof(ContactBatch);
    if (kind == CONSTRAINT_COUPLING) return sizeof(CouplingBatch);
    return sizeof(JointBatch) +
           solver->problem->joints->shapes.items[kind - CONSTRAINT_FIRST_JOINT].solved * sizeof(RowBatch);
}

// Moves a set's batches down to `count`, and gives them their storage from `offset`.
static void pack_batches(Solver *solver, TaskRange *range, uint32_t *count, size_t *offset) {
    TaskRange old = *range;
    *range = (TaskRange){*count, *count + (old.end - old.begin)};
    for (uint32_t i = old.begin; i < old.end; i++) {
        Batch *batch = &solver->batches.items[(*count)++];
        *batch = solver->batches.items[i];
        batch->offset = (uint32_t)*offset;
        *offset += batch_bytes(solver, batch->kind) / sizeof(Wide);
    }
}

static void start_lanes(Solver *solver, uint32_t index) {
    const Batch *batch = &solver->batches.items[index];
    BatchLanes *lanes = &solver->lanes.items[index];
    const WideInt numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    *lanes = (BatchLanes){.swept = numbers < (int32_t)batch->count};
    lanes->islands = ~lanes->swept & (int32_t)(solver->members.count - 1);
    for (uint32_t lane = 0; solver->members.count > 2 && lane < batch->count; lane++) {
        const Constraint *constraint = &solver->constraints.items[batch->first + lane];
        lanes->islands[lane] = (int32_t)solver->body_members.items[count_min(constraint->a, constraint->b)];
    }
}

bool solver_make_room(Solver *solver) {
    uint32_t count = 0;
    size_t offset = 0;
    for (size_t i = 0; i < solver->sets.count; i++) {
        pack_batches(solver, &solver->sets.items[i].batches, &count, &offset);
        if (i < solver->regions.count) solver->contact_batches = count;
    }
    solver->batches.count = count;
    size_t rows = solver->sources.count + count, tree_rows = solver_has_joints(solver) ? rows : 0;
    solver->mass_offset = rows * sizeof(SolverBody) / sizeof(float);
    solver->storage.count = solver->bodies.count = solver->body_batches.count = solver->tree_bodies.count = 0;
    if (!ARRAY_RESIZE(solver->storage, offset) || !ARRAY_RESIZE(solver->bodies, 3 * rows) ||
        !ARRAY_RESIZE(solver->tree_bodies, tree_rows) ||
        !ARRAY_RESIZE(solver->body_batches, solver->sources.count / LANES) ||
        !ARRAY_RESERVE(solver->lanes, 1) || !ARRAY_RESIZE(solver->lanes, count) ||
        !ARRAY_RESIZE(solver->outcomes, solver->levels ? count : 0))
        return false;
    for (uint32_t i = 0; i < count; i++) start_lanes(solver, i);
    return true;
}
