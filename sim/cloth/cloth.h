// All the cloth of a world. It follows the rigid bodies, and meets them as they moved.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/compute/device.h"
#include "sim/rigid/view.h"

typedef struct Cloths Cloths;

// Cooks the meshes and places the particles. NULL on failure.
Cloths *cloths_create(const Scene *scene, Rigid *rigid, Isa isa, Tasks *tasks, Error *error);
void cloths_destroy(Cloths *cloths);
// As world_use_device.
void cloths_use_device(Cloths *cloths, Device *device);

// Sees every action once, in its step, just before the rigid bodies do, and takes up those that concern cloth:
// pins, forces, wind, gravity and teleports. False when memory runs out.
bool cloths_apply(Cloths *cloths, const Action *action);

// The stages of a step, in order. Those with no `error` fail only when memory runs out.
// Whether the step may have to be taken again, so that the world is to keep a snapshot of its start.
bool cloths_may_repeat_step(const Cloths *cloths);
// After the actions. It goes from the state of `step` to the next.
bool cloths_begin_step(Cloths *cloths, uint32_t step);
// Before and after each round of the rigid bodies. The second steps the fabrics that are due, which push them.
bool cloths_begin_round(Cloths *cloths);
bool cloths_follow_bodies(Cloths *cloths, bool ends_step);
// Whether that has found the step too coarse. It is then to be taken again from its start.
bool cloths_repeat_step(const Cloths *cloths);
// Steps the links. Fails, naming the cloth, when a particle stops being finite.
bool cloths_end_step(Cloths *cloths, Error *error);

// A sum of one hash for each block of particles.
uint64_t cloths_hash(const Cloths *cloths);
// Fills one state for each cloth, and adds the cloth's energy and momenta to the totals. Links are constraints
// and not springs, so they hold no elastic energy. False when memory runs out.
bool cloths_observe(Cloths *cloths, ClothState *states, Totals *totals);
// Raises the report's substeps, residual, overlap and unmet to those of the fabrics.
void cloths_report(const Cloths *cloths, SolverReport *report);
ClothSummary cloths_summarize(const Cloths *cloths, uint32_t cloth);
bool cloths_is_disabled(const Cloths *cloths, uint32_t cloth);
bool cloths_snapshot(Cloths *cloths, Snapshot *snapshot);

typedef struct CookedCloth {
    uint32_t first_cloth, cloth_count; // that share it
    uint32_t particles, triangles;
    float substep; // about that of the first, if it is a fabric; else 0
    uint32_t constraints[PHASE_COUNT], sets[PHASE_COUNT], tethers; // of links
} CookedCloth;

typedef ARRAY(CookedCloth) CookedClothArray;

// Cooks the scene's meshes only to describe them.
bool cloths_describe(const Scene *scene, CookedClothArray *cooked, Error *error);
