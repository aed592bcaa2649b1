#include "formats/trajectory/watch.h"

#include "sim/math/functions.h"

#define LOAD_SECONDS 0.25

typedef struct LoadSum {
    double force, torque;
    DVec3 vectors[2];
} LoadSum;

// Of a body or a patch since the last frame. The rest is measured from where it was then.
typedef struct Track {
    WorldPose start;
    double low[3], high[3], sum[3];
    double turn;
    Quat turned; // at the latest step
    DVec3 swing;
    uint32_t disabled_steps;
} Track;

uint32_t watch_load_steps(double rate) {
    return (uint32_t)fmin(fmax(round(rate * LOAD_SECONDS), 1), INT32_MAX);
}

double watch_angle_between(Quat a, Quat b) {
    if (a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w) return 0;
    DVec3 u = dvec3_from(quat_vector(a)), v = dvec3_from(quat_vector(b));
    DVec3 sine =
        dvec3_add(dvec3_sub(dvec3_scale(u, (double)b.w), dvec3_scale(v, (double)a.w)), dvec3_cross(v, u));
    double length = dvec3_length(sine), cosine = fabs(dvec3_dot(u, v) + (double)a.w * (double)b.w);
    return isfinite(length + cosine) ? 2 * math_atan2(length, cosine) : MATH_PI;
}

