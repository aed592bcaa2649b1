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

// Both return false when memory runs out.
bool groups_form(Fabrics *fabrics);
// Keeps all that a step changes in a cloth, so that the step can be taken again.
bool fabric_back_up(Fabrics *fabrics, FabricCloth *cloth);
