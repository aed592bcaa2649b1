#include "formats/drawing/camera.h"

#include "sim/math/functions.h"

#define DEFAULT_FIELD_OF_VIEW 30.0
// The share of the picture's width and height that the action may fill.
#define FILL 0.88

CameraWish camera_wish_default(void) {
    const double none = (double)NAN;
    return (CameraWish){none, none, DEFAULT_FIELD_OF_VIEW, 1, {none, none, none}, {none, none, none}};
}

static void turn_to(Camera *camera, Vec3 forward, Vec3 right_if_upright) {
    camera->forward = forward;
    camera->right = vec3_normalize_or(vec3_cross(forward, camera->zenith), right_if_upright);
    camera->up = vec3_cross(camera->right, forward);
}

// How far the action reaches from the target along a direction.
static double reach_along(const Framing *framing, DVec3 target, Vec3 direction) {
    double reach = -HUGE_VAL;
    for (size_t i = 0; i < framing->extents.count; i++) {
        WorldBox extent = framing->extents.items[i];
        reach = fmax(reach, dvec3_dot(dvec3_sub(extent.center, target), dvec3_from(direction)) +
                                dvec3_dot(extent.half, dvec3_from(vec3_abs(direction))));
    }
    return reach;
}

// The distance at which two opposite sides of the view enclose the action. If it may, the target slides along
// the axis so that both sides touch it.
static double enclose(Camera *camera, const Framing *framing, Vec3 axis, double slope, bool slides) {
    Vec3 back = vec3_scale(camera->forward, (float)-slope);
    double high = reach_along(framing, camera->target, vec3_add(back, axis));
    double low = reach_along(framing, camera->target, vec3_sub(back, axis));
    if (!slides) return fmax(high, low) / slope;
    camera->target = dvec3_add(camera->target, dvec3_scale(dvec3_from(axis), (high - low) / 2));
    return (high + low) / (2 * slope);
}

Camera camera_frame(const Framing *framing, CameraWish wish, uint32_t width, uint32_t height) {
    SineCosine half_view = math_sine_cosine_degrees(wish.field_of_view / 2);
    SineCosine around = math_sine_cosine_degrees(isnan(wish.azimuth) ? framing_azimuth(framing) : wish.azimuth);
    SineCosine above =
        math_sine_cosine_degrees(isnan(wish.elevation) ? framing_elevation(framing) : wish.elevation);
    double slope = half_view.sine / half_view.cosine, distance;
    bool slides = isnan(wish.target.x);
    Camera camera = {.target = slides ? framing->whole.center : wish.target,
                     .zenith = up_direction(framing->up),
                     .pixel_slope = (float)(2 * slope / height),
                     .width = width,
                     .height = height};
    Vec3 right = up_convert(UP_Y, framing->up, (Vec3){(float)around.cosine, 0, (float)-around.sine});
    Vec3 forward =
        up_convert(UP_Y, framing->up,
                   vec3_from((DVec3){-around.sine * above.cosine, -above.sine, -around.cosine * above.cosine}));
    if (isnan(wish.eye.x)) {
        turn_to(&camera, forward, right);
        distance = enclose(&camera, framing, camera.right, FILL * slope * width / height, slides);
        distance = fmax(distance, enclose(&camera, framing, camera.up, FILL * slope, slides));
    } else {
        Vec3 way = dvec3_difference(camera.target, wish.eye);
        turn_to(&camera, vec3_normalize_or(way, forward), right);
        distance = (double)vec3_length(way);
    }
    camera.pixel_slope /= (float)wish.zoom;
    camera.distance = (float)distance;
    camera.eye = vec3_scale(camera.forward, -camera.distance);
    return camera;
}
