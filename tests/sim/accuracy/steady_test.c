// What nothing disturbs stays as it is: a spin on ice, the force under a load, a slow swing.
#include "tests/support/trial.h"

Test(accuracy_steady, a_rod_that_spins_flat_on_ice_keeps_both_its_spins) {
    for (int i = 0; i < 8; i++) {
        double spin = i % 2 ? 20 : 8, roll = i / 2 % 2 ? 3 : 0;
        TRIAL(t,
              GROUND "materials: [{name: default, static_friction: 0}]\n"
                     "dynamic: [{name: rod, %s: {radius: 0.02, length: 0.15}, position: [0, 0.02, 0], "
                     "rotation: [0, 0, 90], angular_velocity: [%.9g, %.9g, 0]}]",
              i < 4 ? "capsule" : "cylinder", roll / DEGREE, spin / DEGREE);
        trial_run(t, 10);
        DVec3 last = trial_spin(t, "rod");
        expect_near(t, "spin about the vertical", last.y, spin, 0.005 * spin);
        expect_near(t, "spin about its axis", hypot(last.x, last.z), roll, 0.05);
    }
}

Test(accuracy_steady, a_shelf_bears_its_stack_without_ringing) {
    for (int mass = 1; mass <= 100; mass *= 10) {
        TRIAL(t,
              "dynamic:\n- {name: shelf, box: {size: [1, 0.05, 1]}, position: [0, -0.025, 0], mass: 2}\n"
              "- {name: box, box: {size: [0.5, 0.2, 0.5]}, position: [0, 0.1, 0], mass: %d, repeat: {count: "
              "[1, 8, 1], spacing: 0.2}}\n"
              "joints: [{name: bracket, bodies: [world, shelf], fixed: {}}]",
              mass);
        double error = 0;
        while (trial_step(t, 1))
            error = fmax(error, fabs(trial_joint(t, "bracket").force / ((2 + 8 * mass) * GRAVITY) - 1));
        expect_below(t, "largest error of the force", error, 0.02);
    }
}

Test(accuracy_steady, the_legs_of_a_sling_share_its_load_evenly) {
    for (int i = 0; i < 6; i++) {
        int legs = 4 + i % 3;
        double mass = i < 3 ? 10 : 1e4, height = 0.5 + 0.3 * i, error = 0;
        Text ropes = {0};
        for (int k = 0; k < legs; k++)
            text_format(&ropes,
                        "- {name: leg%d, bodies: [hook, load], anchor: [0, %g, 0], distance: {min: 0, end: "
                        "[%.9g, 0, %.9g]}}\n",
                        k, height, cos(0.3 + 2 * MATH_PI * k / legs), sin(0.3 + 2 * MATH_PI * k / legs));
        TRIAL(t,
              SLEEPLESS
              "dynamic:\n- {name: hook, sphere: {radius: 0.05}, position: [0, %g, 0], mass: 1}\n"
              "- {name: load, cylinder: {radius: 1, length: 0.5}, position: [0, -0.25, 0], mass: %g}\njoints:\n"
              "- {bodies: [world, hook], anchor: [0, 5, 0], distance: {min: 0}}\n%s",
              height, mass, text_string(&ropes));
        text_free(&ropes);
        double force = mass * GRAVITY / legs * hypot(height, 1) / height;
        while (trial_step(t, 2)) error = fmax(error, fabs(trial_joint(t, "leg1").force / force - 1));
        expect_below(t, "largest error of a leg's force", error, 0.02);
    }
}

// Along a chain that hangs from the left of a drum, over it, and down on the right.
static DVec3 over_drum(double way, double drop, double radius) {
    double angle = fmin(fmax((way - drop) / radius, 0), MATH_PI);
    return (DVec3){-radius * cos(angle), radius * sin(angle) - fabs(way - drop - radius * angle), 0};
}

