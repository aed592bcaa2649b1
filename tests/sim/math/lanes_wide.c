#include "tests/sim/math/lanes.h"

#include "sim/math/wide_vector.h"
#include "tests/sim/collision/random_shapes.h"

#define EXPECT_LANES(condition)                                                                                \
    for (int i = 0; i < LANES; i++)                                                                            \
        if (!(condition)) return #condition

static bool same_bits(float a, float b) { return a == b && !signbit(a) == !signbit(b); }

// With zeros of both signs, whole numbers and ties.
static Wide some_lanes(uint64_t *seed) {
    Wide lanes = WIDE_ZERO;
    for (int i = 0; i < LANES; i++) {
        float value = some_float(seed, -3, 3);
        lanes[i] = random_next(seed) % 2 ? value : truncf(value);
    }
    return lanes;
}

static const char *compare_arithmetic(Wide a, Wide b, Wide c) {
    EXPECT_LANES(same_bits(wide_fma(a, b, c)[i], fmaf(a[i], b[i], c[i])));
    EXPECT_LANES(same_bits(wide_fnma(a, b, c)[i], fmaf(-a[i], b[i], c[i])));
    EXPECT_LANES(same_bits(wide_sqrt(wide_abs(a))[i], sqrtf(fabsf(a[i]))));
    EXPECT_LANES(same_bits(wide_floor(a)[i], floorf(a[i])));
    EXPECT_LANES(same_bits(wide_min(a, b)[i], float_min(a[i], b[i])));
    EXPECT_LANES(same_bits(wide_max(a, b)[i], float_max(a[i], b[i])));
    EXPECT_LANES(same_bits(wide_inverse_or_zero(a)[i], a[i] > 0 ? 1 / a[i] : 0));
    EXPECT_LANES(wide_from_int(wide_to_int(a))[i] == truncf(a[i]));
    EXPECT_LANES(wide_smallest(a) <= a[i] && a[i] <= wide_largest(a));
    EXPECT_LANES(wide_any(wide_equal(a, wide_splat(wide_smallest(a)))));
    EXPECT_LANES(wide_sum(a) == ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7])));
    return NULL;
}

static const char *compare_masks(Wide a, Wide b) {
    WideMask less = wide_less(a, b);
    EXPECT_LANES(less[i] == -(a[i] < b[i]) && wide_equal(a, b)[i] == -(a[i] == b[i]));
    EXPECT_LANES(wide_less_equal(a, b)[i] == -(a[i] <= b[i]) && !wide_less_equal(a, wide_splat(NAN))[i]);
    EXPECT_LANES(wide_int_less(wide_to_int(a), wide_to_int(b))[i] == -((int)a[i] < (int)b[i]));
    EXPECT_LANES(wide_int_equal(wide_to_int(a), wide_to_int(b))[i] == -((int)a[i] == (int)b[i]));
    EXPECT_LANES((wide_mask_bits(less) >> i & 1) == (a[i] < b[i]));
    EXPECT_LANES(same_bits(wide_select(less, a, b)[i], a[i] < b[i] ? a[i] : b[i]));
    EXPECT_LANES(same_bits(wide_negate_where(less, a)[i], a[i] < b[i] ? -a[i] : a[i]));
    EXPECT_LANES(wide_mask_bits(wide_first_lanes(i)) == (1U << i) - 1);
    return NULL;
}

static const char *compare_moves(uint64_t *seed) {
    float table[LANES * LANES], copy[LANES * LANES] = {0}, *rows[LANES], *copies[LANES];
    WideInt picks = {0};
    for (int i = 0; i < LANES; i++) {
        wide_store(table + LANES * i, some_lanes(seed));
        picks[i] = (int32_t)(random_next(seed) % (LANES * LANES));
        rows[i] = table + LANES * (3 * i % LANES);
        copies[i] = copy + LANES * i;
    }
    Wide4 loaded = wide_load_rows(rows, 4);
    wide_store_rows(copies, 0, loaded);
    EXPECT_LANES(wide_gather(table, picks)[i] == table[picks[i]]);
    EXPECT_LANES(wide_permute(wide_load(table + 1), picks)[i] == table[1 + picks[i] % LANES]);
    EXPECT_LANES(loaded.x[i] == rows[i][4] && loaded.y[i] == rows[i][5] && loaded.w[i] == rows[i][7]);
    EXPECT_LANES(copies[i][i % 4] == rows[i][4 + i % 4] && copies[i][4] == 0);
    return NULL;
}

static bool near(Wide3 lanes, int lane, Vec3 scalar) {
    return vec3_distance(wide3_lane(lanes, lane), scalar) < 2e-5F;
}

static const char *compare_vectors(uint64_t *seed) {
    Wide3 u = WIDE3_ZERO, v = WIDE3_ZERO, axis = WIDE3_ZERO;
    Wide scalar = WIDE_ZERO;
    Vec3 a[LANES], b[LANES];
    Quat turns[LANES];
    for (int i = 0; i < LANES; i++) {
        wide3_set_lane(&u, i, a[i] = some_direction(seed));
        wide3_set_lane(&v, i, b[i] = some_vector(seed, -2, 2));
        wide3_set_lane(&axis, i, quat_vector(turns[i] = some_rotation(seed)));
        scalar[i] = turns[i].w;
    }
    Wide4 q = wide4_from3(axis, scalar), other = wide4_from3(u, scalar);
    WideSymmetric tensor = wide_symmetric_from_axes(wide_mat3_from_quat(q), v);
    EXPECT_LANES(fabsf(wide3_dot(u, v)[i] - vec3_dot(a[i], b[i])) < 2e-6F);
    EXPECT_LANES(near(wide3_add_cross(v, u, v), i, vec3_add(b[i], vec3_cross(a[i], b[i]))));
    EXPECT_LANES(near(wide3_perpendicular(u), i, vec3_perpendicular(a[i])));
    EXPECT_LANES(near(wide_quat_unrotate(q, v), i, quat_unrotate(turns[i], b[i])));
    EXPECT_LANES(near(wide_mat3_apply(wide_mat3_from_quat(q), v), i, quat_rotate(turns[i], b[i])));
    EXPECT_LANES(near(wide3_from4(wide_quat_mul(q, other)), i,
                      quat_vector(quat_mul(turns[i], (Quat){a[i].x, a[i].y, a[i].z, turns[i].w}))));
    EXPECT_LANES(near(wide_symmetric_apply(tensor, u), i,
                      quat_rotate(turns[i], vec3_mul(b[i], quat_unrotate(turns[i], a[i])))));
    return NULL;
}

const char *WIDE(lanes_first_difference)(uint64_t seed) {
    Wide a = some_lanes(&seed), b = some_lanes(&seed), c = some_lanes(&seed);
    const char *found = compare_arithmetic(a, b, c);
    if (!found) found = compare_masks(a, b);
    if (!found) found = compare_moves(&seed);
    return found ? found : compare_vectors(&seed);
}
