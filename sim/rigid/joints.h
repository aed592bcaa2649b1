// The joints as the rigid stages see them: whose they are, what they bear, and whether they have broken.
// Each bool is false when memory runs out, unless it answers a question.
#pragma once

#include "sim/rigid/view.h"
#include "sim/solver/problem.h"

typedef struct JointRecord {
    Wrench total;                    // on its second body, over `time` of the last step in which it was awake
    float efforts[AXIS_COUNT];       // impulses, likewise
    float impulse_size, moment_size; // of a joint of one block: see JointBlock
    float time;
    uint32_t step;      // one more than that
    uint32_t window;    // or NO_INDEX if it cannot break
    uint32_t broken_at; // the step whose force broke it, or NO_INDEX
    bool broken, collides;
} JointRecord;

// A joint's impulses in the last slices of time, each that share of its `break_duration`.
enum { WINDOW_SLICES = 8 };

typedef struct LoadWindow {
    int64_t newest; // slice, counted from the start of the run
    Wrench slices[2 * WINDOW_SLICES + 2];
} LoadWindow;

typedef struct JointRecords {
    JointRecord *list;
    uint32_t *owners; // see joints_owner
    ARRAY(LoadWindow) windows;
    uint32_t *first_of_body; // into of_body, for each body and the end
    uint32_t *of_body;       // each body's joints, rising
    IndexArray sprung;       // those that may hold energy
    IndexArray geared;       // those with an armature
    ConstraintArray listed;  // the round's, between bodies' indices
    bool has_glue;
} JointRecords;

bool joints_create_records(Rigid *rigid);
void joints_free_records(JointRecords *records);
bool joints_snapshot_records(Rigid *rigid, Snapshot *snapshot);

// Whether an unbroken joint keeps two bodies from colliding.
bool joints_forbid_contact(const Rigid *rigid, uint32_t a, uint32_t b);
// Its first dynamic body, if it is unbroken and has none that is disabled; or NO_INDEX.
uint32_t joints_owner(const Rigid *rigid, uint32_t index);
// To be called once a body has changed its kind, or been enabled or disabled.
void joints_find_owners(Rigid *rigid, uint32_t body);
static inline bool joints_is_in_use(const Rigid *rigid, uint32_t index) {
    return joints_owner(rigid, index) != NO_INDEX;
}
// Wakes the sleeping bodies that are joined to one.
bool joints_wake_partners(Rigid *rigid, uint32_t body);
// Notes that a body has jumped, and may have left its joints out of place.
void joints_note_jump(Rigid *rigid, uint32_t body);
// Notes that a body has been given a velocity, which the armatures of its joints take on too.
void joints_note_velocity(Rigid *rigid, uint32_t body);
// Before an impulse, which an armature resists: gives those the rates that they were to take.
void joints_refresh_rates(Rigid *rigid, uint32_t body);
// Lists the joints of the round's bodies, in an order that no other island can change.
bool joints_list_constraints(Rigid *rigid);
// Keeps the coordinates of hinges and sliders that have no dynamic body, which the solver never sees.
void joints_follow_kinematic(Rigid *rigid);
bool joints_apply(Rigid *rigid, const Action *action);
// Breaks those that the threads have listed.
bool joints_break_overloaded(Rigid *rigid);

// joint_loads.c. Any thread may call the first two for its own island.
// Tells a breakable block what still counts against it at the end of a stride of some ticks from now.
void joints_recall_load(const Rigid *rigid, JointBlock *block, uint32_t ticks);
// Books what a constraint bore in such a stride, and lists its joint if that has broken.
bool joints_note_stride(Rigid *rigid, const Constraint *constraint, uint32_t ticks, IndexArray *broken);
// Books an impulse that cloth has put on a joint's first block, in some ticks up to now. Returns its load over
// what breaks it, or 0 if nothing does.
float joints_add_load(Rigid *rigid, uint32_t index, Wrench impulse, uint32_t ticks);
// Undoes a stride's booking for a body's joints, for the part of its stride that it is about to lose.
void joints_take_back(Rigid *rigid, uint32_t body);

// joint_state.c

JointState joints_state(const Rigid *rigid, uint32_t index);
// The kinetic energy of all armatures.
double joints_armature_energy(const Rigid *rigid);
