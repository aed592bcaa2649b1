// Exports are read back, and compared with the formulas of the run. make interop opens them in real programs.
#include "formats/export/export.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <unistd.h>

#include "formats/file.h"
#include "sim/math/functions.h"
#include "tests/support/command.h"
#include "tests/support/recording.h"

enum { GLB_JSON_SIZE = 12, GLB_JSON = 20, GLB_CHUNK_HEAD = 8, PC2_HEAD = 32 };

static Recording *recording;
static ExportOptions options;
static Text warnings;
static Error error;
static json_t *gltf;
static const char *binary;

static void record(RecordingPlan plan) {
    recording = recording_create(plan);
    options = (ExportOptions){
        .source = recording_write(recording, "run.traj"), .steps = {0, NO_INDEX, 1}, .scale = 1};
}

static void tear_down(void) {
    json_decref(gltf);
    text_free(&warnings);
    error_clear(&error);
    recording_free(recording);
}

static bool try_export(const char *name) {
    options.output = recording_path(recording, name);
    return export_trajectory(options, NULL, &warnings, &error);
}

static const char *exported(const char *name, size_t *size) {
    cr_assert(try_export(name), "%s", error_message(&error));
    return recording_load(recording, options.output, size);
}

static void only(const char *const *glob) {
    options.globs = glob;
    options.glob_count = 1;
}

static uint32_t word_at(const char *bytes, size_t offset, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes + offset, sizeof word);
    return big_endian ? __builtin_bswap32(word) : word;
}

static float float_at(const char *bytes, size_t offset, bool big_endian) {
    union {
        uint32_t word;
        float value;
    } both = {word_at(bytes, offset, big_endian)};
    return both.value;
}

static size_t count_of(const char *text, const char *words) {
    size_t count = 0;
    for (; (text = strstr(text, words)) != NULL; text++) count++;
    return count;
}

static json_t *entry(const json_t *object, const char *list, size_t index) {
    return json_array_get(json_object_get(object, list), index);
}
static size_t integer(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

static void load_glb(void) {
    size_t size;
    const char *bytes = exported("out.GLB", &size);
    uint32_t length = word_at(bytes, GLB_JSON_SIZE, false);
    gltf = json_loadb(bytes + GLB_JSON, length, 0, NULL);
    binary = bytes + GLB_JSON + length + GLB_CHUNK_HEAD;
    cr_assert(gltf && word_at(bytes, 8, false) == size &&
              binary + integer(entry(gltf, "buffers", 0), "byteLength") == bytes + size);
}

static const void *accessor_data(size_t index) {
    json_t *accessor = entry(gltf, "accessors", index);
    return binary + integer(entry(gltf, "bufferViews", integer(accessor, "bufferView")), "byteOffset") +
           integer(accessor, "byteOffset");
}

static const void *sampler_data(size_t sampler, const char *end) {
    return accessor_data(integer(entry(entry(gltf, "animations", 0), "samplers", sampler), end));
}

TestSuite(export_formats, .fini = tear_down);

Test(export_formats, a_sample_anywhere_follows_the_motion_even_of_a_fast_spin) {
    RecordingPlan plan = recording_plan();
    plan.steps = 600;
    plan.every = 2;
    plan.spin = 30; // the last body turns 400 degrees from frame to frame
    record(plan);
    Resampler *resampler = resampler_open(options.source, TRAJECTORY_EVERYTHING, &error);
    const double steps[] = {0, 0.5, 3.3, 555.25, 128, 127.5, 600, 1};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const Sample *sample = resampler_at(resampler, steps[i], &error);
        cr_assert(sample, "%s", error_message(&error));
        for (uint32_t body = 0; body < plan.bodies; body++) {
            WorldPose seen = sample->bodies[RECORDING_STATICS + body].pose,
                      right = recording_body(recording, body, steps[i] / 60).pose;
            cr_assert_lt(dvec3_length(dvec3_sub(seen.position, right.position)), 10.0 / 30 / 30 / 8 + 2e-5);
            cr_assert_gt(fabsf(quat_dot(seen.orientation, right.orientation)), 0.99999F);
        }
        cr_assert_float_eq(sample->points[0].x, steps[i] / 60, 2e-5);
        cr_assert_float_eq(sample->point_velocities[0].x, 1, 1e-3);
    }
    resampler_close(resampler);
}

