#include "sim/rigid/island_statistics.h"

#include "sim/constraints/drive_table.h"
#include "sim/constraints/rows.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/tipping.h"

enum { BODY_FREEDOMS = 6 };
// A stride ends at this share of the time to a limit's bounce: see LOOK_AHEAD in joint_impact_wide.c.
static const float BEFORE_LIMIT = 0.75F;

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

static void limit_turn(const Rigid *rigid, IslandPlan *plan, float spin) {
    if (spin > 0)
        plan->longest =
            float_min(plan->longest, TUNE_STEP_TURN * tune_safe_coarseness(&rigid->scene->solver) / spin);
}

static void survey_bodies(const Rigid *rigid, Island *island, IslandPlan *plan) {
    const SolverSettings *settings = &rigid->scene->solver;
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    float spin = 0, swing = 0, damping = 0, reach = 0, bulk = 0, linear = 0, pull = 0, thickness = 0,
          length = 0, speed = 0, thinnest = INFINITY;
    uint32_t mate = NO_INDEX;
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
        // Mates of the last stride remember the same.
        if (members[i] != mate) effort_memory_join(&plan->memory, &record->effort);
        effort_memory_weigh(&plan->memory, &record->effort, body->mass);
        mate = record->effort.rate > 0 ? record->next_mate : NO_INDEX;
        if (!rigid->has_own_solver) continue;
        plan->position_iterations =
            count_max(plan->position_iterations, rigid->scene->bodies.items[members[i]].position_iterations);
        plan->velocity_iterations =
            count_max(plan->velocity_iterations, rigid->scene->bodies.items[members[i]].velocity_iterations);
    }
    plan->memory.rolling_rate /= island->mass;
    if (plan->memory.stride_rate > 0) plan->longest = float_min(plan->longest, 1 / plan->memory.stride_rate);
    plan->thickness = thickness / island->mass;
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
    plan->falling_rate =
        sqrtf(pull / (settings->tolerance *
                      float_min(TUNE_SUBSTEP_FALL * length, TUNE_PLANNED_STRAIN * TUNE_STIFFNESS * thickness)));
    if (island->constraint_count > plan->joint_count && pull > 0)
        plan->longest =
            float_min(plan->longest, sqrtf(TUNE_STEP_FALL * length / pull) * tune_safe_coarseness(settings));
    if (island->constraint_count > plan->joint_count) limit_turn(rigid, plan, sqrtf(swing));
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

// As for a contact, the stride before a limit's bounce ends within the tolerance of it.
static void foresee_bounces(const Rigid *rigid, const JointBlock *block, IslandPlan *plan) {
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    plan->effort.bounces = true;
    for (int i = shape->locked; i < shape->solved; i++) {
        const FreeRow *row = &rigid->joints.rows.items[block->first_row + (uint32_t)(i - shape->locked)];
        float speed = fabsf(row->rate),
              value = row->value + (shape->rows[i].measure == MEASURE_CUSTOM ? 0 : row->turns * FULL_TURN),
              room = rigid->scene->solver.tolerance * (row_is_angular(shape->rows[i]) ? 1 : block->size),
              gap = row->rate > 0 ? row->upper - value : value - row->lower;
        if (row->restitution > 0 && speed > room * plan->least_rate)
            plan->longest = float_min(plan->longest, float_max(BEFORE_LIMIT * gap, room) / speed);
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
    if (block && block->bouncy) foresee_bounces(rigid, block, plan);
    // A push is found at the stride's start, and added at its end.
    if (block && block->astray > 0) limit_turn(rigid, plan, plan->spin);
    if (block && block->tabled) survey_tables(rigid, block, plan);
    if (block && !joint_is_breakable(block)) return;
    const SceneJoint *source = &rigid->scene->joints.items[block ? block->joint : coupling->joint];
    if (!block && source->break_force == INFINITY && source->break_torque == INFINITY) return;
    plan->effort.breaks |= block != NULL;
    plan->glued |= source->glue != NULL;
    plan->longest = float_min(plan->longest, source->break_duration);
    // The load of a stride is summed as a vector.
    if (block) limit_turn(rigid, plan, plan->spin);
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

// Raises the least rate for an island that tips easily. Even a rigid contact needs that, as one that closes
// within a substep takes its force times its gap.
static void survey_balance(const Rigid *rigid, const Island *island, IslandPlan *plan) {
    if (plan->falling_rate == 0 || rigid->scene->solver.position_iterations) return;
    float moving = TUNE_SAG_OF_KINETIC * float_max(island->inner, 0), *leverage = &plan->memory.tipping;
    *leverage = float_max(*leverage, moving < plan->weight ? tipping_leverage(rigid, island, plan) : 1);
    float finer = sqrtf((plan->weight + moving) / (plan->weight / *leverage + moving));
    plan->least_rate = float_max(plan->least_rate, plan->falling_rate * finer);
}

void island_statistics_gather(const Rigid *rigid, Island *island, IslandPlan *plan) {
    *plan = (IslandPlan){.longest = rigid->clock.horizon,
                         .effort.push_share = 1,
                         .memory = {.direct_load = INFINITY, .surplus = INFINITY, .tipping = 1},
                         .lightest = INFINITY,
                         .joint_count = island_joint_count(island, rigid->islands.constraints.items)};
    catch_up(rigid, island, plan);
    survey_bodies(rigid, island, plan);
    choose_frame(rigid, island, plan);
    survey_constraints(rigid, island, plan);
    survey_balance(rigid, island, plan);
}
