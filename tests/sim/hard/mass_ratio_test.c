// Heavy things on and from light ones, through contacts, through each joint type, and through both.
#include "tests/support/trial.h"

Test(hard_mass_ratio, each_flat_solid_carries_thousands_of_times_its_mass) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND SLEEPLESS "dynamic:\n- {name: light, %s, mass: 0.5, position: [0, 0.2, 0]}\n"
                               "- {name: heavy, %s, mass: %d, position: [0.02, 0.7, 0]}",
              trial_solid(kind, 0.4).text, trial_solid(kind == SOLID_PARTS ? SOLID_BOX : kind + 1, 0.6).text,
              kind == SOLID_BOX ? 5000 : 1000);
        trial_run(t, 2);
        expect_near(t, "travel of the load", trial_travel(t, "heavy"), 0, 0.005);
        expect_below(t, "its speed", trial_speed(t, "heavy"), 0.01);
    }
}

Test(hard_mass_ratio, a_safe_dropped_on_a_carton_neither_crushes_it_nor_bounces) {
    TRIAL(t,
          GROUND "dynamic:\n- {name: carton, box: {size: [0.8, 0.3, 0.8]}, mass: 1, position: [0, 0.15, 0]}\n"
                 "- {name: safe, box: {size: [0.6, 0.6, 0.6]}, mass: 1500, position: [0, 1.6, 0]}");
    double lowest = 9, rebound = 0;
    while (trial_step(t, 2)) {
        lowest = fmin(lowest, trial_position(t, "safe").y);
        rebound = fmax(rebound, trial_velocity(t, "safe").y);
    }
    expect_near(t, "lowest point", lowest, 0.6, 0.02);
    expect_below(t, "rebound from 4.4 m/s", rebound, 0.02);
    expect_near(t, "resting height", trial_position(t, "safe").y, 0.6, 0.005);
    expect_vector(t, "resting place", trial_position(t, "safe"), (DVec3){0, 0.6, 0}, 0.03);
}

Test(hard_mass_ratio, a_stack_that_grows_heavier_upwards_stands) {
    Text boxes = {0};
    for (int i = 0; i < 6; i++)
        text_format(&boxes, "- {name: b%d, box: {size: [0.5, 0.3, 0.5]}, mass: %g, position: [0, %g, 0]}\n", i,
                    pow(4, i), 0.15 + 0.3 * i);
    TRIAL(t, GROUND SLEEPLESS "dynamic:\n%s", text_string(&boxes));
    text_free(&boxes);
    trial_run(t, 3);
    expect_near(t, "travel of the top", trial_travel(t, "b5"), 0, 0.01);
    expect_below(t, "its speed", trial_speed(t, "b5"), 0.01);
}

Test(hard_mass_ratio, a_slab_rolls_on_light_rollers_which_go_half_as_far) {
    TRIAL(t, GROUND
          "dynamic:\n- {name: roller, cylinder: {radius: 0.1, length: 1}, mass: 1, position: [-0.6, 0.1, 0],"
          " rotation: [90, 0, 0], repeat: {count: [3, 1, 1], spacing: 0.7}}\n"
          "- {name: slab, box: {size: [3, 0.4, 1]}, mass: 3000, position: [0, 0.4, 0]}\n"
          "timeline: [{at: 0.5, until: 2.5, target: slab, force: [900, 0, 0]}]");
    trial_run(t, 2.5);
    expect_vector(t, "the slab", trial_position(t, "slab"), (DVec3){0.6, 0.4, 0}, 0.015);
    expect_near(t, "travel of a roller", trial_travel(t, "roller_1"), 0.3, 0.015);
}

