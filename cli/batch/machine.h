// What the machine, its container and Slurm give to this process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_THREADS = 1024 };

// False unless the environment variable is a whole number.
bool machine_read_variable(const char *name, uint32_t *value);
// From 1 to MAX_THREADS.
uint32_t machine_count_processors(void);
