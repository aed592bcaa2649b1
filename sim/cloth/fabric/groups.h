// Sorts the fabrics into groups for a step, and gives each group its surroundings.
#pragma once

#include "sim/cloth/fabric/fabrics.h"
#include "sim/cloth/fabric/state.h"

struct Fabrics {
    const Surroundings *around;
    Tasks *tasks;
    FabricCloth *cloths;
    uint32_t count;
    uint32_t *ranks; // for each of the scene's cloths: its place among these, or NO_INDEX
    Nodes nodes;
    Row *pushes;
    Feedback feedback;
    FabricGroup *groups; // with room for one a cloth
    uint32_t group_count;
    IndexArray lone;   // the groups that are one task each
    uint32_t *leaders; // for each cloth, a cloth of its group
    uint32_t *pushers; // for each body, one more than a cloth that may push it
    Bounds *boxes;     // of each cloth's reach, in the world
    IndexArray found;
    uint32_t **slot_of; // see ContactSpace
    size_t slot_count;
    float *rest_times; // for each body: how long it has been at rest in a cloth
    Arena arena;
};

// rest.c. A hash of what acts on the group, but for the bodies that it can push; with `all`, of what is only
// near too.
uint64_t rest_hash(const FabricGroup *group, bool all);
// Whether the group is asleep with that hash, and no dynamic body among the same things is awake.
bool rest_lasts(const FabricGroup *group, uint64_t hash, bool all);
// The rest return false when memory runs out.
// Before a step: keeps a group asleep if what has changed about it does not come near.
bool rest_watch(FabricGroup *group);
// After a group's step.
bool rest_review(Fabrics *fabrics, FabricGroup *group);
// After all groups' steps.
bool rest_wake_forsaken(Fabrics *fabrics);
bool groups_form(Fabrics *fabrics);
// Keeps all that a step changes in a cloth, so that the step can be taken again.
bool fabric_back_up(Fabrics *fabrics, FabricCloth *cloth);
