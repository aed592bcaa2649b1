// Makes the path of a kinematic body, from keys or from a table.
#include "formats/scenario/build/builder.h"

#include "formats/asset/poses.h"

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
        if (!ARRAY_PUSH(keys->poses.keys, (PathKey){key->time, POSE_OF(key)}))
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

// A position or a turn that no key gives stays the body's own.
bool build_path(Builder *builder, const char *owner, const BodySpec *body, ScenePath *path) {
    const PathSpec *spec = body->path;
    if (!vec3_is_zero(body->velocity) || !vec3_is_zero(body->angular_velocity))
        return reader_error(builder->reader, spec->node,
                            "'%s' has a path, which sets its velocity; give one or the other", owner);
    Keys keys = {0};
    bool fine = spec->file ? keys_from_file(builder, (FileUse){PLACE(spec, file), owner}, &keys)
                           : keys_from_list(builder, spec, &keys);
    if (fine && keys.poses.keys.count == 0)
        fine = reader_error(builder->reader, spec->node, "the path of '%s' has no keys", owner);
    WorldPose own = POSE_OF(body);
    for (size_t i = 0; i < keys.poses.keys.count; i++) {
        if (!keys.has_position) keys.poses.keys.items[i].pose.position = own.position;
        if (!keys.poses.has_turn) keys.poses.keys.items[i].pose.orientation = own.orientation;
    }
    const PathKey *kept =
        fine ? build_copy_items(builder, keys.poses.keys.items, keys.poses.keys.count, sizeof *kept) : NULL;
    if (kept)
        *path = (ScenePath){kept, (uint32_t)keys.poses.keys.count, spec->interpolation == INTERPOLATION_SMOOTH,
                            spec->loop};
    ARRAY_FREE(keys.poses.keys);
    return kept != NULL;
}
