#include "sim/rigid/step_control.h"

#include <float.h>
#include <string.h>

#include "sim/rigid/island_statistics.h"
#include "sim/rigid/soft_contacts.h"
#include "sim/rigid/state.h"

enum { PGS_SWEEPS = 12, PGS_RELAXING = 2, ISLANDS_PER_TASK = 64 };
// Loops of joints go to the direct solver while its factoring takes no more products of blocks than this for
// each joint, so that its cost grows as theirs does. A dense net takes more, and is swept. The second is for
// what sweeps would do less well.
static const float PRODUCTS_PER_LOOP_JOINT = TUNE_DIRECT_COST / TUNE_FACTOR_COST, PRODUCTS_PER_JOINT = 48;

// The contacts of an island, by the power of two of their loads.
enum { LOAD_CLASSES = 64 };

typedef struct LoadClass {
    uint32_t count;
    float load, strain_energy; // the largest, and the sum
} LoadClass;

typedef struct Loads {
    LoadClass classes[LOAD_CLASSES];
    uint32_t highest;
    float joint_load; // the largest of those that close loops
    float scale;      // the energy that the strain energy is held to; 0 without weight
} Loads;

static uint32_t load_class(float load) {
    uint32_t bits;
    memcpy(&bits, &load, sizeof bits);
    return count_min(count_max(bits >> 23, 127) - 127, LOAD_CLASSES - 1);
}

static void classify_loads(const Rigid *rigid, const Island *island, const IslandPlan *plan, Loads *loads) {
    const Constraint *first = rigid->islands.constraints.items + island->first_constraint,
                     *end = first + island->constraint_count;
    float largest = 0, most_energy = 0;
    loads->joint_load = 0;
    for (const Constraint *joint = first; joint < first + plan->joint_count; joint++)
        loads->joint_load = float_max(loads->joint_load, joint->load);
    for (const Constraint *contact = first + plan->joint_count; contact < end; contact++) {
        largest = float_max(largest, contact->load);
        most_energy = float_max(most_energy, contact->strain_energy);
    }
    // The second part is the force times the size of the contact that bears most.
    float resting = (plan->weight + (largest > 0 ? most_energy / largest : 0)) / plan->memory.tipping;
    loads->scale = plan->weight > 0 ? resting + TUNE_SAG_OF_KINETIC * island->inner : 0;
    loads->highest = load_class(largest);
    memset(loads->classes, 0, (loads->highest + 1) * sizeof *loads->classes);
    for (const Constraint *contact = first + plan->joint_count; contact < end; contact++) {
        LoadClass *own = &loads->classes[load_class(contact->load)];
        *own = (LoadClass){own->count + 1, float_max(own->load, contact->load),
                           own->strain_energy + contact->strain_energy};
    }
}

// The substeps a second at which swept constraints with a largest load and a sum of strain energy yield by no
// more than is planned: each one, and the island as a whole.
static float rate_for_loads(const Rigid *rigid, const Loads *loads, float load, float strain_energy) {
    float sag = loads->scale > 0 ? strain_energy / (TUNE_PLANNED_SAG * loads->scale) : 0;
    return sqrtf(float_max(load / TUNE_PLANNED_STRAIN, sag) /
                 (TUNE_STIFFNESS * rigid->scene->solver.tolerance));
}

static float contact_cost(const Island *island) {
    return float_max((float)island->constraint_count, TUNE_LEAST_COST);
}

// Only joints of one level of a tree can share lanes. Other islands may fill the rest, but may not sway a
// choice.
float step_control_sweep_cost(const Island *island, const IslandPlan *plan) {
    float share =
        float_max((float)plan->memory.tree_depth / (float)count_max(plan->joint_count, 1), 1.0F / LANES);
    return contact_cost(island) + TUNE_JOINT_ROW_COST * share * (float)plan->joint_rows;
}

float step_control_direct_cost(const Island *island, float constraints) {
    return contact_cost(island) + TUNE_DIRECT_COST * constraints;
}

// A tree finds how a light body moves with a heavy one as the difference of two floats.
static bool needs_direct_joints(const IslandPlan *plan) {
    return plan->joint_count > 0 &&
           (FLT_EPSILON * plan->heaviest > TUNE_TREE_ROUNDING * plan->lightest || plan->memory.direct_time > 0);
}