Test(hard_mass_ratio, a_heavy_sledge_pushes_a_light_box_against_a_wall_and_stops) {
    TRIAL(t, SLIPPERY "static: [{plane: {}}, {box: {size: [1, 2, 2]}, position: [0.7, 1, 0]}]\ndynamic:\n"
                      "- {name: light, box: {size: [0.3, 0.5, 0.5]}, mass: 1, position: [0, 0.25, 0]}\n"
                      "- {name: sledge, box: {size: [1, 0.5, 0.5]}, mass: 2000, position: [-1.2, 0.25, 0], "
                      "velocity: [2, 0, 0]}");
    double furthest = -9;
    while (trial_step(t, 1)) furthest = fmax(furthest, trial_position(t, "sledge").x);
    expect_near(t, "furthest point", furthest, -0.6, 0.015);
    expect_below(t, "rebound from 2 m/s", trial_speed(t, "sledge"), 0.2);
}

// Links of 1 kg and 0.3 m from the origin along x or down, with a load at the end. Each joint has `keys`.
// Joints of one row would let the links slip off sideways, so those are held in line.
static Trial *chain(int links, double load, bool level, const char *keys) {
    bool one_row = strstr(keys, "contact") || strstr(keys, "custom");
    Text joints = {0};
    double x = level ? 0.3 : 0, y = level ? 0 : -0.3;
    for (int i = 0; i <= links; i++) {
        text_format(&joints, i == 0 ? "- {name: j, bodies: [world, " : "- {bodies: [link_%d, ", i - 1);
        text_format(&joints, i == links ? "load]" : "link_%d]", i);
        text_format(&joints, ", anchor: [%g, %g, 0], %s}\n", i * x, i * y, keys);
    }
    Trial *trial = trial_start(
        SLEEPLESS
        "dynamic:\n- {name: link, capsule: {radius: 0.04, length: 0.2}, mass: 1, position: [%g, %g, 0],"
        " lock: [%s], rotation: [0, 0, %d], repeat: {count: [%d, %d, 1], spacing: [%g, %g, 0]}}\n"
        "- {name: load, sphere: {radius: 0.3}, mass: %g, position: [%g, %g, 0]}\njoints:\n%s",
        x / 2, y / 2, one_row ? "linear_x, linear_z, angular_x, angular_z" : "", level ? 90 : 0,
        level ? links : 1, level ? 1 : links, x, y, load, (links + 1) * x, (links + 1) * y,
        text_string(&joints));
    text_free(&joints);
    return trial;
}

#define CHAIN(name, ...) Trial *name __attribute__((cleanup(trial_end))) = chain(__VA_ARGS__)

Test(hard_mass_ratio, a_chain_of_each_joint_type_hangs_two_tonnes) {
    static const char *const types[] = {
        "fixed: {}",
        "spherical: {}",
        "spherical: {axis: [0, 1, 0], swing: 20, twist: 10}",
        "revolute: {axis: [0, 0, 1]}",
        "prismatic: {axis: [1, 0, 0]}",
        "prismatic: {axis: [0, 1, 0], limit: {lower: 0, upper: 0.1}}",
        "prismatic: {axis: [0, 1, 0], drive: {velocity: 0}}",
        "distance: {}",
        "distance: {min: 0}",
        "d6: {y: {limit: {lower: 0}}, swing_y: {free: true}, swing_z: {free: true}}",
        "contact: {normal: [0, 1, 0]}",
        "custom: {rows: [{linear: [0, 1, 0]}]}",
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        CHAIN(t, 5, 2000, false, types[i]);
        double stretch = 0, mean_force = 0;
        while (trial_step(t, 0.8)) {
            stretch = fmax(stretch, trial_travel(t, "load") / 1.8);
            mean_force += trial_joint(t, "j").force / (0.8 * 60);
        }
        expect_near(t, "largest stretch, as a share", stretch, 0, 0.0001);
        expect_near(t, "mean share of the weight on the top joint", mean_force / (2005 * GRAVITY), 1, 0.001);
        expect_below(t, "speed of the load", trial_speed(t, "load"), 0.001);
    }
}

