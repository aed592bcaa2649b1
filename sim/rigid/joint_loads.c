// What joints bear: over the world's step, for reports, and over a sliding window of time, for breaking.
#include <string.h>

#include "sim/constraints/glue.h"
#include "sim/rigid/state.h"

// A load is followed through up to this many times its bodies' turn in a stride, as the last may have been
// longer.
static const float FOLLOWED_TURNS = 2;
// Radians. Less makes no difference.
static const float LEAST_TURN = 1e-3F;

static Wrench wrench_add(Wrench sum, Wrench more, float scale) {
    return (Wrench){vec3_add_scaled(sum.linear, more.linear, scale),
                    vec3_add_scaled(sum.angular, more.angular, scale)};
}

// A tick of this interval, in a joint's slices.
static double in_slices(const Rigid *rigid, uint32_t joint, uint32_t tick) {
    return clock_time(rigid, tick) * WINDOW_SLICES / (double)rigid->scene->joints.items[joint].break_duration;
}

static Wrench *slice_at(LoadWindow *window, int64_t slice) {
    return &window->slices[slice % (int64_t)COUNT_OF(window->slices)];
}

static bool is_remembered(const LoadWindow *window, int64_t slice) {
    return slice >= 0 && slice <= window->newest && slice > window->newest - (int64_t)COUNT_OF(window->slices);
}

// Spreads an impulse evenly over a span.
static void add_to_window(LoadWindow *window, Wrench impulse, double from, double to) {
    int64_t last = (int64_t)ceil(to) - 1, room = (int64_t)COUNT_OF(window->slices);
    for (int64_t slice = last; slice > window->newest && slice > last - room; slice--)
        *slice_at(window, slice) = (Wrench){0};
    if (last > window->newest) window->newest = last;
    for (int64_t slice = last; (double)slice + 1 > from && is_remembered(window, slice); slice--)
        *slice_at(window, slice) =
            wrench_add(*slice_at(window, slice), impulse,
                       (float)((fmin(to, (double)slice + 1) - fmax(from, (double)slice)) / (to - from)));
}

// All from a time until now. The oldest slice counts by its share of what has been filled.
static Wrench sum_window(LoadWindow *window, double from, double now) {
    Wrench sum = {0};
    for (int64_t slice = window->newest; (double)slice + 1 > from && is_remembered(window, slice); slice--) {
        double end = fmin(now, (double)slice + 1);
        if (end > fmax(from, (double)slice))
            sum = wrench_add(sum, *slice_at(window, slice),
                             (float)((end - fmax(from, (double)slice)) / (end - (double)slice)));
    }
    return sum;
}

// The least turn from one direction to another, as its sine about its axis; or none, if that is over `most`
// radians.
static Vec3 turn_between(Vec3 from, Vec3 to, float most) {
    float lengths = vec3_length(from) * vec3_length(to);
    if (vec3_dot(from, to) <= 0 || lengths == 0) return (Vec3){0};
    Vec3 sine = vec3_scale(vec3_cross(from, to), 1 / lengths);
    return vec3_length(sine) <= most ? sine : (Vec3){0};
}

static Vec3 turned(Vec3 vector, Vec3 sine) {
    Vec3 across = vec3_cross(sine, vector);
    return vec3_add_scaled(vec3_add(vector, across), vec3_cross(sine, across),
                           1 / (1 + sqrtf(float_max(1 - vec3_length_squared(sine), 0))));
}

// A load that goes round with its bodies, as a rotor's does, would cancel in the window. So that turns with it.
static void follow_load(const Rigid *rigid, const JointBlock *block, LoadWindow *window, Wrench impulse) {
    float most = FOLLOWED_TURNS * float_max(vec3_length(rigid->bodies[block->bodies[0]].stride_turn),
                                            vec3_length(rigid->bodies[block->bodies[1]].stride_turn));
    if (most < LEAST_TURN || window->newest < 0) return;
    Wrench last = *slice_at(window, window->newest);
    Vec3 linear = turn_between(last.linear, impulse.linear, most),
         angular = turn_between(last.angular, impulse.angular, most);
    for (Wrench *slice = window->slices; slice < window->slices + COUNT_OF(window->slices); slice++)
        *slice = (Wrench){turned(slice->linear, linear), turned(slice->angular, angular)};
}

static Wrench recent_load(const Rigid *rigid, uint32_t joint, uint32_t now, uint32_t end) {
    LoadWindow *window = &rigid->joint_records.windows.items[rigid->joint_records.list[joint].window];
    return sum_window(window, in_slices(rigid, joint, end) - WINDOW_SLICES, in_slices(rigid, joint, now));
}

void joints_recall_load(const Rigid *rigid, JointBlock *block, uint32_t ticks) {
    block->recent = recent_load(rigid, block->joint, rigid->clock.tick, rigid->clock.tick + ticks);
}

// The load of a gear or a rack is that along its second joint's axis, and is kept as the X of a torque or a
// force.
static Wrench stride_impulse(const Rigid *rigid, uint32_t index) {
    const Joint *joint = &rigid->joints.list[index];
    Wrench sum = {0};
    for (uint32_t i = joint->first_block; i < joint->first_block + joint->block_count; i++)
        sum = wrench_add(
            sum, (Wrench){rigid->joints.blocks.items[i].impulse, rigid->joints.blocks.items[i].moment}, 1);
    const SceneJoint *sources = rigid->scene->joints.items;
    if (joint->block_count == 0)
        (sources[sources[index].coupling.joints[1]].kind == JOINT_REVOLUTE ? &sum.angular : &sum.linear)->x =
            rigid->joints.couplings.items[joint->first_block].impulse;
    return sum;
}

