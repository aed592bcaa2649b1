// Fabric and bodies that act on each other faster than the world steps.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fabric/crossings.h"
#include "tests/sim/cloth/fixtures.h"

static const int RATES[] = {6, 24, 60};

// Nothing drives these scenes, so their energy can only fall.
static void expect_sound_run(Trial *trial, double seconds) {
    double scale = whole_energy(trial), least = scale;
    while (trial_step(trial, seconds)) {
        const SolverReport *report = &world_report(trial->world)->solver;
        expect_below(trial, "rise of energy", (whole_energy(trial) - least) / scale, 0.002);
        expect_near(trial, "energy removed", report->energy_removed.value, 0, 0);
        expect_below(trial, "overlap or gap", report->overlap.value, 0.02);
        least = fmin(least, whole_energy(trial));
    }
}

Test(fabric_exchange, random_chains_that_cloth_whirls_stay_joined_and_gain_nothing) {
    const char *presets[] = {"cotton", "denim", "chainmail"},
               *joints[] = {"spherical: {}", "revolute: {axis: [0, 1, 0.2]}"};
    for (int seed = 0; seed < 18; seed++) {
        uint64_t random = hash_mix((uint64_t)seed);
        int count = 1 + seed % 4;
        double mass = pow(10, random_between(&random, -2.5, -1)), speed = random_between(&random, 4, 10);
        Text text = {0};
        text_format(&text, WEIGHTLESS "rate: %d\ndynamic:\n", RATES[seed % 3]);
        for (int i = 0; i < count; i++)
            text_format(&text, "- {name: b%d, %s, position: [%g, 0, -0.2], mass: %g}\n", i,
                        trial_solid((int)(random_next(&random) % 3), 0.07).text, 0.13 * i, mass);
        text_add(&text, "joints:\n");
        for (int i = 0; i < count; i++)
            text_format(&text, "- {bodies: [%s, b%d], anchor: [%g, 0, -0.2], %s}\n",
                        i ? (const char *[]){"b0", "b1", "b2"}[i - 1] : "world", i, 0.13 * i - 0.065,
                        joints[random_next(&random) % 2]);
        TRIAL(trial,
              "%scloth: [{grid: {size: [0.8, 0.8], cells: [8, 8]}, position: [0.38, 0, 0], preset: %s, "
              "velocity: [0, 0, %g]}]",
              text_string(&text), presets[seed / 3 % 3], -speed);
        text_free(&text);
        expect_sound_run(trial, 1.0 / 3);
    }
}

Test(fabric_exchange, bricks_that_a_net_throws_back_stay_out_of_each_other) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial,
              "rate: %d\ndynamic: [{box: {size: [0.08, 0.03, 0.06]}, mass: 0.3, position: [0, 0.2, 0], "
              "rotation: [20, 30, 40], velocity: [0, -4, 0], repeat: {count: [2, 3, 2], spacing: [0.11, 0.11, "
              "0.11]}}]\ncloth: [" SHEET LEVEL RIM "}]",
              RATES[i]);
        expect_sound_run(trial, 0.5);
    }
}

#define PADDLE                                                                                                 \
    "{name: paddle, box: {size: [0.2, 0.2, 0.02]}, position: [0.2, 0, -0.1], mass: 0.05, angular_damping: 0}"
#define THROWN                                                                                                 \
    "{name: a, grid: {size: [0.3, 0.3], cells: [4, 4]}, position: [0.25, 0, 0], velocity: [0, 0, -8]}"

// Its hinge gives no moment about its axis, however far it turns in a step.
Test(fabric_exchange, a_blow_on_a_paddle_keeps_the_angular_momentum_about_its_hinge) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial,
              WEIGHTLESS
              "rate: %d\ndynamic: [" PADDLE "]\n"
              "joints: [{bodies: [world, paddle], anchor: [0, 0, -0.1], revolute: {axis: [0, 1, 0]}}]\n"
              "cloth: [" THROWN "]",
              RATES[i]);
        const Totals *totals = &world_frame(trial->world)->totals;
        double start = totals->angular_momentum.y + 0.1 * totals->momentum.x;
        trial_run(trial, 1.0 / 6);
        totals = &world_frame(trial->world)->totals;
        expect_above(trial, "spin", trial_spin(trial, "paddle").y, 5);
        expect_near(trial, "share that is kept",
                    (totals->angular_momentum.y + 0.1 * totals->momentum.x) / start, 1, 0.001);
    }
}

Test(fabric_exchange, a_paddle_that_cloth_strikes_stops_at_its_limit) {
    const char *scene =
        "dynamic: [" PADDLE "]\ncloth: [" THROWN "]\n"
        "joints: [{name: j, bodies: [world, paddle], anchor: [0, 0, -0.1], revolute: {axis: [0, "
        "1, 0], limit: {lower: 0, upper: 2}}}]";
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial, WEIGHTLESS "rate: %d\n%s", RATES[i], scene);
        expect_sound_run(trial, 1.0 / 6);
    }
}

