// Chooses the pairs that need a test, and describes them to the narrow phase, eight at a time.
#include "sim/rigid/part_lanes.h"
#include "sim/rigid/state.h"

// Contacts are kept until their bodies have moved this share of the margin against each other, at the default
// tolerance. A round shape's contact moves over its surface as it rolls, and a stale one would drive it on, so
// it is kept far less long.
#define FLAT_REUSE_SHARE 0.06F
#define ROUND_REUSE_SHARE 0.0008F
// Bodies at rest get a contact within this share of the margin. Each costs the solver as much as one that
// bears.
#define RESTING_SHARE 0.3F

enum { BLOCKS_AHEAD = 3 };

// In the last float of a live pair's row of `patch_count`.
enum {
    BUNDLED_BIT = 1 << 8 * (offsetof(LivePair, bundled) - offsetof(LivePair, patch_count) - 3 * sizeof(float))
};

// How a body moved in its last stride, and is moving.
typedef struct BodyMotion {
    Wide3 travel, velocity;
    Wide spin_travel, spin, spin_reach, acceleration;
    WideMask active, jumped;
} BodyMotion;

WIDE_INLINE BodyMotion load_motion(float *const bodies[LANES]) {
    Wide4 linear = wide_load_rows(bodies, BODY_ROW(velocity)),
          last = wide_load_rows(bodies, BODY_ROW(stride_travel));
    Wide4 angular = wide_load_rows(bodies, BODY_ROW(angular_velocity));
    WideMask active = BODY_FLAG(last, active);
    return (BodyMotion){
        wide3_from4(last),
        wide3_from4(linear),
        angular.w,
        wide3_length(wide3_from4(angular)),
        linear.w,
        wide_keep(active, wide3_length(wide3_from4(wide_load_rows(bodies, BODY_ROW(acceleration))))),
        active,
        BODY_FLAG(last, jumped)};
}

// Of two bodies that move together, either may be stopped dead. The other then closes on it at this speed.
WIDE_INLINE Wide shared_speed(const BodyMotion *a, const BodyMotion *b) {
    return wide_sqrt(wide_min(wide3_dot(a->velocity, a->velocity), wide3_dot(b->velocity, b->velocity)));
}

// Asks for the live pairs well ahead, and for the bodies of those that have come, even if they are another
// task's.
WIDE_INLINE void fetch_ahead(const Rigid *rigid, uint32_t from) {
    const IndexArray *due = &rigid->clock.due_pairs;
    const LivePair *live = rigid->pairs.live.items;
    if (from + (2 * BLOCKS_AHEAD + 1) * LANES > due->count) return;
    for (uint32_t i = from + BLOCKS_AHEAD * LANES; i < from + (BLOCKS_AHEAD + 1) * LANES; i++) {
        const LivePair *later = &live[due->items[i + BLOCKS_AHEAD * LANES]];
        prefetch_line(&later->body_a);
        prefetch_line(&later->approach);
        prefetch_bytes(&rigid->bodies[live[due->items[i]].body_a], offsetof(Body, stride_orientation));
        prefetch_bytes(&rigid->bodies[live[due->items[i]].body_b], offsetof(Body, stride_orientation));
    }
}

// The pairs of a round of few bodies are scattered, and mostly have a body that no stage has lately read.
WIDE_INLINE void fetch_scattered(const Rigid *rigid, TaskRange range) {
    for (uint32_t i = range.begin; i < range.end; i++) {
        const LivePair *live = &rigid->pairs.live.items[rigid->clock.due_pairs.items[i]];
        if (!live->out_of_step) continue;
        uint32_t index = clock_is_ahead(&rigid->clock, live->body_a) ? live->body_a : live->body_b;
        prefetch_bytes(&rigid->bodies[index], sizeof(Body));
        prefetch_line(&rigid->records[index].stride);
        prefetch_line(&rigid->proxies.boxes[rigid->first_parts[index]]);
    }
}

