// How a body answers a push when joints hold it, or it touches others.
#include "sim/rigid/mobility.h"

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// A direction in which less than this share of the body's own mobility is left has been taken already.
static const double SPENT_SHARE = 1e-6;
// A body that is slower than this, in m/s, is a firm stop.
static const float FIRM_SPEED = 0.02F;

enum { LINKAGE_FREEDOMS = LINKAGE_BODIES * FREEDOMS };

// The mobility of several bodies together. Only the rows and columns of those in use are set.
typedef struct Holding {
    const Rigid *rigid;
    uint32_t size;     // their freedoms
    uint32_t sides[2]; // the first freedoms of a joint's bodies: the later, and the earlier or NO_INDEX
    Vec3 arms[2];      // to its anchor
    double rates[LINKAGE_FREEDOMS][LINKAGE_FREEDOMS];
    double free[LINKAGE_FREEDOMS]; // the diagonal, before anything holds
} Holding;

// Takes away the sides' motion against each other, along and about a direction: W -= W j j' W / (j' W j).
// Bodies are held from the last to the first, so the columns of later ones are not needed any more.
static void hold(Holding *holding, Vec3 linear, Vec3 angular) {
    double motion[LINKAGE_FREEDOMS] = {0}, entries[2 * FREEDOMS], response = 0, least = 0;
    uint32_t columns[2 * FREEDOMS], count = holding->sides[1] == NO_INDEX ? FREEDOMS : 2 * FREEDOMS;
    for (uint32_t k = 0; k < count; k++) {
        uint32_t side = k / FREEDOMS, freedom = k % FREEDOMS;
        Vec3 way = freedom < 3 ? linear : vec3_add(angular, vec3_cross(holding->arms[side], linear));
        columns[k] = holding->sides[side] + freedom;
        entries[k] = (side ? -1 : 1) * (double)vec3_component(way, (int)(k % 3));
        for (uint32_t i = 0; i < holding->size; i++) motion[i] += holding->rates[i][columns[k]] * entries[k];
    }
    for (uint32_t k = 0; k < count; k++) {
        response += motion[columns[k]] * entries[k];
        least += SPENT_SHARE * holding->free[columns[k]] * entries[k] * entries[k];
    }
    for (uint32_t i = 0; response > least && i < holding->size; i++) {
        double share = motion[i] / response;
        for (uint32_t k = 0; share != 0 && k < holding->sides[0] + FREEDOMS; k++)
            holding->rates[i][k] -= share * motion[k];
    }
}

// Locked rows hold, and so do hard limits that are bearing a load. Rows of rarer kinds are taken as free.
uint32_t mobility_list_rows(const Rigid *rigid, const JointBlock *block, HeldRow rows[BLOCK_ROWS]) {
    uint32_t count = 0;
    const JointShape *shape = &rigid->joints.shapes.items[block->shape];
    Quat frame = quat_mul(rigid->bodies[block->bodies[0]].orientation, block->frame_a);
    Vec3 zero = {0, 0, 0};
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
        if (kind.measure <= MEASURE_DISTANCE) rows[count++] = (HeldRow){way, zero, row != NULL};
        if (kind.measure >= MEASURE_TURN && kind.measure <= MEASURE_TILT)
            rows[count++] = (HeldRow){zero, way, row != NULL};
    }
    return count;
}

const JointBlock *mobility_block(const Rigid *rigid, uint32_t place, uint32_t body, uint32_t *other) {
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
        while (last && mobility_block(rigid, begin + from++, body, &other) != last) continue;
        const JointBlock *next = NULL;
        for (uint32_t i = 0; !next && i < count; i++) {
            next = mobility_block(rigid, begin + (from + i) % count, body, &other);
            if (next && rigid->joints.shapes.items[next->shape].locked < FREEDOMS) next = NULL;
        }
        if (!next || (next == first && body == start)) return false;
        first = first ? first : next;
        last = next;
    }
    return true;
}

static uint32_t place_among(const uint32_t *bodies, uint32_t count, uint32_t body) {
    for (uint32_t i = 0; i < count; i++)
        if (bodies[i] == body) return i;
    return NO_INDEX;
}

const Coupling *mobility_coupling(const Rigid *rigid, uint32_t place) {
    uint32_t index = rigid->joint_records.of_body[place];
    const Joint *joint = &rigid->joints.list[index];
    return joint->block_count == 0 && joints_is_in_use(rigid, index)
               ? &rigid->joints.couplings.items[joint->first_block]
               : NULL;
}

static uint32_t join_linkage(const Rigid *rigid, uint32_t body, uint32_t bodies[LINKAGE_BODIES],
                             uint32_t count) {
    if (count < LINKAGE_BODIES && place_among(bodies, count, body) == NO_INDEX && !is_support(rigid, body))
        bodies[count++] = body;
    return count;
}

uint32_t rigid_list_linkage(const Rigid *rigid, uint32_t index, uint32_t bodies[LINKAGE_BODIES]) {
    const uint32_t *first_of_body = rigid->joint_records.first_of_body;
    uint32_t count = 1;
    bodies[0] = index;
    for (uint32_t head = 0, other = 0; head < count; head++)
        for (uint32_t i = first_of_body[bodies[head]];
             i < first_of_body[bodies[head] + 1] && count < LINKAGE_BODIES; i++) {
            const Coupling *coupling = mobility_coupling(rigid, i);
            if (mobility_block(rigid, i, bodies[head], &other))
                count = join_linkage(rigid, other, bodies, count);
            for (int k = 0; coupling && k < COUPLING_BODIES; k++)
                count = join_linkage(rigid, coupling->bodies[k], bodies, count);
        }
    return count;
}

