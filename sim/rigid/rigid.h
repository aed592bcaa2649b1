// The rigid bodies of a world, and the stages of their step. Each bool is false when memory runs out.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/profile.h"
#include "sim/rigid/view.h"

// NULL when memory runs out.
Rigid *rigid_create(const Scene *scene, Isa isa, Tasks *tasks);
void rigid_destroy(Rigid *rigid);
bool rigid_snapshot(Rigid *rigid, Snapshot *snapshot);

// The stages, in order. A step is some intervals, and an interval is some rounds: see clock.h.
bool rigid_apply(Rigid *rigid, const Action *action);
// Gives dynamic bodies the timeline's forces.
bool rigid_begin_step(Rigid *rigid);
uint32_t rigid_interval_count(const Rigid *rigid);
// Gives kinematic bodies their velocities, and begins the first round.
bool rigid_begin_interval(Rigid *rigid, uint32_t interval);
// These two are repeated while there are newcomers to the round, since those have contacts of their own.
bool rigid_find_pairs(Rigid *rigid);
bool rigid_find_contacts(Rigid *rigid);
bool rigid_has_newcomers(const Rigid *rigid);
// Whether this is the first round of the run, whose overlaps are the scenario's.
bool rigid_is_at_start(const Rigid *rigid);
bool rigid_find_overlaps(Rigid *rigid, OverlapArray *overlaps);
bool rigid_find_islands(Rigid *rigid);
// Also fails, naming the body, when a state stops being finite. So does the end of an interval.
bool rigid_solve(Rigid *rigid, Error *error);
// Returns false if the interval has none left.
bool rigid_next_round(Rigid *rigid);
bool rigid_end_interval(Rigid *rigid, Error *error);
// After the last: makes the broad phase cover where the bodies went, if anything is going to ask.
bool rigid_cover_paths(Rigid *rigid);
// Touches and sleep.
bool rigid_end_step(Rigid *rigid);

SolverReport rigid_report(const Rigid *rigid);
const IslandCost *rigid_island_costs(const Rigid *rigid);
// A sum of one hash for each body that is not static.
uint64_t rigid_hash(const Rigid *rigid);
// Replaces `events` with those of the last step, in order of kind and then of their bodies.
void rigid_take_events(Rigid *rigid, EventArray *events);
BodyState rigid_body_state(const Rigid *rigid, uint32_t body);
JointState rigid_joint_state(const Rigid *rigid, uint32_t joint);
// Fills in all of a frame but its cloth.
bool rigid_observe(Rigid *rigid, Frame *frame);
