#include "sim/rigid/dips.h"

#include "sim/math/functions.h"
#include "sim/rigid/kinematic.h"

enum { PATCHES_AHEAD = 16, BODIES_PER_TASK = 256 };

typedef struct DipSearch {
    const Rigid *rigid;
    RigidWorker *workers; // of the tasks
    const Island *island;
    const uint32_t *members;
    float *swings; // beside those
    float time, least;
} DipSearch;

// How far a body's turn has taken its surface from where a patch can have it.
static float swing_of(const Body *body, Quat rotation) {
    return 2 * vec3_length(quat_vector(rotation)) * body->spin_reach;
}

// Finds the motion of the body at a constraint's place, and returns its swing. A kinematic one's goes in `own`.
static inline float follow(const DipSearch *search, uint32_t place, const Pose **motion, Pose *own) {
    static const Pose still = {.orientation = {0, 0, 0, 1}};
    if (place < PLACE_MOVING) {
        *motion = &search->rigid->tried[search->members[place]];
        return search->swings[place];
    }
    *motion = place == NO_INDEX ? &still : own;
    if (place == NO_INDEX) return 0;
    Twist mean = kinematic_twist(search->rigid, place - PLACE_MOVING, 0, (double)search->time);
    *own = (Pose){vec3_scale(mean.linear, search->time),
                  quat_from_rotation_vector(vec3_scale(mean.angular, search->time))};
    return swing_of(&search->rigid->bodies[place - PLACE_MOVING], own->orientation);
}

// Each pair is listed for its first patch. At most one of its bodies is kinematic.
static uint32_t list_suspects(const DipSearch *search, TaskRange range, DipSuspect *suspects, Pose *kinematic) {
    const Islands *islands = &search->rigid->islands;
    const Constraint *constraints = islands->constraints.items + search->island->first_constraint;
    const uint32_t *lives = islands->lives.items + search->island->first_constraint;
    uint32_t count = 0;
    for (uint32_t i = range.begin; i < range.end; i++) {
        const Constraint *contact = &constraints[i];
        if (contact->kind >= CONSTRAINT_COUPLING) continue;
        if (i + PATCHES_AHEAD < range.end) prefetch_line(&contact[PATCHES_AHEAD].patch->size);
        if (i > 0 && contact[-1].kind < CONSTRAINT_COUPLING && lives[i - 1] == lives[i]) continue;
        DipSuspect *suspect = &suspects[count];
        float swing = follow(search, contact->a, &suspect->motions[0], &kinematic[count]);
        swing += follow(search, contact->b, &suspect->motions[1], &kinematic[count]);
        suspect->patch = contact->patch;
        suspect->live = &search->rigid->pairs.live.items[lives[i]];
        suspect->depth = search->least * contact->patch->size;
        count += swing > suspect->depth ? 1 : 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        prefetch_line(suspects[i].live);
        prefetch_line(&suspects[i].live->body_b);
        prefetch_line(suspects[i].patch);
    }
    for (uint32_t i = 0; i < count; i++) {
        prefetch_line(&search->rigid->parts[broad_pair_low(suspects[i].live->key)]);
        prefetch_line(&search->rigid->parts[broad_pair_high(suspects[i].live->key)]);
    }
    return count;
}

static WorldPose end_pose(const Rigid *rigid, const Part *part, const Pose *motion) {
    const Body *body = &rigid->bodies[part->body];
    return part_pose(part, (WorldPose){dvec3_offset(body->center, motion->position),
                                       quat_mul(motion->orientation, body->orientation)});
}

