// Makes one mesh of some of a model's objects.
#include "formats/asset/model.h"

bool model_list_objects(const Model *model, uint32_t node, IndexArray *objects) {
    for (uint32_t i = 0; i < model->object_count; i++)
        if (model->objects[i].node == node) return ARRAY_PUSH(*objects, i);
    for (uint32_t i = 0; i < model->object_count; i++) {
        const ModelObject *object = &model->objects[i];
        if ((node ? object->node > node && object->node < model->ends[node] : object->in_scene) &&
            !ARRAY_PUSH(*objects, i))
            return false;
    }
    return true;
}

Pose model_pose_of(const Model *model, const Affine *frame) {
    Transform whole = transform_from_affine(frame);
    return (Pose){whole.translation,
                  quat_normalize(quat_mul(whole.rotation, quat_inverse(model->rig.nodes[0].rest.rotation)))};
}

// A vertex with no weight at all follows the first joint.
uint32_t model_vertex_weights(const ModelPrimitive *primitive, uint32_t vertex,
                              RigWeight weights[RIG_MOST_WEIGHTS]) {
    uint32_t count = 0;
    float sum = 0;
    for (uint32_t k = 0; k < primitive->weights_each; k++) {
        RigWeight weight = primitive->weights[(size_t)vertex * primitive->weights_each + k];
        if (!(weight.weight > 0)) continue;
        weights[count++] = weight;
        sum += weight.weight;
    }
    for (uint32_t k = 0; k < count; k++) weights[k].weight /= sum;
    if (!count) weights[count++] = (RigWeight){0, 1};
    return count;
}

typedef struct Flattener {
    const Model *model;
    MeshFile *mesh;
    bool at_rest;
    Pose from;
    ARRAY(Vec3) normals; // of the present primitive's vertices
} Flattener;

// The shift comes off first, so that a node far from the origin keeps every bit of its vertices.
static Affine seen_from(const Flattener *flattener, Affine frame) {
    Mat3 back = mat3_from_quat(quat_inverse(flattener->from.orientation));
    return (Affine){mat3_mul(back, frame.linear),
                    mat3_apply(back, vec3_sub(frame.shift, flattener->from.position))};
}

// A skinned mesh follows its joints, and not its own node.
static Affine frame_of_vertex(const Flattener *flattener, const ModelObject *object,
                              const ModelPrimitive *primitive, uint32_t vertex) {
    const Affine *frames = flattener->model->rest.frames;
    if (!flattener->at_rest) return AFFINE_IDENTITY;
    if (!object->skin) return seen_from(flattener, frames[object->node]);
    RigWeight weights[RIG_MOST_WEIGHTS];
    Affine bones[RIG_MOST_WEIGHTS];
    uint32_t count = model_vertex_weights(primitive, vertex, weights);
    for (uint32_t k = 0; k < count; k++) {
        uint32_t joint = weights[k].node;
        bones[k] = affine_mul(&frames[object->skin->nodes[joint]], &object->skin->inverse_binds[joint]);
        weights[k].node = k;
    }
    return seen_from(flattener, rig_blend(&(RigPose){.bones = bones}, weights, count));
}

// Sets `mirrored` if the first is.
static bool add_vertices(Flattener *flattener, const ModelObject *object, const ModelPrimitive *primitive,
                         bool *mirrored) {
    MeshFile *mesh = flattener->mesh;
    const float *weights = flattener->model->rest.morph_weights + object->first_morph;
    if (!ARRAY_RESIZE(flattener->normals, primitive->vertex_count)) return false;
    Affine frame = AFFINE_IDENTITY;
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        Vec3 place = primitive->positions[i];
        for (uint32_t k = 0; flattener->at_rest && k < object->mesh->target_count; k++)
            if (weights[k] != 0 && primitive->targets[k])
                place = vec3_add_scaled(place, primitive->targets[k][i], weights[k]);
        if (i == 0 || object->skin) frame = frame_of_vertex(flattener, object, primitive, i);
        if (i == 0) *mirrored = affine_mirrors(&frame);
        flattener->normals.items[i] =
            primitive->normals ? affine_apply_to_normal(&frame, primitive->normals[i]) : (Vec3){0};
        if (!ARRAY_PUSH(mesh->vertices, affine_apply(&frame, place)) ||
            (primitive->greys && !ARRAY_PUSH(mesh->vertex_greys, primitive->greys[i])))
            return false;
    }
    return true;
}

static bool add_primitive(Flattener *flattener, const ModelObject *object, const ModelPrimitive *primitive) {
    MeshFile *mesh = flattener->mesh;
    uint32_t first = (uint32_t)mesh->vertices.count, first_face = mesh_face_count(mesh);
    bool mirrored = false, fine = add_vertices(flattener, object, primitive, &mirrored);
    for (uint32_t t = 0; fine && t < primitive->triangle_count; t++) {
        for (int k = 0; fine && k < 3; k++) {
            uint32_t vertex = primitive->triangles[t].corners[mirrored ? 2 - k : k];
            Uv uv = primitive->uvs ? primitive->uvs[vertex] : (Uv){NAN, NAN};
            fine = ARRAY_PUSH(mesh->corners, first + vertex) && ARRAY_PUSH(mesh->corner_uvs, uv.u) &&
                   ARRAY_PUSH(mesh->corner_uvs, uv.v) &&
                   ARRAY_PUSH(mesh->corner_normals, flattener->normals.items[vertex]);
        }
        fine = fine && ARRAY_PUSH(mesh->face_starts, (uint32_t)mesh->corners.count) &&
               ARRAY_PUSH(mesh->face_materials, primitive->material);
    }
    return fine &&
           (primitive->material == NO_INDEX ||
            ARRAY_PUSH(mesh->groups, (MeshGroup){flattener->model->materials[primitive->material].look.name,
                                                 first_face, mesh_face_count(mesh)}));
}

static bool add_object(Flattener *flattener, const ModelObject *object) {
    MeshFile *mesh = flattener->mesh;
    MeshGroup group = {flattener->model->rig.nodes[object->node].name, mesh_face_count(mesh), 0};
    for (uint32_t i = 0; i < object->mesh->primitive_count; i++)
        if (!add_primitive(flattener, object, &object->mesh->primitives[i])) return false;
    group.face_end = mesh_face_count(mesh);
    return ARRAY_PUSH(mesh->groups, group) && ARRAY_PUSH(mesh->objects, group);
}

bool model_make_mesh(const Model *model, IndexArray objects, const Pose *from, MeshFile *mesh, Error *error) {
    *mesh = (MeshFile){.materials = model->materials, .material_count = model->material_count};
    uint64_t points = 0;
    for (size_t i = 0; i < objects.count; i++) points += model->objects[objects.items[i]].mesh->points;
    if (points > MODEL_LIMIT_POINTS)
        return error_set(error, ERROR_INPUT, "the vertices and corners of its meshes pass the limit of %d",
                         MODEL_LIMIT_POINTS);
    Flattener flattener = {.model = model,
                           .mesh = mesh,
                           .at_rest = from,
                           .from = from ? *from : (Pose){.orientation = QUAT_IDENTITY}};
    bool fine = ARRAY_PUSH(mesh->face_starts, 0);
    for (size_t i = 0; fine && i < objects.count; i++)
        fine = add_object(&flattener, &model->objects[objects.items[i]]);
    ARRAY_FREE(flattener.normals);
    return fine ? mesh_check(mesh, error) : error_no_memory(error);
}
