// What a scene does, asks and expects as it runs. Times are step numbers; step 0 is the initial state.
#pragma once

#include "sim/scene/cloth.h"
#include "sim/scene/joint.h"

typedef enum ActionKind {
    // On bodies, with `vector`. The first three last from `step` to `until`.
    ACTION_FORCE,
    ACTION_ACCELERATION,
    ACTION_TORQUE,
    ACTION_IMPULSE,
    ACTION_VELOCITY_CHANGE,
    ACTION_ANGULAR_IMPULSE,
    ACTION_VELOCITY,
    ACTION_ANGULAR_VELOCITY,
    // On bodies.
    ACTION_TELEPORT,
    ACTION_BECOME_KINEMATIC,
    ACTION_BECOME_DYNAMIC,
    ACTION_SLEEP,
    ACTION_WAKE,
    ACTION_ENABLE,
    ACTION_DISABLE,
    // On joints.
    ACTION_DRIVE,
    ACTION_EFFORT,
    ACTION_BREAK,
    // On one cloth.
    ACTION_RELEASE,
    ACTION_PIN,
    // On cloths. The first two last from `step` to `until`; a pressure is `vector.x`.
    ACTION_CLOTH_FORCE,
    ACTION_CLOTH_ACCELERATION,
    ACTION_CLOTH_ENABLE,
    ACTION_CLOTH_DISABLE,
    ACTION_PRESSURE,
    // On nothing.
    ACTION_WIND,
    ACTION_GRAVITY,
} ActionKind;

// Such an action may have a frame as its target, and then acts on its carrier there.
static inline bool action_is_load(ActionKind kind) {
    return kind == ACTION_FORCE || kind == ACTION_TORQUE || kind == ACTION_IMPULSE ||
           kind == ACTION_ANGULAR_IMPULSE;
}

// The axis of an ACTION_DRIVE that sets a D6 joint's slerp drive, with `pose.orientation` as its target.
enum { AXIS_SLERP = AXIS_COUNT };

// Applied to the state of `step`, on the way to the next one. Every value is whole: what a timeline entry
// leaves out of a drive or of the wind is already filled in from the one before.
typedef struct Action {
    ActionKind kind;
    uint32_t step, until; // `until` is the first step without it
    IndexSet targets;
    Vec3 vector;
    WorldPose pose; // a teleport's; its position is also a force's or impulse's `point`, and a pin's new centre
    bool has_position, has_orientation, keep_inertia;
    uint32_t axis; // of a D6 joint's drive or effort
    JointDrive drive;
    float effort;
    uint32_t pin;
    Wind wind;
} Action;

typedef enum QueryKind { QUERY_RAYCAST, QUERY_SWEEP, QUERY_OVERLAP } QueryKind;

typedef struct Query {
    const char *name;
    QueryKind kind;
    uint32_t step, every; // at `step` alone when `every` is 0, else at its multiples
    uint32_t body;        // whose frame the origin and direction are in, and which is never hit; or NO_INDEX
    WorldPose origin;
    Vec3 direction; // unit
    float distance;
    bool all; // every body that is hit, not just the nearest
    uint32_t geometry;
    IndexSet ignore; // layers
} Query;

typedef enum ExpectationKind {
    EXPECT_POSITION,
    EXPECT_VELOCITY,
    EXPECT_ABOVE,
    EXPECT_BELOW,
    EXPECT_MAX_SPEED,
    EXPECT_ASLEEP,
    EXPECT_TOUCHED,
    EXPECT_BROKEN,
    EXPECT_MAX_STRAIN,
} ExpectationKind;

// It must hold for each target.
typedef struct Expectation {
    ExpectationKind kind;
    const char *place; // "FILE:LINE:COLUMN"
    IndexSet bodies, cloths, joints;
    bool always, at_end;
    uint32_t step;   // unless one of those two
    DVec3 vector;    // position, velocity
    double value;    // `within`, or the bound
    bool truth;      // asleep, broken
    IndexSet others; // touched: bodies, of which the target has touched one by then
} Expectation;
