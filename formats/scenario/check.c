#include "formats/scenario/check.h"

#include "formats/asset/number.h"
#include "formats/scenario/advice.h"
#include "formats/scenario/color.h"

#include <string.h>

// Shorter than this, a direction is lost when it is squared in a float.
#define SHORTEST_DIRECTION 1e-12

enum { SHOWN_BYTES = 60 };

static const char *describe(Reader *reader, const Node *node) {
    if (node->kind == NODE_MAPPING) return "a mapping";
    if (node->kind == NODE_LIST) return reader_format(reader, "a list of %u", node->count);
    if (node_is_null(node)) return "nothing";
    int shown = node->count > SHOWN_BYTES ? SHOWN_BYTES : (int)node->count;
    while (((unsigned char)node->text[shown] & 0xc0) == 0x80) shown--;
    return reader_format(reader, "%s'%.*s%s'", node->quoted ? "the text " : "", shown, node->text,
                         node->text[shown] ? "..." : "");
}

static bool refuse(Reader *reader, const Key *key, const Node *node, const char *wanted, const char *hint) {
    if (reader_gave_up(reader)) return false;
    return reader_error(reader, node, "'%s' takes %s, not %s%s", key_name(key), wanted, describe(reader, node),
                        hint);
}

static bool check_number(Reader *reader, const Key *key, const Node *node) {
    bool whole = key->element == ELEMENT_COUNT;
    double value;
    uint64_t count;
    if (node->kind != NODE_SCALAR || node->quoted || !number_read(node->text, node->count, '.', &value))
        return refuse(reader, key, node, whole ? "a whole number" : "a number", advice_for_number(node));
    if (value < key->low || value > key->high) {
        if (key->low == key->high)
            return refuse(reader, key, node, reader_format(reader, "only %g", key->low), "");
        return refuse(reader, key, node,
                      reader_format(reader, "a number from %.10g to %.10g", key->low, key->high), "");
    }
    return !whole || key_read_whole(key, node->text, &count) || refuse(reader, key, node, "a whole number", "");
}

static bool refuse_choice(Reader *reader, const Key *key, const Node *node) {
    Nearest nearest = {.word = node->kind == NODE_SCALAR ? node->text : ""};
    const char *list = "";
    KeyText word;
    for (uint32_t i = 0; key_choice(key, i, &word); i++) {
        list = advice_list(reader, list, word.text);
        nearest_offer(&nearest, reader_format(reader, "%s", word.text));
    }
    return refuse(reader, key, node, reader_format(reader, "one of %s", list), nearest_hint(reader, &nearest));
}

static bool refuse_color(Reader *reader, const Key *key, const Node *node) {
    Nearest nearest = {.word = node->kind == NODE_SCALAR ? node->text : ""};
    for (uint32_t i = 0; color_name(i); i++) nearest_offer(&nearest, color_name(i));
    return refuse(reader, key, node, "\"#rrggbb\" in quotes, or a colour's name",
                  nearest_hint(reader, &nearest));
}

static bool refuse_truth(Reader *reader, const Key *key, const Node *node) {
    Nearest nearest = {.word = node->kind == NODE_SCALAR ? node->text : ""};
    nearest_offer(&nearest, "true");
    nearest_offer(&nearest, "false");
    return refuse(reader, key, node, "true or false", nearest_hint(reader, &nearest));
}

static bool check_name(Reader *reader, const Node *node) {
    if (strpbrk(node->text, "/*?")) return reader_error(reader, node, "a name may not hold /, * or ?");
    if (strcmp(node->text, "world") == 0) return reader_error(reader, node, "the name 'world' is reserved");
    return node->count <= LIMIT_NAME_BYTES ||
           reader_error(reader, node, "the name passes the limit of %d bytes", LIMIT_NAME_BYTES);
}

