// Mechanisms that multiply the give of their contacts, and loads that crowd on a light part, against statics.
#include "tests/sim/accuracy/judge.h"

#define GRIP "materials: [{name: default, static_friction: 0.5, dynamic_friction: 0.5}]\n"

// A strut that leans on a sliding bar by less than the angle of friction. Forces are in weights of the bar.
typedef struct Sprag {
    double lean, strut_weight;
    double spring;      // the force with which one presses the strut on the bar
    double velocity;    // of the bar at the start
    double force, time; // that pushes it the way that jams, and from when
} Sprag;

static Sprag draw_sprag(Case *c, double least_force, double most_force) {
    Sprag sprag = {.lean = draw(c, 5, 24) * DEGREE};
    sprag.force = draw_log(c, least_force, most_force);
    sprag.strut_weight = draw_log(c, 0.003, 0.3);
    return sprag;
}

static Trial *start_sprag(const Case *c, Sprag sprag) {
    double size = c->size, mass = 1000 * size * size * size, x = 0.5 * size * sin(sprag.lean),
           y = 0.5 * size * cos(sprag.lean);
    return trial_start(
        GRIP "rate: %.9g\ndynamic:\n"
             "- {name: bar, box: {size: [%.9g, %.9g, %.9g]}, mass: %.9g, velocity: [%.9g, 0, 0]}\n"
             "- {name: strut, capsule: {radius: %.9g, length: %.9g}, mass: %.9g, position: [%.9g, %.9g, 0], "
             "rotation: [0, 0, %.9g]}\n"
             "joints:\n- {name: slide, bodies: [world, bar], prismatic: {}}\n"
             "- {name: pin, bodies: [world, strut], anchor: [%.9g, %.9g, 0], revolute: {axis: [0, 0, 1]}}\n"
             "timeline: [{at: 0, target: pin, effort: %.9g}, {at: %.9g, target: slide, effort: %.9g}]",
        c->rate, 4 * size, 0.1 * size, 0.2 * size, mass, sprag.velocity, 0.05 * size, 0.5 * size,
        sprag.strut_weight * mass, x / 2, 0.1 * size + y / 2, -sprag.lean / DEGREE, x, 0.1 * size + y,
        sprag.spring * mass * GRAVITY * x, sprag.time, sprag.force * mass * GRAVITY);
}

Test(accuracy_leverage, a_sprag_holds_a_sudden_load) {
    FOR_CASES(c, 16) {
        Sprag sprag = draw_sprag(&c, 0.3, 3000);
        sprag.time = c.time;
        Trial *t __attribute__((cleanup(trial_end))) = start_sprag(&c, sprag);
        trial_run(t, 3 * c.time + 3 / c.rate);
        expect_below(t, "slip, in sizes", trial_travel(t, "bar") / c.size, TOLERANCE / 4);
    }
}

// While the bar runs free, the moments about the pin give the pressure on it. It stays where it has stopped.
Test(accuracy_leverage, a_sprung_sprag_that_runs_free_locks_as_it_turns_back) {
    FOR_CASES(c, 16) {
        Sprag sprag = draw_sprag(&c, 1, 300);
        double run = draw(&c, 0.1, 1), x = 0.5 * sin(sprag.lean), y = 0.5 * cos(sprag.lean) + 0.05;
        sprag.spring = 0.05 * sprag.force;
        double pressure = (sprag.spring + sprag.strut_weight / 2) * x / (x + 0.5 * y);
        sprag.velocity = -sqrt(2 * (sprag.force + 0.5 * pressure) * GRAVITY * run * c.size);
        Trial *t __attribute__((cleanup(trial_end))) = start_sprag(&c, sprag);
        trial_run(t, 3 * c.time + 3 / c.rate);
        expect_near(t, "place, in sizes", trial_position(t, "bar").x / c.size, -run, TOLERANCE);
    }
}

