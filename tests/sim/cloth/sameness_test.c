// What must not change a cloth's result: threads, instruction sets, checkpoints, bystanders and distance.
#include "tests/sim/cloth/fixtures.h"

COMMAND_SUITE(cloth_sameness);

// A grid and a mesh of several tiles each, with seams that rods and folds cross.
static void write_wide_scenario(void) {
    mesh_write("sheet.obj", (MeshPlan){56, 56, mesh_square, .triangles = true});
    command_write(
        "wide.yaml",
        "steps: 6\nwind: {velocity: [1, 0, 2]}\ncloth_collision: {distance: 0.02}\n"
        "static: [{capsule: {radius: 0.005, length: 3}, rotation: [90, 20, 0], position: [0, -0.05, 0]}]\n"
        "x-both: &both {" LEVEL "velocity: [0, -2, 0], self_collision: {distance: 0.015}}\ncloth:\n"
        "- {<<: *both, model: links, grid: {size: [1, 1], cells: [56, 56]}, pins: [{vertices: [0, 56]}]}\n"
        "- {<<: *both, model: links, mesh: {file: sheet.obj}, position: [0, 0.03, 0]}\n");
}

static const char *hash_of(const char *scenario, const char *flags) {
    return command_member(command_run(0, "topple run %s --no-output --json %s", scenario, flags).out, "hash");
}

