// What joints do about a push, a bounce, and a load that breaks them.
#include "sim/constraints/glue.h"
#include "sim/solver/joint_lanes.h"

// Sizes or radians in a step. A push is linear, and would miss if it turned a body further.
static const float FURTHEST_PUSH = 0.25F;
// A push must not wind up a stiff spring. So a spring resists it as a mass would that swings on the spring
// through a radian in this many seconds.
static const float SPRING_HOLD_TIME = 0.05F;
// As for contacts.
static const float LOOK_AHEAD = 1.25F;
// Shares of the crushing speed. A slower contact is a shove, which bends a whole wall; and a piece that would
// be given less is only jostled.
static const float SHOCK_CLOSING = 0.5F, LEAST_SHOCK = 0.2F;

static void clear_impulses(JointBatch *batch, const JointShape *shape, bool sums) {
    if (sums) add_to_totals(batch, sum_rows(batch, counts_of(shape)));
    for (int i = 0; i < shape->solved; i++) batch->rows[i].impulse = WIDE_ZERO;
}

static void set_push_law(const Solver *solver, JointBatch *batch, const JointShape *shape, int index) {
    RowBatch *row = &batch->rows[index];
    Wide furthest =
        wide_min(wide_splat(solver->problem->settings->max_depenetration_velocity * solver->effort.time),
                 FURTHEST_PUSH * row_unit(batch, shape->rows[index]));
    Wide mend =
        -wide_clamp(wide_keep(batch->astray, row->excess), -furthest, furthest) * solver->effort.push_share;
    if (index < shape->locked) {
        row->law.target = mend;
        return;
    }
    float hold = SPRING_HOLD_TIME * SPRING_HOLD_TIME;
    Wide value = row_coordinate(&row->row, shape->rows[index]) - row->excess,
         none = wide_splat(JOINT_UNBOUNDED);
    Wide bound = wide_keep(wide_greater(row->drive_stiffness, WIDE_ZERO), wide_splat(hold));
    WideMask stops = limit_is_hard(row) | wide_greater(row->limit_stiffness, WIDE_ZERO);
    row->law = (RowLaw){.compliance = wide_inverse_or_zero(row->drive_stiffness * hold),
                        .min_impulse = wide_min(row->min_force * bound, WIDE_ZERO),
                        .max_impulse = wide_max(row->max_force * bound, WIDE_ZERO),
                        .least = wide_select(stops, wide_min(row->lower - value, WIDE_ZERO) + mend, -none),
                        .most = wide_select(stops, wide_max(row->upper - value, WIDE_ZERO) + mend, none),
                        .stop_compliance = wide_inverse_or_zero(row->limit_stiffness * hold)};
}

static void set_aside(const Solver *solver, JointBatch *batch, const JointShape *shape) {
    if (solver->stage.sums) add_to_drive_totals(batch, counts_of(shape), true);
    for (int i = 0; i < shape->solved; i++) {
        batch->rows[i].lasting = batch->rows[i].impulse;
        if (solver->stage.kind == STAGE_PUSH) set_push_law(solver, batch, shape, i);
    }
    clear_impulses(batch, shape, solver->stage.sums);
}

// Only what is rigid holds against a blow: a locked row, a motor with no largest force, or a stop that is
// closed. Returns the lanes in which a stop is hit.
static WideMask set_impact_law(const Solver *solver, JointBatch *batch, const JointShape *shape, int index,
                               Motion a, Motion b) {
    RowBatch *row = &batch->rows[index];
    Wide value = row_coordinate(&row->row, shape->rows[index]) - row->excess,
         none = wide_splat(JOINT_UNBOUNDED);
    Wide rate = free_rate(batch, counts_of(shape), index, a, b), unit = row_unit(batch, shape->rows[index]);
    WideMask hard = limit_is_hard(row), elastic = wide_greater(row->restitution, WIDE_ZERO);
    Wide ahead = wide_keep(elastic, rate) * (LOOK_AHEAD * solver->stage.ahead);
    Wide pressing = vec3_length(solver->problem->gravity) * unit / batch->size;
    Wide near = wide_fma(wide_keep(elastic, pressing), wide_splat(solver->stage.ahead * solver->stage.ahead),
                         AT_STOP * solver->problem->settings->tolerance * unit);
    WideMask low = hard & wide_less(value + wide_min(ahead, WIDE_ZERO) - row->lower, near),
             high = hard & wide_less(row->upper - value - wide_max(ahead, WIDE_ZERO), near);
    Wide least = wide_select(
        wide_less(row->bounce_speed, WIDE_ZERO),
        least_bounce_speed(solver, wide_abs(row->lasting) * row->response * (2 / solver->substep_time),
                           solver->effort.bounce_substeps > 1 ? pressing : WIDE_ZERO, unit),
        row->bounce_speed);
    row->hit = elastic & ((low & wide_less(rate, -least)) | (high & wide_greater(rate, least)));
    WideMask motor = wide_equal(row->drive_stiffness + row->drive_damping, WIDE_ZERO),
             takes_part = row->hit | ~elastic;
    row->law = (RowLaw){.target = row->velocity,
                        .min_impulse = wide_keep(motor & wide_equal(row->min_force, -none), -none),
                        .max_impulse = wide_keep(motor & wide_equal(row->max_force, none), none),
                        .least = wide_keep(~(low & takes_part), -none),
                        .most = wide_keep(~(high & takes_part), none)};
    if (row->passive) set_armature_law(row, row->rate);
    return row->hit;
}

