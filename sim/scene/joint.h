// Joints as a scene describes them: in the world at the start, where a coordinate is 0 unless it has
// a `start`.
#pragma once

#include "sim/scene/body.h"

typedef enum JointKind {
    JOINT_FIXED,
    JOINT_DISTANCE,
    JOINT_SPHERICAL,
    JOINT_REVOLUTE,
    JOINT_PRISMATIC,
    JOINT_D6,
    JOINT_CONTACT,
    JOINT_GEAR,
    JOINT_RACK_AND_PINION,
    JOINT_CUSTOM,
    JOINT_KIND_COUNT,
} JointKind;

// An end that is not given is infinite.
typedef struct JointLimit {
    bool enabled;
    float lower, upper, restitution;
    Spring spring;
} JointLimit;

typedef enum DriveColumn { DRIVE_POSITION, DRIVE_VELOCITY, DRIVE_EFFORT, DRIVE_COLUMN_COUNT } DriveColumn;

typedef struct DriveKey {
    double value, slope;
    double area;   // under the curve from the first key
    double swings; // how often the velocity or the effort has crossed its range by then
} DriveKey;

// Times rise. The first row is held before its time, and the last after its own unless the table loops.
typedef struct DriveTable {
    const double *times;
    DriveKey *columns[DRIVE_COLUMN_COUNT]; // NULL for one that it lacks
    double top_speed;                      // at its rows, or from one to the next
    uint32_t count;
    bool smooth, loop;
} DriveTable;

// With no spring it is a motor that holds `velocity`. `max_force` is infinite unless given.
typedef struct JointDrive {
    bool enabled;
    float velocity, position, max_force;
    Spring spring;
    uint32_t table;      // one more than its index in the scene, or 0
    uint32_t table_step; // at which the table's time is 0
} JointDrive;

// A limit or a drive frees its axis.
typedef struct JointAxis {
    bool free;
    JointLimit limit;
    JointDrive drive;
    float friction, damping, armature;
    float max_effort;     // of a drive and the timeline's efforts together; 0 for no bound
    float rated_velocity; // over which a drive is warned of; 0 for none
    float start;          // a hinge's or a slider's coordinate at the start
} JointAxis;

typedef enum JointAxisName {
    AXIS_X,
    AXIS_Y,
    AXIS_Z,
    AXIS_TWIST,
    AXIS_SWING_Y,
    AXIS_SWING_Z,
    AXIS_COUNT
} JointAxisName;

// Directions are in the joint's frame, and not scaled to unit length. Forces are infinite unless given.
typedef struct JointRow {
    Vec3 linear, angular;
    float velocity, min_force, max_force;
    Spring spring;
} JointRow;

#define DEFAULT_BREAK_DURATION (1.0F / 60)

// A point on the outline of a bond, from its centroid.
typedef struct GlueCorner {
    float y, z;
} GlueCorner;

// The joint's X is the normal, from its first body to its second, and Y and Z are the section's principal axes.
typedef struct Glue {
    float tension, shear, compression; // its strengths, in pascals
    float area, yy, zz;                // the integrals of 1, y y and z z over the section
    // Bonds that could each bear a load share it as elastic ones would: by A / L along any axis, and by I / L
    // about each, for the way L between their pieces. These are those over the kit's largest A / L.
    float stiffness;
    Vec3 turning_stiffness;
    uint32_t corner_count;
    const GlueCorner *corners;
} Glue;

typedef struct SceneJoint {
    const char *name;
    JointKind kind;
    uint32_t bodies[2]; // NO_INDEX is the world; unused by a gear or a rack
    WorldPose frame;    // at the anchor; X is the `axis`, or a contact's normal, and Y the `normal`
    bool collide;
    bool collides_if_apart;          // in place of that: unless its bodies touch at the start
    float break_force, break_torque; // infinite unless given
    float break_duration;            // over which the load is averaged
    const Glue *glue;                // of a fixed joint that breaks by its stress; else NULL
    union {
        Spring fixed;
        struct {
            DVec3 end;
            float min, max;
            Spring spring;
        } distance;
        // Half angles, about the frame's Y, Z and X; negative for no limit.
        struct {
            float swing_y, swing_z, twist;
        } spherical;
        JointAxis revolute, prismatic;
        // `slerp` drives the second body to `slerp_target`, a turn from its start in the joint's frame.
        struct {
            JointAxis axes[AXIS_COUNT];
            JointDrive slerp;
            Quat slerp_target;
        } d6;
        // `separation` is the gap at the start.
        struct {
            float separation, restitution;
        } contact;
        // A gear or a rack: the second joint's coordinate is `ratio` times the first's, plus `offset`.
        struct {
            uint32_t joints[2];
            float ratio, offset;
        } coupling;
        struct {
            const JointRow *rows;
            uint32_t count;
        } custom;
    };
} SceneJoint;

static inline bool joint_is_coupling(JointKind kind) {
    return kind == JOINT_GEAR || kind == JOINT_RACK_AND_PINION;
}