static float least_budget(const Island *island, const IslandPlan *plan) {
    if (plan->effort.direct_troubled)
        return PRODUCTS_PER_JOINT * (float)count_max(island->body_count, plan->joint_count);
    return (plan->glued || needs_direct_joints(plan) ? PRODUCTS_PER_JOINT : PRODUCTS_PER_LOOP_JOINT) *
           (float)plan->joint_count;
}

// Where contacts bear a load they yield, and then loops may too, by far less. So those are swept if the
// substeps for that cost less than the direct solver, unless the jolt of the change could break a joint.
// Returns their rate, or else 0.
static float rate_for_swept_loops(const Rigid *rigid, const Island *island, const IslandPlan *plan,
                                  const Loads *loads, LoadClass all, float least, float direct_cost) {
    if (!plan->has_loops || needs_direct_joints(plan) || plan->effort.breaks || plan->effort.direct_troubled ||
        all.load == 0)
        return 0;
    float rate =
        float_max(least, rate_for_loads(rigid, loads, float_max(all.load, TUNE_LOOP_MARGIN * loads->joint_load),
                                        all.strain_energy));
    float cost = rate * step_control_sweep_cost(island, plan);
    // The change is a jolt, which brisk motion hides.
    float patience = plan->memory.swept_loops ? 1 / TUNE_HYSTERESIS
                     : island->inner < rigid->scene->solver.tolerance * island->least_energy
                         ? TUNE_LOOP_HYSTERESIS
                         : TUNE_HYSTERESIS;
    return cost * patience < direct_cost ? rate : 0;
}

// A welded assembly levers no more than one body, and a free tree gives way to any push. Nor does a give matter
// in a brisk motion, beside whose energy the contacts store under a tolerance.
static bool minds_give(const Rigid *rigid, const Island *island, const IslandPlan *plan, float stored) {
    float tolerance = rigid->scene->solver.tolerance;
    return plan->articulated && (plan->mounted || plan->driven || plan->has_loops) &&
           (stored > tolerance * island->inner || island->inner < tolerance * island->least_energy);
}

bool step_control_doubt(const Rigid *rigid, const Island *island, IslandPlan *plan, float stored) {
    if (plan->tries.levered || plan->tries.doubt != DOUBT_NONE ||
        plan->memory.debt + plan->dearness > TUNE_MOST_DEBT || !minds_give(rigid, island, plan, stored))
        return false;
    plan->tries.doubt = DOUBT_OPEN;
    return true;
}

// Loose bodies that are placed at rest would drop into their contacts, and tilt what lies on them. So the
// direct solver takes their first stride if they can afford it, and leaves its forces as a preload.
static bool starts_at_rest(const Rigid *rigid, const Island *island, const IslandPlan *plan, LoadClass all) {
    float tolerance = rigid->scene->solver.tolerance;
    if (!plan->cold || all.load == 0 || plan->dearness > TUNE_MOST_DEBT ||
        island->inner > tolerance * island->least_energy)
        return false;
    // The force of a landing is no preload.
    const Constraint *first = rigid->islands.constraints.items + island->first_constraint;
    for (const Constraint *contact = first; contact < first + island->constraint_count; contact++)
        if (contact->load > 0 &&
            patch_least_gap(contact->patch) > TUNE_LAST_BOUNCE * tolerance * contact->patch->size)
            return false;
    return true;
}

// Whether the direct solver is to take everything, in place of a plan with this cost. Sweeps find what joints
// put on a contact only as fast as it gives way, so the loads are measured directly: at first, and when they
// shift. Leverage multiplies the give, and the time that a load takes to build up, so sweeps would need the
// rate that the loads ask for as many times over.
static bool is_levered(const Rigid *rigid, const Island *island, IslandPlan *plan, const Loads *loads,
                       LoadClass all, float least, float cost) {
    if (island->constraint_count == plan->joint_count || plan->tries.direct_failed ||
        plan->memory.dense_time > 0)
        return false;
    EffortMemory *memory = &plan->memory;
    bool was_direct = memory->direct_load < 0;
    float direct = least *
                   step_control_direct_cost(island, (1 + memory->factorings) * (float)island->constraint_count),
          swept = memory->leverage * rate_for_loads(rigid, loads, all.load, all.strain_energy) *
                  step_control_sweep_cost(island, plan),
          stored = all.strain_energy / (TUNE_STIFFNESS * least * least);
    plan->dearness = direct / cost;
    if (plan->joint_count == 0) return plan->tries.levered || starts_at_rest(rigid, island, plan, all);
    float patience = !was_direct ? 1 : plan->has_loops ? TUNE_LOOP_HYSTERESIS : TUNE_HYSTERESIS;
    plan->tries.levered |= plan->cold || (minds_give(rigid, island, plan, stored) && direct < swept * patience);
    if (!was_direct && all.strain_energy > TUNE_SHIFT * memory->measured_strain)
        step_control_doubt(rigid, island, plan, stored);
    memory->measured_strain = was_direct || plan->tries.doubt != DOUBT_NONE
                                  ? all.strain_energy
                                  : float_min(memory->measured_strain, TUNE_SHIFT * all.strain_energy);
    return plan->tries.levered || plan->tries.doubt == DOUBT_OPEN;
}

