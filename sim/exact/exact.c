// The exact solver's part of a substep: the laws for velocities and for positions, and what comes of them.
#include "sim/exact/exact.h"

#include "sim/math/lane.h"
#include "sim/rigid/state.h"

// A rigid row gives by this share of what its impulse would do to the whole island. Rows that repeat each
// other, as in a loop, need some give to share their load.
static const double RIGID_GIVE = 1e-3;
// Errors under this share of a joint's size, or this many radians, are let be; and a stop so near starts
// closed.
static const float TOLERANCE = 5e-5F;
// A mend knows nothing of contacts. So in an island that has any, it only undoes the drift of bodies off their
// arcs, and this many metres a second more; larger errors are left to the pushing sweeps.
static const float CAUTIOUS_SPEED = 0.02F;

// Far beyond any real one, and far under JOINT_UNBOUNDED in any substep.
static const float BOUNDLESS_IMPULSE = 1e11F;

static Screw velocity_at(const Solver *solver, uint32_t place) {
    if (place == NO_INDEX) return (Screw){{0, 0, 0}, {0, 0, 0}};
    return (Screw){solver->bodies.items[place].velocity, solver->bodies.items[place].angular_velocity};
}

Screw exact_change(const Exact *exact, size_t rank) {
    NodeVector change = exact->system.unknowns.items[rank];
    uint32_t locks = exact->bodies.items[rank].locks;
    for (int i = 0; locks && i < NODE_SIZE; i++)
        if (locks >> i & 1) change.at[i] = 0;
    return screw_from(&change);
}

static double rigid_slope(const Exact *exact, const ExactBlock *block, const ExactRow *row) {
    double linear = 0, angular = 0, reach = (double)(exact->reach * exact->reach);
    for (uint32_t side = 0; side < block->sides; side++) {
        const double *at = row->gradient[side].at;
        if (block->ranks[side] == NO_INDEX) continue;
        linear += at[0] * at[0] + at[1] * at[1] + at[2] * at[2];
        angular += at[3] * at[3] + at[4] * at[4] + at[5] * at[5];
    }
    return linear + angular > 0 ? (double)exact->mass * reach / (RIGID_GIVE * (linear * reach + angular)) : 0;
}

static Piece first_piece(const ExactRow *row) {
    float near = TOLERANCE * row->unit;
    return (Piece){0, (int8_t)(row->position.least > -near ? 1 : row->position.most < near ? -1 : 0)};
}

// Starts the row on a piece, if its new law has that.
static void set_law(ExactRow *row, const Terms *terms, Piece piece) {
    Law *law = &row->law;
    *law = (Law){
        0,       (double)terms->target, (double)terms->min_impulse, (double)terms->max_impulse, 0, -HUGE_VAL,
        HUGE_VAL};
    if (row->rigid_slope > 0) {
        double give = 1 / row->rigid_slope;
        law->slope =
            terms->drive_compliance == 0 ? row->rigid_slope : 1 / ((double)terms->drive_compliance + give);
        law->stop_slope =
            terms->limit_compliance == 0 ? row->rigid_slope : 1 / ((double)terms->limit_compliance + give);
        law->least = (double)terms->least;
        law->most = (double)float_max(terms->most, terms->least);
    }
    if (law->min_impulse == law->max_impulse) piece.drive = 1;
    if (isinf(piece.stop > 0 ? law->least : law->most)) piece.stop = 0;
    row->piece = piece;
}

static void begin_body(Solver *solver, size_t rank) {
    ExactBody *body = &solver->exact.bodies.items[rank];
    uint32_t place = solver->exact.system.nodes.items[rank];
    const BodyBatch *batch = &solver->body_batches.items[place / LANES];
    int lane = (int)(place % LANES);
    body->axes = (Mat3){wide3_lane(batch->axes.x, lane), wide3_lane(batch->axes.y, lane),
                        wide3_lane(batch->axes.z, lane)};
    if (solver->substep == 0) {
        Vec3 inverse = wide3_lane(batch->inverse_inertia, lane);
        body->inertia = (Vec3){1 / inverse.x, 1 / inverse.y, 1 / inverse.z};
    }
}

// A rigid drive gives only to a change of load, and so does not slip under a steady one.
static void begin_block(Exact *exact, ExactBlock *block, bool first) {
    for (uint32_t i = 0; i < block->row_count; i++) {
        ExactRow *row = &exact->rows.items[block->first_row + i];
        set_law(row, &row->velocity, first || block->yielding ? first_piece(row) : row->kept_piece);
        if (row->velocity.drive_compliance == 0 && row->rigid_slope > 0)
            row->law.target += row->held / row->rigid_slope;
    }
    block->yielding = false;
}

