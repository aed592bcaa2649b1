// Makes a body of each node or object of a kit's file: its hull, with the mesh as its look.
#include "formats/scenario/build/pieces.h"

#include <string.h>

#include "formats/scenario/build/sources.h"
#include "formats/scenario/color.h"
#include "sim/base/names.h"

// A mesh is convex if it has this share of its hull's volume, and hollow enough to warn of with less than that.
#define CONVEX_SHARE 0.999
#define HOLLOW_SHARE 0.8

typedef struct Breaker {
    Builder *builder;
    const TopSpec *kit;
    FileUse file;
    uint32_t material;
    Pieces *pieces;
    Lookup names;
    bool *anchors_used;
    ARRAY(PieceFace) faces;
    const char *first_hollow, *first_flat;
    uint32_t hollow_count, flat_count;
} Breaker;

// What a name may not hold becomes _, and one that is taken gets the piece's number.
static const char *name_piece(Breaker *breaker, const char *given) {
    Reader *reader = breaker->builder->reader;
    char *plain = (char *)reader_format(reader, "%s", *given ? given : "piece");
    for (char *next = plain; (next = strpbrk(next, "/*?"));) *next = '_';
    const char *name = plain;
    while (!reader->out_of_memory &&
           (lookup_find(&breaker->names, name, strlen(name)) != NO_INDEX || strcmp(name, "world") == 0))
        name = reader_format(reader, "%s_%u", name, breaker->pieces->count);
    if (strlen(name) > LIMIT_NAME_BYTES)
        reader_error(reader, breaker->file.name, "the name of piece %u passes the limit of %d bytes",
                     breaker->pieces->count, LIMIT_NAME_BYTES);
    if (!lookup_set(&breaker->names, name, strlen(name), 0)) reader_no_memory(reader);
    return name;
}

static bool is_anchored(const Breaker *breaker, const char *name) {
    bool anchored = false;
    for (uint32_t i = 0; i < breaker->kit->anchored.count; i++)
        if (names_match(breaker->kit->anchored.items[i], name)) anchored = breaker->anchors_used[i] = true;
    return anchored;
}

// Six times the volume between a face and a point; negative if it faces the point.
static double volume_under(const PieceFace *face, Vec3 point) {
    DVec3 a = dvec3_from(vec3_sub(face->corners[0], point)), b = dvec3_from(vec3_sub(face->corners[1], point)),
          c = dvec3_from(vec3_sub(face->corners[2], point));
    return dvec3_dot(a, dvec3_cross(b, c));
}

// The faces of a convex piece are turned outwards one by one, and those of another all together.
static bool add_faces(Breaker *breaker, Piece *piece, const LookMesh *look, const Geometry *hull, Pose pose) {
    size_t first = breaker->faces.count;
    if (!ARRAY_RESIZE(breaker->faces, first + look->triangle_count))
        return reader_no_memory(breaker->builder->reader);
    PieceFace *faces = breaker->faces.items + first;
    double volume = 0, unsigned_volume = 0, whole = 6 * (double)geometry_mass(hull, 1).mass;
    for (uint32_t t = 0; t < look->triangle_count; t++) {
        Vec3 *corners = faces[t].corners;
        for (int k = 0; k < 3; k++) corners[k] = look->vertices[look->triangles[t].corners[k]];
        faces[t].piece = breaker->pieces->count;
        volume += volume_under(&faces[t], hull->hull->center);
        unsigned_volume += fabs(volume_under(&faces[t], hull->hull->center));
        piece->area +=
            vec3_length(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]))) / 2;
    }
    bool convex = unsigned_volume > CONVEX_SHARE * whole && CONVEX_SHARE * unsigned_volume < whole;
    if (!convex && fabs(volume) < HOLLOW_SHARE * whole && !breaker->hollow_count++)
        breaker->first_hollow = piece->entry.name;
    for (PieceFace *face = faces; face < faces + look->triangle_count; face++) {
        bool inward = (convex ? volume_under(face, hull->hull->center) : volume) < 0;
        PieceFace own = *face;
        for (int k = 0; k < 3; k++) face->corners[k] = pose_apply(pose, own.corners[inward ? 2 - k : k]);
    }
    return true;
}

static bool is_flat(const MeshFile *mesh) {
    Arena scratch = {0};
    Geometry hull;
    Error error = {0};
    bool flat = !geometry_convex(&hull, mesh->vertices.items, mesh->vertices.count, &scratch, &error) &&
                error.kind == ERROR_INPUT;
    error_clear(&error);
    arena_free(&scratch);
    return flat;
}

