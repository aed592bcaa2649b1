// The error against the equations of motion, integrated here in doubles, falls with the square of the step.
#include "tests/sim/accuracy/judge.h"

#include <float.h>

typedef struct Study {
    const char *scene;
    bool weightless;
    DVec3 start;                 // the state of the equations
    DVec3 (*slope)(DVec3 state); // its rate of change
    double (*read)(const Run *); // its first number, as simulated
} Study;

// An angle from hanging, and its rate. The bob adds its own inertia.
static DVec3 pendulum_slope(DVec3 s) { return (DVec3){s.y, -sin(s.x) / (1 + 0.4 * 0.1 * 0.1), 0}; }
static DVec3 bob_slope(DVec3 s) { return (DVec3){s.y, -sin(s.x), 0}; }
static double read_swing(const Run *run) { return atan2(run_position(run, "b").x, -run_position(run, "b").y); }

#define BOB "dynamic: [{name: b, sphere: {radius: 0.1L}, position: [1L, 0, 0]}], "
static const Study HINGE = {BOB
                            "joints: [{bodies: [world, b], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]",
                            false,
                            {M_PI / 2, 0, 0},
                            pendulum_slope,
                            read_swing};
static const Study ROD = {BOB "joints: [{bodies: [world, b], anchor: [0, 0, 0], distance: {}}]",
                          false,
                          {M_PI / 2, 0, 0},
                          bob_slope,
                          read_swing};

static DVec3 spring_slope(DVec3 s) { return (DVec3){s.y, -9 * s.x, 0}; }
static double read_travel(const Run *run) { return run_position(run, "b").x; }

static const Study SPRING = {"dynamic: [{name: b, sphere: {radius: 0.5L}, mass: 1M, velocity: [3V, 0, 0]}], "
                             "joints: [{bodies: [world, b], prismatic: {drive: {stiffness: 9K}}}]",
                             true,
                             {0, 3, 0},
                             spring_slope,
                             read_travel};

// Euler's equations, for the spin along the axes of a box of 1 by 0.6 by 0.2.
static DVec3 tumble_slope(DVec3 w) {
    double a = 0.36 + 0.04, b = 1 + 0.04, c = 1 + 0.36;
    return (DVec3){(b - c) / a * w.y * w.z, (c - a) / b * w.z * w.x, (a - b) / c * w.x * w.y};
}

static double read_own_spin(const Run *run) {
    return quat_rotate_far(quat_inverse(trial_turn(run->trial, "b")), run_spin(run, "b")).x;
}

static const Study TUMBLE = {
    "dynamic: [{name: b, box: {size: [1L, 0.6L, 0.2L]}, angular_velocity: [3W, 1W, 2W]}]",
    true,
    {3, 1, 2},
    tumble_slope,
    read_own_spin};

// A ball of radius r, with its centre of mass at a below the middle, rolls by
// (0.4 r^2 + r^2 + a^2 - 2 r a cos t) t'' + a sin t (r t'^2 + g) = 0.
static DVec3 roll_slope(DVec3 s) {
    double r = 0.5, a = 0.2, inertia = 1.4 * r * r + a * a - 2 * r * a * cos(s.x);
    return (DVec3){s.y, -a * sin(s.x) * (r * s.y * s.y + 1) / inertia, 0};
}

static double read_roll(const Run *run) { return M_PI / 3 - run_position(run, "b").x / 0.5; }

static const Study ROLL = {FLOOR "materials: [{name: default, dynamic_friction: 2}], "
                                 "dynamic: [{name: b, sphere: {radius: 0.5L}, center_of_mass: [0, -0.2L, 0], "
                                 "position: [0, 0.5L, 0], rotation: [0, 0, 60]}]",
                           false,
                           {M_PI / 3, 0, 0},
                           roll_slope,
                           read_roll};

static const Study *const STUDIES[] = {&HINGE, &ROD, &SPRING, &TUMBLE, &ROLL};

