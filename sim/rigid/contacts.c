#include "sim/rigid/contacts.h"

#include "sim/rigid/approach.h"
#include "sim/rigid/crushing.h"
#include "sim/rigid/flight.h"
#include "sim/rigid/rigid.h"
#include "sim/rigid/rims.h"
#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

// Each thread gets this many tasks, if they can each have this many pairs.
enum { TASKS_PER_THREAD = 4, FEWEST_PAIRS = 64 };
enum { PAIRS_AHEAD = 16 };

// A one-way surface pushes along normals within 60 degrees of its way.
static const float ONE_WAY_COSINE = 0.5F;

bool contacts_create_scratch(ContactScratch *scratch, Isa isa) {
    scratch->cast.isa = isa;
    scratch->narrow = narrow_scratch_create();
    scratch->bench = memory_allocate(1, sizeof *scratch->bench);
    return scratch->narrow && scratch->bench;
}

void contacts_free_scratch(ContactScratch *scratch) {
    if (scratch->narrow) narrow_scratch_destroy(scratch->narrow);
    cast_scratch_free(&scratch->cast);
    ARRAY_FREE(scratch->manifolds);
    ARRAY_FREE(scratch->orders);
    ARRAY_FREE(scratch->specials);
    ARRAY_FREE(scratch->bequests);
    bundles_free(&scratch->bundles);
    free(scratch->bench);
    ARRAY_FREE(scratch->touched_sleepers);
    ARRAY_FREE(scratch->touched_ahead);
    seams_free(&scratch->seams);
    ARRAY_FREE(scratch->swings);
}

ContactState contacts_describe_point(const Rigid *rigid, uint32_t a, uint32_t b, const Patch *patch,
                                     uint32_t point) {
    return (ContactState){count_min(a, b),
                          count_max(a, b),
                          dvec3_offset(rigid->bodies[a].center, patch_point(patch, point)),
                          a < b ? patch->normal : vec3_negate(patch->normal),
                          patch->separation[point],
                          patch->impulse[point]};
}

// A body that meets a one-way surface from the wrong side passes until it is clear of it.
static bool passes_through(LivePair *live, const Surface *surface, const Manifold *manifold, float slop,
                           bool was_inside) {
    if (vec3_is_zero(surface->one_way)) return false;
    bool passes = vec3_dot(manifold->normal, surface->one_way) < ONE_WAY_COSINE ||
                  (was_inside && manifold_separation(manifold) < -slop);
    live->inside |= passes;
    return passes;
}

// There must be room for it.
static inline void add_order(ContactScratch *scratch, const PatchSite *site, const PatchGrip *grip,
                             uint32_t manifold) {
    PatchOrder *order = &scratch->orders.items[scratch->orders.count++];
    order->site = *site;
    order->grip = *grip;
    order->manifold = manifold;
    order->old_count = 0;
}

// Leaves out what passes a one-way surface. The friction models with rows at each point get a patch for each.
static bool sort_out_manifolds(const Rigid *rigid, ManifoldArray *all, LivePair *live, NarrowResult *result,
                               const Surface *surface, float slop, bool was_inside) {
    size_t first = all->count;
    bool split = rigid->scene->solver.friction != FRICTION_PATCH;
    for (uint32_t i = 0; i < result->count; i++) {
        Manifold whole = all->items[result->first + i];
        if (passes_through(live, surface, &whole, slop, was_inside)) continue;
        if (!split && !ARRAY_PUSH(*all, whole)) return false;
        for (uint32_t k = 0; split && k < whole.count; k++)
            if (!ARRAY_PUSH(*all, (Manifold){{whole.points[k]}, whole.normal, 1, whole.cell_material}))
                return false;
    }
    *result = (NarrowResult){.first = (uint32_t)first, .count = (uint32_t)(all->count - first)};
    return true;
}

