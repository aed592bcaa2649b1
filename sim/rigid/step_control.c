#include "sim/rigid/step_control.h"

#include <float.h>
#include <string.h>

#include "sim/constraints/drive_table.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

enum { PGS_SWEEPS = 12, PGS_RELAXING = 2, BODY_FREEDOMS = 6, ISLANDS_PER_TASK = 64 };
// Loops of joints go to the direct solver while its factoring takes no more products of blocks than this for
// each joint, so that its cost grows as theirs does. A dense net takes more, and is swept. The second is for
// what sweeps would do less well.
static const float PRODUCTS_PER_LOOP_JOINT = TUNE_DIRECT_COST / TUNE_FACTOR_COST, PRODUCTS_PER_JOINT = 48;

// Bodies and constraints are listed island after island, and are asked for this far ahead.
enum { SURVEY_AHEAD = 8 };

static inline void prefetch_body(const Rigid *rigid, size_t place) {
    if (place >= rigid->islands.bodies.count) return;
    uint32_t index = rigid->islands.bodies.items[place];
    prefetch_bytes(&rigid->bodies[index], offsetof(Body, stride_orientation));
    prefetch_line(&rigid->records[index].time_limit);
    prefetch_line(&rigid->records[index].effort.direct_load);
    prefetch_line(&rigid->records[index].effort.tree_depth);
}

static inline void prefetch_constraint(const Rigid *rigid, size_t place) {
    if (place >= rigid->islands.constraints.count) return;
    const Constraint *constraint = &rigid->islands.constraints.items[place];
    if (constraint->kind >= CONSTRAINT_FIRST_JOINT) {
        prefetch_line(&rigid->joints.blocks.items[constraint->item].load);
        prefetch_line(&rigid->joints.blocks.items[constraint->item].astray);
        prefetch_line(&rigid->joints.blocks.items[constraint->item].bodies);
    } else if (constraint->kind < CONSTRAINT_COUPLING && rigid->islands.approaches.items[place].round) {
        prefetch_bytes(constraint->patch, sizeof(Patch));
    }
}

static void survey_bodies(const Rigid *rigid, Island *island, IslandPlan *plan) {
    const SolverSettings *settings = &rigid->scene->solver;
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    float spin = 0, swing = 0, damping = 0, reach = 0, bulk = 0, linear = 0, pull = 0, thickness = 0,
          length = 0, speed = 0, thinnest = INFINITY;
    island->mass = island->spin_energy = 0;
    for (uint32_t i = 0; i < island->body_count; i++) {
        const Body *body = &rigid->bodies[members[i]];
        BodyRecord *record = &rigid->records[members[i]];
        prefetch_body(rigid, (size_t)island->first_body + i + SURVEY_AHEAD);
        float squared = vec3_length_squared(body->angular_velocity);
        spin = float_max(spin, squared);
        speed = float_max(speed, vec3_length_squared(body->velocity));
        thinnest = float_min(thinnest, body->size);
        if (body->spin_reach > 0) swing = float_max(swing, squared);
        damping = float_max(damping, float_max(body->linear_damping, body->angular_damping));
        reach = float_max(
            reach, vec3_length_squared(dvec3_difference(body->center, rigid->bodies[members[0]].center)) +
                       body->reach * body->reach);
        island->mass += body->mass;
        island->spin_energy += body_twice_spin_energy(body) / 2;
        linear += body->mass * vec3_length_squared(body->velocity) / 2;
        plan->weight += body->mass * vec3_length(body->acceleration) * body->size;
        pull += body->mass * vec3_length(body->acceleration);
        thickness += body->mass * body->size;
        length += body->mass * body->reach;
        bulk += body->mass * body->size * body->size;
        plan->cold |= record->effort.rate == 0;
        plan->longest = float_min(plan->longest, record->time_limit);
        record->time_limit = INFINITY;
        // Fabric takes a push for speed, so a short span has only its share of one.
        if (record->cuts)
            plan->effort.push_share = float_min(plan->effort.push_share, 1 / (float)(1U << record->cuts));
        plan->memory = effort_memory_join(plan->memory, record->effort, body->mass);
        if (!rigid->has_own_solver) continue;
        plan->position_iterations =
            count_max(plan->position_iterations, rigid->scene->bodies.items[members[i]].position_iterations);
        plan->velocity_iterations =
            count_max(plan->velocity_iterations, rigid->scene->bodies.items[members[i]].velocity_iterations);
    }
    if (plan->memory.stride_rate > 0) plan->longest = float_min(plan->longest, 1 / plan->memory.stride_rate);
    plan->damped = damping > 0;
    plan->spin = sqrtf(spin);
    island->reach = sqrtf(reach);
    island->kinetic = linear + island->spin_energy;
    // Without weight, the scale is that of moving by the root of the tolerance in a second.
    island->least_energy = plan->weight + settings->tolerance * bulk;
    plan->least_rate = float_max(plan->spin / TUNE_SUBSTEP_TURN, damping / TUNE_SUBSTEP_PHASE) /
                       tune_safe_coarseness(settings);
    float solid = (TUNE_SOUND_SPEED + TUNE_SOUND_OF_SPEED * sqrtf(speed)) / thinnest;
    plan->most_rate =
        float_clamp(float_max(solid, plan->least_rate), TUNE_HIGHEST_SPRING_RATE, TUNE_HIGHEST_RATE) /
        tune_safe_coarseness(settings);
    if (island->constraint_count == 0) return;
    // Small things swing, rock and sink sooner. The rate is that at which they would fall so far in a substep.
    float falling =
        sqrtf(pull / (settings->tolerance *
                      float_min(TUNE_SUBSTEP_FALL * length, TUNE_PLANNED_STRAIN * TUNE_STIFFNESS * thickness)));
    plan->least_rate = float_max(plan->least_rate, settings->position_iterations ? 0 : falling);
    if (island->constraint_count > plan->joint_count && pull > 0)
        plan->longest =
            float_min(plan->longest, sqrtf(TUNE_STEP_FALL * length / pull) * tune_safe_coarseness(settings));
    if (island->constraint_count > plan->joint_count && swing > 0)
        plan->longest =
            float_min(plan->longest, TUNE_STEP_TURN * tune_safe_coarseness(settings) / sqrtf(swing));
}

