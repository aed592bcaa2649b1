// Islands: the awake bodies that can affect each other in this step, gathered into groups for the solver.
#pragma once

#include "sim/rigid/effort.h"
#include "sim/rigid/view.h"

// The kinds of link below LINK_FIRST_JOINT are contact patches of one, two and more points.
enum { LINK_ONE_POINT, LINK_TWO_POINTS, LINK_MANY_POINTS, LINK_COUPLING, LINK_FIRST_JOINT };

// One constraint between two bodies; a coupling has two more, in its own record.
typedef struct Link {
    uint32_t a, b;
    uint32_t item; // the live pair, joint block or coupling
    uint32_t patch;
    uint32_t kind; // LINK_FIRST_JOINT plus the shape, for a joint block
} Link;

typedef ARRAY(Link) LinkArray;

typedef struct Island {
    uint32_t first_body, body_count, first_link, link_count;
    bool supported; // linked to something that cannot be pushed
    bool driven;    // by a moving kinematic body or a motor, and so it stays awake
    Effort effort;
    Demand demand;
} Island;

// Islands of equal effort that share the lanes, and that fit the cache together. Grouping changes no result.
typedef struct Group {
    uint32_t first_body, body_count, first_link, link_count;
    Effort effort;
} Group;

// An awake dynamic body while the islands are found.
typedef struct IslandNode {
    uint32_t parent, island;
    uint32_t depth, new_depth, links;
} IslandNode;

typedef struct IslandOrder {
    uint64_t key;
} IslandOrder;

typedef struct Islands {
    ARRAY(Island) list;
    ARRAY(Group) groups;
    IndexArray bodies; // island by island
    LinkArray links;   // likewise; within an island, joints in order and then contacts in order

    uint32_t *node_of; // for each body, its place among the nodes while it is active, else NO_INDEX
    ARRAY(IslandNode) nodes;
    LinkArray joint_links;
    ARRAY(IslandOrder) order;
} Islands;

bool islands_create(Islands *islands, size_t body_count);
void islands_free(Islands *islands);
bool islands_build(Rigid *rigid);