// Wears each pair's freshness down by the last stride's motion. It stays fresh if the rest covers the longest
// next one too: for a pair that is apart, with the forces on either body, which no contact balances, and if
// either is stopped.
void WIDE(contacts_sift)(const Rigid *rigid, TaskRange range, ContactBench *bench) {
    const uint32_t *indices = rigid->clock.due_pairs.items;
    uint32_t stale = 0, kept = 0;
    float time = rigid->clock.horizon;
    if (rigid->clock.few) fetch_scattered(rigid, range);
    for (uint32_t from = range.begin; from < range.end; from += LANES) {
        uint32_t count = count_min(range.end - from, LANES);
        float *bodies_a[LANES], *bodies_b[LANES], *rows[LANES];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < LANES; lane++) {
            LivePair *live = &rigid->pairs.live.items[indices[from + (lane < count ? lane : 0)]];
            bodies_a[lane] = (float *)&rigid->bodies[live->body_a];
            bodies_b[lane] = (float *)&rigid->bodies[live->body_b];
            rows[lane] = (float *)&live->patch_count;
        }
        if (!rigid->clock.few) fetch_ahead(rigid, from);
        BodyMotion a = load_motion(bodies_a), b = load_motion(bodies_b);
        Wide4 state = wide_load_rows(rows, 0);
        WideMask apart = wide_int_equal((WideInt)state.x | ((WideInt)state.w & BUNDLED_BIT), wide_int_splat(0));
        Wide speed =
            wide3_length(wide3_sub(b.velocity, a.velocity)) + a.spin * a.spin_reach + b.spin * b.spin_reach;
        Wide coming =
            wide_fma(wide_keep(apart, wide_max(a.acceleration, b.acceleration)), wide_splat(time / 2), speed) *
            time;
        coming = wide_max(coming, wide_keep(apart, shared_speed(&a, &b)) * time);
        Wide left = state.y - (wide3_length(wide3_sub(b.travel, a.travel)) + a.spin_travel + b.spin_travel);
        WideMask fresh = wide_greater(left, coming) & ~(a.jumped | b.jumped), active = a.active | b.active;
        for (uint32_t lane = 0; lane < count; lane++) {
            LivePair *live = &rigid->pairs.live.items[indices[from + lane]];
            if (live->round == rigid->clock.round) continue;
            if (rigid->clock.tick == 0) live->out_of_step = false;
            bool solid = live->role == PAIR_SOLID, holds = solid & (fresh[lane] != 0) & !live->out_of_step;
            if (active[lane]) live->round = rigid->clock.round;
            if (solid) live->freshness = left[lane];
            live->time_limit = live->approach.time = INFINITY;
            live->approach.round = false;
            bench->stale[stale] = bench->kept[kept] = live;
            stale += !holds;
            kept += holds & (live->patch_count > 0);
        }
    }
    bench->stale_count = stale;
    bench->kept_count = kept;
}

// One of the two parts of each pair.
typedef struct PairSide {
    PartLanes part;
    BodyMotion motion;
} PairSide;

// How fast a body's spin can move its surface where it meets a part whose origin is at `arm`.
WIDE_INLINE Wide swing_near(const PairSide *side, Wide3 arm, Wide reach) {
    return side->motion.spin * wide_min(side->motion.spin_reach, wide3_length(arm) + reach);
}

// Bodies that have just been placed or woken look across the whole margin, so that a stack with small gaps is
// planned as one.
WIDE_INLINE Wide resting_share(const BodyMotion *a, const BodyMotion *b) {
    WideMask unmoved = wide_equal(wide3_dot(a->travel, a->travel) + wide3_dot(b->travel, b->travel), WIDE_ZERO);
    return wide_select(unmoved | a->jumped | b->jumped, wide_splat(1), wide_splat(RESTING_SHARE));
}

// Fills in what needs doubles or pointers, and returns the way from b's centre of mass to a's origin.
WIDE_INLINE Wide3 place_pairs(const ContactTest *tests, NarrowPair *pairs, const PairSide *a,
                              const PairSide *b) {
    float arms[LANES][4] = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        DVec3 origin = dvec3_offset(dvec3_sub(tests[lane].a->center, tests[lane].b->center),
                                    wide3_lane(a->part.arm, lane));
        pairs[lane].offset = dvec3_sub(dvec3_from(wide3_lane(b->part.arm, lane)), origin);
        Vec3 arm = vec3_from(origin);
        memcpy(arms[lane], &arm, sizeof arm);
    }
    WideInt rows = WIDE_LANE_NUMBERS * 4;
    return (Wide3){wide_gather(arms[0], rows), wide_gather(arms[0], rows + 1), wide_gather(arms[0], rows + 2)};
}