// What is shaken follows only if its contacts are far quicker than that.
static void follow_vibration(const Rigid *rigid, IslandPlan *plan, float frequency) {
    plan->least_rate =
        float_max(plan->least_rate, float_min(frequency / TUNE_SUBSTEP_PHASE, TUNE_HIGHEST_SPRING_RATE) /
                                        tune_coarseness(&rigid->scene->solver));
}

static void survey_kinematic(const Rigid *rigid, uint32_t index, IslandPlan *plan) {
    const Body *body = &rigid->bodies[index];
    float frequency = kinematic_frequency(rigid, index),
          speed = vec3_length(body->velocity) + vec3_length(body->angular_velocity) * body->reach;
    plan->driven = true;
    plan->driving_speed =
        (double)frequency * rigid->clock.interval_time > 1 ? INFINITY : float_max(plan->driving_speed, speed);
    follow_vibration(rigid, plan, frequency);
}

static void survey_tables(const Rigid *rigid, const JointBlock *block, IslandPlan *plan) {
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    const FreeRow *rows = &rigid->joints.rows.items[block->first_row];
    for (const FreeRow *row = rows; row < rows + shape->solved - shape->locked; row++) {
        if (!row->table) continue;
        double middle = clock_time(rigid, TICKS / 2) - row->table_step / rigid->scene->rate;
        follow_vibration(rigid, plan,
                         drive_table_frequency(&rigid->scene->drive_tables.items[row->table - 1],
                                               middle - TUNE_VIBRATION_TIME / 2,
                                               middle + TUNE_VIBRATION_TIME / 2));
    }
}