static void set_free(Holding *holding, const Body *body, uint32_t first) {
    for (uint32_t i = first; i < first + FREEDOMS; i++)
        for (uint32_t k = 0; k < holding->size; k++) holding->rates[i][k] = 0;
    Mat3 inverse = body_inverse_inertia(body);
    const Vec3 turns[3] = {inverse.x, inverse.y, inverse.z};
    for (uint32_t i = 0; body->kind == BODY_DYNAMIC && !body->disabled && i < 3; i++) {
        holding->rates[first + i][first + i] = (double)vec3_component(body->inverse_mass, (int)i);
        // It must be symmetric to the bit. Else what joints leave of it is negative in some ways, and makes
        // energy.
        for (uint32_t k = 0; k < 3; k++)
            holding->rates[first + 3 + i][first + 3 + k] =
                ((double)vec3_component(turns[k], (int)i) + (double)vec3_component(turns[i], (int)k)) / 2;
    }
    for (uint32_t i = first; i < first + FREEDOMS; i++) holding->free[i] = holding->rates[i][i];
}

// As `hold` does, for a row over four bodies, and with all columns. It is left free if the linkage lacks one.
static void hold_coupling(Holding *holding, const uint32_t *bodies, const Coupling *coupling) {
    const Rigid *rigid = holding->rigid;
    CouplingRow row = coupling_row(&rigid->joints, rigid->bodies, coupling);
    double entries[LINKAGE_FREEDOMS] = {0}, motion[LINKAGE_FREEDOMS] = {0}, response = 0, least = 0;
    for (int i = 0; i < COUPLING_BODIES; i++) {
        uint32_t place = place_among(bodies, holding->size / FREEDOMS, coupling->bodies[i]);
        if (place == NO_INDEX && !is_support(rigid, coupling->bodies[i])) return;
        for (uint32_t k = 0; place != NO_INDEX && k < FREEDOMS; k++)
            entries[place * FREEDOMS + k] +=
                (double)vec3_component(k < 3 ? row.linear[i] : row.angular[i], (int)(k % 3));
    }
    for (uint32_t i = 0; i < holding->size; i++) {
        for (uint32_t k = 0; k < holding->size; k++) motion[i] += holding->rates[i][k] * entries[k];
        response += motion[i] * entries[i];
        least += SPENT_SHARE * holding->free[i] * entries[i] * entries[i];
    }
    for (uint32_t i = 0; response > least && i < holding->size; i++)
        for (uint32_t k = 0; k < holding->size; k++) holding->rates[i][k] -= motion[i] / response * motion[k];
}

// By its joints to supports, and to the bodies before it. Returns whether there are any of the first kind.
static bool hold_body(Holding *holding, const uint32_t *bodies, uint32_t place) {
    const Rigid *rigid = holding->rigid;
    uint32_t body = bodies[place], other = 0;
    bool supported = false;
    if (rigid->bodies[body].kind != BODY_DYNAMIC) return false;
    for (uint32_t i = rigid->joint_records.first_of_body[body];
         i < rigid->joint_records.first_of_body[body + 1]; i++) {
        const JointBlock *block = mobility_block(rigid, i, body, &other);
        uint32_t earlier = block ? place_among(bodies, place, other) : NO_INDEX;
        if (!block || (earlier == NO_INDEX && !is_support(rigid, other))) continue;
        DVec3 anchor = joints_anchor(&rigid->joints, rigid->bodies, block, 1);
        holding->sides[0] = place * FREEDOMS;
        holding->sides[1] = earlier == NO_INDEX ? NO_INDEX : earlier * FREEDOMS;
        holding->arms[0] = dvec3_difference(anchor, rigid->bodies[body].center);
        holding->arms[1] = dvec3_difference(anchor, rigid->bodies[other].center);
        HeldRow rows[BLOCK_ROWS];
        for (uint32_t k = 0, count = mobility_list_rows(rigid, block, rows); k < count; k++)
            hold(holding, rows[k].linear, rows[k].angular);
        supported |= earlier == NO_INDEX;
    }
    return supported;
}

void rigid_weigh_linkage(const Rigid *rigid, const uint32_t *bodies, uint32_t count, Mobility *mobilities) {
    Holding holding;
    holding.rigid = rigid;
    holding.size = count * FREEDOMS;
    for (uint32_t i = 0; i < count; i++) set_free(&holding, &rigid->bodies[bodies[i]], i * FREEDOMS);
    const uint32_t *first_of_body = rigid->joint_records.first_of_body;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = first_of_body[bodies[i]]; k < first_of_body[bodies[i] + 1]; k++)
            if (mobility_coupling(rigid, k)) hold_coupling(&holding, bodies, mobility_coupling(rigid, k));
    bool held = false;
    for (uint32_t i = count; i-- > 0;) held |= hold_body(&holding, bodies, i);
    for (uint32_t i = 0; i < count; i++) {
        mobilities[i].held = held;
        mobilities[i].linked = count > 1;
        for (uint32_t k = 0; k < FREEDOMS * FREEDOMS; k++)
            mobilities[i].rates[k / FREEDOMS][k % FREEDOMS] =
                holding.rates[i * FREEDOMS + k / FREEDOMS][k % FREEDOMS];
    }
}

Mobility rigid_mobility(const Rigid *rigid, uint32_t index) {
    Mobility mobility;
    rigid_weigh_linkage(rigid, &index, 1, &mobility);
    return mobility;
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
