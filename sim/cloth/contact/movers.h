// Movers: the bodies that a group of fabrics meets or is held by, posed at any time within a span.
#pragma once

#include "sim/cloth/contact/feedback.h"

// Over some weighted arms a: the sums of the products of (x, y, z, 1).
typedef struct ArmSums {
    double of[4][4];
} ArmSums;

// What moves with it is kept as arms: from its centre, along the world's axes, as at the start of the span.
typedef struct Mover {
    uint32_t body; // NO_INDEX for the world
    bool moves, dynamic, asleep;
    bool yields;    // fabric can push it
    bool engaged;   // a contact or a pin follows it in this stride
    bool touched;   // in this span
    bool carries;   // pins or a frame
    bool near_pins; // it or a body that is joined to it does
    uint32_t zone;  // a vertex of the zone that it is in, or NO_INDEX
    WorldPose start, end;
    DVec3 pivot; // its centre at the start; for one that does not move, the origin
    Vec3 first_center;
    float reach; // of a dynamic body, from there
    // Joints make a body turn about another point than its centre: the hub. This leads from there to the
    // centre, at the span's start and end.
    Vec3 levers[2];
    // At the share s of the span the hub has moved by s travel + (s^2 - s) bow, and turned likewise.
    Vec3 travel, bow, turn, turn_bow;
    Vec3 jolt, turn_jolt; // by which its velocity at the end differs from that of this way
    Vec3 struck;          // the normal of what it fell against in the span, or zero

    Placement now, before, after; // what takes an arm to its place: at present, and at the ends of the stride
    Vec3 velocity, spin;
    Quat twist;  // if it yields: from the pose that the rigid step left
    Vec3 summed; // the turns that make it, as vectors

    Mobility mobility; // with the vertices that are pinned to it
    Linkage linkage;
    double carried[FREEDOMS][FREEDOMS];  // their inertia, as they lay in the last substep
    ArmSums pin_masses, pin_stiffnesses; // of this substep
    double impulse[FREEDOMS];            // of this substep
    float stiffness, turn_stiffness;     // of its contacts in this substep
    float added;                    // the most mass that it needed in a substep of this stride, over its own
    float crowding, first_crowding; // the last substep's stiffness, over its mass; and that before the stride
} Mover;

bool body_can_be_pushed(const BodyView *view);
// Its rotation vector over a span of that many seconds.
Vec3 body_turn(const BodyView *view, float span);
Mover mover_of(const Feedback *feedback, uint32_t body, DVec3 origin, bool may_yield);
// At that many seconds into the span, with what the fabric has done to it so far.
void mover_pose(Mover *mover, const Feedback *feedback, float time);
// After each substep, if it yields.
void mover_keep_twist(Mover *mover, Feedback *feedback, float time);
// The arm of a point of the body's frame.
Vec3 mover_arm(const Mover *mover, DVec3 point);
// The arm of a point, given about the origin, that is fixed to the body as the rigid step left it.
Vec3 mover_arm_at_end(const Mover *mover, DVec3 origin, Vec3 point);

static inline bool mover_is_jointed(const Mover *mover) { return mobility_is_jointed(&mover->mobility); }

static inline Vec3 mover_velocity_at(const Mover *mover, Vec3 point) {
    return vec3_add(mover->velocity, vec3_cross(mover->spin, vec3_sub(point, mover->now.position)));
}

// Adds a vertex that is pinned to it, with the stiffness that its own mass is not enough for: before the span,
// and again in each substep.
void mover_carry(Mover *mover, Vec3 arm, float mass, float stiffness);
// Before the span: finds how they answer a push together.
bool mover_weigh(Mover *mover, const Feedback *feedback, Arena *arena); // false when memory runs out
void mover_add_impulse(Mover *mover, Vec3 impulse, Vec3 moment);
// Its change of speed at a point and along a direction, for a unit impulse there.
float mover_response(const Mover *mover, Vec3 point, Vec3 way);
// These two are for a stride's end, and return false when memory runs out.
bool mover_strike(Mover *mover, Feedback *feedback, float time, Vec3 point, Vec3 impulse);
bool mover_place(Mover *mover, Feedback *feedback, float time, const Placement *pose);
// Gives the body this substep's impulse. False when memory runs out.
bool mover_react(Mover *mover, Feedback *feedback, float time, float duration);
