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
//   wide_gather(base, indices)      lane i takes base[indices[i]]
// and a processor's also:
//   wide_permute(value, lanes)      lane i takes value[lanes[i] & 7]
//   wide_load_rows(rows, offset)    lane i takes the four floats at rows[i] + offset; wide_store_rows undoes it
#pragma once

#include "sim/math/isa.h"

// Forced inlining takes several times as long to compile, so builds that are not for speed go without.
#if !defined(DEVICE) && (defined(WIDE_PORTABLE) || defined(WIDE_INLINE_FREELY) || !defined(__OPTIMIZE__))
#define WIDE_INLINE static inline __attribute__((unused))
#else
#define WIDE_INLINE static inline __attribute__((always_inline, unused))
#endif

#ifdef DEVICE
#include "sim/math/wide_device.h"
#else
#include "sim/math/wide_processor.h"
#endif

WIDE_INLINE Wide wide_clamp(Wide a, Wide low, Wide high) { return wide_min(wide_max(a, low), high); }
WIDE_INLINE WideMask wide_greater(Wide a, Wide b) { return wide_less(b, a); }
WIDE_INLINE WideMask wide_greater_equal(Wide a, Wide b) { return wide_less_equal(b, a); }

// 1 / a where a is positive, and 0 elsewhere.
WIDE_INLINE Wide wide_inverse_or_zero(Wide a) {
    return wide_keep(wide_greater(a, wide_splat(1e-30F)), 1.0F / a);
}
