// Chooses the pairs that need a test, and describes them to the narrow phase, eight at a time.
#include "sim/rigid/part_lanes.h"
#include "sim/rigid/state.h"

// Contacts are kept until their bodies have moved this share of the margin against each other. A round shape's
// contact moves over its surface as it rolls, and a stale one would drive it on, so it is kept far less long.
#define FLAT_REUSE_SHARE 0.15F
#define ROUND_REUSE_SHARE 0.002F

// How a body moved in the last step, and is about to.
typedef struct Pace {
    Wide3 travel, velocity, expected_travel;
    Wide spin_travel, spin_speed;
    WideMask active, jumped;
} Pace;

WIDE_INLINE Pace load_pace(float *const bodies[LANES]) {
    Wide4 linear = wide_load_rows(bodies, BODY_ROW(velocity)), last = wide_load_rows(bodies, BODY_ROW(travel));
    Wide4 angular = wide_load_rows(bodies, BODY_ROW(angular_velocity));
    WideMask active = BODY_FLAG(last, active);
    return (Pace){wide3_from4(last),
                  wide3_from4(linear),
                  wide3_keep(active, wide3_from4(wide_load_rows(bodies, BODY_ROW(expected_travel)))),
                  angular.w,
                  wide3_length(wide3_from4(angular)) * linear.w,
                  active,
                  BODY_FLAG(last, jumped)};
}

// Wears each pair's freshness down by the last step's motion. It stays fresh if the rest covers the coming
// step's too: for a pair that is apart, with the forces on it, which no contact balances.
void WIDE(contacts_sift)(const Rigid *rigid, TaskRange range, bool first_round, ContactBench *bench) {
    uint32_t stale = 0, kept = 0;
    for (uint32_t from = range.begin; from < range.end; from += LANES) {
        LivePair *pairs = rigid->pairs.live.items + from;
        uint32_t count = range.end - from < LANES ? range.end - from : LANES;
        float *bodies_a[LANES], *bodies_b[LANES], *rows[LANES];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < LANES; lane++) {
            LivePair *live = &pairs[lane < count ? lane : 0];
            bodies_a[lane] = (float *)&rigid->bodies[live->body_a];
            bodies_b[lane] = (float *)&rigid->bodies[live->body_b];
            rows[lane] = (float *)&live->patch_count;
        }
        for (uint32_t i = from + 2 * LANES; i < from + 3 * LANES && i < rigid->pairs.live.count; i++) {
            const Body *body = &rigid->bodies[rigid->pairs.live.items[i].body_a];
            __builtin_prefetch(body);
            __builtin_prefetch(&body->expected_travel);
        }
        Pace a = load_pace(bodies_a), b = load_pace(bodies_b);
        Wide4 state = wide_load_rows(rows, 0);
        WideMask apart = wide_int_equal((WideInt)state.x, wide_int_splat(0));
        Wide3 way = wide3_select(apart, wide3_sub(b.expected_travel, a.expected_travel),
                                 wide3_scale(wide3_sub(b.velocity, a.velocity), wide_splat(rigid->step_time)));
        Wide coming = wide_fma(a.spin_speed + b.spin_speed, wide_splat(rigid->step_time), wide3_length(way));
        Wide left = state.y - (wide3_length(wide3_sub(b.travel, a.travel)) + a.spin_travel + b.spin_travel);
        WideMask fresh = wide_greater(left, coming) & ~(a.jumped | b.jumped), active = a.active | b.active;
        for (uint32_t lane = 0; lane < count; lane++) {
            LivePair *live = &pairs[lane];
            if (!first_round && live->tested) continue;
            bool solid = live->role == PAIR_SOLID, holds = solid & (fresh[lane] != 0);
            live->tested = active[lane] & 1;
            if (solid) live->freshness = left[lane];
            bench->stale[stale] = bench->kept[kept] = live;
            stale += !holds;
            kept += holds & !apart[lane];
        }
    }
    bench->stale_count = stale;
    bench->kept_count = kept;
}

// One of the two parts of each pair.
typedef struct Side {
    PartLanes part;
    Wide3 velocity, travel;
    Wide spin_reach, turn;
} Side;

WIDE_INLINE Side load_side(float *const parts[LANES], float *const bodies[LANES]) {
    Wide4 linear = wide_load_rows(bodies, BODY_ROW(velocity));
    WideMask active = BODY_FLAG(wide_load_rows(bodies, BODY_ROW(travel)), active);
    return (Side){
        part_lanes_load(parts, bodies), wide3_from4(linear),
        wide3_keep(active, wide3_from4(wide_load_rows(bodies, BODY_ROW(expected_travel)))), linear.w,
        wide_keep(active, wide3_length(wide3_from4(wide_load_rows(bodies, BODY_ROW(expected_turn)))))};
}

// How far a body's turn can move its surface where it meets a part whose origin is at `arm`.
WIDE_INLINE Wide swing_near(const Side *side, Wide3 arm, Wide reach) {
    return side->turn * wide_min(side->spin_reach, wide3_length(arm) + reach);
}

