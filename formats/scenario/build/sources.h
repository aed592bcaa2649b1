// Mesh files, the nodes and objects that are picked from them, and the looks that are made of those.
#pragma once

#include "formats/asset/look.h"
#include "formats/asset/model.h"
#include "formats/scenario/build/builder.h"

// sources.c

// Each file is read once, and lasts as long as the builder.
const Model *build_read_model(Builder *builder, FileUse file);
// By its name or, failing that, its mesh's. NO_INDEX after an error.
uint32_t build_find_node(Builder *builder, FileUse file, const Model *model, const Node *name);
// The same, but a node with a mesh comes before a bone of that name.
uint32_t build_find_mesh_node(Builder *builder, FileUse file, const Model *model, const Node *name);
// The frame that a node's mesh is given in. A skinned one has none of its own, and stays where its joints hold
// it.
Pose build_pose_of_node(Builder *builder, const Model *model, uint32_t node);
// A file that the mesh file names, at a path from its folder.
bool build_read_companion(Builder *builder, FileUse file, const char *path, Bytes *bytes, Error *error);

// look.c

// The scene's material for each face, in the scene's arena. NULL if none has one, or after an error.
const uint32_t *build_face_materials(Builder *builder, FileUse file, const MeshFile *mesh);
// Gives an index into the scene's look meshes, or NO_INDEX after an error.
uint32_t build_look_mesh(Builder *builder, FileUse file, const MeshFile *mesh, LookOptions options);
// Those that its `look` lists. `color` is for the faces that have no other.
bool build_looks(Builder *builder, const char *owner, const BodySpec *spec, uint32_t color, SceneBody *body);
