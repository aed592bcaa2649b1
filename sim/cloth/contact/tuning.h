// The constants of a fabric's contact. A depth is a share of the gap that a pair keeps.
#pragma once

// The force at depth s is hardness * CONTACT_LENGTH * s^2 / (1 - s)^2, for a hardness in N/m.
#define CONTACT_LENGTH 0.002F
// A vertex's hardness, in its mass over the square of its cloth's longest substep. More would make cloth
// bounce.
#define CONTACT_HARDNESS 0.15F
// The force grows no further past these depths. Cloth then still crosses neither cloth nor what is fixed or
// dynamic, but what is animated gives way.
#define CONTACT_DEEPEST_IN_CLOTH 0.97F
#define CONTACT_DEEPEST_IN_FIXED 0.98F
#define CONTACT_DEEPEST_IN_KINEMATIC 0.96F
#define CONTACT_DEEPEST_IN_SKIN 0.93F
// Where cloth is in a body already, and its contacts may work against each other.
#define CONTACT_DEEPEST_INSIDE 0.93F
// In a pinch: the part of a skin that the cloth is worn on, anything else that it keeps to, and the rest.
#define CONTACT_DEEPEST_IN_WEARER 0.9F
#define CONTACT_DEEPEST_IN_KEEPER 0.8F
#define CONTACT_DEEPEST_IN_PINCH 0.3F
// A pair that a body's weight takes past this depth doubles its hardness in about this many seconds.
#define CONTACT_BEARING_DEPTH 0.92F
#define CONTACT_FIRMING_TIME 4e-3F
// The share of a vertex's speed into and along its contacts that they damp in one substep, all together.
#define CONTACT_DAMPING 0.6F
#define CONTACT_SLIP_DAMPING 0.15F
// The stiffness of friction that holds, over that of the normal force.
#define CONTACT_GRIP 0.3F
// Dynamic friction is for slips faster than this, in m/s.
#define CONTACT_SLIDING 0.01F
// A pair that is found inside its gap starts with no force, and opens at this speed in m/s, plus the rest of
// its gap times this rate.
#define CONTACT_RECOVERY_SPEED 0.05F
#define CONTACT_RECOVERY_RATE 10.0F
// Between layers that goes on only while they are apart by this share of the gap so far.
#define CONTACT_RECOVERY_ROOM 0.6F
// Under a dynamic body the force relaxes in this many seconds, which damps the body and not just the vertex.
#define CONTACT_RELAXATION 0.005F
// One that springs off faster than this, in m/s, leaves the gap crushed by this many times the way that it
// came. So it hardly bounces.
#define CONTACT_REBOUND_SPEED 0.03F
#define CONTACT_REBOUND_CRUSH 8.0F

// In one substep, a pair closes by at most this share of its gap, or of the least gap in metres.
#define CONTACT_MOST_CLOSING 0.2F
#define CONTACT_LEAST_GAP 2e-4F
// No stride takes a pair nearer than this share of its gap.
#define CONTACT_FLOOR 0.02F
// An obstacle that is nearer than this share of the thickness is overloaded, and a shorter stride would not
// help.
#define CONTACT_OVERLOADED 0.25F
// An animated one that is faster than this against the cloth, in m/s, goes on until it has stretched cloth this
// far past its limit.
#define CONTACT_BLOW_SPEED 5.0F
#define CONTACT_OVERSTRETCH 0.1F
// Parts of one cloth keep at most this share of their distance in the rest shape; and at a seam, of the usual
// gap.
#define CONTACT_REST_SHARE 0.4F
#define CONTACT_SEAM_SHARE 0.25F

// How far a vertex may stray from its foreseen way before pairs are sought anew: in mean edges, and at most.
#define CONTACT_SLACK 0.07F
#define CONTACT_MOST_SLACK 0.004F
// A pair is followed through a stride if it would come within this margin, in metres, or within this share of
// the way that its sides travel towards or away from each other.
#define CONTACT_MARGIN 3e-4F
#define CONTACT_MARGIN_OF_TRAVEL 0.3F

// A vertex is pinched when two bodies, within the thickness and this many metres, face each other this
// squarely.
#define CONTACT_PINCH_REACH 0.004F
#define CONTACT_PINCH_LAYERS 3 // the most other cloths whose gaps count too
#define CONTACT_PINCH_COSINE (-0.3F)
// One that is inside either stays so while their normals differ by this much.
#define CONTACT_WEDGE_COSINE 0.8F
// A contact is right at a pin if held corners have more than this share of it.
#define CONTACT_PINNED_SHARE 0.9F
// Cloth that is this share of its radius inside a round solid leaves it as a whole.
#define CONTACT_SWALLOWED 0.15F
// Crossed cloth is drawn apart at this speed, in m/s; and out of a skin that moves, which would else outrun it.
#define CONTACT_UNTANGLING_SPEED 0.25F
#define CONTACT_UNTANGLING_SPEED_IN_SKIN 1.0F
// A curved shape is met by vertices alone if no edge can cut into it by more than this share of the thickness.
#define CONTACT_SAGITTA 0.25F
