// A slider with any mix of drive, stops, friction, damping and armature follows a slow integration of its law.
#include "tests/sim/accuracy/judge.h"

// For a mass of 1, in the case's units. A stiffness and a damping of 0 make a motor, or a hard stop.
typedef struct Law {
    double pull, start_speed;
    bool driven, limited;
    double target_speed, target, stiffness, drive_damping, max_force;
    double upper, stop_stiffness, stop_damping;
    double friction, damping, armature;
} Law;

typedef struct Slide {
    double position, speed, drive_impulse;
} Slide;

static double maybe(Case *c, double low, double high) {
    return draw(c, 0, 1) < 0.5 ? draw_log(c, low, high) : 0;
}

static Law draw_law(Case *c) {
    Law law = {.pull = draw(c, 0.1, 0.9), .start_speed = draw(c, -0.5, 1), .max_force = draw_log(c, 0.3, 30)};
    law.driven = draw(c, 0, 1) < 0.8;
    law.limited = draw(c, 0, 1) < 0.8;
    law.target_speed = maybe(c, 0.2, 1);
    law.stiffness = maybe(c, 1, 100);
    law.target = law.stiffness > 0 ? draw(c, -0.5, 1) : 0;
    law.drive_damping = draw(c, 0, 1) < 0.5 && law.stiffness == 0 ? 0 : maybe(c, 0.3, 30);
    law.upper = draw(c, 0.05, 0.5);
    law.stop_stiffness = draw(c, 0, 1) < 0.7 ? draw_log(c, 2, 300) : 0;
    law.stop_damping = law.stop_stiffness > 0 ? maybe(c, 0.3, 10) : 0;
    law.friction = maybe(c, 0.05, 1);
    law.damping = maybe(c, 0.1, 10);
    law.armature = maybe(c, 0.1, 10);
    return law;
}

static double bounded(double value, double bound) { return fmin(fmax(value, -bound), bound); }

static void advance(Slide *slide, const Law *law, double time) {
    double mass = 1 + law->armature, past = slide->position - law->upper, speed = slide->speed;
    double force = law->pull - law->damping * speed, drive = 0, friction = 0;
    bool motor = law->driven && law->stiffness + law->drive_damping == 0;
    if (law->driven)
        drive = time * bounded(law->stiffness * (law->target - slide->position) +
                                   law->drive_damping * (law->target_speed - speed),
                               law->max_force);
    if (law->limited && past > 0) force -= fmax(law->stop_stiffness * past + law->stop_damping * speed, 0);
    double free = mass * speed + force * time;
    for (int round = 0; round < 4; round++) {
        if (motor) drive = bounded(mass * law->target_speed - free - friction, law->max_force * time);
        friction = bounded(-free - drive, law->friction * time);
    }
    slide->speed = (free + drive + friction) / mass;
    if (law->limited && law->stop_stiffness == 0) slide->speed = fmin(slide->speed, -past / time);
    slide->position += slide->speed * time;
    slide->drive_impulse += drive;
}

static void write_law(Text *text, const Law *law, const Case *c) {
    // A mass over a time.
    double damping = 1000 * c->size * c->size * c->size / c->time;
    text_format(text, "friction: %.9gF, damping: %.9g, armature: %.9gM", law->friction, law->damping * damping,
                law->armature);
    if (law->limited)
        text_format(text, ", limit: {upper: %.9gL, stiffness: %.9gK, damping: %.9g}", law->upper,
                    law->stop_stiffness, law->stop_damping * damping);
    if (!law->driven) return;
    text_format(text, ", drive: {velocity: %.9gV, max_force: %.9gF, stiffness: %.9gK, damping: %.9g",
                law->target_speed, law->max_force, law->stiffness, law->drive_damping * damping);
    if (law->stiffness > 0) text_format(text, ", position: %.9gL", law->target);
    text_add(text, "}");
}

Test(accuracy_law, a_slider_follows_the_law_of_its_joint) {
    // A speck sends the joints to the direct solver.
    const double riders[] = {0.1, 1e-6};
    FOR_CASES(c, 40) {
        Law law = draw_law(&c);
        double rider = riders[c.number % 2], across = sqrt(1 - law.pull * law.pull);
        Words velocity = words_vector((DVec3){across * law.start_speed, -law.pull * law.start_speed, 0}, 'V');
        Text keys = {0};
        write_law(&keys, &law, &c);
        RUN(run, &c,
            "dynamic: [{name: b, sphere: {radius: 0.5L}, mass: %.9gM, velocity: %s}, "
            "{name: rider, sphere: {radius: 0.1L}, mass: %.9gM, velocity: %s}], "
            "joints: [{name: j, bodies: [world, b], prismatic: {axis: [%.9g, %.9g, 0], %s}}, {bodies: [b, "
            "rider], fixed: {}}]",
            1 - rider, velocity.text, rider, velocity.text, across, -law.pull, text_string(&keys));
        text_free(&keys);
        Slide slide = {.speed = law.start_speed};
        double time = 0, worst = 0, impulse = 0, furthest = 1,
               force = 1000 * pow(c.size, 4) / (c.time * c.time);
        while (run_step(&run, 2)) {
            double span = run_time(&run) - time;
            for (int i = 0, count = (int)ceil(span / 1e-4); i < count; i++) advance(&slide, &law, span / count);
            time += span;
            JointState joint = trial_joint(run.trial, "j");
            worst = fmax(worst, fabs(joint.position / c.size - slide.position));
            furthest = fmax(furthest, fabs(slide.position));
            impulse += joint.effort / force * span;
        }
        expect_below(run.trial, "largest error of its travel", worst / furthest, TOLERANCE);
        // Friction and a brake do not say how they share a load.
        if (law.friction == 0 && (!law.limited || law.stop_stiffness > 0))
            expect_near(run.trial, "impulse of its drive", impulse, slide.drive_impulse,
                        2 * TOLERANCE * fmax(fabs(slide.drive_impulse), 1));
    }
}

// It is in and out again within a stride, at any moment of that.
Test(accuracy_law, a_slider_bounces_off_a_stiff_stop_with_all_its_speed) {
    FOR_CASES(c, 12) {
        c.weightless = true;
        double frequency = draw_log(&c, 100, 1500) * c.time, upper = draw(&c, 0.1, 0.5);
        RUN(run, &c,
            "dynamic: [{name: b, sphere: {radius: 0.5L}, mass: 1M, velocity: [1V, 0, 0]}], "
            "joints: [{bodies: [world, b], prismatic: {limit: {upper: %.9gL, stiffness: %.9gK}}}]",
            upper, frequency * frequency);
        run_until(&run, upper + 4 / frequency);
        expect_near(run.trial, "its speed", run_velocity(&run, "b").x, -1, TOLERANCE);
    }
}
