// Chooses the direct solver's constraints, and goes between it and the solver's bodies.
#include "sim/solver/direct.h"

#include <string.h>

#include "sim/math/lane.h"
#include "sim/solver/joint.h"

// The mass along a locked axis.
static const double IMMOVABLE = 1e40;
// All contacts are taken if they are no more than this many times those that must be.
enum { WHOLE_COST = 3 };
enum { QUICK_FACTORINGS = 4 }; // for each solution

void direct_free(Direct *direct) {
    sparse_free(&direct->system);
    ARRAY_FREE(direct->edges);
    ARRAY_FREE(direct->blocks);
    ARRAY_FREE(direct->terms);
    ARRAY_FREE(direct->rows);
    ARRAY_FREE(direct->masses);
    ARRAY_FREE(direct->changes);
}

static bool add_block(Solver *solver, uint32_t batch, int lane, const Constraint *constraint) {
    DirectBlock block = {.batch = batch, .lane = lane, .sides = 2, .places = {constraint->a, constraint->b}};
    if (constraint->kind == CONSTRAINT_COUPLING) {
        block.sides = COUPLING_BODIES;
        memcpy(block.places, solver->problem->joints->couplings.items[constraint->item].solver_places,
               sizeof block.places);
        for (int late = 2; late < COUPLING_BODIES; late++)
            if (block.places[late] == block.places[0] || block.places[late] == block.places[1])
                block.places[late] = NO_INDEX;
    }
    for (uint32_t a = 0; a < block.sides; a++)
        for (uint32_t b = a; b < block.sides; b++)
            if (count_max(block.places[a], block.places[b]) < solver->dynamic_count &&
                !ARRAY_PUSH(solver->direct.edges, (Edge){block.places[a], block.places[b]}))
                return false;
    return ARRAY_PUSH(solver->direct.blocks, block);
}

static bool is_needed(const Solver *solver, const Constraint *contact) {
    return contact->load > solver->effort.direct_load ||
           (solver->effort.direct_troubled && contact->troubled >= effort_least_trouble(&solver->effort));
}

// A load can move over to any contact, and a swept one would then give way. So where that costs little more,
// the direct solver takes them all. It always takes soft ones, whose loads are not known.
static bool takes_all(const Solver *solver) {
    size_t needed = 0;
    for (size_t i = 0; i < solver->contact_count; i++)
        needed += is_needed(solver, &solver->constraints.items[i]);
    return WHOLE_COST * needed >= solver->contact_count;
}

static bool list_blocks(Solver *solver) {
    bool all = takes_all(solver);
    solver->direct.blocks.count = solver->direct.edges.count = 0;
    for (uint32_t i = 0; i < solver->batches.count; i++) {
        const Batch *batch = &solver->batches.items[i];
        for (int lane = 0; lane < (int)batch->count; lane++) {
            const Constraint *constraint = &solver->constraints.items[batch->first + (uint32_t)lane];
            bool taken = batch->kind < CONSTRAINT_COUPLING ? all || is_needed(solver, constraint) ||
                                                                 (effort_has_direct_contacts(&solver->effort) &&
                                                                  patch_is_soft(constraint->patch))
                                                           : solver->effort.direct_joints;
            if (taken && !add_block(solver, i, lane, constraint)) return false;
        }
    }
    return true;
}

Planning direct_plan(Solver *solver) {
    Direct *direct = &solver->direct;
    Planning planning = list_blocks(solver) ? sparse_plan(&direct->system, solver->dynamic_count,
                                                          &direct->edges, solver->effort.budget)
                                            : PLAN_NO_MEMORY;
    if (planning != PLAN_MADE) return planning;
    size_t most = direct->blocks.count * MOST_BLOCK_ROWS, nodes = direct->system.nodes.count;
    if (!ARRAY_RESERVE(direct->terms, most) || !ARRAY_RESERVE(direct->rows, most) ||
        !ARRAY_RESIZE(direct->masses, nodes) || !ARRAY_RESIZE(direct->changes, nodes))
        return PLAN_NO_MEMORY;
    for (size_t i = 0; i < direct->blocks.count; i++) {
        DirectBlock *block = &direct->blocks.items[i];
        solver->lanes.items[block->batch].swept[block->lane] = 0;
        for (uint32_t side = 0; side < block->sides; side++)
            block->ranks[side] = block->places[side] < solver->dynamic_count
                                     ? direct->system.ranks.items[block->places[side]]
                                     : NO_INDEX;
    }
    direct->isa = solver->problem->isa;
    direct->stressed = false;
    direct->alone = direct->blocks.count == solver->constraints.count;
    return PLAN_MADE;
}

