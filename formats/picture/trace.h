// Follows rays among the props.
#pragma once

#include "formats/picture/props.h"

// The direction is of unit length.
typedef struct Ray {
    Vec3 origin, direction;
} Ray;

typedef struct RayHit {
    const Prop *prop; // NULL for none
    float distance;
    Vec3 point, normal; // the normal is smooth, and on the ray's side
    Vec3 lifted;        // where a ray can start without meeting the same surface
    Vec3 color;         // linear
    bool back;          // of a surface that has two sides
} RayHit;

// The nearest prop that is glass, or that is not. A plane, a sphere or a box is not seen from inside.
RayHit trace_nearest(const Props *props, Ray ray, float limit, bool glass);
// Whether a prop other than glass or a plane lies that way from a hit.
bool trace_is_blocked(const Props *props, const RayHit *from, Vec3 direction, float limit);
// The distance to the nearest plane that way, or `limit`.
float trace_planes(const Props *props, const RayHit *from, Vec3 direction, float limit);