Test(export_formats, glb_keys_are_even_turned_scaled_and_never_flip) {
    RecordingPlan plan = recording_plan();
    plan.spin = 9;
    plan.first_name = "a \"b\"";
    record(plan);
    options.fps = 24000.0 / 1001;
    options.up_given = true;
    options.up = UP_Z;
    options.scale = 100;
    load_glb();
    cr_assert_str_eq(json_string_value(json_object_get(entry(gltf, "nodes", RECORDING_STATICS), "name")),
                     plan.first_name);
    const float *times = sampler_data(2, "input");
    const Vec3 *places = sampler_data(2, "output");
    const Quat *turns = sampler_data(3, "output");
    // It has joints, so several keys in a frame.
    double keys_a_second = round(1 / (double)times[1] / options.fps) * options.fps;
    for (uint32_t frame = 0; frame < keys_a_second * 1.6; frame++) {
        WorldPose right = recording_body(recording, 1, frame / keys_a_second).pose;
        Vec3 at = vec3_from(right.position), axis = quat_rotate(right.orientation, (Vec3){1, 0, 0});
        cr_assert_eq(times[frame], (float)(frame / keys_a_second));
        cr_assert_lt(vec3_distance(places[frame], vec3_scale((Vec3){at.x, -at.z, at.y}, 100)), 0.05F);
        cr_assert_lt(vec3_distance(quat_rotate(turns[frame], (Vec3){1, 0, 0}), (Vec3){axis.x, -axis.z, axis.y}),
                     1e-3F);
        cr_assert(frame == 0 || quat_dot(turns[frame - 1], turns[frame]) > 0);
    }
    cr_assert_eq(warnings.count, 0);
    options.fps = 20;
    cr_assert(try_export("slow.glb") &&
              strstr(text_string(&warnings), "body_6 turns more than half a turn a frame"));
}

Test(export_formats, glb_targets_hold_the_cloth_across_several_batches) {
    RecordingPlan plan = recording_plan();
    plan.cells = 60;
    record(plan);
    static const char *const CLOTHS = "???l";
    only(&CLOTHS);
    options.fps = 120;
    load_glb();
    json_t *primitive = entry(entry(gltf, "meshes", 0), "primitives", 0);
    const Vec3 *start = accessor_data(integer(json_object_get(primitive, "attributes"), "POSITION"));
    cr_assert_eq(json_array_size(json_object_get(primitive, "targets")), 200);
    for (uint32_t step = 1; step <= 100; step += 11) {
        const Vec3 *moved = accessor_data(integer(entry(primitive, "targets", 2 * step - 1), "POSITION"));
        recording_go_to(recording, step);
        for (uint32_t i = 0; i < 61 * 61; i += 372)
            cr_assert_lt(
                vec3_distance(vec3_add(start[i], moved[i]), vec3_from(recording_point(recording, 1, i))),
                2e-5F);
    }
}

// What a player makes of a channel at a time: the key before it, and how far it is towards the next.
typedef struct Playing {
    size_t key, output;
    float share;
} Playing;

static Playing play(size_t node, const char *path, float time) {
    json_t *animation = entry(gltf, "animations", 0), *channel;
    size_t index;
    json_array_foreach(json_object_get(animation, "channels"), index, channel) {
        json_t *target = json_object_get(channel, "target");
        if (integer(target, "node") != node ||
            strcmp(json_string_value(json_object_get(target, "path")), path) != 0)
            continue;
        json_t *sampler = entry(animation, "samplers", integer(channel, "sampler"));
        const float *times = accessor_data(integer(sampler, "input"));
        size_t count = integer(entry(gltf, "accessors", integer(sampler, "input")), "count"), key = 0;
        while (key + 1 < count && times[key + 1] <= time) key++;
        return (Playing){key, integer(sampler, "output"),
                         key + 1 < count ? (time - times[key]) / (times[key + 1] - times[key]) : 0};
    }
    cr_assert_fail("node %zu has no channel %s", node, path);
    return (Playing){0};
}

