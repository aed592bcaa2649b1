// Fabric and the bodies that it carries.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fixtures.h"

#define SHEET_MASS 0.2

Test(fabric_coupling, a_blow_keeps_momentum_whichever_is_heavier) {
    const double masses[] = {0.01, 0.2, 20};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(trial,
              WEIGHTLESS "dynamic: [{name: ball, sphere: {radius: 0.2}, position: [0.03, 0, -0.3], velocity: "
                         "[0, 0, 2], mass: %g}]\n"
                         "cloth: [" SHEET "}]",
              masses[i]);
        double energy = trial_energy(trial);
        trial_run(trial, 0.3);
        double taken = SHEET_MASS * cloth_summary(trial).velocity.z;
        expect_above(trial, "momentum of the cloth", taken, 0.01);
        expect_near(trial, "momentum", trial_momentum(trial).z + taken, 2 * masses[i], 0.02 * taken);
        expect_below(trial, "energy", trial_energy(trial), energy);
    }
}

Test(fabric_coupling, bodies_that_collide_keep_momentum_while_one_trails_a_cloth) {
    uint64_t random = hash_mix(15);
    for (int i = 0; i < 12; i++) {
        double mass = pow(10, random_between(&random, -2, -1)), speed = random_between(&random, 1, 5),
               way = random_between(&random, 0.05, 0.15);
        TRIAL(trial,
              WEIGHTLESS "x-ball: &ball {sphere: {radius: 0.04}, mass: %g}\ndynamic:\n"
                         "- {<<: *ball, name: a, position: [0, 0, %g], velocity: [0, 0, -%g]}\n"
                         "- {<<: *ball, name: b, position: [0.01, 0, -0.05], velocity: [0, 0, 1]}\n"
                         "cloth: [{grid: {size: [0.3, 0.3], cells: [4, 4]}, position: [0, -0.2, 0], pins: "
                         "[{edge: top, body: a}]}]",
              mass, way, speed);
        double energy = whole_energy(trial);
        trial_run(trial, 0.2);
        expect_vector(trial, "momentum", world_frame(trial->world)->totals.momentum,
                      (DVec3){0, 0, mass * (1 - speed)}, 0.01 * mass * (1 + speed));
        expect_below(trial, "energy", whole_energy(trial), energy);
    }
}

Test(fabric_coupling, a_net_carries_any_ball_and_never_throws_it_higher) {
    const double masses[] = {0.02, 1, 50};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(trial,
              "dynamic: [{name: ball, sphere: {radius: 0.15}, position: [0, 0.4, 0], mass: %g}]\n"
              "cloth: [{grid: {size: [1, 1], cells: [16, 16]}, " LEVEL RIM "}]",
              masses[i]);
        double lowest = INFINITY, highest = -INFINITY;
        while (trial_step(trial, 1.5)) {
            lowest = fmin(lowest, trial_position(trial, "ball").y);
            highest = fmax(highest, trial_position(trial, "ball").y);
        }
        expect_above(trial, "lowest", lowest, -0.2);
        expect_below(trial, "highest", highest, 0.4);
    }
}

Test(fabric_coupling, a_small_ball_is_not_spun_up) {
    TRIAL(trial, "dynamic: [{name: ball, sphere: {radius: 0.04}, position: [0.03, 0.1, 0.02], mass: 0.05}]\n"
                 "cloth: [" SHEET LEVEL RIM "}]");
    trial_run(trial, 2);
    expect_near(trial, "height", trial_position(trial, "ball").y, 0, 0.06);
    expect_below(trial, "speed of its surface", 0.04 * dvec3_length(trial_spin(trial, "ball")), 0.5);
}

