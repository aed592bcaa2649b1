// Impacts follow Newton's rule, come in their order, and are never missed.
#include "tests/sim/accuracy/judge.h"

#define BOUNCY "materials: [{name: default, restitution: %.9g, dynamic_friction: %g}], "

Test(accuracy_impact, solids_that_meet_head_on_part_by_their_restitution) {
    FOR_CASES(c, 28) {
        c.weightless = true;
        double restitution = draw(&c, 0, 1), mass = draw_log(&c, 1e-3, 1000), speed = draw_log(&c, 0.05, 100);
        double gap = draw(&c, 0.05, 1);
        SolidText solid = words_solid(&c, c.number % SOLID_KINDS, 1);
        RUN(run, &c,
            BOUNCY "dynamic: [{name: a, %s, mass: 1M, velocity: [0, %.9gV, 0]}, "
                   "{name: b, %s, mass: %.9gM, position: [0, %.9gL, 0]}]",
            restitution, 0.5, solid.text, speed, solid.text, mass, 1 + gap);
        run_until(&run, (gap + 0.2) / speed);
        double common = 1 / (1 + mass);
        expect_vector(run.trial, "velocity of the first", dvec3_scale(run_velocity(&run, "a"), 1 / speed),
                      (DVec3){0, common * (1 - restitution * mass), 0}, TOLERANCE);
        expect_vector(run.trial, "velocity of the second", dvec3_scale(run_velocity(&run, "b"), 1 / speed),
                      (DVec3){0, common * (1 + restitution), 0}, TOLERANCE);
    }
}

Test(accuracy_impact, a_blow_passes_down_a_row_of_spaced_balls) {
    FOR_CASES(c, 12) {
        c.weightless = true;
        // A row of balls is unstable, and a turned one is straight only to within rounding.
        int count = draw_count(&c, 3, 8);
        double gap = draw_log(&c, 0.03, 0.5), speed = draw_log(&c, 0.3, 30);
        Text balls = {0};
        for (int i = 0; i < count; i++)
            text_format(&balls,
                        "{name: b%d, sphere: {radius: 0.5L}, position: [%gL, 0, 0], velocity: [%gV, 0, 0]}, ",
                        i, i * (1 + gap), i ? 0 : speed);
        RUN(run, &c, BOUNCY "dynamic: [%s]", 1.0, 0.0, text_string(&balls));
        text_free(&balls);
        run_until(&run, (count * gap + 0.5) / speed);
        double worst = 0;
        for (int i = 0; i < count; i++)
            worst = fmax(worst, fabs(run_velocity_of(&run, i).x / speed - (i == count - 1)));
        expect_below(run.trial, "largest error of a speed", worst, TOLERANCE);
    }
}

// The height that a ball dropped from `height` has the energy for, and how often it has bounced.
static double height_left(double height, double restitution, double time, int *bounces) {
    double landing = sqrt(2 * height);
    for (*bounces = 0; landing < time && height > 1e-9; ++*bounces) {
        height *= restitution * restitution;
        landing += 2 * sqrt(2 * height);
    }
    return height;
}

Test(accuracy_impact, a_ball_bounces_to_the_square_of_its_restitution) {
    FOR_CASES(c, 16) {
        double restitution = c.number % 4 == 1 ? 1 : draw(&c, 0.3, 1), height = draw_log(&c, 0.3, 30);
        RUN(run, &c,
            FLOOR BOUNCY "dynamic: [{name: b, sphere: {radius: 0.5L}, mass: 1M, position: [0, %.9gL, 0]}]",
            restitution, 0.5, 0.5 + height);
        double worst = 0;
        while (run_step(&run, 5 * sqrt(2 * height))) {
            int bounces = 0;
            double most = height_left(height, restitution, run_time(&run) * (1 - TOLERANCE), &bounces);
            double least = height_left(height, restitution, run_time(&run) * (1 + TOLERANCE), &bounces);
            double left = run_sums(&run).energy - 0.5;
            worst = fmax(worst, fmax(left - most, least - left));
        }
        expect_below(run.trial, "error of the height", worst, TOLERANCE * fmax(height, 1));
    }
}

