#include "formats/export/stage.h"

#include <float.h>

#include "sim/math/functions.h"

// How far a plane reaches beyond the action, in metres and as a share of the action's size.
#define PLANE_MARGIN 5.0
#define PLANE_MARGIN_SHARE 0.25
#define VISIBLE_ROUNDING 1e-3

static DVec3 convert(const Stage *stage, DVec3 vector) {
    const ExportOptions *options = &stage->job->options;
    return dvec3_scale(up_convert_far(stage->scene->up, options->up, vector), options->scale);
}

static bool choose_cast(Stage *stage, Cast cast) {
    const Scene *scene = stage->scene;
    const Selection *selection = &stage->job->selection;
    uint32_t first = 0;
    if (cast == CAST_FOR_CACHE && !stage->job->options.glob_count)
        first = scene->cloths.count ? (uint32_t)scene->bodies.count : scene->static_count;
    for (uint32_t i = first; i < scene->bodies.count; i++) {
        if (selection->bodies[i] && !ARRAY_PUSH(stage->bodies, i)) return false;
        stage->static_count += selection->bodies[i] && i < scene->static_count;
    }
    for (uint32_t i = 0; i < scene->cloths.count; i++)
        if (selection->cloths[i] && !ARRAY_PUSH(stage->cloths, i)) return false;
    return true;
}

typedef struct Region {
    DVec3 low, high;
} Region;

static void include(Region *region, DVec3 point) {
    region->low =
        (DVec3){fmin(region->low.x, point.x), fmin(region->low.y, point.y), fmin(region->low.z, point.z)};
    region->high =
        (DVec3){fmax(region->high.x, point.x), fmax(region->high.y, point.y), fmax(region->high.z, point.z)};
}

// Where the bodies and cloths go, in the dump's own axes. It stays empty when nothing moves.
static bool survey(const Stage *stage, Region *region, Error *error) {
    const ExportJob *job = stage->job;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        const Sample *sample = resampler_at(job->resampler, export_frame_step(job, frame), error);
        if (!sample) return false;
        for (size_t i = stage->scene->static_count; i < stage->scene->bodies.count; i++)
            include(region, sample->bodies[i].pose.position);
        for (size_t i = 0; i < job->header->point_count; i++) include(region, sample->points[i]);
    }
    return true;
}

static TessellateOptions plane_under(const Stage *stage, const ScenePart *part, Region region) {
    if (region.low.x > region.high.x) return (TessellateOptions){.plane_half_size = (float)PLANE_MARGIN};
    WorldPose pose = world_pose_mul(stage->scene->bodies.items[part->body].pose, part->pose);
    DVec3 half = dvec3_scale(dvec3_sub(region.high, region.low), 0.5);
    return (TessellateOptions){.plane_center = vec3_from(world_pose_unapply(pose, dvec3_add(region.low, half))),
                               .plane_half_size =
                                   (float)((1 + PLANE_MARGIN_SHARE) * dvec3_length(half) + PLANE_MARGIN)};
}

static bool add_shape(Stage *stage, const Geometry *geometry, TessellateOptions options) {
    if (!ARRAY_PUSH(stage->shapes, (Tessellation){0})) return false;
    Tessellation *shape = &stage->shapes.items[stage->shapes.count - 1];
    if (!tessellate_geometry(shape, geometry, options)) return false;
    for (size_t i = 0; i < shape->positions.count; i++)
        shape->positions.items[i] = vec3_scale(shape->positions.items[i], (float)stage->job->options.scale);
    return true;
}

// Parts with one geometry share a shape, except for planes. `after_shapes` has each geometry's shape plus one.
static bool make_shapes(Stage *stage, uint32_t *after_shapes, Error *error) {
    const Scene *scene = stage->scene;
    Region region = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    bool surveyed = false;
    for (size_t b = 0; b < stage->bodies.count; b++) {
        const SceneBody *body = &scene->bodies.items[stage->bodies.items[b]];
        for (uint32_t p = body->first_part; p < body->first_part + body->part_count; p++) {
            const ScenePart *part = &scene->parts.items[p];
            const Geometry *geometry = &scene->geometries.items[part->geometry];
            bool plane = geometry->kind == GEOMETRY_PLANE;
            if (plane && !surveyed && !survey(stage, &region, error)) return false;
            surveyed |= plane;
            if (plane || !after_shapes[part->geometry]) {
                if (!add_shape(stage, geometry, plane_under(stage, part, region)))
                    return error_no_memory(error);
                after_shapes[part->geometry] = (uint32_t)stage->shapes.count;
            }
            stage->part_shapes[p] = after_shapes[part->geometry] - 1;
        }
    }
    return true;
}

static bool make_surfaces(Stage *stage) {
    for (size_t i = 0; i < stage->cloths.count; i++) {
        const ClothSurface *source = stage_surface(stage, stage->cloths.items[i]);
        StageSurface *surface = &stage->surfaces[source - stage->scene->surfaces.items];
        if (surface->twins) continue;
        surface->twins = tessellate_find_twins(source->vertices, source->vertex_count);
        if (!surface->twins || !tessellate_surface(&surface->mesh, source)) return false;
    }
    return true;
}

