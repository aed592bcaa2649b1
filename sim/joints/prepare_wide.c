// Loads eight joint blocks into a batch before the substeps, and writes them back after.
#include "sim/joints/rows.h"
#include "sim/rigid/state.h"

// A hard limit that holds a load gives by this many times as much as a locked row may.
static const float LIMIT_LENIENCE = 6;
// Metres or radians. The exact solver holds a load without passing the limit.
static const float AT_LIMIT = 1e-6F;

// Errors are shares of a joint's size, or radians. Its springs answer for this much, and for this many times
// what its load explains. A joint that is further out when it is made or moved, or that is torn by the last
// amount more, is mended by the pushing sweeps, as its springs would fling its bodies.
static const float FREE_ERROR = 0.001F, SAG_ALLOWANCE = 2.5F, TORN_ERROR = 0.1F;

// A joint breaks by its mean force over a step, and meanwhile yields at this many times its strength.
static const float YIELD_FACTOR = 3;

static void find_blocks(const Solver *solver, uint32_t index) {
    const Batch *header = &solver->batches.items[index];
    const Joints *joints = &solver->rigid->joints;
    JointBatch *batch = solver_batch_data(solver, index);
    find_bodies(solver, index, batch->a, batch->b);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t link = header->first_link + (lane < header->count ? lane : 0);
        batch->blocks[lane] = (float *)&joints->blocks.items[solver->links.items[link].item];
        prefetch_bytes(batch->blocks[lane], sizeof(JointBlock));
        batch->loads[lane] = (float *)&joints->loads.items[solver->links.items[link].item];
    }
}

WIDE_INLINE Wide calm_time(const JointBatch *batch) {
    return wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, mean_force)).w;
}

// An implicit spring over a substep h acts as a constraint of compliance 1 / (h (k h + c)) that asks for a
// velocity of k / (k h + c) for each unit of error. With neither stiffness nor damping, the row is rigid.
static void prepare_springs(const Solver *solver, FreeRowBatch *free, float *const rows[LANES], size_t offset,
                            Wide lag) {
    Wide time = wide_splat(solver->substep_time), rate = wide_splat(1 / solver->substep_time);
    Wide4 limit = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, lower));
    free->lower = limit.x;
    free->upper = limit.y;
    free->restitution = limit.z;
    free->bounce_speed = limit.w;
    free->limited = wide_any(wide_greater(limit.x, wide_splat(-JOINT_UNBOUNDED)) |
                             wide_less(limit.y, wide_splat(JOINT_UNBOUNDED)));
    free->bouncy = wide_any(wide_greater(limit.z, WIDE_ZERO));

    Wide4 springs = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, limit_spring));
    springs.y = wide_max(springs.y, springs.x * lag);
    Wide give = wide_inverse_or_zero(wide_fma(springs.x, time, springs.y));
    free->limit_compliance = give * rate;
    free->limit_rate = springs.x * give;

    Wide4 drive = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, velocity));
    free->driven = !wide_all(wide_equal(drive.z, WIDE_ZERO) & wide_equal(drive.w, WIDE_ZERO));
    give = wide_inverse_or_zero(wide_fma(springs.z, time, wide_max(springs.w, springs.z * lag)));
    free->drive_compliance = give * rate;
    free->drive_rate = springs.z * give;
    free->drive_bias = wide_select(wide_greater(give, WIDE_ZERO),
                                   -wide_fma(springs.z, drive.y, springs.w * drive.x) * give, -drive.x);
    free->powered = wide_greater(wide_abs(drive.x), WIDE_ZERO) | wide_greater(drive.z, WIDE_ZERO) |
                    wide_less(drive.w, WIDE_ZERO);
    // What a calmed spring loses was never the scene's, and must not hide a gain.
    free->powered |= wide_greater(lag * (free->limit_rate + free->drive_rate), WIDE_ZERO);
    free->min_impulse = drive.z * time;
    free->max_impulse = drive.w * time;
}

