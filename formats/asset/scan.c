#include "formats/asset/scan.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { SHOWN_BYTES = 40 };

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }

bool scan_line(Lines *lines, Span *line) {
    if (!*lines->next) return false;
    const char *end = strchrnul(lines->next, '\n');
    *line = (Span){lines->next, (size_t)(end - lines->next)};
    lines->next = *end ? end + 1 : end;
    lines->number++;
    return true;
}

bool scan_word(Span *rest, Span *word) {
    const char *next = rest->text, *end = next + rest->length;
    while (next < end && is_blank(*next)) next++;
    word->text = next;
    while (next < end && !is_blank(*next)) next++;
    word->length = (size_t)(next - word->text);
    *rest = (Span){next, (size_t)(end - next)};
    return word->length > 0;
}

Span scan_trim(Span span) {
    static const char no_break_space[] = "\xc2\xa0";
    for (size_t width = 1; width && span.length; span.text += width, span.length -= width)
        width = is_blank(span.text[0])                                          ? 1
                : span.length >= 2 && memcmp(span.text, no_break_space, 2) == 0 ? 2
                                                                                : 0;
    for (size_t width = 1; width && span.length; span.length -= width) {
        const char *end = span.text + span.length;
        width = is_blank(end[-1]) ? 1 : span.length >= 2 && memcmp(end - 2, no_break_space, 2) == 0 ? 2 : 0;
    }
    return span;
}

bool scan_equals(Span span, const char *text) {
    return strlen(text) == span.length && strncasecmp(span.text, text, span.length) == 0;
}

bool scan_is_listed(Span span, const char *words) {
    for (Span rest = {words, strlen(words)}, word; scan_word(&rest, &word);)
        if (word.length == span.length && strncasecmp(word.text, span.text, span.length) == 0) return true;
    return false;
}

int scan_shown(Span span) {
    if (span.length <= SHOWN_BYTES) return (int)span.length;
    int length = SHOWN_BYTES;
    while (length > 0 && ((unsigned char)span.text[length] & 0xc0) == 0x80) length--;
    return length;
}

bool scan_is_number(Span word, double *value) {
    static const char minus[] = "\xe2\x88\x92";
    size_t skipped =
        word.length > strlen(minus) && memcmp(word.text, minus, strlen(minus)) == 0 ? strlen(minus) : 0;
    word = (Span){word.text + skipped, word.length - skipped};
    if (skipped && (word.text[0] == '-' || word.text[0] == '+')) return false;
    if (!number_read(word.text, word.length, '.', value) && !number_read(word.text, word.length, ',', value))
        return false;
    if (skipped) *value = 0 - *value;
    return true;
}

// Digits with a comma, a point, an apostrophe or a no-break space among them.
static bool looks_grouped(Span word) {
    static const char allowed[] = "0123456789-.,' \xc2\xa0\xe2\x80\xaf";
    for (size_t i = 0; i < word.length; i++)
        if (!strchr(allowed, word.text[i]) || (i > 0 && word.text[i] == '-')) return false;
    return word.length >= strlen("1,000");
}

bool scan_refuse_number(Span word, uint32_t line, Error *error) {
    double value;
    if (scan_is_number(word, &value))
        return error_set(error, ERROR_INPUT, "line %u: %.*s passes the limit of %g", line, scan_shown(word),
                         word.text, ASSET_LIMIT_NUMBER);
    return error_set(error, ERROR_INPUT, "line %u: '%.*s' is not a number%s", line, scan_shown(word), word.text,
                     looks_grouped(word) ? "; save it without thousands separators" : "");
}

bool scan_number(Span word, uint32_t line, double *value, Error *error) {
    return (scan_is_number(word, value) && fabs(*value) <= ASSET_LIMIT_NUMBER) ||
           scan_refuse_number(word, line, error);
}

bool scan_three(Span *rest, uint32_t line, float values[3], Error *error) {
    for (int i = 0; i < 3; i++) {
        Span word;
        double value;
        if (!scan_word(rest, &word))
            return error_set(error, ERROR_INPUT, "line %u: three numbers are needed", line);
        if (!scan_number(word, line, &value, error)) return false;
        values[i] = (float)value;
    }
    return true;
}
