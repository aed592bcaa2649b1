// A rule's spring and its largest force are those of two bodies, however many patches these meet in.
#pragma once

#include "sim/rigid/islands.h"

// Gives each of an island's soft patches its share. False when memory runs out.
bool soft_contacts_share(const Rigid *rigid, const Island *island, const IslandPlan *plan, KeyArray *keys);
