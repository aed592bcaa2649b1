// The flat or straight part that a shape turns to a contact, and the points where two of them face each other.
#pragma once

#include "sim/collision/narrow/solid.h"

// A cylinder's end is drawn with this many corners. The nearest point of its true rim is found apart.
enum { RIM_CORNERS = 16 };
// Faces with up to this many corners are clipped eight pairs at a time.
enum { OUTLINE_CORNERS = 8 };
// A flat side faces the directions within 45 degrees of its normal.
#define END_COSINE 0.7071F

// A feature that leans further than this cosine from the normal has no inside worth clipping against.
#define UPRIGHT_COSINE 0.3F
// An outline is widened by this share of the slop, so that one that lies along its side counts as inside.
#define WIDENING_SHARE 0.01F

// A convex polygon, or a segment if it has two corners.
typedef struct Feature {
    const Solid *solid; // whose frame the vertices are in
    const Vec3 *vertices;
    const uint32_t *corners; // indices of vertices, counter-clockwise about the normal
    uint32_t count;
    Vec3 normal;  // in the solid's place; zero for a segment
    float radius; // the surface is this far beyond it
    Vec3 own_vertices[RIM_CORNERS];
} Feature;

WIDE_INLINE void feature_of_face(Feature *feature, const Solid *solid, uint32_t index) {
    const HullFace *face = &solid->hull->faces[index];
    feature->solid = solid;
    feature->vertices = solid->hull->vertices;
    feature->corners = solid->hull->corners + face->first;
    feature->count = face->count;
    feature->normal = mat3_apply(solid->rotation, face->normal);
    feature->radius = 0;
}

// What a solid other than a sphere turns in a direction. A box must have its hull.
void WIDE(feature_facing)(Feature *feature, const Solid *solid, const Vec3 *direction);
// Of a triangle in the common frame.
void WIDE(feature_of_triangle)(Feature *feature, const Vec3 corners[3], const Vec3 *normal);

// Replaces the scratch's points with the corners of the features' overlap, seen along the unit `normal` from
// the first to the second, that are no further apart than `margin`. Returns the least separation, or infinity.
float WIDE(feature_clip)(NarrowScratch *scratch, const Feature *first, const Feature *second,
                         const Vec3 *normal, float margin, float slop);

// Adds the two ends of the stretch along which two rods lie side by side, if they do.
void WIDE(feature_add_parallel)(NarrowScratch *scratch, const Vec3 first[2], float first_radius,
                                const Vec3 second[2], float second_radius, const Vec3 *normal, float margin);
// The squared sine of the widest angle between rods that lie side by side. Up to there, a small turn can
// carry their nearest points from one end to the other.
#define PARALLEL_SQUARED_SINE 0.1F

// The corner of a rim of radius 1 about Y.
Vec3 WIDE(feature_rim_corner)(uint32_t index);
