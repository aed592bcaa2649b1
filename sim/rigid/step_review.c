// Judges a try at a stride against the tolerance, and changes the plan of one that has missed it.
#include "sim/base/sort.h"
#include "sim/rigid/dips.h"
#include "sim/rigid/energy_monitor.h"
#include "sim/rigid/state.h"
#include "sim/rigid/step_control.h"

// A stride is tried again only while that lowers its error to this share, and at most this many times.
static const float PROGRESS = 0.75F;
enum { MOST_TRIES = 12 };
// Troubled contacts go to the direct solver unless it has lately taken this many more factorings than one.
static const float MOST_FACTORINGS = 3;
// A landing is one that has taken this many tolerances of the weight times the size. Less is a settling.
static const float LEAST_LANDING = 2;
static const float MOST_ROLLING_RATES = 6;
// Of an island's worst error: the most of it that may be a push's own doing.
static const float HARM_SHARE = 0.25F;

// A pair with a contact has its dips looked for, and so may be left out.
static bool meets_others(const Rigid *rigid, uint32_t part, Bounds bounds, bool untouched, IndexArray *found) {
    const BondArray *bonds = &rigid->islands.bonds;
    uint32_t aggregate = rigid->proxies.aggregates[part];
    found->count = 0;
    if (!broad_query_box(rigid->proxies.broad, bounds, found)) return true;
    for (const uint32_t *other = found->items; other < found->items + found->count; other++)
        if (rigid->parts[*other].body != rigid->parts[part].body &&
            (aggregate == NO_INDEX || rigid->proxies.aggregates[*other] != aggregate) &&
            !(untouched &&
              sort_find_key(bonds->items, bonds->count, sizeof *bonds->items, broad_pair(part, *other))))
            return true;
    return false;
}

// Whether anything is within `reach` of its boxes.
static bool has_company(const Rigid *rigid, uint32_t body, float reach, IndexArray *found) {
    for (uint32_t part = rigid->first_parts[body]; part < rigid->first_parts[body + 1]; part++)
        if (meets_others(rigid, part, bounds_grow(rigid->proxies.boxes[part], reach), false, found))
            return true;
    return false;
}

// Whether the try may have left it in something with which it has no contact.
static bool may_have_entered(const Rigid *rigid, uint32_t body, IndexArray *found) {
    const Pose *motion = &rigid->tried[body];
    WorldPose end = {dvec3_offset(rigid->bodies[body].center, motion->position),
                     quat_mul(motion->orientation, rigid->bodies[body].orientation)};
    for (uint32_t part = rigid->first_parts[body]; part < rigid->first_parts[body + 1]; part++)
        if (meets_others(rigid, part, proxies_sweep_bounds(&rigid->parts[part], end, (Vec3){0, 0, 0}, 0), true,
                         found))
            return true;
    return false;
}

// The most times that a body has gone further off its course than it may, or else 1. Near anything it must not
// pass through it, and it may enter what it does not touch by far less.
static float find_excess(const Rigid *rigid, const Island *island, IndexArray *found) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    float coarseness = tune_safe_coarseness(&rigid->scene->solver), passing = TUNE_STEP_TRAVEL * coarseness,
          entering = TUNE_IMPACT_TRAVEL * coarseness, excess = 1;
    for (const uint32_t *body = members;
         body < members + island->body_count && island->outcome.surprise > excess * entering; body++) {
        float own = rigid->surprises[*body];
        if (own > excess * entering && may_have_entered(rigid, *body, found))
            excess = own / entering;
        else if (own > excess * passing && has_company(rigid, *body, own * rigid->bodies[*body].size, found))
            excess = own / passing;
    }
    return excess;
}

static bool improves(float error, float before) { return before == 0 || error < PROGRESS * before; }

