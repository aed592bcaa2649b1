#include "formats/trajectory/strip.h"

#include "formats/trajectory/kernels.h"
#include "sim/math/functions.h"
#include "sim/tasks/tasks.h"

#define AXIS(Item, field, axis, type, unit, order)                                                             \
    { offsetof(Item, field.axis), type, unit, order }
#define XYZ(Item, field, ...)                                                                                  \
    AXIS(Item, field, x, __VA_ARGS__), AXIS(Item, field, y, __VA_ARGS__), AXIS(Item, field, z, __VA_ARGS__)

#define JOINT_AXIS(axis)                                                                                       \
    AXIS(JointState, axes[axis], position, FIELD_FLOAT, UNIT_EXACT, 2),                                        \
        AXIS(JointState, axes[axis], velocity, FIELD_FLOAT, UNIT_EXACT, 1),                                    \
        AXIS(JointState, axes[axis], effort, FIELD_FLOAT, UNIT_EXACT, 1)

// Velocities come first, as they help to predict the pose.
const StripLayout STRIP_LAYOUTS[STRIP_KIND_COUNT] = {
    [STRIP_BODIES] = {TAG('B', 'O', 'D', 'S'),
                      1024,
                      sizeof(BodyState),
                      CHANNEL_TURN,
                      MOST_CHANNELS,
                      {XYZ(BodyState, velocity, FIELD_FLOAT, UNIT_SPEED, 1),
                       XYZ(BodyState, angular_velocity, FIELD_FLOAT, UNIT_SPIN, 1),
                       XYZ(BodyState, pose.position, FIELD_DOUBLE, UNIT_LENGTH, 2),
                       XYZ(BodyState, pose.orientation, FIELD_FLOAT, UNIT_ORIENTATION, 2),
                       AXIS(BodyState, pose.orientation, w, FIELD_FLOAT, UNIT_ORIENTATION, 2),
                       {offsetof(BodyState, asleep), FIELD_BOOL, UNIT_FLAG, 1},
                       {offsetof(BodyState, disabled), FIELD_BOOL, UNIT_FLAG, 1},
                       {.order = 1},
                       {.order = 1},
                       {.order = 1},
                       {.order = 1},
                       {.order = 2}}},
    [STRIP_POINTS] = {TAG('P', 'N', 'T', 'S'),
                      MOST_STRIP_ITEMS,
                      sizeof(DVec3),
                      3,
                      3,
                      {{offsetof(DVec3, x), FIELD_DOUBLE, UNIT_LENGTH, 2},
                       {offsetof(DVec3, y), FIELD_DOUBLE, UNIT_LENGTH, 2},
                       {offsetof(DVec3, z), FIELD_DOUBLE, UNIT_LENGTH, 2}}},
    [STRIP_JOINTS] = {TAG('J', 'N', 'T', 'S'),
                      1024,
                      sizeof(JointState),
                      4,
                      4,
                      {{offsetof(JointState, position), FIELD_FLOAT, UNIT_EXACT, 2},
                       {offsetof(JointState, force), FIELD_FLOAT, UNIT_EXACT, 1},
                       {offsetof(JointState, torque), FIELD_FLOAT, UNIT_EXACT, 1},
                       {offsetof(JointState, broken), FIELD_BOOL, UNIT_FLAG, 1}}},
    [STRIP_JOINT_LOADS] = {TAG('J', 'L', 'D', 'S'),
                           1024,
                           sizeof(JointState),
                           8,
                           8,
                           {{offsetof(JointState, velocity), FIELD_FLOAT, UNIT_EXACT, 1},
                            {offsetof(JointState, effort), FIELD_FLOAT, UNIT_EXACT, 1},
                            XYZ(JointState, reaction_force, FIELD_FLOAT, UNIT_EXACT, 1),
                            XYZ(JointState, reaction_torque, FIELD_FLOAT, UNIT_EXACT, 1)}},
    [STRIP_JOINT_AXES] = {TAG('J', 'A', 'X', 'S'),
                          1024,
                          sizeof(JointState),
                          3 * AXIS_COUNT,
                          3 * AXIS_COUNT,
                          {JOINT_AXIS(0), JOINT_AXIS(1), JOINT_AXIS(2), JOINT_AXIS(3), JOINT_AXIS(4),
                           JOINT_AXIS(5)}},
};

