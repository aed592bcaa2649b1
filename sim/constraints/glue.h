// The stress in a bond of glue, by the theory of beams.
#pragma once

#include "sim/constraints/joints.h"

// How many times `added` is what the bond can bear on top of `before`; or 0 if it can bear all of it. Both are
// impulses over `duration` on its second body, in the world, and `frame` is how the bond is turned now.
float glue_overload(const Glue *glue, Quat frame, Wrench before, Wrench added, float duration);

// Pieces that meet faster than this are crushed where they meet, before the rest can feel it.
float glue_crushing_speed(const Scene *scene, const SceneJoint *bond);

// What breaks a bond by shear alone. A piece that is given more at once counts as struck.
static inline float glue_shearing_impulse(const SceneJoint *bond) {
    return bond->glue->shear * bond->glue->area * bond->break_duration;
}