// Looks the surfaces up, and notes whether the pair can do without that from now on.
static bool order_patches(const Rigid *rigid, ContactScratch *scratch, LivePair *live, NarrowResult result,
                          const PatchSite *site, bool was_inside) {
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    uint32_t material = scratch->manifolds.items[result.first].cell_material;
    Surface surface = surface_between(rigid->scene, pair->part_a, pair->part_b, material);
    bool whole = vec3_is_zero(surface.one_way) && rigid->scene->solver.friction == FRICTION_PATCH;
    if (!whole &&
        !sort_out_manifolds(rigid, &scratch->manifolds, live, &result, &surface, site->slop, was_inside))
        return false;
    bool disc = rigid->parts[pair->part_a].is_cylinder;
    const ScenePart *parts = rigid->scene->parts.items;
    pair->plain = whole && !patch_is_special(&surface) && !parts[pair->part_a].cell_materials &&
                  !parts[pair->part_b].cell_materials;
    if (!ARRAY_RESERVE(scratch->orders, scratch->orders.count + result.count)) return false;
    for (uint32_t i = result.first; i < result.first + result.count; i++) {
        if (scratch->manifolds.items[i].cell_material != material)
            surface = surface_between(rigid->scene, pair->part_a, pair->part_b,
                                      material = scratch->manifolds.items[i].cell_material);
        pair->grip = (PatchGrip){surface.static_friction, surface.dynamic_friction, surface.restitution,
                                 disc ? PATCH_DISC_SHARE : PATCH_SQUARE_SHARE};
        add_order(scratch, site, &pair->grip, i);
        if (patch_is_special(&surface) &&
            !ARRAY_PUSH(scratch->specials, (SpecialOrder){scratch->orders.count - 1, surface}))
            return false;
    }
    return true;
}

// The time in which a pair could close by all that its test looked across, or that it found clear.
static float find_time_limit(const Rigid *rigid, const ContactTest *test, float margin,
                             const NarrowResult *result) {
    if (test->shortfall <= 0 || !flight_is_watched(rigid, test->live)) return INFINITY;
    return flight_time(result->count ? margin : float_max(margin, result->clearance), test->speed,
                       test->acceleration);
}

// Tells the pair's orders, from `first`, where their patches go, and which old ones they take over from.
static inline bool place_orders(ContactScratch *scratch, LivePair *live, Pair *pair, size_t first,
                                const Patch *old, uint32_t old_count) {
    uint32_t count = (uint32_t)(scratch->orders.count - first), points = 0;
    live->patch_count = count;
    if (count == 0) return true;
    PatchOrder *orders = scratch->orders.items + first;
    if (count == 1) {
        orders->old = old;
        orders->old_count = old_count;
    } else {
        Patch *copies = scratch->bequests.items + scratch->bequests.count;
        scratch->bequests.count +=
            (size_t)(patch_bequeath(orders, count, scratch->manifolds.items, old, old_count, copies) - copies);
        if (!pair_reserve(pair, count)) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = scratch->manifolds.items[orders[i].manifold].count;
        points = own > points ? own : points;
        orders[i].patch = pair_patches(pair) + i;
    }
    live->points = (uint8_t)points;
    live->has_more = pair->more != NULL;
    return true;
}

static bool finish_test(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test,
                        const NarrowPair *shapes, NarrowResult *result) {
    LivePair *live = test->live;
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    if (result->count && pair->seamed && !seams_smooth(rigid, scratch, test, shapes, result)) return false;
    bool was_inside = live->inside;
    size_t first = scratch->orders.count;
    live->inside = live->bundled = false;
    live->load = live->strain_energy = 0;
    live->freshness = live->out_of_step ? -1
                      : result->count   ? test->reuse
                                        : test->leeway + float_max(result->clearance - test->near, 0);
    live->time_limit = live->flight_limit = find_time_limit(rigid, test, shapes->margin, result);
    live->distant = result->count == 0 && (test->shortfall > 0 || live->out_of_step);
    if (result->count && rigid->joint_records.has_glue)
        crushing_widen_gaps(rigid, pair, test->site.size, scratch->manifolds.items + result->first,
                            result->count);
    if (result->count && pair->plain) {
        if (!ARRAY_RESERVE(scratch->orders, first + result->count)) return false;
        for (uint32_t i = 0; i < result->count; i++)
            add_order(scratch, &test->site, &pair->grip, result->first + i);
    } else if (result->count && !order_patches(rigid, scratch, live, *result, &test->site, was_inside)) {
        return false;
    }
    live->approach = (Approach){.time = INFINITY};
    if (first < scratch->orders.count) {
        if (pair->cylinder) live->approach = rims_round_orders(rigid, scratch, test, first);
        approach_add(&live->approach, approach_foresee(rigid, scratch, test, first));
    }
    live->approach.round = float_max(test->site.rounding_a, test->site.rounding_b) > 0 && !live->out_of_step;
    if (!pair->compound || !pair->plain)
        return place_orders(scratch, live, pair, first, pair_patches(pair), live->patch_count);
    size_t count = scratch->orders.count - first;
    scratch->orders.count = first;
    return bundles_hold(&scratch->bundles, live, scratch->orders.items + first, count,
                        scratch->manifolds.items);
}

