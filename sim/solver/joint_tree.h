// Solves trees of joints exactly, eight blocks at a time, in one sweep up and one back down.
//
// Each body has a mobility W: how its velocities answer an impulse, with all that is below it in its tree.
// On the way up, a block between a parent and a child has the response K = J_p W_p J_p' + J_c W_c J_c'. It
// solves its rows, and leaves the parent with W_p - W_p J_p' K^-1 J_p W_p, as a Kalman filter would. On the way
// down, it adds its answer to the impulse P that the parent has taken since, K^-1 J_p W_p P, and moves the
// child. That is Featherstone's articulated-body algorithm (1983) with inverse inertias.
//
// Limits and drives keep on the way down the piece of their law that they had on the way up. What that leaves
// unmet is the residual. A block that closes a loop moves both its bodies at once, as in any sweep.
#pragma once

#include "sim/solver/joint_answer.h"

// A pivot under this share of its row's own response is rounding: the row repeats earlier ones.
static const float SMALLEST_PIVOT = 2e-6F;
enum { FREE_ROW_ROUNDS = 3 };

// v = linear f + cross t, and w = cross' f + angular t
typedef struct WideMobility {
    WideSymmetric angular, linear;
    WideMat3 cross;
} WideMobility;

WIDE_INLINE WideMobility load_mobility(float *const trees[LANES]) {
    float *const rows[LANES] = HELD_ROWS(trees);
    Wide4 a = wide_load_rows(rows, 0), b = wide_load_rows(rows, 4), c = wide_load_rows(rows, 8),
          d = wide_load_rows(rows, 12), e = wide_load_rows(rows, 16), f = wide_load_rows(rows, 20);
    return (WideMobility){{a.x, a.y, a.z, a.w, b.x, b.y},
                          {c.x, c.y, c.z, c.w, d.x, d.y},
                          {{d.z, d.w, e.x}, {e.y, e.z, e.w}, {f.x, f.y, f.z}}};
}

WIDE_INLINE WideMobility select_mobility(WideMask mask, const WideMobility *yes, const WideMobility *no) {
    return (WideMobility){wide_symmetric_select(mask, yes->angular, no->angular),
                          wide_symmetric_select(mask, yes->linear, no->linear),
                          {wide3_select(mask, yes->cross.x, no->cross.x),
                           wide3_select(mask, yes->cross.y, no->cross.y),
                           wide3_select(mask, yes->cross.z, no->cross.z)}};
}

// That of the child or the parent: as it was left in the lanes that bear others, and else the body's own.
WIDE_INLINE WideMobility find_mobility(const JointBatch *batch, bool child, WideMask bears) {
    float *const *trees = child ? batch->child_tree : batch->parent_tree;
    if (wide_all(bears)) return load_mobility(trees);
    WideMask is_a = child ? batch->flipped : ~batch->flipped;
    Wide3 linear = wide3_select(is_a, batch->mass_a.linear, batch->mass_b.linear);
    WideMobility own = {wide_symmetric_select(is_a, batch->mass_a.angular, batch->mass_b.angular),
                        {linear.x, linear.y, linear.z, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO},
                        {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO}};
    if (!wide_any(bears)) return own;
    WideMobility left = load_mobility(trees);
    return select_mobility(bears, &left, &own);
}

WIDE_INLINE void store_mobility(float *const trees[LANES], const WideMobility *m) {
    float *const rows[LANES] = HELD_ROWS(trees);
    wide_store_rows(rows, 0, (Wide4){m->angular.xx, m->angular.yy, m->angular.zz, m->angular.xy});
    wide_store_rows(rows, 4, (Wide4){m->angular.xz, m->angular.yz, WIDE_ZERO, WIDE_ZERO});
    wide_store_rows(rows, 8, (Wide4){m->linear.xx, m->linear.yy, m->linear.zz, m->linear.xy});
    wide_store_rows(rows, 12, (Wide4){m->linear.xz, m->linear.yz, m->cross.x.x, m->cross.x.y});
    wide_store_rows(rows, 16, (Wide4){m->cross.x.z, m->cross.y.x, m->cross.y.y, m->cross.y.z});
    wide_store_rows(rows, 20, wide4_from3(m->cross.z, WIDE_ZERO));
}

