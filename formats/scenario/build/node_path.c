// Makes the keys of a path that follows a node of a glTF file, or a bone of a character.
#include <string.h>

#include "formats/scenario/build/characters.h"

// There is a key at every step, and so many in a second at the least.
#define LEAST_KEY_RATE 60.0

// What plays the clip. A file alone plays it as it is, in the enclosing frame.
typedef struct Player {
    const Node *holder; // of `file` and `clip`
    Playback playback;
    WorldPose pose;
    Vec3 scale;
} Player;

static bool find_player(Builder *builder, const PathSpec *spec, Player *player) {
    *player = (Player){spec->node, {.speed = 1}, {.orientation = QUAT_IDENTITY}, {1, 1, 1}};
    if (!spec->character) return true;
    if (spec->loop)
        return reader_error(builder->reader, PLACE(spec, loop), "the character says whether its clip loops");
    Nearest nearest = {.word = spec->character};
    for (uint32_t i = 0; i < builder->kit->characters.count; i++) {
        const CharacterSpec *own = &builder->kit->characters.items[i];
        if (!own->name) continue;
        nearest_offer(&nearest, own->name);
        if (strcmp(own->name, spec->character) != 0) continue;
        *player = (Player){own->node, {own->speed, own->lead_in, own->loop}, POSE_OF(own), own->scale};
        return !own->node->damaged;
    }
    return reader_error(builder->reader, PLACE(spec, character),
                        "no character beside this body is named '%s'%s", spec->character,
                        nearest_hint(builder->reader, &nearest));
}

static bool sample_keys(Builder *builder, const Model *model, const Rig *rig, uint32_t node,
                        const Player *player, PoseTable *poses) {
    double rate = builder->scene->rate, run = builder->last_step / rate,
           key_rate = rate * ceil(LEAST_KEY_RATE / rate);
    Playback playback = player->playback;
    double end = playback.loop ? run : fmin(playback.lead_in + (double)rig->duration / playback.speed, run);
    // A clip's length is a float, and may be just past a key.
    double count = ceil(end * key_rate * (1 - 1e-6)) + 1;
    if (count > LIMIT_COPIED_ITEMS) return build_count_items(builder, player->holder, (size_t)count);
    RigPose pose;
    if (!rig_pose_create(&pose, rig, &builder->reader->arena) || !ARRAY_RESIZE(poses->keys, (size_t)count))
        return reader_no_memory(builder->reader);
    Affine stretch = {mat3_diagonal(player->scale), {0, 0, 0}};
    for (size_t i = 0; i < poses->keys.count; i++) {
        double time = i + 1 < poses->keys.count ? (double)i / key_rate : end;
        rig_play(&pose, rig, playback, time);
        Affine frame = affine_mul(&stretch, &pose.frames[node]);
        Pose own = model_pose_of(model, &frame);
        if (!isfinite(vec3_length(own.position)) || !isnormal(quat_dot(own.orientation, own.orientation)))
            return reader_error(builder->reader, player->holder, "at %g s the node has no finite pose", time);
        poses->keys.items[i] = (PathKey){.time = time, .pose = world_pose_mul(player->pose, own)};
    }
    poses->has_turn = true;
    return true;
}

bool build_node_keys(Builder *builder, const char *owner, const PathSpec *spec, PoseTable *poses) {
    if (!spec->part)
        return reader_error(builder->reader, spec->node, "the path needs the 'node' that it follows");
    if (spec->keys.count)
        return reader_error(builder->reader, spec->node, "'node' needs 'file' or 'character' beside it");
    Player player;
    if (!find_player(builder, spec, &player)) return false;
    FileUse file = {node_place(player.holder, "file"), owner};
    const Model *model = build_read_model(builder, file);
    const ModelClip *clip;
    if (!model || !build_find_clip(builder, model, player.holder, &clip)) return false;
    uint32_t node = build_find_node(builder, file, model, node_find(spec->node, "node"));
    if (node == NO_INDEX) return false;
    // An exporter may give each object a clip of its own, so the default is the first that moves this one.
    const ModelClip *first = clip;
    bool chosen = spec->character || spec->clip, moves = false;
    for (; clip && clip < (chosen ? first + 1 : model->clips + model->clip_count) && !moves; clip += !moves)
        for (const RigChannel *channel = clip->channels; channel < clip->channels + clip->channel_count;
             channel++)
            moves |= channel->kind != CHANNEL_WEIGHTS && channel->target <= node &&
                     node < model->ends[channel->target];
    if (!moves) reader_warn(builder->reader, spec->node, "no clip that plays moves the node '%s'", spec->part);
    Rig rig = model->rig;
    if (moves) {
        rig.channels = clip->channels;
        rig.channel_count = clip->channel_count;
        rig.duration = clip->duration;
    }
    return sample_keys(builder, model, &rig, node, &player, poses);
}
