#include "sim/rigid/contacts.h"

#include <string.h>

#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

enum { PAIRS_PER_TASK = 128 };

// An overlap under this share of a pair's size, and this many metres, is a graze.
static const float SLOP_SHARE = 0.005F, LARGEST_SLOP = 0.002F;
// Contacts are kept until their bodies have moved this share of the margin against each other. A round shape's
// contact moves over its surface as it rolls, and a stale one would drive it on, so it is kept far less long.
static const float FLAT_REUSE_SHARE = 0.05F, ROUND_REUSE_SHARE = 0.0005F;
// A pair that closes by more than its size in a step is tested where it is going to meet. A sweep ignores an
// overlap shallower than this share of the size, which the next step undoes.
static const float SWEEP_DEPTH_SHARE = 0.05F;
// A one-way surface pushes along normals within 60 degrees of its way.
static const float ONE_WAY_COSINE = 0.5F;

bool contacts_create_scratch(ContactScratch *scratch, Isa isa) {
    scratch->cast.isa = isa;
    scratch->narrow = narrow_scratch_create();
    return scratch->narrow != NULL;
}

void contacts_free_scratch(ContactScratch *scratch) {
    if (scratch->narrow) narrow_scratch_destroy(scratch->narrow);
    cast_scratch_free(&scratch->cast);
    ARRAY_FREE(scratch->manifolds);
    ARRAY_FREE(scratch->kept);
    ARRAY_FREE(scratch->fresh);
    ARRAY_FREE(scratch->touched_sleepers);
}

float contacts_slop(const Part *a, const Part *b) {
    return float_min(SLOP_SHARE * contacts_size(a, b), LARGEST_SLOP);
}

bool contacts_are_continuous(const Rigid *rigid, uint32_t body_a, uint32_t body_b) {
    return rigid->bodies[body_a].kind != BODY_DYNAMIC || rigid->bodies[body_b].kind != BODY_DYNAMIC ||
           rigid->scene->bodies.items[body_a].ccd || rigid->scene->bodies.items[body_b].ccd;
}

bool contacts_at_fraction(const Rigid *rigid, ContactScratch *scratch, const MovingShape shapes[2],
                          float fraction, float margin, float slop, NarrowResult *result) {
    WorldPose a = cast_pose_at(&shapes[0], fraction), b = cast_pose_at(&shapes[1], fraction);
    NarrowCache cache = {0};
    NarrowPair pair = {.a = shapes[0].start.geometry,
                       .b = shapes[1].start.geometry,
                       .orientation_a = a.orientation,
                       .orientation_b = b.orientation,
                       .offset = dvec3_sub(b.position, a.position),
                       .margin = margin,
                       .slop = slop,
                       .cache = &cache};
    return WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, &pair, 1, result, &scratch->manifolds);
}

static float rough_length(Vec3 v) { return fabsf(v.x) + fabsf(v.y) + fabsf(v.z); }

// Wears the pair's freshness down by the last step's motion, and says whether it covers the coming step's too.
static bool is_fresh(LivePair *live, const Body *a, const Body *b, float step_time) {
    live->freshness -= rough_length(vec3_sub(b->travel, a->travel)) + a->spin_travel + b->spin_travel;
    float speed = rough_length(vec3_sub(b->velocity, a->velocity)) +
                  rough_length(a->angular_velocity) * a->spin_reach +
                  rough_length(b->angular_velocity) * b->spin_reach;
    return live->freshness > speed * step_time && !a->jumped && !b->jumped;
}

static MovingShape expected_motion(const Part *part, const Body *body) {
    Vec3 zero = {0, 0, 0};
    return (MovingShape){{part->geometry, part_pose(part, body_pose(body))},
                         body->center,
                         body->active ? body->expected_travel : zero,
                         body->active ? body->expected_turn : zero};
}

// One pair on its way through the narrow phase.
typedef struct Test {
    LivePair *live;
    PatchSite site;
    bool swept;
} Test;

// How far a body's turn can move its surface where it meets a part whose origin is at `arm`.
static float swing_near(const Body *body, Vec3 turn, Vec3 arm, float reach) {
    return vec3_length(turn) * float_min(body->spin_reach, vec3_length(arm) + reach);
}

