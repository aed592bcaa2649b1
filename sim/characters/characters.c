#include "sim/characters/characters.h"

#include <string.h>

#include "sim/characters/binding.h"

// A character that some cloth meets or follows. The others have no figure.
typedef struct Actor {
    Figure rest, now;
    Mesh surface;
    Vec3 *frames;
} Actor;

typedef struct FollowedPlace {
    uint32_t vertex, character;
    Binding binding;
} FollowedPlace;

// Of a cloth that follows any character.
typedef struct Garment {
    const SceneCloth *cloth;
    FollowedPlace *places;
    uint32_t place_count;
    Vec3 *frames;
} Garment;

struct Characters {
    const Scene *source;
    Scene scene; // a shallow copy of it
    Tasks *tasks;
    Actor *actors;
    ARRAY(Garment) garments;
    uint32_t steps[LIVE_FRAMES]; // of the frames that the caches hold
    uint32_t making;             // the step of the frame being made
    Arena arena;
};

static PointCache live_cache(const Scene *scene, const Vec3 *frames, uint32_t point_count) {
    return (PointCache){.frame_count = LIVE_FRAMES,
                        .point_count = point_count,
                        .frames_per_second = scene->rate,
                        .points = frames,
                        .live = true};
}

// NULL when memory runs out.
static const Actor *actor_of(Characters *characters, uint32_t index) {
    const SceneCharacter *character = &characters->scene.characters.items[index];
    Actor *actor = &characters->actors[index];
    Arena *arena = &characters->arena;
    if (actor->frames) return actor;
    actor->rest = actor->now = (Figure){.rig = &characters->scene.rigs.items[character->rig],
                                        .mesh = scene_character_mesh(&characters->scene, character)};
    actor->rest.vertices = arena_allocate(arena, actor->rest.mesh->vertex_count, sizeof(Vec3));
    actor->frames = arena_allocate(arena, actor->rest.mesh->vertex_count, LIVE_FRAMES * sizeof(Vec3));
    if (!actor->rest.vertices || !actor->frames ||
        !rig_pose_create(&actor->rest.pose, actor->rest.rig, arena) ||
        !rig_pose_create(&actor->now.pose, actor->now.rig, arena))
        return NULL;
    rig_skin(&actor->rest.pose, actor->rest.rig, actor->rest.mesh, actor->rest.vertices);
    return binding_make_surface(&actor->surface, &actor->rest, arena) ? actor : NULL;
}

static bool add_colliders(Characters *characters, SceneCloth *cloth) {
    const Scene *scene = &characters->scene;
    uint32_t count = cloth->collides_with_all ? (uint32_t)scene->characters.count : cloth->garment.met.count;
    ClothCollider *colliders =
        arena_allocate(&characters->arena, cloth->collider_count + count, sizeof *colliders);
    if (!colliders) return false;
    if (cloth->collider_count) memcpy(colliders, cloth->colliders, cloth->collider_count * sizeof *colliders);
    cloth->colliders = colliders;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = cloth->collides_with_all ? i : cloth->garment.met.items[i];
        const Actor *actor = actor_of(characters, index);
        if (!actor) return false;
        if (!actor->surface.triangle_count) continue;
        colliders[cloth->collider_count++] =
            (ClothCollider){.kind = COLLIDER_MESH,
                            .body = NO_INDEX,
                            .material = scene->characters.items[index].material,
                            .pose = scene->characters.items[index].pose,
                            .mesh = actor->surface,
                            .cache = live_cache(scene, actor->frames, actor->surface.vertex_count)};
    }
    return true;
}

static Vec3 carry(WorldPose from, WorldPose to, Vec3 point) {
    return vec3_from(world_pose_unapply(to, world_pose_apply(from, point)));
}

static bool bind_places(Characters *characters, Garment *garment, const ClothSurface *surface, Isa isa) {
    const SceneCloth *cloth = garment->cloth;
    const uint32_t *starts = cloth->garment.weight_starts;
    IndexArray found = {0};
    bool fine = true;
    for (uint32_t vertex = 0; fine && vertex < surface->vertex_count; vertex++) {
        uint32_t character = cloth->garment.followed[vertex];
        if (character == NO_INDEX) continue;
        FollowedPlace *place = &garment->places[garment->place_count++];
        *place = (FollowedPlace){.vertex = vertex, .character = character};
        const Actor *actor = actor_of(characters, character);
        Vec3 point =
            carry(cloth->pose, characters->scene.characters.items[character].pose, surface->vertices[vertex]);
        if (actor && starts && starts[vertex + 1] > starts[vertex])
            place->binding = binding_to_bones(&actor->rest, cloth->garment.weights + starts[vertex],
                                              starts[vertex + 1] - starts[vertex], point);
        else
            fine =
                actor && binding_to_nearest(&place->binding, &actor->rest, &actor->surface, point, isa, &found);
    }
    ARRAY_FREE(found);
    return fine;
}

