// A world: the state of a scene, which steps. What it returns stays its own, and is valid until the next step.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/compute/device.h"
#include "sim/frame.h"
#include "sim/profile.h"
#include "sim/scene.h"

// Goes up in any commit that changes a released result.
enum { PHYSICS_REVISION = 3 };

typedef struct World World;

// At step 0. The scene and the pool, which may be NULL, outlive it. NULL on failure.
World *world_create(const Scene *scene, Isa isa, Tasks *tasks, Error *error);
void world_destroy(World *world);

// The source of the kernels that a device needs.
const char *world_device_program(void);
// From the next step on, fabrics go to this device. Once, and the device outlives the world. No result changes,
// even if it fails.
void world_use_device(World *world, Device *device);

// Fails, naming the body or cloth and the step, when the state stops being finite. A world that has failed can
// only be destroyed.
bool world_step(World *world, Error *error);

// The next step plays these actions of the timeline too, after those that are due. They lie behind one whose
// step never comes. There the caller may add actions between steps, and replace those whose `until` has passed.
void world_cue(World *world, IndexSet actions);

const StepReport *world_report(const World *world);
// Gathers the whole state, at a cost that grows with its size. NULL when memory runs out.
const Frame *world_frame(World *world);
const Profile *world_profile(const World *world);

// One for each of the scene's bodies, since the world was made or restored.
const IslandCost *world_island_costs(const World *world);

// Single readings, for expectations.
BodyState world_body(const World *world, uint32_t body);
JointState world_joint(const World *world, uint32_t joint);
ClothSummary world_cloth(const World *world, uint32_t cloth);
bool world_cloth_is_disabled(const World *world, uint32_t cloth);

// Saves the state, or restores it into a new world of the same scene, which then goes on with the same bits.
// The bytes suit one build on one kind of machine. False when the transfer fails or memory runs out.
bool world_snapshot(World *world, Snapshot *snapshot);