enum { TREE_IMPULSE_ROW = offsetof(TreeBody, impulse) / sizeof(float) };

WIDE_INLINE Motion load_tree_impulse(float *const trees[LANES], WideMask lanes) {
    Wide4 first = wide_load_rows(trees, TREE_IMPULSE_ROW), second = wide_load_rows(trees, TREE_IMPULSE_ROW + 4);
    return (Motion){wide3_keep(lanes, wide3_from4(first)),
                    wide3_keep(lanes, (Wide3){first.w, second.x, second.y})};
}

WIDE_INLINE void store_tree_impulse(float *const trees[LANES], Motion impulse) {
    wide_store_rows(trees, TREE_IMPULSE_ROW, wide4_from3(impulse.linear, impulse.angular.x));
    wide_store_rows(trees, TREE_IMPULSE_ROW + 4,
                    (Wide4){impulse.angular.y, impulse.angular.z, WIDE_ZERO, WIDE_ZERO});
}

WIDE_INLINE Wide3 symmetric_column(const WideSymmetric *m, int axis) {
    return axis == 0   ? (Wide3){m->xx, m->xy, m->xz}
           : axis == 1 ? (Wide3){m->xy, m->yy, m->yz}
                       : (Wide3){m->xz, m->yz, m->zz};
}

// The answer to a unit force, or to a unit torque, along a world axis.
WIDE_INLINE Motion force_column(const WideMobility *m, int axis) {
    return (Motion){symmetric_column(&m->linear, axis),
                    {component(m->cross.x, axis), component(m->cross.y, axis), component(m->cross.z, axis)}};
}

WIDE_INLINE Motion torque_column(const WideMobility *m, int axis) {
    return (Motion){axis == 0   ? m->cross.x
                    : axis == 1 ? m->cross.y
                                : m->cross.z,
                    symmetric_column(&m->angular, axis)};
}

// A block as one of its two bodies has it. Its rows' rates are those of the child less those of the parent, and
// the opposite in a flipped lane.
typedef struct BlockSide {
    Wide3 arm;
    WideMask is_a;
} BlockSide;

WIDE_INLINE BlockSide side_of(const JointBatch *batch, WideMask is_a) {
    return (BlockSide){wide3_select(is_a, batch->arm_a, batch->arm_b), is_a};
}

WIDE_INLINE Wide3 side_lever(const Row *row, BlockSide side, RowCounts counts) {
    return counts.anchored ? row->angular_b : wide3_select(side.is_a, row->angular_a, row->angular_b);
}

// W J', for one row.
WIDE_INLINE Motion respond(const JointBatch *batch, const WideMobility *m, BlockSide side, RowCounts counts,
                           int index) {
    if (index < counts.first) {
        int next = (index + 1) % 3, last = (index + 2) % 3;
        return motion_add_scaled(
            motion_add_scaled(force_column(m, index), torque_column(m, next), component(side.arm, last)),
            torque_column(m, last), -component(side.arm, next));
    }
    const Row *row = &batch->rows[index].row;
    Wide3 lever = side_lever(row, side, counts);
    Motion sum = motion_add_scaled(
        motion_add_scaled(motion_scale(torque_column(m, 0), lever.x), torque_column(m, 1), lever.y),
        torque_column(m, 2), lever.z);
    if (counts.anchored) return sum;
    sum = motion_add_scaled(motion_add_scaled(sum, force_column(m, 0), row->linear.x), force_column(m, 1),
                            row->linear.y);
    return motion_add_scaled(sum, force_column(m, 2), row->linear.z);
}

// J v, for one row.
WIDE_INLINE Wide side_rate(const JointBatch *batch, BlockSide side, RowCounts counts, int index,
                           Motion motion) {
    if (index < counts.first) return component(wide3_add_cross(motion.linear, motion.angular, side.arm), index);
    const Row *row = &batch->rows[index].row;
    Wide rate = wide3_dot(side_lever(row, side, counts), motion.angular);
    return counts.anchored ? rate : wide_add(rate, wide3_dot(row->linear, motion.linear));
}

