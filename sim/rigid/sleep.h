// Sleeping and waking, and the list of active bodies. A sleeping island costs a step nothing.
// Each function returns false when memory runs out.
#pragma once

#include "sim/rigid/view.h"

// Wakes a dynamic body's island, and restarts the body's wait for sleep.
bool sleep_wake(Rigid *rigid, uint32_t body);
// Wakes the bodies near or joined to one that is about to move, vanish or appear without being solved.
bool sleep_wake_around(Rigid *rigid, uint32_t body);
// Makes a body active that is not in a sleeping island.
bool sleep_activate(Rigid *rigid, uint32_t body);
void sleep_deactivate(Rigid *rigid, uint32_t index);
// Puts awake bodies to sleep as one island.
bool sleep_begin(Rigid *rigid, const uint32_t *bodies, uint32_t count);
// Follows how still a body is, after each stride; and says whether that is still enough, for long enough.
void sleep_note_stride(Rigid *rigid, uint32_t index, float time);
bool sleep_is_due(const Rigid *rigid, uint32_t index, bool supported);
// Puts to sleep each island whose bodies have all been at rest for long enough.
bool sleep_resting_islands(Rigid *rigid);
// Brings the list of active bodies, and the live pairs, in line with the bodies' flags.
bool sleep_tidy(Rigid *rigid);