Test(fabric_exchange, a_gear_takes_its_flywheel_along_when_cloth_strikes_a_paddle) {
    const char *scene =
        "dynamic: [" PADDLE ", {name: wheel, sphere: {radius: 0.1}, position: [2, 0, 0], mass: 0.2}]\n"
        "cloth: [" THROWN "]\njoints:\n"
        "- {name: j, bodies: [world, paddle], anchor: [0, 0, -0.1], revolute: {axis: [0, 1, 0]}}\n"
        "- {name: b, bodies: [world, wheel], revolute: {axis: [0, 1, 0]}}\n"
        "- {gear: {joints: [j, b], ratio: 3}}\n";
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial, WEIGHTLESS "rate: %d\n%s", RATES[i], scene);
        expect_sound_run(trial, 1.0 / 6);
        expect_near(trial, "ratio", trial_spin(trial, "wheel").y / trial_spin(trial, "paddle").y, 3, 0.01);
    }
}

// All that the wheel or the rack gains has gone through the teeth, and no more than breaks them.
Test(fabric_exchange, a_gear_or_a_rack_reports_the_pull_of_a_cloth_and_breaks_by_it) {
    const char *yaml = WEIGHTLESS
        "rate: %d\n"
        "dynamic: [" PADDLE
        ", {name: wheel, sphere: {radius: 0.1}, position: [2, 0, 0], mass: 0.2, angular_damping: 0}]\n"
        "cloth: [" SHEET "position: [0.25, 0, -0.65], rotation: [0, 90, 0], velocity: [0, 0, -0.4], pins: "
        "[{edge: left, body: paddle}]}]\njoints:\n"
        "- {name: j, bodies: [world, paddle], anchor: [0, 0, -0.1], revolute: {axis: [0, 1, 0]}}\n"
        "- {name: b, bodies: [world, wheel], %s: {axis: [0, 1, 0]}}\n"
        "- {name: teeth, %s}\n";
    const char *kinds[] = {"gear: {joints: [j, b], ratio: 3}",
                           "rack_and_pinion: {joints: [j, b], radius: 0.1}"};
    for (size_t i = 0; i < 4 * COUNT_OF(RATES); i++) {
        int rate = RATES[i / 4];
        bool rack = i % 2, weak = i / 2 % 2;
        double bound = rack ? 0.5 : 0.05, given = 0;
        TRIAL(trial, yaml, rate, rack ? "prismatic" : "revolute",
              weak ? command_format("%s, break: {%s: %g}", kinds[rack], rack ? "force" : "torque", bound)
                   : kinds[rack]);
        while (trial_step(trial, 1.0 / 6)) {
            JointState teeth = trial_joint(trial, "teeth");
            given += (rack ? teeth.reaction_force : teeth.reaction_torque).x / (double)rate;
        }
        double gained =
            rack ? 0.2 * trial_velocity(trial, "wheel").y : 0.4 * 0.2 * 0.01 * trial_spin(trial, "wheel").y;
        expect_that(trial, "only the weak one broke", trial_joint(trial, "teeth").broken == weak);
        expect_near(trial, "share", gained / (weak ? bound / 60 : given), 1, weak ? 0.1 : 0.01);
    }
}

// All the momentum that the two lose has gone through the hinge.
Test(fabric_exchange, a_joint_reports_the_blow_of_a_cloth_that_whirls_its_body) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial,
              WEIGHTLESS
              "rate: %d\ndynamic: [" PADDLE "]\n"
              "joints: [{name: j, bodies: [world, paddle], anchor: [0, 0, -0.1], revolute: {axis: [0, "
              "1, 0]}}]\ncloth: [" THROWN "]",
              RATES[i]);
        DVec3 momentum = world_frame(trial->world)->totals.momentum;
        double size = dvec3_length(momentum);
        while (trial_step(trial, 1.0 / 6))
            momentum = dvec3_offset(momentum,
                                    vec3_scale(trial_joint(trial, "j").reaction_force, 1.0F / (float)RATES[i]));
        expect_vector(trial, "momentum", world_frame(trial->world)->totals.momentum, momentum, 0.03 * size);
    }
}