// Returns whether the direct solver has failed on its contacts, or is to try fewer.
static bool review_direct(const Outcome *outcome, IslandPlan *plan) {
    float *factorings = &plan->memory.factorings;
    // Loose bodies take more to find their first forces than any later ones.
    if (outcome->solutions && (!plan->cold || plan->joint_count > 0))
        *factorings = (*factorings + (float)outcome->factorings / (float)outcome->solutions - 1) / 2;
    bool too_dense = outcome->solutions == 0 && plan->effort.direct_troubled;
    if (too_dense && !plan->effort.only_grave) return plan->effort.only_grave = true;
    if (!effort_has_direct_contacts(&plan->effort) || plan->tries.direct_failed ||
        (outcome->failures < MOST_DIRECT_FAILURES && !too_dense))
        return false;
    *factorings = 4 * float_max(*factorings, MOST_FACTORINGS);
    plan->effort.direct_troubled = false;
    plan->tries.direct_failed = true;
    return outcome->solutions > 0;
}

// A swept spring moves its own two bodies alone. Where others hold those, its force lags by (w h)^2 substeps,
// and from about one substep that feeds its swing. Substeps cure it, or the direct solver if that costs less.
static bool review_springs(const Island *island, IslandPlan *plan, float rate) {
    float needed = island->outcome.swept_frequency / TUNE_SWEPT_PHASE;
    if (plan->joint_count < 2 || needed <= rate) return false;
    bool cheaper = needed * step_control_sweep_cost(island, plan) <
                   rate * step_control_direct_cost(island, (float)plan->joint_count);
    if (plan->memory.dense_time > 0 || (cheaper && needed < plan->most_rate && !plan->effort.direct_joints)) {
        plan->memory.needed_rate = float_max(plan->memory.needed_rate, needed);
        return needed > 2 * rate;
    }
    plan->memory.direct_time = 1;
    return !plan->effort.direct_joints;
}

// A tree's error comes from the turn in a substep, unless more substeps do not lower it, or it has burst: then
// it is rounding, which the direct solver has less of. A gain of energy is an instability, unless it is the
// work of closing gaps within a substep, which a push does with none.
static bool review_stability(const Rigid *rigid, const Island *island, IslandPlan *plan, float rate) {
    const Outcome *outcome = &island->outcome;
    float *needed = &plan->memory.needed_rate;
    bool again = outcome->rate > 2 * rate, overflowed = !(outcome->gain < INFINITY);
    *needed = float_max(*needed, float_min(outcome->rate, 8 * rate));
    bool gains = outcome->gain > energy_allowed_gain(rigid, island, plan) && plan->effort.converges;
    if (gains && !overflowed && plan->joint_count > 0 && !plan->effort.pushes_gaps)
        return plan->effort.pushes_gaps = true;
    if (gains && !improves(outcome->gain, plan->tries.gain) && plan->joint_count > 1 &&
        !plan->effort.direct_joints && !plan->tries.direct_failed && plan->memory.dense_time == 0) {
        plan->memory.direct_time = 1;
        plan->tries.gain = 0;
        return true;
    }
    if (overflowed || (gains && improves(outcome->gain, plan->tries.gain))) {
        *needed = float_max(*needed, 4 * rate);
        plan->tries.gain = overflowed ? 0 : outcome->gain;
        again = true;
    }
    if (outcome->failures > 0 && !effort_has_direct_contacts(&plan->effort) && plan->tries.count == 1) {
        *needed = float_max(*needed, 2 * rate);
        again = true;
    }
    if (outcome->rounded || overflowed) plan->memory.direct_time = 1;
    if (outcome->rounded && !plan->effort.direct_joints) return true;
    if (outcome->limit_error > rigid->scene->solver.tolerance &&
        improves(outcome->limit_error, plan->tries.limit_error)) {
        *needed = float_max(*needed, 2 * rate);
        plan->tries.limit_error = outcome->limit_error;
        again = true;
    }
    if (outcome->tree_error <= rigid->scene->solver.tolerance / 2) return again;
    if (outcome->tree_error > 1 || !improves(outcome->tree_error, plan->tries.tree_error))
        plan->memory.direct_time = 1;
    if (improves(outcome->tree_error, plan->tries.tree_error)) *needed = float_max(*needed, 2 * rate);
    plan->tries.tree_error = outcome->tree_error;
    return true;
}

