// What holds particles in place: pins, and a max distance of 0. Tethers lead to every held particle.
#pragma once

#include "sim/cloth/sheet.h"

// These return false when memory runs out.
bool holds_create(ClothSheet *sheet, const ClothSheet *twin, Arena *arena);
bool holds_snapshot(ClothSheet *sheet, Snapshot *snapshot);
// Brings the holds and tethers up to date with the pins.
bool holds_update(ClothSheet *sheet);

// An ACTION_PIN or ACTION_RELEASE.
void holds_apply(ClothSheet *sheet, const Action *action);
// Finds where each held particle is to be at the sheet's `share_now` and `frame`.
void holds_find_targets(ClothSheet *sheet);
// Puts them there.
void holds_begin_iteration(ClothSheet *sheet);
// The body that a held particle moves with, or NO_INDEX.
uint32_t holds_carrier(const ClothSheet *sheet, ParticleHold hold);
void holds_end_step(ClothSheet *sheet);
// The body that all active pins follow, or NO_INDEX.
uint32_t holds_only_body(const ClothSheet *sheet);
