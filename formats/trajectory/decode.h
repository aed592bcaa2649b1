// Decodes one strip's share of each frame.
#pragma once

#include "formats/trajectory/strip.h"

// Takes the strip's part of a slice from the wire.
void strip_unpack(Strip *strip, Wire *wire);
// Sets the strip's items in the array of all of their kind. A failure is marked in `status`.
void strip_decode(Strip *strip, uint32_t age, void *items, StripScratch *scratch, Wire *status);
