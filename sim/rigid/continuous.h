// The safety net behind the contacts, for bodies that did not go where they were expected to.
//
// Contacts are made ahead of each body's expected motion, so the solver itself stops nearly all that is fast.
// But a body that is struck or bounces within a step may set off towards something that it had no contact with.
// Such a body is swept along the way it really went, and takes the rest of the step from where it hit.
#pragma once

#include "sim/rigid/view.h"

// A turn that moves a body's surface by this share of its size can bring down a point that had no contact.
#define FAR_SWING 0.5F

// A body that is this share of its size deep in a static one may be being crushed through it.
#define SUNK_SHARE 0.15F

// An overlap under this share of the pair's size cannot take a body through, and is left to the next step.
#define HARMLESS_DEPTH 0.3F

// Both are false when memory runs out. Any thread may note a body that is to be swept.
bool continuous_note(Rigid *rigid, uint32_t index, uint32_t worker);
bool continuous_run(Rigid *rigid);
