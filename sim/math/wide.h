// The 8-lane operations, for *_wide.c files. Every back end gives the same bits for all but NaNs.
//
// A back end supplies:
//   wide_fma(a, b, c)               a * b + c, rounded once
//   wide_fnma(a, b, c)              c - a * b, rounded once
//   wide_sqrt, wide_floor
//   wide_less, wide_less_equal, wide_equal, wide_int_less, wide_int_equal     masks; false for a NaN
//   wide_select(mask, yes, no)
//   wide_min(a, b), wide_max(a, b)  a < b ? a : b, and a > b ? a : b
//   wide_mask_bits(mask)            bit i is lane i
//   wide_permute(value, lanes)      lane i takes value[lanes[i] & 7]
//   wide_gather(base, indices)      lane i takes base[indices[i]]
//   wide_load_rows(rows, offset)    lane i takes the four floats at rows[i] + offset; wide_store_rows undoes it
#pragma once

#include <string.h>

#include "sim/math/isa.h"

// Forced inlining takes several times as long to compile, so builds that are not for speed go without.
#if defined(WIDE_PORTABLE) || defined(WIDE_INLINE_FREELY) || !defined(__OPTIMIZE__)
#define WIDE_INLINE static inline __attribute__((unused))
#else
#define WIDE_INLINE static inline __attribute__((always_inline, unused))
#endif

typedef float WideUnaligned __attribute__((vector_size(32), aligned(4), may_alias));

#if defined(WIDE_AVX2)
#define WIDE(name) name##_avx2
#include "sim/math/wide_avx2.h"
#elif defined(WIDE_NEON)
#define WIDE(name) name##_neon
#include "sim/math/wide_neon.h"
#else
#define WIDE(name) name##_portable
#include "sim/math/wide_portable.h"
#endif

#define WIDE_ZERO ((Wide){0})
#define WIDE_LANE_NUMBERS ((WideInt){0, 1, 2, 3, 4, 5, 6, 7})

WIDE_INLINE Wide wide_splat(float s) { return (Wide){s, s, s, s, s, s, s, s}; }
WIDE_INLINE WideInt wide_int_splat(int32_t s) { return (WideInt){s, s, s, s, s, s, s, s}; }

// Eight floats at any alignment.
WIDE_INLINE Wide wide_load(const float *from) { return *(const WideUnaligned *)from; }
WIDE_INLINE void wide_store(float *to, Wide value) { *(WideUnaligned *)to = value; }

WIDE_INLINE Wide wide_abs(Wide a) { return (Wide)((WideInt)a & INT32_MAX); }
WIDE_INLINE Wide wide_clamp(Wide a, Wide low, Wide high) { return wide_min(wide_max(a, low), high); }
WIDE_INLINE WideMask wide_greater(Wide a, Wide b) { return wide_less(b, a); }
WIDE_INLINE WideMask wide_greater_equal(Wide a, Wide b) { return wide_less_equal(b, a); }
WIDE_INLINE bool wide_any(WideMask mask) { return wide_mask_bits(mask) != 0; }
WIDE_INLINE bool wide_all(WideMask mask) { return wide_mask_bits(mask) == 0xff; }
// The value where the mask is set, and 0 elsewhere.
WIDE_INLINE Wide wide_keep(WideMask mask, Wide a) { return (Wide)(mask & (WideInt)a); }
WIDE_INLINE Wide wide_negate_where(WideMask mask, Wide a) { return (Wide)((WideInt)a ^ (mask & INT32_MIN)); }
WIDE_INLINE WideInt wide_int_select(WideMask mask, WideInt yes, WideInt no) {
    return (WideInt)wide_select(mask, (Wide)yes, (Wide)no);
}
WIDE_INLINE WideMask wide_first_lanes(int32_t count) {
    return wide_int_less(WIDE_LANE_NUMBERS, wide_int_splat(count));
}

// Rounds towards zero. Clamp first: targets disagree on what does not fit.
WIDE_INLINE WideInt wide_to_int(Wide a) { return __builtin_convertvector(a, WideInt); }
WIDE_INLINE Wide wide_from_int(WideInt a) { return __builtin_convertvector(a, Wide); }

// 1 / a where a is positive, and 0 elsewhere.
WIDE_INLINE Wide wide_inverse_or_zero(Wide a) {
    return wide_keep(wide_greater(a, wide_splat(1e-30F)), 1.0F / a);
}

// Folds the lanes in a fixed order, leaving the result in each.
#define WIDE_FOLD(a, combine)                                                                                  \
    do {                                                                                                       \
        (a) = combine(a, __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3));                               \
        (a) = combine(a, __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5));                               \
        (a) = combine(a, __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6));                               \
    } while (0)

WIDE_INLINE Wide wide_add(Wide a, Wide b) { return a + b; }

WIDE_INLINE float wide_smallest(Wide a) {
    WIDE_FOLD(a, wide_min);
    return a[0];
}

WIDE_INLINE float wide_largest(Wide a) {
    WIDE_FOLD(a, wide_max);
    return a[0];
}

WIDE_INLINE float wide_sum(Wide a) {
    WIDE_FOLD(a, wide_add);
    return a[0];
}
