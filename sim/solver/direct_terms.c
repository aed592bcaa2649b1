// Turns single lanes of the solver's batches into the direct solver's terms, and back.
#include "sim/math/lane.h"
#include "sim/solver/contact.h"
#include "sim/solver/joint.h"

// The motion in a substep that is too small to iterate for, in tolerances.
static const double SLACK = 1e-4;

// The share of its lightest body's response by which a row yields at least. The rounding of a stiffer one's
// impulse would move that body by more than the rate that it was rounded from, and so grow in each stage.
static const double LEAST_YIELD = 1e-16;

// A point that bears all of its patch's load rests this deep, as a share of its arm: some tens of roundings.
static const float RESTING_DEPTH = 1e-5F;

// An inverse mass and an inverse inertia.
typedef struct InverseMass {
    double linear, angular;
} InverseMass;

typedef struct TermWriter {
    const Solver *solver;
    Direct *direct;
    DirectBlock *block;
    NodeVector velocities[COUPLING_BODIES];
    double slack;                 // in sizes a second
    double lasting_share;         // of that, for an error that each substep would make again
    double yield;                 // of a rigid row: see TUNE_DIRECT_COMPLIANCE
    double steady_impulse;        // of a contact, in this stage
    InverseMass island, lightest; // the second is the most that any body of the block has
    int lane;
} TermWriter;

static inline NodeVector node_from(Vec3 linear, Vec3 angular) {
    return (NodeVector){.pairs = {{(double)linear.x, (double)linear.y},
                                  {(double)linear.z, (double)angular.x},
                                  {(double)angular.y, (double)angular.z}}};
}

// The next row, whose gradients have been filled in.
static inline DirectRow *add_row(const TermWriter *writer, uint32_t sides, float target, float *kept,
                                 float scale) {
    DirectRow *row = &writer->direct->rows.items[writer->direct->rows.count++];
    double rate = 0;
#pragma GCC unroll 4
    for (uint32_t side = 0; side < sides; side++)
        rate += node_dot(&row->gradient[side], &writer->velocities[side]);
    row->rate = row->start_rate = rate;
    row->target = (double)target;
    row->kept = kept;
    row->scale = scale;
    row->impulse = row->start = (double)(*kept / scale);
    *kept = 0;
    return row;
}

// A row between two bodies, whose rate is that of b less that of a.
static inline __attribute__((always_inline)) DirectRow *add_pair_row(const TermWriter *writer, Vec3 linear,
                                                                     Vec3 angular_a, Vec3 angular_b,
                                                                     float target, float *kept, float scale) {
    NodeVector *gradients = ARRAY_END(writer->direct->rows)->gradient;
    gradients[0] = node_from(vec3_negate(linear), vec3_negate(angular_a));
    gradients[1] = node_from(linear, angular_b);
    return add_row(writer, 2, target, kept, scale);
}

// What a unit impulse would do to bodies of unit mass and inertia.
static inline InverseMass leverage_of(const TermWriter *writer, const DirectRow *row) {
    DoublePair squares[NODE_SIZE / 2] = {0};
    for (uint32_t side = 0; side < writer->block->sides; side++) {
        const DoublePair *pairs = row->gradient[side].pairs;
        if (writer->block->ranks[side] == NO_INDEX) continue;
#pragma GCC unroll 3
        for (int i = 0; i < NODE_SIZE / 2; i++) squares[i] += pairs[i] * pairs[i];
    }
    return (InverseMass){squares[0][0] + squares[0][1] + squares[1][0],
                         squares[1][1] + squares[2][0] + squares[2][1]};
}

static inline double response_of(InverseMass leverage, InverseMass inverse) {
    return leverage.linear * inverse.linear + leverage.angular * inverse.angular;
}

