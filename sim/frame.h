// What can be seen of a world after a step. Indices are the scene's; units are SI, with radians.
#pragma once

#include "sim/base/memory.h"
#include "sim/math/vector.h"

// The pose of the body's frame, and the velocity of its centre of mass.
typedef struct BodyState {
    WorldPose pose;
    Vec3 velocity, angular_velocity;
    bool asleep, disabled;
} BodyState;

// Vertex i of the cloth's surface is at origin + (x[i], y[i], z[i]).
typedef struct ClothState {
    DVec3 origin;
    const float *x, *y, *z;
    uint32_t vertex_count;
} ClothState;

// Over a cloth's particles; the strain is the largest stretch of an edge over its rest length.
typedef struct ClothSummary {
    DVec3 center;  // of mass
    Vec3 velocity; // of that centre
    double lowest, highest;
    float max_speed, max_strain;
} ClothSummary;

// One coordinate of a D6 joint; all 0 if it is locked.
typedef struct AxisState {
    float position, velocity, effort;
} AxisState;

// Efforts and loads are on the second body, and are means over the last step.
typedef struct JointState {
    float position;      // a hinge's angle, a slider's travel or a distance joint's length; else 0
    float force, torque; // the sizes of the reaction
    bool broken;
    float velocity;
    float effort;                         // along the axis: what its drive and the timeline apply
    Vec3 reaction_force, reaction_torque; // along the world's axes, and about the anchor
    AxisState axes[6];                    // by JointAxisName
} JointState;

typedef struct ContactState {
    uint32_t a, b; // bodies; the normal points from a to b
    DVec3 position;
    Vec3 normal;
    float separation, impulse;
} ContactState;

typedef enum EventKind {
    EVENT_TOUCH_FOUND,
    EVENT_TOUCH_LOST,
    EVENT_TRIGGER_ENTER,
    EVENT_TRIGGER_EXIT,
    EVENT_JOINT_BREAK,
    EVENT_SLEEP,
    EVENT_WAKE
} EventKind;

// `a` is a body, the trigger, or the joint that broke; `b` is the other body or NO_INDEX.
typedef struct Event {
    EventKind kind;
    uint32_t a, b;
    float impulse;
} Event;

// A miss has the body NO_INDEX. An overlap has only its body.
typedef struct QueryHit {
    uint32_t query, body;
    float distance;
    DVec3 position;
    Vec3 normal;
} QueryHit;

// Two bodies that start inside each other.
typedef struct Overlap {
    uint32_t a, b;
    float depth;
} Overlap;

typedef ARRAY(ContactState) ContactStateArray;
typedef ARRAY(Event) EventArray;
typedef ARRAY(QueryHit) QueryHitArray;
typedef ARRAY(Overlap) OverlapArray;

// The worst of something in a step, and where it was: one body, or the two of a contact or a joint.
typedef struct Worst {
    float value;
    uint32_t a, b; // NO_INDEX for the world, or for none
} Worst;

static inline void worst_raise(Worst *worst, Worst own) {
    if (own.value > worst->value) *worst = own;
}

// What the rigid solver did in a step, and what it left undone.
typedef struct SolverReport {
    Worst substeps;       // that one body took
    Worst residual;       // the share of its island's energy that a last sweep still changed
    Worst overlap;        // or a joint's gap, as a share of its size
    Worst energy_removed; // joules: in all, with the body of the most
    Worst unmet;          // an overlap or a gap that has stayed over the tolerance, and is not closing; else 0
} SolverReport;

// What every step gives, recorded or not.
typedef struct StepReport {
    uint32_t step;
    uint64_t hash;     // of every bit of every body's and particle's state at this step
    uint64_t run_hash; // of the hashes of all steps so far
    SolverReport solver;
    EventArray events; // kept when the scene records them or expects a touch
    QueryHitArray hits;
    OverlapArray overlaps; // in step 1 only
} StepReport;

// Of the dynamic bodies and the cloth, in joules. Potential energy is 0 at the world's origin.
typedef struct Totals {
    double kinetic, potential;
    double elastic;                   // in the springs of joints
    DVec3 momentum, angular_momentum; // the second is about the origin
    uint32_t awake, contacts;         // dynamic bodies; points that touch
} Totals;

typedef struct Frame {
    BodyState *bodies; // the static ones too
    ClothState *cloths;
    JointState *joints;
    ContactStateArray contacts; // kept when the scene records them
    Totals totals;
} Frame;
