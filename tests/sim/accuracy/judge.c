#include "tests/sim/accuracy/judge.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

static int from_environment(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

int case_count(int usual) { return usual * from_environment("JUDGE_CASES", 1); }

// SplitMix64 (Steele and others, 2014).
double draw(Case *c, double low, double high) {
    uint64_t bits = c->seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return low + (high - low) * ldexp((double)((bits ^ bits >> 31) >> 11), -53);
}

// Rounded to 10 bits, so that the scenes do not depend on the last bit of the library's exp.
double draw_log(Case *c, double low, double high) {
    int exponent = 0;
    double fraction = frexp(exp(draw(c, log(low), log(high))), &exponent);
    return ldexp(round(ldexp(fraction, 10)), exponent - 10);
}

int draw_count(Case *c, int low, int high) { return low + (int)draw(c, 0, high - low + 1); }

DVec3 draw_direction(Case *c) {
    for (;;) {
        double x = draw(c, -1, 1), y = draw(c, -1, 1), z = draw(c, -1, 1);
        double length = sqrt(x * x + y * y + z * z);
        if (length > 0.1 && length <= 1) return (DVec3){x / length, y / length, z / length};
    }
}

static Quat draw_turn(Case *c) {
    Vec3 axis = vec3_from(draw_direction(c));
    return quat_normalize((Quat){axis.x, axis.y, axis.z, (float)draw(c, -1.5, 1.5)});
}

Case case_plain(double size, double rate, double tolerance) {
    return (Case){.size = size,
                  .time = sqrt(size / GRAVITY),
                  .rate = rate,
                  .tolerance = tolerance,
                  .frame = QUAT_IDENTITY};
}

Case case_draw(int number) {
    Case c = case_plain(1, 0, TOLERANCE);
    c.number = number;
    c.seed = (uint64_t)from_environment("JUDGE_SEED", 0) << 32 | (uint64_t)number;
    for (const char *letter = criterion_current_test->name; *letter; letter++)
        c.seed = (c.seed ^ (uint8_t)*letter) * 0x100000001B3U;
    c.size = draw_log(&c, 1e-3, 100);
    c.time = sqrt(c.size / GRAVITY);
    // Large scenes last long, so their rate is bounded for the sake of the test's time.
    c.rate = 10 * round(draw_log(&c, 1, fmin(200, 60 / c.time)));
    if (number % 4) c.frame = draw_turn(&c);
    return c;
}

Words words_vector(DVec3 vector, char unit) {
    Words words;
    snprintf(words.text, sizeof words.text, "[%.9g%c, %.9g%c, %.9g%c]", vector.x, unit, vector.y, unit,
             vector.z, unit);
    return words;
}

static Words words_orientation(Quat turn) {
    Words words;
    snprintf(words.text, sizeof words.text, "orientation: [%.9g, %.9g, %.9g, %.9g]", turn.x, turn.y, turn.z,
             turn.w);
    return words;
}

Words words_turn(Case *c) { return words_orientation(draw_turn(c)); }

SolidText words_solid(const Case *c, int kind, double size) { return trial_solid(kind, size * c->size); }

static double unit_of(const Case *c, char letter) {
    double mass = 1000 * c->size * c->size * c->size;
    switch (letter) {
    case 'L':
        return c->size;
    case 'V':
        return c->size / c->time;
    case 'W':
        return 1 / (c->time * DEGREE);
    case 'M':
        return mass;
    case 'F':
        return mass * GRAVITY;
    case 'K':
        return mass / (c->time * c->time);
    case 'R':
        return 1 / c->time;
    default:
        return 0;
    }
}

static void add_scaled(Text *text, const Case *c, const char *scene) {
    while (*scene) {
        char *end = NULL;
        double number = isdigit((unsigned char)*scene) ? strtod(scene, &end) : 0;
        if (end && unit_of(c, *end) > 0) {
            text_format(text, "%.9g", number * unit_of(c, *end));
            scene = end + 1;
        } else {
            // Criterion cuts a long line short when it prints a failed scenario.
            if (strncmp(scene, " {name", 6) == 0 || strncmp(scene, " {bodies", 8) == 0)
                text_format(text, "\n ");
            text_format(text, "%c", *scene++);
        }
    }
}

Run run_start(const Case *c, const char *format, ...) {
    char *scene = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&scene, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);
    Text kit = {0};
    add_scaled(&kit, c, scene);
    free(scene);

    DVec3 gravity = quat_rotate_far(c->frame, (DVec3){0, c->weightless ? 0 : -GRAVITY, 0});
    Trial *trial =
        trial_start("# case %d, size %g\nrate: %.9g\ngravity: [%.9g, %.9g, %.9g]\n"
                    "solver: {tolerance: %g, sleep: %s}\n"
                    "kits: [{name: kit, instances: [{name: the, %s}], %s}]",
                    c->number, c->size, c->rate, gravity.x, gravity.y, gravity.z, c->tolerance,
                    c->sleepless ? "false" : "true", words_orientation(c->frame).text, text_string(&kit));
    text_free(&kit);
    trial->prefix = "the/";
    trial->frame.orientation = c->frame;
    return (Run){.trial = trial, .setting = *c};
}