Test(hard_mass_ratio, a_chain_swings_a_heavy_load_without_stretching_or_losing_height) {
    const struct {
        const char *keys;
        int links;
        double load;
    } cases[] = {{"spherical: {}", 12, 3000},
                 {"revolute: {axis: [0, 0, 1]}", 7, 10000},
                 {"distance: {min: 0}", 8, 1000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHAIN(t, cases[i].links, cases[i].load, true, cases[i].keys);
        double length = 0.3 * (cases[i].links + 1), longest = 0, highest = -length;
        while (trial_step(t, 2.6)) {
            DVec3 place = trial_position(t, "load");
            longest = fmax(longest, dvec3_length(place));
            if (place.x < 0) highest = fmax(highest, place.y);
        }
        expect_near(t, "largest stretch, as a share", longest / length - 1, 0, 0.0005);
        expect_near(t, "height on the far side, as a share of the length", highest / length, 0, 0.01);
    }
}

Test(hard_mass_ratio, a_level_beam_of_stiff_joints_holds_a_load_at_its_tip) {
    static const char *const types[] = {"fixed: {}", "revolute: {axis: [0, 1, 0]}",
                                        "prismatic: {axis: [0, 0, 1]}",
                                        "revolute: {axis: [0, 0, 1], limit: {lower: 0}}"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        CHAIN(t, i ? 3 : 6, 1000, true, types[i]);
        double length = i ? 1.2 : 2.1, sag = 0;
        while (trial_step(t, 1.5)) sag = fmax(sag, trial_travel(t, "load") / length);
        expect_near(t, "largest sag, as a share of the length", sag, 0, 0.0001);
        expect_below(t, "speed of the tip", trial_speed(t, "load"), 0.001);
    }
}

Test(hard_mass_ratio, a_long_welded_beam_carries_itself) {
    CHAIN(t, 20, 1, true, "fixed: {}");
    trial_run(t, 2);
    expect_near(t, "sag, as a share of the length", trial_travel(t, "load") / 6.3, 0, 0.0001);
}

Test(hard_mass_ratio, a_light_pinion_winds_up_a_heavy_rack_through_gears) {
    TRIAL(t, "dynamic:\n- {name: wheel, cylinder: {radius: 0.1, length: 0.05}, mass: 1, repeat: {count: [2, 1, "
             "1], spacing: 0.3}}\n"
             "- {name: load, box: {size: [1, 1, 1]}, mass: 1500, position: [2, 0, 0]}\njoints:\n"
             "- {name: motor, bodies: [world, wheel_0], revolute: {axis: [0, 1, 0], drive: {velocity: 360, "
             "max_force: 600}}}\n"
             "- {name: axle, bodies: [world, wheel_1], revolute: {axis: [0, 1, 0]}}\n"
             "- {name: rail, bodies: [world, load], prismatic: {axis: [0, 1, 0]}}\n"
             "- {gear: {joints: [motor, axle], ratio: 0.25}}\n- {rack_and_pinion: {joints: [axle, rail], "
             "radius: 0.1}}");
    trial_run(t, 2);
    expect_near(t, "speed of the load", trial_velocity(t, "load").y, 0.05 * MATH_PI, 0.003);
    expect_near(t, "its height", trial_position(t, "load").y, 0.025 * trial_joint(t, "motor").position, 0.005);
    expect_near(t, "torque of the motor", trial_joint(t, "motor").torque, 0.025 * 1500 * GRAVITY, 8);
}

Test(hard_mass_ratio, a_crane_lifts_a_container_on_a_light_pallet) {
    TRIAL(t, GROUND "dynamic:\n- {name: jib, box: {size: [4, 0.2, 0.2]}, mass: 40, position: [-2, 4, 0]}\n"
                    "- {name: hook, sphere: {radius: 0.1}, mass: 2, position: [0, 3, 0]}\n"
                    "- {name: pallet, box: {size: [1.6, 0.1, 1.6]}, mass: 4, position: [0, 0.05, 0]}\n"
                    "- {name: container, box: {size: [1, 1, 1]}, mass: 4000, position: [0, 0.6, 0]}\njoints:\n"
                    "- {bodies: [world, jib], anchor: [-4, 4, 0], revolute: {axis: [0, 0, 1], drive: "
                    "{velocity: 5, max_force: 3e5}}}\n"
                    "- {name: cable, bodies: [jib, hook], anchor: [0, 4, 0], distance: {min: 0}}\n"
                    "- {bodies: [pallet, hook], anchor: [0.8, 0.1, 0.8], distance: {min: 0}}\n"
                    "- {bodies: [pallet, hook], anchor: [0.8, 0.1, -0.8], distance: {min: 0}}\n"
                    "- {bodies: [pallet, hook], anchor: [-0.8, 0.1, 0.8], distance: {min: 0}}\n"
                    "- {bodies: [pallet, hook], anchor: [-0.8, 0.1, -0.8], distance: {min: 0}}");
    trial_run(t, 0.2);
    double error = 0;
    while (trial_step(t, 3)) error = fmax(error, fabs(trial_joint(t, "cable").force / (4006 * GRAVITY) - 1));
    expect_below(t, "largest error of the force in the cable", error, 0.02);
    expect_near(t, "height of the container", trial_position(t, "container").y, 0.6 + 4 * sin(15 * DEGREE),
                0.04);
    expect_near(t, "its height over the pallet",
                distance_between(trial_position(t, "container"), trial_position(t, "pallet")), 0.55, 0.005);
}

Test(hard_mass_ratio, a_heavy_cart_rolls_on_light_wheels) {
    Text axles = {0};
    for (int i = 0; i < 4; i++)
        text_format(&axles, "- {bodies: [cart, wheel_%d], revolute: {axis: [0, 0, 1]}}\n", i);
    TRIAL(t,
          GROUND "gravity: [1, -9.8, 0]\ndynamic:\n- {name: cart, box: {size: [2, 0.4, 1]}, mass: 4000, "
                 "position: [0, 0.5, 0]}\n"
                 "- {name: wheel, cylinder: {radius: 0.25, length: 0.1}, mass: 2, position: [-0.8, 0.25, -0.6],"
                 " rotation: [90, 0, 0], repeat: {count: [2, 1, 2], spacing: [1.6, 0, 1.2]}}\njoints:\n%s",
          text_string(&axles));
    text_free(&axles);
    trial_run(t, 2);
    expect_vector(t, "the cart", trial_position(t, "cart"), (DVec3){2, 0.5, 0}, 0.03);
}

Test(hard_mass_ratio, a_block_dropped_on_a_light_one_of_its_size_stays_on_it) {
    static const struct {
        double size, ratio, drop;
    } cases[] = {{0.5, 1000, 0.5}, {2, 3000, 0.05}, {0.1, 200, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double size = cases[i].size;
        TRIAL(t,
              GROUND SLEEPLESS "dynamic:\n- {mass: 1, box: &b {size: [%g, %g, %g]}, position: [0, %g, 0]}\n"
                               "- {name: heavy, mass: %g, box: *b, position: [0, %g, 0]}",
              size, size, size, size / 2, cases[i].ratio, 1.5 * size + cases[i].drop);
        trial_run(t, 3);
        expect_vector(t, "resting place", trial_position(t, "heavy"), (DVec3){0, 1.5 * size, 0}, 0.01 * size);
        expect_below(t, "speed", trial_speed(t, "heavy"), 0.002);
    }
}

Test(hard_mass_ratio, a_block_that_lands_on_a_pebble_does_not_sink_into_it) {
    for (int i = 0; i < 18; i++) {
        double size = i % 2 ? 0.08 : 0.04, overlap = 0;
        TRIAL(t,
              GROUND
              "dynamic:\n- {box: {size: [%g, %g, %g]}, position: [0.05, 0.1, 0.02], rotation: [10, 20, 30]}\n"
              "- {box: {size: [0.8, 0.56, 0.4]}, position: [0, %d, 0], rotation: [%d, 0, 5]}",
              size, size, size, 1 + 2 * (i / 6), 20 * (i / 2 % 3));
        while (trial_step(t, 2)) overlap = fmax(overlap, (double)world_report(t->world)->solver.overlap.value);
        expect_below(t, "deepest overlap, in sizes", overlap, 0.06);
    }
}

Test(hard_mass_ratio, a_torque_on_a_light_shaft_spins_up_its_flywheel) {
    const double masses[] = {0.02, 4};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic:\n- {name: shaft, cylinder: {radius: 0.02, length: 0.8}, mass: %g}\n"
              "- {name: wheel, cylinder: {radius: 0.5, length: 0.1}, mass: 400, position: [0, 0.5, 0]}\n"
              "joints: [{bodies: [shaft, wheel], fixed: {}}]\n"
              "timeline: [{at: 0, until: 1, target: shaft, torque: [0, 250, 0]}]",
              masses[i]);
        trial_run(t, 1);
        expect_near(t, "spin of the flywheel", trial_spin(t, "wheel").y, 250 / (400 * 0.25 / 2), 0.02);
    }
}

