// Movers: the bodies that a group of fabrics meets or is held by, posed at any time within a step.
#pragma once

#include "sim/cloth/contact/feedback.h"

// What moves with it is kept as arms: from its centre, along the world's axes, as at the start of the step.
typedef struct Mover {
    uint32_t body; // NO_INDEX for the world
    bool moves, dynamic, asleep;
    bool yields;    // fabric can push it
    bool engaged;   // a contact or a pin follows it in this stride
    bool touched;   // in this step
    bool carries;   // pins or a frame
    bool near_pins; // it or a body that is joined to it does
    uint32_t zone;  // a vertex of the zone that it is in, or NO_INDEX
    WorldPose start, end;
    DVec3 pivot; // its centre at the start; for one that does not move, the origin
    Vec3 first_center;
    float reach; // of a dynamic body, from there
    // Joints make a body turn about another point than its centre: the hub. This leads from there to the
    // centre, at the step's start and end.
    Vec3 levers[2];
    // At the share s of the step the hub has moved by s travel + (s^2 - s) bow, and turned likewise.
    Vec3 travel, bow, turn, turn_bow;
    Vec3 jolt, turn_jolt; // by which its velocity at the end differs from that of this way
    Vec3 struck;          // the normal of what it fell against in the step, or zero

    Placement now, before, after; // what takes an arm to its place: at present, and at the ends of the stride
    Vec3 velocity, spin;
    Quat twist;  // of a jointed body, from the pose that its mobility and its nudge are for; else none
    Vec3 summed; // the turns that make it, as vectors

    Mobility mobility; // with the vertices that are pinned to it
    Linkage linkage;
    double carried[FREEDOMS][FREEDOMS];
    double impulse[FREEDOMS];        // of this substep
    float stiffness, turn_stiffness; // of its contacts and pins in this substep
    float added;                     // the most mass that it needed in a substep of this stride, over its own
    float crowding;                  // the last substep's stiffness, over its mass
} Mover;

bool body_can_be_pushed(const BodyView *view);
Mover mover_of(const Feedback *feedback, uint32_t body, DVec3 origin, bool may_yield);
// At that many seconds into the step, with what the fabric has done to it so far.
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

// Adds a vertex that is pinned to it; and after the last, finds how they answer a push together.
void mover_carry(Mover *mover, Vec3 arm, float mass);
bool mover_weigh(Mover *mover, const Feedback *feedback, Arena *arena); // false when memory runs out
void mover_add_impulse(Mover *mover, Vec3 impulse, Vec3 moment);
// Its change of speed at a point and along a direction, for a unit impulse there.
float mover_response(const Mover *mover, Vec3 point, Vec3 way);
// These two are for a stride's end, and return false when memory runs out.
bool mover_strike(Mover *mover, Feedback *feedback, float time, Vec3 point, Vec3 impulse);
bool mover_place(Mover *mover, Feedback *feedback, float time, const Placement *pose);
// Gives the body this substep's impulse. False when memory runs out.
bool mover_react(Mover *mover, Feedback *feedback, float time, float duration);

// handover.c. The rigid step knew of no cloth, and may have had the ground stop a body that the cloth stops
// first. These let the cloth take that over, and not add to it: before the substeps, and after them.
void mover_lean_on_stops(Mover *mover, Feedback *feedback);
void mover_take_over_jolts(Mover *mover, Feedback *feedback);
void feedback_relieve_burdens(Feedback *feedback); // once all movers have
// After that: turns the nudge about the hub into one about the centre.
void mover_swing_nudge(Mover *mover, Feedback *feedback);
// After the substeps. Marks a linkage as flung if one of its bodies is, and returns whether that marked any.
bool mover_note_fling(const Mover *mover, Feedback *feedback);
// Last, if it is flung: takes from its linkage the energy that the errors of its way have made.
void mover_remove_gain(Mover *mover, Feedback *feedback);
