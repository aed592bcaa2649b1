#include "tests/support/recording.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>

#include "sim/base/hash.h"
#include "sim/math/functions.h"

enum { CLOTHS = 2, MOVING_SHAPES = 6, OPEN_FOLDERS = 8 };

static Vec3 CORNERS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const Triangle TRIANGLES[] = {{{0, 2, 1}}, {{0, 1, 3}}, {{0, 3, 2}}, {{1, 2, 3}}};
static uint32_t HULL_CORNERS[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static HullFace HULL_FACES[] = {{{0, 0, -1}, 0, 0, 3},
                                {{0, -1, 0}, 0, 3, 3},
                                {{-1, 0, 0}, 0, 6, 3},
                                {{0.57735027F, 0.57735027F, 0.57735027F}, 0.57735027F, 9, 3}};
static const Hull HULL = {.vertex_count = 4,
                          .face_count = 4,
                          .corner_count = 12,
                          .vertices = CORNERS,
                          .faces = HULL_FACES,
                          .corners = HULL_CORNERS};
static const Mesh MESH = {
    .vertex_count = 4, .triangle_count = 4, .vertices = CORNERS, .triangles = TRIANGLES, .closed = true};
static const float HEIGHTS[] = {0, 0.5F, 1, 0, 0.5F, 1};
static const uint8_t HOLES[] = {0, 1};
static const Heightfield FIELD = {
    .columns = 3, .rows = 2, .size_x = 4, .size_z = 2, .heights = HEIGHTS, .holes = HOLES};
static const uint32_t PINNED[] = {0, 1};
static const ClothPin PIN = {.name = "top", .vertices = {PINNED, 2}, .body = RECORDING_STATICS, .active = true};

static void *allocate(Recording *recording, size_t count, size_t size) {
    void *block = arena_allocate(&recording->scene.arena, count, size);
    cr_assert(block);
    return block;
}

RecordingPlan recording_plan(void) {
    return (RecordingPlan){.steps = 100, .every = 1, .bodies = 7, .cells = 3, .precision = 1e-5, .spin = 1};
}

BodyState recording_body(const Recording *recording, uint32_t number, double seconds) {
    float spin = recording->plan.spin * (float)(number + 1);
    SineCosine half = math_sine_cosine(spin * seconds / 2);
    return (BodyState){.pose = {{recording->plan.far + 2 * number + seconds,
                                 10 + 3 * seconds - 5 * seconds * seconds, -0.5 * seconds},
                                {0, 0, (float)half.sine, (float)half.cosine}},
                       .velocity = {1, (float)(3 - 10 * seconds), -0.5F},
                       .angular_velocity = {0, 0, spin}};
}

static void add_body(Recording *recording, const char *name, BodyKind kind, WorldPose pose, uint32_t geometry) {
    Scene *scene = &recording->scene;
    uint32_t index = (uint32_t)scene->bodies.count;
    SceneBody body = {.name = arena_copy_text(&scene->arena, name),
                      .kind = kind,
                      .first_part = index,
                      .part_count = 1,
                      .pose = pose};
    ScenePart part = {.body = index,
                      .geometry = geometry,
                      .color = 0x204060 + index % 2,
                      .pose = {.orientation = QUAT_IDENTITY}};
    cr_assert(body.name && ARRAY_PUSH(scene->bodies, body) && ARRAY_PUSH(scene->parts, part));
}

static void add_bodies(Recording *recording) {
    const Geometry shapes[] = {{.kind = GEOMETRY_BOX, .half_size = {0.5F, 0.25F, 0.125F}},
                               {.kind = GEOMETRY_SPHERE, .radius = 0.5F},
                               {.kind = GEOMETRY_CAPSULE, .radius = 0.25F, .half_length = 0.5F},
                               {.kind = GEOMETRY_CYLINDER, .radius = 0.25F, .half_length = 0.5F},
                               {.kind = GEOMETRY_CONVEX, .hull = &HULL},
                               {.kind = GEOMETRY_MESH, .mesh = &MESH},
                               {.kind = GEOMETRY_PLANE},
                               {.kind = GEOMETRY_HEIGHTFIELD, .heightfield = &FIELD}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) cr_assert(ARRAY_PUSH(recording->scene.geometries, shapes[i]));
    add_body(recording, "ground", BODY_STATIC, (WorldPose){.orientation = QUAT_IDENTITY}, MOVING_SHAPES);
    add_body(recording, "hills", BODY_STATIC, (WorldPose){{0, 1, -8}, QUAT_IDENTITY}, MOVING_SHAPES + 1);
    recording->scene.static_count = RECORDING_STATICS;
    for (uint32_t i = 0; i < recording->plan.bodies; i++) {
        char name[sizeof "body_4294967295"];
        (void)snprintf(name, sizeof name, "body_%u", i);
        add_body(recording, i == 0 && recording->plan.first_name ? recording->plan.first_name : name,
                 BODY_DYNAMIC, recording_body(recording, i, 0).pose, i % MOVING_SHAPES);
    }
}

static ClothSurface make_grid(Recording *recording) {
    uint32_t cells = recording->plan.cells, side = cells + 1, faces = cells * cells;
    Vec3 *vertices = allocate(recording, side * side, sizeof *vertices);
    uint32_t *starts = allocate(recording, faces + 1, sizeof *starts),
             *corners = allocate(recording, 4 * faces, sizeof *corners);
    float *uvs = allocate(recording, 8 * faces, sizeof *uvs);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        vertices[i] = (Vec3){(float)(i % side) / (float)cells, 1 - (float)row / (float)cells, 0};
    }
    for (uint32_t i = 0; i < 4 * faces; i++) {
        const uint32_t around[] = {0, side, side + 1, 1};
        corners[i] = i / 4 / cells * side + i / 4 % cells + around[i % 4];
        uvs[2 * i] = vertices[corners[i]].x;
        uvs[2 * i + 1] = vertices[corners[i]].y;
        starts[i / 4 + 1] = i + 1;
    }
    return (ClothSurface){.vertex_count = side * side,
                          .face_count = faces,
                          .corner_count = 4 * faces,
                          .vertices = vertices,
                          .face_starts = starts,
                          .corners = corners,
                          .corner_uvs = uvs,
                          .grid_columns = cells,
                          .grid_rows = cells};
}

