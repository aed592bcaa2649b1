// The distance between two cylinders where a rim meets a cap, a side or the other rim.
#pragma once

#include "sim/collision/distance.h"

// `found` comes with a guess at the normal, and the gap on that. False, with `found` as it was, where they lie
// flat on each other, overlap deeply or rim in rim, or the method has not settled.
bool distance_of_rims(const ConvexShape *a, const ConvexShape *b, Separation *found);
