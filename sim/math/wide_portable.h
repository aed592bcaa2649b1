// The portable back end of sim/math/wide.h. It is there to be right on old processors, so its loops are calls:
// inlined into every kernel they would multiply the build time.
#pragma once

#include <math.h>

#define PORTABLE_CALL static __attribute__((noinline, unused))
#define PORTABLE_EACH_LANE(Result, expression)                                                                 \
    Result result = {0};                                                                                       \
    for (int i = 0; i < LANES; i++) result[i] = (expression);                                                  \
    return result

PORTABLE_CALL Wide wide_fma(Wide a, Wide b, Wide c) { PORTABLE_EACH_LANE(Wide, fmaf(a[i], b[i], c[i])); }
PORTABLE_CALL Wide wide_fnma(Wide a, Wide b, Wide c) { PORTABLE_EACH_LANE(Wide, fmaf(-a[i], b[i], c[i])); }
PORTABLE_CALL Wide wide_sqrt(Wide a) { PORTABLE_EACH_LANE(Wide, sqrtf(a[i])); }
PORTABLE_CALL Wide wide_floor(Wide a) { PORTABLE_EACH_LANE(Wide, floorf(a[i])); }
PORTABLE_CALL WideMask wide_less(Wide a, Wide b) { return a < b; }
PORTABLE_CALL WideMask wide_less_equal(Wide a, Wide b) { return a <= b; }
PORTABLE_CALL WideMask wide_equal(Wide a, Wide b) { return a == b; }
PORTABLE_CALL WideMask wide_int_less(WideInt a, WideInt b) { return a < b; }
PORTABLE_CALL WideMask wide_int_equal(WideInt a, WideInt b) { return a == b; }
PORTABLE_CALL Wide wide_select(WideMask mask, Wide yes, Wide no) {
    return (Wide)((mask & (WideInt)yes) | (~mask & (WideInt)no));
}
PORTABLE_CALL Wide wide_min(Wide a, Wide b) { PORTABLE_EACH_LANE(Wide, a[i] < b[i] ? a[i] : b[i]); }
PORTABLE_CALL Wide wide_max(Wide a, Wide b) { PORTABLE_EACH_LANE(Wide, a[i] > b[i] ? a[i] : b[i]); }
PORTABLE_CALL Wide wide_permute(Wide value, WideInt lanes) { PORTABLE_EACH_LANE(Wide, value[lanes[i] & 7]); }
PORTABLE_CALL Wide wide_gather(const float *base, WideInt indices) {
    PORTABLE_EACH_LANE(Wide, base[indices[i]]);
}

PORTABLE_CALL uint32_t wide_mask_bits(WideMask mask) {
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++) bits |= (uint32_t)(mask[i] < 0) << i;
    return bits;
}

PORTABLE_CALL Wide4 wide_load_rows(float *const rows[LANES], size_t offset) {
    Wide4 value = {0};
    for (int i = 0; i < LANES; i++) {
        float row[4];
        memcpy(row, rows[i] + offset, sizeof row);
        value.x[i] = row[0];
        value.y[i] = row[1];
        value.z[i] = row[2];
        value.w[i] = row[3];
    }
    return value;
}

PORTABLE_CALL void wide_store_rows(float *const rows[LANES], size_t offset, Wide4 value) {
    for (int i = 0; i < LANES; i++) {
        float row[4] = {value.x[i], value.y[i], value.z[i], value.w[i]};
        memcpy(rows[i] + offset, row, sizeof row);
    }
}