// Whether a pair that is not fresh goes on to the narrow phase. Pairs that are not solid are tested after the
// step, with its events. One with contacts does not end until a test has found none.
static bool needs_test(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    if (rigid->jumped.count && (rigid->bodies[live->body_a].jumped || rigid->bodies[live->body_b].jumped)) {
        live->role = (uint8_t)pairs_role(rigid, live->body_a, live->body_b);
        live->patch_count = 0;
        live->freshness = -1;
    }
    const Bounds *boxes = rigid->proxies.boxes;
    if (live->patch_count == 0 &&
        !bounds_overlap(boxes[broad_pair_low(live->key)], boxes[broad_pair_high(live->key)]))
        live->role = PAIR_ENDED;
    if (live->role == PAIR_SOLID && live->round == rigid->clock.round) return true;
    if (live->role != PAIR_SOLID) live->patch_count = 0;
    scratch->has_ended_pairs |= live->role == PAIR_ENDED;
    scratch->bench->kept[scratch->bench->kept_count++] = live;
    return false;
}

// Notes what the serial stages need of a pair with up-to-date patches: its load, and a body that it touches
// which is ahead or asleep.
static inline bool sum_up(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    const Patch *patches = live_pair_patches(&rigid->pairs, live);
    float load = 0, strain_energy = 0;
    bool open = true;
    for (uint32_t i = 0; i < live->patch_count; i++) {
        open &= patch_least_gap(&patches[i]) > TUNE_OPEN_GAP * rigid->scene->solver.tolerance * patches[i].size;
        load = float_max(load, patches[i].load);
        strain_energy += patches[i].strain_energy;
    }
    live->load = load;
    live->approach.open = open;
    live->strain_energy = strain_energy;
    bool leans = false;
    for (uint32_t i = 0; live->approach.round && i < live->patch_count; i++)
        leans |= (patches[i].lean_x != 0) | (patches[i].lean_y != 0);
    live->approach.round = leans;
    if (live->out_of_step && live->patch_count > 0 &&
        !ARRAY_PUSH(scratch->touched_ahead,
                    clock_is_ahead(&rigid->clock, live->body_a) ? live->body_a : live->body_b))
        return false;
    bool sleeps = (!a->active & (a->kind == BODY_DYNAMIC)) | (!b->active & (b->kind == BODY_DYNAMIC));
    if (!sleeps || a->active == b->active) return true;
    // A kinematic body takes no short strides of its own, so a sleeper that it may reach has to.
    bool threatened =
        live->time_limit < rigid->clock.horizon && (a->kind == BODY_KINEMATIC || b->kind == BODY_KINEMATIC);
    return (live->patch_count == 0 && !threatened) ||
           ARRAY_PUSH(scratch->touched_sleepers, a->active ? live->body_b : live->body_a);
}

// The pairs of a body's parts mostly come in a row, and share its copy.
static void borrow(const Rigid *rigid, ContactBench *bench, ContactTest *test) {
    bool first = clock_is_ahead(&rigid->clock, test->live->body_a);
    uint32_t index = first ? test->live->body_a : test->live->body_b;
    const Body **own = first ? &test->a : &test->b;
    if (test > bench->tests && (test[-1].live->body_a == index || test[-1].live->body_b == index)) {
        *own = test[-1].live->body_a == index ? test[-1].a : test[-1].b;
        return;
    }
    Body *copy = &bench->borrowed[test - bench->tests];
    *copy = **own;
    clock_step_back(rigid, index, copy);
    *own = copy;
}

