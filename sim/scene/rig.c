#include "sim/scene/rig.h"

#include <string.h>

#include "sim/math/functions.h"

// The transposed inverse, times the determinant.
static Mat3 cofactors(Mat3 m) {
    return (Mat3){vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
}

Affine affine_inverse(const Affine *a) {
    Mat3 across = cofactors(a->linear);
    float determinant = vec3_dot(a->linear.x, across.x);
    if (!isnormal(determinant)) return AFFINE_IDENTITY;
    Mat3 linear = mat3_scale(mat3_transpose(across), 1 / determinant);
    return (Affine){linear, vec3_negate(mat3_apply(linear, a->shift))};
}

Vec3 affine_apply_to_normal(const Affine *a, Vec3 normal) {
    Vec3 turned = vec3_normalize_or(mat3_apply(cofactors(a->linear), normal), (Vec3){0});
    return affine_mirrors(a) ? vec3_negate(turned) : turned;
}

Affine transform_to_affine(Transform transform) {
    Mat3 turn = mat3_from_quat(transform.rotation);
    Vec3 scale = transform.scale;
    return (Affine){{vec3_scale(turn.x, scale.x), vec3_scale(turn.y, scale.y), vec3_scale(turn.z, scale.z)},
                    transform.translation};
}

Transform transform_from_affine(const Affine *a) {
    Mat3 m = a->linear;
    Vec3 x = vec3_normalize_or(affine_mirrors(a) ? vec3_negate(m.x) : m.x,
                               vec3_normalize_or(vec3_cross(m.y, m.z), (Vec3){1, 0, 0}));
    Vec3 z = vec3_normalize_or(vec3_cross(x, m.y), vec3_cross(x, vec3_perpendicular(x)));
    Vec3 y = vec3_cross(z, x);
    return (Transform){a->shift,
                       quat_normalize(quat_from_mat3((Mat3){x, y, z})),
                       {vec3_dot(x, m.x), vec3_dot(y, m.y), vec3_dot(z, m.z)}};
}

// Two keys of a channel, and the share of the way from one to the other.
typedef struct KeyPair {
    uint32_t first, second;
    float share, span;
} KeyPair;

static KeyPair find_keys(const RigChannel *channel, float time) {
    uint32_t low = 0;
    for (uint32_t high = channel->key_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    if (channel->curve == CURVE_STEP || low + 1 == channel->key_count || time <= channel->times[low])
        return (KeyPair){low, low, 0, 0};
    float span = channel->times[low + 1] - channel->times[low];
    return (KeyPair){low, low + 1, (time - channel->times[low]) / span, span};
}

// A cubic is Hermite's: (2t^3 - 3t^2 + 1) v0 + (t^3 - 2t^2 + t) h b0 + (3t^2 - 2t^3) v1 + (t^3 - t^2) h a1.
static float sample(const RigChannel *channel, KeyPair keys, uint32_t component) {
    const size_t width = channel->width, stride = channel->curve == CURVE_CUBIC ? 3 * width : width;
    const float *from = channel->values + keys.first * stride + component,
                *to = channel->values + keys.second * stride + component;
    float t = keys.share, rise = t * t * (3 - 2 * t);
    if (channel->curve != CURVE_CUBIC) return *from + t * (*to - *from);
    return (1 - rise) * from[width] + rise * to[width] +
           keys.span * t * (1 - t) * ((1 - t) * from[2 * width] - t * to[0]);
}

static Quat sample_turn(const RigChannel *channel, KeyPair keys) {
    Quat q = {sample(channel, keys, 0), sample(channel, keys, 1), sample(channel, keys, 2),
              sample(channel, keys, 3)};
    return isnormal(quat_dot(q, q)) ? quat_normalize(q) : QUAT_IDENTITY;
}

static void play_channel(RigPose *pose, const RigChannel *channel, float time) {
    KeyPair keys = find_keys(channel, time);
    if (channel->kind == CHANNEL_WEIGHTS) {
        for (uint32_t i = 0; i < channel->width; i++)
            pose->morph_weights[channel->target + i] = sample(channel, keys, i);
        return;
    }
    Transform *local = &pose->locals[channel->target];
    if (channel->kind != CHANNEL_ROTATION)
        *(channel->kind == CHANNEL_SCALE ? &local->scale : &local->translation) =
            (Vec3){sample(channel, keys, 0), sample(channel, keys, 1), sample(channel, keys, 2)};
    else if (channel->curve != CURVE_LINEAR)
        local->rotation = sample_turn(channel, keys);
    else
        local->rotation =
            quat_slerp(sample_turn(channel, (KeyPair){keys.first, keys.first, 0, 0}),
                       sample_turn(channel, (KeyPair){keys.second, keys.second, 0, 0}), keys.share);
}

static void relax(RigPose *pose, const Rig *rig) {
    for (uint32_t i = 0; i < rig->node_count; i++) pose->locals[i] = rig->nodes[i].rest;
    for (uint32_t i = 0; i < rig->morph_count; i++) pose->morph_weights[i] = rig->morphs[i].rest_weight;
}

static void find_frames(RigPose *pose, const Rig *rig) {
    for (uint32_t i = 0; i < rig->node_count; i++) {
        Affine local = transform_to_affine(pose->locals[i]);
        pose->frames[i] = i ? affine_mul(&pose->frames[rig->nodes[i].parent], &local) : local;
        pose->bones[i] = affine_mul(&pose->frames[i], &rig->nodes[i].inverse_bind);
    }
}

bool rig_pose_create(RigPose *pose, const Rig *rig, Arena *arena) {
    pose->locals = arena_allocate(arena, rig->node_count, sizeof *pose->locals);
    pose->frames = arena_allocate(arena, rig->node_count, sizeof *pose->frames);
    pose->bones = arena_allocate(arena, rig->node_count, sizeof *pose->bones);
    pose->morph_weights = arena_allocate(arena, rig->morph_count, sizeof *pose->morph_weights);
    if (!pose->locals || !pose->frames || !pose->bones || !pose->morph_weights) return false;
    relax(pose, rig);
    find_frames(pose, rig);
    return true;
}

static void lead_in(RigPose *pose, const Rig *rig, float time_share) {
    float share = time_share * time_share * (3 - 2 * time_share);
    for (uint32_t i = 0; i < rig->node_count; i++) {
        Transform from = rig->nodes[i].rest, to = pose->locals[i];
        pose->locals[i] =
            (Transform){vec3_lerp(from.translation, to.translation, share),
                        quat_slerp(from.rotation, to.rotation, share), vec3_lerp(from.scale, to.scale, share)};
    }
    for (uint32_t i = 0; i < rig->morph_count; i++)
        pose->morph_weights[i] += (1 - share) * (rig->morphs[i].rest_weight - pose->morph_weights[i]);
}

void rig_play(RigPose *pose, const Rig *rig, Playback playback, double seconds) {
    double time = seconds > playback.lead_in ? (seconds - playback.lead_in) * playback.speed : 0,
           duration = (double)rig->duration;
    if (time > duration)
        time = playback.loop && duration > 0 ? time - duration * floor(time / duration) : duration;
    relax(pose, rig);
    for (uint32_t i = 0; i < rig->channel_count; i++) play_channel(pose, &rig->channels[i], (float)time);
    if (seconds < playback.lead_in) lead_in(pose, rig, (float)(seconds / playback.lead_in));
    find_frames(pose, rig);
}

void rig_skin(const RigPose *pose, const Rig *rig, const LookMesh *mesh, Vec3 *vertices) {
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    for (uint32_t k = 0; k < rig->morph_count; k++) {
        const RigMorph *morph = &rig->morphs[k];
        float weight = pose->morph_weights[k];
        for (uint32_t i = 0; weight != 0 && i < morph->count; i++)
            vertices[morph->vertices[i]] =
                vec3_add_scaled(vertices[morph->vertices[i]], morph->offsets[i], weight);
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        Vec3 sum = {0};
        for (uint32_t i = rig->weight_starts[v]; i < rig->weight_starts[v + 1]; i++)
            sum = vec3_add_scaled(sum, affine_apply(&pose->bones[rig->weights[i].node], vertices[v]),
                                  rig->weights[i].weight);
        vertices[v] = sum;
    }
}

Affine rig_blend(const RigPose *pose, const RigWeight *weights, uint32_t count) {
    Affine sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Affine *bone = &pose->bones[weights[i].node];
        sum = (Affine){mat3_add(sum.linear, mat3_scale(bone->linear, weights[i].weight)),
                       vec3_add_scaled(sum.shift, bone->shift, weights[i].weight)};
    }
    return sum;
}