static void find_impacts(Solver *solver, uint32_t index, JointBatch *batch, const JointShape *shape) {
    add_to_drive_totals(batch, counts_of(shape), false);
    clear_impulses(batch, shape, true);
    Motion a = load_velocities(batch->a).motion, b = load_velocities(batch->b).motion;
    WideMask hit = {0};
    for (int i = 0; i < shape->locked; i++) batch->rows[i].law.target = WIDE_ZERO;
    for (int i = shape->locked; i < shape->solved; i++) hit |= set_impact_law(solver, batch, shape, i, a, b);
    solver->lanes.items[index].residual =
        wide_keep(hit & used_lanes(solver, index) & ~batch->broken, wide_splat(1));
}

static void restitute(JointBatch *batch, const JointShape *shape) {
    add_to_totals(batch, sum_rows(batch, counts_of(shape)));
    add_to_drive_totals(batch, counts_of(shape), false);
    for (int i = 0; i < shape->solved; i++) {
        RowBatch *row = &batch->rows[i];
        if (i >= shape->locked && row->passive) {
            row->impulse -= passive_impulse(row, row->rate);
            set_armature_law(row, row->rate);
        }
        row->impulse = i < shape->locked
                           ? WIDE_ZERO
                           : wide_keep(row->hit & ~batch->broken, row->restitution * row->impulse);
    }
    apply_impulses(batch, counts_of(shape), NO_EFFECT);
    clear_impulses(batch, shape, true);
}

void WIDE(joint_impact)(Solver *solver, TaskRange run, Operation operation) {
    const JointShape *shape = batch_shape(solver, run.begin);
    for (uint32_t index = run.begin; index < run.end; index++) {
        JointBatch *batch = solver_batch_data(solver, index);
        if (operation == OPERATION_SET_ASIDE) {
            set_aside(solver, batch, shape);
            solver->lanes.items[index].residual = wide_keep(batch->astray, wide_splat(1));
        }
        if (operation == OPERATION_FIND_IMPACTS) find_impacts(solver, index, batch, shape);
        if (operation == OPERATION_RESTITUTE) restitute(batch, shape);
        if (operation != OPERATION_TAKE_UP) continue;
        clear_impulses(batch, shape, solver->stage.kind == STAGE_IMPACT);
        for (int i = 0; i < shape->solved; i++) batch->rows[i].impulse = batch->rows[i].lasting;
    }
}

// How many times a new impulse is what may be added to an old one within a bound.
static float overload(Vec3 before, Vec3 added, float bound) {
    float squared = vec3_length_squared(added), along = vec3_dot(before, added);
    if (!(vec3_length(vec3_add(before, added)) > bound) || squared == 0) return 0;
    float room = float_max(bound * bound - vec3_length_squared(before), 0);
    return squared / float_max(sqrtf(along * along + squared * room) - along, 1e-9F * squared);
}

