// The keys of joints.
#pragma once

#include "formats/scenario/keys/body.h"

enum { FOR_AXIS_DRIVE = 1, FOR_SLERP_DRIVE = 2, FOR_DRIVE_ACTION = 4 };

// clang-format off
#define LIMIT_KEYS(KEY) \
    KEY(FLOAT, lower, "Degrees or metres; by default none", ANY, AXIS_UNITS("m", "deg")) \
    KEY(FLOAT, upper, "Degrees or metres; by default none", ANY, AXIS_UNITS("m", "deg")) \
    KEY(FLOAT, restitution, "Of a bounce off the limit", SHARE, DEFAULT("0")) \
    SPRING_KEYS(KEY)
SPEC(LimitSpec, "limit", LIMIT_KEYS);

// No defaults: what an action leaves out stays as it was.
#define DRIVE_KEYS(KEY) \
    KEY(CHOICE("x y z twist swing_y swing_z slerp"), axis, "Which drive of a d6 joint", .only = FOR_DRIVE_ACTION) \
    KEY(FLOAT, velocity, "Degrees or metres a second", RANGE(-1e7, 1e7), .only = FOR_AXIS_DRIVE | FOR_DRIVE_ACTION, AXIS_UNITS("m/s", "deg/s")) \
    KEY(FLOAT, position, "Degrees or metres", ANY, .only = FOR_AXIS_DRIVE | FOR_DRIVE_ACTION, AXIS_UNITS("m", "deg")) \
    KEY(PATH, file, "A table of times with positions, velocities or efforts", .only = FOR_AXIS_DRIVE | FOR_DRIVE_ACTION) \
    KEY(CHOICE("linear smooth"), interpolation, "Between the table's rows; by default linear, unless it has positions and velocities", .needs = "file", .only = FOR_AXIS_DRIVE | FOR_DRIVE_ACTION) \
    KEY(BOOL, loop, "Starts the table again after its last row", .needs = "file", .only = FOR_AXIS_DRIVE | FOR_DRIVE_ACTION) \
    TURN_KEYS(KEY, FOR_SLERP_DRIVE | FOR_DRIVE_ACTION) \
    KEY(FLOAT, max_force, "N or N m; by default no cap", FORCE_CAP, AXIS_UNITS("N", "N m")) \
    SPRING_KEYS(KEY)
SPEC(DriveSpec, "drive", DRIVE_KEYS);

#define MOTION_KEYS(KEY) \
    KEY(SECTION(LimitSpec), limit, "Stops at either end", OPTIONAL) \
    KEY(SECTION(DriveSpec), drive, "A motor or a spring", .variant = FOR_AXIS_DRIVE) \
    KEY(FLOAT, friction, "N or N m against any motion", STRENGTH, AXIS_UNITS("N", "N m")) \
    KEY(FLOAT, damping, "N s/m, or N m s a radian", STRENGTH, AXIS_UNITS("N s/m", "N m s/rad"))

#define AXIS_KEY(KEY) KEY(DIRECTION, axis, "The joint's X, in the enclosing frame", DEFAULT("[1, 0, 0]"))
#define FRAME_KEYS(KEY) \
    AXIS_KEY(KEY) \
    KEY(DIRECTION, normal, "The joint's Y; by default as near to the enclosing frame's Y as can be", OPTIONAL)

SPEC(FixedSpec, "fixed", SPRING_KEYS);

#define DISTANCE_KEYS(KEY) \
    KEY(FAR_VECTOR, end, "The point on the second body; by default its position", ANY, UNIT("m")) \
    KEY(FLOAT, min, "Metres; by default the starting length", RANGE(0, 1e9), UNIT("m")) \
    KEY(FLOAT, max, "Metres; by default the starting length", RANGE(0, 1e9), UNIT("m")) \
    SPRING_KEYS(KEY)
SPEC(DistanceSpec, "distance", DISTANCE_KEYS);

#define SPHERICAL_KEYS(KEY) \
    FRAME_KEYS(KEY) \
    KEY(PAIR, swing, "Half angle of the cone, or two: about the joint's Y and Z", RANGE(0, 180), .widens = true, UNIT("deg")) \
    KEY(FLOAT, twist, "Half angle about the axis", RANGE(0, 1e6), UNIT("deg"))
SPEC(SphericalSpec, "spherical", SPHERICAL_KEYS);

#define ONE_AXIS_KEYS(KEY) \
    AXIS_KEY(KEY) \
    MOTION_KEYS(KEY) \
    KEY(FLOAT, armature, "kg or kg m^2 that move with the coordinate, as a geared rotor does", STRENGTH, AXIS_UNITS("kg", "kg m^2")) \
    KEY(FLOAT, max_effort, "N or N m: bounds a drive and the timeline's efforts together", RANGE(1e-12, 3e38), AXIS_UNITS("N", "N m")) \
    KEY(FLOAT, rated_velocity, "Degrees or metres a second: a drive that asks for more is warned of", RANGE(1e-12, 1e9), AXIS_UNITS("m/s", "deg/s"))
SPEC(OneAxisSpec, "one_axis", ONE_AXIS_KEYS);

#define D6_AXIS_KEYS(KEY) \
    KEY(BOOL, free, "Frees the axis, as a limit or a drive does", OPTIONAL) \
    MOTION_KEYS(KEY)
SPEC(D6AxisSpec, "d6_axis", D6_AXIS_KEYS);