static void survey_joint(const Rigid *rigid, Constraint *joint, IslandPlan *plan) {
    const JointBlock *block =
        joint->kind == CONSTRAINT_COUPLING ? NULL : &rigid->joints.blocks.items[joint->item];
    const Coupling *coupling = block ? NULL : &rigid->joints.couplings.items[joint->item];
    joint->load = block ? block->load : coupling->load;
    for (int side = 0; block && side < 2; side++) {
        const Body *body = &rigid->bodies[block->bodies[side]];
        if (body->kind != BODY_DYNAMIC) continue;
        plan->lightest = float_min(plan->lightest, body->mass);
        plan->heaviest = float_max(plan->heaviest, body->mass);
    }
    plan->mounted |= count_max(joint->a, joint->b) >= PLACE_MOVING;
    plan->articulated |= !block || rigid->joints.shapes.items[block->shape].locked < BODY_FREEDOMS;
    plan->joint_rows += block ? rigid->joints.shapes.items[block->shape].solved : 1;
    plan->has_loops |= joint->closes_loop && !(block && block->soft);
    plan->driven |= block ? block->motorized : coupling_is_driven(coupling, rigid->bodies);
    plan->effort.bounces |= block && block->bouncy;
    // A push is found at the stride's start, and added at its end.
    if (block && block->astray > 0 && plan->spin > 0)
        plan->longest =
            float_min(plan->longest, TUNE_STEP_TURN * tune_safe_coarseness(&rigid->scene->solver) / plan->spin);
    if (block && block->tabled) survey_tables(rigid, block, plan);
    if (block && !joint_is_breakable(block)) return;
    const SceneJoint *source = &rigid->scene->joints.items[block ? block->joint : coupling->joint];
    if (!block && source->break_force == INFINITY && source->break_torque == INFINITY) return;
    plan->effort.breaks |= block != NULL;
    plan->glued |= source->glue != NULL;
    plan->longest = float_min(plan->longest, source->break_duration);
}

static void survey_constraints(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    for (uint32_t i = island->first_constraint; i < island->first_constraint + island->constraint_count; i++) {
        Constraint *constraint = &rigid->islands.constraints.items[i];
        uint32_t high = count_max(constraint->a, constraint->b);
        if (high >= PLACE_MOVING && high != NO_INDEX) survey_kinematic(rigid, high - PLACE_MOVING, plan);
        if (constraint->kind >= CONSTRAINT_COUPLING) {
            prefetch_constraint(rigid, (size_t)i + SURVEY_AHEAD);
            survey_joint(rigid, constraint, plan);
            continue;
        }
        const Approach *approach = &rigid->islands.approaches.items[i];
        plan->effort.bounces |= approach->bounces;
        if (approach->time < plan->longest)
            plan->longest = float_min(
                plan->longest,
                float_max(approach->time,
                          float_max(approach->least,
                                    approach->leeway * float_max(island->inner - island->spin_energy, 0))));
        if (rigid->scene->contact_rules.count)
            plan->driven |= constraint->patch->special &&
                            (constraint->patch->surface_x != 0 || constraint->patch->surface_y != 0);
    }
}

// The body that an island's errors are judged against: the world if anything static may support it, or else the
// first kinematic one that holds or bears it, or NULL.
static const Body *find_support(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    const Constraint *first = rigid->islands.constraints.items + island->first_constraint;
    const Body *support = NULL;
    for (const Constraint *constraint = first; constraint < first + island->constraint_count; constraint++) {
        uint32_t high = count_max(constraint->a, constraint->b);
        plan->supported |= high >= PLACE_MOVING;
        if (high == NO_INDEX) return &rigid->bodies[rigid_world_body(rigid)];
        if (high >= PLACE_MOVING && !support &&
            (constraint->kind >= CONSTRAINT_COUPLING || constraint->load > 0))
            support = &rigid->bodies[high - PLACE_MOVING];
    }
    return support;
}

