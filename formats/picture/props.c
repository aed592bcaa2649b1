#include "formats/picture/props.h"

#include "formats/drawing/color.h"

// Round enough that no corner shows on a cylinder that fills the picture.
enum { SEGMENTS = 64 };
enum { CORD_COLOR = 0x3c424a };

bool props_create(Props *props, const TrajectoryHeader *header, const Selection *selection) {
    *props = (Props){.header = header, .selection = selection, .isa = isa_fastest()};
    props->shapes = memory_allocate(drawn_shape_count(&header->scene), sizeof *props->shapes);
    props->cloths = memory_allocate(header->scene.cloths.count, sizeof *props->cloths);
    props->skins = memory_allocate(header->scene.characters.count, sizeof *props->skins);
    return props->shapes && props->cloths && props->skins && paints_create(&props->paints, &header->scene) &&
           poser_create(&props->poser, &header->scene);
}

static void free_meshes(PropMesh *meshes, size_t count) {
    for (size_t i = 0; meshes && i < count; i++) drawn_mesh_free(&meshes[i].drawn);
    free(meshes);
}

void props_free(Props *props) {
    if (!props->header) return;
    free_meshes(props->shapes, drawn_shape_count(&props->header->scene));
    free_meshes(props->skins, props->header->scene.characters.count);
    paints_free(&props->paints);
    poser_free(&props->poser);
    free_meshes(props->cloths, props->header->scene.cloths.count);
    ARRAY_FREE(props->solids);
    ARRAY_FREE(props->planes);
    ARRAY_FREE(props->boxes);
    arena_free(&props->lasting);
    arena_free(&props->passing);
}

// False for a NaN too.
static bool is_within_reach(Vec3 point) { return vec3_length(point) < GEOMETRY_PLANE_REACH; }

static bool plant_tree(PropMesh *mesh, Arena *arena) {
    const Tessellation *source = &mesh->drawn.shape;
    Bounds *boxes = memory_allocate(source->triangles.count, sizeof *boxes);
    if (!boxes) return false;
    for (size_t t = 0; t < source->triangles.count; t++) {
        boxes[t] = BOUNDS_EMPTY;
        for (int c = 0; c < 3; c++) {
            Vec3 corner = source->positions.items[source->triangles.items[t].corners[c]];
            boxes[t] = bounds_include(boxes[t], is_within_reach(corner) ? corner : (Vec3){0});
        }
    }
    bool planted = box_tree_build(&mesh->tree, boxes, (uint32_t)source->triangles.count, arena);
    free(boxes);
    return planted;
}

static bool add_solid(Props *props, Prop prop, Bounds local) {
    Vec3 half = vec3_scale(vec3_sub(local.high, local.low), 0.5F);
    Vec3 center = vec3_add(prop.position, mat3_apply(prop.axes, vec3_add(local.low, half)));
    if (!prop.geometry || prop.geometry->kind != GEOMETRY_SPHERE) half = mat3_apply(mat3_abs(prop.axes), half);
    if (!is_within_reach(center) || !is_within_reach(half)) return true;
    props->has_glass |= prop.glass;
    return ARRAY_PUSH(props->solids, prop) &&
           ARRAY_PUSH(props->boxes, (Bounds){vec3_sub(center, half), vec3_add(center, half)});
}

// A plane's own origin may be far away, so it is moved to the spot under ours.
static bool add_plane(Props *props, Prop prop, WorldPose pose) {
    double height = world_pose_unapply(pose, props->origin).y;
    prop.position = vec3_scale(prop.axes.y, (float)-height);
    prop.checked = true;
    props->has_glass |= prop.glass;
    return !is_within_reach(prop.position) || ARRAY_PUSH(props->planes, prop);
}

static bool add_part(Props *props, const SceneBody *body, DrawnPart part, WorldPose at, float ground_size) {
    const Geometry *geometry = part.geometry;
    WorldPose pose = world_pose_mul(at, part.pose);
    Prop prop = {.geometry = geometry,
                 .position = dvec3_difference(pose.position, props->origin),
                 .axes = mat3_from_quat(pose.orientation),
                 .color = color_linear(part.color),
                 .scenery = body->kind == BODY_STATIC,
                 .glass = body->trigger};
    if (geometry && geometry->kind == GEOMETRY_PLANE) return add_plane(props, prop, pose);
    if (!geometry || (geometry->kind != GEOMETRY_SPHERE && geometry->kind != GEOMETRY_BOX)) {
        PropMesh *mesh = &props->shapes[part.shape];
        if (!mesh->tree.nodes &&
            !(drawn_mesh_of_part(&mesh->drawn, part, (TessellateOptions){.segments = SEGMENTS}) &&
              plant_tree(mesh, &props->lasting)))
            return false;
        prop.mesh = mesh;
        if (!geometry) return add_solid(props, prop, box_tree_bounds(&mesh->tree));
    }
    Vec3 size = vec3_sub(geometry->bounds.high, geometry->bounds.low);
    prop.checked =
        geometry->kind == GEOMETRY_HEIGHTFIELD ||
        (prop.scenery && float_min(size.x, props->header->scene.up == UP_Z ? size.y : size.z) >= ground_size);
    return add_solid(props, prop, geometry->bounds);
}

