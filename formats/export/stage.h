// The bodies, cloths and characters of an export as meshes and poses, frame by frame, in the export's axes and
// units.
#pragma once

#include "formats/drawing/color.h"
#include "formats/drawing/poser.h"
#include "formats/export/export.h"
#include "formats/export/palette.h"

// Which of the selected things a format takes.
typedef enum Cast {
    CAST_ALL,
    CAST_FOR_CACHE, // unless globs say otherwise, the cloths; or where there are none, all else that moves
} Cast;

typedef struct Stage {
    const ExportJob *job;
    const Scene *scene;
    IndexArray bodies, cloths, characters; // that take part
    uint32_t static_count;                 // the first of `bodies`
    ARRAY(DrawnMesh) shapes;
    IndexArray part_shapes;      // for each drawn part of those bodies
    uint32_t *first_parts;       // for each of the scene's bodies, in those
    DrawnMesh *surfaces, *skins; // for each of the scene's surfaces and rigs
    Palette palette;
    Poser poser;
    int decimals;               // that a place needs as text
    const uint32_t *key_counts; // in a frame, for each of the scene's bodies; NULL for one each

    // Of the present frame.
    const Sample *sample;
    double step;
    WorldPose *poses; // for each of the scene's bodies
    // Over all frames so far.
    uint32_t fastest_body;
    double fastest_spin, furthest; // radians a second over the key count; metres from the origin
} Stage;

// Starts at frame 0. Call stage_free whatever it returns.
bool stage_create(Stage *stage, const ExportJob *job, Cast cast, Error *error);
void stage_free(Stage *stage);

// Or to a time between two frames.
bool stage_go_to(Stage *stage, double frame, Error *error);

WorldPose stage_convert_pose(const Stage *stage, WorldPose pose);

// One of a body's drawn parts.
typedef struct StagePart {
    uint32_t shape, paint;
    const DrawnMesh *mesh;
    Pose pose; // in the body's frame
} StagePart;

static inline uint32_t stage_part_count(const Stage *stage, uint32_t body) {
    return drawn_part_count(&stage->scene->bodies.items[body]);
}

StagePart stage_part(const Stage *stage, uint32_t body, uint32_t index);
// A vertex of its shape, in the world.
DVec3 stage_part_point(const Stage *stage, uint32_t body, const StagePart *part, uint32_t vertex);
DVec3 stage_cloth_point(const Stage *stage, uint32_t cloth, uint32_t vertex);
Vec3 stage_cloth_velocity(const Stage *stage, uint32_t cloth, uint32_t vertex);
// With its present places and normals, until the next call.
const DrawnMesh *stage_cloth_mesh(Stage *stage, uint32_t cloth);
const DrawnMesh *stage_character_mesh(Stage *stage, uint32_t character);

// A colour too is given as a material, with no name.
LookMaterial stage_material(const Stage *stage, uint32_t paint);
// Whether a texture is scaled, turned or shifted.
bool stage_is_placed(const LookTexture *texture);
// A name as one word of OBJ or MTL.
void stage_add_word(Text *text, const char *name);

static inline const ClothSurface *stage_surface(const Stage *stage, uint32_t cloth) {
    return &stage->scene->surfaces.items[stage->scene->cloths.items[cloth].surface];
}

// Call these after the last frame, for a format that has rotation keys, and one that has places as floats.
void stage_warn_of_spin(const Stage *stage);
void stage_warn_of_distance(const Stage *stage);