Test(fabric_coupling, pins_hold_a_body_up_only_if_the_cloth_is_two_way) {
    const char *yaml = "dynamic: [{name: bar, box: {size: [1, 0.05, 0.05]}, position: [0, -0.55, 0], mass: 2, "
                       "linear_damping: 10}]\n"
                       "cloth: [" SHEET CALM "pins: [{edge: top}, {edge: bottom, body: bar}], two_way: %s}]";
    TRIAL(held, yaml, "true");
    trial_run(held, 1);
    expect_near(held, "drop", trial_travel(held, "bar"), (2 + SHEET_MASS / 2) * GRAVITY / 2000, 0.0003);
    TRIAL(falling, yaml, "false");
    trial_run(falling, 0.25);
    expect_near(falling, "speed", trial_speed(falling, "bar"), GRAVITY / 10 * (1 - exp(-2.5)), 0.02);
}

// Face on, 4 m^2 would carry 1.8 kg at 2.71 m/s. It billows, and so is a little smaller.
Test(fabric_coupling, a_canopy_brakes_its_load_to_the_terminal_speed) {
    TRIAL(trial, "dynamic: [{name: load, sphere: {radius: 0.1}, position: [0, -1, 0], mass: 1}]\n"
                 "cloth: [{grid: {size: [2, 2], cells: [10, 10]}, " LEVEL
                 "drag: 1, pins: [{vertices: [0, 10, 110, 120], body: load}]}]");
    trial_run(trial, 2);
    expect_near(trial, "speed", trial_speed(trial, "load"), sqrt(2 * 1.8 * GRAVITY / (1.2 * 4)), 0.12);
}

Test(fabric_coupling, a_body_on_a_rug_stays_where_it_is) {
    for (int kind = SOLID_SPHERE; kind <= SOLID_CYLINDER; kind++) {
        TRIAL(trial,
              GROUND "dynamic: [{name: body, %s, position: [0, 0.155, 0], mass: 1}]\n"
                     "cloth: [" SHEET LEVEL "position: [0, 0.002, 0]}]",
              trial_solid(kind, 0.3).text);
        trial_run(trial, 0.5);
        expect_below(trial, "travel", trial_travel(trial, "body"), 0.015);
    }
}

Test(fabric_coupling, a_loaded_net_sags_alike_at_any_rate) {
    const char *yaml = "rate: %d\ndynamic: [{name: ball, sphere: {radius: 0.25}, position: [0, 0.25, 0], mass: "
                       "2, linear_damping: 10}]\n"
                       "cloth: [" SHEET LEVEL CALM RIM "}]";
    TRIAL(slow, yaml, 60);
    TRIAL(fast, yaml, 240);
    trial_run(slow, 1.5);
    trial_run(fast, 1.5);
    expect_near(fast, "height", trial_position(fast, "ball").y, trial_position(slow, "ball").y, 0.005);
}

Test(fabric_coupling, a_light_tray_in_a_net_carries_a_heavy_load_and_gains_nothing) {
    const double masses[] = {4, 50};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(trial,
              "dynamic:\n- {name: tray, box: {size: [0.4, 0.04, 0.4]}, mass: 0.5, position: [0, 0.03, 0]}\n"
              "- {name: load, cylinder: {radius: 0.12, length: 0.2}, mass: %g, position: [0.02, 0.15, 0]}\n"
              "cloth: [{grid: {size: [1, 1], cells: [12, 12]}, " LEVEL RIM "}]",
              masses[i]);
        double start = trial_energy(trial), most = start, widest = 0;
        while (trial_step(trial, 1.5)) {
            most = fmax(most, trial_energy(trial));
            widest =
                fmax(widest, fabs(trial_position(trial, "load").y - trial_position(trial, "tray").y - 0.12));
        }
        expect_near(trial, "gain, as a height", (most - start) / (masses[i] * GRAVITY), 0, 0.003);
        expect_near(trial, "change in the load's height over the tray", widest, 0, 0.02);
    }
}