// An error of energy goes with the square of the substep, or with its cube. One that does not is the work of
// closing the gaps that longer substeps have left. A push closes those with none, in a stride so short that
// nothing turns far.
static bool review_drift(const Rigid *rigid, const Island *island, IslandPlan *plan, float rate) {
    if (!energy_has_drifted(rigid, island, plan)) return false;
    float gain = island->outcome.gain + island->outcome.overstated;
    if (improves(fabsf(gain), plan->tries.drift) || plan->effort.pushes_gaps) {
        plan->memory.needed_rate = float_max(plan->memory.needed_rate, 2 * rate);
    } else {
        plan->effort.pushes_gaps = true;
        plan->longest = float_min(plan->longest, 2 / rate);
    }
    plan->tries.drift = fabsf(gain);
    return true;
}

// Where bodies only roll, all that they lose is taken by the dampers of their contacts, with the cube of the
// substep. That is held to the tolerance over TUNE_ROLLING_TIME. The edges of a mesh take some energy for
// good, so the search for it ends at a multiple of the least rate.
static void review_rolling(const Rigid *rigid, const Island *island, IslandPlan *plan, float rate) {
    const SolverSettings *settings = &rigid->scene->solver;
    float allowed = settings->tolerance * island->inner;
    if (island->outcome.rough || island->outcome.driven || island->outcome.bounced || plan->damped ||
        plan->joint_count > 0 || island->inner < settings->tolerance * island->least_energy)
        return;
    float excess = -island->outcome.gain * TUNE_ROLLING_TIME / (allowed * plan->effort.time);
    float highest =
        MOST_ROLLING_RATES * float_max(plan->least_rate, TUNE_LEAST_RATE / tune_coarseness(settings));
    if (excess > 1)
        plan->memory.rolling_rate =
            float_max(plan->memory.rolling_rate, float_min(rate * float_min(sqrtf(sqrtf(excess)), 2), highest));
}

// An error that is past the tolerance is worth many factorings, as long as they are of few constraints.
static bool suits_direct(const Island *island, const IslandPlan *plan, bool missed) {
    float factorings = plan->memory.factorings,
          work = (1 + factorings) * (float)island->constraint_count * (float)(plan->effort.substeps + 1);
    return (factorings < MOST_FACTORINGS || (missed && work < TUNE_DIRECT_TRIAL)) &&
           !plan->tries.direct_failed && plan->memory.dense_time == 0;
}

// A contact that the direct solver holds sinks only as its bodies turn within a substep, as one that is
// squeezed out does.
static bool review_direct_rate(const Outcome *outcome, Tries *tries, float rate) {
    if (!improves(outcome->growth, tries->growth)) return false;
    tries->growth = outcome->growth;
    tries->direct_rate = 4 * rate;
    return true;
}

