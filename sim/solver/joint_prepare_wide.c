// Loads eight joint blocks into a batch before the substeps, and writes them back after.
#include "sim/solver/joint_spring.h"
#include "sim/solver/joint_work.h"

// Radians in a substep: a slower swing has too small an error to need damping.
static const float UNDAMPED_PHASE = 0.1F;

static void find_blocks(const Solver *solver, uint32_t index) {
    const Batch *header = &solver->batches.items[index];
    const Constraint *joints = &solver->constraints.items[header->first];
    JointBatch *batch = solver_batch_data(solver, index);
    find_bodies(solver, index, batch->a, batch->b);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t own = lane < header->count ? lane : 0;
        TreeLink link = solver->links.items[header->first + own - solver->contact_count];
        bool flipped = link.child == joints[own].a;
        batch->child_bears[lane] = -(link.child_bears && own == lane);
        batch->parent_bears[lane] = -(link.parent_bears && own == lane);
        batch->parent_goes_on[lane] = -(link.parent_goes_on && own == lane);
        batch->blocks[lane] = (float *)&solver->problem->joints->blocks.items[joints[own].item];
        prefetch_bytes(batch->blocks[lane], offsetof(JointBlock, fixed_anchors));
        batch->flipped[lane] = -flipped;
        batch->child[lane] = flipped ? batch->a[lane] : batch->b[lane];
        batch->parent[lane] = flipped ? batch->b[lane] : batch->a[lane];
        batch->child_tree[lane] =
            (float *)&solver->tree_bodies.items[(SolverBody *)batch->child[lane] - solver->bodies.items];
        batch->parent_tree[lane] =
            (float *)&solver->tree_bodies.items[(SolverBody *)batch->parent[lane] - solver->bodies.items];
    }
}

// The world's side of a joint has its centre at the anchor, so that no long arm loses precision.
static void prepare_frames(const Solver *solver, JointBatch *batch, const JointShape *shape) {
    const Problem *problem = solver->problem;
    float *bodies[2][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const JointBlock *block = (const JointBlock *)batch->blocks[lane];
        Body *a = &problem->bodies[block->bodies[0]], *b = &problem->bodies[block->bodies[1]];
        bodies[0][lane] = (float *)a;
        bodies[1][lane] = (float *)b;
        const DVec3 *from = block->bodies[0] == problem->world_body ? &block->fixed_anchors[0] : &a->center,
                    *to = block->bodies[1] == problem->world_body ? &block->fixed_anchors[1] : &b->center;
        wide3_set_lane(&batch->centers, lane, dvec3_difference(*to, *from));
        if (shape->count == shape->locked) continue;
        batch->free_rows[lane] = (float *)&problem->joints->rows.items[block->first_row];
        prefetch_bytes(batch->free_rows[lane], (size_t)(shape->count - shape->locked) * sizeof(FreeRow));
    }
    Wide4 a = wide_load_rows(bodies[0], BODY_ROW(orientation)),
          b = wide_load_rows(bodies[1], BODY_ROW(orientation));
    Wide4 anchor = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_a));
    batch->size = anchor.w;
    batch->start_arm_a = wide_quat_rotate(a, wide3_from4(anchor));
    batch->start_arm_b =
        wide_quat_rotate(b, wide3_from4(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_b))));
    batch->span =
        wide3_length(batch->centers) + wide3_length(batch->start_arm_a) + wide3_length(batch->start_arm_b);
    batch->mass_a = load_mass(solver, batch->a);
    batch->mass_b = load_mass(solver, batch->b);
    if (joint_is_plain_ball(shape)) return;
    batch->frames.frame_a = wide_quat_mul(a, wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, frame_a)));
    batch->frames.frame_b = wide_quat_mul(b, wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, frame_b)));
    batch->frames.target = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, target));
}

