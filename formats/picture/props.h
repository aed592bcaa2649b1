// The bodies, cloths and characters of one step as props that rays can hit. Places are relative to a nearby
// origin.
#pragma once

#include "formats/drawing/meshes.h"
#include "formats/drawing/poser.h"
#include "formats/drawing/resample.h"
#include "formats/picture/paints.h"
#include "formats/trajectory/selection.h"

// Triangles, with a tree over them.
typedef struct PropMesh {
    DrawnMesh drawn;
    BoxTree tree;
} PropMesh;

// A part of a body, a look, a cloth, a character or a cord.
typedef struct Prop {
    const Geometry *geometry; // of a part or a cord; else NULL
    const PropMesh *mesh;     // NULL for a sphere, a box or a plane, which are met exactly
    Vec3 position;
    Mat3 axes;
    Vec3 color; // linear; where no material gives another
    bool scenery, glass, cloth;
    bool checked; // it is ground, and has squares that show the scale
} Prop;

typedef struct Props {
    const TrajectoryHeader *header;
    const Selection *selection;
    Isa isa;
    PropMesh *shapes, *cloths, *skins; // for each drawn shape, cloth and character; made when first needed
    Paints paints;
    Poser poser;
    Arena lasting;

    // Of the present step.
    DVec3 origin;
    float pixel_slope; // for the caller to set: it blurs textures
    ARRAY(Prop) solids, planes;
    ARRAY(Bounds) boxes;
    BoxTree tree; // over the solids
    bool has_glass;
    Arena passing;
} Props;

// False, here and below, when memory runs out. Call props_free whatever it returns.
bool props_create(Props *props, const TrajectoryHeader *header, const Selection *selection);
void props_free(Props *props);

// Starts a step. Scenery is ground when it is at least `ground_size` across both ways.
bool props_place(Props *props, const Sample *sample, DVec3 origin, float ground_size);
bool props_add_cord(Props *props, DVec3 from, DVec3 to, float radius);
// Makes the step ready for rays.
bool props_plant(Props *props);
