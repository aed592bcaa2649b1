// How a cylinder's contacts move over it: on its side, round a rim, or not at all.
#pragma once

#include "sim/rigid/contacts.h"

// Gives a pair's orders, from `first`, their roundings. Returns the longest stride that they hold for.
float rims_round_orders(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test, size_t first);
