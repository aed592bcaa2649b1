#include "sim/rigid/energy_monitor.h"

#include <float.h>

static const float MOST_LEVERAGE = 10;
static const float STRIDE_ROUNDINGS = 8;

// The work of a kinematic body is not known, but loose bodies give it only so much leverage. Beyond that, a
// body that it has jammed is being flung out by forces that have no bound.
static float most_driven_gain(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    if (plan->joint_count > 0 || rigid->scene->contact_rules.count || plan->driving_speed == 0 ||
        plan->driving_speed == INFINITY)
        return INFINITY;
    float speed = MOST_LEVERAGE * plan->driving_speed;
    return island->least_energy +
           island->mass * speed * (speed / 2 + vec3_length(rigid->gravity) * plan->effort.time) +
           sqrtf(2 * island->mass * island->kinetic) * 2 * plan->driving_speed;
}

// Contacts may also give back what they have lately taken.
float energy_allowed_gain(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    return float_max(rigid->scene->solver.tolerance, DEFAULT_TOLERANCE) *
               (island->kinetic + island->least_energy) +
           float_min(island->outcome.returned, plan->memory.energy.recent_loss * island->mass) +
           (island->outcome.driven ? most_driven_gain(rigid, island, plan) : 0);
}

// The part of a try's change of energy that is surely an error. Contacts hold energy that is not counted, and a
// kinematic body does work that is not. A joint that stops a speed u takes m u^2 / 2.
static float energy_error(const Island *island, const IslandPlan *plan) {
    const Outcome *outcome = &island->outcome;
    if (!plan->effort.converges || plan->joint_count == 0 || outcome->touching > 0 || outcome->stored > 0 ||
        outcome->returned > 0 || outcome->driven)
        return 0;
    // A velocity that all its bodies share is rounded anew in each substep.
    float rounding =
        FLT_EPSILON * (STRIDE_ROUNDINGS * (island->kinetic + island->least_energy + outcome->sprung) +
                       (float)plan->effort.substeps * (island->kinetic - island->inner));
    float gain = outcome->gain + outcome->overstated;
    if (gain > 0) return float_max(gain - rounding, 0);
    if (outcome->rough || plan->damped || (outcome->bounced && island->constraint_count > plan->joint_count))
        return 0;
    return float_min(gain + rounding + island->mass * outcome->against, 0);
}

// In joules.
static float recent_peak(const Island *island, const IslandPlan *plan) {
    return float_max(island->inner + island->least_energy + island->outcome.sprung, plan->memory.energy.peak);
}

bool energy_has_drifted(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    float error = energy_error(island, plan), drift = plan->memory.energy.drift,
          most = TUNE_PLANNED_DRIFT * rigid->scene->solver.tolerance * recent_peak(island, plan);
    // More substeps would only add to what may be their rounding.
    return fabsf(error) >
           TUNE_DRIFT_SHARE * float_max(most - (error > 0 ? drift : -drift), 0) +
               FLT_EPSILON * (float)plan->effort.substeps * (island->inner + island->least_energy);
}

// Takes up to so many joules out of the island's motion against its support, or else its centre. Returns them,
// with the body whose surface was fastest.
static Worst remove_energy(Rigid *rigid, const Island *island, bool supported, float joules) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    Vec3 mean = supported ? island->velocity : islands_mean_velocity(rigid, island);
    float kinetic = 0;
    Worst fastest = {-1, members[0], NO_INDEX};
    for (uint32_t i = 0; i < island->body_count; i++) {
        const Body *body = &rigid->bodies[members[i]];
        kinetic +=
            (body->mass * vec3_length_squared(vec3_sub(body->velocity, mean)) + body_twice_spin_energy(body)) /
            2;
        float speed = vec3_distance(body->velocity, mean) + vec3_length(body->angular_velocity) * body->reach;
        if (speed > fastest.value) fastest = (Worst){speed, members[i], NO_INDEX};
    }
    float removed = float_min(joules, kinetic), scale = kinetic > 0 ? sqrtf(1 - removed / kinetic) : 1;
    for (uint32_t i = 0; i < island->body_count; i++) {
        Body *body = &rigid->bodies[members[i]];
        body->velocity = vec3_lerp(mean, body->velocity, scale);
        body->angular_velocity = vec3_scale(body->angular_velocity, scale);
        body_obey_locks(body);
    }
    return (Worst){removed, fastest.a, NO_INDEX};
}

// A true loss makes up for past gains, and is not itself to be made up for. It takes its share of the drift
// along.
EnergyMemory energy_audit(Rigid *rigid, const Island *island, IslandPlan *plan) {
    const EnergyMemory *old = &plan->memory.energy;
    float gain = island->outcome.gain, error = energy_error(island, plan), peak = recent_peak(island, plan),
          bound = float_max(rigid->scene->solver.tolerance, DEFAULT_TOLERANCE) * peak,
          drift = float_clamp(old->drift, -bound, bound), beyond = fabsf(drift + error) - bound;
    if (plan->effort.converges && gain > energy_allowed_gain(rigid, island, plan)) {
        plan->removed = remove_energy(rigid, island, plan->supported, gain);
    } else if (beyond > 0) {
        plan->removed = remove_energy(rigid, island, plan->supported, error > 0 ? beyond : 0);
        if (error < 0) plan->removed.value = beyond;
        drift = copysignf(bound, error);
    } else {
        float loss = float_max(error - gain - island->outcome.overstated, 0),
              left = peak > loss ? 1 - loss / peak : 0;
        drift = left * float_max(drift - loss, float_min(drift, 0)) + error;
        peak *= left;
    }
    float time = plan->effort.time, kept = 1 / ((1 + time / TUNE_DRIFT_MEMORY) * island->mass);
    return (EnergyMemory){float_max(-gain / island->mass, old->recent_loss / (1 + time / TUNE_IMPACT_MEMORY)),
                          kept * drift, kept * peak};
}
