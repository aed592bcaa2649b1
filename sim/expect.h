// Holds a world to its scene's expectations, step by step.
#pragma once

#include "sim/world.h"

typedef enum TargetKind { TARGET_BODY, TARGET_CLOTH, TARGET_JOINT } TargetKind;

// What was seen of one target: a position or velocity and its distance from the expected one, or a height, a
// speed or a strain.
typedef struct Reading {
    DVec3 vector;
    double value;
    bool holds;
} Reading;

// The first step at which an expectation failed, and the first target that failed it then.
typedef struct Verdict {
    uint32_t failed_targets; // 0 while it holds
    uint32_t step;
    TargetKind target_kind;
    uint32_t target;
    Reading reading;
    bool judged; // false while its time has not come
} Verdict;

typedef struct Expectations {
    const Scene *scene;
    Verdict *verdicts; // one for each of the scene's expectations
    bool **touched;    // for each that asks for a touch, whether each of its bodies has had one
    Arena arena;
} Expectations;

// The scene outlives them. False when memory runs out; call expectations_free either way.
bool expectations_start(Expectations *expectations, const Scene *scene);
void expectations_free(Expectations *expectations);

// Call it at step 0 and after every step.
void expectations_observe(Expectations *expectations, const World *world);
bool expectations_snapshot(Expectations *expectations, Snapshot *snapshot);
