// Self-collision, and collision between cloths.
#include "sim/base/sort.h"
#include "sim/cloth/links/batch.h"
#include "sim/cloth/links/step_control.h"

// Pairs are listed this much beyond the distance that they keep: the larger of these shares of that distance
// and of the mean edge. The list then serves until particles have moved that far against each other.
#define SKIN_OF_DISTANCE 0.6F
#define SKIN_OF_EDGE 0.5F
// On a grid, a particle and its nearest neighbours are left to their links.
#define NEIGHBOUR_REACH 1.05F
// Between cloths, pairs are sought no further apart than this many distances, however fast they close.
#define FOREIGN_MOST_REACH 4.0F

// The longest way from a point of one box to a point of the other.
static float span_between(Bounds a, Bounds b) {
    return vec3_length(vec3_max(vec3_abs(vec3_sub(a.high, b.low)), vec3_abs(vec3_sub(b.high, a.low))));
}

static Bounds travel_of(const ClothSheet *sheet) {
    Bounds travel = BOUNDS_EMPTY;
    for (size_t i = 0; i < sheet->mesh->tiles.count; i++) travel = bounds_join(travel, sheet->tiles[i].travel);
    return travel;
}

// True if its pairs must be listed anew.
static bool meet_self(ClothSheet *sheet) {
    const ClothMesh *mesh = sheet->mesh;
    float distance = sheet->source->self_distance;
    float skin = float_max(SKIN_OF_DISTANCE * distance, SKIN_OF_EDGE * mesh->mean_edge);
    Bounds drift = BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->tiles.count; i++) drift = bounds_join(drift, sheet->tiles[i].drift);
    sheet->self = (SheetPair){
        .a = sheet,
        .b = sheet,
        .particles_a = &sheet->listed,
        .particles_b = &sheet->listed,
        .distance = distance,
        .reach = distance + skin,
        .rest_reach = float_max(distance, mesh->is_grid ? NEIGHBOUR_REACH * mesh->shortest_edge : 0),
        .stiffness = sheet->rates.self_collision,
        .rigid = sheet->source->self_stiffness == 1};
    sheet->state.pairs_listed = sheet->state.pairs_listed && span_between(drift, drift) <= skin;
    return !sheet->state.pairs_listed;
}

static bool meets_itself(const ClothSheet *sheet) { return sheet->source->self_distance > 0; }

static void note_places(TileWork *work) {
    ClothSheet *sheet = work->sheet;
    if (!meets_itself(sheet) || sheet->state.pairs_listed) return;
    points_copy(sheet->listed.places, sheet->position, tile_particles(work->tile));
    WIDE_PICK(sheet->around->isa, pairs_bound_tile)(work, &sheet->listed);
}

static void find_own_contacts(TileWork *work) {
    ClothSheet *sheet = work->sheet;
    if (!meets_itself(sheet)) return;
    Isa isa = sheet->around->isa;
    work->contacts.count = 0;
    work->out_of_memory =
        work->out_of_memory ||
        !(sheet->state.pairs_listed || WIDE_PICK(isa, pairs_find)(&sheet->self, work, &work->pairs)) ||
        !WIDE_PICK(isa, pairs_test)(&sheet->self, work, &work->pairs, &work->contacts);
}

static void part_contacts(const SheetPair *sheet_pair, const TileWork *work, size_t begin, size_t end) {
    WIDE_PICK(work->sheet->around->isa, pairs_part)(sheet_pair, work->contacts.items, begin, end);
}

// Keeps the contacts that reach into another tile.
static void part_inside_tile(TileWork *work) {
    if (!meets_itself(work->sheet)) return;
    IndexSpan own = tile_particles(work->tile);
    PairContact *contacts = work->contacts.items;
    size_t kept = 0;
    for (size_t i = 0; i < work->contacts.count; i++) {
        if (contacts[i].b - own.begin < own.end - own.begin) continue;
        PairContact across = contacts[i];
        contacts[i] = contacts[kept];
        contacts[kept++] = across;
    }
    part_contacts(&work->sheet->self, work, kept, work->contacts.count);
    work->contacts.count = kept;
}

static void part_across_tiles(TileWork *work) {
    ClothSheet *sheet = work->sheet;
    if (work != sheet->tiles || !meets_itself(sheet)) return;
    for (; work < sheet->tiles + sheet->mesh->tiles.count; work++)
        part_contacts(&sheet->self, work, 0, work->contacts.count);
    sheet->state.pairs_listed = true;
}

void batch_collide_self(const SheetBatch *batch) {
    bool any = false, stale = false;
    for (size_t i = 0; i < batch->sheet_count; i++) {
        if (!meets_itself(batch->sheets[i])) continue;
        any = true;
        stale |= meet_self(batch->sheets[i]);
    }
    if (!any) return;
    if (stale) batch_run(batch, note_places);
    for (size_t i = 0; i < batch->sheet_count; i++)
        if (meets_itself(batch->sheets[i]) && !batch->sheets[i]->state.pairs_listed)
            box_tree_refit(&batch->sheets[i]->listed.tree);
    batch_run(batch, find_own_contacts);
    batch_run(batch, part_inside_tile);
    batch_run(batch, part_across_tiles);
}

