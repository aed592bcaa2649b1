// Turns the signals of terminals and job schedulers into a request to stop, so that runs can close their files.
#pragma once

#include <stdbool.h>

// A further SIGINT or SIGTERM, a second or more after the first, ends the program at once.
void interrupt_watch(void);
bool interrupt_requested(void);