// The vertex of a mesh whose weights are those of one key.
static Vec3 morphed(json_t *primitive, Playing weights, size_t vertex) {
    json_t *sparse = json_object_get(entry(gltf, "accessors", weights.output), "sparse");
    size_t view = integer(json_object_get(sparse, "indices"), "bufferView");
    const uint32_t *ones = (const uint32_t *)(binary + integer(entry(gltf, "bufferViews", view), "byteOffset"));
    size_t targets = json_array_size(json_object_get(primitive, "targets"));
    cr_assert_leq(targets, 256);
    Vec3 place =
        ((const Vec3 *)accessor_data(integer(json_object_get(primitive, "attributes"), "POSITION")))[vertex];
    for (size_t i = 0; i < integer(sparse, "count"); i++) {
        const Vec3 *moves = accessor_data(integer(entry(primitive, "targets", ones[i] % targets), "POSITION"));
        if (ones[i] / targets == weights.key) place = vec3_add(place, moves[vertex]);
    }
    return place;
}

Test(export_formats, a_long_cloth_is_played_by_one_mesh_at_a_time_of_at_most_256_targets) {
    RecordingPlan plan = recording_plan();
    plan.steps = 513;
    record(plan);
    static const char *const CLOTHS = "????";
    only(&CLOTHS);
    load_glb();
    for (uint32_t step = 0; step <= plan.steps; step++) {
        recording_go_to(recording, step);
        for (uint32_t cloth = 0; cloth < 2; cloth++) {
            size_t shown = 0, index;
            json_t *child;
            json_array_foreach(json_object_get(entry(gltf, "nodes", cloth), "children"), index, child) {
                size_t node = (size_t)json_integer_value(child);
                Playing scale = play(node, "scale", (float)(step / 60.0));
                if (((const Vec3 *)accessor_data(scale.output))[scale.key].x == 0) continue;
                shown++;
                json_t *mesh = entry(gltf, "meshes", integer(entry(gltf, "nodes", node), "mesh"));
                Vec3 seen =
                    morphed(entry(mesh, "primitives", 0), play(node, "weights", (float)(step / 60.0)), 9);
                cr_assert_lt(vec3_distance(seen, vec3_from(recording_point(recording, cloth, 9))), 2e-5F, "%u",
                             step);
            }
            cr_assert_eq(shown, 1, "at step %u", step);
        }
    }
}

// The test's own folder and source, from a real run.
static void simulate(const char *yaml) {
    record(recording_plan());
    const char *path = recording_path(recording, "real.yaml");
    cr_assert(file_save(path, yaml, strlen(yaml), &error));
    command_enter();
    command_run(0, "topple run %s -q --threads 1 -o %s", path, options.source);
    command_leave();
}

#define BLADE                                                                                                  \
    "duration: 0.4\ngravity: [0, 0, 0]\n"                                                                      \
    "dynamic: [{name: blade, box: {size: [2, 0.02, 0.1]}, position: [1, 0, 0], velocity: [0, 0, -31.416], "    \
    "angular_velocity: [0, 1800, 0]}]\n"                                                                       \
    "joints: [{bodies: [world, blade], anchor: [0, 0, 0], revolute: {axis: [0, 1, 0]}}]\n"

Test(export_formats, a_player_keeps_a_blade_on_its_hub_between_keys) {
    simulate(BLADE);
    options.fps = 25;
    load_glb();
    for (int tick = 0; tick < 400; tick++) {
        Playing place = play(0, "translation", (float)tick / 1000),
                turn = play(0, "rotation", (float)tick / 1000);
        const Vec3 *places = (const Vec3 *)accessor_data(place.output) + place.key;
        const Quat *turns = (const Quat *)accessor_data(turn.output) + turn.key;
        Pose pose = {vec3_lerp(places[0], places[1], place.share), quat_slerp(turns[0], turns[1], turn.share)};
        cr_assert_lt(vec3_length(pose_apply(pose, (Vec3){-1, 0, 0})), 0.004F, "at %d ms", tick);
    }
    const char *usd = exported("out.usda", NULL);
    cr_assert(strstr(usd, " 0.125: (") && strstr(usd, " 10: (") && !strstr(usd, " -0.125: ("));
}