Test(accuracy_impact, a_shot_stays_in_a_tin_with_thin_walls) {
    FOR_CASES(c, 14) {
        double speed = draw_log(&c, 1, 100), wall = draw_log(&c, 0.005, 0.2), restitution = draw(&c, 0, 1);
        Text tin = {0};
        if (c.number % 2) text_format(&tin, "{name: tin, %s}", words_solid(&c, SOLID_MESH, 6).text);
        for (int side = 0; side < 6 && c.number % 2 == 0; side++) {
            double place[3] = {0}, size[3] = {7, 7, 7};
            place[side / 2] = (side % 2 ? 1 : -1) * (3 + wall / 2);
            size[side / 2] = wall;
            text_format(&tin, "{box: {size: [%gL, %gL, %gL]}, position: [%gL, %gL, %gL]}, ", size[0], size[1],
                        size[2], place[0], place[1], place[2]);
        }
        DVec3 velocity = dvec3_scale(draw_direction(&c), speed);
        DVec3 spin = dvec3_scale(draw_direction(&c), speed / 2);
        RUN(run, &c,
            BOUNCY "static: [%s], dynamic: [{name: b, %s, mass: 1M, velocity: %s, angular_velocity: %s}]",
            restitution, 0.3, text_string(&tin), words_solid(&c, c.number % SOLID_KINDS, 1).text,
            words_vector(velocity, 'V').text, words_vector(spin, 'W').text);
        text_free(&tin);
        double start = run_sums(&run).energy, farthest = 0, most = start;
        while (run_step(&run, 30 / speed)) {
            farthest = fmax(farthest, vec3_largest(vec3_abs(vec3_from(run_position(&run, "b")))));
            most = fmax(most, run_sums(&run).energy);
        }
        // No solid is thinner than 0.8.
        expect_below(run.trial, "farthest from the middle", farthest, 3 - 0.4 + TOLERANCE);
        expect_below(run.trial, "energy gained", (most - start) / (start + 3), TOLERANCE);
    }
}

Test(accuracy_impact, a_shot_does_not_pass_a_thin_loose_plate) {
    FOR_CASES(c, 14) {
        c.weightless = true;
        double speed = draw_log(&c, 1, 300), thickness = draw_log(&c, 0.01, 0.3),
               mass = draw_log(&c, 1e-3, 1000);
        double distance = draw(&c, 1, 5);
        RUN(run, &c,
            "dynamic: [{name: plate, box: {size: [6L, %gL, 6L]}, mass: %.9gM}, "
            "{name: shot, %s, mass: 1M, position: [0, %gL, 0], velocity: [0, %.9gV, 0]}]",
            thickness, mass, words_solid(&c, c.number % SOLID_KINDS, 1).text, -distance, speed);
        run_until(&run, (distance + 2) / speed);
        expect_above(run.trial, "lead of the plate",
                     run_position(&run, "plate").y - run_position(&run, "shot").y,
                     0.5 + thickness / 2 - TOLERANCE);
        expect_near(run.trial, "share of its speed that the shot keeps", run_velocity(&run, "shot").y / speed,
                    1 / (1 + mass), TOLERANCE);
    }
}

Test(accuracy_impact, a_coin_comes_to_lie_on_a_thin_tray) {
    FOR_CASES(c, 8) {
        double thickness = draw(&c, 0.04, 0.2), tray = draw_log(&c, 0.005, 0.1), height = draw_log(&c, 1, 30);
        double tilt = draw(&c, 0, 60);
        RUN(run, &c,
            "static: [{name: tray, box: {size: [60L, %gL, 60L]}, position: [0, %gL, 0]}], "
            "materials: [{name: default, rolling_friction: 0.05}], dynamic: [{name: coin, "
            "cylinder: {radius: 0.5L, length: %.9gL}, position: [0, %gL, 0], rotation: [%g, 0, 0]}]",
            tray, -tray / 2, thickness, height, tilt);
        double lowest = INFINITY;
        while (run_step(&run, sqrt(2 * height) + 10)) lowest = fmin(lowest, run_position(&run, "coin").y);
        expect_above(run.trial, "lowest height of its centre", lowest, 0);
        expect_near(run.trial, "height at rest", run_position(&run, "coin").y / thickness, 0.5, TOLERANCE);
    }
}