static void sum_holds(Solver *solver) {
    for (size_t i = 0; i < solver->body_batches.count; i++) solver->body_batches.items[i].held = (Wide3){0};
    for (uint32_t index = solver->contact_batches; index < solver->batches.count; index++) {
        const Batch *own = &solver->batches.items[index];
        if (own->kind == CONSTRAINT_COUPLING) continue;
        JointWrench wrench = sum_rows(solver_batch_data(solver, index), counts_of(batch_shape(solver, index)));
        for (uint32_t i = 0; i < 2 * own->count; i++) {
            const Constraint *joint = &solver->constraints.items[own->first + i / 2];
            uint32_t place = i % 2 ? joint->b : joint->a;
            if (place >= solver->dynamic_count) continue;
            Wide3 *held = &solver->body_batches.items[place / LANES].held;
            wide3_set_lane(held, (int)(place % LANES),
                           vec3_add_scaled(wide3_lane(*held, (int)(place % LANES)),
                                           wide3_lane(wrench.impulse, (int)(i / 2)), i % 2 ? 1 : -1));
        }
    }
}

static float held_by(const Solver *solver, uint32_t place) {
    return place < solver->dynamic_count
               ? vec3_length(wide3_lane(solver->body_batches.items[place / LANES].held, (int)(place % LANES)))
               : 0;
}

static const SceneJoint *source_of(const Solver *solver, const JointBlock *block) {
    return &solver->problem->joints->scene->joints.items[block->joint];
}

// Rigid bodies carry a blow to the furthest support at once. In a real wall it breaks the glue where it lands
// before the rest can feel it. So the bonds of the piece that is struck hardest go first.
static void find_weakest(Solver *solver, uint32_t index) {
    const JointBatch *batch = solver_batch_data(solver, index);
    JointWrench wrench = sum_rows(batch, counts_of(batch_shape(solver, index)));
    for (int lane = 0; lane < (int)solver->batches.items[index].count; lane++) {
        const JointBlock *block = (const JointBlock *)batch->blocks[lane];
        Member *member = &solver->members.items[solver->lanes.items[index].islands[lane]];
        if (batch->broken[lane] || !joint_is_breakable(block) || member->busy) continue;
        if (solver->stage.kind == STAGE_IMPACT && !member->hit) continue;
        Wrench before = {vec3_add(block->recent.linear, wide3_lane(batch->total_impulse, lane)),
                         vec3_add(block->recent.angular, wide3_lane(batch->total_moment, lane))};
        Wrench added = {wide3_lane(wrench.impulse, lane), wide3_lane(wrench.moment, lane)};
        float strain = float_max(overload(before.linear, added.linear, block->most_impulse),
                                 overload(before.angular, added.angular, block->most_moment)),
              blow = 0;
        const SceneJoint *source = source_of(solver, block);
        if (source->glue) {
            const Constraint *joint =
                &solver->constraints.items[solver->batches.items[index].first + (uint32_t)lane];
            Quat frame = quat_mul(solver->problem->bodies[block->bodies[0]].orientation, block->frame_a);
            strain = glue_overload(source->glue, frame, before, added, source->break_duration);
            blow = float_max(held_by(solver, joint->a), held_by(solver, joint->b));
            if (strain <= 1 || blow <= glue_shearing_impulse(source)) blow = 0;
        }
        if (blow == member->blow ? strain <= member->strain : blow < member->blow) continue;
        member->blow = blow;
        member->strain = strain;
        member->weakest = index * LANES + (uint32_t)lane;
    }
}

// A light body between a joint that gives way and one that does not would have a speed beyond even doubles. So
// the direct solver starts again from all impulses eased alike.
static void ease_unbroken(Solver *solver, float share) {
    for (uint32_t index = solver->contact_batches; index < solver->batches.count; index++) {
        if (solver->batches.items[index].kind == CONSTRAINT_COUPLING) continue;
        JointBatch *batch = solver_batch_data(solver, index);
        RowCounts counts = counts_of(batch_shape(solver, index));
        JointEffect before = effect_of(batch, sum_rows(batch, counts));
        for (int i = 0; i < counts.solved; i++)
            batch->rows[i].impulse *= wide_select(batch->broken, wide_splat(1), wide_splat(share));
        apply_impulses(batch, counts, before);
    }
}

// It passes on this stage's impulse over `strain`, and nothing after.
static void give_way(Solver *solver, uint32_t index, uint32_t lane, float strain) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(batch_shape(solver, index));
    JointEffect before = effect_of(batch, sum_rows(batch, counts));
    for (int i = 0; i < counts.solved; i++) batch->rows[i].impulse[lane] /= strain;
    apply_impulses(batch, counts, before);
    batch->broken[lane] = -1;
    if (solver->effort.direct_joints && strain < INFINITY) ease_unbroken(solver, 1 / strain);
}

