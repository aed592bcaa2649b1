#include "formats/provenance.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/path.h"

void provenance_free(Provenance *provenance) {
    ARRAY_FREE(provenance->files);
    ARRAY_FREE(provenance->values);
}

void provenance_write_images(const Provenance *provenance, Text *text) {
    const char *bar = "";
    for (size_t i = 0; i < provenance->files.count; i++) {
        const InputFile *file = &provenance->files.items[i];
        if (!file_has_ending(file->name, ".png") && !file_has_ending(file->name, ".svg")) continue;
        text_format(text, "%s%s:%" PRIu64 ":%08" PRIx32, bar, file->name, file->digest.size,
                    file->digest.checksum);
        bar = "|";
    }
}

// A name that holds a bar is cut short, and its file is then known by its content alone.
bool provenance_read_images(Provenance *provenance, char *list) {
    for (char *name; (name = strsep(&list, "|"));) {
        char *checksum = strrchr(name, ':');
        if (checksum) *checksum++ = '\0';
        char *size = strrchr(name, ':');
        if (!checksum || !size) continue;
        *size++ = '\0';
        FileDigest digest = {strtoull(size, NULL, 10), (uint32_t)strtoul(checksum, NULL, 16)};
        if (!ARRAY_PUSH(provenance->files, (InputFile){name, digest})) return false;
    }
    return true;
}

static void add_literally(Text *pattern, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) text_format(pattern, "%s%c", text[i] == '/' ? "" : "\\", text[i]);
}

// For an input that has been edited since. `whole` is absolute. A dump does not say where its scenario is, so
// one is sought wherever the name would lead from.
static bool lies_at(const char *whole, const char *name, const char *scenario, Error *error) {
    if (*name == '/') return strcmp(whole, name) == 0;
    size_t ups = 0;
    for (; strncmp(name, "../", 3) == 0; name += 3) ups++;
    size_t length = strlen(whole), tail = strlen(name);
    if (length <= tail || strcmp(whole + length - tail, name) != 0 || whole[length - tail - 1] != '/')
        return false;
    Text pattern = {0};
    add_literally(&pattern, whole, length - tail);
    while (ups-- > 0) text_add(&pattern, "*/");
    add_literally(&pattern, scenario, strlen(scenario));
    glob_t found;
    int result = glob(text_string(&pattern), GLOB_NOSORT, NULL, &found);
    if (result == 0) globfree(&found);
    if (result == GLOB_NOSPACE || pattern.failed) error_no_memory(error);
    text_free(&pattern);
    return result == 0;
}

bool provenance_has_file(const Provenance *provenance, const char *path, Error *error) {
    struct stat about;
    if (!provenance->files.count || stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return false;
    Arena arena = {0};
    const char *here = path_here(&arena, error), *whole = here ? path_absolute(&arena, here, path) : NULL;
    if (here && !whole) error_no_memory(error);
    FileDigest digest = {0};
    bool found = false;
    for (size_t i = 0; whole && !found && error->kind == ERROR_NONE && i < provenance->files.count; i++) {
        const InputFile *input = &provenance->files.items[i];
        if (input->digest.size == (uint64_t)about.st_size && (digest.size || file_digest(path, &digest, error)))
            found = digest.checksum == input->digest.checksum;
        found = found || lies_at(whole, input->name, file_base_name(provenance->scenario), error);
    }
    arena_free(&arena);
    return found;
}

bool provenance_spare(const Provenance *provenance, const char *output, Error *error) {
    if (provenance_has_file(provenance, output, error))
        return error_set(error, ERROR_INPUT,
                         "%s is an input of the run, and is left as it is; give the output another name",
                         output);
    return error->kind == ERROR_NONE;
}
