// Makes each different look, material and image once.
#include <string.h>

#include "formats/asset/texture.h"
#include "formats/scenario/build/sources.h"
#include "sim/geometry/tessellation.h"

// Of a material that a mesh names and no file defines, as in Blender.
#define UNDEFINED_GREY 0.8F

static uint32_t keep_image(Builder *builder, const void *bytes, size_t size) {
    Scene *scene = builder->scene;
    Fingerprint print = fingerprint_add(fingerprint_of("image"), bytes, size);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return known;
    LookImage image = {build_copy_items(builder, bytes, size, 1), (uint32_t)size};
    bool kept = image.bytes && (ARRAY_PUSH(scene->images, image) || reader_no_memory(builder->reader)) &&
                build_remember(builder, print, scene->images.count - 1);
    return kept ? (uint32_t)scene->images.count - 1 : NO_INDEX;
}

// A run does not need its textures, so one that cannot be had is only warned of.
static uint32_t find_image(Builder *builder, FileUse file, const char *material, SourceImage source) {
    if (!source.path && !source.bytes) return NO_INDEX;
    Fingerprint print = fingerprint_add_file(builder, fingerprint_of("image from"), file.name);
    print = source.path ? fingerprint_add(print, source.path, strlen(source.path))
                        : FINGERPRINT_ADD(print, source.bytes);
    // It is remembered as one more than its index, or as 0 if it could not be had.
    uint32_t known = build_recall(builder, print), index = NO_INDEX;
    if (known != NO_INDEX) return known ? known - 1 : NO_INDEX;
    Bytes bytes = {0};
    Error error = {0};
    if (source.path && build_read_companion(builder, file, source.path, &bytes, &error))
        source = (SourceImage){source.path, (const uint8_t *)bytes.data, bytes.size};
    const char *fault = source.bytes ? texture_fault((LookImage){source.bytes, (uint32_t)source.size}) : NULL;
    if (fault) error_set(&error, ERROR_INPUT, "%s", fault);
    if (error.kind == ERROR_RUN) reader_no_memory(builder->reader);
    if (error.kind == ERROR_INPUT)
        reader_warn(builder->reader, file.name, "the material '%s' goes without its texture%s%s: %s", material,
                    source.path ? " " : "", source.path ? source.path : "", error_message(&error));
    if (error.kind == ERROR_NONE) index = keep_image(builder, source.bytes, source.size);
    error_clear(&error);
    bytes_free(&bytes);
    return build_remember(builder, print, index == NO_INDEX ? 0 : index + 1) ? index : NO_INDEX;
}

static Fingerprint fingerprint_of_material(const LookMaterial *m) {
    const float numbers[] = {m->opacity,      m->metallic,          m->roughness,
                             m->alpha_cutoff, (float)m->alpha_mode, m->double_sided};
    Fingerprint print = fingerprint_add(fingerprint_of("look material"), m->name, strlen(m->name));
    return FINGERPRINT_ADD(
        FINGERPRINT_ADD(FINGERPRINT_ADD(FINGERPRINT_ADD(print, m->color), m->emission), numbers), m->textures);
}

static uint32_t keep_material(Builder *builder, FileUse file, const SourceMaterial *source) {
    Scene *scene = builder->scene;
    LookMaterial material = source->look;
    if (!source->defined) material.color = vec3_splat(UNDEFINED_GREY);
    for (int use = 0; use < TEXTURE_USE_COUNT; use++)
        material.textures[use].image = find_image(builder, file, material.name, source->images[use]);
    Fingerprint print = fingerprint_of_material(&material);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return known;
    material.name = build_join(builder, "", material.name);
    bool kept = (ARRAY_PUSH(scene->look_materials, material) || reader_no_memory(builder->reader)) &&
                build_remember(builder, print, scene->look_materials.count - 1);
    return kept ? (uint32_t)scene->look_materials.count - 1 : NO_INDEX;
}

// Exporters name one material even for a mesh that has none.
const uint32_t *build_face_materials(Builder *builder, FileUse file, const MeshFile *mesh) {
    if (!mesh->face_materials.count || (mesh->material_count == 1 && !mesh->materials->defined)) return NULL;
    const uint32_t *own = mesh->face_materials.items;
    uint32_t *kept = build_allocate(builder, mesh_face_count(mesh), sizeof *kept);
    for (uint32_t face = 0; kept && face < mesh_face_count(mesh); face++) {
        if (own[face] == NO_INDEX || (face && own[face] == own[face - 1])) {
            kept[face] = own[face] == NO_INDEX ? NO_INDEX : kept[face - 1];
            continue;
        }
        kept[face] = keep_material(builder, file, &mesh->materials[own[face]]);
        if (!mesh->materials[own[face]].defined && mesh->lacking)
            reader_warn(builder->reader, file.name, "its materials keep only their names, for want of %s",
                        mesh->lacking);
    }
    return kept;
}