// J' p
WIDE_INLINE Motion side_impulse(const JointBatch *batch, BlockSide side, RowCounts counts,
                                const Wide *impulses) {
    Motion sum = MOTION_ZERO;
    if (counts.anchored) {
        sum.linear = (Wide3){impulses[0], impulses[1], impulses[2]};
        sum.angular = wide3_cross(side.arm, sum.linear);
    }
    UNROLLED
    for (int i = counts.first; i < counts.solved; i++) {
        const Row *row = &batch->rows[i].row;
        if (!counts.anchored) sum.linear = wide3_add_scaled(sum.linear, row->linear, impulses[i]);
        sum.angular = wide3_add_scaled(sum.angular, side_lever(row, side, counts), impulses[i]);
    }
    return sum;
}

typedef struct BlockSystem {
    Wide response[BLOCK_ROWS][BLOCK_ROWS]; // [i][k], k <= i
    Wide wanted[BLOCK_ROWS]; // a locked row's change of rate; a free row's rate once they have theirs
    Wide change[BLOCK_ROWS]; // of the impulses
    Wide own[BLOCK_ROWS];    // the diagonal, before any elimination
} BlockSystem;

// Adds one body's part to the system: the child's first.
WIDE_INLINE void add_side(BlockSystem *system, JointBatch *batch, RowCounts counts, bool child,
                          const WideMobility *mobility, Motion velocity) {
    BlockSide side = side_of(batch, child ? batch->flipped : ~batch->flipped);
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        Motion response = respond(batch, mobility, side, counts, i);
        *(child ? &batch->rows[i].child_response : &batch->rows[i].parent_response) = response;
        UNROLLED
        for (int k = 0; k <= i; k++) {
            Wide entry = side_rate(batch, side, counts, k, response);
            system->response[i][k] = child ? entry : wide_add(system->response[i][k], entry);
        }
        Wide rate = wide_negate_where(side.is_a, side_rate(batch, side, counts, i, velocity));
        system->wanted[i] = child ? rate : wide_add(system->wanted[i], rate);
    }
}

// One step of an LDL' factoring: takes row k out of the later ones.
WIDE_INLINE void eliminate_row(BlockSystem *system, JointBatch *batch, RowCounts counts, int k,
                               WideMask holds) {
    holds &= wide_greater(system->response[k][k], wide_max(SMALLEST_PIVOT * system->own[k], WIDE_ZERO));
    Wide pivot = batch->rows[k].pivot = wide_keep(holds, 1.0F / system->response[k][k]);
    UNROLLED
    for (int i = k + 1; i < counts.solved; i++) {
        Wide factor = batch->rows[i].factor[k] = system->response[i][k] * pivot;
        UNROLLED
        for (int j = k + 1; j <= i; j++)
            system->response[i][j] = wide_fnma(factor, system->response[j][k], system->response[i][j]);
        system->wanted[i] = wide_fma(k < counts.locked && i >= counts.locked ? factor : -factor,
                                     system->wanted[k], system->wanted[i]);
    }
}

// A free row's rate without its own impulse, for the changes so far in the other free rows.
WIDE_INLINE Wide rate_without(const BlockSystem *system, const JointBatch *batch, RowCounts counts, int row) {
    Wide speed = wide_fnma(system->response[row][row], batch->rows[row].impulse, system->wanted[row]);
    UNROLLED
    for (int k = counts.locked; k < counts.solved; k++)
        if (k != row)
            speed = wide_fma(k < row ? system->response[row][k] : system->response[k][row], system->change[k],
                             speed);
    return speed;
}

// A drive to a rotation has one largest torque for its three rows. Returns the lanes that are at it.
static inline WideMask round_off_drive(const RowBatch rows[3], Wide change[3]) {
    Wide3 impulse = {rows[0].impulse + change[0], rows[1].impulse + change[1], rows[2].impulse + change[2]};
    Wide length = wide3_length(impulse);
    WideMask beyond = wide_greater_equal(length, 0.999F * rows->law.max_impulse);
    Wide scale =
        wide_select(wide_greater(length, rows->law.max_impulse), rows->law.max_impulse / length, wide_splat(1));
    for (int i = 0; i < 3; i++)
        change[i] = wide_select(beyond, component(impulse, i) * scale - rows[i].impulse, change[i]);
    return beyond;
}