Test(fabric_exchange, a_weld_that_cloth_breaks_has_passed_on_only_its_bound) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        TRIAL(trial,
              WEIGHTLESS
              "rate: %d\ndynamic: [" PADDLE "]\n"
              "joints: [{name: j, bodies: [world, paddle], anchor: [0.2, 0, -0.1], fixed: {}, break: "
              "{force: 2}}]\ncloth: [" SHEET
              "position: [0.2, -0.65, -0.1], velocity: [0, -0.4, 0], pins: [{edge: top, body: paddle}]}]",
              RATES[i]);
        DVec3 start = world_frame(trial->world)->totals.momentum;
        trial_run(trial, 1.0 / 6);
        expect_that(trial, "it broke", trial_joint(trial, "j").broken);
        expect_near(trial, "impulse", distance_between(world_frame(trial->world)->totals.momentum, start),
                    2.0 / 60, 0.1 * 2.0 / 60);
    }
}

// A cloth hangs from one end of a seesaw, whose heavier end rests on its limit.
Test(fabric_exchange, a_limit_holds_against_cloth_and_lets_go_when_that_outweighs_its_load) {
    const char *yaml =
        "solver: {sleep: false}\n"
        "dynamic: [{name: beam, box: {size: [0.02, 0.02, 0.9]}, position: [0, 0.5, -0.5], mass: %g, "
        "angular_damping: 5}]\n"
        "joints: [{name: j, bodies: [world, beam], anchor: [0, 0.5, -0.25], revolute: {axis: [1, 0, "
        "0], limit: {lower: 0, upper: 10}}}]\ncloth: [" SHEET CALM "pins: [{edge: top, body: beam}]}]";
    const double masses[] = {0.3, 0.1};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(trial, yaml, masses[i]);
        trial_run(trial, 2);
        JointState joint = trial_joint(trial, "j");
        expect_near(trial, "angle", joint.position, i ? 10 * DEGREE : 0, 0.002);
        expect_near(trial, "force", joint.force / ((masses[i] + 0.2) * GRAVITY), 1, 0.02);
        expect_near(trial, "torque", joint.torque / (fabs(masses[i] - 0.2) * GRAVITY * 0.25), 1, 0.05);
    }
}

Test(fabric_exchange, cloth_that_starts_through_a_body_leaves_it_with_no_momentum_from_nowhere) {
    const char *scenes[][2] = {{"0, 0.5, -0.5", "pins: [{edge: top, body: beam}]"}, {"0.03, 0.02, -0.49", ""}};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        TRIAL(trial,
              WEIGHTLESS "dynamic: [{name: beam, box: {size: [0.02, 0.02, 1]}, position: [%s], mass: 0.3}]\n"
                         "cloth: [" SHEET "%s}]",
              scenes[i][0], scenes[i][1]);
        trial_run(trial, 0.5);
        expect_vector(trial, "momentum", world_frame(trial->world)->totals.momentum, (DVec3){0}, 1e-4);
    }
}

// The vertex has up to 100,000 times the body's moment of inertia, and the body spins in half of them.
Test(fabric_exchange, a_light_body_that_holds_a_far_vertex_keeps_momentum_and_gains_no_energy) {
    for (int seed = 0; seed < 24; seed++) {
        uint64_t random = hash_mix((uint64_t)seed);
        double v[9];
        for (size_t i = 0; i < COUNT_OF(v); i++) v[i] = random_between(&random, -1, 1);
        TRIAL(
            trial,
            WEIGHTLESS
            "rate: %d\n"
            "dynamic: [{name: b, %s, mass: %g, angular_damping: 0, angular_velocity: [%g, %g, %g]}%s]\njoints: "
            "[%s]\n"
            "cloth: [{grid: {size: [0.2, 0.2], cells: [2, 2]}, preset: chainmail, position: [0.8, 0.2, 0], "
            "rotation: [%g, %g, %g], velocity: [%g, %g, %g], pins: [{vertices: [0], body: b}]}]",
            RATES[seed % 3], trial_solid(seed / 3 % 3, 0.03).text, seed % 8 < 4 ? 0.002 : 0.02,
            seed % 2 * 300 * v[0], seed % 2 * 300 * v[1], seed % 2 * 300 * v[2],
            seed % 5
                ? ""
                : ", {name: o, sphere: {radius: 0.01}, mass: 0.01, position: [-0.1, 0, 0], angular_damping: 0}",
            seed % 5 ? "" : "{bodies: [o, b], anchor: [-0.05, 0, 0], spherical: {}}", 90 * v[3], 90 * v[4],
            90 * v[5], 9 * v[6], 9 * v[7], 9 * v[8]);
        Totals start = world_frame(trial->world)->totals;
        expect_sound_run(trial, 0.5);
        const Totals *end = &world_frame(trial->world)->totals;
        expect_near(trial, "change of momentum",
                    distance_between(end->momentum, start.momentum) / dvec3_length(start.momentum), 0, 0.005);
        expect_near(trial, "change of angular momentum",
                    distance_between(end->angular_momentum, start.angular_momentum) /
                        dvec3_length(start.momentum),
                    0, 0.01);
    }
}

