// The timeline's actions on bodies and on gravity. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/view.h"

// Passes over the actions that concern neither.
bool actions_apply(Rigid *rigid, const Action *action);
// Puts the scene's frame of a body at `pose`, with no velocity coming of it.
bool actions_teleport(Rigid *rigid, uint32_t body, WorldPose pose);
// The forces that last act on the coming step, and are cleared after it.
bool actions_add_forces(Rigid *rigid);
void actions_clear_forces(Rigid *rigid);
