// The one scope of bodies, joints, cloths and instances, and the globs that pick from it.
#include "formats/scenario/build/builder.h"

#include "sim/base/names.h"
#include "sim/base/sort.h"

#include <string.h>

// Seeking a suggestion among more names than this would hold up the message.
enum { MOST_NAMES_OFFERED = 200000 };

typedef struct Found {
    IndexArray bodies, joints, cloths, characters;
} Found;

static uint32_t look_up(const Builder *builder, const char *name) {
    return lookup_find(&builder->names, name, strlen(name));
}

bool names_add(Builder *builder, const char *name, const Node *place, uint32_t roles, size_t index) {
    uint32_t twin = look_up(builder, name);
    if (twin != NO_INDEX && !(roles & ROLE_BODY && builder->named.items[twin].roles & ROLE_NAMESAKE))
        return build_refuse_twin(builder, name, builder->named.items[twin].place, place);
    return (ARRAY_PUSH(builder->named, (Named){name, place, roles, (uint32_t)index, twin}) &&
            lookup_set(&builder->names, name, strlen(name), (uint32_t)builder->named.count - 1)) ||
           reader_no_memory(builder->reader);
}

void names_add_role(Builder *builder, const char *name, uint32_t role) {
    uint32_t index = look_up(builder, name);
    if (index != NO_INDEX && role == ROLE_AXIS && builder->named.items[index].namesake != NO_INDEX)
        index = builder->named.items[index].namesake;
    if (index != NO_INDEX) builder->named.items[index].roles |= role;
}

static const char *in_full(const Builder *builder, const Instance *instance, const char *name) {
    return *instance->prefix ? reader_format(builder->reader, "%s%s", instance->prefix, name) : name;
}

static const char *describe(uint32_t roles) {
    if (roles & ROLE_STATIC) return "a static body";
    if (roles & ROLE_FRAME) return "only a frame on another body, which has its mass and its shapes";
    if (roles & ROLE_KINEMATIC)
        return roles & ROLE_WEIGHTED ? "a kinematic body" : "a kinematic body with no mass";
    if (roles & ROLE_DYNAMIC) return "a dynamic body";
    if (roles & ROLE_CHARACTER) return "a character";
    return roles & ROLE_JOINT   ? "a joint"
           : roles & ROLE_CLOTH ? "a cloth"
                                : "a kit's instance, whose members are named INSTANCE/MEMBER";
}

static void refuse_missing(Builder *builder, const Instance *instance, const Node *name, Wanted wanted) {
    Reader *reader = builder->reader;
    if (reader->names_lost || reader_gave_up(reader) || reader_has_blamed(reader, name)) return;
    Nearest nearest = {.word = name->text};
    size_t length = strlen(instance->prefix);
    for (size_t i = 0, offered = 0; i < builder->named.count && offered < MOST_NAMES_OFFERED; i++) {
        const Named *named = &builder->named.items[i];
        if (!(named->roles & (wanted.roles | wanted.or_else)) ||
            strncmp(named->name, instance->prefix, length) != 0)
            continue;
        nearest_offer(&nearest, named->name + length);
        offered++;
    }
    reader_error(reader, name, "%s is needed here, and nothing is named '%s'%s", wanted.what, name->text,
                 nearest_hint(reader, &nearest));
}

static uint32_t seek(const Builder *builder, const Instance *instance, const char *name) {
    uint32_t index;
    while ((index = look_up(builder, in_full(builder, instance, name))) == NO_INDEX && instance->outer)
        instance = instance->outer;
    return index;
}

const Named *names_peek(const Builder *builder, const Instance *instance, const char *name) {
    uint32_t index = seek(builder, instance, name);
    return index == NO_INDEX ? NULL : &builder->named.items[index];
}

static const Named *find_named(Builder *builder, const Instance *instance, const Node *name, Wanted wanted) {
    uint32_t index = seek(builder, instance, name->text);
    if (index == NO_INDEX) {
        refuse_missing(builder, instance, name, wanted);
        return NULL;
    }
    const Named *named = &builder->named.items[index];
    if (named->roles & (wanted.roles | wanted.or_else)) return named;
    if (named->namesake != NO_INDEX && (wanted.roles | wanted.or_else) & ROLE_JOINT)
        return &builder->named.items[named->namesake];
    reader_error(builder->reader, name, "%s is needed here, and '%s' is %s", wanted.what, name->text,
                 describe(named->roles));
    return NULL;
}

uint32_t names_find(Builder *builder, const Instance *instance, const Node *name, Wanted wanted) {
    const Named *named = find_named(builder, instance, name, wanted);
    return named ? named->index : NO_INDEX;
}

static bool note(Builder *builder, Found *found, const Named *named) {
    IndexArray *indices = named->roles & ROLE_BODY        ? &found->bodies
                          : named->roles & ROLE_JOINT     ? &found->joints
                          : named->roles & ROLE_CHARACTER ? &found->characters
                                                          : &found->cloths;
    return ARRAY_PUSH(*indices, named->index) || reader_no_memory(builder->reader);
}

static int compare_bytes(const void *a, const void *b) {
    return strcmp((*(const Named *const *)a)->name, (*(const Named *const *)b)->name);
}

