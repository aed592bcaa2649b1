// Finds the impulses that meet the laws of all of an island's rows, by Newton's method on their pieces.
#include <float.h>
#include <string.h>

#include "sim/exact/exact.h"

// After the first number of rounds a row may only tighten, which cannot go in circles and cannot add energy.
enum { FREE_ROUNDS = 6, MOST_ROUNDS = 14 };

// A force that acts far from a light body swings it like a stiff spring (geometric stiffness: Andrews,
// Teichmann and Kry, 2017). The body is given the inertia at which the impulse of one substep turns it by at
// most this many radians, once it needs this many times what it has. A rod's ends are steadied likewise.
static const float WIDEST_SWING = 0.25F, SWELLING_STEP = 2;
// The mass along a locked axis.
static const double IMMOVABLE = 1e40;

static double slope_of(const ExactRow *row) {
    return (row->piece.drive ? 0 : row->law.slope) + (row->piece.stop ? row->law.stop_slope : 0);
}

static double impulse_at(const ExactRow *row, double rate) {
    const Law *law = &row->law;
    double drive = row->piece.drive == 0  ? law->slope * (law->target - rate)
                   : row->piece.drive > 0 ? law->max_impulse
                                          : law->min_impulse;
    return row->piece.stop ? drive + law->stop_slope * ((row->piece.stop > 0 ? law->least : law->most) - rate)
                           : drive;
}

static void add_body(NodeVector *rows, const ExactBody *body) {
    const Vec3 axes[3] = {body->axes.x, body->axes.y, body->axes.z};
    for (int k = 0; k < 3; k++) {
        NodeVector axis = screw_widen((Screw){.angular = axes[k]});
        rows[k].at[k] += (double)body->mass;
        for (int i = 3; i < NODE_SIZE; i++)
            node_add_scaled(&rows[i], &axis, (double)vec3_component(body->swollen, k) * axis.at[i]);
    }
    for (int i = 0; body->locks && i < NODE_SIZE; i++)
        if (body->locks >> i & 1) rows[i].at[i] += IMMOVABLE;
}

// To the entry between two sides of a block.
static void add_rows(NodeMatrix *entry, const ExactRow *rows, uint32_t count, uint32_t earlier,
                     uint32_t later) {
    for (const ExactRow *row = rows; row < rows + count; row++) {
        double slope = slope_of(row);
        if (slope == 0) continue;
        const NodeVector across = row->gradient[later];
#pragma GCC unroll 6
        for (int i = 0; i < NODE_SIZE; i++)
            node_add_scaled(&entry->rows[i], &across, slope * row->gradient[earlier].at[i]);
    }
}

static void factor(Exact *exact) {
    Sparse *system = &exact->system;
    sparse_clear(system);
    for (size_t i = 0; i < exact->bodies.count; i++)
        add_body(system->diagonal.items[i].rows, &exact->bodies.items[i]);
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++)
        for (uint32_t b = 0; b < block->sides; b++)
            for (uint32_t a = 0; block->ranks[b] != NO_INDEX && a < block->sides; a++)
                if (block->ranks[a] <= block->ranks[b])
                    add_rows(sparse_entry(system, block->ranks[a], block->ranks[b]),
                             exact->rows.items + block->first_row, block->row_count, a, b);
    sparse_factor(system);
}

// The inertia that a body has been lent pulls its spin towards its trend, and so resists only what is sudden.
static void load_bodies(Exact *exact, float time) {
    for (size_t i = 0; i < exact->bodies.count; i++) {
        const ExactBody *body = &exact->bodies.items[i];
        float kept = float_min(EXACT_FASTEST_TREND / (time * vec3_length(body->trend.angular) + FLT_MIN), 1);
        Vec3 lag =
            mat3_apply_transposed(body->axes, vec3_sub(vec3_scale(body->trend.angular, kept), body->spin));
        Vec3 pull = vec3_mul(vec3_sub(body->swollen, body->inertia), lag);
        exact->system.unknowns.items[i] = screw_widen((Screw){.angular = mat3_apply(body->axes, pull)});
    }
}

static void load_block(Exact *exact, const ExactBlock *block) {
    for (uint32_t i = 0; i < block->row_count; i++) {
        const ExactRow *row = &exact->rows.items[block->first_row + i];
        double impulse = impulse_at(row, row->start);
        for (uint32_t side = 0; side < block->sides; side++)
            if (block->ranks[side] != NO_INDEX)
                node_add_scaled(&exact->system.unknowns.items[block->ranks[side]], &row->gradient[side],
                                impulse);
    }
}