// What sinks too far gets more substeps for as long as those help. When they do not, it bears more than sweeps
// can pass on, and goes to the direct solver; and then so does what sinks next. So do contacts that sweeps
// leave unsolved, or that throw a landing back; but not while a body is known to be trapped.
static bool review_contacts(const Rigid *rigid, const Island *island, IslandPlan *plan, float rate) {
    const Outcome *outcome = &island->outcome;
    Tries *tries = &plan->tries;
    float tolerance = rigid->scene->solver.tolerance,
          landing = float_max(plan->memory.energy.recent_loss * island->mass, -outcome->gain);
    bool sank = outcome->new_error > tolerance,
         throws = outcome->returned > 0 && outcome->gain > energy_allowed_gain(rigid, island, plan),
         may_be_direct = suits_direct(island, plan, sank || throws);
    // What a motor or a kinematic body crushes gives energy back however it is solved.
    bool rebounds = (rate < plan->most_rate || !plan->driven) &&
                    landing > LEAST_LANDING * tolerance * island->least_energy &&
                    outcome->returned >
                        tolerance * (TUNE_RETURN_OF_KINETIC * float_max(island->kinetic + outcome->gain, 0) +
                                     TUNE_RETURN_OF_WEIGHT * island->least_energy);
    rebounds |= throws;
    if (sank && !plan->effort.direct_troubled && rate < plan->most_rate &&
        improves(outcome->growth, tries->growth)) {
        tries->rate = rate * float_min(outcome->new_error / (TUNE_PLANNED_STRAIN * tolerance), 4);
        tries->growth = outcome->growth;
        return true;
    }
    if (plan->memory.trap_time > 0 && outcome->error.value > TUNE_BURIED * tolerance) return false;
    tries->stuck |= outcome->stuck;
    bool unsolved = (outcome->stalled && outcome->residual > tolerance) || outcome->jammed || outcome->stuck;
    if (plan->effort.direct_troubled && outcome->newly_troubled > 0)
        return sank || rebounds || unsolved || outcome->growth > tolerance / 4;
    if (plan->effort.direct_troubled) return sank && review_direct_rate(outcome, tries, rate);
    if (!(sank || rebounds || unsolved)) return false;
    // The direct solver would have to take all joints too, so more sweeps may well cost less.
    bool sweeps_first = !may_be_direct || plan->joint_count > 0;
    if ((rebounds || outcome->stuck) && !sank && sweeps_first &&
        plan->effort.thorough < (rebounds && !may_be_direct ? MOST_THOROUGH : 1))
        return ++plan->effort.thorough;
    if (!may_be_direct) return false;
    tries->growth = 0;
    if (sank && plan->supported) statics_guess_loads(rigid, island);
    plan->effort.thorough = 0;
    return plan->effort.direct_troubled = true;
}

// A stride in which a light body has recoiled goes to the direct solver, which has no springs; but not among
// blows, where that hop is no more than the rest. A mechanism has review_shift for this.
static bool review_recoil(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    float loss = float_max(plan->memory.energy.recent_loss * island->mass, -island->outcome.gain);
    if (!island->outcome.recoiled || plan->joint_count > 0 || plan->tries.levered ||
        plan->dearness > TUNE_MOST_DEBT ||
        loss > TUNE_RETURN_OF_WEIGHT * rigid->scene->solver.tolerance * island->least_energy)
        return false;
    return plan->tries.levered = true;
}

// A mechanism whose loads have shifted may have come to lever its contacts, which only the direct solver can
// tell.
static bool review_shift(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    return island->outcome.shifted && step_control_doubt(rigid, island, plan, island->outcome.stored);
}

// Returns whether the try that has measured the leverage is to be dropped, as sweeps would still cost less.
// Each change of solver is a jolt, so a doubt alone must not make one. The plan's cost went by the remembered
// factorings.
static bool settle_doubt(const Outcome *outcome, IslandPlan *plan) {
    if (plan->tries.doubt != DOUBT_OPEN) return false;
    float factorings = (float)outcome->factorings / (float)count_max(outcome->solutions, 1),
          dearness = float_max(plan->dearness, 1);
    plan->memory.debt += dearness * float_max(factorings / (1 + plan->memory.factorings), 1);
    plan->tries.doubt = DOUBT_SETTLED;
    plan->tries.levered = outcome->leverage > dearness;
    return !plan->tries.levered;
}

// What a push adds to a joint's gap goes with its square. It would rather fold a taut chain than lift its load.
static bool review_push(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    float tolerance = rigid->scene->solver.tolerance, added = island->outcome.pushed_error,
          allowed =
              float_clamp(HARM_SHARE * island->outcome.error.value, TUNE_JOINT_DRIFT * tolerance, tolerance);
    if (added <= allowed || !improves(added, plan->tries.pushed_error)) return false;
    plan->tries.pushed_error = added;
    // A wide gap is to close as fast as before, in more strides.
    if (HARM_SHARE * (island->outcome.error.value - added) > tolerance)
        plan->longest = plan->effort.time / 2;
    else
        plan->effort.push_share *= float_clamp(sqrtf(TUNE_JOINT_DRIFT * tolerance / added), 1.0F / 16, 0.5F);
    return true;
}

