#include "formats/scenario/write.h"

#include "formats/scenario/keys/cloth.h"
#include "formats/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Mappings are written on one line when they are given this in place of an indent.
enum { IN_FLOW = -1 };

typedef struct Writer {
    Reader *reader;
    const Node *root;
    bool binding;
    const char *folder; // the working one, with its slash
    Text text;
} Writer;

static void put(Writer *writer, const char *text) { text_add(&writer->text, text); }

static void put_line_break(Writer *writer, int indent) {
    if (writer->text.count) put(writer, "\n");
    for (int i = 0; i < indent; i++) put(writer, " ");
}

// The code and length of a character that YAML would refuse or take for a line's end; else a length of 0.
static size_t special_character(const unsigned char *text, unsigned *code) {
    *code = text[0];
    if (text[0] < ' ' || text[0] == 0x7f) return 1;
    *code = text[1];
    if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0) return 2;
    if ((text[0] != 0xe2 && text[0] != 0xef) || !text[1] || !text[2]) return 0;
    *code = (text[0] & 0x0fU) << 12 | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
    return *code == 0x2028 || *code == 0x2029 || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
}

static bool needs_quotes(const char *text) {
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_/0123456789.-";
    uint64_t truth;
    return text[strspn(text, word)] || strchr("0123456789.-", text[0]) ||
           node_is_null(&(Node){.text = text, .count = 1}) ||
           key_read_whole(&(Key){.element = ELEMENT_BOOL}, text, &truth);
}

static void put_text(Writer *writer, const char *text) {
    if (!needs_quotes(text)) {
        put(writer, text);
        return;
    }
    put(writer, "\"");
    while (*text) {
        unsigned code;
        size_t length = special_character((const unsigned char *)text, &code);
        char escape[sizeof "\\uffffffff"];
        if (length) {
            snprintf(escape, sizeof escape, "\\u%04x", code);
            put(writer, escape);
        } else {
            if (*text == '"' || *text == '\\') put(writer, "\\");
            text_add_bytes(&writer->text, text, length = 1);
        }
        text += length;
    }
    put(writer, "\"");
}

static void put_path(Writer *writer, const Node *node) {
    if (writer->binding || strcmp(node->text, VERTEX_COLOR) == 0) {
        put_text(writer, node->text);
        return;
    }
    const char *path = reader_path(writer->reader, node);
    put_text(writer, reader_format(writer->reader, "%s%s", path[0] == '/' ? "" : writer->folder, path));
}

static void put_scalar(Writer *writer, const Key *key, const Node *node) {
    uint64_t value = 0;
    char digits[sizeof "18446744073709551615"];
    if (key->element == ELEMENT_FILE) {
        put_path(writer, node);
    } else if (key->element == ELEMENT_FLOAT || key->element == ELEMENT_DOUBLE) {
        put(writer, node->text);
    } else if (key->element >= ELEMENT_TEXT || (key->element >= ELEMENT_CHOICE && !writer->binding)) {
        put_text(writer, node->text);
    } else if (key_read_whole(key, node->text, &value) && key->element == ELEMENT_BOOL) {
        put(writer, value ? "true" : "false");
    } else {
        snprintf(digits, sizeof digits, "%" PRIu64, value);
        put(writer, digits);
    }
}

// Writes the inside of a list of scalars or of rows. `first` tells whether a comma must come before.
static void put_items(Writer *writer, const Key *key, const Node *list, bool *first) {
    for (uint32_t i = 0; i < (list->kind == NODE_LIST ? list->count : key->length); i++) {
        const Node *item = list->kind == NODE_LIST ? &list->items[i] : list;
        if (item->kind == NODE_LIST && writer->binding) {
            put_items(writer, key, item, first);
            continue;
        }
        put(writer, *first ? "" : ", ");
        *first = false;
        if (item->kind == NODE_SCALAR) {
            put_scalar(writer, key, item);
            continue;
        }
        put(writer, "[");
        put_items(writer, key, item, &(bool){true});
        put(writer, "]");
    }
}

static void put_map(Writer *writer, const Key *key, const Node *map) {
    put(writer, writer->binding ? "[" : "{");
    for (uint32_t i = 0; i < map->count; i++) {
        put(writer, i ? ", " : "");
        if (!writer->binding) put_text(writer, node_key(map, i)->text);
        put(writer, writer->binding ? "" : ": ");
        put_scalar(writer, key, node_value(map, i));
    }
    put(writer, writer->binding ? "]" : "}");
}

static void put_mapping(Writer *writer, const Key *holder, const Node *mapping, int indent);

static void put_sections(Writer *writer, const Key *key, const Node *list, int indent) {
    bool flow = indent == IN_FLOW || list->count == 0;
    if (flow) put(writer, " [");
    for (uint32_t i = 0; i < list->count; i++) {
        if (!flow) put_line_break(writer, indent + 2);
        put(writer, !flow ? "- " : i ? ", " : "");
        put_mapping(writer, key, &list->items[i], flow ? IN_FLOW : indent + 4);
    }
    if (flow) put(writer, "]");
}

static void put_value(Writer *writer, const Key *key, const Node *node, int indent) {
    if (key->section && key->form == FORM_LIST) {
        put_sections(writer, key, node, indent);
        return;
    }
    put(writer, " ");
    if (key->section) {
        put_mapping(writer, key, node->kind == NODE_MAPPING ? node : NULL, IN_FLOW);
    } else if (key->form == FORM_MAP) {
        put_map(writer, key, node);
    } else if (key->form == FORM_ONE) {
        put_scalar(writer, key, node);
    } else if (node->kind == NODE_SCALAR && node->text[0] == '[') {
        put(writer, node->text); // a default
    } else {
        put(writer, "[");
        put_items(writer, key, node, &(bool){true});
        put(writer, "]");
    }
}

// Bound structs start zeroed, so libcyaml is spared most defaults.
static bool is_zero(const char *yaml) { return !yaml[strspn(yaml, "[0, ]")] || strcmp(yaml, "false") == 0; }

static void put_mapping(Writer *writer, const Key *holder, const Node *mapping, int indent) {
    const Section *section = holder->section();
    bool first = true;
    for (uint32_t i = 0; i < section->count; i++) {
        const Key *key = &section->keys[i];
        const Node *value = node_find(mapping, key_name(key));
        KeyText room;
        Node fallback = {.text = value || !key_serves(key, holder->variant)
                                     ? NULL
                                     : key_default_in(key, writer->root, &room)};
        if (!value && (!fallback.text || (writer->binding && is_zero(fallback.text)))) continue;
        if (indent == IN_FLOW)
            put(writer, first ? "{" : ", ");
        else if (!first)
            put_line_break(writer, indent);
        first = false;
        put(writer, key_name(key));
        put(writer, ":");
        put_value(writer, key, value ? value : &fallback, indent);
    }
    put(writer, first ? "{}" : indent == IN_FLOW ? "}" : "");
}

char *write_scenario(Reader *reader, const Node *root, WriteStyle style) {
    Writer writer = {.reader = reader, .root = root, .binding = style == WRITE_FOR_BINDING, .folder = ""};
    char *folder = writer.binding ? NULL : getcwd(NULL, 0);
    if (folder) writer.folder = reader_format(reader, "%s/", folder);
    free(folder);
    put_mapping(&writer, key_root(), root, 0);
    text_add_bytes(&writer.text, "\n", sizeof "\n");
    if (writer.text.failed || reader->out_of_memory) {
        ARRAY_FREE(writer.text);
        reader_no_memory(reader);
    }
    return writer.text.items;
}