static bool check_scalar(Reader *reader, const Key *key, const Node *node) {
    if (key_is_number(key)) return check_number(reader, key, node);
    if (reader_gave_up(reader)) return false;
    uint64_t value;
    bool word = node->kind == NODE_SCALAR && node->count && !node_is_null(node);
    switch (key->element) {
    case ELEMENT_SEED:
        return (word && !node->quoted && key_read_whole(key, node->text, &value)) ||
               refuse(reader, key, node, "a whole number from 0 to 2^64 - 1", "");
    case ELEMENT_BOOL:
        return (word && !node->quoted && key_read_whole(key, node->text, &value)) ||
               refuse_truth(reader, key, node);
    case ELEMENT_CHOICE:
        return (word && key_read_whole(key, node->text, &value)) || refuse_choice(reader, key, node);
    case ELEMENT_COLOR:
        return (word && key_read_whole(key, node->text, &value)) || refuse_color(reader, key, node);
    case ELEMENT_FILE:
        return word || refuse(reader, key, node, "the name of a file", "");
    default:
        if (!word) return refuse(reader, key, node, "a name", "");
        return key->element != ELEMENT_NAME || check_name(reader, node);
    }
}

static bool check_scalars(Reader *reader, const Key *key, const Node *list) {
    bool fine = true;
    for (uint32_t i = 0; i < list->count && !reader_gave_up(reader); i++)
        fine &= check_scalar(reader, key, &list->items[i]);
    return fine && !reader_gave_up(reader);
}

static bool has_direction(const Node *tuple) {
    for (uint32_t i = 0; i < tuple->count; i++) {
        double value;
        if (number_read(tuple->items[i].text, tuple->items[i].count, '.', &value) &&
            fabs(value) >= SHORTEST_DIRECTION)
            return true;
    }
    return false;
}

static bool check_tuple(Reader *reader, const Key *key, const Node *node, uint32_t length, bool widens) {
    if (widens && node->kind == NODE_SCALAR) return check_scalar(reader, key, node);
    if (node->kind != NODE_LIST || node->count != length) {
        const char *wanted = reader_format(reader, "%sa list of %u %s", widens ? "one number or " : "", length,
                                           key_is_number(key) ? "numbers" : "names");
        return refuse(reader, key, node, wanted, advice_for_tuple(key, node));
    }
    if (!check_scalars(reader, key, node)) return false;
    return !key->nonzero || has_direction(node) ||
           reader_error(reader, node, "'%s' is zero, and so has no direction", key_name(key));
}

static bool check_rows(Reader *reader, const Key *key, const Node *node) {
    if (node->kind != NODE_LIST || node->count == 0)
        return refuse(reader, key, node, "a list of rows of numbers", "");
    const Node *first = &node->items[0];
    if (key->widens && first->kind == NODE_SCALAR) return check_tuple(reader, key, node, key->length, false);
    bool fine = true;
    for (uint32_t i = 0; i < node->count && !reader_gave_up(reader); i++) {
        const Node *row = &node->items[i];
        if (row->kind != NODE_LIST) return refuse(reader, key, row, "a list of numbers for each row", "");
        // Rows of any length are left to the stage that can name the body in its message.
        fine &=
            key->length ? check_tuple(reader, key, row, key->length, false) : check_scalars(reader, key, row);
    }
    return fine && !reader_gave_up(reader);
}

static bool check_map(Reader *reader, const Key *key, Node *node) {
    if (node_is_null(node)) *node = node_at(node, NODE_MAPPING);
    if (node->kind != NODE_MAPPING)
        return refuse(reader, key, node,
                      key_is_number(key) ? "a mapping of names to numbers" : "a mapping of names to paths", "");
    bool fine = true;
    for (uint32_t i = 0; i < node->count && !reader_gave_up(reader); i++)
        fine &= check_scalar(reader, key, node_value(node, i));
    return fine && !reader_gave_up(reader);
}

// What a mapping is called in a message.
static const char *title_of(Reader *reader, const Key *holder) {
    if (holder == key_root()) return "a scenario";
    return reader_format(reader, holder->form == FORM_LIST ? "an entry of '%s'" : "'%s'", key_name(holder));
}