static void add_the_rest(Recording *recording) {
    Scene *scene = &recording->scene;
    const WorldPose origin = {.orientation = QUAT_IDENTITY};
    const SceneCloth cloths[CLOTHS] = {
        {.name = "flag", .color = 0xff0000, .pose = origin, .pins = &PIN, .pin_count = 1},
        {.name = "sail", .color = 0xffffff, .pose = origin}};
    const SceneJoint joints[] = {
        {.name = "hinge", .kind = JOINT_REVOLUTE, .bodies = {NO_INDEX, 2}, .frame = origin},
        {.name = "rope",
         .kind = JOINT_DISTANCE,
         .bodies = {2, 3},
         .frame = origin,
         .distance = {.end = {1, 2, 3}}},
        {.name = "weld", .kind = JOINT_FIXED, .bodies = {2, 3}, .frame = origin}};
    const Query queries[] = {{.name = "probe", .kind = QUERY_RAYCAST}, {.name = "zone", .kind = QUERY_OVERLAP}};
    cr_assert(ARRAY_PUSH(scene->surfaces, make_grid(recording)));
    for (size_t i = 0; i < CLOTHS; i++) cr_assert(ARRAY_PUSH(scene->cloths, cloths[i]));
    for (size_t i = 0; i < COUNT_OF(joints); i++) cr_assert(ARRAY_PUSH(scene->joints, joints[i]));
    for (size_t i = 0; i < COUNT_OF(queries); i++) cr_assert(ARRAY_PUSH(scene->queries, queries[i]));
}