// Makes a term of the last rows. It holds at first if their impulse is inside its set.
static inline DirectTerm *add_term(const TermWriter *writer, uint32_t row_count, float compliance, double low,
                                   double high, float own, float unit) {
    Direct *direct = writer->direct;
    DirectTerm *term = &direct->terms.items[direct->terms.count++];
    const DirectRow *rows = &direct->rows.items[direct->rows.count - row_count];
    InverseMass leverage = leverage_of(writer, rows);
    double response = response_of(leverage, writer->island),
           whole = double_max((double)compliance + writer->yield * response,
                              LEAST_YIELD * response_of(leverage, writer->lightest));
    term->first_row = (uint32_t)direct->rows.count - row_count;
    term->row_count = row_count;
    term->slope = whole > 0 ? 1 / whole : 0;
    term->locked = compliance == 0 && low < -DIRECT_BOUNDLESS && high > DIRECT_BOUNDLESS;
    term->rope = false;
    term->low = low;
    term->high = high;
    term->own = term->locked || (double)own > response ? (double)own : response;
    term->slack = writer->slack * (double)unit;
    term->lasting_slack = term->slack * writer->lasting_share;
    term->coefficient = 0;
    double size = fabs(rows->impulse);
    for (uint32_t i = 1; i < row_count; i++) size = sqrt(size * size + rows[i].impulse * rows[i].impulse);
    double margin = 1e-3 * size;
    term->holds =
        row_count == 1 ? rows->impulse - margin > low && rows->impulse + margin < high : size + margin < high;
    return term;
}

static float *lane_of(Wide *wide, int lane) { return (float *)wide + lane; }

// A ball whose radius is a coefficient times the pressure of some normal rows. At its bound it goes on yielding
// at the speed `creep`, which an anchor has to take back.
static void add_friction(const TermWriter *writer, uint32_t row_count, TaskRange normals, float coefficient,
                         float extra, float own, float unit, double creep) {
    double pressure = (double)extra;
    for (uint32_t i = normals.begin; i < normals.end; i++) pressure += writer->direct->rows.items[i].impulse;
    double bound = (double)coefficient * pressure;
    DirectTerm *term = add_term(writer, row_count, 0, -bound, bound, own, unit);
    term->first_normal = normals.begin;
    term->normal_count = normals.end - normals.begin;
    term->coefficient = (double)coefficient;
    term->extra = (double)extra;
    DirectRow *rows = &writer->direct->rows.items[term->first_row];
    for (uint32_t i = 0; i < row_count; i++) rows[i].aim = rows[i].target;
    term->start_size = direct_impulse_size(term, rows);
    // Only under a steady load: after a blow, that would set the bodies swaying.
    double steady = pressure > writer->steady_impulse ? writer->steady_impulse / pressure : 1;
    term->recall = steady * double_max(DIRECT_STICTION * term->slack - creep, 0);
    direct_bound_friction(term, rows, bound);
}

// What a point has to move: its own bodies, or the mass whose weight it bears. To be stiff against a whole
// island that does not lie on it would make Newton's method slow; but in trouble, a landing may need that.
static double borne_mass(const TermWriter *writer, const DirectRow *row, float own) {
    const Solver *solver = writer->solver;
    double fall = (double)(vec3_length(solver->problem->gravity) * solver->stage.share * solver->substep_time);
    return fall > 0 && !solver->effort.direct_troubled ? double_max(1 / (double)own, row->impulse / fall)
                                                       : HUGE_VAL;
}

// The speed at which a patch takes back its resting depth.
static double resting_speed(const ContactBatch *batch, int lane) {
    float depth = RESTING_DEPTH * (vec3_length(wide3_lane(batch->arm_a, lane)) + batch->size[lane]);
    return (double)float_min(depth * batch->bias_rate[lane], batch->return_speed[lane] / 4);
}

// A point yields only to a change of its impulse, as in the method of multipliers. Each point sinks a little
// with its share of the load, which so spreads as on springs: in a grip, rounding would else move it all to one
// corner.
static TaskRange add_points(const TermWriter *writer, ContactBatch *batch, const ContactLaws *laws, Mat3 axes,
                            bool lasting) {
    int lane = writer->lane;
    float share = writer->solver->stage.share;
    bool sprung = batch->sprung[lane];
    // Its points share a rule's largest force evenly.
    double most = batch->special ? (double)(batch->max_impulse[lane] * share) /
                                       ((const Patch *)batch->patches[lane])->count
                                 : HUGE_VAL;
    Vec3 arm_a = wide3_lane(batch->arm_a, lane), arm_b = wide3_lane(batch->arm_b, lane);
    TaskRange rows = {(uint32_t)writer->direct->rows.count, 0};
    float pressure = 0;
    for (int i = 0; lasting && i < batch->count; i++) pressure += batch->points[i].impulse[lane];
    double sinking = pressure > 0 ? resting_speed(batch, lane) / (double)pressure : 0;
    for (int i = 0; i < batch->count; i++) {
        ContactPoint *point = &batch->points[i];
        if (point->mass[lane] == 0 || laws->target[i][lane] <= -PATCH_NO_POINT / 2) continue;
        Vec3 place = mat3_apply(axes, (Vec3){point->x[lane], point->y[lane], 0});
        DirectRow *row = add_pair_row(writer, axes.z, vec3_cross(vec3_add(arm_a, place), axes.z),
                                      vec3_cross(vec3_add(arm_b, place), axes.z), laws->target[i][lane],
                                      lane_of(&point->impulse, lane), 1);
        DirectTerm *term = add_term(writer, 1, sprung ? point->compliance[lane] / share : 0, 0, most,
                                    point->own[lane], batch->size[lane]);
        if (sprung) continue;
        term->slope *= TUNE_DIRECT_COMPLIANCE / TUNE_DIRECT_CONTACT_COMPLIANCE;
        if (lasting)
            term->slope = double_min(term->slope, borne_mass(writer, row, point->own[lane]) /
                                                      TUNE_DIRECT_CONTACT_COMPLIANCE);
        if (term->slope > 0) row->target += row->impulse * double_max(1 / term->slope - sinking, 0);
        term->holds |= !lasting && row->rate < row->target;
    }
    rows.end = (uint32_t)writer->direct->rows.count;
    return rows;
}

