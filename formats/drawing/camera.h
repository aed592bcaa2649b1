// A camera that stands upright, and how it is placed to frame the action.
#pragma once

#include "formats/drawing/framing.h"

// What the user asks for. Angles are in degrees; each value is found from the action when it is NaN.
typedef struct CameraWish {
    double azimuth, elevation;
    double field_of_view; // from top to bottom
    double zoom;          // 1 frames the action
    DVec3 eye, target;
} CameraWish;

CameraWish camera_wish_default(void);

// Whatever is drawn is placed relative to `target`, where floats are finest.
typedef struct Camera {
    DVec3 target;
    Vec3 eye, right, up, forward;
    Vec3 zenith;       // the axis of the world that points up
    float distance;    // to the target
    float pixel_slope; // the width of a pixel at a distance of 1
    uint32_t width, height;
} Camera;

Camera camera_frame(const Framing *framing, CameraWish wish, uint32_t width, uint32_t height);

// The direction through a place in the picture, in pixels from its top left corner.
static inline Vec3 camera_direction(const Camera *camera, float x, float y) {
    float across = (x - 0.5F * (float)camera->width) * camera->pixel_slope;
    float above = (0.5F * (float)camera->height - y) * camera->pixel_slope;
    Vec3 way = vec3_add_scaled(vec3_add_scaled(camera->forward, camera->right, across), camera->up, above);
    return vec3_scale(way, 1 / vec3_length(way));
}
