#include "formats/scenario/override.h"

#include "formats/scenario/parse.h"

#include <string.h>

typedef struct Override {
    Reader *reader;
    const Node *root;
    Node place, value;
} Override;

const char *override_rival(const Section *section, const Key *key, const Node *mapping) {
    for (uint32_t i = 0; key->group && i < section->count; i++) {
        const Key *other = &section->keys[i];
        if (other != key && other->group == key->group && node_find(mapping, key_name(other)))
            return key_name(other);
    }
    return NULL;
}

static OverrideStage stage_of(const char *path) {
    if (strncmp(path, "include=", strlen("include=")) == 0) return OVERRIDE_INCLUDE;
    if (strncmp(path, "up=", strlen("up=")) == 0) return OVERRIDE_KIT_FILE;
    while (strncmp(path, "kits.", strlen("kits.")) == 0) {
        path += strlen("kits.");
        path += strcspn(path, ".=");
        if (*path++ != '.') break;
        static const char *const early[] = {"file=", "base=", "packages=", "packages."};
        for (size_t i = 0; i < COUNT_OF(early); i++)
            if (strncmp(path, early[i], strlen(early[i])) == 0) return OVERRIDE_KIT_FILE;
    }
    return OVERRIDE_VALUE;
}

Node *override_find_entry(const Node *list, const char *path, size_t *length) {
    Node *found = NULL;
    *length = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const Node *name = node_find(&list->items[i], "name");
        if (name && name->kind == NODE_SCALAR && name->count > *length &&
            strncmp(path, name->text, name->count) == 0 && strchr(".", path[name->count])) {
            found = &list->items[i];
            *length = name->count;
        }
    }
    if (found) return found;
    *length = strcspn(path, ".");
    // An entry without a name is called SET_INDEX.
    const char *end = path + *length, *digits = end;
    while (digits > path && digits[-1] != '_') digits--;
    unsigned long index =
        digits < end && digits + strspn(digits, "0123456789") == end ? strtoul(digits, NULL, 10) : list->count;
    return index < list->count && !(digits > path && node_find(&list->items[index], "name"))
               ? &list->items[index]
               : NULL;
}

static bool refuse_entry(const Override *override, const Node *list, const char *word) {
    Nearest nearest = {.word = word};
    for (uint32_t i = 0; i < list->count; i++) {
        const Node *name = node_find(&list->items[i], "name");
        if (name && name->kind == NODE_SCALAR) nearest_offer(&nearest, name->text);
    }
    return reader_error(override->reader, &override->place, "the list has no entry '%s'%s", word,
                        list->count ? nearest_hint(override->reader, &nearest)
                                    : ", as it is empty or not given; --set the whole of it first");
}

// Writes out a tuple that is one number for all its parts, or is not given, so that a part of it can be set.
static bool spell_out_tuple(const Override *override, Node *tuple, const Key *holder, const Key *key) {
    Reader *reader = override->reader;
    const Node one = *tuple;
    const char *next = NULL;
    KeyText room;
    if (node_is_null(&one)) {
        next = key_default_in(key, override->root, &room);
        if (!next && !holder->amends) next = key->implied;
        if (!next)
            return reader_error(
                reader, &override->place,
                "'%s' is not given, and its other parts have no fixed default; --set the whole of it first",
                key_name(key));
    }
    *tuple = node_at(&override->place, NODE_LIST);
    if (!reader_own_items(reader, tuple, key->length)) return false;
    while (tuple->count < key->length) {
        Node *part = &tuple->items[tuple->count++];
        *part = one;
        if (!next) continue;
        next += strspn(next, "[, ");
        size_t length = strcspn(next, ",]");
        *part = node_text_at(&override->place, reader_format(reader, "%.*s", (int)length, next));
        next += length;
    }
    return true;
}

static bool set_in(const Override *override, Node *node, const Key *key, const char *path, uint32_t depth);

static bool set_in_list(const Override *override, Node *list, const Key *key, const char *path,
                        uint32_t depth) {
    size_t length;
    if (!reader_own_items(override->reader, list, 0)) return false;
    Node *entry = override_find_entry(list, path, &length);
    if (!entry) return refuse_entry(override, list, reader_format(override->reader, "%.*s", (int)length, path));
    if (path[length]) return set_in(override, entry, key, path + length + 1, depth + 1);
    if (node_is_null(&override->value))
        memmove(entry, entry + 1, (size_t)(list->items + --list->count - entry) * sizeof *entry);
    else
        *entry = override->value;
    return true;
}

