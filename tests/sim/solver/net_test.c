// Nets of joints that are too dense for the direct solver, and what else could run away with the substeps.
#include "tests/support/trial.h"

enum { SIDE = 12 };
static const double GAP = 0.2;

// Knots of 1 kg in the plane y = 0. A distance joint runs between their centres, and any other lies between
// them.
static Text net(const char *type, bool rim) {
    Text text = {0};
    text_format(
        &text,
        "- {name: k, sphere: {radius: 0.07}, mass: 1, repeat: {count: [%d, 1, %d], spacing: %g}}\njoints:\n",
        SIDE, SIDE, GAP);
    double share = type[0] == 'd' ? 0 : 0.5;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, z = i / SIDE;
        if (x + 1 < SIDE)
            text_format(&text, "- {bodies: [k_%d, k_%d], anchor: [%g, 0, %g], %s}\n", i, i + 1,
                        GAP * (x + share), GAP * z, type);
        if (z + 1 < SIDE)
            text_format(&text, "- {bodies: [k_%d, k_%d], anchor: [%g, 0, %g], %s}\n", i, i + SIDE, GAP * x,
                        GAP * (z + share), type);
        if (z == 0 || (rim && (x == 0 || x + 1 == SIDE || z + 1 == SIDE)))
            text_format(&text, "- {name: tie%d, bodies: [world, k_%d], spherical: {}}\n", i, i);
    }
    return text;
}

// Flat and rigid, it would have no end to its tension.
Test(solver_net, a_flat_net_of_each_joint_catches_a_ball_and_gains_nothing) {
    const char *types[] = {"spherical: {}", "distance: {}", "distance: {min: 0}", "fixed: {}"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Text text = net(types[i], true);
        TRIAL(t, "dynamic:\n- {name: ball, sphere: {radius: 0.25}, mass: 20, position: [1.1, 0.6, 1.12]}\n%s",
              text_string(&text));
        text_free(&text);
        double start = trial_energy(t), most = start, removed = 0, unmet = 0, substeps = 0;
        while (trial_step(t, 0.8)) {
            SolverReport report = world_report(t->world)->solver;
            most = fmax(most, trial_energy(t));
            removed += (double)report.energy_removed.value;
            unmet = fmax(unmet, (double)report.unmet.value);
            substeps += (double)report.substeps.value;
        }
        expect_below(t, "gain, as a share of the ball's energy", (most - start) / (20 * GRAVITY * 0.6), 0.02);
        expect_near(t, "energy removed", removed, 0, 0);
        expect_near(t, "gap that stays", unmet, 0, 0);
        expect_above(t, "height of the ball", trial_position(t, "ball").y, 0.1);
        expect_below(t, "substeps a second", substeps / 0.8, 8000);
    }
}

// The joints that bear are in the tree, whatever the order of their names.
Test(solver_net, a_hanging_net_does_not_stretch) {
    Text text = net("spherical: {}", false);
    TRIAL(t, SLEEPLESS "gravity: [0, 0, %g]\ndynamic:\n%s", GRAVITY, text_string(&text));
    text_free(&text);
    trial_run(t, 0.3);
    expect_near(t, "travel of the last knot", trial_travel(t, "k_143"), 0, 1e-5);
    expect_near(t, "force on a tie", (double)trial_joint(t, "tie5").force, SIDE * GRAVITY, 0.1);
}

// Each block would push the limb out into the next.
Test(solver_net, a_limb_that_is_trapped_between_blocks_takes_few_substeps) {
    TRIAL(
        t,
        "static: [{box: {size: [0.3, 1, 2]}, repeat: {count: [6, 1, 1], spacing: 0.3}}]\ndynamic:\n"
        "- {name: limb, capsule: {radius: 0.05, length: 0.3}, position: [0.45, 0.25, 0], rotation: [0, 0, "
        "40]}\n"
        "- {name: arm, capsule: {radius: 0.05, length: 0.4}, position: [0.32, 0.65, 0]}\n"
        "- {name: trunk, sphere: {radius: 0.25}, position: [0.5, 1.1, 0.1]}\njoints:\n"
        "- {bodies: [limb, arm], anchor: [0.32, 0.4, 0], revolute: {axis: [0, 0, 1], limit: {lower: -20, "
        "upper: 20}}}\n"
        "- {bodies: [arm, trunk], anchor: [0.32, 0.9, 0], spherical: {axis: [0, 1, 0], swing: 30, twist: 20}}");
    double substeps = 0;
    while (trial_step(t, 3)) substeps += (double)world_report(t->world)->solver.substeps.value;
    expect_below(t, "substeps a second", substeps / 3, 8000);
    expect_below(t, "speed of the trunk", trial_speed(t, "trunk"), 3);
}
