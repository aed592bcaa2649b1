// The state of one rigid body. Its frame here is its centre of mass and principal axes, not the scene's frame.
#pragma once

#include <stddef.h>

#include "sim/frame.h"
#include "sim/scene.h"

// Floats come in rows of four, which the 8-lane kernels load whole. The first cache line is all that a pair
// needs to see whether its contacts still hold. A stride is the last step that the body's island took.
typedef struct Body {
    _Alignas(MEMORY_ALIGNMENT) Quat orientation;
    Vec3 velocity;
    float spin_reach; // how far its surface can move against space in a turn of one radian; 0 for a ball
    Vec3 angular_velocity;
    float spin_travel; // the stride's turn times spin_reach; infinite if it has moved in another way since
    Vec3 stride_travel;
    uint8_t kind; // a BodyKind, which the timeline can change
    bool active;  // awake if dynamic, moving if kinematic
    bool disabled;
    bool jumped; // teleported or changed in kind, so that nothing remembered about its pairs holds

    DVec3 center;
    float size; // its width at the thinnest part
    float mass;
    Vec3 inverse_mass; // along the world's axes; 0 where locked or not dynamic
    float gravity_scale;
    Vec3 inverse_inertia; // principal
    float linear_damping;

    Vec3 force; // for the coming step
    float angular_damping;
    Vec3 torque;
    float angular_locks; // LOCK_ANGULAR_* shifted down to 1, 2 and 4
    Vec3 carry;          // what rounding has left out of the velocity
    float margin;        // within which the collision stages make contacts for it
    Vec3 acceleration;   // by gravity and forces
    float reach;         // no point of it is further from its centre of mass

    Quat stride_orientation; // at the stride's start, like the two velocities
    _Alignas(16) Vec3 stride_velocity;
    _Alignas(16) Vec3 stride_spin;
    _Alignas(16) Vec3 stride_turn; // as a rotation vector

    _Alignas(16) Vec3 trend; // how fast its velocities were changing at the stride's end
    _Alignas(16) Vec3 spin_trend;
    _Alignas(16) float give; // the share of a size by which it may have sunk, into its support and with that
} Body;

// Beyond this a float's square overflows, and a state is as good as infinite.
#define LARGEST_STATE 1e17F

#define BODY_ROW(field) (offsetof(Body, field) / sizeof(float))

// What never changes about a body: the scene's frame of it, seen from the frame used here.
typedef Pose BodyFrame;

static inline WorldPose body_pose(const Body *body) { return (WorldPose){body->center, body->orientation}; }

static inline Vec3 body_velocity_at(const Body *body, Vec3 arm) {
    return vec3_add(body->velocity, vec3_cross(body->angular_velocity, arm));
}

// Of a dynamic body.
static inline float body_twice_spin_energy(const Body *body) {
    Vec3 spin = quat_unrotate(body->orientation, body->angular_velocity), inverse = body->inverse_inertia;
    return spin.x * spin.x / inverse.x + spin.y * spin.y / inverse.y + spin.z * spin.z / inverse.z;
}

// Fills in each field where it is, as a copy of the whole would have to wait for them all.
static inline void body_read_state(const Body *body, const BodyFrame *frame, BodyState *state) {
    state->pose.orientation = quat_mul(body->orientation, frame->orientation);
    state->pose.position =
        vec3_is_zero(frame->position) ? body->center : world_pose_apply(body_pose(body), frame->position);
    state->velocity = body->velocity;
    state->angular_velocity = body->angular_velocity;
    state->asleep = body->kind == BODY_DYNAMIC && !body->active && !body->disabled;
    state->disabled = body->disabled;
}

BodyFrame body_frame(const SceneBody *source);
// Puts the scene's frame of the body at `pose`.
WorldPose body_pose_for(BodyFrame frame, WorldPose pose);
// Gives it the mass of its source if `kind` is dynamic and none otherwise, and stops it along locked axes.
void body_set_kind(Body *body, const SceneBody *source, BodyKind kind);
// Clears the velocity along locked axes.
void body_obey_locks(Body *body);
// About the world's axes, with the locks.
Mat3 body_inverse_inertia(const Body *body);
void body_apply_impulse(Body *body, Vec3 impulse, Vec3 angular_impulse);
uint64_t body_hash(const Body *body, uint32_t number);
bool body_is_finite(const Body *body);

// A constraint's `preloading` is 0, or the first if its preloads are set, or the second if its forces are to
// become them.
#define PRELOADED 1.0F
#define WAS_RIGID 2.0F
