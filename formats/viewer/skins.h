// A page's characters: what deforms their meshes, and their bones in each frame. web/skin.js reads both.
#pragma once

#include "formats/viewer/scene.h"

// The weights of each vertex, and the morphs, whose offsets are in multiples of `quantum`.
void skins_pack_rig(Text *packet, const Rig *rig, uint32_t vertex_count, double quantum);

// The numbers that the shown characters add to a frame: for each, its bones in the world and its morphs'
// weights.
size_t skins_row_width(const ViewerScene *shown);
void skins_fill_row(const ViewerScene *shown, uint32_t step, double place_quantum, int64_t *row);
