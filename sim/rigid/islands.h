// Islands: the awake bodies that can affect each other in this step, gathered into groups for the solver.
#pragma once

#include "sim/rigid/effort.h"
#include "sim/rigid/view.h"

// The kinds of link below LINK_COUPLING are contact patches of one, two and more points.
enum { LINK_ONE_POINT, LINK_TWO_POINTS, LINK_MANY_POINTS, LINK_COUPLING, LINK_FIRST_JOINT };

// A link knows a dynamic body by its place in its island, a moving kinematic one by its index plus this, and
// any other as NO_INDEX.
#define PLACE_MOVING 0x80000000U

// One constraint between two bodies; a coupling has two more, in its own record.
typedef struct Link {
    uint32_t a, b;
    uint32_t item; // the pair, joint block or coupling
    uint32_t patch;
    uint32_t kind; // LINK_FIRST_JOINT plus the shape, for a joint block
    float load;    // of a contact's pair
} Link;

typedef ARRAY(Link) LinkArray;

// How much an island's excess of energy is. After a gross one, its bodies cannot be in the right places.
typedef enum Gain { GAIN_SLIGHT, GAIN_MARKED, GAIN_GROSS } Gain;

// What the balance of an island's energy is drawn from: see sim/solver/balance.h. Energies are in joules.
typedef struct Ledger {
    bool jointed;
    bool crushable;       // its joints can drive a light body into a heavy one
    float mass, strength; // the sums of its bodies' masses, and of those times their spans
    float credit;         // what it has lost of late, or if negative gained

    // Of the last try at this step.
    float new_credit;
    float excess; // what it has gained from nowhere
    Gain gain;
    bool crushed; // a contact has sunk far
    bool jolted;  // the excess may lie in its springs
} Ledger;

// Whether its island is to be solved again. More effort would not stop a gain by contacts, which are found once
// a step.
static inline bool ledger_is_suspect(const Ledger *ledger) {
    return ledger->crushed || ledger->gain >= (ledger->jointed ? GAIN_MARKED : GAIN_GROSS);
}

typedef struct Island {
    uint32_t first_body, body_count, first_link, link_count;
    uint32_t next; // in its group

    bool supported; // linked to something that cannot be pushed
    bool driven;    // by a moving kinematic body, a conveyor or a motor, and so it stays awake
    Effort effort;
    Ledger ledger;
} Island;

// Islands of equal effort that share the lanes, and that fit the cache together. Grouping changes no result.
typedef struct Group {
    uint32_t first_island, last_island, body_count, link_count;
    uint32_t levels; // how many times its one island is to be halved
    Effort effort;
} Group;

// A body while the islands are found. Outside that, `place` is NO_INDEX.
typedef struct IslandNode {
    uint32_t parent, link_count, island, place;
} IslandNode;

// Working memory for the survey of an island: its nth body, and its nth layer.
typedef struct SurveyEntry {
    uint32_t depth, new_depth, link_count;
    float span;
    float layer_mass, layer_strength;
} SurveyEntry;

// A touching pair as it was when the islands were found.
typedef struct Bond {
    uint64_t key;
    uint32_t first_link, link_count;
} Bond;

typedef struct Islands {
    ARRAY(Island) list;
    ARRAY(Group) groups;
    IndexArray bodies; // island by island
    LinkArray links;   // likewise; within an island, joints in order and then contacts in order

    bool same_members;   // no body has woken, slept or changed since they were found, and no joint has broken
    IndexArray touching; // the live pairs that have patches
    ARRAY(Bond) bonds;   // in their order
    IslandNode *nodes;   // for each body
    ARRAY(SurveyEntry) survey; // beside `bodies`
    IndexArray open_groups;    // the last of each effort
} Islands;

bool islands_create(Islands *islands, size_t body_count);
void islands_free(Islands *islands);
bool islands_build(Rigid *rigid);

Group islands_group_alone(Islands *islands, uint32_t index);
// Moves the suspect islands from a group to the front of a list. Returns whether the group has others left.
bool islands_take_suspects(Islands *islands, Group *group, uint32_t *list);
// Makes an island's next steps start from an effort that it has turned out to need.
void islands_hold_effort(Rigid *rigid, const Island *island, Effort effort);