// Of the first moving body, between its recorded frames.
static double worst_between(double (*fault)(WorldPose pose, double seconds)) {
    Resampler *resampler = resampler_open(options.source, TRAJECTORY_BODIES, &error);
    const Scene *scene = &resampler_header(resampler)->scene;
    double worst = 0;
    for (uint32_t tick = 0; tick <= 7 * scene->steps; tick++) {
        const Sample *sample = resampler_at(resampler, tick / 7.0, &error);
        worst = fmax(worst, fault(sample->bodies[scene->static_count].pose, tick / 7.0 / scene->rate));
    }
    resampler_close(resampler);
    return worst;
}

static double off_the_hub(WorldPose pose, double seconds) {
    (void)seconds;
    return dvec3_length(world_pose_apply(pose, (Vec3){-1, 0, 0}));
}

static double off_the_parabola(WorldPose pose, double t) {
    return dvec3_length(dvec3_sub(pose.position, (DVec3){2 * t, 5 * t - 9.81 / 2 * t * t, 0}));
}

static double in_the_floor(WorldPose pose, double seconds) {
    (void)seconds;
    return 0.1 - pose.position.y;
}

static double from_both_ends(WorldPose pose, double seconds) {
    (void)seconds;
    return fmin(pose.position.x, 9 - pose.position.x);
}

Test(export_formats, a_blade_stays_on_its_hub_however_seldom_it_is_recorded) {
    simulate(BLADE "record: {every: 8}\n");
    cr_assert_lt(worst_between(off_the_hub), 0.001);
}

Test(export_formats, a_spinning_ball_keeps_to_its_parabola) {
    simulate("duration: 1\nrecord: {every: 20}\n"
             "dynamic: [{sphere: {radius: 0.1}, velocity: [2, 5, 0], angular_velocity: [0, 0, 900]}]\n");
    cr_assert_lt(worst_between(off_the_parabola), 0.001);
}

Test(export_formats, a_landing_between_frames_stays_above_the_floor) {
    simulate("duration: 1\nrecord: {every: 6}\nstatic: [{plane: {}}]\n"
             "dynamic: [{sphere: {radius: 0.1}, position: [0, 1.95, 0]}]\n");
    cr_assert_lt(worst_between(in_the_floor), 0.003);
}

Test(export_formats, a_teleport_passes_through_no_place_between) {
    simulate("steps: 6\ndynamic: [{name: ball, sphere: {radius: 0.1}}]\n"
             "timeline: [{at: 0.05, target: ball, teleport: {position: [9, 0, 0]}}]\n");
    cr_assert_lt(worst_between(from_both_ends), 1e-6);
}

Test(export_formats, caches_hold_the_cloths_in_order_with_their_mesh) {
    record(recording_plan());
    options.steps = (StepRange){10, 75, 20};
    for (int mdd = 0; mdd < 2; mdd++) {
        size_t size, head = mdd ? 8 + 4 * 4 : PC2_HEAD;
        const char *bytes = exported(mdd ? "c.mdd" : "c.pc2", &size);
        cr_assert_eq(size, head + sizeof(Vec3) * 4 * 32);
        cr_assert(word_at(bytes, mdd ? 0 : 28, mdd) == 4 && word_at(bytes, mdd ? 4 : 16, mdd) == 32);
        cr_assert(mdd ? float_at(bytes, head - 4, true) == 1 : strcmp(bytes, "POINTCACHE2") == 0);
        for (uint32_t i = 0; i < 4 * 32; i++) {
            recording_go_to(recording, 10 + i / 32 * 20);
            cr_assert_float_eq(float_at(bytes, head + 12 * i + 8, mdd),
                               recording_point(recording, i / 16 % 2, i % 16).z, 1e-5);
        }
    }
    const char *mesh = recording_load(recording, recording_path(recording, "c.obj"), NULL);
    cr_assert(count_of(mesh, "\nv ") == 32 && count_of(mesh, "\nf ") == 18 &&
              strstr(mesh, "\nf 17/37 21/38 22/39 18/40\n"));
}

Test(export_formats, a_cache_never_replaces_a_users_mesh) {
    record(recording_plan());
    const char *source = recording_path(recording, "cape.obj");
    cr_assert(file_save(source, "v 1 2 3\n", 8, &error) && try_export("cape.pc2") &&
              strstr(text_string(&warnings), "cape.rest.obj"));
    cr_assert_str_eq(recording_load(recording, source, NULL), "v 1 2 3\n");
    cr_assert_eq(access(recording_path(recording, "cape.rest.obj"), F_OK), 0);
}

