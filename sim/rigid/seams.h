// Where a face of a polyhedron goes on in another shape, its edge is no part of the surface. A contact with
// that edge, or with the face under it, would trip what slides or rolls across. It is turned into one with the
// face.
//
// The other shape is a part of the same body, or both are static. It is looked for when the contact is made, so
// a tile that is disabled, or that the body passes through, leaves a true edge.
#pragma once

#include "sim/rigid/contacts.h"

// Whether a part may have a seam that matters to the other of a pair.
bool seams_may_have(const Rigid *rigid, const Part *part, const Part *other);
// Turns or drops those of a tested pair's manifolds that are on a seam. False when memory runs out.
bool seams_smooth(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test,
                  const NarrowPair *shapes, NarrowResult *result);
