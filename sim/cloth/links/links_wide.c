// Solves links: the distance constraints of all four phases.
#include "sim/cloth/kernels.h"
#include "sim/cloth/points_wide.h"

typedef struct WideLaw {
    Wide twice_stiffness, slack, low, high;
    bool limited;
} WideLaw;

// A grid's positions and inverse masses.
typedef struct Rows {
    Points points;
    const float *weights;
} Rows;

WIDE_INLINE WideLaw widen(LinkLaw law, bool limited) {
    return (WideLaw){wide_splat(2 * law.stiffness), wide_splat(law.slack), wide_splat(law.low / 2),
                     wide_splat(law.high / 2), limited};
}

// The error 1 - R / L is taken as 2 (L^2 - R^2) / (3 L^2 + R^2), its Pade approximant in L^2. That needs no
// root, is within 1% up to a strain of 20%, never overshoots, and is finite at a length of 0.
WIDE_INLINE void solve(Wide4 *a, Wide4 *b, Wide rest_squared, Wide gain, WideLaw law) {
    Wide3 way = wide3_sub(wide3_from4(*b), wide3_from4(*a));
    Wide excess = wide_fma(way.z, way.z, wide_fma(way.y, way.y, wide_fma(way.x, way.x, -rest_squared)));
    Wide scale = wide_fma(excess, wide_splat(3), 4 * rest_squared), pull;
    if (law.limited) {
        Wide error = excess / (scale + CLOTH_TINY);
        pull = wide_fnma(law.slack, wide_clamp(error, law.low, law.high), error) * gain /
               (a->w + b->w + CLOTH_TINY);
    } else {
        pull = excess * gain / wide_fma(scale, a->w + b->w, wide_splat(CLOTH_TINY));
    }
    *a = wide4_from3(wide3_add_scaled(wide3_from4(*a), way, pull * a->w), a->w);
    *b = wide4_from3(wide3_sub_scaled(wide3_from4(*b), way, pull * b->w), b->w);
}

WIDE_INLINE Wide4 load_lanes(Rows rows, size_t first) {
    return wide4_from3(points_load(rows.points, first), wide_load(rows.weights + first));
}

// From a block of each of two rows, deals the links' first ends to `a` and their second ends to `b`; or back.
typedef enum Deal { DEAL_NONE, DEAL_ONES, DEAL_ONES_BACK, DEAL_TWOS } Deal;

