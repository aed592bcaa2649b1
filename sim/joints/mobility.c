// How a body answers a push when joints hold it to a support.
#include "sim/rigid/state.h"

// A direction in which less than this share of the body's own mobility is left has been taken already.
static const double SPENT_SHARE = 1e-6;

typedef struct Holding {
    const Rigid *rigid;
    Mobility mobility, free;
} Holding;

static double apply(const Mobility *mobility, const double row[FREEDOMS], double motion[FREEDOMS]) {
    double response = 0;
    for (int i = 0; i < FREEDOMS; i++) {
        motion[i] = 0;
        for (int k = 0; k < FREEDOMS; k++) motion[i] += mobility->rates[i][k] * row[k];
        response += motion[i] * row[i];
    }
    return response;
}

static void hold(Holding *holding, Vec3 linear, Vec3 angular) {
    const double row[FREEDOMS] = {(double)linear.x,  (double)linear.y,  (double)linear.z,
                                  (double)angular.x, (double)angular.y, (double)angular.z};
    double motion[FREEDOMS], least = SPENT_SHARE * apply(&holding->free, row, motion);
    double response = apply(&holding->mobility, row, motion);
    for (int i = 0; response > least && i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) holding->mobility.rates[i][k] -= motion[i] * motion[k] / response;
}

// Locked rows hold, and so do hard limits that are bearing a load. Rows of rarer kinds are taken as free.
static void hold_block(Holding *holding, const JointBlock *block, const Body *body) {
    const Rigid *rigid = holding->rigid;
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    Quat frame = quat_mul(rigid->bodies[block->bodies[0]].orientation, block->frame_a);
    Vec3 arm = dvec3_difference(joints_anchor(rigid, block, 1), body->center), zero = {0, 0, 0};
    for (uint32_t i = 0; i < shape->solved; i++) {
        const FreeRow *row =
            i < shape->locked ? NULL : &rigid->joints.rows.items[block->first_row + i - shape->locked];
        if (row && (row->force == 0 || row->max_force > 0 ||
                    row->limit_spring.stiffness + row->limit_spring.damping > 0))
            continue;
        RowKind kind = shape->rows[i];
        Vec3 way = {(float)(kind.axis == 0), (float)(kind.axis == 1), (float)(kind.axis == 2)};
        if (kind.measure != MEASURE_POINT) way = quat_rotate(frame, way);
        if (kind.measure == MEASURE_DISTANCE)
            way = dvec3_difference(joints_anchor(rigid, block, 1), joints_anchor(rigid, block, 0));
        if (kind.measure <= MEASURE_DISTANCE) hold(holding, way, vec3_cross(arm, way));
        if (kind.measure >= MEASURE_TURN && kind.measure <= MEASURE_TILT) hold(holding, zero, way);
    }
}

// The one block of the body's nth joint, or NULL if that is out of use or is a coupling.
static const JointBlock *block_of(const Rigid *rigid, uint32_t place, uint32_t body, uint32_t *other) {
    const Joint *joint = &rigid->joints.list[rigid->joints.of_body[place]];
    if (joint->block_count == 0 || !joints_is_in_use(rigid, rigid->joints.of_body[place])) return NULL;
    const JointBlock *block = &rigid->joints.blocks.items[joint->first_block];
    *other = block->bodies[block->bodies[0] == body];
    return block;
}

// Whether a body cannot be pushed, or a chain of welds leads from it to one that cannot.
static bool is_support(const Rigid *rigid, uint32_t body) {
    const Joints *joints = &rigid->joints;
    while (rigid->bodies[body].kind == BODY_DYNAMIC) {
        uint32_t next = NO_INDEX, other = 0;
        for (uint32_t i = joints->first_of_body[body]; i < joints->first_of_body[body + 1]; i++) {
            const JointBlock *block = block_of(rigid, i, body, &other);
            if (!block || joints->shapes.items[block->shape].locked < FREEDOMS) continue;
            if (rigid->bodies[other].kind != BODY_DYNAMIC ||
                rigid->bodies[other].depth < rigid->bodies[body].depth)
                next = other;
        }
        if (next == NO_INDEX) return false;
        body = next;
    }
    return true;
}

Mobility rigid_mobility(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    Holding holding = {.rigid = rigid};
    if (body->kind != BODY_DYNAMIC || body->disabled) return holding.free;
    Mat3 inverse = body_inverse_inertia(body);
    const Vec3 turns[3] = {inverse.x, inverse.y, inverse.z};
    for (int i = 0; i < 3; i++) {
        holding.free.rates[i][i] = (double)vec3_component(body->inverse_mass, i);
        for (int k = 0; k < 3; k++) holding.free.rates[i + 3][k + 3] = (double)vec3_component(turns[k], i);
    }
    holding.mobility = holding.free;
    for (uint32_t i = rigid->joints.first_of_body[index], other = 0; i < rigid->joints.first_of_body[index + 1];
         i++) {
        const JointBlock *block = block_of(rigid, i, index, &other);
        if (!block || !is_support(rigid, other)) continue;
        hold_block(&holding, block, body);
        holding.mobility.held = true;
    }
    return holding.mobility;
}
