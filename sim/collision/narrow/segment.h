// The nearest points of two line segments, eight pairs at a time (Ericson 2005, section 5.1.9).
#pragma once

#include "sim/math/wide_vector.h"

typedef struct Segments {
    Wide3 start, way;
} Segments;

typedef struct SegmentPoints {
    Wide along_first, along_second; // from 0 to 1
    Wide3 on_first, gap;            // the gap leads to the point on the second
    Wide squared;                   // its length, squared
} SegmentPoints;

WIDE_INLINE Segments segments_between(Wide3 start, Wide3 end) {
    return (Segments){start, wide3_sub(end, start)};
}

WIDE_INLINE Segments segments_splat(Vec3 start, Vec3 end) {
    return (Segments){wide3_splat(start), wide3_splat(vec3_sub(end, start))};
}

WIDE_INLINE Wide segments_clamp(Wide along) { return wide_clamp(along, WIDE_ZERO, wide_splat(1)); }

// Either may be of no length.
WIDE_INLINE SegmentPoints segments_nearest(Segments first, Segments second) {
    Wide3 apart = wide3_sub(second.start, first.start), square = wide3_cross(first.way, second.way);
    Wide per_first = wide_inverse_or_zero(wide3_dot(first.way, first.way));
    Wide per_second = wide_inverse_or_zero(wide3_dot(second.way, second.way));
    // Cross products keep their precision for segments that are nearly parallel.
    Wide s =
        wide3_dot(wide3_cross(apart, second.way), square) * wide_inverse_or_zero(wide3_dot(square, square));
    Wide shared = wide3_dot(first.way, second.way);
    Wide t = segments_clamp(wide_fma(segments_clamp(s), shared, -wide3_dot(apart, second.way)) * per_second);
    s = segments_clamp(wide_fma(t, shared, wide3_dot(apart, first.way)) * per_first);
    Wide3 gap = wide3_sub_scaled(wide3_add_scaled(apart, second.way, t), first.way, s);
    return (SegmentPoints){s, t, wide3_add_scaled(first.start, first.way, s), gap, wide3_dot(gap, gap)};
}
