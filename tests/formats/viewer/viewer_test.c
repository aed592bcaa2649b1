// Pages are unpacked here as their script does it. make interop-browser plays them in a browser.
#include "formats/viewer/viewer.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/support/recording.h"

#define RUN_TAG "class=\"run\">"
#define PAGE_TAG "id=\"page\">"
#define CHUNK_TAG "class=\"chunk-0\">"
enum { BODY_CHANNELS = 14, CONTACT_NUMBERS = 6, LARGEST_CHUNK = 1 << 20 };

static Recording *recording, *other;
static ViewerOptions options;
static Text warnings;
static Error error;
static json_t *run, *head;

static void record(RecordingPlan plan) {
    recording = recording_create(plan);
    options = viewer_options(recording_write(recording, "run.traj"), recording_path(recording, "run.html"));
}

static void tear_down(void) {
    json_decref(run);
    json_decref(head);
    text_free(&warnings);
    error_clear(&error);
    recording_free(recording);
    if (other) recording_free(other);
}

TestSuite(viewer, .fini = tear_down);

static json_t *json_after(const char *page, const char *tag) {
    const char *start = strstr(page, tag);
    cr_assert_not_null(start);
    json_error_t problem;
    json_t *value = json_loads(start + strlen(tag), JSON_DISABLE_EOF_CHECK, &problem);
    cr_assert_not_null(value, "%s", problem.text);
    return value;
}

static const char *write_page(size_t *size) {
    cr_assert(viewer_write(options, NULL, &warnings, &error), "%s", error_message(&error));
    const char *page = recording_load(recording, options.output, size);
    json_decref(run);
    json_decref(head);
    run = json_after(page, RUN_TAG);
    head = json_after(page, PAGE_TAG);
    return page;
}

static size_t count_of(const char *key) { return json_array_size(json_object_get(run, key)); }

static double cell(const json_t *table, size_t row, size_t column) {
    return json_number_value(json_array_get(json_array_get(table, row), column));
}

static uint32_t step_of(size_t frame) { return (uint32_t)cell(json_object_get(run, "frames"), frame, 0); }

static const uint8_t *unpack(const char *base64) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static uint8_t packed[LARGEST_CHUNK], bytes[LARGEST_CHUNK];
    size_t length = strspn(base64, DIGITS);
    cr_assert_eq(strcspn(base64, "<") % 4, 0);
    memset(packed, 0, length);
    for (size_t bit = 0; bit < 6 * length; bit++)
        packed[bit / 8] |=
            (uint8_t)(((strchr(DIGITS, base64[bit / 6]) - DIGITS) >> (5 - bit % 6) & 1) << (7 - bit % 8));
    uLongf size = sizeof bytes;
    cr_assert_eq(uncompress(bytes, &size, packed, 6 * length / 8), Z_OK);
    return bytes;
}

static int64_t next_number(const uint8_t **bytes) {
    int64_t bits = 0;
    for (int shift = 0, more = 1; more; shift += 7) {
        bits |= (int64_t)(**bytes & 127) << shift;
        more = *(*bytes)++ & 128;
    }
    return bits % 2 ? -bits / 2 - 1 : bits / 2;
}

static void assert_place(const int64_t *row, size_t stride, DVec3 expected) {
    double quantum = json_number_value(json_object_get(json_object_get(run, "quanta"), "place"));
    DVec3 place = dvec3_scale((DVec3){(double)row[0], (double)row[stride], (double)row[2 * stride]}, quantum);
    cr_assert_lt(dvec3_length(dvec3_sub(place, expected)), 1.1e-4);
}

Test(viewer, every_frame_unpacks_to_the_run_even_far_out) {
    enum { BODIES = RECORDING_STATICS + 7, POINTS = 2 * 16, WIDTH = BODY_CHANNELS * BODIES + 3 * POINTS + 3 };
    RecordingPlan plan = recording_plan();
    plan.steps = 300;
    plan.far = 1e5;
    record(plan);
    const char *chunk = write_page(NULL);
    cr_assert_eq(count_of("frames"), 301);
    uint32_t chunk_frames = (uint32_t)json_integer_value(json_object_get(run, "chunkFrames"));
    cr_assert_lt(chunk_frames, plan.steps);
    int64_t row[WIDTH] = {0}, change[WIDTH] = {0};
    const uint8_t *bytes = NULL;
    for (uint32_t step = 0; step <= plan.steps; step++) {
        bool first = step % chunk_frames == 0;
        if (first) bytes = unpack(chunk = strstr(chunk, CHUNK_TAG) + strlen(CHUNK_TAG));
        for (size_t i = 0; i < WIDTH; i++) {
            change[i] = first ? 0 : change[i] + next_number(&bytes);
            row[i] = first ? next_number(&bytes) : row[i] + change[i];
        }
        for (int64_t left = CONTACT_NUMBERS * next_number(&bytes); left > 0; left--) next_number(&bytes);
        recording_go_to(recording, step);
        for (size_t i = RECORDING_STATICS; i < BODIES; i++)
            assert_place(row + i, BODIES, recording->frame.bodies[i].pose.position);
        assert_place(row + BODY_CHANNELS * BODIES + POINTS - 1, POINTS, recording_point(recording, 1, 15));
    }
}

