#include "sim/rigid/effort.h"

// Substeps a second for an island that asks for nothing more, and the most that any gets.
static const double BASE_RATE = 480, HIGHEST_RATE = 61440;
// The share of its size by which a contact may sink and a joint may stretch, and the radians that a joint may
// bend.
static const float SINK = 0.005F, STRETCH = 0.005F, BEND = 0.006F;
// A stack's stiffness against buckling must grow with its load and the square of its height; from about this
// many bodies high, that asks for more than the sinking does.
static const float BUCKLING_DEPTH = 11;
// The most radians that a body may turn in a substep.
static const float TURN = 0.2F;
// From this ratio of masses on, a light body may be crushed by an impact before any load can be measured.
// It may be squeezed by this share of its size.
static const float CRUSHING_RATIO = 16, CRUSH = 0.03F;
enum { PGS_SWEEPS = 12, PGS_RELAXING = 2 };

static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

// In substeps a second.
static float rate_needed(const Demand *demand, Vec3 gravity) {
    float depth = (float)demand->depth, height = depth / BUCKLING_DEPTH;
    float squared = demand->contact_load * (1 + height * height) / SINK;
    squared = float_max(squared, demand->stretch_load / STRETCH);
    squared = float_max(squared, demand->bend_load * (1 + depth) / BEND);
    squared = float_max(squared, demand->spin / (TURN * TURN));
    if (demand->lightest > CRUSHING_RATIO * demand->heaviest && demand->heaviest > 0) {
        float ratio = demand->lightest / demand->heaviest - CRUSHING_RATIO,
              give = CRUSH * demand->lightest_size;
        squared = float_max(squared, ratio * (demand->speed / give + 2 * vec3_length(gravity)) / give);
    }
    return sqrtf(squared);
}

// Counts come from a short ladder, so that many islands share one and can share lanes. An island keeps its
// count until half of it would do, as each change makes its springs settle anew.
static uint32_t adapt_substeps(const Scene *scene, const Demand *demand, Vec3 gravity) {
    uint32_t base = (uint32_t)ceil(BASE_RATE / scene->rate);
    double needed = (double)float_min(rate_needed(demand, gravity), (float)HIGHEST_RATE) / scene->rate;
    if (needed <= demand->substeps && 2 * needed > demand->substeps && demand->substeps > base)
        return demand->substeps;
    if (needed < 0.6 * demand->substeps) needed = 0.6 * demand->substeps;
    for (uint32_t count = base;; count *= 2) {
        if (count >= needed) return count;
        if (count + count / 2 >= needed) return count + count / 2;
    }
}

Effort effort_choose(const Scene *scene, const Demand *demand, Vec3 gravity) {
    uint32_t asked = scene->solver.position_iterations;
    uint32_t relaxing = larger(scene->solver.velocity_iterations, demand->velocity_iterations);
    if (scene->solver.kind == SOLVER_PGS)
        return (Effort){1, larger(asked ? asked : PGS_SWEEPS, demand->position_iterations),
                        relaxing ? relaxing : PGS_RELAXING};
    return (Effort){larger(asked ? asked : adapt_substeps(scene, demand, gravity), demand->position_iterations),
                    1, relaxing};
}