Test(fabric_coupling, a_falling_sheet_drives_no_card_through_a_thin_floor) {
    const double thicknesses[] = {0.002, 0.005, 0.02};
    for (size_t i = 0; i < COUNT_OF(thicknesses); i++) {
        TRIAL(trial,
              "static: [{name: floor, box: {size: [40, 0.01, 40]}, position: [0, -0.005, 0]}]\n"
              "dynamic: [{name: card, box: {size: [0.15, %g, 0.15]}, mass: 0.002, position: [0.01, %g, 0]}]\n"
              "cloth: [" SHEET LEVEL "position: [0, 1, 0]}]",
              thicknesses[i], thicknesses[i] / 2);
        double lowest = INFINITY;
        while (trial_step(trial, 0.7)) lowest = fmin(lowest, trial_position(trial, "card").y);
        expect_above(trial, "lowest", lowest, 0);
    }
}

Test(fabric_coupling, a_tray_stays_under_a_load_that_is_off_its_middle_or_under_two) {
    const char *loads[] = {

        "- {name: load, cylinder: {radius: 0.12, length: 0.2}, mass: 100, position: [0.02, 0.15, 0]}\n",
        ("- {name: load, box: {size: [0.15, 0.2, 0.3]}, mass: 25, position: [0.1, 0.15, 0]}\n"
         "- {name: mate, box: {size: [0.15, 0.2, 0.3]}, mass: 25, position: [-0.1, 0.15, 0]}\n")};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        TRIAL(trial,
              "dynamic:\n- {name: tray, box: {size: [0.4, 0.04, 0.4]}, mass: 0.5, position: [0, 0.03, 0]}\n%s"
              "cloth: [{grid: {size: [1, 1], cells: [12, 12]}, " LEVEL RIM "}]",
              loads[i]);
        double widest = 0;
        while (trial_step(trial, 1.5))
            widest =
                fmax(widest, fabs(trial_position(trial, "load").y - trial_position(trial, "tray").y - 0.12));
        expect_near(trial, "change in the load's height over the tray", widest, 0, 0.02);
    }
}

Test(fabric_coupling, a_card_on_the_ground_lies_still_under_a_sheet) {
    const double thicknesses[] = {0.002, 0.005, 0.02};
    for (size_t i = 0; i < COUNT_OF(thicknesses); i++) {
        TRIAL(trial,
              GROUND
              "dynamic: [{name: card, box: {size: [0.15, %g, 0.15]}, mass: 0.002, position: [0.01, %g, 0]}]\n"
              "cloth: [" SHEET LEVEL "position: [0, 1, 0]}]",
              thicknesses[i], thicknesses[i] / 2);
        trial_run(trial, 1.5);
        expect_below(trial, "travel", trial_travel(trial, "card"), 0.01);
    }
}

static void expect_no_gain(Trial *trial, double seconds) {
    double start = trial_energy(trial), most = start;
    while (trial_step(trial, seconds)) most = fmax(most, trial_energy(trial));
    expect_below(trial, "most energy", most, 1.02 * start);
}

Test(fabric_coupling, a_blow_on_a_light_head_reaches_its_tail_through_the_joint) {
    TRIAL(
        trial, WEIGHTLESS
        "dynamic:\n"
        "- {name: head, sphere: {radius: 0.1}, position: [0.03, 0, -0.3], velocity: [0, 0, 10], mass: 0.002}\n"
        "- {name: tail, sphere: {radius: 0.1}, position: [0.03, 0.05, -1], velocity: [0, 0, 10], mass: 0.05}\n"
        "joints: [{bodies: [head, tail], anchor: [0.03, 0, -0.6], fixed: {}}]\n"
        "cloth: [" SHEET "}]");
    expect_no_gain(trial, 2.0 / 60);
    expect_below(trial, "speed of the tail", trial_speed(trial, "tail"), 9);
    expect_near(trial, "length",
                dvec3_length(dvec3_sub(trial_position(trial, "head"), trial_position(trial, "tail"))),
                hypot(0.7, 0.05), 0.005);
    expect_no_gain(trial, 0.2);
}

