// Glue against the stresses of beams under their own weight, at a density of 1000 kg/m^3.
#include "tests/support/command.h"
#include "tests/support/trial.h"

COMMAND_SUITE(joint_glue);

typedef struct Block {
    const char *name;
    DVec3 low, high;
} Block;

// The faces of each are wound anyhow.
static void save_blocks(const Block *blocks, size_t count) {
    Text obj = {0};
    for (const Block *block = blocks; block < blocks + count; block++) {
        text_format(&obj, "o %s\n", block->name);
        for (int i = 0; i < 8; i++)
            text_format(&obj, "v %.9g %.9g %.9g\n", (i & 1 ? block->high : block->low).x,
                        (i & 2 ? block->high : block->low).y, (i & 4 ? block->high : block->low).z);
        text_add(&obj,
                 "f -8 -7 -5 -6\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -5 -1 -3\n");
    }
    command_write("pieces.obj", text_string(&obj));
    text_free(&obj);
}

#define SAVE(...) save_blocks((const Block[]){__VA_ARGS__}, COUNT_OF(((const Block[]){__VA_ARGS__})))
#define KIT                                                                                                    \
    "kits: [{file: pieces.obj, anchored: fixed, glue: {%s}, instances: [{name: k, rotation: [0, 35, 0]}]}]"

// `keys` has a %g for the strength that is tried.
static void expect_strength(const char *keys, double stress) {
    for (int rate = 24; rate <= 240; rate *= 10)
        for (int holds = 0; holds < 2; holds++) {
            TRIAL(trial, "rate: %d\nrecord: {events: true}\n" KIT, rate,
                  command_format(keys, stress * (holds ? 1.03 : 0.97)));
            trial_run(trial, 0.25);
            expect_near(trial, "breaks", trial_count_events(trial, EVENT_JOINT_BREAK, "k/bar+fixed"), !holds,
                        0);
        }
}

Test(joint_glue, pulled_pressed_and_sheared) {
    SAVE({"fixed", {-1, 0, -1}, {1, 1, 1}}, {"bar", {0, -2, 0}, {0.1, 0, 0.3}});
    expect_strength("tension: %g", 2000 * GRAVITY);
    SAVE({"fixed", {-1, -1, -1}, {1, 0, 1}}, {"bar", {0, 0, 0}, {0.1, 2, 0.3}});
    expect_strength("tension: 1e9, compression: %g", 2000 * GRAVITY);
    expect_strength("tension: %g", 200 * GRAVITY);
    SAVE({"fixed", {-1, -1, -1}, {0, 1, 1}}, {"bar", {0, 0, 0}, {0.5, 0.1, 0.3}});
    expect_strength("tension: 1e9, shear: %g", 500 * GRAVITY);
}

// M / W = (rho g b h L^2 / 2) / (b h^2 / 6).
Test(joint_glue, bent) {
    SAVE({"fixed", {-1, -1, -1}, {0, 1, 1}}, {"bar", {0, 0, 0}, {1, 0.1, 0.3}});
    expect_strength("tension: %g", 3000 * GRAVITY / 0.1);
}

// A bar of 1 m along Z is held by a square of 0.1 m at its end. At a corner r = (0.05, 0.05), the weight W
// gives W / A downwards, and the torque 0.45 W gives T r / J across r, with J = a^4 / 6.
Test(joint_glue, twisted) {
    SAVE({"fixed", {-1, -1, -1}, {0, 1, 0.1}}, {"bar", {0, 0, 0}, {0.1, 0.1, 1}});
    double weight = 10 * GRAVITY, twist = 0.45 * weight * 0.05 / (1e-4 / 6);
    expect_strength("tension: 1e9, shear: %g", hypot(weight / 0.01 + twist, twist));
}

// The sliver has a hundredth of the area, and so must bear no more of the weight.
Test(joint_glue, bonds_share_a_load_by_their_size) {
    SAVE({"fixed", {-0.5, 0, 0}, {0.5, 1, 1}}, {"fixed_left", {-0.51, 0, 0}, {-0.5, 1, 1}},
         {"fixed_right", {0.5, 0, 0}, {0.51, 1, 1}}, {"bar", {-0.51, -1, 0}, {0.51, 0, 1}});
    TRIAL(trial, "kits: [{file: pieces.obj, anchored: 'fixed*', glue: 1.2e4, instances: [{name: k}]}]");
    trial_run(trial, 0.2);
    expect_near(trial, "the sliver's stress", trial_joint(trial, "k/bar+fixed_left").force / 0.01,
                1000 * GRAVITY, 3000);
    expect_that(trial, "it holds", !trial_joint(trial, "k/bar+fixed_left").broken);
}

enum { COURSES = 6, BRICKS = 7 };

