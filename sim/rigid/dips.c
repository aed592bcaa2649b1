#include "sim/rigid/dips.h"

#include "sim/geometry/operations.h"
#include "sim/math/functions.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

typedef struct DipSearch {
    const Rigid *rigid;
    ContactScratch *scratch;
    const uint32_t *members;
    float time, deepest;
} DipSearch;

// The travel and the rotation of the body at a constraint's place.
static Pose motion_at(const DipSearch *search, uint32_t place) {
    if (place < PLACE_MOVING) return search->rigid->tried[search->members[place]];
    if (place == NO_INDEX) return (Pose){.orientation = QUAT_IDENTITY};
    Twist mean = kinematic_twist(search->rigid, place - PLACE_MOVING, 0, (double)search->time);
    return (Pose){vec3_scale(mean.linear, search->time),
                  quat_from_rotation_vector(vec3_scale(mean.angular, search->time))};
}

// How far a body's surface has gone from where a patch can have taken it: by its turn, or off its course.
static float swing_at(const DipSearch *search, uint32_t place, Pose motion) {
    if (place == NO_INDEX) return 0;
    uint32_t index = place < PLACE_MOVING ? search->members[place] : place - PLACE_MOVING;
    const Body *body = &search->rigid->bodies[index];
    return 2 * vec3_length(quat_vector(motion.orientation)) * body->spin_reach +
           (place < PLACE_MOVING ? float_max(search->rigid->surprises[index], 0) * body->size : 0);
}

static WorldPose end_pose(const Rigid *rigid, const Part *part, Pose motion) {
    const Body *body = &rigid->bodies[part->body];
    return part_pose(part, (WorldPose){dvec3_offset(body->center, motion.position),
                                       quat_mul(motion.orientation, body->orientation)});
}

static float extent(const Geometry *geometry, Quat orientation, Vec3 direction) {
    Vec3 own = quat_unrotate(orientation, direction);
    return geometry->kind == GEOMETRY_PLANE ? 0 : vec3_dot(geometry_support(geometry, own), own);
}

// Most convex shapes are still parted by their patch's normal, once that has turned with one of them.
static bool is_parted(const NarrowPair *shapes, Vec3 normal, const Pose motions[2], float depth) {
    bool plane = shapes->b->kind == GEOMETRY_PLANE;
    if (!geometry_is_convex(shapes->a) || !(plane || geometry_is_convex(shapes->b))) return false;
    for (int side = 1; side >= plane; side--) {
        Vec3 axis = plane ? quat_rotate(shapes->orientation_b, (Vec3){0, -1, 0})
                          : quat_rotate(motions[side].orientation, normal);
        if ((float)dvec3_dot(shapes->offset, dvec3_from(axis)) + depth >
            extent(shapes->a, shapes->orientation_a, axis) +
                extent(shapes->b, shapes->orientation_b, vec3_negate(axis)))
            return true;
    }
    return false;
}

// Puts a pair on the bench unless it is plainly no deeper than the deepest so far.
static void offer(const DipSearch *search, const Constraint *contact, uint32_t index) {
    const Rigid *rigid = search->rigid;
    const Patch *patch = contact->patch;
    const Pose motions[2] = {motion_at(search, contact->a), motion_at(search, contact->b)};
    float depth = search->deepest * patch->size;
    if (swing_at(search, contact->a, motions[0]) + swing_at(search, contact->b, motions[1]) <= depth) return;
    const LivePair *live = &rigid->pairs.live.items[index];
    const Pair *pair = &rigid->pairs.pool.items[live->pair];
    if (patch_is_soft(patch) || pair->crushed || live->inside) return;
    const Part *a = &rigid->parts[pair->part_a], *b = &rigid->parts[pair->part_b];
    WorldPose first = end_pose(rigid, a, motions[0]), second = end_pose(rigid, b, motions[1]);
    ContactBench *bench = search->scratch->bench;
    NarrowPair *shapes = &bench->pairs[bench->test_count];
    *shapes = (NarrowPair){a->geometry,
                           b->geometry,
                           first.orientation,
                           second.orientation,
                           dvec3_sub(second.position, first.position),
                           .margin = patch->slop,
                           .slop = patch->slop,
                           .cache = &bench->caches[bench->test_count]};
    if (is_parted(shapes, patch->normal, motions, depth)) return;
    *shapes->cache = pair->cache;
    bench->tests[bench->test_count++].site.size = contacts_size(a, b);
}

static bool test_bench(DipSearch *search) {
    ContactScratch *scratch = search->scratch;
    ContactBench *bench = scratch->bench;
    scratch->manifolds.count = 0;
    if (!WIDE_PICK(search->rigid->isa, narrow_collide)(scratch->narrow, bench->pairs, bench->test_count,
                                                       bench->results, &scratch->manifolds))
        return false;
    for (uint32_t i = 0; i < bench->test_count; i++)
        for (uint32_t k = 0; k < bench->results[i].count; k++)
            search->deepest = float_max(
                search->deepest, -manifold_separation(scratch->manifolds.items + bench->results[i].first + k) /
                                     bench->tests[i].site.size);
    bench->test_count = 0;
    return true;
}

float dips_find(const Rigid *rigid, ContactScratch *scratch, const Island *island, float time, float least) {
    const Islands *islands = &rigid->islands;
    DipSearch search = {rigid, scratch, islands->bodies.items + island->first_body, time, least};
    uint32_t *waiting = &scratch->bench->test_count, last = NO_INDEX;
    *waiting = 0;
    for (uint32_t i = island->first_constraint; i < island->first_constraint + island->constraint_count; i++) {
        if (islands->constraints.items[i].kind >= CONSTRAINT_COUPLING || islands->lives.items[i] == last)
            continue;
        offer(&search, &islands->constraints.items[i], last = islands->lives.items[i]);
        if (*waiting == CONTACTS_PER_TASK && !test_bench(&search)) return -1;
    }
    return *waiting == 0 || test_bench(&search) ? search.deepest : -1;
}