// Atwood's machine. Its light links rock on the drum, and the pushes against that open its joints.
Test(accuracy_steady, a_taut_chain_slides_over_a_smooth_drum) {
    enum { LINKS = 20 };
    const double radius = 0.34, drop = 1.5, length = 2 * drop + MATH_PI * radius, masses[] = {5, 10, 30};
    Text links = {0}, joints = {0};
    double nearest = radius;
    for (int i = 0; i < LINKS; i++) {
        DVec3 from = over_drum(length * i / LINKS, drop, radius),
              to = over_drum(length * (i + 1) / LINKS, drop, radius), along = dvec3_sub(to, from);
        nearest = fmin(nearest, hypot(from.x + to.x, from.y + to.y) / 2);
        text_format(&links,
                    "- {name: l%d, capsule: {radius: 0.02, length: %.9g}, mass: 0.02, position: [%.9g, %.9g, "
                    "0], rotation: [0, 0, %.9g]}\n",
                    i + 1, dvec3_length(along), (from.x + to.x) / 2, (from.y + to.y) / 2,
                    atan2(-along.x, along.y) / DEGREE);
        text_format(&joints, "- {bodies: [l%d, l%d], anchor: [%.9g, %.9g, 0], spherical: {}}\n", i + 1, i + 2,
                    to.x, to.y);
    }
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        TRIAL(t,
              "materials: [{name: default, static_friction: 0}]\nstatic: [{cylinder: {radius: %.9g, length: "
              "1}, rotation: [90, 0, 0]}]\ndynamic:\n%s"
              "- {name: l0, sphere: {radius: 0.1}, mass: %g, position: [-0.34, -1.63, 0]}\n"
              "- {name: l21, sphere: {radius: 0.1}, mass: %g, position: [0.34, -1.63, 0]}\njoints:\n%s"
              "- {bodies: [l0, l1], anchor: [-0.34, -1.5, 0], spherical: {}}",
              nearest - 0.0201, text_string(&links), masses[i], 1.5 * masses[i], text_string(&joints));
        double removed = 0;
        while (trial_step(t, 1)) removed += (double)world_report(t->world)->solver.energy_removed.value;
        expect_near(t, "fall of the heavier load", trial_travel(t, "l21"),
                    0.25 * masses[i] * GRAVITY / (2.5 * masses[i] + 0.02 * LINKS), 0.05);
        expect_near(t, "energy removed", removed, 0, 0);
    }
    text_free(&links);
    text_free(&joints);
}

Test(accuracy_steady, a_slow_swing_does_not_fall_asleep_at_its_turning_point) {
    for (int millimetres = 6; millimetres <= 14; millimetres += 2) {
        TRIAL(t,
              "dynamic: [{name: bob, box: {size: [0.3, 0.3, 0.3]}, position: [%g, -2, 0]}]\n"
              "joints: [{bodies: [world, bob], anchor: [0, 0, 0], spherical: {}}]",
              1e-3 * millimetres);
        double fastest = 0;
        trial_run(t, 17);
        while (trial_step(t, 20)) fastest = fmax(fastest, trial_speed(t, "bob"));
        expect_near(t, "highest speed", fastest, 1e-3 * millimetres * sqrt(GRAVITY / 2), 1e-3);
    }
}

Test(accuracy_steady, a_rotor_bursts_at_its_bound_at_any_speed) {
    for (int i = 0; i < 8; i++) {
        double spin = 2 * MATH_PI * 15 * (1 << i / 2), share = i % 2 ? 1.05 : 0.95;
        TRIAL(t,
              WEIGHTLESS "dynamic: [{name: blade, sphere: {radius: 0.05}, mass: 2, position: [0.3, 0, 0], "
                         "velocity: [0, %.9g, 0], angular_velocity: [0, 0, %.9g]}]\n"
                         "joints: [{name: root, bodies: [world, blade], anchor: [0, 0, 0], revolute: {axis: "
                         "[0, 0, 1]}, break: {force: %.9g}}]",
              0.3 * spin, spin / DEGREE, share * 2 * spin * spin * 0.3);
        trial_run(t, 0.2);
        expect_that(t, "it breaks only under its load", trial_joint(t, "root").broken == (share < 1));
    }
}

