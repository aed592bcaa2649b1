#include "cli/batch/goldens.h"

#include <string.h>
#include <unistd.h>

#include "formats/path.h"
#include "formats/scenario/lookup.h"
#include "formats/trajectory/reader.h"

// For an absolute folder of scenarios. The result is absolute too.
static const char *golden_folder(Sources *sources, const char *root, const char *folder) {
    const char *inside = sources_below_suite(folder), *end = folder + strlen(folder);
    const char *outside = inside ? inside - strlen(SOURCES_SUITE_FOLDER) : end;
    Arena *arena = &sources->arena;
    if (!root)
        return path_format(arena, "%.*s/golden%s", (int)(outside - folder), folder, inside ? inside : "");
    const char *whole_root = path_absolute(arena, sources->here, root);
    return whole_root ? path_format(arena, "%s%s", whole_root, inside ? inside : "") : NULL;
}

const char *goldens_way_back(Arena *arena, const char *here, const char *golden, const char *scenario) {
    const char *whole = path_absolute(arena, here, golden), *from = whole ? path_folder(arena, whole) : NULL,
               *to = from ? path_absolute(arena, here, scenario) : NULL;
    return to ? path_relative(arena, from, to) : NULL;
}

bool goldens_is_marked(const char *path, Error *error) {
    TrajectoryReader *reader = trajectory_reader_open(path, 0, error);
    if (error->kind == ERROR_INPUT) error_clear(error);
    bool marked = reader && trajectory_reader_header(reader)->watched;
    trajectory_reader_close(reader);
    return marked;
}

const char *goldens_owner(Arena *arena, const char *here, const char *golden, Error *error) {
    TrajectoryReader *reader = trajectory_reader_open(golden, 0, error);
    if (error->kind == ERROR_INPUT) error_clear(error);
    const TrajectoryHeader *header = reader ? trajectory_reader_header(reader) : NULL;
    const char *owner = NULL;
    if (header && header->watched) {
        const char *way = path_format(arena, "%s/../%s", golden, header->provenance.scenario);
        owner = way ? path_absolute(arena, here, way) : NULL;
        if (!owner) error_no_memory(error);
    }
    trajectory_reader_close(reader);
    return owner && access(owner, F_OK) == 0 ? owner : NULL;
}

// Outside a folder named `scenarios`, where a golden lies under a root depends on which folder was given when
// it was first written. So it is sought under each ending of the scenario's path, and known by its owner.
static const char *search_root(Sources *sources, const char *folder, const Source *source, const char *stem,
                               Error *error) {
    Arena *arena = &sources->arena;
    const char *usual = path_format(arena, "%s/%s.traj", folder, source->name), *unowned = NULL;
    for (const char *ending = stem; usual && ending && error->kind == ERROR_NONE;
         ending = strchr(ending + 1, '/')) {
        const char *path = path_format(arena, "%s%s.traj", folder, ending);
        if (!path) return NULL;
        if (access(path, F_OK) != 0) continue;
        const char *owner = goldens_owner(arena, sources->here, path, error);
        if (owner && path_is_same_file(owner, source->path)) return path;
        if (!owner && !unowned) unowned = path;
    }
    return unowned && access(usual, F_OK) != 0 ? unowned : usual;
}

bool goldens_locate(Sources *sources, const char *root, const Source *source, GoldenPlace *place,
                    Error *error) {
    Arena *arena = &sources->arena;
    const char *whole = path_absolute(arena, sources->here, source->path),
               *stem = whole ? path_stem(arena, whole) : NULL,
               *own_folder = stem ? path_folder(arena, whole) : NULL,
               *folder = own_folder ? golden_folder(sources, root, own_folder) : NULL;
    if (!folder) return error_no_memory(error);
    bool searched = root && !sources_below_suite(own_folder);
    const char *path = searched ? search_root(sources, folder, source, stem, error)
                                : path_format(arena, "%s/%s.traj", folder, file_base_name(stem));
    *place = (GoldenPlace){path_shorten(arena, sources->here, path, root ? root : source->path), root};
    if (searched && place->path && strcmp(file_base_name(path) - 1, path + strlen(folder)) != 0)
        place->root = path_folder(arena, place->path);
    if (place->root && !*place->root) place->root = ".";
    return error->kind == ERROR_NONE && ((place->path && (place->root || !root)) || error_no_memory(error));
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
            dumps->items[j] =
                path_shorten(&sources->arena, sources->here, dumps->items[j], root ? root : given);
            if (!dumps->items[j]) return error_no_memory(error);
        }
    }
    return true;
}

static bool add_known(Sources *sources, Lookup *known, const char *path, Error *error) {
    const char *whole = path_absolute(&sources->arena, sources->here, path);
    return (whole && lookup_set(known, whole, strlen(whole), 0)) || error_no_memory(error);
}

bool goldens_find_orphans(Sources *sources, const char *root, const TextArray *goldens, TextArray *orphans,
                          Error *error) {
    Lookup known = {0}; // the scenarios, their goldens, and the dumps that have been looked at
    TextArray dumps = {0};
    bool ok = list_dumps(sources, root, &dumps, error);
    for (size_t i = 0; ok && i < goldens->count; i++)
        ok = add_known(sources, &known, goldens->items[i], error) &&
             add_known(sources, &known, sources->files.items[i].path, error);
    for (size_t i = 0; ok && i < dumps.count; i++) {
        size_t count = known.count;
        ok = add_known(sources, &known, dumps.items[i], error);
        if (known.count == count) continue;
        const char *owner = goldens_owner(&sources->arena, sources->here, dumps.items[i], error);
        bool is_elsewhere = owner && lookup_find(&known, owner, strlen(owner)) == NO_INDEX;
        ok = error->kind == ERROR_NONE &&
             (is_elsewhere || ARRAY_PUSH(*orphans, dumps.items[i]) || error_no_memory(error));
    }
    lookup_free(&known);
    ARRAY_FREE(dumps);
    return ok;
}
