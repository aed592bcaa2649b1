// A body's motion between two recorded frames, from its poses and its velocities at both.
#pragma once

#include "sim/frame.h"
#include "sim/scene.h"

// Where a joint holds a moving body, in the body's frame.
typedef struct Anchor {
    uint32_t body;
    Vec3 point;
} Anchor;

typedef ARRAY(Anchor) AnchorArray;

// False when memory runs out.
bool blend_list_anchors(AnchorArray *anchors, const Scene *scene);

typedef struct Blend {
    const BodyState *from, *to;
    Vec3 center; // of mass, in the body's frame
    float seconds;
    bool one_step; // so a move that the velocities do not explain is a teleport
} Blend;

// Of a point that is given in the body's frame.
Vec3 blend_point_velocity(const BodyState *body, Vec3 center, Vec3 point);
// How far the point's path is from a straight line or a gentle parabola, in metres. The point for which this is
// least is the best pivot: the hub of a blade, or the centre of mass of what flies.
float blend_misfit(Blend blend, Vec3 point);
// The pivot follows a cubic, and the body turns about it. Flags are those of the earlier frame.
BodyState blend_body(Blend blend, Vec3 pivot, double share);
