// Runs a scenario in a test, reads it by name, and compares what it reads with a known answer.
//
// A failed comparison prints the scenario, ready for `topple run`. When MEASUREMENTS names a file, every
// comparison is appended to it as a line: test, quantity, expected, measured and tolerance, between tabs.
#pragma once

#include <criterion/criterion.h>

#include "formats/text.h"
#include "sim/math/functions.h"
#include "sim/world.h"
#include "tests/support/scenario.h"

#define GRAVITY 9.81
#define DEGREE MATH_RADIANS_PER_DEGREE

// Lines that many scenarios share.
#define GROUND "static: [{name: ground, plane: {}}]\n"
#define WEIGHTLESS "gravity: [0, 0, 0]\n"
#define SLEEPLESS "solver: {sleep: false}\n"
#define SLIPPERY "materials: [{name: default, dynamic_friction: 0}]\n"

typedef struct LoggedEvent {
    Event event;
    uint32_t step;
} LoggedEvent;

typedef struct Trial {
    Text yaml;
    Scenario scenario;
    World *world;
    ARRAY(LoggedEvent) events; // all so far
    const char *prefix;        // put before every name
    WorldPose frame;           // in which positions and velocities are read
} Trial;

// Declares a trial that ends with its block. The arguments are printf's, for a scenario without `steps`.
#define TRIAL(name, ...) Trial *name __attribute__((cleanup(trial_end))) = trial_start(__VA_ARGS__)
Trial *trial_start(const char *format, ...) __attribute__((format(printf, 1, 2)));
void trial_end(Trial **trial);

double trial_time(const Trial *trial);
// Takes one step, unless the time is up: `while (trial_step(trial, 2)) ...` looks at each step of 2 seconds.
bool trial_step(Trial *trial, double until);
void trial_run(Trial *trial, double until);

BodyState trial_body(const Trial *trial, const char *name);
DVec3 trial_position(const Trial *trial, const char *name);
DVec3 trial_velocity(const Trial *trial, const char *name);
DVec3 trial_spin(const Trial *trial, const char *name);
double trial_speed(const Trial *trial, const char *name);
// How the body has turned since the start.
Quat trial_turn(const Trial *trial, const char *name);
double trial_angle(const Trial *trial, const char *name);
// Where the point of the body that started at `start` is now.
DVec3 trial_point(const Trial *trial, const char *name, DVec3 start);
// How far the body is from where it started.
double trial_travel(const Trial *trial, const char *name);
JointState trial_joint(const Trial *trial, const char *name);

// Of all the bodies that started dynamic. Angular momentum is about the world's origin.
double trial_energy(Trial *trial);
DVec3 trial_momentum(const Trial *trial);
DVec3 trial_angular_momentum(const Trial *trial);

// The events so far of one kind that concern a body or, for a break, a joint: their count, and the first.
uint32_t trial_count_events(const Trial *trial, EventKind kind, const char *name);
LoggedEvent trial_first_event(const Trial *trial, EventKind kind, const char *name);

void expect_near(Trial *trial, const char *what, double measured, double expected, double tolerance);
void expect_vector(Trial *trial, const char *what, DVec3 measured, DVec3 expected, double tolerance);
void expect_below(Trial *trial, const char *what, double measured, double bound);
void expect_above(Trial *trial, const char *what, double measured, double bound);
void expect_that(Trial *trial, const char *what, bool holds);

static inline double distance_between(DVec3 a, DVec3 b) { return dvec3_length(dvec3_sub(a, b)); }

// The solids from SOLID_BOX on have a flat top and bottom.
typedef enum SolidKind {
    SOLID_SPHERE,
    SOLID_CAPSULE,
    SOLID_BOX,
    SOLID_CYLINDER,
    SOLID_CONVEX,
    SOLID_MESH,
    SOLID_PARTS,
    SOLID_KINDS
} SolidKind;

typedef struct SolidText {
    char text[640];
} SolidText;

// The geometry key of a solid as high as a cube of that size about the body's origin, and within it.
SolidText trial_solid(int kind, double size);
