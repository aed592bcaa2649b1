// What the files that describe a glTF export share. Its JSON is streamed, as it grows with the frames of cloth.
#pragma once

#include "formats/export/gltf.h"

typedef struct Description {
    Gltf *gltf;
    const Stage *stage;
    TextStream stream;
    KeyArray meshes; // sorted: a shape in the high word, and the paint of its part in the low
    bool listing_views;
    size_t views, accessors;
    IndexArray first_accessors; // of each primitive
    size_t times_accessor, first_segment_accessor, first_key_accessor, first_scale_accessor, first_rig_accessor;
    size_t first_image_view, first_segment_node, first_character_node, first_character_mesh;
} Description;

// gltf.c

// Comes before each entry of a list but the first.
void describe_comma(Description *out, size_t index);
// As doubles, so that bounds are exactly those of the data.
void describe_floats(Text *text, const char *key, const void *floats, size_t count);
// Leaves it open.
void describe_node(Description *out, size_t index, const char *name, const Pose *pose);
// Leaves its attributes open.
void describe_primitive(Description *out, size_t primitive, size_t slot, uint32_t paint);
void describe_sampler(Description *out, size_t index, size_t times, size_t values, bool steps);
void describe_channel(Description *out, size_t index, size_t sampler, size_t node, const char *path);

// gltf_materials.c

void describe_materials(Description *out);

// gltf_characters.c. Each adds to a list that is open, after all else that is in it; but the skins are their
// own.

void describe_character_meshes(Description *out);
void describe_character_nodes(Description *out);
void describe_character_roots(Description *out, size_t first);
void describe_character_keys(Description *out, size_t first_sampler, size_t first_channel, bool samplers);
void describe_skins(Description *out);