static Vec3 first_velocity_at(const Solver *solver, uint32_t place, Vec3 arm) {
    return place == NO_INDEX ? (Vec3){0}
                             : body_velocity_at(&solver->problem->bodies[solver->sources.items[place]], arm);
}

static Member *member_of(const Solver *solver, const Constraint *constraint) {
    return &solver->members.items[solver->body_members.items[count_min(constraint->a, constraint->b)]];
}

static void find_closing_speeds(Solver *solver) {
    for (uint32_t i = 0; i < solver->contact_count; i++) {
        const Constraint *contact = &solver->constraints.items[i];
        const Patch *patch = contact->patch;
        Member *member = member_of(solver, contact);
        Vec3 closing = vec3_sub(first_velocity_at(solver, contact->a, patch->arm_a),
                                first_velocity_at(solver, contact->b, patch->arm_b));
        member->closing = float_max(member->closing, vec3_dot(closing, patch->normal));
    }
}

// The joint in a lane, if it is glue that holds, in an island where some joint must give way.
static const SceneJoint *bond_at_risk(const Solver *solver, uint32_t index, uint32_t lane) {
    if (solver->batches.items[index].kind == CONSTRAINT_COUPLING) return NULL;
    const JointBatch *batch = solver_batch_data(solver, index);
    const Member *member = &solver->members.items[solver->lanes.items[index].islands[lane]];
    const SceneJoint *source = source_of(solver, (const JointBlock *)batch->blocks[lane]);
    return source->glue && !batch->broken[lane] && !member->busy && member->strain > 1 ? source : NULL;
}

static void note_shock(Solver *solver, const Constraint *joint, const SceneJoint *bond) {
    Member *member = member_of(solver, joint);
    float speed = glue_crushing_speed(solver->problem->joints->scene, bond);
    for (int side = 0; member->closing > SHOCK_CLOSING * speed && side < 2; side++) {
        uint32_t place = side ? joint->b : joint->a;
        float held = held_by(solver, place);
        if (held <= member->shock ||
            held <= LEAST_SHOCK * speed * solver->problem->bodies[solver->sources.items[place]].mass)
            continue;
        member->shock = held;
        member->shocked = place;
    }
}

// Where a fast blow is more than an island's joints can bear, the piece that takes it comes loose, though its
// own bonds could bear the blow if it were spread over their `duration`. Else a ball that only grazes a piece
// would crack a whole wall at its foot.
static void free_shocked_pieces(Solver *solver) {
    find_closing_speeds(solver);
    for (int frees = 0; frees < 2; frees++)
        for (uint32_t index = solver->contact_batches; index < solver->batches.count; index++)
            for (uint32_t lane = 0; lane < solver->batches.items[index].count; lane++) {
                const SceneJoint *bond = bond_at_risk(solver, index, lane);
                if (!bond) continue;
                const Constraint *joint = &solver->constraints.items[solver->batches.items[index].first + lane];
                const Member *member = member_of(solver, joint);
                if (!frees)
                    note_shock(solver, joint, bond);
                else if (member->shock > 0 && (joint->a == member->shocked || joint->b == member->shocked))
                    give_way(solver, index, lane, INFINITY);
            }
}

// An island is judged once its sweeps have converged, as the first of them may overshoot.
bool WIDE(solver_break_joints)(Solver *solver) {
    Member *members = solver->members.items, *end = members + solver->members.count - 1;
    bool any = false, judged = false;
    for (Member *member = members; member < end; member++) {
        member->strain = 1;
        member->blow = member->closing = member->shock = 0;
        judged |= !member->busy;
    }
    if (!judged) return false;
    sum_holds(solver);
    for (uint32_t index = solver->contact_batches; index < solver->batches.count; index++)
        if (solver->batches.items[index].kind != CONSTRAINT_COUPLING) find_weakest(solver, index);
    for (const Member *member = members; member < end; member++) any |= !member->busy && member->strain > 1;
    if (!any) return false;
    free_shocked_pieces(solver);
    for (Member *member = members; member < end; member++) {
        if (member->busy || member->strain == 1) continue;
        // Glue is brittle: a blow cracks it within microseconds, in which it passes on next to nothing.
        if (member->shock == 0)
            give_way(solver, member->weakest / LANES, member->weakest % LANES,
                     member->blow > 0 ? INFINITY : member->strain);
        member->busy = member->broke = true;
        member->checked = INFINITY;
    }
    return true;
}
