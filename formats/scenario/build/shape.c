// Makes each different geometry once.
#include "formats/scenario/build/builder.h"

#include <string.h>

uint32_t build_keep_geometry(Builder *builder, Fingerprint print, Geometry geometry) {
    size_t index = builder->scene->geometries.count;
    if (!ARRAY_PUSH(builder->scene->geometries, geometry)) reader_no_memory(builder->reader);
    return !builder->reader->out_of_memory && build_remember(builder, print, index) ? (uint32_t)index
                                                                                    : NO_INDEX;
}

static uint32_t build_primitive(Builder *builder, Geometry geometry) {
    const float values[] = {(float)geometry.kind, geometry.radius,      geometry.half_length,
                            geometry.half_size.x, geometry.half_size.y, geometry.half_size.z};
    Fingerprint print = FINGERPRINT_ADD(fingerprint_of("primitive"), values);
    uint32_t known = build_recall(builder, print);
    return known != NO_INDEX ? known : build_keep_geometry(builder, print, geometry);
}

static uint32_t refuse(Builder *builder, const Node *place, const char *kind, const char *owner, Error *error) {
    reader_pass_on(builder->reader, place, reader_format(builder->reader, "the %s of '%s'", kind, owner),
                   error);
    return NO_INDEX;
}

static void warn_of_objects(Builder *builder, Shape shape, const MeshFile *file) {
    if (file->objects.count > 1)
        reader_warn(
            builder->reader, PLACE(shape.convex, file),
            "the %zu objects of this file become one hull for '%s'; pick one with 'node', or give the file "
            "to a kit for a body of each",
            file->objects.count, shape.owner);
}

static uint32_t cook_hull(Builder *builder, const Node *place, const char *owner, const Vec3 *points,
                          size_t count) {
    Fingerprint print = fingerprint_add(fingerprint_of("convex"), points, count * sizeof *points);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return known;
    Geometry geometry;
    Error error = {0};
    if (!geometry_convex(&geometry, points, count, &builder->scene->arena, &error))
        return refuse(builder, place, "convex", owner, &error);
    return build_keep_geometry(builder, print, geometry);
}

uint32_t build_hull(Builder *builder, const Node *place, const char *owner, const void *points, size_t count,
                    Vec3 scale) {
    Vec3 *scaled = memory_allocate(count, sizeof *scaled);
    bool fine = scaled ? build_scale_points(builder, place, scaled, points, count, scale)
                       : reader_no_memory(builder->reader);
    uint32_t index = fine ? cook_hull(builder, place, owner, scaled, count) : NO_INDEX;
    free(scaled);
    return index;
}

static uint32_t cook_convex(Builder *builder, Shape shape) {
    const ConvexSpec *spec = shape.convex;
    if (!spec->file)
        return build_hull(builder, spec->node, shape.owner, spec->points.items, spec->points.count / 3,
                          spec->scale);
    const MeshFile *file = build_pick_mesh(builder, spec->node, shape.owner);
    if (!file) return NO_INDEX;
    if (!spec->part && !build_is_in_robot(builder)) warn_of_objects(builder, shape, file);
    return build_hull(builder, spec->node, shape.owner, file->vertices.items, file->vertices.count,
                      spec->scale);
}

static bool list_written_triangles(Builder *builder, const char *owner, const MeshSpec *spec,
                                   TriangleArray *triangles) {
    uint32_t vertex_count = spec->vertices.count / 3;
    for (uint32_t i = 0; i < spec->triangles.count; i++)
        if (spec->triangles.items[i] >= vertex_count)
            return reader_error(builder->reader, &PLACE(spec, triangles)->items[i / 3].items[i % 3],
                                "the mesh of '%s' has no vertex %u; its last is %u", owner,
                                spec->triangles.items[i], vertex_count - 1);
    if (!ARRAY_RESIZE(*triangles, spec->triangles.count / 3)) return reader_no_memory(builder->reader);
    if (triangles->count)
        memcpy(triangles->items, spec->triangles.items, triangles->count * sizeof *triangles->items);
    return true;
}

static bool list_file_triangles(Builder *builder, FileUse use, const MeshFile *file, TriangleArray *triangles) {
    Error error = {0};
    if (mesh_face_count(file) == 0) error_set(&error, ERROR_INPUT, "it has no faces");
    return (error.kind == ERROR_NONE && mesh_triangulate(file, triangles, &error)) ||
           build_refuse_file(builder, use, &error);
}