// The cable is shallow and light, so sweeps may take its loop over from the direct solver.
Test(accuracy_steady, a_crate_hangs_still_from_a_shallow_cable) {
    for (int links = 2; links <= 8; links *= 2) {
        Text knots = {0}, ropes = {0};
        double pull = 600, y[9] = {0}, error = 0;
        for (int i = 0; i < links; i++) y[i + 1] = y[i] + 0.3 * (5.5 + 0.05 * i) * GRAVITY / pull;
        for (int i = 0; i < 2 * links; i++) {
            int k = i / 2 + 1, side = i % 2 ? 1 : -1;
            text_format(&knots, "- {name: k%d, sphere: {radius: 0.02}, mass: 0.05, position: [%g, %.9g, 0]}\n",
                        side * k, 0.3 * side * k, y[k]);
            text_format(&ropes,
                        "- {name: r%d, bodies: [k%d, k%d], anchor: [%g, %.9g, 0], distance: {min: 0}}\n",
                        side * k, side * (k - 1), side * k, 0.3 * side * (k - 1), y[k - 1]);
            if (k == links) text_format(&ropes, "- {bodies: [world, k%d], spherical: {}}\n", side * k);
        }
        TRIAL(t,
              SLEEPLESS
              "dynamic:\n- {name: tray, box: {size: [0.6, 0.04, 0.6]}, mass: 5, position: [0, -1, 0]}\n"
              "- {box: {size: [0.3, 0.3, 0.3]}, mass: 5, position: [0, -0.83, 0]}\n- {name: k0, sphere: "
              "{radius: 0.05}, mass: 1}\n%s"
              "joints:\n- {bodies: [k0, tray], anchor: [0, 0, 0], fixed: {}}\n%s",
              text_string(&knots), text_string(&ropes));
        text_free(&knots);
        text_free(&ropes);
        while (trial_step(t, 1))
            error = fmax(error, fabs(trial_joint(t, "r1").force / hypot(pull, 5.5 * GRAVITY) - 1));
        expect_below(t, "largest error of the tension", error, 0.05);
    }
}

Test(accuracy_steady, a_box_stays_where_it_is_on_the_wall_of_a_spinning_drum) {
    for (int rpm = 200; rpm <= 1400; rpm += 400) {
        TRIAL(t,
              "dynamic:\n- {name: drum, mass: 5, angular_velocity: [0, %d, 0], parts: [{box: &wall {size: "
              "[0.02, 0.4, 0.4]}, position: [0.31, 0, 0]}, {box: *wall, position: [-0.31, 0, 0]}]}\n"
              "- {name: box, box: {size: [0.05, 0.05, 0.05]}, position: [0.275, 0, 0], velocity: [0, 0, %.9g], "
              "angular_velocity: [0, %d, 0]}\n"
              "joints: [{bodies: [world, drum], revolute: {axis: [0, 1, 0], drive: {velocity: %d}}}]",
              6 * rpm, -0.275 * 6 * rpm * DEGREE, 6 * rpm, 6 * rpm);
        // Both times are whole turns.
        trial_run(t, 0.3);
        DVec3 settled = trial_position(t, "box");
        expect_vector(t, "its place", settled, (DVec3){0.275, 0, 0}, 0.002);
        trial_run(t, 1.5);
        expect_vector(t, "its place later", trial_position(t, "box"), settled, 5e-4);
    }
}

Test(accuracy_steady, the_force_on_a_fast_rotor_is_reported_whole) {
    for (int spin = 10; spin < 3000; spin *= 4) {
        TRIAL(t,
              WEIGHTLESS
              "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 2, position: [0.01, 0, 0], velocity: "
              "[0, %.9g, 0], angular_velocity: [0, 0, %.9g]}]\n"
              "joints: [{name: j, bodies: [world, b], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]",
              0.01 * spin, spin / DEGREE);
        trial_run(t, 0.2);
        expect_near(t, "share of m r w^2", trial_joint(t, "j").force / (0.02 * spin * spin), 1, 0.01);
    }
}