// A bit for each of a body's six velocities that is locked.
static uint32_t locks_of(const Body *body) {
    Vec3 free = body->inverse_mass;
    return (uint32_t)((free.x == 0) | (free.y == 0) << 1 | (free.z == 0) << 2) | (uint32_t)body->angular_locks
                                                                                     << 3;
}

static void weigh_body(const Solver *solver, uint32_t place, NodeMatrix *mass) {
    const Body *body = &solver->problem->bodies[solver->sources.items[place]];
    const WideMat3 *turned = &solver->body_batches.items[place / LANES].axes;
    int lane = (int)(place % LANES);
    const Vec3 axes[3] = {wide3_lane(turned->x, lane), wide3_lane(turned->y, lane),
                          wide3_lane(turned->z, lane)};
    double least = 1 / (double)vec3_largest(body->inverse_inertia);
    double sums[3][3] = {{least}, {0, least}, {0, 0, least}};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const double axis[3] = {(double)axes[k].x, (double)axes[k].y, (double)axes[k].z};
        double more = 1 / (double)vec3_component(body->inverse_inertia, k) - least;
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++) sums[i / 3][i % 3] += axis[i % 3] * (more * axis[i / 3]);
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        mass->rows[i] = (NodeVector){{0}};
        mass->rows[i].at[i] = (double)body->mass;
        mass->rows[3 + i] = (NodeVector){{0, 0, 0, sums[i][0], sums[i][1], sums[i][2]}};
    }
    for (uint32_t i = 0, locks = locks_of(body); locks >> i; i++)
        if (locks >> i & 1) mass->rows[i].at[i] += IMMOVABLE;
}

static const Body *body_of(const Solver *solver, size_t rank) {
    return &solver->problem->bodies[solver->sources.items[solver->direct.system.nodes.items[rank]]];
}

// Clears what is locked of a motion.
static double twice_energy(const Solver *solver, size_t rank, NodeVector *motion) {
    uint32_t locks = locks_of(body_of(solver, rank));
    double twice = 0;
    for (int i = 0; i < NODE_SIZE; i++)
        if (locks >> i & 1) motion->at[i] = 0;
    for (int i = 0; i < NODE_SIZE; i++)
        twice += motion->at[i] * node_dot(&solver->direct.masses.items[rank].rows[i], motion);
    return twice;
}

// Returns the kinetic energy of the change.
static double move_body(Solver *solver, size_t rank) {
    NodeVector *change = &solver->direct.changes.items[rank];
    float *velocities = (float *)&solver->bodies.items[solver->direct.system.nodes.items[rank]];
    double twice = twice_energy(solver, rank, change);
    for (int i = 0; i < NODE_SIZE; i++) velocities[i] = (float)((double)velocities[i] + change->at[i]);
    return twice / 2;
}

static void start_again(Direct *direct) {
    memset(direct->changes.items, 0, direct->changes.count * sizeof(NodeVector));
    for (DirectRow *row = direct->rows.items; row < direct->rows.items + direct->rows.count; row++) {
        row->impulse = row->start;
        row->rate = row->start_rate;
    }
}

// Troubled contacts are given up where Newton's method does not find them at once and the work is no longer
// small.
static bool is_dear(const Solver *solver, const Outcome *outcome) {
    return solver->effort.direct_troubled && outcome->factorings > QUICK_FACTORINGS * outcome->solutions &&
           (float)outcome->factorings * (float)solver->direct.blocks.count > TUNE_DIRECT_TRIAL;
}

// A mean of squares of lengths, each weighted by its energy, so that what stays in place does not count.
typedef struct MeanSquare {
    double sum, weight;
} MeanSquare;

static void add_square(MeanSquare *mean, double square, double energy) {
    mean->sum += square * energy;
    mean->weight += energy;
}

