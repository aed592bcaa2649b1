// The 8-lane passes over one channel of a strip. They work on whole groups of lanes, into the arrays' padding.
#pragma once

#include "formats/trajectory/strip.h"

enum { TURN_SHIFT = 10 };

// values[i] = origin + floats[i], for exactly `count` of them.
WIDE_DECLARE(void, kernel_widen, (const float *floats, double origin, uint32_t count, double *values));
// Turns the scratch's values into words, and into high words if the form that it returns has them.
// A quantum of 0 keeps every bit.
WIDE_DECLARE(Form, kernel_round, (StripScratch * scratch, double quantum, uint32_t count));

// Sets the channel's trends from its new words, or its words from its new trends. `carries` is whether the last
// change is expected to go on.
WIDE_DECLARE(void, kernel_trends_from_words,
             (Channel * channel, const uint32_t *words, bool carries, uint32_t count));
WIDE_DECLARE(void, kernel_words_from_trends, (Channel * channel, bool carries, uint32_t count));
// Sets a body strip's turns from its spins' trends and its last orientations.
WIDE_DECLARE(void, kernel_turns, (Channel * channels, uint32_t shift, uint32_t count));
// Sets a body strip's closure from its new x, y and z and its last w. `one` is the unit length in words.
WIDE_DECLARE(void, kernel_closure, (Channel * channels, float one, uint32_t count));

// The sums of the plan's weighted terms, with the half that rounds them.
WIDE_DECLARE(void, kernel_sum_terms, (const Plan *plan, uint32_t count, uint32_t *sums));
// The folded differences of the values from `expected` >> `shift`. Returns the length of the widest.
WIDE_DECLARE(uint32_t, kernel_residuals,
             (const uint32_t *values, const uint32_t *expected, uint32_t shift, uint32_t count,
              uint32_t *residuals));

// Sets the scratch's shifts: how many low bits of each residual are expected to be noise.
WIDE_DECLARE(void, kernel_shifts, (const uint32_t *levels, StripScratch *scratch, uint32_t count));
// Writes the scratch's residuals, and sets its lengths. `classes` gets half a byte for each lane.
WIDE_DECLARE(void, kernel_write,
             (StripScratch * scratch, uint32_t widest, uint32_t count, uint8_t *classes, BitWriter *writer));
// Moves the levels and the surprises towards the scratch's lengths.
WIDE_DECLARE(void, kernel_learn, (uint32_t * levels, StripScratch *scratch, uint32_t count));

// Products of the plan's terms with each other and, in the last row, with the channel's trends, summed over a
// sample of the items. Only the lower triangle is set.
typedef struct Products {
    float of[MOST_TERMS + 1][MOST_TERMS + 1];
} Products;

WIDE_DECLARE(void, kernel_products,
             (const Plan *plan, const Channel *channel, const uint32_t *residuals, uint32_t count,
              Products *products));
