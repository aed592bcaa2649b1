#include "formats/trajectory/kernels.h"

#include "sim/math/wide.h"

typedef uint32_t Words __attribute__((vector_size(32), aligned(4), may_alias));
typedef double Doubles __attribute__((vector_size(32), aligned(8), may_alias));
typedef uint64_t Longs __attribute__((vector_size(32), aligned(8), may_alias));
typedef float HalfFloats __attribute__((vector_size(16), aligned(4), may_alias));

#define AT(array, i) (*(Words *)((array) + (i)))
#define READ(array, i) (*(const Words *)((array) + (i)))

enum { HALF = LANES / 2, FLOAT_MANTISSA_BITS = 23, FLOAT_BIAS = 127 };

// Adding this leaves a double's nearest integer in its low bits, as long as that is below 2^51.
#define ROUNDER 0x1.8p52
#define ROUNDER_BITS 0x4338000000000000U

WIDE_INLINE WideBits shift_signed(WideBits a, uint32_t shift) {
    return (WideBits)((WideInt)a >> (int32_t)shift);
}
WIDE_INLINE WideInt at_least_zero(WideInt a) { return a & ~(a >> 31); }
WIDE_INLINE WideBits choose(WideMask mask, WideBits yes, WideBits no) {
    return ((WideBits)mask & yes) | (~(WideBits)mask & no);
}
WIDE_INLINE WideBits lanes_in_use(uint32_t first, uint32_t count) {
    return (WideBits)((WIDE_LANE_NUMBERS - (int32_t)(count - first)) >> 31);
}

WIDE_INLINE uint32_t any_bits(WideBits a) { return a[0] | a[1] | a[2] | a[3] | a[4] | a[5] | a[6] | a[7]; }

// A float's exponent tells it. Clearing the bit below the top one stops the conversion from rounding up.
WIDE_INLINE WideInt bit_length(WideBits a) {
    WideInt exponent = (WideInt)wide_from_int((WideInt)(a & ~(a >> 1) & INT32_MAX)) >> FLOAT_MANTISSA_BITS;
    return (WideInt)choose((WideInt)a >> 31, (WideBits)wide_int_splat(32),
                           (WideBits)at_least_zero(exponent - (FLOAT_BIAS - 1)));
}

void WIDE(kernel_widen)(const float *floats, double origin, uint32_t count, double *values) {
    uint32_t i = 0;
    for (; i + HALF <= count; i += HALF) {
        Doubles widened = {(double)floats[i], (double)floats[i + 1], (double)floats[i + 2],
                           (double)floats[i + 3]};
        *(Doubles *)(values + i) = widened + origin;
    }
    for (; i < count; i++) values[i] = (double)floats[i] + origin;
}

WIDE_INLINE void split(Longs first, Longs second, StripScratch *scratch, uint32_t i) {
    AT(scratch->words, i) = __builtin_shufflevector((Words)first, (Words)second, 0, 2, 4, 6, 8, 10, 12, 14);
    AT(scratch->high_words, i) =
        __builtin_shufflevector((Words)first, (Words)second, 1, 3, 5, 7, 9, 11, 13, 15);
}

static Form keep_every_bit(StripScratch *scratch, uint32_t count) {
    Longs lost = {0};
    for (uint32_t i = 0; i < count; i += HALF) {
        Doubles values = *(const Doubles *)(scratch->values + i);
        HalfFloats floats = __builtin_convertvector(values, HalfFloats);
        lost |= (Longs) __builtin_convertvector(floats, Doubles) ^ (Longs)values;
        *(HalfFloats *)(scratch->words + i) = floats;
    }
    if (!any_bits((WideBits)lost)) return FORM_FLOAT;
    for (uint32_t i = 0; i < count; i += LANES)
        split(*(const Longs *)(scratch->values + i), *(const Longs *)(scratch->values + i + HALF), scratch, i);
    return FORM_DOUBLE;
}

