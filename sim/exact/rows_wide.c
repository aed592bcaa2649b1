// Goes between the batches of joints and couplings, and the exact solver's lists of blocks and rows.
#include "sim/joints/sweep.h"

// A rod is steadied as if it were at least this share of its joint's size.
static const float SHORTEST_ROD = 0.01F;

static Terms locked_terms(float target) {
    return (Terms){target, 0, -INFINITY, INFINITY, -INFINITY, INFINITY, 0};
}

static void lock_row(ExactRow *row, float error) {
    row->velocity = locked_terms(0);
    row->position = locked_terms(-error);
}

// A batch's rows where its bodies are now.
typedef struct Measured {
    JointBatch *batch;
    const JointShape *shape;
    uint32_t count;
    Visit visit;
} Measured;

static void measure_batch(const Solver *solver, uint32_t index, Measured *out) {
    out->batch = solver_batch_data(solver, index);
    out->shape = batch_shape(solver, index);
    out->count = solver->batches.items[index].count;
    Visit *visit = &out->visit;
    read_bodies(solver, out->batch, visit, true, true);
    if (!joint_is_plain_ball(out->shape))
        WIDE(joint_measure)(out->batch, out->shape, &visit->pose, out->shape->solved, visit->rows);
    for (int axis = 0; joint_is_anchored(out->shape) && axis < 3; axis++)
        visit->rows[axis] = linear_row(
            &visit->pose, wide3_splat((Vec3){(float)(axis == 0), (float)(axis == 1), (float)(axis == 2)}));
}

WIDE_INLINE NodeVector lane_gradient(const Wide3 *linear, const Wide3 *angular, int lane) {
    return (NodeVector){{(double)linear->x[lane], (double)linear->y[lane], (double)linear->z[lane],
                         (double)angular->x[lane], (double)angular->y[lane], (double)angular->z[lane]}};
}

static void copy_gradients(const Row *row, uint32_t count, const ExactBlock *blocks, ExactRow *rows) {
    const Wide3 linear_a = wide3_negate(row->linear), angular_a = wide3_negate(row->angular_a);
    for (int lane = 0; lane < (int)count; lane++) {
        NodeVector *gradient = rows[blocks[lane].first_row].gradient;
        gradient[0] = lane_gradient(&linear_a, &angular_a, lane);
        gradient[1] = lane_gradient(&row->linear, &row->angular_b, lane);
    }
}

static Terms lane_terms(const FreeRowBatch *free, const FreeTerms *all, uint32_t lane) {
    return (Terms){
        -all->drive_bias[lane],
        all->drive_compliance[lane],
        all->min_impulse[lane],
        all->max_impulse[lane],
        free->lower[lane] > -JOINT_UNBOUNDED && all->least[lane] > -JOINT_UNBOUNDED ? all->least[lane]
                                                                                    : -INFINITY,
        free->upper[lane] < JOINT_UNBOUNDED && all->most[lane] < JOINT_UNBOUNDED ? all->most[lane] : INFINITY,
        all->limit_compliance[lane]};
}

static void copy_free_terms(const Measured *measured, int index, Timing timing, const ExactBlock *blocks,
                            ExactRow *rows) {
    const Visit *visit = &measured->visit;
    const FreeRowBatch *free = &measured->batch->rows[index - measured->shape->locked];
    Wide value = row_coordinate(&visit->rows[index], measured->shape->rows[index]),
         speed = row_rate(&visit->rows[index], visit->a.motion, visit->b.motion);
    FreeTerms moving = free_terms(measured->batch, free, timing, value, speed, speed, WIDE_ZERO);
    timing.pushing = true;
    FreeTerms mending = free_terms(measured->batch, free, timing, value, speed, speed, WIDE_ZERO);
    for (uint32_t lane = 0; lane < measured->count; lane++) {
        ExactRow *row = &rows[blocks[lane].first_row];
        row->velocity = lane_terms(free, &moving, lane);
        row->position = lane_terms(free, &mending, lane);
        if (free->limit_compliance[lane] > 0) continue;
        if (row->position.least > -INFINITY) row->position.least = free->lower[lane] - value[lane];
        if (row->position.most < INFINITY) row->position.most = free->upper[lane] - value[lane];
        if (free->lower[lane] == free->upper[lane]) lock_row(row, value[lane] - free->lower[lane]);
    }
}

static void copy_steadying(const Measured *measured, ExactBlock *blocks, ExactRow *rows) {
    const Row *rod = measured->visit.rows;
    Wide3 across = wide3_perpendicular(rod->linear);
    const Row sideways[2] = {ends_row(&measured->visit.pose, across),
                             ends_row(&measured->visit.pose, wide3_cross(rod->linear, across))};
    for (int i = 0; i < 2; i++) {
        copy_gradients(&sideways[i], measured->count, blocks, rows + 1 + i);
        for (uint32_t lane = 0; lane < measured->count; lane++) {
            ExactRow *row = &rows[blocks[lane].first_row + 1 + (uint32_t)i];
            lock_row(row, 0);
            row->velocity.drive_compliance = row->position.drive_compliance = INFINITY;
            row->unit = blocks[lane].size;
        }
    }
    for (uint32_t lane = 0; lane < measured->count; lane++)
        blocks[lane].length = float_max(rod->value[lane], SHORTEST_ROD * blocks[lane].size);
}

