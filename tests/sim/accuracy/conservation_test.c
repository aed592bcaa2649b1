// Momentum is kept, and so is energy where nothing takes it.
#include "tests/sim/accuracy/judge.h"

// Impulses are equal and opposite, so linear momentum is off only by the rounding of floats in many steps.
#define ROUNDING 1e-3

typedef struct Drift {
    double gained, lost; // shares of the energy given
} Drift;

static Drift follow_energy(Run *run, double until, double scale) {
    double start = run_sums(run).energy;
    Drift drift = {0};
    while (run_step(run, until)) {
        double change = (run_sums(run).energy - start) / scale;
        drift = (Drift){fmax(drift.gained, change), fmax(drift.lost, -change)};
    }
    return drift;
}

// For bodies that nothing outside acts on, and that meet within `reach` of the origin.
static void expect_conservation(Run *run, double until, double reach, bool lossless) {
    Sums start = run_sums(run);
    Drift drift = follow_energy(run, until, start.kinetic);
    Sums end = run_sums(run);
    double most = sqrt(2 * start.mass * start.kinetic);
    expect_below(run->trial, "change of momentum", distance_between(end.momentum, start.momentum) / most,
                 ROUNDING);
    expect_below(run->trial, "change of angular momentum",
                 distance_between(end.angular_momentum, start.angular_momentum) / (most * reach), TOLERANCE);
    expect_below(run->trial, "energy gained", drift.gained, TOLERANCE);
    if (lossless) expect_below(run->trial, "energy lost", drift.lost, TOLERANCE);
}

Test(accuracy_conservation, a_thrown_brick_follows_its_parabola_and_keeps_its_spin) {
    FOR_CASES(c, 16) {
        double speed = draw_log(&c, 0.1, 10), turning = draw_log(&c, 0.1, 10);
        DVec3 velocity = dvec3_scale(draw_direction(&c), speed);
        DVec3 spin = dvec3_scale(draw_direction(&c), turning);
        double width = draw(&c, 0.1, 1), depth = draw_log(&c, 0.02, 1);
        RUN(run, &c, "dynamic: [{name: b, box: {size: [1L, %gL, %gL]}, velocity: %s, angular_velocity: %s}]",
            width, depth, words_vector(velocity, 'V').text, words_vector(spin, 'W').text);
        run_until(&run, 10);
        double time = run_time(&run);
        DVec3 place = dvec3_add(dvec3_scale(velocity, time), (DVec3){0, -time * time / 2, 0});
        expect_vector(run.trial, "position", run_position(&run, "b"), place, TOLERANCE);

        DVec3 moments = {width * width + depth * depth, 1 + depth * depth, 1 + width * width};
        DVec3 before = {moments.x * spin.x, moments.y * spin.y, moments.z * spin.z};
        Quat turn = trial_turn(run.trial, "b");
        DVec3 own = quat_rotate_far(quat_inverse(turn), run_spin(&run, "b"));
        DVec3 after = {moments.x * own.x, moments.y * own.y, moments.z * own.z};
        expect_below(run.trial, "change of angular momentum",
                     distance_between(quat_rotate_far(turn, after), before) / dvec3_length(before), TOLERANCE);
        expect_near(run.trial, "share of the spin's energy", dvec3_dot(after, own) / dvec3_dot(before, spin), 1,
                    TOLERANCE);
    }
}

// Solids fly at the origin from the corners of a cube.
static void crash(Case *c, double restitution, double friction, int last_kind) {
    c->weightless = true;
    int count = draw_count(c, 2, 8);
    double ratio = draw_log(c, 1, 1000), speed = draw_log(c, 0.3, 10);
    Text bodies = {0};
    for (int i = 0; i < count; i++) {
        DVec3 corner = {i & 1 ? 1.1 : -1.1, i & 2 ? 1.1 : -1.1, i & 4 ? 1.1 : -1.1};
        DVec3 velocity = dvec3_scale(dvec3_sub(dvec3_scale(draw_direction(c), 0.3), corner), speed / 2);
        DVec3 spin = dvec3_scale(draw_direction(c), speed);
        int kind = draw_count(c, 0, last_kind);
        double mass = draw_log(c, 1, ratio);
        text_format(&bodies,
                    "{name: b%d, %s, %s, mass: %gM, position: %s, velocity: %s, angular_velocity: %s}, ", i,
                    words_solid(c, kind, 1).text, words_turn(c).text, mass, words_vector(corner, 'L').text,
                    words_vector(velocity, 'V').text, words_vector(spin, 'W').text);
    }
    RUN(run, c, "materials: [{name: default, restitution: %g, dynamic_friction: %g}], dynamic: [%s]",
        restitution, friction, text_string(&bodies));
    text_free(&bodies);
    expect_conservation(&run, 5 / speed, 1, restitution == 1 && friction == 0);
}

Test(accuracy_conservation, rough_solids_that_crash_keep_their_momentum) {
    FOR_CASES(c, 12) {
        double restitution = c.number % 3 ? draw(&c, 0, 1) : 0;
        crash(&c, restitution, draw(&c, 0, 1), SOLID_KINDS - 1);
    }
}