// Bricks of 0.3 by 0.2 by 0.2 m that fit exactly, in a running bond on a footing.
static void save_wall(void) {
    Block blocks[1 + COURSES * BRICKS] = {{"fixed", {-1, -1, -0.5}, {3, 0, 0.5}}};
    for (int row = 0; row < COURSES; row++)
        for (int i = 0; i < BRICKS; i++) {
            DVec3 low = {0.3 * i + 0.15 * (row % 2), 0.2 * row, 0};
            blocks[1 + row * BRICKS + i] =
                (Block){command_format("b%d_%d", row, i), low, dvec3_add(low, (DVec3){0.3, 0.2, 0.2})};
        }
    save_blocks(blocks, COUNT_OF(blocks));
}

#define WALL                                                                                                   \
    "rate: %d\nrecord: {events: true}\nkits: [{file: pieces.obj, anchored: fixed, glue: 4e5, instances: "      \
    "[{name: k}]}]\ndynamic: [{name: ball, sphere: {radius: 0.17}, mass: %g, position: [1.02, 0.63, 0.6], "    \
    "velocity: [1, 0, %g]}]"

// The ball strikes some bricks off their centres, so that they turn in their places, and only grazes others.
Test(joint_glue, a_ball_makes_a_hole_in_a_free_wall_and_the_rest_stays_glued_at_any_rate) {
    static const int RATES[] = {24, 60, 240};
    save_wall();
    int counts[COUNT_OF(RATES)] = {0};
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        TRIAL(trial, WALL, RATES[r], 150.0, -20.0);
        trial_run(trial, 0.25);
        expect_above(trial, "the ball's travel", trial_travel(trial, "ball"), 2.5);
        for (int row = 0; row < COURSES; row++)
            for (int i = 0; i < BRICKS; i++) {
                double travel = trial_travel(trial, command_format("k/b%d_%d", row, i));
                counts[r] += travel > 0.05;
                if (row == 0 || i == 0 || i == BRICKS - 1) expect_below(trial, "a far brick's", travel, 0.002);
            }
        for (int i = 0; i < BRICKS; i++)
            expect_that(trial, "the foot holds",
                        !trial_joint(trial, command_format("k/b0_%d+fixed", i)).broken);
        expect_above(trial, "bricks knocked out", counts[r], 2);
        expect_near(trial, "and against the first rate", counts[r], counts[0], 1);
    }
}

Test(joint_glue, a_fast_blow_that_the_glue_can_bear_breaks_nothing) {
    save_wall();
    TRIAL(trial, WALL, 60, 1.0, -20.0);
    trial_run(trial, 0.1);
    expect_that(trial, "the struck brick holds", !trial_joint(trial, "k/b3_2+b3_3").broken);
    expect_below(trial, "its travel", trial_travel(trial, "k/b3_2"), 0.001);
}

// Pieces that the ground stops are not knocked away, and crush nothing.
Test(joint_glue, a_column_that_is_dropped_does_not_sink_into_itself) {
    SAVE({"a", {0, 0, 0}, {1, 0.2, 1}}, {"b", {0, 0.2, 0}, {1, 0.4, 1}}, {"c", {0, 0.4, 0}, {1, 0.6, 1}});
    TRIAL(trial, "static: [{plane: {}}]\nkits: [{file: pieces.obj, glue: 1e3, instances: [{name: k, "
                 "position: [0, 1, 0]}]}]");
    trial_run(trial, 0.8);
    expect_that(trial, "it breaks", trial_joint(trial, "k/a+b").broken);
    expect_near(trial, "the top's fall", trial_travel(trial, "k/c"), 1, 0.03);
}

Test(joint_glue, only_faces_that_touch_are_bonded) {
    SAVE({"fixed", {0, 0, 0}, {1, 1, 1}}, {"near", {1.01, 0, 0}, {2, 1, 1}},
         {"on/edge", {-1, 1, 0}, {0, 2, 1}});
    for (int wide = 0; wide < 2; wide++) {
        Scenario scenario =
            test_load(command_format("steps: 1\n" KIT, wide ? "tension: 1" : "tension: 1, gap: 0.005"));
        cr_expect_eq(scenario.scene.joints.count, (size_t)wide);
        test_body_index(&scenario.scene, "k/on_edge");
        assert_has(test_diagnostics(&scenario),
                   wide ? "1 of the pieces, such as 'on_edge', get no glue" : "2 of the pieces");
        scenario_free(&scenario);
    }
}

Test(joint_glue, a_flat_object_is_left_out_with_a_warning) {
    SAVE({"fixed", {0, 0, 0}, {1, 1, 1}}, {"bar", {1, 0, 0}, {2, 1, 1}}, {"floor", {-5, 0, -5}, {5, 0, 5}});
    Scenario scenario = test_load(command_format("steps: 1\n" KIT, "tension: 1"));
    cr_expect(scenario.scene.bodies.count == 2 && scenario.scene.joints.count == 1);
    assert_has(test_diagnostics(&scenario), "1 of the objects, such as 'floor', are flat");
    scenario_free(&scenario);
}
