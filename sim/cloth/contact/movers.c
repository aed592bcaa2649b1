#include "sim/cloth/contact/movers.h"

#include "sim/math/functions.h"

// A body's way through a step is a parabola that ends at its velocity, so one that rests on cloth stays at
// rest. One that was struck during the step would overshoot: so at most this acceleration, in m/s^2, or twice
// gravity.
#define MOST_BOW 20.0F
// A body that came this many metres towards a stop was not resting on it.
#define LEAST_FALL 2e-4F
// A body is flung if cloth speeds it up by this much more than gravity, in m/s^2, or it turns by this many
// radians in a step.
#define FLUNG_ACCELERATION 30.0F
#define FLUNG_TURN 0.2F

static Vec3 no_longer_than(Vec3 vector, float most) {
    float length = vec3_length(vector);
    return length > most ? vec3_scale(vector, most / length) : vector;
}

static bool can_be_pushed(const BodyView *view) {
    Mat3 inverse = view->inverse_inertia;
    return !view->disabled &&
           (!vec3_is_zero(view->inverse_mass) || inverse.x.x + inverse.y.y + inverse.z.z > 0);
}

static void set_way(Mover *mover, const Surroundings *around, const BodyView *view) {
    const SceneBody *body = &around->scene->bodies.items[mover->body];
    float step = (float)(1 / around->scene->rate);
    mover->pivot = world_pose_apply(view->start, body->mass.center);
    mover->travel = dvec3_difference(world_pose_apply(view->end, body->mass.center), mover->pivot);
    if (!pose_equal((WorldPose){.orientation = view->start.orientation},
                    (WorldPose){.orientation = view->end.orientation}))
        mover->turn = quat_to_rotation_vector(
            quat_normalize(quat_mul(view->end.orientation, quat_inverse(view->start.orientation))));
    if (!can_be_pushed(view)) return;
    float most = float_max(MOST_BOW, 2 * vec3_length(around->gravity)) * step * step / 2, reach = 0;
    for (const ScenePart *part = &around->scene->parts.items[body->first_part], *end = part + body->part_count;
         part < end; part++)
        reach = float_max(reach, around->scene->geometries.items[part->geometry].reach +
                                     vec3_distance(part->pose.position, body->mass.center));
    mover->reach = reach;
    mover->bow = no_longer_than(vec3_sub(vec3_scale(view->velocity, step), mover->travel), most);
    if (reach > 0)
        mover->turn_bow =
            no_longer_than(vec3_sub(vec3_scale(view->angular_velocity, step), mover->turn), 2 * most / reach);
    mover->jolt = vec3_add_scaled(view->velocity, vec3_add(mover->travel, mover->bow), -1 / step);
    mover->turn_jolt =
        vec3_add_scaled(view->angular_velocity, vec3_add(mover->turn, mover->turn_bow), -1 / step);
}

Mover mover_of(const Feedback *feedback, uint32_t body, DVec3 origin, bool may_yield) {
    Mover mover = {.body = body, .pivot = origin, .now.rotation = mat3_diagonal(vec3_splat(1))};
    mover.start.orientation = mover.end.orientation = QUAT_IDENTITY;
    if (body != NO_INDEX) {
        BodyView view = rigid_view(feedback->around->rigid, body);
        mover.start = view.start;
        mover.end = view.end;
        mover.dynamic = can_be_pushed(&view);
        mover.asleep = view.asleep;
        // One that fell asleep with a cloth has not felt its weight in this step, so it must not feel the
        // cloth.
        mover.yields = may_yield && mover.dynamic && !(view.asleep && feedback->lulled[body]);
        mover.moves = mover.yields || !pose_equal(view.start, view.end);
        if (mover.moves) set_way(&mover, feedback->around, &view);
    }
    mover.first_center = dvec3_difference(mover.pivot, origin);
    mover_pose(&mover, feedback, 0);
    mover.before = mover.now;
    return mover;
}

void mover_pose(Mover *mover, const Feedback *feedback, float time) {
    if (!mover->moves) return;
    float rate = (float)feedback->around->scene->rate, share = time * rate;
    float bowed = share * share - share, bowing = 2 * share - 1;
    Vec3 center = vec3_add_scaled(vec3_scale(mover->travel, share), mover->bow, bowed);
    Quat turn =
        quat_from_rotation_vector(vec3_add_scaled(vec3_scale(mover->turn, share), mover->turn_bow, bowed));
    mover->velocity = vec3_scale(vec3_add_scaled(mover->travel, mover->bow, bowing), rate);
    mover->spin = vec3_scale(vec3_add_scaled(mover->turn, mover->turn_bow, bowing), rate);
    if (mover->yields && feedback->loads[mover->body].touched) {
        const BodyNudge *nudge = &feedback->loads[mover->body].nudge;
        center = vec3_add(center, vec3_add_scaled(nudge->travel, nudge->velocity, time));
        turn = quat_turned(turn, vec3_add_scaled(nudge->turn, nudge->angular_velocity, time));
        mover->velocity = vec3_add(mover->velocity, nudge->velocity);
        mover->spin = vec3_add(mover->spin, nudge->angular_velocity);
    }
    mover->now = (Placement){mat3_from_quat(turn), vec3_add(mover->first_center, center)};
}

