// How the constraint kernels read and write eight solver bodies at once.
#pragma once

#include "sim/math/wide_vector.h"
#include "sim/solver/state.h"

// Keeps the compiler from mixing the work before it with the work after, which would run out of registers.
#define WIDE_FENCE() __asm__ volatile("" ::: "memory")

// The first two rows of a SolverBody. They end with two floats of its travel, which are written back unchanged.
typedef struct Velocities {
    Motion motion;
    Wide travel_x, travel_y;
} Velocities;

enum {
    DISPLACEMENT_ROW = offsetof(SolverBody, travel.z) / sizeof(float),
    ROTATION_ROW = offsetof(SolverBody, rotation) / sizeof(float)
};

// A copy that no store can change, and that so stays in registers.
#define HELD_ROWS(rows)                                                                                        \
    { (rows)[0], (rows)[1], (rows)[2], (rows)[3], (rows)[4], (rows)[5], (rows)[6], (rows)[7] }

WIDE_INLINE Velocities load_velocities(float *const rows[LANES]) {
    Wide4 first = wide_load_rows(rows, 0), second = wide_load_rows(rows, 4);
    return (Velocities){{{first.x, first.y, first.z}, {first.w, second.x, second.y}}, second.z, second.w};
}

WIDE_INLINE void store_velocities(float *const bodies[LANES], Velocities value) {
    float *const rows[LANES] = HELD_ROWS(bodies);
    wide_store_rows(rows, 0, wide4_from3(value.motion.linear, value.motion.angular.x));
    wide_store_rows(rows, 4,
                    (Wide4){value.motion.angular.y, value.motion.angular.z, value.travel_x, value.travel_y});
}

WIDE_INLINE Motion load_displacement(float *const rows[LANES], Velocities velocities) {
    Wide4 third = wide_load_rows(rows, DISPLACEMENT_ROW);
    return (Motion){{velocities.travel_x, velocities.travel_y, third.x}, {third.y, third.z, third.w}};
}

WIDE_INLINE WideSymmetric load_inertia(const Solver *solver, float *const rows[LANES]) {
    Wide4 first = wide_load_rows(rows, solver->mass_offset + INERTIA_ROW),
          second = wide_load_rows(rows, solver->mass_offset + INERTIA_ROW + 4);
    return (WideSymmetric){first.x, first.y, first.z, first.w, second.x, second.y};
}

WIDE_INLINE WideMass load_mass(const Solver *solver, float *const rows[LANES]) {
    return (WideMass){wide3_from4(wide_load_rows(rows, solver->mass_offset + MASS_ROW)),
                      load_inertia(solver, rows)};
}

WIDE_INLINE void store_inertia(const Solver *solver, float *const rows[LANES], WideSymmetric inertia) {
    wide_store_rows(rows, solver->mass_offset + INERTIA_ROW,
                    (Wide4){inertia.xx, inertia.yy, inertia.zz, inertia.xy});
    wide_store_rows(rows, solver->mass_offset + INERTIA_ROW + 4,
                    (Wide4){inertia.xz, inertia.yz, WIDE_ZERO, WIDE_ZERO});
}

WIDE_INLINE WideSymmetric wide_symmetric_select(WideMask mask, WideSymmetric yes, WideSymmetric no) {
    return (WideSymmetric){wide_select(mask, yes.xx, no.xx), wide_select(mask, yes.yy, no.yy),
                           wide_select(mask, yes.zz, no.zz), wide_select(mask, yes.xy, no.xy),
                           wide_select(mask, yes.xz, no.xz), wide_select(mask, yes.yz, no.yz)};
}

#define MOTION_ZERO ((Motion){WIDE3_ZERO, WIDE3_ZERO})

WIDE_INLINE Motion motion_scale(Motion a, Wide s) {
    return (Motion){wide3_scale(a.linear, s), wide3_scale(a.angular, s)};
}

WIDE_INLINE Motion motion_add_scaled(Motion a, Motion b, Wide s) {
    return (Motion){wide3_add_scaled(a.linear, b.linear, s), wide3_add_scaled(a.angular, b.angular, s)};
}

WIDE_INLINE Wide motion_dot(Motion a, Motion b) {
    return wide3_dot(a.linear, b.linear) + wide3_dot(a.angular, b.angular);
}

WIDE_INLINE Motion motion_add(Motion a, Motion b) {
    return (Motion){wide3_add(a.linear, b.linear), wide3_add(a.angular, b.angular)};
}

WIDE_INLINE Motion motion_sub(Motion a, Motion b) {
    return (Motion){wide3_sub(a.linear, b.linear), wide3_sub(a.angular, b.angular)};
}

// A body at rest where it started.
WIDE_INLINE void clear_rows(float *rows) {
    wide_store(rows, WIDE_ZERO);
    wide_store(rows + LANES, (Wide){0, 0, 0, 0, 0, 0, 0, 1});
}

// Clears the batch's idle body, and points each lane at its constraint's two bodies or at that one.
WIDE_INLINE void find_bodies(const Solver *solver, uint32_t index, float *a[LANES], float *b[LANES]) {
    const Batch *batch = &solver->batches.items[index];
    SolverBody *bodies = solver->bodies.items;
    uint32_t last = (uint32_t)solver_place(solver, index, NO_INDEX),
             count = batch->kind == CONSTRAINT_COUPLING ? 0 : batch->count;
    float *idle = (float *)&bodies[last];
    clear_rows(idle);
    clear_rows(idle + solver->mass_offset);
    clear_rows(idle + 2 * solver->mass_offset);
    const Constraint *constraints = &solver->constraints.items[batch->first];
    for (uint32_t lane = 0; lane < count; lane++) {
        a[lane] = (float *)&bodies[count_min(constraints[lane].a, last)];
        b[lane] = (float *)&bodies[count_min(constraints[lane].b, last)];
    }
    for (uint32_t lane = count; lane < LANES; lane++) a[lane] = b[lane] = idle;
}

