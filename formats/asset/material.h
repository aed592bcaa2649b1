// Materials as mesh files give them, and the reader of the MTL files in which OBJ keeps its own.
#pragma once

#include "formats/asset/bytes.h"
#include "sim/scene/look.h"

// Inside the file, or else at a path from its folder. With neither there is none.
typedef struct SourceImage {
    const char *path;
    const uint8_t *bytes;
    size_t size;
} SourceImage;

// Its textures have no images yet.
typedef struct SourceMaterial {
    LookMaterial look;
    SourceImage images[TEXTURE_USE_COUNT];
    bool defined; // or else only its name is known
} SourceMaterial;

// White and matt, with no textures.
LookMaterial material_plain(const char *name);

// Defines those of the materials, which are in the order of strcmp, whose names it has. `folder` goes before
// the paths of images, and is empty or ends in a slash.
bool material_read_mtl(SourceMaterial *materials, size_t count, Bytes *bytes, const char *folder, Arena *arena,
                       Error *error);

// Between the shininess of MTL and a roughness, as Blender has it: Ns = 1000 (1 - roughness)^2.
#define MTL_MOST_SHININESS 1000.0F
