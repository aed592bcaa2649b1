// The parts' enlarged boxes. A part that stays inside its box costs the broad phase nothing.
#pragma once

#include "sim/collision/cast.h"
#include "sim/rigid/record.h"
#include "sim/rigid/view.h"

// A part as the collision stages see it.
typedef struct Part {
    const Geometry *geometry;
    Pose pose; // from the body's centre of mass and principal axes
    uint32_t body;
    float margin;        // no contact is made further off, but for its motion
    float size;          // its width at the thinnest; infinite for a surface with no inside
    float reach, radius; // the geometry's
    bool is_cylinder;
    bool seamed;   // it has flat faces, and other parts in which those may go on: see seams.h
    bool centered; // its pose is the body's
} Part;

// A part's contact margin is a share of its reach, up to 3 cm.
static inline float proxies_margin(float reach) { return float_min(0.06F * reach, 0.03F); }

// A new box has this many margins of room on every side, and a slow part's a step's travel of room ahead.
#define PROXIES_ROOM_IN_MARGINS 1.5F

typedef struct Proxies {
    Bounds *boxes;
    uint32_t *aggregates;
    IndexArray moved; // since the broad phase last looked; in any order, and perhaps more than once
    bool *changed;    // for each part, whether the box stage has just replaced its box
    Broad *broad;
} Proxies;

static inline WorldPose part_pose(const Part *part, WorldPose body) {
    return part->centered ? body : world_pose_mul(body, part->pose);
}

static inline PlacedShape part_placed(const Part *part, const Body *body) {
    return (PlacedShape){part->geometry, part_pose(part, body_pose(body))};
}

// A part on its body's way through the last step.
static inline MovingShape part_last_motion(const Part *part, const Body *body, const BodyRecord *record) {
    WorldPose start = record_start_pose(record, body);
    return (MovingShape){
        {part->geometry, part_pose(part, start)}, start.position, record->travel, record->turn};
}

// Fills in the parts, each body's size and reach, and the first boxes.
bool proxies_create(Rigid *rigid);
void proxies_free(Proxies *proxies);
// Gives the round's bodies their accelerations, and makes their boxes cover where they are expected to go in
// the rest of the interval. Kinematic bodies have theirs in its first round.
bool proxies_predict(Rigid *rigid);
WIDE_DECLARE(void, proxies_predict_bodies, (Rigid * rigid, const uint32_t *indices, TaskRange range));
// Makes the boxes of the bodies that have strayed cover where they went in the last step. They are renewed for
// the next one, so whether they were stretched changes no result.
bool proxies_cover_paths(Rigid *rigid);
// Gives a body new boxes where it is now, and has its pairs looked for again.
bool proxies_reset(Rigid *rigid, uint32_t body);
// Has the pairs of a body looked for again, though its boxes are the same.
bool proxies_look_again(Rigid *rigid, uint32_t body);
// The overlapping pairs of the parts that have moved.
bool proxies_update_broad_phase(Rigid *rigid, BroadPairArray *pairs);
// Starts the broad phase afresh from the boxes, which are all that it depends on.
bool proxies_rebuild(Rigid *rigid);
// A part's box as its body goes from a pose by `travel`, with a turn that moves its surface by up to `swing`.
Bounds proxies_sweep_bounds(const Part *part, WorldPose body, Vec3 travel, float swing);
