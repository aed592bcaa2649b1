// Mechanisms in which a few grams stand between tonnes, and which so go to the direct solver.
#include "tests/support/trial.h"

#define CHIP "box: {size: [0.02, 0.01, 0.01]}, mass: 0.002"
#define TONNE "sphere: {radius: 0.1}, mass: 1000"

// The time between a body's first and third crossings of x = 0.
static double period_of(Trial *trial, const char *name, double until) {
    double crossings[3] = {0}, last = trial_position(trial, name).x, before = 0;
    for (int count = 0; count < 3 && trial_step(trial, until); before = trial_time(trial)) {
        double x = trial_position(trial, name).x;
        if (x * last < 0) crossings[count++] = before + (trial_time(trial) - before) * last / (last - x);
        last = x;
    }
    return crossings[2] - crossings[0];
}

Test(solver_mechanism, a_chip_welded_far_from_itself_holds_a_tonne_still) {
    TRIAL(t, SLEEPLESS "dynamic:\n- {name: chip, " CHIP ", position: [0.5, 0.3, 0.2]}\n- {name: load, " TONNE
                       ", position: [2, 0, 0]}\n"
                       "joints:\n- {name: root, bodies: [world, chip], anchor: [0, 0, 0], fixed: {}}\n- "
                       "{bodies: [chip, load], anchor: [1, -0.4, 0], fixed: {}}");
    double sag = 0;
    while (trial_step(t, 3)) sag = fmax(sag, trial_travel(t, "load"));
    expect_near(t, "largest sag", sag, 0, 0.0005);
    expect_near(t, "share of the weight at the root", trial_joint(t, "root").force / (1000 * GRAVITY), 1,
                0.001);
    expect_near(t, "share of its moment", trial_joint(t, "root").torque / (2000 * GRAVITY), 1, 0.001);
}

// Four hinges leave one freedom, and some of their rows repeat others.
Test(solver_mechanism, a_parallelogram_of_light_bars_swings_like_a_pendulum) {
    TRIAL(t, "dynamic:\n- {name: bar, " CHIP
             ", position: [-0.45, -0.5, 0], repeat: {count: [2, 1, 1], spacing: 1}}\n"
             "- {name: load, " TONNE ", position: [0.1, -1, 0]}\njoints:\n"
             "- {bodies: [world, bar_0], anchor: [-0.5, 0, 0], revolute: &z {axis: [0, 0, 1]}}\n- {bodies: "
             "[world, bar_1], anchor: [0.5, 0, 0], revolute: *z}\n"
             "- {bodies: [bar_0, load], anchor: [-0.4, -1, 0], revolute: *z}\n- {bodies: [bar_1, load], "
             "anchor: [0.6, -1, 0], revolute: *z}");
    double angle = atan(0.1), period = 2 * MATH_PI * sqrt(sqrt(1.01) / GRAVITY) * (1 + angle * angle / 16),
           highest = -9;
    expect_near(t, "period", period_of(t, "load", 4), period, 0.002);
    while (trial_step(t, 6)) highest = fmax(highest, trial_position(t, "load").x);
    expect_near(t, "swing after two periods", highest, 0.1, 0.002);
    expect_near(t, "turn of the load", trial_angle(t, "load"), 0, 0.001);
}

Test(solver_mechanism, beads_on_a_cord_swing_a_tonne_like_a_pendulum) {
    TRIAL(t, "dynamic:\n- {name: bead, " CHIP
             ", position: [0.05, -0.5, 0], repeat: {count: [1, 2, 1], spacing: [0, -0.5, 0]}}\n"
             "- {name: load, " TONNE ", position: [0.05, -1.5, 0], velocity: [0.3, 0, 0]}\njoints:\n"
             "- {bodies: [world, bead_0], anchor: [0.05, 0, 0], distance: {end: [0.05, -0.5, 0], min: 0}}\n"
             "- {bodies: [bead_0, bead_1], anchor: [0.05, -0.5, 0], distance: {end: [0.05, -1, 0], min: 0}}\n"
             "- {bodies: [bead_1, load], anchor: [0.05, -1, 0], distance: {end: [0.05, -1.5, 0], min: 0}}");
    double longest = 0, furthest = 0;
    while (trial_step(t, 3.5)) {
        longest = fmax(longest, distance_between(trial_position(t, "load"), (DVec3){0.05, 0, 0}));
        if (trial_time(t) > 2) furthest = fmax(furthest, trial_position(t, "load").x - 0.05);
    }
    expect_near(t, "longest", longest, 1.5, 0.0005);
    expect_near(t, "second swing", furthest, 0.3 * sqrt(1.5 / GRAVITY), 0.003);
}

