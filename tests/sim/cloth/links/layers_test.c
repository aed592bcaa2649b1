// Self-collision and collision between cloths, against a search of all pairs.
#include "tests/sim/cloth/fixtures.h"

// Within one cloth, vertices fewer than `apart` places from each other are left out.
static double nearest_pair(Trial *trial, uint32_t first, uint32_t second, uint32_t apart) {
    ClothState a = cloth_state(trial, first), b = cloth_state(trial, second);
    double nearest = INFINITY;
    for (uint32_t i = 0; i < a.vertex_count; i++)
        for (uint32_t k = first == second ? i + apart : 0; k < b.vertex_count; k++)
            nearest = fmin(nearest, distance_between(cloth_point(a, i), cloth_point(b, k)));
    return nearest;
}

Test(cloth_layers, the_folds_of_a_heap_keep_their_distance) {
    const char *yaml = GROUND "cloth: [{model: links, grid: {size: [0.3, 1.5], cells: [10, 50]}, position: [0, "
                              "0.8, 0], rotation: [-3, 0, 0], %s}]";
    TRIAL(kept, yaml, "self_collision: {distance: 0.025}");
    trial_run(kept, 3);
    expect_near(kept, "nearest pair", nearest_pair(kept, 0, 0, 33), 0.025, 0.005);
    TRIAL(free, yaml, "");
    trial_run(free, 3);
    expect_below(free, "nearest pair", nearest_pair(free, 0, 0, 33), 0.01);
}

Test(cloth_layers, a_distance_beyond_the_spacing_leaves_the_rest_shape_alone) {
    TRIAL(trial, WEIGHTLESS "cloth: [" LINK_SHEET "self_collision: {distance: 0.25}}]");
    trial_run(trial, 0.2);
    expect_vector(trial, "corner", cloth_vertex(trial, 0), (DVec3){-0.5, 0.5, 0}, 1e-4);
}

Test(cloth_layers, a_thrown_cloth_rests_on_one_of_another_frequency) {
    TRIAL(trial, "cloth_collision: {distance: 0.05}\ncloth:\n"
                 "- {name: net, model: links, grid: {size: [1, 1], cells: [24, 24]}, " LEVEL RIM
                 "solver_frequency: 240}\n"
                 "- {name: rag, model: links, grid: {size: [0.4, 0.4], cells: [10, 10]}, " LEVEL
                 "position: [0, 0.2, 0], velocity: [0, -3, 0], solver_frequency: 420}");
    trial_run(trial, 1.5);
    expect_near(trial, "nearest pair", nearest_pair(trial, 0, 1, 0), 0.05, 0.003);
    expect_above(trial, "the rag", world_cloth(trial->world, 1).lowest, cloth_summary(trial).lowest);
}

Test(cloth_layers, cloths_that_meet_keep_their_momentum) {
    TRIAL(trial, WEIGHTLESS
          "cloth_collision: {distance: 0.12}\ncloth:\n"
          "- " LINK_SHEET "damping: 0, density: 0.1, velocity: [0, 0, 2]}\n"
          "- {name: target, model: links, grid: {size: [1, 1], cells: [10, 10]}, position: [0.2, 0, 0.3], "
          "damping: 0, density: 0.3}");
    trial_run(trial, 0.5);
    double struck = world_cloth(trial->world, 1).velocity.z;
    expect_above(trial, "speed of the target", struck, 0.3);
    expect_near(trial, "momentum", 0.1 * cloth_summary(trial).velocity.z + 0.3 * struck, 0.2, 1e-4);
}
