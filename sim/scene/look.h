// What pictures and exports show in place of the shapes that collide. The simulation reads none of it.
#pragma once

#include "sim/geometry/geometry.h"

// V runs up, from the bottom of an image.
typedef struct Uv {
    float u, v;
} Uv;

// A PNG or JPEG file.
typedef struct LookImage {
    const uint8_t *bytes;
    uint32_t size;
} LookImage;

// TEXTURE_METAL has the roughness in its green, and how metallic it is in its blue.
typedef enum TextureUse {
    TEXTURE_COLOR,
    TEXTURE_METAL,
    TEXTURE_NORMAL,
    TEXTURE_OCCLUSION,
    TEXTURE_EMISSION,
    TEXTURE_USE_COUNT
} TextureUse;

typedef enum TextureWrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR, WRAP_COUNT } TextureWrap;

// A UV is scaled, then turned anticlockwise, and then shifted.
typedef struct LookTexture {
    uint32_t image; // NO_INDEX: the material has no such texture
    TextureWrap wraps[2];
    Uv scale, offset;
    float rotation;
    float strength; // of a normal or an occlusion map
} LookTexture;

typedef enum AlphaMode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND, ALPHA_MODE_COUNT } AlphaMode;

// The metallic-roughness model of glTF. Colours are linear, and textures multiply the numbers.
typedef struct LookMaterial {
    const char *name;
    Vec3 color, emission;
    float opacity, metallic, roughness, alpha_cutoff;
    AlphaMode alpha_mode;
    bool double_sided;
    LookTexture textures[TEXTURE_USE_COUNT];
} LookMaterial;

// A run of triangles with one material. With NO_INDEX they have the colour of what they belong to.
typedef struct LookSlot {
    uint32_t material, first, count;
} LookSlot;

typedef struct LookMesh {
    uint32_t vertex_count, triangle_count, slot_count;
    const Vec3 *vertices, *normals;
    const Uv *uvs; // or NULL
    const Triangle *triangles;
    const LookSlot *slots; // they cover the triangles, in order
} LookMesh;

typedef struct SceneLook {
    uint32_t mesh;
    uint32_t color; // 0xrrggbb
    Pose pose;      // in the body's frame
} SceneLook;
