// Joints as a scene describes them: in the world at the start, where every coordinate is 0.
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

// With no spring it is a motor that holds `velocity`. `max_force` is infinite unless given.
typedef struct JointDrive {
    bool enabled;
    float velocity, position, max_force;
    Spring spring;
} JointDrive;

// A limit or a drive frees its axis.
typedef struct JointAxis {
    bool free;
    JointLimit limit;
    JointDrive drive;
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

typedef struct SceneJoint {
    const char *name;
    JointKind kind;
    uint32_t bodies[2]; // NO_INDEX is the world; unused by a gear or a rack
    WorldPose frame;    // at the anchor; X is the `axis`, or a contact's normal, and Y the `normal`
    bool collide;
    bool collides_if_apart;          // in place of that: unless its bodies touch at the start
    float break_force, break_torque; // infinite unless given
    float break_duration;            // over which the load is averaged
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
        // A gear or a rack: the second joint's coordinate is `ratio` times the first's.
        struct {
            uint32_t joints[2];
            float ratio;
        } coupling;
        struct {
            const JointRow *rows;
            uint32_t count;
        } custom;
    };
} SceneJoint;