// Fills in what needs doubles or pointers, and returns the way from b's centre of mass to a's origin.
WIDE_INLINE Wide3 place_pairs(const Rigid *rigid, const ContactTest *tests, NarrowPair *pairs, const Side *a,
                              const Side *b) {
    float arms[LANES][4] = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const LivePair *live = tests[lane].live;
        DVec3 origin =
            dvec3_offset(dvec3_sub(rigid->bodies[live->body_a].center, rigid->bodies[live->body_b].center),
                         wide3_lane(a->part.arm, lane));
        pairs[lane].offset = dvec3_sub(dvec3_from(wide3_lane(b->part.arm, lane)), origin);
        Vec3 arm = vec3_from(origin);
        memcpy(arms[lane], &arm, sizeof arm);
    }
    WideInt rows = WIDE_LANE_NUMBERS * 4;
    return (Wide3){wide_gather(arms[0], rows), wide_gather(arms[0], rows + 1), wide_gather(arms[0], rows + 2)};
}

// The margin covers all that the pair can close in the step, so the solver sees a contact before it is hit.
WIDE_INLINE void describe_eight(const Rigid *rigid, ContactTest *tests, NarrowPair *pairs) {
    float *parts[2][LANES], *bodies[2][LANES], *test_rows[LANES], *pair_rows[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const LivePair *live = tests[lane].live;
        Pair *pair = &rigid->pairs.pool.items[live->pair];
        parts[0][lane] = (float *)&rigid->parts[pair->part_a];
        parts[1][lane] = (float *)&rigid->parts[pair->part_b];
        bodies[0][lane] = (float *)&rigid->bodies[live->body_a];
        bodies[1][lane] = (float *)&rigid->bodies[live->body_b];
        test_rows[lane] = (float *)&tests[lane];
        pair_rows[lane] = (float *)&pairs[lane];
        pairs[lane].a = rigid->parts[pair->part_a].geometry;
        pairs[lane].b = rigid->parts[pair->part_b].geometry;
        pairs[lane].cache = &pair->cache;
    }
    Side a = load_side(parts[0], bodies[0]), b = load_side(parts[1], bodies[1]);
    Wide3 from_b = place_pairs(rigid, tests, pairs, &a, &b);
    Wide width = 2 * a.part.reach, size = wide_min(wide_min(a.part.size, b.part.size), width);
    Wide slop = wide_min(CONTACTS_SLOP_SHARE * size, wide_splat(CONTACTS_LARGEST_SLOP));
    Wide swing = swing_near(&a, a.part.arm, a.part.reach) + swing_near(&b, from_b, a.part.reach);
    Wide closing = wide3_length(wide3_sub(b.travel, a.travel)) + swing;
    // Of two thin bodies that fly together, either may be stopped dead.
    Wide shared = wide_sqrt(wide_min(wide3_dot(a.travel, a.travel), wide3_dot(b.travel, b.travel))) - size / 4;
    Wide near = a.part.margin + wide_clamp(shared, WIDE_ZERO, width);
    WideMask exact_ahead = wide_equal(b.part.reach, wide_splat(GEOMETRY_PLANE_REACH)) & wide_less(swing, size);
    WideMask swept = wide_greater(closing, size) & ~exact_ahead;
    for (int lane = 0; wide_any(swept) && lane < LANES; lane++)
        if (!contacts_are_continuous(rigid, tests[lane].live->body_a, tests[lane].live->body_b))
            swept[lane] = 0;
    Wide ahead = wide_select(swept, size / 8, wide_select(exact_ahead, closing, wide_min(closing, width)));
    Wide reuse = wide_select(wide_greater(a.part.radius + b.part.radius, WIDE_ZERO),
                             wide_splat(ROUND_REUSE_SHARE), wide_splat(FLAT_REUSE_SHARE));
    Wide3 motion = wide3_scale(wide3_sub(b.velocity, a.velocity), wide_splat(rigid->step_time));

    wide_store_rows(test_rows, 0, wide4_from3(a.part.arm, size));
    wide_store_rows(test_rows, 4, wide4_from3(from_b, slop));
    wide_store_rows(test_rows, 8,
                    (Wide4){reuse * a.part.margin, near, (Wide)swept, FLAT_REUSE_SHARE * a.part.margin});
    wide_store_rows(pair_rows, offsetof(NarrowPair, orientation_a) / sizeof(float), a.part.orientation);
    wide_store_rows(pair_rows, offsetof(NarrowPair, orientation_b) / sizeof(float), b.part.orientation);
    wide_store_rows(pair_rows, offsetof(NarrowPair, motion) / sizeof(float), wide4_from3(motion, near + ahead));
    for (int lane = 0; lane < LANES; lane++) pairs[lane].slop = slop[lane];
}

void WIDE(contacts_describe)(const Rigid *rigid, ContactBench *bench) {
    for (uint32_t i = bench->test_count; i % LANES; i++) bench->tests[i].live = bench->tests[0].live;
    for (uint32_t from = 0; from < bench->test_count; from += LANES)
        describe_eight(rigid, bench->tests + from, bench->pairs + from);
}
