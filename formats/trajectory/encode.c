#include "formats/trajectory/encode.h"

#include "formats/trajectory/fit.h"
#include "formats/trajectory/kernels.h"

// More than a channel's form, model and widths can take.
enum { CHANNEL_HEAD_BYTES = 256 };

static void gather_fields(const Strip *strip, uint32_t channel, const void *items, double *values) {
    const StripLayout *layout = &STRIP_LAYOUTS[strip->kind];
    size_t size = layout->item_size;
    const char *field = (const char *)items + strip->first * size + layout->channels[channel].offset;
    FieldType type = layout->channels[channel].type;
    uint32_t count = strip->count;
    if (type == FIELD_DOUBLE)
        for (uint32_t i = 0; i < count; i++) values[i] = *(const double *)(field + i * size);
    else if (type == FIELD_FLOAT)
        for (uint32_t i = 0; i < count; i++) values[i] = (double)*(const float *)(field + i * size);
    else
        for (uint32_t i = 0; i < count; i++) values[i] = *(const bool *)(field + i * size);
}

static uint32_t cloth_of_point(const TrajectoryHeader *header, uint32_t point) {
    uint32_t low = 0, high = (uint32_t)header->scene.cloths.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(header->first_point[middle] <= point ? &low : &high) = middle;
    }
    return low;
}

static void gather_points(const Strip *strip, uint32_t axis, const Frame *frame, const TrajectoryHeader *header,
                          double *values) {
    for (uint32_t done = 0, index = cloth_of_point(header, strip->first); done < strip->count; index++) {
        const ClothState *cloth = &frame->cloths[index];
        const float *coordinates[] = {cloth->x, cloth->y, cloth->z};
        const double origin[] = {cloth->origin.x, cloth->origin.y, cloth->origin.z};
        uint32_t point = strip->first + done, count = header->first_point[index + 1] - point;
        if (count > strip->count - done) count = strip->count - done;
        WIDE_PICK(strip->isa, kernel_widen)
        (coordinates[axis] + (point - header->first_point[index]), origin[axis], count, values + done);
        done += count;
    }
}

// Writes the scratch's residuals: adaptively with `levels`, and otherwise with no shifts.
static void put_residuals(Strip *strip, uint32_t widest, uint32_t *levels, StripScratch *scratch) {
    bits_put(&strip->writer, widest, WIDEST_BITS);
    if (!widest) return;
    if (levels)
        WIDE_PICK(strip->isa, kernel_shifts)(levels, scratch, strip->count);
    else
        memset(scratch->shifts, 0, strip_padded_count(strip) * sizeof *scratch->shifts);
    uint8_t *classes = (uint8_t *)strip->classes.items + strip->classes.count;
    WIDE_PICK(strip->isa, kernel_write)(scratch, widest, strip->count, classes, &strip->writer);
    strip->classes.count += (strip->count + 1) / 2;
    if (levels) WIDE_PICK(strip->isa, kernel_learn)(levels, scratch, strip->count);
}

static void put_differences(Strip *strip, const uint32_t *values, const uint32_t *others,
                            StripScratch *scratch) {
    uint32_t widest =
        WIDE_PICK(strip->isa, kernel_residuals)(values, others, 0, strip->count, scratch->residuals);
    put_residuals(strip, widest, NULL, scratch);
}

static void put_model(BitWriter *writer, const Model *model) {
    bits_put(writer, model->count, TERM_COUNT_BITS);
    for (uint32_t i = 0; i < model->count; i++) {
        Term term = model->terms[i];
        bits_put(writer, term.source, SOURCE_BITS);
        bits_put(writer, term.age, AGE_BITS);
        bits_put(writer, (uint16_t)(term.offset + TERM_REACH), OFFSET_BITS);
        bits_put(writer, (uint16_t)term.weight, WEIGHT_BITS);
    }
}

// Sets the scratch's residuals, and returns the length of the widest.
static uint32_t predict(const Strip *strip, const Channel *channel, StripScratch *scratch) {
    Plan plan = strip_plan(strip, &channel->model);
    WIDE_PICK(strip->isa, kernel_sum_terms)(&plan, strip->count, scratch->residuals);
    return WIDE_PICK(strip->isa, kernel_residuals)(channel->trends[0], scratch->residuals, WEIGHT_SHIFT,
                                                   strip->count, scratch->residuals);
}

static void put_predicted(Strip *strip, uint32_t index, StripScratch *scratch) {
    Channel *channel = &strip->channels[index];
    uint32_t widest = predict(strip, channel, scratch);
    uint32_t rounds = widest ? fit_rounds_due(strip, index) : 0;
    for (uint32_t round = 0; round < rounds; round++) {
        channel->model = fit_model(strip, index, scratch->residuals);
        widest = predict(strip, channel, scratch);
    }
    bits_put(&strip->writer, rounds > 0, 1);
    if (rounds) put_model(&strip->writer, &channel->model);
    put_residuals(strip, widest, channel->levels, scratch);
}

// Codes the scratch's values.
static bool encode_channel(Strip *strip, uint32_t index, StripScratch *scratch) {
    Channel *channel = &strip->channels[index];
    size_t padded = strip_padded_count(strip);
    Form form = WIDE_PICK(strip->isa, kernel_round)(scratch, strip_quantum(strip, index), strip->count);
    if (form_has_high_words(form) && !strip_need_high_words(strip, channel)) return false;
    strip->writer.next = (uint8_t *)text_room(&strip->bits, CHANNEL_HEAD_BYTES + 2 * padded * sizeof(uint32_t));
    if (!strip->writer.next || !text_room(&strip->classes, padded)) return false;

    bits_put(&strip->writer, form, FORM_BITS);
    strip_begin_channel(strip, index);
    WIDE_PICK(strip->isa, kernel_trends_from_words)
    (channel, scratch->words, strip_carries_change(strip, index), strip->count);
    if (strip_is_warming_up(strip, index))
        put_differences(strip, channel->trends[0], channel->trends[0] - 1, scratch);
    else
        put_predicted(strip, index, scratch);
    if (form_has_high_words(form)) {
        put_differences(strip, scratch->high_words, channel->high_words, scratch);
        memcpy(channel->high_words, scratch->high_words, padded * sizeof(uint32_t));
    }
    strip->bits.count = (size_t)((char *)strip->writer.next - strip->bits.items);
    return true;
}

void strip_encode(Strip *strip, uint32_t age, const Frame *frame, const TrajectoryHeader *header,
                  StripScratch *scratch) {
    bool sound = strip_begin_frame(strip, age, scratch);
    for (uint32_t index = 0; sound && index < STRIP_LAYOUTS[strip->kind].channel_count; index++) {
        scratch->coming = &strip->channels[(index + 1) % STRIP_LAYOUTS[strip->kind].channel_count];
        if (strip->kind == STRIP_POINTS)
            gather_points(strip, index, frame, header, scratch->values);
        else
            gather_fields(strip, index,
                          strip->kind == STRIP_BODIES ? (const void *)frame->bodies : frame->joints,
                          scratch->values);
        sound = encode_channel(strip, index, scratch);
    }
    if (!sound) strip->bits.failed = true;
}

void strip_pack(Strip *strip, Packer *packer, Text *out) {
    size_t mark = wire_begin_block(out);
    text_add_bytes(out, strip->bits.items, strip->bits.count);
    if (strip->writer.count) text_add_char(out, (char)strip->writer.pending);
    wire_end(out, mark);
    pack_bytes(packer, PACK_NOISE, &strip->classes, out);
    strip->writer = (BitWriter){0};
    strip->bits.count = strip->classes.count = 0;
}