Recording *recording_create(RecordingPlan plan) {
    Recording *recording = malloc(sizeof *recording);
    if (!recording) abort();
    *recording = (Recording){.plan = plan, .scene = scene_default(), .folder = "/tmp/topple-recording-XXXXXX"};
    cr_assert(mkdtemp(recording->folder));
    Scene *scene = &recording->scene;
    scene->steps = plan.steps;
    scene->record = (RecordSettings){
        .every = plan.every, .precision = plan.precision, .events = true, .joints = true, .contacts = true};
    add_bodies(recording);
    add_the_rest(recording);
    recording->frame.bodies = allocate(recording, scene->bodies.count, sizeof(BodyState));
    recording->frame.cloths = allocate(recording, CLOTHS, sizeof(ClothState));
    recording->frame.joints = allocate(recording, scene->joints.count, sizeof(JointState));
    recording->coordinates = allocate(recording, scene->surfaces.items[0].vertex_count, CLOTHS * sizeof(Vec3));
    for (uint32_t i = 0; i < RECORDING_STATICS; i++)
        recording->frame.bodies[i].pose = scene->bodies.items[i].pose;
    return recording;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void recording_free(Recording *recording) {
    cr_expect_eq(nftw(recording->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
    ARRAY_FREE(recording->report.events);
    ARRAY_FREE(recording->report.hits);
    ARRAY_FREE(recording->frame.contacts);
    scene_free(&recording->scene);
    free(recording);
}

const char *recording_path(Recording *recording, const char *name) {
    size_t size = sizeof recording->folder + strlen(name) + 1;
    char *path = allocate(recording, size, 1);
    (void)snprintf(path, size, "%s/%s", recording->folder, name);
    return path;
}

static Vec3 jitter(uint64_t *seed, double size) {
    float values[3];
    for (int i = 0; i < 3; i++) values[i] = (float)random_between(seed, -size, size);
    return (Vec3){values[0], values[1], values[2]};
}

static void move_bodies(Recording *recording, uint32_t step, uint64_t *seed) {
    RecordingPlan plan = recording->plan;
    recording->frame.bodies[1].disabled = step >= 70 && step < 80;
    for (uint32_t i = 0; i < plan.bodies; i++) {
        BodyState body = recording_body(recording, i, step / recording->scene.rate);
        body.pose.position = dvec3_offset(body.pose.position, jitter(seed, plan.noise));
        body.velocity = vec3_add(body.velocity, jitter(seed, plan.noise));
        body.angular_velocity = vec3_add(body.angular_velocity, jitter(seed, plan.noise));
        if (i == 1 && step >= plan.push_step) body.pose.position.y += plan.push;
        body.asleep = i % 2 && step >= 50;
        body.disabled = i == 1 && step == 70;
        recording->frame.bodies[RECORDING_STATICS + i] = body;
    }
}

static void move_cloths(Recording *recording, uint32_t step, uint64_t *seed) {
    const ClothSurface *surface = &recording->scene.surfaces.items[0];
    uint32_t count = surface->vertex_count;
    double seconds = step / recording->scene.rate;
    for (uint32_t cloth = 0; cloth < CLOTHS; cloth++) {
        float *x = recording->coordinates + 3 * cloth * count, *y = x + count, *z = y + count;
        for (uint32_t i = 0; i < count; i++) {
            Vec3 point = vec3_add(surface->vertices[i], jitter(seed, recording->plan.noise));
            x[i] = point.x;
            y[i] = point.y;
            z[i] = point.z + (float)(0.1 * math_sine_cosine(6 * seconds + 4 * surface->vertices[i].x).sine);
        }
        recording->frame.cloths[cloth] =
            (ClothState){{recording->plan.far + 3 * cloth + seconds, 2, 0}, x, y, z, count};
    }
}

static void fill_tables(Recording *recording, uint32_t step) {
    Frame *frame = &recording->frame;
    StepReport *report = &recording->report;
    float count = (float)step;
    frame->joints[0] = (JointState){.position = (float)(step * MATH_RADIANS_PER_DEGREE),
                                    .force = 10 + count,
                                    .torque = 0.5F,
                                    .velocity = (float)MATH_PI,
                                    .effort = -0.25F,
                                    .reaction_force = {0, 10 + count, 0},
                                    .reaction_torque = {0, 0, -0.5F}};
    frame->joints[1] = (JointState){.position = 2.5F, .force = 0.125F * count};
    frame->joints[2] = (JointState){.broken = step >= 3};
    frame->totals = (Totals){.kinetic = 0.5 * step,
                             .potential = 100.0 - step,
                             .elastic = 0.25 * step,
                             .momentum = {1, 2, step},
                             .angular_momentum = {-4, 5, 0.5},
                             .awake = recording->plan.bodies,
                             .contacts = step % 3};
    report->solver = (SolverReport){.substeps = {(float)(step % 4 * 301), 2 + step % 2, NO_INDEX},
                                    .residual = {0.001F * count, 2, NO_INDEX},
                                    .overlap = {step % 10 == 3 ? 0.25F : 0, 0, 3},
                                    .energy_removed = {step % 2 ? 1.5F : 0, 3, NO_INDEX},
                                    .unmet = {step == 13 ? 0.125F : 0, NO_INDEX, 2}};
    frame->contacts.count = report->events.count = report->hits.count = 0;
    for (uint32_t i = 0; i < step % 3; i++)
        cr_assert(
            ARRAY_PUSH(frame->contacts, (ContactState){0, 2 + i, {step, 0, i}, {0, 1, 0}, -0.001F, 0.25F}));
    if (step % 10 == 1) cr_assert(ARRAY_PUSH(report->events, (Event){EVENT_TOUCH_FOUND, 0, 2, count}));
    if (step == 3) cr_assert(ARRAY_PUSH(report->events, (Event){EVENT_JOINT_BREAK, 2, NO_INDEX, 0}));
    if (step % 5 != 2) return;
    cr_assert(ARRAY_PUSH(report->hits, step % 2 ? (QueryHit){.body = NO_INDEX}
                                                : (QueryHit){0, 1, 1.5F, {1, 2, step}, {0, 0, 1}}));
    cr_assert(ARRAY_PUSH(report->hits, (QueryHit){.query = 1, .body = 3}));
}

void recording_go_to(Recording *recording, uint32_t step) {
    uint64_t seed = hash_mix(step), pushed = recording->plan.push != 0 && step >= recording->plan.push_step;
    move_bodies(recording, step, &seed);
    move_cloths(recording, step, &seed);
    fill_tables(recording, step);
    recording->report.step = step;
    recording->report.hash = hash_mix(2 * (uint64_t)step + pushed + 1);
    recording->report.run_hash = ~recording->report.hash;
}

DVec3 recording_point(const Recording *recording, uint32_t cloth, uint32_t vertex) {
    ClothState state = recording->frame.cloths[cloth];
    return dvec3_offset(state.origin, (Vec3){state.x[vertex], state.y[vertex], state.z[vertex]});
}

void recording_feed(Recording *recording, TrajectoryWriter *writer, uint32_t first, uint32_t last) {
    Error error = {0};
    cr_assert(writer);
    for (uint32_t step = first; step <= last; step++) {
        recording_go_to(recording, step);
        const Frame *frame = trajectory_records_step(&recording->scene, step) ? &recording->frame : NULL;
        cr_assert(trajectory_writer_add(writer, &recording->report, frame, &error), "%s",
                  error_message(&error));
    }
}

const char *recording_write(Recording *recording, const char *name) {
    Error error = {0};
    const char *path = recording_path(recording, name);
    TrajectoryWriterOptions options = {.input_hash = 0x1234, .isa = isa_fastest()};
    TrajectoryWriter *writer = trajectory_writer_create(path, &recording->scene, options, &error);
    recording_feed(recording, writer, 0, recording->plan.steps);
    cr_assert(trajectory_writer_finish(writer, NULL, &error), "%s", error_message(&error));
    trajectory_writer_destroy(writer);
    return path;
}

char *recording_load(Recording *recording, const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    size_t length = (size_t)ftell(file);
    char *bytes = allocate(recording, length + 1, 1);
    cr_assert(fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, length, file) == length && fclose(file) == 0);
    if (size) *size = length;
    return bytes;
}
