// Runs a family of scenes at seeded sizes, rates and directions.
//
// A scene is written and read with Y up, in units that make its size, gravity and the default density 1. A
// capital after a number scales it: L a length, V a speed, W a spin in radians, M a mass, F a force, K a
// stiffness, and R a rate. JUDGE_CASES multiplies the number of cases, and JUDGE_SEED draws others.
#pragma once

#include "tests/support/trial.h"

#define TOLERANCE ((double)DEFAULT_TOLERANCE)
#define FLOOR "static: [{name: floor, plane: {}}], "

typedef struct Case {
    uint64_t seed;
    int number;
    double size, time;      // the units, in metres and seconds
    double rate, tolerance; // the scenario's own
    Quat frame;
    bool weightless, sleepless;
} Case;

#define FOR_CASES(name, count)                                                                                 \
    for (Case name = case_draw(0); name.number < case_count(count); name = case_draw(name.number + 1))
int case_count(int usual);
// The cases of a test depend on its name alone.
Case case_draw(int number);
// Upright, for studies that vary a single setting.
Case case_plain(double size, double rate, double tolerance);

double draw(Case *c, double low, double high);
double draw_log(Case *c, double low, double high);
int draw_count(Case *c, int low, int high);
DVec3 draw_direction(Case *c);

typedef struct Words {
    char text[640];
} Words;

Words words_vector(DVec3 vector, char unit);
// An `orientation` key.
Words words_turn(Case *c);
// The geometry key of trial_solid, for a size in the case's units.
SolidText words_solid(const Case *c, int kind, double size);

typedef struct Run {
    Trial *trial;
    Case setting;
    double overlap, unmet, energy_removed; // the worst so far
    double substeps;                       // in all, of the body with the most
} Run;

// Declares a run that ends with its block, and must then have given no cause for a warning. The arguments are
// printf's, for the inside of a kit's flow mapping.
#define RUN(name, c, ...) Run name __attribute__((cleanup(run_end))) = run_start(c, __VA_ARGS__)
Run run_start(const Case *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
void run_end(Run *run);

// Steps until the time is reached or passed, which at a low rate may be by far: compare at run_time.
bool run_step(Run *run, double until);
void run_until(Run *run, double until);
double run_time(const Run *run);

DVec3 run_position(const Run *run, const char *name);
DVec3 run_velocity(const Run *run, const char *name);
DVec3 run_spin(const Run *run, const char *name);
// The same for the dynamic body called b0, b1 and so on.
DVec3 run_position_of(const Run *run, int index);
DVec3 run_velocity_of(const Run *run, int index);

// Summed here from the bodies' states, and not by the solver. Heights and moments are from the origin.
typedef struct Sums {
    double mass, kinetic, energy;
    DVec3 momentum, angular_momentum;
} Sums;

Sums run_sums(const Run *run);
