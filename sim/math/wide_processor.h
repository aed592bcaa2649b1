// What the back ends of sim/math/wide.h for processors share.
#pragma once

#include <string.h>

typedef float WideUnaligned __attribute__((vector_size(32), aligned(4), may_alias));

#if defined(WIDE_AVX2)
#define WIDE(name) name##_avx2
#define WIDE_ISA ISA_AVX2
#include "sim/math/wide_avx2.h"
#elif defined(WIDE_NEON)
#define WIDE(name) name##_neon
#define WIDE_ISA ISA_NEON
#include "sim/math/wide_neon.h"
#else
#define WIDE(name) name##_portable
#define WIDE_ISA ISA_PORTABLE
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
