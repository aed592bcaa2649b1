#include "sim/scene.h"

Scene scene_default(void) {
    return (Scene){
        .rate = 60,
        .gravity = {0, -9.81F, 0},
        .solver = {.sleep = true,
                   .bounce_threshold = -1,
                   .tolerance = DEFAULT_TOLERANCE,
                   .max_depenetration_velocity = DEFAULT_DEPENETRATION_VELOCITY},
        .record = {.every = 1, .precision = 1e-5},
        .wind = {.density = 1.2F, .turbulence = 0.1F},
        .cloth_collision_stiffness = 1,
    };
}

void scene_free(Scene *scene) {
    ARRAY_FREE(scene->materials);
    ARRAY_FREE(scene->geometries);
    ARRAY_FREE(scene->bodies);
    ARRAY_FREE(scene->parts);
    ARRAY_FREE(scene->contact_rules);
    ARRAY_FREE(scene->joints);
    ARRAY_FREE(scene->drive_tables);
    ARRAY_FREE(scene->surfaces);
    ARRAY_FREE(scene->cloths);
    ARRAY_FREE(scene->rigs);
    ARRAY_FREE(scene->characters);
    ARRAY_FREE(scene->images);
    ARRAY_FREE(scene->look_materials);
    ARRAY_FREE(scene->look_meshes);
    ARRAY_FREE(scene->looks);
    ARRAY_FREE(scene->timeline);
    ARRAY_FREE(scene->queries);
    ARRAY_FREE(scene->expectations);
    arena_free(&scene->arena);
}

uint64_t scene_count_vertices(const Scene *scene) {
    uint64_t total = 0;
    for (size_t i = 0; i < scene->cloths.count; i++)
        total += scene->surfaces.items[scene->cloths.items[i].surface].vertex_count;
    return total;
}
