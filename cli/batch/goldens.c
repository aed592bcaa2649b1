#include "cli/batch/goldens.h"

#include <string.h>

#include "cli/batch/paths.h"
#include "formats/file.h"

#define SCENARIOS "/scenarios"

// For an absolute folder of scenarios. The result is absolute too.
static const char *golden_folder(Sources *sources, const char *root, const char *folder) {
    const char *outside = folder + strlen(folder), *inside = outside;
    for (const char *found = folder; (found = strstr(found, SCENARIOS)); found++) {
        const char *after = found + strlen(SCENARIOS);
        if (*after && *after != '/') continue;
        outside = found;
        inside = after;
    }
    Arena *arena = &sources->arena;
    if (!root) return path_format(arena, "%.*s/golden%s", (int)(outside - folder), folder, inside);
    const char *whole_root = path_absolute(arena, sources->here, root);
    return whole_root ? path_format(arena, "%s%s", whole_root, inside) : NULL;
}

// Short when it is below the current folder, and otherwise relative only if the user's path was.
static const char *shorten(Sources *sources, const char *path, const char *given) {
    const char *way = path ? path_relative(&sources->arena, sources->here, path) : NULL;
    return way && *given == '/' && strncmp(way, "../", 3) == 0 ? path : way;
}

static const char *locate(Sources *sources, const char *root, const char *scenario) {
    Arena *arena = &sources->arena;
    char *whole = path_absolute(arena, sources->here, scenario);
    const char *stem = whole ? path_stem(arena, file_base_name(whole)) : NULL;
    if (!stem) return NULL;
    char *slash = strrchr(whole, '/');
    if (slash) *slash = '\0';
    const char *folder = golden_folder(sources, root, whole);
    return folder ? shorten(sources, path_format(arena, "%s/%s.traj", folder, stem), root ? root : scenario)
                  : NULL;
}

bool goldens_locate(Sources *sources, const char *root, TextArray *goldens) {
    for (size_t i = 0; i < sources->files.count; i++) {
        const char *golden = locate(sources, root, sources->files.items[i].path);
        if (!golden || !ARRAY_PUSH(*goldens, golden)) return false;
    }
    return true;
}

static bool is_dump(const char *path) { return strcmp(file_ending(path), ".traj") == 0; }

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool list_dumps(Sources *sources, const char *root, TextArray *dumps, Error *error) {
    const char *searched = NULL;
    for (size_t i = 0; i < sources->folders.count; i++) {
        const char *given = sources->folders.items[i];
        const char *whole = path_absolute(&sources->arena, sources->here, given);
        const char *folder = whole ? golden_folder(sources, root, whole) : NULL;
        if (!folder) return error_no_memory(error);
        if ((searched && is_within(folder, searched)) || !path_is_folder(folder)) continue;
        searched = folder;
        size_t first = dumps->count;
        if (!sources_walk(folder, is_dump, dumps, NULL, &sources->arena, error)) return false;
        for (size_t j = first; j < dumps->count; j++) {
            dumps->items[j] = shorten(sources, dumps->items[j], root ? root : given);
            if (!dumps->items[j]) return error_no_memory(error);
        }
    }
    return true;
}

bool goldens_find_orphans(Sources *sources, const char *root, const TextArray *goldens, TextArray *orphans,
                          Error *error) {
    // With the scenarios' goldens listed first, an orphan is a later entry that repeats none before it.
    TextArray all = {0};
    bool ok = ARRAY_RESIZE(all, goldens->count) || error_no_memory(error);
    for (size_t i = 0; i < all.count; i++) all.items[i] = goldens->items[i];
    ok = ok && list_dumps(sources, root, &all, error);
    size_t *first = ok ? sources_first_equal(&all) : NULL;
    ok = ok && (first || error_no_memory(error));
    for (size_t i = goldens->count; first && ok && i < all.count; i++)
        ok = first[i] != i || ARRAY_PUSH(*orphans, all.items[i]) || error_no_memory(error);
    free(first);
    ARRAY_FREE(all);
    return ok;
}
