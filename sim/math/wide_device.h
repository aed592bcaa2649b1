// A device's back end of sim/math/wide.h. Each of its items has one lane, and eight in a row make a batch.
#pragma once

#include "sim/math/vector.h"

#define WIDE(name) name
#define WIDE_ZERO 0.0F

WIDE_INLINE Wide wide_splat(float s) { return s; }
WIDE_INLINE WideInt wide_int_splat(int32_t s) { return s; }
WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return fma(a, b, c); }
WIDE_INLINE Wide wide_fnma(Wide a, Wide b, Wide c) { return fma(-a, b, c); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return sqrt(a); }
WIDE_INLINE Wide wide_floor(Wide a) { return floor(a); }
WIDE_INLINE Wide wide_abs(Wide a) { return fabs(a); }
WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return -(a < b); }
WIDE_INLINE WideMask wide_less_equal(Wide a, Wide b) { return -(a <= b); }
WIDE_INLINE WideMask wide_equal(Wide a, Wide b) { return -(a == b); }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return -(a < b); }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) { return -(a == b); }
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) { return mask ? yes : no; }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return float_min(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return a > b ? a : b; }
WIDE_INLINE Wide wide_keep(WideMask mask, Wide a) { return mask ? a : 0; }
WIDE_INLINE Wide wide_negate_where(WideMask mask, Wide a) { return mask ? -a : a; }
WIDE_INLINE Wide wide_gather(GLOBAL const float *base, WideInt index) { return base[index]; }
WIDE_INLINE uint32_t wide_mask_bits(WideMask mask) { return mask & 1; }
WIDE_INLINE bool wide_any(WideMask mask) { return mask; }
WIDE_INLINE bool wide_all(WideMask mask) { return mask; }
WIDE_INLINE WideMask wide_first_lanes(int32_t count) { return -(FIRST_LANE < count); }
WIDE_INLINE float wide_smallest(Wide a) { return a; }