static bool choose_tests(const Rigid *rigid, ContactScratch *scratch) {
    ContactBench *bench = scratch->bench;
    size_t old_patches = 0;
    bench->test_count = 0;
    for (uint32_t i = 0; i < bench->stale_count; i++) {
        LivePair *live = bench->stale[i];
        if (i + PAIRS_AHEAD < bench->stale_count && bench->stale[i + PAIRS_AHEAD]->patch_count == 0) {
            prefetch_line(&rigid->proxies.boxes[broad_pair_low(bench->stale[i + PAIRS_AHEAD]->key)]);
            prefetch_line(&rigid->proxies.boxes[broad_pair_high(bench->stale[i + PAIRS_AHEAD]->key)]);
        }
        if (!needs_test(rigid, scratch, live)) continue;
        if (live->distant && flight_settle_pair(rigid, live)) {
            if (live->time_limit < INFINITY) bench->kept[bench->kept_count++] = live;
            continue;
        }
        prefetch_line(&rigid->parts[broad_pair_low(live->key)]);
        prefetch_line(&rigid->parts[broad_pair_high(live->key)]);
        ContactTest *test = &bench->tests[bench->test_count++];
        test->live = live;
        test->a = &rigid->bodies[live->body_a];
        test->b = &rigid->bodies[live->body_b];
        if (live->out_of_step) borrow(rigid, bench, test);
        old_patches += live->patch_count;
    }
    scratch->impact_travel = TUNE_IMPACT_TRAVEL * tune_coarseness(&rigid->scene->solver);
    scratch->manifolds.count = scratch->orders.count = scratch->specials.count = scratch->bequests.count = 0;
    return ARRAY_RESERVE(scratch->bequests, old_patches + 1);
}

// A lone patch has been asked for with its pair.
static inline void prefetch_old(const Rigid *rigid, const ContactBench *bench, uint32_t index) {
    if (index >= bench->test_count || !bench->tests[index].live->has_more) return;
    const LivePair *live = bench->tests[index].live;
    prefetch_bytes(live_pair_patches(&rigid->pairs, live), live->patch_count * sizeof(Patch));
}

// The points of a fast pair are no longer where they were.
static void note_bearing(const Rigid *rigid, const ContactTest *test, NarrowPair *shapes) {
    const LivePair *live = test->live;
    if (live->patch_count != 1 || live->points != MANIFOLD_POINTS) return;
    const Patch *patch = live_pair_patches(&rigid->pairs, live);
    shapes->bearing.soft = patch_is_soft(patch);
    if (!shapes->bearing.soft && test->speed * rigid->clock.horizon < TUNE_IMPACT_TRAVEL * test->site.size)
        shapes->bearing.count = patch_bearing_points(patch, test->site.origin_from_a, shapes->bearing.points);
}

static bool run_tests(const Rigid *rigid, ContactScratch *scratch) {
    ContactBench *bench = scratch->bench;
    WIDE_PICK(rigid->isa, contacts_describe)(rigid, bench);
    for (uint32_t i = 0; i < bench->test_count; i++) note_bearing(rigid, &bench->tests[i], &bench->pairs[i]);
    if (!WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, bench->pairs, bench->test_count, bench->results,
                                               &scratch->manifolds))
        return false;
    for (uint32_t i = 0; i < PAIRS_AHEAD / 2; i++) prefetch_old(rigid, bench, i);
    for (uint32_t i = 0; i < bench->test_count; i++) {
        LivePair *live = bench->tests[i].live;
        prefetch_old(rigid, bench, i + PAIRS_AHEAD / 2);
        if (!finish_test(rigid, scratch, &bench->tests[i], &bench->pairs[i], &bench->results[i])) return false;
        if (live->patch_count == 0 && live->time_limit == INFINITY) continue;
        bench->kept[bench->kept_count++] = live;
    }
    WIDE_PICK(rigid->isa, patch_build)(scratch->orders.items, scratch->orders.count, scratch->manifolds.items);
    for (size_t i = 0; i < scratch->specials.count; i++)
        patch_set_special(scratch->orders.items[scratch->specials.items[i].order].patch,
                          &scratch->specials.items[i].surface);
    return true;
}

static inline void prefetch_kept(const Rigid *rigid, const ContactBench *bench, uint32_t index) {
    if (index >= bench->kept_count) return;
    const Pair *pair = &rigid->pairs.pool.items[bench->kept[index]->pair];
    if (bench->kept[index]->has_more) {
        prefetch_bytes(pair, 1);
        return;
    }
    prefetch_bytes(&pair->first.load, 1);
    prefetch_bytes(&pair->first.strain_energy, 1);
}

