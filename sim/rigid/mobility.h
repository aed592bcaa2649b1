// The rows of joints that hold a body which cloth pushes.
#pragma once

#include "sim/constraints/joints.h"
#include "sim/rigid/view.h"

// It holds the bodies' motion against each other along one direction, at the anchor, or else about the other.
typedef struct HeldRow {
    Vec3 linear, angular;
    bool limit;
} HeldRow;

// The one block of the joint at a place in `of_body`, or NULL if that is out of use or is a coupling.
const JointBlock *mobility_block(const Rigid *rigid, uint32_t place, uint32_t body, uint32_t *other);
// The gear or rack at such a place, or NULL if that is out of use or is another joint.
const Coupling *mobility_coupling(const Rigid *rigid, uint32_t place);
// Returns their number.
uint32_t mobility_list_rows(const Rigid *rigid, const JointBlock *block, HeldRow rows[BLOCK_ROWS]);
