#include "formats/drawing/poser.h"

bool poser_create(Poser *poser, const Scene *scene) {
    uint32_t most = 0;
    if (!scene->rigs.count) return true;
    poser->poses = arena_allocate(&poser->arena, scene->rigs.count, sizeof *poser->poses);
    for (size_t i = 0; i < scene->rigs.count; i++) {
        if (!poser->poses || !rig_pose_create(&poser->poses[i], &scene->rigs.items[i], &poser->arena))
            return false;
        most = count_max(most, scene->look_meshes.items[scene->rigs.items[i].mesh].vertex_count);
    }
    poser->vertices = arena_allocate(&poser->arena, most, sizeof *poser->vertices);
    return poser->vertices != NULL;
}

void poser_free(Poser *poser) { arena_free(&poser->arena); }

const RigPose *poser_pose(const Poser *poser, const Scene *scene, uint32_t character, double step) {
    const SceneCharacter *own = &scene->characters.items[character];
    rig_play(&poser->poses[own->rig], &scene->rigs.items[own->rig], own->playback, step / scene->rate);
    return &poser->poses[own->rig];
}

const Vec3 *poser_skin(const Poser *poser, const Scene *scene, uint32_t character, double step) {
    const SceneCharacter *own = &scene->characters.items[character];
    rig_skin(poser_pose(poser, scene, character, step), &scene->rigs.items[own->rig],
             scene_character_mesh(scene, own), poser->vertices);
    return poser->vertices;
}
