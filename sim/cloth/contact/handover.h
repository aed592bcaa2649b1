// Fits what cloth has done to a body in a span to what the rigid step did, and measures what is left wrong.
#pragma once

#include "sim/cloth/contact/movers.h"

// The rigid step knew of no cloth, and may have had the ground stop a body that the cloth stops first. These
// let the cloth take that over, and not add to it: before the substeps, and after them.
void mover_lean_on_stops(Mover *mover, Feedback *feedback);
bool mover_take_over_jolts(Mover *mover, Feedback *feedback); // false when memory runs out
// After that: gives the nudge the turn that the body has made, and makes one about a hub one about the centre.
void mover_swing_nudge(Mover *mover, Feedback *feedback);

// Once the span has ended, and in this order: these two sum up the errors of energy in the loads.
void mover_join_linkage(Mover *mover, Feedback *feedback);
void handover_audit_nudges(Feedback *feedback);

// Errors are given over the tolerance, with the bodies that have them.
Worst handover_energy_error(const Feedback *feedback, const EnergyAudit *audit, float cloth_energy);
// That of the place that a body's nudge takes it to. False when memory runs out.
bool handover_nudge_error(Feedback *feedback, uint32_t body, Worst *error);
// Likewise, for what the joints about a body have borne. This one books that, and sets the loads on their
// limits.
bool handover_load_joints(Feedback *feedback, uint32_t body, Worst *error);
// Adds the work that a load on a limit has done.
void handover_audit_load(const Feedback *feedback, const LimitLoad *load, EnergyAudit *audit);