// Returns the key that was probably meant, or NULL.
static const Key *refuse_key(Reader *reader, Setting setting, const Node *pair) {
    const Key *meant;
    const char *advice = advice_for_key(reader, setting, pair, &meant),
               *title = title_of(reader, setting.holder);
    Node word = {.text = pair->text, .count = pair->count, .quoted = node_is_null(pair)};
    if (key_find(setting.holder->section(), pair->text))
        reader_error(reader, pair, "the key '%s' does not apply to %s%s", pair->text, title, advice);
    else
        reader_error(reader, pair, "unknown key %s in %s%s", describe(reader, &word), title, advice);
    return meant;
}

// Bit i stands for a section's key i.
typedef uint64_t KeyBits;

static KeyBits bit_of(const Section *section, const Key *key) {
    return key ? (KeyBits)1 << (key - section->keys) : 0;
}

static KeyBits group_bits(const Section *section, KeyGroup group, uint32_t variant) {
    KeyBits bits = 0;
    for (uint32_t i = 0; i < section->count; i++)
        if (section->keys[i].group == group && key_serves(&section->keys[i], variant)) bits |= (KeyBits)1 << i;
    return bits;
}

static const char *list_keys(Reader *reader, const Section *section, KeyBits bits) {
    const char *list = "";
    for (uint32_t i = 0; i < section->count; i++)
        if (bits >> i & 1)
            list = advice_list(reader, list, reader_format(reader, "'%s'", key_name(&section->keys[i])));
    return list;
}

// `meant` has the keys that were written, however wrongly.
static bool check_presence(Reader *reader, const Key *holder, const Node *mapping, KeyBits meant) {
    const Section *section = holder->section();
    KeyBits missing = 0, groups_seen = 0;
    bool fine = true;
    for (uint32_t i = 0; i < section->count; i++) {
        const Key *key = &section->keys[i];
        if (key->needs && (meant >> i & 1) && !(meant & bit_of(section, key_find(section, key->needs))))
            fine = reader_error(reader, node_place(mapping, key_name(key)), "'%s' needs '%s' beside it",
                                key_name(key), key->needs);
        if (!key->required || !key_serves(key, holder->variant) || (groups_seen >> i & 1)) continue;
        KeyBits bits = key->group ? group_bits(section, key->group, holder->variant) : (KeyBits)1 << i;
        groups_seen |= bits;
        if (meant & bits) continue;
        if (key->group)
            fine = reader_error(reader, mapping, "%s needs one of %s", title_of(reader, holder),
                                list_keys(reader, section, bits));
        else
            missing |= bits;
    }
    if (missing)
        return reader_error(reader, mapping, "%s needs %s", title_of(reader, holder),
                            list_keys(reader, section, missing));
    return fine;
}

static bool check_value(Reader *reader, const Key *outer, const Key *key, Node *node);

static bool wrap_in_mapping(Reader *reader, const char *key, Node *node) {
    Node pair[2] = {node_text_at(node, key), *node};
    *node = node_at(node, NODE_MAPPING);
    node->items = pair;
    node->count = 1;
    return reader_own_items(reader, node, 0);
}

