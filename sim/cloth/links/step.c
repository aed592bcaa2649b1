#include "sim/cloth/links/step.h"

#include "sim/cloth/holds.h"
#include "sim/cloth/kernels.h"
#include "sim/cloth/links/step_control.h"
#include "sim/cloth/motion.h"

// Whole sheets, or bands of tiles, share out evenly when each thread gets at least this many.
enum { TASKS_PER_THREAD = 4 };

#define KERNEL(name, ...) WIDE_PICK(work->sheet->around->isa, name)(__VA_ARGS__)

typedef struct TileRound {
    const SheetBatch *batch;
    TileStage *stage;
} TileRound;

static void run_tile(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const TileRound *round = context;
    round->stage(round->batch->tiles ? round->batch->tiles[task] : &round->batch->sheets[0]->tiles[task]);
}

void batch_run(const SheetBatch *batch, TileStage *stage) {
    tasks_run(batch->tasks, (uint32_t)batch->tile_count, run_tile, &(TileRound){batch, stage});
}

static void blow(TileWork *work) {
    if (work->sheet->source->in_air) KERNEL(tile_blow, work);
}

// With no tethers the links bear all the weight, so the rigid ones get a second pass.
static bool is_untethered(const ClothSheet *sheet) {
    return !sheet->tethers->count || sheet->rates.tethers == 0;
}

static void tighten_inside(TileWork *work) {
    if (is_untethered(work->sheet)) KERNEL(tile_solve_inside, work, true);
}

static void tighten_seam(TileWork *work) {
    if (is_untethered(work->sheet)) KERNEL(tile_solve_seam, work, true);
}

static void measure_moves(TileWork *work) {
    if (work->sheet->old_records) KERNEL(tile_measure_moves, work);
}

static void collide(TileWork *work) {
    if (work->sheet->records) KERNEL(tile_read_records, work);
    KERNEL(tile_limit, work);
    KERNEL(tile_collide, work);
}

// A band is tiles that one task takes through the stages together, while they are in its cache. That is
// possible only if nothing comes between the links and the colliders.
static IndexSpan band_of(const TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    uint32_t size = sheet->old_records || is_untethered(sheet) ? 1 : sheet->band_tiles;
    uint32_t tile = (uint32_t)(work - sheet->tiles), count = (uint32_t)sheet->mesh->tiles.count;
    uint32_t first = tile - tile % size;
    return (IndexSpan){first, first + size < count ? first + size : count};
}

static bool begins_band(const TileWork *work) { return work == work->sheet->tiles + band_of(work).begin; }
static bool ends_band(const TileWork *work) { return work + 1 == work->sheet->tiles + band_of(work).end; }

// Leaves the band's last seam, and the colliders of its first and last tiles, to later rounds.
static void advance(TileWork *work) {
    if (!begins_band(work)) return;
    TileWork *end = work->sheet->tiles + band_of(work).end;
    for (TileWork *tile = work; tile < end; tile++) {
        KERNEL(tile_integrate, tile);
        KERNEL(tile_solve_inside, tile, false);
        if (tile > work) KERNEL(tile_solve_seam, tile - 1, false);
        if (tile > work + 1) collide(tile - 1);
    }
}

static void solve_seam(TileWork *work) {
    if (ends_band(work)) KERNEL(tile_solve_seam, work, false);
}

static void collide_ends(TileWork *work) {
    if (begins_band(work) || ends_band(work)) collide(work);
}

static void catch_rods_in_even_tiles(TileWork *work) {
    if ((work - work->sheet->tiles) % 2 == 0) KERNEL(tile_catch_rods, work);
}

static void catch_rods_in_odd_tiles(TileWork *work) {
    if ((work - work->sheet->tiles) % 2 == 1) KERNEL(tile_catch_rods, work);
}

static void collide_again(TileWork *work) { KERNEL(tile_collide_again, work); }
static void close_tile(TileWork *work) { KERNEL(tile_close, work); }

static bool has_rods(const SheetBatch *batch) {
    for (size_t i = 0; i < batch->sheet_count; i++)
        for (size_t tile = 0; tile < batch->sheets[i]->mesh->tiles.count; tile++)
            if (batch->sheets[i]->tiles[tile].obstacles.rods.count) return true;
    return false;
}

// The first half of an iteration: what the cloth does by itself.
static void move_cloth(const SheetBatch *batch) {
    bool in_air = false, has_pairs = false, untethered = false,
         has_seams = batch->tile_count > batch->sheet_count;
    for (size_t i = 0; i < batch->sheet_count; i++) {
        ClothSheet *sheet = batch->sheets[i];
        motion_begin_iteration(sheet);
        holds_begin_iteration(sheet);
        untethered |= is_untethered(sheet);
        in_air |= sheet->source->in_air;
        has_pairs |= sheet->old_records != NULL;
    }
    if (in_air) batch_run(batch, blow);
    batch_run(batch, advance);
    if (has_seams) batch_run(batch, solve_seam);
    if (untethered) batch_run(batch, tighten_inside);
    if (untethered && has_seams) batch_run(batch, tighten_seam);
    if (has_pairs) batch_run(batch, measure_moves);
    batch_collide_self(batch);
}

// The second half. Colliders come last, so that no particle ends an iteration inside one.
static void meet_obstacles(const SheetBatch *batch) {
    batch_run(batch, collide_ends);
    if (has_rods(batch)) {
        batch_run(batch, catch_rods_in_even_tiles);
        batch_run(batch, catch_rods_in_odd_tiles);
        batch_run(batch, collide_again);
    }
}

