#include "sim/geometry/points.h"

bool points_check(const Vec3 *points, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        Vec3 size = vec3_abs(points[i]);
        if (!(size.x + size.y + size.z < GEOMETRY_PLANE_REACH))
            return error_set(error, ERROR_INPUT, "point %zu is not finite, or is too far out", i);
    }
    return true;
}

void points_measure(Geometry *geometry, const Vec3 *points, size_t count) {
    float furthest = 0;
    geometry->bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++) {
        geometry->bounds = bounds_include(geometry->bounds, points[i]);
        furthest = float_max(furthest, vec3_length_squared(points[i]));
    }
    geometry->reach = sqrtf(furthest);
}
