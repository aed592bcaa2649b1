// How a body answers a push when joints hold it to a support, or it touches others.
#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// A direction in which less than this share of the body's own mobility is left has been taken already.
static const double SPENT_SHARE = 1e-6;
// A body that is slower than this, in m/s, is a firm stop.
static const float FIRM_SPEED = 0.02F;

typedef struct Holding {
    const Rigid *rigid;
    Mobility mobility;
    double free[FREEDOMS]; // the diagonal, before anything holds
} Holding;

// Takes away the motion along and about a direction.
static void hold(Holding *holding, Vec3 linear, Vec3 angular) {
    double(*rates)[FREEDOMS] = holding->mobility.rates;
    double row[FREEDOMS], motion[FREEDOMS], response = 0, least = 0;
    for (int i = 0; i < FREEDOMS; i++) row[i] = (double)vec3_component(i < 3 ? linear : angular, i % 3);
    for (int i = 0; i < FREEDOMS; i++) {
        motion[i] = 0;
        for (int k = 0; k < FREEDOMS; k++) motion[i] += rates[i][k] * row[k];
        response += motion[i] * row[i];
        least += SPENT_SHARE * holding->free[i] * row[i] * row[i];
    }
    for (int i = 0; response > least && i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) rates[i][k] -= motion[i] * motion[k] / response;
}

// Locked rows hold, and so do hard limits that are bearing a load. Rows of rarer kinds are taken as free.
static void hold_block(Holding *holding, const JointBlock *block, const Body *body) {
    const Rigid *rigid = holding->rigid;
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    Quat frame = quat_mul(rigid->bodies[block->bodies[0]].orientation, block->frame_a);
    Vec3 arm = dvec3_difference(joints_anchor(&rigid->joints, rigid->bodies, block, 1), body->center),
         zero = {0, 0, 0};
    for (uint32_t i = 0; i < shape->solved; i++) {
        const FreeRow *row =
            i < shape->locked ? NULL : &rigid->joints.rows.items[block->first_row + i - shape->locked];
        if (row && (block->forces[i] == 0 || row->max_force > 0 || spring_is_set(row->limit_spring))) continue;
        RowKind kind = shape->rows[i];
        Vec3 way = {(float)(kind.axis == 0), (float)(kind.axis == 1), (float)(kind.axis == 2)};
        if (kind.measure != MEASURE_POINT) way = quat_rotate(frame, way);
        if (kind.measure == MEASURE_DISTANCE)
            way = dvec3_difference(joints_anchor(&rigid->joints, rigid->bodies, block, 1),
                                   joints_anchor(&rigid->joints, rigid->bodies, block, 0));
        if (kind.measure <= MEASURE_DISTANCE) hold(holding, way, vec3_cross(arm, way));
        if (kind.measure >= MEASURE_TURN && kind.measure <= MEASURE_TILT) hold(holding, zero, way);
    }
}

// The one block of the body's nth joint, or NULL if that is out of use or is a coupling.
static const JointBlock *block_of(const Rigid *rigid, uint32_t place, uint32_t body, uint32_t *other) {
    const Joint *joint = &rigid->joints.list[rigid->joint_records.of_body[place]];
    if (joint->block_count == 0 || !joints_is_in_use(rigid, rigid->joint_records.of_body[place])) return NULL;
    const JointBlock *block = &rigid->joints.blocks.items[joint->first_block];
    *other = block->bodies[block->bodies[0] == body];
    return block;
}

// Whether a body cannot be pushed, or a chain of welds leads from it to one that cannot. A walk that keeps to
// the next weld round each body goes through all of a tree, and comes back to where it began.
static bool is_support(const Rigid *rigid, uint32_t start) {
    const JointRecords *records = &rigid->joint_records;
    const JointBlock *last = NULL, *first = NULL;
    for (uint32_t body = start, other = 0; rigid->bodies[body].kind == BODY_DYNAMIC; body = other) {
        uint32_t begin = records->first_of_body[body], count = records->first_of_body[body + 1] - begin,
                 from = 0;
        while (last && block_of(rigid, begin + from++, body, &other) != last) continue;
        const JointBlock *next = NULL;
        for (uint32_t i = 0; !next && i < count; i++) {
            next = block_of(rigid, begin + (from + i) % count, body, &other);
            if (next && rigid->joints.shapes.items[next->shape].locked < FREEDOMS) next = NULL;
        }
        if (!next || (next == first && body == start)) return false;
        first = first ? first : next;
        last = next;
    }
    return true;
}