bool sheet_pairs_create(SheetPairs *sheet_pairs, const ClothSheet *sheets, uint32_t count, Arena *arena) {
    Vec3 *places = arena_allocate(arena, count, sizeof *places);
    uint32_t *order = arena_allocate(arena, count, sizeof *order);
    sheet_pairs->ranks = arena_allocate(arena, count, sizeof *sheet_pairs->ranks);
    if (!places || !order || !sheet_pairs->ranks) return false;
    for (uint32_t i = 0; i < count; i++) {
        places[i] = vec3_from(sheets[i].state.origin);
        order[i] = i;
    }
    box_tree_order(order, count, places);
    for (uint32_t i = 0; i < count; i++) sheet_pairs->ranks[order[i]] = i;
    return box_tree_build_balanced(&sheet_pairs->tree, order, count, arena);
}

void sheet_pairs_free(SheetPairs *sheet_pairs) {
    ARRAY_FREE(sheet_pairs->list);
    ARRAY_FREE(sheet_pairs->found);
}

static void bound_current(TileWork *work) {
    WIDE_PICK(work->sheet->around->isa, pairs_bound_tile)(work, &work->sheet->current);
}

static SheetPair meet(ClothSheet *a, ClothSheet *b) {
    const Scene *scene = a->around->scene;
    float distance = scene->cloth_collision_distance, travel = span_between(a->travel, b->travel);
    return (SheetPair){.a = a,
                       .b = b,
                       .particles_a = &a->current,
                       .particles_b = &b->current,
                       .offset = dvec3_difference(b->state.origin, a->state.origin),
                       .distance = distance,
                       .reach = float_min(distance + travel, FOREIGN_MOST_REACH * distance),
                       .stiffness = rates_share(a->source, &a->rates, scene->cloth_collision_stiffness),
                       .rigid = scene->cloth_collision_stiffness == 1};
}

// Lists a sheet's pairs with later ones, in their order: the tree's own depends on the other sheets.
static bool list_sheet_pairs(SheetPairs *sheet_pairs, ClothSheet *sheets, ClothSheet *sheet) {
    uint32_t index = (uint32_t)(sheet - sheets);
    IndexArray *found = &sheet_pairs->found;
    Bounds box = box_tree_get(&sheet_pairs->tree, sheet_pairs->ranks[index]);
    if (!WIDE_PICK(sheet->around->isa, box_tree_query_ranked)(&sheet_pairs->tree, box, BOX_ITEMS, found))
        return false;
    sort_indices(found->items, found->count);
    size_t first = sheet_pairs->list.count;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] > index && !ARRAY_PUSH(sheet_pairs->list, meet(sheet, &sheets[found->items[i]])))
            return false;
    sheet->sheet_pair_count = sheet_pairs->list.count - first;
    return true;
}

static void find_foreign_contacts(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    Isa isa = sheet->around->isa;
    work->contacts.count = work->contact_ends.count = 0;
    for (size_t i = 0; i < sheet->sheet_pair_count && !work->out_of_memory; i++)
        work->out_of_memory =
            !WIDE_PICK(isa, pairs_find)(&sheet->sheet_pairs[i], work, &work->foreign_pairs) ||
            !WIDE_PICK(isa, pairs_test)(&sheet->sheet_pairs[i], work, &work->foreign_pairs, &work->contacts) ||
            !ARRAY_PUSH(work->contact_ends, (uint32_t)work->contacts.count);
}

static void part_foreign_pairs(const TileWork *work) {
    for (size_t i = 0, next = 0; i < work->contact_ends.count; i++) {
        const SheetPair *sheet_pair = &work->sheet->sheet_pairs[i];
        if (next < work->contact_ends.items[i]) step_control_match(sheet_pair->a, sheet_pair->b);
        part_contacts(sheet_pair, work, next, work->contact_ends.items[i]);
        next = work->contact_ends.items[i];
    }
}

bool batch_collide_sheets(const SheetBatch *batch, SheetPairs *sheet_pairs, ClothSheet *sheets,
                          uint32_t count) {
    float reach = FOREIGN_MOST_REACH * sheets->around->scene->cloth_collision_distance;
    for (size_t i = 0; i < batch->sheet_count; i++)
        batch->sheets[i]->current.places = batch->sheets[i]->position;
    batch_run(batch, bound_current);
    for (uint32_t i = 0; i < count; i++) box_tree_set(&sheet_pairs->tree, i, BOUNDS_EMPTY);
    for (size_t i = 0; i < batch->sheet_count; i++) {
        ClothSheet *sheet = batch->sheets[i];
        box_tree_refit(&sheet->current.tree);
        sheet->travel = travel_of(sheet);
        box_tree_set(
            &sheet_pairs->tree, sheet_pairs->ranks[sheet - sheets],
            bounds_at(sheet->state.origin, bounds_grow(box_tree_bounds(&sheet->current.tree), reach / 2)));
    }
    box_tree_refit(&sheet_pairs->tree);
    sheet_pairs->list.count = 0;
    for (size_t i = 0; i < batch->sheet_count; i++)
        if (!list_sheet_pairs(sheet_pairs, sheets, batch->sheets[i])) return false;
    if (!sheet_pairs->list.count) return true;
    for (size_t i = 0, first = 0; i < batch->sheet_count; first += batch->sheets[i++]->sheet_pair_count)
        batch->sheets[i]->sheet_pairs = sheet_pairs->list.items + first;
    batch_run(batch, find_foreign_contacts);
    for (size_t i = 0; i < batch->tile_count; i++) part_foreign_pairs(batch->tiles[i]);
    return true;
}
