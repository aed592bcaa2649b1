// A team does one task of a kernel. On a processor it is one item, which has all eight lanes of a batch. On a
// device it is a work group of TEAM_ITEMS items, with a lane each.
//
// Loops named EACH_ share their turns out among the items. In those named ALL_, every item takes the same
// number of turns, of which some may be spare. Only there, or outside any loop, may the calls be made that need
// the whole team. These are, from either back end:
//   team_sync()                      what any item has written, all can then read
//   team_any(team, bool)
//   team_max(team, values, count)    replaces each value by the largest among the items
//   team_reserve(team, list, ...)    see TEAM_APPEND
//   team_sum(team, sum)              of what team_add has been given, in an order that is fixed
// The test of any other loop or branch around them is the same for all items. Where several follow each other,
// team_goes_on(test) and TEAM_IF keep a device's compiler quick.
// No result depends on the size of a team.
#pragma once

#include "sim/base/memory.h"
#include "sim/math/isa.h"

// The most numbers that one sum has.
enum { TEAM_MOST_SUMMED = 256, TEAM_SUMS = 2 };

// Any ARRAY.
typedef struct __attribute__((may_alias)) TeamList {
    GLOBAL void *items;
    size_t count, capacity;
} TeamList;

#ifndef DEVICE

#include <stdatomic.h>

typedef struct Team {
    uint32_t worker;     // no two teams that run at once have the same
    atomic_bool *failed; // memory has run out
} Team;

#else

typedef struct Team {
    uint32_t worker;
    __local struct TeamRoom *room;
    GLOBAL struct DeviceDesk *desk;
} Team;

#endif
