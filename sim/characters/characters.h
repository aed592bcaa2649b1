// Plays the characters for the cloth. To a cloth, a skin is one more collider whose mesh a cache deforms, and
// the places that follow a skin are a guide. Those caches hold two frames, which are made anew for each step.
#pragma once

#include "sim/scene.h"
#include "sim/tasks/tasks.h"

typedef struct Characters Characters;

// Ready for step 0. `tasks` may be NULL. NULL when memory runs out.
Characters *characters_create(const Scene *scene, Isa isa, Tasks *tasks);
void characters_destroy(Characters *characters);

// The scene for the cloths to be made of: its cloths have those colliders and guides.
const Scene *characters_scene(const Characters *characters);
// Makes the frames at the start and the end of a step.
void characters_begin_step(Characters *characters, uint32_t step);
