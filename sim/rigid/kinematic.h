// Kinematic bodies: their paths, and their motion through a step.
#pragma once

#include "sim/rigid/view.h"
#include "sim/solver/problem.h"

WorldPose path_pose(const ScenePath *path, double time);

// Gives a body on a path the velocity that it starts with.
void kinematic_start(Rigid *rigid, uint32_t body);
// Of its path around this interval while it is on that, in radians a second; else 0.
float kinematic_frequency(const Rigid *rigid, uint32_t body);
// Sets each one's velocity for the coming interval, and wakes what is near one that starts to move.
bool kinematic_drive(Rigid *rigid);
// For the solver, whose context is the Rigid.
KinematicTwist kinematic_twist;
// Puts them where they are at the round's time.
void kinematic_place(Rigid *rigid);
// Takes them to the end of the interval. Returns the first whose state is not finite, or NO_INDEX.
uint32_t kinematic_move(Rigid *rigid);
