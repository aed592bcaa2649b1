#include "formats/drawing/resample.h"

#include <string.h>

#include "formats/drawing/blend.h"
#include "formats/trajectory/layout.h"

typedef struct KeptFrame {
    uint32_t step;
    BodyState *bodies;
    DVec3 *points;
} KeptFrame;

typedef struct Pivot {
    Vec3 point;
    float misfit;
} Pivot;

struct Resampler {
    TrajectoryReader *reader;
    char *path;
    const TrajectoryHeader *header;
    const TrajectorySummary *summary;
    size_t point_count; // 0 when cloth was not asked for
    KeptFrame before, after;
    uint32_t kept; // how many of the two hold a frame; `after` is filled first
    bool ended;
    AnchorArray anchors;
    Pivot *pivots; // of each body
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
    resampler->pivots = memory_allocate(bodies, sizeof(Pivot));
    return resampler->sample.point_velocities && resampler->pivots &&
           blend_list_anchors(&resampler->anchors, &resampler->header->scene);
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
                            resampler->pivots,
                            resampler->anchors.items,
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

static Blend blend_of(const Scene *scene, const KeptFrame *before, const KeptFrame *after, size_t body) {
    uint32_t steps = after->step - before->step;
    return (Blend){&before->bodies[body], &after->bodies[body], scene->bodies.items[body].mass.center,
                   (float)(steps / scene->rate), steps == 1};
}

static void try_pivot(Pivot *best, Blend blend, Vec3 point) {
    float misfit = blend_misfit(blend, point);
    if (misfit < best->misfit) *best = (Pivot){point, misfit};
}

// A body turns about its centre of mass, its origin or one of its joints.
static void choose_pivots(Resampler *resampler) {
    const Scene *scene = &resampler->header->scene;
    for (size_t i = scene->static_count; i < scene->bodies.count; i++) {
        Blend blend = blend_of(scene, &resampler->before, &resampler->after, i);
        resampler->pivots[i] = (Pivot){blend.center, blend_misfit(blend, blend.center)};
        if (!vec3_is_zero(blend.center)) try_pivot(&resampler->pivots[i], blend, (Vec3){0});
    }
    for (size_t i = 0; i < resampler->anchors.count; i++) {
        Anchor anchor = resampler->anchors.items[i];
        try_pivot(&resampler->pivots[anchor.body],
                  blend_of(scene, &resampler->before, &resampler->after, anchor.body), anchor.point);
    }
}

const Sample *resampler_at(Resampler *resampler, double step, Error *error) {
    const Scene *scene = &resampler->header->scene;
    step = fmin(fmax(step, 0), resampler->summary->last_frame_step);
    if (!reach(resampler, step, error)) return NULL;
    const KeptFrame *after = &resampler->after, *before = resampler->kept == 2 ? &resampler->before : after;
    double steps = before == after ? 1 : (double)after->step - before->step, seconds = steps / scene->rate;
    double share = fmin(fmax((step - before->step) / steps, 0), 1);
    Sample *sample = &resampler->sample;
    sample->step = step;
    if (before != after && share > 0 && share < 1) choose_pivots(resampler);
    for (size_t i = 0; i < scene->bodies.count; i++)
        sample->bodies[i] = blend_body(blend_of(scene, before, after, i), resampler->pivots[i].point,
                                       i < scene->static_count || before == after ? 0 : share);
    for (size_t i = 0; i < resampler->point_count; i++) {
        sample->points[i] = share < 1 ? between(before->points[i], after->points[i], share) : after->points[i];
        sample->point_velocities[i] =
            vec3_from(dvec3_scale(dvec3_sub(after->points[i], before->points[i]), 1 / seconds));
    }
    return sample;
}
