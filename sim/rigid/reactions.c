// The rows' impulses x are the least that balance each body's push p: they minimise |A x + p|, by conjugate
// gradients on the normal equations (Hestenes and Stiefel 1952). So joints that repeat each other share a load.
#include "sim/rigid/reactions.h"

#include "sim/rigid/mobility.h"
#include "sim/rigid/state.h"

// Shares of their first squares, under which what is left of the pushes, or of the slope, is nothing.
static const double BALANCED = 1e-8, LEVEL = 1e-14;

static bool is_member(const Reactions *reactions, uint32_t body) {
    return reactions->places[body] < reactions->bodies.count &&
           reactions->bodies.items[reactions->places[body]].body == body;
}

// Moments count over its reach, and nothing counts along an axis that is locked.
static bool add_body(Reactions *reactions, const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    if (body->kind != BODY_DYNAMIC || is_member(reactions, index)) return true;
    BorneBody own = {.body = index};
    for (int axis = 0; axis < 3; axis++) {
        own.weights[axis] = vec3_component(body->inverse_mass, axis) > 0;
        own.weights[axis + 3] = (uint32_t)body->angular_locks >> axis & 1 ? 0 : 1 / (double)body->reach;
    }
    reactions->places[index] = (uint32_t)reactions->bodies.count;
    return ARRAY_PUSH(reactions->bodies, own);
}

static void weigh(double to[FREEDOMS], const BorneBody *body, Vec3 linear, Vec3 angular) {
    for (int axis = 0; axis < 3; axis++) {
        to[axis] = body->weights[axis] * (double)vec3_component(linear, axis);
        to[axis + 3] = body->weights[axis + 3] * (double)vec3_component(angular, axis);
    }
}

static void add_side(const Reactions *reactions, const Rigid *rigid, BearingRow *row, BodyPush push) {
    if (rigid->bodies[push.body].kind != BODY_DYNAMIC) return;
    uint32_t place = row->sides[row->count] = reactions->places[push.body];
    weigh(row->entries[row->count], &reactions->bodies.items[place], push.linear, push.angular);
    row->pushes[row->count++] = push;
}

static bool add_rows(Reactions *reactions, const Rigid *rigid, const JointBlock *block) {
    HeldRow held[BLOCK_ROWS];
    DVec3 anchor = joints_anchor(&rigid->joints, rigid->bodies, block, 1);
    for (uint32_t i = 0, count = mobility_list_rows(rigid, block, held); i < count; i++) {
        BearingRow row = {.joint = block->joint,
                          .linear = vec3_normalize_or(held[i].linear, held[i].linear),
                          .angular = vec3_scale(held[i].angular, block->size),
                          .limit = held[i].limit};
        for (int side = 0; side < 2; side++) {
            Vec3 arm = dvec3_difference(anchor, rigid->bodies[block->bodies[side]].center);
            float sign = side ? 1.0F : -1.0F;
            add_side(reactions, rigid, &row,
                     (BodyPush){block->bodies[side], vec3_scale(row.linear, sign),
                                vec3_scale(vec3_add(row.angular, vec3_cross(arm, row.linear)), sign)});
        }
        if (!ARRAY_PUSH(reactions->rows, row)) return false;
    }
    return true;
}

// Its load is along its second joint's axis, and is booked as the X of a torque or a force.
static bool add_coupling_row(Reactions *reactions, const Rigid *rigid, const Coupling *coupling) {
    _Static_assert((int)BEARING_SIDES == (int)COUPLING_BODIES, "a row has room for a coupling");
    const SceneJoint *sources = rigid->scene->joints.items;
    uint32_t second = sources[coupling->joint].coupling.joints[1];
    bool turns = sources[second].kind == JOINT_REVOLUTE;
    float scale = turns ? rigid->joints.blocks.items[rigid->joints.list[second].first_block].size : 1;
    CouplingRow given = coupling_row(&rigid->joints, rigid->bodies, coupling);
    BearingRow row = {.joint = coupling->joint};
    (turns ? &row.angular : &row.linear)->x = scale;
    for (int i = 0; i < COUPLING_BODIES; i++)
        add_side(reactions, rigid, &row,
                 (BodyPush){coupling->bodies[i], vec3_scale(given.linear[i], scale),
                            vec3_scale(given.angular[i], scale)});
    return ARRAY_PUSH(reactions->rows, row);
}

// The joint at a place in `of_body`, with its bodies. Its rows come with the body that owns it.
static bool add_joint(Reactions *reactions, const Rigid *rigid, uint32_t place, uint32_t body) {
    uint32_t other = 0;
    const JointBlock *block = mobility_block(rigid, place, body, &other);
    if (block)
        return add_body(reactions, rigid, other) &&
               (joints_owner(rigid, block->joint) != body || add_rows(reactions, rigid, block));
    const Coupling *coupling = mobility_coupling(rigid, place);
    if (!coupling) return true;
    for (int i = 0; i < COUPLING_BODIES; i++)
        if (!add_body(reactions, rigid, coupling->bodies[i])) return false;
    return joints_owner(rigid, coupling->joint) != body || add_coupling_row(reactions, rigid, coupling);
}