Test(hard_mass_ratio, a_spring_throws_a_tonne_with_a_light_plunger) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic:\n- {name: plunger, box: {size: [0.6, 0.06, 0.6]}, mass: 2, position: [0, -0.03, 0]}\n"
              "- {name: load, %s, mass: 998, position: [0, 0.25, 0]}\n"
              "joints: [{bodies: [world, plunger], prismatic: {axis: [0, 1, 0], drive: {stiffness: 64000, "
              "position: 0.4}}}]",
              trial_solid(kind, 0.5).text);
        trial_run(t, 0.3);
        expect_near(t, "speed of the load", trial_velocity(t, "load").y, 0.4 * 8, 0.1);
    }
}

Test(hard_mass_ratio, a_chain_that_is_let_down_on_its_load_folds) {
    TRIAL(t, GROUND
          "kinematic: [{name: hook, sphere: {radius: 0.01}, position: [0.1, 2.1, 0], velocity: [0, -0.5, 0]}]\n"
          "dynamic:\n- {name: load, box: {size: [0.6, 0.6, 0.6]}, mass: 1500, position: [0, 0.3, 0]}\n"
          "- {name: link, sphere: {radius: 0.05}, mass: 1, position: [0.05, 0.85, 0], repeat: {count: [1, 3, "
          "1], spacing: 0.5}}\n"
          "joints:\n- {bodies: [load, link_0], anchor: [0, 0.6, 0], spherical: {}}\n"
          "- {bodies: [link_0, link_1], anchor: [0.04, 1.1, 0], spherical: {}}\n"
          "- {bodies: [link_1, link_2], anchor: [0.06, 1.6, 0.01], spherical: {}}\n"
          "- {bodies: [link_2, hook], spherical: {}}");
    double moved = 0;
    while (trial_step(t, 1.5)) moved = fmax(moved, trial_travel(t, "load"));
    expect_near(t, "largest move of the load", moved, 0, 0.005);
}