static void prepare_laws(RowBatch *row, float *const rows[LANES], size_t offset) {
    Wide4 limit = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, lower)),
          springs = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, limit_spring)),
          drive = wide_load_rows(rows, offset + JOINT_ROW(FreeRow, velocity));
    row->lower = limit.x;
    row->upper = limit.y;
    row->restitution = limit.z;
    row->bounce_speed = limit.w;
    row->limit_stiffness = springs.x;
    row->limit_damping = springs.y;
    row->drive_stiffness = springs.z;
    row->drive_damping = springs.w;
    row->velocity = drive.x;
    row->position = drive.y;
    row->min_force = drive.z;
    row->max_force = drive.w;
    row->limited = wide_any(wide_greater(limit.x, wide_splat(-JOINT_UNBOUNDED)) |
                            wide_less(limit.y, wide_splat(JOINT_UNBOUNDED)));
    WideMask driven = ~(wide_equal(drive.z, WIDE_ZERO) & wide_equal(drive.w, WIDE_ZERO)),
             sprung = wide_greater(springs.x + springs.y + springs.z + springs.w, WIDE_ZERO);
    row->driven = wide_any(driven);
    row->sprung = wide_any(sprung);
    row->works = driven | sprung;
    row->pressed = (WideMask){0};
}

static void prepare_passive(const Problem *problem, const JointBatch *batch, RowBatch *row, int free_row) {
    row->passive = row->tabled = false;
    row->drive_total = row->law.bend = WIDE_ZERO;
    for (int lane = 0; lane < LANES; lane++) {
        row->passive |= ((const JointBlock *)batch->blocks[lane])->passive;
        row->works[lane] |= -((const JointBlock *)batch->blocks[lane])->passive;
        row->tabled |= ((const JointBlock *)batch->blocks[lane])->tabled;
    }
    if (!row->passive) return;
    Wide4 passive = wide_load_rows(batch->free_rows, (size_t)free_row * sizeof(FreeRow) / sizeof(float) +
                                                         JOINT_ROW(FreeRow, friction));
    row->friction = passive.x;
    row->damping = passive.y;
    row->armature = passive.z;
    row->effort = passive.w;
    row->lead = WIDE_ZERO;
    for (int lane = 0; lane < LANES; lane++)
        if (((const FreeRow *)batch->free_rows[lane])[free_row].rate_is_stale)
            row->rate[lane] = joints_axis_rate(problem->joints, problem->bodies,
                                               (const JointBlock *)batch->blocks[lane], AXIS_X);
}

WIDE_INLINE size_t free_row_offset(const JointShape *shape, int row) {
    return (size_t)(row - shape->locked) * sizeof(FreeRow) / sizeof(float);
}

// See RowSettings. The middle is that of its limits, or else where its drive would have it.
WIDE_INLINE Wide3 twist_settings(const RowBatch *row) {
    WideMask narrow = wide_less(row->upper - row->lower, wide_splat(FULL_TURN));
    return (Wide3){wide_select(narrow, 0.5F * (row->lower + row->upper),
                               wide_clamp(row->position, row->lower, row->upper)),
                   wide_keep(narrow | wide_greater(row->drive_stiffness, WIDE_ZERO), wide_splat(1)), WIDE_ZERO};
}

static void prepare_free_rows(const Solver *solver, JointBatch *batch, const JointShape *shape) {
    for (int i = shape->locked; i < shape->count; i++) {
        size_t offset = free_row_offset(shape, i);
        Measure measure = shape->rows[i].measure;
        Wide4 state = wide_load_rows(batch->free_rows, offset + JOINT_ROW(FreeRow, response));
        RowSettings *settings = &batch->frames.settings[i];
        settings->start =
            measure == MEASURE_CUSTOM ? state.w : wide_fma(state.w, wide_splat(FULL_TURN), state.z);
        if (i < shape->solved) {
            batch->rows[i].response = state.x;
            batch->rows[i].rate = state.y;
            prepare_laws(&batch->rows[i], batch->free_rows, offset);
            prepare_passive(solver->problem, batch, &batch->rows[i], i - shape->locked);
        }
        if (measure == MEASURE_TWIST)
            settings->vectors[0] = i < shape->solved ? twist_settings(&batch->rows[i]) : WIDE3_ZERO;
        if (measure != MEASURE_CUSTOM && measure != MEASURE_CONE) continue;
        for (size_t k = 0; k < 2; k++)
            settings->vectors[k] =
                wide3_from4(wide_load_rows(batch->free_rows, offset + JOINT_ROW(FreeRow, settings) + 4 * k));
        if (measure == MEASURE_CONE)
            settings->vectors[0] =
                (Wide3){1.0F / settings->vectors[0].x, 1.0F / settings->vectors[0].y, WIDE_ZERO};
    }
}

