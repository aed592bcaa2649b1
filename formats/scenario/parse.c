#include "formats/scenario/parse.h"

#include "formats/scenario/advice.h"
#include "formats/scenario/lookup.h"

#include <string.h>
#include <yaml.h>

// A long text counts as many values, so that aliases cannot multiply it for free.
enum { BYTES_PER_VALUE = 32 };

// Each different key is stored once. Its stamp tells the last mapping that had it.
typedef struct KnownKey {
    const char *text;
    uint32_t stamp;
} KnownKey;

typedef struct Parser {
    Reader *reader;
    uint32_t source;
    yaml_parser_t yaml;
    yaml_event_t event;
    ARRAY(Node) stack; // the items of the lists and mappings that are still open
    ARRAY(Node) anchored;
    ARRAY(KnownKey) keys;
    Lookup anchors, key_indices;
    uint32_t stamp;
} Parser;

static Node place_of(const Parser *parser, yaml_mark_t mark) {
    return (Node){
        .source = parser->source, .line = (uint32_t)mark.line + 1, .column = (uint32_t)mark.column + 1};
}

// For a byte that may not stand in YAML, libyaml gives an offset and no mark.
static yaml_mark_t mark_at_offset(const char *text, size_t offset) {
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset && text[i]; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + (((unsigned char)text[i] & 0xc0) != 0x80);
    }
    return mark;
}

static const char *advice_for_line(const char *text, size_t line) {
    for (; line > 0 && strchr(text, '\n'); line--) text = strchr(text, '\n') + 1;
    if (strncmp(text, "```", 3) == 0) return "; leave out the ``` lines around it";
    return advice_for_characters(text, strcspn(text, "\n"));
}

static const char *advice_for_syntax(Parser *parser, const char *text) {
    const yaml_parser_t *yaml = &parser->yaml;
    const char *context = yaml->context ? yaml->context : "";
    if (strstr(yaml->problem, "tab character") || (strstr(yaml->problem, "cannot start any token") &&
                                                   yaml->buffer.pointer && *yaml->buffer.pointer == '\t'))
        return "; indent with spaces, not tabs";
    if (strstr(context, "alias")) return "; a glob that starts with * needs quotes";
    if (strstr(yaml->problem, "escape") || strstr(yaml->problem, "hexdecimal"))
        return "; a path with backslashes needs single quotes, or none";
    // A key that never ends is noticed on a later line.
    size_t line = strstr(context, "simple key") ? yaml->context_mark.line : yaml->problem_mark.line;
    const char *advice = advice_for_line(text, line);
    if (!*advice && line > 0 && !*context) advice = advice_for_line(text, line - 1);
    if (!*advice && (strstr(context, "block") || strstr(yaml->problem, "mapping values")))
        advice = "; check the indentation, and that each colon has a space after it";
    return *context ? reader_format(parser->reader, " (%s from line %zu)%s", context,
                                    yaml->context_mark.line + 1, advice)
                    : advice;
}

static bool report_syntax(Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    Reader *reader = parser->reader;
    if (yaml->error == YAML_MEMORY_ERROR || !yaml->problem) return reader_no_memory(reader);
    const char *text = reader->sources.items[parser->source].text;
    bool unreadable = yaml->error == YAML_READER_ERROR;
    Node place = place_of(parser, unreadable ? mark_at_offset(text, yaml->problem_offset) : yaml->problem_mark);
    return reader_error(reader, &place, "this is not valid YAML: %s%s", yaml->problem,
                        unreadable ? "" : advice_for_syntax(parser, text));
}

static bool advance(Parser *parser) {
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) || report_syntax(parser);
}

bool parse_count_repeats(Reader *reader, const Node *place, uint32_t count) {
    reader->repeated_values += count;
    return reader->repeated_values <= LIMIT_REPEATED_VALUES ||
           reader_error(reader, place,
                        "aliases, and files that are named again, repeat more than the limit of %d values",
                        LIMIT_REPEATED_VALUES);
}

