// What is written is read back: to half a step of the precision, or to the bit.
#include <criterion/criterion.h>
#include <float.h>
#include <unistd.h>

#include "formats/file.h"
#include "formats/trajectory/reader.h"
#include "sim/math/functions.h"
#include "tests/support/recording.h"

// `epsilon` is that of the type that holds the value.
static bool near(double read, double written, double quantum, double epsilon) {
    return quantum == 0 ? read == written : fabs(read - written) <= quantum / 2 + 2 * epsilon * fabs(written);
}

static bool near_place(DVec3 read, DVec3 written, double quantum, double epsilon) {
    return near(read.x, written.x, quantum, epsilon) && near(read.y, written.y, quantum, epsilon) &&
           near(read.z, written.z, quantum, epsilon);
}

static bool near_vector(Vec3 read, Vec3 written, double quantum) {
    return near_place(dvec3_from(read), dvec3_from(written), quantum, FLT_EPSILON);
}

static bool near_body(BodyState read, BodyState written, double precision) {
    return near_place(read.pose.position, written.pose.position, precision, DBL_EPSILON) &&
           near_vector(quat_vector(read.pose.orientation), quat_vector(written.pose.orientation), precision) &&
           near(read.pose.orientation.w, written.pose.orientation.w, precision, FLT_EPSILON) &&
           near_vector(read.velocity, written.velocity, 10 * precision) &&
           near_vector(read.angular_velocity, written.angular_velocity,
                       1000 * precision * MATH_RADIANS_PER_DEGREE) &&
           read.asleep == written.asleep && read.disabled == written.disabled;
}

static void check_frame(const Recording *recording, const TrajectoryHeader *header,
                        const TrajectoryFrame *read) {
    const Frame *written = &recording->frame;
    double precision = recording->plan.precision;
    size_t wrong = 0;
    for (size_t i = 0; i < header->scene.bodies.count; i++)
        wrong += !near_body(read->bodies[i], written->bodies[i], precision);
    for (uint32_t cloth = 0; cloth < header->scene.cloths.count; cloth++)
        for (uint32_t i = 0; i < written->cloths[cloth].vertex_count; i++)
            wrong += !near_place(read->points[header->first_point[cloth] + i],
                                 recording_point(recording, cloth, i), precision, DBL_EPSILON);
    for (size_t i = 0; i < header->scene.joints.count; i++) {
        JointState a = read->joints[i], b = written->joints[i];
        wrong += a.position != b.position || a.force != b.force || a.torque != b.torque || a.broken != b.broken;
    }
    cr_assert_eq(wrong, 0, "%zu wrong at step %u", wrong, recording->report.step);
    cr_assert_eq(read->contacts.count, written->contacts.count);
    for (size_t i = 0; i < read->contacts.count; i++)
        cr_assert(read->contacts.items[i].b == 2 + i &&
                  read->contacts.items[i].position.x == recording->report.step);
    cr_assert(read->totals.kinetic == written->totals.kinetic &&
              read->totals.contacts == written->totals.contacts);
    cr_assert(read->totals.elastic == written->totals.elastic &&
              dvec3_equal(read->totals.momentum, written->totals.momentum) && read->has_solver);
}

static void check_step(Recording *recording, const TrajectoryHeader *header, const TrajectoryStep *step) {
    recording_go_to(recording, step->step);
    const StepReport *report = &recording->report;
    cr_assert(step->hash == report->hash && step->events.count == report->events.count &&
              step->hits.count == report->hits.count);
    for (size_t i = 0; i < step->events.count; i++)
        cr_assert_eq(step->events.items[i].impulse, report->events.items[i].impulse);
    for (size_t i = 0; i < step->hits.count; i++)
        cr_assert_eq(step->hits.items[i].body, report->hits.items[i].body);
    cr_assert_eq(step->frame != NULL, trajectory_records_step(&recording->scene, step->step));
    if (step->frame) check_frame(recording, header, step->frame);
}