enum { OWN_ARRAYS = 3 }; // words, changes and levels
// Of an orientation's unit length in words, so that the closure fits a word.
#define LARGEST_ONE 0x1p30

// Of the cloth that holds the point, if it is a grid. `cloth` only moves forward.
static uint32_t row_length_at(const TrajectoryHeader *header, uint32_t point, uint32_t *cloth) {
    while (header->first_point[*cloth + 1] <= point) ++*cloth;
    uint32_t columns = header->scene.surfaces.items[header->scene.cloths.items[*cloth].surface].grid_columns;
    return columns ? columns + 1 : 0;
}

// Instances of a kit often move alike. A body's likes in the others have the same name after the last slash.
static uint32_t kit_length_at(const Scene *scene, uint32_t body) {
    const SceneBody *bodies = scene->bodies.items;
    const char *member = strrchr(bodies[body].name, '/');
    for (uint32_t back = 1; member && back <= body && back <= TERM_REACH; back++) {
        const char *other = strrchr(bodies[body - back].name, '/');
        if (other && strcmp(member, other) == 0) return back;
    }
    return 0;
}

static TaskRange items_of(const TrajectoryHeader *header, StripKind kind) {
    const Scene *scene = &header->scene;
    if (kind == STRIP_BODIES) return (TaskRange){scene->static_count, (uint32_t)scene->bodies.count};
    if (kind == STRIP_POINTS) return (TaskRange){0, header->point_count};
    bool kept = kind != STRIP_JOINT_AXES;
    for (size_t i = 0; !kept && i < scene->joints.count; i++) kept = scene->joints.items[i].kind == JOINT_D6;
    kept &= scene->record.joints && (kind == STRIP_JOINTS || !header->old_joints);
    return (TaskRange){0, kept ? (uint32_t)scene->joints.count : 0};
}

void strips_choose_sizes(TrajectoryHeader *header) {
    for (StripKind kind = 0; kind < STRIP_KIND_COUNT; kind++) {
        TaskRange items = items_of(header, kind < STRIP_JOINTS ? kind : STRIP_JOINTS);
        uint32_t most = STRIP_LAYOUTS[kind].items, count = items.end - items.begin;
        uint32_t strips = 2 * tasks_needed(count, 2 * most);
        header->strip_items[kind] = count > most / 2 ? LANES * tasks_needed(count, strips * LANES) : most;
    }
}

bool strips_add(StripArray *strips, StripKind kind, const TrajectoryHeader *header, Isa isa) {
    const Scene *scene = &header->scene;
    TaskRange items = items_of(header, kind);
    uint32_t most = header->strip_items[kind], cloth = 0;
    for (uint32_t first = items.begin, count; first < items.end; first += count) {
        count = items.end - first < most ? items.end - first : most;
        Strip strip = {
            .kind = kind, .first = first, .count = count, .precision = scene->record.precision, .isa = isa};
        if (kind == STRIP_POINTS) strip.row_length = row_length_at(header, first + count / 2, &cloth);
        if (kind == STRIP_BODIES) strip.row_length = kit_length_at(scene, first + count / 2);
        if (!ARRAY_PUSH(*strips, strip)) return false;
    }
    return true;
}

void strips_free(StripArray *strips) {
    for (size_t i = 0; i < strips->count; i++) {
        Strip *strip = &strips->items[i];
        for (uint32_t c = 0; strip->channels && c < STRIP_LAYOUTS[strip->kind].channel_count; c++)
            free(strip->channels[c].high_words);
        free(strip->channels);
        free(strip->memory);
        text_free(&strip->bits);
        text_free(&strip->classes);
    }
    ARRAY_FREE(*strips);
}