// The mesh is in the frame `pose`.
static bool add_piece(Breaker *breaker, const char *given, const MeshFile *mesh, Pose pose) {
    Builder *builder = breaker->builder;
    Scene *scene = builder->scene;
    Piece *piece = &breaker->pieces->items[breaker->pieces->count];
    const char *name = name_piece(breaker, given);
    if (is_flat(mesh)) {
        is_anchored(breaker, name);
        if (!breaker->flat_count++) breaker->first_flat = name;
        return true;
    }
    BodySpec *spec = reader_allocate(builder->reader, 1, sizeof *spec);
    Vec3 scale = breaker->kit->piece_scale == 0 ? vec3_splat(1) : vec3_splat(breaker->kit->piece_scale);
    pose.position = vec3_mul(pose.position, scale);
    uint32_t look =
        build_look_mesh(builder, breaker->file, mesh,
                        (LookOptions){build_face_materials(builder, breaker->file, mesh), scale, true});
    uint32_t hull =
        build_hull(builder, breaker->file.name, name, mesh->vertices.items, mesh->vertices.count, scale);
    if (!spec || look == NO_INDEX || hull == NO_INDEX) return false;
    *spec = (BodySpec){.node = breaker->file.name};
    const Geometry *geometry = &scene->geometries.items[hull];
    *piece = (Piece){.entry = {name, spec, spec->node},
                     .kind = is_anchored(breaker, name) ? BODY_STATIC : BODY_DYNAMIC,
                     .center = pose_apply(pose, geometry->hull->center),
                     .size = vec3_distance(geometry->bounds.low, geometry->bounds.high)};
    ScenePart part = {.geometry = hull,
                      .material = breaker->material,
                      .color = color_for_name(name, piece->kind == BODY_STATIC),
                      .pose.orientation = QUAT_IDENTITY};
    if (!ARRAY_PUSH(scene->looks, (SceneLook){look, part.color, part.pose}))
        return reader_no_memory(builder->reader);
    piece->plan =
        build_piece_plan(builder, &piece->entry, piece->kind, part, pose, (uint32_t)scene->looks.count - 1);
    bool added = piece->plan && add_faces(breaker, piece, &scene->look_meshes.items[look], geometry, pose);
    breaker->pieces->count++;
    return added;
}

static bool make_room(Breaker *breaker, size_t count) {
    Reader *reader = breaker->builder->reader;
    if (!count) return reader_error(reader, breaker->file.name, "the file has no nodes or objects with faces");
    if (!build_count_items(breaker->builder, breaker->file.name, count)) return false;
    breaker->pieces->items = reader_allocate(reader, count, sizeof(Piece));
    return breaker->pieces->items != NULL;
}

// A wire or a curve has none.
static bool has_faces(const ModelObject *object) {
    for (uint32_t i = 0; object->in_scene && i < object->mesh->primitive_count; i++)
        if (object->mesh->primitives[i].triangle_count) return true;
    return false;
}

static bool break_model(Breaker *breaker) {
    const Model *model = build_read_model(breaker->builder, breaker->file);
    if (!model) return false;
    uint64_t count = 0, points = 0;
    for (const ModelObject *object = model->objects; object < model->objects + model->object_count; object++) {
        count += has_faces(object);
        points += object->in_scene ? object->mesh->points : 0;
    }
    bool fine =
        points <= MODEL_LIMIT_POINTS
            ? make_room(breaker, count)
            : reader_error(breaker->builder->reader, breaker->file.name,
                           "the vertices and corners of its meshes pass the limit of %d", MODEL_LIMIT_POINTS);
    for (uint32_t i = 0; fine && i < model->object_count; i++) {
        if (!has_faces(&model->objects[i])) continue;
        uint32_t node = model->objects[i].node;
        Pose pose = model_pose_of(model, &model->rest.frames[node]);
        MeshFile mesh;
        Error error = {0};
        fine = (model_make_mesh(model, (IndexArray){&i, 1, 1}, &pose, &mesh, &error) ||
                build_refuse_file(breaker->builder, breaker->file, &error)) &&
               add_piece(breaker, model->rig.nodes[node].name, &mesh, pose);
        mesh_free(&mesh);
    }
    return fine;
}

