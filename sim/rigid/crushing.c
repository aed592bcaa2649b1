// The pieces of a wall fit exactly. So a rigid one cannot turn in its place, nor leave it if it tapers, without
// forcing the whole wall apart at its own speed. A real one loses its edges, which takes little of its energy.
// Here it may sink into other pieces by some depth while it leaves. Their contact is as rigid as any, but lies
// at that depth. What is crushed stays so until the two have parted.
#include "sim/rigid/crushing.h"

#include "sim/constraints/glue.h"
#include "sim/rigid/state.h"

// Of a pair's size. A piece that is given the crushing speed may sink in so far, and a slower one in
// proportion.
static const float DEEPEST = 0.75F;
// Of the crushing speed. A piece that gains less has only dropped off.
static const float LEAST_GAIN = 0.1F;

void crushing_note_break(Rigid *rigid, uint32_t joint) {
    const SceneJoint *bond = &rigid->scene->joints.items[joint];
    if (!bond->glue) return;
    float speed = glue_crushing_speed(rigid->scene, bond);
    for (int side = 0; side < 2; side++) {
        const Body *body = &rigid->bodies[bond->bodies[side]];
        BodyRecord *record = &rigid->records[bond->bodies[side]];
        Vec3 falling = vec3_add_scaled(body->stride_velocity, body->acceleration,
                                       (float)clock_offset(&rigid->clock, record->stride));
        float gain =
            vec3_length(body->velocity) - float_max(vec3_length(body->stride_velocity), vec3_length(falling));
        if (body->kind != BODY_DYNAMIC || !(gain > LEAST_GAIN * speed)) continue;
        // At the crushing speed it would be clear of its place by then.
        record->crushes_until = rigid->joints.time + (double)(2 * body->reach / speed);
        record->crushing_depth = float_max(record->crushing_depth, DEEPEST * float_min(gain / speed, 1));
    }
}

// An anchored one may be a floor, which nothing is to sink into.
static bool is_dynamic_piece(const Rigid *rigid, uint32_t body) {
    const JointRecords *joints = &rigid->joint_records;
    if (rigid->bodies[body].kind != BODY_DYNAMIC) return false;
    for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++)
        if (rigid->scene->joints.items[joints->of_body[i]].glue) return true;
    return false;
}

static float depth_now(const Rigid *rigid, uint32_t body, uint32_t other) {
    const BodyRecord *record = &rigid->records[body];
    return record->crushes_until > clock_time(rigid, rigid->clock.tick) && is_dynamic_piece(rigid, other)
               ? record->crushing_depth
               : 0;
}

void crushing_widen_gaps(const Rigid *rigid, Pair *pair, float size, Manifold *manifolds, uint32_t count) {
    uint32_t a = rigid->parts[pair->part_a].body, b = rigid->parts[pair->part_b].body;
    // Two that leave together do not crush each other.
    float depth = fabsf(depth_now(rigid, a, b) - depth_now(rigid, b, a)), overlap = 0;
    if (depth == 0 && pair->crushed == 0) return;
    for (const Manifold *manifold = manifolds; manifold < manifolds + count; manifold++)
        overlap = float_max(overlap, -manifold_separation(manifold));
    depth = float_max(depth, float_min((float)pair->crushed / UINT8_MAX, overlap / size));
    pair->crushed = (uint8_t)(depth * UINT8_MAX + 0.5F);
    for (Manifold *manifold = manifolds; manifold < manifolds + count; manifold++)
        for (uint32_t i = 0; i < manifold->count; i++) manifold->points[i].separation += depth * size;
}