static Screw trend_of(const Solver *solver, const ExactBlock *block, uint32_t side) {
    return block->ranks[side] == NO_INDEX ? velocity_at(solver, block->places[side])
                                          : solver->exact.bodies.items[block->ranks[side]].trend;
}

// A rod's ends are steadied towards their trends, and so are not slowed in a steady swing.
static void aim_steadying(Solver *solver, const ExactBlock *block) {
    ExactRow *rows = solver->exact.rows.items + block->first_row;
    double fastest = (double)(EXACT_FASTEST_TREND * block->length / solver->substep_time);
    for (uint32_t i = 1; i < block->row_count; i++) {
        double rate = 0;
        for (uint32_t side = 0; side < block->sides; side++) {
            NodeVector trend = screw_widen(trend_of(solver, block, side));
            rate += node_dot(&rows[i].gradient[side], &trend);
        }
        rows[i].law.target = fmin(fmax(rate, -fastest), fastest);
    }
}

// Asks for the rates that keep the anchors together along their arcs. To stop them parting at one instant, and
// mend the drift afterwards, would lose energy in every substep.
static void aim_along_arcs(Solver *solver, const ExactBlock *block) {
    ExactRow *rows = solver->exact.rows.items + block->first_row;
    float time = solver->substep_time;
    Vec3 swerve = {0, 0, 0};
    for (uint32_t side = 0; side < block->sides; side++) {
        Vec3 spin = trend_of(solver, block, side).angular;
        if (vec3_length(spin) * time < EXACT_FASTEST_TREND)
            swerve =
                vec3_add_scaled(swerve, vec3_cross(spin, vec3_cross(spin, block->arms[side])), side ? 1 : -1);
    }
    for (uint32_t i = 0; i < block->straight_rows; i++) {
        double growth = (double)vec3_dot(screw_from(&rows[i].gradient[1]).linear, swerve);
        if (block->length > 0)
            growth += (rows[1].law.target * rows[1].law.target + rows[2].law.target * rows[2].law.target) /
                      (double)block->length;
        Law *law = &rows[i].law;
        double drift = growth * (double)time / 2;
        law->target -= drift;
        law->least -= drift;
        law->most -= drift;
    }
}

static void measure(Solver *solver, bool relaxing) {
    Exact *exact = &solver->exact;
    WIDE_PICK(solver->rigid->isa, exact_measure)(solver, relaxing);
    for (size_t rank = 0; rank < exact->bodies.count; rank++) begin_body(solver, rank);
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++)
        for (ExactRow *row = exact->rows.items + block->first_row, *end = row + block->row_count; row < end;
             row++)
            row->rigid_slope = rigid_slope(exact, block, row);
}

void exact_begin(Solver *solver, bool relaxing) {
    Exact *exact = &solver->exact;
    measure(solver, relaxing);
    for (ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count; block++) {
        begin_block(exact, block, solver->substep == 0);
        if (block->length > 0) aim_steadying(solver, block);
        if (block->straight_rows && !relaxing) aim_along_arcs(solver, block);
    }
    exact_steady(exact, solver->substep_time);
}

// Only what is rigid holds against a blow: a locked row, a motor with no largest force, or a stop that is
// closed. What strikes may be far heavier than all that is jointed.
void exact_begin_blow(Solver *solver) {
    Exact *exact = &solver->exact;
    measure(solver, false);
    for (ExactRow *row = exact->rows.items; row < exact->rows.items + exact->rows.count; row++) {
        const Terms *own = &row->velocity;
        bool rigid = own->drive_compliance == 0 && own->max_impulse - own->min_impulse > BOUNDLESS_IMPULSE;
        Piece piece = own->limit_compliance == 0 ? first_piece(row) : (Piece){0, 0};
        Terms terms = {.min_impulse = rigid ? -INFINITY : 0,
                       .max_impulse = rigid ? INFINITY : 0,
                       .least = piece.stop > 0 ? 0 : -INFINITY,
                       .most = piece.stop < 0 ? 0 : INFINITY};
        row->rigid_slope *= (double)(exact->island_mass / exact->mass);
        set_law(row, &terms, piece);
    }
    exact_steady(exact, 0);
}

static void add_effect(Solver *solver, size_t rank, float sign) {
    const Screw *effect = &solver->exact.bodies.items[rank].effect;
    SolverBody *body = &solver->bodies.items[solver->exact.system.nodes.items[rank]];
    body->velocity = vec3_add_scaled(body->velocity, effect->linear, sign);
    body->angular_velocity = vec3_add_scaled(body->angular_velocity, effect->angular, sign);
}