// Puts springs of `stiffness` / w in the place of a contact's points, and of its friction if that holds, and
// loads them with its impulses. Adds how far each would give alone.
static void spring_contact(Direct *direct, const DirectBlock *block, double stiffness, MeanSquare *give) {
    bool friction = false;
    for (DirectTerm *term = &direct->terms.items[block->first_term], *end = term + block->term_count;
         term < end && !friction; term++) {
        DirectRow *rows = &direct->rows.items[term->first_row];
        double impulse = direct_impulse_size(term, rows), length = term->own * impulse;
        friction = term->coefficient != 0;
        if (friction ? !term->holds : impulse == 0) continue;
        add_square(give, length * length, length * impulse);
        for (uint32_t i = 0; i < term->row_count; i++) {
            rows[i].trial -= stiffness * rows[i].impulse;
            for (uint32_t k = 0; k < term->row_count; k++)
                term->hessian[i][k] = i == k && impulse > 0 ? stiffness / term->own : 0;
        }
    }
}

static bool is_firm_contact(const Solver *solver, const DirectBlock *block) {
    uint32_t index = solver->batches.items[block->batch].first + (uint32_t)block->lane;
    return block->batch < solver->contact_batches && !patch_is_soft(solver->constraints.items[index].patch);
}

// Solves (M + J' H J + s C' W^-1 C) d = -s C' p, for the contacts' rows C and impulses p and the other rows J.
// For a large s, d is how the bodies would sink on springs that each give by w p.
float direct_measure_leverage(Solver *solver) {
    Direct *direct = &solver->direct;
    MeanSquare give = {0}, motion = {0};
    double lightest = HUGE_VAL;
    for (size_t rank = 0; rank < direct->masses.count; rank++)
        lightest = double_min(lightest, (double)body_of(solver, rank)->mass);
    for (DirectRow *row = direct->rows.items; row < ARRAY_END(direct->rows); row++) row->trial = row->impulse;
    double stiffness =
        (double)solver->members.items->island->mass / (lightest * TUNE_DIRECT_CONTACT_COMPLIANCE);
    for (const DirectBlock *block = direct->blocks.items; block < ARRAY_END(direct->blocks); block++)
        if (is_firm_contact(solver, block)) spring_contact(direct, block, stiffness, &give);
    if (give.sum == 0) return 0;
    WIDE_PICK(direct->isa, direct_find_step)(direct, true);
    for (size_t rank = 0; rank < direct->masses.count; rank++) {
        double twice = twice_energy(solver, rank, &direct->system.unknowns.items[rank]);
        add_square(&motion, twice / (double)body_of(solver, rank)->mass, twice);
    }
    return motion.sum > 0 ? (float)(motion.sum / motion.weight * give.weight / give.sum) : 0;
}

void direct_solve(Solver *solver) {
    Direct *direct = &solver->direct;
    direct->residual = 0;
    Outcome *outcome = &solver->members.items->island->outcome;
    if (!solver->members.items->busy || direct->blocks.count == 0 || solver_is_lost(solver)) return;
    for (size_t rank = 0; solver->stage.first && rank < direct->masses.count; rank++)
        weigh_body(solver, direct->system.nodes.items[rank], &direct->masses.items[rank]);
    direct_list_terms(solver);
    start_again(direct);
    outcome->solutions++;
    bool converged = direct_follow_pieces(direct, &outcome->factorings);
    if (!converged) {
        start_again(direct);
        converged =
            direct_follow_interior(direct, (double)solver->members.items->island->mass, &outcome->factorings);
    }
    if (!converged) start_again(direct);
    // Rows seldom come to repeat each other, so the first substep tells for the step, unless a joint is astray.
    bool looks = direct->stressed || solver->overlapping || solver->stage.time == 0 ||
                 solver->stage.kind == STAGE_IMPACT;
    if (converged && looks && solver->effort.direct_joints && solver->stage.kind != STAGE_PUSH)
        direct->stressed |= direct_relieve(direct);
    outcome->failures += !converged;
    if (is_dear(solver, outcome)) outcome->failures = MOST_DIRECT_FAILURES;
    double energy = 0;
    for (size_t rank = 0; rank < direct->masses.count; rank++) energy += move_body(solver, rank);
    double yielded = direct_keep_impulses(solver);
    direct->residual = (float)(!direct->alone || solver->stage.kind == STAGE_IMPACT ? energy : yielded);
}
