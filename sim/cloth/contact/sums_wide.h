// Adds up the forces of contacts on each vertex.
//
// The order is fixed: a chunk's contacts in turn make its share, and the shares are added by chunk. A processor
// does just that. A device sorts each vertex's contacts once a stride, and then gathers. Both back ends have:
//   sums_begin, sums_slot, sums_end      while a chunk's pairs are selected; the slot is for one corner
//   sums_clear, sums_add, sums_skip      in a substep: once, and then one of the others for each batch
//   sums_collect, sums_of_block          after that, for a chunk's vertices
#pragma once

#include "sim/cloth/contact/rows_wide.h"

#ifdef DEVICE
#include "sim/cloth/contact/sums_device.h"
#else
#include "sim/cloth/contact/sums_processor.h"
#endif