Test(accuracy_conservation, elastic_balls_that_crash_keep_their_energy) {
    FOR_CASES(c, 12) crash(&c, 1, 0, SOLID_SPHERE);
}

Test(accuracy_conservation, elastic_solids_that_crash_keep_their_energy) {
    FOR_CASES(c, 12) crash(&c, 1, 0, SOLID_KINDS - 1);
}

// Links of length 1 along X from the origin, which pass through each other. The last may be heavy.
static Text chain(Case *c, int count, double last_mass, bool hung) {
    Text text = {0};
    text_format(&text, "self_collision: false, dynamic: [");
    for (int i = 0; i < count; i++)
        text_format(&text, "{name: b%d, box: {size: [1L, 0.2L, 0.3L]}, position: [%gL, 0, 0], mass: %gM}, ", i,
                    i + 0.5, i == count - 1 ? last_mass : 1);
    text_format(&text, "], joints: [%s",
                hung ? "{bodies: [world, b0], anchor: [0, 0, 0], spherical: {}}, " : "");
    for (int i = 1; i < count; i++)
        text_format(&text, "{bodies: [b%d, b%d], anchor: [%dL, 0, 0], %s}, ", i - 1, i, i,
                    draw_count(c, 0, 1) ? "spherical: {}" : "revolute: {axis: [0, 0, 1]}");
    text_format(&text, "]");
    return text;
}

Test(accuracy_conservation, a_swinging_chain_keeps_its_energy_and_its_joints) {
    FOR_CASES(c, 8) {
        int count = draw_count(&c, 1, 12);
        double last_mass = draw_log(&c, 1, 1000);
        Text text = chain(&c, count, last_mass, true);
        RUN(run, &c, "%s", text_string(&text));
        text_free(&text);
        // The energy of hanging straight down, after about one swing.
        double fall = (count - 1) * (count - 1) / 2.0 + last_mass * (count - 0.5);
        Drift drift = follow_energy(&run, 4 * sqrt(count), fall);
        expect_below(run.trial, "energy gained", drift.gained, TOLERANCE);
        expect_below(run.trial, "energy lost", drift.lost, TOLERANCE);
        expect_below(run.trial, "widest gap", run.overlap, TOLERANCE);
    }
}

static double whole_energy(const Run *run) {
    const Totals *totals = &world_frame(run->trial->world)->totals;
    return totals->kinetic + totals->elastic;
}

// Bricks with joints beside them snap straight again and again, and each time have an error that could add up.
Test(accuracy_conservation, a_thrashing_linkage_keeps_its_energy_for_long) {
    static const char *const joints[] = {
        "spherical: {}", "distance: {}", "revolute: {limit: {lower: -60, upper: 40, restitution: 1}}",
        "d6: {y: {drive: {stiffness: 30K}}, twist: {free: true}, swing_y: {free: true}}"};
    FOR_CASES(c, 12) {
        c.weightless = true;
        int count = draw_count(&c, 2, 5);
        double speed = draw_log(&c, 1, 10);
        Text text = {0};
        text_format(&text, "self_collision: false, dynamic: [");
        for (int i = 0; i < count; i++) {
            double width = draw(&c, 0.15, 1), depth = draw(&c, 0.15, 1);
            Words turn = words_turn(&c), velocity = words_vector(dvec3_scale(draw_direction(&c), speed), 'V');
            text_format(&text,
                        "{name: b%d, box: {size: [1L, %gL, %gL]}, %s, position: [%dL, 0, 0], velocity: %s}, ",
                        i, width, depth, turn.text, i, velocity.text);
        }
        text_format(&text, "], joints: [");
        for (int i = 1; i < count; i++) {
            DVec3 anchor = dvec3_add((DVec3){i - 0.5, 0, 0}, dvec3_scale(draw_direction(&c), 0.5));
            text_format(&text, "{bodies: [b%d, b%d], anchor: %s, %s}, ", i - 1, i,
                        words_vector(anchor, 'L').text, joints[draw_count(&c, 0, (int)COUNT_OF(joints) - 1)]);
        }
        RUN(run, &c, "%s]", text_string(&text));
        text_free(&text);
        // The joints first stop what moves against them.
        run_step(&run, INFINITY);
        double start = whole_energy(&run), until = run_time(&run) + 300 / speed, worst = 0;
        while (run_step(&run, until)) worst = fmax(worst, fabs(whole_energy(&run) / start - 1));
        expect_below(run.trial, "change of energy", worst, TOLERANCE);
    }
}

