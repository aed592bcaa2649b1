// The joints of a world. Each type describes itself as blocks of rows, which the solvers treat alike.
//
// A row is one coordinate C of the second body against the first, with C' = J v. A locked row holds it at zero.
// A free row has a limit and a drive, and may have friction, damping, an armature and a given effort.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/constraints/body.h"

// Axes are those of the joint's frame on the first body, numbered 0 to 2.
typedef enum Measure {
    MEASURE_POINT,    // the anchors' offset along a world axis; only as the first three rows, all locked
    MEASURE_SLIDE,    // that offset along `axis`
    MEASURE_DISTANCE, // its length
    MEASURE_CUSTOM,   // a given mix of offset and turn
    MEASURE_TURN,     // the part along `axis` of the rotation vector from the block's target
    MEASURE_HINGE,    // the angle about `axis`, counting whole turns
    MEASURE_TILT,     // how far the second body's `other` axis has tipped about `axis`
    MEASURE_TWIST,    // the angle about X once the swing is undone, counting whole turns
    MEASURE_SWING,    // the part along `axis` of the shortest turn from the first body's X to the second's
    MEASURE_CONE,     // how far that swing is outside an ellipse
    MEASURE_NO_TWIST, // zero where the twist is, and regular at every swing
    // A universal joint, whose cross has one arm along `axis` and the other along the second body's X:
    MEASURE_CROSS,       // the cosine between the arms
    MEASURE_CROSS_SWING, // the angle about the first arm, counting whole turns
    MEASURE_CROSS_TWIST, // and about the second
} Measure;

typedef struct RowKind {
    uint8_t measure, axis, other;
} RowKind;

// Six coordinates, and three more for a drive to a rotation.
enum { BLOCK_ROWS = 9 };

// What the blocks of one batch have in common. Locked rows come first, then those that limit or drive, and last
// those that are only reported.
typedef struct JointShape {
    uint8_t locked, solved, count;
    uint8_t round_drive; // the first of three rows that share one largest force, or BLOCK_ROWS
    RowKind rows[BLOCK_ROWS];
} JointShape;

static inline bool joint_is_anchored(const JointShape *shape) {
    return shape->locked >= 3 && shape->rows[0].measure == MEASURE_POINT;
}

static inline bool joint_can_swing(const JointShape *shape) {
    return joint_is_anchored(shape) && shape->locked < 6;
}

static inline bool joint_is_rod(const JointShape *shape) { return shape->rows[0].measure == MEASURE_DISTANCE; }

// The end of a limit or a force that has none.
#define JOINT_UNBOUNDED 1e18F

// Floats come in rows of four for the 8-lane kernels, here and in JointBlock.
typedef struct FreeRow {
    _Alignas(16) float lower;
    float upper, restitution;
    float bounce_speed; // negative if it comes from the tolerance
    Spring limit_spring, drive_spring;
    float velocity, position, min_force, max_force;
    float response, rate; // its rate for a unit impulse, or 0 if that is not known yet; and its rate now
    float value, turns;   // the coordinate is value + 2 pi turns
    float settings[8];    // a cone's two half angles; a custom row's linear and angular direction, padded
    float friction, damping, armature, effort;
    float drive_impulse;        // of its drive and its effort, in the last stride
    uint32_t table, table_step; // see JointDrive
    float drive_force;          // the most that the drive may give, and so may a table's effort
    float max_effort;           // and all of them together
    bool rate_is_stale;         // its bodies' velocities have been set, so that its armature has theirs
} FreeRow;

typedef struct ForceRange {
    float least, most;
} ForceRange;

// One motor gives both the effort and the drive's force, so the drive has what the effort leaves. For a row
// that has a drive, or else has no range.
static inline ForceRange joint_drive_range(const FreeRow *row, float effort) {
    float own = row->min_force < row->max_force ? row->drive_force : 0, all = float_max(row->max_effort, own);
    return (ForceRange){float_max(-own, -all - effort), float_min(own, all - effort)};
}

// A force or an impulse, and its moment.
typedef struct Wrench {
    Vec3 linear, angular;
} Wrench;

