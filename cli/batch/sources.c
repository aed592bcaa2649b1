#include "cli/batch/sources.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/batch/paths.h"
#include "formats/file.h"
#include "sim/base/names.h"

typedef struct Walk {
    bool (*wanted)(const char *path);
    TextArray *found, *folders;
    Arena *arena;
    Error *error;
} Walk;

// The folders that lead to the one being read. A symbolic link to one of them is not followed.
typedef struct Trail {
    struct stat about;
    const struct Trail *outer;
} Trail;

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return names_compare((*a)->d_name, (*b)->d_name);
}

static bool closes_loop(const Trail *trail) {
    for (const Trail *outer = trail->outer; outer; outer = outer->outer)
        if (outer->about.st_dev == trail->about.st_dev && outer->about.st_ino == trail->about.st_ino)
            return true;
    return false;
}

static bool visit(const Walk *walk, const char *path, const Trail *outer) {
    Trail trail = {.outer = outer};
    if (stat(path, &trail.about) != 0 || !S_ISDIR(trail.about.st_mode))
        return !walk->wanted(path) || ARRAY_PUSH(*walk->found, path) || error_no_memory(walk->error);
    if (closes_loop(&trail)) return true;
    if (walk->folders && !ARRAY_PUSH(*walk->folders, path)) return error_no_memory(walk->error);

    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, compare_entries);
    if (count < 0)
        return error_set(walk->error, errno == ENOMEM ? ERROR_RUN : ERROR_INPUT,
                         "cannot read the folder %s: %s", path, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *inner = ok ? path_join(walk->arena, path, entries[i]->d_name) : NULL;
        ok = ok && (inner ? visit(walk, inner, &trail) : error_no_memory(walk->error));
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool sources_walk(const char *folder, bool (*wanted)(const char *path), TextArray *found, TextArray *folders,
                  Arena *arena, Error *error) {
    return visit(&(Walk){wanted, found, folders, arena, error}, folder, NULL);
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
    char *here = getcwd(NULL, 0);
    if (!here) return error_set(error, ERROR_RUN, "cannot find the current folder: %s", strerror(errno));
    sources->here = path_absolute(&sources->arena, "", here);
    free(here);
    if (!sources->here) return error_no_memory(error);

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
