#include "sim/rigid/contacts.h"

#include "sim/rigid/continuous.h"
#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

// Each thread gets this many tasks, if they can each have this many pairs.
enum { TASKS_PER_THREAD = 4, FEWEST_PAIRS = 64 };
// Pairs are asked for this far ahead: the processor drops a longer burst of requests.
enum { PAIRS_AHEAD = 16 };

// A pair that closes by more than its size in a step is tested where it is going to meet. A sweep ignores an
// overlap shallower than this share of the size, which the next step undoes. Parts that are near already
// are held to less, or one that skims the other would sink, and trip on the next.
static const float SWEEP_DEPTH_SHARE = 0.05F;
// A body is slender from this ratio of its principal inertias.
static const float SLENDER_RATIO = 4;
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
    free(scratch->bench);
    ARRAY_FREE(scratch->touched_sleepers);
}

float contacts_slop(const Part *a, const Part *b) {
    return float_min(CONTACTS_SLOP_SHARE * contacts_size(a, b), CONTACTS_LARGEST_SLOP);
}

bool contacts_are_continuous(const Rigid *rigid, uint32_t body_a, uint32_t body_b) {
    return rigid->bodies[body_a].kind != BODY_DYNAMIC || rigid->bodies[body_b].kind != BODY_DYNAMIC ||
           rigid->scene->bodies.items[body_a].ccd || rigid->scene->bodies.items[body_b].ccd;
}

bool contacts_at_fraction(const Rigid *rigid, ContactScratch *scratch, const MovingShape shapes[2],
                          float fraction, Vec3 motion, float margin, float slop, NarrowResult *result) {
    WorldPose a = cast_pose_at(&shapes[0], fraction), b = cast_pose_at(&shapes[1], fraction);
    NarrowCache cache = {0};
    NarrowPair pair = {.a = shapes[0].start.geometry,
                       .b = shapes[1].start.geometry,
                       .orientation_a = a.orientation,
                       .orientation_b = b.orientation,
                       .offset = dvec3_sub(b.position, a.position),
                       .motion = motion,
                       .margin = margin,
                       .slop = slop,
                       .cache = &cache};
    return WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, &pair, 1, result, &scratch->manifolds);
}

static MovingShape expected_motion(const Part *part, const Body *body) {
    Vec3 zero = {0, 0, 0};
    return (MovingShape){{part->geometry, part_pose(part, body_pose(body))},
                         body->center,
                         body->active ? body->expected_travel : zero,
                         body->active ? body->expected_turn : zero};
}

// A body that meets a one-way surface from the wrong side passes until it is clear of it.
static bool passes_through(LivePair *live, const Surface *surface, const Manifold *manifold, float slop,
                           bool was_inside) {
    if (vec3_is_zero(surface->one_way)) return false;
    float deepest = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) deepest = float_min(deepest, manifold->points[i].separation);
    bool passes =
        vec3_dot(manifold->normal, surface->one_way) < ONE_WAY_COSINE || (was_inside && deepest < -slop);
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
    bool disc = rigid->parts[pair->part_a].geometry->kind == GEOMETRY_CYLINDER;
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
        if (!patch_is_special(&surface)) continue;
        // A rule's spring and its largest force are the pair's, and its patches share them.
        SpecialOrder share = {scratch->orders.count - 1, surface};
        share.surface.max_force /= (float)result.count;
        share.surface.spring.stiffness /= (float)result.count;
        share.surface.spring.damping /= (float)result.count;
        if (!ARRAY_PUSH(scratch->specials, share)) return false;
    }
    return true;
}

// Gives points the gaps from which `fraction` of the motion reaches them. Those that it never does are idle.
static void rewind_manifold(Manifold *manifold, const MovingShape shapes[2], const PatchSite *site,
                            float fraction) {
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++) {
        Vec3 arm_a = vec3_add(site->origin_from_a, point->position),
             arm_b = vec3_add(site->origin_from_b, point->position);
        Vec3 motion = vec3_sub(vec3_add(shapes[1].travel, vec3_cross(shapes[1].turn, arm_b)),
                               vec3_add(shapes[0].travel, vec3_cross(shapes[0].turn, arm_a)));
        float gap = point->separation - fraction * vec3_dot(motion, manifold->normal);
        point->separation = gap < 0 ? PATCH_NO_POINT : gap;
    }
}