// Always leaves a mapping, which is marked if anything in it was refused.
static void check_mapping(Reader *reader, const Key *outer, const Key *holder, Node *mapping) {
    const Section *section = holder->section();
    const Key *in_group[GROUP_COUNT] = {0};
    KeyBits meant = 0;
    const Node written = *mapping;
    uint32_t count = reader_own_items(reader, mapping, 0) ? mapping->count : 0;
    mapping->count = 0;
    for (uint32_t i = 0; i < count && !reader_gave_up(reader); i++) {
        Node pair[2] = {*node_key(mapping, i), *node_value(mapping, i)};
        const Key *key = key_find(section, pair[0].text);
        bool fine = key && key_serves(key, holder->variant);
        if (!fine) key = refuse_key(reader, (Setting){outer, holder, &written}, pair);
        if (fine && key_is_off(key, &pair[1])) {
            if (!key->off_zeroes) continue;
            pair[1] = node_text_at(&pair[1], "0");
            fine = wrap_in_mapping(reader, key->off_zeroes, &pair[1]);
        }
        if (fine && key->group && in_group[key->group])
            fine = reader_error(reader, pair, "'%s' and '%s' exclude each other",
                                key_name(in_group[key->group]), key_name(key));
        if (fine) in_group[key->group] = key;
        meant |= bit_of(section, key);
        if (fine && check_value(reader, holder, key, &pair[1])) {
            memcpy(node_key(mapping, mapping->count++), pair, sizeof pair);
        } else {
            mapping->damaged = true;
            reader->names_lost |= key ? key->gives_names : section == key_root()->section();
        }
    }
    if (reader_gave_up(reader) || !check_presence(reader, holder, mapping, meant)) mapping->damaged = true;
}

static bool spell_out_shorthand(Reader *reader, const Key *key, Node *node) {
    return node->kind != NODE_SCALAR || !key->shorthand || wrap_in_mapping(reader, key->shorthand, node);
}

static bool check_section(Reader *reader, const Key *outer, const Key *key, Node *node) {
    if (node_is_null(node)) *node = node_at(node, NODE_MAPPING);
    if (!spell_out_shorthand(reader, key, node)) return false;
    if (node->kind != NODE_MAPPING)
        return refuse(reader, key, node, "a mapping", advice_for_section(reader, key));
    check_mapping(reader, outer, key, node);
    return !node->damaged;
}

static bool check_sections(Reader *reader, const Key *outer, const Key *key, Node *list) {
    if (list->kind != NODE_LIST)
        return refuse(reader, key, list, "a list of mappings",
                      list->kind == NODE_MAPPING ? "; start each entry with '- '" : "");
    uint32_t count = list->count;
    if (!reader_own_items(reader, list, 0)) return false;
    bool fine = true;
    list->count = 0;
    for (uint32_t i = 0; i < count && !reader_gave_up(reader); i++) {
        Node entry = list->items[i];
        if (!spell_out_shorthand(reader, key, &entry)) return false;
        if (entry.kind == NODE_MAPPING) {
            check_mapping(reader, outer, key, &entry);
            list->items[list->count++] = entry;
            fine &= !entry.damaged;
        } else {
            fine = refuse(reader, key, &entry, "a mapping for each entry", advice_for_section(reader, key));
            reader->names_lost |= key->gives_names;
        }
    }
    // A set is kept with its damaged entries. A list inside an entry damages that entry.
    return fine || key->gives_names || key->only;
}

static bool check_list(Reader *reader, const Key *outer, const Key *key, Node *node) {
    if (key->length) return check_tuple(reader, key, node, key->length, false);
    if (node_is_null(node)) *node = node_at(node, NODE_LIST);
    if (node->kind != NODE_LIST && (!key->section || key->widens)) {
        Node only = *node;
        *node = node_at(node, NODE_LIST);
        if (!reader_own_items(reader, node, 1)) return false;
        node->items[node->count++] = only;
    }
    return key->section ? check_sections(reader, outer, key, node) : check_scalars(reader, key, node);
}

static bool check_value(Reader *reader, const Key *outer, const Key *key, Node *node) {
    switch (key->form) {
    case FORM_TUPLE:
        return check_tuple(reader, key, node, key->length, key->widens);
    case FORM_LIST:
        return check_list(reader, outer, key, node);
    case FORM_MAP:
        return check_map(reader, key, node);
    case FORM_ROWS:
        return check_rows(reader, key, node);
    default:
        return key->section ? check_section(reader, outer, key, node) : check_scalar(reader, key, node);
    }
}

void check_scenario(Reader *reader, Node *root) { check_mapping(reader, NULL, key_root(), root); }
