// Characters, the cloth that meets and follows them, and the paths that follow their bones.
#pragma once

#include "formats/asset/poses.h"
#include "formats/scenario/build/sources.h"

// character.c

const void *build_character_plan(Builder *builder, const Entry *entry, const MaterialScope *materials);
bool build_characters(Builder *builder);
// The one that the mapping's `clip` names, or else the first; NULL if the file has none. False after an error.
bool build_find_clip(Builder *builder, const Model *model, const Node *holder, const ModelClip **clip);

// node_path.c

// For a path of a node of a glTF file, or of a character.
bool build_node_keys(Builder *builder, const char *owner, const PathSpec *spec, PoseTable *poses);

// garment.c

// The character that a mapping's `body` names, or NO_INDEX if it names anything else.
uint32_t build_find_character(const Builder *builder, const Instance *instance, const Node *holder);
// Whether two keys name one file.
bool build_is_same_file(Reader *reader, const Node *one, const Node *other);
// A garment that has no pose, and is a node of the file of a character beside it, is where that character wears
// it. Sets the pose, and returns a copy of the spec with the character's scale; or else the spec itself.
const ClothSpec *build_fit_garment(Builder *builder, const Entry *entry, WorldPose *pose);
// `pins` are the entries of the cloth's, in their order.
bool build_garment(Builder *builder, const Copy *copy, const Entry *pins, SceneCloth *cloth);