static const char *keep_text(Parser *parser, const yaml_char_t *text) {
    const char *copy = arena_copy_text(&parser->reader->arena, (const char *)text);
    if (!copy) reader_no_memory(parser->reader);
    return copy;
}

static const char *keep_key(Parser *parser, const yaml_char_t *text, size_t length) {
    uint32_t index = lookup_find(&parser->key_indices, text, length);
    if (index != NO_INDEX) return parser->keys.items[index].text;
    const char *copy = keep_text(parser, text);
    if (copy && lookup_set(&parser->key_indices, copy, length, (uint32_t)parser->keys.count) &&
        ARRAY_PUSH(parser->keys, (KnownKey){.text = copy}))
        return copy;
    reader_no_memory(parser->reader);
    return NULL;
}

static bool parse_scalar(Parser *parser, Node *node, bool is_key) {
    const yaml_char_t *text = parser->event.data.scalar.value;
    size_t length = parser->event.data.scalar.length;
    if (strlen((const char *)text) != length)
        return reader_error(parser->reader, node, "text may not hold a zero byte");
    node->quoted = parser->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    node->count = (uint32_t)length;
    node->weight = 1 + node->count / BYTES_PER_VALUE;
    node->text = is_key ? keep_key(parser, text, length) : keep_text(parser, text);
    return node->text != NULL;
}

static bool refuse_depth(Parser *parser, const Node *place) {
    return reader_error(parser->reader, place, "lists and mappings are nested past the limit of %d levels",
                        LIMIT_NESTING);
}

static bool parse_alias(Parser *parser, Node *node, uint32_t depth) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    uint32_t index = lookup_find(&parser->anchors, name, strlen(name));
    if (index >= parser->anchored.count)
        return reader_error(
            parser->reader, node,
            "no anchor &%s is complete before this alias; a glob that starts with * needs quotes", name);
    Node alias = *node;
    *node = parser->anchored.items[index];
    if (depth + node->height > LIMIT_NESTING) return refuse_depth(parser, &alias);
    return parse_count_repeats(parser->reader, &alias, node->weight);
}

// Appends a pair, unless the mapping has that key already.
static bool add_pair(Parser *parser, Node *mapping, const Node *pair) {
    KnownKey *key = &parser->keys.items[lookup_find(&parser->key_indices, pair->text, pair->count)];
    if (key->stamp == parser->stamp) return false;
    key->stamp = parser->stamp;
    memcpy(node_key(mapping, mapping->count++), pair, 2 * sizeof *pair);
    return true;
}

static bool is_merge_key(const Node *key) { return !key->quoted && strcmp(key->text, "<<") == 0; }

// The mappings that the value of a << stands for.
static Node merge_sources(Node *value) {
    return value->kind == NODE_LIST ? *value : (Node){.count = 1, .items = value};
}

static bool close_mapping(Parser *parser, Node *node, Node *items, size_t count) {
    size_t room = count;
    for (size_t i = 0; i < count; i += 2) {
        if (!is_merge_key(&items[i])) continue;
        Node sources = merge_sources(&items[i + 1]);
        for (uint32_t k = 0; k < sources.count; k++) {
            if (sources.items[k].kind != NODE_MAPPING)
                return reader_error(parser->reader, &items[i], "<< takes a mapping or a list of mappings");
            room += 2 * sources.items[k].count;
        }
    }
    node->items = reader_allocate(parser->reader, room, sizeof *items);
    if (!node->items) return false;
    parser->stamp++;
    for (size_t i = 0; i < count; i += 2)
        if (!is_merge_key(&items[i]) && !add_pair(parser, node, &items[i]))
            reader_error(parser->reader, &items[i], "the key '%s' is given twice", items[i].text);
    for (size_t i = 0; i < count; i += 2) {
        Node sources = is_merge_key(&items[i]) ? merge_sources(&items[i + 1]) : (Node){0};
        for (uint32_t k = 0; k < sources.count; k++)
            for (uint32_t pair = 0; pair < sources.items[k].count; pair++)
                add_pair(parser, node, node_key(&sources.items[k], pair));
    }
    return true;
}