// Errors are judged in the frame in which its support is at rest, or else the island, as far as floats can
// tell.
static void choose_frame(const Rigid *rigid, Island *island, IslandPlan *plan) {
    const Body *support = find_support(rigid, island, plan);
    Vec3 mean = support && !support->active ? (Vec3){0} : islands_mean_velocity(rigid, island);
    island->velocity = support ? support->velocity : mean;
    island->inner =
        island->kinetic -
        island->mass * vec3_dot(island->velocity, vec3_add_scaled(mean, island->velocity, -(0.5F + 1e-5F)));
}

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
    loads->scale = plan->weight > 0 ? plan->weight + (largest > 0 ? most_energy / largest : 0) +
                                          TUNE_SAG_OF_KINETIC * island->inner
                                    : 0;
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
// substeps for that cost less than the direct solver. Returns their rate, or else 0.
static float rate_for_swept_loops(const Rigid *rigid, const Island *island, const IslandPlan *plan,
                                  const Loads *loads, LoadClass all, float least, float direct_cost) {
    if (!plan->has_loops || needs_direct_joints(plan) || plan->glued || plan->effort.direct_troubled ||
        all.load == 0)
        return 0;
    float rate =
        float_max(least, rate_for_loads(rigid, loads, float_max(all.load, TUNE_LOOP_MARGIN * loads->joint_load),
                                        all.strain_energy));
    float cost = rate * step_control_sweep_cost(island, plan);
    return (plan->memory.swept_loops ? cost / TUNE_HYSTERESIS : cost * TUNE_HYSTERESIS) < direct_cost ? rate
                                                                                                      : 0;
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

// Whether the direct solver is to take everything, in place of a plan with this cost. Sweeps find what joints
// put on a contact only as fast as it gives way, so the loads are measured directly: at first, and when they
// shift. Leverage multiplies the give, and the time that a load takes to build up, so sweeps would need the
// rate that the loads ask for as many times over.
static bool is_levered(const Rigid *rigid, const Island *island, IslandPlan *plan, const Loads *loads,
                       LoadClass all, float least, float cost) {
    if (plan->joint_count == 0 || island->constraint_count == plan->joint_count || plan->tries.direct_failed ||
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
    plan->tries.levered |= plan->cold || (minds_give(rigid, island, plan, stored) &&
                                          direct < swept * (was_direct ? TUNE_HYSTERESIS : 1));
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
    effort->budget =
        float_max((*swept * step_control_sweep_cost(island, plan) - best_cost) / (best_rate * TUNE_FACTOR_COST),
                  0) +
        least_budget(island, plan);
    LoadClass all = {0, load, strain_energy};
    bool dense = plan->memory.dense_time > 0;
    float loops_rate =
        dense ? *swept : rate_for_swept_loops(rigid, island, plan, &loads, all, least, best_cost);
    plan->swept_loops = loops_rate > 0 && !dense && !plan->cold;
    if (loops_rate > 0) best_cost = loops_rate * step_control_sweep_cost(island, plan);
    if (is_levered(rigid, island, plan, &loads, all, least, best_cost)) {
        effort->direct_joints = true;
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

    float tried = effort->direct_troubled ? 0 : plan->tries.rate;
    float rate = float_max(float_max(plan->least_rate, tried), plan->memory.needed_rate), swept = rate;
    if (effort->converges && island->constraint_count > 0) {
        float least = float_max(rate, TUNE_LEAST_RATE / tune_coarseness(settings));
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
    const Constraint *joints = rigid->islands.constraints.items + island->first_constraint;
    for (const Constraint *joint = joints; effort->breaks && joint < joints + plan->joint_count; joint++)
        if (joint->kind != CONSTRAINT_COUPLING && joint_is_breakable(&rigid->joints.blocks.items[joint->item]))
            joints_recall_load(rigid, &rigid->joints.blocks.items[joint->item], plan->ticks);
}

static void catch_up(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    Body support = {.kind = BODY_STATIC};
    for (uint32_t i = island->first_constraint + plan->joint_count;
         i < island->first_constraint + island->constraint_count; i++) {
        const Constraint *contact = &rigid->islands.constraints.items[i];
        prefetch_constraint(rigid, (size_t)i + SURVEY_AHEAD);
        if (!rigid->islands.approaches.items[i].round) continue;
        const BodyRecord *record = &rigid->records[members[count_min(contact->a, contact->b)]];
        patch_catch_up(contact->patch,
                       contact->a < PLACE_MOVING ? &rigid->bodies[members[contact->a]] : &support,
                       contact->b < PLACE_MOVING ? &rigid->bodies[members[contact->b]] : &support,
                       (float)clock_offset(&rigid->clock, record->stride) * record->kept_share);
    }
}

static void plan_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Rigid *rigid = context;
    TaskRange range = tasks_range(task, rigid->islands.list.count, ISLANDS_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++) {
        Island *island = &rigid->islands.list.items[i];
        IslandPlan *plan = &rigid->islands.plans.items[i];
        *plan = (IslandPlan){.longest = rigid->clock.horizon,
                             .effort.push_share = 1,
                             .memory = {.direct_load = INFINITY, .surplus = INFINITY},
                             .lightest = INFINITY,
                             .joint_count = island_joint_count(island, rigid->islands.constraints.items)};
        catch_up(rigid, island, plan);
        survey_bodies(rigid, island, plan);
        choose_frame(rigid, island, plan);
        survey_constraints(rigid, island, plan);
        if (plan->cold && plan->supported) statics_guess_loads(rigid, island);
        step_control_choose(rigid, island, plan);
    }
}

void step_control_plan(Rigid *rigid) {
    tasks_run(rigid->tasks, tasks_needed(rigid->islands.list.count, ISLANDS_PER_TASK), plan_task, rigid);
}
