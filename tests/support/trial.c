#include "tests/support/trial.h"

#include <stdarg.h>
#include <stdio.h>

Trial *trial_start(const char *format, ...) {
    Trial *trial = memory_allocate(1, sizeof *trial);
    cr_assert_not_null(trial);
    char *yaml = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&yaml, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);
    text_format(&trial->yaml, "%s\nsteps: 1000000\n", yaml);
    trial->scenario = test_load(text_string(&trial->yaml));
    trial->yaml.count = (size_t)length;
    free(yaml);
    trial->prefix = "";
    trial->frame.orientation = QUAT_IDENTITY;
    Error error = {0};
    trial->world = world_create(&trial->scenario.scene, isa_fastest(), NULL, &error);
    cr_assert_not_null(trial->world, "%s", error_message(&error));
    return trial;
}

void trial_end(Trial **trial) {
    world_destroy((*trial)->world);
    scenario_free(&(*trial)->scenario);
    text_free(&(*trial)->yaml);
    ARRAY_FREE((*trial)->events);
    free(*trial);
}

double trial_time(const Trial *trial) { return world_report(trial->world)->step / trial->scenario.scene.rate; }

bool trial_step(Trial *trial, double until) {
    const StepReport *report = world_report(trial->world);
    if (report->step >= round(until * trial->scenario.scene.rate)) return false;
    Error error = {0};
    if (!world_step(trial->world, &error))
        cr_assert_fail("%s in\n%s", error_message(&error), text_string(&trial->yaml));
    for (size_t i = 0; i < report->events.count; i++)
        if (!ARRAY_PUSH(trial->events, (LoggedEvent){report->events.items[i], report->step})) cr_assert_fail();
    return true;
}

void trial_run(Trial *trial, double until) {
    while (trial_step(trial, until)) continue;
}

static bool is_named(const Trial *trial, const char *whole, const char *name) {
    size_t length = strlen(trial->prefix);
    return strncmp(whole, trial->prefix, length) == 0 && strcmp(whole + length, name) == 0;
}

// Each assertion that passes is a message to Criterion's runner, which is too slow for every step.
static uint32_t body_index(const Trial *trial, const char *name) {
    const Scene *scene = &trial->scenario.scene;
    for (uint32_t i = 0; i < scene->bodies.count; i++)
        if (is_named(trial, scene->bodies.items[i].name, name)) return i;
    cr_assert_fail("no body is named %s", name);
    return 0;
}

static uint32_t joint_index(const Trial *trial, const char *name) {
    const Scene *scene = &trial->scenario.scene;
    for (uint32_t i = 0; i < scene->joints.count; i++)
        if (is_named(trial, scene->joints.items[i].name, name)) return i;
    cr_assert_fail("no joint is named %s", name);
    return 0;
}

static WorldPose start_pose(const Trial *trial, const char *name) {
    return trial->scenario.scene.bodies.items[body_index(trial, name)].pose;
}

static DVec3 in_frame(const Trial *trial, Vec3 vector) {
    return quat_rotate_far(quat_inverse(trial->frame.orientation), dvec3_from(vector));
}

BodyState trial_body(const Trial *trial, const char *name) {
    return world_body(trial->world, body_index(trial, name));
}

DVec3 trial_position(const Trial *trial, const char *name) {
    return world_pose_unapply(trial->frame, trial_body(trial, name).pose.position);
}

DVec3 trial_velocity(const Trial *trial, const char *name) {
    return in_frame(trial, trial_body(trial, name).velocity);
}

DVec3 trial_spin(const Trial *trial, const char *name) {
    return in_frame(trial, trial_body(trial, name).angular_velocity);
}

double trial_speed(const Trial *trial, const char *name) { return dvec3_length(trial_velocity(trial, name)); }

Quat trial_turn(const Trial *trial, const char *name) {
    Quat frame = trial->frame.orientation, now = trial_body(trial, name).pose.orientation;
    Quat turn = quat_mul(now, quat_inverse(start_pose(trial, name).orientation));
    return quat_mul(quat_inverse(frame), quat_mul(turn, frame));
}

double trial_angle(const Trial *trial, const char *name) {
    return vec3_length(quat_to_rotation_vector(trial_turn(trial, name)));
}

DVec3 trial_point(const Trial *trial, const char *name, DVec3 start) {
    DVec3 arm = dvec3_sub(start, world_pose_unapply(trial->frame, start_pose(trial, name).position));
    return dvec3_add(trial_position(trial, name), quat_rotate_far(trial_turn(trial, name), arm));
}

double trial_travel(const Trial *trial, const char *name) {
    return distance_between(trial_body(trial, name).pose.position, start_pose(trial, name).position);
}

JointState trial_joint(const Trial *trial, const char *name) {
    return world_joint(trial->world, joint_index(trial, name));
}

double trial_energy(Trial *trial) {
    const Frame *frame = world_frame(trial->world);
    return frame ? frame->totals.kinetic + frame->totals.potential : NAN;
}

static DVec3 add_up_momentum(const Trial *trial, bool angular) {
    const Scene *scene = &trial->scenario.scene;
    DVec3 sum = {0, 0, 0};
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        if (scene->bodies.items[i].kind != BODY_DYNAMIC) continue;
        const MassProperties *mass = &scene->bodies.items[i].mass;
        BodyState body = world_body(trial->world, i);
        Mat3 inertia = mat3_rotate_tensor(mat3_from_quat(body.pose.orientation), mass->inertia);
        DVec3 linear = dvec3_scale(dvec3_from(body.velocity), mass->mass);
        DVec3 moment = dvec3_cross(world_pose_apply(body.pose, mass->center), linear);
        sum =
            dvec3_add(sum, angular ? dvec3_offset(moment, mat3_apply(inertia, body.angular_velocity)) : linear);
    }
    return sum;
}

