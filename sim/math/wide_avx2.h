// The AVX2 and FMA back end of sim/math/wide.h.
#pragma once

#include <immintrin.h>

WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return _mm256_fmadd_ps(a, b, c); }
WIDE_INLINE Wide wide_fnma(Wide a, Wide b, Wide c) { return _mm256_fnmadd_ps(a, b, c); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return _mm256_sqrt_ps(a); }
WIDE_INLINE Wide wide_floor(Wide a) { return _mm256_floor_ps(a); }
WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return (WideMask)_mm256_cmp_ps(a, b, _CMP_LT_OQ); }
WIDE_INLINE WideMask wide_less_equal(Wide a, Wide b) { return (WideMask)_mm256_cmp_ps(a, b, _CMP_LE_OQ); }
WIDE_INLINE WideMask wide_equal(Wide a, Wide b) { return (WideMask)_mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return a < b; }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) { return a == b; }
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) { return _mm256_blendv_ps(no, yes, (Wide)mask); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return _mm256_min_ps(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return _mm256_max_ps(a, b); }
WIDE_INLINE uint32_t wide_mask_bits(WideMask mask) { return (uint32_t)_mm256_movemask_ps((Wide)mask); }
WIDE_INLINE Wide wide_permute(Wide value, WideInt lanes) {
    return _mm256_permutevar8x32_ps(value, (__m256i)lanes);
}

// Eight plain loads: the gather instruction is no faster, and much slower under some microcode.
WIDE_INLINE Wide wide_gather(const float *base, WideInt indices) {
    return (Wide){base[indices[0]], base[indices[1]], base[indices[2]], base[indices[3]],
                  base[indices[4]], base[indices[5]], base[indices[6]], base[indices[7]]};
}

// Transposes the 4 x 4 block in each half.
WIDE_INLINE Wide4 wide_transpose_halves(Wide4 in) {
    Wide low01 = _mm256_unpacklo_ps(in.x, in.y), high01 = _mm256_unpackhi_ps(in.x, in.y);
    Wide low23 = _mm256_unpacklo_ps(in.z, in.w), high23 = _mm256_unpackhi_ps(in.z, in.w);
    return (Wide4){_mm256_shuffle_ps(low01, low23, 0x44), _mm256_shuffle_ps(low01, low23, 0xee),
                   _mm256_shuffle_ps(high01, high23, 0x44), _mm256_shuffle_ps(high01, high23, 0xee)};
}

WIDE_INLINE Wide4 wide_load_rows(float *const rows[LANES], size_t offset) {
    return wide_transpose_halves((Wide4){_mm256_loadu2_m128(rows[4] + offset, rows[0] + offset),
                                         _mm256_loadu2_m128(rows[5] + offset, rows[1] + offset),
                                         _mm256_loadu2_m128(rows[6] + offset, rows[2] + offset),
                                         _mm256_loadu2_m128(rows[7] + offset, rows[3] + offset)});
}

WIDE_INLINE void wide_store_rows(float *const rows[LANES], size_t offset, Wide4 value) {
    Wide4 out = wide_transpose_halves(value);
    _mm256_storeu2_m128(rows[4] + offset, rows[0] + offset, out.x);
    _mm256_storeu2_m128(rows[5] + offset, rows[1] + offset, out.y);
    _mm256_storeu2_m128(rows[6] + offset, rows[2] + offset, out.z);
    _mm256_storeu2_m128(rows[7] + offset, rows[3] + offset, out.w);
}
