#include "formats/export/keys.h"

#include "formats/drawing/blend.h"

// A body may stray between keys by this share of its reach, and by this many metres at most.
#define STRAY_SHARE 0.02F
#define MOST_STRAY 0.003F

typedef struct Survey {
    AnchorArray anchors;
    Vec3 *velocities;     // of each anchor, in the frame before
    float *accelerations; // the largest for each of the scene's bodies
} Survey;

// Of a point of the body about its origin.
static float centripetal(const BodyState *body, Vec3 point) {
    Vec3 spin = body->angular_velocity;
    return vec3_length(spin) * vec3_length(vec3_cross(spin, quat_rotate(body->pose.orientation, point)));
}

static void survey_frame(Survey *survey, const Stage *stage, const Sample *sample, float fps) {
    const SceneBody *bodies = stage->scene->bodies.items;
    for (size_t i = stage->static_count; i < stage->bodies.count; i++) {
        uint32_t body = stage->bodies.items[i];
        survey->accelerations[body] =
            fmaxf(survey->accelerations[body], centripetal(&sample->bodies[body], bodies[body].mass.center));
    }
    for (size_t i = 0; i < survey->anchors.count; i++) {
        Anchor anchor = survey->anchors.items[i];
        const BodyState *body = &sample->bodies[anchor.body];
        Vec3 velocity = blend_point_velocity(body, bodies[anchor.body].mass.center, anchor.point);
        float most =
            fmaxf(centripetal(body, anchor.point), vec3_distance(velocity, survey->velocities[i]) * fps);
        survey->accelerations[anchor.body] = fmaxf(survey->accelerations[anchor.body], most);
        survey->velocities[i] = velocity;
    }
}

static bool survey_frames(Survey *survey, const Stage *stage, Error *error) {
    const ExportJob *job = stage->job;
    bool may_stray = survey->anchors.count > 0 && stage->bodies.count > stage->static_count;
    for (size_t i = stage->static_count; i < stage->bodies.count; i++)
        may_stray |= !vec3_is_zero(stage->scene->bodies.items[stage->bodies.items[i]].mass.center);
    for (uint32_t frame = 0; may_stray && job->frame_count > 1 && frame < job->frame_count; frame++) {
        const Sample *sample = resampler_at(job->resampler, export_frame_step(job, frame), error);
        if (!sample) return false;
        survey_frame(survey, stage, sample, frame ? (float)job->options.fps : 0);
    }
    return true;
}

// At an acceleration a, a point lies a T^2 / 8 from the chord between keys that are T apart.
static uint32_t count_keys(const Stage *stage, const SceneBody *body, float acceleration) {
    float reach = 0;
    for (uint32_t i = body->first_part; i < body->first_part + body->part_count; i++) {
        const ScenePart *part = &stage->scene->parts.items[i];
        reach = fmaxf(reach, stage->scene->geometries.items[part->geometry].reach);
    }
    double allowed = (double)(reach > 0 ? fminf(STRAY_SHARE * reach, MOST_STRAY) : MOST_STRAY);
    double needed = sqrt((double)acceleration / (8 * allowed)) / stage->job->options.fps;
    uint32_t count = 1;
    while (count < needed && count < 1U << (KEYS_LEVELS - 1) &&
           stage->job->frame_count <= KEYS_MOST / (2 * count))
        count *= 2;
    return count;
}

static bool lay_out(Keys *keys, Stage *stage, const float *accelerations) {
    uint32_t total = 0;
    keys->most = 1;
    for (size_t i = 0; i < stage->bodies.count; i++) {
        uint32_t body = stage->bodies.items[i];
        keys->counts[body] = count_keys(stage, &stage->scene->bodies.items[body], accelerations[body]);
        keys->firsts[body] = total;
        total += keys->counts[body];
        keys->most = count_max(keys->most, keys->counts[body]);
    }
    stage->key_counts = keys->counts;
    stage->fastest_spin = 0;
    keys->poses = memory_allocate(total, sizeof *keys->poses);
    return keys->poses != NULL;
}

bool keys_plan(Keys *keys, Stage *stage, Error *error) {
    size_t count = stage->scene->bodies.count;
    Survey survey = {.accelerations = memory_allocate(count, sizeof(float))};
    keys->counts = memory_allocate(count, sizeof *keys->counts);
    keys->firsts = memory_allocate(count, sizeof *keys->firsts);
    if (blend_list_anchors(&survey.anchors, stage->scene))
        survey.velocities = memory_allocate(survey.anchors.count, sizeof(Vec3));
    bool planned = keys->counts && keys->firsts && survey.accelerations && survey.velocities
                       ? survey_frames(&survey, stage, error) &&
                             (lay_out(keys, stage, survey.accelerations) || error_no_memory(error))
                       : error_no_memory(error);
    ARRAY_FREE(survey.anchors);
    free(survey.velocities);
    free(survey.accelerations);
    return planned;
}

void keys_free(Keys *keys) {
    free(keys->counts);
    free(keys->firsts);
    free(keys->poses);
}

// An orientation never flips its sign from one key to the next.
bool keys_go_to(Keys *keys, Stage *stage, uint32_t frame, Error *error) {
    for (uint32_t tick = 1; tick <= keys->most; tick++) {
        if (!stage_go_to(stage, fmax(frame - 1.0 + (double)tick / keys->most, 0), error)) return false;
        for (size_t i = stage->static_count; i < stage->bodies.count; i++) {
            uint32_t body = stage->bodies.items[i], count = keys->counts[body];
            if (tick * count % keys->most) continue;
            uint32_t key = tick * count / keys->most - 1;
            WorldPose pose = stage->poses[body], *own = keys->poses + keys->firsts[body];
            if (quat_dot(pose.orientation, own[(key + count - 1) % count].orientation) < 0)
                pose.orientation = quat_scale(pose.orientation, -1);
            own[key] = pose;
        }
    }
    return true;
}
