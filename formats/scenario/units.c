#include "formats/scenario/units.h"

#include <string.h>

#include "formats/scenario/override.h"

typedef struct SweptValue {
    const Key *key;             // NULL if the path leads to none
    const Node *holder, *value; // NULL where they are not given
    uint32_t motions;
} SweptValue;

static void enter(SweptValue *swept, const Key *key, const char *name) {
    swept->key = key;
    swept->holder = swept->value;
    swept->value = node_find(swept->holder, name);
    if (key) swept->motions |= key->motion;
}

static const char *pass(const char *path, size_t length) { return path + length + (path[length] == '.'); }

// Checking has written out each shorthand, and made a list of each entry that stood for one.
static SweptValue follow(Reader *reader, const Node *root, const char *path) {
    SweptValue swept = {.key = key_root(), .value = root};
    while (swept.key && swept.key->section) {
        size_t length;
        if (swept.value && swept.value->kind == NODE_LIST) {
            const Node *entry = override_find_entry(swept.value, path, &length);
            if (entry) path = pass(path, length);
            swept.value = entry || !swept.value->count ? entry : swept.value->items;
        }
        length = strcspn(path, ".");
        const char *name = length ? reader_format(reader, "%.*s", (int)length, path) : swept.key->shorthand;
        if (!name) break;
        enter(&swept, key_find(swept.key->section(), name), name);
        path = pass(path, length);
    }
    if (swept.key && swept.key->form == FORM_MAP) enter(&swept, swept.key, path);
    return swept;
}

void units_find_keys(Reader *reader, const Node *root, ScenarioOptions options) {
    if (!options.swept_count) return;
    reader->swept.items = reader_allocate(reader, options.swept_count, sizeof(SweptValue));
    for (size_t i = options.override_count - options.swept_count;
         reader->swept.items && i < options.override_count; i++) {
        const char *text = options.overrides[i];
        reader->swept.items[reader->swept.count++] =
            follow(reader, root, reader_format(reader, "%.*s", (int)strcspn(text, "="), text));
    }
}

void units_note_axis(Reader *reader, const Node *node, bool angular) {
    for (size_t i = 0; i < reader->swept.count; i++) {
        SweptValue *swept = &reader->swept.items[i];
        if (node == swept->holder || node == swept->value)
            swept->motions |= angular ? MOTION_TURNS : MOTION_SLIDES;
    }
}

// A value that serves axes of both kinds has no one unit.
static const char *unit_of(SweptValue swept) {
    if (!swept.key || !swept.key->unit) return "";
    if (!swept.key->turning || swept.motions == MOTION_SLIDES) return swept.key->unit;
    return swept.motions == MOTION_TURNS ? swept.key->turning : "";
}

void units_settle(Reader *reader) {
    for (size_t i = 0; i < reader->swept.count; i++)
        if (!ARRAY_PUSH(reader->scenario->swept_units, unit_of(reader->swept.items[i])))
            reader_no_memory(reader);
}