// The twist is scaled by the patch's radius, so that the ball is an ellipsoidal limit surface.
static void add_contact(TermWriter *writer, ContactBatch *batch, const ContactLaws *laws) {
    int lane = writer->lane;
    StageKind kind = writer->solver->stage.kind;
    Mat3 axes = {wide3_lane(batch->axes.x, lane), wide3_lane(batch->axes.y, lane),
                 wide3_lane(batch->axes.z, lane)};
    TaskRange normals = add_points(writer, batch, laws, axes, kind == STAGE_SOLVE || kind == STAGE_RELAX);
    if (kind == STAGE_PUSH) return;
    float time = kind == STAGE_IMPACT ? 0 : writer->solver->stage.share * writer->solver->substep_time;
    writer->steady_impulse = (double)(((const Patch *)batch->patches[lane])->steady_force * time);
    Vec3 arm_a = wide3_lane(batch->arm_a, lane), arm_b = wide3_lane(batch->arm_b, lane), zero = {0, 0, 0};
    float radius = batch->radius[lane], size = batch->size[lane],
          extra = kind == STAGE_IMPACT ? batch->impact.pressure[lane] : 0;
    if (laws->friction[lane] > 0) {
        add_pair_row(writer, axes.x, vec3_cross(arm_a, axes.x), vec3_cross(arm_b, axes.x),
                     laws->friction_target.x[lane], lane_of(&batch->friction.x, lane), 1);
        add_pair_row(writer, axes.y, vec3_cross(arm_a, axes.y), vec3_cross(arm_b, axes.y),
                     laws->friction_target.y[lane], lane_of(&batch->friction.y, lane), 1);
        Vec3 rim = vec3_scale(axes.z, radius);
        if (radius > 0)
            add_pair_row(writer, zero, rim, rim, laws->friction_target.z[lane] * radius,
                         lane_of(&batch->friction.z, lane), radius);
        add_friction(writer, radius > 0 ? 3 : 2, normals, laws->friction[lane], extra,
                     batch->friction_response.xx[lane], size, resting_speed(batch, lane));
    }
    if (batch->special && batch->rolling[lane] > 0) {
        add_pair_row(writer, zero, axes.x, axes.x, 0, lane_of(&batch->rolling_impulse.x, lane), 1);
        add_pair_row(writer, zero, axes.y, axes.y, 0, lane_of(&batch->rolling_impulse.y, lane), 1);
        add_friction(writer, 2, normals, batch->rolling[lane], extra, batch->normal_response.yy[lane], 1, 0);
    }
    if (batch->special && batch->spinning[lane] > 0) {
        add_pair_row(writer, zero, axes.z, axes.z, 0, lane_of(&batch->rolling_impulse.z, lane), 1);
        add_friction(writer, 1, normals, batch->spinning[lane], extra, batch->friction_response.zz[lane], 1, 0);
    }
}

static DirectRow *add_joint_row(const TermWriter *writer, JointBatch *batch, const JointShape *shape, int index,
                                float target) {
    int lane = writer->lane;
    const Row *row = &batch->rows[index].row;
    float *kept = lane_of(&batch->rows[index].impulse, lane);
    if (!joint_is_anchored(shape))
        return add_pair_row(writer, wide3_lane(row->linear, lane), wide3_lane(row->angular_a, lane),
                            wide3_lane(row->angular_b, lane), target, kept, 1);
    if (index >= 3)
        return add_pair_row(writer, (Vec3){0, 0, 0}, wide3_lane(row->angular_b, lane),
                            wide3_lane(row->angular_b, lane), target, kept, 1);
    Vec3 axis = {(float)(index == 0), (float)(index == 1), (float)(index == 2)};
    return add_pair_row(writer, axis, vec3_cross(wide3_lane(batch->arm_a, lane), axis),
                        vec3_cross(wide3_lane(batch->arm_b, lane), axis), target, kept, 1);
}

