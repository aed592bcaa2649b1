// The paints of an export: plain colours, and the materials of looks with their images.
#pragma once

#include "formats/drawing/meshes.h"
#include "sim/base/sort.h"

// A paint is a colour, with this bit for a trigger's; or with that one, a look material.
enum { PAINT_TRIGGER = 1 << 24, PAINT_MATERIAL = 1 << 30 };

// Starts zeroed. Add the meshes, and then settle it.
typedef struct Palette {
    KeyArray paints, images; // both sorted
    size_t color_count;      // the first of the paints
    bool *namesakes;         // for each paint: an earlier material has its name, or nearly
} Palette;

// `own` is the paint of what the mesh belongs to.
static inline uint32_t palette_paint(uint32_t material, uint32_t own) {
    return material == NO_INDEX || own & PAINT_TRIGGER ? own : PAINT_MATERIAL | material;
}

static inline const LookMaterial *palette_material(const Scene *scene, uint64_t paint) {
    return paint & PAINT_MATERIAL ? &scene->look_materials.items[paint % PAINT_MATERIAL] : NULL;
}

static inline bool palette_has_materials(const Palette *palette) {
    return palette->paints.count > palette->color_count;
}

// False when memory runs out.
bool palette_add(Palette *palette, const DrawnMesh *mesh, uint32_t own);
bool palette_settle(Palette *palette, const Scene *scene);
void palette_free(Palette *palette);

// Sorts keys and drops the repeats; and finds one that is among them.
void palette_sort_keys(KeyArray *keys);
size_t palette_find_key(const KeyArray *keys, uint64_t key);
