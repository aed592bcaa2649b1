// Looks at where a try at a stride has left the pairs that touch. A patch is a few points on one plane, and the
// solver sees no overlap beside them: where a corner swings round, or a rod rolls over a log.
#pragma once

#include "sim/rigid/contacts.h"
#include "sim/solver/problem.h"

// The deepest overlap in the island as a share of its pair's size, if one is over `least`, and else `least`.
// Negative when memory runs out.
float dips_find(const Rigid *rigid, ContactScratch *scratch, const Island *island, float time, float least);