// Measures the first `count` rows where the bodies are now, and keeps the solved ones.
static void measure_block(JointBatch *batch, const JointShape *shape, int count, Row rows[BLOCK_ROWS]) {
    JointPose pose = joint_pose(batch, load_velocities(batch->a), load_velocities(batch->b));
    if (count > counts_of(shape).first) WIDE(joint_measure)(&batch->frames, shape, &pose, count, rows);
    keep_pose(batch, &pose, rows, counts_of(shape));
}

// The inverse inertias about the two axes across an arm, summed.
static Wide across_arm(const WideSymmetric *inverse, Wide3 arm, Wide *along) {
    *along = wide3_dot(wide_symmetric_apply(*inverse, arm), arm) * wide_inverse_or_zero(wide3_dot(arm, arm));
    return wide_max(inverse->xx + inverse->yy + inverse->zz - *along, WIDE_ZERO);
}

// For damp_swing. The body that swings faster counts.
static void prepare_drag(const Solver *solver, JointBatch *batch) {
    Wide along, first = across_arm(&batch->mass_a.angular, batch->arm_a, &along),
                second = across_arm(&batch->mass_b.angular, batch->arm_b, &along);
    Wide arm_a = wide3_length(batch->arm_a), arm_b = wide3_length(batch->arm_b);
    Wide impulse =
        wide3_length((Wide3){batch->rows[0].impulse, batch->rows[1].impulse, batch->rows[2].impulse});
    float time = solver->substep_time;
    Wide phase = wide_min(wide_max(first * arm_a, second * arm_b) * impulse * (2 * time),
                          wide_splat(TUNE_SWING_PHASE * TUNE_SWING_PHASE));
    phase = wide_max(phase - UNDAMPED_PHASE * UNDAMPED_PHASE, WIDE_ZERO);
    batch->drags = wide_any(wide_greater(phase, WIDE_ZERO));
    batch->drag_rate = wide_select(wide_greater(first * arm_a, second * arm_b), arm_a, arm_b) * phase *
                       (TUNE_SWING_DAMPING * time);
    const WideSymmetric *a = &batch->mass_a.angular, *b = &batch->mass_b.angular;
    batch->most_drag = 0.25F * wide_inverse_or_zero(a->xx + a->yy + a->zz + b->xx + b->yy + b->zz);
    batch->drag = WIDE3_ZERO;
    batch->steadied = false;
}