// The margin covers all that the pair can close before the horizon, so the solver sees a contact before it is
// hit. But a test looks only so far, as shapes are not planes; the stride is then cut to suit.
WIDE_INLINE void describe_eight(const Rigid *rigid, ContactTest *tests, NarrowPair *pairs) {
    float *parts[2][LANES], *bodies[2][LANES], *test_rows[LANES], *pair_rows[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const LivePair *live = tests[lane].live;
        const Part *a = &rigid->parts[live_pair_part(live, 0)], *b = &rigid->parts[live_pair_part(live, 1)];
        Pair *pair = &rigid->pairs.pool.items[live->pair];
        prefetch_bytes(pair, 1);
        if (b->geometry->mesh) prefetch_bytes(pair, offsetof(Pair, first));
        if (live->patch_count && !live->has_more) prefetch_bytes(&pair->first, sizeof(Patch));
        parts[0][lane] = (float *)a;
        parts[1][lane] = (float *)b;
        bodies[0][lane] = (float *)tests[lane].a;
        bodies[1][lane] = (float *)tests[lane].b;
        test_rows[lane] = (float *)&tests[lane];
        pair_rows[lane] = (float *)&pairs[lane];
        pairs[lane].a = a->geometry;
        pairs[lane].b = b->geometry;
        pairs[lane].cache = &pair->cache;
    }
    PairSide a = {part_lanes_load(parts[0], bodies[0]), load_motion(bodies[0])},
             b = {part_lanes_load(parts[1], bodies[1]), load_motion(bodies[1])};
    Wide3 from_b = place_pairs(tests, pairs, &a, &b);

    const SolverSettings *settings = &rigid->scene->solver;
    float time = rigid->clock.horizon, coarseness = tune_safe_coarseness(settings);
    Wide width = 2 * a.part.reach, size = wide_min(wide_min(a.part.size, b.part.size), width);
    Wide slop = wide_min(contacts_slop_share(settings) * size, wide_splat(CONTACTS_LARGEST_SLOP));
    Wide furthest = TUNE_STEP_TRAVEL * coarseness * wide_sqrt(size * width);
    Wide3 velocity = wide3_sub(b.motion.velocity, a.motion.velocity);
    Wide swing = swing_near(&a, a.part.arm, a.part.reach) + swing_near(&b, from_b, a.part.reach),
         speed = wide3_length(velocity) + swing;
    Wide acceleration = wide_max(a.motion.acceleration, b.motion.acceleration),
         closing = wide_fma(acceleration, wide_splat(time / 2), speed) * time;
    Wide shared = shared_speed(&a.motion, &b.motion) * time;
    Wide resting = resting_share(&a.motion, &b.motion) * a.part.margin,
         near = resting + wide_clamp(shared - settings->tolerance * size, WIDE_ZERO, furthest);
    WideMask plane =
        wide_equal(b.part.reach, wide_splat(GEOMETRY_PLANE_REACH)) & wide_less(swing * time, furthest);
    Wide ahead = wide_select(plane, closing, wide_min(closing, furthest));
    Wide reuse = coarseness * wide_select(wide_greater(a.part.radius + b.part.radius, WIDE_ZERO),
                                          wide_splat(ROUND_REUSE_SHARE), wide_splat(FLAT_REUSE_SHARE));
    Wide3 motion =
        wide3_scale(velocity, time * wide_select(wide_greater(closing, ahead), ahead / closing, wide_splat(1)));
    Wide margin = wide_max(near, resting + ahead);

    wide_store_rows(test_rows, 0, wide4_from3(a.part.arm, size));
    wide_store_rows(test_rows, 4, wide4_from3(from_b, slop));
    wide_store_rows(test_rows, 8, (Wide4){a.part.radius, b.part.radius, WIDE_ZERO, WIDE_ZERO});
    wide_store_rows(test_rows, 12,
                    (Wide4){reuse * a.part.margin, resting, speed, FLAT_REUSE_SHARE * a.part.margin});
    wide_store_rows(test_rows, 16, (Wide4){acceleration, closing - margin, WIDE_ZERO, WIDE_ZERO});
    wide_store_rows(pair_rows, offsetof(NarrowPair, orientation_a) / sizeof(float), a.part.orientation);
    wide_store_rows(pair_rows, offsetof(NarrowPair, orientation_b) / sizeof(float), b.part.orientation);
    wide_store_rows(pair_rows, offsetof(NarrowPair, motion) / sizeof(float), wide4_from3(motion, margin));
    for (int lane = 0; lane < LANES; lane++) {
        pairs[lane].slop = slop[lane];
        pairs[lane].least_depth = 0;
        pairs[lane].give = float_max(tests[lane].a->give, tests[lane].b->give) * size[lane];
        pairs[lane].brevity = float_max(1 - time * TUNE_USUAL_RATE, 0);
        pairs[lane].bearing.count = 0;
        pairs[lane].bearing.soft = false;
    }
}

void WIDE(contacts_describe)(const Rigid *rigid, ContactBench *bench) {
    for (uint32_t i = bench->test_count; i % LANES; i++) bench->tests[i] = bench->tests[0];
    for (uint32_t from = 0; from < bench->test_count; from += LANES)
        describe_eight(rigid, bench->tests + from, bench->pairs + from);
}
