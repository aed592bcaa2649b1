// A first guess at the loads on an island's contacts, from the weight that lies on each.
//
// Sweeps carry a load about one body further in each substep. A stack that was planned for no load would
// therefore fall in on itself before its loads were known.
#pragma once

#include "sim/rigid/view.h"
#include "sim/solver/problem.h"

// A body, while weights are passed down.
typedef struct Bearer {
    float force, next_force; // its weight, with all that lies on it
    uint32_t supports;
} Bearer;

// Raises the loads of the island's contacts and of their patches. Threads may do different islands at once.
void statics_guess_loads(const Rigid *rigid, const Island *island);
