#include "cli/batch/control_files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/path.h"
#include "formats/scenario/inputs.h"

#define QUOTES "'\""

// Whether the output of a program goes to the word, as to a log.
static bool is_written(const char *command, const char *word) {
    while (word > command && strchr(" \t" QUOTES, word[-1])) word--;
    return word > command && word[-1] == '>';
}

static bool add_words(const char *command, const char *separators, TextArray *files, Arena *arena) {
    char *copy = arena_copy_text(arena, command), *rest = copy;
    for (const char *word; (word = strsep(&rest, separators));) {
        struct stat about;
        if (stat(word, &about) == 0 && S_ISREG(about.st_mode) && access(word, R_OK) == 0 &&
            !is_written(command, command + (word - copy)) && !ARRAY_PUSH(*files, word))
            return false;
    }
    return copy != NULL;
}

// A name that is quoted may have spaces.
bool control_files_list(const char *command, TextArray *files, Arena *arena) {
    return add_words(command, " \t\n=<>|;&()" QUOTES, files, arena) &&
           (!strpbrk(command, QUOTES) || add_words(command, QUOTES, files, arena));
}

static bool note_file(Scenario *scenario, const char *here, const char *path, const char *word, Error *error) {
    Arena *arena = &scenario->arena;
    const char *whole = path_absolute(arena, here, path), *folder = whole ? path_folder(arena, whole) : NULL,
               *file = folder ? path_absolute(arena, here, word) : NULL;
    InputFile input = {.name = file ? path_relative(arena, folder, file) : NULL};
    if (!input.name) return error_no_memory(error);
    return file_digest(word, &input.digest, error) &&
           (ARRAY_PUSH(scenario->provenance.files, input) || error_no_memory(error));
}

bool control_files_note(Scenario *scenario, const char *path, const char *command, Error *error) {
    if (!command) return true;
    TextArray files = {0};
    const char *here = path_here(&scenario->arena, error);
    bool noted = here && (control_files_list(command, &files, &scenario->arena) || error_no_memory(error));
    for (size_t i = 0; noted && i < files.count; i++)
        noted = note_file(scenario, here, path, files.items[i], error);
    ARRAY_FREE(files);
    inputs_sort(&scenario->provenance);
    return noted;
}
