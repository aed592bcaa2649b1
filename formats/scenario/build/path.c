// Makes the path of a kinematic body, from keys or from a table.
#include "formats/scenario/build/characters.h"

#include "sim/math/functions.h"

typedef struct Keys {
    PoseTable poses;
    bool has_position;
} Keys;

static bool keys_from_list(Builder *builder, const PathSpec *spec, Keys *keys) {
    for (uint32_t i = 0; i < spec->keys.count; i++) {
        const PathKeySpec *key = &spec->keys.items[i];
        if (i > 0 && key->time <= spec->keys.items[i - 1].time)
            return reader_error(builder->reader, PLACE(key, time),
                                "each key must come later than the one before it");
        if (i > 0 && !GIVEN(key, position) && dvec3_length(key[-1].position) > 0)
            reader_warn(builder->reader, key->node,
                        "this key has no 'position', so the body goes to the origin; repeat the last to stay");
        keys->has_position |= GIVEN(key, position);
        keys->poses.has_turn |= TURN_GIVEN(key);
        if (!ARRAY_PUSH(keys->poses.keys, (PathKey){.time = key->time, .pose = POSE_OF(key)}))
            return reader_no_memory(builder->reader);
    }
    return true;
}

static bool keys_from_file(Builder *builder, FileUse file, Keys *keys) {
    Bytes bytes;
    Error error = {0};
    if (!build_read_file(builder, file, &bytes)) return false;
    bool fine = bytes_decode_text(&bytes, &error) && poses_read(bytes.data, &keys->poses, &error);
    keys->has_position = true;
    bytes_free(&bytes);
    return fine || build_refuse_file(builder, file, &error);
}

// The sum of the small turns through which angles go evenly from one rotation to another.
static Vec3 written_turn(DVec3 from, DVec3 to) {
    DVec3 change = dvec3_sub(to, from);
    int pieces = (int)fmin(dvec3_length(change) / 30 + 1, 1e6);
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < pieces; i++) {
        Quat before = quat_from_degrees(dvec3_add(from, dvec3_scale(change, (double)i / pieces)));
        Quat after = quat_from_degrees(dvec3_add(from, dvec3_scale(change, (i + 1.0) / pieces)));
        sum = vec3_add(sum, quat_to_rotation_vector(quat_mul(after, quat_inverse(before))));
    }
    return sum;
}

// Between two keys a body turns about one axis: the short way round, plus the whole turns that bring it nearest
// to what their rotations say.
static void find_turns(const PathSpec *spec, PathKey *keys, size_t count) {
    const float whole = (float)(2 * MATH_PI);
    for (size_t i = 1; i < count; i++) {
        Vec3 turn = quat_to_rotation_vector(
            quat_mul(keys[i].pose.orientation, quat_inverse(keys[i - 1].pose.orientation)));
        keys[i].turn = turn;
        if (!spec->keys.count || GIVEN(&spec->keys.items[i - 1], orientation) ||
            GIVEN(&spec->keys.items[i], orientation))
            continue;
        Vec3 written = written_turn(spec->keys.items[i - 1].rotation, spec->keys.items[i].rotation);
        Vec3 axis = vec3_normalize_or(vec3_length(turn) > 1e-5F ? turn : written, written);
        keys[i].turn =
            vec3_add_scaled(turn, axis, whole * floorf(vec3_dot(vec3_sub(written, turn), axis) / whole + 0.5F));
    }
}

// A position or a turn that no key gives stays the body's own.
bool build_path(Builder *builder, const char *owner, const BodySpec *body, ScenePath *path) {
    const PathSpec *spec = body->path;
    if (!vec3_is_zero(body->velocity) || !vec3_is_zero(body->angular_velocity))
        return reader_error(builder->reader, spec->node,
                            "'%s' has a path, which sets its velocity; give one or the other", owner);
    bool of_node = spec->part || spec->clip || spec->character || (spec->file && model_is_path(spec->file));
    Keys keys = {.has_position = of_node};
    bool fine = of_node      ? build_node_keys(builder, owner, spec, &keys.poses)
                : spec->file ? keys_from_file(builder, (FileUse){PLACE(spec, file), owner}, &keys)
                             : keys_from_list(builder, spec, &keys);
    if (fine && keys.poses.keys.count == 0)
        fine = reader_error(builder->reader, spec->node, "the path of '%s' has no keys", owner);
    WorldPose own = POSE_OF(body);
    for (size_t i = 0; i < keys.poses.keys.count; i++) {
        if (!keys.has_position) keys.poses.keys.items[i].pose.position = own.position;
        if (!keys.poses.has_turn) keys.poses.keys.items[i].pose.orientation = own.orientation;
    }
    if (fine) find_turns(spec, keys.poses.keys.items, keys.poses.keys.count);
    const PathKey *kept =
        fine ? build_copy_items(builder, keys.poses.keys.items, keys.poses.keys.count, sizeof *kept) : NULL;
    if (kept)
        *path = (ScenePath){kept, (uint32_t)keys.poses.keys.count, spec->interpolation == INTERPOLATION_SMOOTH,
                            spec->loop};
    ARRAY_FREE(keys.poses.keys);
    return kept != NULL;
}
