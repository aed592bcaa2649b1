// Lets each island take steps of its own length.
//
// The world's step is cut into equal intervals of at most TUNE_LONGEST_STEP, at whose ends all bodies are at
// one time. Within one, each round takes the bodies that are furthest behind through collision and one stride
// of the solver. Any other awake body is then inside its last stride. Where a pair has such a body, a copy is
// put where that was at the round's time, for the test. If the pair then has a contact, the body's
// island is taken back to that time for good, and joins the round. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/record.h"
#include "sim/rigid/view.h"
#include "sim/solver/problem.h"

// A tick's level is its count of trailing zeros. All bodies that wait for a tick of one level wait for the
// same.
enum { CLOCK_LEVELS = 16 };
_Static_assert(TICKS == 1U << CLOCK_LEVELS, "the last tick needs no level");

typedef struct RoundClock {
    uint32_t intervals, interval; // in the world's step, and the one now running
    double interval_time;
    uint32_t tick;        // of this round
    uint32_t round;       // counts all rounds, from 1
    float horizon;        // seconds in the longest stride that may start now
    uint32_t *ticks;      // for each body: the one that it has reached
    IndexArray due;       // the dynamic bodies that are at this round's tick, rising
    IndexArray due_pairs; // the live pairs with such a body, by key unless `few`; in the first round, all
    bool has_newcomers;   // bodies have been taken back since those were listed
    bool few;             // of the awake bodies are due, so that nothing may take time for the others
    uint64_t *waiting;    // for each level, a bit for each body
    size_t words;         // in a level
    uint32_t counts[CLOCK_LEVELS];
    uint32_t cuts; // there is a round, with bodies or not, wherever that many halvings cut an interval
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
bool clock_list_pairs(Rigid *rigid);
// Adds a dynamic body to this round.
void clock_enlist(RoundClock *clock, uint32_t index);
// Whether a body has gone past the round's time.
static inline bool clock_is_ahead(const RoundClock *clock, uint32_t index) {
    return clock->ticks[index] != clock->tick && clock->ticks[index] != NO_TICK;
}
// Puts a copy of such a body where it was at that time. Returns the travel and the turn that this undoes.
Twist clock_step_back(const Rigid *rigid, uint32_t index, Body *body);
// Quicker, for its centre alone. Returns the travel to undo.
Vec3 clock_look_back(const Rigid *rigid, uint32_t index, Vec3 *velocity);
// Takes back the island of a body that is ahead.
void clock_take_back_island(Rigid *rigid, uint32_t first);
// Gives up an interval that is not over.
void clock_abandon(RoundClock *clock);
