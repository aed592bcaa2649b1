// What the rigid stages keep about a body beside its mechanical state.
#pragma once

#include "sim/constraints/body.h"

// An interval of time (see clock.h) has this many ticks. A stride is a power of two of them, and starts at a
// multiple of its length.
#define TICKS 0x10000U
// The tick of a body that the solver does not move.
#define NO_TICK UINT32_MAX

// For each kilogram, but that an island's drift and peak are the sums for its bodies: see energy_monitor.h.
typedef struct EnergyMemory {
    float recent_loss; // in one stride
    float drift;
    float peak; // of the energy that the drift is a share of
} EnergyMemory;

// What an island remembers of the effort that it needed. Each of its bodies has a copy.
typedef struct EffortMemory {
    float needed_rate;  // substeps a second, for its springs, its joints' forces and its errors; it fades
    float rolling_rate; // likewise, for what rolling loses; an island's is the mean over its mass
    float rate;         // that it last had
    float stride_rate;  // strides a second, as longer ones have had to be taken again; it fades
    float direct_load;  // that it last had
    EnergyMemory energy;
    float factorings;      // that a direct solution has lately taken, beyond the first
    float direct_time;     // seconds for which its joints are still to be solved directly
    float trap_time;       // and for which nothing more is to be spent on an overlap that would not yield
    float dense_time;      // and for which its loops are known to be too dense for the direct solver
    float surplus;         // see Outcome: its recent mean, for each kilogram and substep
    float stilling;        // the sweeps that it may have in a substep against that, as a power of two
    float leverage;        // see Outcome
    float tipping;         // see tipping.h; it fades as a load does
    float measured_strain; // the strain energy of its contacts for which the leverage holds
    float debt;            // what measuring that has cost, in strides of its own, and is yet to be saved up
    uint32_t tree_depth;   // see Outcome
    bool swept_loops;      // they were last swept as that cost less
} EffortMemory;

// These two add what a body remembers to what its island does: the extremes, and the sums over its mass.
static inline void effort_memory_join(EffortMemory *all, const EffortMemory *own) {
    all->needed_rate = float_max(all->needed_rate, own->needed_rate);
    all->rate = float_max(all->rate, own->rate);
    all->stride_rate = float_max(all->stride_rate, own->stride_rate);
    all->direct_load = float_min(all->direct_load, own->direct_load);
    all->energy.recent_loss = float_max(all->energy.recent_loss, own->energy.recent_loss);
    all->factorings = float_max(all->factorings, own->factorings);
    all->direct_time = float_max(all->direct_time, own->direct_time);
    all->trap_time = float_max(all->trap_time, own->trap_time);
    all->dense_time = float_max(all->dense_time, own->dense_time);
    all->surplus = float_min(all->surplus, own->surplus);
    all->stilling = float_max(all->stilling, own->stilling);
    all->leverage = float_max(all->leverage, own->leverage);
    all->tipping = float_max(all->tipping, own->tipping);
    all->measured_strain = float_max(all->measured_strain, own->measured_strain);
    all->debt = float_max(all->debt, own->debt);
    all->tree_depth = count_max(all->tree_depth, own->tree_depth);
    all->swept_loops |= own->swept_loops;
}

static inline void effort_memory_weigh(EffortMemory *all, const EffortMemory *own, float mass) {
    all->rolling_rate += mass * own->rolling_rate;
    all->energy.drift += mass * own->energy.drift;
    all->energy.peak += mass * own->energy.peak;
}

// How long a body has been near one place, and how far it is from there.
typedef struct Stay {
    float time;
    Vec3 travel, turn;
} Stay;

// How still a body has been: see sleep.c.
typedef struct Rest {
    float time;
    float speed, gaining_time; // squared; and for how long that has risen
    Stay still, swaying;
    bool settled;
    float swayed;       // how far from where `swaying` began
    uint32_t reversals; // of the growth of that
} Rest;

// A span of time in which a constraint on a body has been over the tolerance, and its error at the start.
typedef struct Unmet {
    double since, until;
    float error;
} Unmet;

typedef struct BodyRecord {
    Vec3 travel, turn;               // over the world's step so far; the second is a rotation vector
    Quat start_orientation;          // of that step
    uint32_t moved_step;             // one more than the step that those are of
    uint32_t stride;                 // the ticks in its last one
    uint32_t substeps;               // in the world's step so far
    uint32_t next_mate;              // the island that it took that in is a ring
    float kept_share;                // of the stride, which is under 1 once it has been taken back
    float first_bounce, last_bounce; // in its island, as shares of that stride; negative if there was none
    float time_limit;                // on the coming stride, from its pairs, in seconds
    bool strayed;                    // from the way that its boxes cover, so that they are to be renewed
    uint8_t cuts;                    // of the span that a fabric is to follow it through: see spans.h
    bool drowsy;                     // its island may sleep after its last stride
    bool off_path;                   // a kinematic body that the timeline has taken off its path
    float path_range;                // of the velocity of its surface on all of that,
    float path_frequency;            // and its frequency around this interval: see vibration.h
    float crushing_depth;            // a piece that is knocked loose sinks into others by this share of a size,
    double crushes_until;            // up to this time: see crushing.c
    uint64_t hash;
    EffortMemory effort;
    Unmet unmet;
    Rest rest;
    uint32_t sleep_leader, next_sleeper; // a sleeping island is a list that starts at its leader
    uint32_t dormant_pairs;              // the leader's list of the island's pairs
    uint32_t teleport_step;              // the first step to show its last teleport, or 0
    WorldPose origin;                    // of a kinematic body, when the interval began
} BodyRecord;

static inline WorldPose record_start_pose(const BodyRecord *record, const Body *body) {
    return (WorldPose){dvec3_offset(body->center, vec3_negate(record->travel)), record->start_orientation};
}

// Starts the sums afresh if they are of an earlier step.
static inline void record_enter_step(BodyRecord *record, uint32_t step, Quat orientation) {
    if (record->moved_step == step + 1) return;
    record->moved_step = step + 1;
    record->travel = record->turn = (Vec3){0, 0, 0};
    record->start_orientation = orientation;
    record->substeps = 0;
}
