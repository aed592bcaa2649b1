// Rays, sweeps, overlaps and times of impact between single shapes.
#pragma once

#include "sim/geometry/geometry.h"

typedef struct PlacedShape {
    const Geometry *geometry;
    WorldPose pose;
} PlacedShape;

typedef struct CastHit {
    bool found;
    float distance; // 0 when it starts inside, and then the normal opposes the direction
    DVec3 position;
    Vec3 normal; // out of the target
} CastHit;

// Over one step, `center` moves evenly by `travel` while the shape turns evenly about it by `turn`.
typedef struct MovingShape {
    PlacedShape start;
    DVec3 center;
    Vec3 travel;
    Vec3 turn; // a rotation vector, of any length
} MovingShape;

// Working memory for one thread. Starts zeroed but for `isa`. A call that runs out of memory sets `failed`.
typedef struct CastScratch {
    Isa isa;
    bool failed;
    SurfaceTriangleArray triangles;
} CastScratch;

void cast_scratch_free(CastScratch *scratch);

// Directions are of unit length. A swept or overlapping `shape` is a sphere, capsule, box, cylinder or convex.
CastHit cast_ray(CastScratch *scratch, DVec3 origin, Vec3 direction, float distance, PlacedShape target);
CastHit cast_sweep(CastScratch *scratch, PlacedShape shape, Vec3 direction, float distance, PlacedShape target);
// Any two kinds of which one is convex or a closed mesh.
bool cast_overlap(CastScratch *scratch, PlacedShape shape, PlacedShape target);

WorldPose cast_pose_at(const MovingShape *shape, float fraction);

// The first fraction of the step at which the shapes come to within `tolerance` of touching, on the way to an
// overlap deeper than `depth`; above 1 if there is none. What only grazes, slides or parts is no impact, even
// if it touches at the start, and each triangle of a surface counts on its own. The answer is never late. Any
// two kinds of which one is convex or a closed mesh.
float cast_time_of_impact(CastScratch *scratch, const MovingShape *a, const MovingShape *b, float depth,
                          float tolerance);
