#include "sim/cloth/contact/movers.h"

#include "sim/math/functions.h"

// A body's way through a span is a parabola that ends at its velocity, so one that rests on cloth stays at
// rest. One that was struck during the span would overshoot: so at most this acceleration, in m/s^2, or twice
// gravity.
#define MOST_BOW 20.0F
// A share of a body's ease of turning that is only rounding.
#define LEAST_TURNING 1e-5F

enum { PLACING_ROUNDS = 4 };

static Vec3 no_longer_than(Vec3 vector, float most) {
    float length = vec3_length(vector);
    return length > most ? vec3_scale(vector, most / length) : vector;
}

bool body_can_be_pushed(const BodyView *view) {
    Mat3 inverse = view->inverse_inertia;
    return !view->disabled &&
           (!vec3_is_zero(view->inverse_mass) || inverse.x.x + inverse.y.y + inverse.z.z > 0);
}

// Two orientations do not tell the whole turns between them, but the spin does.
Vec3 body_turn(const BodyView *view, float span) {
    if (pose_equal((WorldPose){.orientation = view->start.orientation},
                   (WorldPose){.orientation = view->end.orientation}))
        return (Vec3){0};
    Vec3 turn = quat_to_rotation_vector(
        quat_normalize(quat_mul(view->end.orientation, quat_inverse(view->start.orientation))));
    Vec3 axis = vec3_normalize_or(turn, turn);
    float missing = vec3_dot(view->angular_velocity, axis) * span - vec3_length(turn);
    return vec3_add_scaled(turn, axis, (float)(2 * MATH_PI) * floorf(missing / (float)(2 * MATH_PI) + 0.5F));
}

static void set_way(Mover *mover, const Feedback *feedback, const BodyView *view) {
    const Surroundings *around = feedback->around;
    const SceneBody *body = &around->scene->bodies.items[mover->body];
    float span = (float)(1 / feedback->span.rate);
    mover->pivot = world_pose_apply(view->start, body->mass.center);
    mover->travel = vec3_sub(dvec3_difference(world_pose_apply(view->end, body->mass.center), mover->pivot),
                             vec3_sub(mover->levers[1], mover->levers[0]));
    mover->turn = body_turn(view, span);
    if (!body_can_be_pushed(view)) return;
    Vec3 velocity = vec3_sub(view->velocity, vec3_cross(view->angular_velocity, mover->levers[1]));
    float most = float_max(MOST_BOW, 2 * vec3_length(around->gravity)) * span * span / 2, reach = 0;
    for (const ScenePart *part = &around->scene->parts.items[body->first_part], *end = part + body->part_count;
         part < end; part++)
        reach = float_max(reach, around->scene->geometries.items[part->geometry].reach +
                                     vec3_distance(part->pose.position, body->mass.center));
    mover->reach = reach;
    mover->bow = no_longer_than(vec3_sub(vec3_scale(velocity, span), mover->travel), most);
    if (reach > 0)
        mover->turn_bow = no_longer_than(vec3_sub(vec3_scale(view->angular_velocity, span), mover->turn),
                                         2 * most / (reach + vec3_length(mover->levers[1])));
    mover->jolt = vec3_add_scaled(velocity, vec3_add(mover->travel, mover->bow), -1 / span);
    mover->turn_jolt =
        vec3_add_scaled(view->angular_velocity, vec3_add(mover->turn, mover->turn_bow), -1 / span);
}

Mover mover_of(const Feedback *feedback, uint32_t body, DVec3 origin, bool may_yield) {
    Mover mover = {
        .body = body, .pivot = origin, .twist = QUAT_IDENTITY, .now.rotation = mat3_diagonal(vec3_splat(1))};
    mover.start.orientation = mover.end.orientation = QUAT_IDENTITY;
    if (body != NO_INDEX) {
        BodyView view = feedback_view(feedback, body);
        mover.start = view.start;
        mover.end = view.end;
        mover.dynamic = body_can_be_pushed(&view);
        mover.asleep = view.asleep;
        // One that fell asleep with a cloth has not felt its weight in this span, so it must not feel the
        // cloth.
        mover.yields = may_yield && mover.dynamic && !(view.asleep && feedback->lulled[body]);
        mover.crowding = mover.yields ? feedback->crowdings[body] : 0;
        mover.moves = mover.yields || !pose_equal(view.start, view.end);
        if (mover.moves) set_way(&mover, feedback, &view);
    }
    mover.first_center = dvec3_difference(mover.pivot, origin);
    mover_pose(&mover, feedback, 0);
    mover.before = mover.now;
    return mover;
}

