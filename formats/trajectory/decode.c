#include "formats/trajectory/decode.h"

#include "formats/trajectory/kernels.h"
#include "formats/trajectory/pack.h"

void strip_unpack(Strip *strip, Wire *wire) {
    static const char SLACK[BITS_SLACK] = {0};
    Wire bits = wire_block(wire);
    strip->bits.count = strip->classes_taken = 0;
    text_add_bytes(&strip->bits, bits.next, wire_left(&bits));
    text_add_bytes(&strip->bits, SLACK, sizeof SLACK);
    strip->reader = (BitReader){(const uint8_t *)strip->bits.items, 0, 8 * wire_left(&bits)};
    if (wire_allocated(wire, !strip->bits.failed)) unpack_bytes(wire, &strip->classes);
}

static uint32_t unfold(uint32_t residual) { return residual >> 1 ^ -(residual & 1); }

static void read_fields(Strip *strip, uint32_t widest, StripScratch *scratch) {
    const uint8_t *classes = (const uint8_t *)strip->classes.items + strip->classes_taken;
    BitReader reader = strip->reader;
    for (uint32_t i = 0, count = strip->count; i < count; i++) {
        uint32_t class = classes[i / 2] >> i % 2 * 4 & ESCAPE_CLASS;
        uint32_t has_top = class != 0 && class != ESCAPE_CLASS;
        uint32_t width = class == ESCAPE_CLASS ? widest : scratch->shifts[i] + class - has_top;
        uint32_t residual = (uint32_t)(bits_get(&reader, width) | (uint64_t)has_top << width);
        scratch->residuals[i] = unfold(residual);
        scratch->lengths[i] = 63 - (uint32_t)__builtin_clzll((uint64_t)residual * 2 + 1);
    }
    strip->reader = reader;
    strip->classes_taken += (strip->count + 1) / 2;
}

// Sets the scratch's residuals, unfolded. False if the slice does not hold them.
static bool get_residuals(Strip *strip, uint32_t *levels, StripScratch *scratch) {
    size_t bytes = strip_padded_count(strip) * sizeof(uint32_t);
    uint32_t widest = (uint32_t)bits_get(&strip->reader, WIDEST_BITS);
    if (!widest) {
        memset(scratch->residuals, 0, bytes);
        return true;
    }
    if (widest > 32 || (strip->count + 1) / 2 > strip->classes.count - strip->classes_taken) return false;
    if (levels)
        WIDE_PICK(strip->isa, kernel_shifts)(levels, scratch, strip->count);
    else
        memset(scratch->shifts, 0, bytes);
    read_fields(strip, widest, scratch);
    if (levels) WIDE_PICK(strip->isa, kernel_learn)(levels, scratch, strip->count);
    return true;
}

// Whether the term needs only what has been decoded by the time of its item.
static bool is_causal(const Strip *strip, uint32_t channel, Term term) {
    const StripLayout *layout = &STRIP_LAYOUTS[strip->kind];
    if (term.source >= layout->source_count || abs(term.offset) > TERM_REACH) return false;
    if (term.age > 0 || term.source < channel) return true;
    if (term.source < layout->channel_count) return term.source == channel && term.offset < 0;
    return channel >= (term.source == CHANNEL_CLOSURE ? CHANNEL_W : CHANNEL_ORIENTATION);
}

static bool get_model(Strip *strip, uint32_t channel) {
    Model model = {.count = (uint32_t)bits_get(&strip->reader, TERM_COUNT_BITS)};
    for (uint32_t i = 0; i < model.count; i++) {
        Term *term = &model.terms[i];
        term->source = (uint8_t)bits_get(&strip->reader, SOURCE_BITS);
        term->age = (uint8_t)bits_get(&strip->reader, AGE_BITS);
        term->offset = (int16_t)((int32_t)bits_get(&strip->reader, OFFSET_BITS) - TERM_REACH);
        term->weight = (int16_t)bits_get(&strip->reader, WEIGHT_BITS);
        if (!is_causal(strip, channel, *term)) return false;
    }
    strip->channels[channel].model = model;
    return true;
}