static bool allocate_channels(Strip *strip) {
    const StripLayout *layout = &STRIP_LAYOUTS[strip->kind];
    size_t padded = strip_padded_count(strip), gap = padded < TERM_REACH ? padded : TERM_REACH;
    size_t words =
        gap + layout->source_count * AGES * (padded + gap) + layout->channel_count * OWN_ARRAYS * padded;
    free(strip->memory);
    strip->memory = memory_allocate(words, sizeof(uint32_t));
    strip->channels = strip->memory ? memory_allocate(layout->source_count, sizeof(Channel)) : NULL;
    if (!strip->channels) return false;
    uint32_t *next = (uint32_t *)strip->memory + gap;
    for (uint32_t c = 0; c < layout->source_count; c++)
        for (int age = 0; age < AGES; age++, next += padded + gap) strip->channels[c].trends[age] = next;
    for (uint32_t c = 0; c < layout->channel_count; c++, next += OWN_ARRAYS * padded) {
        strip->channels[c].words = next;
        strip->channels[c].changes = next + padded;
        strip->channels[c].levels = next + 2 * padded;
    }
    return true;
}

bool strip_begin_frame(Strip *strip, uint32_t age, StripScratch *scratch) {
    const StripLayout *layout = &STRIP_LAYOUTS[strip->kind];
    size_t bytes = strip_padded_count(strip) * sizeof(uint32_t);
    if (!strip->channels && !allocate_channels(strip)) return false;
    strip->age = age;
    memset(scratch->surprises, 0, bytes);
    for (uint32_t c = 0; c < layout->source_count; c++) {
        Channel *channel = &strip->channels[c];
        uint32_t *oldest = channel->trends[AGES - 1];
        memmove(&channel->trends[1], &channel->trends[0], (AGES - 1) * sizeof oldest);
        channel->trends[0] = oldest;
        if (age > 0 || c >= layout->channel_count) continue;
        memset(channel->words, 0, OWN_ARRAYS * bytes);
        if (channel->high_words) memset(channel->high_words, 0, bytes);
        channel->model.count = 0;
    }
    return true;
}

bool strip_need_high_words(const Strip *strip, Channel *channel) {
    if (!channel->high_words)
        channel->high_words = memory_allocate(strip_padded_count(strip), sizeof(uint32_t));
    return channel->high_words != NULL;
}

void strip_begin_channel(Strip *strip, uint32_t channel) {
    if (strip->kind != STRIP_BODIES) return;
    if (channel == CHANNEL_W) {
        float one = (float)(strip->precision * LARGEST_ONE > 1 ? 1 / strip->precision : LARGEST_ONE);
        WIDE_PICK(strip->isa, kernel_closure)(strip->channels, one, strip->count);
    }
    if (channel != CHANNEL_ORIENTATION) return;
    // The shift leaves an orientation TURN_SHIFT bits.
    uint32_t shift = 0;
    while (shift < 31 && strip->precision * (double)(1U << shift) < 1.0 / (1 << TURN_SHIFT)) shift++;
    WIDE_PICK(strip->isa, kernel_turns)(strip->channels, shift, strip->count);
}

double strip_quantum(const Strip *strip, uint32_t channel) {
    Quanta quanta = trajectory_quanta(strip->precision);
    const double by_unit[] = {[UNIT_LENGTH] = quanta.position,
                              [UNIT_ORIENTATION] = quanta.orientation,
                              [UNIT_SPEED] = quanta.speed,
                              [UNIT_SPIN] = quanta.degrees_per_second * MATH_RADIANS_PER_DEGREE,
                              [UNIT_FLAG] = 1,
                              [UNIT_EXACT] = 0};
    return by_unit[STRIP_LAYOUTS[strip->kind].channels[channel].unit];
}

bool strip_is_warming_up(const Strip *strip, uint32_t channel) {
    return strip->age < STRIP_LAYOUTS[strip->kind].channels[channel].order;
}

Plan strip_plan(const Strip *strip, const Model *model) {
    Plan plan = {0};
    for (uint32_t i = 0; i < model->count; i++) {
        Term term = model->terms[i];
        bool has_trend = term.age + STRIP_LAYOUTS[strip->kind].channels[term.source].order <= strip->age;
        if (!has_trend || (uint32_t)abs(term.offset) >= strip->count) continue;
        plan.trends[plan.count] = strip->channels[term.source].trends[term.age] + term.offset;
        plan.terms[plan.count++] = term;
    }
    return plan;
}

bool strip_carries_change(const Strip *strip, uint32_t channel) {
    return STRIP_LAYOUTS[strip->kind].channels[channel].order == 2 && !strip_is_warming_up(strip, channel);
}