Form WIDE(kernel_round)(StripScratch *scratch, double quantum, uint32_t count) {
    const uint64_t short_half = (uint64_t)1 << 31, long_half = (uint64_t)1 << 50;
    for (; count % LANES; count++) scratch->values[count] = 0;
    if (quantum == 0) return keep_every_bit(scratch, count);
    double scale = 1 / quantum;
    Longs beyond_short = {0}, beyond_long = {0};
    for (uint32_t i = 0; i < count; i += LANES) {
        Longs first = (Longs)(*(const Doubles *)(scratch->values + i) * scale + ROUNDER) - ROUNDER_BITS;
        Longs second = (Longs)(*(const Doubles *)(scratch->values + i + HALF) * scale + ROUNDER) - ROUNDER_BITS;
        beyond_short |= (first + short_half) | (second + short_half);
        beyond_long |= (first + long_half) | (second + long_half);
        split(first, second, scratch, i);
    }
    if (any_bits((WideBits)(beyond_long / (2 * long_half)))) return keep_every_bit(scratch, count);
    return any_bits((WideBits)(beyond_short / (2 * short_half))) ? FORM_LONG_INTEGER : FORM_INTEGER;
}

void WIDE(kernel_trends_from_words)(Channel *channel, const uint32_t *words, bool carries, uint32_t count) {
    uint32_t *last = channel->words, *changes = channel->changes, *trends = channel->trends[0];
    uint32_t carried = carries ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < count; i += LANES) {
        WideBits change = READ(words, i) - AT(last, i);
        AT(trends, i) = change - (AT(changes, i) & carried);
        AT(changes, i) = change;
        AT(last, i) = READ(words, i);
    }
}

void WIDE(kernel_words_from_trends)(Channel *channel, bool carries, uint32_t count) {
    uint32_t *words = channel->words, *changes = channel->changes, *trends = channel->trends[0];
    uint32_t carried = carries ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < count; i += LANES) {
        AT(changes, i) = AT(trends, i) + (AT(changes, i) & carried);
        AT(words, i) += AT(changes, i);
    }
}

void WIDE(kernel_turns)(Channel *channels, uint32_t shift, uint32_t count) {
    const Channel *spin = channels + CHANNEL_SPIN, *orientation = channels + CHANNEL_ORIENTATION;
    Channel *turn = channels + CHANNEL_TURN;
    for (uint32_t i = 0; i < count; i += LANES) {
        WideBits a = READ(spin[0].trends[0], i), b = READ(spin[1].trends[0], i), c = READ(spin[2].trends[0], i);
        WideBits x = shift_signed(READ(orientation[0].words, i), shift),
                 y = shift_signed(READ(orientation[1].words, i), shift);
        WideBits z = shift_signed(READ(orientation[2].words, i), shift),
                 w = shift_signed(READ(orientation[3].words, i), shift);
        AT(turn[0].trends[0], i) = shift_signed(a * w + b * z - c * y, TURN_SHIFT);
        AT(turn[1].trends[0], i) = shift_signed(b * w + c * x - a * z, TURN_SHIFT);
        AT(turn[2].trends[0], i) = shift_signed(c * w + a * y - b * x, TURN_SHIFT);
        AT(turn[3].trends[0], i) = shift_signed(-(a * x + b * y + c * z), TURN_SHIFT);
    }
}

void WIDE(kernel_closure)(Channel *channels, float one, uint32_t count) {
    const Channel *w = channels + CHANNEL_W;
    for (uint32_t i = 0; i < count; i += LANES) {
        Wide rest = wide_splat(one * one);
        WideBits changes = {0}, coasting = READ(w->words, i) + READ(w->changes, i);
        for (const Channel *axis = channels + CHANNEL_ORIENTATION; axis < w; axis++) {
            Wide value = wide_from_int((WideInt)READ(axis->words, i));
            rest -= value * value;
            changes |= READ(axis->changes, i);
        }
        WideBits size = (WideBits)wide_to_int(wide_sqrt(wide_max(rest, WIDE_ZERO)) + 0.5F);
        WideBits closure = choose((WideInt)coasting >> 31, -size, size) - coasting;
        // Rounding would otherwise give a body at rest a trend.
        AT(channels[CHANNEL_CLOSURE].trends[0], i) =
            closure & ~(WideBits)wide_int_equal((WideInt)changes, wide_int_splat(0));
    }
}

