// How soon a pair that has just been tested will strike, and how near to that it must be tested again.
#pragma once

#include "sim/rigid/contacts.h"

// The pair's orders are the scratch's from `first` on, and its old patches are still in place.
Approach approach_foresee(const Rigid *rigid, const ContactScratch *scratch, const ContactTest *test,
                          size_t first);
// The sum asks for a stride no longer than either does.
void approach_add(Approach *sum, Approach own);