Test(fabric_coupling, a_body_far_lighter_than_a_vertex_gains_no_energy) {
    TRIAL(trial, WEIGHTLESS
          "dynamic: [{sphere: {radius: 0.04}, position: [0.03, 0, -0.1], velocity: [0, 0, 4], mass: 0.002}]\n"
          "cloth: [" SHEET "preset: chainmail}]");
    expect_no_gain(trial, 0.1);
}

Test(fabric_coupling, light_rods_that_touch_and_hold_cloth_at_a_distance_gain_no_energy) {
    TRIAL(trial, WEIGHTLESS
          "dynamic:\n"
          "- {name: a, capsule: {radius: 0.004, length: 0.08}}\n"
          "- {name: b, capsule: {radius: 0.004, length: 0.08}, position: [0.008, 0, 0]}\n"
          "cloth: [{grid: {size: [0.2, 0.2], cells: [1, 1]}, position: [0, 0, 0.1], velocity: [0, 0, 1], "
          "pins: [{vertices: [0], body: b}, {vertices: [3], body: a}]}]");
    double energy = trial_energy(trial), most = 0;
    while (most <= 2 * energy && trial_step(trial, 0.5)) most = fmax(most, trial_energy(trial));
    expect_below(trial, "energy", most, energy);
}

Test(fabric_coupling, a_light_body_on_a_long_joint_takes_no_more_than_the_cloth_brings) {
    const char *joints[] = {"spherical: {}", "revolute: {axis: [1, 0.3, 0]}"};
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        TRIAL(trial,
              WEIGHTLESS
              "rate: 30\n"
              "dynamic: [{name: head, sphere: {radius: 0.04}, position: [0.03, 0, -0.2], mass: 0.0025}]\n"
              "joints: [{bodies: [world, head], anchor: [0.1, 0.05, -0.45], %s}]\n"
              "cloth: [" SHEET "velocity: [0, 0, -7]}]",
              joints[i]);
        double most = 0;
        while (trial_step(trial, 0.3)) most = fmax(most, world_frame(trial->world)->totals.kinetic);
        expect_below(trial, "most energy", most, 1.02 * SHEET_MASS * 7 * 7 / 2);
    }
}

Test(fabric_coupling, a_joint_bears_what_hangs_by_it_from_a_body_that_cloth_holds) {
    TRIAL(trial, "solver: {sleep: false}\ndynamic:\n"
                 "- {name: bar, box: {size: [1, 0.05, 0.05]}, position: [0, -0.55, 0], mass: 0.1}\n"
                 "- {name: bob, sphere: {radius: 0.1}, position: [0, -1, 0], mass: 2, linear_damping: 10}\n"
                 "joints: [{name: j, bodies: [bar, bob], anchor: [0, -0.6, 0], spherical: {}}]\n"
                 "cloth: [" SHEET CALM "pins: [{edge: top}, {edge: bottom, body: bar}]}]");
    trial_run(trial, 1.5);
    expect_near(trial, "drop", trial_travel(trial, "bob"), (2.1 + SHEET_MASS / 2) * GRAVITY / 2000, 0.0005);
    expect_near(trial, "share of the weight", trial_joint(trial, "j").force / (2 * GRAVITY), 1, 0.05);
}

Test(fabric_coupling, a_book_rides_a_pulled_cloth_at_any_rate_and_sleeps_on_it) {
    for (int rate = 24; rate < 300; rate *= 10) {
        TRIAL(trial,
              "rate: %d\n" GROUND
              "kinematic: [{name: hand, sphere: {radius: 0.01}, path: {keys: [{time: 0.25, position: "
              "[0, 1, 0]}, {time: 1.25, position: [0.1, 1, 0]}]}}]\n"
              "dynamic: [{name: book, box: {size: [0.3, 0.04, 0.3]}, position: [0, 0.025, 0], mass: 1}]\n"
              "cloth: [" SHEET LEVEL "position: [0, 0.002, 0], pins: [{edge: right, body: hand}]}]",
              rate);
        trial_run(trial, 3);
        expect_vector(trial, "book", trial_position(trial, "book"), (DVec3){0.1, 0.024, 0}, 0.004);
        expect_that(trial, "it sleeps", trial_body(trial, "book").asleep);
    }
}

