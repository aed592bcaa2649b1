// The time of impact of two convex shapes that travel and turn, by conservative advancement (Mirtich 1996).
#pragma once

#include "sim/collision/distance.h"

#define NO_IMPACT 2.0

// Over the step the centre moves evenly by `travel`, and all turns about it evenly by `angle`.
typedef struct CastMotion {
    DVec3 center, travel, axis;
    double angle;
} CastMotion;

typedef struct Mover {
    ConvexShape shape; // at the start, about the centre
    CastMotion motion;
    double arm; // no point of the core is further from the axis
} Mover;

// As in cast_time_of_impact. An impact after `earliest` is of no interest.
typedef struct ImpactSearch {
    double depth, tolerance, earliest;
} ImpactSearch;

Mover advance_mover(ConvexShape shape, CastMotion motion);
// Where the turn has taken a vector after a fraction of the step, which may be negative.
DVec3 advance_turn(const CastMotion *motion, DVec3 vector, double fraction);
// Whether a unit axis from a towards b shows that they never go deep, or do not touch in time. This is cheap.
bool advance_rules_out(const Mover *a, const Mover *b, DVec3 axis, const ImpactSearch *search);
// The axis along which they are furthest apart at the start.
DVec3 advance_first_axis(const Mover *a, const Mover *b);
// Lowers search->earliest if they meet before it. Returns the last axis between them, as a hint for neighbours.
DVec3 advance_to_impact(const Mover *a, const Mover *b, ImpactSearch *search);
