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

WorldPose stage_convert_pose(const Stage *stage, WorldPose pose) {
    return (WorldPose){convert(stage, pose.position),
                       quat_mul(up_turn(stage->scene->up, stage->job->options.up), pose.orientation)};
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
    bool only_cloths = cast == CAST_FOR_CACHE && !stage->job->options.glob_count && scene->cloths.count;
    for (uint32_t i = 0; !only_cloths && i < scene->characters.count; i++)
        if (selection->characters[i] && !ARRAY_PUSH(stage->characters, i)) return false;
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

static TessellateOptions plane_under(const SceneBody *body, DrawnPart part, Region region) {
    if (region.low.x > region.high.x) return (TessellateOptions){.plane_half_size = (float)PLANE_MARGIN};
    WorldPose pose = world_pose_mul(body->pose, part.pose);
    DVec3 half = dvec3_scale(dvec3_sub(region.high, region.low), 0.5);
    return (TessellateOptions){.plane_center = vec3_from(world_pose_unapply(pose, dvec3_add(region.low, half))),
                               .plane_half_size =
                                   (float)((1 + PLANE_MARGIN_SHARE) * dvec3_length(half) + PLANE_MARGIN)};
}

static bool add_shape(Stage *stage, DrawnPart part, TessellateOptions options) {
    if (!ARRAY_PUSH(stage->shapes, (DrawnMesh){0})) return false;
    DrawnMesh *mesh = &stage->shapes.items[stage->shapes.count - 1];
    if (!drawn_mesh_of_part(mesh, part, options)) return false;
    for (size_t i = 0; i < mesh->shape.positions.count; i++)
        mesh->shape.positions.items[i] =
            vec3_scale(mesh->shape.positions.items[i], (float)stage->job->options.scale);
    return true;
}

// Parts with one geometry or look share a shape, except for planes. `after_shapes` has the shape of each, plus
// one.
static bool make_shapes(Stage *stage, uint32_t *after_shapes, Error *error) {
    const Scene *scene = stage->scene;
    Region region = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    bool surveyed = false;
    for (size_t b = 0; b < stage->bodies.count; b++) {
        uint32_t index = stage->bodies.items[b];
        const SceneBody *body = &scene->bodies.items[index];
        stage->first_parts[index] = (uint32_t)stage->part_shapes.count;
        for (uint32_t p = 0; p < drawn_part_count(body); p++) {
            DrawnPart part = drawn_part(scene, body, p);
            bool plane = part.geometry && part.geometry->kind == GEOMETRY_PLANE;
            if (plane && !surveyed && !survey(stage, &region, error)) return false;
            surveyed |= plane;
            if (plane || !after_shapes[part.shape]) {
                if (!add_shape(stage, part, plane_under(body, part, region))) return error_no_memory(error);
                after_shapes[part.shape] = (uint32_t)stage->shapes.count;
            }
            if (!ARRAY_PUSH(stage->part_shapes, after_shapes[part.shape] - 1)) return error_no_memory(error);
            StagePart staged = stage_part(stage, index, p);
            if (!palette_add(&stage->palette, staged.mesh, staged.paint)) return error_no_memory(error);
        }
    }
    return true;
}

static bool make_surfaces(Stage *stage) {
    const Scene *scene = stage->scene;
    for (size_t i = 0; i < stage->cloths.count; i++) {
        const SceneCloth *cloth = &scene->cloths.items[stage->cloths.items[i]];
        DrawnMesh *mesh = &stage->surfaces[cloth->surface];
        if (!(mesh->twins || drawn_mesh_of_cloth(mesh, &scene->surfaces.items[cloth->surface])) ||
            !palette_add(&stage->palette, mesh, cloth->color))
            return false;
    }
    for (size_t i = 0; i < stage->characters.count; i++) {
        const SceneCharacter *character = &scene->characters.items[stage->characters.items[i]];
        DrawnMesh *mesh = &stage->skins[character->rig];
        if (!(mesh->twins || drawn_mesh_of_character(mesh, scene_character_mesh(scene, character))) ||
            !palette_add(&stage->palette, mesh, character->color))
            return false;
    }
    return true;
}

bool stage_create(Stage *stage, const ExportJob *job, Cast cast, Error *error) {
    const Scene *scene = &job->header->scene;
    *stage = (Stage){.job = job, .scene = scene, .decimals = TEXT_EXACT_DOUBLE};
    // Two more than the recording has, for the places between its frames.
    double quantum = scene->record.precision * job->options.scale;
    if (quantum > 0) stage->decimals = text_decimals(fmin(quantum, VISIBLE_ROUNDING)) + 2;
    stage->first_parts = memory_allocate(scene->bodies.count, sizeof *stage->first_parts);
    stage->skins = memory_allocate(scene->rigs.count, sizeof *stage->skins);
    stage->surfaces = memory_allocate(scene->surfaces.count, sizeof *stage->surfaces);
    stage->poses = memory_allocate(scene->bodies.count, sizeof *stage->poses);
    if (!stage->first_parts || !stage->skins || !poser_create(&stage->poser, scene) || !stage->surfaces ||
        !stage->poses || !choose_cast(stage, cast) || !make_surfaces(stage))
        return error_no_memory(error);
    if (!stage->bodies.count && !stage->cloths.count && !stage->characters.count)
        return error_set(error, ERROR_INPUT, "%s: there is no %sbody or cloth to export", job->options.source,
                         cast == CAST_ALL ? "" : "moving ");
    uint32_t *after_shapes = memory_allocate(drawn_shape_count(scene), sizeof *after_shapes);
    bool made = after_shapes ? make_shapes(stage, after_shapes, error) : error_no_memory(error);
    free(after_shapes);
    return made && (palette_settle(&stage->palette, scene) || error_no_memory(error)) &&
           stage_go_to(stage, 0, error);
}

void stage_free(Stage *stage) {
    for (size_t i = 0; i < stage->shapes.count; i++) drawn_mesh_free(&stage->shapes.items[i]);
    for (size_t i = 0; stage->surfaces && i < stage->scene->surfaces.count; i++)
        drawn_mesh_free(&stage->surfaces[i]);
    for (size_t i = 0; stage->skins && i < stage->scene->rigs.count; i++) drawn_mesh_free(&stage->skins[i]);
    ARRAY_FREE(stage->shapes);
    ARRAY_FREE(stage->bodies);
    ARRAY_FREE(stage->cloths);
    ARRAY_FREE(stage->characters);
    ARRAY_FREE(stage->part_shapes);
    palette_free(&stage->palette);
    poser_free(&stage->poser);
    free(stage->first_parts);
    free(stage->skins);
    free(stage->surfaces);
    free(stage->poses);
}

bool stage_go_to(Stage *stage, double frame, Error *error) {
    const ExportJob *job = stage->job;
    const Sample *sample = stage->sample = resampler_at(job->resampler, export_frame_step(job, frame), error);
    if (!sample) return false;
    stage->step = sample->step;
    for (size_t i = 0; i < stage->bodies.count; i++) {
        uint32_t index = stage->bodies.items[i];
        const BodyState *body = &sample->bodies[index];
        stage->poses[index] = stage_convert_pose(stage, body->pose);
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

StagePart stage_part(const Stage *stage, uint32_t body, uint32_t index) {
    const SceneBody *own = &stage->scene->bodies.items[body];
    DrawnPart part = drawn_part(stage->scene, own, index);
    uint32_t shape = stage->part_shapes.items[stage->first_parts[body] + index];
    return (StagePart){
        shape,
        part.color | (own->trigger ? PAINT_TRIGGER : 0U),
        &stage->shapes.items[shape],
        {vec3_scale(part.pose.position, (float)stage->job->options.scale), part.pose.orientation}};
}

DVec3 stage_part_point(const Stage *stage, uint32_t body, const StagePart *part, uint32_t vertex) {
    return world_pose_apply(stage->poses[body],
                            pose_apply(part->pose, part->mesh->shape.positions.items[vertex]));
}

DVec3 stage_cloth_point(const Stage *stage, uint32_t cloth, uint32_t vertex) {
    return convert(stage, stage->sample->points[stage->job->header->first_point[cloth] + vertex]);
}

Vec3 stage_cloth_velocity(const Stage *stage, uint32_t cloth, uint32_t vertex) {
    return vec3_from(convert(
        stage, dvec3_from(stage->sample->point_velocities[stage->job->header->first_point[cloth] + vertex])));
}

const DrawnMesh *stage_cloth_mesh(Stage *stage, uint32_t cloth) {
    DrawnMesh *mesh = &stage->surfaces[stage->scene->cloths.items[cloth].surface];
    Vec3 *positions = mesh->shape.positions.items;
    // Normals come from places near the origin, where floats are fine enough.
    DVec3 anchor = stage_cloth_point(stage, cloth, 0);
    for (size_t i = 0; i < mesh->sources.count; i++)
        positions[i] = dvec3_difference(stage_cloth_point(stage, cloth, mesh->sources.items[i]), anchor);
    tessellate_smooth_normals(&mesh->shape, mesh->twins);
    for (size_t i = 0; i < mesh->sources.count; i++)
        positions[i] = vec3_from(stage_cloth_point(stage, cloth, mesh->sources.items[i]));
    return mesh;
}

const DrawnMesh *stage_character_mesh(Stage *stage, uint32_t character) {
    const SceneCharacter *own = &stage->scene->characters.items[character];
    DrawnMesh *mesh = &stage->skins[own->rig];
    Vec3 *positions = mesh->shape.positions.items;
    const Vec3 *vertices = poser_skin(&stage->poser, stage->scene, character, stage->step);
    WorldPose pose = stage_convert_pose(stage, own->pose);
    for (size_t i = 0; i < mesh->shape.positions.count; i++)
        positions[i] = quat_rotate(pose.orientation, vec3_scale(vertices[i], (float)stage->job->options.scale));
    tessellate_smooth_normals(&mesh->shape, mesh->twins);
    for (size_t i = 0; i < mesh->shape.positions.count; i++)
        positions[i] = vec3_from(dvec3_offset(pose.position, positions[i]));
    return mesh;
}

LookMaterial stage_material(const Stage *stage, uint32_t paint) {
    if (paint & PAINT_MATERIAL) return *palette_material(stage->scene, paint);
    LookMaterial material = material_plain("");
    material.color = color_linear(paint);
    if (paint & PAINT_TRIGGER) {
        material.opacity = (float)TRIGGER_OPACITY;
        material.alpha_mode = ALPHA_BLEND;
    }
    return material;
}

bool stage_is_placed(const LookTexture *texture) {
    return texture->scale.u != 1 || texture->scale.v != 1 || texture->offset.u != 0 || texture->offset.v != 0 ||
           texture->rotation != 0;
}

// A space would end the name, a backslash join the next line to it, and a hash start a comment.
void stage_add_word(Text *text, const char *name) {
    size_t start = text->count;
    text_add_printable(text, name);
    for (size_t i = start; i < text->count; i++)
        if (text->items[i] == ' ' || text->items[i] == '\\' || text->items[i] == '#') text->items[i] = '_';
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
