// Sums up an island before a stride: its mass and energy, what holds and drives it, and the longest stride and
// the least rate that its bodies, contacts and joints allow.
#pragma once

#include "sim/rigid/state.h"

// Begins the island's plan anew.
void island_statistics_gather(const Rigid *rigid, Island *island, IslandPlan *plan);