static TrajectorySummary check_file(Recording *recording, const char *path) {
    Error error = {0};
    TrajectoryReader *reader = trajectory_reader_open(path, TRAJECTORY_EVERYTHING, &error);
    cr_assert(reader && trajectory_reader_verify(reader, &error), "%s", error_message(&error));
    TrajectorySummary summary = *trajectory_reader_summary(reader, &error);
    const TrajectoryStep *step;
    for (uint32_t i = 0; i <= summary.last_step; i++) {
        cr_assert_eq(trajectory_reader_next(reader, &step, &error), READ_STEP, "%s", error_message(&error));
        cr_assert_eq(step->step, i);
        check_step(recording, trajectory_reader_header(reader), step);
    }
    cr_assert_eq(trajectory_reader_next(reader, &step, &error), READ_END, "%s", error_message(&error));
    cr_assert_eq(summary.run_hash, recording->report.run_hash);
    trajectory_reader_close(reader);
    return summary;
}

static TrajectorySummary round_trip(RecordingPlan plan) {
    Recording *recording = recording_create(plan);
    TrajectorySummary summary = check_file(recording, recording_write(recording, "run.traj"));
    cr_assert(summary.last_step == plan.steps && !summary.partial);
    recording_free(recording);
    return summary;
}

Test(trajectory_round_trip, at_every_precision_distance_and_noise) {
    const double precisions[] = {0, 1e-300, 1e-12, 1e-5, 0.25}, distances[] = {0, -21474.8, 1e5, 1e13},
                 noises[] = {0, 1e-3, 3e4};
    RecordingPlan plan = {.steps = 12, .every = 1, .bodies = 37, .cells = 5, .spin = 1};
    for (size_t i = 0; i < COUNT_OF(precisions) * COUNT_OF(distances) * COUNT_OF(noises); i++) {
        plan.precision = precisions[i % COUNT_OF(precisions)];
        plan.far = distances[i % COUNT_OF(distances)];
        plan.noise = noises[i % COUNT_OF(noises)];
        round_trip(plan);
    }
}

Test(trajectory_round_trip, over_chunks_with_steps_left_out) {
    RecordingPlan plan = recording_plan();
    plan.steps = 1000;
    plan.every = 7;
    cr_assert_eq(round_trip(plan).frame_count, 1000 / 7 + 2);
}

Test(trajectory_round_trip, a_run_of_no_steps) {
    RecordingPlan plan = recording_plan();
    plan.steps = 0;
    cr_assert_eq(round_trip(plan).frame_count, 1);
}

Test(trajectory_round_trip, over_several_strips_and_slices) {
    RecordingPlan plan = {
        .steps = 25, .every = 1, .bodies = 1030, .cells = 70, .precision = 1e-9, .noise = 0.5, .spin = 0.01F};
    cr_assert_gt(round_trip(plan).bytes, 3 << 20);
}

Test(trajectory_round_trip, smooth_motion_takes_under_a_tenth_of_its_floats) {
    RecordingPlan plan = {
        .steps = 63, .every = 1, .bodies = 200, .cells = 30, .precision = 1e-5, .spin = 0.05F};
    size_t raw = (plan.steps + 1) * (13 * plan.bodies + 3 * 2 * 31 * 31) * sizeof(float);
    cr_assert_lt(round_trip(plan).bytes, raw / 10);
}

Test(trajectory_round_trip, threads_and_instruction_sets_give_the_same_bytes) {
    Recording *recording = recording_create((RecordingPlan){
        .steps = 8, .every = 1, .bodies = 1100, .cells = 20, .precision = 1e-5, .noise = 0.01, .spin = 0.1F});
    Error error = {0};
    const char *path = recording_path(recording, "portable.traj");
    TrajectoryWriterOptions options = {.input_hash = 0x1234, .isa = ISA_PORTABLE, .tasks = tasks_create(3)};
    TrajectoryWriter *writer = trajectory_writer_create(path, &recording->scene, options, &error);
    recording_feed(recording, writer, 0, recording->plan.steps);
    cr_assert(trajectory_writer_finish(writer, NULL, &error));
    size_t sizes[2];
    const char *first = recording_load(recording, path, &sizes[0]);
    const char *second = recording_load(recording, recording_write(recording, "fastest.traj"), &sizes[1]);
    cr_assert(sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0);
    trajectory_writer_destroy(writer);
    tasks_destroy(options.tasks);
    recording_free(recording);
}

