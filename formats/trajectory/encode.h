// Codes one strip's share of each frame.
#pragma once

#include "formats/trajectory/pack.h"
#include "formats/trajectory/strip.h"

// Adds a frame to the strip's bits and classes, one of which fails when memory runs out.
void strip_encode(Strip *strip, uint32_t age, const Frame *frame, const TrajectoryHeader *header,
                  StripScratch *scratch);
// Appends the strip's part of a slice, and empties its bits and classes.
void strip_pack(Strip *strip, Packer *packer, Text *out);
