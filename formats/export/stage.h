// The bodies and cloths of an export as meshes and poses, frame by frame, in the export's axes and units.
#pragma once

#include "formats/drawing/color.h"
#include "formats/drawing/meshes.h"
#include "formats/export/export.h"

// Which of the selected things a format takes.
typedef enum Cast {
    CAST_ALL,
    CAST_FOR_CACHE, // unless globs say otherwise, the cloths; or where there are none, the moving bodies
} Cast;

typedef struct StageSurface {
    Tessellation mesh;
    uint32_t *twins;
} StageSurface;

typedef struct Stage {
    const ExportJob *job;
    const Scene *scene;
    IndexArray bodies, cloths; // that take part
    uint32_t static_count;     // the first of `bodies`
    ARRAY(Tessellation) shapes;
    uint32_t *part_shapes; // for each part of those bodies
    StageSurface *surfaces;
    int decimals;               // that a place needs as text
    const uint32_t *key_counts; // in a frame, for each of the scene's bodies; NULL for one each

    // Of the present frame.
    const Sample *sample;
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

Pose stage_part_pose(const Stage *stage, uint32_t part);
// A vertex of a part's shape, in the world.
DVec3 stage_part_point(const Stage *stage, uint32_t part, uint32_t vertex);
DVec3 stage_cloth_point(const Stage *stage, uint32_t cloth, uint32_t vertex);
Vec3 stage_cloth_velocity(const Stage *stage, uint32_t cloth, uint32_t vertex);
// With its present places and normals, until the next call.
const Tessellation *stage_cloth_mesh(Stage *stage, uint32_t cloth);

static inline const ClothSurface *stage_surface(const Stage *stage, uint32_t cloth) {
    return &stage->scene->surfaces.items[stage->scene->cloths.items[cloth].surface];
}

// Call these after the last frame, for a format that has rotation keys, and one that has places as floats.
void stage_warn_of_spin(const Stage *stage);
void stage_warn_of_distance(const Stage *stage);