static void read_block(Exact *exact, const ExactBlock *block) {
    for (uint32_t i = 0; i < block->row_count; i++) {
        ExactRow *row = &exact->rows.items[block->first_row + i];
        double rate = row->start;
        for (uint32_t side = 0; side < block->sides; side++)
            if (block->ranks[side] != NO_INDEX)
                rate += node_dot(&row->gradient[side], &exact->system.unknowns.items[block->ranks[side]]);
        row->rate = rate;
        row->impulse = impulse_at(row, rate);
    }
}

// Moves one piece towards the wanted one: a jump over the steep piece in the middle would come straight back.
static bool revise_piece(ExactRow *row, bool may_loosen) {
    const Law *law = &row->law;
    Piece old = row->piece;
    double drive = law->slope * (law->target - row->rate);
    int end = drive > law->max_impulse ? 1 : drive < law->min_impulse ? -1 : 0;
    int stop = row->rate < law->least ? 1 : row->rate > law->most ? -1 : 0;
    if (law->min_impulse < law->max_impulse && end != old.drive && (old.drive || may_loosen))
        row->piece.drive = (int8_t)(old.drive ? 0 : end);
    if (stop != old.stop && (!old.stop || may_loosen)) row->piece.stop = (int8_t)(old.stop ? 0 : stop);
    return row->piece.drive != old.drive || row->piece.stop != old.stop;
}

// A row that may be on the wrong piece for good is asked only to hold still, which takes no energy: a stop does
// not close its gap, and a drive that is past its largest force does not go for its target.
static bool pacify(ExactRow *row) {
    Law *law = &row->law, old = *law;
    double drive = law->slope * (law->target - row->rate);
    if (row->piece.stop > 0) law->least = fmin(fmax(law->least, 0), law->most);
    if (row->piece.stop < 0) law->most = fmax(fmin(law->most, 0), law->least);
    if (row->piece.drive == 0 && (drive > law->max_impulse || drive < law->min_impulse)) law->target = 0;
    return law->least != old.least || law->most != old.most || law->target != old.target;
}

// The impulse on one side of a block, with its torque about the anchor.
static Screw wrench_on(const Exact *exact, const ExactBlock *block, uint32_t side) {
    NodeVector total = {{0}};
    for (uint32_t i = 0; i < block->row_count; i++) {
        const ExactRow *row = &exact->rows.items[block->first_row + i];
        node_add_scaled(&total, &row->gradient[side], row->impulse);
    }
    Screw sum = screw_from(&total);
    return (Screw){sum.linear, vec3_sub(sum.angular, vec3_cross(block->arms[side], sum.linear))};
}

float exact_strain(const Exact *exact, const ExactBlock *block) {
    if (block->force_weakness + block->torque_weakness == 0) return 0;
    Screw wrench = wrench_on(exact, block, 1);
    return float_max(vec3_length(wrench.linear) * block->force_weakness,
                     vec3_length(wrench.angular) * block->torque_weakness);
}

// A joint that is about to break passes on no more than it can bear.
static bool revise_yield(Exact *exact, ExactBlock *block) {
    if (block->yielding) return false;
    float strain = exact_strain(exact, block);
    block->yielding = strain > 1;
    for (uint32_t i = 0; block->yielding && i < block->row_count; i++) {
        ExactRow *row = &exact->rows.items[block->first_row + i];
        double borne = row->impulse / (double)strain;
        row->law = (Law){.min_impulse = borne, .max_impulse = borne, .least = -HUGE_VAL, .most = HUGE_VAL};
        row->piece = (Piece){1, 0};
    }
    return block->yielding;
}

// A force towards the centre of mass needs nothing: it is meant to buckle the body.
static void add_need(Exact *exact, const ExactBlock *block, uint32_t side, Screw wrench, float time) {
    float inwards = -vec3_dot(wrench.linear, block->arms[side]);
    if (inwards > 0)
        wrench.linear = vec3_add_scaled(wrench.linear, block->arms[side],
                                        inwards / (vec3_length_squared(block->arms[side]) + FLT_MIN));
    ExactBody *body = &exact->bodies.items[block->ranks[side]];
    Vec3 arm = mat3_apply_transposed(body->axes, block->arms[side]), square = vec3_mul(arm, arm);
    Vec3 levers = {sqrtf(square.y + square.z), sqrtf(square.z + square.x), sqrtf(square.x + square.y)};
    Vec3 torques = vec3_add_scaled(vec3_splat(vec3_length(wrench.angular)), levers, vec3_length(wrench.linear));
    body->needed = vec3_add_scaled(body->needed, torques, time / WIDEST_SWING);
}