Mobility rigid_mobility(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Holding holding = {.rigid = rigid};
    if (body->kind != BODY_DYNAMIC || body->disabled) return holding.mobility;
    Mat3 inverse = body_inverse_inertia(body);
    const Vec3 turns[3] = {inverse.x, inverse.y, inverse.z};
    for (int i = 0; i < 3; i++) {
        holding.mobility.rates[i][i] = (double)vec3_component(body->inverse_mass, i);
        for (int k = 0; k < 3; k++) holding.mobility.rates[3 + i][3 + k] = (double)vec3_component(turns[k], i);
    }
    for (int i = 0; i < FREEDOMS; i++) holding.free[i] = holding.mobility.rates[i][i];
    for (uint32_t i = rigid->joint_records.first_of_body[index], other = 0;
         i < rigid->joint_records.first_of_body[index + 1]; i++) {
        const JointBlock *block = block_of(rigid, i, index, &other);
        if (!block || !is_support(rigid, other)) continue;
        hold_block(&holding, block, body);
        holding.mobility.held = true;
    }
    return holding.mobility;
}

static bool can_be_stopped(const Body *body) { return body->kind == BODY_DYNAMIC && body->active; }

// A soft patch is no stop, and a moving surface is left to the next step to drag the body.
static bool add_stops(const Rigid *rigid, const LivePair *live, const Patch *patch, bool first,
                      StopArray *stops) {
    if (patch->special && (patch->max_force < INFINITY || spring_is_set(patch->spring))) return true;
    bool drags = patch->special && (patch->surface_x != 0 || patch->surface_y != 0);
    uint32_t body = first ? live->body_a : live->body_b, other = first ? live->body_b : live->body_a;
    for (uint32_t i = 0; i < patch->count; i++) {
        Vec3 from_a = patch_point(patch, i), from_b = vec3_add(vec3_sub(from_a, patch->arm_a), patch->arm_b);
        Stop stop = {.key = (uint64_t)body << 32 | stops->count,
                     .other = other,
                     .normal = first ? vec3_negate(patch->normal) : patch->normal,
                     .arm = first ? from_a : from_b,
                     .other_arm = first ? from_b : from_a,
                     .gap = float_max(patch->separation[i], 0)};
        stop.slip = vec3_sub(body_velocity_at(&rigid->bodies[body], stop.arm),
                             body_velocity_at(&rigid->bodies[other], stop.other_arm));
        bool slides = vec3_length(vec3_cross(stop.slip, stop.normal)) > patch->slop * (float)rigid->scene->rate;
        stop.friction = drags ? 0 : slides ? patch->dynamic_friction : patch->static_friction;
        stop.firm = rigid->bodies[other].kind != BODY_DYNAMIC ||
                    vec3_length(rigid->bodies[other].velocity) < FIRM_SPEED;
        stop.force = stop.firm ? float_max(patch->force[i], 0) : 0;
        stop.slides = slides;
        if (!ARRAY_PUSH(*stops, stop)) return false;
    }
    return true;
}

bool rigid_find_stops(const Rigid *rigid, StopArray *stops) {
    stops->count = 0;
    for (size_t i = 0; i < rigid->pairs.live.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[i];

        const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
        for (uint32_t k = 0; k < live->patch_count; k++)
            if ((can_be_stopped(&rigid->bodies[live->body_a]) &&
                 !add_stops(rigid, live, &patches[k], true, stops)) ||
                (can_be_stopped(&rigid->bodies[live->body_b]) &&
                 !add_stops(rigid, live, &patches[k], false, stops)))
                return false;
    }
    sort_by_key(stops->items, stops->count, sizeof *stops->items);
    return true;
}
