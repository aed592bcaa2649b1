// How a body answers a push when joints hold it to a support, or a far heavier body rides on it.
#include <string.h>

#include "sim/rigid/state.h"

// A direction in which less than this share of the body's own mobility is left has been taken already.
static const double SPENT_SHARE = 1e-6;
// A rider has this many times the body's mass. The next step's contacts pass a push on to a lighter one.
static const float RIDER_RATIO = 2.5F;
// Friction holds under this share of its limit.
static const float GRIPPING_SHARE = 0.9F;

// The body's freedoms, and then its rider's.
enum { BOTH_FREEDOMS = 2 * FREEDOMS };

typedef struct Holding {
    const Rigid *rigid;
    int size;
    double rates[BOTH_FREEDOMS][BOTH_FREEDOMS];
    double free[BOTH_FREEDOMS]; // the diagonal, before anything holds
} Holding;

// A direction along and about which two bodies may not move against each other.
typedef struct HeldRow {
    Vec3 linear, angular, rider_linear, rider_angular;
} HeldRow;

static void hold_row(Holding *holding, HeldRow held) {
    const Vec3 parts[] = {held.linear, held.angular, vec3_negate(held.rider_linear),
                          vec3_negate(held.rider_angular)};
    double row[BOTH_FREEDOMS], motion[BOTH_FREEDOMS], response = 0, least = 0;
    for (int i = 0; i < holding->size; i++) row[i] = (double)vec3_component(parts[i / 3], i % 3);
    for (int i = 0; i < holding->size; i++) {
        motion[i] = 0;
        for (int k = 0; k < holding->size; k++) motion[i] += holding->rates[i][k] * row[k];
        response += motion[i] * row[i];
        least += SPENT_SHARE * holding->free[i] * row[i] * row[i];
    }
    for (int i = 0; response > least && i < holding->size; i++)
        for (int k = 0; k < holding->size; k++) holding->rates[i][k] -= motion[i] * motion[k] / response;
}

// Holds the body that was added last.
static void hold(Holding *holding, Vec3 linear, Vec3 angular) {
    Vec3 zero = {0, 0, 0};
    hold_row(holding, holding->size == FREEDOMS ? (HeldRow){linear, angular, zero, zero}
                                                : (HeldRow){zero, zero, linear, angular});
}

