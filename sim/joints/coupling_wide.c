// Solves eight gears or racks. Each body's part of a coupling's row turns with it.
#include "sim/joints/kernels.h"
#include "sim/rigid/state.h"
#include "sim/solver/lanes.h"

static Coupling *find_coupling(const Solver *solver, uint32_t index, uint32_t lane) {
    return &solver->rigid->joints.couplings
                .items[solver->links.items[solver->batches.items[index].first_link + lane].item];
}

// One body after another, as the same body may stand in two places.
static void apply(const CouplingBatch *batch, Wide impulse) {
    for (int i = 0; i < COUPLING_BODIES; i++) {
        Velocities body = load_velocities(batch->bodies[i]);
        body.motion = motion_add(
            body.motion, (Motion){wide3_scale(batch->slide[i], impulse), wide3_scale(batch->spin[i], impulse)});
        store_velocities(batch->bodies[i], body);
    }
}

static void weigh(const Solver *solver, CouplingBatch *batch) {
    Wide response = WIDE_ZERO;
    for (int i = 0; i < COUPLING_BODIES; i++) {
        WideMass mass = load_mass(solver, batch->bodies[i]);
        batch->slide[i] = wide3_mul(mass.linear, batch->linear[i]);
        batch->spin[i] = wide_symmetric_apply(mass.angular, batch->angular[i]);
        response += wide3_dot(batch->slide[i], batch->linear[i]) + wide3_dot(batch->spin[i], batch->angular[i]);
    }
    batch->mass = wide_inverse_or_zero(response);
}

static void prepare_batch(Solver *solver, uint32_t index) {
    CouplingBatch *batch = solver_batch_data(solver, index);
    *batch = (CouplingBatch){0};
    for (int i = 0; i < COUPLING_BODIES; i += 2)
        find_bodies(solver, index, batch->bodies[i], batch->bodies[i + 1]);
    for (uint32_t lane = 0; lane < solver->batches.items[index].count; lane++) {
        const Coupling *coupling = find_coupling(solver, index, lane);
        CouplingRow row = coupling_row(solver->rigid, coupling);
        batch->error[lane] = row.error;
        batch->impulse[lane] = coupling->force * solver->substep_time;
        for (int i = 0; i < COUPLING_BODIES; i++) {
            batch->bodies[i][lane] = solver_rows(solver, index, coupling->solver_places[i]);
            wide3_set_lane(&batch->linear[i], (int)lane, row.linear[i]);
            wide3_set_lane(&batch->angular[i], (int)lane, row.angular[i]);
        }
    }
    for (int i = 0; i < COUPLING_BODIES; i++) batch->rotation[i].w = wide_splat(1);
    weigh(solver, batch);
    if (!solver->effort.exact) apply(batch, batch->impulse);
}

void WIDE(coupling_prepare)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) prepare_batch(solver, index);
}

WIDE_INLINE Wide along_row(const CouplingBatch *batch, int body, Motion motion) {
    return wide3_dot(batch->linear[body], motion.linear) + wide3_dot(batch->angular[body], motion.angular);
}

void WIDE(coupling_follow)(CouplingBatch *batch) {
    for (int i = 0; i < COUPLING_BODIES; i++) {
        Motion moved = load_displacement(batch->bodies[i], load_velocities(batch->bodies[i]));
        Wide4 rotation = wide_load_rows(batch->bodies[i], ROTATION_ROW);
        batch->error += along_row(batch, i, motion_sub(moved, (Motion){batch->travel[i], batch->turn[i]}));
        batch->linear[i] = wide_quat_rotate(rotation, wide_quat_unrotate(batch->rotation[i], batch->linear[i]));
        batch->angular[i] =
            wide_quat_rotate(rotation, wide_quat_unrotate(batch->rotation[i], batch->angular[i]));
        batch->travel[i] = moved.linear;
        batch->turn[i] = moved.angular;
        batch->rotation[i] = rotation;
    }
}

// Moves the impulse over to the row of the bodies' present poses.
static void follow(const Solver *solver, CouplingBatch *batch) {
    apply(batch, -batch->impulse);
    WIDE(coupling_follow)(batch);
    weigh(solver, batch);
    apply(batch, batch->impulse);
}

static void solve_batch(Solver *solver, uint32_t index, Operation operation) {
    CouplingBatch *batch = solver_batch_data(solver, index);
    Softness softness = operation == OPERATION_SOLVE ? solver->joint_softness : (Softness){0, 0, 0};
    if (operation != OPERATION_PUSH) follow(solver, batch);
    Wide rate = WIDE_ZERO, error = batch->error;
    for (int i = 0; i < COUPLING_BODIES; i++)
        rate += along_row(batch, i, load_velocities(batch->bodies[i]).motion);
    Wide change = -(batch->mass * (rate + error * (softness.bias / solver->substep_time)) +
                    softness.give * batch->impulse) /
                  (1 + softness.give);
    apply(batch, change);
    if (operation != OPERATION_PUSH) batch->impulse += change;
    if (operation != OPERATION_PUSH && solver->totalling) batch->total += batch->impulse;
}

void WIDE(coupling_solve)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++) solve_batch(solver, index, operation);
}

// Its load is in radians or metres, whichever its second joint measures.
static void finish_batch(Solver *solver, uint32_t index) {
    const CouplingBatch *batch = solver_batch_data(solver, index);
    Wide force = batch->impulse / solver->substep_time, before = WIDE_ZERO;
    uint32_t count = solver->batches.items[index].count;
    for (uint32_t lane = 0; lane < count; lane++) before[lane] = find_coupling(solver, index, lane)->load;
    Wide load = sustain_load(
        solver, wide_abs(force) * wide_inverse_or_zero(batch->mass) * solver->joint_softness.load_scale,
        before);
    for (uint32_t lane = 0; lane < count; lane++) {
        Coupling *coupling = find_coupling(solver, index, lane);
        coupling->force = force[lane];
        coupling->mean_force = batch->total[lane] / solver->rigid->step_time;
        coupling->load = load[lane];
    }
}

void WIDE(coupling_finish)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t index = run.begin; index < run.end; index++) finish_batch(solver, index);
}