// Each starts with what it gives at the last rate, and leaves the rest of the row's impulse to the other terms.
static void add_passive_terms(const TermWriter *writer, JointBatch *batch, const JointShape *shape, int index,
                              float unit) {
    int lane = writer->lane;
    RowBatch *row = &batch->rows[index];
    float push = row->law.push[lane], resistance = row->law.resistance[lane],
          friction = row->law.friction[lane];
    float rate = row->rate[lane], bend = row->law.bend[lane], rest = row->impulse[lane];
    if (push != 0 || resistance > 0) {
        rest -= row->impulse[lane] = push - resistance * rate;
        add_joint_row(writer, batch, shape, index, resistance > 0 ? push / resistance : 0);
        add_term(writer, 1, resistance > 0 ? 1 / resistance : 0,
                 (double)(resistance > 0 ? -JOINT_UNBOUNDED : push),
                 (double)(resistance > 0 ? JOINT_UNBOUNDED : push), row->response[lane], unit);
    }
    if (friction > 0) {
        bool slides = fabs((double)(rate + bend)) > writer->slack * (double)unit;
        rest -= row->impulse[lane] = slides ? copysignf(friction, -rate - bend) : 0;
        add_joint_row(writer, batch, shape, index, -bend);
        add_term(writer, 1, 0, (double)-friction, (double)friction, row->response[lane], unit);
    }
    row->impulse[lane] = rest;
}

// What the terms of one row give it at a rate.
static double impulse_at(const Direct *direct, TaskRange terms, double rate) {
    double sum = 0;
    for (const DirectTerm *term = direct->terms.items + terms.begin; term < direct->terms.items + terms.end;
         term++)
        if (term->row_count == 1)
            sum += double_min(
                double_max(term->slope * (direct->rows.items[term->first_row].target - rate), term->low),
                term->high);
    return sum;
}

// A hard stop yields only to what reaches the bodies, and not to its own row's drive or effort. Nor is its
// fight with those a stress that could be relieved.
//
// The first of its other terms takes all the impulse that the row has. A stop holds at first if it would be
// passed without that, unless the row was clear of it and that is a drive's.
static void add_free_row(const TermWriter *writer, JointBatch *batch, const JointShape *shape, int index) {
    int lane = writer->lane;
    const RowBatch *row = &batch->rows[index];
    const RowLaw *law = &row->law;
    float unit = row_is_angular(shape->rows[index]) ? 1 : batch->size[lane], own = row->response[lane],
          impulse = row->impulse[lane];
    TaskRange others = {(uint32_t)writer->direct->terms.count, 0};
    if (row->passive) add_passive_terms(writer, batch, shape, index, unit);
    bool round =
        index >= shape->round_drive && index < shape->round_drive + 3 && row->max_force[lane] < JOINT_UNBOUNDED;
    bool driven = row->driven &&
                  (round || law->min_impulse[lane] < law->max_impulse[lane] || law->max_impulse[lane] != 0);
    if (driven) add_joint_row(writer, batch, shape, index, law->target[lane]);
    if (driven && (!round || index == shape->round_drive + 2))
        add_term(writer, round ? 3 : 1, law->compliance[lane], (double)law->min_impulse[lane],
                 (double)law->max_impulse[lane], own, unit);
    others.end = (uint32_t)writer->direct->terms.count;
    bool locked = row->limited && law->least[lane] == law->most[lane];
    for (int end = 0; row->limited && end < 2 - locked; end++) {
        float target = end ? law->most[lane] : law->least[lane];
        if (fabsf(target) >= JOINT_UNBOUNDED / 2) continue;
        DirectRow *stop = add_joint_row(writer, batch, shape, index, target);
        double rate = stop->rate, way = end ? 1 : -1,
               pressing = impulse_at(writer->direct, others, (double)target);
        bool was_at_stop = way * (double)(row->rate[lane] - target) > -(double)law->slack[lane];
        if (!row->works[lane] || was_at_stop) rate -= (double)(own * impulse);
        DirectTerm *term = add_term(writer, 1, law->stop_compliance[lane], end || locked ? -HUGE_VAL : 0,
                                    end ? 0 : HUGE_VAL, own, unit);
        term->holds = locked || way * (rate - (double)target) > 0;
        term->rope = !locked && pressing == 0 && law->stop_compliance[lane] == 0 &&
                     shape->rows[index].measure == MEASURE_DISTANCE;
        if (law->stop_compliance[lane] > 0 || term->slope == 0 ||
            (locked ? pressing == 0 : way * pressing <= 0))
            continue;
        stop->target -= pressing / term->slope;
        term->locked = false;
    }
    if (row->impulse[lane] == 0) return;
    add_joint_row(writer, batch, shape, index, 0);
    add_term(writer, 1, 0, 0, 0, own, unit);
}

