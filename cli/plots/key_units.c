#include "cli/plots/key_units.h"

#include <stdio.h>
#include <string.h>

#include "formats/asset/columns.h"
#include "sim/base/memory.h"

#define TURNING "revolute spherical twist swing_y swing_z slerp"
#define SLIDING "prismatic distance x y z"

// The first that fits counts. It needs one of the keys at the end of the path, and one of `within` before that.
static const struct {
    const char *within, *keys, *unit;
} UNITS[] = {
    {TURNING, "position lower upper swing twist", "deg"},
    {TURNING, "velocity", "deg/s"},
    {TURNING, "friction max_force max_effort", "N m"},
    {TURNING, "stiffness", "N m/rad"},
    {TURNING, "damping", "N m s/rad"},
    {TURNING, "armature", "kg m^2"},
    {SLIDING, "position lower upper min max", "m"},
    {SLIDING, "velocity", "m/s"},
    {SLIDING, "friction max_force max_effort", "N"},
    {SLIDING, "stiffness", "N/m"},
    {SLIDING, "damping", "N s/m"},
    {SLIDING, "armature", "kg"},
    {"drive custom", "position velocity", ""},
    {"cloth", "inertia", ""},
    {"cloth", "density", "kg/m^2"},
    {"glue", "shear", "Pa"},
    {NULL, "density", "kg/m^3"},
    {NULL, "mass", "kg"},
    {NULL, "position radius length size anchor center_of_mass spacing jitter thickness origin point", "m"},
    {NULL, "duration at until from time", "s"},
    {NULL, "rate", "steps/s"},
    {NULL, "linear_damping angular_damping", "1/s"},
    {NULL, "gravity acceleration", "m/s^2"},
    {NULL, "rotation", "deg"},
    {NULL, "angular_velocity", "deg/s"},
    {NULL, "velocity velocity_change bounce_threshold", "m/s"},
    {NULL, "force", "N"},
    {NULL, "torque", "N m"},
    {NULL, "impulse", "N s"},
    {NULL, "angular_impulse", "N m s"},
    {NULL, "inertia", "kg m^2"},
    {NULL, "stretch shear", "N/m"},
    {NULL, "pressure tension compression", "Pa"},
};

// Indices are passed over, and so are the names of entries: a body may be named x.
static bool fits(const char *path, const char *within, const char *keys) {
    char key[32] = "";
    bool is_within = !within, is_name = false;
    for (const char *part = path; *part; part += *part == '.') {
        size_t length = strcspn(part, ".");
        bool is_key = !is_name && strspn(part, "0123456789") < length;
        if (is_key) {
            is_within |= within && columns_name_is(key, within);
            snprintf(key, sizeof key, "%.*s", (int)length, part);
        }
        is_name = is_key && columns_name_is(key, "static kinematic dynamic joints kits cloth");
        part += length;
    }
    return is_within && columns_name_is(key, keys);
}

const char *key_unit(const char *path) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (fits(path, UNITS[i].within, UNITS[i].keys)) return UNITS[i].unit;
    return "";
}