// The struck ball leaves along the line of their centres, however fast the table goes.
Test(accuracy_impact, a_cut_shot_is_the_same_on_a_moving_table) {
    FOR_CASES(c, 12) {
        double table = draw_log(&c, 5, 50), speed = draw_log(&c, 1, 5), side = draw(&c, 0.2, 0.8);
        RUN(run, &c,
            "materials: [{name: default, dynamic_friction: 0}], kinematic: [{name: table, box: {size: [40L, "
            "1L, 40L]}, "
            "position: [0, -1L, 0], velocity: [0, 0, %gV]}], dynamic: [{name: a, sphere: {radius: 0.5L}, "
            "position: "
            "[-2L, 0, %gL], velocity: [%gV, 0, %gV]}, {name: b, sphere: {radius: 0.5L}, velocity: [0, 0, "
            "%gV]}]",
            table, -side, speed, table, table);
        run_until(&run, 2.5 / speed);
        DVec3 line = {sqrt(1 - side * side), 0, side};
        expect_vector(run.trial, "velocity on the table",
                      dvec3_sub(run_velocity(&run, "b"), (DVec3){0, 0, table}),
                      dvec3_scale(line, line.x * speed / 2), 2 * TOLERANCE * speed);
    }
}

Test(accuracy_impact, a_cut_ball_leaves_along_the_line_of_centres) {
    for (int i = 0; i < 60; i++) {
        double cut = (40 + 20 * (i % 3)) * DEGREE;
        TRIAL(t,
              WEIGHTLESS "materials: [{name: default, static_friction: 0, restitution: 0.95}]\n"
                         "dynamic: [{name: ball, sphere: {radius: 0.028}}, {sphere: {radius: 0.028}, position: "
                         "[%g, 0, %.9g], velocity: [2, 0, 0]}]",
              -0.2 - 0.0033 * i, 0.056 * sin(cut));
        trial_run(t, 0.3);
        DVec3 velocity = trial_velocity(t, "ball");
        expect_near(t, "degrees of the cut", atan2(-velocity.z, velocity.x) / DEGREE, cut / DEGREE, 1.5);
    }
}

Test(accuracy_impact, a_fast_slider_turns_back_at_its_limit) {
    for (int speed = 7; speed <= 13; speed++) {
        TRIAL(t,
              WEIGHTLESS
              "rate: 20\ndynamic: [{name: slider, box: {size: [0.3, 0.3, 0.3]}, velocity: [%d, 0, 0]}]\n"
              "joints: [{bodies: [world, slider], prismatic: {axis: [1, 0, 0], limit: {lower: -5, upper: 0.3, "
              "restitution: 0.8}}}]",
              speed);
        trial_run(t, 0.1);
        expect_near(t, "its place", trial_position(t, "slider").x, 0.3 - 0.8 * (0.1 * speed - 0.3), 0.012);
    }
}

Test(accuracy_impact, a_light_target_that_breaks_off_leaves_no_faster_than_a_free_one) {
    for (int bound = 100; bound <= 700; bound += 50) {
        TRIAL(t,
              WEIGHTLESS "materials: [{name: default, restitution: 0.2}]\ndynamic:\n- {sphere: {radius: 0.05}, "
                         "mass: 1, position: [-0.3, 0, 0], velocity: [10, 0, 0]}\n"
                         "- {name: target, box: {size: [0.1, 0.1, 0.1]}, mass: 0.01}\njoints: [{name: weld, "
                         "bodies: [world, target], fixed: {}, break: {force: %d}}]",
              bound);
        trial_run(t, 0.1);
        expect_that(t, "the weld breaks", trial_joint(t, "weld").broken);
        expect_below(t, "speed of the target", trial_speed(t, "target"), 1.2 * 10);
    }
}

// It keeps its angular momentum about the edge, and then climbs.
Test(accuracy_impact, a_ball_rolls_over_a_kerb_with_the_speed_that_is_left) {
    const double radius = 0.1, height = 0.02, speed = 0.68, kept = 1 - height / (1.4 * radius);
    for (int i = 0; i < 10; i++) {
        TRIAL(t,
              "materials: [{name: default, static_friction: 1}]\nstatic: [{plane: {}}, {box: {size: [2, 0.04, "
              "2]}, position: [1, 0, 0]}]\n"
              "dynamic: [{name: ball, sphere: {radius: 0.1}, position: [%g, 0.1, 0], velocity: [%g, 0, 0], "
              "angular_velocity: [0, 0, %.9g]}]",
              -0.2 - 0.0017 * i, speed, -speed / radius / DEGREE);
        trial_run(t, 1);
        expect_near(t, "share of its energy that is left", pow(trial_speed(t, "ball") / speed, 2),
                    kept * kept - GRAVITY * height / (0.7 * speed * speed), 0.035);
    }
}
