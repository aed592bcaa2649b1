#include "tests/sim/constraints/rig.h"

#include <stdarg.h>

#include "sim/base/hash.h"

const Way WAYS[WAY_COUNT] = {
    {"tgs", 60, false, false, 1.0 / 240}, {"tgs", 60, true, true, 1.0 / 240},
    {"tgs", 30, true, false, 1.0 / 240},  {"tgs", 200, true, true, 1.0 / 240},
    {"pgs", 240, true, false, 1.0 / 240}, {"pgs", 120, true, true, 1.0 / 120},
};

static void add_signed(Text *text, char character, bool swapped) {
    if (character != '~') text_add_char(text, character);
    if (character == '~' && swapped) text_add_char(text, '-');
}

static void add_sets(Text *text, const char *sets, bool swapped) {
    for (const char *next = sets; *next; next++) {
        if (*next == '<') {
            int first = (int)strcspn(next + 1, ","), both = (int)strcspn(next + 1, ">");
            if (swapped)
                text_format(text, "[%.*s, %.*s]", both - first - 2, next + first + 3, first, next + 1);
            else
                text_format(text, "[%.*s]", both, next + 1);
            next += both + 1;
        } else {
            add_signed(text, *next, swapped);
            if (*next == '\n') text_add(text, "  ");
        }
    }
}

static WorldPose some_frame(uint64_t seed) {
    float parts[7];
    for (size_t i = 0; i < COUNT_OF(parts); i++) parts[i] = (float)random_between(&seed, -1, 1);
    return (WorldPose){{roundf(50 * parts[4]), roundf(50 * parts[5]), roundf(50 * parts[6])},
                       quat_normalize((Quat){parts[0], parts[1], parts[2], parts[3]})};
}

Trial *rig_start(const Way *way, double gravity, const char *rest, const char *format, ...) {
    char *sets = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&sets, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);
    WorldPose frame = {.orientation = QUAT_IDENTITY};
    if (way->turned) frame = some_frame(hash_bytes((uint64_t)(way - WAYS), sets, (size_t)length));
    Quat q = frame.orientation;
    DVec3 down = quat_rotate_far(q, (DVec3){0, -gravity, 0}), at = frame.position;
    Text text = {0}, more = {0};
    add_sets(&text, sets, way->swapped);
    for (const char *next = rest; *next; next++) add_signed(&more, *next, way->swapped);
    Trial *trial = trial_start(
        "rate: %d\nsolver: {type: %s}\ngravity: [%.9g, %.9g, %.9g]\nkits:\n- name: rig\n"
        "  instances: [{name: rig, position: [%g, %g, %g], orientation: [%.9g, %.9g, %.9g, %.9g]}]\n"
        "  %s\n%s",
        way->rate, way->solver, down.x, down.y, down.z, at.x, at.y, at.z, q.x, q.y, q.z, q.w,
        text_string(&text), text_string(&more));
    trial->prefix = "rig/";
    trial->frame = frame;
    text_free(&text);
    text_free(&more);
    free(sets);
    return trial;
}

double rig_period(Trial *trial, double (*read)(const Trial *), double level, double until) {
    double first = 0, last = 0, before = read(trial) - level;
    int rises = 0;
    while (trial_step(trial, until)) {
        double now = read(trial) - level;
        if (before < 0 && now >= 0) {
            last = trial_time(trial) - now / (now - before) / trial->scenario.scene.rate;
            if (rises++ == 0) first = last;
        }
        before = now;
    }
    return rises > 1 ? (last - first) / (rises - 1) : NAN;
}

double rig_coordinate(const Trial *trial) { return trial_joint(trial, "j").position; }
double rig_x(const Trial *trial) { return trial_position(trial, "b").x; }
