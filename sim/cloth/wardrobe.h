// The fabrics of a scene, each cooked once.
#pragma once

#include "sim/cloth/fabric.h"
#include "sim/scene.h"

typedef struct WardrobeEntry {
    Fabric fabric;
    Vec3 down;
    uint32_t first_cloth, cloth_count;
    uint32_t next; // with the same surface, counted from 1
} WardrobeEntry;

typedef struct Wardrobe {
    ARRAY(WardrobeEntry) entries;
    uint32_t *entry_of; // for each cloth
} Wardrobe;

// Free the wardrobe even when this fails.
bool wardrobe_cook(Wardrobe *wardrobe, const Scene *scene, Error *error);
void wardrobe_free(Wardrobe *wardrobe);
