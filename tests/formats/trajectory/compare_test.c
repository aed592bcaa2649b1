// Each kind of difference between two runs gets its verdict and its words.
#include "formats/trajectory/compare.h"

#include <criterion/criterion.h>

#include "sim/math/functions.h"
#include "tests/support/recording.h"

static Comparison result;
static const CompareOptions EXACT = {.labels = {"the golden", "the run"}};
static const CompareOptions TOLERANT = {true, 0.01, MATH_RADIANS_PER_DEGREE,
                                        .labels = {"the golden", "the run"}};

static void tear_down(void) { comparison_free(&result); }

// Compares the usual run with this recording, which it frees.
static void compare_recording(Recording *other, CompareOptions options) {
    Recording *usual = recording_create(recording_plan());
    const char *first = recording_write(usual, "a.traj"), *second = recording_write(other, "b.traj");
    Error error = {0};
    comparison_free(&result);
    cr_assert(trajectory_compare(first, second, options, &result, &error), "%s", error_message(&error));
    recording_free(usual);
    recording_free(other);
}

#define COMPARE(options, ...)                                                                                  \
    do {                                                                                                       \
        RecordingPlan plan = recording_plan();                                                                 \
        __VA_ARGS__;                                                                                           \
        compare_recording(recording_create(plan), options);                                                    \
    } while (0)
#define SAYS(words) cr_assert(strstr(result.report, words), "%s", result.report)

TestSuite(trajectory_compare, .fini = tear_down);

Test(trajectory_compare, equal_runs_need_no_words) {
    COMPARE(EXACT, plan.push = 0);
    cr_assert(result.same && result.first_step == NO_INDEX && !*result.report);
}

Test(trajectory_compare, a_push_is_found_with_its_body_and_its_step) {
    COMPARE(EXACT, plan.push = 0.005, plan.push_step = 70);
    cr_assert(!result.same && !result.mismatched && result.first_step == 70 && result.first_visible.step == 70);
    cr_assert_float_eq(result.largest_distance.distance, 0.005, 2e-5);
    SAYS("first visible difference: body_1 at step 70, by 0.005 m");
    COMPARE(TOLERANT, plan.push = 0.005, plan.push_step = 70);
    cr_assert(result.same);
    COMPARE(TOLERANT, plan.push = 0.02, plan.push_step = 70);
    cr_assert(!result.same);
}

Test(trajectory_compare, the_hashes_find_what_the_frames_cannot_show) {
    COMPARE(EXACT, plan.push = 1e-13, plan.push_step = 33, plan.every = 50);
    cr_assert(!result.same && result.first_step == 33 && !result.first_visible.name);
}

Test(trajectory_compare, orientations_have_their_own_tolerance) {
    // The last body gains 7 times this spin for 100 steps.
    COMPARE(TOLERANT, plan.spin = 1.001F);
    cr_assert(result.same);
    cr_assert_float_eq(result.largest_angle.angle, 0.007 * 100 / 60, 1e-4);
    COMPARE(TOLERANT, plan.spin = 1.002F);
    cr_assert(!result.same && strcmp(result.first_visible.name, "body_6") == 0 &&
              result.first_visible.step == 75);
}

Test(trajectory_compare, recording_the_same_run_otherwise_is_no_difference) {
    COMPARE(EXACT, plan.every = 7, plan.precision = 0.01);
    cr_assert(result.same, "%s", result.report);
    SAYS("record.every is 1 in the golden and 7 in the run");
    COMPARE(EXACT, plan.precision = 0);
    cr_assert(result.same, "%s", result.report);
}

Test(trajectory_compare, other_scenes_and_lengths_fail_at_any_tolerance) {
    COMPARE(TOLERANT, plan.steps = 90);
    cr_assert(!result.same && result.mismatched);
    SAYS("the last step is 100 in the golden and 90 in the run");
    COMPARE(TOLERANT, plan.bodies = 10, plan.cells = 4, plan.first_name = "crate");
    cr_assert(!result.same && !result.first_visible.name);
    SAYS("body body_0 is only in the golden\nbody crate is only in the run (and 3 more)\ncloth flag has "
         "another number of vertices (and 1 more)");
}

Test(trajectory_compare, a_cloth_is_reported_with_its_furthest_vertex) {
    Recording *other = recording_create(recording_plan());
    ((Vec3 *)other->scene.surfaces.items[0].vertices)[5].y += 0.25F;
    compare_recording(other, EXACT);
    SAYS("flag (vertex 5) at step 0, by 0.25 m");
}