// The classical Runge-Kutta method.
static DVec3 integrate(const Study *study, DVec3 state, double time) {
    enum { STEPS = 200 };
    double h = time / STEPS;
    for (int i = 0; i < STEPS; i++) {
        DVec3 a = study->slope(state), b = study->slope(dvec3_add(state, dvec3_scale(a, h / 2)));
        DVec3 c = study->slope(dvec3_add(state, dvec3_scale(b, h / 2)));
        DVec3 d = study->slope(dvec3_add(state, dvec3_scale(c, h)));
        state =
            dvec3_add(state, dvec3_scale(dvec3_add(dvec3_add(a, d), dvec3_scale(dvec3_add(b, c), 2)), h / 6));
    }
    return state;
}

// The worst at each tenth of a second, over one second of a scene of 10 cm.
static double error_of(Run *run, const Study *study) {
    DVec3 state = study->start;
    double worst = 0, tenth = 0.1 / run->setting.time;
    for (int i = 1; i <= 10; i++) {
        run_until(run, i * tenth);
        state = integrate(study, state, tenth);
        worst = fmax(worst, fabs(study->read(run) - state.x));
    }
    return worst;
}

static Run start_study(const Study *study, double rate, double tolerance) {
    Case c = case_plain(0.1, rate, tolerance);
    c.weightless = study->weightless;
    return run_start(&c, "%s", study->scene);
}

// Taken against the substeps that were made. It counts as the second if it is nearer 2 than 1.5.
static void expect_second_order(const Study *study, double rate, double finer_rate) {
    Run coarse = start_study(study, rate, 0.1), fine = start_study(study, finer_rate, 0.1);
    double gain = error_of(&coarse, study) / error_of(&fine, study);
    expect_above(fine.trial, "refinement", fine.substeps / coarse.substeps, 2);
    expect_above(fine.trial, "order", log(gain) / log(fine.substeps / coarse.substeps), 1.75);
    run_end(&coarse);
    run_end(&fine);
}

Test(accuracy_convergence, a_hinged_pendulum_is_of_second_order) { expect_second_order(&HINGE, 250, 1500); }
Test(accuracy_convergence, a_pendulum_on_a_rod_is_of_second_order) { expect_second_order(&ROD, 250, 1500); }
Test(accuracy_convergence, a_spring_is_of_second_order) { expect_second_order(&SPRING, 250, 1500); }
Test(accuracy_convergence, free_tumbling_is_of_second_order) { expect_second_order(&TUMBLE, 250, 1500); }
Test(accuracy_convergence, rolling_is_of_second_order) { expect_second_order(&ROLL, 250, 1500); }

typedef struct Setting {
    double rate, tolerance;
} Setting;

static void expect_no_worse(const Setting *settings, size_t count) {
    for (size_t i = 0; i < sizeof STUDIES / sizeof *STUDIES; i++) {
        double before = INFINITY;
        for (size_t j = 0; j < count; j++) {
            Run run = start_study(STUDIES[i], settings[j].rate, settings[j].tolerance);
            double error = error_of(&run, STUDIES[i]);
            // Errors within a float's rounding for each substep come in no order.
            expect_below(run.trial, "error", error, fmax(before, run.substeps * FLT_EPSILON));
            run_end(&run);
            before = error;
        }
    }
}

Test(accuracy_convergence, a_finer_tolerance_is_never_worse) {
    static const Setting settings[] = {{10, 0.1}, {10, 0.02}, {10, 4e-3}, {10, 8e-4}, {10, 1.6e-4}, {10, 3e-5}};
    expect_no_worse(settings, sizeof settings / sizeof *settings);
}

// Below these rates the solver picks its own substeps.
Test(accuracy_convergence, a_finer_step_is_never_worse) {
    static const Setting settings[] = {{1000, 0.02}, {2000, 0.02}, {4000, 0.02}, {8000, 0.02}};
    expect_no_worse(settings, sizeof settings / sizeof *settings);
}
