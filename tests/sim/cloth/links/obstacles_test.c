// Cloth against bodies and its own colliders: thickness, friction, and nothing passing through.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fixtures.h"
#include "tests/support/assets.h"

COMMAND_SUITE(cloth_obstacles);

#define SQUARE "vertices: [[-9, 0, -9], [9, 0, -9], [9, 0, 9], [-9, 0, 9]], triangles: [[0, 2, 1], [0, 3, 2]]"

// Each has its top at y = 0.
static const char *const FLOORS[] = {
    "plane: {}",
    "box: {size: [18, 0.01, 18]}, position: [0, -0.005, 0]",
    "cylinder: {radius: 9, length: 0.01}, position: [0, -0.005, 0]",
    "convex: {points: [[-9, 0, -9], [9, 0, -9], [9, 0, 9], [-9, 0, 9], [0, -1, 0]]}",
    ("mesh: {" SQUARE "}"),
    "heightfield: {heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]], size: [18, 18]}",
};

static double lowest_until(Trial *trial, double time) {
    double lowest = INFINITY;
    while (trial_step(trial, time)) lowest = fmin(lowest, cloth_summary(trial).lowest);
    return lowest;
}

Test(cloth_obstacles, fast_cloth_stops_at_its_thickness_from_every_floor) {
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        TRIAL(trial,
              "static: [{%s}]\ncloth: [" LINK_SHEET
              "position: [0, 2, 0], rotation: [-80, 10, 0], velocity: [0, -200, 0], thickness: 0.01}]",
              FLOORS[i]);
        expect_near(trial, "lowest vertex", lowest_until(trial, 0.3), 0.01, 1e-5);
    }
}

// On a slope of 3 in 4, for half a second.
Test(cloth_obstacles, friction_follows_coulombs_law_on_every_floor) {
    const double frictions[] = {0, 0.4, 0.74, 0.76};
    for (size_t i = 0; i < COUNT_OF(FLOORS) * COUNT_OF(frictions); i++) {
        double friction = frictions[i % COUNT_OF(frictions)], slide = fmax(6 - 8 * friction, 0) / 8;
        TRIAL(trial,
              "gravity: [6, -8, 0]\nstatic: [{%s}]\n"
              "cloth: [" LINK_SHEET LEVEL "position: [0, 0.002, 0], damping: 0, friction: %g}]",
              FLOORS[i / COUNT_OF(frictions)], friction);
        trial_run(trial, 0.5);
        expect_near(trial, "slide", cloth_summary(trial).center.x, slide, 0.01 * slide + 1e-4);
    }
}

// It slips until it has the belt's speed, which leaves it v^2 / (2 mu g) behind.
Test(cloth_obstacles, a_moving_floor_carries_cloth) {
    TRIAL(trial,
          "kinematic: [{%s, velocity: [1, 0, 0]}]\ncloth: [" LINK_SHEET LEVEL
          "position: [0, 0.002, 0], damping: 0}]",
          FLOORS[1]);
    trial_run(trial, 1);
    expect_near(trial, "travel", cloth_summary(trial).center.x, 1 - 1 / GRAVITY, 0.003);
}

Test(cloth_obstacles, a_shot_of_any_shape_takes_the_cloth_with_it) {
    const double sizes[] = {0.02, 0.3}, speeds[] = {3, 30, 100};
    for (int kind = 0; kind < SOLID_KINDS; kind++)
        for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(speeds); i++) {
            double speed = speeds[i / COUNT_OF(sizes)];
            TRIAL(trial,
                  WEIGHTLESS
                  "kinematic: [{name: shot, %s, position: [0.03, -0.3, 0.04], velocity: [0, %g, 0]}]\n"
                  "cloth: [" LINK_SHEET LEVEL "friction: 1}]",
                  trial_solid(kind, sizes[i % COUNT_OF(sizes)]).text, speed);
            trial_run(trial, fmax(0.8 / speed, 2 / 60.0));
            expect_above(trial, "lead of the cloth",
                         cloth_summary(trial).highest - trial_position(trial, "shot").y, 0);
        }
}

// The cloth has no row of vertices at z = 0.
Test(cloth_obstacles, thin_things_do_not_slip_between_vertices) {
    const char *things[] = {
        "capsule: {radius: 0.005, length: 3}, rotation: [0, 0, 90]",
        "cylinder: {radius: 0.005, length: 3}, rotation: [0, 0, 90]",
        "box: {size: [3, 0.5, 0.004]}, position: [0, -0.25, 0]",
        "mesh: {vertices: [[-2, 0, 0], [2, 0, 0], [0, -1, 0]], triangles: [[0, 1, 2]]}",
        "sphere: {radius: 0.02}",
    };
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        TRIAL(trial,
              "static: [{%s}]\ncloth: [{model: links, grid: {size: [1, 1], cells: [7, 7]}, " LEVEL
              "position: [0, 1, 0], friction: 1, damping: 0.1}]",
              things[i]);
        trial_run(trial, 2);
        expect_near(trial, "top of the cloth", cloth_summary(trial).highest, 0.02, 0.025);
    }
}

