#include "sim/rigid/effort.h"

// Substeps a second for an island that asks for nothing more, and the most that any gets.
static const float BASE_RATE = 480, HIGHEST_RATE = 61440;
// Enough for a crowd.
static const float CROWD_RATE = 360;
// A weight W strains a layer of strength S by about this many times W / S in a substep of one second.
static const float STRAIN_PER_BURDEN = 2;
// The base rate serves until the weight strains a layer by the first share. An island that needs more is held
// to the second, which leaves room for its swings and bumps.
static const float BASE_STRAIN = 0.006F, RAISED_STRAIN = 0.0025F;
// Rates, squared, for each unit of gravity times slenderness. A stack of blocks buckles below 4; a welded beam
// droops by about half a percent of its length at the second.
static const float AGAINST_BUCKLING = 6, AGAINST_DROOP = 1000;
// A column has nothing beside it to lean on, and the four points of a prism's contact span less than a block's.
static const float COLUMN_FACTOR = 1.7F;
// What measured loads may do: the share of its size by which a contact sinks or a joint stretches, and the
// radians that a joint bends. Bodies of like mass shed such loads by giving way; under contrast they cannot,
// and a mechanism of a few bodies is expected to be exact.
typedef struct Tolerance {
    float sink, stretch, bend;
} Tolerance;

static const Tolerance USUAL = {0.025F, 0.02F, 0.04F}, IN_MECHANISM = {0.025F, 0.006F, 0.01F},
                       UNDER_CONTRAST = {0.005F, 0.005F, 0.002F};
// A jammed body's load grows with the rate. So measured loads may multiply the rate by no more than the first
// of these, or by the second where contrast or an applied force can explain them.
static const float JAM_FACTOR = 2, EXPLAINED_JAM_FACTOR = 16;
// The most radians that a body may turn in a substep.
static const float TURN = 0.25F;
// The share of its span that an impact may cross in a substep, of a body that is held on two sides.
static const float PIERCE = 0.2F;
// The square of the rate, for each size a second of an impact, at which a contact gives by a tenth of the size.
static const float AGAINST_DENTS = 1500;
// The share of its span by which an impact may squeeze a light body.
static const float CRUSH = 0.03F;
// Seconds in which a need that has passed falls to a third. Following each swing of a load would drive it.
static const float HOLDING_TIME = 0.5F;
static const float KEPT_SHARE = 0.72F;
// Joints go to the exact solver where sweeps would need the first rate, for a load in a field of the second
// strength. It takes at least the third.
static const float EXACT_RATE = 2700, FORESEEN_ACCELERATION = 10, LEAST_EXACT_RATE = 960;
// From this ratio of masses, swept joints hand a good part of a jerk back.
static const float SPRINGY_RATIO = 4;
// The radians by which a limit may give, where no contact jostles it.
static const float LIMIT_BEND = 0.015F;
enum { PGS_SWEEPS = 12, PGS_RELAXING = 2, REFINING_FACTOR = 4 };

bool effort_has_contrast(const Demand *demand) { return demand->heaviest > EFFORT_CONTRAST * demand->lightest; }

static float rate_for_impact(const Demand *demand, float speed) {
    return float_max(speed / (PIERCE * demand->thinnest), sqrtf(AGAINST_DENTS * speed / demand->least_size));
}

bool effort_may_be_pierced(const Demand *demand, float speed) {
    return rate_for_impact(demand, speed) > BASE_RATE;
}

static float least_rate(const Demand *demand) {
    return demand->body_count < EFFORT_CROWD ? BASE_RATE : CROWD_RATE;
}