// Bonds of glue share a load by their stiffness. A sliver would else bear as much as a whole face, and break.
static double glue_slope(const TermWriter *writer, const Glue *glue, RowKind row) {
    float stiffness = row_is_angular(row) ? vec3_component(glue->turning_stiffness, row.axis) : glue->stiffness;
    return (double)stiffness * (double)writer->solver->members.items->island->mass / writer->yield;
}

// In a drift, a locked row's bias makes up for its yielding under a steady load. After the last there is no
// bias, and what is at rest would seem to move.
static void stop_yielding(const TermWriter *writer, const DirectTerm *term, DirectRow *row) {
    if (writer->solver->stage.kind == STAGE_RELAX && term->slope > 0) row->target += row->impulse / term->slope;
}

// A push yields as far as its joint is off, as in Levenberg's method. Joints that cannot close would else throw
// their bodies far along the ways in which they hardly change.
static void add_joint(TermWriter *writer, JointBatch *batch, const JointShape *shape) {
    if (batch->broken[writer->lane]) return;
    const JointBlock *block = (const JointBlock *)batch->blocks[writer->lane];
    const Glue *glue = writer->solver->problem->joints->scene->joints.items[block->joint].glue;
    if (writer->solver->stage.kind == STAGE_PUSH)
        writer->yield = fmin(fmax(writer->yield, (double)batch->start_error[writer->lane]), 1);
    for (int i = 0; i < shape->locked; i++) {
        DirectRow *row = add_joint_row(writer, batch, shape, i, batch->rows[i].law.target[writer->lane]);
        DirectTerm *term = add_term(writer, 1, 0, -HUGE_VAL, HUGE_VAL, 0, 1);
        if (glue) term->slope = glue_slope(writer, glue, shape->rows[i]);
        stop_yielding(writer, term, row);
    }
    for (int i = shape->locked; i < shape->solved; i++) add_free_row(writer, batch, shape, i);
}

static void add_coupling(const TermWriter *writer, CouplingBatch *batch) {
    NodeVector *gradients = ARRAY_END(writer->direct->rows)->gradient;
    for (int side = 0; side < COUPLING_BODIES; side++)
        gradients[side] = node_from(wide3_lane(batch->linear[side], writer->lane),
                                    wide3_lane(batch->angular[side], writer->lane));
    DirectRow *row = add_row(writer, COUPLING_BODIES, batch->target[writer->lane],
                             lane_of(&batch->impulse, writer->lane), 1);
    stop_yielding(writer, add_term(writer, 1, 0, -HUGE_VAL, HUGE_VAL, 0, 1), row);
}

static InverseMass lightest_of(const Solver *solver, const DirectBlock *block) {
    float linear = 0, angular = 0;
    for (uint32_t side = 0; side < block->sides; side++) {
        if (block->ranks[side] == NO_INDEX) continue;
        const Body *body = &solver->problem->bodies[solver->sources.items[block->places[side]]];
        linear = float_max(linear, vec3_largest(body->inverse_mass));
        angular = float_max(angular, vec3_largest(body->inverse_inertia));
    }
    return (InverseMass){(double)linear, (double)angular};
}