DVec3 trial_momentum(const Trial *trial) { return add_up_momentum(trial, false); }
DVec3 trial_angular_momentum(const Trial *trial) { return add_up_momentum(trial, true); }

static bool concerns(const Trial *trial, Event event, EventKind kind, const char *name) {
    uint32_t index = kind == EVENT_JOINT_BREAK ? joint_index(trial, name) : body_index(trial, name);
    return event.kind == kind && (event.a == index || event.b == index);
}

uint32_t trial_count_events(const Trial *trial, EventKind kind, const char *name) {
    uint32_t count = 0;
    for (size_t i = 0; i < trial->events.count; i++)
        count += concerns(trial, trial->events.items[i].event, kind, name);
    return count;
}

LoggedEvent trial_first_event(const Trial *trial, EventKind kind, const char *name) {
    for (size_t i = 0; i < trial->events.count; i++)
        if (concerns(trial, trial->events.items[i].event, kind, name)) return trial->events.items[i];
    cr_assert_fail("%s has had no event of kind %d", name, kind);
    return (LoggedEvent){0};
}

static void compare(Trial *trial, const char *what, bool holds, const char *measured, const char *expected,
                    double tolerance) {
    const char *path = getenv("MEASUREMENTS");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fprintf(file, "%s/%s\t%s\t%s\t%s\t%g\n", criterion_current_suite->name, criterion_current_test->name,
                what, expected, measured, tolerance);
        fclose(file);
    }
    cr_expect(holds, "%s: %s, expected %s (tolerance %g) at the end of\n%s\nsteps: %u", what, measured,
              expected, tolerance, text_string(&trial->yaml), world_report(trial->world)->step);
}

typedef struct Figure {
    char text[64];
} Figure;

static Figure figure(const char *before, double value) {
    Figure result;
    snprintf(result.text, sizeof result.text, "%s%.6g", before, value);
    return result;
}

static Figure vector_figure(DVec3 value) {
    Figure result;
    snprintf(result.text, sizeof result.text, "[%.6g, %.6g, %.6g]", value.x, value.y, value.z);
    return result;
}

void expect_near(Trial *trial, const char *what, double measured, double expected, double tolerance) {
    compare(trial, what, fabs(measured - expected) <= tolerance, figure("", measured).text,
            figure("", expected).text, tolerance);
}

void expect_vector(Trial *trial, const char *what, DVec3 measured, DVec3 expected, double tolerance) {
    compare(trial, what, distance_between(measured, expected) <= tolerance, vector_figure(measured).text,
            vector_figure(expected).text, tolerance);
}

void expect_below(Trial *trial, const char *what, double measured, double bound) {
    compare(trial, what, measured <= bound, figure("", measured).text, figure("at most ", bound).text, 0);
}

void expect_above(Trial *trial, const char *what, double measured, double bound) {
    compare(trial, what, measured >= bound, figure("", measured).text, figure("at least ", bound).text, 0);
}

void expect_that(Trial *trial, const char *what, bool holds) {
    compare(trial, what, holds, holds ? "true" : "false", "true", 0);
}

#define CUBE_CORNERS                                                                                           \
    "[[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]"
#define CUBE_TRIANGLES                                                                                         \
    "[[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], "     \
    "[0, 7, 3], [1, 2, 6], [1, 6, 5]]"
#define PRISM_CORNERS                                                                                          \
    "[[1, 1, 0], [0.5, 1, 0.9], [-0.5, 1, 0.9], [-1, 1, 0], [-0.5, 1, -0.9], [0.5, 1, -0.9], [1, -1, 0], "     \
    "[0.5, -1, 0.9], [-0.5, -1, 0.9], [-1, -1, 0], [-0.5, -1, -0.9], [0.5, -1, -0.9]]"

SolidText trial_solid(int kind, double size) {
    SolidText solid;
    char *text = solid.text;
    size_t room = sizeof solid.text;
    double half = size / 2, quarter = size / 4;
    if (kind == SOLID_SPHERE) snprintf(text, room, "sphere: {radius: %g}", half);
    if (kind == SOLID_CAPSULE)
        snprintf(text, room, "capsule: {radius: %g, length: %g}", 0.4 * size, 0.2 * size);
    if (kind == SOLID_BOX) snprintf(text, room, "box: {size: [%g, %g, %g]}", size, size, size);
    if (kind == SOLID_CYLINDER) snprintf(text, room, "cylinder: {radius: %g, length: %g}", half, size);
    if (kind == SOLID_CONVEX) snprintf(text, room, "convex: {scale: %g, points: " PRISM_CORNERS "}", half);
    if (kind == SOLID_MESH)
        snprintf(text, room, "mesh: {scale: %g, vertices: " CUBE_CORNERS ", triangles: " CUBE_TRIANGLES "}",
                 half);
    if (kind == SOLID_PARTS)
        snprintf(text, room,
                 "parts: [{box: {size: [%g, %g, %g]}, position: [0, %g, 0]}, "
                 "{box: {size: [%g, %g, %g]}, position: [0, %g, 0]}]",
                 size, half, size, -quarter, size, half, size, quarter);
    return solid;
}
