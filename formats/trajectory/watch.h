// What a golden keeps of the steps between its frames, so that no change can hide there: how far each body and
// each patch of cloth strays, and the mean load on each joint.
#pragma once

#include "formats/trajectory/trajectory.h"

// A patch is so many vertices that follow each other in a cloth, or the rest. It is watched by their mean.
enum { PATCH_VERTICES = 16 };

static inline uint32_t watch_count_patches(uint32_t vertices) {
    return (vertices + PATCH_VERTICES - 1) / PATCH_VERTICES;
}

// Loads are averaged over this many steps: a quarter of a second.
uint32_t watch_load_steps(double rate);
// In doubles, and from the sine, so that the smallest turn still shows.
double watch_angle_between(Quat a, Quat b);

// Starts zeroed.
typedef struct LoadMeter {
    ARRAY(struct LoadSum) sums;
    uint32_t samples;
    JointLoadArray means;
} LoadMeter;

// False when memory runs out.
bool load_meter_add(LoadMeter *meter, const JointState *joints, size_t count);
// The means since it was last read; none if nothing was added.
JointLoadArray load_meter_read(LoadMeter *meter);
void load_meter_free(LoadMeter *meter);

// Starts zeroed but for the first member.
typedef struct Watch {
    uint32_t scope_end;         // a step that also gets the mean loads so far, as a check ends there; or 0
    ARRAY(struct Track) tracks; // the moving bodies, and then the patches
    uint32_t inner_steps;       // since the last frame
    LoadMeter meter;
    // What the latest step has to be recorded with; either may be empty.
    ExcursionArray excursions;
    JointLoadArray loads;
} Watch;

// Takes every step in order, from 0, with the state of every joint. False when memory runs out.
bool watch_observe(Watch *watch, const Scene *scene, uint32_t step, bool recorded, const Frame *frame);
void watch_free(Watch *watch);
