// A slow and obvious count of the edges that pass through triangles.
#pragma once

#include "tests/support/trial.h"

// Every side of every triangle of cloth against every triangle, and the bodies' against the cloth's. Of the
// colliders, those of the first cloth that deform count as bodies.
int count_crossings(Trial *trial, bool with_bodies);
