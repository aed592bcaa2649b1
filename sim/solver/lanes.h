// How the constraint kernels read and write eight solver bodies at once.
#pragma once

#include "sim/math/wide_vector.h"
#include "sim/rigid/state.h"
#include "sim/solver/solver.h"

// Keeps the compiler from mixing the work before it with the work after, which would run out of registers.
#define WIDE_FENCE() __asm__ volatile("" ::: "memory")

// A linear and an angular part: velocities, displacements or impulses.
typedef struct Motion {
    Wide3 linear, angular;
} Motion;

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

WIDE_INLINE WideMass load_mass(const Solver *solver, float *const rows[LANES]) {
    Wide4 first = wide_load_rows(rows, solver->mass_offset),
          second = wide_load_rows(rows, solver->mass_offset + 4),
          third = wide_load_rows(rows, solver->mass_offset + 8);
    return (WideMass){{third.x, third.y, third.z}, {first.x, first.y, first.z, first.w, second.x, second.y}};
}

// The rows of the inertia end with a copy of the last float of the travel, which spares most joints a row.
enum { SPARE_TRAVEL = 6 };

WIDE_INLINE void store_inertia(const Solver *solver, float *const rows[LANES], WideSymmetric inertia,
                               Wide travel_z) {
    wide_store_rows(rows, solver->mass_offset, (Wide4){inertia.xx, inertia.yy, inertia.zz, inertia.xy});
    wide_store_rows(rows, solver->mass_offset + 4, (Wide4){inertia.xz, inertia.yz, travel_z, WIDE_ZERO});
}

// For what moves a body other than in a substep.
WIDE_INLINE void copy_travel(const Solver *solver, float *const rows[LANES]) {
    for (int lane = 0; solver->has_joints && lane < LANES; lane++)
        rows[lane][solver->mass_offset + SPARE_TRAVEL] = rows[lane][DISPLACEMENT_ROW];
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

// Clears the batch's idle body, and points each lane at its link's two bodies or at that one.
WIDE_INLINE void find_bodies(const Solver *solver, uint32_t index, float *a[LANES], float *b[LANES]) {
    const Batch *batch = &solver->batches.items[index];
    float *idle = solver_rows(solver, index, NO_INDEX);
    clear_rows(idle);
    clear_rows(idle + solver->mass_offset);
    SolverBody *bodies = solver->bodies.items;
    const Link *links = &solver->links.items[batch->first_link];
    uint32_t last = (uint32_t)solver->sources.count + index,
             count = batch->kind == LINK_COUPLING ? 0 : batch->count;
    for (uint32_t lane = 0; lane < count; lane++) {
        a[lane] = (float *)&bodies[links[lane].a < last ? links[lane].a : last];
        b[lane] = (float *)&bodies[links[lane].b < last ? links[lane].b : last];
    }
    for (uint32_t lane = count; lane < LANES; lane++) a[lane] = b[lane] = idle;
}

// Asks for the pairs or joint blocks of a batch of the next run, if there is one.
WIDE_INLINE void solver_prefetch_items(const Solver *solver, uint32_t index) {
    if (index >= solver->batches.count) return;
    const Batch *batch = &solver->batches.items[index];
    const Link *link = &solver->links.items[batch->first_link], *end = link + batch->count;
    for (; link < end && batch->kind < LINK_COUPLING; link++)
        prefetch_bytes(&solver->rigid->pairs.pool.items[link->item], offsetof(Pair, cache));
    for (; link < end && batch->kind >= LINK_FIRST_JOINT; link++)
        prefetch_bytes(&solver->rigid->joints.blocks.items[link->item], sizeof(JointBlock));
}

// Sets one of the solver's flags. Reading first keeps the cache line shared once it is set.
WIDE_INLINE void raise_flag(atomic_bool *flag) {
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

// A load as the effort rules see it: see EFFORT_LOAD_STEP.
WIDE_INLINE Wide sustain_load(const Solver *solver, Wide load, Wide before) {
    return wide_min(load, 2.0F * before + EFFORT_LOAD_STEP / (solver->substep_time * solver->substep_time));
}
