// Tells how a text file is encoded, and turns it into UTF-8.
#include "formats/asset/bytes.h"

#include <string.h>

enum { LONGEST_PER_UNIT = 3 }; // bytes of UTF-8 for one byte of Windows-1252, or two of UTF-16

static char *put_utf8(char *to, uint32_t code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0) *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

static bool is_utf8(const Bytes *bytes) {
    const unsigned char *text = (const unsigned char *)bytes->data;
    for (size_t i = 0; i < bytes->size;) {
        unsigned lead = text[i++];
        if (lead < 0x80) continue;
        if (lead < 0xc2 || lead > 0xf4) return false;
        for (int more = 1 + (lead >= 0xe0) + (lead >= 0xf0); more > 0; more--)
            if ((text[i++] & 0xc0) != 0x80) return false;
    }
    return true;
}

static void replace(Bytes *bytes, char *text, char *end) {
    *end = '\0';
    free(bytes->data);
    *bytes = (Bytes){text, (size_t)(end - text)};
}

static bool decode_windows(Bytes *bytes, Error *error) {
    // Where Windows-1252 differs from Latin-1: 0x80 to 0x9f.
    static const uint16_t upper[] = {0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                     0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd,
                                     0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                     0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    char *text = malloc(LONGEST_PER_UNIT * bytes->size + 1), *to = text;
    if (!text) return error_no_memory(error);
    for (size_t i = 0; i < bytes->size; i++) {
        uint32_t code = (unsigned char)bytes->data[i];
        to = put_utf8(to, code - 0x80 < COUNT_OF(upper) ? upper[code - 0x80] : code);
    }
    replace(bytes, text, to);
    return true;
}

static bool decode_utf16(Bytes *bytes, bool big_endian, Error *error) {
    if (bytes->size % 2) return error_set(error, ERROR_INPUT, "it looks like UTF-16, but is cut short");
    char *text = malloc(LONGEST_PER_UNIT * (bytes->size / 2) + 1), *to = text;
    if (!text) return error_no_memory(error);
    for (size_t i = 0; i < bytes->size; i += 2) {
        uint32_t code = (uint32_t)bytes_unsigned(bytes->data + i, 2, big_endian);
        uint32_t next = i + 2 < bytes->size ? (uint32_t)bytes_unsigned(bytes->data + i + 2, 2, big_endian) : 0;
        if (bytes_join_surrogates(code, next, &code)) i += 2;
        to = put_utf8(to, (code & ~0x7ffU) == 0xd800 ? 0xfffd : code);
    }
    replace(bytes, text, to);
    return true;
}

static void unify_line_ends(Bytes *bytes) {
    char *to = strchr(bytes->data, '\r');
    if (!to) return;
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    bytes->size = (size_t)(to - bytes->data);
}

bool bytes_decode_text(Bytes *bytes, Error *error) {
    static const char mark[] = "\xef\xbb\xbf";
    uint64_t start = bytes->size >= 2 ? bytes_unsigned(bytes->data, 2, true) : 1U << 8 | 1;
    // Without a mark, UTF-16 shows by the zero half of its first character.
    bool big_endian = start == 0xfeff || (start && start <= 0xff),
         little_endian = start == 0xfffe || (start && !(start & 0xff));
    if (big_endian || little_endian) {
        if (!decode_utf16(bytes, big_endian, error)) return false;
    }
    if (strlen(bytes->data) != bytes->size)
        return error_set(error, ERROR_INPUT, "it holds zero bytes, so it is not text in UTF-8 or UTF-16");
    size_t skipped = 0;
    while (strncmp(bytes->data + skipped, mark, strlen(mark)) == 0) skipped += strlen(mark);
    bytes->size -= skipped;
    if (skipped) memmove(bytes->data, bytes->data + skipped, bytes->size + 1);
    if (!is_utf8(bytes) && !decode_windows(bytes, error)) return false;
    unify_line_ends(bytes);
    // Old DOS tools close a file with Ctrl-Z.
    if (bytes->size && bytes->data[bytes->size - 1] == '\x1a') bytes->data[--bytes->size] = '\0';
    return true;
}
