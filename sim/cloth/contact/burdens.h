// The weight of the stacks that cloth bears. Both return false when memory runs out.
#pragma once

#include "sim/cloth/contact/movers.h"

// Starts the shared pile for a group that is awake.
bool burdens_begin(Feedback *feedback, const Mover *movers, size_t count);
// After all groups: chooses whose weight the next rigid step is to leave out.
bool burdens_end(Feedback *feedback);
