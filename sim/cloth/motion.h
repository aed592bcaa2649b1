// A sheet's way through time: its origin and frame, teleports, and what each iteration starts from.
#pragma once

#include "sim/cloth/sheet.h"

// An ACTION_TELEPORT, before the bodies take it.
void motion_note_teleport(ClothSheet *sheet, const Action *action);
// Sets the guide's places for the start and the end of a step.
void motion_sample_places(ClothSheet *sheet, uint32_t step);

// Does that, and moves the deforming colliders, for the present step.
void motion_sample_step(ClothSheet *sheet);
// Takes the sheet along with a teleport that it does not feel, and gives the turn about its origin.
Quat motion_carry_along(ClothSheet *sheet);
// At the sheet's `share_now`.
WorldPose motion_frame(const ClothSheet *sheet);
// The rest is for links.
void motion_begin_step(ClothSheet *sheet);
// Swaps the arrays of positions: `previous` then has the latest, and `position` the one before.
void motion_begin_iteration(ClothSheet *sheet);