// Two jaws on one pin hang by rods from a hook, which lifts the load off the floor.
Test(accuracy_leverage, tongs_lift_what_they_close_on) {
    FOR_CASES(c, 12) {
        double size = c.size, mass = 1000 * size * size * size, jaw = draw_log(&c, 0.001, 0.1) * mass;
        double speed = draw_log(&c, 0.03, 0.3) * size / c.time;
        Text jaws = {0}, rods = {0};
        for (int side = -1; side <= 1; side += 2) {
            text_format(&jaws,
                        "- {name: jaw%d, mass: %.9g, layer: jaws, ignore: [jaws], parts: [{sphere: {radius: "
                        "%.9g}, position: [%.9g, %.9g, 0]}, "
                        "{sphere: {radius: %.9g}, position: [%.9g, %.9g, 0]}]}\n",
                        side + 1, jaw, 0.04 * size, side * 0.24 * size, 0.25 * size, 0.04 * size,
                        -side * 0.6 * size, 0.9 * size);
            text_format(&rods,
                        "- {bodies: [hook, jaw%d], anchor: [0, %.9g, 0], distance: {end: [%.9g, %.9g, 0]}}\n",
                        side + 1, 1.3 * size, -side * 0.6 * size, 0.9 * size);
        }
        TRIAL(t,
              GROUND GRIP
              "rate: %.9g\ndynamic:\n"
              "- {name: load, box: {size: [%.9g, %.9g, %.9g]}, mass: %.9g, position: [0, %.9g, 0]}\n"
              "- {name: hook, sphere: {radius: %.9g}, mass: %.9g, position: [0, %.9g, 0]}\n%s"
              "joints:\n- {name: hoist, bodies: [world, hook], prismatic: {axis: [0, 1, 0], drive: {velocity: "
              "0}}}\n"
              "- {bodies: [jaw0, jaw2], anchor: [0, %.9g, 0], revolute: {axis: [0, 0, 1]}}\n%s"
              "timeline: [{at: %.9g, target: hoist, drive: {velocity: %.9g, max_force: %.9g}}]",
              c.rate, 0.4 * size, 0.4 * size, 0.3 * size, mass, 0.2 * size, 0.05 * size, jaw, 1.3 * size,
              jaws.items, 0.5 * size, rods.items, c.time, speed, 3 * mass * GRAVITY);
        text_free(&jaws);
        text_free(&rods);
        trial_run(t, 6 * c.time + 3 / c.rate);
        expect_above(t, "lift, in sizes", trial_travel(t, "hook") / size, 0.1);
        expect_near(t, "slip, in sizes", (trial_travel(t, "hook") - trial_travel(t, "load")) / size, 0,
                    TOLERANCE);
    }
}