// A block that has been moved, could not be closed or is a spring no longer has all its error left to the push:
// its rows would fling the bodies, or fight the joints that it contradicts.
static void start_warm(Solver *solver, uint32_t index, const JointShape *shape) {
    JointBatch *batch = solver_batch_data(solver, index);
    Row rows[BLOCK_ROWS];
    measure_block(batch, shape, shape->solved, rows);
    WideMask used = used_lanes(solver, index);
    WideMask astray =
        used & wide_greater(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, impulse)).w, WIDE_ZERO);
    batch->start_error = block_error(batch, shape, shape->solved);
    if (!batch_is_spring(solver, index)) {
        astray |= used & wide_greater(wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, pull)).x, WIDE_ZERO);
        if (solver->effort.pushes_gaps) astray = used;
    }
    astray &= wide_greater(batch->start_error, WIDE_ZERO);
    batch->astray = astray;
    if (wide_any(astray)) raise_flag(&solver->overlapping);
    Wide share = batch_is_spring(solver, index) ? wide_keep(used, spring_hide_gap(solver, batch))
                                                : wide_keep(astray, wide_splat(1));
    WideMask has_excess = wide_greater(share, WIDE_ZERO);
    for (int first = 0; first < shape->solved; first += 4) {
        Wide4 row = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, forces) + (size_t)first);
        const Wide forces[] = {row.x, row.y, row.z, row.w};
        for (int i = first; i < first + 4 && i < shape->solved; i++) {
            RowBatch *own = &batch->rows[i];
            own->impulse = wide_keep(used, forces[i - first] * (solver->substep_time / 2));
            own->excess =
                wide_any(has_excess) ? wide_keep(has_excess, share * row_error(batch, shape, i)) : WIDE_ZERO;
            if (i >= shape->locked && own->tabled && solver->effort.bounces)
                follow_tables(solver, batch, own, i - shape->locked);
            if (i >= shape->locked && !wide_all(wide_greater(own->response, WIDE_ZERO)))
                own->response = wide_select(wide_greater(own->response, WIDE_ZERO), own->response,
                                            own_response(batch, &rows[i]));
        }
    }
    batch->preloading =
        batch_is_spring(solver, index)
            ? wide_keep(used & ~astray, wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, pull)).z)
            : WIDE_ZERO;
    if (wide_any(wide_greater(batch->preloading, WIDE_ZERO))) spring_preload(solver, batch, shape, rows);
    if (joint_is_anchored(shape)) meet_at_parent(batch);
    if (joint_can_swing(shape)) prepare_drag(solver, batch);
    batch->total_impulse = batch->total_moment = WIDE3_ZERO;
    batch->work = batch->impulse_size = batch->moment_size = WIDE_ZERO;
    batch->stored = stored_energy(batch, shape);
    batch->broken = (WideMask){0};
    batch->rough = batch_is_compliant(solver, index) ? used : working_rows(batch, shape);
    batch->against = speed_against(solver, index, shape);
    apply_impulses(batch, counts_of(shape), NO_EFFECT);
}

// The impulses are those of half a substep, like the first stage's.
void WIDE(joint_prepare)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    const JointShape *shape = batch_shape(solver, run.begin);
    for (uint32_t i = run.begin; i < run.end; i++) find_blocks(solver, i);
    for (uint32_t i = run.begin; i < run.end; i++) prepare_frames(solver, solver_batch_data(solver, i), shape);
    for (uint32_t i = run.begin; i < run.end; i++)
        prepare_free_rows(solver, solver_batch_data(solver, i), shape);
    for (uint32_t i = run.begin; i < run.end; i++) {
        solver_prefetch_items(solver, i + (run.end - run.begin));
        start_warm(solver, i, shape);
    }
}

// A force at an arm swings a body like a stiff spring (geometric stiffness: Andrews, Teichmann and Kry, 2017).
// Returns the square of that frequency: the part along the arm turns it across, and the rest couples the two.
static Wide swing_stiffness(const WideSymmetric *inverse, Wide3 arm, Wide3 force, Wide moment) {
    Wide along, across = across_arm(inverse, arm, &along);
    return wide_fma(wide_abs(wide3_dot(force, arm)), across,
                    (wide3_length(wide3_cross(force, arm)) + moment) * 0.5F * wide_sqrt(across * along));
}

static bool turns_as_one(const JointShape *shape) {
    int count = 0;
    for (int i = 0; i < shape->locked; i++) count += row_is_angular(shape->rows[i]);
    return count == 3;
}

