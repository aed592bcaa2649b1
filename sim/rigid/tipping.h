// How far the give of an island's contacts is multiplied by its height.
#pragma once

#include "sim/rigid/islands.h"

// At least 1.
float tipping_leverage(const Rigid *rigid, const Island *island, const IslandPlan *plan);