void exact_solve(Solver *solver) {
    Exact *exact = &solver->exact;
    for (size_t rank = 0; rank < exact->bodies.count; rank++) {
        add_effect(solver, rank, -1);
        exact->bodies.items[rank].spin = velocity_at(solver, exact->system.nodes.items[rank]).angular;
    }
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++) {
        ExactRow *rows = exact->rows.items + block->first_row;
        for (uint32_t side = 0; side < block->sides; side++) {
            NodeVector velocity = screw_widen(velocity_at(solver, block->places[side]));
            for (uint32_t i = 0; i < block->row_count; i++)
                rows[i].start = (side ? rows[i].start : 0) + node_dot(&rows[i].gradient[side], &velocity);
        }
    }
    exact_find_impulses(exact, solver->substep_time, true);
    for (size_t rank = 0; rank < exact->bodies.count; rank++) {
        exact->bodies.items[rank].effect = exact_change(exact, rank);
        add_effect(solver, rank, 1);
    }
}

// How far a block's rows may be mended in this substep.
static float furthest_mend(const Solver *solver, const ExactBlock *block) {
    Screw a = velocity_at(solver, block->places[0]), b = velocity_at(solver, block->places[1]);
    float speed =
        vec3_distance(a.linear, b.linear) + (vec3_length(a.angular) + vec3_length(b.angular)) * block->size;
    float time = solver->substep_time,
          radius = block->length > 0 ? float_min(block->length, block->size) : block->size;
    float steady =
        solver->has_contacts ? CAUTIOUS_SPEED : solver->rigid->scene->solver.max_depenetration_velocity;
    return (steady + speed * float_min(speed * time / radius, 1)) * time;
}

static bool is_astray(const Exact *exact) {
    for (const ExactRow *row = exact->rows.items; row < exact->rows.items + exact->rows.count; row++)
        if (float_max(fabsf(row->position.target), float_max(row->position.least, -row->position.most)) >
            TOLERANCE * row->unit)
            return true;
    return false;
}

static void set_position_laws(Solver *solver, const ExactBlock *block) {
    float furthest = furthest_mend(solver, block) / block->size;
    for (uint32_t i = 0; i < block->row_count; i++) {
        ExactRow *row = &solver->exact.rows.items[block->first_row + i];
        float cap = furthest * row->unit;
        Terms terms = row->position;
        terms.target = float_clamp(terms.target, -cap, cap);
        terms.least = float_min(terms.least, cap);
        terms.most = float_max(terms.most, -cap);
        if (block->yielding) terms = (Terms){.least = -INFINITY, .most = INFINITY};
        row->start = 0;
        set_law(row, &terms, first_piece(row));
    }
}

static void move_body(Solver *solver, size_t rank) {
    uint32_t place = solver->exact.system.nodes.items[rank];
    BodyBatch *batch = &solver->body_batches.items[place / LANES];
    int lane = (int)(place % LANES);
    Screw move = exact_change(&solver->exact, rank);
    Wide4 *rotations = &batch->rotation;
    Quat rotation =
        quat_mul((Quat){move.angular.x / 2, move.angular.y / 2, move.angular.z / 2, 1},
                 (Quat){rotations->x[lane], rotations->y[lane], rotations->z[lane], rotations->w[lane]});
    rotations->x[lane] = rotation.x;
    rotations->y[lane] = rotation.y;
    rotations->z[lane] = rotation.z;
    rotations->w[lane] = rotation.w;
    wide3_set_lane(&batch->travel, lane, vec3_add(wide3_lane(batch->travel, lane), move.linear));
    wide3_set_lane(&batch->turn, lane, vec3_add(wide3_lane(batch->turn, lane), move.angular));
}

static void mend(Solver *solver) {
    Exact *exact = &solver->exact;
    for (size_t i = 0; i < exact->blocks.count; i++) set_position_laws(solver, &exact->blocks.items[i]);
    exact_steady(exact, solver->substep_time);
    exact_find_impulses(exact, 1, false);
    for (size_t rank = 0; rank < exact->bodies.count; rank++) move_body(solver, rank);
}

void exact_end(Solver *solver, bool relaxing) {
    Exact *exact = &solver->exact;
    WIDE_PICK(solver->rigid->isa, exact_hand_over)(solver, relaxing);
    for (ExactRow *row = exact->rows.items; row < exact->rows.items + exact->rows.count; row++) {
        row->kept_piece = row->piece;
        if (solver->totalling) row->blow = 0;
        row->held = row->piece.stop ? 0 : row->impulse;
    }
    for (size_t rank = 0; rank < exact->bodies.count; rank++) {
        ExactBody *body = &exact->bodies.items[rank];
        Screw now = velocity_at(solver, exact->system.nodes.items[rank]);
        body->trend = (Screw){vec3_lerp(body->trend.linear, now.linear, 0.5F),
                              vec3_lerp(body->trend.angular, now.angular, 0.5F)};
    }
    if (!relaxing && is_astray(exact)) mend(solver);
}