// Two links press a ram on a loose block. A torque T on the first makes a force T / (2 L sin(angle)). It rises
// by a fifth at a time, in so many stages.
static void press_toggle(Case c, int stages) {
    double size = c.size, mass = 20 * size * size * size, angle = draw_log(&c, 1, 10) * DEGREE;
    double x = size * cos(angle), y = size * sin(angle), torque = draw_log(&c, 1, 500) * mass * GRAVITY * size;
    double pause = fmax(0.1, c.time / 4);
    Text actions = {0};
    for (int i = 0; i < stages; i++)
        text_format(&actions, "{at: %.9g, target: lever, effort: %.9g}, ", c.time + i * pause,
                    -torque * pow(1.2, i + 1 - stages));
    TRIAL(
        t,
        WEIGHTLESS SLEEPLESS
        "rate: %1$.9g\nstatic: [{box: {size: [%2$.9g, %2$.9g, %2$.9g]}, position: [%3$.9g, 0, 0]}]\ndynamic:\n"
        "- {name: crank, box: &link {size: [%2$.9g, %4$.9g, %4$.9g]}, mass: %5$.9g, position: [%6$.9g, %7$.9g, "
        "0], rotation: [0, 0, %8$.9g]}\n"
        "- {name: rod, box: *link, mass: %5$.9g, position: [%9$.9g, %7$.9g, 0], rotation: [0, 0, -%8$.9g]}\n"
        "- {name: ram, box: &cube {size: [%10$.9g, %10$.9g, %10$.9g]}, mass: %5$.9g, position: [%11$.9g, 0, "
        "0]}\n"
        "- {box: *cube, mass: %5$.9g, position: [%12$.9g, 0, 0]}\n"
        "joints:\n- {name: lever, bodies: [world, crank], anchor: [0, 0, 0], revolute: &pin {axis: [0, 0, "
        "1]}}\n"
        "- {bodies: [crank, rod], anchor: [%13$.9g, %14$.9g, 0], revolute: *pin}\n"
        "- {bodies: [rod, ram], anchor: [%11$.9g, 0, 0], revolute: *pin}\n- {bodies: [world, ram], prismatic: "
        "{}}\n"
        "timeline: [%15$s]",
        c.rate, size, 2 * x + 0.8 * size, 0.05 * size, mass, x / 2, y / 2, angle / DEGREE, 1.5 * x, 0.2 * size,
        2 * x, 2 * x + 0.2 * size, x, y, actions.items);
    text_free(&actions);
    trial_run(t, 2 * c.time + (stages - 1) * pause + 3 / c.rate);
    expect_near(t, "share of its angle that the crank has lost", trial_angle(t, "crank") / angle, 0, TOLERANCE);
    expect_near(t, "share of its force", trial_joint(t, "lever").force * 2 * y / torque, 1, 2 * TOLERANCE);
}

Test(accuracy_leverage, a_toggle_near_its_centre_bears_a_sudden_load) { FOR_CASES(c, 12) press_toggle(c, 1); }

Test(accuracy_leverage, a_toggle_near_its_centre_bears_a_load_that_creeps_up) {
    FOR_CASES(c, 6) press_toggle(c, 40);
}

Test(accuracy_leverage, a_hoist_bears_crates_on_a_light_pallet_with_a_steady_force) {
    FOR_CASES(c, 6) {
        double size = draw_log(&c, 0.3, 2), crate = draw_log(&c, 10, 300), rate = draw_log(&c, 100, 1000),
               worst = 0;
        Text boards = {0};
        for (int i = -2; i <= 2; i++)
            text_format(&boards, "{box: {size: [%.9g, %.9g, %.9g]}, position: [%.9g, %.9g, 0]}, ", 0.14 * size,
                        0.04 * size, size, i * 0.26 * size, 0.02 * size);
        TRIAL(t,
              "rate: %.9g\ndynamic:\n- {name: fork, box: {size: [%.9g, %.9g, %.9g]}, mass: 80, position: [0, "
              "%.9g, 0]}\n"
              "- {mass: 20, parts: [%s]}\n"
              "- {name: crate, box: {size: [%.9g, %.9g, %.9g]}, mass: %.9g, position: [%.9g, %.9g, %.9g], "
              "repeat: {count: [2, 2, 2], spacing: [%.9g, %.9g, %.9g]}}\n"
              "joints: [{name: hoist, bodies: [world, fork], prismatic: {axis: [0, 1, 0], drive: {velocity: "
              "%.9g, max_force: %.9g}}}]",
              rate, 1.2 * size, 0.04 * size, size, -0.02 * size, boards.items, 0.5 * size, 0.4 * size,
              0.4 * size, crate, -0.26 * size, 0.24 * size, -0.21 * size, 0.52 * size, 0.4 * size, 0.42 * size,
              0.2 * size, 2 * GRAVITY * (100 + 8 * crate));
        text_free(&boards);
        trial_run(t, 2);
        while (trial_step(t, 5))
            worst = fmax(worst, fabs(trial_joint(t, "hoist").effort / (GRAVITY * (100 + 8 * crate)) - 1));
        expect_below(t, "largest error of its force", worst, TOLERANCE);
        expect_near(t, "walk of a crate, in sizes", trial_position(t, "crate_0").x / size, -0.26,
                    TOLERANCE / 2);
    }
}
