// Writes a random valid scenario from a seed, with one entry on each line so that it is easy to cut down.
//
// Nothing starts overlapped or below y = 0, each body's origin is inside it, and the floor reaches FLOOR_REACH
// metres each way. A passive scene has no source of energy; a driven one has motors, kinematic bodies and a
// timeline too.
#pragma once

#include "formats/text.h"

enum { FLOOR_REACH = 300 };

// The first line of a passive scene: its energy may never rise or, if it has springs, never pass its start.
#define MARK_PASSIVE "# passive"
#define MARK_SPRUNG "# passive, with springs"

void random_scene(Text *text, uint64_t seed, bool driven);
