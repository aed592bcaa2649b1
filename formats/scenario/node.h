// YAML as a tree that remembers where each value was written.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum NodeKind { NODE_SCALAR, NODE_LIST, NODE_MAPPING } NodeKind;

// An alias is a copy of its anchor's node, with the same items. So items are never changed in place.
typedef struct Node {
    uint8_t kind;
    uint8_t height;  // levels below it
    bool quoted;     // and so neither a number nor null
    bool damaged;    // something in it was refused and left out
    uint32_t source; // in Reader.sources
    uint32_t line, column;
    uint32_t count;  // bytes, entries or pairs
    uint32_t weight; // values in it, with aliases written out
    union {
        const char *text;
        struct Node *items; // a mapping's are key, value, key, value...
    };
} Node;

static inline Node *node_key(const Node *mapping, uint32_t pair) { return &mapping->items[2 * pair]; }
static inline Node *node_value(const Node *mapping, uint32_t pair) { return &mapping->items[2 * pair + 1]; }

// NULL unless `mapping` is a mapping with that key.
Node *node_find(const Node *mapping, const char *key);
// The key's value, or else the mapping: the place to blame.
const Node *node_place(const Node *mapping, const char *key);
// Nothing, ~ or null.
bool node_is_null(const Node *node);
// An empty node of that kind, at the place of another.
Node node_at(const Node *place, NodeKind kind);
Node node_text_at(const Node *place, const char *text);
// Changes the items, so they must be the caller's own copy.
void node_remove(Node *mapping, const char *key);
// Whether `a` is written before `b`.
bool node_precedes(const Node *a, const Node *b);