Test(hard_mass_ratio, pgs_hangs_a_tonne_on_a_light_link_too) {
    TRIAL(t, "solver: {type: pgs}\ndynamic:\n- {name: link, sphere: {radius: 0.05}, mass: 0.5, position: [0, "
             "-0.5, 0]}\n"
             "- {name: load, sphere: {radius: 0.2}, mass: 1000, position: [0, -1.2, 0]}\njoints:\n"
             "- {bodies: [world, link], anchor: [0, 0, 0], spherical: {}}\n- {bodies: [link, load], anchor: "
             "[0, -1, 0], spherical: {}}");
    double sag = 0;
    while (trial_step(t, 1)) sag = fmax(sag, trial_travel(t, "load"));
    expect_near(t, "largest sag", sag, 0, 0.001);
}

Test(hard_mass_ratio, a_slab_lies_still_on_light_rollers) {
    for (int mass = 300; mass < 3000; mass *= 3) {
        TRIAL(t,
              GROUND SLEEPLESS
              "dynamic:\n- {name: roller, cylinder: {radius: 0.1, length: 1}, mass: 1, "
              "position: [-0.7, 0.1, 0], rotation: [90, 0, 0], repeat: {count: [3, 1, 1], spacing: 0.7}}\n"
              "- {name: slab, box: {size: [3, 0.4, 1]}, mass: %d, position: [0, 0.4, 0]}",
              mass);
        trial_run(t, 2);
        expect_near(t, "its way along the rollers", trial_position(t, "slab").z, 0, 5e-4);
    }
}