// Four groups at a time share the cost of fetching each term.
void WIDE(kernel_sum_terms)(const Plan *plan, uint32_t count, uint32_t *sums) {
    const WideBits half = (WideBits)wide_int_splat(1 << (WEIGHT_SHIFT - 1));
    WideBits weights[MOST_TERMS];
    uint32_t terms = plan->count, i = 0;
    for (uint32_t t = 0; t < terms; t++) weights[t] = (WideBits)wide_int_splat(plan->terms[t].weight);
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        WideBits a = half, b = half, c = half, d = half;
        for (uint32_t t = 0; t < terms; t++) {
            const uint32_t *trends = plan->trends[t] + i;
            a += READ(trends, 0) * weights[t];
            b += READ(trends, LANES) * weights[t];
            c += READ(trends, 2 * LANES) * weights[t];
            d += READ(trends, 3 * LANES) * weights[t];
        }
        AT(sums + i, 0) = a;
        AT(sums + i, LANES) = b;
        AT(sums + i, 2 * LANES) = c;
        AT(sums + i, 3 * LANES) = d;
    }
    for (; i < count; i += LANES) {
        WideBits sum = half;
        for (uint32_t t = 0; t < terms; t++) sum += READ(plan->trends[t], i) * weights[t];
        AT(sums, i) = sum;
    }
}

uint32_t WIDE(kernel_residuals)(const uint32_t *values, const uint32_t *expected, uint32_t shift,
                                uint32_t count, uint32_t *residuals) {
    WideBits all = {0};
    for (uint32_t i = 0; i < count; i += LANES) {
        WideBits difference =
            (READ(values, i) - shift_signed(READ(expected, i), shift)) & lanes_in_use(i, count);
        AT(residuals, i) = difference << 1 ^ shift_signed(difference, 31);
        all |= AT(residuals, i);
    }
    return any_bits(all) ? 32 - (uint32_t)__builtin_clz(any_bits(all)) : 0;
}

void WIDE(kernel_shifts)(const uint32_t *levels, StripScratch *scratch, uint32_t count) {
    // Classes then tell the two bits below the expected length, which is where a wrong guess costs most.
    enum { MARGIN = 2 << LEVEL_SHIFT, LARGEST_SHIFT = 31 };
    for (uint32_t i = 0; i < count; i += LANES) {
        WideInt expected = (WideInt)(READ(levels, i) + AT(scratch->surprises, i));
        AT(scratch->shifts, i) = (WideBits)(at_least_zero(expected - MARGIN) >> LEVEL_SHIFT) & LARGEST_SHIFT &
                                 lanes_in_use(i, count);
    }
}

void WIDE(kernel_learn)(uint32_t *levels, StripScratch *scratch, uint32_t count) {
    for (uint32_t i = 0; i < count; i += LANES) {
        WideBits excess = (AT(scratch->lengths, i) << LEVEL_SHIFT) - AT(levels, i);
        AT(levels, i) += shift_signed(excess, 2);
        AT(scratch->surprises, i) += shift_signed(excess - AT(scratch->surprises, i), 2);
    }
}

WIDE_INLINE uint32_t join_classes(WideBits classes) {
    WideBits placed = classes << (WideBits)(WIDE_LANE_NUMBERS * 4);
    placed |= __builtin_shufflevector(placed, placed, 4, 5, 6, 7, 0, 1, 2, 3);
    placed |= __builtin_shufflevector(placed, placed, 2, 3, 0, 1, 6, 7, 4, 5);
    return placed[0] | placed[1];
}