// A few rounds find the piece that each free row is on, and the factoring then goes on through those that hold.
WIDE_INLINE void solve_free_rows(BlockSystem *system, JointBatch *batch, const JointShape *shape,
                                 WideMask active, float softness, bool guesses) {
    RowCounts counts = counts_of(shape);
    int free_count = counts.solved - counts.locked;
    RowAnswer answers[BLOCK_ROWS];
    WideMask at_largest = {0};
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        system->response[i][i] = wide_keep(
            wide_greater(system->response[i][i], SMALLEST_PIVOT * system->own[i]), system->response[i][i]);
        system->change[i] = WIDE_ZERO;
    }
    for (int round = 0; round < (free_count < FREE_ROW_ROUNDS ? free_count : FREE_ROW_ROUNDS); round++) {
        UNROLLED
        for (int i = counts.locked; i < counts.solved; i++) {
            answers[i] = answer_row(&batch->rows[i], rate_without(system, batch, counts, i),
                                    system->response[i][i], softness * system->own[i]);
            system->change[i] = answers[i].impulse - batch->rows[i].impulse;
        }
        if (shape->round_drive < BLOCK_ROWS && batch->rows[shape->round_drive].driven)
            at_largest = round_off_drive(&batch->rows[shape->round_drive], &system->change[shape->round_drive]);
    }
    Wide unmet[BLOCK_ROWS];
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        const RowBatch *row = &batch->rows[i];
        Wide speed = rate_without(system, batch, counts, i);
        unmet[i] = WIDE_ZERO;
        if (free_count > 1) {
            answers[i] = answer_row(row, speed, system->response[i][i], softness * system->own[i]);
            unmet[i] = (answers[i].impulse - row->impulse - system->change[i]) *
                       (system->response[i][i] + answers[i].compliance);
        }
        // A taut rope bears nothing until what is above it is stopped.
        if (guesses && row->limited)
            answers[i].holds |=
                wide_less(wide_min(speed - row->law.least, row->law.most - speed), row->law.slack);
    }
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        system->change[i] = wide_keep(active, system->change[i]);
        // The locked rows meet these changes too.
        UNROLLED
        for (int k = 0; k < counts.locked; k++)
            system->change[k] = wide_fnma(batch->rows[i].factor[k], system->change[i], system->change[k]);
        system->wanted[i] = unmet[i];
        batch->rows[i].change = system->response[i][i];
        system->response[i][i] += answers[i].compliance;
    }
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        bool round = i >= shape->round_drive && i < shape->round_drive + 3;
        eliminate_row(system, batch, counts, i,
                      active & answers[i].holds & (round ? ~at_largest : ~(WideMask){0}));
    }
}

// Turns the right-hand sides, times their pivots, into the changes of impulse.
WIDE_INLINE void substitute(const JointBatch *batch, RowCounts counts, Wide *values) {
    UNROLLED
    for (int k = counts.solved - 2; k >= 0; k--) {
        UNROLLED
        for (int i = k + 1; i < counts.solved; i++)
            values[k] = wide_fnma(batch->rows[i].factor[k], values[i], values[k]);
    }
}

// A broken joint stays in the sweeps to hand on what its neighbours have made of its bodies, but its rows rest.
WIDE_INLINE WideMask working_lanes(const Solver *solver, uint32_t index) {
    const JointBatch *batch = solver_batch_data(solver, index);
    return solver->lanes.items[index].active & ~batch->broken;
}