Test(viewer, names_stay_text_and_nothing_is_fetched) {
    RecordingPlan plan = recording_plan();
    plan.first_name = "</script><b>&\"é";
    record(plan);
    options.title = plan.first_name;
    const char *page = write_page(NULL);
    json_t *body = json_array_get(json_object_get(run, "bodies"), RECORDING_STATICS);
    cr_assert_str_eq(json_string_value(json_object_get(body, "name")), plan.first_name);
    static const char *const forbidden[] = {"<b>", "<!--", "://", " src=", "innerHTML"};
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        cr_assert_null(strstr(page, forbidden[i]), "%s", forbidden[i]);
}

Test(viewer, steps_a_rate_and_globs_choose_what_is_shown) {
    record(recording_plan());
    options.steps = (StepRange){10, 31, 1};
    options.fps = recording->scene.rate / 5;
    options.globs = (const char *const[]){"body_1", "sail"};
    options.glob_count = 2;
    write_page(NULL);
    const uint32_t steps[] = {10, 15, 20, 25, 30, 31};
    cr_assert_eq(count_of("frames"), COUNT_OF(steps));
    for (size_t i = 0; i < COUNT_OF(steps); i++) cr_assert_eq(step_of(i), steps[i]);
    cr_assert(count_of("bodies") == 1 && count_of("cloths") == 1 && count_of("shapes") == 2);
}

Test(viewer, a_long_run_is_thinned_to_the_limit_and_a_large_scene_refused) {
    RecordingPlan plan = recording_plan();
    plan.bodies = 60;
    plan.noise = 0.01;
    record(plan);
    size_t size;
    write_page(&size);
    cr_assert_eq(warnings.count, 0);
    options.largest_page = size * 3 / 4;
    write_page(&size);
    cr_assert_leq(size, options.largest_page);
    cr_assert_not_null(strstr(text_string(&warnings), "one step in"));
    cr_assert(count_of("frames") > 10 && step_of(1) > 1 && step_of(2) == 2 * step_of(1));
    cr_assert_eq(step_of(count_of("frames") - 1), plan.steps);

    options.output = recording_path(recording, "small.html");
    options.largest_page = 1000;
    cr_assert_not(viewer_write(options, NULL, &warnings, &error));
    cr_assert(error.kind == ERROR_INPUT && strstr(error_message(&error), "too large"));
    cr_assert_neq(access(options.output, F_OK), 0);
}

Test(viewer, a_thinned_diff_keeps_steps_that_both_runs_have) {
    RecordingPlan plan = recording_plan();
    plan.bodies = 60;
    plan.noise = 0.01;
    plan.every = 7;
    other = recording_create(plan);
    plan.every = 1;
    record(plan);
    options.ghost = recording_write(other, "ghost.traj");
    size_t size;
    write_page(&size);
    options.largest_page = size;
    write_page(NULL);
    cr_assert_not_null(strstr(text_string(&warnings), "one step in 7"));
    cr_assert(step_of(1) == 7 && step_of(2) == 14);
}

Test(viewer, a_thinned_page_keeps_the_solvers_worst) {
    enum { ELASTIC = 5, SOLVER = 6 };
    RecordingPlan plan = recording_plan();
    record(plan);
    options.fps = recording->scene.rate / 5;
    write_page(NULL);
    const json_t *frames = json_object_get(run, "frames"), *frame = json_array_get(frames, 1);
    cr_assert(step_of(1) == 5 && cell(frames, 1, ELASTIC) == 1.25);
    const double wanted[] = {903, 0.005, 0.25, 4.5, 3, 3};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) cr_expect_eq(cell(frame, SOLVER, i), wanted[i], "%zu", i);
}

Test(viewer, a_diff_opens_at_the_first_difference_and_plots_its_size) {
    RecordingPlan plan = recording_plan();
    other = recording_create(plan);
    plan.push_step = 37;
    plan.push = 0.25;
    record(plan);
    options.ghost = recording_write(other, "ghost.traj");
    options.fps = recording->scene.rate / 10;
    write_page(NULL);
    json_t *difference = json_object_get(head, "difference"), *errors = json_object_get(difference, "errors");
    cr_assert_eq(json_integer_value(json_object_get(difference, "step")), 37);
    cr_assert_str_eq(json_string_value(json_object_get(difference, "name")), "body_1");
    cr_assert_eq(step_of(4), 37);
    cr_assert_eq(json_array_size(errors), plan.steps - 36);
    for (size_t i = 0; i < json_array_size(errors); i++) {
        cr_assert_eq(cell(errors, i, 0), 37.0 + (double)i);
        cr_assert_float_eq(cell(errors, i, 1), 0.25, 1e-4);
    }
}