// Adds all that is joined to the bodies from `first` on.
static bool gather(Reactions *reactions, const Rigid *rigid, size_t first) {
    const uint32_t *first_of_body = rigid->joint_records.first_of_body;
    for (size_t place = first; place < reactions->bodies.count; place++) {
        uint32_t body = reactions->bodies.items[place].body;
        for (uint32_t i = first_of_body[body]; i < first_of_body[body + 1]; i++)
            if (!add_joint(reactions, rigid, i, body)) return false;
    }
    return true;
}

static double dot(const double a[FREEDOMS], const double b[FREEDOMS]) {
    double sum = 0;
    for (int i = 0; i < FREEDOMS; i++) sum += a[i] * b[i];
    return sum;
}

// Returns the sum of their squares.
static double find_slopes(Reactions *reactions) {
    double squares = 0;
    for (BearingRow *row = reactions->rows.items; row < ARRAY_END(reactions->rows); row++) {
        row->slope = 0;
        for (uint32_t side = 0; side < row->count; side++)
            row->slope += dot(row->entries[side], reactions->bodies.items[row->sides[side]].left);
        squares += row->slope * row->slope;
    }
    return squares;
}

// Takes one step, along a way that keeps a share of the last. Returns the square of what is left.
static double descend(Reactions *reactions, BorneBody *first, double slopes, double kept) {
    BorneBody *end = ARRAY_END(reactions->bodies);
    for (BorneBody *body = first; body < end; body++)
        for (int i = 0; i < FREEDOMS; i++) body->change[i] = 0;
    for (BearingRow *row = reactions->rows.items; row < ARRAY_END(reactions->rows); row++) {
        row->way = kept * row->way - row->slope;
        for (uint32_t side = 0; side < row->count; side++)
            for (int i = 0; i < FREEDOMS; i++)
                reactions->bodies.items[row->sides[side]].change[i] += row->way * row->entries[side][i];
    }
    double changes = 0, left = 0;
    for (const BorneBody *body = first; body < end; body++) changes += dot(body->change, body->change);
    double length = changes > 0 ? slopes / changes : 0;
    for (BearingRow *row = reactions->rows.items; row < ARRAY_END(reactions->rows); row++)
        row->impulse += length * row->way;
    for (BorneBody *body = first; body < end; body++) {
        for (int i = 0; i < FREEDOMS; i++) body->left[i] += length * body->change[i];
        left += dot(body->left, body->left);
    }
    return left;
}

// Without rounding, it would take a step for each row at the most.
static void balance(Reactions *reactions, BorneBody *first) {
    double whole = 0, steepest = find_slopes(reactions), slopes = steepest, kept = 0;
    for (const BorneBody *body = first; body < ARRAY_END(reactions->bodies); body++)
        whole += dot(body->left, body->left);
    for (size_t i = 0; i < 2 * reactions->rows.count && slopes > LEVEL * steepest; i++) {
        if (descend(reactions, first, slopes, kept) <= BALANCED * whole) return;
        double next = find_slopes(reactions);
        kept = next / slopes;
        slopes = next;
    }
}

static bool book_rows(Reactions *reactions, Rigid *rigid, uint32_t cuts, float *excess) {
    const BearingRow *end = ARRAY_END(reactions->rows);
    Wrench sum = {0};
    for (const BearingRow *row = reactions->rows.items; row < end; row++) {
        float impulse = (float)row->impulse;
        for (const BodyPush *push = row->pushes; row->limit && push < row->pushes + row->count; push++)
            if (!ARRAY_PUSH(reactions->limits, (BodyPush){push->body, vec3_scale(push->linear, -impulse),
                                                          vec3_scale(push->angular, -impulse)}))
                return false;
        if (!row->limit)
            sum = (Wrench){vec3_add_scaled(sum.linear, row->linear, impulse),
                           vec3_add_scaled(sum.angular, row->angular, impulse)};
        if (row + 1 < end && row[1].joint == row->joint) continue;
        float over = joints_add_load(rigid, row->joint, sum, TICKS >> cuts) - 1;
        if (over > 0 && !ARRAY_PUSH(rigid->workers->broken, row->joint)) return false;
        *excess = float_max(*excess, over);
        sum = (Wrench){0};
    }
    return joints_break_overloaded(rigid);
}

bool reactions_book(Reactions *reactions, Rigid *rigid, uint32_t body, uint32_t cuts, PushFinder *find,
                    const void *context, float *excess) {
    size_t first = reactions->bodies.count;
    *excess = 0;
    reactions->rows.count = reactions->limits.count = 0;
    if (!reactions->places)
        reactions->places = memory_allocate(rigid->scene->bodies.count, sizeof *reactions->places);
    if (!reactions->places || !add_body(reactions, rigid, body) || !gather(reactions, rigid, first))
        return false;
    if (!reactions->rows.count) return true;
    for (BorneBody *own = reactions->bodies.items + first; own < ARRAY_END(reactions->bodies); own++) {
        BodyPush push = find(context, own->body);
        weigh(own->left, own, push.linear, push.angular);
    }
    balance(reactions, reactions->bodies.items + first);
    return book_rows(reactions, rigid, cuts, excess);
}

void reactions_free(Reactions *reactions) {
    free(reactions->places);
    ARRAY_FREE(reactions->bodies);
    ARRAY_FREE(reactions->rows);
    ARRAY_FREE(reactions->limits);
}
