// How a joint type describes itself: it adds rows to a builder, which makes the blocks.
#pragma once

#include "sim/constraints/joints.h"

typedef struct JointBuilder {
    Joints *joints;
    const Body *bodies;
    uint32_t joint;
    uint32_t driven_axes; // a bit for each axis that the timeline gives a drive or an effort
    WorldPose frame_a;    // where the first body is held: the joint's frame with its coordinate at 0
    DVec3 anchor_b;       // where the second body is held, if not at the joint's anchor
    Quat target;          // of MEASURE_TURN rows
    bool failed;          // memory ran out

    // The block being gathered.
    uint32_t count;
    struct {
        RowKind kind;
        bool locked, solved, round;
        uint32_t axis; // the name by which the timeline and the reports know it, or NO_INDEX
        FreeRow row;
    } rows[BLOCK_ROWS];
} JointBuilder;

void joint_lock(JointBuilder *builder, RowKind kind);
// Holds the anchors together.
void joint_lock_point(JointBuilder *builder);
// Allows no turn, or a turn about `axis` alone.
void joint_lock_turn(JointBuilder *builder);
void joint_lock_tilt(JointBuilder *builder, uint8_t axis);
// Adds a free row, and returns it for further settings. `name` is a JointAxisName, AXIS_SLERP or NO_INDEX.
FreeRow *joint_free(JointBuilder *builder, RowKind kind, const JointAxis *axis, uint32_t name);
// Three rows that drive towards the builder's target.
void joint_drive_turn(JointBuilder *builder, JointDrive drive, uint32_t name);
void joint_set_drive(const Scene *scene, FreeRow *row, JointDrive drive);
// Turns the rows gathered so far into a block.
void joint_end_block(JointBuilder *builder);

// One for each type, each in its own file. The table in joints.c names them.
typedef void JointDescriber(JointBuilder *builder, const SceneJoint *joint);
JointDescriber joint_describe_fixed, joint_describe_distance, joint_describe_spherical, joint_describe_revolute,
    joint_describe_prismatic, joint_describe_d6, joint_describe_contact, joint_describe_custom;
