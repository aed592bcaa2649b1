// Poses the characters of a dump. It keeps their rigs and clips, so any time can be had, recorded or not.
#pragma once

#include "sim/scene.h"

// Starts zeroed.
typedef struct Poser {
    RigPose *poses; // for each rig
    Vec3 *vertices;
    Arena arena;
} Poser;

// False when memory runs out. Call poser_free whatever it returns.
bool poser_create(Poser *poser, const Scene *scene);
void poser_free(Poser *poser);

// At a step that need not be whole, in the character's frame. Valid until the next call.
const RigPose *poser_pose(const Poser *poser, const Scene *scene, uint32_t character, double step);
const Vec3 *poser_skin(const Poser *poser, const Scene *scene, uint32_t character, double step);