typedef struct JointBlock {
    _Alignas(16) Vec3 anchor_a; // from the centre of mass, in the body's principal axes
    float size;
    Vec3 anchor_b;
    float load; // see Constraint
    Quat frame_a, frame_b, target;
    float forces[BLOCK_ROWS + 3]; // of its rows, at the end of the last stride

    Vec3 impulse;     // on b in the last stride
    float astray;     // 1 if it may be out of place by more than a substep's drift
    Vec3 moment;      // of that impulse, about the anchor
    float broke;      // 1 if it gave way in the last stride
    float pull, debt; // of its spring where it is swept in a loop: see joint_spring.h
    float preloading; // as for a patch
    float padding;
    float impulse_size, moment_size, more_padding[2]; // summed over the substeps, in which they may turn

    Wrench recent;      // over as much of the time before as counts towards breaking
    float most_impulse; // in all that time; infinite if it cannot break
    float most_moment;
    uint32_t joint, shape;
    uint32_t first_row;         // its free rows in Joints.rows
    uint32_t bodies[2];         // a static body is replaced by the world's
    bool motorized, bouncy;     // a drive asks for a velocity, or there is an effort; a limit has restitution
    bool soft;                  // all its rows are springs
    bool detour;                // it is not on the shortest way of a body to a support
    bool passive, tabled;       // some row has friction, damping, an armature or an effort; or follows a table
    DVec3 fixed_anchors[2];     // the anchor in the world, on a side that is the world's
    float preloads[BLOCK_ROWS]; // the force of each row of its spring with no gap
} JointBlock;

static inline bool joint_is_breakable(const JointBlock *block) {
    return block->most_impulse < INFINITY || block->most_moment < INFINITY;
}

#define JOINT_ROW(Type, field) (offsetof(Type, field) / sizeof(float))

enum { COUPLING_BODIES = 4 };

// A gear or a rack: one row over the bodies of two joints.
typedef struct Coupling {
    uint32_t joint;
    uint32_t bodies[COUPLING_BODIES];
    uint32_t places[COUPLING_BODIES], solver_places[COUPLING_BODIES]; // in the island, and in the solver
    float force, load;
    float size;    // that its errors are shares of: its slider's, or a radian
    double slip;   // what its second joint has gained on the first while it was out of use
    float impulse; // in the last stride
} Coupling;

typedef struct Joint {
    uint32_t first_block, block_count;  // a coupling has none, and first_block is its index
    uint32_t axis_rows[AXIS_COUNT + 1]; // the free row of each axis and of a slerp drive, or NO_INDEX
} Joint;

// The world's body is the one after the scene's last.
typedef struct Joints {
    const Scene *scene;
    double time; // at the start of the strides that are being solved
    Joint *list;
    ARRAY(JointBlock) blocks;
    ARRAY(FreeRow) rows;
    ARRAY(JointShape) shapes;
    ARRAY(Coupling) couplings;
} Joints;

// Describes the scene's joints, for bodies that are at their first poses. False when memory runs out.
bool joints_create(Joints *joints, const Scene *scene, const Body *bodies);
void joints_free(Joints *joints);
bool joints_snapshot(Joints *joints, Snapshot *snapshot);
// Brings what a block notes of its rows up to date.
void joints_review_block(const Joints *joints, JointBlock *block);
// An ACTION_DRIVE or an ACTION_EFFORT.
void joints_set_drive(Joints *joints, uint32_t index, const Action *action);

// Where a block's anchor on its first (0) or second (1) body is now.
DVec3 joints_anchor(const Joints *joints, const Body *bodies, const JointBlock *block, int side);
// With its whole turns.
double joints_row_coordinate(const FreeRow *row);
// Of a joint that has a free row along or about its X axis.
double joints_coordinate(const Joints *joints, uint32_t joint);
// The rate of a hinge's or a slider's coordinate, from its bodies' velocities. For a D6 joint's `axis` that is
// right only near its start.
float joints_axis_rate(const Joints *joints, const Body *bodies, const JointBlock *block, uint32_t axis);
// What the springs of its drives and limits hold, in joules.
double joints_spring_energy(const Joints *joints, uint32_t joint);
// The same for one row, at a coordinate.
double joints_row_energy(const FreeRow *row, double value);

// A coupling's row, for each of its bodies, and its error.
typedef struct CouplingRow {
    Vec3 linear[COUPLING_BODIES], angular[COUPLING_BODIES];
    float error;
} CouplingRow;

CouplingRow coupling_row(const Joints *joints, const Body *bodies, const Coupling *coupling);
bool coupling_create(Joints *joints, uint32_t joint);
// Has it hold its joints as they now stand to each other.
void coupling_engage(const Joints *joints, Coupling *coupling);
