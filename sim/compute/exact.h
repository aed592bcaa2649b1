// The operations that kernels rely on, as the host and a device both do them. A device whose results differ in
// any bit is not used. The last four are patterns for which a GPU has an instruction of its own.
#pragma once

#include "sim/math/vector.h"

enum { EXACT_RESULTS = 12 };

typedef struct ExactCase {
    float a, b, c;
    float results[EXACT_RESULTS];
} ExactCase;

typedef struct ExactTest {
    GLOBAL ExactCase *cases;
    uint32_t count;
} ExactTest;

static inline void exact_work_out(GLOBAL ExactCase *next) {
    float a = next->a, b = next->b, c = next->c;
    const float results[EXACT_RESULTS] = {a * b + c,       fmaf(a, b, c),   a / b,
                                          1 / c,           sqrtf(fabsf(a)), float_min(a, b),
                                          float_max(c, 0), floorf(a) - b,   1 / sqrtf(fabsf(b)),
                                          a / 6,           float_min(b, 0), float_clamp(c, 0, 1)};
    for (int i = 0; i < EXACT_RESULTS; i++) next->results[i] = results[i];
}
