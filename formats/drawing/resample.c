#include "formats/drawing/resample.h"

#include <string.h>

#include "formats/trajectory/layout.h"
#include "sim/math/functions.h"

typedef struct KeptFrame {
    uint32_t step;
    BodyState *bodies;
    DVec3 *points;
} KeptFrame;

struct Resampler {
    TrajectoryReader *reader;
    char *path;
    const TrajectoryHeader *header;
    const TrajectorySummary *summary;
    size_t point_count; // 0 when cloth was not asked for
    KeptFrame before, after;
    uint32_t kept; // how many of the two hold a frame; `after` is filled first
    bool ended;
    Sample sample;
};

static bool allocate(Resampler *resampler) {
    size_t bodies = resampler->header->scene.bodies.count, points = (size_t)resampler->header->point_count + 1;
    BodyState **const body_arrays[] = {&resampler->before.bodies, &resampler->after.bodies,
                                       &resampler->sample.bodies};
    DVec3 **const point_arrays[] = {&resampler->before.points, &resampler->after.points,
                                    &resampler->sample.points};
    for (size_t i = 0; i < COUNT_OF(body_arrays); i++) {
        *body_arrays[i] = memory_allocate(bodies, sizeof(BodyState));
        *point_arrays[i] = calloc(points, sizeof(DVec3));
        if (!*body_arrays[i] || !*point_arrays[i]) return false;
    }
    resampler->sample.point_velocities = calloc(points, sizeof(Vec3));
    return resampler->sample.point_velocities != NULL;
}

Resampler *resampler_open(const char *path, uint32_t parts, Error *error) {
    Resampler *resampler = memory_allocate(1, sizeof *resampler);
    if (!resampler) {
        error_no_memory(error);
        return NULL;
    }
    resampler->reader = trajectory_reader_open(path, parts, error);
    if (resampler->reader && trajectory_reader_verify(resampler->reader, error))
        resampler->summary = trajectory_reader_summary(resampler->reader, error);
    if (resampler->summary) {
        resampler->header = trajectory_reader_header(resampler->reader);
        resampler->point_count = parts & TRAJECTORY_CLOTH ? resampler->header->point_count : 0;
        resampler->path = strdup(path);
        if (resampler->path && allocate(resampler)) return resampler;
        error_no_memory(error);
    }
    resampler_close(resampler);
    return NULL;
}

void resampler_close(Resampler *resampler) {
    if (!resampler) return;
    trajectory_reader_close(resampler->reader);
    void *const blocks[] = {resampler->before.bodies,
                            resampler->before.points,
                            resampler->after.bodies,
                            resampler->after.points,
                            resampler->sample.bodies,
                            resampler->sample.points,
                            resampler->sample.point_velocities,
                            resampler->path};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    free(resampler);
}

const TrajectoryHeader *resampler_header(const Resampler *resampler) { return resampler->header; }
const TrajectorySummary *resampler_summary(const Resampler *resampler) { return resampler->summary; }

static void keep(Resampler *resampler, const TrajectoryStep *step) {
    KeptFrame spare = resampler->before;
    memcpy(spare.bodies, step->frame->bodies, resampler->header->scene.bodies.count * sizeof(BodyState));
    memcpy(spare.points, step->frame->points, resampler->point_count * sizeof(DVec3));
    spare.step = step->step;
    resampler->before = resampler->after;
    resampler->after = spare;
    if (resampler->kept < 2) resampler->kept++;
}