// An object has no frame of its own, so it gets one at the middle of its box.
static Pose move_to_middle(MeshFile *mesh) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->vertices.count; i++) box = bounds_include(box, mesh->vertices.items[i]);
    Vec3 middle = vec3_lerp(box.low, box.high, 0.5F);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->vertices.items[i] = vec3_sub(mesh->vertices.items[i], middle);
    return (Pose){middle, QUAT_IDENTITY};
}

static int compare_runs(const void *left, const void *right) {
    const MeshGroup *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->first_face < b->first_face ? -1 : 1;
}

// Runs of faces under one name are one object.
static bool break_mesh(Breaker *breaker) {
    Reader *reader = breaker->builder->reader;
    const MeshFile *whole = build_read_mesh(breaker->builder, breaker->file);
    if (!whole || !make_room(breaker, whole->objects.count)) return false;
    size_t count = whole->objects.count, named = 0;
    MeshGroup *runs = arena_copy(&reader->arena, whole->objects.items, count, sizeof *runs);
    if (!runs) return reader_no_memory(reader);
    for (size_t i = 0; i < count; i++) named += runs[i].face_end - runs[i].first_face;
    if (named < mesh_face_count(whole))
        return reader_error(reader, breaker->file.name, "its first %zu faces are in no object",
                            mesh_face_count(whole) - named);
    qsort(runs, count, sizeof *runs, compare_runs);
    bool fine = true;
    for (size_t first = 0, end = 0; fine && first < count; first = end) {
        while (end < count && strcmp(runs[first].name, runs[end].name) == 0) end++;
        MeshFile mesh;
        Error error = {0};
        fine = (mesh_pick(whole, runs + first, end - first, &mesh, &error) ||
                build_refuse_file(breaker->builder, breaker->file, &error)) &&
               add_piece(breaker, runs[first].name, &mesh, move_to_middle(&mesh));
        mesh_free(&mesh);
    }
    return fine;
}

static void review(const Breaker *breaker) {
    Reader *reader = breaker->builder->reader;
    const TopSpec *kit = breaker->kit;
    for (uint32_t i = 0; i < kit->anchored.count; i++) {
        if (breaker->anchors_used[i]) continue;
        Nearest nearest = {.word = kit->anchored.items[i]};
        for (uint32_t k = 0; k < breaker->pieces->count; k++)
            nearest_offer(&nearest, breaker->pieces->items[k].entry.name);
        reader_error(reader, &PLACE(kit, anchored)->items[i], "'%s' matches no piece of %s%s", nearest.word,
                     kit->file, nearest_hint(reader, &nearest));
    }
    if (breaker->flat_count)
        reader_warn(reader, breaker->file.name,
                    "%u of the objects, such as '%s', are flat and are left out; give them some thickness",
                    breaker->flat_count, breaker->first_flat);
    if (breaker->hollow_count)
        reader_warn(reader, breaker->file.name,
                    "%u of the pieces, such as '%s', are concave or open, but collide and weigh as their hulls",
                    breaker->hollow_count, breaker->first_hollow);
}

bool build_pieces(Builder *builder, const TopSpec *kit, const char *name, const MaterialScope *materials,
                  Pieces *pieces) {
    static const char *const own_keys[] = {"material", "anchored", "glue", "scale"};
    Reader *reader = builder->reader;
    for (size_t i = 0; !kit->file && !kit->node->damaged && i < COUNT_OF(own_keys); i++)
        if (node_find(kit->node, own_keys[i]))
            reader_error(reader, node_find(kit->node, own_keys[i]),
                         "'%s' needs a 'file' of pieces beside it: a .glb, .gltf or .obj", own_keys[i]);
    if (!kit->file) return true;
    Breaker breaker = {.builder = builder,
                       .kit = kit,
                       .file = {PLACE(kit, file), name},
                       .material = build_find_material(builder, materials, node_find(kit->node, "material")),
                       .pieces = pieces,
                       .anchors_used = reader_allocate(reader, kit->anchored.count, sizeof(bool))};
    bool made = breaker.anchors_used && breaker.material != NO_INDEX &&
                (model_is_path(kit->file) ? break_model : break_mesh)(&breaker);
    made = made && (pieces->count || reader_error(reader, breaker.file.name,
                                                  "all its objects are flat; give them some thickness"));
    if (made) review(&breaker);
    made = made && (!kit->glue || build_bonds(builder, kit->glue, breaker.faces.items,
                                              (uint32_t)breaker.faces.count, pieces));
    if (!made) *pieces = (Pieces){0};
    reader->names_lost |= !made;
    lookup_free(&breaker.names);
    ARRAY_FREE(breaker.faces);
    return !reader_gave_up(reader);
}
