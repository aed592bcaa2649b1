// Gathers a suite's failures by their cause, so that one edit is told once.
#pragma once

#include "cli/batch/suite.h"

typedef struct CauseGroup {
    const Case *const *cases; // in the suite's order
    size_t count;
} CauseGroup;

// In the order of their first cases. Starts zeroed.
typedef struct CauseGroups {
    ARRAY(CauseGroup) groups;
    ARRAY(const Case *) cases;
} CauseGroups;

// Of the cases that have a cause. False when memory runs out; call causes_free either way.
bool causes_gather(CauseGroups *causes, const Suite *suite);
void causes_free(CauseGroups *causes);
// The cause, and the command that accepts it.
void causes_describe(Text *text, const Suite *suite, CauseGroup group);