// A vertex that follows nothing keeps its place at rest.
static bool add_guide(Characters *characters, SceneCloth *cloth, Isa isa) {
    const ClothSurface *surface = &characters->scene.surfaces.items[cloth->surface];
    size_t count = surface->vertex_count;
    Garment garment = {.cloth = cloth,
                       .places = arena_allocate(&characters->arena, count, sizeof(FollowedPlace)),
                       .frames = arena_allocate(&characters->arena, count, LIVE_FRAMES * sizeof(Vec3))};
    if (!garment.places || !garment.frames) return false;
    for (size_t frame = 0; frame < LIVE_FRAMES; frame++)
        memcpy(garment.frames + frame * count, surface->vertices, count * sizeof(Vec3));
    cloth->guide = live_cache(&characters->scene, garment.frames, surface->vertex_count);
    return bind_places(characters, &garment, surface, isa) && ARRAY_PUSH(characters->garments, garment);
}

static bool dress(Characters *characters, Isa isa) {
    Scene *scene = &characters->scene;
    characters->actors = arena_allocate(&characters->arena, scene->characters.count, sizeof(Actor));
    scene->cloths.items =
        arena_copy(&characters->arena, scene->cloths.items, scene->cloths.count, sizeof(SceneCloth));
    if (!characters->actors || !scene->cloths.items) return false;
    for (SceneCloth *cloth = scene->cloths.items; cloth < ARRAY_END(scene->cloths); cloth++)
        if (!add_colliders(characters, cloth) ||
            (cloth->garment.followed && !add_guide(characters, cloth, isa)))
            return false;
    return true;
}

Characters *characters_create(const Scene *scene, Isa isa, Tasks *tasks) {
    Characters *characters = memory_allocate(1, sizeof *characters);
    if (!characters) return NULL;
    *characters = (Characters){.source = scene, .scene = *scene, .tasks = tasks, .steps = {NO_INDEX, NO_INDEX}};
    if (scene->characters.count && !dress(characters, isa)) {
        characters_destroy(characters);
        return NULL;
    }
    characters_begin_step(characters, 0);
    return characters;
}

void characters_destroy(Characters *characters) {
    if (!characters) return;
    ARRAY_FREE(characters->garments);
    arena_free(&characters->arena);
    free(characters);
}

const Scene *characters_scene(const Characters *characters) { return &characters->scene; }

static void move_actor(void *context, uint32_t index, uint32_t worker) {
    (void)worker;
    Characters *characters = context;
    Figure *now = &characters->actors[index].now;
    if (!now->rig) return;
    now->vertices =
        characters->actors[index].frames + (size_t)(characters->making % LIVE_FRAMES) * now->mesh->vertex_count;
    rig_play(&now->pose, now->rig, characters->scene.characters.items[index].playback,
             characters->making / characters->scene.rate);
    rig_skin(&now->pose, now->rig, now->mesh, now->vertices);
}

static void move_places(void *context, uint32_t index, uint32_t worker) {
    (void)worker;
    const Characters *characters = context;
    const Garment *garment = &characters->garments.items[index];
    Vec3 *frame =
        garment->frames + (size_t)(characters->making % LIVE_FRAMES) * garment->cloth->guide.point_count;
    for (const FollowedPlace *place = garment->places; place < garment->places + garment->place_count; place++)
        frame[place->vertex] =
            carry(characters->scene.characters.items[place->character].pose, garment->cloth->pose,
                  binding_place(&place->binding, &characters->actors[place->character].now));
}

void characters_begin_step(Characters *characters, uint32_t step) {
    characters->scene.timeline = characters->source->timeline; // cues may have moved it
    for (uint32_t frame = step; characters->actors && frame - step < LIVE_FRAMES; frame++) {
        if (characters->steps[frame % LIVE_FRAMES] == frame) continue;
        characters->making = characters->steps[frame % LIVE_FRAMES] = frame;
        tasks_run(characters->tasks, (uint32_t)characters->scene.characters.count, move_actor, characters);
        tasks_run(characters->tasks, (uint32_t)characters->garments.count, move_places, characters);
    }
}
