// Lasting contact: friction, rolling, stacks and heaps.
#include "tests/sim/accuracy/judge.h"

// Bodies stand on the floor, and the floor is tilted by turning gravity in the scene's stead.
static Run start_on_slope(Case *c, double degrees, double friction, const char *body) {
    return run_start(c,
                     "materials: [{name: default, dynamic_friction: %.9g}], "
                     "kits: [{name: slope, instances: [{name: slope, rotation: [0, 0, %.9g]}], " FLOOR
                     "dynamic: [{name: b, %s}]}]",
                     friction, -degrees, body);
}

static void expect_descent(Case *c, double degrees, double friction, const char *body, double acceleration) {
    Run run = start_on_slope(c, degrees, friction, body);
    run_until(&run, 6);
    double time = run_time(&run), expected = acceleration * time * time / 2;
    DVec3 down = {cos(degrees * DEGREE), -sin(degrees * DEGREE), 0};
    expect_near(run.trial, "way down the slope", dvec3_dot(run_position(&run, "slope/b"), down), expected,
                TOLERANCE * fmax(expected, 1));
    run_end(&run);
}

Test(accuracy_contact, a_block_on_a_slope_slides_or_holds_as_coulomb_says) {
    FOR_CASES(c, 16) {
        double degrees = draw(&c, 3, 35), angle = degrees * DEGREE;
        double friction = tan(angle) * (c.number % 3 ? draw(&c, 0, 0.9) : draw(&c, 1.05, 1.3));
        expect_descent(&c, degrees, friction, "box: {size: [1L, 0.4L, 1L]}, position: [0, 0.2L, 0]",
                       fmax(sin(angle) - friction * cos(angle), 0));
    }
}

Test(accuracy_contact, round_solids_roll_down_a_slope_by_their_inertia) {
    FOR_CASES(c, 16) {
        double degrees = draw_log(&c, 0.5, 40), inertia = c.number % 3 ? 0.5 : 0.4;
        expect_descent(
            &c, degrees, 1,
            c.number % 3 ? "cylinder: {radius: 0.5L, length: 1L}, rotation: [90, 0, 0], position: [0, 0.5L, 0]"
                         : "sphere: {radius: 0.5L}, position: [0, 0.5L, 0]",
            sin(degrees * DEGREE) / (1 + inertia));
    }
}

Test(accuracy_contact, a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed) {
    FOR_CASES(c, 12) {
        double speed = draw_log(&c, 0.05, 10), friction = draw(&c, 0.2, 1), heading = draw(&c, 0, 2 * M_PI);
        DVec3 along = {cos(heading), 0, sin(heading)};
        RUN(run, &c,
            FLOOR "materials: [{name: default, dynamic_friction: %g}], "
                  "dynamic: [{name: b, sphere: {radius: 0.5L}, position: [0, 0.5L, 0], velocity: %s}]",
            friction, words_vector(dvec3_scale(along, speed), 'V').text);
        run_until(&run, speed / friction + 5);
        DVec3 velocity = dvec3_scale(run_velocity(&run, "b"), 1 / speed);
        expect_vector(run.trial, "share of its velocity", (DVec3){velocity.x, 0, velocity.z},
                      dvec3_scale(along, 5.0 / 7), TOLERANCE);
    }
}

// Flat solids on top of each other, `height` above the floor.
static Text stack(Case *c, int count, double height, double ratio) {
    Text text = {0};
    int kind = draw_count(c, SOLID_BOX, SOLID_CONVEX);
    for (int i = 0; i < count; i++)
        text_format(&text, "{name: b%d, %s, mass: %gM, position: [0, %.9gL, 0]}, ", i,
                    words_solid(c, kind, 1).text, i == count - 1 ? ratio : draw_log(c, 1, ratio),
                    height + i + 0.5);
    return text;
}

static void expect_stack(Run *run, int count) {
    double deepest = 0, aside = 0, under = -0.5;
    for (int i = 0; i < count; i++) {
        DVec3 place = run_position_of(run, i);
        deepest = fmax(deepest, fabs(under + 1 - place.y));
        aside = fmax(aside, hypot(place.x, place.z));
        under = place.y;
    }
    expect_below(run->trial, "deepest overlap", deepest, TOLERANCE);
    expect_below(run->trial, "farthest from the axis", aside, TOLERANCE * count);
}