Test(fabric_coupling, a_sleeping_hammock_drops_its_ball_when_it_is_cut_or_disabled) {
    const char *actions[] = {"release: [a, b]", "enable: false"};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        TRIAL(trial,
              "dynamic: [{name: ball, sphere: {radius: 0.2}, position: [0, 0.2, 0], mass: 0.3, "
              "linear_damping: 20, angular_damping: 20}]\n"
              "cloth: [" SHEET LEVEL CALM "pins: [{name: a, edge: left}, {name: b, edge: right}]}]\n"
              "timeline: [{at: 3, target: sheet, %s}]",
              actions[i]);
        trial_run(trial, 3);
        expect_that(trial, "the ball sleeps", trial_body(trial, "ball").asleep);
        trial_run(trial, 3.5);
        expect_above(trial, "its speed", trial_speed(trial, "ball"), 0.4);
    }
}

Test(fabric_coupling, a_light_body_that_cloth_whirls_on_its_joint_gains_no_energy) {
    const char *scenes[][3] = {{"30", "spherical: {}", "cotton"},
                               {"60", "revolute: {axis: [1, 0.3, 0]}", "chainmail"}};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        TRIAL(
            trial,
            WEIGHTLESS
            "rate: %s\n"
            "dynamic: [{name: head, box: {size: [0.1, 0.03, 0.06]}, position: [0.03, 0, -0.2], mass: 0.002}]\n"
            "joints: [{bodies: [world, head], anchor: [-0.15, 0, -0.45], %s}]\n"
            "cloth: [{grid: {size: [1, 1], cells: [8, 8]}, preset: %s, velocity: [0, 0, -8]}]",
            scenes[i][0], scenes[i][1], scenes[i][2]);
        double start = world_frame(trial->world)->totals.kinetic;
        while (trial_step(trial, 0.25))
            expect_below(trial, "energy", world_frame(trial->world)->totals.kinetic, 1.02 * start);
    }
}

// It turns by more than half a turn in each step.
Test(fabric_coupling, a_spinning_ball_rolls_off_the_way_that_it_spins) {
    TRIAL(trial, "dynamic: [{name: ball, sphere: {radius: 0.02}, position: [0, 0.022, 0], angular_velocity: "
                 "[0, 0, -15000], mass: 0.05}]\n"
                 "cloth: [" SHEET LEVEL "max_distance: 0}]");
    trial_run(trial, 0.1);
    expect_near(trial, "speed", trial_velocity(trial, "ball").x, 0.5 * GRAVITY * 0.1, 0.08);
}

// The blow presses the boxes into each other, and they must not part faster than the cloth can follow.
Test(fabric_coupling, a_ball_that_strikes_cloth_on_a_heap_gains_no_energy) {
    for (int i = 0; i < 8; i++) {
        TRIAL(trial,
              "rate: 30\nstatic: [{plane: {}}]\n"
              "dynamic: [{box: &slab {size: [0.5, 0.1, 0.5]}, mass: 0.9, position: [0, 0.05, 0]}, "
              "{box: *slab, mass: 7, position: [0, 0.15, 0]}, "
              "{name: ball, sphere: {radius: 0.04}, mass: 0.4, position: [-0.0175, %g, 0]}]\n"
              "cloth: [{grid: {size: [0.4, 0.4], cells: [5, 5]}, preset: nylon, " LEVEL
              "position: [0, 0.203, 0]}]",
              0.56 + 0.01 * i);
        double start = trial_energy(trial), most = 0;
        while (trial_step(trial, 0.4)) most = fmax(most, trial_energy(trial) - start);
        expect_below(trial, "gain, as a share of the fall", most / (0.4 * GRAVITY * 0.32), 0.02);
    }
}
