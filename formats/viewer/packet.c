#include "formats/viewer/packet.h"

#include <math.h>
#include <zlib.h>

// A prediction's error can be four times this, and doubled for its sign it still fits 53 bits.
#define LARGEST_NUMBER 0x1p49
// Higher levels take three times as long and save a few per cent.
enum { DEFLATE_LEVEL = 2 };
enum { BITS_PER_BYTE = 7, MORE = 1 << BITS_PER_BYTE };

int64_t packet_round(double value, double quantum) {
    double count = value / quantum;
    if (fabs(count) <= LARGEST_NUMBER) return (int64_t)(count + (count < 0 ? -0.5 : 0.5));
    return isnan(count) ? 0 : (int64_t)copysign(LARGEST_NUMBER, count);
}

void packet_add(Text *packet, int64_t number) {
    uint64_t bits = number < 0 ? 2 * (uint64_t)-number - 1 : 2 * (uint64_t)number;
    for (; bits >= MORE; bits >>= BITS_PER_BYTE) text_add_char(packet, (char)(bits % MORE + MORE));
    text_add_char(packet, (char)bits);
}

void packet_add_base64(Text *page, const uint8_t *bytes, size_t size) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | bytes[i];
        for (held += 8; held >= 6; held -= 6) text_add_char(page, DIGITS[bits >> (held - 6) & 63]);
    }
    if (held) text_add_char(page, DIGITS[bits << (6 - held) & 63]);
    text_add(page, held == 2 ? "==" : held == 4 ? "=" : "");
}

void packet_send(Text *packet, Text *page) {
    uLongf size = compressBound(packet->count);
    uint8_t *bytes = packet->failed ? NULL : malloc(size);
    if (bytes && compress2(bytes, &size, (const Bytef *)packet->items, packet->count, DEFLATE_LEVEL) == Z_OK)
        packet_add_base64(page, bytes, size);
    else
        page->failed = true;
    free(bytes);
    packet->count = 0;
}

void packet_add_json_number(Text *page, double value, int decimals) {
    text_add_number(page, isfinite(value) ? value : 0, decimals);
}

void packet_add_json_list(Text *page, const double *values, size_t count, int decimals) {
    text_add_char(page, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) text_add_char(page, ',');
        packet_add_json_number(page, values[i], decimals);
    }
    text_add_char(page, ']');
}
