// Reads each mesh file once, with the files that it names, and picks nodes and objects from it.
#include "formats/scenario/build/sources.h"

#include <string.h>

#include "formats/file.h"
#include "formats/scenario/inputs.h"
#include "sim/base/hash.h"

static bool read_input(Builder *builder, const char *path, Bytes *bytes, Error *error) {
    error_clear(error);
    return build_read_input(builder, path, ASSET_LIMIT_BYTES, bytes, error);
}

// Exporters write backslashes, and paths that hold only on their own machine. Such a file is sought by its
// name.
bool build_read_companion(Builder *builder, FileUse file, const char *path, Bytes *bytes, Error *error) {
    Reader *reader = builder->reader;
    const char *mesh = reader_path(reader, file.name);
    int folder = (int)(file_base_name(mesh) - mesh);
    char *whole = (char *)reader_format(reader, "%.*s%s", *path == '/' ? 0 : folder, mesh, path);
    for (char *next = whole; (next = strchr(next, '\\'));) *next = '/';
    return read_input(builder, whole, bytes, error) ||
           (error->kind == ERROR_INPUT &&
            read_input(builder, reader_format(reader, "%.*s%s", folder, mesh, file_base_name(whole)), bytes,
                       error));
}

typedef struct BufferSource {
    Builder *builder;
    FileUse file;
} BufferSource;

static bool read_buffer(void *context, const char *path, Bytes *bytes, Error *error) {
    const BufferSource *source = context;
    if (!build_read_companion(source->builder, source->file, path, bytes, error)) return false;
    source->builder->file_hash += hash_bytes(0, bytes->data, bytes->size);
    return true;
}

const Model *build_read_model(Builder *builder, FileUse file) {
    Fingerprint print =
        fingerprint_add_file(builder, FINGERPRINT_ADD(fingerprint_of("model"), builder->up), file.name);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return builder->models.items[known];
    if (!model_is_path(file.name->text)) {
        reader_error(builder->reader, file.name, "'%s' needs a .glb or .gltf file here", file.owner);
        return NULL;
    }
    Bytes bytes;
    Error error = {0};
    Model *model = reader_allocate(builder->reader, 1, sizeof *model);
    if (!model || !build_read_file(builder, file, &bytes)) return NULL;
    ModelSource source = {read_buffer, &(BufferSource){builder, file}, builder->up};
    bool read = model_read(model, &bytes, source, &error) || build_refuse_file(builder, file, &error);
    bytes_free(&bytes);
    if (read && (ARRAY_PUSH(builder->models, model) || reader_no_memory(builder->reader)))
        return build_remember(builder, print, builder->models.count - 1) ? model : NULL;
    model_free(model);
    return NULL;
}

uint32_t build_find_node(Builder *builder, FileUse file, const Model *model, const Node *name) {
    Nearest nearest = {.word = name->text};
    for (uint32_t i = 1; i < model->rig.node_count; i++)
        if (strcmp(model->rig.nodes[i].name, name->text) == 0) return i;
    for (const ModelObject *object = model->objects; object < model->objects + model->object_count; object++)
        if (object->mesh->name && strcmp(object->mesh->name, name->text) == 0) return object->node;
    for (uint32_t i = 1; i < model->rig.node_count; i++) nearest_offer(&nearest, model->rig.nodes[i].name);
    reader_error(builder->reader, name, "%s has no node named '%s'%s", file.name->text, name->text,
                 nearest_hint(builder->reader, &nearest));
    return NO_INDEX;
}

uint32_t build_find_mesh_node(Builder *builder, FileUse file, const Model *model, const Node *name) {
    for (const ModelObject *object = model->objects; object < model->objects + model->object_count; object++)
        if (strcmp(model->rig.nodes[object->node].name, name->text) == 0) return object->node;
    return build_find_node(builder, file, model, name);
}

Pose build_pose_of_node(Builder *builder, const Model *model, uint32_t node) {
    IndexArray objects = {0};
    if (!model_list_objects(model, node, &objects)) reader_no_memory(builder->reader);
    bool has_frame = node && objects.count && !model->objects[objects.items[0]].skin;
    ARRAY_FREE(objects);
    return has_frame ? model_pose_of(model, &model->rest.frames[node]) : (Pose){.orientation = QUAT_IDENTITY};
}

static bool pick_from_model(Builder *builder, FileUse file, const Node *name, MeshFile *mesh) {
    const Model *model = build_read_model(builder, file);
    uint32_t node = !model ? NO_INDEX : name ? build_find_mesh_node(builder, file, model, name) : 0;
    if (!model || node == NO_INDEX) return false;
    IndexArray objects = {0};
    Error error = {0};
    if (!model_list_objects(model, node, &objects))
        error_no_memory(&error);
    else if (!objects.count)
        error_set(&error, ERROR_INPUT, "%s has no mesh", name ? "that node" : "its scene");
    else
        model_make_mesh(model, objects, (const Pose[]){build_pose_of_node(builder, model, node)}, mesh, &error);
    ARRAY_FREE(objects);
    return error.kind == ERROR_NONE || build_refuse_file(builder, file, &error);
}

