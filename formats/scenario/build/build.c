#include "formats/scenario/build/build.h"

#include "formats/scenario/build/characters.h"

#define DEFAULT_GUST_PERIOD 2.0F

static void set_length(Builder *builder) {
    const TopSpec *top = builder->top;
    Scene *scene = builder->scene;
    scene->rate = top->rate;
    // Neither is left if the one that was written has been refused. No time is then past the end.
    scene->steps = GIVEN(top, duration) ? build_step(builder, top->duration)
                   : GIVEN(top, steps)  ? top->steps
                                        : LIMIT_STEPS;
    builder->last_step = count_max(scene->steps, builder->reader->least_steps);
    if (scene->steps > LIMIT_STEPS)
        reader_error(builder->reader, PLACE(top, duration), "the run passes the limit of %d steps",
                     LIMIT_STEPS);
}

static SolverSettings solver_settings(const SolverSpec *spec) {
    SolverSettings solver = {
        .kind = (SolverKind)spec->type,
        .friction = (FrictionModel)spec->friction,
        .broad_phase = (BroadMethod)spec->broadphase,
        .position_iterations = spec->position_iterations,
        .velocity_iterations = spec->velocity_iterations,
        .sleep = spec->sleep,
        .tolerance = spec->tolerance,
        .bounce_threshold = GIVEN(spec, bounce_threshold) ? spec->bounce_threshold : -1,
        .max_depenetration_velocity = spec->max_depenetration_velocity,
    };
    for (uint32_t i = 0; i < spec->report_pairs.count; i++) {
        solver.report_kinematic_kinematic |= spec->report_pairs.items[i] == REPORT_KINEMATIC_KINEMATIC;
        solver.report_static_kinematic |= spec->report_pairs.items[i] == REPORT_STATIC_KINEMATIC;
    }
    return solver;
}

static void set_settings(Builder *builder) {
    const TopSpec *top = builder->top;
    const RecordSpec *record = top->record;
    Scene *scene = builder->scene;
    set_length(builder);
    builder->up = scene->up = (UpAxis)top->up;
    scene->gravity = top->gravity;
    scene->seed = top->seed;
    scene->solver = solver_settings(top->solver);
    scene->record =
        (RecordSettings){record->every, record->precision, record->events, record->joints, record->contacts};
    scene->wind.gust_period = DEFAULT_GUST_PERIOD;
    if (top->wind) scene->wind = build_wind(top->wind, scene->wind);
    if (top->cloth_collision) {
        scene->cloth_collision_distance = top->cloth_collision->distance;
        scene->cloth_collision_stiffness = top->cloth_collision->stiffness;
    }
}

// Of the smallest moving body or cloth, in metres.
static float smallest_size(const Scene *scene) {
    float smallest = INFINITY;
    for (size_t i = scene->static_count; i < scene->bodies.count; i++) {
        const SceneBody *body = &scene->bodies.items[i];
        float reach = 0;
        for (uint32_t part = body->first_part; part < body->first_part + body->part_count; part++)
            reach = float_max(reach, scene->geometries.items[scene->parts.items[part].geometry].reach);
        if (body->part_count) smallest = float_min(smallest, 2 * reach);
    }
    for (size_t i = 0; i < scene->surfaces.count; i++) {
        const ClothSurface *surface = &scene->surfaces.items[i];
        Bounds bounds = BOUNDS_EMPTY;
        for (uint32_t k = 0; k < surface->vertex_count; k++)
            bounds = bounds_include(bounds, surface->vertices[k]);
        smallest = float_min(smallest, vec3_length(vec3_sub(bounds.high, bounds.low)));
    }
    return smallest;
}

// The first of these that cuts the smallest moving thing into 500 steps or more.
static double default_precision(const Scene *scene) {
    static const double precisions[] = {1e-5, 1e-6, 1e-7, 1e-8, 1e-9};
    enum { STEPS_ACROSS = 500 };
    double size = (double)smallest_size(scene);
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(precisions) && STEPS_ACROSS * precisions[choice] > size) choice++;
    return precisions[choice];
}

void build_free(Builder *builder) {
    ARRAY_FREE(builder->statics);
    ARRAY_FREE(builder->movers);
    ARRAY_FREE(builder->joints);
    ARRAY_FREE(builder->cloths);
    ARRAY_FREE(builder->characters);
    ARRAY_FREE(builder->named);
    ARRAY_FREE(builder->started);
    ARRAY_FREE(builder->layers);
    for (size_t i = 0; i < builder->meshes.count; i++) mesh_free(&builder->meshes.items[i]);
    ARRAY_FREE(builder->meshes);
    for (size_t i = 0; i < builder->models.count; i++) model_free(builder->models.items[i]);
    ARRAY_FREE(builder->models);
    ARRAY_FREE(builder->masses);
    ARRAY_FREE(builder->maps);
    ARRAY_FREE(builder->caches);
    lookup_free(&builder->names);
    lookup_free(&builder->memory);
}

// The stages in the condition return false only when the later ones would have nothing to stand on.
uint64_t build_scene(Builder *builder, Reader *reader, const TopSpec *top) {
    *builder = (Builder){
        .reader = reader,
        .scene = &reader->scenario->scene,
        .top = top,
        .world = {.prefix = "", .pose.orientation = QUAT_IDENTITY, .aggregate = NO_INDEX},
    };
    set_settings(builder);
    if (build_census(builder) && build_number_layers(builder) && build_spread(builder) &&
        build_bodies(builder) && build_joints(builder) && build_characters(builder) && build_cloths(builder) &&
        names_weigh_globs(builder)) {
        if (!GIVEN(top->record, precision) && !reader->error_count)
            builder->scene->record.precision = default_precision(builder->scene);
        build_contact_rules(builder);
        build_timeline(builder);
        build_queries(builder);
        build_expectations(builder);
        build_measures(builder);
        build_check(builder);
        if (!reader->error_count && !reader_gave_up(reader)) build_warn_of_idle_keys(builder);
    }
    return builder->file_hash;
}
