// How a cylinder's contacts move over it: on its side, round a rim, or not at all.
#pragma once

#include "sim/rigid/contacts.h"

// Gives a pair's orders, from `first`, their roundings. Returns what they ask of the stride.
Approach rims_round_orders(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test, size_t first);