static bool set_in_mapping(const Override *override, Node *mapping, const Key *holder, const char *path,
                           uint32_t depth) {
    size_t length = strcspn(path, ".");
    const char *name = reader_format(override->reader, "%.*s", (int)length, path);
    const Section *section = holder && holder->section ? holder->section() : NULL;
    const Key *key = section ? key_find(section, name) : NULL;
    if (!reader_own_items(override->reader, mapping, 1)) return false;
    if (key && !path[length] && node_is_null(&override->value)) {
        node_remove(mapping, name);
        return true;
    }
    const char *rival = key ? override_rival(section, key, mapping) : NULL;
    if (rival && path[length] && key->form == FORM_TUPLE)
        return reader_error(override->reader, &override->place,
                            "'%s' is given in place of '%s'; --set the whole of '%s' first", rival, name, name);
    if (rival) node_remove(mapping, rival);
    Node *value = node_find(mapping, name);
    if (!value) {
        *node_key(mapping, mapping->count) = node_text_at(&override->place, name);
        value = node_value(mapping, mapping->count++);
        *value = node_text_at(&override->place, "");
    }
    if (!path[length]) {
        *value = override->value;
        return true;
    }
    if (key && key->form == FORM_TUPLE && value->kind == NODE_SCALAR && (key->widens || node_is_null(value)) &&
        !spell_out_tuple(override, value, holder, key))
        return false;
    if (key && node_is_null(value) && key->form != FORM_ONE && key->form != FORM_MAP)
        *value = node_at(&override->place, NODE_LIST);
    return set_in(override, value, key, path + length + 1, depth + 1);
}

// `key` describes the node, or is NULL where the path has left the format; checking then says so.
static bool set_in(const Override *override, Node *node, const Key *key, const char *path, uint32_t depth) {
    Reader *reader = override->reader;
    if (depth > LIMIT_NESTING || !*path || *path == '.')
        return reader_error(reader, &override->place,
                            "the path must be keys and names with a dot between each two");
    if (node->kind == NODE_LIST) return set_in_list(override, node, key, path, depth);
    if (node->kind == NODE_SCALAR) {
        Node bare = *node;
        *node = node_at(&override->place, NODE_MAPPING);
        if (!node_is_null(&bare) && !(key && key_is_off(key, &bare))) {
            if (!key || !key->shorthand)
                return reader_error(reader, &override->place, "the path goes on with '%s', past the value '%s'",
                                    path, bare.text);
            if (!reader_own_items(reader, node, 1)) return false;
            *node_key(node, 0) = node_text_at(&bare, key->shorthand);
            *node_value(node, node->count++) = bare;
        }
    }
    return set_in_mapping(override, node, key, path, depth);
}

// The value is parsed behind as many spaces as the path is long, so that columns fit the whole override.
static bool apply_one(Reader *reader, Node *root, const char *text) {
    Override override = {.reader = reader, .root = root};
    int length = (int)strcspn(text, "=");
    SourceText source = {"--set", reader->sources.items[0].path, text};
    if (!parse_add_source(reader, source, &override.place)) return false;
    override.place.line = override.place.column = 1;
    if (!text[length])
        return reader_error(reader, &override.place, "an override reads PATH=VALUE, as in solver.type=pgs");
    reader->sources.items[override.place.source].text =
        reader_format(reader, "%*s%s", length + 1, "", text + length + 1);
    bool parsed = parse_source(reader, override.place.source, &override.value);
    reader->sources.items[override.place.source].text = text;
    return parsed && set_in(&override, root, key_root(), reader_format(reader, "%.*s", length, text), 0);
}

bool override_apply(Reader *reader, Node *root, ScenarioOptions options, OverrideStage stage) {
    bool applied = true;
    for (size_t i = 0; i < options.override_count; i++)
        if (stage_of(options.overrides[i]) == stage) applied &= apply_one(reader, root, options.overrides[i]);
    return applied;
}