// A drive to a rotation counts as efforts about the three axes of the joint's frame.
static void book_efforts(const Joints *joints, uint32_t index, float share, float efforts[AXIS_COUNT]) {
    const uint32_t *rows = joints->list[index].axis_rows;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (rows[axis] != NO_INDEX) efforts[axis] += share * joints->rows.items[rows[axis]].drive_impulse;
    for (uint32_t i = 0; rows[AXIS_SLERP] != NO_INDEX && i < 3; i++)
        efforts[AXIS_TWIST + i] += share * joints->rows.items[rows[AXIS_SLERP] + i].drive_impulse;
}

// Its sums start afresh if they are of an earlier step.
static JointRecord *record_of_step(Rigid *rigid, uint32_t index) {
    JointRecord *record = &rigid->joint_records.list[index];
    if (record->step != rigid->step + 1) {
        record->step = rigid->step + 1;
        record->total = (Wrench){0};
        memset(record->efforts, 0, sizeof record->efforts);
        record->time = record->impulse_size = record->moment_size = 0;
    }
    return record;
}

// Adds a share of the joint's last impulse, as given from now for some ticks; a negative share takes that away.
static void book(Rigid *rigid, uint32_t index, float share, uint32_t ticks) {
    JointRecord *record = record_of_step(rigid, index);
    Wrench impulse = wrench_add((Wrench){0}, stride_impulse(rigid, index), share);
    book_efforts(&rigid->joints, index, share, record->efforts);
    record->total = wrench_add(record->total, impulse, 1);
    if (rigid->joints.list[index].block_count == 1) {
        const JointBlock *block = &rigid->joints.blocks.items[rigid->joints.list[index].first_block];
        record->impulse_size += share * block->impulse_size;
        record->moment_size += share * block->moment_size;
    }
    record->time += (float)clock_offset(&rigid->clock, ticks) * (share < 0 ? -1.0F : 1.0F);
    if (record->window == NO_INDEX) return;
    add_to_window(&rigid->joint_records.windows.items[record->window], impulse,
                  in_slices(rigid, index, rigid->clock.tick),
                  in_slices(rigid, index, rigid->clock.tick + ticks));
}

// The solver stops a block at its bound. A coupling, or a joint of several blocks, is judged here as a whole.
static bool is_overloaded(const Rigid *rigid, uint32_t index, uint32_t end) {
    const SceneJoint *source = &rigid->scene->joints.items[index];
    if (rigid->joints.list[index].block_count == 1) return false;
    Wrench load = recent_load(rigid, index, end, end);
    return vec3_length(load.linear) > source->break_force * source->break_duration ||
           vec3_length(load.angular) > source->break_torque * source->break_duration;
}

bool joints_note_stride(Rigid *rigid, const Constraint *constraint, uint32_t ticks, IndexArray *broken) {
    const JointBlock *block =
        constraint->kind == CONSTRAINT_COUPLING ? NULL : &rigid->joints.blocks.items[constraint->item];
    uint32_t index = block ? block->joint : rigid->joints.couplings.items[constraint->item].joint;
    uint32_t window = rigid->joint_records.list[index].window;
    if (rigid->joints.list[index].first_block == constraint->item) {
        if (block && window != NO_INDEX)
            follow_load(rigid, block, &rigid->joint_records.windows.items[window],
                        stride_impulse(rigid, index));
        book(rigid, index, 1, ticks);
    }
    if (window == NO_INDEX) return true;
    return !((block && block->broke > 0) || is_overloaded(rigid, index, rigid->clock.tick + ticks)) ||
           ARRAY_PUSH(*broken, index);
}

float joints_add_load(Rigid *rigid, uint32_t index, Wrench impulse, uint32_t ticks) {
    JointRecord *record = record_of_step(rigid, index);
    const SceneJoint *source = &rigid->scene->joints.items[index];
    uint32_t now = rigid->clock.tick ? rigid->clock.tick : TICKS;
    record->total = wrench_add(record->total, impulse, 1);
    if (record->window == NO_INDEX) return 0;
    add_to_window(&rigid->joint_records.windows.items[record->window], impulse,
                  in_slices(rigid, index, now - ticks), in_slices(rigid, index, now));
    Wrench load = recent_load(rigid, index, now, now);
    if (!source->glue)
        return float_max(vec3_length(load.linear) / source->break_force,
                         vec3_length(load.angular) / source->break_torque) /
               source->break_duration;
    const JointBlock *block = &rigid->joints.blocks.items[rigid->joints.list[index].first_block];
    return glue_overload(source->glue, quat_mul(rigid->bodies[block->bodies[0]].orientation, block->frame_a),
                         (Wrench){0}, load, source->break_duration);
}

// The coordinates go back too, as the solver counts whole turns from them.
void joints_take_back(Rigid *rigid, uint32_t body) {
    const JointRecords *records = &rigid->joint_records;
    uint32_t lost = rigid->clock.ticks[body] - rigid->clock.tick;
    joints_note_velocity(rigid, body);
    for (uint32_t i = records->first_of_body[body]; i < records->first_of_body[body + 1]; i++) {
        uint32_t index = records->of_body[i];
        if (joints_owner(rigid, index) != body) continue;
        book(rigid, index, rigid->records[body].kept_share - 1, lost);
        const Joint *joint = &rigid->joints.list[index];
        for (JointBlock *block = rigid->joints.blocks.items + joint->first_block,
                        *end = block + joint->block_count;
             block < end; block++) {
            const JointShape *shape = &rigid->joints.shapes.items[block->shape];
            block->astray = 1;
            for (uint32_t k = 0; k + shape->locked < shape->count; k++) {
                FreeRow *row = &rigid->joints.rows.items[block->first_row + k];
                row->value -= row->rate * (float)clock_offset(&rigid->clock, lost);
            }
        }
    }
}