// Tries each class as the last that is swept, and takes the cheapest. Returns the rate, and leaves in `swept`
// the one that sweeps alone would need.
static float share_loads(const Rigid *rigid, const Island *island, IslandPlan *plan, float least,
                         float *swept) {
    Loads loads;
    classify_loads(rigid, island, plan, &loads);
    Effort *effort = &plan->effort;
    float load = 0, strain_energy = 0;
    float best = INFINITY, best_rate = least, best_cost = 0;
    uint32_t left = island->constraint_count - plan->joint_count;
    for (uint32_t i = 0; i <= loads.highest; i++) {
        load = float_max(load, loads.classes[i].load);
        strain_energy += loads.classes[i].strain_energy;
        left -= loads.classes[i].count;
        float rate = float_max(least, rate_for_loads(rigid, &loads, load, strain_energy));
        float direct = left ? (1 + plan->memory.factorings) * (float)(left + plan->joint_count)
                       : effort->direct_joints ? (float)plan->joint_count
                                               : 0,
              cost = rate * (direct > 0 ? step_control_direct_cost(island, direct)
                                        : step_control_sweep_cost(island, plan));
        if (left && plan->tries.direct_failed) continue;
        float cut = left ? ldexpf(2, (int)i) : INFINITY,
              weighed = cut == plan->memory.direct_load && !plan->cold ? cost / TUNE_HYSTERESIS : cost;
        if (weighed >= best) continue;
        best = weighed;
        best_rate = rate;
        best_cost = cost;
        effort->direct_load = cut;
    }
    *swept = float_max(least, rate_for_loads(rigid, &loads, float_max(load, loads.joint_load), strain_energy));
    float patience = plan->memory.direct_load < INFINITY ? TUNE_HYSTERESIS : 1;
    effort->budget = float_max((patience * *swept * step_control_sweep_cost(island, plan) - best_cost) /
                                   (best_rate * TUNE_FACTOR_COST),
                               0) +
                     least_budget(island, plan);
    LoadClass all = {0, load, strain_energy};
    bool dense = plan->memory.dense_time > 0;
    float loops_rate =
        dense ? *swept : rate_for_swept_loops(rigid, island, plan, &loads, all, least, best_cost);
    plan->swept_loops = loops_rate > 0 && !dense && !plan->cold;
    if (loops_rate > 0) best_cost = loops_rate * step_control_sweep_cost(island, plan);
    if (is_levered(rigid, island, plan, &loads, all, least, best_cost)) {
        effort->direct_joints = plan->joint_count > 0;
        effort->direct_load = -1;
        effort->budget = float_max(effort->budget, PRODUCTS_PER_JOINT * (float)island->body_count);
        return least;
    }
    effort->direct_joints |= plan->joint_count > 0 && effort_has_direct_contacts(effort);
    if (loops_rate == 0) return best_rate;
    effort->direct_joints = effort->direct_troubled = false;
    effort->direct_load = INFINITY;
    return *swept = loops_rate;
}

// Counts in an interval come from a short ladder, so that many islands share one and can share lanes.
static float round_rate(const RoundClock *clock, float rate) {
    float needed = rate * (float)clock->interval_time * 0.999F, count = 1;
    while (count < needed && (count == 1 || 1.5F * count < needed)) count *= 2;
    return (count >= needed ? count : 1.5F * count) / (float)clock->interval_time;
}

static uint32_t substeps_for(float rate, float time) {
    return (uint32_t)float_max(ceilf(rate * time * 0.999F), 1);
}