// Puts a pair on the bench, unless it is allowed to overlap.
static void offer(const Rigid *rigid, ContactBench *bench, const DipSuspect *suspect) {
    const Pair *pair = &rigid->pairs.pool.items[suspect->live->pair];
    if (patch_is_soft(suspect->patch) || pair->crushed || suspect->live->inside) return;
    const Part *a = &rigid->parts[pair->part_a], *b = &rigid->parts[pair->part_b];
    WorldPose first = end_pose(rigid, a, suspect->motions[0]), second = end_pose(rigid, b, suspect->motions[1]);
    bench->caches[bench->test_count] = pair->cache;
    bench->pairs[bench->test_count] = (NarrowPair){a->geometry,
                                                   b->geometry,
                                                   first.orientation,
                                                   second.orientation,
                                                   dvec3_sub(second.position, first.position),
                                                   .margin = suspect->patch->slop,
                                                   .slop = suspect->patch->slop,
                                                   .least_depth = suspect->depth,
                                                   .cache = &bench->caches[bench->test_count]};
    bench->tests[bench->test_count++].site.size = contacts_size(a, b);
}

static bool test_bench(const Rigid *rigid, ContactScratch *scratch) {
    ContactBench *bench = scratch->bench;
    scratch->manifolds.count = 0;
    if (!WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, bench->pairs, bench->test_count, bench->results,
                                               &scratch->manifolds))
        return false;
    for (uint32_t i = 0; i < bench->test_count; i++)
        for (uint32_t k = 0; k < bench->results[i].count; k++)
            scratch->deepest_dip =
                float_max(-manifold_separation(scratch->manifolds.items + bench->results[i].first + k) /
                              bench->tests[i].site.size,
                          scratch->deepest_dip);
    return true;
}

static void dip_task(void *context, uint32_t task, uint32_t worker) {
    const DipSearch *search = context;
    const Rigid *rigid = search->rigid;
    ContactScratch *scratch = &search->workers[worker].contacts;
    DipSuspect suspects[CONTACTS_PER_TASK];
    Pose kinematic[CONTACTS_PER_TASK];
    uint32_t count = list_suspects(
        search, tasks_range(task, search->island->constraint_count, CONTACTS_PER_TASK), suspects, kinematic);
    if (count == 0) return;
    count = WIDE_PICK(rigid->isa, dips_sift)(rigid, suspects, count);
    scratch->bench->test_count = 0;
    for (uint32_t i = 0; i < count; i++)
        prefetch_bytes(&rigid->pairs.pool.items[suspects[i].live->pair], offsetof(Pair, first));
    for (uint32_t i = 0; i < count; i++) offer(rigid, scratch->bench, &suspects[i]);
    if (scratch->bench->test_count && !test_bench(rigid, scratch)) search->workers[worker].failed = true;
}

// A body that has gone off its course counts as having swung by that much more.
static void swing_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const DipSearch *search = context;
    const Rigid *rigid = search->rigid;
    TaskRange range = tasks_range(task, search->island->body_count, BODIES_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t index = search->members[i];
        search->swings[i] = swing_of(&rigid->bodies[index], rigid->tried[index].orientation) +
                            float_max(rigid->surprises[index], 0) * rigid->bodies[index].size;
    }
}

float dips_find(const Rigid *rigid, RigidWorker *worker, const Island *island, float time, float least) {
    if (!ARRAY_RESERVE(worker->contacts.swings, island->body_count)) return -1;
    DipSearch search = {rigid,
                        worker->helpers ? rigid->workers : worker,
                        island,
                        rigid->islands.bodies.items + island->first_body,
                        worker->contacts.swings.items,
                        time,
                        least};
    uint32_t workers = tasks_thread_count(worker->helpers);
    for (uint32_t i = 0; i < workers; i++) search.workers[i].contacts.deepest_dip = least;
    tasks_run(worker->helpers, tasks_needed(island->body_count, BODIES_PER_TASK), swing_task, &search);
    tasks_run(worker->helpers, tasks_needed(island->constraint_count, CONTACTS_PER_TASK), dip_task, &search);
    for (uint32_t i = 0; i < workers; i++) least = float_max(least, search.workers[i].contacts.deepest_dip);
    return least;
}
