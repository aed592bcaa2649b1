// Contacts that move over curved surfaces: rims, domes and the edges of gaps.
#include "tests/sim/accuracy/judge.h"

#define ROUGH "materials: [{name: default, static_friction: 1.5}], "

// Euler's disc, of radius 1 and half thickness h. Its centre is at rest if it spins about the line to the
// contact, by k (1, h, 0) in its own axes. Its angular momentum then goes round at k / sin a, under the torque
// of its weight.
Test(accuracy_rolling, a_disc_keeps_circling_on_its_rim) {
    FOR_CASES(c, 12) {
        double half = draw(&c, 0.02, 0.15), tilt = draw(&c, 0.3, 1), height = sin(tilt) + half * cos(tilt),
               arm = cos(tilt) - half * sin(tilt),
               momentum = (0.25 + half * half / 3) * cos(tilt) - 0.5 * half * sin(tilt),
               speed = sqrt(arm * sin(tilt) / momentum), error = 0;
        RUN(run, &c,
            FLOOR ROUGH "dynamic: [{name: b, cylinder: {radius: 1L, length: %.9gL}, position: [0, %.9gL, 0], "
                        "rotation: [0, 0, %.9g], angular_velocity: %s}]",
            2 * half, height, tilt / DEGREE, words_vector((DVec3){speed * arm, speed * height, 0}, 'W').text);
        while (run_step(&run, 30)) error = fmax(error, fabs(run_position(&run, "b").y / height - 1));
        expect_below(run.trial, "error of its height", error, TOLERANCE);
    }
}

Test(accuracy_rolling, a_leaning_wheel_keeps_its_energy) {
    FOR_CASES(c, 12) {
        double half = draw(&c, 0.02, 0.12), lean = draw(&c, 0.3, 0.6), speed = draw(&c, 1.5, 3), error = 0;
        DVec3 axis = {0, -sin(lean), cos(lean)},
              center = {0, cos(lean) + half * sin(lean), sin(lean) - half * cos(lean)},
              spin = dvec3_add(dvec3_scale(axis, -speed), (DVec3){0, -tan(lean) / 1.5 / speed, 0});
        RUN(run, &c,
            FLOOR ROUGH "dynamic: [{name: b, cylinder: {radius: 1L, length: %.9gL}, position: [0, %.9gL, 0], "
                        "rotation: [%.9g, 0, 0], angular_velocity: %s, velocity: %s}]",
            2 * half, center.y, 90 + lean / DEGREE, words_vector(spin, 'W').text,
            words_vector(dvec3_cross(spin, center), 'V').text);
        double energy = run_sums(&run).energy;
        while (run_step(&run, 60)) error = fmax(error, fabs(run_sums(&run).energy / energy - 1));
        expect_below(run.trial, "error of its energy", error, TOLERANCE);
    }
}

// It leaves where cos a = 2/3 cos a0, with v^2 = g d cos a.
Test(accuracy_rolling, a_ball_leaves_a_smooth_dome_at_two_thirds_of_its_height) {
    FOR_CASES(c, 16) {
        double radius = draw_log(&c, 0.06, 1), distance = 1 + radius, cosine = 2 * cos(0.2) / 3;
        RUN(run, &c,
            "materials: [{name: default, static_friction: 0}], static: [{sphere: {radius: 1L}}], "
            "dynamic: [{name: b, sphere: {radius: %.9gL}, position: [%.9gL, %.9gL, 0]}]",
            radius, distance * sin(0.2), distance * cos(0.2));
        run_until(&run, 6);
        expect_near(run.trial, "its level speed", run_velocity(&run, "b").x / sqrt(distance * cosine) / cosine,
                    1, 1.5 * TOLERANCE);
    }
}

Test(accuracy_rolling, a_puck_or_a_box_slides_over_a_narrow_gap) {
    FOR_CASES(c, 48) {
        double gap = draw(&c, 0.02, 0.08), speed = draw_log(&c, 0.1, 1.5);
        RUN(run, &c,
            "materials: [{name: default, static_friction: 0}], static: [{box: {size: [4L, 1L, 4L]}, position: "
            "[-2L, -0.5L, 0]}, {box: {size: [40L, 1L, 40L]}, position: [%.9gL, -0.5L, 0]}], "
            "dynamic: [{name: b, %s, position: [%.9gL, 0.3L, 0], velocity: [%.9gV, 0, 0]}]",
            20 + gap, c.number % 2 ? "cylinder: {radius: 0.5L, length: 0.6L}" : "box: {size: [1L, 0.6L, 1L]}",
            -draw(&c, 1, 2), speed);
        run_until(&run, 3 / speed);
        expect_near(run.trial, "its energy, in weights times its width", pow(run_velocity(&run, "b").x, 2) / 2,
                    speed * speed / 2, TOLERANCE * fmax(speed * speed, 0.05));
    }
}

