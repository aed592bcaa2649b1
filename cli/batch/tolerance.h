// The flags that say how near two dumps must be.
#pragma once

#include "cli/command.h"
#include "formats/trajectory/compare.h"
#include "sim/math/functions.h"

#define DEFAULT_ANGLE_TOLERANCE 1.0
#define DEFAULT_LOAD_TOLERANCE 0.1

// clang-format off
#define TOLERANCE_FLAGS(offset) \
    {"tolerance", FLAG_NUMBER, (offset) + offsetof(Tolerance, metres), "M", \
     .help = "let positions differ by M metres (default: every bit must agree)"}, \
    {"angle-tolerance", FLAG_NUMBER, (offset) + offsetof(Tolerance, degrees), "DEG", .high = 180, \
     .help = "with --tolerance, let orientations differ by DEG degrees (default: 1)"}, \
    {"load-tolerance", FLAG_NUMBER, (offset) + offsetof(Tolerance, load_share), "SHARE", .high = 1, \
     .help = "with --tolerance, let the loads on joints differ by this share (default: 0.1)"}
// clang-format on

static inline bool tolerance_check(Tolerance tolerance, Error *error) {
    return (tolerance.degrees < 0 && tolerance.load_share < 0) || tolerance.metres >= 0 ||
           error_set(error, ERROR_INPUT, "--%s-tolerance needs --tolerance",
                     tolerance.degrees < 0 ? "load" : "angle");
}

static inline CompareOptions tolerance_options(Tolerance tolerance) {
    if (tolerance.metres < 0) return (CompareOptions){.tolerant = false};
    double degrees = tolerance.degrees < 0 ? DEFAULT_ANGLE_TOLERANCE : tolerance.degrees;
    return (CompareOptions){.tolerant = true,
                            .tolerance = tolerance.metres,
                            .angle_tolerance = degrees * MATH_RADIANS_PER_DEGREE,
                            .load_tolerance =
                                tolerance.load_share < 0 ? DEFAULT_LOAD_TOLERANCE : tolerance.load_share};
}