// When two parts meet, as a share of the step; above 1 if they do not. A meeting that only their forces bring
// about may never happen, as when a body that is borne up slides on to the next tile. The shapes then lose
// those forces, and are tested at the end of their way, with a margin that covers the difference.
static float find_impact(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test, bool near,
                         MovingShape shapes[2], float *margin) {
    float depth = SWEEP_DEPTH_SHARE * test->site.size, slop = test->site.slop, forced = 0;
    float fraction = cast_time_of_impact(&scratch->cast, &shapes[0], &shapes[1], near ? 2 * slop : depth, slop);
    MovingShape coasting[2] = {shapes[0], shapes[1]};
    for (int i = 0; i < 2; i++) {
        const Body *body = &rigid->bodies[i ? test->live->body_b : test->live->body_a];
        if (body->active) coasting[i].travel = vec3_scale(body->velocity, rigid->step_time);
        forced += vec3_distance(coasting[i].travel, shapes[i].travel);
    }
    if (fraction > 1 || forced < depth / 2 ||
        cast_time_of_impact(&scratch->cast, &coasting[0], &coasting[1], depth, slop) <= 1)
        return fraction;
    shapes[0] = coasting[0];
    shapes[1] = coasting[1];
    *margin += forced;
    return 1;
}

// Orders the contacts of the moment when a fast pair meets.
static bool order_impact(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test, bool near,
                         bool was_inside) {
    LivePair *live = test->live;
    const Pair *pair = &rigid->pairs.pool.items[live->pair];
    MovingShape shapes[2] = {expected_motion(&rigid->parts[pair->part_a], &rigid->bodies[live->body_a]),
                             expected_motion(&rigid->parts[pair->part_b], &rigid->bodies[live->body_b])};
    PatchSite site = test->site;
    float margin = site.size / 2, fraction = find_impact(rigid, scratch, test, near, shapes, &margin);
    if (fraction > 1) return true;
    NarrowResult result;
    Vec3 motion = vec3_scale(
        vec3_sub(rigid->bodies[live->body_b].velocity, rigid->bodies[live->body_a].velocity), rigid->step_time);
    if (!contacts_at_fraction(rigid, scratch, shapes, fraction, motion, margin, site.slop, &result))
        return false;
    if (result.count == 0) return true;
    DVec3 origin = cast_pose_at(&shapes[0], fraction).position;
    site.origin_from_a =
        vec3_add_scaled(dvec3_difference(origin, shapes[0].center), shapes[0].travel, -fraction);
    site.origin_from_b =
        vec3_add_scaled(dvec3_difference(origin, shapes[1].center), shapes[1].travel, -fraction);
    size_t first = scratch->orders.count;
    if (!order_patches(rigid, scratch, live, result, &site, was_inside)) return false;
    for (size_t i = first; i < scratch->orders.count; i++)
        rewind_manifold(&scratch->manifolds.items[scratch->orders.items[i].manifold], shapes, &site, fraction);
    return true;
}

// Tells the pair's orders, from `first`, where their patches go. The first `heirs` take over the old forces.
static inline bool place_orders(ContactScratch *scratch, LivePair *live, Pair *pair, size_t first,
                                uint32_t heirs) {
    uint32_t count = (uint32_t)(scratch->orders.count - first), old_count = live->patch_count, points = 0;
    live->patch_count = count;
    if (count == 0) return true;
    PatchOrder *orders = scratch->orders.items + first;
    if (count == 1) {
        orders->old = pair_patches(pair);
        orders->old_count = old_count;
    } else {
        Patch *copies = scratch->bequests.items + scratch->bequests.count;
        scratch->bequests.count +=
            (size_t)(patch_bequeath(orders, heirs ? heirs : count, scratch->manifolds.items, pair_patches(pair),
                                    old_count, copies) -
                     copies);
        if (!pair_reserve(pair, count)) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = scratch->manifolds.items[orders[i].manifold].count;
        points = own > points ? own : points;
        orders[i].patch = pair_patches(pair) + i;
    }
    live->points = (uint8_t)points;
    return true;
}