// Its places are set already.
static bool add_deforming(Props *props, PropMesh *mesh, uint32_t color, bool cloth) {
    tessellate_smooth_normals(&mesh->drawn.shape, mesh->drawn.twins);
    Prop prop = {
        .mesh = mesh, .axes = mat3_diagonal(vec3_splat(1)), .color = color_linear(color), .cloth = cloth};
    return plant_tree(mesh, &props->passing) && add_solid(props, prop, tessellation_bounds(&mesh->drawn.shape));
}

static bool add_cloth(Props *props, uint32_t index, const DVec3 *points) {
    const SceneCloth *cloth = &props->header->scene.cloths.items[index];
    DrawnMesh *mesh = &props->cloths[index].drawn;
    if (!mesh->twins && !drawn_mesh_of_cloth(mesh, &props->header->scene.surfaces.items[cloth->surface]))
        return false;
    for (size_t i = 0; i < mesh->sources.count; i++)
        mesh->shape.positions.items[i] = dvec3_difference(points[mesh->sources.items[i]], props->origin);
    return add_deforming(props, &props->cloths[index], cloth->color, true);
}

static bool add_character(Props *props, uint32_t index, double step) {
    const Scene *scene = &props->header->scene;
    const SceneCharacter *character = &scene->characters.items[index];
    DrawnMesh *mesh = &props->skins[index].drawn;
    if (!mesh->twins && !drawn_mesh_of_character(mesh, scene_character_mesh(scene, character))) return false;
    const Vec3 *vertices = poser_skin(&props->poser, scene, index, step);
    for (size_t i = 0; i < mesh->shape.positions.count; i++)
        mesh->shape.positions.items[i] =
            dvec3_difference(world_pose_apply(character->pose, vertices[i]), props->origin);
    return add_deforming(props, &props->skins[index], character->color, false);
}

bool props_place(Props *props, const Sample *sample, DVec3 origin, float ground_size) {
    const Scene *scene = &props->header->scene;
    arena_free(&props->passing);
    props->origin = origin;
    props->solids.count = props->planes.count = props->boxes.count = 0;
    props->has_glass = false;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const SceneBody *body = &scene->bodies.items[i];
        if (!props->selection->bodies[i] || sample->bodies[i].disabled) continue;
        for (uint32_t k = 0; k < drawn_part_count(body); k++)
            if (!add_part(props, body, drawn_part(scene, body, k), sample->bodies[i].pose, ground_size))
                return false;
    }
    for (uint32_t i = 0; i < scene->characters.count; i++)
        if (props->selection->characters[i] && !add_character(props, i, sample->step)) return false;
    for (uint32_t i = 0; i < scene->cloths.count; i++)
        if (props->selection->cloths[i] && !add_cloth(props, i, sample->points + props->header->first_point[i]))
            return false;
    return true;
}

bool props_add_cord(Props *props, DVec3 from, DVec3 to, float radius) {
    Geometry *rod = arena_allocate(&props->passing, 1, sizeof *rod);
    if (!rod) return false;
    Vec3 half = vec3_scale(dvec3_difference(to, from), 0.5F);
    Vec3 along = vec3_normalize_or(half, (Vec3){0, 1, 0}), across = vec3_perpendicular(along);
    *rod = geometry_box((Vec3){radius, vec3_length(half), radius});
    Prop prop = {.geometry = rod,
                 .position = vec3_add(dvec3_difference(from, props->origin), half),
                 .axes = {across, along, vec3_cross(across, along)},
                 .color = color_linear(CORD_COLOR)};
    return add_solid(props, prop, rod->bounds);
}

bool props_plant(Props *props) {
    return box_tree_build(&props->tree, props->boxes.items, (uint32_t)props->boxes.count, &props->passing);
}