bool load_meter_add(LoadMeter *meter, const JointState *joints, size_t count) {
    if (!ARRAY_RESIZE(meter->sums, count) || !ARRAY_RESIZE(meter->means, count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (meter->samples == 0) meter->sums.items[i] = (LoadSum){0};
        meter->sums.items[i].force += (double)joints[i].force;
        meter->sums.items[i].torque += (double)joints[i].torque;
        DVec3 *vectors = meter->sums.items[i].vectors;
        vectors[0] = dvec3_offset(vectors[0], joints[i].reaction_force);
        vectors[1] = dvec3_offset(vectors[1], joints[i].reaction_torque);
    }
    meter->samples++;
    return true;
}

static Vec3 direction_of(DVec3 sum, double size) {
    return vec3_from(dvec3_scale(sum, size > 0 ? 1 / size : 0));
}

static JointLoadArray means_so_far(LoadMeter *meter) {
    if (meter->samples == 0) return (JointLoadArray){0};
    for (size_t i = 0; i < meter->sums.count; i++) {
        const LoadSum *sum = &meter->sums.items[i];
        meter->means.items[i] = (JointLoad){
            (float)(sum->force / meter->samples),
            (float)(sum->torque / meter->samples),
            {direction_of(sum->vectors[0], sum->force), direction_of(sum->vectors[1], sum->torque)}};
    }
    return meter->means;
}

JointLoadArray load_meter_read(LoadMeter *meter) {
    JointLoadArray means = means_so_far(meter);
    meter->samples = 0;
    return means;
}

void load_meter_free(LoadMeter *meter) {
    ARRAY_FREE(meter->sums);
    ARRAY_FREE(meter->means);
}

// Of the two quaternions for the turn, the one that follows on from the step before, so that a whole turn shows
// its direction.
static Quat turn_to(const Track *track, Quat orientation) {
    Quat start = track->start.orientation, last = track->turned;
    Quat q = quat_mul(orientation, (Quat){.x = -start.x, .y = -start.y, .z = -start.z, .w = start.w});
    bool flips = q.x * last.x + q.y * last.y + q.z * last.z + q.w * last.w < 0;
    return flips ? (Quat){.x = -q.x, .y = -q.y, .z = -q.z, .w = -q.w} : q;
}

static void follow(Track *track, WorldPose pose, bool disabled) {
    track->disabled_steps += disabled;
    track->turned = turn_to(track, pose.orientation);
    track->swing = dvec3_offset(track->swing, quat_vector(track->turned));
    DVec3 way = dvec3_sub(pose.position, track->start.position);
    const double moved[3] = {way.x, way.y, way.z};
    for (int axis = 0; axis < 3; axis++) {
        track->sum[axis] += moved[axis];
        if (moved[axis] < track->low[axis]) track->low[axis] = moved[axis];
        if (moved[axis] > track->high[axis]) track->high[axis] = moved[axis];
    }
    track->turn = fmax(track->turn, watch_angle_between(pose.orientation, track->start.orientation));
}

static Excursion excursion_to(const Track *track, WorldPose end, uint32_t inner_steps) {
    DVec3 way = dvec3_sub(end.position, track->start.position);
    const double moved[3] = {way.x, way.y, way.z};
    DVec3 swing = dvec3_sub(dvec3_scale(track->swing, 2.0 / inner_steps),
                            dvec3_from(quat_vector(turn_to(track, end.orientation))));
    Excursion excursion = {
        .swing = {(float)swing.x, (float)swing.y, (float)swing.z},
        .disabled_steps = track->disabled_steps,
        .turn = (float)fmax(track->turn - watch_angle_between(end.orientation, track->start.orientation), 0)};
    for (int axis = 0; axis < 3; axis++) {
        excursion.lengths[axis] = (float)fmax(fmin(moved[axis], 0) - track->low[axis], 0);
        excursion.lengths[3 + axis] = (float)fmax(track->high[axis] - fmax(moved[axis], 0), 0);
        excursion.lengths[6 + axis] = (float)(track->sum[axis] / inner_steps - moved[axis] / 2);
    }
    return excursion;
}

static bool visit(Watch *watch, size_t index, WorldPose pose, bool disabled, bool recorded) {
    const Track fresh = {.start = pose, .turned = QUAT_IDENTITY};
    if (index == watch->tracks.count) return ARRAY_PUSH(watch->tracks, fresh);
    Track *track = &watch->tracks.items[index];
    if (!recorded) {
        follow(track, pose, disabled);
        return true;
    }
    Track ended = *track;
    *track = fresh;
    return watch->inner_steps == 0 ||
           ARRAY_PUSH(watch->excursions, excursion_to(&ended, pose, watch->inner_steps));
}

static WorldPose patch_pose(const ClothState *cloth, uint32_t patch) {
    uint32_t first = patch * PATCH_VERTICES, end = count_min(first + PATCH_VERTICES, cloth->vertex_count);
    DVec3 sum = {0};
    for (uint32_t i = first; i < end; i++)
        sum = dvec3_offset(sum, (Vec3){cloth->x[i], cloth->y[i], cloth->z[i]});
    return (WorldPose){dvec3_add(cloth->origin, dvec3_scale(sum, 1.0 / (end - first))), QUAT_IDENTITY};
}

static bool visit_all(Watch *watch, const Scene *scene, bool recorded, const Frame *frame) {
    size_t index = 0;
    for (size_t i = scene->static_count; i < scene->bodies.count; i++)
        if (!visit(watch, index++, frame->bodies[i].pose, frame->bodies[i].disabled, recorded)) return false;
    for (size_t i = 0; i < scene->cloths.count; i++)
        for (uint32_t patch = 0; patch < watch_count_patches(frame->cloths[i].vertex_count); patch++)
            if (!visit(watch, index++, patch_pose(&frame->cloths[i], patch), false, recorded)) return false;
    watch->inner_steps = recorded ? 0 : watch->inner_steps + 1;
    return true;
}

bool watch_observe(Watch *watch, const Scene *scene, uint32_t step, bool recorded, const Frame *frame) {
    watch->excursions.count = 0;
    if (step > 0 && !load_meter_add(&watch->meter, frame->joints, scene->joints.count)) return false;
    bool due = step % watch_load_steps(scene->rate) == 0 || step == scene->steps;
    watch->loads = due                        ? load_meter_read(&watch->meter)
                   : step == watch->scope_end ? means_so_far(&watch->meter)
                                              : (JointLoadArray){0};
    return scene->record.every == 1 || visit_all(watch, scene, recorded, frame);
}

void watch_free(Watch *watch) {
    ARRAY_FREE(watch->tracks);
    ARRAY_FREE(watch->excursions);
    load_meter_free(&watch->meter);
}