Test(accuracy_contact, a_stack_bears_a_heavy_top) {
    FOR_CASES(c, 8) {
        int count = draw_count(&c, 2, 10);
        Text text = stack(&c, count, 0, draw_log(&c, 1, 1000));
        RUN(run, &c, FLOOR "dynamic: [%s]", text_string(&text));
        text_free(&text);
        run_until(&run, 15);
        expect_stack(&run, count);
    }
}

Test(accuracy_contact, an_inelastic_stack_that_is_dropped_stays_down) {
    FOR_CASES(c, 8) {
        int count = draw_count(&c, 2, 10);
        double height = draw_log(&c, 0.3, 10), landing = sqrt(2 * height);
        Text text = stack(&c, count, height, c.number % 3 ? draw_log(&c, 1, 1000) : 1);
        RUN(run, &c, FLOOR "dynamic: [%s]", text_string(&text));
        text_free(&text);
        double rebound = 0;
        while (run_step(&run, 2 * landing + 5)) {
            Sums sums = run_sums(&run);
            rebound = fmax(rebound, sums.momentum.y / sums.mass / landing);
        }
        expect_below(run.trial, "share of the energy that comes back", rebound * rebound, TOLERANCE);
        expect_stack(&run, count);
    }
}

Test(accuracy_contact, a_heap_in_a_bin_gains_nothing_and_ends_within_the_tolerance) {
    FOR_CASES(c, 4) {
        int count = draw_count(&c, 4, 16);
        double ratio = draw_log(&c, 1, 1000);
        Text text = {0};
        for (int i = 0; i < count; i++) {
            int kind = draw_count(&c, 0, SOLID_CONVEX), layer = i / 4;
            double size = draw(&c, 0.5, 1), mass = draw_log(&c, 1, ratio);
            text_format(&text, "{name: b%d, %s, %s, mass: %gM, position: [%gL, %gL, %gL]}, ", i,
                        words_solid(&c, kind, size).text, words_turn(&c).text, mass, i & 1 ? 0.9 : -0.9,
                        1.8 * layer - 8, i & 2 ? 0.9 : -0.9);
        }
        RUN(run, &c,
            "static: [{plane: {}, position: [0, -9L, 0]}, "
            "{plane: {}, position: [1.8L, 0, 0], rotation: [0, 0, 90]}, "
            "{plane: {}, position: [-1.8L, 0, 0], rotation: [0, 0, -90]}, "
            "{plane: {}, position: [0, 0, 1.8L], rotation: [-90, 0, 0]}, "
            "{plane: {}, position: [0, 0, -1.8L], rotation: [90, 0, 0]}], dynamic: [%s]",
            text_string(&text));
        text_free(&text);
        Sums start = run_sums(&run);
        double least = start.energy, gained = 0;
        while (run_step(&run, 15)) {
            double energy = run_sums(&run).energy;
            least = fmin(least, energy);
            gained = fmax(gained, energy - least);
        }
        expect_below(run.trial, "energy gained", gained / (start.energy + 9 * start.mass), TOLERANCE);
        expect_below(run.trial, "overlap at the end", world_report(run.trial->world)->solver.overlap.value,
                     TOLERANCE);
    }
}

Test(accuracy_contact, a_tower_that_starts_at_rest_does_not_sink_before_it_bears) {
    FOR_CASES(c, 4) {
        int count = draw_count(&c, 15, 50);
        c.sleepless = true;
        RUN(run, &c,
            FLOOR "dynamic: [{name: b, box: {size: [1L, 1L, 1L]}, position: [0, 0.5L, 0], "
                  "repeat: {count: [1, %d, 1], spacing: 1L}}]",
            count - 1);
        double lowest = count;
        char top[16];
        snprintf(top, sizeof top, "b_%d", count - 2);
        while (run_step(&run, 2)) lowest = fmin(lowest, run_position(&run, top).y);
        expect_below(run.trial, "furthest that its top sinks", count - 1.5 - lowest, 2 * TOLERANCE);
    }
}

