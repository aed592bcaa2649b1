// The joints of a world. Each type describes itself as blocks of rows, which one kernel solves.
//
// A row is one coordinate of the second body against the first. A locked row holds it at zero, and a block's
// locked rows are solved together, exactly. A free row has a limit and a drive, which act through them.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/rigid/islands.h"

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
    bool welded;         // all three turns are locked
    RowKind rows[BLOCK_ROWS];
} JointShape;

static inline bool joint_is_anchored(const JointShape *shape) {
    return shape->locked >= 3 && shape->rows[0].measure == MEASURE_POINT;
}

static inline bool joint_is_rod(const JointShape *shape) { return shape->rows[0].measure == MEASURE_DISTANCE; }

// A calmed spring closes all but a third of its stretch in the first number of seconds, and is calm for the
// second.
#define JOINT_CALM_LAG 0.05F
#define JOINT_CALM_TIME 0.4F

// The end of a limit or a force that has none.
#define JOINT_UNBOUNDED 1e18F

// Floats come in rows of four for the 8-lane kernels, here and in JointBlock.
typedef struct FreeRow {
    _Alignas(16) float lower;
    float upper, restitution, bounce_speed;
    Spring limit_spring, drive_spring;
    float velocity, position, min_force, max_force;
    float force, rate;  // in the last substep
    float value, turns; // the coordinate is value + 2 pi turns
    float settings[8];  // a cone's two half angles; a custom row's linear and angular direction, padded
} FreeRow;

typedef struct JointBlock {
    _Alignas(16) Vec3 anchor_a; // from the centre of mass, in the body's principal axes
    float size;
    Vec3 anchor_b;
    bool breakable;
    _Alignas(16) Quat frame_a;
    Quat frame_b, target;
    Vec3 force; // on b in the last substep, and the torques on each body about its centre of mass
    _Alignas(16) Vec3 torque_a;
    _Alignas(16) Vec3 torque_b;
    float astray;    // 1 if it may be further out of place than its load explains
    Vec3 mean_force; // on b over the last step, and the torque about the anchor
    float calm_time; // seconds for which its springs are still damped: see joints_note_jolt
    _Alignas(16) Vec3 mean_torque;

    _Alignas(16) uint32_t joint;
    uint32_t shape;
    uint32_t first_row;     // its free rows in Joints.rows
    uint32_t bodies[2];     // a static body is replaced by the world's
    DVec3 fixed_anchors[2]; // the anchor in the world, on a side that is the world's
} JointBlock;

// What the survey reads of a block, apart from it so as to be small: see sim/rigid/effort.h.
typedef struct JointLoad {
    _Alignas(16) float stretch;
    float bend, limit;
    bool motorized; // a drive asks for a velocity
    bool breakable;
    bool bouncy; // a limit has restitution
} JointLoad;

#define JOINT_ROW(Type, field) (offsetof(Type, field) / sizeof(float))

enum { COUPLING_BODIES = 4 };

// A gear or a rack: one row over the bodies of two joints.
typedef struct Coupling {
    uint32_t joint;
    uint32_t bodies[COUPLING_BODIES];
    uint32_t places[COUPLING_BODIES], solver_places[COUPLING_BODIES]; // in the island, and in the solver
    float force, mean_force, load;
} Coupling;

typedef struct Joint {
    uint32_t first_block, block_count;  // a coupling has none, and first_block is its index
    uint32_t axis_rows[AXIS_COUNT + 1]; // the free row of each axis and of a slerp drive, or NO_INDEX
    bool broken;
    uint32_t broken_at; // the step whose force broke it, or NO_INDEX
} Joint;

typedef struct Joints {
    Joint *list;
    ARRAY(JointBlock) blocks;
    ARRAY(JointLoad) loads; // beside `blocks`
    ARRAY(FreeRow) rows;
    ARRAY(JointShape) shapes;
    ARRAY(Coupling) couplings;
    uint32_t *first_of_body; // into of_body, for each body and the end
    uint32_t *of_body;       // each body's joints, rising
    IndexArray breakable;

    LinkArray links; // of the awake bodies' joints, between bodies' indices
} Joints;

// All return false when memory runs out.
bool joints_create(Rigid *rigid);
void joints_free(Joints *joints);
bool joints_snapshot(Rigid *rigid, Snapshot *snapshot);

// Whether an unbroken joint keeps two bodies from colliding.
bool joints_forbid_contact(const Rigid *rigid, uint32_t a, uint32_t b);
// Whether it is unbroken, holds a dynamic body, and has none that is disabled.
bool joints_is_in_use(const Rigid *rigid, uint32_t index);
// Wakes the sleeping bodies that are joined to one.
bool joints_wake_partners(Rigid *rigid, uint32_t body);
// Raises the effort of a body's island for the jerk of its joints, when its velocity has been set from outside.
void joints_brace(Rigid *rigid, uint32_t body);
// Notes that a body has jumped, and may have left its joints out of place.
void joints_note_jump(Joints *joints, uint32_t body);
// Notes that a body has been moved without its partners. Its springs come back slowly, as the energy that
// this has put into them is not the scene's.
void joints_note_jolt(Joints *joints, uint32_t body);
// Fills Joints.links, in an order that no other island can change.
bool joints_list_links(Rigid *rigid);
// Returns whether a motor drives the link.
bool joints_add_demand(const Joints *joints, const Link *link, Demand *demand);

// Keeps the coordinates of hinges and sliders that have no dynamic body, which the solver never sees.
void joints_follow_kinematic(Rigid *rigid);

bool joints_apply(Rigid *rigid, const Action *action);
// Breaks the joints that the last step overloaded.
bool joints_break_overloaded(Rigid *rigid);
JointState joints_state(const Rigid *rigid, uint32_t index);
// Where a block's anchor on its first (0) or second (1) body is now.
DVec3 joints_anchor(const Rigid *rigid, const JointBlock *block, int side);
// Of a joint that has a free row along or about its X axis, with its whole turns.
double joints_coordinate(const Joints *joints, uint32_t joint);

// A coupling's row, for each of its bodies, and its error.
typedef struct CouplingRow {
    Vec3 linear[COUPLING_BODIES], angular[COUPLING_BODIES];
    float error;
} CouplingRow;

CouplingRow coupling_row(const Rigid *rigid, const Coupling *coupling);
bool coupling_create(Rigid *rigid, uint32_t joint);
