// Two light fingers that squeeze a box by a force, and lift it by friction alone.
#include "sim/base/hash.h"
#include "tests/support/trial.h"

enum { GRIPS = 24 };

static double between_powers(uint64_t *state, double low, double high) {
    return low * math_power(high / low, random_between(state, 0, 1));
}

// The hand speeds up at a tenth of gravity, so the friction that Coulomb's law allows is always enough.
static Trial *start_grip(uint64_t seed, bool geared) {
    double size = between_powers(&seed, 0.01, 0.3), mass = between_powers(&seed, 0.01, 100);
    double finger = between_powers(&seed, 0.01, 0.3), margin = between_powers(&seed, 1.5, 300);
    double squeeze = margin * mass * GRAVITY, off = geared ? random_between(&seed, -0.04, 0.04) * size : 0;
    return trial_start(
        GROUND
        "dynamic:\n"
        "- {name: box, box: {size: [%1$g, %1$g, %1$g]}, mass: %2$g, position: [%3$g, %4$g, 0]}\n"
        "- {name: palm, sphere: {radius: %4$g}, mass: 1, position: [0, %5$g, 0]}\n"
        "- {name: left, box: &pad {size: [%6$g, %1$g, %7$g]}, mass: %8$g, position: [-%9$g, %9$g, 0]}\n"
        "- {name: right, box: *pad, mass: %8$g, position: [%9$g, %9$g, 0]}\n"
        "joints:\n"
        "- {name: lift, bodies: [world, palm], prismatic: {axis: [0, 1, 0], drive: {velocity: 0}}}\n"
        "- {name: a, bodies: [palm, left], prismatic: {axis: [1, 0, 0], limit: {lower: 0, upper: %4$g},\n"
        "   drive: {velocity: %1$g, max_force: %10$g}}}\n"
        "- {name: b, bodies: [palm, right], prismatic: {axis: [-1, 0, 0], limit: {lower: 0, upper: %4$g},\n"
        "   drive: {velocity: %1$g, max_force: %10$g}}}\n%11$s"
        "timeline: [{at: 0.5, target: lift, drive: {velocity: %1$g, max_force: %12$g}}]",
        size, mass, off, size / 2, 3 * size, size / 4, 1.2 * size, finger, 0.75 * size, squeeze,
        geared ? "- {gear: {joints: [a, b], ratio: 1}}\n" : "", 1.1 * GRAVITY * (mass + 2 * finger + 1));
}

Test(solver_grip, a_box_that_friction_can_hold_neither_slips_nor_turns) {
    for (uint64_t seed = 1; seed <= GRIPS; seed++) {
        Trial *t __attribute__((cleanup(trial_end))) = start_grip(seed, seed % 2);
        double size = 2 * trial_position(t, "box").y;
        trial_run(t, 2);
        double lifted = trial_travel(t, "palm");
        expect_above(t, "lift, in sizes", lifted / size, 1);
        expect_near(t, "slip, in sizes", (trial_position(t, "box").y - lifted) / size, 0.5, DEFAULT_TOLERANCE);
        expect_below(t, "turn of the box", trial_angle(t, "box"), DEFAULT_TOLERANCE);
        if (seed % 2)
            expect_near(t, "offset of the geared fingers, in sizes",
                        (trial_position(t, "left").x + trial_position(t, "right").x) / size, 0,
                        DEFAULT_TOLERANCE);
    }
}
