#include "cli/batch/edits.h"

#include <string.h>

#include "formats/path.h"
#include "formats/trajectory/reader.h"

enum { EDITS_NAMED = 12 };

typedef struct EditList {
    Text *lines;
    const char *here, *scenario;
    size_t count;
    Arena arena;
} EditList;

// Starts a line with the file's path, unless enough have been named.
static bool begin_edit(EditList *edits, const char *name) {
    if (edits->count++ >= EDITS_NAMED) return false;
    const char *path = name;
    if (*name != '/' && strcmp(name, "--set") != 0) {
        path = path_format(&edits->arena, "%s/../%s", edits->scenario, name);
        path = path ? path_absolute(&edits->arena, edits->here, path) : NULL;
        path = path_shorten(&edits->arena, edits->here, path, edits->scenario);
    }
    edits->lines->failed |= !path;
    text_add_printable(edits->lines, path ? path : "");
    return true;
}

// What a scenario calls a kit is no part of the kit's file.
static const char *key_in_file(const EditList *edits, const InputValue *input) {
    const char *key = input->key;
    if (strcmp(input->file, "--set") == 0 || strcmp(input->file, file_base_name(edits->scenario)) == 0)
        return key;
    const char *inside =
        strncmp(key, "kits.", strlen("kits.")) == 0 ? strchr(key + strlen("kits."), '.') : NULL;
    return inside ? inside + 1 : key;
}

// Either may be NULL.
static void add_value_edit(EditList *edits, const InputValue *before, const InputValue *now) {
    const InputValue *some = now ? now : before;
    if (!some || (before && now && strcmp(before->value, now->value) == 0) || !begin_edit(edits, some->file))
        return;
    text_add(edits->lines, ": ");
    text_add_printable(edits->lines, key_in_file(edits, some));
    text_add(edits->lines, " was ");
    text_add_printable(edits->lines, before ? before->value : "not given");
    text_add(edits->lines, " and is ");
    text_add_printable(edits->lines, now ? now->value : "not given");
    text_add_char(edits->lines, '\n');
}

static void add_value_edits(EditList *edits, const Provenance *before, const Provenance *now) {
    for (size_t i = 0, k = 0; i < before->values.count || k < now->values.count;) {
        int order = i == before->values.count ? 1
                    : k == now->values.count  ? -1
                                              : strcmp(before->values.items[i].key, now->values.items[k].key);
        const InputValue *old = order <= 0 ? &before->values.items[i++] : NULL;
        add_value_edit(edits, old, order >= 0 ? &now->values.items[k++] : NULL);
    }
}

// A file that has come or gone shows in the value that names it.
static void add_file_edits(EditList *edits, const Provenance *before, const Provenance *now) {
    for (size_t i = 0, k = 0; i < before->files.count && k < now->files.count;) {
        const InputFile *old = &before->files.items[i], *new = &now->files.items[k];
        int order = strcmp(old->name, new->name);
        i += order <= 0;
        k += order >= 0;
        if (order == 0 &&
            (old->digest.size != new->digest.size || old->digest.checksum != new->digest.checksum) &&
            begin_edit(edits, new->name))
            text_add(edits->lines, ": its content has changed\n");
    }
}

bool edits_describe(Text *lines, const Suite *suite, const Case *item, const char *dump, Error *error) {
    TrajectoryReader *old = trajectory_reader_open(item->golden, 0, error),
                     *new = old ? trajectory_reader_open(dump, 0, error) : NULL;
    bool read = new != NULL;
    if (read) {
        EditList edits = {.lines = lines, .here = suite->sources.here, .scenario = item->path};
        const Provenance *before = &trajectory_reader_header(old)->provenance,
                         *now = &trajectory_reader_header(new)->provenance;
        add_file_edits(&edits, before, now);
        add_value_edits(&edits, before, now);
        if (edits.count > EDITS_NAMED) text_format(lines, "and %zu more\n", edits.count - EDITS_NAMED);
        arena_free(&edits.arena);
    }
    trajectory_reader_close(old);
    trajectory_reader_close(new);
    return read;
}