// A body that yields makes its turns one after another, so that what it carries moves as its spin says. A
// jointed one may be far easier to turn about one axis than about another, and may turn far in a span. So its
// nudge and its mobility stay those of the pose that the rigid step left, and its spin is turned along with it.
void mover_pose(Mover *mover, const Feedback *feedback, float time) {
    if (!mover->moves) return;
    float rate = (float)feedback->span.rate, share = time * rate;
    float bowed = share * share - share, bowing = 2 * share - 1;
    Vec3 center = vec3_add_scaled(vec3_scale(mover->travel, share), mover->bow, bowed);
    Vec3 turned = vec3_add_scaled(vec3_scale(mover->turn, share), mover->turn_bow, bowed), nudged = {0};
    mover->velocity = vec3_scale(vec3_add_scaled(mover->travel, mover->bow, bowing), rate);
    mover->spin = vec3_scale(vec3_add_scaled(mover->turn, mover->turn_bow, bowing), rate);
    if (mover->yields && feedback->loads[mover->body].touched) {
        const BodyNudge *nudge = &feedback->loads[mover->body].nudge;
        nudged = vec3_add_scaled(nudge->turn, nudge->angular_velocity, time);
        center = vec3_add(center, vec3_sub(vec3_add_scaled(nudge->travel, nudge->velocity, time),
                                           vec3_cross(nudged, mover->levers[1])));
        mover->velocity = vec3_add(
            mover->velocity, vec3_sub(nudge->velocity, vec3_cross(nudge->angular_velocity, mover->levers[1])));
        mover->spin = vec3_add(mover->spin, nudge->angular_velocity);
    }
    Quat turn = quat_from_rotation_vector(mover->yields ? mover->turn : turned);
    if (mover->yields) {
        const BodyLoad *load = &feedback->loads[mover->body];
        mover->summed = vec3_add(vec3_sub(turned, mover->turn), nudged);
        Quat kept = quat_from_rotation_vector(load->twist),
             since = quat_from_rotation_vector(vec3_sub(mover->summed, load->summed));
        mover->twist = mover_is_jointed(mover) ? quat_mul(kept, since) : quat_mul(since, kept);
        turn = quat_normalize(quat_mul(mover->twist, turn));
    }
    if (mover_is_jointed(mover)) {
        Vec3 lever = quat_rotate(turn, mover->levers[0]);
        center = vec3_add(center, vec3_sub(lever, mover->levers[0]));
        mover->spin = quat_rotate(mover->twist, mover->spin);
        mover->velocity = vec3_add(mover->velocity, vec3_cross(mover->spin, lever));
    }
    mover->now = (Placement){mat3_from_quat(turn), vec3_add(mover->first_center, center)};
}

void mover_keep_twist(Mover *mover, Feedback *feedback, float time) {
    if (!feedback->loads[mover->body].touched) return;
    mover_pose(mover, feedback, time);
    feedback->loads[mover->body].twist = quat_to_rotation_vector(mover->twist);
    feedback->loads[mover->body].summed = mover->summed;
}

Vec3 mover_arm(const Mover *mover, DVec3 point) {
    return vec3_from(dvec3_add(dvec3_sub(mover->start.position, mover->pivot),
                               quat_rotate_far(mover->start.orientation, point)));
}

Vec3 mover_arm_at_end(const Mover *mover, DVec3 origin, Vec3 point) {
    return mover->moves ? mover_arm(mover, world_pose_unapply(mover->end, dvec3_offset(origin, point))) : point;
}

static void add_arm(ArmSums *sums, Vec3 arm, float weight) {
    const double parts[] = {(double)arm.x, (double)arm.y, (double)arm.z, 1};
    for (int i = 0; weight > 0 && i < 4; i++)
        for (int k = 0; k < 4; k++) sums->of[i][k] += (double)weight * parts[i] * parts[k];
}

void mover_carry(Mover *mover, Vec3 arm, float mass, float stiffness) {
    add_arm(&mover->pin_masses, arm, mass);
    add_arm(&mover->pin_stiffnesses, arm, stiffness);
}