Vec3 mover_arm(const Mover *mover, DVec3 point) {
    return vec3_from(dvec3_add(dvec3_sub(mover->start.position, mover->pivot),
                               quat_rotate_far(mover->start.orientation, point)));
}

Vec3 mover_arm_at_end(const Mover *mover, DVec3 origin, Vec3 point) {
    return mover->moves ? mover_arm(mover, world_pose_unapply(mover->end, dvec3_offset(origin, point))) : point;
}

void mover_carry(Mover *mover, Vec3 arm, float mass) {
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++) {
        double row[FREEDOMS];
        stops_fill_row(row, arm, axes[axis]);
        for (int i = 0; i < FREEDOMS * FREEDOMS; i++)
            mover->carried[i / FREEDOMS][i % FREEDOMS] += (double)mass * row[i / FREEDOMS] * row[i % FREEDOMS];
    }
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

// Solves (1 + W C) X = W, where W is the body's own mobility and C the carried inertia.
bool mover_weigh(Mover *mover, const Feedback *feedback, Arena *arena) {
    if (!mover->yields) return true;
    uint32_t bodies[LINKAGE_BODIES], count = rigid_list_linkage(feedback->around->rigid, mover->body, bodies);
    Mobility *mobilities = arena_allocate(arena, count, sizeof *mobilities);
    mover->linkage = (Linkage){count, arena_copy(arena, bodies, count, sizeof *bodies), mobilities};
    if (!mobilities || !mover->linkage.bodies) return false;
    rigid_weigh_linkage(feedback->around->rigid, bodies, count, mobilities);
    mover->mobility = mobilities[0];
    double rows[FREEDOMS][2 * FREEDOMS] = {{0}};
    for (int i = 0; i < FREEDOMS; i++) {
        rows[i][i] = 1;
        for (int j = 0; j < FREEDOMS; j++) {
            rows[i][FREEDOMS + j] = mover->mobility.rates[i][j];
            for (int k = 0; k < FREEDOMS; k++) rows[i][k] += mover->mobility.rates[i][j] * mover->carried[j][k];
        }
    }
    eliminate(rows);
    for (int i = 0; i < FREEDOMS * FREEDOMS; i++)
        mover->mobility.rates[i / FREEDOMS][i % FREEDOMS] = rows[i / FREEDOMS][FREEDOMS + i % FREEDOMS];
    return true;
}

void mover_add_impulse(Mover *mover, Vec3 impulse, Vec3 moment) {
    for (int axis = 0; axis < 3; axis++) {
        mover->impulse[axis] += (double)vec3_component(impulse, axis);
        mover->impulse[axis + 3] += (double)vec3_component(moment, axis);
    }
}

// From `time` into the step on.
static void slow_nudge(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time) {
    nudge->velocity = vec3_sub(nudge->velocity, velocity);
    nudge->travel = vec3_add_scaled(nudge->travel, velocity, time);
    nudge->angular_velocity = vec3_sub(nudge->angular_velocity, spin);
    nudge->turn = vec3_add_scaled(nudge->turn, spin, time);
    nudge->slowed = vec3_add(nudge->slowed, velocity);
    nudge->angular_slowed = vec3_add(nudge->angular_slowed, spin);
}

// Once a substep. The rigid step has damped the rest of the body's velocity.
static void damp_nudge(Feedback *feedback, uint32_t index, float time, float duration) {
    const SceneBody *body = &feedback->around->scene->bodies.items[index];
    BodyLoad *load = &feedback->loads[index];
    if (!load->touched || load->held || load->damped == time) return;
    load->damped = time;
    slow_nudge(&load->nudge, vec3_scale(load->nudge.velocity, float_min(body->linear_damping * duration, 1)),
               vec3_scale(load->nudge.angular_velocity, float_min(body->angular_damping * duration, 1)), time);
}

