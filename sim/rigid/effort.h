// How many substeps an island gets, from its own state alone.
//
// Every contact and joint is a stiff spring, whose stiffness grows with the square of the number of substeps.
// Its `load` is how far its present force would squeeze it in a substep of one second, as a share of its size.
// An island takes enough substeps to keep that share small for every one of them.
#pragma once

#include "sim/scene.h"

// What an island's bodies, contacts and joints ask for: the largest of each, and the range of the masses.
typedef struct Demand {
    float contact_load;
    float stretch_load;       // of joints, along their locked directions
    float bend_load;          // of joints, about their locked axes
    float spin;               // radians a second, squared
    float speed;              // metres a second, squared
    float lightest, heaviest; // inverse masses; the lightest among bodies that are held on two sides
    float lightest_size;
    uint32_t depth;
    uint32_t substeps;                                 // in the last step
    uint32_t position_iterations, velocity_iterations; // that its bodies ask for
} Demand;

typedef struct Effort {
    uint32_t substeps;
    uint32_t sweeps;   // in each substep
    uint32_t relaxing; // sweeps at the end that correct velocities alone
} Effort;

// A load may only double from step to step, from about this much, so that an impact does not pass for a weight.
#define EFFORT_LOAD_STEP 400.0F

Effort effort_choose(const Scene *scene, const Demand *demand, Vec3 gravity);