WIDE_INLINE void deal_lanes(Wide *a, Wide *b, Deal deal) {
    Wide p = *a, q = *b;
    if (deal == DEAL_ONES) {
        *a = __builtin_shufflevector(p, q, 0, 2, 8, 10, 4, 6, 12, 14);
        *b = __builtin_shufflevector(p, q, 1, 3, 9, 11, 5, 7, 13, 15);
    } else if (deal == DEAL_ONES_BACK) {
        *a = __builtin_shufflevector(p, q, 0, 8, 1, 9, 4, 12, 5, 13);
        *b = __builtin_shufflevector(p, q, 2, 10, 3, 11, 6, 14, 7, 15);
    } else if (deal == DEAL_TWOS) {
        *a = __builtin_shufflevector(p, q, 0, 1, 8, 9, 4, 5, 12, 13);
        *b = __builtin_shufflevector(p, q, 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

WIDE_INLINE void deal_particles(Wide4 *a, Wide4 *b, Deal deal) {
    deal_lanes(&a->x, &b->x, deal);
    deal_lanes(&a->y, &b->y, deal);
    deal_lanes(&a->z, &b->z, deal);
    deal_lanes(&a->w, &b->w, deal);
}

WIDE_INLINE void solve_rows(Rows rows, size_t a, size_t b, RunPattern pattern, WideLaw law, Deal deal) {
    Wide rest_squared = wide_splat(pattern.rest * pattern.rest);
    for (size_t block = 0; block < pattern.blocks; block++, a += LANES, b += LANES) {
        Wide4 first = load_lanes(rows, a), second = load_lanes(rows, b);
        deal_particles(&first, &second, deal);
        solve(&first, &second, rest_squared, wide_keep(pattern.masks[block], law.twice_stiffness), law);
        deal_particles(&first, &second, deal == DEAL_ONES ? DEAL_ONES_BACK : deal);
        // In a grid one block wide, the spare last lane of `first` can be the first lane of `second`.
        points_store(rows.points, a, wide3_from4(first));
        points_store(rows.points, b, wide3_from4(second));
    }
}

WIDE_INLINE void solve_batches(const ClothSheet *sheet, LinkRun run, WideLaw law) {
    float *records = sheet->records;
    const LinkBatch *batches = sheet->mesh->batches.items;
    for (const LinkBatch *batch = batches + run.a; batch < batches + run.b; batch++) {
        float *rows_a[LANES], *rows_b[LANES];
        records_find(rows_a, records, batch->a);
        records_find(rows_b, records, batch->b);
        Wide4 a = wide_load_rows(rows_a, 0), b = wide_load_rows(rows_b, 0);
        solve(&a, &b, batch->rest * batch->rest, law.twice_stiffness, law);
        wide_store_rows(rows_a, 0, a);
        wide_store_rows(rows_b, 0, b);
    }
}

WIDE_INLINE void solve_run(const ClothSheet *sheet, Rows rows, LinkRun run, WideLaw law) {
    // How many columns on from its block each end starts.
    static const uint8_t shifts[RUN_LISTED][2] = {
        [RUN_ALONG_ODD] = {1, 1}, [RUN_SKIP_ALONG_ODD] = {2, 2}, [RUN_FALLING] = {0, 1}, [RUN_RISING] = {1, 0}};
    if (run.shape == RUN_LISTED) {
        solve_batches(sheet, run, law);
        return;
    }
    RunPattern pattern = sheet->mesh->patterns[run.shape];
    size_t a = (size_t)run.a * LANES + shifts[run.shape][0], b = (size_t)run.b * LANES + shifts[run.shape][1];
    if (run.shape >= RUN_ACROSS)
        solve_rows(rows, a, b, pattern, law, DEAL_NONE);
    else if (run.shape <= RUN_ALONG_ODD)
        solve_rows(rows, a, b, pattern, law, DEAL_ONES);
    else
        solve_rows(rows, a, b, pattern, law, DEAL_TWOS);
}

static void solve_runs(const ClothSheet *sheet, IndexSpan span, bool rigid_only) {
    Rows rows = {sheet->position, sheet->inverse_masses};
    const LinkRun *runs = sheet->mesh->runs.items;
    for (const LinkRun *run = runs + span.begin; run < runs + span.end; run++) {
        LinkLaw law = sheet->rates.links[run->phase];
        if (rigid_only && !law.rigid) continue;
        if (law.slack > 0)
            solve_run(sheet, rows, *run, widen(law, true));
        else if (law.stiffness > 0)
            solve_run(sheet, rows, *run, widen(law, false));
    }
}

static void write_records(const TileWork *work, Points points, float *records) {
    Rows rows = {points, work->sheet->inverse_masses};
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        float *places[LANES];
        records_find_block(places, records, first);
        wide_store_rows(places, 0, load_lanes(rows, first));
    }
}

void WIDE(tile_read_records)(TileWork *work) {
    Points position = work->sheet->position;
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        float *places[LANES];
        records_find_block(places, work->sheet->records, first);
        points_store(position, first, wide3_from4(wide_load_rows(places, 0)));
    }
}

void WIDE(tile_solve_inside)(TileWork *work, bool rigid_only) {
    if (!work->sheet->mesh->is_grid && !rigid_only)
        write_records(work, work->sheet->position, work->sheet->records);
    solve_runs(work->sheet, work->tile->inner, rigid_only);
}

void WIDE(tile_solve_seam)(TileWork *work, bool rigid_only) {
    solve_runs(work->sheet, work->tile->seam, rigid_only);
}

// The box of the particles' moves from `start`.
static Bounds moves_since(const TileWork *work, Points start) {
    const ClothSheet *sheet = work->sheet;
    Wide3 low = wide3_splat(vec3_splat(INFINITY)), high = wide3_negate(low);
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        Wide3 move = wide3_sub(points_load(sheet->position, first), points_load(start, first));
        WideMask real = wide_greater(wide_load(sheet->masses + first), WIDE_ZERO);
        // Spare lanes become NaNs, which neither comparison picks.
        move = (Wide3){(Wide)((WideInt)move.x | ~real), (Wide)((WideInt)move.y | ~real),
                       (Wide)((WideInt)move.z | ~real)};
        low = wide3_min(move, low);
        high = wide3_max(move, high);
    }
    return wide_bounds(wide_first_lanes(LANES), low, high);
}

// For pairs, a record's fourth number is the length of the particle's move.
static void write_moves(const TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        float *places[LANES];
        records_find_block(places, sheet->records, first);
        Wide3 now = points_load(sheet->position, first);
        wide_store_rows(places, 0,
                        wide4_from3(now, wide3_length(wide3_sub(now, points_load(sheet->previous, first)))));
    }
}

void WIDE(tile_measure_moves)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    if (!sheet->mesh->is_grid) WIDE(tile_read_records)(work);
    write_moves(work);
    write_records(work, sheet->previous, sheet->old_records);
    if (sheet->current.tree.nodes) work->travel = moves_since(work, sheet->previous);
    if (sheet->listed.tree.nodes) work->drift = moves_since(work, sheet->listed.places);
}