Test(hard_mass_ratio, a_sprung_mat_stays_soft_under_a_heavy_load_on_a_light_one) {
    TRIAL(t, "static: [{name: mat, plane: {}}]\n"
             "contact_rules: [{between: [mat, board], stiffness: 1e6, damping: 1e5}]\ndynamic:\n"
             "- {name: board, box: {size: [1, 0.2, 1]}, mass: 0.1, position: [0, 0.1, 0]}\n"
             "- {name: load, box: {size: [0.8, 0.8, 0.8]}, mass: 2000, position: [0, 0.6, 0]}");
    trial_run(t, 2);
    expect_near(t, "depth in the mat", 0.1 - trial_position(t, "board").y, 2000 * GRAVITY / 1e6, 0.002);
}

// The jerk sets the links shivering, which errors would pump up. A support that moves leaves no audit of
// energy.
Test(hard_mass_ratio, a_load_that_swings_on_light_links_gains_nothing) {
    enum { LINKS = 12 };
    Text joints = {0};
    for (int i = 1; i < LINKS; i++)
        text_format(&joints, "- {bodies: [link_%d, link_%d], anchor: [0, %g, 0], spherical: {}}\n", i - 1, i,
                    -0.2 * i);
    TRIAL(t,
          "kinematic: [{name: hook, sphere: {radius: 0.01}, position: [0, 0.1, 0], velocity: [0, 0, "
          "1e-4]}]\ndynamic:\n"
          "- {name: link, capsule: {radius: 0.02, length: 0.14}, position: [0, -0.1, 0], repeat: {count: [1, "
          "12, 1], spacing: -0.2}}\n"
          "- {name: load, box: {size: [1, 1, 1]}, mass: 500, position: [0, -2.9, 0], velocity: [2, 0, "
          "0]}\njoints:\n"
          "- {bodies: [hook, link_0], anchor: [0, 0, 0], spherical: {}}\n"
          "- {bodies: [link_11, load], anchor: [0, -2.4, 0], spherical: {}}\n%s",
          text_string(&joints));
    text_free(&joints);
    double start = trial_energy(t);
    trial_run(t, 5);
    expect_near(t, "change of energy, as a share of the swing's", (trial_energy(t) - start) / 1000, 0, 0.005);
}

// Swept alone, such a spring would feel only the chip, and its force would lag and feed its swing.
Test(hard_mass_ratio, a_stiff_spring_on_a_light_part_of_a_heavy_body_gains_nothing) {
    const char *const second[] = {"",
                                  "- {bodies: [chip, weight], distance: {end: [0.6, 0.1, 0], stiffness: 1e7}}"};
    for (int power = 4; power <= 9; power++) {
        for (size_t loops = 0; loops < COUNT_OF(second); loops++) {
            TRIAL(t,
                  WEIGHTLESS SLEEPLESS
                  "dynamic:\n"
                  "- {name: base, sphere: {radius: 0.1}, mass: 5, position: [-0.4, 0, 0]}\n"
                  "- {name: chip, capsule: {radius: 0.01, length: 0.1}, mass: 0.05}\n"
                  "- {name: weight, sphere: {radius: 0.1}, mass: 5, position: [0.6, 0.1, 0], velocity: [1, 1, "
                  "2]}\n"
                  "joints:\n- {bodies: [base, chip], fixed: {}}\n"
                  "- {bodies: [chip, weight], anchor: [0.4, 0.2, 0.1], fixed: {stiffness: 1e%d}}\n%s",
                  power, second[loops]);
            double start = trial_energy(t), most = start;
            while (trial_step(t, 0.3)) most = fmax(most, trial_energy(t));
            expect_below(t, "gain of energy", most / start - 1, 0.02);
            expect_below(t, "energy removed", world_report(t->world)->solver.energy_removed.value, 0);
        }
    }
}