// Reads until the kept frames lie about the step, or are the last two.
static bool reach(Resampler *resampler, double step, Error *error) {
    double chunk = (double)CHUNK_FRAMES * resampler->header->scene.record.every;
    bool passed = resampler->kept == 2 && step < resampler->before.step;
    if (passed || step > (resampler->kept ? resampler->after.step : 0) + chunk) {
        // One step short, so that the last frame has one before it to give velocities.
        trajectory_reader_seek(resampler->reader, step >= 1 ? (uint32_t)step - 1 : 0);
        resampler->kept = 0;
        resampler->ended = false;
    }
    while (!resampler->ended && (resampler->kept < 2 || resampler->after.step <= step)) {
        const TrajectoryStep *next;
        ReadResult result = trajectory_reader_next(resampler->reader, &next, error);
        if (result == READ_FAILED) return false;
        resampler->ended = result == READ_END;
        if (!resampler->ended && next->frame) keep(resampler, next);
    }
    return resampler->kept || error_set(error, ERROR_INPUT, "%s: the dump holds no frame", resampler->path);
}

static DVec3 between(DVec3 a, DVec3 b, double share) {
    return dvec3_add(a, dvec3_scale(dvec3_sub(b, a), share));
}

// Rounding leaves an orientation a little off unit length, and a very coarse one may leave nothing of it.
static Quat unit(Quat q) { return isnormal(quat_dot(q, q)) ? quat_normalize(q) : QUAT_IDENTITY; }

// The poses alone cannot tell a turn of more than half a circle from its opposite. So a fast body is first
// turned by its mean spin, and what is then missing is spread over the interval.
static Quat turn_between(const BodyState *a, const BodyState *b, float seconds, float share) {
    const float fast = (float)(MATH_PI / 2);
    Quat from = unit(a->pose.orientation), to = unit(b->pose.orientation);
    Vec3 turn = vec3_scale(vec3_add(a->angular_velocity, b->angular_velocity), seconds / 2);
    if (!isnormal(vec3_length(turn)) || vec3_length(turn) < fast) return quat_slerp(from, to, share);
    Quat unturned = quat_mul(quat_inverse(quat_from_rotation_vector(turn)), to);
    return unit(
        quat_mul(quat_from_rotation_vector(vec3_scale(turn, share)), quat_slerp(from, unturned, share)));
}

// The centre of mass is what moves in a line.
static BodyState body_between(const BodyState *a, const BodyState *b, Vec3 center, float seconds,
                              double share) {
    BodyState body = share < 1 ? *a : *b;
    body.pose.orientation = unit(body.pose.orientation);
    if (share <= 0 || share >= 1) return body;
    body.pose.orientation = turn_between(a, b, seconds, (float)share);
    Vec3 arm = vec3_lerp(quat_rotate(unit(a->pose.orientation), center),
                         quat_rotate(unit(b->pose.orientation), center), (float)share);
    body.pose.position = dvec3_offset(between(a->pose.position, b->pose.position, share),
                                      vec3_sub(arm, quat_rotate(body.pose.orientation, center)));
    body.velocity = vec3_lerp(a->velocity, b->velocity, (float)share);
    body.angular_velocity = vec3_lerp(a->angular_velocity, b->angular_velocity, (float)share);
    return body;
}

const Sample *resampler_at(Resampler *resampler, double step, Error *error) {
    const Scene *scene = &resampler->header->scene;
    step = fmin(fmax(step, 0), resampler->summary->last_frame_step);
    if (!reach(resampler, step, error)) return NULL;
    const KeptFrame *after = &resampler->after, *before = resampler->kept == 2 ? &resampler->before : after;
    double steps = before == after ? 1 : (double)after->step - before->step, seconds = steps / scene->rate;
    double share = fmin(fmax((step - before->step) / steps, 0), 1);
    Sample *sample = &resampler->sample;
    for (size_t i = 0; i < scene->bodies.count; i++)
        sample->bodies[i] =
            body_between(&before->bodies[i], &after->bodies[i], scene->bodies.items[i].mass.center,
                         (float)seconds, i < scene->static_count ? 0 : share);
    for (size_t i = 0; i < resampler->point_count; i++) {
        sample->points[i] = share < 1 ? between(before->points[i], after->points[i], share) : after->points[i];
        sample->point_velocities[i] =
            vec3_from(dvec3_scale(dvec3_sub(after->points[i], before->points[i]), 1 / seconds));
    }
    return sample;
}