// This and the next two give the square of a rate.
static float need_of_build(const Demand *demand, float gravity) {
    float least = least_rate(demand);
    float need = float_max(STRAIN_PER_BURDEN * gravity * demand->burden / BASE_STRAIN, least * least);
    if (need > BASE_RATE * BASE_RATE) need *= BASE_STRAIN / RAISED_STRAIN;
    if (demand->slenderness == 0) return need;
    // A bonded wall, whose blocks each rest on two, is twice as stiff as a tower.
    float bond = float_clamp((float)demand->bearing_count / (float)demand->body_count, 1, 2);
    if (demand->body_count == demand->depth + 1) bond /= COLUMN_FACTOR;
    float stiffness = AGAINST_BUCKLING * (float)demand->flat_count / bond +
                      AGAINST_DROOP * (float)(demand->weld_count + demand->thrust_count);
    return float_max(need, gravity * demand->slenderness * stiffness / (float)demand->link_count);
}

static float need_of_loads(const Demand *demand) {
    Tolerance tolerance = effort_has_contrast(demand)         ? UNDER_CONTRAST
                          : demand->body_count < EFFORT_CROWD ? IN_MECHANISM
                                                              : USUAL;
    return float_max(float_max(demand->contact_load / tolerance.sink, demand->stretch_load / tolerance.stretch),
                     demand->bend_load / tolerance.bend);
}

static float need_of_impacts(const Demand *demand) {
    if (!effort_has_contrast(demand)) return 0;
    float crushing = float_max(demand->impact_speed, demand->jerk_speed) / (CRUSH * demand->lightest_span);
    return (demand->heaviest / demand->lightest - EFFORT_CONTRAST) * crushing * crushing;
}

static uint32_t substeps_for(float rate, float step_rate) {
    uint32_t count = (uint32_t)(rate / step_rate);
    return count + ((float)count < rate / step_rate);
}

// Counts come from a short ladder, so that many islands share one and can share lanes. An island keeps its
// count while it needs most of it, as each change makes its springs settle anew.
static uint32_t adapt_substeps(Demand *demand, float step_rate, float gravity) {
    float build = need_of_build(demand, gravity);
    float spinning = demand->spin / (TURN * TURN);
    float factor = effort_has_contrast(demand) || demand->forced ? EXPLAINED_JAM_FACTOR : JAM_FACTOR;
    float loads = float_min(need_of_loads(demand), factor * factor * float_max(build, 4 * spinning));
    float rate = sqrtf(float_max(build, loads));
    if (rate > EFFORT_DAMPED_RATE)
        rate = EFFORT_DAMPED_RATE + (rate - EFFORT_DAMPED_RATE) / EFFORT_STIFFENING_SHARE;
    rate = float_min(float_max(rate, sqrtf(need_of_impacts(demand))), HIGHEST_RATE);
    // The least rate is no need, or each pebble that lands on a heap would hand its own on to all of it.
    demand->held_rate = float_max(rate > least_rate(demand) ? rate : 0,
                                  demand->held_rate / (1 + 1 / (HOLDING_TIME * step_rate)));
    float passing =
        effort_may_be_pierced(demand, demand->impact_speed) ? rate_for_impact(demand, demand->impact_speed) : 0;
    rate = float_max(float_max(rate, demand->held_rate),
                     float_min(float_max(sqrtf(spinning), passing), HIGHEST_RATE));
    float needed = rate / step_rate, last = (float)demand->substeps;
    uint32_t base = substeps_for(BASE_RATE, step_rate);
    if (rate <= BASE_RATE) return rate <= CROWD_RATE ? substeps_for(CROWD_RATE, step_rate) : base;
    if (needed <= last && needed > KEPT_SHARE * last) return demand->substeps;
    for (uint32_t count = base;; count *= 2) {
        uint32_t between = count + count / 2;
        if ((float)count >= needed) return count;
        if ((float)between >= needed) return between;
    }
}

// The load of a weight on a frail body is foreseen, as by the time that it is measured the weight has fallen.
static bool is_frail(const Demand *demand) {
    return STRAIN_PER_BURDEN * FORESEEN_ACCELERATION * demand->heaviest_jointed * demand->frailty /
               RAISED_STRAIN >
           EXACT_RATE * EXACT_RATE;
}