Test(accuracy_rolling, a_tossed_coin_lands_alike_beside_others) {
    for (int i = 0; i < 20; i++) {
        DVec3 ends[2];
        for (int others = 0; others < 2; others++) {
            TRIAL(t,
                  GROUND SLEEPLESS
                  "dynamic:\n- {name: coin, cylinder: {radius: 0.3, length: 0.2}, position: [0, %g, 0], "
                  "rotation: [%d, 0, 0], angular_velocity: [40, 200, 90]}\n%s",
                  0.35 + 0.003 * i, 25 + 2 * i,
                  others ? "- {sphere: {radius: 0.3}, position: [50, 0.3, 0]}\n"
                           "- {capsule: {radius: 0.3, length: 1}, rotation: [90, 0, 0], position: [60, 0.3, 0]}"
                         : "");
            trial_run(t, 1);
            ends[others] = trial_position(t, "coin");
            if (others) expect_vector(t, "its place", ends[1], ends[0], 0);
        }
    }
}

Test(accuracy_rolling, a_crate_is_pushed_over_loose_boards_that_give_under_it) {
    for (int i = 0; i < 8; i++) {
        double mass = 16 << i % 4, speed = i < 4 ? 0.5 : 2;
        TRIAL(t,
              GROUND
              "materials: [{name: default, static_friction: 0.4}]\n"
              "dynamic:\n- {name: board, box: {size: [0.25, 0.04, 2]}, mass: 12, position: [-0.5, 0.02, 0], "
              "repeat: {count: [14, 1, 1], spacing: 0.25}}\n"
              "- {name: crate, box: {size: [0.6, 0.4, 0.6]}, mass: %g, position: [0, 0.24, 0], velocity: [%g, "
              "0, 0]}\n"
              "contact_rules: [{between: [ground, 'board*'], static_friction: 1}]\n"
              "timeline: [{at: 0, target: crate, force: [%.9g, 0, 0], until: 5}]",
              mass, speed, 0.4 * mass * GRAVITY);
        trial_run(t, 1.5 / speed);
        expect_near(t, "its way", trial_position(t, "crate").x, speed * trial_time(t), 0.1);
    }
}

Test(accuracy_rolling, a_solid_slides_over_a_disc_that_is_flush_with_the_floor) {
    FOR_CASES(c, 25) {
        double speed = draw(&c, 0.5, 3);
        RUN(run, &c,
            "materials: [{name: default, static_friction: 0}], static: [{plane: {}}, {cylinder: {radius: 3L, "
            "length: "
            "1L}, position: [4L, -0.5L, %.9gL]}], dynamic: [{name: b, %s, position: [0, 0.5L, 0], velocity: "
            "[%.9gV, 0, 0]}]",
            draw(&c, -2, 2), words_solid(&c, c.number % SOLID_MESH, 1).text, speed);
        run_until(&run, 4 / speed);
        expect_near(run.trial, "share of its speed", run_velocity(&run, "b").x / speed, 1, TOLERANCE);
    }
}

Test(accuracy_rolling, a_wheel_rolls_straight_over_tiles_that_are_staggered) {
    for (int i = 0; i < 12; i++) {
        double speed = 2 + 0.3 * i, hop = 0;
        TRIAL(t,
              "static:\n- {box: {size: [0.3, 0.1, 1]}, position: [0, -0.05, 0.5], repeat: {count: [30, 1, 1], "
              "spacing: 0.3}}\n"
              "- {box: {size: [0.3, 0.1, 1]}, position: [0.11, -0.05, -0.5], repeat: {count: [30, 1, 1], "
              "spacing: 0.3}}\n"
              "dynamic: [{name: b, cylinder: {radius: 0.1, length: 0.2}, rotation: [90, 0, 0], position: [0.2, "
              "0.1, "
              "0.02], velocity: [%g, 0, 0], angular_velocity: [0, 0, %.9g]}]",
              speed, -speed / 0.1 / DEGREE);
        while (trial_step(t, 1)) hop = fmax(hop, trial_position(t, "b").y - 0.1);
        expect_below(t, "hop", hop, 5e-4);
        expect_vector(t, "velocity", trial_velocity(t, "b"), (DVec3){speed, 0, 0}, TOLERANCE * speed);
    }
}
