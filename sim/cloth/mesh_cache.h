// The meshes of a scene's cloths, each cooked once.
#pragma once

#include "sim/cloth/mesh.h"
#include "sim/scene.h"

typedef struct CachedMesh {
    ClothMesh mesh;
    Vec3 down;
    uint32_t first_cloth, cloth_count;
    uint32_t next; // with the same surface, counted from 1
} CachedMesh;

typedef struct MeshCache {
    ARRAY(CachedMesh) entries;
    uint32_t *entry_of; // for each cloth
} MeshCache;

// Free the cache even when this fails.
bool mesh_cache_cook(MeshCache *cache, const Scene *scene, Error *error);
void mesh_cache_free(MeshCache *cache);
