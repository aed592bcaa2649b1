// Whole numbers on their way into a page: as variable-length bytes, deflated, in base 64. web/run.js undoes it.
#pragma once

#include "formats/text.h"

// The nearest multiple of `quantum`, held to what JavaScript's numbers can add up exactly. A NaN gives 0.
int64_t packet_round(double value, double quantum);

void packet_add(Text *packet, int64_t number);
// Appends the packet to the page and empties it. Running out of memory marks the page as failed.
void packet_send(Text *packet, Text *page);
void packet_add_base64(Text *page, const uint8_t *bytes, size_t size);

// A number for JSON, which has none but finite ones.
void packet_add_json_number(Text *page, double value, int decimals);
// The same for a list of them, with its brackets.
void packet_add_json_list(Text *page, const double *values, size_t count, int decimals);
