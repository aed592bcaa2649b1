// Lengths that may be zero, in cloth's kernels.
#pragma once

#include "sim/math/wide_vector.h"

// Keeps a division finite without changing any length that matters.
#define CLOTH_TINY 1e-30F

WIDE_INLINE Wide wide3_inverse_length(Wide3 a) { return 1.0F / wide_sqrt(wide3_dot(a, a) + CLOTH_TINY); }