// The lanes in which rounding has left a limit or a drive with no response.
static WideMask lost_rows(const JointBatch *batch, const JointShape *shape) {
    WideMask lost = {0};
    for (int i = shape->locked; i < shape->solved; i++) {
        const RowBatch *row = &batch->rows[i];
        WideMask acts = wide_less(row->min_force, row->max_force) |
                        wide_greater(wide_abs(row_error(batch, shape, i)), WIDE_ZERO);
        lost |= acts & wide_equal(row->response, WIDE_ZERO) &
                wide_greater(own_response(batch, &row->row), WIDE_ZERO);
    }
    return lost & ~batch->broken;
}

// The substeps a second that the block's mean force asks for, and those of its springs that are swinging.
// Raises `fastest` to the highest frequency of any spring.
static Wide needed_rate(const Solver *solver, const JointBatch *batch, const JointShape *shape, Wide *fastest) {
    Wide3 force = wide3_scale(batch->total_impulse, wide_splat(1 / solver->effort.time));
    Wide moment = wide3_length(batch->total_moment) / solver->effort.time;
    bool rod = joint_is_rod(shape);
    Wide first = swing_stiffness(&batch->mass_a.angular,
                                 rod ? batch->arm_a : wide3_add(batch->arm_a, batch->offset), force, moment),
         second = swing_stiffness(&batch->mass_b.angular, batch->arm_b, force, moment);
    Wide squared = turns_as_one(shape) ? wide_min(first, second) : wide_max(first, second);
    if (rod) {
        Wide3 inverse = wide3_add(batch->mass_a.linear, batch->mass_b.linear);
        squared += 2.0F * wide3_length(force) * wide_max(wide_max(inverse.x, inverse.y), inverse.z) /
                   wide_max(batch->rows[0].row.value, 0.01F * batch->size);
    }
    // A jerk asks for more the shorter its stride is, and is over before it can do harm.
    Wide rate =
        wide_min(wide_sqrt(squared) / TUNE_SWING_PHASE,
                 wide_splat(TUNE_HIGHEST_SPRING_RATE / tune_safe_coarseness(solver->problem->settings)));
    float tolerance = solver->problem->settings->tolerance;
    for (int i = shape->locked; i < shape->solved; i++) {
        const RowBatch *row = &batch->rows[i];
        if (!row->sprung) continue;
        Wide value = row_coordinate(&row->row, shape->rows[i]),
             travel = value - batch->frames.settings[i].start;
        Wide stiffness = row->drive_stiffness + wide_keep(row->pressed, row->limit_stiffness);
        Wide swing =
            wide_max(wide_abs(row->rate) * wide_inverse_or_zero(wide_sqrt(stiffness * row_mobility(row))),
                     wide_abs(travel));
        swing = wide_max(swing, wide_sqrt(batch->work * wide_inverse_or_zero(stiffness)));
        WideMask swings = wide_greater(swing, TUNE_AT_REST * tolerance * row_unit(batch, shape->rows[i]));
        Wide damping = row->drive_damping + wide_keep(row->pressed, row->limit_damping);
        if (row->passive) damping += row->damping;
        rate =
            wide_max(rate, wide_keep(swings, rate_for_spring(solver, stiffness, damping, row_mobility(row))));
        *fastest = wide_max(*fastest, wide_sqrt(stiffness * row_mobility(row)));
    }
    return rate;
}

// Closes the sums, measures the first rows and notes how their errors have grown. That comes before a push is
// added, whose errors are not the substeps' doing.
static void end_substeps(const Solver *solver, JointBatch *batch, const JointShape *shape, int count,
                         Row rows[BLOCK_ROWS]) {
    add_to_totals(batch, sum_rows(batch, counts_of(shape)));
    add_to_drive_totals(batch, counts_of(shape), true);
    measure_block(batch, shape, count, rows);
    bound_work(solver, batch, shape);
    batch->growth = wide_keep(~batch->broken, block_error(batch, shape, shape->solved)) - batch->start_error;
    batch->locked_growth =
        wide_keep(~batch->broken, block_error(batch, shape, shape->locked)) - batch->start_error;
}

