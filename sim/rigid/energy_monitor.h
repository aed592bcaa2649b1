// Holds each island's energy to the tolerance, in one stride and over many.
//
// Small errors add up. So an island keeps their sum, its drift, and a stride may use only a part of the room
// that is left between that and the tolerance. A gain is always an error. A loss is one only where nothing can
// have taken it.
#pragma once

#include "sim/rigid/state.h"

// The energy that one stride may gain without being wrong.
float energy_allowed_gain(const Rigid *rigid, const Island *island, const IslandPlan *plan);
// Whether a try has added more to the drift than it may.
bool energy_has_drifted(const Rigid *rigid, const Island *island, const IslandPlan *plan);
// For a try that is kept, as the last resort: takes out a gain that no effort has removed, and notes that in
// the plan, as it does such a loss. Returns what the island's bodies are to remember.
EnergyMemory energy_audit(Rigid *rigid, const Island *island, IslandPlan *plan);