static void measure_joints(Solver *solver, uint32_t index, Timing timing, ExactBlock *blocks) {
    Measured measured;
    measure_batch(solver, index, &measured);
    const JointPose *pose = &measured.visit.pose;
    ExactRow *rows = solver->exact.rows.items;
    for (int i = 0; i < measured.shape->solved; i++) {
        const Row *row = &measured.visit.rows[i];
        copy_gradients(row, measured.count, blocks, rows + i);
        if (i >= measured.shape->locked) copy_free_terms(&measured, i, timing, blocks, rows + i);
        for (uint32_t lane = 0; lane < measured.count; lane++) {
            ExactRow *own = &rows[blocks[lane].first_row + (uint32_t)i];
            if (i < measured.shape->locked) lock_row(own, row->value[lane]);
            own->unit = measured.shape->rows[i].measure >= MEASURE_TURN ? 1 : blocks[lane].size;
        }
    }
    bool rod = joint_is_rod(measured.shape);
    Wide3 torque = wide3_add_cross(measured.batch->torque_b, measured.batch->impulse, pose->arm_b);
    if (rod) copy_steadying(&measured, blocks, rows);
    for (int lane = 0; lane < (int)measured.count; lane++) {
        blocks[lane].arms[0] = wide3_lane(rod ? pose->arm_a : wide3_add(pose->arm_a, pose->offset), lane);
        blocks[lane].last = (Screw){wide3_lane(measured.batch->impulse, lane), wide3_lane(torque, lane)};
        blocks[lane].arms[1] = wide3_lane(pose->arm_b, lane);
        blocks[lane].force_weakness = measured.batch->breakable ? measured.batch->force_weakness[lane] : 0;
        blocks[lane].torque_weakness = measured.batch->breakable ? measured.batch->torque_weakness[lane] : 0;
    }
}

static void measure_couplings(Solver *solver, uint32_t index, const ExactBlock *blocks) {
    CouplingBatch *batch = solver_batch_data(solver, index);
    WIDE(coupling_follow)(batch);
    for (int lane = 0; lane < (int)solver->batches.items[index].count; lane++) {
        ExactRow *row = &solver->exact.rows.items[blocks[lane].first_row];
        for (int side = 0; side < COUPLING_BODIES; side++)
            row->gradient[side] = lane_gradient(&batch->linear[side], &batch->angular[side], lane);
        lock_row(row, batch->error[lane]);
        row->unit = 1;
    }
}

static Timing timing_of(const Solver *solver, bool relaxing) {
    return (Timing){1 / solver->substep_time, 1, 0, 0, false, relaxing, !relaxing};
}

void WIDE(exact_measure)(Solver *solver, bool relaxing) {
    ExactBlock *blocks = solver->exact.blocks.items;
    for (uint32_t i = 0; i < solver->batches.count; i++) {
        const Batch *header = &solver->batches.items[i];
        if (header->kind == LINK_COUPLING) measure_couplings(solver, i, blocks);
        if (header->kind > LINK_COUPLING) measure_joints(solver, i, timing_of(solver, relaxing), blocks);
        if (header->kind >= LINK_COUPLING) blocks += header->count;
    }
}

static void hand_to_joints(Solver *solver, uint32_t index, bool relaxing, const ExactBlock *blocks) {
    Measured measured;
    measure_batch(solver, index, &measured);
    const JointShape *shape = measured.shape;
    Visit *visit = &measured.visit;
    for (int i = 0; i < shape->solved; i++) {
        Wide impulse = WIDE_ZERO, rate = WIDE_ZERO;
        for (uint32_t lane = 0; lane < measured.count; lane++) {
            const ExactRow *row = &solver->exact.rows.items[blocks[lane].first_row + (uint32_t)i];
            impulse[lane] = (float)(row->impulse + row->blow);
            rate[lane] = (float)row->rate;
        }
        visit->system.impulse[i] = impulse;
        if (i >= shape->locked) keep_free_row(measured.batch, i - shape->locked, impulse, rate, !relaxing);
    }
    Wrench wrench = sum_rows(&visit->system, &visit->pose, visit->rows,
                             (Counts){.locked = shape->locked, .solved = shape->solved});
    keep_wrench(measured.batch, &visit->inertias, wrench, solver->totalling);
}

void WIDE(exact_hand_over)(Solver *solver, bool relaxing) {
    const ExactBlock *blocks = solver->exact.blocks.items;
    for (uint32_t i = 0; i < solver->batches.count; i++) {
        const Batch *header = &solver->batches.items[i];
        if (header->kind > LINK_COUPLING) hand_to_joints(solver, i, relaxing, blocks);
        for (uint32_t lane = 0; header->kind == LINK_COUPLING && lane < header->count; lane++) {
            CouplingBatch *batch = solver_batch_data(solver, i);
            const ExactRow *row = &solver->exact.rows.items[blocks[lane].first_row];
            batch->impulse[lane] = (float)(row->impulse + row->blow);
            if (solver->totalling) batch->total[lane] += batch->impulse[lane];
        }
        if (header->kind >= LINK_COUPLING) blocks += header->count;
    }
}
