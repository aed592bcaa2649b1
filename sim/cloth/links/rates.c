#include "sim/cloth/links/rates.h"

#include "sim/math/functions.h"

// Keeps a count of iterations, and the product of two, in range.
#define MOST_ITERATIONS 1e7

// At rest under a load, a constraint that removes the share K in an iteration of length h gives way in
// proportion to h^2 (1 / K - recovery). A lone constraint recovers all of an iteration's error; a link in a
// chain recovers half, as its neighbours undo the rest.
#define RECOVERY_ALONE 1.0
#define RECOVERY_IN_CHAIN 0.5

// The share removed at exactly the solver frequency.
static double nominal_share(const SceneCloth *cloth, double setting) {
    return 1 - math_power(1 - setting, (double)cloth->stiffness_frequency / (double)cloth->solver_frequency);
}

// The share that gives way as much in an iteration that is `length` times as long as the nominal one.
static float real_share(double length, double nominal, double recovery) {
    double ratio = length > 0.99999 ? 1 : length * length;
    return (float)(nominal * ratio / (1 - recovery * nominal * (1 - ratio)));
}

static double relative_length(const SceneCloth *cloth, const Rates *rates) {
    return (double)rates->duration * (double)cloth->solver_frequency;
}

// As the solver measures it.
static float link_error(float stretch) {
    if (stretch > 1e6F) return 1;
    return 2 * (stretch * stretch - 1) / (3 * stretch * stretch + 1);
}

static LinkLaw link_law(const SceneCloth *cloth, const Rates *rates, ClothPhase phase, uint32_t refinement) {
    double length = relative_length(cloth, rates), outer = nominal_share(cloth, (double)phase.stiffness);
    double inner = outer * (1 - nominal_share(cloth, 1 - (double)phase.multiplier));
    LinkLaw law = {.stiffness = real_share(outer == 1 ? length * refinement : length, outer, RECOVERY_IN_CHAIN),
                   .low = link_error(phase.compression_limit),
                   .high = link_error(phase.stretch_limit)};
    if (law.stiffness > 0 && law.low < law.high && inner < outer)
        law.slack = 1 - real_share(length, inner, RECOVERY_IN_CHAIN) / law.stiffness;
    law.rigid = phase.stiffness == 1 && law.slack == 0;
    return law;
}

uint32_t rates_least_iterations(const SceneCloth *cloth, double rate) {
    if (cloth->model != MODEL_LINKS) return 1;
    double count = ceil((double)cloth->solver_frequency / rate * (1 - 1e-6));
    return (uint32_t)(count < 1 ? 1 : count > MOST_ITERATIONS ? MOST_ITERATIONS : count);
}

float rates_share(const SceneCloth *cloth, const Rates *rates, float setting) {
    return real_share(relative_length(cloth, rates), nominal_share(cloth, (double)setting), RECOVERY_ALONE);
}

static float damping_share(const SceneCloth *cloth, const Rates *rates, float setting) {
    return (float)(1 - math_power(1 - (double)setting,
                                  (double)cloth->stiffness_frequency * (double)rates->duration));
}

Rates rates_for(const SceneCloth *cloth, double rate, uint32_t iterations, uint32_t refinement) {
    iterations *= refinement;
    Rates rates = {.iterations = iterations, .duration = (float)(1 / (rate * iterations))};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        rates.links[phase] = link_law(cloth, &rates, cloth->phases[phase], refinement);
    rates.damping =
        (Vec3){damping_share(cloth, &rates, cloth->damping.x), damping_share(cloth, &rates, cloth->damping.y),
               damping_share(cloth, &rates, cloth->damping.z)};
    rates.tethers = rates_share(cloth, &rates, cloth->tethers.stiffness);
    if (cloth->max_distance.enabled)
        rates.max_distance = rates_share(cloth, &rates, cloth->max_distance.stiffness);
    if (cloth->self_distance > 0) rates.self_collision = rates_share(cloth, &rates, cloth->self_stiffness);
    return rates;
}