void run_end(Run *run) {
    expect_below(run->trial, "unmet overlap", run->unmet, 0);
    expect_below(run->trial, "energy removed", run->energy_removed, 0);
    trial_end(&run->trial);
}

double run_time(const Run *run) { return trial_time(run->trial) / run->setting.time; }

bool run_step(Run *run, double until) {
    if (run_time(run) >= until * (1 - 1e-9)) return false;
    trial_step(run->trial, INFINITY);
    const SolverReport *report = &world_report(run->trial->world)->solver;
    run->substeps += report->substeps.value;
    run->overlap = fmax(run->overlap, report->overlap.value);
    run->unmet = fmax(run->unmet, report->unmet.value);
    run->energy_removed = fmax(run->energy_removed, report->energy_removed.value);
    return true;
}

void run_until(Run *run, double until) {
    while (run_step(run, until)) continue;
}

DVec3 run_position(const Run *run, const char *name) {
    return dvec3_scale(trial_position(run->trial, name), 1 / run->setting.size);
}

DVec3 run_velocity(const Run *run, const char *name) {
    return dvec3_scale(trial_velocity(run->trial, name), 1 / unit_of(&run->setting, 'V'));
}

DVec3 run_spin(const Run *run, const char *name) {
    return dvec3_scale(trial_spin(run->trial, name), run->setting.time);
}

static Words name_of(int index) {
    Words words;
    snprintf(words.text, sizeof words.text, "b%d", index);
    return words;
}

DVec3 run_position_of(const Run *run, int index) { return run_position(run, name_of(index).text); }
DVec3 run_velocity_of(const Run *run, int index) { return run_velocity(run, name_of(index).text); }

Sums run_sums(const Run *run) {
    const Case *c = &run->setting;
    const Scene *scene = &run->trial->scenario.scene;
    double kilograms = unit_of(c, 'M'), speed = unit_of(c, 'V');
    Quat back = quat_inverse(c->frame);
    Sums sums = {0};
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        if (scene->bodies.items[i].kind != BODY_DYNAMIC) continue;
        const MassProperties *properties = &scene->bodies.items[i].mass;
        BodyState body = world_body(run->trial->world, i);
        double mass = properties->mass / kilograms;
        DVec3 place = dvec3_scale(world_pose_apply(body.pose, properties->center), 1 / c->size);
        DVec3 velocity = dvec3_scale(dvec3_from(body.velocity), 1 / speed);
        Mat3 inertia = mat3_rotate_tensor(mat3_from_quat(body.pose.orientation), properties->inertia);
        DVec3 own = dvec3_scale(dvec3_from(mat3_apply(inertia, body.angular_velocity)),
                                1 / (kilograms * speed * c->size));
        DVec3 momentum = dvec3_scale(velocity, mass);
        double kinetic =
            (dvec3_dot(momentum, velocity) + dvec3_dot(own, dvec3_from(body.angular_velocity)) * c->time) / 2;
        sums.mass += mass;
        sums.kinetic += kinetic;
        sums.energy += kinetic + (c->weightless ? 0 : mass * quat_rotate_far(back, place).y);
        sums.momentum = dvec3_add(sums.momentum, quat_rotate_far(back, momentum));
        sums.angular_momentum = dvec3_add(sums.angular_momentum,
                                          quat_rotate_far(back, dvec3_add(own, dvec3_cross(place, momentum))));
    }
    return sums;
}