// The world's side of a joint has its centre at the anchor, so that no long arm loses precision.
static void prepare_frames(const Rigid *rigid, JointBatch *batch, const JointShape *shape) {
    float *bodies[2][LANES];
    uint32_t world = rigid_world_body(rigid);
    bool breakable = false;
    for (int lane = 0; lane < LANES; lane++) {
        const JointBlock *block = (const JointBlock *)batch->blocks[lane];
        Body *a = &rigid->bodies[block->bodies[0]], *b = &rigid->bodies[block->bodies[1]];
        bodies[0][lane] = (float *)a;
        bodies[1][lane] = (float *)b;
        const DVec3 *from = block->bodies[0] == world ? &block->fixed_anchors[0] : &a->center,
                    *to = block->bodies[1] == world ? &block->fixed_anchors[1] : &b->center;
        wide3_set_lane(&batch->centers, lane, dvec3_difference(*to, *from));
        breakable |= block->breakable;
        if (shape->count > shape->locked)
            prefetch_bytes(&rigid->joints.rows.items[block->first_row],
                           (size_t)(shape->count - shape->locked) * sizeof(FreeRow));
    }
    batch->breakable = breakable;
    batch->powered = batch->sprung = false;
    batch->work = WIDE_ZERO;
    Wide4 a = wide_load_rows(bodies[0], BODY_ROW(orientation)),
          b = wide_load_rows(bodies[1], BODY_ROW(orientation));
    batch->arm_a =
        wide_quat_rotate(a, wide3_from4(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_a))));
    batch->arm_b =
        wide_quat_rotate(b, wide3_from4(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_b))));
    if (joint_is_plain_ball(shape)) return;
    batch->frame_a = wide_quat_mul(a, wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, frame_a)));
    batch->frame_b = wide_quat_mul(b, wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, frame_b)));
    batch->target = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, target));
}

static void prepare_free_rows(const Solver *solver, JointBatch *batch, const JointShape *shape) {
    for (int lane = 0; lane < LANES; lane++)
        batch->free_rows[lane] =
            (float *)&solver->rigid->joints.rows.items[((const JointBlock *)batch->blocks[lane])->first_row];
    for (size_t i = 0; shape->locked + i < shape->count; i++) {
        size_t offset = i * sizeof(FreeRow) / sizeof(float);
        Measure measure = shape->rows[shape->locked + i].measure;
        Wide4 state = wide_load_rows(batch->free_rows, offset + JOINT_ROW(FreeRow, force));
        FreeRowBatch *free = &batch->rows[i];
        free->start = measure == MEASURE_CUSTOM ? state.w : wide_fma(state.w, wide_splat(FULL_TURN), state.z);
        free->steady = free->impulse = state.x * solver->substep_time;
        free->rate = state.y;
        if (shape->locked + i < shape->solved) {
            prepare_springs(solver, free, batch->free_rows, offset,
                            wide_keep(wide_greater(calm_time(batch), WIDE_ZERO), wide_splat(JOINT_CALM_LAG)));
            if (shape->locked + i - shape->round_drive < 3)
                free->powered |=
                    wide_less(free->max_impulse, wide_splat(JOINT_UNBOUNDED * solver->substep_time));
            batch->powered |= wide_any(free->powered);
            batch->sprung |= wide_any(wide_greater(free->limit_rate + free->drive_rate, WIDE_ZERO));
        }
        if (measure != MEASURE_CUSTOM && measure != MEASURE_CONE) continue;
        for (size_t k = 0; k < 2; k++)
            free->settings[k] =
                wide3_from4(wide_load_rows(batch->free_rows, offset + JOINT_ROW(FreeRow, settings) + 4 * k));
        if (measure == MEASURE_CONE)
            free->settings[0] = (Wide3){1.0F / free->settings[0].x, 1.0F / free->settings[0].y, WIDE_ZERO};
    }
}

// The largest error of the locked rows and the hard limits.
static Wide measure_error(const JointBatch *batch, const JointShape *shape, const JointPose *pose,
                          const Row *rows, Wide size) {
    int first = joint_is_anchored(shape) ? 3 : 0;
    Wide errors[2] = {wide3_length(first ? pose->offset : WIDE3_ZERO), WIDE_ZERO};
    for (int i = first; i < shape->solved; i++) {
        Wide error = wide_abs(rows[i].value);
        if (i >= shape->locked) {
            const FreeRowBatch *free = &batch->rows[i - shape->locked];
            Wide value = row_coordinate(&rows[i], shape->rows[i]);
            error = wide_keep(wide_equal(free->limit_compliance, WIDE_ZERO),
                              wide_max(free->lower - value, value - free->upper));
        }
        bool angular = shape->rows[i].measure >= MEASURE_TURN;
        errors[angular] = wide_max(errors[angular], error);
    }
    return wide_max(errors[0] / size, errors[1]);
}

