#include "sim/cloth/mesh_cache.h"

// Gravity's direction is rounded to this, so that cloths which are only turned about it share a mesh.
#define DOWN_STEPS 64.0F

// Only a mesh with no texture needs it.
static Vec3 down_for(const Scene *scene, const SceneCloth *cloth) {
    const ClothSurface *surface = &scene->surfaces.items[cloth->surface];
    if (surface->grid_columns || surface->corner_uvs) return (Vec3){0};
    Vec3 down = quat_unrotate(cloth->pose.orientation, vec3_normalize_or(scene->gravity, (Vec3){0}));
    down = vec3_add_scaled(vec3_splat(0.5F), down, DOWN_STEPS);
    return vec3_scale((Vec3){floorf(down.x), floorf(down.y), floorf(down.z)}, 1 / DOWN_STEPS);
}

// `newest` is the latest entry with the cloth's surface, counted from 1.
static bool find_mesh(MeshCache *cache, const Scene *scene, uint32_t index, uint32_t *newest, Error *error) {
    const SceneCloth *cloth = &scene->cloths.items[index];
    Vec3 down = down_for(scene, cloth);
    uint32_t found = *newest;
    bool has_links = cloth->model == MODEL_LINKS;
    while (found && (cache->entries.items[found - 1].mesh.has_links != has_links ||
                     !vec3_is_zero(vec3_sub(cache->entries.items[found - 1].down, down))))
        found = cache->entries.items[found - 1].next;
    if (!found) {
        if (!ARRAY_PUSH(cache->entries, (CachedMesh){.down = down, .first_cloth = index, .next = *newest}))
            return error_no_memory(error);
        found = *newest = (uint32_t)cache->entries.count;
        if (!cloth_mesh_cook(&cache->entries.items[found - 1].mesh, &scene->surfaces.items[cloth->surface],
                             down, has_links, error))
            return error_set(error, error->kind, "cloth '%s': %s", cloth->name, error_message(error));
    }
    cache->entries.items[found - 1].cloth_count++;
    cache->entry_of[index] = found - 1;
    return true;
}

bool mesh_cache_cook(MeshCache *cache, const Scene *scene, Error *error) {
    *cache = (MeshCache){.entry_of = memory_allocate(scene->cloths.count, sizeof(uint32_t))};
    uint32_t *newest = memory_allocate(scene->surfaces.count, sizeof *newest);
    bool done = cache->entry_of && newest;
    if (!done) error_no_memory(error);
    for (uint32_t i = 0; done && i < scene->cloths.count; i++)
        done = find_mesh(cache, scene, i, &newest[scene->cloths.items[i].surface], error);
    free(newest);
    return done;
}

void mesh_cache_free(MeshCache *cache) {
    for (size_t i = 0; i < cache->entries.count; i++) cloth_mesh_free(&cache->entries.items[i].mesh);
    ARRAY_FREE(cache->entries);
    free(cache->entry_of);
}