WIDE_INLINE void solve_block(const Solver *solver, uint32_t index, const JointShape *shape,
                             BlockSystem *system) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(shape);
    WideMask active = working_lanes(solver, index);
    bool lasting = solver->stage.kind == STAGE_SOLVE || solver->stage.kind == STAGE_RELAX;
    float softness =
        lasting && batch_is_compliant(solver, index) ? solver->compliance / solver->stage.share : 0;
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        system->own[i] = system->response[i][i];
        if (i >= counts.locked) continue;
        system->change[i] = WIDE_ZERO;
        system->wanted[i] = batch->rows[i].law.target - system->wanted[i];
        if (softness == 0) continue;
        system->wanted[i] = wide_fnma(softness * system->own[i], batch->rows[i].impulse, system->wanted[i]);
        system->response[i][i] *= 1 + softness;
    }
    // A lane that is idle is factored all the same, for its free rows' responses.
    UNROLLED
    for (int k = 0; k < counts.locked; k++)
        eliminate_row(system, batch, counts, k, solver->effort.breaks ? ~batch->broken : ~(WideMask){0});
    if (counts.solved > counts.locked)
        solve_free_rows(system, batch, shape, active, softness, lasting && solver->stage.first);
    Wide rest[BLOCK_ROWS];
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        if (i >= counts.locked && lasting && solver->stage.first)
            batch->rows[i].response = batch->rows[i].change;
        rest[i] = wide_fma(system->wanted[i], batch->rows[i].pivot,
                           i < counts.locked ? system->change[i] : WIDE_ZERO);
    }
    substitute(batch, counts, rest);
    UNROLLED
    for (int i = 0; i < counts.solved; i++)
        system->change[i] =
            wide_keep(active, i < counts.locked ? rest[i] : wide_add(system->change[i], rest[i]));
}

WIDE_INLINE void move_side(const JointBatch *batch, RowCounts counts, const Wide *impulses, bool child,
                           Velocities body) {
    UNROLLED
    for (int i = 0; i < counts.solved; i++)
        body.motion = motion_add_scaled(body.motion,
                                        child ? batch->rows[i].child_response : batch->rows[i].parent_response,
                                        child ? impulses[i] : -impulses[i]);
    store_velocities(child ? batch->child : batch->parent, body);
}

WIDE_INLINE void take_outer_product(WideSymmetric *m, Wide3 scaled, Wide3 v) {
    *m = (WideSymmetric){wide_fnma(scaled.x, v.x, m->xx), wide_fnma(scaled.y, v.y, m->yy),
                         wide_fnma(scaled.z, v.z, m->zz), wide_fnma(scaled.x, v.y, m->xy),
                         wide_fnma(scaled.x, v.z, m->xz), wide_fnma(scaled.y, v.z, m->yz)};
}

// Leaves the parent's responses as L^-1 J W.
WIDE_INLINE void absorb_child(JointBatch *batch, RowCounts counts, WideMobility mobility) {
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        Motion response = batch->rows[i].parent_response;
        UNROLLED
        for (int k = 0; k < i; k++)
            response = motion_add_scaled(response, batch->rows[k].parent_response, -batch->rows[i].factor[k]);
        batch->rows[i].parent_response = response;
        if (i >= counts.locked && !wide_any(wide_greater(batch->rows[i].pivot, WIDE_ZERO))) continue;
        Motion scaled = motion_scale(response, batch->rows[i].pivot);
        take_outer_product(&mobility.linear, scaled.linear, response.linear);
        take_outer_product(&mobility.angular, scaled.angular, response.angular);
        mobility.cross = (WideMat3){wide3_sub_scaled(mobility.cross.x, scaled.linear, response.angular.x),
                                    wide3_sub_scaled(mobility.cross.y, scaled.linear, response.angular.y),
                                    wide3_sub_scaled(mobility.cross.z, scaled.linear, response.angular.z)};
    }
    store_mobility(batch->parent_tree, &mobility);
}