static bool parse_node(Parser *parser, Node *node, uint32_t depth, bool is_key);

static bool parse_collection(Parser *parser, Node *node, uint32_t depth) {
    if (depth >= LIMIT_NESTING) return refuse_depth(parser, node);
    bool mapping = parser->event.type == YAML_MAPPING_START_EVENT;
    size_t first = parser->stack.count;
    node->kind = mapping ? NODE_MAPPING : NODE_LIST;
    node->weight = node->height = 1;
    for (;;) {
        if (!advance(parser)) return false;
        if (parser->event.type == YAML_MAPPING_END_EVENT || parser->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        Node item;
        if (!parse_node(parser, &item, depth + 1, mapping && (parser->stack.count - first) % 2 == 0))
            return false;
        if (!ARRAY_PUSH(parser->stack, item)) return reader_no_memory(parser->reader);
        node->weight += item.weight;
        if (item.height >= node->height) node->height = item.height + 1;
    }
    size_t count = parser->stack.count - first;
    if (count == 0) return true;
    parser->stack.count = first;
    if (mapping) return close_mapping(parser, node, parser->stack.items + first, count);
    node->items = parser->stack.items + first;
    node->count = (uint32_t)count;
    return reader_own_items(parser->reader, node, 0);
}

static const yaml_char_t *anchor_of(const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT) return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

// Reads the value that starts at the current event.
static bool parse_node(Parser *parser, Node *node, uint32_t depth, bool is_key) {
    yaml_event_type_t type = parser->event.type;
    *node = place_of(parser, parser->event.start_mark);
    if (is_key && type != YAML_SCALAR_EVENT) return reader_error(parser->reader, node, "a key must be a word");
    if (type == YAML_ALIAS_EVENT) return parse_alias(parser, node, depth);
    const char *anchor = NULL;
    if (anchor_of(&parser->event)) {
        anchor = keep_text(parser, anchor_of(&parser->event));
        if (!anchor) return false;
    }
    if (!(type == YAML_SCALAR_EVENT ? parse_scalar(parser, node, is_key)
                                    : parse_collection(parser, node, depth)))
        return false;
    if (!anchor) return true;
    return (lookup_set(&parser->anchors, anchor, strlen(anchor), (uint32_t)parser->anchored.count) &&
            ARRAY_PUSH(parser->anchored, *node)) ||
           reader_no_memory(parser->reader);
}

static bool parse_stream(Parser *parser, Node *root) {
    *root = node_text_at(&(Node){.source = parser->source, .line = 1, .column = 1}, "");
    while (advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT) return true;
        if (parser->event.type != YAML_DOCUMENT_START_EVENT) continue;
        Node start = place_of(parser, parser->event.start_mark), document;
        if (!advance(parser) || !parse_node(parser, &document, 0, false)) return false;
        if (node_is_null(&document)) continue;
        if (!node_is_null(root))
            return reader_error(parser->reader, &start, "a file holds one document, and a second starts here");
        *root = document;
    }
    return false;
}

bool parse_add_source(Reader *reader, SourceText source, Node *place) {
    *place = (Node){.source = (uint32_t)reader->sources.count};
    return ARRAY_PUSH(reader->sources, source) || reader_no_memory(reader);
}

bool parse_source(Reader *reader, uint32_t source, Node *root) {
    Parser parser = {.reader = reader, .source = source};
    if (!yaml_parser_initialize(&parser.yaml)) return reader_no_memory(reader);
    const char *text = reader->sources.items[source].text;
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, strlen(text));
    yaml_parser_set_encoding(&parser.yaml, YAML_UTF8_ENCODING);
    bool parsed = parse_stream(&parser, root);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    ARRAY_FREE(parser.stack);
    ARRAY_FREE(parser.anchored);
    ARRAY_FREE(parser.keys);
    lookup_free(&parser.anchors);
    lookup_free(&parser.key_indices);
    return parsed;
}