Test(export_formats, usd_keeps_the_names_of_any_script) {
    RecordingPlan plan = recording_plan();
    plan.first_name = "旗_Ящик";
    record(plan);
    cr_assert(strstr(exported("out.usda", NULL), "def Xform \"旗_Ящик\"\n"));
}

Test(export_formats, usd_has_its_settings_and_keeps_names_as_text) {
    RecordingPlan plan = recording_plan();
    plan.first_name = "1/\"x\"\\";
    record(plan);
    options.fps = 3;
    options.scale = 100;
    const char *text = exported("out.usda", NULL);
    const char *const lines[] = {"upAxis = \"Y\"",
                                 "metersPerUnit = 0.01\n",
                                 "endTimeCode = 5\n",
                                 "framesPerSecond = 3\n",
                                 "def Xform \"_1__x____2\" (\n        displayName = \"1/\\\"x\\\"\\\\\"\n",
                                 "def Mesh \"flag\"\n",
                                 " 3: (300, 800, -50),\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) cr_assert(strstr(text, lines[i]), "%s", lines[i]);
    cr_assert_eq(count_of(text, ".timeSamples"), 2 * 7 + 4 * 2);
}

Test(export_formats, disabled_bodies_vanish) {
    record(recording_plan());
    options.steps.first = 70;
    load_glb();
    const size_t hills = 2 * 7, body = hills + 1; // their samplers follow those of the poses
    const float *times = sampler_data(hills, "input");
    const Vec3 *scales = sampler_data(hills, "output");
    cr_assert(times[0] == 0 && times[1] == (float)(9.5 / 60) && scales[0].x == 0 && scales[1].z == 1);
    cr_assert_eq(((const float *)sampler_data(body, "input"))[1], (float)(0.5 / 60));
    cr_assert(json_object_get(entry(gltf, "nodes", 1), "scale") &&
              !json_object_get(entry(gltf, "nodes", 0), "scale"));

    options.steps = (StepRange){69, 71, 1};
    const char *usd = exported("out.usda", NULL);
    cr_assert(count_of(usd, " 0: \"inherited\"") == 2 && count_of(usd, " 1: \"invisible\"") == 2 &&
              count_of(usd, " 2: \"inherited\"") == 1);
    options.steps = (StepRange){71, 71, 1};
    const char *obj = exported("out.obj", NULL);
    cr_assert(strstr(obj, "o body_1\n") && !strstr(obj, "o hills\n"));
}

Test(export_formats, a_sequence_has_a_file_for_each_frame) {
    record(recording_plan());
    static const char *const BOX = "body_0";
    only(&BOX);
    options.fps = 1;
    cr_assert(try_export("new/f.obj") && access(recording_path(recording, "new/f_0002.obj"), F_OK) != 0);
    cr_assert(strstr(recording_load(recording, recording_path(recording, "new/f_0000.obj"), NULL),
                     "\nv 0.5 10.25 0.125\n"));
    cr_assert_eq(count_of(recording_load(recording, recording_path(recording, "new/f_0001.obj"), NULL), "\nf "),
                 12);
}

static void refused(const char *name, const char *words) {
    cr_assert(!try_export(name) && error.kind == ERROR_INPUT && strstr(error_message(&error), words), "%s",
              error_message(&error));
    cr_assert_neq(access(options.output, F_OK), 0);
}

Test(export_formats, what_cannot_be_written_is_refused_with_its_cause) {
    RecordingPlan plan = recording_plan();
    plan.cells = 40;
    record(plan);
    refused("out.fbx", ".glb, .usda");
    static const char *const GLOBS[] = {"nothing", "hinge", "????"};
    only(&GLOBS[0]);
    refused("out.glb", "'nothing' matches no body or cloth");
    only(&GLOBS[1]);
    refused("out.usda", "no body or cloth");
    only(&GLOBS[2]);
    options.fps = 36000;
    refused("out.glb", "a .glb holds 4.29 GB");
    options.fps = 4e6;
    refused("out.glb", "frames are too many");
    options.steps = (StepRange){101, 200, 1};
    refused("out.pc2", "ends at step 100");
}
