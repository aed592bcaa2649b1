#include "cli/batch/inclusions.h"

#include <string.h>

#include "formats/path.h"

static bool add_includes(Inclusions *inclusions, const char *path, Error *error) {
    Scenario scenario = {0};
    bool ok = scenario_load(&scenario, path, (ScenarioOptions){.only_includes = true}) != ERROR_RUN;
    // The first is the file itself.
    for (size_t i = 1; ok && i < scenario.paths.count; i++) {
        const char *real = path_real(&inclusions->arena, scenario.paths.items[i]);
        ok = real && lookup_set(&inclusions->included, real, strlen(real), 0);
    }
    scenario_free(&scenario);
    return ok || error_no_memory(error);
}

static bool list_files(Inclusions *inclusions, const Sources *sources, TextArray *files, Error *error) {
    const char *walked = "";
    for (size_t i = 0; i < sources->files.count; i++) {
        char *path = path_absolute(&inclusions->arena, sources->here, sources->files.items[i].path);
        const char *below = path ? sources_below_suite(path) : NULL;
        if (!path || (!below && !ARRAY_PUSH(*files, path))) return error_no_memory(error);
        if (!below) continue;
        path[below - path] = '\0';
        if (strcmp(path, walked) != 0 &&
            !sources_walk(path, path_is_scenario, files, NULL, &inclusions->arena, error))
            return false;
        walked = path;
    }
    return true;
}

bool inclusions_have(Inclusions *inclusions, const Sources *sources, const char *fragment, Error *error) {
    pthread_mutex_lock(&inclusions->lock);
    TextArray files = {0};
    bool ok = inclusions->gathered || list_files(inclusions, sources, &files, error);
    for (size_t i = 0; ok && i < files.count; i++) ok = add_includes(inclusions, files.items[i], error);
    ARRAY_FREE(files);
    inclusions->gathered = ok;
    const char *real = ok ? path_real(&inclusions->arena, fragment) : NULL;
    if (ok && !real) error_no_memory(error);
    bool found = real && lookup_find(&inclusions->included, real, strlen(real)) != NO_INDEX;
    pthread_mutex_unlock(&inclusions->lock);
    return found;
}

void inclusions_free(Inclusions *inclusions) {
    lookup_free(&inclusions->included);
    arena_free(&inclusions->arena);
}
