// The colours of the materials that looks have: their base colours, times their textures.
#pragma once

#include "formats/asset/texture.h"
#include "sim/scene.h"

// Each level is half as wide as the one before.
typedef ARRAY(TexturePixels) MipLevels;

// Starts zeroed.
typedef struct Paints {
    const Scene *scene;
    MipLevels *images;           // with no levels if it is damaged, or no material's colour
    float lights[UINT8_MAX + 1]; // of the bytes of sRGB
} Paints;

// False when memory runs out. Call paints_free whatever it returns.
bool paints_create(Paints *paints, const Scene *scene);
void paints_free(Paints *paints);

// The linear colour over a spot that is `width` across, in the units of UVs.
Vec3 paints_color(const Paints *paints, uint32_t material, Uv uv, float width);