Test(solver_mechanism, a_heavy_gyroscope_on_a_light_shaft_precesses) {
    const double inertia = 100 * 0.3 * 0.3 / 2, spin = 100, rate = 100 * GRAVITY * 0.1 / (inertia * spin);
    TRIAL(t,
          "dynamic:\n- {name: shaft, capsule: {radius: 0.004, length: 0.05}, mass: 0.01, position: [0.05, 0, "
          "0], rotation: [0, 0, 90], angular_velocity: &w [%.6f, %.6f, 0]}\n"
          "- {name: wheel, cylinder: {radius: 0.3, length: 0.02}, mass: 100, position: [0.1, 0, 0], rotation: "
          "[0, 0, 90], angular_velocity: *w, velocity: [0, 0, %.6f]}\n"
          "joints:\n- {bodies: [world, shaft], anchor: [0, 0, 0], spherical: {}}\n- {bodies: [shaft, wheel], "
          "fixed: {}}",
          spin / DEGREE, rate / DEGREE, -0.1 * rate);
    trial_run(t, 3);
    expect_vector(t, "place of the wheel", trial_position(t, "wheel"),
                  (DVec3){0.1 * cos(3 * rate), 0, -0.1 * sin(3 * rate)}, 0.002);
    expect_near(t, "share of the spin", dvec3_length(trial_spin(t, "wheel")) / spin, 1, 0.005);
}

#define HOIST(slider)                                                                                          \
    SLEEPLESS                                                                                                  \
    "dynamic:\n- {name: chip, " CHIP "}\n- {name: load, " TONNE ", position: [0.3, -1, 0]}\njoints:\n"         \
    "- {name: rail, bodies: [world, chip], " slider "}\n- {name: hook, bodies: [chip, load], fixed: {}}"

Test(solver_mechanism, a_motor_gives_its_largest_force_and_no_more) {
    TRIAL(t, HOIST("prismatic: {axis: [0, 1, 0], drive: {velocity: 1, max_force: 11810}}"));
    trial_run(t, 0.25);
    expect_near(t, "speed while it is short of force", trial_velocity(t, "load").y, 0.5, 0.002);
    trial_run(t, 1);
    expect_near(t, "speed afterwards", trial_velocity(t, "load").y, 1, 0.0001);
}

Test(solver_mechanism, a_spring_settles_where_it_bears_the_weight) {
    TRIAL(t, HOIST("prismatic: {axis: [0, 1, 0], drive: {stiffness: 200000, damping: 20000}}"));
    trial_run(t, 2);
    expect_near(t, "stretch", trial_joint(t, "rail").position, -1000 * GRAVITY / 2e5, 0.0001);
}

Test(solver_mechanism, a_limit_gives_back_its_restitution) {
    TRIAL(t, HOIST("prismatic: {axis: [0, 1, 0], limit: {lower: -1, restitution: 0.5}}"));
    double lowest = 0, highest = -1;
    while (trial_step(t, 0.85)) {
        lowest = fmin(lowest, trial_joint(t, "rail").position);
        if (trial_time(t) > 0.5) highest = fmax(highest, trial_joint(t, "rail").position);
    }
    expect_above(t, "lowest point", lowest, -1.0005);
    expect_near(t, "height of the bounce", highest, -0.75, 0.005);
}

Test(solver_mechanism, a_weak_joint_breaks_without_stopping_its_load) {
    TRIAL(
        t,
        WEIGHTLESS HOIST(
            "fixed: {}, break: {force: 5000}") "\ntimeline: [{at: 0.1, target: load, velocity: [0, -10, 0]}]");
    trial_run(t, 0.5);
    expect_that(t, "it has broken", trial_joint(t, "rail").broken);
    expect_near(t, "speed of the load", trial_velocity(t, "load").y, -10, 0.3);
}

Test(solver_mechanism, a_teleported_load_comes_back_without_being_flung) {
    TRIAL(t, WEIGHTLESS HOIST(
                 "spherical: {}") "\ntimeline: [{at: 0.1, target: load, teleport: {position: [0.6, -2, 0]}}]");
    double fastest = 0;
    while (trial_step(t, 1.5)) fastest = fmax(fastest, trial_speed(t, "load"));
    expect_below(t, "its speed", fastest, 0.001);
    expect_near(t, "its distance from the pivot", dvec3_length(trial_position(t, "load")), sqrt(1.09), 0.001);
}