bool build_triangles(Builder *builder, const char *owner, const MeshSpec *spec, Arena *arena, Mesh *mesh) {
    FileUse use = {PLACE(spec, file), owner};
    const MeshFile *file = spec->file ? build_pick_mesh(builder, spec->node, owner) : NULL;
    if (spec->file && !file) return false;
    TriangleArray listed = {0};
    bool fine = file ? list_file_triangles(builder, use, file, &listed)
                     : list_written_triangles(builder, owner, spec, &listed);
    for (size_t i = 0; fine && build_mirrors(spec->scale) && i < listed.count; i++) {
        const uint32_t *corners = listed.items[i].corners;
        listed.items[i] = (Triangle){{corners[0], corners[2], corners[1]}};
    }
    size_t count = file ? file->vertices.count : spec->vertices.count / 3;
    Vec3 *vertices = arena_allocate(arena, count, sizeof *vertices);
    *mesh = (Mesh){.vertex_count = (uint32_t)count,
                   .triangle_count = (uint32_t)listed.count,
                   .vertices = vertices,
                   .triangles = arena_copy(arena, listed.items, listed.count, sizeof *listed.items)};
    ARRAY_FREE(listed);
    if (!vertices || !mesh->triangles) return reader_no_memory(builder->reader);
    return fine && build_scale_points(builder, spec->node, vertices,
                                      file ? (const void *)file->vertices.items : spec->vertices.items, count,
                                      spec->scale);
}

static uint32_t cook_mesh(Builder *builder, Shape shape, Arena *scratch) {
    Mesh source;
    if (!build_triangles(builder, shape.owner, shape.mesh, scratch, &source)) return NO_INDEX;
    Fingerprint print =
        fingerprint_add(fingerprint_of("mesh"), source.vertices, source.vertex_count * sizeof(Vec3));
    print = fingerprint_add(print, source.triangles, source.triangle_count * sizeof(Triangle));
    uint32_t known = build_recall(builder, print), dropped = 0;
    if (known != NO_INDEX) return known;
    Geometry geometry;
    Error error = {0};
    if (!geometry_mesh(&geometry, source, &dropped, &builder->scene->arena, &error))
        return refuse(builder, shape.mesh->node, "mesh", shape.owner, &error);
    if (dropped)
        reader_warn(builder->reader, shape.mesh->node, "dropped %u degenerate %s from the mesh of '%s'",
                    dropped, dropped == 1 ? "triangle" : "triangles", shape.owner);
    return build_keep_geometry(builder, print, geometry);
}

// A file that has been used at this scale is known without a look at its points.
static uint32_t build_cooked(Builder *builder, Shape shape) {
    const Node *holder = shape.mesh ? shape.mesh->node : shape.convex->node, *file = node_find(holder, "file");
    Vec3 scale = shape.mesh ? shape.mesh->scale : shape.convex->scale;
    Fingerprint print = fingerprint_add_mesh(
        builder, FINGERPRINT_ADD(fingerprint_of(shape.mesh ? "mesh from" : "convex from"), scale), holder);
    uint32_t index = file ? build_recall(builder, print) : NO_INDEX;
    if (index != NO_INDEX) return index;
    Arena scratch = {0};
    index = shape.mesh ? cook_mesh(builder, shape, &scratch) : cook_convex(builder, shape);
    arena_free(&scratch);
    return file && !build_remember(builder, print, index) ? NO_INDEX : index;
}

uint32_t build_shape(Builder *builder, Shape shape) {
    if (shape.mesh || shape.convex) return build_cooked(builder, shape);
    if (shape.heightfield) return build_heightfield(builder, shape.owner, shape.heightfield);
    if (shape.sphere) return build_primitive(builder, geometry_sphere(shape.sphere->radius));
    if (shape.capsule)
        return build_primitive(builder, geometry_capsule(shape.capsule->radius, shape.capsule->length / 2));
    if (shape.cylinder)
        return build_primitive(builder, geometry_cylinder(shape.cylinder->radius, shape.cylinder->length / 2));
    if (!shape.box) return build_primitive(builder, geometry_plane());
    return build_primitive(builder, geometry_box(vec3_scale(shape.box->size, 0.5F)));
}