// Neighbouring fields are joined in their lanes first, as far as they fit, as the writer takes one at a time.
WIDE_INLINE void put_fields(BitWriter *writer, WideBits fields, WideBits widths) {
    enum { LONGEST_FIELD = 56 };
    Longs low_widths = (Longs)widths & UINT32_MAX, pair_widths = low_widths + ((Longs)widths >> 32);
    Longs pairs = ((Longs)fields & UINT32_MAX) | ((Longs)fields >> 32) << low_widths;
    uint64_t first = pair_widths[0] + pair_widths[1], second = pair_widths[2] + pair_widths[3];
    if (first <= LONGEST_FIELD && second <= LONGEST_FIELD) {
        Longs fours = pairs | __builtin_shufflevector(pairs, pairs, 1, 1, 3, 3) << pair_widths % 64;
        bits_put(writer, fours[0], (uint32_t)first);
        bits_put(writer, fours[2], (uint32_t)second);
    } else {
        for (int lane = 0; lane < LANES; lane++) bits_put(writer, fields[lane], widths[lane]);
    }
}

void WIDE(kernel_write)(StripScratch *scratch, uint32_t widest, uint32_t count, uint8_t *classes,
                        BitWriter *writer) {
    BitWriter local = *writer;
    const Channel *coming = scratch->coming;
    _Static_assert(AGES == 4, "the halves of a cache line share its arrays out");
    const uint32_t *const arrays[2][AGES] = {
        {coming->words, coming->changes, coming->levels, coming->levels},
        {coming->trends[0], coming->trends[1], coming->trends[2], coming->trends[3]}};
    for (uint32_t i = 0; i < count; i += LANES) {
#pragma GCC unroll 4
        for (int k = 0; k < AGES; k++) __builtin_prefetch(arrays[i / LANES % 2][k] + i, 0, 2);
        WideBits residuals = AT(scratch->residuals, i);
        WideInt lengths = bit_length(residuals), shifts = (WideInt)AT(scratch->shifts, i);
        WideInt classes_here = at_least_zero(lengths - shifts);
        // The class implies the top bit.
        WideBits widths = (WideBits)(shifts + at_least_zero(classes_here - 1));
        WideBits fields = residuals & ~((WideBits)wide_int_splat(-1) << widths);
        WideMask escapes = (ESCAPE_CLASS - 1 - classes_here) >> 31;
        uint32_t joined = join_classes((WideBits)(classes_here | escapes) & ESCAPE_CLASS);
        memcpy(classes + i / 2, &joined, sizeof joined);
        put_fields(&local, choose(escapes, residuals, fields),
                   choose(escapes, (WideBits)wide_int_splat((int32_t)widest), widths));
        AT(scratch->lengths, i) = (WideBits)lengths;
    }
    *writer = local;
}

// The cost of a residual grows with its logarithm, so each item counts in inverse proportion to its usual size.
WIDE_INLINE Wide importance(const Channel *channel, const uint32_t *residuals, uint32_t i, uint32_t count) {
    Wide usual =
        (Wide)((READ(channel->levels, i) + (FLOAT_BIAS << LEVEL_SHIFT)) << (FLOAT_MANTISSA_BITS - LEVEL_SHIFT));
    Wide present = wide_from_int((WideInt)(READ(residuals, i) >> 1));
    return wide_keep((WideMask)lanes_in_use(i, count), 1.0F / (0.25F * usual + present + 1.0F));
}

void WIDE(kernel_products)(const Plan *plan, const Channel *channel, const uint32_t *residuals, uint32_t count,
                           Products *products) {
    enum { SAMPLES = 48 };
    Wide columns[MOST_TERMS + 1][SAMPLES];
    uint32_t groups = (count + LANES - 1) / LANES, samples = groups < SAMPLES ? groups : SAMPLES;
    for (uint32_t s = 0; s < samples; s++) {
        uint32_t i = (2 * s + 1) * groups / (2 * samples) * LANES;
        Wide scale = importance(channel, residuals, i, count);
        for (uint32_t t = 0; t < plan->count; t++)
            columns[t][s] = wide_from_int((WideInt)READ(plan->trends[t], i)) * scale;
        columns[plan->count][s] = wide_from_int((WideInt)READ(channel->trends[0], i)) * scale;
    }
    for (uint32_t row = 0; row <= plan->count; row++)
        for (uint32_t column = 0; column <= row; column++) {
            Wide sum = WIDE_ZERO;
            for (uint32_t s = 0; s < samples; s++) sum += columns[row][s] * columns[column][s];
            products->of[row][column] = wide_sum(sum);
        }
}
