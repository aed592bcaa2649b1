// Loads eight joint blocks into a batch before the substeps, and writes them back after.
#include "sim/joints/rows.h"
#include "sim/rigid/state.h"

// A hard limit that holds a load gives by this many times as much as a locked row may.
static const float LIMIT_LENIENCE = 6;

// The blocks of a batch and their free rows. A spare lane has the first block again.
typedef struct Sources {
    float *blocks[LANES], *rows[LANES];
    const JointShape *shape;
    uint32_t count;
} Sources;

static Sources find_sources(const Solver *solver, uint32_t index) {
    const Batch *header = &solver->batches.items[index];
    const Joints *joints = &solver->rigid->joints;
    Sources sources = {.shape = &joints->shapes.items[header->kind - LINK_FIRST_JOINT], .count = header->count};
    for (uint32_t lane = 0; lane < LANES; lane++) {
        JointBlock *block =
            &joints->blocks
                 .items[solver->links.items[header->first_link + (lane < header->count ? lane : 0)].item];
        sources.blocks[lane] = (float *)block;
        if (sources.shape->count > sources.shape->locked)
            sources.rows[lane] = (float *)&joints->rows.items[block->first_row];
    }
    return sources;
}

// An implicit spring over a substep h acts as a constraint of compliance 1 / (h (k h + c)) that asks for a
// velocity of k / (k h + c) for each unit of error. With neither stiffness nor damping, the row is rigid.
static void prepare_free_row(const Solver *solver, FreeRowBatch *free, float *const rows[LANES], size_t offset,
                             Measure measure) {
    Wide time = wide_splat(solver->substep_time);
    Wide4 limit = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, lower)),
          springs = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, limit_spring)),
          drive = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, velocity)),
          state = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, force));
    Wide limit_give = wide_inverse_or_zero(wide_fma(springs.x, time, springs.y)),
         drive_give = wide_inverse_or_zero(wide_fma(springs.z, time, springs.w));
    WideMask sprung = wide_greater(drive_give, WIDE_ZERO);
    *free = (FreeRowBatch){
        .start = measure == MEASURE_CUSTOM ? state.w : wide_fma(state.w, wide_splat(FULL_TURN), state.z),
        .impulse = state.x * time,
        .rate = state.y,
        .lower = limit.x,
        .upper = limit.y,
        .restitution = limit.z,
        .bounce_speed = limit.w,
        .limit_compliance = limit_give / time,
        .limit_rate = wide_select(wide_greater(limit_give, WIDE_ZERO), springs.x * limit_give,
                                  solver->joint_softness.bias / time),
        .drive_compliance = drive_give / time,
        .drive_rate = springs.z * drive_give,
        .drive_bias =
            wide_select(sprung, -wide_fma(springs.z, drive.y, springs.w * drive.x) * drive_give, -drive.x),
        .min_impulse = drive.z * time,
        .max_impulse = drive.w * time,
        .limited = wide_any(wide_greater(limit.x, wide_splat(-JOINT_UNBOUNDED)) |
                            wide_less(limit.y, wide_splat(JOINT_UNBOUNDED))),
        .driven = !wide_all(wide_equal(drive.z, WIDE_ZERO) & wide_equal(drive.w, WIDE_ZERO)),
        .bouncy = wide_any(wide_greater(limit.z, WIDE_ZERO)),
    };
    if (measure != MEASURE_CUSTOM && measure != MEASURE_CONE) return;
    for (size_t i = 0; i < 2; i++)
        free->settings[i] = wide3_from4(wide_load_rows(rows, offset + JOINT_ROW(FreeRow, settings) + 4 * i));
    if (measure == MEASURE_CONE)
        free->settings[0] = (Wide3){1.0F / free->settings[0].x, 1.0F / free->settings[0].y, WIDE_ZERO};
}

// The world's side of a joint has its centre at the anchor, so that no long arm loses precision.
static void prepare_frames(const Rigid *rigid, JointBatch *batch, const Sources *sources) {
    float *bodies[2][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const JointBlock *block = (const JointBlock *)sources->blocks[lane];
        DVec3 centers[2];
        for (int side = 0; side < 2; side++) {
            Body *body = &rigid->bodies[block->bodies[side]];
            bodies[side][lane] = (float *)body;
            centers[side] =
                block->bodies[side] == rigid_world_body(rigid) ? block->fixed_anchors[side] : body->center;
        }
        wide3_set_lane(&batch->centers, lane, dvec3_difference(centers[1], centers[0]));
    }
    Wide4 a = wide_load_rows(bodies[0], BODY_ROW(orientation)),
          b = wide_load_rows(bodies[1], BODY_ROW(orientation));
    batch->arm_a =
        wide_quat_rotate(a, wide3_from4(wide_load_rows(sources->blocks, JOINT_ROW(JointBlock, anchor_a))));
    batch->arm_b =
        wide_quat_rotate(b, wide3_from4(wide_load_rows(sources->blocks, JOINT_ROW(JointBlock, anchor_b))));
    batch->frame_a = wide_quat_mul(a, wide_load_rows(sources->blocks, JOINT_ROW(JointBlock, frame_a)));
    batch->frame_b = wide_quat_mul(b, wide_load_rows(sources->blocks, JOINT_ROW(JointBlock, frame_b)));
    batch->target = wide_load_rows(sources->blocks, JOINT_ROW(JointBlock, target));
}