// A moment about the centre as it is, as one in the pose that the mobility is for.
static Vec3 untwisted(const Mover *mover, Vec3 impulse, Vec3 moment) {
    if (!mover_is_jointed(mover)) return moment;
    Vec3 about_hub = vec3_add(moment, vec3_cross(quat_rotate(mover->twist, mover->levers[1]), impulse));
    return vec3_sub(quat_unrotate(mover->twist, about_hub), vec3_cross(mover->levers[1], impulse));
}

static void add_wrench(double sum[FREEDOMS], const Mover *mover, Vec3 impulse, Vec3 moment) {
    moment = untwisted(mover, impulse, moment);
    for (int axis = 0; axis < 3; axis++) {
        sum[axis] += (double)vec3_component(impulse, axis);
        sum[axis + 3] += (double)vec3_component(moment, axis);
    }
}

static void multiply(double to[FREEDOMS][FREEDOMS], const double *left, const double *right) {
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) {
            to[i][k] = 0;
            for (int j = 0; j < FREEDOMS; j++) to[i][k] += left[i * FREEDOMS + j] * right[j * FREEDOMS + k];
        }
}

// The inertia of points that have those weights as masses, in the pose that the mobility is for. Clears the
// sums.
static void take_inertia(const Mover *mover, ArmSums *sums, double inertia[FREEDOMS][FREEDOMS]) {
    double trace = sums->of[0][0] + sums->of[1][1] + sums->of[2][2];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            inertia[i][k] = i == k ? sums->of[3][3] : 0;
            inertia[i + 3][k + 3] = (i == k ? trace : 0) - sums->of[i][k];
            inertia[i + 3][k] = inertia[k][i + 3] =
                i == k ? 0 : (k == (i + 1) % 3 ? -1 : 1) * sums->of[3][3 - i - k];
        }
    *sums = (ArmSums){0};
    if (!mover_is_jointed(mover)) return;
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, zero = {0};
    double wrenches[FREEDOMS][FREEDOMS] = {{0}}, rows[FREEDOMS][FREEDOMS], half[FREEDOMS][FREEDOMS];
    for (int i = 0; i < FREEDOMS; i++) {
        add_wrench(wrenches[i], mover, i < 3 ? axes[i] : zero, i < 3 ? zero : axes[i - 3]);
        for (int k = 0; k < FREEDOMS; k++) rows[k][i] = wrenches[i][k];
    }
    multiply(half, &inertia[0][0], &wrenches[0][0]);
    multiply(inertia, &rows[0][0], &half[0][0]);
}

// Gauss-Jordan elimination with row exchanges: the right half becomes the solution.
static void eliminate(double rows[FREEDOMS][2 * FREEDOMS]) {
    for (int column = 0; column < FREEDOMS; column++) {
        int best = column;
        for (int i = column + 1; i < FREEDOMS; i++)
            if (fabs(rows[i][column]) > fabs(rows[best][column])) best = i;
        double pivot = rows[best][column];
        for (int k = 0; k < 2 * FREEDOMS; k++) {
            double value = rows[best][k] / pivot;
            rows[best][k] = rows[column][k];
            rows[column][k] = value;
        }
        for (int i = 0; i < FREEDOMS; i++) {
            double factor = i == column ? 0 : rows[i][column];
            for (int k = 0; k < 2 * FREEDOMS; k++) rows[i][k] -= factor * rows[column][k];
        }
    }
}

// The hub is the point that answers pushes least. With A the spin for a moment and B that for a force, it lies
// at d from the centre, where (trace A - A) d = -sum of e x B e over the axes e.
static void find_hub(Mover *mover, const Feedback *feedback) {
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Vec3 columns[3], sum = {0};
    for (int i = 0; i < 3; i++) {
        const double *force = mover->mobility.rates[i], *moment = mover->mobility.rates[i + 3];
        sum = vec3_add(sum, vec3_cross(axes[i], vec3_from((DVec3){force[3], force[4], force[5]})));
        columns[i] = vec3_from((DVec3){moment[3], moment[4], moment[5]});
    }
    BodyView view = feedback_view(feedback, mover->body);
    Quat frame;
    Vec3 rates = mat3_diagonalize((Mat3){columns[0], columns[1], columns[2]}, &frame);
    float trace = rates.x + rates.y + rates.z;
    Mat3 free = view.inverse_inertia;
    float least =
        LEAST_TURNING * fabsf(trace) + LEAST_TURNING * LEAST_TURNING * (free.x.x + free.y.y + free.z.z);
    for (int i = 0; i < 3; i++) {
        Vec3 way = quat_rotate(frame, axes[i]);
        float others = trace - vec3_component(rates, i);
        if (others > least)
            mover->levers[1] = vec3_add_scaled(mover->levers[1], way, vec3_dot(sum, way) / others);
    }
    mover->levers[0] =
        quat_rotate(view.start.orientation, quat_unrotate(view.end.orientation, mover->levers[1]));
    set_way(mover, feedback, &view);
}

