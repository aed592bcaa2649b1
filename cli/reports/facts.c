#include "cli/reports/facts.h"

#include <inttypes.h>
#include <string.h>

enum { VALUE_COLUMN = 20 };

void facts_begin(Facts *facts, const char *key) {
    Text *text = &facts->text;
    if (facts->json) {
        text_format(text, "%c\"%s\":", facts->count++ ? ',' : '{', key);
        return;
    }
    if (facts->count++) text_add_char(text, '\n');
    for (const char *next = key; *next; next++) text_add_bytes(text, *next == '_' ? " " : next, 1);
    text_format(text, "%*s", VALUE_COLUMN - (int)strlen(key), " ");
}

void facts_add_text(Facts *facts, const char *key, const char *value) {
    facts_begin(facts, key);
    (facts->json ? text_add_json : text_add_printable)(&facts->text, value);
}

void facts_add_hash(Facts *facts, const char *key, uint64_t hash) {
    facts_begin(facts, key);
    text_format(&facts->text, facts->json ? "\"%016" PRIx64 "\"" : "%016" PRIx64, hash);
}

void facts_add_number(Facts *facts, const char *key, double value, const char *unit) {
    facts_begin(facts, key);
    text_format(&facts->text, "%.10g", value);
    if (unit && !facts->json) text_format(&facts->text, " %s", unit);
}

void facts_add_count(Facts *facts, const char *key, uint64_t count) {
    if (!count && !facts->json) return;
    facts_begin(facts, key);
    text_add_integer(&facts->text, count);
}

void facts_add_truth(Facts *facts, const char *key, bool truth) {
    if (!truth && !facts->json) return;
    facts_begin(facts, key);
    text_add(&facts->text, !facts->json ? "yes" : truth ? "true" : "false");
}

void facts_end(Facts *facts) { text_add(&facts->text, facts->json ? "}\n" : "\n"); }