bool stage_create(Stage *stage, const ExportJob *job, Cast cast, Error *error) {
    const Scene *scene = &job->header->scene;
    *stage = (Stage){.job = job, .scene = scene, .decimals = TEXT_EXACT_DOUBLE};
    // Two more than the recording has, for the places between its frames.
    double quantum = scene->record.precision * job->options.scale;
    if (quantum > 0) stage->decimals = text_decimals(fmin(quantum, VISIBLE_ROUNDING)) + 2;
    stage->part_shapes = memory_allocate(scene->parts.count, sizeof *stage->part_shapes);
    stage->surfaces = memory_allocate(scene->surfaces.count, sizeof *stage->surfaces);
    stage->poses = memory_allocate(scene->bodies.count, sizeof *stage->poses);
    if (!stage->part_shapes || !stage->surfaces || !stage->poses || !choose_cast(stage, cast) ||
        !make_surfaces(stage))
        return error_no_memory(error);
    if (!stage->bodies.count && !stage->cloths.count)
        return error_set(error, ERROR_INPUT, "%s: there is no %sbody or cloth to export", job->options.source,
                         cast == CAST_ALL ? "" : "moving ");
    uint32_t *after_shapes = memory_allocate(scene->geometries.count, sizeof *after_shapes);
    bool made = after_shapes ? make_shapes(stage, after_shapes, error) : error_no_memory(error);
    free(after_shapes);
    return made && stage_go_to(stage, 0, error);
}

void stage_free(Stage *stage) {
    for (size_t i = 0; i < stage->shapes.count; i++) tessellation_free(&stage->shapes.items[i]);
    for (size_t i = 0; stage->surfaces && i < stage->scene->surfaces.count; i++) {
        tessellation_free(&stage->surfaces[i].mesh);
        free(stage->surfaces[i].twins);
    }
    ARRAY_FREE(stage->shapes);
    ARRAY_FREE(stage->bodies);
    ARRAY_FREE(stage->cloths);
    free(stage->part_shapes);
    free(stage->surfaces);
    free(stage->poses);
}

bool stage_go_to(Stage *stage, double frame, Error *error) {
    const ExportJob *job = stage->job;
    const Sample *sample = stage->sample = resampler_at(job->resampler, export_frame_step(job, frame), error);
    if (!sample) return false;
    for (size_t i = 0; i < stage->bodies.count; i++) {
        uint32_t index = stage->bodies.items[i];
        const BodyState *body = &sample->bodies[index];
        Quat orientation = quat_mul(up_turn(stage->scene->up, job->options.up), body->pose.orientation);
        stage->poses[index] = (WorldPose){convert(stage, body->pose.position), orientation};
        stage->furthest = fmax(stage->furthest, dvec3_length(body->pose.position));
        double spin =
            (double)vec3_length(body->angular_velocity) / (stage->key_counts ? stage->key_counts[index] : 1);
        if (spin <= stage->fastest_spin) continue;
        stage->fastest_spin = spin;
        stage->fastest_body = index;
    }
    for (size_t i = 0; i < stage->cloths.count; i++)
        stage->furthest = fmax(stage->furthest,
                               dvec3_length(sample->points[job->header->first_point[stage->cloths.items[i]]]));
    return stage->furthest * job->options.scale < (double)FLT_MAX / 4 ||
           error_set(error, ERROR_INPUT, "%s: frame %.0f is beyond the range of the format's numbers",
                     job->options.source, frame);
}

Pose stage_part_pose(const Stage *stage, uint32_t part) {
    Pose pose = stage->scene->parts.items[part].pose;
    return (Pose){vec3_scale(pose.position, (float)stage->job->options.scale), pose.orientation};
}

DVec3 stage_part_point(const Stage *stage, uint32_t part, uint32_t vertex) {
    Vec3 point = stage->shapes.items[stage->part_shapes[part]].positions.items[vertex];
    return world_pose_apply(stage->poses[stage->scene->parts.items[part].body],
                            pose_apply(stage_part_pose(stage, part), point));
}

DVec3 stage_cloth_point(const Stage *stage, uint32_t cloth, uint32_t vertex) {
    return convert(stage, stage->sample->points[stage->job->header->first_point[cloth] + vertex]);
}

Vec3 stage_cloth_velocity(const Stage *stage, uint32_t cloth, uint32_t vertex) {
    return vec3_from(convert(
        stage, dvec3_from(stage->sample->point_velocities[stage->job->header->first_point[cloth] + vertex])));
}

const Tessellation *stage_cloth_mesh(Stage *stage, uint32_t cloth) {
    StageSurface *surface = &stage->surfaces[stage->scene->cloths.items[cloth].surface];
    Tessellation *mesh = &surface->mesh;
    // Normals come from places near the origin, where floats are fine enough.
    DVec3 anchor = stage_cloth_point(stage, cloth, 0);
    for (uint32_t i = 0; i < mesh->positions.count; i++)
        mesh->positions.items[i] = dvec3_difference(stage_cloth_point(stage, cloth, i), anchor);
    tessellate_smooth_normals(mesh, surface->twins);
    for (uint32_t i = 0; i < mesh->positions.count; i++)
        mesh->positions.items[i] = vec3_from(stage_cloth_point(stage, cloth, i));
    return mesh;
}

void stage_warn_of_spin(const Stage *stage) {
    const ExportJob *job = stage->job;
    if (job->frame_count < 2 || stage->fastest_spin <= MATH_PI * job->options.fps) return;
    text_add_printable(job->warnings, stage->scene->bodies.items[stage->fastest_body].name);
    text_format(job->warnings,
                " turns more than half a turn a frame, and will seem to turn the short way between frames; use "
                "--fps %.0f or more\n",
                floor(stage->fastest_spin / MATH_PI) + 1);
}

void stage_warn_of_distance(const Stage *stage) {
    double rounding = stage->furthest * (double)FLT_EPSILON;
    if (rounding > VISIBLE_ROUNDING)
        text_format(stage->job->warnings,
                    "the scene reaches %.3g m from the origin, where the format's floats are only good to "
                    "about %.1g m\n",
                    stage->furthest, rounding);
}