WIDE_INLINE Wide allowed_error(const Solver *solver, Wide stretch_load, Wide bend_load) {
    Softness softness = solver->joint_softness;
    float scale = softness.give > 0 ? softness.give / (softness.bias * softness.load_scale) : 0;
    return FREE_ERROR + wide_max(stretch_load * LIMIT_LENIENCE, bend_load) *
                            (SAG_ALLOWANCE * scale * solver->substep_time * solver->substep_time);
}

static void plan_mending(Solver *solver, JointBatch *batch, const JointShape *shape, WideMask astray) {
    JointPose pose = {batch->arm_a,
                      batch->arm_b,
                      wide3_add(batch->centers, wide3_sub(batch->arm_b, batch->arm_a)),
                      WIDE3_ZERO,
                      wide4_from3(WIDE3_ZERO, wide_splat(1)),
                      wide4_from3(WIDE3_ZERO, wide_splat(1))};
    Row rows[BLOCK_ROWS];
    if (!joint_is_plain_ball(shape)) WIDE(joint_measure)(batch, shape, &pose, shape->solved, rows);
    Wide error = measure_error(batch, shape, &pose, rows,
                               wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_a)).w);
    Wide4 loads = wide_load_rows(batch->loads, 0);
    Wide allowed = allowed_error(solver, loads.x, loads.y);
    astray &= wide_greater(error, allowed);
    batch->sprung_share = wide_select(astray, allowed / error, batch->sprung_share);
    if (wide_any(astray)) raise_flag(&solver->overlapping);
}

static void start_warm(Solver *solver, JointBatch *batch, const JointShape *shape) {
    WideMass mass_a = load_mass(solver, batch->a), mass_b = load_mass(solver, batch->b);
    Wide time = wide_splat(solver->substep_time);
    batch->mass_a = mass_a.linear;
    batch->mass_b = mass_b.linear;
    batch->impulse =
        wide3_scale(wide3_from4(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, force))), time);
    batch->torque_a =
        wide3_scale(wide3_from4(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, torque_a))), time);
    Wide4 last = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, torque_b));
    batch->torque_b = wide3_scale(wide3_from4(last), time);
    for (int lane = 0; batch->breakable && lane < LANES; lane++) {
        const SceneJoint *joint =
            &solver->rigid->scene->joints.items[((const JointBlock *)batch->blocks[lane])->joint];
        batch->force_weakness[lane] =
            1 / float_max(YIELD_FACTOR * joint->break_force * solver->substep_time, 1 / JOINT_UNBOUNDED);
        batch->torque_weakness[lane] =
            1 / float_max(YIELD_FACTOR * joint->break_torque * solver->substep_time, 1 / JOINT_UNBOUNDED);
    }
    batch->sprung_share = wide_splat(1);
    if ((solver->has_contacts || !solver->effort.exact) && wide_any(wide_greater(last.w, WIDE_ZERO)))
        plan_mending(solver, batch, shape, wide_greater(last.w, WIDE_ZERO));
    batch->spin_a = wide_symmetric_apply(mass_a.angular, batch->torque_a);
    batch->spin_b = wide_symmetric_apply(mass_b.angular, batch->torque_b);
    batch->total_impulse = batch->total_torque = WIDE3_ZERO;
    if (solver->effort.exact) return;
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    a.motion = motion_sub(a.motion, joint_effect_on_a(batch));
    b.motion = motion_add(b.motion, joint_effect_on_b(batch));
    store_velocities(batch->a, a);
    store_velocities(batch->b, b);
}

void WIDE(joint_prepare)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    const JointShape *shape = batch_shape(solver, run.begin);
    for (uint32_t i = run.begin; i < run.end; i++) find_blocks(solver, i);
    for (uint32_t i = run.begin; i < run.end; i++)
        prepare_frames(solver->rigid, solver_batch_data(solver, i), shape);
    for (uint32_t i = run.begin; i < run.end && shape->count > shape->locked; i++)
        prepare_free_rows(solver, solver_batch_data(solver, i), shape);
    for (uint32_t i = run.begin; i < run.end; i++) {
        JointBatch *batch = solver_batch_data(solver, i);
        if (batch->sprung) WIDE(joint_book_springs)(solver, i, 1);
        solver_prefetch_items(solver, i + (run.end - run.begin));
        start_warm(solver, batch, shape);
    }
}

// How much the block's impulse changes the velocity of its rigid rows: in metres and in radians a second.
typedef struct Strain {
    Wide linear, angular;
    Wide limit; // angular, and counted leniently as linear too
} Strain;

