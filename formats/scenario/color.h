// Colours by name, and the ones that entries get when they name none. All are 0xrrggbb.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Reads "#rrggbb", "#rgb" or a name.
bool color_read(const char *text, uint32_t *color);
// NULL past the last.
const char *color_name(uint32_t index);
// Depends on the name alone. Scenery gets a grey.
uint32_t color_for_name(const char *name, bool scenery);
