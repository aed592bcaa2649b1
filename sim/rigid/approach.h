// How soon a pair that has just been tested will strike, and how near to that it must be tested again.
#pragma once

#include "sim/rigid/contacts.h"

// The pair's orders are the scratch's from `first` on, and its old patches are still in place.
Approach approach_foresee(const Rigid *rigid, const ContactScratch *scratch, const ContactTest *test,
                          size_t first);
// The sum asks for a stride no longer than either does.
void approach_add(Approach *sum, Approach own);
// Asks for a stride, or for one that is as much longer as the island has more energy than the pair at this
// speed.
Approach approach_at_most(const ContactTest *test, float stride, float speed);
