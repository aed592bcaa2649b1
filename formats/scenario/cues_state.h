// What loading leaves to the cues.
#pragma once

#include "formats/scenario/bind.h"
#include "formats/scenario/build/builder.h"

struct Cues {
    Builder builder;
    Binding binding;
    Arena arena; // the reader's, which those two point into

    Scene *scene;         // the world's. Its timeline is the scenario's, the reservations and then the slots
    size_t next_scripted; // of the scenario's own actions, the first that has not been noted
    size_t first_slot;
    ARRAY(IndexArray) targets; // of each slot
    IndexArray taken;          // the slots of the step in hand
    Scene draft;               // for the builder: it has the present wind, and a timeline of the present drives
    uint32_t *held_drives;     // for each drive of each joint, one more than its place in that
    uint32_t *joints;          // 0, 1, 2 and so on, for sets of one
    bool *has_slerp;           // for each joint
    const char *warning;
};

void cues_destroy(Cues *cues);
