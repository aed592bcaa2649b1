// What the files that carry the sections of the header share.
#pragma once

#include "formats/trajectory/wire.h"
#include "sim/scene.h"

enum { COLOR_LIMIT = 1 << 24 };

// Carries one entry of a list. Whatever it refers to comes in an earlier section.
typedef void EntryWire(Wire *wire, void *entry, const Scene *scene);

// An ARRAY of any type.
typedef struct List {
    void *items;
    size_t *count, *capacity, size;
} List;

#define LIST(array) ((List){&(array).items, &(array).count, &(array).capacity, sizeof *(array).items})

void wire_list(Wire *wire, uint32_t tag, List list, EntryWire *wire_entry, const Scene *scene);

void wire_looks(Wire *wire, Scene *scene);