Test(solver_mechanism, a_light_foot_carries_a_tonne_on_the_ground) {
    TRIAL(t, GROUND "dynamic:\n- {name: foot, box: {size: [0.4, 0.1, 0.4]}, mass: 0.5, position: [0, 0.05, "
                    "0]}\n- {name: chip, " CHIP ", position: [0.3, 0.5, 0]}\n"
                    "- {name: load, " TONNE ", position: [0, 1, 0]}\njoints:\n- {name: ankle, bodies: [foot, "
                    "chip], fixed: {}}\n- {bodies: [chip, load], fixed: {}}");
    trial_run(t, 2);
    expect_near(t, "travel of the load", trial_travel(t, "load"), 0, 0.003);
    expect_below(t, "its speed", trial_speed(t, "load"), 0.005);
}

// Every knot is joined to every other, which leaves nothing sparse to factor.
Test(solver_mechanism, a_dense_net_is_left_to_the_sweeps_and_holds) {
    enum { KNOTS = 14 };
    Text joints = {0};
    for (int a = 0; a < KNOTS; a++) {
        text_format(&joints,
                    "- {bodies: [world, knot_%d], spherical: {}}\n- {bodies: [knot_%d, load], fixed: {}}\n", a,
                    a);
        for (int b = 0; b < a; b++) text_format(&joints, "- {bodies: [knot_%d, knot_%d], fixed: {}}\n", a, b);
    }
    TRIAL(t,
          "dynamic:\n- {name: knot, sphere: {radius: 0.1}, mass: 1, position: [-0.9, 0, -0.15], repeat: "
          "{count: [7, 1, 2], spacing: 0.3}}\n"
          "- {name: load, " TONNE ", position: [0, -0.5, 0]}\njoints:\n%s",
          text_string(&joints));
    trial_run(t, 0.3);
    expect_near(t, "travel of the load", trial_travel(t, "load"), 0, 0.003);
    text_free(&joints);
}

Test(solver_mechanism, a_double_pendulum_with_a_heavy_tip_keeps_its_energy) {
    const char *joints[] = {"spherical: {}", "distance: {}", "revolute: {axis: [0, 0, 1]}"};
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        TRIAL(t,
              "dynamic:\n- {name: a, sphere: {radius: 0.04}, mass: 0.5, position: [0.8, 0, 0]}\n"
              "- {name: b, sphere: {radius: 0.04}, mass: 4, position: [1.5, 0, 0]}\njoints:\n"
              "- {bodies: [world, a], anchor: [0, 0, 0], %s}\n- {bodies: [a, b], anchor: [0.8, 0, 0], %s}",
              joints[i], joints[i]);
        trial_run(t, 10);
        expect_near(t, "energy, as a share of the fall", trial_energy(t) / (GRAVITY * (0.5 * 0.8 + 4 * 1.5)), 0,
                    0.02);
    }
}

Test(solver_mechanism, a_rope_with_a_light_shackle_stops_a_fall_dead) {
    TRIAL(t, "dynamic:\n- {name: shackle, sphere: {radius: 0.03}, mass: 0.3, position: [0, -0.4, 0]}\n"
             "- {name: load, sphere: {radius: 0.1}, mass: 2, position: [0, -0.8, 0]}\njoints:\n"
             "- {bodies: [world, shackle], anchor: [0, 0, 0], distance: {min: 0, max: 1}}\n"
             "- {bodies: [shackle, load], anchor: [0, -0.4, 0], distance: {min: 0, max: 1}}");
    double rebound = 0;
    while (trial_step(t, 1)) rebound = fmax(rebound, trial_velocity(t, "load").y);
    expect_near(t, "speed of the rebound", rebound, 0, 0.05);
    expect_near(t, "height", trial_position(t, "load").y, -2, 0.001);
}

Test(solver_mechanism, a_chain_that_breaks_at_a_limited_hinge_keeps_its_momentum) {
    for (int weak = 0; weak < 4; weak++) {
        Text joints = {0};
        for (int i = 0; i < 4; i++)
            text_format(&joints,
                        "- {name: j%d, bodies: [link_%d, link_%d], anchor: [%g, 0, 0], "
                        "revolute: {axis: [0, 0, 1], limit: {lower: -5, upper: 5}}, break: {force: %g}}\n",
                        i, i, i + 1, 0.3 * i + 0.15, i == weak ? 20 : 1e9);
        TRIAL(t,
              WEIGHTLESS "dynamic: [{name: link, box: {size: [0.2, 0.05, 0.05]}, mass: 1, "
                         "repeat: {count: [5, 1, 1], spacing: 0.3}}]\njoints:\n%s"
                         "timeline: [{at: 0.05, target: link_4, velocity: [10, 2, 0]}]",
              text_string(&joints));
        text_free(&joints);
        trial_run(t, 0.2);
        expect_vector(t, "momentum", trial_momentum(t), (DVec3){10, 2, 0}, 1e-3);
        expect_below(t, "energy", trial_energy(t), 52);
    }
}
