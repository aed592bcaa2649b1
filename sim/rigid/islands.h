// Islands: the bodies of a round that can affect each other in their next stride, gathered into groups for the
// solver. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/pairs.h"
#include "sim/rigid/record.h"
#include "sim/rigid/statics.h"
#include "sim/solver/problem.h"

// About the leverage of a mechanism. While one is open, the try is the direct solver's, to measure that.
typedef enum Doubt { DOUBT_NONE, DOUBT_OPEN, DOUBT_SETTLED } Doubt;

// What an island's tries at one stride have come to so far.
typedef struct Tries {
    uint32_t count;
    float growth, tree_error, limit_error, pushed_error, gain, drift, dip; // of the last that they failed
    float rate;   // that contacts which sank too far have asked for
    bool stuck;   // a push was, and has been given more effort
    bool levered; // the rest are the direct solver's alone
    Doubt doubt;
    bool direct_failed; // it was too dense, or did not converge
    float direct_rate;  // likewise, once the direct solver has its troubled contacts
} Tries;

// How an island is to take its stride, and what that is chosen from: see step_control.h.
typedef struct IslandPlan {
    Effort effort;
    uint32_t ticks;
    float rate;     // substeps a second, but for rounding to the stride
    float dearness; // how many times more the direct solver would cost if it took everything
    Tries tries;
    EffortMemory memory;
    float longest;            // seconds that the stride may be
    float least_rate;         // substeps a second, whatever its loads
    float falling_rate;       // what its weight asks of that
    float most_rate;          // beyond which its contacts would be stiffer than any solid
    float weight;             // times size, summed over its bodies
    float thickness;          // the mean of their sizes, by mass
    float spin;               // of its fastest body
    float driving_speed;      // of the fastest kinematic surface that it touches; infinite if one vibrates
    float lightest, heaviest; // of the bodies that its joints hold
    uint32_t joint_count, joint_rows, position_iterations, velocity_iterations;
    bool cold;        // a body has taken no stride where it is
    bool damped;      // a body of it is
    bool has_loops;   // of rigid joints
    bool articulated; // a joint of it can move
    bool mounted;     // a joint holds it to something that cannot be pushed
    bool glued;       // some of those share their loads as only the direct solver can tell
    bool swept_loops; // as that costs less
    bool supported;   // by something that cannot be pushed
    bool driven;      // by a moving kinematic body, a conveyor or a motor, and so it stays awake
    bool drowsy;      // it may sleep after the stride

    // Of the stride as it was taken.
    Worst removed; // energy
    double work;
} IslandPlan;

// A body while the islands are found. Outside that, `place` is NO_INDEX.
typedef struct IslandNode {
    uint32_t parent, constraint_count, island, place;
} IslandNode;

// A pair that has patches.
typedef struct Bond {
    uint64_t key;
    uint32_t live;         // its place in the list
    uint32_t a, b;         // its bodies; their places once the islands are found
    uint32_t first, count; // of its constraints
} Bond;

typedef ARRAY(Bond) BondArray;

// What a task has found among its range of the round's pairs, and listed from the start of that range.
typedef struct BondShare {
    uint32_t touching, limiting;
} BondShare;

typedef struct Islands {
    ARRAY(Island) list;
    ARRAY(IslandPlan) plans; // beside that
    ARRAY(Group) groups;
    IndexArray bodies;           // island by island
    ARRAY(Bearer) bearers;       // beside those
    ConstraintArray constraints; // likewise; within an island, joints in order and then contacts in order
    ARRAY(Approach) approaches;  // beside those
    IndexArray lives;            // likewise, the place of each one's pair in the live list

    bool same_members; // the round has the bodies that they were found for, with no change in any or its joints
    bool are_all;      // those were all awake bodies
    BondArray touching, bonds; // the round's by key, and those that the islands were found for
    ARRAY(BondShare) shares;
    IndexArray limiting;    // the round's pairs that have a time limit
    IslandNode *nodes;      // for each body
    IndexArray open_groups; // a hash table of the last of each effort
} Islands;

bool islands_create(Islands *islands, size_t body_count);
void islands_free(Islands *islands);
// Also hands the pairs' limits on the stride to their bodies.
bool islands_build(Rigid *rigid);
// Once they have their plans.
bool islands_group(Islands *islands);
// Takes the first island off a list, and all in it that can share its lanes.
Group islands_group_from(Islands *islands, uint32_t *list);
// That of its centre of mass now.
Vec3 islands_mean_velocity(const Rigid *rigid, const Island *island);
