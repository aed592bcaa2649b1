#define KEY_DEFINE_TABLES
#include "formats/scenario/keys/top.h"

#include "formats/asset/number.h"
#include "formats/scenario/color.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const Key *key_find(const Section *section, const char *name) {
    for (uint32_t i = 0; i < section->count; i++) {
        const char *known = key_name(&section->keys[i]);
        if (known[0] == name[0] && strcmp(known, name) == 0) return &section->keys[i];
    }
    return NULL;
}

const Key *key_root(void) {
    static const Key root = {.member = "scenario",
                             .help = "A topple scenario, or a fragment of one",
                             ROW_SECTION(TopSpec),
                             .variant = FOR_SCENARIO};
    return &root;
}

const char *key_default(const Key *key, KeyText *room) {
    if (key->constant == 0) return key->fallback;
    snprintf(room->text, sizeof room->text, "%g", (double)key->constant);
    return room->text;
}

const char *key_default_in(const Key *key, const Node *root, KeyText *room) {
    const Node *up = key->with_z_up ? node_find(root, "up") : NULL;
    return up && up->kind == NODE_SCALAR && strcmp(up->text, "z") == 0 ? key->with_z_up
                                                                       : key_default(key, room);
}

bool key_choice(const Key *key, uint32_t index, KeyText *word) {
    const char *next = key->choices;
    for (; index > 0; index--) {
        next = strchr(next, ' ');
        if (!next) return false;
        next++;
    }
    snprintf(word->text, sizeof word->text, "%.*s", (int)strcspn(next, " "), next);
    return true;
}

static bool read_truth(const char *text, uint64_t *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *value = i % 2;
        if (strcasecmp(text, words[i]) == 0) return true;
    }
    return false;
}

static bool read_choice(const Key *key, const char *text, uint64_t *value) {
    KeyText word;
    for (*value = 0; key_choice(key, (uint32_t)*value, &word); ++*value)
        if (strcmp(word.text, text) == 0) return true;
    return false;
}

// Digits alone are read exactly. 60.0 and 1e3 are whole too, as JSON has it.
static bool read_count(const char *text, uint64_t *value) {
    size_t length = strlen(text);
    if (length && strspn(text, "0123456789") == length) {
        errno = 0;
        *value = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double number;
    if (!number_read(text, length, '.', &number) || number < 0 || number > 0x1p53) return false;
    *value = (uint64_t)number;
    return (double)*value == number;
}

bool key_read_whole(const Key *key, const char *text, uint64_t *value) {
    uint32_t color = 0;
    switch (key->element) {
    case ELEMENT_BOOL:
        return read_truth(text, value);
    case ELEMENT_CHOICE:
        return read_choice(key, text, value);
    case ELEMENT_COLOR:
        if (!color_read(text, &color)) return false;
        *value = color;
        return true;
    default:
        return read_count(text, value);
    }
}

bool key_is_off(const Key *key, const Node *value) {
    uint64_t truth = 1;
    if (!key->may_be_off || value->kind != NODE_SCALAR) return false;
    return strcmp(value->text, "none") == 0 ||
           (key_read_whole(&(Key){.element = ELEMENT_BOOL}, value->text, &truth) && !truth);
}