static void measure_growth(Solver *solver, uint32_t index) {
    const JointShape *shape = batch_shape(solver, index);
    Row rows[BLOCK_ROWS];
    end_substeps(solver, solver_batch_data(solver, index), shape, shape->solved, rows);
}

static void measure_batch(Solver *solver, uint32_t index) {
    JointBatch *batch = solver_batch_data(solver, index);
    const JointShape *shape = batch_shape(solver, index);
    Row rows[BLOCK_ROWS];
    if (solver->overlapping)
        measure_block(batch, shape, shape->count, rows);
    else
        end_substeps(solver, batch, shape, shape->count, rows);
    Wide fastest = WIDE_ZERO, rate = needed_rate(solver, batch, shape, &fastest);
    batch->error = wide_keep(~batch->broken, block_error(batch, shape, shape->solved));
    BatchOutcome outcome = {.error = batch->error,
                            .rate = wide_keep(~batch->broken, rate),
                            .pushed_error =
                                wide_keep(~batch->broken, block_error(batch, shape, shape->locked)) -
                                batch->start_error - wide_max(batch->locked_growth, WIDE_ZERO),
                            .work = batch->most_work,
                            .rough = batch->rough | batch->broken |
                                     wide_greater(fastest, wide_splat(fastest_undamped_spring(solver))),
                            .overstated = batch->overstated,
                            .sprung = wide_max(batch->stored, WIDE_ZERO),
                            .against = batch->against,
                            .rounded = lost_rows(batch, shape),
                            .driven = driven_lanes(solver, index)};
    // A spring that closes a loop gives back what it took, and so does a stop after an overshoot.
    outcome.work += wide_keep(batch->rough, closing_work(solver, batch));
    if (solver->batches.items[index].closes_loops) {
        outcome.new_error = outcome.growth = batch->growth;
        outcome.swept_frequency = wide_keep(~batch->broken, fastest);
    } else {
        outcome.limit_error = batch->growth;
        outcome.tree_error = batch->locked_growth;
    }
    WIDE(solver_add_outcome)(solver, index, &outcome);
    // From here on, the settings hold what is to be written back of each free row.
    Motion a = load_velocities(batch->a).motion, b = load_velocities(batch->b).motion;
    for (int i = shape->locked; i < shape->count; i++)
        batch->frames.settings[i].vectors[0] = (Wide3){row_rate(&rows[i], a, b), rows[i].value, rows[i].turns};
}

// The largest share of its size by which the force on a rigid row accelerates it.
static Wide measure_load(const Solver *solver, const JointBatch *batch, const JointShape *shape) {
    RowCounts counts = counts_of(shape);
    JointEffect effect = effect_of(batch, sum_rows(batch, counts));
    Motion a = motion_sub(MOTION_ZERO, effect.a);
    Wide load = WIDE_ZERO;
    if (counts.anchored)
        load = wide3_length(wide3_add_cross(
                   wide3_add_cross(wide3_sub(effect.b.linear, a.linear), effect.b.angular, batch->arm_b),
                   batch->arm_a, a.angular)) /
               batch->size;
    for (int i = counts.first; i < counts.solved; i++) {
        Wide own = wide_abs(free_rate(batch, counts, i, a, effect.b)) / row_unit(batch, shape->rows[i]);
        if (i >= counts.locked)
            own = wide_keep(limit_is_hard(&batch->rows[i]) &
                                wide_greater(wide_abs(row_error(batch, shape, i)), WIDE_ZERO),
                            own);
        load = wide_max(load, own);
    }
    return load * (2 / solver->substep_time);
}