// Given iterations are substeps of the world's step, and turn off all that would spend more on accuracy.
void step_control_choose(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    const SolverSettings *settings = &rigid->scene->solver;
    const RoundClock *clock = &rigid->clock;
    Effort *effort = &plan->effort;
    bool pgs = settings->kind == SOLVER_PGS;
    uint32_t asked = count_max(settings->position_iterations, plan->position_iterations);
    uint32_t relaxing = count_max(settings->velocity_iterations, plan->velocity_iterations);
    effort->converges = !pgs && settings->position_iterations == 0;
    effort->sweeps = !pgs ? 1 : settings->position_iterations ? asked : count_max(asked, PGS_SWEEPS);
    effort->stilling = (uint8_t)(1U << (uint32_t)plan->memory.stilling);
    effort->relaxing = relaxing ? relaxing : pgs ? PGS_RELAXING : 1;
    effort->direct_joints = plan->has_loops || needs_direct_joints(plan);
    effort->direct_load = plan->dearness = INFINITY;
    effort->budget = least_budget(island, plan);

    float tried = effort->direct_troubled ? plan->tries.direct_rate : plan->tries.rate;
    float rate = float_max(float_max(plan->least_rate, tried),
                           float_max(plan->memory.needed_rate, plan->memory.rolling_rate)),
          swept = rate, least = float_max(rate, TUNE_LEAST_RATE / tune_coarseness(settings));
    if (effort->converges && island->constraint_count > 0) {
        rate = share_loads(rigid, island, plan, least, &swept);
        if (plan->memory.direct_load == INFINITY && !plan->cold)
            rate = float_min(rate, TUNE_RATE_RISE * float_max(least, plan->memory.rate));
    }
    rate = float_min(rate, plan->most_rate);
    // Each change of rate makes the swept constraints settle anew, and that raises their loads for a while.
    bool stays = plan->memory.rate * sqrtf(TUNE_HYSTERESIS) > rate &&
                 plan->memory.rate < TUNE_HYSTERESIS * rate && plan->memory.rate >= tried;
    rate = round_rate(clock, stays ? plan->memory.rate : rate);
    if (!pgs && asked)
        rate = float_max(effort->converges || plan->joint_count ? rate : 0,
                         (float)asked * (float)rigid->scene->rate);
    swept = float_max(round_rate(clock, float_min(swept, plan->most_rate)), rate);

    float longest = float_min(plan->longest, TUNE_MOST_SUBSTEPS / rate) * 1.001F;
    plan->ticks = clock->tick ? clock->tick & (~clock->tick + 1) : TICKS;
    while (plan->ticks > 1 && (float)clock_offset(clock, plan->ticks) > longest) plan->ticks /= 2;
    effort->time = (float)clock_offset(clock, plan->ticks);
    effort->substeps = substeps_for(rate, effort->time);
    effort->swept_substeps = substeps_for(swept, effort->time);
    plan->rate = rate;
    // The substeps that loads ask for do not make impacts any more urgent.
    effort->bounce_substeps = 1;
    while (effort->bounces && effort->converges && !asked && effort->bounce_substeps < effort->substeps &&
           2 * (float)effort->bounce_substeps * least <= 1.001F * rate)
        effort->bounce_substeps *= 2;
    const Constraint *joints = rigid->islands.constraints.items + island->first_constraint;
    for (const Constraint *joint = joints; effort->breaks && joint < joints + plan->joint_count; joint++)
        if (joint->kind != CONSTRAINT_COUPLING && joint_is_breakable(&rigid->joints.blocks.items[joint->item]))
            joints_recall_load(rigid, &rigid->joints.blocks.items[joint->item], plan->ticks);
}

static void plan_task(void *context, uint32_t task, uint32_t worker) {
    const Rigid *rigid = context;
    RigidWorker *own = &rigid->workers[worker];
    TaskRange range = tasks_range(task, rigid->islands.list.count, ISLANDS_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        Island *island = &rigid->islands.list.items[i];
        IslandPlan *plan = &rigid->islands.plans.items[i];
        island_statistics_gather(rigid, island, plan);
        if (rigid->scene->contact_rules.count)
            own->failed |= !soft_contacts_share(rigid, island, plan, &own->keys);
        if (plan->cold && plan->supported) statics_guess_loads(rigid, island);
        step_control_choose(rigid, island, plan);
    }
}

void step_control_plan(Rigid *rigid) {
    tasks_run(rigid->tasks, tasks_needed(rigid->islands.list.count, ISLANDS_PER_TASK), plan_task, rigid);
}