Test(cloth_sameness, threads_give_the_same_bits) {
    write_wide_scenario();
    const char *settings[] = {"", "--set cloth_collision.distance=0"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        cr_expect_str_eq(hash_of("wide.yaml --threads 1", settings[i]),
                         hash_of("wide.yaml --threads 3", settings[i]));
}

Test(cloth_sameness, the_portable_path_gives_the_same_bits) {
    const char *scenarios[] = {"\"$ROOT\"/scenarios/regression/cloth_garment.yaml --threads 1",
                               "\"$ROOT\"/scenarios/regression/fabric_garment.yaml --threads 1"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        cr_expect_str_eq(hash_of(scenarios[i], ""), hash_of(scenarios[i], "--isa portable"));
}

typedef struct Tape {
    Text bytes;
    size_t read;
} Tape;

static bool write_tape(void *context, void *bytes, size_t size) {
    text_add_bytes(&((Tape *)context)->bytes, bytes, size);
    return true;
}

static bool read_tape(void *context, void *bytes, size_t size) {
    Tape *tape = context;
    if (size > tape->bytes.count - tape->read) return false;
    memcpy(bytes, tape->bytes.items + tape->read, size);
    tape->read += size;
    return true;
}

// Takes the world, and gives a new one in its state.
static World *reborn(World *world, const Scene *scene) {
    Tape tape = {0};
    Error error = {0};
    World *next = world_create(scene, isa_fastest(), NULL, &error);
    cr_assert(next && world_snapshot(world, &(Snapshot){false, write_tape, &tape}) &&
              world_snapshot(next, &(Snapshot){true, read_tape, &tape}));
    text_free(&tape.bytes);
    world_destroy(world);
    return next;
}

Test(cloth_sameness, a_world_restored_at_every_step_goes_on_with_the_same_bits) {
    const char *names[] = {"cloth_garment",  "cloth_layers", "cloth_obstacles", "fabric_garment",
                           "fabric_contact", "fabric_stack", "fabric_flail"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Scenario scenario =
            test_load_file(command_format("%s/scenarios/regression/%s.yaml", getenv("ROOT"), names[i]));
        Error error = {0};
        World *plain = world_create(&scenario.scene, isa_fastest(), NULL, &error);
        World *restored = world_create(&scenario.scene, isa_fastest(), NULL, &error);
        for (uint32_t step = 0; step < scenario.scene.steps; step++) {
            restored = reborn(restored, &scenario.scene);
            cr_assert(world_step(plain, &error) && world_step(restored, &error));
            cr_assert_eq(world_report(plain)->hash, world_report(restored)->hash, "%s, step %u", names[i],
                         step);
        }
        world_destroy(plain);
        world_destroy(restored);
        scenario_free(&scenario);
    }
}

#define DRAPE "{name: a, model: %s, grid: {size: [1, 1], cells: [12, 12]}, " LEVEL "pins: [{edge: top}], "

static const char *const MODELS[] = {"links", "fabric"};

Test(cloth_sameness, bystanders_change_nothing) {
    const char *yaml =
        "cloth_collision: {distance: 0.05}\n"
        "static: [{sphere: {radius: 0.3}, position: [0, -0.5, 0]}, %s]\ndynamic: [%s]\ncloth: [" DRAPE "}, %s]";
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        TRIAL(alone, yaml, "", "", MODELS[i], "");
        TRIAL(watched, yaml, "{heightfield: {heights: [[0, 0], [0, 0]], size: [1, 1]}, position: [9, 0, 0]}",
              "{sphere: {radius: 0.2}, position: [0.75, 2, 0], velocity: [0, -20, 0]}", MODELS[i],
              command_format(SHEET "model: %s, position: [5, 0, 0], density: 0.01}", MODELS[i]));
        trial_run(alone, 1);
        trial_run(watched, 1);
        expect_vector(watched, "centre", cloth_summary(watched).center, cloth_summary(alone).center, 0);
    }
}

// They pass within 2 cm of a curtain, while it swings and when it has fallen asleep.
Test(cloth_sameness, bodies_that_only_come_near_change_no_bit_of_a_fabric) {
    const char *yaml = "%scloth: [" SHEET "damping: 0.7, velocity: [0, 0, -0.3], pins: [{edge: top}]}]";
    TRIAL(alone, yaml, "");
    TRIAL(watched, yaml,
          "static: [{box: {size: [0.1, 0.1, 0.1]}, position: [0.4, 0, 0.07]}]\n"
          "kinematic: [{box: {size: [0.2, 0.02, 0.02]}, position: [-0.3, 0, 0.03], angular_velocity: [0, 0, "
          "700]}]\n"
          "dynamic: [{sphere: {radius: 0.03}, position: [0, 0.6, 0.05]}, {sphere: {radius: 0.03}, position: "
          "[0, 110, 0.05]}]\n");
    while (trial_step(alone, 5) && trial_step(watched, 5))
        expect_vector(watched, "hem", cloth_vertex(watched, HEM_MIDDLE), cloth_vertex(alone, HEM_MIDDLE), 0);
    expect_near(alone, "substeps", world_report(alone->world)->solver.substeps.value, 0, 0);
}

Test(cloth_sameness, a_hundred_kilometres_out_is_like_the_origin) {
    const char *yaml =
        "static: [{sphere: {radius: 0.3}, position: [%g, -0.5, 0]}, {plane: {}, position: [0, -0.8, 0]}]\n"
        "cloth: [" DRAPE "position: [%g, 0, 0]}]";
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        TRIAL(near, yaml, 0.0, MODELS[i], 0.0);
        TRIAL(far, yaml, 1e5, MODELS[i], 1e5);
        trial_run(near, 1);
        trial_run(far, 1);
        expect_vector(far, "corner", dvec3_sub(cloth_vertex(far, 168), (DVec3){1e5, 0, 0}),
                      cloth_vertex(near, 168), 1e-6);
    }
}

Test(cloth_sameness, a_fabric_that_flies_far_keeps_its_shape) {
    TRIAL(trial, WEIGHTLESS "cloth: [" SHEET "velocity: [3000, 0, 0]}]");
    trial_run(trial, 1);
    expect_near(trial, "travel", cloth_summary(trial).center.x, 3000, 0.01);
    expect_near(trial, "width", distance_between(cloth_vertex(trial, 0), cloth_vertex(trial, 10)), 1, 1e-4);
}

// It is tall enough for one thread to take its tiles in bands, which seven threads do not.
Test(cloth_sameness, bands_of_tiles_give_the_same_bits) {
    command_write("tall.yaml", "steps: 4\nstatic: [{capsule: {radius: 0.01, length: 9}, rotation: [90, 3, 0], "
                               "position: [0, -0.05, 0]}]\n"
                               "cloth: [{model: links, grid: {size: [1, 4], cells: [95, 290]}, " LEVEL
                               "velocity: [0, -2, 0], pins: [{edge: top}]}]");
    cr_expect_str_eq(hash_of("tall.yaml", "--threads 1"), hash_of("tall.yaml", "--threads 7"));
}