// Asks for the patches or joint blocks of a batch of the next run, if there is one.
WIDE_INLINE void solver_prefetch_items(const Solver *solver, uint32_t index) {
    if (index >= solver->batches.count) return;
    const Batch *batch = &solver->batches.items[index];
    const Constraint *next = &solver->constraints.items[batch->first], *end = next + batch->count;
    for (; next < end && batch->kind < CONSTRAINT_COUPLING; next++)
        prefetch_bytes(next->patch, offsetof(Patch, rolling_torque));
    for (; next < end && batch->kind >= CONSTRAINT_FIRST_JOINT; next++)
        prefetch_bytes(&solver->problem->joints->blocks.items[next->item], offsetof(JointBlock, preloads));
}

// Sets one of the solver's flags. Reading first keeps the cache line shared once it is set.
WIDE_INLINE void raise_flag(atomic_bool *flag) {
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

WIDE_INLINE WideMask used_lanes(const Solver *solver, uint32_t index) {
    return wide_first_lanes((int32_t)solver->batches.items[index].count);
}

// How a body is moving into the coming drift, for the curvature of its constraints.
typedef struct Course {
    Motion motion;
    Wide3 gyroscopic;
} Course;

WIDE_INLINE Course load_course(const Solver *solver, float *const rows[LANES]) {
    Wide4 first = wide_load_rows(rows, 2 * solver->mass_offset),
          second = wide_load_rows(rows, 2 * solver->mass_offset + 4);
    return (Course){
        {wide3_from4(wide_load_rows(rows, 2 * solver->mass_offset + DRIFT_ROW)), wide3_from4(first)},
        {first.w, second.x, second.y}};
}

// Whether a lane's result is to be written back.
WIDE_INLINE bool is_kept(const Solver *solver, uint32_t index, int lane) {
    return !solver->members.items[solver->lanes.items[index].islands[lane]].discarded;
}

// The lanes with a kinematic body, whose work is not summed.
WIDE_INLINE WideMask driven_lanes(const Solver *solver, uint32_t index) {
    const Batch *batch = &solver->batches.items[index];
    WideMask driven = {0};
    for (uint32_t lane = 0; solver->has_kinematic && lane < batch->count; lane++) {
        const Constraint *constraint = &solver->constraints.items[batch->first + lane];
        uint32_t high = count_max(constraint->a, constraint->b);
        driven[lane] = -(high != NO_INDEX && high >= solver->dynamic_count);
    }
    return driven;
}

// The loads that a batch's constraints came with.
WIDE_INLINE Wide given_loads(const Solver *solver, uint32_t index) {
    const Batch *batch = &solver->batches.items[index];
    Wide loads = WIDE_ZERO;
    for (uint32_t lane = 0; lane < batch->count; lane++)
        loads[lane] = solver->constraints.items[batch->first + lane].load;
    return loads;
}

// A load falls slowly, and rises by no more than itself and what this substep can bear, so that an impact does
// not pass for a weight.
WIDE_INLINE Wide lasting_load(const Solver *solver, Wide load, Wide before) {
    float borne = TUNE_STIFFNESS * TUNE_PLANNED_SAG * solver->problem->settings->tolerance /
                  (solver->substep_time * solver->substep_time);
    return wide_clamp(
        load, before * tune_remembered(solver->effort.time, solver->effort.substeps, TUNE_LOAD_SUBSTEPS),
        2.0F * before + borne);
}

// The share of a spring's force that is taken at the end of a substep: none while the substeps can follow the
// spring, so that it keeps its energy, and nearly all where they cannot. A body may have many springs, so that
// begins at a quarter of the stiffness at which one alone would swing a radian in a substep.
WIDE_INLINE Wide implicit_share(const Solver *solver, Wide stiffness, Wide response) {
    Wide phase = stiffness * response * (4 * solver->substep_time * solver->substep_time);
    return wide_max(1.0F - 1.0F / wide_max(phase, wide_splat(1)), wide_splat(1e-6F));
}

// In radians a second: a faster one has an implicit share even in the shortest substeps that it is given.
WIDE_INLINE float fastest_undamped_spring(const Solver *solver) {
    return 0.5F * TUNE_HIGHEST_SPRING_RATE / tune_coarseness(solver->problem->settings);
}

// The substeps a second that follow a spring: it swings at sqrt(k w), or creeps at k / c if that is slower.
WIDE_INLINE Wide rate_for_spring(const Solver *solver, Wide stiffness, Wide damping, Wide response) {
    Wide frequency = wide_sqrt(stiffness * response);
    frequency = wide_select(wide_greater(damping * frequency, stiffness), stiffness / damping, frequency);
    return wide_min(frequency / TUNE_SUBSTEP_PHASE, wide_splat(TUNE_HIGHEST_SPRING_RATE)) /
           tune_coarseness(solver->problem->settings);
}

// The speed under which an impact is no bounce: what is left of it would not rise by TUNE_LAST_BOUNCE against
// an acceleration, or is no more than that gives in two substeps, or than falling does in two searches for
// impacts, or would take a second to get as far.
WIDE_INLINE Wide least_bounce_speed(const Solver *solver, Wide acceleration, Wide falling, Wide size) {
    Wide height = TUNE_LAST_BOUNCE * solver->problem->settings->tolerance * size;
    Wide gained = 2.0F * wide_max(solver->substep_time * acceleration, solver->stage.ahead * falling);
    return wide_max(wide_max(wide_sqrt(2.0F * acceleration * height), gained), height);
}