Test(trajectory_round_trip, seeking_starts_at_the_chunk_that_holds_the_step) {
    RecordingPlan plan = recording_plan();
    plan.steps = 200;
    Recording *recording = recording_create(plan);
    Error error = {0};
    TrajectoryReader *reader =
        trajectory_reader_open(recording_write(recording, "run.traj"), TRAJECTORY_EVERYTHING, &error);
    const uint32_t targets[] = {150, 3, 128, 127, 5000, 0}, starts[] = {128, 0, 128, 64, 192, 0};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const TrajectoryStep *step;
        trajectory_reader_seek(reader, targets[i]);
        for (uint32_t ahead = 0; ahead < 5; ahead++) {
            cr_assert_eq(trajectory_reader_next(reader, &step, &error), READ_STEP, "%s", error_message(&error));
            cr_assert_eq(step->step, starts[i] + ahead);
            check_step(recording, trajectory_reader_header(reader), step);
        }
    }
    trajectory_reader_close(reader);
    recording_free(recording);
}

static bool transfer_out(void *file, void *bytes, size_t size) { return fwrite(bytes, size, 1, file) == 1; }
static bool transfer_in(void *file, void *bytes, size_t size) { return fread(bytes, size, 1, file) == 1; }

static TrajectoryWriter *resume(Recording *recording, FILE *checkpoint, Error *error) {
    TrajectoryWriterOptions options = {.work_path = recording_path(recording, "run.work"), .resuming = true};
    TrajectoryWriter *writer =
        trajectory_writer_create(recording_path(recording, "run.traj"), &recording->scene, options, error);
    cr_assert(writer && fseek(checkpoint, 0, SEEK_SET) == 0);
    if (trajectory_writer_snapshot(writer, &(Snapshot){true, transfer_in, checkpoint}, error)) return writer;
    trajectory_writer_destroy(writer);
    return NULL;
}

Test(trajectory_round_trip, a_stopped_run_is_partial_and_resumes_with_the_same_frames) {
    RecordingPlan plan = {
        .steps = 300, .every = 2, .bodies = 40, .cells = 6, .precision = 1e-5, .noise = 0.001, .spin = 1};
    Recording *recording = recording_create(plan);
    Error error = {0};
    FILE *checkpoint = tmpfile();
    const char *path = recording_path(recording, "run.traj"),
               *partial = recording_path(recording, "run.partial.traj");
    TrajectoryWriterOptions options = {.work_path = recording_path(recording, "run.work")};
    TrajectoryWriter *writer = trajectory_writer_create(path, &recording->scene, options, &error);
    recording_feed(recording, writer, 0, 37);
    cr_assert(trajectory_writer_snapshot(writer, &(Snapshot){false, transfer_out, checkpoint}, &error));
    recording_feed(recording, writer, 38, 211);
    cr_assert(trajectory_writer_finish_partial(writer, partial, NULL, &error));
    trajectory_writer_destroy(writer);
    TrajectorySummary summary = check_file(recording, partial);
    cr_assert(summary.partial && summary.last_step == 211 && summary.last_frame_step == 210 &&
              access(path, F_OK) != 0);

    writer = resume(recording, checkpoint, &error);
    recording_feed(recording, writer, 38, plan.steps);
    cr_assert(trajectory_writer_finish(writer, NULL, &error));
    trajectory_writer_destroy(writer);
    summary = check_file(recording, path);
    cr_assert(!summary.partial && summary.frame_count == 151 && access(options.work_path, F_OK) != 0);

    cr_assert(!resume(recording, checkpoint, &error) && error.kind == ERROR_INPUT, "the work file is gone");
    error_clear(&error);
    cr_assert_eq(fclose(checkpoint), 0);
    recording_free(recording);
}
