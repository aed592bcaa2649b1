// What a glTF 2.0 file holds: a tree of nodes with meshes, skins and clips. Vertices keep the file's order.
#pragma once

#include "formats/asset/mesh.h"
#include "sim/math/up.h"
#include "sim/scene/rig.h"

// The numbers that all uses of accessors come to, and the vertices and corners of all the nodes that are
// picked.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { MODEL_LIMIT_NUMBERS = 1 << 18, MODEL_LIMIT_POINTS = 1 << 16 };
#else
enum { MODEL_LIMIT_NUMBERS = 1 << 28, MODEL_LIMIT_POINTS = 1 << 26 };
#endif
enum { MODEL_LIMIT_JSON_BYTES = 256 << 20 };

// The arrays from `normals` to `weights` may be NULL.
typedef struct ModelPrimitive {
    uint32_t vertex_count, triangle_count;
    uint32_t material;     // or NO_INDEX
    uint32_t weights_each; // with the joints of a skin as their nodes, and not yet summing to 1
    const Vec3 *positions, *normals;
    const Uv *uvs;
    const float *greys;
    const RigWeight *weights;
    const Vec3 **targets; // one for each of the mesh's, or NULL where it moves nothing
    const Triangle *triangles;
} ModelPrimitive;

typedef struct ModelMesh {
    const char *name; // or NULL
    const ModelPrimitive *primitives;
    uint32_t primitive_count, target_count;
    uint32_t joint_end; // one past the highest joint that has weight
    uint64_t points;    // vertices, corners and the vertices of targets
} ModelMesh;

typedef struct ModelSkin {
    uint32_t count;
    const uint32_t *nodes;
    const Affine *inverse_binds;
} ModelSkin;

// A node with a mesh.
typedef struct ModelObject {
    uint32_t node, first_morph;
    const ModelMesh *mesh;
    const ModelSkin *skin; // or NULL
    bool in_scene;         // the file's default one
} ModelObject;

typedef struct ModelClip {
    const char *name;
    const RigChannel *channels;
    uint32_t channel_count;
    float duration;
} ModelClip;

typedef struct Model {
    // The nodes and the morphs' weights. Node 0 is added above the file's roots, and turns its Y to be up. The
    // nodes below another follow it, up to its `ends`.
    Rig rig;
    RigPose rest;
    const uint32_t *ends;
    uint32_t object_count, skin_count, clip_count, material_count;
    const ModelObject *objects; // in the file's order
    const ModelSkin *skins;
    const ModelClip *clips;
    const SourceMaterial *materials;
    Arena arena;
} Model;

typedef struct ModelSource {
    // Reads a file at a path from the model's folder.
    bool (*read)(void *context, const char *path, Bytes *bytes, Error *error);
    void *context;
    UpAxis up;
} ModelSource;

bool model_is_path(const char *path);
// A .glb or a .gltf, whichever the bytes are. They may be decoded in place. Call model_free whatever it
// returns.
bool model_read(Model *model, Bytes *bytes, ModelSource source, Error *error);
void model_free(Model *model);

// Appends the node's object or, if it has none, those below it; for node 0, those of the scene.
bool model_list_objects(const Model *model, uint32_t node, IndexArray *objects);
// Where a frame of a node puts a body: without its scale, and with the up axis that the node has in the file.
Pose model_pose_of(const Model *model, const Affine *frame);

// The objects as they are at rest, seen from a pose; or with NULL, each as the file stores it. It has a group
// for each node and material, and lasts no longer than the model. Call mesh_free whatever it returns.
bool model_make_mesh(const Model *model, IndexArray objects, const Pose *from, MeshFile *mesh, Error *error);

// What deforms the vertices of such a mesh, with no nodes but the joints and those that it needs. `clip` may be
// NULL. All is copied into the arena. False when memory runs out.
bool model_make_rig(const Model *model, IndexArray objects, const ModelClip *clip, Vec3 scale, Arena *arena,
                    Rig *rig);

// A vertex's weights that are above 0, scaled to sum to 1. Returns their count.
uint32_t model_vertex_weights(const ModelPrimitive *primitive, uint32_t vertex,
                              RigWeight weights[RIG_MOST_WEIGHTS]);
