// Friction that is within its limit holds for good, also where joints pass a heavy load to light bodies.
#include "sim/base/hash.h"
#include "tests/support/trial.h"

#define FRICTION "materials: [{name: default, static_friction: 0.6, dynamic_friction: 0.6}]\n"

// The uphill wheels bear less, and so are at their limit.
Test(solver_creep, a_braked_car_stays_on_a_slope_near_the_limit) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        uint64_t state = seed;
        double size = math_power(10, random_between(&state, -1.5, 0.3)), mass = 1350 * size * size * size;
        double slope = 0.6 * random_between(&state, 0.85, 0.95), down = GRAVITY / sqrt(1 + slope * slope);
        Text wheels = {0}, joints = {0};
        for (int i = 0; i < 4; i++) {
            double x = i & 1 ? size : -size, z = i & 2 ? size : -size;
            text_format(&wheels,
                        "- {name: w%d, cylinder: {radius: %g, length: %g}, rotation: [90, 0, 0], mass: %g, "
                        "position: [%g, %g, %g]}\n",
                        i, 0.36 * size, 0.18 * size, mass / 50, x, 0.36 * size, z);
            text_format(&joints,
                        "- {bodies: [body, w%d], anchor: [%g, %g, %g], revolute: {axis: [0, 0, 1], drive: "
                        "{velocity: 0}}}\n",
                        i, x, 0.36 * size, z);
        }
        TRIAL(t,
              GROUND SLEEPLESS FRICTION
              "gravity: [%g, %g, 0]\ndynamic:\n"
              "- {name: body, box: {size: [%g, %g, %g]}, mass: %g, position: [0, %g, 0]}\n%sjoints:\n%s",
              -slope * down, -down, 3 * size, 0.3 * size, size, mass, 0.45 * size, wheels.items, joints.items);
        ARRAY_FREE(wheels);
        ARRAY_FREE(joints);
        trial_run(t, 2);
        DVec3 settled = trial_position(t, "body");
        trial_run(t, 6);
        expect_below(t, "creep, in sizes", distance_between(trial_position(t, "body"), settled) / size, 1e-4);
    }
}

// The wheels are far lighter than the force on them, and so go to the direct solver.
Test(solver_creep, a_friction_drive_turns_without_slip_at_half_its_limit) {
    for (int rate = 60; rate <= 960; rate *= 4) {
        TRIAL(t,
              WEIGHTLESS FRICTION
              "rate: %d\ndynamic:\n"
              "- {name: small, cylinder: {radius: 0.01, length: 0.02}, rotation: [90, 0, 0], position: [0, "
              "0.06, 0], mass: 0.04}\n"
              "- {name: large, cylinder: {radius: 0.05, length: 0.02}, rotation: [90, 0, 0], mass: 1}\n"
              "- {name: fork, parts: [], mass: 0.04, inertia: [1e-5, 1e-5, 1e-5], position: [0, 0.06, 0]}\n"
              "joints:\n- {name: out, bodies: [world, large], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}\n"
              "- {name: press, bodies: [world, fork], prismatic: {axis: [0, 1, 0]}}\n"
              "- {bodies: [fork, small], anchor: [0, 0.06, 0], revolute: {axis: [0, 0, 1], drive: {velocity: "
              "5}}}\n"
              "timeline: [{at: 0, target: press, effort: -1000}, {at: 0.2, target: out, effort: 15}]",
              rate);
        trial_run(t, 1);
        double before = (double)trial_joint(t, "out").position;
        trial_run(t, 2);
        expect_near(t, "degrees in a second", ((double)trial_joint(t, "out").position - before) / DEGREE, -1,
                    0.02);
        expect_near(t, "its reported speed", (double)trial_joint(t, "out").velocity / DEGREE, -1, 0.02);
    }
}

// The chamfer is at 45 degrees, so the motor needs k x (1 + mu) / (1 - mu) where the peg has given way by x.
Test(solver_creep, a_motor_forces_a_sprung_peg_down_a_chamfer) {
    for (int stiffness = 3000; stiffness < 200000; stiffness *= 5) {
        TRIAL(
            t,
            WEIGHTLESS
            "materials: [{name: default, static_friction: 0.3, dynamic_friction: 0.3}]\n"
            "static: [{box: {size: [0.1, 0.1, 0.1]}, rotation: [0, 0, 45], position: [0.06, -0.0207107, 0]}]\n"
            "dynamic: [{name: peg, cylinder: {radius: 0.01, length: 0.1}, position: [0, 0.07, 0], mass: "
            "0.03}]\n"
            "joints: [{name: j, bodies: [world, peg], d6: {x: {drive: {stiffness: %d, damping: 17}}, y: "
            "{drive: {velocity: -0.004}}}}]",
            stiffness);
        trial_run(t, 6);
        DVec3 place = trial_position(t, "peg");
        expect_near(t, "travel", 0.07 - place.y, 0.024, 2e-4);
        expect_near(t, "share of the force",
                    fabs((double)trial_joint(t, "j").axes[AXIS_Y].effort) / (stiffness * -place.x * 1.3 / 0.7),
                    1, 0.05);
    }
}

Test(solver_creep, a_block_that_is_dragged_slowly_meets_dynamic_friction) {
    TRIAL(t, GROUND
          "materials: [{name: default, static_friction: 0.6, dynamic_friction: 0.3}]\n"
          "dynamic: [{name: block, box: {size: [1, 1, 1]}, position: [0, 0.5, 0], mass: 10}]\n"
          "joints: [{name: j, bodies: [world, block], d6: {x: {drive: {velocity: 0.01}}, y: {free: true}}}]");
    trial_run(t, 2);
    expect_near(t, "force over weight", (double)trial_joint(t, "j").axes[AXIS_X].effort / (10 * GRAVITY), 0.3,
                0.005);
}
