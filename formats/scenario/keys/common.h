// Keys that several sections share: poses, springs and repeats.
#pragma once

#include "formats/scenario/key.h"

// clang-format off
#define TURN_KEYS(KEY, uses) \
    KEY(FAR_VECTOR, rotation, "Degrees about the fixed X axis, then Y, then Z", ANY, .group = GROUP_TURN, .only = (uses), UNIT("deg"), ELSE_ZERO) \
    KEY(QUATERNION, orientation, "A quaternion x y z w", .group = GROUP_TURN, .only = (uses))

#define POSE_KEYS(KEY) \
    KEY(FAR_VECTOR, position, "Metres, in the enclosing frame", ANY, AT_ZERO, UNIT("m")) \
    TURN_KEYS(KEY, 0)

#define SPRING_KEYS(KEY) \
    KEY(FLOAT, stiffness, "N/m, or N m a radian", STRENGTH, AXIS_UNITS("N/m", "N m/rad")) \
    KEY(FLOAT, damping, "N s/m, or N m s a radian", STRENGTH, AXIS_UNITS("N s/m", "N m s/rad")) \
    KEY(DOUBLE, erp, "Share of the error removed in a step; with cfm, in place of stiffness", SHARE, .needs = "cfm") \
    KEY(DOUBLE, cfm, "Constraint force mixing; 0 is rigid", RANGE(0, 1e9))

#define REPEAT_KEYS(KEY) \
    KEY(COUNT_TRIPLE, count, "Copies along x, y and z", RANGE(1, LIMIT_OBJECTS), REQUIRED) \
    KEY(FAR_VECTOR, spacing, "Metres between copies", NEARBY, AT_ZERO, .widens = true, UNIT("m")) \
    KEY(FAR_VECTOR, jitter, "Each copy is moved by up to this many metres on each axis", NOT_NEGATIVE, AT_ZERO, .widens = true, UNIT("m")) \
    KEY(BOOL, random_rotation, "Turns each copy at random", OFF)
SPEC(RepeatSpec, "repeat", REPEAT_KEYS);

#define COPY_KEYS(KEY) \
    KEY(SECTION(RepeatSpec), repeat, "Makes copies NAME_0, NAME_1 and so on", .gives_names = true)

#define NODE_KEY(KEY) \
    KEY(TEXT, part, "One node of a glTF file, in its own frame; or one object of an OBJ file", .spelling = "node", .needs = "file")

#define SCALE_KEY(KEY) \
    KEY(VECTOR, scale, "Multiplies the coordinates", NEARBY, DEFAULT("[1, 1, 1]"), .widens = true)
// clang-format on