static bool sort_by_bytes(Builder *builder) {
    builder->by_bytes = reader_allocate(builder->reader, builder->named.count, sizeof *builder->by_bytes);
    if (!builder->by_bytes) return false;
    for (size_t i = 0; i < builder->named.count; i++) builder->by_bytes[i] = &builder->named.items[i];
    qsort(builder->by_bytes, builder->named.count, sizeof *builder->by_bytes, compare_bytes);
    return true;
}

// The first name in byte order that does not start before the text does, or with `after`, that starts after it.
static size_t find_bound(const Builder *builder, const char *text, size_t length, bool after) {
    size_t low = 0;
    for (size_t high = builder->named.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strncmp(builder->by_bytes[middle]->name, text, length);
        if (order < 0 || (after && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct Candidates {
    size_t first, end;
} Candidates;

// Only names that start as the glob does are tried, so a glob in each of many instances takes linear time.
static Candidates candidates_for(Builder *builder, const char *glob) {
    if (!builder->by_bytes && !sort_by_bytes(builder)) return (Candidates){0};
    size_t fixed = strcspn(glob, "*?");
    return (Candidates){find_bound(builder, glob, fixed, false), find_bound(builder, glob, fixed, true)};
}

static size_t match_glob(Builder *builder, const char *glob, uint32_t roles, Found *found) {
    Candidates candidates = candidates_for(builder, glob);
    size_t count = 0;
    builder->glob_tries += candidates.end - candidates.first;
    for (size_t i = candidates.first; i < candidates.end; i++) {
        const Named *named = builder->by_bytes[i];
        count += (named->roles & roles) && names_match(glob, named->name) && note(builder, found, named);
    }
    return count;
}

static bool allow_tries(Builder *builder, const Node *glob, uint64_t tries) {
    if (tries <= LIMIT_GLOB_TRIES) return true;
    builder->reader->stopped = true;
    return reader_error(builder->reader, glob,
                        "the globs together are tried on more than the limit of %d names", LIMIT_GLOB_TRIES);
}

static bool weigh_globs(Builder *builder, const Node *entries, const char *key, uint64_t *tries) {
    for (uint32_t i = 0; entries && i < entries->count; i++) {
        const Node *words = node_find(&entries->items[i], key);
        for (uint32_t k = 0; words && k < words->count; k++) {
            if (!strpbrk(words->items[k].text, "*?")) continue;
            Candidates candidates = candidates_for(builder, words->items[k].text);
            *tries += candidates.end - candidates.first;
            if (!allow_tries(builder, &words->items[k], *tries)) return false;
        }
    }
    return true;
}

bool names_weigh_globs(Builder *builder) {
    static const char *const uses[][2] = {{"contact_rules", "between"},
                                          {"timeline", "target"},
                                          {"expect", "target"},
                                          {"expect", "touched"},
                                          {"measure", "target"}};
    uint64_t tries = builder->glob_tries;
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (!weigh_globs(builder, node_find(builder->top->node, uses[i][0]), uses[i][1], &tries)) return false;
    return true;
}

static bool select_glob(Builder *builder, const Instance *instance, const Node *glob, Wanted wanted,
                        Found *found) {
    if (!allow_tries(builder, glob, builder->glob_tries)) return false;
    for (; instance; instance = instance->outer) {
        const char *full = in_full(builder, instance, glob->text);
        if (match_glob(builder, full, wanted.roles, found) ||
            (wanted.or_else && match_glob(builder, full, wanted.or_else, found)))
            return true;
    }
    return !builder->reader->names_lost &&
           reader_error(builder->reader, glob, "%s is needed here, and '%s' matches none", wanted.what,
                        glob->text);
}

bool names_keep_set(Builder *builder, IndexArray *indices, IndexSet *set) {
    *set = (IndexSet){0};
    if (indices->count == 0) return true;
    sort_indices(indices->items, indices->count);
    for (size_t i = 0; i < indices->count; i++)
        if (set->count == 0 || indices->items[i] != indices->items[set->count - 1])
            indices->items[set->count++] = indices->items[i];
    set->items = arena_copy(&builder->scene->arena, indices->items, set->count, sizeof *set->items);
    if (!set->items) set->count = 0;
    return set->items || reader_no_memory(builder->reader);
}

bool names_select(Builder *builder, const Instance *instance, const Node *words, Wanted wanted,
                  Targets *selection) {
    Found found = {0};
    uint32_t count = words->kind == NODE_LIST ? words->count : 1;
    bool fine = count > 0 ||
                reader_error(builder->reader, words, "%s is needed here, and the list is empty", wanted.what);
    *selection = (Targets){0};
    for (uint32_t i = 0; i < count && !reader_gave_up(builder->reader); i++) {
        const Node *word = words->kind == NODE_LIST ? &words->items[i] : words;
        if (strpbrk(word->text, "*?")) {
            fine &= select_glob(builder, instance, word, wanted, &found);
        } else {
            const Named *named = find_named(builder, instance, word, wanted);
            fine &= named && note(builder, &found, named);
        }
    }
    fine = fine && !reader_gave_up(builder->reader) &&
           names_keep_set(builder, &found.bodies, &selection->bodies) &&
           names_keep_set(builder, &found.joints, &selection->joints) &&
           names_keep_set(builder, &found.cloths, &selection->cloths) &&
           names_keep_set(builder, &found.characters, &selection->characters);
    ARRAY_FREE(found.bodies);
    ARRAY_FREE(found.joints);
    ARRAY_FREE(found.cloths);
    ARRAY_FREE(found.characters);
    return fine;
}
