// Turns a text file into UTF-8, through iconv and libunistring.
#include "formats/asset/bytes.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <unistr.h>

// Bytes of UTF-8 for one byte of Windows-1252 or of UTF-16, at most.
enum { MOST_GROWTH = 3 };

// Text on its way from one encoding to UTF-8.
typedef struct Recoding {
    iconv_t converter;
    char *from, *to;
    size_t left, room;
} Recoding;

typedef bool Recoder(Recoding *recoding);

static bool recode_all(Recoding *text) {
    return iconv(text->converter, &text->from, &text->left, &text->to, &text->room) != (size_t)-1;
}

// Only the bytes that are no part of a UTF-8 character: one iconv of the whole would garble every name in the
// file.
static bool recode_strays(Recoding *text) {
    while (text->left) {
        const char *stray = (const char *)u8_check((const uint8_t *)text->from, text->left);
        size_t sound = stray ? (size_t)(stray - text->from) : text->left, one = stray != NULL;
        text->to = mempcpy(text->to, text->from, sound);
        text->from += sound;
        text->left -= sound + one;
        if (iconv(text->converter, &text->from, &one, &text->to, &text->room) != (size_t)-1) continue;
        text->to = stpcpy(text->to, "\uFFFD");
        text->from++;
    }
    return true;
}

static bool recode(Bytes *bytes, const char *encoding, Recoder *recoder, Error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set(error, ERROR_RUN, "cannot convert from %s: %s", encoding, strerror(errno));
    char *utf8 = malloc(MOST_GROWTH * bytes->size + 1);
    Recoding text = {converter, bytes->data, utf8, bytes->size, MOST_GROWTH * bytes->size};
    bool whole = utf8 && recoder(&text);
    iconv_close(converter);
    if (!utf8) return error_no_memory(error);
    *text.to = '\0';
    free(bytes->data);
    *bytes = (Bytes){utf8, (size_t)(text.to - utf8)};
    return whole ||
           error_set(error, ERROR_INPUT, "it starts as %s does, but is damaged or cut short", encoding);
}

// By the first two bytes, as section 5.2 of YAML 1.2 has it.
// Ours, since iconv must be told, and the manual has promised UTF-16 with or without a mark from the first
// release.
static const char *utf16_of(const Bytes *bytes) {
    uint64_t start = bytes->size >= 2 ? bytes_unsigned(bytes->data, 2, true) : 0;
    if (start == 0xfeff || (start && start <= 0xff)) return "UTF-16BE";
    return start == 0xfffe || (start && !(start & 0xff)) ? "UTF-16LE" : NULL;
}

// Drops byte order marks and a closing Ctrl-Z, and makes every line end \n.
static void tidy(Bytes *bytes) {
    static const char mark[] = "\uFEFF";
    const char *from = bytes->data;
    while (strncmp(from, mark, strlen(mark)) == 0) from += strlen(mark);
    char *to = bytes->data;
    while (*from) {
        size_t length = (size_t)(strchrnul(from, '\r') - from);
        to = (char *)memmove(to, from, length) + length;
        from += length;
        if (*from && *++from != '\n') *to++ = '\n';
    }
    to -= to > bytes->data && to[-1] == '\x1a';
    *to = '\0';
    bytes->size = (size_t)(to - bytes->data);
}

bool bytes_decode_text(Bytes *bytes, Error *error) {
    const char *utf16 = utf16_of(bytes);
    if (utf16 && !recode(bytes, utf16, recode_all, error)) return false;
    if (strlen(bytes->data) != bytes->size)
        return error_set(error, ERROR_INPUT, "it holds zero bytes, so it is not text in UTF-8 or UTF-16");
    if (u8_check((const uint8_t *)bytes->data, bytes->size) &&
        !recode(bytes, "WINDOWS-1252", recode_strays, error))
        return false;
    tidy(bytes);
    return true;
}