// The margin covers all that the pair can close in the step, so that the solver sees a contact before it is
// hit.
static NarrowPair describe_test(const Rigid *rigid, Test *test) {
    LivePair *live = test->live;
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    const Part *part_a = &rigid->parts[pair->part_a], *part_b = &rigid->parts[pair->part_b];
    const Body *body_a = &rigid->bodies[live->body_a], *body_b = &rigid->bodies[live->body_b];
    MovingShape a = expected_motion(part_a, body_a), b = expected_motion(part_b, body_b);
    float size = contacts_size(part_a, part_b), reach = part_a->geometry->reach;
    test->site =
        (PatchSite){dvec3_difference(a.start.pose.position, a.center),
                    dvec3_difference(a.start.pose.position, b.center), size, contacts_slop(part_a, part_b)};
    float swing = swing_near(body_a, a.turn, test->site.origin_from_a, reach) +
                  swing_near(body_b, b.turn, test->site.origin_from_b, reach);
    float closing = vec3_distance(b.travel, a.travel) + swing;
    // Of two thin bodies that fly together, either may be stopped dead.
    float shared = sqrtf(float_min(vec3_length_squared(a.travel), vec3_length_squared(b.travel))) - size / 4;
    bool exact_ahead = part_b->geometry->kind == GEOMETRY_PLANE && swing < size;
    test->swept = closing > size && !exact_ahead && contacts_are_continuous(rigid, live->body_a, live->body_b);
    float ahead = test->swept ? size / 8 : exact_ahead ? closing : float_min(closing, 2 * reach);
    bool round = part_a->geometry->radius > 0 || part_b->geometry->radius > 0;
    live->freshness = test->swept ? -1 : (round ? ROUND_REUSE_SHARE : FLAT_REUSE_SHARE) * part_a->margin;
    return (NarrowPair){a.start.geometry,
                        b.start.geometry,
                        a.start.pose.orientation,
                        b.start.pose.orientation,
                        dvec3_sub(b.start.pose.position, a.start.pose.position),
                        vec3_scale(vec3_sub(body_b->velocity, body_a->velocity), rigid->step_time),
                        part_a->margin + ahead + float_clamp(shared, 0, 2 * reach),
                        test->site.slop,
                        &pair->cache};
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

// The friction models with rows at each point get a patch for each point.
static bool keep_manifold(const Rigid *rigid, ContactScratch *scratch, const Manifold *manifold) {
    if (rigid->scene->solver.friction == FRICTION_PATCH) return ARRAY_PUSH(scratch->kept, *manifold);
    for (uint32_t i = 0; i < manifold->count; i++)
        if (!ARRAY_PUSH(scratch->kept,
                        (Manifold){{manifold->points[i]}, manifold->normal, 1, manifold->cell_material}))
            return false;
    return true;
}

// Appends patches to scratch->fresh.
static bool build_patches(const Rigid *rigid, ContactScratch *scratch, LivePair *live, NarrowResult result,
                          const PatchSite *site, bool was_inside) {
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    const Manifold *manifolds = scratch->manifolds.items + result.first;
    uint32_t count = result.count, material = manifolds[0].cell_material;
    Surface surface = surface_between(rigid->scene, pair->part_a, pair->part_b, material);
    if (!vec3_is_zero(surface.one_way) || rigid->scene->solver.friction != FRICTION_PATCH) {
        scratch->kept.count = 0;
        for (uint32_t i = 0; i < count; i++)
            if (!passes_through(live, &surface, &manifolds[i], site->slop, was_inside) &&
                !keep_manifold(rigid, scratch, &manifolds[i]))
                return false;
        manifolds = scratch->kept.items;
        count = (uint32_t)scratch->kept.count;
    }
    size_t first = scratch->fresh.count;
    if (count == 0) return true;
    if (!ARRAY_RESIZE(scratch->fresh, first + count)) return false;
    Patch *patches = scratch->fresh.items + first;
    patch_build(patches, manifolds, count, pair_patches(pair), first == 0 ? live->patch_count : 0, site);
    // A rule's spring and its largest force are the pair's, and its patches share them.
    for (uint32_t i = 0; i < count; i++) {
        if (manifolds[i].cell_material != material)
            surface = surface_between(rigid->scene, pair->part_a, pair->part_b,
                                      material = manifolds[i].cell_material);
        Surface share = surface;
        share.max_force /= (float)count;
        share.spring = (Spring){surface.spring.stiffness / (float)count, surface.spring.damping / (float)count};
        patch_set_surface(&patches[i], &share);
    }
    return true;
}

// Adds the contacts of the moment when a fast pair meets, with the gaps from which its motion would reach them.
static bool add_impact(const Rigid *rigid, ContactScratch *scratch, const Test *test, bool was_inside) {
    LivePair *live = test->live;
    const Pair *pair = &rigid->pairs.pool.items[live->pair];
    const MovingShape shapes[2] = {expected_motion(&rigid->parts[pair->part_a], &rigid->bodies[live->body_a]),
                                   expected_motion(&rigid->parts[pair->part_b], &rigid->bodies[live->body_b])};
    PatchSite site = test->site;
    float fraction =
        cast_time_of_impact(&scratch->cast, &shapes[0], &shapes[1], SWEEP_DEPTH_SHARE * site.size, site.slop);
    if (fraction > 1) return true;
    NarrowResult result;
    if (!contacts_at_fraction(rigid, scratch, shapes, fraction, site.size / 2, site.slop, &result))
        return false;
    if (result.count == 0) return true;
    DVec3 origin = cast_pose_at(&shapes[0], fraction).position;
    site.origin_from_a =
        vec3_add_scaled(dvec3_difference(origin, shapes[0].center), shapes[0].travel, -fraction);
    site.origin_from_b =
        vec3_add_scaled(dvec3_difference(origin, shapes[1].center), shapes[1].travel, -fraction);
    size_t first = scratch->fresh.count;
    if (!build_patches(rigid, scratch, live, result, &site, was_inside)) return false;
    for (Patch *patch = scratch->fresh.items + first; patch < scratch->fresh.items + scratch->fresh.count;
         patch++) {
        for (uint32_t i = 0; i < patch->count; i++) {
            Vec3 arm_a = patch_point(patch, i), arm_b = vec3_add(arm_a, vec3_sub(patch->arm_b, patch->arm_a));
            Vec3 motion = vec3_sub(vec3_add(shapes[1].travel, vec3_cross(shapes[1].turn, arm_b)),
                                   vec3_add(shapes[0].travel, vec3_cross(shapes[0].turn, arm_a)));
            float gap = patch->separation[i] - fraction * vec3_dot(motion, patch->normal);
            patch->separation[i] = gap < 0 ? PATCH_NO_POINT : gap;
        }
    }
    return true;
}

static bool finish_test(const Rigid *rigid, ContactScratch *scratch, const Test *test, NarrowResult result) {
    LivePair *live = test->live;
    bool was_inside = live->inside;
    live->inside = false;
    scratch->fresh.count = 0;
    if (result.count && !build_patches(rigid, scratch, live, result, &test->site, was_inside)) return false;
    if (test->swept && !add_impact(rigid, scratch, test, was_inside)) return false;
    live->patch_count = (uint32_t)scratch->fresh.count;
    if (live->patch_count == 0) return true;
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    if (!pair_reserve(pair, live->patch_count)) return false;
    memcpy(pair_patches(pair), scratch->fresh.items, live->patch_count * sizeof(Patch));
    live->points = 0;
    for (uint32_t i = 0; i < live->patch_count; i++)
        if (scratch->fresh.items[i].count > live->points) live->points = (uint8_t)scratch->fresh.items[i].count;
    return true;
}

// Whether the pair goes on to the narrow phase. Pairs that are not solid are tested after the step, with its
// events.
static bool needs_test(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    live->tested = a->active || b->active;
    if (live->role == PAIR_SOLID && is_fresh(live, a, b, rigid->step_time)) return false;
    const Bounds *boxes = rigid->proxies.boxes;
    if (a->jumped || b->jumped) {
        live->role = (uint8_t)pairs_role(rigid, live->body_a, live->body_b);
        live->patch_count = 0;
        live->freshness = -1;
    }
    if (!bounds_overlap(boxes[broad_pair_low(live->key)], boxes[broad_pair_high(live->key)]))
        live->role = PAIR_ENDED;
    if (live->role != PAIR_SOLID) live->patch_count = 0;
    scratch->has_ended_pairs |= live->role == PAIR_ENDED;
    return live->role == PAIR_SOLID && live->tested;
}

// Notes what the serial stages need of a pair whose patches are up to date: its load, and a sleeper that it
// touches.
static bool sum_up(const Rigid *rigid, ContactScratch *scratch, LivePair *live) {
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    live->load = 0;
    for (uint32_t i = 0; i < live->patch_count; i++)
        live->load = float_max(live->load, pair_patches(&rigid->pairs.pool.items[live->pair])[i].load);
    if (live->patch_count == 0 || a->active == b->active || (a->active ? b : a)->kind != BODY_DYNAMIC)
        return true;
    return ARRAY_PUSH(scratch->touched_sleepers, a->active ? live->body_b : live->body_a);
}

typedef struct Round {
    Rigid *rigid;
    bool first;
} Round;

static void contact_task(void *context, uint32_t task, uint32_t worker) {
    const Round *round = context;
    Rigid *rigid = round->rigid;
    ContactScratch *scratch = &rigid->workers[worker].contacts;
    TaskRange range = tasks_range(task, rigid->pairs.live.count, PAIRS_PER_TASK);
    Test tests[PAIRS_PER_TASK];
    NarrowPair pairs[PAIRS_PER_TASK];
    NarrowResult results[PAIRS_PER_TASK];
    uint32_t count = 0;
    bool done = true;
    for (LivePair *live = rigid->pairs.live.items + range.begin; live < rigid->pairs.live.items + range.end;
         live++) {
        if (!round->first && live->tested) continue;
        if (needs_test(rigid, scratch, live)) {
            __builtin_prefetch(&rigid->pairs.pool.items[live->pair].cache);
            tests[count++].live = live;
        } else {
            done &= sum_up(rigid, scratch, live);
        }
    }
    for (uint32_t i = 0; i < count; i++) pairs[i] = describe_test(rigid, &tests[i]);
    scratch->manifolds.count = 0;
    done = done && (count == 0 || WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, pairs, count, results,
                                                                        &scratch->manifolds));
    for (uint32_t i = 0; done && i < count; i++)
        done = finish_test(rigid, scratch, &tests[i], results[i]) && sum_up(rigid, scratch, tests[i].live);
    if (!done || scratch->cast.failed) rigid->workers[worker].failed = true;
}

bool contacts_update(Rigid *rigid, bool first_round) {
    Round round = {rigid, first_round};
    tasks_run(rigid->tasks, tasks_needed(rigid->pairs.live.count, PAIRS_PER_TASK), contact_task, &round);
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
