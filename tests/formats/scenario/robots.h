// The pieces of which tests write URDF files.
#pragma once

#include "tests/support/command.h"
#include "tests/support/trial.h"

#define INERTIA(xx, yy, zz) "<inertia ixx='" #xx "' iyy='" #yy "' izz='" #zz "' ixy='0' ixz='0' iyz='0'/>"
#define MASS(at, kg)                                                                                           \
    "<inertial><origin xyz='" at "'/><mass value='" #kg "'/>" INERTIA(0.01, 0.01, 0.01) "</inertial>"
#define BALL(at) "<collision><origin xyz='" at "'/><geometry><sphere radius='0.1'/></geometry></collision>"
#define LINK(name, inside) "<link name='" name "'>" inside "</link>\n"
#define JOINT(name, type, parent, child, inside)                                                               \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child "'/>" inside       \
    "</joint>\n"
#define AT(xyz) "<origin xyz='" xyz "'/>"
#define AXIS(xyz) "<axis xyz='" xyz "'/>"
#define MESH(tag, path)                                                                                        \
    "<" tag "><geometry><mesh filename='" path "' scale='0.1 0.1 0.1'/></geometry></" tag ">"
#define TETRAHEDRON "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

#define KIT(keys) "kits: [{name: r, file: r.urdf, instances: [{name: r}], " keys "}]\n"
#define Z_UP "up: z\n"
#define BRAKES "timeline: [{at: 0, target: r/*, drive: {velocity: 0}}]\n"

// Two links of 1 m along x, of 2 and 1 kg at their middles, which turn about y; and a frame at the tip.
#define TWO_LINKS                                                                                              \
    LINK("base", "")                                                                                           \
    LINK("upper", MASS("0.5 0 0", 2))                                                                          \
    LINK("fore", MASS("0.5 0 0", 1))                                                                           \
    LINK("tip", "")                                                                                            \
    JOINT("shoulder", "continuous", "base", "upper", AXIS("0 1 0"))                                            \
    JOINT("elbow", "revolute", "upper", "fore",                                                                \
          AT("1 0 0") AXIS("0 2 0") "<limit lower='-2' upper='2' effort='8' velocity='1'/>")                   \
    JOINT("mount", "fixed", "fore", "tip", AT("1 0 0"))

static inline void write_robot(const char *inside) {
    command_write("r.urdf", command_format("<robot name='r'>\n%s</robot>\n", inside));
}

static inline const char *said_of(int status, const char *inside, const char *yaml) {
    if (inside) write_robot(inside);
    command_write("s.yaml", command_format("duration: 0.1\n%s", yaml));
    return command_run(status, "topple validate s.yaml").err;
}
