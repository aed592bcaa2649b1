// Where a flat face goes on in another shape, its edge is no part of the surface. A contact with that edge, or
// with the face under it, would trip what slides or rolls across. It is turned into one with the face.
//
// The other shape is a part of the same body, or neither can be pushed and they move alike. It is looked for
// when the contact is made, so a tile that is disabled, or that the body passes through, leaves a true edge.
#pragma once

#include "sim/geometry/operations.h"
#include "sim/rigid/pairs.h"

struct ContactScratch;
struct ContactTest;

// Working memory for one thread.
typedef struct SeamScratch {
    IndexArray neighbours;
    ARRAY(FacePlane) faces; // of a polyhedron
    SurfaceTriangleArray triangles;
} SeamScratch;

void seams_free(SeamScratch *scratch);
// Fills in `seamed` of each part.
void seams_mark_parts(Rigid *rigid);
// Turns or drops those of a tested pair's manifolds that are on a seam. False when memory runs out.
bool seams_smooth(const Rigid *rigid, struct ContactScratch *scratch, const struct ContactTest *test,
                  const NarrowPair *shapes, NarrowResult *result);
