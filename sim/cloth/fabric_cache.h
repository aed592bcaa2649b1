// The fabrics of a scene, each cooked once.
#pragma once

#include "sim/cloth/fabric.h"
#include "sim/scene.h"

typedef struct CachedFabric {
    Fabric fabric;
    Vec3 down;
    uint32_t first_cloth, cloth_count;
    uint32_t next; // with the same surface, counted from 1
} CachedFabric;

typedef struct FabricCache {
    ARRAY(CachedFabric) entries;
    uint32_t *entry_of; // for each cloth
} FabricCache;

// Free the cache even when this fails.
bool fabric_cache_cook(FabricCache *cache, const Scene *scene, Error *error);
void fabric_cache_free(FabricCache *cache);
