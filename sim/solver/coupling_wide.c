// Solves eight gears or racks. Each body's part of a coupling's row turns with it.
#include "sim/solver/joint.h"
#include "sim/solver/lanes.h"

// The share of its error that an exact coupling corrects in a substep.
static const float EXACT_BIAS = 0.2F;
// A smaller share of its speeds takes no more energy than rounding does.
static const float LEAST_JOLT = 1e-3F;

static Coupling *find_coupling(const Solver *solver, uint32_t index, int lane) {
    return &solver->problem->joints->couplings
                .items[solver->constraints.items[solver->batches.items[index].first + (uint32_t)lane].item];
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
    batch->response = response;
}

// Whether its bodies come moving against it.
static bool is_jolted(const Body *bodies, const Coupling *coupling, const CouplingRow *row) {
    float sum = 0, sizes = 0;
    for (int i = 0; i < COUPLING_BODIES; i++) {
        const Body *body = &bodies[coupling->bodies[i]];
        float rate =
            vec3_dot(row->linear[i], body->velocity) + vec3_dot(row->angular[i], body->angular_velocity);
        sum += rate;
        sizes += fabsf(rate);
    }
    return fabsf(sum) > LEAST_JOLT * sizes;
}

static void prepare(Solver *solver, uint32_t index, CouplingBatch *batch) {
    *batch = (CouplingBatch){0};
    for (int i = 0; i < COUPLING_BODIES; i += 2)
        find_bodies(solver, index, batch->bodies[i], batch->bodies[i + 1]);
    for (int lane = 0; lane < (int)solver->batches.items[index].count; lane++) {
        const Coupling *coupling = find_coupling(solver, index, lane);
        CouplingRow row = coupling_row(solver->problem->joints, solver->problem->bodies, coupling);
        batch->error[lane] = batch->start_error[lane] = row.error;
        batch->rough[lane] =
            -(!solver->effort.direct_joints || is_jolted(solver->problem->bodies, coupling, &row));
        batch->scale[lane] = 1 / coupling->size;
        batch->impulse[lane] = coupling->force * solver->substep_time / 2;
        for (int i = 0; i < COUPLING_BODIES; i++) {
            batch->bodies[i][lane] =
                (float *)&solver->bodies.items[solver_place(solver, index, coupling->solver_places[i])];
            wide3_set_lane(&batch->linear[i], lane, row.linear[i]);
            wide3_set_lane(&batch->angular[i], lane, row.angular[i]);
        }
    }
    for (int i = 0; i < COUPLING_BODIES; i++) batch->rotation[i].w = wide_splat(1);
    weigh(solver, batch);
    apply(batch, batch->impulse);
}

WIDE_INLINE Wide along_row(const CouplingBatch *batch, int body, Motion motion) {
    return wide3_dot(batch->linear[body], motion.linear) + wide3_dot(batch->angular[body], motion.angular);
}

// Brings the errors and the rows up to the bodies' present poses.
static void follow(CouplingBatch *batch) {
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
static void begin_stage(const Solver *solver, CouplingBatch *batch) {
    const SolverStage *stage = &solver->stage;
    batch->target = WIDE_ZERO;
    if (stage->kind == STAGE_PUSH || stage->kind == STAGE_IMPACT) return;
    if (stage->sums) batch->total += batch->impulse;
    batch->impulse *= stage->rescale;
    if (stage->moved) {
        apply(batch, -batch->impulse);
        follow(batch);
        weigh(solver, batch);
        apply(batch, batch->impulse);
    }
    float exact = stage->kind == STAGE_SOLVE ? EXACT_BIAS : 0;
    batch->target = -batch->error *
                    ((solver->effort.direct_joints ? exact : compliant_bias(solver)) / solver->substep_time);
}

static void sweep(const Solver *solver, BatchLanes *lanes, CouplingBatch *batch) {
    bool lasting = solver->stage.kind == STAGE_SOLVE || solver->stage.kind == STAGE_RELAX;
    float softness = lasting ? solver->compliance / solver->stage.share : 0;
    Wide unmet = batch->target;
    for (int i = 0; i < COUPLING_BODIES; i++)
        unmet -= along_row(batch, i, load_velocities(batch->bodies[i]).motion);
    Wide change =
        wide_keep(lanes->active,
                  (unmet * wide_inverse_or_zero(batch->response) - softness * batch->impulse) / (1 + softness));
    apply(batch, change);
    batch->impulse += change;
    lanes->residual = 0.5F * change * change * batch->response;
}

static void measure(Solver *solver, uint32_t index, CouplingBatch *batch) {
    follow(batch);
    Wide error = wide_abs(batch->error) * batch->scale;
    BatchOutcome outcome = {.error = error,
                            .new_error = error - wide_abs(batch->start_error) * batch->scale,
                            .rough = batch->rough};
    for (int lane = 0; lane < (int)solver->batches.items[index].count; lane++)
        outcome.driven[lane] = -coupling_is_driven(find_coupling(solver, index, lane), solver->problem->bodies);
    WIDE(solver_add_outcome)(solver, index, &outcome);
}

static void keep(const Solver *solver, uint32_t index, const CouplingBatch *batch) {
    Wide force = batch->impulse * (2 / solver->substep_time);
    Wide load =
        lasting_load(solver, wide_abs(force) * batch->response * batch->scale, given_loads(solver, index));
    for (int lane = 0; lane < LANES; lane++) {
        if (!is_kept(solver, index, lane)) continue;
        Coupling *coupling = find_coupling(solver, index, lane);
        coupling->force = force[lane];
        coupling->impulse = batch->total[lane] + batch->impulse[lane];
        coupling->load = load[lane];
    }
}

// A push or a half of a bounce begins or ends.
static void exchange(const Solver *solver, CouplingBatch *batch, Operation operation) {
    if (operation == OPERATION_SET_ASIDE) batch->lasting = batch->impulse;
    if (operation == OPERATION_SET_ASIDE ? solver->stage.sums : solver->stage.kind == STAGE_IMPACT)
        batch->total += batch->impulse;
    batch->impulse = operation == OPERATION_TAKE_UP ? batch->lasting : WIDE_ZERO;
}

void WIDE(coupling_kernel)(Solver *solver, TaskRange run, Operation operation) {
    for (uint32_t index = run.begin; index < run.end; index++) {
        CouplingBatch *batch = solver_batch_data(solver, index);
        solver->lanes.items[index].residual = WIDE_ZERO;
        switch (operation) {
        case OPERATION_PREPARE:
            prepare(solver, index, batch);
            break;
        case OPERATION_BEGIN:
            begin_stage(solver, batch);
            break;
        case OPERATION_SWEEP:
            sweep(solver, &solver->lanes.items[index], batch);
            break;
        case OPERATION_MEASURE_GROWTH:
            break;
        case OPERATION_MEASURE:
            measure(solver, index, batch);
            break;
        case OPERATION_KEEP:
            keep(solver, index, batch);
            break;
        default:
            exchange(solver, batch, operation);
        }
    }
}