static void keep_batch(Solver *solver, uint32_t index) {
    JointBatch *batch = solver_batch_data(solver, index);
    const JointShape *shape = batch_shape(solver, index);
    Wide load = WIDE_ZERO;
    if (solver->batches.items[index].closes_loops) {
        Wide measured = measure_load(solver, batch, shape);
        load = lasting_load(solver, measured, given_loads(solver, index));
        if (solver->effort.direct_joints) load = wide_max(load, measured);
    }
    Wide4 anchor = wide_load_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_b));
    Wide4 spring =
        batch_is_spring(solver, index)
            ? spring_state(solver, batch)
            : (Wide4){.z = wide_splat(
                          solver->effort.direct_joints && !solver->effort.direct_troubled ? WAS_RIGID : 0)};
    JointBlock spare_block;
    FreeRow spare_rows[BLOCK_ROWS];
    for (int lane = 0; lane < LANES; lane++) {
        if (is_kept(solver, index, lane)) continue;
        batch->blocks[lane] = (float *)&spare_block;
        batch->free_rows[lane] = (float *)spare_rows;
    }
    for (int first = 0; first < shape->solved; first += 4) {
        Wide forces[4] = {0};
        for (int i = first; i < first + 4 && i < shape->solved; i++)
            forces[i - first] = batch->rows[i].impulse * (2 / solver->substep_time);
        wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, forces) + (size_t)first,
                        (Wide4){forces[0], forces[1], forces[2], forces[3]});
    }
    for (int lane = 0; lane < LANES && wide_any(wide_greater(batch->preloading, WIDE_ZERO)); lane++)
        for (int i = 0; i < shape->solved; i++)
            ((JointBlock *)batch->blocks[lane])->preloads[i] = batch->rows[i].preload[lane];
    for (int i = shape->locked; i < shape->count; i++) {
        Wide3 state = batch->frames.settings[i].vectors[0];
        wide_store_rows(
            batch->free_rows, free_row_offset(shape, i) + JOINT_ROW(FreeRow, response),
            (Wide4){i < shape->solved ? batch->rows[i].response : WIDE_ZERO, state.x, state.y, state.z});
        if (i >= shape->solved || !(batch->rows[i].driven || batch->rows[i].passive)) continue;
        for (int lane = 0; lane < LANES; lane++) {
            FreeRow *row = (FreeRow *)batch->free_rows[lane] + (i - shape->locked);
            row->drive_impulse = batch->rows[i].drive_total[lane];
            row->rate_is_stale = false;
        }
    }
    float tolerance = solver->problem->settings->tolerance;
    // Joints that repeat each other fight over far less than a tree drifts by. A spring closes its own gap, and
    // sweeps could not push a loop that is taut or bears a load.
    float drift = batch_is_spring(solver, index) ? TUNE_BURIED
                  : batch_is_compliant(solver, index)
                      ? 1
                      : TUNE_JOINT_DRIFT * (solver->effort.direct_joints ? 0.04F : 1);
    Wide allowed =
        wide_max(wide_splat(drift * tolerance), (2 * JOINT_ROUNDING) * (1.0F + batch->span / batch->size));
    // Stops do not fight, and a push would set taut ropes shaking.
    WideMask astray =
        wide_greater(wide_keep(~batch->broken, block_error(batch, shape, shape->locked)), allowed) |
        wide_greater(batch->error, wide_max(allowed, wide_splat(TUNE_PLANNED_STRAIN * tolerance)));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, pull), spring);
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, impulse_size),
                    (Wide4){.x = batch->impulse_size, .y = batch->moment_size});
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, anchor_b), wide4_from3(wide3_from4(anchor), load));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, impulse),
                    wide4_from3(batch->total_impulse, wide_keep(astray, wide_splat(1))));
    wide_store_rows(batch->blocks, JOINT_ROW(JointBlock, moment),
                    wide4_from3(batch->total_moment, wide_keep(batch->broken, wide_splat(1))));
}

void WIDE(joint_finish)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++) {
        if (solver_outgrows_cache(solver) && operation == OPERATION_KEEP)
            solver_prefetch_items(solver, index + 2);
        (operation == OPERATION_MEASURE_GROWTH ? measure_growth
         : operation == OPERATION_MEASURE      ? measure_batch
                                               : keep_batch)(solver, index);
    }
}
