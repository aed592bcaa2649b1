// The keys of measures, and of a scenario's own check.
#pragma once

#include "formats/scenario/key.h"

enum { COMPARE_STATES, COMPARE_MEASURES };

// clang-format off
#define ZONE_KEYS(KEY) \
    KEY(FAR_VECTOR, min, "The low corner, in the world", ANY, REQUIRED, UNIT("m")) \
    KEY(FAR_VECTOR, max, "The high corner", ANY, REQUIRED, UNIT("m"))
SPEC(ZoneSpec, "zone", ZONE_KEYS);

#define MEASURE_KEYS(KEY) \
    KEY(NAME, name, "What summaries, manifests and reports call it", REQUIRED) \
    KEY(TEXTS, target, "Names or globs; none for a number of the whole scene", OPTIONAL) \
    KEY(TEXT, of, "A column of the target's table, or speed, tilt, strain, crossings or count", REQUIRED) \
    KEY(SECTION(ZoneSpec), box, "Where a count is made", OPTIONAL) \
    KEY(CHOICE("min max peak mean rms sum"), across, "Makes one number of the targets at each step", OPTIONAL) \
    KEY(CHOICE("min max peak mean rms sum last"), over, "Makes one number of the steps", DEFAULT("last")) \
    KEY(DOUBLE, from, "Seconds", SECONDS, DEFAULT("0"), UNIT("s")) \
    KEY(DOUBLE, until, "Seconds; by default the end", SECONDS, UNIT("s")) \
    KEY(INTERVAL, between, "The lowest and the highest value that is expected", LOAD) \
    KEY(DOUBLE, tolerance, "How far it may be from the golden's, in its own unit", STRENGTH)
SPEC(MeasureSpec, "measure", MEASURE_KEYS);

#define CHECK_KEYS(KEY) \
    KEY(CHOICE("states measures"), compare, "Whether the motion is held to the golden, or the measures alone", DEFAULT("states")) \
    KEY(DOUBLE, tolerance, "Metres by which positions may differ, whatever --tolerance says", RANGE(0, 1e9), UNIT("m")) \
    KEY(DOUBLE, angle_tolerance, "Degrees by which orientations may differ", RANGE(0, 180), .needs = "tolerance", UNIT("deg")) \
    KEY(DOUBLE, load_tolerance, "The share by which the loads on joints may differ", SHARE, .needs = "tolerance") \
    KEY(DOUBLE, until, "Seconds; later states are not compared", SECONDS, UNIT("s")) \
    KEY(TEXTS, ignore, "Names or globs of bodies, cloths and joints that are not compared", OPTIONAL)
SPEC(CheckSpec, "check", CHECK_KEYS);
// clang-format on
