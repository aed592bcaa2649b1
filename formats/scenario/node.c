#include "formats/scenario/node.h"

#include <string.h>
#include <strings.h>

Node *node_find(const Node *mapping, const char *key) {
    if (!mapping || mapping->kind != NODE_MAPPING) return NULL;
    for (uint32_t i = 0; i < mapping->count; i++) {
        const char *text = node_key(mapping, i)->text;
        if (text[0] == key[0] && strcmp(text, key) == 0) return node_value(mapping, i);
    }
    return NULL;
}

const Node *node_place(const Node *mapping, const char *key) {
    const Node *value = node_find(mapping, key);
    return value ? value : mapping;
}

bool node_is_null(const Node *node) {
    return node->kind == NODE_SCALAR && !node->quoted &&
           (node->count == 0 || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
}

Node node_at(const Node *place, NodeKind kind) {
    return (Node){.kind = (uint8_t)kind, .source = place->source, .line = place->line, .column = place->column};
}

Node node_text_at(const Node *place, const char *text) {
    Node node = node_at(place, NODE_SCALAR);
    node.text = text;
    node.count = (uint32_t)strlen(text);
    return node;
}

void node_remove(Node *mapping, const char *key) {
    Node *value = node_find(mapping, key);
    if (!value) return;
    size_t after = (size_t)(node_key(mapping, mapping->count) - (value + 1));
    memmove(value - 1, value + 1, after * sizeof *value);
    mapping->count--;
}

bool node_precedes(const Node *a, const Node *b) {
    // Included files are read later, but merged in first.
    if (a->source != b->source) return a->source > b->source;
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}