// The cloth folds, so that a vertex on the body is pressed on one that is fixed, in many pairs at once.
Test(fabric_exchange, contact_at_the_pins_of_a_light_body_makes_no_energy) {
    TRIAL(trial, WEIGHTLESS
          "rate: 80\ndynamic: [{name: b, mass: 0.002, angular_damping: 0, box: {size: [0.02, 0.01, 0.01]}}]\n"
          "cloth: [{grid: {size: [0.2, 0.2], cells: [2, 2]}, preset: denim, position: [0.416, 0.228, 0], "
          "rotation: [74.1, 0.741, -22.7], "
          "velocity: [-0.947, -0.677, 0.015], pins: [{vertices: [0, 1], body: b}, {vertices: [3]}]}]");
    double start = whole_energy(trial), nearest = INFINITY;
    while (trial_step(trial, 0.5)) {
        expect_below(trial, "energy", whole_energy(trial), start);
        nearest = fmin(nearest, distance_between(cloth_vertex(trial, 1), cloth_vertex(trial, 3)));
    }
    expect_below(trial, "nearest", nearest, 0.01);
}

#define BYSTANDERS                                                                                             \
    "rate: 24\nrecord: {events: true}\nstatic: [{plane: {}, position: [0, -3, 0]}]\n"                          \
    "kinematic: [{name: plough, box: {size: [0.2, 0.2, 1]}, position: [8.5, -2.9, 0], velocity: [2, 0, 0]}]\n" \
    "timeline: [{at: 0, until: 0.2, target: bob, force: [1, 0, 2]}, {at: 0.04, target: bob, impulse: [0, 1, "  \
    "0]}]\n"                                                                                                   \
    "dynamic: [{name: crate, box: {size: [0.2, 0.2, 0.2]}, position: [9, -2.8, 0], rotation: [5, 10, 0], "     \
    "repeat: {count: [2, 3, 1], spacing: [0.25, 0.25, 0]}}, {name: bob, sphere: {radius: 0.1}, position: [5, " \
    "0, 0], mass: 1}, {name: ball, sphere: {radius: 0.1}, position: [-5, 0.15, 0], mass: 1}, %s]\n"            \
    "joints: [{bodies: [world, bob], anchor: [5.5, 0, 0], spherical: {}}, %s]\n"                               \
    "cloth: [{name: l, model: links, grid: {size: [1, 1], cells: [6, 6]}, position: [0, 0, 5], " LEVEL         \
    "pins: [{edge: top}]}, {name: n, grid: {size: [1, 1], cells: [6, 6]}, position: [-5, 0, 0], " LEVEL RIM    \
    "}, %s]"

// The paddle has steps cut finely, and taken again.
Test(fabric_exchange, a_whirl_changes_no_bit_of_what_takes_no_part) {
    TRIAL(calm, BYSTANDERS, "", "", "");
    TRIAL(whirled, BYSTANDERS, PADDLE, "{bodies: [world, paddle], anchor: [0, 0, -0.1], spherical: {}}",
          THROWN);
    const char *bodies[] = {"bob", "ball", "plough", "crate_0", "crate_5"};
    while (trial_step(calm, 0.5) && trial_step(whirled, 0.5)) {
        for (size_t i = 0; i < COUNT_OF(bodies); i++)
            expect_vector(whirled, bodies[i], trial_position(whirled, bodies[i]),
                          trial_position(calm, bodies[i]), 0);
        for (uint32_t i = 0; i < 2; i++)
            expect_vector(whirled, "cloth", world_cloth(whirled->world, i + 1).center,
                          world_cloth(calm->world, i).center, 0);
    }
    expect_above(calm, "touches", trial_count_events(calm, EVENT_TOUCH_FOUND, "crate_0"), 1);
    expect_that(whirled, "the same events",
                trial_count_events(whirled, EVENT_TOUCH_FOUND, "crate_0") ==
                    trial_count_events(calm, EVENT_TOUCH_FOUND, "crate_0"));
}

// The second comes from afar while the first has its steps cut.
Test(fabric_exchange, a_cloth_that_whirls_a_body_still_meets_another) {
    TRIAL(trial,
          WEIGHTLESS "rate: 24\ndynamic: [" PADDLE "]\n"
                     "joints: [{bodies: [world, paddle], anchor: [0, 0, -0.1], spherical: {}}]\n"
                     "cloth: [" THROWN ", {name: b, grid: {size: [2, 2], cells: [8, 8]}, position: [0, 0, "
                     "-2.5], velocity: [0, 0, 20]}]");
    while (trial_step(trial, 0.25)) expect_near(trial, "crossings", count_crossings(trial, true), 0, 0);
    expect_above(trial, "way of the first", cloth_summary(trial).center.z, 0.3);
}
