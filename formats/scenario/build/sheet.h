// The parts of making a cloth that depend on its vertices: the surface, maps and pins.
#pragma once

#include "formats/scenario/build/builder.h"

typedef struct Sheet {
    Builder *builder;
    const char *name;
    const ClothSpec *spec;
    uint32_t index; // of the surface in the scene
    ClothSurface surface;
} Sheet;

// Sets `index` and `surface`.
bool sheet_make_surface(Sheet *sheet);
// The file of a cloth that has one, until the next mesh is read; else NULL.
const MeshFile *sheet_file(const Sheet *sheet);

// What a map is for decides what may stand in it.
typedef enum MapUse { MAP_PINS, MAP_DENSITY, MAP_MAX_DISTANCE, MAP_BACKSTOP, MAP_FABRIC } MapUse;

// A number for each vertex. Leaves NULL if `name` is NULL.
bool sheet_read_map(const Sheet *sheet, const Node *name, MapUse use, const float **map);
bool sheet_select_pinned(const Sheet *sheet, const PinSpec *pin, IndexSet *vertices);
// In the frame that encloses the cloth, or in its body's; the body is left for each copy to find.
bool sheet_make_collider(const Sheet *sheet, const ColliderSpec *spec, ClothCollider *collider);

// Chooses the model, and sets all that depends on it but for what needs the surface.
void sheet_set_model(const Sheet *sheet, const MaterialScope *materials, SceneCloth *cloth);
// A fabric's maps and seams.
void sheet_tailor(const Sheet *sheet, SceneCloth *cloth);
// Warns of fabrics that start crossed, and of cloths of both models in one scene.
void sheet_warn_of_meetings(Builder *builder);