#define D6_KEYS(KEY) \
    FRAME_KEYS(KEY) \
    KEY(SECTION(D6AxisSpec), x, "Travel along the axis", SLIDES) \
    KEY(SECTION(D6AxisSpec), y, "Travel along the normal", SLIDES) \
    KEY(SECTION(D6AxisSpec), z, "Travel along the joint's Z", SLIDES) \
    KEY(SECTION(D6AxisSpec), twist, "Turn about the axis", TURNS) \
    KEY(SECTION(D6AxisSpec), swing_y, "Turn about the normal", TURNS) \
    KEY(SECTION(D6AxisSpec), swing_z, "Turn about the joint's Z", TURNS) \
    KEY(SECTION(DriveSpec), slerp, "A drive to a rotation in the joint's frame", .variant = FOR_SLERP_DRIVE, TURNS)
SPEC(D6Spec, "d6", D6_KEYS);

#define CONTACT_KEYS(KEY) \
    KEY(DIRECTION, normal, "From the first body towards the second", DEFAULT("[0, 1, 0]")) \
    KEY(FLOAT, separation, "The gap at the start, in metres", NEARBY, DEFAULT("0"), UNIT("m")) \
    KEY(FLOAT, restitution, "Of a bounce", SHARE, DEFAULT("0"))
SPEC(ContactSpec, "contact", CONTACT_KEYS);

#define GEAR_KEYS(KEY) \
    KEY(TEXT_PAIR, joints, "Two revolute or prismatic joints", REQUIRED) \
    KEY(FLOAT, ratio, "The second coordinate over the first, in radians and metres", NEARBY, REQUIRED) \
    KEY(FLOAT, offset, "The second coordinate when the first is 0, in degrees or metres", NEARBY, AXIS_UNITS("m", "deg"))
SPEC(GearSpec, "gear", GEAR_KEYS);

#define RACK_KEYS(KEY) \
    KEY(TEXT_PAIR, joints, "A revolute joint and a prismatic one", REQUIRED) \
    KEY(FLOAT, radius, "Metres of travel a radian", NEARBY, REQUIRED, UNIT("m"))
SPEC(RackSpec, "rack_and_pinion", RACK_KEYS);

#define CUSTOM_ROW_KEYS(KEY) \
    KEY(VECTOR, linear, "A direction in the joint's frame", NEARBY, AT_ZERO) \
    KEY(VECTOR, angular, "An axis in the joint's frame", NEARBY, AT_ZERO) \
    KEY(FLOAT, velocity, "m/s; degrees a second for a row that is only angular", NEARBY, DEFAULT("0"), AXIS_UNITS("m/s", "deg/s")) \
    KEY(FLOAT, min_force, "By default no bound", RANGE(-3e38, 3e38), AXIS_UNITS("N", "N m")) \
    KEY(FLOAT, max_force, "By default no bound", RANGE(-3e38, 3e38), AXIS_UNITS("N", "N m")) \
    SPRING_KEYS(KEY)
SPEC(CustomRowSpec, "row", CUSTOM_ROW_KEYS);

#define CUSTOM_KEYS(KEY) \
    FRAME_KEYS(KEY) \
    KEY(SECTIONS(CustomRowSpec), rows, "Each holds one motion", REQUIRED)
SPEC(CustomSpec, "custom", CUSTOM_KEYS);

#define BREAK_KEYS(KEY) \
    KEY(FLOAT, force, "N", FORCE_CAP, UNIT("N")) \
    KEY(FLOAT, torque, "N m", FORCE_CAP, UNIT("N m")) \
    KEY(FLOAT, duration, "Seconds over which the load is averaged", RANGE(1e-5, 1e3), .constant = DEFAULT_BREAK_DURATION, UNIT("s"))
SPEC(BreakSpec, "break", BREAK_KEYS);

#define JOINT_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    KEY(TEXT_PAIR, bodies, "The first and the second; either may be world", OPTIONAL) \
    KEY(FAR_VECTOR, anchor, "In the enclosing frame; by default the second body's position", ANY, .needs = "bodies", UNIT("m")) \
    KEY(SECTION(FixedSpec), fixed, "A weld", ONE_KIND, .needs = "bodies") \
    KEY(SECTION(DistanceSpec), distance, "A rod, a rope or a spring", ONE_KIND, .needs = "bodies", SLIDES) \
    KEY(SECTION(SphericalSpec), spherical, "A ball and socket", ONE_KIND, .needs = "bodies") \
    KEY(SECTION(OneAxisSpec), revolute, "A hinge", ONE_KIND, .needs = "bodies", TURNS) \
    KEY(SECTION(OneAxisSpec), prismatic, "A slider", ONE_KIND, .needs = "bodies", SLIDES) \
    KEY(SECTION(D6Spec), d6, "Six axes, each locked unless it is given", ONE_KIND, .needs = "bodies") \
    KEY(SECTION(ContactSpec), contact, "Pushes and never pulls", ONE_KIND, .needs = "bodies") \
    KEY(SECTION(GearSpec), gear, "Couples two hinges or sliders", ONE_KIND) \
    KEY(SECTION(RackSpec), rack_and_pinion, "Couples a hinge and a slider", ONE_KIND) \
    KEY(SECTION(CustomSpec), custom, "Rows of your own", ONE_KIND, .needs = "bodies") \
    KEY(BOOL, collide, "Whether the two bodies still collide; by default, with a distance joint, or if one is static and they start apart", OPTIONAL) \
    KEY(SECTION(BreakSpec), breaks, "The loads above which it breaks", .spelling = "break")
SPEC(JointSpec, "joint", JOINT_KEYS);
// clang-format on