Test(accuracy_conservation, a_lock_takes_only_the_angular_momentum_about_its_own_axis) {
    FOR_CASES(c, 8) {
        c.weightless = true;
        c.frame = QUAT_IDENTITY;
        double width = draw(&c, 0.3, 0.7), depth = draw(&c, 0.05, 0.3), turning = draw_log(&c, 0.3, 10);
        Words turn = words_turn(&c);
        RUN(run, &c,
            "dynamic: [{name: b, box: {size: [1L, %gL, %gL]}, %s, lock: [angular_y], angular_velocity: [%gW, "
            "0, 0]}]",
            width, depth, turn.text, turning);
        Sums start = run_sums(&run);
        run_until(&run, 30 / turning);
        Sums end = run_sums(&run);
        DVec3 change = dvec3_sub(end.angular_momentum, start.angular_momentum);
        expect_below(run.trial, "change of angular momentum",
                     hypot(change.x, change.z) / dvec3_length(start.angular_momentum), TOLERANCE);
        expect_near(run.trial, "share of the energy", end.kinetic / start.kinetic, 1, TOLERANCE);
        expect_near(run.trial, "spin about the locked axis", run_spin(&run, "b").y, 0, 0);
    }
}

Test(accuracy_conservation, a_whirling_bolas_keeps_its_momentum_and_energy) {
    FOR_CASES(c, 12) {
        c.weightless = true;
        double spin = draw_log(&c, 0.3, 10), mass = draw_log(&c, 1, 1000), twist = draw(&c, -2, 2) * spin;
        static const char *const joints[] = {"spherical: {}", "revolute: {axis: [1, 0, 0]}",
                                             "distance: {end: [1.5L, 0, 0]}"};
        // The first body is still, and the second turns about their anchor.
        RUN(run, &c,
            "self_collision: false, dynamic: [{name: a, box: {size: [1L, 0.6L, 0.4L]}, position: [-0.5L, 0, "
            "0], "
            "mass: %gM}, {name: b, box: {size: [0.5L, 1L, 0.3L]}, position: [2L, 0, 0], mass: 1M, "
            "velocity: [0, %gV, 0], angular_velocity: [%gW, 0, %gW]}], "
            "joints: [{bodies: [a, b], anchor: [0, 0, 0], %s}]",
            mass, c.number % 3 == 1 ? 0 : 2 * spin, twist, c.number % 3 == 1 ? 0 : spin, joints[c.number % 3]);
        expect_conservation(&run, 12 / spin, 1, true);
    }
}

Test(accuracy_conservation, an_undamped_spring_keeps_its_energy_and_its_beat) {
    FOR_CASES(c, 16) {
        c.weightless = true;
        double mass = draw_log(&c, 1, 1000), frequency = draw_log(&c, 0.3, 10);
        double reduced = mass / (1 + mass), reach = draw_log(&c, 0.01, 1), speed = reach * frequency;
        RUN(run, &c,
            "dynamic: [{name: a, sphere: {radius: 0.5L}, mass: %.9gM}, "
            "{name: b, sphere: {radius: 0.5L}, mass: 1M, position: [3L, 0, 0], velocity: [%.9gV, 0, 0]}], "
            "joints: [{bodies: [a, b], anchor: [0, 0, 0], %s stiffness: %.9gK%s}]",
            mass, speed, c.number % 2 ? "distance: {" : "prismatic: {drive: {", reduced * frequency * frequency,
            c.number % 2 ? "}" : "}}");
        run_until(&run, 20 / frequency);
        double stretch = (run_position(&run, "b").x - run_position(&run, "a").x - 3) / reach;
        double parting = (run_velocity(&run, "b").x - run_velocity(&run, "a").x) / speed;
        double phase = frequency * run_time(&run);
        expect_near(run.trial, "share of the energy", stretch * stretch + parting * parting, 1, TOLERANCE);
        expect_below(run.trial, "error of the frequency",
                     fabs(remainder(atan2(stretch, parting) - phase, 2 * M_PI)) / phase, TOLERANCE);
    }
}

Test(accuracy_conservation, a_ball_that_slides_round_a_faceted_bowl_gains_nothing) {
    FOR_CASES(c, 4) {
        enum { HALF = 20 };
        double cell = draw_log(&c, 0.2, 0.5), edge = HALF * cell, speed = draw(&c, 0.2, 1);
        // A paraboloid with a slope of 1 at its edge.
        Text heights = {0};
        for (int z = -HALF; z <= HALF; z++) {
            text_format(&heights, "\n [");
            for (int x = -HALF; x <= HALF; x++)
                text_format(&heights, "%gL, ", (x * x + z * z) * cell / (2 * HALF));
            text_format(&heights, "],");
        }
        RUN(run, &c,
            "materials: [{name: default, dynamic_friction: 0}], static: [{heightfield: {size: [%gL, %gL], "
            "heights: [%s]}}], dynamic: [{name: b, sphere: {radius: 0.5L}, mass: 1M, position: [%gL, %gL, 0], "
            "velocity: [0, 0, %gV]}]",
            2 * edge, 2 * edge, text_string(&heights), edge / 2, edge / 8 + 0.6, speed);
        text_free(&heights);
        expect_below(run.trial, "energy gained", follow_energy(&run, 60, run_sums(&run).energy - 0.5).gained,
                     TOLERANCE);
    }
}