static bool carries_mass(const Mover *mover) { return mover->pin_masses.of[3][3] > 0; }

// Solves (1 + W C) X = W, where W is the body's own mobility and C the carried inertia. A light body may turn
// thousands of times more easily about the line to a far vertex than across it, so C must be that of the very
// arms at which the pins pull.
static void weigh_carried(Mover *mover) {
    const Mobility *own = mover->linkage.mobilities;
    double rows[FREEDOMS][2 * FREEDOMS], product[FREEDOMS][FREEDOMS];
    take_inertia(mover, &mover->pin_masses, mover->carried);
    multiply(product, &own->rates[0][0], &mover->carried[0][0]);
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) {
            rows[i][k] = (i == k) + product[i][k];
            rows[i][FREEDOMS + k] = own->rates[i][k];
        }
    eliminate(rows);
    for (int i = 0; i < FREEDOMS * FREEDOMS; i++)
        mover->mobility.rates[i / FREEDOMS][i % FREEDOMS] = rows[i / FREEDOMS][FREEDOMS + i % FREEDOMS];
}

bool mover_weigh(Mover *mover, const Feedback *feedback, Arena *arena) {
    if (!mover->yields) return true;
    uint32_t bodies[LINKAGE_BODIES], count = rigid_list_linkage(feedback->around->rigid, mover->body, bodies);
    Mobility *mobilities = arena_allocate(arena, count, sizeof *mobilities);
    mover->linkage = (Linkage){count, arena_copy(arena, bodies, count, sizeof *bodies), mobilities};
    if (!mobilities || !mover->linkage.bodies) return false;
    rigid_weigh_linkage(feedback->around->rigid, bodies, count, mobilities);
    mover->mobility = mobilities[0];
    if (mover_is_jointed(mover)) find_hub(mover, feedback);
    if (carries_mass(mover)) weigh_carried(mover);
    return true;
}

void mover_add_impulse(Mover *mover, Vec3 impulse, Vec3 moment) {
    add_wrench(mover->impulse, mover, impulse, moment);
}

float mover_response(const Mover *mover, Vec3 point, Vec3 way) {
    double row[FREEDOMS] = {0}, sum = 0;
    add_wrench(row, mover, way, vec3_cross(vec3_sub(point, mover->now.position), way));
    for (int i = 0; i < FREEDOMS * FREEDOMS; i++)
        sum += row[i / FREEDOMS] * mover->mobility.rates[i / FREEDOMS][i % FREEDOMS] * row[i % FREEDOMS];
    return (float)sum;
}

bool mover_strike(Mover *mover, Feedback *feedback, float time, Vec3 point, Vec3 impulse) {
    Push push = {.body = mover->body, .mobility = mover->mobility};
    add_wrench(push.impulse, mover, impulse, vec3_cross(vec3_sub(point, mover->now.position), impulse));
    mover->touched = true;
    if (!feedback_push(feedback, push, &mover->carried[0][0], &mover->linkage, time, 0)) return false;
    mover_pose(mover, feedback, time);
    return true;
}

// Turns do not quite add up as vectors, so it takes a few rounds.
bool mover_place(Mover *mover, Feedback *feedback, float time, const Placement *pose) {
    BodyLoad *load = feedback_load(feedback, mover->body);
    for (int round = 0; load && round < PLACING_ROUNDS; round++) {
        Mat3 left = mat3_mul(pose->rotation, mat3_transpose(mover->now.rotation));
        Vec3 turn = quat_to_rotation_vector(quat_from_mat3(left));
        load->nudge.turn =
            vec3_add(load->nudge.turn, mover_is_jointed(mover) ? quat_unrotate(mover->twist, turn) : turn);
        mover_pose(mover, feedback, time);
        load->nudge.travel = vec3_add(load->nudge.travel, vec3_sub(pose->position, mover->now.position));
        mover_pose(mover, feedback, time);
    }
    return load != NULL;
}

