// Where motion is not chaotic, neither sleep, nor the rate, nor a far finer tolerance changes it by much.
#include "tests/sim/accuracy/judge.h"

#include <stdio.h>

typedef struct Story {
    Words scene; // with a body b
    double duration;
} Story;

#define TELL(story, ...) snprintf((story).scene.text, sizeof(story).scene.text, __VA_ARGS__)

static Story falling_slab(Case *c) {
    double tilt = draw(c, 20, 50), angle = tilt * DEGREE;
    Story story = {.duration = 6};
    TELL(story,
         FLOOR "materials: [{name: default, dynamic_friction: %g}], dynamic: [{name: b, "
               "box: {size: [0.2L, 1L, 0.6L]}, rotation: [0, 0, %.9g], position: [0, %.9gL, 0]}]",
         draw(c, 0, 1), tilt, 0.5 * cos(angle) + 0.1 * sin(angle));
    return story;
}

static Story skipping_ball(Case *c) {
    double restitution = draw(c, 0.2, 0.7), speed = draw(c, 0.2, 2), spin = draw(c, -4, 4);
    Story story = {.duration = 8};
    TELL(story,
         FLOOR "materials: [{name: default, restitution: %g}], dynamic: [{name: b, sphere: {radius: 0.5L}, "
               "position: [0, 2L, 0], velocity: [%gV, 0, 0], angular_velocity: [%gW, 0, 0]}]",
         restitution, speed, spin);
    return story;
}

static Story double_pendulum(Case *c) {
    double mass = draw_log(c, 0.1, 10), aside = draw(c, 0.2, 0.8);
    Story story = {.duration = 8};
    TELL(story,
         "dynamic: [{name: a, sphere: {radius: 0.5L}, mass: 1M, position: [%gL, -2L, 0]}, "
         "{name: b, sphere: {radius: 0.5L}, mass: %gM, position: [%gL, -4L, 1L]}], "
         "joints: [{bodies: [world, a], anchor: [0, 0, 0], spherical: {}}, "
         "{bodies: [a, b], anchor: [%gL, -2L, 0], spherical: {}}]",
         aside, mass, aside, aside);
    return story;
}

static Story struck_block(Case *c) {
    double mass = draw_log(c, 0.1, 100), speed = draw(c, 1.5, 3);
    Story story = {.duration = 8};
    TELL(story,
         FLOOR
         "dynamic: [{name: a, box: {size: [1L, 0.4L, 1L]}, mass: %gM, position: [-1.5L, 0.2L, 0], "
         "velocity: [%gV, 0, 0]}, {name: b, box: {size: [1L, 0.4L, 1L]}, mass: 1M, position: [0, 0.2L, 0]}]",
         mass, speed);
    return story;
}

static Story damped_slider(Case *c) {
    double stiffness = draw_log(c, 0.3, 3), damping = draw_log(c, 1, 30);
    Story story = {.duration = 40};
    TELL(story,
         "dynamic: [{name: b, sphere: {radius: 0.5L}, mass: 1M, linear_damping: %gR}], "
         "joints: [{bodies: [world, b], prismatic: {axis: [0, 1, 0], drive: {stiffness: %gK}}}]",
         damping, stiffness);
    return story;
}

static Story (*const STORIES[])(Case *) = {falling_slab, skipping_ball, double_pendulum, struck_block,
                                           damped_slider};
enum { STORY_COUNT = sizeof STORIES / sizeof *STORIES };

// The runs are compared at the steps of the first, whose rate must divide the second's.
static void expect_agreement(Story story, const Case *first, const Case *second) {
    RUN(one, first, "%s", story.scene.text);
    RUN(other, second, "%s", story.scene.text);
    DVec3 last = run_position(&other, "b");
    double apart = 0, way = 0;
    while (run_step(&one, story.duration)) {
        run_until(&other, run_time(&one));
        DVec3 place = run_position(&other, "b");
        way += distance_between(place, last);
        last = place;
        apart = fmax(apart, distance_between(run_position(&one, "b"), place));
    }
    expect_below(one.trial, "distance between the runs, over the size and the way", apart / (1 + way),
                 TOLERANCE);
}

Test(accuracy_agreement, sleep_changes_no_more_than_the_tolerance) {
    FOR_CASES(c, 2 * STORY_COUNT) {
        Story story = STORIES[c.number % STORY_COUNT](&c);
        Case awake = c;
        awake.sleepless = true;
        expect_agreement(story, &c, &awake);
    }
}

Test(accuracy_agreement, the_rate_changes_no_more_than_the_tolerance) {
    FOR_CASES(c, 2 * STORY_COUNT) {
        Story story = STORIES[c.number % STORY_COUNT](&c);
        Case slow = c;
        slow.rate = 10;
        c.rate = fmax(c.rate, 60);
        expect_agreement(story, &slow, &c);
    }
}

Test(accuracy_agreement, a_far_finer_tolerance_changes_no_more_than_the_default_one) {
    FOR_CASES(c, 2 * STORY_COUNT) {
        Story story = STORIES[c.number % STORY_COUNT](&c);
        Case fine = c;
        fine.tolerance = TOLERANCE / 50;
        expect_agreement(story, &c, &fine);
    }
}