// Several patches lie apart from their pair, which must have come first.
static inline void prefetch_more(const Rigid *rigid, const ContactBench *bench, uint32_t index) {
    if (index >= bench->kept_count || !bench->kept[index]->has_more) return;
    const Patch *patches = rigid->pairs.pool.items[bench->kept[index]->pair].more;
    for (uint32_t i = 0; i < bench->kept[index]->patch_count; i++) {
        prefetch_bytes(&patches[i].load, 1);
        prefetch_bytes(&patches[i].strain_energy, 1);
    }
}

typedef struct ContactRound {
    Rigid *rigid;
    uint32_t pairs_per_task;
} ContactRound;

static void contact_task(void *context, uint32_t task, uint32_t worker) {
    const ContactRound *round = context;
    Rigid *rigid = round->rigid;
    ContactScratch *scratch = &rigid->workers[worker].contacts;
    ContactBench *bench = scratch->bench;
    TaskRange range = tasks_range(task, rigid->clock.due_pairs.count, round->pairs_per_task);
    WIDE_PICK(rigid->isa, contacts_sift)(rigid, range, bench);
    for (uint32_t i = 0; i < PAIRS_AHEAD; i++) prefetch_kept(rigid, bench, i);
    bool done = choose_tests(rigid, scratch) && (bench->test_count == 0 || run_tests(rigid, scratch));
    for (uint32_t i = 0; done && i < bench->kept_count; i++) {
        prefetch_kept(rigid, bench, i + PAIRS_AHEAD);
        prefetch_more(rigid, bench, i + PAIRS_AHEAD / 2);
        done = sum_up(rigid, scratch, bench->kept[i]);
    }
    if (!done) rigid->workers[worker].failed = true;
}

// A bundle's patches are all kept by its first pair with a contact.
static bool build_bundle(const Rigid *rigid, ContactScratch *scratch, const BundledPair *members,
                         size_t count) {
    scratch->manifolds.count = scratch->orders.count = scratch->bequests.count = 0;
    LivePair *holder;
    if (!bundles_merge(rigid, scratch, members, count, &holder)) return false;
    if (!holder) return true;
    size_t old_count = scratch->bundles.old.count;
    if (!ARRAY_RESERVE(scratch->bequests, old_count + 1) ||
        !place_orders(scratch, holder, &rigid->pairs.pool.items[holder->pair], 0, scratch->bundles.old.items,
                      (uint32_t)old_count))
        return false;
    WIDE_PICK(rigid->isa, patch_build)(scratch->orders.items, scratch->orders.count, scratch->manifolds.items);
    return sum_up(rigid, scratch, holder);
}

static void take_back_touched(Rigid *rigid) {
    for (uint32_t i = 0; i < rigid->worker_count; i++) {
        IndexArray *touched = &rigid->workers[i].contacts.touched_ahead;
        for (size_t k = 0; k < touched->count; k++)
            if (clock_is_ahead(&rigid->clock, touched->items[k]))
                clock_take_back_island(rigid, touched->items[k]);
        touched->count = 0;
    }
}

bool contacts_update(Rigid *rigid) {
    size_t count = rigid->clock.due_pairs.count;
    uint32_t share = tasks_needed(count, TASKS_PER_THREAD * rigid->worker_count);
    ContactRound round = {rigid, count_min(count_max(share, FEWEST_PAIRS), CONTACTS_PER_TASK)};
    tasks_run(rigid->tasks, tasks_needed(count, round.pairs_per_task), contact_task, &round);
    if (rigid_has_failed(rigid) || !bundles_visit(rigid, build_bundle)) return false;
    take_back_touched(rigid);
    for (uint32_t i = 0; i < rigid->worker_count; i++) {
        ContactScratch *scratch = &rigid->workers[i].contacts;
        if (rigid->workers[i].failed) return false;
        for (size_t k = 0; k < scratch->touched_sleepers.count; k++)
            if (!sleep_wake(rigid, scratch->touched_sleepers.items[k])) return false;
        rigid->pairs.has_ended |= scratch->has_ended_pairs;
        scratch->touched_sleepers.count = 0;
        scratch->has_ended_pairs = false;
    }
    return true;
}