// The overlaps are taken from the positions, so a contact that the solver has not seen counts too.
Test(accuracy_contact, grains_that_are_poured_into_a_tube_never_sink_into_each_other) {
    FOR_CASES(c, 3) {
        int count = 4 * draw_count(&c, 8, 14);
        Text text = {0};
        for (int i = 0; i < count; i++) {
            int layer = i / 4;
            double x = (i & 1 ? 0.55 : -0.55) + draw(&c, -0.04, 0.04);
            text_format(&text, "{name: b%d, sphere: {radius: 0.5L}, position: [%gL, %gL, %gL]}, ", i, x,
                        1 + 1.05 * layer, (i & 2 ? 0.55 : -0.55) + draw(&c, -0.04, 0.04));
        }
        RUN(run, &c,
            "static: [{plane: {}}, {plane: {}, position: [1.4L, 0, 0], rotation: [0, 0, 90]}, "
            "{plane: {}, position: [-1.4L, 0, 0], rotation: [0, 0, -90]}, "
            "{plane: {}, position: [0, 0, 1.4L], rotation: [-90, 0, 0]}, "
            "{plane: {}, position: [0, 0, -1.4L], rotation: [90, 0, 0]}], dynamic: [%s]",
            text_string(&text));
        text_free(&text);
        double nearest = 1;
        while (run_step(&run, 6)) {
            DVec3 places[56];
            for (int i = 0; i < count; i++) places[i] = run_position_of(&run, i);
            for (int i = 0; i < count; i++)
                for (int k = 0; k < i; k++) nearest = fmin(nearest, distance_between(places[i], places[k]));
        }
        expect_below(run.trial, "deepest overlap", 1 - nearest, 2 * TOLERANCE);
    }
}

Test(accuracy_contact, a_load_on_a_turntable_does_not_creep) {
    FOR_CASES(c, 4) {
        double radius = draw(&c, 2, 8), spin = sqrt(draw(&c, 0.1, 0.35) / radius);
        RUN(run, &c,
            "kinematic: [{name: table, cylinder: {radius: 10L, length: 1L}, position: [0, -0.5L, 0], "
            "angular_velocity: [0, %.9gW, 0]}], dynamic: [{name: b, box: {size: [1L, 0.3L, 1L]}, "
            "position: [%.9gL, 0.15L, 0], velocity: [0, 0, %.9gV], angular_velocity: [0, %.9gW, 0]}]",
            spin, radius, -spin * radius, spin);
        run_until(&run, 5 * 2 * M_PI / spin);
        double angle = spin * run_time(&run);
        expect_vector(run.trial, "place after five turns", run_position(&run, "b"),
                      (DVec3){radius * cos(angle), 0.15, -radius * sin(angle)}, TOLERANCE / 4);
    }
}

Test(accuracy_contact, a_weighted_ball_keeps_rocking) {
    FOR_CASES(c, 6) {
        double depth = draw(&c, 0.1, 0.35), degrees = draw(&c, 20, 70);
        c.sleepless = true;
        RUN(run, &c,
            FLOOR
            "materials: [{name: default, dynamic_friction: 2}], dynamic: [{name: b, sphere: {radius: 0.5L}, "
            "center_of_mass: [0, %gL, 0], position: [0, 0.5L, 0], rotation: [0, 0, %g]}]",
            -depth, degrees);
        Sums start = run_sums(&run);
        run_until(&run, 60);
        expect_near(run.trial, "share of its energy that is lost",
                    (start.energy - run_sums(&run).energy) / (start.mass * depth * (1 - cos(degrees * DEGREE))),
                    0, 2 * TOLERANCE);
    }
}

// A corner that swings round is none of the points that its contact began the stride with.
Test(accuracy_contact, no_corner_of_a_tumbling_plank_dips_into_the_floor) {
    FOR_CASES(c, 24) {
        const Vec3 half = {0.5F, (float)draw(&c, 0.03, 0.1), (float)draw(&c, 0.1, 0.4)};
        Words spin = words_vector(dvec3_scale(draw_direction(&c), draw(&c, 2, 12)), 'W');
        c.frame = QUAT_IDENTITY;
        RUN(run, &c,
            FLOOR "dynamic: [{name: b, box: {size: [1L, %.9gL, %.9gL]}, position: [0, %gL, 0], "
                  "angular_velocity: %s}]",
            2 * half.y, 2 * half.z, draw(&c, 0.7, 3), spin.text);
        double deepest = 0;
        while (run_step(&run, 8)) {
            Vec3 up = quat_unrotate(trial_body(run.trial, "b").pose.orientation, (Vec3){0, 1, 0});
            deepest = fmax(deepest, vec3_dot(vec3_abs(up), half) - run_position(&run, "b").y);
        }
        expect_below(run.trial, "deepest corner", deepest / (2 * half.y), 2 * TOLERANCE);
    }
}