static void end_step(ClothSheet *sheet) {
    holds_end_step(sheet);
    sheet->teleport.body = NO_INDEX;
}

static void step_alone(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    ClothSheet *const *sheet = (ClothSheet *const *)context + task;
    SheetBatch batch = {.sheets = sheet, .sheet_count = 1, .tile_count = (*sheet)->mesh->tiles.count};
    motion_begin_step(*sheet);
    while ((*sheet)->iteration < (*sheet)->rates.iterations) {
        move_cloth(&batch);
        meet_obstacles(&batch);
        step_control_end_iteration(*sheet);
    }
    end_step(*sheet);
    batch_run(&batch, close_tile);
}

static void begin_sheet(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    motion_begin_step(((ClothSheet *const *)context)[task]);
}

// The lists have room for all sheets.
static SheetBatch batch_of(Stepper *stepper, const SheetList *sheets) {
    size_t count = 0;
    for (size_t i = 0; i < sheets->count; i++)
        for (size_t tile = 0; tile < sheets->items[i]->mesh->tiles.count; tile++)
            stepper->due_tiles.items[count++] = &sheets->items[i]->tiles[tile];
    return (SheetBatch){sheets->items, sheets->count, stepper->due_tiles.items, count, stepper->tasks};
}

// Lists the sheets whose next iteration ends soonest. False when all have finished the step.
static bool find_due(Stepper *stepper, const SheetList *sheets) {
    uint64_t ends = 1, out_of = 1;
    stepper->due.count = 0;
    for (size_t i = 0; i < sheets->count; i++) {
        ClothSheet *sheet = sheets->items[i];
        uint64_t own = (sheet->iteration + 1) * out_of, soonest = ends * sheet->rates.iterations;
        if (own > soonest) continue;
        if (own < soonest) stepper->due.count = 0;
        ends = sheet->iteration + 1;
        out_of = sheet->rates.iterations;
        stepper->due.items[stepper->due.count++] = sheet;
    }
    return stepper->due.count > 0;
}

static bool step_together(Stepper *stepper, const SheetList *sheets) {
    Surroundings *around = &stepper->around;
    tasks_run(stepper->tasks, (uint32_t)sheets->count, begin_sheet, sheets->items);
    while (find_due(stepper, sheets)) {
        SheetBatch batch = batch_of(stepper, &stepper->due);
        move_cloth(&batch);
        if (around->scene->cloth_collision_distance > 0 && batch.sheet_count > 1 &&
            !batch_collide_sheets(&batch, &stepper->sheet_pairs, stepper->sheets, stepper->sheet_count))
            return false;
        meet_obstacles(&batch);

        for (size_t i = 0; i < batch.sheet_count; i++) step_control_end_iteration(batch.sheets[i]);
    }
    for (size_t i = 0; i < sheets->count; i++) end_step(sheets->items[i]);
    SheetBatch batch = batch_of(stepper, sheets);
    batch_run(&batch, close_tile);
    return true;
}

bool stepper_step(Stepper *stepper) {

    if (!step_together(stepper, &stepper->coupled) || !step_together(stepper, &stepper->large)) return false;
    tasks_run(stepper->tasks, (uint32_t)stepper->small.count, step_alone, stepper->small.items);
    return true;
}

void stepper_end_fabrics(Stepper *stepper) {
    for (size_t i = 0; i < stepper->fabrics.count; i++) end_step(stepper->fabrics.items[i]);
    SheetBatch batch = batch_of(stepper, &stepper->fabrics);
    batch_run(&batch, close_tile);
}

void stepper_close(Stepper *stepper) {
    const SheetList *lists[] = {&stepper->fabrics, &stepper->coupled, &stepper->large, &stepper->small};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        SheetBatch batch = batch_of(stepper, lists[i]);
        batch_run(&batch, close_tile);
    }
}

bool stepper_prepare(Stepper *stepper, Arena *arena) {
    uint64_t blocks = 0, threads = tasks_thread_count(stepper->tasks);
    size_t tiles = 0;
    for (uint32_t i = 0; i < stepper->sheet_count; i++) {
        blocks += stepper->sheets[i].coupled ? 0 : stepper->sheets[i].mesh->block_count;
        tiles += stepper->sheets[i].mesh->tiles.count;
    }
    for (ClothSheet *sheet = stepper->sheets; sheet < stepper->sheets + stepper->sheet_count; sheet++) {
        bool large = threads > 1 && sheet->mesh->tiles.count > 1 &&
                     sheet->mesh->block_count * threads * TASKS_PER_THREAD > blocks;
        uint64_t band = sheet->mesh->tiles.count / (threads * TASKS_PER_THREAD);
        sheet->band_tiles = band ? (uint32_t)band : 1;
        SheetList *list = sheet->coupled ? &stepper->coupled : large ? &stepper->large : &stepper->small;
        if (sheet->source->model == MODEL_FABRIC) list = &stepper->fabrics;
        if (!ARRAY_PUSH(*list, sheet)) return false;
    }
    return ARRAY_RESERVE(stepper->due, stepper->sheet_count) && ARRAY_RESERVE(stepper->due_tiles, tiles) &&
           sheet_pairs_create(&stepper->sheet_pairs, stepper->sheets, stepper->sheet_count, arena);
}

void stepper_free(Stepper *stepper) {
    ARRAY_FREE(stepper->coupled);
    ARRAY_FREE(stepper->large);
    ARRAY_FREE(stepper->small);
    ARRAY_FREE(stepper->due);
    ARRAY_FREE(stepper->due_tiles);
    ARRAY_FREE(stepper->fabrics);
    sheet_pairs_free(&stepper->sheet_pairs);
}
