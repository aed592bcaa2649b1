// The NEON back end of sim/math/wide.h: each operation on two halves of four lanes.
#pragma once

#include <arm_neon.h>

// With __builtin_shufflevector instead, gcc 12 makes twice the code, and crashes on some kernels.
typedef union NeonHalves {
    Wide whole;
    float32x4_t half[2];
} NeonHalves;

#define NEON_LOW(a) ((NeonHalves){.whole = (Wide)(a)}.half[0])
#define NEON_HIGH(a) ((NeonHalves){.whole = (Wide)(a)}.half[1])
#define NEON_JOIN(low, high) ((NeonHalves){.half = {(float32x4_t)(low), (float32x4_t)(high)}}.whole)
#define NEON_UNARY(operation, a) NEON_JOIN(operation(NEON_LOW(a)), operation(NEON_HIGH(a)))
#define NEON_BINARY(operation, a, b)                                                                           \
    NEON_JOIN(operation(NEON_LOW(a), NEON_LOW(b)), operation(NEON_HIGH(a), NEON_HIGH(b)))
#define NEON_TERNARY(operation, a, b, c)                                                                       \
    NEON_JOIN(operation(NEON_LOW(a), NEON_LOW(b), NEON_LOW(c)),                                                \
              operation(NEON_HIGH(a), NEON_HIGH(b), NEON_HIGH(c)))
#define NEON_INT_LESS(a, b) vcltq_s32((int32x4_t)(a), (int32x4_t)(b))
#define NEON_INT_EQUAL(a, b) vceqq_s32((int32x4_t)(a), (int32x4_t)(b))
#define NEON_SELECT(mask, yes, no) vbslq_f32((uint32x4_t)(mask), yes, no)

WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return NEON_TERNARY(vfmaq_f32, c, a, b); }
WIDE_INLINE Wide wide_fnma(Wide a, Wide b, Wide c) { return NEON_TERNARY(vfmsq_f32, c, a, b); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return NEON_UNARY(vsqrtq_f32, a); }
WIDE_INLINE Wide wide_floor(Wide a) { return NEON_UNARY(vrndmq_f32, a); }
WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return (WideMask)NEON_BINARY(vcltq_f32, a, b); }
WIDE_INLINE WideMask wide_less_equal(Wide a, Wide b) { return (WideMask)NEON_BINARY(vcleq_f32, a, b); }
WIDE_INLINE WideMask wide_equal(Wide a, Wide b) { return (WideMask)NEON_BINARY(vceqq_f32, a, b); }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return (WideMask)NEON_BINARY(NEON_INT_LESS, a, b); }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) {
    return (WideMask)NEON_BINARY(NEON_INT_EQUAL, a, b);
}
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) {
    return NEON_TERNARY(NEON_SELECT, mask, yes, no);
}

// NEON's own minimum and maximum order signed zeros and keep NaNs; x86's do neither.
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return wide_select(wide_less(a, b), a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return wide_select(wide_less(b, a), a, b); }

WIDE_INLINE uint32_t wide_mask_bits(WideMask mask) {
    WideInt bits = mask & (WideInt){1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u32(vorrq_u32((uint32x4_t)NEON_LOW(bits), (uint32x4_t)NEON_HIGH(bits)));
}

WIDE_INLINE Wide wide_permute(Wide value, WideInt lanes) {
    uint8x16x2_t table = {{(uint8x16_t)NEON_LOW(value), (uint8x16_t)NEON_HIGH(value)}};
    WideInt bytes = (lanes & 7) * 0x04040404 + 0x03020100;
    return NEON_JOIN(vqtbl2q_u8(table, (uint8x16_t)NEON_LOW(bytes)),
                     vqtbl2q_u8(table, (uint8x16_t)NEON_HIGH(bytes)));
}

WIDE_INLINE Wide wide_gather(const float *base, WideInt indices) {
    return (Wide){base[indices[0]], base[indices[1]], base[indices[2]], base[indices[3]],
                  base[indices[4]], base[indices[5]], base[indices[6]], base[indices[7]]};
}

WIDE_INLINE float32x4x4_t neon_transpose(float32x4_t a, float32x4_t b, float32x4_t c, float32x4_t d) {
    float32x4x2_t ac = vzipq_f32(a, c), bd = vzipq_f32(b, d);
    float32x4x2_t low = vzipq_f32(ac.val[0], bd.val[0]), high = vzipq_f32(ac.val[1], bd.val[1]);
    return (float32x4x4_t){{low.val[0], low.val[1], high.val[0], high.val[1]}};
}

WIDE_INLINE float32x4x4_t neon_load_rows(float *const rows[4], size_t offset) {
    return neon_transpose(vld1q_f32(rows[0] + offset), vld1q_f32(rows[1] + offset), vld1q_f32(rows[2] + offset),
                          vld1q_f32(rows[3] + offset));
}

WIDE_INLINE Wide4 wide_load_rows(float *const rows[LANES], size_t offset) {
    float32x4x4_t low = neon_load_rows(rows, offset), high = neon_load_rows(rows + 4, offset);
    return (Wide4){NEON_JOIN(low.val[0], high.val[0]), NEON_JOIN(low.val[1], high.val[1]),
                   NEON_JOIN(low.val[2], high.val[2]), NEON_JOIN(low.val[3], high.val[3])};
}

WIDE_INLINE void wide_store_rows(float *const rows[LANES], size_t offset, Wide4 value) {
    float32x4x4_t low =
        neon_transpose(NEON_LOW(value.x), NEON_LOW(value.y), NEON_LOW(value.z), NEON_LOW(value.w));
    float32x4x4_t high =
        neon_transpose(NEON_HIGH(value.x), NEON_HIGH(value.y), NEON_HIGH(value.z), NEON_HIGH(value.w));
    for (int i = 0; i < 4; i++) {
        vst1q_f32(rows[i] + offset, low.val[i]);
        vst1q_f32(rows[i + 4] + offset, high.val[i]);
    }
}
