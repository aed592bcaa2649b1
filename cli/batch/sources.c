#include "cli/batch/sources.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

#include "formats/file.h"
#include "formats/path.h"
#include "sim/base/names.h"

static int compare_entries(const FTSENT **a, const FTSENT **b) {
    return names_compare((*a)->fts_name, (*b)->fts_name);
}

static bool cannot_read(const char *folder, int cause, Error *error) {
    return error_set(error, cause == ENOMEM ? ERROR_RUN : ERROR_INPUT, "cannot read the folder %s: %s", folder,
                     strerror(cause));
}

bool sources_walk(const char *folder, bool (*wanted)(const char *path), TextArray *found, TextArray *folders,
                  Arena *arena, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!walk) return cannot_read(folder, errno, error);
    bool ok = true;
    while (ok) {
        FTSENT *entry = fts_read(walk);
        if (!entry) {
            ok = errno == 0 || cannot_read(folder, errno, error);
            break;
        }
        int kind = entry->fts_info;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR) {
            ok = cannot_read(entry->fts_path, entry->fts_errno, error);
        } else if (kind == FTS_D ? folders != NULL
                                 : kind != FTS_DP && kind != FTS_DC && wanted(entry->fts_path)) {
            TextArray *list = kind == FTS_D ? folders : found;
            const char *path = arena_copy_text(arena, entry->fts_path);
            ok = (path && ARRAY_PUSH(*list, path)) || error_no_memory(error);
        }
    }
    fts_close(walk);
    return ok;
}

const char *sources_below_suite(const char *path) {
    const char *below = NULL;
    for (const char *found = path; (found = strstr(found, SOURCES_SUITE_FOLDER)); found++) {
        const char *after = found + strlen(SOURCES_SUITE_FOLDER);
        if (!*after || *after == '/') below = after;
    }
    return below;
}

static int compare_places(const void *a, const void *b, void *texts) {
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    int order = strcmp(((const char **)texts)[left], ((const char **)texts)[right]);
    return order ? order : (left > right) - (left < right);
}

size_t *sources_first_equal(const TextArray *texts) {
    size_t *order = memory_allocate(texts->count, sizeof *order);
    size_t *first = order ? memory_allocate(texts->count, sizeof *first) : NULL;
    if (first) {
        for (size_t i = 0; i < texts->count; i++) order[i] = first[i] = i;
        qsort_r(order, texts->count, sizeof *order, compare_places, texts->items);
        for (size_t i = 1; i < texts->count; i++)
            if (strcmp(texts->items[order[i]], texts->items[order[i - 1]]) == 0)
                first[order[i]] = first[order[i - 1]];
    }
    free(order);
    return first;
}

static bool add_source(Sources *sources, const char *path, const char *name, bool in_folder, Error *error) {
    const char *stem = path_stem(&sources->arena, name);
    return (stem && ARRAY_PUSH(sources->files, (Source){path, stem, in_folder})) || error_no_memory(error);
}

static bool add_folder(Sources *sources, const char *folder, Error *error) {
    TextArray found = {0};
    bool ok = sources_walk(folder, path_is_scenario, &found, &sources->folders, &sources->arena, error);
    for (size_t i = 0; ok && i < found.count; i++) {
        const char *below = found.items[i] + strlen(folder);
        ok = add_source(sources, found.items[i], below + strspn(below, "/"), true, error);
    }
    ARRAY_FREE(found);
    return ok;
}

static bool drop_repeats(Sources *sources) {
    TextArray places = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < sources->files.count; i++) {
        const char *place = path_absolute(&sources->arena, sources->here, sources->files.items[i].path);
        ok = place && ARRAY_PUSH(places, place);
    }
    size_t *first = ok ? sources_first_equal(&places) : NULL, kept = 0;
    ok = first != NULL;
    for (size_t i = 0; ok && i < places.count; i++)
        if (first[i] == i) sources->files.items[kept++] = sources->files.items[i];
    sources->files.count = kept;
    free(first);
    ARRAY_FREE(places);
    return ok;
}

bool sources_find(Sources *sources, Operands operands, Error *error) {
    sources->here = path_here(&sources->arena, error);
    if (!sources->here) return false;

    for (size_t i = 0; i < operands.count; i++) {
        const char *path = operands.items[i];
        if (path_is_folder(path) ? !add_folder(sources, path, error)
                                 : !add_source(sources, path, file_base_name(path), false, error))
            return false;
    }
    if (!sources->files.count)
        return error_set(error, ERROR_INPUT, "there is no .yaml, .yml or .json file in %s%s", operands.items[0],
                         operands.count > 1 ? " or the other folders" : "");
    return drop_repeats(sources) || error_no_memory(error);
}

void sources_free(Sources *sources) {
    ARRAY_FREE(sources->files);
    ARRAY_FREE(sources->folders);
    arena_free(&sources->arena);
}