// Returns whether the rod's ends needed `step` times the steadying that they had.
static bool steady_rod(Exact *exact, const ExactBlock *block, double tension, float time, float step) {
    ExactRow *rows = exact->rows.items + block->first_row;
    double mass = HUGE_VAL,
           needed = fmin(tension * (double)(time / (block->length * WIDEST_SWING)), rows->rigid_slope);
    for (uint32_t side = 0; side < block->sides; side++)
        if (block->ranks[side] != NO_INDEX)
            mass = fmin(mass, (double)exact->bodies.items[block->ranks[side]].mass);
    if (block->yielding || needed <= (double)step * (mass + rows[1].law.slope)) return false;
    rows[1].law.slope = rows[2].law.slope = needed - mass;
    return true;
}

void exact_steady(Exact *exact, float time) {
    ExactBody *bodies = exact->bodies.items, *end = bodies + exact->bodies.count;
    for (ExactBody *body = bodies; body < end; body++) body->needed = (Vec3){0, 0, 0};
    for (const ExactBlock *block = exact->blocks.items; block < exact->blocks.items + exact->blocks.count;
         block++) {
        const Screw wrenches[2] = {{vec3_negate(block->last.linear), block->last.angular}, block->last};
        for (uint32_t side = 0; side < COUNT_OF(wrenches); side++)
            if (block->ranks[side] != NO_INDEX) add_need(exact, block, side, wrenches[side], time);
        if (block->length == 0) continue;
        Vec3 along = screw_from(&exact->rows.items[block->first_row].gradient[1]).linear;
        steady_rod(exact, block, (double)-vec3_dot(block->last.linear, along), time, 1);
    }
    for (ExactBody *body = bodies; body < end; body++) body->swollen = vec3_max(body->inertia, body->needed);
    exact->factored = false;
}

static bool revise(Exact *exact, float time, bool may_yield, bool may_loosen) {
    bool changed = false;
    ExactBlock *blocks = exact->blocks.items, *end = blocks + exact->blocks.count;
    for (size_t i = 0; i < exact->rows.count; i++) changed |= revise_piece(&exact->rows.items[i], may_loosen);
    if (changed && may_loosen) return true;
    for (size_t i = 0; !may_loosen && i < exact->rows.count; i++) changed |= pacify(&exact->rows.items[i]);
    for (ExactBlock *block = blocks; may_yield && block < end; block++) changed |= revise_yield(exact, block);
    for (size_t i = 0; i < exact->bodies.count; i++) exact->bodies.items[i].needed = (Vec3){0, 0, 0};
    for (const ExactBlock *block = blocks; block < end; block++) {
        for (uint32_t side = 0; side < block->sides; side++)
            if (block->ranks[side] != NO_INDEX)
                add_need(exact, block, side, wrench_on(exact, block, side), time);
        if (block->length > 0)
            changed |=
                steady_rod(exact, block, -exact->rows.items[block->first_row].impulse, time, SWELLING_STEP);
    }
    for (ExactBody *body = exact->bodies.items; body < exact->bodies.items + exact->bodies.count; body++) {
        if (vec3_largest(vec3_add_scaled(body->needed, body->swollen, -SWELLING_STEP)) <= 0) continue;
        body->swollen = vec3_max(body->swollen, body->needed);
        changed = true;
    }
    return changed;
}

void exact_find_impulses(Exact *exact, float time, bool moving) {
    const ExactBlock *blocks = exact->blocks.items, *end = blocks + exact->blocks.count;
    for (int round = 0; round == 0 || (round < MOST_ROUNDS && !exact->factored); round++) {
        if (!exact->factored) factor(exact);
        if (moving)
            load_bodies(exact, time);
        else
            memset(exact->system.unknowns.items, 0, exact->bodies.count * sizeof(NodeVector));
        for (const ExactBlock *block = blocks; block < end; block++) load_block(exact, block);
        sparse_solve(&exact->system);
        for (const ExactBlock *block = blocks; block < end; block++) read_block(exact, block);
        exact->factored = !revise(exact, time, moving, round < FREE_ROUNDS);
    }
}