// The terms on trends that are being decoded must wait for each item; the others are summed first, 8 at a time.
static void add_predictions(const Strip *strip, uint32_t index, StripScratch *scratch) {
    const Channel *channel = &strip->channels[index];
    Model models[2] = {{0}, {0}};
    for (uint32_t t = 0; t < channel->model.count; t++) {
        Term term = channel->model.terms[t];
        Model *model = &models[term.source == index && term.age == 0];
        model->terms[model->count++] = term;
    }
    Plan known = strip_plan(strip, &models[0]), waiting = strip_plan(strip, &models[1]);
    WIDE_PICK(strip->isa, kernel_sum_terms)(&known, strip->count, scratch->words);
    uint32_t *trends = channel->trends[0], weights[MOST_TERMS];
    for (uint32_t t = 0; t < waiting.count; t++) weights[t] = (uint32_t)waiting.terms[t].weight;
    for (uint32_t i = 0, count = strip->count, terms = waiting.count; i < count; i++) {
        uint32_t sum = scratch->words[i];
        for (uint32_t t = terms; t-- > 0;) sum += waiting.trends[t][i] * weights[t];
        trends[i] = scratch->residuals[i] + (uint32_t)((int32_t)sum >> WEIGHT_SHIFT);
    }
}

static bool get_words(Strip *strip, uint32_t index, StripScratch *scratch) {
    Channel *channel = &strip->channels[index];
    strip_begin_channel(strip, index);
    if (strip_is_warming_up(strip, index)) {
        if (!get_residuals(strip, NULL, scratch)) return false;
        for (uint32_t i = 0, trend = 0; i < strip->count; i++)
            channel->trends[0][i] = trend += scratch->residuals[i];
    } else {
        if (bits_get(&strip->reader, 1) && !get_model(strip, index)) return false;
        if (!get_residuals(strip, channel->levels, scratch)) return false;
        add_predictions(strip, index, scratch);
    }
    WIDE_PICK(strip->isa, kernel_words_from_trends)(channel, strip_carries_change(strip, index), strip->count);
    return true;
}

static double value_of(const Channel *channel, uint32_t i, Form form, double quantum) {
    if (form == FORM_INTEGER) return (int32_t)channel->words[i] * quantum;
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } word = {channel->words[i]};
    if (form == FORM_FLOAT) return (double)word.as_float;
    word.bits |= (uint64_t)channel->high_words[i] << 32;
    return form == FORM_DOUBLE ? word.as_double : (double)(int64_t)word.bits * quantum;
}

static void scatter(const Strip *strip, uint32_t index, Form form, void *items) {
    const StripLayout *layout = &STRIP_LAYOUTS[strip->kind];
    char *field = (char *)items + strip->first * layout->item_size + layout->channels[index].offset;
    FieldType type = layout->channels[index].type;
    double quantum = strip_quantum(strip, index);
    for (uint32_t i = 0, count = strip->count; i < count; i++, field += layout->item_size) {
        double value = value_of(&strip->channels[index], i, form, quantum);
        if (type == FIELD_DOUBLE)
            *(double *)field = value;
        else if (type == FIELD_FLOAT)
            *(float *)field = (float)value;
        else
            *(bool *)field = value != 0;
    }
}

void strip_decode(Strip *strip, uint32_t age, void *items, StripScratch *scratch, Wire *status) {
    if (!wire_allocated(status, strip_begin_frame(strip, age, scratch))) return;
    for (uint32_t index = 0; index < STRIP_LAYOUTS[strip->kind].channel_count; index++) {
        Channel *channel = &strip->channels[index];
        Form form = (Form)bits_get(&strip->reader, FORM_BITS);
        if (!wire_require(status, get_words(strip, index, scratch))) return;
        if (form_has_high_words(form)) {
            if (!wire_allocated(status, strip_need_high_words(strip, channel)) ||
                !wire_require(status, get_residuals(strip, NULL, scratch)))
                return;
            for (uint32_t i = 0; i < strip->count; i++) channel->high_words[i] += scratch->residuals[i];
        }
        if (!wire_require(status, strip->reader.position <= strip->reader.limit)) return;
        scatter(strip, index, form, items);
    }
}
