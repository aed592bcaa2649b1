// Lets each island take steps of its own length.
//
// The world's step is cut into equal intervals of at most TUNE_LONGEST_STEP, at whose ends all bodies are at
// one time. Within one, each round takes the bodies that are furthest behind through collision and one stride
// of the solver. Any other awake body is then inside its last stride. Where a pair has such a body, that is
// borrowed: put where it was at the round's time, for the test. If the pair then has a contact, the body's
// island is taken back to that time for good, and joins the round. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/record.h"
#include "sim/rigid/view.h"

typedef struct Loan {
    uint32_t body;
    WorldPose pose;
    Vec3 velocity, angular_velocity;
} Loan;

typedef struct RoundClock {
    uint32_t intervals, interval; // in the world's step, and the one now running
    double interval_time;
    uint32_t tick;        // of this round
    uint32_t round;       // counts all rounds, from 1
    float horizon;        // seconds in the longest stride that may start now
    uint32_t *ticks;      // for each body: the one that it has reached
    IndexArray due;       // the dynamic bodies that are at this round's tick, rising
    IndexArray due_pairs; // the live pairs with such a body; in the first round, all
    bool has_newcomers;   // bodies have been taken back since those were listed
    ARRAY(Loan) loans;
} RoundClock;

bool clock_create(RoundClock *clock, const Scene *scene);
void clock_free(RoundClock *clock);
// Seconds into the interval, and since the start of the run.
static inline double clock_offset(const RoundClock *clock, uint32_t tick) {
    return clock->interval_time * tick / TICKS;
}
double clock_time(const Rigid *rigid, uint32_t tick);

void clock_begin_interval(Rigid *rigid);
// Goes on to the earliest tick that a body is at. Returns false if the interval is over.
bool clock_next_round(Rigid *rigid);
bool clock_list_bodies(Rigid *rigid);
// Lists the pairs, and borrows the bodies that they need.
bool clock_list_pairs(Rigid *rigid);
// Returns those, or takes their islands back.
void clock_settle_loans(Rigid *rigid);
