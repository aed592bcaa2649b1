// A cloth's settings, turned into what one iteration does.
#pragma once

#include "sim/scene/cloth.h"

// A link's error is 1 - rest / length. An iteration removes the share `stiffness` of it, after the share
// `slack` of the part between `low` and `high` has been set aside.
typedef struct LinkLaw {
    float stiffness, slack, low, high;
    bool rigid; // its settings ask for no compliance
} LinkLaw;

typedef struct Rates {
    uint32_t iterations; // in a step
    float duration;      // of one
    LinkLaw links[PHASE_COUNT];
    Vec3 damping; // the share of the velocity that is lost
    float tethers, max_distance, self_collision;
} Rates;

// The fewest iterations a step that are no longer than the solver frequency asks.
uint32_t rates_least_iterations(const SceneCloth *cloth, double rate);
// Each iteration is divided into `refinement`. That stiffens the links whose stiffness is 1, and no others.
Rates rates_for(const SceneCloth *cloth, double rate, uint32_t iterations, uint32_t refinement);
// The share of its error that a lone constraint with this setting removes in an iteration.
float rates_share(const SceneCloth *cloth, const Rates *rates, float setting);