// Under a fabric, a heap has only a share of its push: see survey_bodies. That may not let it sink too far.
static bool review_slow_push(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    if (plan->joint_count > 0 || plan->effort.push_share == 1 ||
        island->outcome.error.value <= TUNE_SLOWLY_PUSHED * rigid->scene->solver.tolerance)
        return false;
    plan->effort.push_share = 1;
    return true;
}

// What has cut one stride short is likely to cut the next, so those are halved from the start for a while.
static void shorten(IslandPlan *plan, float share) {
    plan->longest = plan->effort.time * share;
    plan->memory.stride_rate = 2 / plan->effort.time;
}

// A body may not go further than its collision tests have seen.
static bool review_length(const Rigid *rigid, const Island *island, IslandPlan *plan, IndexArray *found) {
    float excess = find_excess(rigid, island, found);
    if (excess == 1) return false;
    shorten(plan, float_clamp(1 / excess, 0.125F, 0.5F));
    return true;
}

// An overlap that the solver has not seen goes with the stride or with its square.
static bool review_dips(const Rigid *rigid, const Island *island, IslandPlan *plan, RigidWorker *worker) {
    if (island->constraint_count == plan->joint_count) return false;
    float tolerance = rigid->scene->solver.tolerance,
          allowed = float_max(tolerance, island->outcome.error.value + tolerance / 2),
          dip = dips_find(rigid, worker, island, plan->effort.time, allowed);
    worker->failed |= dip < 0;
    if (dip <= allowed || !improves(dip - island->outcome.error.value, plan->tries.dip)) return false;
    plan->tries.dip = dip - island->outcome.error.value;
    shorten(plan, 0.5F);
    return true;
}

static bool same_plan(const Effort *a, const Effort *b) {
    return a->time == b->time && a->substeps == b->substeps && a->direct_load == b->direct_load &&
           a->direct_joints == b->direct_joints && a->thorough == b->thorough &&
           a->push_share == b->push_share && a->pushes_gaps == b->pushes_gaps && !a->direct_troubled &&
           !b->direct_troubled;
}

// Plans anew. Returns whether that has changed anything, which at the highest rate it may not.
static bool replan(const Rigid *rigid, const Island *island, IslandPlan *plan, const Effort *before) {
    step_control_choose(rigid, island, plan);
    return !same_plan(before, &plan->effort);
}

bool step_control_revise(const Rigid *rigid, uint32_t index, uint32_t substeps, RigidWorker *worker) {
    const Island *island = &rigid->islands.list.items[index];
    IslandPlan *plan = &rigid->islands.plans.items[index];
    Effort before = plan->effort;
    float rate = (float)substeps / before.time;
    if (settle_doubt(&island->outcome, plan) && replan(rigid, island, plan, &before)) return true;
    if (before.converges && island->constraint_count > 0) review_rolling(rigid, island, plan, rate);
    if (review_direct(&island->outcome, plan)) return replan(rigid, island, plan, &before);
    if (++plan->tries.count >= MOST_TRIES) return false;
    return (review_springs(island, plan, rate) && replan(rigid, island, plan, &before)) ||
           (review_shift(rigid, island, plan) && replan(rigid, island, plan, &before)) ||
           (review_stability(rigid, island, plan, rate) && replan(rigid, island, plan, &before)) ||
           (review_drift(rigid, island, plan, rate) && replan(rigid, island, plan, &before)) ||
           (before.converges && review_contacts(rigid, island, plan, rate) &&
            replan(rigid, island, plan, &before)) ||
           (before.converges && review_recoil(rigid, island, plan) && replan(rigid, island, plan, &before)) ||
           (review_push(rigid, island, plan) && replan(rigid, island, plan, &before)) ||
           (review_slow_push(rigid, island, plan) && replan(rigid, island, plan, &before)) ||
           (review_length(rigid, island, plan, &worker->found) && replan(rigid, island, plan, &before)) ||
           (before.converges && review_dips(rigid, island, plan, worker) &&
            replan(rigid, island, plan, &before));
}
