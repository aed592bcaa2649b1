#include "cli/batch/sweep.h"

#include <string.h>

#include "formats/path.h"

static bool parse_key(SweptKey *key, const char *flag, Arena *arena, Error *error) {
    const char *equals = strchr(flag, '=');
    if (!equals || equals == flag)
        return error_set(error, ERROR_INPUT, "--sweep takes PATH=A,B,..., not '%s'", flag);
    key->path = path_format(arena, "%.*s", (int)(equals - flag), flag);
    if (!key->path) return error_no_memory(error);
    if (!scenario_split_values(equals + 1, &key->values, arena, error))
        return error_set(error, error->kind, "--sweep %s: %s", key->path, error_message(error));

    key->overrides = arena_allocate(arena, key->values.count, sizeof *key->overrides);
    if (!key->overrides) return error_no_memory(error);
    for (size_t i = 0; i < key->values.count; i++) {
        key->overrides[i] = path_format(arena, "%s=%s", key->path, key->values.items[i]);
        if (!key->overrides[i]) return error_no_memory(error);
    }
    return true;
}

bool sweep_parse(Sweep *sweep, const TextArray *flags, Error *error) {
    sweep->keys = arena_allocate(&sweep->arena, flags->count, sizeof *sweep->keys);
    if (!sweep->keys) return error_no_memory(error);
    sweep->key_count = flags->count;
    sweep->size = 1;
    for (size_t i = flags->count; i-- > 0;) {
        SweptKey *key = &sweep->keys[i];
        if (!parse_key(key, flags->items[i], &sweep->arena, error)) return false;
        for (size_t later = i + 1; later < flags->count; later++)
            if (strcmp(key->path, sweep->keys[later].path) == 0)
                return error_set(error, ERROR_INPUT, "--sweep %s is given twice; put its values in one list",
                                 key->path);
        if (key->values.count > MAX_RUNS / sweep->size)
            return error_set(error, ERROR_INPUT, "the sweep has more than %d combinations", MAX_RUNS);
        key->stride = sweep->size;
        sweep->size *= key->values.count;
    }
    return true;
}

void sweep_free(Sweep *sweep) {
    for (size_t i = 0; i < sweep->key_count; i++) ARRAY_FREE(sweep->keys[i].values);
    arena_free(&sweep->arena);
}
