#include "formats/trajectory/selection.h"

#include <string.h>

#include "sim/base/names.h"

// Leaves the number as it is when there are no digits. False if it is too large.
static bool read_number(const char **text, uint32_t *number) {
    for (uint64_t value = 0; **text >= '0' && **text <= '9'; ++*text) {
        value = 10 * value + (uint64_t)(**text - '0');
        if (value >= STEP_LAST) return false;
        *number = (uint32_t)value;
    }
    return true;
}

static bool read_step(const char **text, uint32_t *step) {
    if (strncmp(*text, "last", strlen("last")) != 0) return read_number(text, step);
    *text += strlen("last");
    *step = STEP_LAST;
    return true;
}

void step_range_settle(StepRange *range, uint32_t last_step) {
    if (range->first == STEP_LAST) range->first = last_step;
    if (range->last == STEP_LAST) range->last = NO_INDEX;
}

bool step_range_parse(StepRange *range, const char *text, Error *error) {
    *range = (StepRange){0, NO_INDEX, 1};
    if (!text) return true;
    const char *next = text;
    bool valid = *next && read_step(&next, &range->first);
    if (!*next) range->last = range->first;
    uint32_t *const later[] = {&range->last, &range->stride};
    for (size_t i = 0; valid && i < COUNT_OF(later) && *next == ':'; i++) {
        next++;
        valid = (i == 0 ? read_step : read_number)(&next, later[i]);
    }
    if (!valid || *next)
        return error_set(error, ERROR_INPUT,
                         "--steps takes FIRST:LAST[:STRIDE] in whole numbers or 'last', not '%s'", text);
    if (range->stride == 0)
        return error_set(error, ERROR_INPUT, "--steps %s: the stride must be 1 or more", text);
    return range->first <= range->last ||
           error_set(error, ERROR_INPUT, "--steps %s: the last step is before the first", text);
}

static bool pick(bool *picked, const char *glob, const char *name) {
    bool matches = names_match(glob, name);
    *picked |= matches;
    return matches;
}

static bool pick_matches(Selection *selection, const Scene *scene, SelectionUse use, const char *glob) {
    bool any = false;
    for (size_t i = 0; i < scene->bodies.count; i++)
        any |= pick(&selection->bodies[i], glob, scene->bodies.items[i].name);
    for (size_t i = 0; i < scene->cloths.count; i++)
        any |= pick(&selection->cloths[i], glob, scene->cloths.items[i].name);
    for (size_t i = 0; i < scene->characters.count; i++)
        any |= pick(&selection->characters[i], glob, scene->characters.items[i].name);
    if (use != SELECT_ROWS) return any;
    for (size_t i = 0; i < scene->joints.count; i++)
        any |= pick(&selection->joints[i], glob, scene->joints.items[i].name);
    for (size_t i = 0; i < scene->queries.count; i++)
        any |= pick(&selection->queries[i], glob, scene->queries.items[i].name);
    return any;
}

bool selection_make(Selection *selection, const Scene *scene, SelectionUse use, const char *const *globs,
                    size_t glob_count, Error *error) {
    *selection = (Selection){0};
    selection->bodies = arena_allocate(&selection->arena, scene->bodies.count, sizeof(bool));
    selection->cloths = arena_allocate(&selection->arena, scene->cloths.count, sizeof(bool));
    selection->characters = arena_allocate(&selection->arena, scene->characters.count, sizeof(bool));
    selection->joints = arena_allocate(&selection->arena, scene->joints.count, sizeof(bool));
    selection->queries = arena_allocate(&selection->arena, scene->queries.count, sizeof(bool));
    if (!selection->bodies || !selection->cloths || !selection->characters || !selection->joints ||
        !selection->queries)
        return error_no_memory(error);
    if (glob_count == 0) pick_matches(selection, scene, use, "*");
    for (size_t i = 0; i < glob_count; i++)
        if (!pick_matches(selection, scene, use, globs[i]))
            return error_set(error, ERROR_INPUT, "--%s '%s' matches no %s in the dump",
                             use == SELECT_FOCUS ? "focus" : "only", globs[i],
                             use == SELECT_ROWS ? "name" : "body or cloth");
    return true;
}

void selection_free(Selection *selection) {
    arena_free(&selection->arena);
    *selection = (Selection){0};
}

SelectionFlags selection_flags(const Selection *selection, const Scene *scene, RowTable table) {
    if (table == ROWS_CLOTH) return (SelectionFlags){selection->cloths, scene->cloths.count};
    if (table == ROWS_SKIN) return (SelectionFlags){selection->characters, scene->characters.count};
    if (table == ROWS_JOINTS) return (SelectionFlags){selection->joints, scene->joints.count};
    if (table == ROWS_QUERIES) return (SelectionFlags){selection->queries, scene->queries.count};
    return (SelectionFlags){selection->bodies, scene->bodies.count};
}
