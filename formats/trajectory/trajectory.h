// What a trajectory file holds; topple-trajectory(5) gives its bytes. Units are SI, with radians.
#pragma once

#include "formats/provenance.h"
#include "sim/frame.h"
#include "sim/scene.h"

enum { TRAJECTORY_VERSION = 1 };

// Frames are coded in strips: runs of items of one kind. The least size bounds what a false file can ask for.
typedef enum StripKind {
    STRIP_BODIES,
    STRIP_POINTS,
    STRIP_JOINTS,
    STRIP_JOINT_LOADS,
    STRIP_JOINT_AXES,
    STRIP_KIND_COUNT
} StripKind;
enum { FEWEST_STRIP_ITEMS = 256, MOST_STRIP_ITEMS = 8192 };

typedef struct TrajectoryHeader {
    uint32_t version, physics_revision;
    uint64_t input_hash;
    uint32_t strip_items[STRIP_KIND_COUNT]; // in every strip of a kind but the last
    // Of the scene a file keeps: steps (as planned), rate, up, gravity, record, static_count, the geometries'
    // shapes with their bounds and reach, the parts' poses and colours, the surfaces, and
    //   of a body: name, kind, parts, starting pose, trigger, mass and centre of mass;
    //   of a joint: name, kind, bodies (NO_INDEX for a gear or a rack), frame, a distance joint's end, and
    //   which axes of a D6 joint are free;
    //   of a cloth: name, surface, colour, pose, and each pin's name, vertices, body and `active`;
    //   of a query: name and kind.
    // Unless it is a golden, it also keeps the looks and the characters.
    // The rest is zero, and a geometry has none of the tables that collision needs.
    Scene scene;
    // The vertices of all cloths in one row: cloth i has those from first_point[i] to first_point[i + 1].
    const uint32_t *first_point;
    uint32_t point_count;
    Provenance provenance;
    bool old_joints; // from before their velocities, efforts, reactions and axes were kept: those are read as
                     // NaN
    bool watched;    // it is a golden, and has excursions, loads, and the events of triggers and breaks
} TrajectoryHeader;

typedef struct TrajectorySummary {
    uint32_t last_step, frame_count;
    uint32_t last_frame_step; // the last step, unless the file is partial
    uint64_t run_hash;
    uint64_t bytes; // of the file
    bool partial;   // the run was stopped before its last step
} TrajectorySummary;

// A recorded step.
typedef struct TrajectoryFrame {
    BodyState *bodies;  // the static ones too
    DVec3 *points;      // the cloths' vertices, in the world
    JointState *joints; // NULL unless the scene records them
    ContactStateArray contacts;
    Totals totals;       // the elastic energy and the momenta are NaN in a dump from before they were kept
    SolverReport solver; // the worst of the steps since the frame before, with the removed energy summed
    bool has_solver;     // false in a dump from before that was kept
} TrajectoryFrame;

// What a body or a patch of cloth did at the steps between two frames.
typedef struct Excursion {
    // For x, y and z: how far it went below both ends; how far above both; and its mean, from their middle.
    float lengths[9];
    float turn; // how much further it turned from the first frame than it had at the second
    // Which way it turned: the mean of twice the vector part of its turn from the first frame, less half of
    // that at the second. NaN in a golden from before it was kept.
    float swing[3];
    uint32_t disabled_steps; // NO_INDEX in such a golden
} Excursion;

// What a swing is rounded to, in radians.
#define SWING_QUANTUM 0x1p-10

// The mean sizes of a joint's force and torque over some steps.
typedef struct JointLoad {
    float force, torque;
    // The means of the two as vectors, over those of their sizes. NaN in a golden from before they were kept.
    Vec3 directions[2];
} JointLoad;

// What the parts of a load's direction are rounded to.
#define DIRECTION_QUANTUM (1.0F / 127)

typedef ARRAY(Excursion) ExcursionArray;
typedef ARRAY(JointLoad) JointLoadArray;

static inline bool trajectory_is_watched_event(EventKind kind) {
    return kind == EVENT_TRIGGER_ENTER || kind == EVENT_TRIGGER_EXIT || kind == EVENT_JOINT_BREAK;
}

// The steps that values are rounded to. All are 0 when every bit is kept.
typedef struct Quanta {
    double position, orientation, speed, degrees_per_second;
} Quanta;

static inline Quanta trajectory_quanta(double precision) {
    return (Quanta){precision, precision, 10 * precision, 1000 * precision};
}