// The solver would strike a body with the arms of its pose at the impact and the inertia of its pose now, from
// which a rod that turns in between gains energy. The sweep after the solver has both, but knows no joints.
static bool is_left_to_sweep(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    const uint32_t *joints = &rigid->joints.first_of_body[index];
    return body->kind == BODY_DYNAMIC && body->active && joints[0] == joints[1] &&
           vec3_largest(body->inverse_inertia) > SLENDER_RATIO * vec3_smallest(body->inverse_inertia) &&
           vec3_length(body->expected_turn) * body->spin_reach > FAR_SWING * body->size;
}

static bool finish_test(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test,
                        const NarrowResult *result) {
    LivePair *live = test->live;
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    bool was_inside = live->inside;
    size_t first = scratch->orders.count;
    live->inside = false;
    live->load = 0;
    live->freshness = test->swept     ? -1
                      : result->count ? test->reuse
                                      : test->leeway + float_max(result->clearance - test->near, 0);
    if (result->count && pair->plain) {
        if (!ARRAY_RESERVE(scratch->orders, first + result->count)) return false;
        for (uint32_t i = 0; i < result->count; i++)
            add_order(scratch, &test->site, &pair->grip, result->first + i);
    } else if (result->count && !order_patches(rigid, scratch, live, *result, &test->site, was_inside)) {
        return false;
    }
    uint32_t heirs = (uint32_t)(scratch->orders.count - first);
    if (test->swept && !is_left_to_sweep(rigid, live->body_a) && !is_left_to_sweep(rigid, live->body_b) &&
        !order_impact(rigid, scratch, test, heirs > 0, was_inside))
        return false;
    return place_orders(scratch, live, pair, first, heirs);
}

// Whether a pair that is not fresh goes on to the narrow phase. Pairs that are not solid are tested after the
// step, with its events.
static bool needs_test(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    if (rigid->jumped.count && (rigid->bodies[live->body_a].jumped || rigid->bodies[live->body_b].jumped)) {
        live->role = (uint8_t)pairs_role(rigid, live->body_a, live->body_b);
        live->patch_count = 0;
        live->freshness = -1;
    }
    const Bounds *boxes = rigid->proxies.boxes;
    if (!bounds_overlap(boxes[broad_pair_low(live->key)], boxes[broad_pair_high(live->key)]))
        live->role = PAIR_ENDED;
    if (live->role == PAIR_SOLID && live->tested) return true;
    if (live->role != PAIR_SOLID) live->patch_count = 0;
    scratch->has_ended_pairs |= live->role == PAIR_ENDED;
    scratch->bench->kept[scratch->bench->kept_count++] = live;
    return false;
}

// Notes what the serial stages need of a pair with up-to-date patches: its load, and a sleeper that it touches.
static inline bool sum_up(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
    float load = 0;
    for (uint32_t i = 0; i < live->patch_count; i++) load = float_max(load, patches[i].load);
    live->load = load;
    bool sleeps = (!a->active & (a->kind == BODY_DYNAMIC)) | (!b->active & (b->kind == BODY_DYNAMIC));
    if (!sleeps || live->patch_count == 0 || a->active == b->active) return true;
    return ARRAY_PUSH(scratch->touched_sleepers, a->active ? live->body_b : live->body_a);
}

static bool choose_tests(const Rigid *rigid, ContactScratch *scratch) {
    ContactBench *bench = scratch->bench;
    size_t old_patches = 0;
    bench->test_count = 0;
    for (uint32_t i = 0; i < bench->stale_count; i++) {
        LivePair *live = bench->stale[i];
        if (!needs_test(rigid, scratch, live)) continue;
        __builtin_prefetch(&rigid->pairs.pool.items[live->pair]);
        __builtin_prefetch(&rigid->pairs.pool.items[live->pair].cache.region);
        bench->tests[bench->test_count++].live = live;
        old_patches += live->patch_count;
    }
    scratch->manifolds.count = scratch->orders.count = scratch->specials.count = scratch->bequests.count = 0;
    return ARRAY_RESERVE(scratch->bequests, old_patches + 1);
}

