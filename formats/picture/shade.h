// Paints the props as a camera sees them, under a sun and a sky.
#pragma once

#include "formats/drawing/camera.h"
#include "formats/picture/canvas.h"
#include "formats/picture/props.h"
#include "sim/tasks/tasks.h"

typedef struct Shot {
    const Props *props; // placed about the camera's target
    Camera camera;
    double square; // the side of the ground's squares
    float crevice; // how near a thing must be to keep the sky's light off another
} Shot;

// The way to the sun, which stands over the camera's left shoulder.
Vec3 shade_sun(const Camera *camera);
// The canvas is of the camera's size. The pixels do not depend on the threads. False when memory runs out.
bool shade_shot(const Shot *shot, const Canvas *canvas, Tasks *tasks);
