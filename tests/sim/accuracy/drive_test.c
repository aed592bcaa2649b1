// Bodies that are struck, carried, driven and held by joints that may break.
#include "tests/sim/accuracy/judge.h"

Test(accuracy_drive, a_thin_bat_sends_a_solid_off_by_its_restitution) {
    FOR_CASES(c, 14) {
        c.weightless = true;
        double speed = draw_log(&c, 0.3, 100), restitution = draw(&c, 0, 1), distance = draw(&c, 1, 5);
        double thickness = draw_log(&c, 0.01, 0.3);
        RUN(run, &c,
            "materials: [{name: default, restitution: %.9g}], dynamic: [{name: b, %s}], kinematic: [{name: "
            "bat, "
            "box: {size: [6L, %gL, 6L]}, position: [0, %gL, 0], velocity: [0, %.9gV, 0]}]",
            restitution, words_solid(&c, c.number % SOLID_KINDS, 1).text, thickness, -distance, speed);
        run_until(&run, distance / speed);
        expect_near(run.trial, "its speed over the bat's", run_velocity(&run, "b").y / speed, 1 + restitution,
                    TOLERANCE);
        expect_above(run.trial, "its lead", run_position(&run, "b").y - run_position(&run, "bat").y,
                     0.5 + thickness / 2 - TOLERANCE);
    }
}

Test(accuracy_drive, a_block_rides_a_turntable) {
    FOR_CASES(c, 8) {
        // It needs at most half of the friction that it has.
        double radius = draw(&c, 1, 5), spin = sqrt(draw(&c, 0.01, 0.25) / radius);
        RUN(run, &c,
            "kinematic: [{name: table, cylinder: {radius: 7L, length: 1L}, position: [0, -0.5L, 0], "
            "angular_velocity: [0, %.9gW, 0]}], dynamic: [{name: b, box: {size: [1L, 0.5L, 1L]}, "
            "position: [%.9gL, 0.25L, 0], velocity: [0, 0, %.9gV], angular_velocity: [0, %.9gW, 0]}]",
            spin, radius, -spin * radius, spin);
        run_until(&run, 20);
        double angle = spin * run_time(&run);
        expect_vector(run.trial, "position", run_position(&run, "b"),
                      (DVec3){radius * cos(angle), 0.25, -radius * sin(angle)}, TOLERANCE);
    }
}

Test(accuracy_drive, a_motor_at_its_bound_lifts_a_load_by_newtons_law) {
    FOR_CASES(c, 10) {
        double mass = draw_log(&c, 1, 1000), acceleration = draw(&c, -0.5, 1);
        RUN(run, &c,
            "dynamic: [{name: lift, box: {size: [2L, 0.4L, 2L]}, mass: 1M, position: [0, -0.7L, 0]}, "
            "{name: b, box: {size: [1L, 1L, 1L]}, mass: %.9gM}], joints: [{bodies: "
            "[world, lift], prismatic: {axis: [0, 1, 0], drive: {velocity: 100V, max_force: %.9gF}}}]",
            mass, (1 + mass) * (1 + acceleration));
        run_until(&run, 5);
        double rise = acceleration * run_time(&run) * run_time(&run) / 2;
        expect_near(run.trial, "rise", run_position(&run, "b").y, rise, TOLERANCE * fmax(1, fabs(rise)));
    }
}

Test(accuracy_drive, a_rod_breaks_only_under_more_than_its_bound) {
    FOR_CASES(c, 12) {
        bool weak = c.number % 3 == 0;
        double mass = draw_log(&c, 1, 1000);
        RUN(run, &c,
            "dynamic: [{name: b, sphere: {radius: 0.5L}, mass: %.9gM, position: [0, -2L, 0]}], joints: "
            "[{name: rod, bodies: [world, b], anchor: [0, 0, 0], distance: {}, break: {force: %.9gF}}]",
            mass, mass * (weak ? 1 - TOLERANCE : 1 + TOLERANCE));
        // The load is averaged over a time that does not scale.
        run_until(&run, 2 + 0.1 / c.time);
        expect_that(run.trial, "breaks if weak", trial_joint(run.trial, "rod").broken == weak);
    }
}

Test(accuracy_drive, a_servo_reaches_its_target_however_slowly) {
    FOR_CASES(c, 8) {
        c.weightless = true;
        double lag = draw_log(&c, 1, 8), angle = draw_log(&c, 2, 90);
        // Critically damped, about an axis with an inertia of 1. A turn's stiffness has two more lengths.
        double area = c.size * c.size;
        RUN(run, &c,
            "dynamic: [{name: b, sphere: {radius: 1L}, mass: 2.5M}], joints: [{name: servo, bodies: [world, "
            "b], "
            "revolute: {drive: {position: %.9g, stiffness: %.9gK, damping: %.9gK}}}]",
            angle, area / (lag * lag), 2 * area * c.time / lag);
        double worst = 0;
        while (run_step(&run, 7 * lag)) {
            double x = run_time(&run) / lag, expected = 1 - (1 + x) * exp(-x);
            worst = fmax(worst, fabs(trial_joint(run.trial, "servo").position - angle * DEGREE * expected));
        }
        expect_below(run.trial, "error at its surface, over its radius", worst, TOLERANCE);
    }
}
