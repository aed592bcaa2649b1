// The keys of characters, and of the glue between a kit's pieces.
#pragma once

#include "formats/scenario/keys/common.h"

// clang-format off
#define CHARACTER_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    KEY(PATH, file, "A glTF file", REQUIRED) \
    KEY(TEXTS, parts, "The nodes whose meshes are its skin; by default all that no cloth takes", .spelling = "node") \
    POSE_KEYS(KEY) \
    SCALE_KEY(KEY) \
    KEY(TEXT, material, "The name of the material of its skin", OPTIONAL) \
    KEY(COLOR, color, "In place of the file's materials", OPTIONAL) \
    KEY(TEXT, clip, "The name of an animation; by default the first", OPTIONAL) \
    KEY(BOOL, loop, "Starts the clip again at its end", OFF) \
    KEY(DOUBLE, speed, "Seconds of the clip in a second", POSITIVE, DEFAULT("1")) \
    KEY(DOUBLE, lead_in, "Seconds in which it goes from rest to the clip's start", SECONDS, DEFAULT("0.5"), UNIT("s"))
SPEC(CharacterSpec, "character", CHARACTER_KEYS);

#define GLUE_KEYS(KEY) \
    KEY(FLOAT, tension, "The stress in Pa that pulls a bond apart", RANGE(1e-6, 1e15), REQUIRED, UNIT("Pa")) \
    KEY(FLOAT, shear, "Pa; by default the tension", RANGE(1e-6, 1e15), UNIT("Pa")) \
    KEY(FLOAT, compression, "Pa; by default ten times the tension", RANGE(1e-6, 1e15), UNIT("Pa")) \
    KEY(FLOAT, gap, "Faces this many metres apart still touch; by default 2% of a usual piece's size", POSITIVE, UNIT("m")) \
    KEY(FLOAT, duration, "Seconds over which the stress is averaged", RANGE(1e-6, 1e3), .constant = DEFAULT_BREAK_DURATION, UNIT("s"))
SPEC(GlueSpec, "glue", GLUE_KEYS);
// clang-format on