static uint32_t keep_mesh(Builder *builder, LookMesh look) {
    if (ARRAY_PUSH(builder->scene->look_meshes, look)) return (uint32_t)builder->scene->look_meshes.count - 1;
    reader_no_memory(builder->reader);
    return NO_INDEX;
}

uint32_t build_look_mesh(Builder *builder, FileUse file, const MeshFile *mesh, LookOptions options) {
    LookMesh look;
    Error error = {0};
    if (look_from_mesh(&look, mesh, options, &builder->scene->arena, &error)) return keep_mesh(builder, look);
    build_refuse_file(builder, file, &error);
    return NO_INDEX;
}

static Geometry geometry_of(const LookSpec *spec) {
    return spec->sphere     ? geometry_sphere(spec->sphere->radius)
           : spec->capsule  ? geometry_capsule(spec->capsule->radius, spec->capsule->length / 2)
           : spec->cylinder ? geometry_cylinder(spec->cylinder->radius, spec->cylinder->length / 2)
                            : geometry_box(vec3_scale(spec->box->size, 0.5F));
}

static uint32_t make_of_shape(Builder *builder, const Geometry *geometry) {
    Tessellation shape = {0};
    LookMesh look = {0};
    if (tessellate_geometry(&shape, geometry, (TessellateOptions){0})) {
        uint32_t vertices = (uint32_t)shape.positions.count, triangles = (uint32_t)shape.triangles.count;
        look = (LookMesh){vertices,
                          triangles,
                          1,
                          build_copy_items(builder, shape.positions.items, vertices, sizeof(Vec3)),
                          build_copy_items(builder, shape.normals.items, vertices, sizeof(Vec3)),
                          NULL,
                          build_copy_items(builder, shape.triangles.items, triangles, sizeof(Triangle)),
                          build_copy_items(builder, &(LookSlot){NO_INDEX, 0, triangles}, 1, sizeof(LookSlot))};
    } else {
        reader_no_memory(builder->reader);
    }
    tessellation_free(&shape);
    return builder->reader->out_of_memory ? NO_INDEX : keep_mesh(builder, look);
}

static uint32_t make_of_file(Builder *builder, const char *owner, const LookSpec *spec, bool plain) {
    FileUse file = {PLACE(spec, file), owner};
    const MeshFile *mesh = build_pick_mesh(builder, spec->node, owner);
    if (!mesh || !build_scale_points(builder, spec->node, NULL, NULL, 0, spec->scale)) return NO_INDEX;
    return build_look_mesh(
        builder, file, mesh,
        (LookOptions){plain ? NULL : build_face_materials(builder, file, mesh), spec->scale, true});
}

static uint32_t find_mesh(Builder *builder, const char *owner, const LookSpec *spec, bool plain) {
    Geometry shape = spec->file ? (Geometry){0} : geometry_of(spec);
    const float sizes[] = {(float)shape.kind, shape.radius, shape.half_length, (float)(plain && spec->file)};
    Fingerprint print = FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("look"), sizes), shape.half_size);
    print = fingerprint_add_mesh(builder, FINGERPRINT_ADD(print, spec->scale), spec->node);
    uint32_t index = build_recall(builder, print);
    if (index != NO_INDEX) return index;
    if (!spec->file && (spec->scale.x != 1 || spec->scale.y != 1 || spec->scale.z != 1))
        reader_error(builder->reader, PLACE(spec, scale), "'scale' needs 'file' beside it");
    index = spec->file ? make_of_file(builder, owner, spec, plain) : make_of_shape(builder, &shape);
    return build_remember(builder, print, index) ? index : NO_INDEX;
}

// A colour that is written takes the place of the file's materials. A robot's link whose mesh is damaged shows
// its parts, if it has any.
bool build_looks(Builder *builder, const char *owner, const BodySpec *spec, uint32_t color, SceneBody *body) {
    body->first_look = (uint32_t)builder->scene->looks.count;
    for (uint32_t i = 0; i < spec->look.count && !reader_gave_up(builder->reader); i++) {
        const LookSpec *own = &spec->look.items[i];
        builder->spared = build_is_in_robot(builder) ? node_find(own->node, "file") : NULL;
        SceneLook look = {find_mesh(builder, owner, own, GIVEN(own, color) || GIVEN(spec, color)),
                          GIVEN(own, color) ? own->color : color,
                          {vec3_from(own->position), TURN_OF(own)}};
        builder->spared = NULL;
        if (look.mesh == NO_INDEX) continue;
        if (!ARRAY_PUSH(builder->scene->looks, look)) return reader_no_memory(builder->reader);
        body->look_count++;
    }
    if (body->look_count < spec->look.count && body->part_count) {
        builder->scene->looks.count = body->first_look;
        body->look_count = 0;
    }
    return body->look_count == spec->look.count;
}