Test(cloth_obstacles, a_crate_does_not_press_a_rug_through_the_floor) {
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        TRIAL(trial,
              "static: [{%s}]\ndynamic: [{box: {size: [0.5, 0.5, 0.5]}, position: [0, 0.4, 0]}]\n"
              "cloth: [" LINK_SHEET LEVEL "position: [0, 0.002, 0]}]",
              FLOORS[i]);
        expect_above(trial, "lowest vertex", lowest_until(trial, 1), 0);
    }
}

// The roof slopes down to the floor, and comes after it among the obstacles.
Test(cloth_obstacles, a_plough_does_not_force_a_rug_through_the_floor_or_under_a_wedge) {
    const char *roofs[] = {"box: {size: [3, 0.1, 3]}", "sphere: {radius: 0.3}", "mesh: {" SQUARE "}"};
    uint64_t random = hash_mix(15);
    for (size_t i = 0; i < COUNT_OF(FLOORS) * COUNT_OF(roofs); i++) {
        double slope = random_between(&random, 10, 40), speed = random_between(&random, 2, 4),
               spin = random_between(&random, -100, 100);
        TRIAL(trial,
              "static: [{name: floor, %s}, {name: roof, %s, position: [0.8, 0.25, 0], rotation: [0, 0, -%g]}]\n"
              "kinematic: [{box: {size: [0.2, 1, 1.5]}, position: [-1, 0, 0], velocity: [%g, 0, 0], "
              "angular_velocity: [0, 30, %g]}]\n"
              "cloth: [" LINK_SHEET LEVEL "position: [0, 0.01, 0]}]",
              FLOORS[i / COUNT_OF(roofs)], roofs[i % COUNT_OF(roofs)], slope, speed, spin);
        expect_above(trial, "lowest vertex", lowest_until(trial, 1.2), -2e-4);
    }
}

Test(cloth_obstacles, only_the_chosen_bodies_are_met) {
    const char *choices[] = {"all", "[\"low*\"]", "none"};
    const double heights[] = {-0.1, -0.2, -GRAVITY / 8};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        TRIAL(trial,
              "static: [{name: high, plane: {}, position: [0, -0.1, 0]}, {name: lower, plane: {}, position: "
              "[0, -0.2, 0]}, "
              "{name: zone, box: {size: [2, 0.02, 2]}, position: [0, -0.05, 0], trigger: true}]\n"
              "cloth: [" LINK_SHEET LEVEL "damping: 0, thickness: 0, collide: %s}]",
              choices[i]);
        trial_run(trial, 0.5);
        expect_near(trial, "height", cloth_summary(trial).lowest, heights[i], 0.01);
    }
}

// Each rises by 0.5 m in 0.5 s, and the middle vertex rides on its top.
Test(cloth_obstacles, the_cloths_own_colliders_follow_a_body) {
    const char *colliders[] = {
        "sphere: {radius: 0.3}, position: [0, -0.3, 0]",
        "capsule: {ends: [[0, -0.2, 0], [0, -1, 0]], radii: [0.2, 0.4]}",
        "plane: {}",
        "convex: {planes: [{normal: [0, 1, 0]}, {normal: [1, 0, 0], offset: 0.25}, {normal: [-1, 0, 0], "
        "offset: 0.25}]}",
        "mesh: {" SQUARE "}",
    };
    for (size_t i = 0; i < COUNT_OF(colliders); i++) {
        TRIAL(trial,
              "kinematic: [{name: lift, sphere: {radius: 1}, velocity: [0, 1, 0]}]\n"
              "cloth: [" LINK_SHEET LEVEL CALM
              "position: [0, 0.002, 0], collide: none, colliders: [{%s, body: lift}]}]",
              colliders[i]);
        trial_run(trial, 0.5);
        expect_near(trial, "middle", cloth_vertex(trial, SHEET_MIDDLE).y, 0.502, 0.002);
    }
}

Test(cloth_obstacles, a_cache_deforms_a_collider_under_the_cloth) {
    const Vec3 frames[2][4] = {{{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}},
                               {{-9, 0, -9}, {9, 2, -9}, {9, 2, 9}, {-9, 0, 9}}};
    assets_save("tilt.mdd", assets_mdd((const float *)frames, 2, 4, 1));
    TRIAL(trial, "cloth: [" LINK_SHEET LEVEL "position: [0, 0.002, 0], colliders: [{mesh: {" SQUARE
                 "}, cache: tilt.mdd}]}]");
    trial_run(trial, 0.5);
    DVec3 corner = cloth_vertex(trial, 0);
    expect_near(trial, "corner", corner.y, (corner.x + 9) / 18 + 0.002, 1e-4);
}

Test(cloth_obstacles, hundreds_of_colliders_all_count) {
    TRIAL(trial, "static: [{sphere: {radius: 0.04}, position: [-0.6, -0.04, -0.6], repeat: {count: [21, 1, "
                 "21], spacing: 0.06}}]\n"
                 "cloth: [" LINK_SHEET LEVEL "position: [0, 0.02, 0]}]");
    expect_above(trial, "lowest vertex", lowest_until(trial, 0.3), -0.04);
}