// Notes the free rows' rates, and returns the residual of their laws.
WIDE_INLINE Wide check_free_rows(const Solver *solver, uint32_t index, const JointShape *shape,
                                 const Wide *changes) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(shape);
    WideMask active = working_lanes(solver, index);
    Motion a = load_velocities(batch->a).motion, b = load_velocities(batch->b).motion;
    Wide residual = WIDE_ZERO, unmet[BLOCK_ROWS];
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++) {
        RowBatch *row = &batch->rows[i];
        Wide rate = free_rate(batch, counts, i, a, b);
        unmet[i] =
            answer_row(row, wide_fnma(row->response, row->impulse, rate), row->response, WIDE_ZERO).impulse -
            row->impulse;
        if (solver->stage.kind == STAGE_PUSH) continue;
        Wide work = wide_abs(solver->stage.first ? row->impulse : changes[i]) *
                    wide_max(wide_abs(rate), wide_abs(row->rate));
        if (row->driven || row->sprung || row->passive) batch->work += wide_keep(active & row->works, work);
        row->rate = wide_select(active, rate, row->rate);
    }
    if (shape->round_drive < BLOCK_ROWS && batch->rows[shape->round_drive].driven)
        round_off_drive(&batch->rows[shape->round_drive], &unmet[shape->round_drive]);
    UNROLLED
    for (int i = counts.locked; i < counts.solved; i++)
        residual = wide_fma(unmet[i] * batch->rows[i].response, unmet[i], residual);
    return wide_keep(active, 0.5F * residual);
}

WIDE_INLINE void sweep_up(Solver *solver, uint32_t index, const JointShape *shape) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(shape);
    bool closes = solver->batches.items[index].closes_loops;
    BlockSystem system;
    // An idle lane's joints below may have been passed over.
    WideMask swept = solver_is_first_lasting_sweep(solver) ? ~(WideMask){0} : solver->lanes.items[index].active;
    WideMobility mobility = find_mobility(batch, true, batch->child_bears & swept);
    add_side(&system, batch, counts, true, &mobility, load_velocities(batch->child).motion);
    WIDE_FENCE();
    mobility = find_mobility(batch, false, batch->parent_bears & swept);
    Velocities parent = load_velocities(batch->parent);
    add_side(&system, batch, counts, false, &mobility, parent.motion);
    solve_block(solver, index, shape, &system);
    Wide impulses[BLOCK_ROWS], residual = WIDE_ZERO;
    UNROLLED
    for (int i = 0; i < counts.solved; i++)
        impulses[i] = batch->rows[i].change = wide_negate_where(batch->flipped, system.change[i]);
    move_side(batch, counts, impulses, false, parent);
    if (!closes) {
        if (wide_any(batch->parent_goes_on)) absorb_child(batch, counts, mobility);
        return;
    }
    move_side(batch, counts, impulses, true, load_velocities(batch->child));
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        batch->rows[i].impulse += system.change[i];
        residual =
            wide_fma(system.change[i] * (i < counts.locked ? system.response[i][i] : batch->rows[i].response),
                     system.change[i], residual);
    }
    if (counts.solved > counts.locked) check_free_rows(solver, index, shape, system.change);
    solver->lanes.items[index].residual = 0.5F * residual;
}

WIDE_INLINE void sweep_down(Solver *solver, uint32_t index, const JointShape *shape) {
    JointBatch *batch = solver_batch_data(solver, index);
    RowCounts counts = counts_of(shape);
    Motion since =
        load_tree_impulse(batch->parent_tree, batch->parent_goes_on & solver->lanes.items[index].active);
    Wide impulses[BLOCK_ROWS], changes[BLOCK_ROWS];
    UNROLLED
    for (int i = 0; i < counts.solved; i++)
        impulses[i] = motion_dot(batch->rows[i].parent_response, since) * batch->rows[i].pivot;
    substitute(batch, counts, impulses);
    UNROLLED
    for (int i = 0; i < counts.solved; i++) {
        impulses[i] += batch->rows[i].change;
        changes[i] = wide_negate_where(batch->flipped, impulses[i]);
        batch->rows[i].impulse += changes[i];
    }
    if (wide_any(batch->parent_bears))
        store_tree_impulse(
            batch->parent_tree,
            motion_sub(since, side_impulse(batch, side_of(batch, ~batch->flipped), counts, impulses)));
    if (wide_any(batch->child_bears))
        store_tree_impulse(batch->child_tree,
                           side_impulse(batch, side_of(batch, batch->flipped), counts, impulses));
    move_side(batch, counts, impulses, true, load_velocities(batch->child));
    solver->lanes.items[index].residual =
        counts.solved > counts.locked ? check_free_rows(solver, index, shape, changes) : WIDE_ZERO;
}