static Strain measure_strain(const JointBatch *batch, const JointShape *shape, const JointPose *pose,
                             const Row *rows, Wide size) {
    Motion a = joint_effect_on_a(batch), b = joint_effect_on_b(batch);
    a = (Motion){wide3_negate(a.linear), wide3_negate(a.angular)};
    Strain strain = {WIDE_ZERO, WIDE_ZERO, WIDE_ZERO};
    int first = joint_is_anchored(shape) ? 3 : 0;
    if (first) strain.linear = wide3_length(joint_anchor_velocity(pose, a, b));
    for (int i = first; i < shape->solved; i++) {
        Wide change = wide_abs(row_rate(&rows[i], a, b));
        bool angular = shape->rows[i].measure >= MEASURE_TURN;
        if (i >= shape->locked) {
            const FreeRowBatch *free = &batch->rows[i - shape->locked];
            Wide value = row_coordinate(&rows[i], shape->rows[i]);
            WideMask holds =
                wide_equal(free->limit_compliance, WIDE_ZERO) &
                (wide_less(value, free->lower + AT_LIMIT) | wide_greater(value, free->upper - AT_LIMIT));
            if (angular) strain.limit = wide_max(strain.limit, wide_keep(holds, change));
            if (angular) change *= size / LIMIT_LENIENCE;
            strain.linear = wide_max(strain.linear, wide_keep(holds, change));
        } else if (angular) {
            strain.angular = wide_max(strain.angular, change);
        } else {
            strain.linear = wide_max(strain.linear, change);
        }
    }
    return strain;
}

static void finish_batch(Solver *solver, uint32_t index) {
    JointBatch *batch = solver_batch_data(solver, index);
    const JointShape *shape = batch_shape(solver, index);
    JointBlock spare_block;
    JointLoad spare_load = {0};
    FreeRow spare_rows[BLOCK_ROWS];
    if (solver->batches.items[index].count < LANES) spare_block = *(const JointBlock *)batch->blocks[0];
    for (uint32_t lane = solver->batches.items[index].count; lane < LANES; lane++) {
        batch->blocks[lane] = (float *)&spare_block;
        batch->loads[lane] = (float *)&spare_load;
        batch->free_rows[lane] = (float *)spare_rows;
    }
    JointPose pose = joint_pose(solver, batch);
    Row rows[BLOCK_ROWS];
    if (!joint_is_plain_ball(shape)) WIDE(joint_measure)(batch, shape, &pose, shape->count, rows);
    Wide rate = wide_splat(1 / solver->substep_time), mean = wide_splat(1 / solver->rigid->step_time);
    for (size_t i = shape->locked; i < shape->count; i++) {
        const FreeRowBatch *free = &batch->rows[i - shape->locked];
        size_t offset = (i - shape->locked) * sizeof(FreeRow) / sizeof(float) + JOINT_ROW(FreeRow, force);
        wide_store_rows(batch->free_rows, offset,
                        (Wide4){free->impulse * rate, free->rate, rows[i].value, rows[i].turns});
    }
    Wide size = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_a)).w,
         scale = rate * solver->joint_softness.load_scale;
    Strain strain = measure_strain(batch, shape, &pose, rows, size);
    Wide4 loads = wide_load_rows(batch->loads, 0);
    loads = (Wide4){sustain_load(solver, strain.linear * scale / size, loads.x),
                    sustain_load(solver, strain.angular * scale, loads.y),
                    sustain_load(solver, strain.limit * scale, loads.z), loads.w};
    wide_store_rows(batch->loads, 0, loads);
    Wide tear = wide_keep(wide_equal(batch->sprung_share, wide_splat(1)), wide_splat(TORN_ERROR));
    WideMask astray = wide_greater(measure_error(batch, shape, &pose, rows, size),
                                   allowed_error(solver, loads.x, loads.y) + tear);
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, force),
                    wide4_from3(wide3_scale(batch->impulse, rate), WIDE_ZERO));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, torque_a),
                    wide4_from3(wide3_scale(batch->torque_a, rate), WIDE_ZERO));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, torque_b),
                    wide4_from3(wide3_scale(batch->torque_b, rate), wide_keep(astray, wide_splat(1))));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, mean_force),
                    wide4_from3(wide3_scale(batch->total_impulse, mean),
                                wide_max(calm_time(batch) - solver->rigid->step_time, WIDE_ZERO)));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, mean_torque),
                    wide4_from3(wide3_scale(batch->total_torque, mean), WIDE_ZERO));
}

void WIDE(joint_finish)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) finish_batch(solver, index);
}
