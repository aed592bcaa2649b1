#include "cli/batch/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/batch/control_files.h"
#include "formats/file.h"
#include "formats/path.h"
#include "formats/trajectory/reader.h"

enum { HEAD_BYTES = 128 };

bool output_holds_other(const char *path, OutputKind kind) {
    struct stat about;
    if (!path || stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size == 0) return false;
    if (kind == OUTPUT_DUMP) return !trajectory_has_magic(path);
    char head[HEAD_BYTES] = "";
    FILE *stream = fopen(path, "rbe");
    bool read = stream && fread(head, 1, sizeof head - 1, stream) > 0;
    if (stream) fclose(stream);
    return !read || !(kind == OUTPUT_JUNIT ? strstr(head, "<testsuites name=\"topple\"") != NULL
                                           : strncmp(head, "scenario,", strlen("scenario,")) == 0 &&
                                                 strstr(head, "result,hash,"));
}

bool output_check_name(const char *flag, const char *path, OutputKind kind, Error *error) {
    if (!path) return true;
    bool is_dump = kind != OUTPUT_DUMP && (file_has_ending(path, ".traj") || trajectory_has_magic(path));
    return (!is_dump && !path_is_scenario(path)) ||
           error_set(error, ERROR_INPUT, "%s %s names a %s, and would be written over; give it another ending",
                     flag, path, is_dump ? "dump" : "scenario");
}

bool output_spare_inputs(const char *flag, const char *path, const Source *source, const TextArray *overrides,
                         Error *error) {
    Scenario scenario = {0};
    ScenarioOptions options = {.overrides = overrides->items,
                               .override_count = overrides->count,
                               .allow_fragment = true,
                               .least_steps = INT32_MAX};
    ErrorKind loaded = scenario_load(&scenario, source->path, options);
    bool reads = false;
    for (size_t i = 0; !reads && i < scenario.paths.count; i++)
        reads = path_is_same_file(path, scenario.paths.items[i]);
    scenario_free(&scenario);
    if (loaded == ERROR_RUN) return error_no_memory(error);
    if (reads)
        return error_set(error, ERROR_INPUT, "%s %s is an input of %s, and is left as it is; give another name",
                         flag, path, source->path);
    return loaded == ERROR_NONE ||
           error_set(error, ERROR_INPUT,
                     "%s %s may be an input of %s, which is not valid; give another name, or delete the file",
                     flag, path, source->path);
}

bool output_spare_controller(const char *flag, const char *path, OutputKind kind, const char *command,
                             Error *error) {
    if (!command || !output_holds_other(path, kind)) return true;
    Arena arena = {0};
    TextArray files = {0};
    bool listed = control_files_list(command, &files, &arena);
    // The shell may make more of a word than is seen here, and a link may have another name.
    bool named = strstr(command, file_base_name(path)) != NULL;
    for (size_t i = 0; !named && i < files.count; i++) named = path_is_same_file(path, files.items[i]);
    ARRAY_FREE(files);
    arena_free(&arena);
    if (!listed) return error_no_memory(error);
    return !named ||
           error_set(error, ERROR_INPUT, "%s %s is named by --control, and is left as it is; give another name",
                     flag, path);
}