void direct_list_terms(Solver *solver) {
    Direct *direct = &solver->direct;
    TermWriter writer = {.solver = solver,
                         .direct = direct,
                         .slack =
                             SLACK * (double)(solver->problem->settings->tolerance / solver->substep_time)};
    const Island *island = solver->members.items->island;
    writer.island.linear = 1 / (double)island->mass;
    writer.island.angular = writer.island.linear / (double)(island->reach * island->reach);
    // A contact may be off by the same acceleration as in the longest substeps. Nothing takes back a joint's
    // error.
    double shortness = fmin((double)(solver->substep_time * TUNE_LEAST_RATE), 1);
    ContactLaws laws;
    direct->terms.count = direct->rows.count = 0;
    for (size_t i = 0; i < direct->blocks.count; i++) {
        DirectBlock *block = writer.block = &direct->blocks.items[i];
        uint32_t kind = solver->batches.items[block->batch].kind;
        void *batch = solver_batch_data(solver, block->batch);
        writer.lane = block->lane;
        writer.yield = TUNE_DIRECT_COMPLIANCE;
        writer.lasting_share = kind < CONSTRAINT_COUPLING ? shortness * shortness : 0;
        writer.lightest = lightest_of(solver, block);
        for (uint32_t side = 0; side < block->sides; side++) {
            const SolverBody *body =
                &solver->bodies.items[solver_place(solver, block->batch, block->places[side])];
            writer.velocities[side] = node_from(body->velocity, body->angular_velocity);
        }
        block->first_term = (uint32_t)direct->terms.count;
        block->first_row = (uint32_t)direct->rows.count;
        if (kind < CONSTRAINT_COUPLING && (i == 0 || block[-1].batch != block->batch))
            WIDE_PICK(solver->problem->isa, contact_laws)(solver, batch, &laws);
        if (kind < CONSTRAINT_COUPLING) add_contact(&writer, batch, &laws);
        if (kind == CONSTRAINT_COUPLING) add_coupling(&writer, batch);
        if (kind > CONSTRAINT_COUPLING) add_joint(&writer, batch, batch_shape(solver, block->batch));
        block->term_count = (uint32_t)direct->terms.count - block->first_term;
        block->row_count = (uint32_t)direct->rows.count - block->first_row;
        assert(block->row_count <= MOST_BLOCK_ROWS);
        if (kind < CONSTRAINT_COUPLING) block->drift = wide3_lane(laws.drift, block->lane);
    }
}

// An anchor that slips moves along.
static void note_slip(const Solver *solver, const DirectBlock *block, const DirectTerm *term) {
    ContactBatch *batch = solver_batch_data(solver, block->batch);
    if (solver->direct.rows.items[term->first_row].kept == lane_of(&batch->friction.x, block->lane) &&
        !term->holds)
        wide3_set_lane(&batch->anchor, block->lane, vec3_negate(block->drift));
}

static void note_rate(const Solver *solver, const DirectBlock *block, const DirectRow *row) {
    JointBatch *batch = solver_batch_data(solver, block->batch);
    const JointShape *shape = batch_shape(solver, block->batch);
    for (int i = shape->locked; i < shape->solved; i++) {
        RowBatch *own = &batch->rows[i];
        if (row->kept != lane_of(&own->impulse, block->lane)) continue;
        if (own->works[block->lane])
            batch->work[block->lane] +=
                fabsf((float)row->impulse) * float_max(fabsf((float)row->rate), fabsf(own->rate[block->lane]));
        own->rate[block->lane] = (float)row->rate;
    }
}

double direct_keep_impulses(Solver *solver) {
    double yielded = 0;
    const Direct *direct = &solver->direct;
    StageKind stage = solver->stage.kind;
    for (const DirectBlock *block = direct->blocks.items; block < direct->blocks.items + direct->blocks.count;
         block++) {
        uint32_t kind = solver->batches.items[block->batch].kind;
        const DirectRow *free_rows = direct->rows.items + block->first_row;
        if (kind > CONSTRAINT_COUPLING && block->row_count > 0)
            free_rows += batch_shape(solver, block->batch)->locked;
        for (const DirectTerm *term = &direct->terms.items[block->first_term], *end = term + block->term_count;
             term < end; term++) {
            if (kind < CONSTRAINT_COUPLING && (stage == STAGE_SOLVE || stage == STAGE_RELAX))
                note_slip(solver, block, term);
            for (const DirectRow *row = &direct->rows.items[term->first_row], *last = row + term->row_count;
                 row < last; row++) {
                *row->kept += (float)row->impulse * row->scale;
                if (kind < CONSTRAINT_COUPLING && term->low == 0) *row->kept = float_max(*row->kept, 0);
                if (kind < CONSTRAINT_COUPLING && term->low == 0 && term->coefficient == 0 && term->slope > 0 &&
                    row->impulse > 0)
                    yielded += (row->impulse - row->start) * (row->impulse - row->start) / (2 * term->slope);
                if (kind > CONSTRAINT_COUPLING && stage != STAGE_PUSH && row >= free_rows)
                    note_rate(solver, block, row);
            }
        }
    }
    return yielded;
}
