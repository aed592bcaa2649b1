// The rigid bodies of a world, and the stages of their step. Each bool is false when memory runs out.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/rigid/view.h"

// NULL when memory runs out.
Rigid *rigid_create(const Scene *scene, Isa isa, Tasks *tasks);
void rigid_destroy(Rigid *rigid);
bool rigid_snapshot(Rigid *rigid, Snapshot *snapshot);

// The stages, in order.
bool rigid_apply(Rigid *rigid, const Action *action);
// Gives kinematic bodies their velocities, and dynamic ones the timeline's forces.
bool rigid_drive(Rigid *rigid);
// These two are repeated for as long as rigid_has_woken, since what wakes has contacts of its own.
bool rigid_find_pairs(Rigid *rigid);
bool rigid_find_contacts(Rigid *rigid, bool first_round);
bool rigid_has_woken(const Rigid *rigid);
bool rigid_find_overlaps(Rigid *rigid, OverlapArray *overlaps);
bool rigid_find_islands(Rigid *rigid);
// Also fails, naming the body, when a state stops being finite.
bool rigid_solve(Rigid *rigid, Error *error);
bool rigid_stop_tunnelling(Rigid *rigid);
// Touches, broken joints and sleep.
bool rigid_end_step(Rigid *rigid);

// A sum of one hash for each body that is not static.
uint64_t rigid_hash(const Rigid *rigid);
// Replaces `events` with those of the last step, in order of kind and then of their bodies.
void rigid_take_events(Rigid *rigid, EventArray *events);
BodyState rigid_body_state(const Rigid *rigid, uint32_t body);
JointState rigid_joint_state(const Rigid *rigid, uint32_t joint);
// Fills in all of a frame but its cloth.
bool rigid_observe(Rigid *rigid, Frame *frame);