// A body too light for the stiffness on it answers as a heavier one would, which makes energy. The tolerance
// bounds that, as it does for a cloth.
bool mover_react(Mover *mover, Feedback *feedback, float time, float duration) {
    Push push = {.body = mover->body, .mobility = mover->mobility};
    float linear = 0, angular = 0;
    bool pushed = false;
    for (int i = 0; i < 3; i++) {
        linear = float_max(linear, (float)push.mobility.rates[i][i]);
        angular = float_max(angular, (float)push.mobility.rates[i + 3][i + 3]);
    }
    float crowding = mover->stiffness * linear + mover->turn_stiffness * angular;
    float heavier = float_max(crowding * duration * duration / 2, 1);
    mover->crowding = crowding / heavier;
    mover->added = float_max(mover->added, heavier - 1);
    mover->stiffness = mover->turn_stiffness = 0;
    for (int i = 0; i < FREEDOMS; i++) {
        push.impulse[i] = mover->impulse[i] / (double)heavier;
        pushed |= mover->impulse[i] != 0;
        mover->impulse[i] = 0;
    }
    if (!pushed && !mover->touched) return true;
    mover->touched = true;
    for (uint32_t i = 0; i < mover->linkage.count; i++)
        damp_nudge(feedback, mover->linkage.bodies[i], time, duration);
    return feedback_push(feedback, push, &mover->carried[0][0], &mover->linkage, time, duration);
}

// Towards what has stopped it, a body falls freely, and at most from rest: so its way gives it no speed that it
// did not have. The stops bear what that leaves of its weight, and the rest of their work is in the jolt.
void mover_lean_on_stops(Mover *mover, Feedback *feedback) {
    const Surroundings *around = feedback->around;
    const SceneBody *body = &around->scene->bodies.items[mover->body];
    float rate = (float)around->scene->rate;
    Vec3 normal = stops_closed_normal(&feedback->stops, mover->body);
    if (!vec3_is_zero(normal)) {
        Vec3 falling = vec3_scale(around->gravity, body->gravity_scale / (2 * rate * rate));
        float sunk = vec3_dot(mover->travel, normal);
        mover->struck = sunk < -LEAST_FALL ? normal : (Vec3){0};
        // Friction too has come only at the end.
        Vec3 bow = sunk < -LEAST_FALL ? falling : mover->bow;
        bow = vec3_add_scaled(bow, normal,
                              float_min(float_max(vec3_dot(falling, normal), sunk), 0) - vec3_dot(bow, normal));
        mover->jolt = vec3_add_scaled(mover->jolt, vec3_sub(mover->bow, bow), rate);
        mover->bow = bow;
        mover->turn_jolt = vec3_add_scaled(mover->turn_jolt, mover->turn_bow, rate);
        mover->turn_bow = (Vec3){0};
    }
    Vec3 borne =
        vec3_add_scaled(vec3_scale(mover->bow, 2 * rate * rate), around->gravity, -body->gravity_scale);
    stops_bear(&feedback->stops, mover->body, vec3_scale(borne, body->mass.mass));
}

// Of a jolt, as much as a change has brought about already.
static Vec3 part_made(Vec3 jolt, Vec3 change) {
    float squared = vec3_length_squared(jolt);
    return squared > 0 ? vec3_scale(jolt, float_clamp(vec3_dot(change, jolt) / squared, 0, 1)) : jolt;
}

void mover_take_over_jolts(Mover *mover, Feedback *feedback) {
    BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    float step = (float)(1 / feedback->around->scene->rate);
    Vec3 linear = part_made(mover->jolt, nudge->velocity),
         angular = part_made(mover->turn_jolt, nudge->angular_velocity);
    float blow = vec3_dot(mover->jolt, mover->struck);
    if (blow > 0) {
        // Its friction and its moment go with the blow.
        float share = float_clamp(vec3_dot(nudge->velocity, mover->struck) / blow, 0, 1);
        linear = vec3_scale(mover->jolt, share);
        angular = vec3_scale(mover->turn_jolt, share);
    }
    if (!feedback->loads[mover->body].held) slow_nudge(nudge, linear, angular, step);
}

static bool is_flung(const Feedback *feedback, uint32_t body) {
    const Surroundings *around = feedback->around;
    const BodyLoad *load = &feedback->loads[body];
    float rate = (float)around->scene->rate;
    Vec3 spin = vec3_add(rigid_view(around->rigid, body).angular_velocity, load->nudge.angular_velocity);
    return load->flung || vec3_length(spin) > FLUNG_TURN * rate ||
           vec3_length(load->nudge.velocity) * rate > FLUNG_ACCELERATION + vec3_length(around->gravity);
}

// What the joints bore acts on them through the next step, as forces that cancel. Once the bodies have turned,
// those cancel no longer, and do work. Only a joint that can break must feel them even then.
bool mover_note_fling(const Mover *mover, Feedback *feedback) {
    const Linkage *linkage = &mover->linkage;
    if (!mover->touched || mover->mobility.breakable || !feedback->loads[mover->body].nudge.jointed)
        return false;
    bool flung = false, marked = false;
    for (uint32_t i = 0; !flung && i < linkage->count; i++) flung = is_flung(feedback, linkage->bodies[i]);
    for (uint32_t i = 0; flung && i < linkage->count; i++) {
        BodyLoad *load = &feedback->loads[linkage->bodies[i]];
        marked |= load->touched && !load->flung;
        load->flung = load->touched;
    }
    return marked;
}