static bool run_tests(const Rigid *rigid, ContactScratch *scratch) {
    ContactBench *bench = scratch->bench;
    WIDE_PICK(rigid->isa, contacts_describe)(rigid, bench);
    if (!WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, bench->pairs, bench->test_count, bench->results,
                                               &scratch->manifolds))
        return false;
    for (uint32_t i = 0; i < bench->test_count; i++) {
        LivePair *live = bench->tests[i].live;
        if (!finish_test(rigid, scratch, &bench->tests[i], &bench->results[i])) return false;
        if (live->patch_count == 0) continue;
        prefetch_bytes(pair_patches(&rigid->pairs.pool.items[live->pair]), sizeof(Patch));
        bench->kept[bench->kept_count++] = live;
    }
    WIDE_PICK(rigid->isa, patch_build)(scratch->orders.items, scratch->orders.count, scratch->manifolds.items);
    for (size_t i = 0; i < scratch->specials.count; i++)
        patch_set_special(scratch->orders.items[scratch->specials.items[i].order].patch,
                          &scratch->specials.items[i].surface);
    return !scratch->cast.failed;
}

static inline void prefetch_kept(const Rigid *rigid, const ContactBench *bench, uint32_t index) {
    if (index >= bench->kept_count) return;
    const Pair *pair = &rigid->pairs.pool.items[bench->kept[index]->pair];
    prefetch_bytes(pair, offsetof(Pair, cache));
    prefetch_bytes(&pair->first.load, sizeof pair->first.load);
}

typedef struct Round {
    Rigid *rigid;
    uint32_t pairs_per_task;
    bool first;
} Round;

static void contact_task(void *context, uint32_t task, uint32_t worker) {
    const Round *round = context;
    Rigid *rigid = round->rigid;
    ContactScratch *scratch = &rigid->workers[worker].contacts;
    ContactBench *bench = scratch->bench;
    TaskRange range = tasks_range(task, rigid->pairs.live.count, round->pairs_per_task);
    WIDE_PICK(rigid->isa, contacts_sift)(rigid, range, round->first, bench);
    for (uint32_t i = 0; i < PAIRS_AHEAD; i++) prefetch_kept(rigid, bench, i);
    bool done = choose_tests(rigid, scratch) && (bench->test_count == 0 || run_tests(rigid, scratch));
    for (uint32_t i = 0; done && i < bench->kept_count; i++) {
        prefetch_kept(rigid, bench, i + PAIRS_AHEAD);
        done = sum_up(rigid, scratch, bench->kept[i]);
    }
    if (!done) rigid->workers[worker].failed = true;
}

bool contacts_update(Rigid *rigid, bool first_round) {
    size_t count = rigid->pairs.live.count;
    uint32_t share = tasks_needed(count, TASKS_PER_THREAD * rigid->worker_count);
    Round round = {rigid,
                   share < FEWEST_PAIRS        ? FEWEST_PAIRS
                   : share < CONTACTS_PER_TASK ? share
                                               : CONTACTS_PER_TASK,
                   first_round};
    tasks_run(rigid->tasks, tasks_needed(count, round.pairs_per_task), contact_task, &round);
    bool has_ended_pairs = false;
    for (uint32_t i = 0; i < rigid->worker_count; i++) {
        ContactScratch *scratch = &rigid->workers[i].contacts;
        if (rigid->workers[i].failed) return false;
        for (size_t k = 0; k < scratch->touched_sleepers.count; k++)
            if (!sleep_wake(rigid, scratch->touched_sleepers.items[k])) return false;
        has_ended_pairs |= scratch->has_ended_pairs;
        scratch->touched_sleepers.count = 0;
        scratch->has_ended_pairs = false;
    }
    return !has_ended_pairs || pairs_retire(rigid);
}
