// The keys that set the rigid step's accuracy, and those whose defaults depend on the scene.
#include "sim/math/functions.h"
#include "tests/formats/scenario/loading.h"

static Scenario scenario;
static const Scene *const scene = &scenario.scene;

static void leave(void) {
    scenario_free(&scenario);
    command_leave();
}

TestSuite(scenario_accuracy, .init = command_enter, .fini = leave);

static void load(const char *yaml) {
    scenario_free(&scenario);
    scenario = test_load(command_format("steps: 1\n%s", yaml));
}

static const SceneBody *body(const char *name) { return &scene->bodies.items[test_body_index(scene, name)]; }

#define BODIES                                                                                                 \
    "static: [{name: post, sphere: {radius: 1}}]\n"                                                            \
    "dynamic: [{name: a, sphere: {radius: 1}, position: [3, 0, 0]},\n"                                         \
    "          {name: b, sphere: {radius: 1}, position: [6, 0, 0], ccd: false, sleep_threshold: 0.5}]\n"

static const SceneJoint *joint_of(const char *keys) {
    load(command_format(BODIES "joints: [{%s}]", keys));
    return scene->joints.items;
}

// Of a path's second key.
static Vec3 turn_between(const char *first, const char *second) {
    load(command_format(
        "kinematic: [{name: a, sphere: {radius: 1}, path: {keys: [{time: 0, %s}, {time: 1, %s}]}}]", first,
        second));
    return body("a")->path.keys[1].turn;
}

Test(scenario_accuracy, the_solver_and_bodies) {
    load(BODIES);
    cr_expect(scene->solver.tolerance == 0.02F && scene->solver.position_iterations == 0);
    cr_expect_lt(scene->solver.bounce_threshold, 0, "it is to come from the tolerance");
    cr_expect(body("a")->ccd && body("a")->sleep_threshold == DEFAULT_SLEEP_THRESHOLD);
    cr_expect(!body("b")->ccd && body("b")->sleep_threshold == 0.5F);
    load("solver: {tolerance: 1e-4, bounce_threshold: 0, position_iterations: 4}");
    cr_expect(scene->solver.tolerance == 1e-4F && scene->solver.bounce_threshold == 0);
    cr_expect_eq(scene->solver.position_iterations, 4);
}

Test(scenario_accuracy, which_joined_bodies_collide) {
    static const struct {
        const char *keys;
        bool always, if_apart;
    } cases[] = {
        {"bodies: [a, b], fixed: {}", false, false},
        {"bodies: [a, b], fixed: {}, collide: true", true, false},
        {"bodies: [a, b], distance: {}", true, false},
        {"bodies: [a, b], distance: {}, collide: false", false, false},
        {"bodies: [world, a], spherical: {}", false, false},
        {"bodies: [post, a], spherical: {}", false, true},
        {"bodies: [a, post], spherical: {}", false, true},
        {"bodies: [post, a], spherical: {}, collide: false", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const SceneJoint *joint = joint_of(cases[i].keys);
        cr_expect(joint->collide == cases[i].always && joint->collides_if_apart == cases[i].if_apart, "%s",
                  cases[i].keys);
    }
}

Test(scenario_accuracy, a_break_takes_its_duration_at_any_rate) {
    load("rate: 1000\n" BODIES "joints: [{bodies: [a, b], fixed: {}, break: {force: 5}}]");
    expect_near(scene->joints.items[0].break_duration, 1.0 / 60);
    cr_expect_eq(joint_of("bodies: [a, b], fixed: {}, break: {torque: 5, duration: 0.25}")->break_duration,
                 0.25F);
}

Test(scenario_accuracy, wrong_values_are_refused) {
    static const Saying sayings[] = {
        {"steps: 1\nsolver: {tolerance: 0}", "'tolerance'"},
        {"steps: 1\nsolver: {tolerance: 0.5}", "'tolerance'"},
        {"steps: 1\n" BODIES "joints: [{bodies: [a, b], fixed: {}, break: {duration: 1}}]", "'break' needs"},
        {"steps: 1\n" BODIES "joints: [{bodies: [a, b], fixed: {}, break: {force: 1, duration: 0}}]",
         "'duration'"},
    };
    loading_expect(sayings, COUNT_OF(sayings), ERROR_INPUT);
}

Test(scenario_accuracy, rotations_turn_as_written) {
    static const double degrees[][2] = {{0, 90},   {0, 180},  {0, 270},  {0, 360},
                                        {0, -360}, {350, 10}, {45, 1125}};
    for (size_t i = 0; i < COUNT_OF(degrees); i++) {
        Vec3 turn = turn_between(command_format("rotation: [0, %g, 0]", degrees[i][0]),
                                 command_format("rotation: [0, %g, 0]", degrees[i][1]));
        expect_vector(turn, 0, (degrees[i][1] - degrees[i][0]) * MATH_RADIANS_PER_DEGREE, 0);
    }
}

Test(scenario_accuracy, orientations_and_files_take_the_short_way) {
    Vec3 turn = turn_between("orientation: [0, 0, 0, 1]", "rotation: [0, 270, 0]");
    expect_vector(turn, 0, -MATH_PI / 2, 0);
    command_write("path.csv", "0,0,0,0,0,0,0\n1,0,0,0,0,270,0\n");
    load("kinematic: [{name: a, sphere: {radius: 1}, path: {file: path.csv}}]");
    expect_vector(body("a")->path.keys[1].turn, 0, -MATH_PI / 2, 0);
}

Test(scenario_accuracy, a_whole_turn_goes_with_its_instance) {
    load("kits: [{name: k, instances: [{name: i, rotation: [0, 0, 90]}], kinematic: [{name: a, sphere: "
         "{radius: 1},"
         " path: {keys: [{time: 0}, {time: 1, rotation: [0, 360, 0]}]}}]}]");
    expect_vector(body("i/a")->path.keys[1].turn, -2 * MATH_PI, 0, 0);
}
