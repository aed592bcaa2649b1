// The keys of the timeline, queries and expectations.
#pragma once

#include "formats/scenario/keys/cloth.h"
#include "formats/scenario/keys/joint.h"

enum { BECOME_KINEMATIC, BECOME_DYNAMIC };
enum {
    FOR_RAYCAST = 1,
    FOR_SWEEP = 2,
    FOR_OVERLAP = 4,
    FOR_CAST = FOR_RAYCAST | FOR_SWEEP,
    FOR_SHAPED = FOR_SWEEP | FOR_OVERLAP
};

// clang-format off
#define TELEPORT_KEYS(KEY) \
    KEY(FAR_VECTOR, position, "In the world; by default it stays", ANY, UNIT("m")) \
    TURN_KEYS(KEY, 0) \
    KEY(BOOL, keep_inertia, "Attached cloth feels the jump", OFF)
SPEC(TeleportSpec, "teleport", TELEPORT_KEYS);

#define TARGETED .needs = "target"
#define ACTION_KEYS(KEY) \
    KEY(DOUBLE, at, "Seconds", SECONDS, REQUIRED, UNIT("s")) \
    KEY(DOUBLE, until, "When a force, acceleration or torque ends; by default after one step", SECONDS, UNIT("s")) \
    KEY(TEXTS, target, "Names or globs", OPTIONAL) \
    KEY(VECTOR, force, "N", LOAD, TARGETED, UNIT("N"), ELSE_ZERO) \
    KEY(VECTOR, acceleration, "m/s^2", ANY, TARGETED, UNIT("m/s^2"), ELSE_ZERO) \
    KEY(VECTOR, torque, "N m", LOAD, TARGETED, UNIT("N m"), ELSE_ZERO) \
    KEY(VECTOR, impulse, "N s", LOAD, TARGETED, UNIT("N s"), ELSE_ZERO) \
    KEY(VECTOR, velocity_change, "m/s", NEARBY, TARGETED, UNIT("m/s"), ELSE_ZERO) \
    KEY(VECTOR, angular_impulse, "N m s", LOAD, TARGETED, UNIT("N m s"), ELSE_ZERO) \
    KEY(FAR_VECTOR, point, "Where in the world a force or impulse acts", ANY, UNIT("m")) \
    KEY(VECTOR, velocity, "Sets it, in m/s", NEARBY, TARGETED, UNIT("m/s")) \
    KEY(VECTOR, angular_velocity, "Sets it, in degrees a second", RANGE(-1e7, 1e7), TARGETED, UNIT("deg/s")) \
    KEY(SECTION(TeleportSpec), teleport, "Sets the pose; no velocity comes of it", TARGETED, .amends = true) \
    KEY(BOOL, keep_inertia, "Attached cloth feels the jump", .needs = "teleport") \
    KEY(CHOICE("kinematic dynamic"), become, "The velocity is kept", TARGETED) \
    KEY(BOOL, sleep, "Puts it to sleep", TARGETED) \
    KEY(BOOL, wake, "Wakes it", TARGETED) \
    KEY(BOOL, enable, "Takes it out of the scene, or puts it back", TARGETED) \
    KEY(SECTION(DriveSpec), drive, "Changes a joint's drive", .variant = FOR_DRIVE_ACTION, TARGETED, .amends = true) \
    KEY(FLOAT, effort, "N or N m along a joint's axis, until it is changed", LOAD, TARGETED, AXIS_UNITS("N", "N m")) \
    KEY(CHOICE("x y z twist swing_y swing_z"), axis, "Which coordinate of a d6 joint takes the effort", .needs = "effort") \
    KEY(BOOL, breaks, "Breaks a joint", .spelling = "break", TARGETED) \
    KEY(TEXTS, release, "Pins of a cloth that let go", TARGETED) \
    KEY(TEXTS, pin, "Pins of a cloth that take hold", TARGETED) \
    KEY(FAR_VECTOR, position, "Where the pin moves the centre of its vertices to", ANY, .needs = "pin", UNIT("m")) \
    KEY(FLOAT, pressure, "Changes the pressure in a fabric", NEARBY, TARGETED, UNIT("Pa")) \
    KEY(SECTION(WindSpec), wind, "Changes the wind", .amends = true) \
    KEY(VECTOR, gravity, "Changes gravity", NEARBY, UNIT("m/s^2"))
SPEC(ActionSpec, "action", ACTION_KEYS);

#define PROBE_KEYS(KEY) \
    KEY(FAR_VECTOR, origin, "Where it starts", ANY, AT_ZERO, UNIT("m")) \
    KEY(DIRECTION, direction, "Which way it goes", REQUIRED, .only = FOR_CAST) \
    KEY(FLOAT, distance, "How far it goes, in metres", RANGE(0, 1e9), DEFAULT("10000"), .only = FOR_CAST, UNIT("m")) \
    KEY(BOOL, all, "Every body that is hit, not just the nearest", OFF, .only = FOR_CAST) \
    SOLID_KEYS(KEY, FOR_SHAPED) \
    TURN_KEYS(KEY, FOR_SHAPED)
SPEC(ProbeSpec, "probe", PROBE_KEYS);

#define QUERY_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    KEY(DOUBLE, at, "Seconds", SECONDS, .group = GROUP_TIME, REQUIRED, UNIT("s")) \
    KEY(COUNT, every, "Steps", RANGE(1, LIMIT_STEPS), .group = GROUP_TIME, REQUIRED) \
    KEY(SECTION(ProbeSpec), raycast, "What a ray hits", ONE_KIND, .variant = FOR_RAYCAST) \
    KEY(SECTION(ProbeSpec), sweep, "What a moving shape hits", ONE_KIND, .variant = FOR_SWEEP) \
    KEY(SECTION(ProbeSpec), overlap, "What a shape touches", ONE_KIND, .variant = FOR_OVERLAP) \
    KEY(TEXT, body, "The body in whose frame it is given", OPTIONAL) \
    KEY(TEXTS, ignore, "Layers that it passes through", OPTIONAL)
SPEC(QuerySpec, "query", QUERY_KEYS);

#define EXPECTATION_KEYS(KEY) \
    KEY(TEXTS, target, "Names or globs; it must hold for each", REQUIRED) \
    KEY(DOUBLE, at, "Seconds; by default the end", SECONDS, UNIT("s")) \
    KEY(BOOL, always, "At every step", OFF) \
    KEY(FAR_VECTOR, position, "Metres", ANY, .needs = "within", UNIT("m")) \
    KEY(FAR_VECTOR, velocity, "m/s", ANY, .needs = "within", UNIT("m/s")) \
    KEY(DOUBLE, within, "How far off the position or velocity may be", RANGE(0, 1e9)) \
    KEY(DOUBLE, above, "A height in metres", ANY, UNIT("m")) \
    KEY(DOUBLE, below, "A height in metres", ANY, UNIT("m")) \
    KEY(DOUBLE, max_speed, "m/s", RANGE(0, 1e9), UNIT("m/s")) \
    KEY(BOOL, asleep, "Whether a body sleeps", OPTIONAL) \
    KEY(TEXTS, touched, "Bodies, of which it has touched one by then", OPTIONAL) \
    KEY(BOOL, broken, "Whether a joint has broken", OPTIONAL) \
    KEY(DOUBLE, max_strain, "The share by which a cloth's edges may be stretched", RANGE(0, 1e9))
SPEC(ExpectationSpec, "expectation", EXPECTATION_KEYS);
// clang-format on