void WIDE(joint_prepare)(Solver *solver, uint32_t index, Operation operation) {
    (void)operation;
    JointBatch *batch = solver_batch_data(solver, index);
    Sources sources = find_sources(solver, index);
    find_bodies(solver, index, batch->a, batch->b);
    prepare_frames(solver->rigid, batch, &sources);
    for (size_t i = 0, locked = sources.shape->locked; locked + i < sources.shape->count; i++)
        prepare_free_row(solver, &batch->rows[i], sources.rows, i * sizeof(FreeRow) / sizeof(float),
                         sources.shape->rows[locked + i].measure);

    WideMass mass_a = load_mass(solver, batch->a), mass_b = load_mass(solver, batch->b);
    Wide time = wide_splat(solver->substep_time);
    batch->mass_a = mass_a.linear;
    batch->mass_b = mass_b.linear;
    batch->impulse =
        wide3_scale(wide3_from4(wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, force))), time);
    batch->torque_a =
        wide3_scale(wide3_from4(wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, torque_a))), time);
    batch->torque_b =
        wide3_scale(wide3_from4(wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, torque_b))), time);
    batch->spin_a = wide_symmetric_apply(mass_a.angular, batch->torque_a);
    batch->spin_b = wide_symmetric_apply(mass_b.angular, batch->torque_b);
    batch->total_impulse = batch->total_torque = WIDE3_ZERO;
    Velocities a = load_velocities(batch->a), b = load_velocities(batch->b);
    a.motion = motion_sub(a.motion, joint_effect_on_a(batch));
    b.motion = motion_add(b.motion, joint_effect_on_b(batch));
    store_velocities(batch->a, a);
    store_velocities(batch->b, b);
}

// How much the block's impulse changes the velocity of its rigid rows: in metres and in radians a second.
typedef struct Strain {
    Wide linear, angular;
} Strain;

static Strain measure_strain(const JointBatch *batch, const JointShape *shape, const JointPose *pose,
                             const Row *rows, Wide size) {
    Motion a = joint_effect_on_a(batch), b = joint_effect_on_b(batch);
    a = (Motion){wide3_negate(a.linear), wide3_negate(a.angular)};
    Strain strain = {WIDE_ZERO, WIDE_ZERO};
    int first = joint_is_anchored(shape) ? 3 : 0;
    if (first) strain.linear = wide3_length(joint_anchor_velocity(pose, a, b));
    for (int i = first; i < shape->solved; i++) {
        Wide change = wide_abs(row_rate(&rows[i], a, b));
        bool angular = shape->rows[i].measure >= MEASURE_TURN;
        if (i >= shape->locked) {
            const FreeRowBatch *free = &batch->rows[i - shape->locked];
            Wide value = wide_fma(rows[i].turns, wide_splat(FULL_TURN), rows[i].value);
            WideMask holds = wide_equal(free->limit_compliance, WIDE_ZERO) &
                             (wide_less(value, free->lower) | wide_greater(value, free->upper));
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

void WIDE(joint_finish)(Solver *solver, uint32_t index, Operation operation) {
    (void)operation;
    const JointBatch *batch = solver_batch_data(solver, index);
    Sources sources = find_sources(solver, index);
    const JointShape *shape = sources.shape;
    JointBlock spare_block = {.size = 1};
    FreeRow spare_rows[BLOCK_ROWS];
    for (uint32_t lane = sources.count; lane < LANES; lane++) {
        sources.blocks[lane] = (float *)&spare_block;
        sources.rows[lane] = (float *)spare_rows;
    }
    JointPose pose = joint_pose(batch, load_velocities(batch->a), load_velocities(batch->b));
    Row rows[BLOCK_ROWS];
    WIDE(joint_measure)(batch, shape, &pose, shape->count, rows);
    Wide rate = wide_splat(1 / solver->substep_time), mean = wide_splat(1 / solver->rigid->step_time);
    for (size_t i = shape->locked; i < shape->count; i++) {
        const FreeRowBatch *free = &batch->rows[i - shape->locked];
        size_t offset = (i - shape->locked) * sizeof(FreeRow) / sizeof(float) + JOINT_ROW(FreeRow, force);
        wide_store_rows(sources.rows, offset,
                        (Wide4){free->impulse * rate, free->rate, rows[i].value, rows[i].turns});
    }
    Wide size = wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, anchor_a)).w,
         scale = rate * (solver->joint_softness.give / solver->joint_softness.bias);
    Strain strain = measure_strain(batch, shape, &pose, rows, size);
    Wide stretch = sustain_load(strain.linear * scale / size,
                                wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, force)).w);
    Wide bend =
        sustain_load(strain.angular * scale, wide_load_rows(sources.blocks, JOINT_ROW(JointBlock, torque_a)).w);
    wide_store_rows(sources.blocks, JOINT_ROW(JointBlock, force),
                    wide4_from3(wide3_scale(batch->impulse, rate), stretch));
    wide_store_rows(sources.blocks, JOINT_ROW(JointBlock, torque_a),
                    wide4_from3(wide3_scale(batch->torque_a, rate), bend));
    wide_store_rows(sources.blocks, JOINT_ROW(JointBlock, torque_b),
                    wide4_from3(wide3_scale(batch->torque_b, rate), WIDE_ZERO));
    wide_store_rows(sources.blocks, JOINT_ROW(JointBlock, mean_force),
                    wide4_from3(wide3_scale(batch->total_impulse, mean), WIDE_ZERO));
    wide_store_rows(sources.blocks, JOINT_ROW(JointBlock, mean_torque),
                    wide4_from3(wide3_scale(batch->total_torque, mean), WIDE_ZERO));
}
