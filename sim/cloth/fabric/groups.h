// Sorts the fabrics into groups for a span, and gives each group its surroundings.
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
    Feedback feedback;
    FabricGroup *groups; // with room for one a cloth
    uint32_t group_count;
    IndexArray lone;   // the groups that are one task each
    uint32_t *leaders; // for each cloth, a cloth of its group
    uint32_t *pushers; // for each body, one more than a cloth that may push it
    Bounds *boxes;     // of each cloth's reach, in the world
    IndexArray found;
    ContactScratch *scratches; // one a thread
    Remote remote;             // its device is NULL unless there is one
    float *rest_times;         // for each body: how long it has been at rest in a cloth
    bool *attended;            // for each body: a fabric has had it about at the end of this step
    BodyWays ways[SPAN_MOST_CUTS + 1];
    uint32_t used_cuts; // a bit for those of each fabric
    bool repeats;       // the step is to be taken again, with the cuts that the fabrics now have
    SolverReport report;
    Arena arena;
};

// rest.c. A hash of what acts on the group, but for the bodies that it can push; with `all`, of what is only
// near too.
uint64_t rest_hash(const FabricGroup *group, bool all);
// Whether the group is asleep with that hash, and no dynamic body among the same things is awake.
bool rest_lasts(const FabricGroup *group, uint64_t hash, bool all);
// The rest return false when memory runs out.
// Before a span: keeps a group asleep if what has changed about it does not come near.
bool rest_watch(FabricGroup *group);
// After a group's span; and after its last of a step, asleep or not.
bool rest_review(Fabrics *fabrics, FabricGroup *group);
void rest_attend(Fabrics *fabrics, const FabricGroup *group);
// At the end of the step.
bool rest_wake_forsaken(Fabrics *fabrics);

static inline bool fabric_is_due(const Fabrics *fabrics, const FabricCloth *cloth) {
    return !cloth->sheet->state.disabled && cloth->cuts == fabrics->feedback.span.cuts;
}

// groups.c. A box in the world for all that a cloth may meet in that many seconds. Also sets its `reach`.
Bounds groups_find_reach(const Fabrics *fabrics, FabricCloth *cloth, float time);
// Of the fabrics that are due.
bool groups_form(Fabrics *fabrics);
// Gives one leader to all that may have met in the step.
bool groups_link_roamers(Fabrics *fabrics);

// fabrics.c. Keeps all that a span changes in a cloth, so that it can be taken again.
bool fabric_back_up(Fabrics *fabrics, FabricCloth *cloth);
bool fabric_restore(Fabrics *fabrics, FabricCloth *cloth);

// span.c. The first leaves the bodies alone, and sets each group's `error`; or `repeats`, and leaves no group.
bool span_take(Fabrics *fabrics);
bool span_keep(Fabrics *fabrics);
