#include "formats/trajectory/pairing.h"

#include <string.h>

#include "sim/base/names.h"

typedef struct Named {
    const char *name;
    uint32_t index;
    uint32_t size; // a cloth's vertices, or whether a body moves: partners agree in it
    bool recorded;
} Named;

typedef ARRAY(Named) NamedArray;

static const char *const NOUNS[NAMED_KIND_COUNT] = {"body", "cloth", "joint", "query"};

static Named named(const TrajectoryHeader *header, NamedKind kind, uint32_t i) {
    const Scene *scene = &header->scene;
    if (kind == NAMED_BODIES)
        return (Named){scene->bodies.items[i].name, i, i >= scene->static_count, i >= scene->static_count};
    if (kind == NAMED_CLOTHS)
        return (Named){scene->cloths.items[i].name, i, header->first_point[i + 1] - header->first_point[i],
                       true};
    if (kind == NAMED_JOINTS) return (Named){scene->joints.items[i].name, i, 0, true};
    return (Named){scene->queries.items[i].name, i, 0, true};
}

static int compare_named(const void *left, const void *right) {
    const Named *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool is_ignored(const TrajectoryHeader *header, NamedKind kind, uint32_t index,
                       const CompareScope *scope) {
    if (index == NO_INDEX || kind == NAMED_QUERIES) return false;
    if (names_match_any(scope->ignored, scope->ignored_count, named(header, kind, index).name)) return true;
    const uint32_t *bodies = kind == NAMED_JOINTS ? header->scene.joints.items[index].bodies : NULL;
    return bodies && (is_ignored(header, NAMED_BODIES, bodies[0], scope) ||
                      is_ignored(header, NAMED_BODIES, bodies[1], scope));
}

static size_t count_named(const Scene *scene, NamedKind kind) {
    const size_t counts[] = {scene->bodies.count, scene->cloths.count, scene->joints.count,
                             scene->queries.count};
    return counts[kind];
}

// Of those that are not ignored, which it notes.
static bool sort_names(NamedArray *names, bool **ignored, const TrajectoryHeader *header, NamedKind kind,
                       const CompareScope *scope) {
    size_t count = count_named(&header->scene, kind);
    *ignored = memory_allocate(count, sizeof **ignored);
    names->count = 0;
    if (!*ignored || !ARRAY_RESERVE(*names, count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        (*ignored)[i] = is_ignored(header, kind, i, scope);
        if (!(*ignored)[i]) names->items[names->count++] = named(header, kind, i);
    }
    if (names->count) qsort(names->items, names->count, sizeof(Named), compare_named);
    return true;
}

// Those of one file that have no partner, or none of their size.
typedef struct Strays {
    const Named *first;
    size_t count;
} Strays;

static void add_stray(Strays *strays, const Named *entry) {
    if (entry->recorded && (!strays->count++ || entry->index < strays->first->index)) strays->first = entry;
}

static void report_strays(Text *report, NamedKind kind, Strays strays, const char *claim, const char *label) {
    if (!strays.count) return;
    text_format(report, "%s ", NOUNS[kind]);
    text_add_printable(report, strays.first->name);
    text_format(report, " %s%s", claim, label);
    if (strays.count > 1) text_format(report, " (and %zu more)", strays.count - 1);
    text_add_char(report, '\n');
}

// Walks the two sorted lists together. The third strays are those that differ in size.
static void merge(const NamedArray names[2], uint32_t *partners, Strays strays[3]) {
    for (size_t a = 0, b = 0; a < names[0].count || b < names[1].count;) {
        int order = a == names[0].count   ? 1
                    : b == names[1].count ? -1
                                          : strcmp(names[0].items[a].name, names[1].items[b].name);
        if (order < 0) {
            add_stray(&strays[0], &names[0].items[a++]);
        } else if (order > 0) {
            add_stray(&strays[1], &names[1].items[b++]);
        } else {
            const Named *first = &names[0].items[a++], *second = &names[1].items[b++];
            if (first->size == second->size)
                partners[first->index] = second->index;
            else
                add_stray(&strays[2], first->recorded ? first : second);
        }
    }
}

bool pairing_make(Pairing *pairing, const TrajectoryHeader *const headers[2], const char *const labels[2],
                  const CompareScope *scope, Text *report) {
    NamedArray names[2] = {{0}, {0}};
    bool made = true;
    for (NamedKind kind = 0; kind < NAMED_KIND_COUNT; kind++) {
        size_t count = count_named(&headers[0]->scene, kind) + 1;
        for (int side = 0; made && side < 2; side++)
            made = sort_names(&names[side], &pairing->ignored[side][kind], headers[side], kind, scope);
        made = made && ARRAY_RESIZE(pairing->partners[kind], count);
        if (!made) break;
        for (size_t i = 0; i < count; i++) pairing->partners[kind].items[i] = NO_INDEX;
        Strays strays[3] = {{0}, {0}, {0}};
        merge(names, pairing->partners[kind].items, strays);
        pairing->whole[kind] = strays[0].count + strays[1].count + strays[2].count == 0;
        for (int side = 0; side < 2; side++)
            report_strays(report, kind, strays[side], "is only in ", labels[side]);
        report_strays(report, kind, strays[2],
                      kind == NAMED_BODIES ? "is static in one of the two" : "has another number of vertices",
                      "");
    }
    ARRAY_FREE(names[0]);
    ARRAY_FREE(names[1]);
    return made;
}

void pairing_free(Pairing *pairing) {
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++) {
        ARRAY_FREE(pairing->partners[kind]);
        for (int side = 0; side < 2; side++) free(pairing->ignored[side][kind]);
    }
}
