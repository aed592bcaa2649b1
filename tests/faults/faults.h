// TOPPLE_FAULT=KIND:N makes one call of the program go wrong, and counts from 1. Standard error then gets the
// line "(fault)".
#pragma once

#include <stdbool.h>

bool fault_is_due(const char *kind);

// Declares real_NAME, and starts the definition of what the program calls in its place.
#define WRAP(Result, name, parameters)                                                                         \
    Result real_##name parameters __asm__("__real_" #name);                                                    \
    Result wrapped_##name parameters __asm__("__wrap_" #name);                                                 \
    Result wrapped_##name parameters