static bool pick_from_mesh(Builder *builder, FileUse file, const Node *name, MeshFile *mesh) {
    const MeshFile *whole = build_read_mesh(builder, file);
    if (!whole) return false;
    MeshGroupArray runs = {0};
    Nearest nearest = {.word = name->text};
    bool fine = true;
    for (int pass = 0; pass < 2 && !runs.count; pass++) {
        MeshGroupArray named = pass ? whole->groups : whole->objects;
        for (size_t i = 0; fine && i < named.count; i++) {
            if (pass) nearest_offer(&nearest, named.items[i].name);
            fine = strcmp(named.items[i].name, name->text) != 0 || ARRAY_PUSH(runs, named.items[i]) ||
                   reader_no_memory(builder->reader);
        }
    }
    Error error = {0};
    fine =
        fine &&
        (runs.count || reader_error(builder->reader, name, "%s has no object or group named '%s'%s",
                                    file.name->text, name->text, nearest_hint(builder->reader, &nearest))) &&
        (mesh_pick(whole, runs.items, runs.count, mesh, &error) || build_refuse_file(builder, file, &error)) &&
        (mesh_pick_groups(whole, runs.items, runs.count, mesh) || reader_no_memory(builder->reader));
    ARRAY_FREE(runs);
    return fine;
}

static bool read_library(Builder *builder, FileUse file, MeshFile *mesh, const char *path) {
    Bytes bytes;
    Error error = {0};
    const char *folder = reader_format(builder->reader, "%.*s", (int)(file_base_name(path) - path), path);
    bool read =
        build_read_companion(builder, file, path, &bytes, &error) &&
        material_read_mtl(mesh->own_materials, mesh->material_count, &bytes, folder, &mesh->arena, &error);
    if (error.kind == ERROR_RUN) reader_no_memory(builder->reader);
    if (!read && !mesh->lacking)
        mesh->lacking = reader_format(builder->reader, "%s: %s", path, error_message(&error));
    error_clear(&error);
    bytes_free(&bytes);
    return read;
}

// A line may name one file with spaces in it, or several.
static void read_libraries(Builder *builder, FileUse file, MeshFile *mesh) {
    for (size_t i = 0; mesh->material_count && i < mesh->libraries.count; i++) {
        const char *line = mesh->libraries.items[i];
        if (read_library(builder, file, mesh, line) || !strchr(line, ' ')) continue;
        char *words = (char *)reader_format(builder->reader, "%s", line), *rest;
        for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
            read_library(builder, file, mesh, word);
    }
}

// ROS pays no heed to the up axis of a COLLADA file, so a robot's meshes stay as they are written.
static UpAxis collada_up(const Builder *builder) {
    return build_is_in_robot(builder) ? UP_AXIS_COUNT : builder->up;
}

static void stand_up(MeshFile *mesh, UpAxis up) {
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->vertices.items[i] = up_convert(mesh->up, up, mesh->vertices.items[i]);
    for (size_t i = 0; i < mesh->corner_normals.count; i++)
        mesh->corner_normals.items[i] = up_convert(mesh->up, up, mesh->corner_normals.items[i]);
}

static bool read_whole(Builder *builder, FileUse file, MeshFile *mesh) {
    Bytes bytes;
    Error error = {0};
    if (!build_read_file(builder, file, &bytes)) return false;
    bool read = mesh_read(mesh, &bytes, file.name->text, &error) || build_refuse_file(builder, file, &error);
    bytes_free(&bytes);
    if (read && mesh->has_up && collada_up(builder) != UP_AXIS_COUNT) stand_up(mesh, builder->up);
    if (read) read_libraries(builder, file, mesh);
    return read;
}

static Fingerprint add_choice(Builder *builder, Fingerprint print, const Node *file, const Node *node) {
    print = fingerprint_add_file(builder, print, file);
    if (file && model_is_path(file->text)) print = FINGERPRINT_ADD(print, builder->up);
    UpAxis up = collada_up(builder);
    if (file && file_has_ending(file->text, ".dae")) print = FINGERPRINT_ADD(print, up);
    return node ? fingerprint_add(print, node->text, strlen(node->text)) : print;
}

Fingerprint fingerprint_add_mesh(Builder *builder, Fingerprint print, const Node *holder) {
    return add_choice(builder, print, node_find(holder, "file"), node_find(holder, "node"));
}

static const MeshFile *read_choice(Builder *builder, FileUse file, const Node *node) {
    Fingerprint print = add_choice(builder, fingerprint_of("mesh file"), file.name, node);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return &builder->meshes.items[known];
    MeshFile mesh = {0};
    bool read = model_is_path(file.name->text) ? pick_from_model(builder, file, node, &mesh)
                : node                         ? pick_from_mesh(builder, file, node, &mesh)
                                               : read_whole(builder, file, &mesh);
    if (!read || !(ARRAY_PUSH(builder->meshes, mesh) || reader_no_memory(builder->reader))) {
        mesh_free(&mesh);
        return NULL;
    }
    size_t index = builder->meshes.count - 1;
    return build_remember(builder, print, index) ? &builder->meshes.items[index] : NULL;
}

const MeshFile *build_read_mesh(Builder *builder, FileUse file) { return read_choice(builder, file, NULL); }

const MeshFile *build_pick_mesh(Builder *builder, const Node *holder, const char *owner) {
    return read_choice(builder, (FileUse){node_place(holder, "file"), owner}, node_find(holder, "node"));
}
