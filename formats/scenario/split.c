// Splits a list of values into the text of each, as --sweep needs.
#include <string.h>
#include <yaml.h>

#include "formats/scenario/limits.h"
#include "formats/scenario/scenario.h"
#include "formats/text.h"

// libyaml's marks count characters.
static bool keep_entry(const char *text, size_t from, size_t to, TextArray *values, Arena *arena) {
    const char *start = text_skip_characters(text, from);
    size_t length = (size_t)(text_skip_characters(start, to - from) - start);
    char *copy = arena_allocate(arena, length + 1, 1);
    return copy && ARRAY_PUSH(*values, memcpy(copy, start, length));
}

static bool split_events(yaml_parser_t *yaml, const char *text, TextArray *values, Arena *arena, Error *error) {
    size_t depth = 0, start = 0;
    for (bool closed = false;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(yaml, &event))
            return yaml->problem
                       ? error_set(error, ERROR_INPUT, "this is not a list of values: %s", yaml->problem)
                       : error_no_memory(error);
        yaml_event_type_t type = event.type;
        size_t end = event.end_mark.index;
        bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        bool closes = type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (depth == 1) start = event.start_mark.index;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT) return true;
        depth = depth + opens - closes;
        if (depth > LIMIT_NESTING || (closed && depth))
            return error_set(error, ERROR_INPUT, "this is not one list of values, or it is nested too deeply");
        closed |= closes && depth == 0;
        if (depth == 1 && !opens && !keep_entry(text, start, end, values, arena)) return error_no_memory(error);
    }
}

bool scenario_split_values(const char *list, TextArray *values, Arena *arena, Error *error) {
    size_t length = strlen(list), before = values->count;
    char *text = arena_allocate(arena, length + sizeof "[]", 1);
    yaml_parser_t yaml;
    if (!text || !yaml_parser_initialize(&yaml)) return error_no_memory(error);
    text[0] = '[';
    *stpcpy(text + 1, list) = ']';
    yaml_parser_set_input_string(&yaml, (const unsigned char *)text, length + 2);
    bool split = split_events(&yaml, text, values, arena, error);
    yaml_parser_delete(&yaml);
    return split && (values->count > before || error_set(error, ERROR_INPUT, "the list has no values"));
}