// Whether sweeps at a rate would cost more than the exact solver, would leave the joints sagging, or would lose
// a bounce.
static bool needs_exact(const Demand *demand, float gravity, float rate) {
    Demand of_joints = *demand;
    of_joints.contact_load = 0;
    float loads = need_of_loads(&of_joints);
    if (is_frail(demand) || loads > EXACT_RATE * EXACT_RATE) return true;
    if (demand->bounces && effort_bounces_whole(demand)) return true;
    if (demand->joint_count < demand->link_count) return false;
    return need_of_build(demand, gravity) > EXACT_RATE * EXACT_RATE ||
           demand->limit_load > LIMIT_BEND * rate * rate ||
           (demand->body_count < EFFORT_CROWD &&
            (loads > rate * rate || demand->heaviest > SPRINGY_RATIO * demand->lightest));
}

// With exact joints, only spins and the contacts that bear or are about to bear a load need substeps.
static void ease_for_exact(Demand *demand, bool is_new) {
    demand->stretch_load = demand->bend_load = demand->jerk_speed = 0;
    demand->weld_count = 0;
    if (demand->joint_count == demand->link_count || (demand->contact_load == 0 && !is_new)) demand->burden = 0;
    demand->held_rate =
        float_max(is_new ? demand->held_rate / REFINING_FACTOR : demand->held_rate, LEAST_EXACT_RATE);
}

bool effort_refine(const Scene *scene, Effort *effort) {
    uint32_t most = substeps_for(HIGHEST_RATE, (float)scene->rate);
    if (!effort->exact) {
        effort->exact_substeps =
            count_max(effort->substeps, substeps_for(LEAST_EXACT_RATE, (float)scene->rate));
        effort->exact = true;
        return true;
    }
    if (effort->exact_substeps >= most) return false;
    effort->exact_substeps = count_min(effort->exact_substeps * REFINING_FACTOR, most);
    effort->substeps = count_max(count_min(effort->substeps * REFINING_FACTOR, most), effort->substeps);
    return true;
}

// A blow that changes a point's velocity by v spins a body at v / 2k at most, for a radius of gyration k.
float effort_rate_for_jerk(float speed, float gyration) {
    return float_min(speed / (2 * gyration * TURN), HIGHEST_RATE);
}

// Whether the island's joints go to the exact solver in this step.
static bool keep_exact(Demand *demand, bool needed, float step_rate) {
    demand->exact_time = demand->joint_count == 0 ? 0
                         : needed                 ? EFFORT_EXACT_TIME
                                                  : float_max(demand->exact_time - 1 / step_rate, 0);
    return demand->exact_time > 0;
}

static Effort choose_for_pgs(const Scene *scene, Demand *demand, uint32_t relaxing) {
    uint32_t asked = scene->solver.position_iterations;
    return (Effort){.substeps = 1,
                    .sweeps = count_max(asked ? asked : PGS_SWEEPS, demand->position_iterations),
                    .relaxing = relaxing ? relaxing : PGS_RELAXING,
                    .exact_substeps = substeps_for(LEAST_EXACT_RATE, (float)scene->rate),
                    .exact = keep_exact(demand, !asked && is_frail(demand), (float)scene->rate)};
}

Effort effort_choose(const Scene *scene, Demand *demand, float gravity) {
    uint32_t asked = scene->solver.position_iterations, least = demand->position_iterations;
    uint32_t relaxing = count_max(scene->solver.velocity_iterations, demand->velocity_iterations);
    if (scene->solver.kind == SOLVER_PGS) return choose_for_pgs(scene, demand, relaxing);
    float step_rate = (float)scene->rate, held_rate = demand->held_rate;
    Effort effort = {.substeps = count_max(asked ? asked : adapt_substeps(demand, step_rate, gravity), least),
                     .sweeps = 1,
                     .relaxing = relaxing};
    bool is_new = demand->exact_time == 0, free = !asked && demand->joint_count > 0;
    effort.exact =
        keep_exact(demand, free && needs_exact(demand, gravity, (float)effort.substeps * step_rate), step_rate);
    if (!effort.exact) return effort;
    demand->held_rate = held_rate;
    ease_for_exact(demand, is_new);
    effort.exact_substeps = count_max(adapt_substeps(demand, step_rate, gravity), least);
    return effort;
}
