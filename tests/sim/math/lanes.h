// Compares the 8-lane operations of one back end with scalar arithmetic.
#pragma once

#include "sim/math/isa.h"

// The text of the first comparison that fails on inputs made from `seed`, or NULL.
WIDE_DECLARE(const char *, lanes_first_difference, (uint64_t seed));