// The speck sends the joints to the direct solver, and the spring asks for substeps in which its force is
// slight.
Test(hard_mass_ratio, a_bounded_spring_turns_round_in_the_direct_solver) {
    TRIAL(t, WEIGHTLESS SLEEPLESS
          "dynamic:\n"
          "- {name: slider, box: {size: [0.1, 0.1, 0.1]}, mass: 1, velocity: [0.1, 0, 0]}\n"
          "- {name: speck, sphere: {radius: 0.01}, mass: 1e-5, position: [0, 0.1, 0], velocity: [0.1, 0, 0]}\n"
          "joints:\n- {bodies: [slider, speck], fixed: {}}\n"
          "- {bodies: [world, slider], prismatic: {drive: {stiffness: 1e6, max_force: 1}}}");
    double furthest = 0;
    while (trial_step(t, 0.6)) furthest = fmax(furthest, trial_travel(t, "slider"));
    expect_near(t, "amplitude", furthest, 0.1 * 0.1 / 2, 1e-4);
}

// The rod turns 40,000 times more easily about its axis than across it, so the spring's rows differ in their
// laws.
Test(hard_mass_ratio, a_spring_to_a_rotation_is_as_stiff_about_each_axis_in_the_direct_solver) {
    const char *const bounds[] = {"", ", max_force: 1000"};
    const double inertia = 1.0 / 12, stiffness = 1000, spin = 2;
    for (int way = 0; way < 4; way++) {
        TRIAL(t,
              WEIGHTLESS SLEEPLESS "dynamic:\n"
                                   "- {name: rod, box: {size: [%s]}, mass: 1, angular_velocity: [%g, 0, 0]}\n"
                                   "- {name: speck, sphere: {radius: 0.01}, mass: 1e-5}\n"
                                   "joints:\n- {bodies: [rod, speck], fixed: {}}\n"
                                   "- {bodies: [world, rod], d6: {slerp: {stiffness: %g%s}}}",
              way % 2 ? "0.0035, 1, 0.0035" : "0.0035, 0.0035, 1", spin / MATH_RADIANS_PER_DEGREE, stiffness,
              bounds[way / 2]);
        trial_run(t, 0.05);
        expect_near(t, "spin", trial_spin(t, "rod").x, spin * cos(sqrt(stiffness / inertia) * trial_time(t)),
                    0.03);
        expect_near(t, "spin about the other axes", hypot(trial_spin(t, "rod").y, trial_spin(t, "rod").z), 0,
                    0.03);
        expect_below(t, "substeps", world_report(t->world)->solver.substeps.value, 512);
    }
}

Test(hard_mass_ratio, a_point_mass_rides_on_a_pendulum) {
    TRIAL(t, "dynamic:\n- {name: bob, box: {size: [0.5, 0.2, 0.3]}, mass: 10, position: [1, 0, 0]}\n"
             "- {name: speck, sphere: {radius: 0.0002}, mass: 1e-8, position: [1, 0.3, 0.2]}\n"
             "joints:\n- {bodies: [world, bob], anchor: [0, 0, 0], spherical: {}}\n- {bodies: [bob, speck], "
             "fixed: {}}");
    double start = trial_energy(t);
    trial_run(t, 1);
    expect_near(t, "change of energy", (trial_energy(t) - start) / (10 * GRAVITY), 0, 0.001);
    expect_near(t, "the speck's distance", dvec3_length(trial_position(t, "speck")), sqrt(1.13), 1e-4);
}

Test(hard_mass_ratio, boxes_stay_down_when_a_great_load_is_snatched_off_them) {
    for (int mass = 30; mass < 10000; mass *= 3) {
        TRIAL(t,
              GROUND "dynamic:\n- {name: b, box: {size: [5, 1.5, 5]}, position: [0, 0.75, 0], mass: 1, repeat: "
                     "{count: [1, 3, 1], spacing: 1.5}}\n"
                     "- {name: load, box: {size: [5, 5, 5]}, position: [0, 7, 0], mass: %d}\n"
                     "timeline: [{at: 0.3, target: load, velocity: [0, 15, 0]}]",
              mass);
        double hop = 0;
        while (trial_step(t, 2)) hop = fmax(hop, trial_position(t, "b_2").y - 3.75);
        expect_below(t, "hop", hop, 1.5 * (double)DEFAULT_TOLERANCE);
    }
}