// Once a substep. The rigid step has damped the rest of the body's velocity.
static void damp_nudge(Feedback *feedback, uint32_t index, float time, float duration) {
    const SceneBody *body = &feedback->around->scene->bodies.items[index];
    BodyLoad *load = &feedback->loads[index];
    if (!load->touched || load->held || load->damped == time) return;
    load->damped = time;
    nudge_slow(&load->nudge, vec3_scale(load->nudge.velocity, float_min(body->linear_damping * duration, 1)),
               vec3_scale(load->nudge.angular_velocity, float_min(body->angular_damping * duration, 1)), time);
}

// Takes from an impulse what an added inertia C would: solves (1 + C W) x = impulse. That is a share of the
// stiffness on the body, of which `pins` is the pins' times W.
static void lighten_impulse(Push *push, const Mover *mover, const double *pins, double share) {
    double rows[FREEDOMS][2 * FREEDOMS] = {{0}};
    for (int i = 0; i < FREEDOMS; i++) {
        double contacts = (double)(i < 3 ? mover->stiffness : mover->turn_stiffness);
        for (int k = 0; k < FREEDOMS; k++)
            rows[i][k] = (i == k) + share * (contacts * push->mobility.rates[i][k] + pins[i * FREEDOMS + k]);
        rows[i][FREEDOMS] = push->impulse[i];
    }
    eliminate(rows);
    for (int i = 0; i < FREEDOMS; i++) push->impulse[i] = rows[i][FREEDOMS];
}

// Sets the pins' stiffness times the mobility, and returns a bound on its eigenvalues: the root of their
// squares.
static float crowding_of_pins(Mover *mover, double pins[FREEDOMS][FREEDOMS]) {
    if (!(mover->pin_stiffnesses.of[3][3] > 0)) return 0;
    double stiffness[FREEDOMS][FREEDOMS], squares = 0;
    take_inertia(mover, &mover->pin_stiffnesses, stiffness);
    multiply(pins, &stiffness[0][0], &mover->mobility.rates[0][0]);
    for (int i = 0; i < FREEDOMS * FREEDOMS; i++)
        squares += pins[i / FREEDOMS][i % FREEDOMS] * pins[i % FREEDOMS][i / FREEDOMS];
    return (float)sqrt(fabs(squares));
}

// A body too light for the stiffness on it answers as a heavier one would, which makes energy. The tolerance
// bounds that, as it does for a cloth.
bool mover_react(Mover *mover, Feedback *feedback, float time, float duration) {
    if (carries_mass(mover)) {
        weigh_carried(mover);
        pile_reweigh(&feedback->stops.shared, mover->body, &mover->mobility);
    }
    Push push = {.body = mover->body, .mobility = mover->mobility};
    double pins[FREEDOMS][FREEDOMS] = {{0}};
    float linear = 0, angular = 0;
    bool pushed = false;
    for (int i = 0; i < 3; i++) {
        linear = float_max(linear, (float)push.mobility.rates[i][i]);
        angular = float_max(angular, (float)push.mobility.rates[i + 3][i + 3]);
    }
    float crowding =
        mover->stiffness * linear + mover->turn_stiffness * angular + crowding_of_pins(mover, pins);
    float heavier = float_max(crowding * duration * duration / 2, 1);
    mover->crowding = crowding / heavier;
    mover->added = float_max(mover->added, heavier - 1);
    for (int i = 0; i < FREEDOMS; i++) {
        push.impulse[i] = mover->impulse[i];
        pushed |= mover->impulse[i] != 0;
        mover->impulse[i] = 0;
    }
    double lacking = (double)((1 - 1 / heavier) * duration * duration / 2);
    if (heavier > 1) lighten_impulse(&push, mover, &pins[0][0], lacking);
    mover->stiffness = mover->turn_stiffness = 0;
    if (!pushed && !mover->touched) return true;
    mover->touched = true;
    for (uint32_t i = 0; i < mover->linkage.count; i++)
        damp_nudge(feedback, mover->linkage.bodies[i], time, duration);
    return mover_is_jointed(mover)
               ? feedback_push(feedback, push, &mover->carried[0][0], &mover->linkage, time, duration)
               : feedback_share(feedback, &push);
}