// Locked rows hold, and so do hard limits that are bearing a load. Rows of rarer kinds are taken as free.
static void hold_block(Holding *holding, const JointBlock *block, const Body *body) {
    const Rigid *rigid = holding->rigid;
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    Quat frame = quat_mul(rigid->bodies[block->bodies[0]].orientation, block->frame_a);
    Vec3 arm = dvec3_difference(joints_anchor(&rigid->joints, rigid->bodies, block, 1), body->center), zero = {0, 0, 0};
    for (uint32_t i = 0; i < shape->solved; i++) {
        const FreeRow *row =
            i < shape->locked ? NULL : &rigid->joints.rows.items[block->first_row + i - shape->locked];
        if (row && (block->forces[i] == 0 || row->max_force > 0 || spring_is_set(row->limit_spring))) continue;
        RowKind kind = shape->rows[i];
        Vec3 way = {(float)(kind.axis == 0), (float)(kind.axis == 1), (float)(kind.axis == 2)};
        if (kind.measure != MEASURE_POINT) way = quat_rotate(frame, way);
        if (kind.measure == MEASURE_DISTANCE)
            way = dvec3_difference(joints_anchor(&rigid->joints, rigid->bodies, block, 1), joints_anchor(&rigid->joints, rigid->bodies, block, 0));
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

// Whether a body cannot be pushed, or a chain of welds leads from it to one that cannot. A walk that keeps to the
// next weld round each body goes through all of a tree, and comes back to where it began.
static bool is_support(const Rigid *rigid, uint32_t start) {
    const JointRecords *records = &rigid->joint_records;
    const JointBlock *last = NULL, *first = NULL;
    for (uint32_t body = start, other = 0; rigid->bodies[body].kind == BODY_DYNAMIC; body = other) {
        uint32_t begin = records->first_of_body[body], count = records->first_of_body[body + 1] - begin, from = 0;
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

// Returns whether joints hold it.
static bool add_body(Holding *holding, uint32_t index) {
    const Rigid *rigid = holding->rigid;
    const Body *body = &rigid->bodies[index];
    Mat3 inverse = body_inverse_inertia(body);
    const Vec3 turns[3] = {inverse.x, inverse.y, inverse.z};
    int first = holding->size;
    for (int i = 0; i < 3; i++) {
        holding->rates[first + i][first + i] = (double)vec3_component(body->inverse_mass, i);
        for (int k = 0; k < 3; k++)
            holding->rates[first + 3 + i][first + 3 + k] = (double)vec3_component(turns[k], i);
    }
    for (; holding->size < first + FREEDOMS; holding->size++)
        holding->free[holding->size] = holding->rates[holding->size][holding->size];
    bool held = false;
    for (uint32_t i = rigid->joint_records.first_of_body[index], other = 0; i < rigid->joint_records.first_of_body[index + 1];
         i++) {
        const JointBlock *block = block_of(rigid, i, index, &other);
        if (!block || !is_support(rigid, other)) continue;
        hold_block(holding, block, body);
        held = true;
    }
    return held;
}

static bool is_touching(const Patch *patch, uint32_t point) { return patch->separation[point] <= patch->slop; }

// The arms go from the body's and the rider's centres to the patch's origin.
static void hold_patch(Holding *holding, const Patch *patch, Vec3 own, Vec3 riders) {
    Vec3 normal = patch->normal, zero = {0, 0, 0};
    float grip = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        if (!is_touching(patch, i)) continue;
        Vec3 place = vec3_sub(patch_point(patch, i), patch->arm_a);
        hold_row(holding, (HeldRow){normal, vec3_cross(vec3_add(own, place), normal), normal,
                                    vec3_cross(vec3_add(riders, place), normal)});
        grip += GRIPPING_SHARE * patch->static_friction * patch->force[i];
    }
    if (patch->friction.x * patch->friction.x + patch->friction.y * patch->friction.y >= grip * grip) return;
    const Vec3 tangent = vec3_perpendicular(normal), ways[] = {tangent, vec3_cross(normal, tangent)};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        hold_row(holding, (HeldRow){ways[i], vec3_cross(own, ways[i]), ways[i], vec3_cross(riders, ways[i])});
    if (fabsf(patch->friction.z) < grip * patch->radius)
        hold_row(holding, (HeldRow){zero, normal, zero, normal});
}

static uint32_t partner_in(const LivePair *live, uint32_t body) { return live->body_a ^ live->body_b ^ body; }

// Returns the rider, or NO_INDEX.
static uint32_t hold_rider(Holding *holding, uint32_t index) {
    const Rigid *rigid = holding->rigid;
    const Body *body = &rigid->bodies[index];
    if (!body->active || rigid->records[index].rider_pair == NO_INDEX) return NO_INDEX;
    const LivePair *live = &rigid->pairs.live.items[rigid->records[index].rider_pair];
    const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
    add_body(holding, partner_in(live, index));
    bool first = live->body_a == index;
    for (const Patch *patch = patches; patch < patches + live->patch_count; patch++)
        hold_patch(holding, patch, first ? patch->arm_a : patch->arm_b, first ? patch->arm_b : patch->arm_a);
    return partner_in(live, index);
}

static bool touches_firmly(const Rigid *rigid, const LivePair *live) {
    const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
    for (const Patch *patch = patches; patch < patches + live->patch_count; patch++)
        for (uint32_t i = 0; i < patch->count; i++)
            if (is_touching(patch, i))
                return !patch->special || (patch->max_force == INFINITY && !spring_is_set(patch->spring));
    return false;
}

void rigid_find_riders(Rigid *rigid) {
    const LivePair *pairs = rigid->pairs.live.items;
    for (size_t i = 0; i < rigid->active.count; i++)
        rigid->records[rigid->active.items[i]].rider_pair = NO_INDEX;
    for (uint32_t i = 0; i < rigid->pairs.live.count; i++) {
        const LivePair *live = &pairs[i];
        uint32_t light =
            rigid->bodies[live->body_a].mass < rigid->bodies[live->body_b].mass ? live->body_a : live->body_b;
        Body *body = &rigid->bodies[light];
        const Body *rider = &rigid->bodies[partner_in(live, light)];
        if (body->kind != BODY_DYNAMIC || rider->kind != BODY_DYNAMIC || !body->active || !rider->active)
            continue;
        float least = rigid->records[light].rider_pair == NO_INDEX
                          ? RIDER_RATIO * body->mass
                          : rigid->bodies[partner_in(&pairs[rigid->records[light].rider_pair], light)].mass;
        if (rider->mass > least && touches_firmly(rigid, live)) rigid->records[light].rider_pair = i;
    }
}

Mobility rigid_mobility(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Mobility mobility = {.rider = NO_INDEX};
    if (body->kind != BODY_DYNAMIC || body->disabled) return mobility;
    Holding holding = {.rigid = rigid};
    mobility.held = add_body(&holding, index);
    mobility.rider = hold_rider(&holding, index);
    mobility.held |= mobility.rider != NO_INDEX;
    for (int i = 0; i < FREEDOMS; i++) {
        memcpy(mobility.rates[i], holding.rates[i], sizeof mobility.rates[i]);
        memcpy(mobility.rider_rates[i], holding.rates[FREEDOMS + i], sizeof mobility.rider_rates[i]);
    }
    return mobility;
}
