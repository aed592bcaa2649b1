// Fits what cloth has done to a body to what the rigid step did, and to the next one.
#include "sim/cloth/contact/movers.h"

#include "sim/math/functions.h"

// A body that came this many metres towards a stop was not resting on it.
#define LEAST_FALL 2e-4F
// A body is flung if cloth speeds it up by this much more than gravity, in m/s^2, or it turns by this many
// radians in a step.
#define FLUNG_ACCELERATION 30.0F
#define FLUNG_TURN 0.2F
// So is one that the load on its joints would take this many metres in a step, but for them.
#define FLUNG_WAY 2.0F
// A gain of less than twice this share of a linkage's energy is left alone.
#define LEAST_GAIN 0.02F
// So is this share of a jolt that is passed on.
#define LEAST_RELIEF 0.02F
enum { MOST_RELIEF_PASSES = 8 };

// Towards what has stopped it, a body falls freely, and at most from rest: so its way gives it no speed that it
// did not have. The stops bear what that leaves of its weight, and the rest of their work is in the jolt.
void mover_lean_on_stops(Mover *mover, Feedback *feedback) {
    const Surroundings *around = feedback->around;
    const SceneBody *body = &around->scene->bodies.items[mover->body];
    float rate = (float)around->scene->rate;
    Vec3 gravity = vec3_sub(vec3_scale(around->gravity, body->gravity_scale), feedback->withheld[mover->body]);
    Vec3 normal = stops_closed_normal(&feedback->stops, mover->body);
    if (!vec3_is_zero(normal)) {
        Vec3 falling = vec3_scale(gravity, 1 / (2 * rate * rate));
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
    Vec3 borne = vec3_sub(vec3_scale(mover->bow, 2 * rate * rate), gravity);
    stops_bear(&feedback->stops, mover->body, vec3_scale(borne, body->mass.mass));
}

// Of a jolt, as much as a change has brought about already.
static Vec3 part_made(Vec3 jolt, Vec3 change) {
    float squared = vec3_length_squared(jolt);
    return squared > 0 ? vec3_scale(jolt, float_clamp(vec3_dot(change, jolt) / squared, 0, 1)) : jolt;
}

static void relieve(const Feedback *feedback, BodyLoad *load, Vec3 linear, Vec3 angular) {
    if (load->held || !load->touched) return;
    nudge_slow(&load->nudge, linear, angular, (float)(1 / feedback->around->scene->rate));
    load->relief = vec3_add(load->relief, linear);
    load->turn_relief = vec3_add(load->turn_relief, angular);
}

void mover_take_over_jolts(Mover *mover, Feedback *feedback) {
    BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    Vec3 linear = part_made(mover->jolt, nudge->velocity),
         angular = part_made(mover->turn_jolt, nudge->angular_velocity);
    float blow = vec3_dot(mover->jolt, mover->struck);
    if (blow > 0) {
        // Its friction and its moment go with the blow.
        float share = float_clamp(vec3_dot(nudge->velocity, mover->struck) / blow, 0, 1);
        linear = vec3_scale(mover->jolt, share);
        angular = vec3_scale(mover->turn_jolt, share);
    }
    relieve(feedback, &feedback->loads[mover->body], linear, angular);
}

// Whether that changed anything.
static bool relieve_burden(Feedback *feedback, const Stop *stop) {
    const BodyLoad *own = &feedback->loads[stop_body(stop)];
    BodyLoad *other = &feedback->loads[stop->other];
    Vec3 linear = vec3_add(own->relief, vec3_cross(own->turn_relief, vec3_sub(stop->arm, stop->other_arm)));
    float size = vec3_length(own->relief);
    if (stop->gap > CLOSED_GAP || other->nudge.jointed || !(-vec3_dot(stop->normal, own->relief) > size / 2))
        return false;
    linear = part_made(vec3_sub(linear, other->relief), other->nudge.velocity);
    if (!(vec3_dot(linear, own->relief) > LEAST_RELIEF * size * size)) return false;
    relieve(feedback, other, linear,
            part_made(vec3_sub(own->turn_relief, other->turn_relief), other->nudge.angular_velocity));
    return true;
}

// What lies on a body was stopped together with it, and the cloth has since stopped that again.
void feedback_relieve_burdens(Feedback *feedback) {
    const Stops *stops = &feedback->stops;
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_RELIEF_PASSES; pass++) {
        changed = false;
        for (size_t i = 0; i < feedback->loaded.count; i++) {
            uint32_t body = feedback->loaded.items[i];
            for (const Stop *stop = stops_find(stops, body); stop; stop = stops_next(stops, stop))
                changed |= relieve_burden(feedback, stop);
        }
    }
}

void mover_swing_nudge(Mover *mover, Feedback *feedback) {
    BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    if (!mover_is_jointed(mover) || !feedback->loads[mover->body].touched) return;
    float step = (float)(1 / feedback->around->scene->rate);
    Vec3 turn = vec3_add_scaled(nudge->turn, nudge->angular_velocity, step), lever = mover->levers[1];
    Vec3 spin =
        vec3_add(rigid_view(feedback->around->rigid, mover->body).angular_velocity, nudge->angular_velocity);
    Vec3 velocity = vec3_cross(spin, lever);
    mover_pose(mover, feedback, step);
    Quat twist = mover->twist;
    nudge_slow(nudge, vec3_sub(velocity, quat_rotate(twist, velocity)),
               vec3_sub(spin, quat_rotate(twist, spin)), step);
    nudge->travel =
        vec3_add(nudge->travel, vec3_sub(vec3_sub(quat_rotate(twist, lever), lever), vec3_cross(turn, lever)));
    nudge->turn = vec3_add(nudge->turn, vec3_sub(quat_to_rotation_vector(twist), turn));
}

static bool is_flung(const Feedback *feedback, uint32_t body) {
    const Surroundings *around = feedback->around;
    const BodyLoad *load = &feedback->loads[body];
    float rate = (float)around->scene->rate;
    Vec3 spin = vec3_add(rigid_view(around->rigid, body).angular_velocity, load->nudge.angular_velocity);
    return load->flung || vec3_length(spin) > FLUNG_TURN * rate ||
           vec3_length(load->nudge.velocity) * rate > FLUNG_ACCELERATION + vec3_length(around->gravity);
}

// Whether the load on its joints, as a force in a fixed direction, would topple a body within a step.
static bool is_toppled(const Mover *mover, const Feedback *feedback) {
    const Scene *scene = feedback->around->scene;
    const BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    Vec3 borne = vec3_add_scaled(vec3_negate(nudge->velocity), nudge->impulse,
                                 1 / scene->bodies.items[mover->body].mass.mass);
    return vec3_length(borne) > FLUNG_WAY * (float)scene->rate ||
           -vec3_dot(borne, mover->levers[1]) >
               FLUNG_TURN * (float)scene->rate * vec3_length_squared(mover->levers[1]);
}

// What the joints bore acts on them through the next step, as forces that cancel. Once the bodies have turned,
// those cancel no longer, and do work. Only a joint that can break must feel them even then.
bool mover_note_fling(const Mover *mover, Feedback *feedback) {
    const Linkage *linkage = &mover->linkage;
    if (!mover->touched || mover->mobility.breakable || !feedback->loads[mover->body].nudge.jointed)
        return false;
    bool flung = is_toppled(mover, feedback), marked = false;
    for (uint32_t i = 0; !flung && i < linkage->count; i++) flung = is_flung(feedback, linkage->bodies[i]);
    for (uint32_t i = 0; flung && i < linkage->count; i++) {
        BodyLoad *load = &feedback->loads[linkage->bodies[i]];
        marked |= load->touched && !load->flung;
        load->flung = load->touched;
    }
    return marked;
}

// Twice the kinetic energy of a body with its nudge, against a frame. Also gives its velocities in that.
static float double_energy(const Feedback *feedback, uint32_t index, Vec3 frame, Vec3 *velocity, Vec3 *spin) {
    BodyView view = rigid_view(feedback->around->rigid, index);
    const BodyNudge *nudge = &feedback->loads[index].nudge;
    const MassProperties *mass = &feedback->around->scene->bodies.items[index].mass;
    float step = (float)(1 / feedback->around->scene->rate);
    *velocity = vec3_sub(vec3_add(view.velocity, nudge->velocity), frame);
    *spin = vec3_add(view.angular_velocity, nudge->angular_velocity);
    Quat orientation =
        quat_turned(view.end.orientation, vec3_add_scaled(nudge->turn, nudge->angular_velocity, step));
    Vec3 own = quat_unrotate(orientation, *spin);
    return mass->mass * vec3_length_squared(*velocity) + vec3_dot(own, mat3_apply(mass->inertia, own));
}

// The cloth met the body on its way, and the nudge is added to a velocity that differs from the way's by the
// jolt. So the impulse times the jolt is energy that nothing gave.
void mover_remove_gain(Mover *mover, Feedback *feedback) {
    const BodyLoad *load = &feedback->loads[mover->body];
    const Linkage *linkage = &mover->linkage;
    if (!load->flung) return;
    Vec3 moment = vec3_add(load->nudge.angular_impulse, vec3_cross(mover->levers[1], load->nudge.impulse));
    float gain = vec3_dot(load->nudge.impulse, mover->jolt) + vec3_dot(moment, mover->turn_jolt), mass = 0,
          doubled = 0;
    Vec3 frame = {0}, velocity, spin;
    for (uint32_t i = 0; !mover->mobility.held && i < linkage->count; i++) {
        float own = feedback->around->scene->bodies.items[linkage->bodies[i]].mass.mass;
        double_energy(feedback, linkage->bodies[i], frame, &velocity, &spin);
        mass += own;
        frame = vec3_add_scaled(frame, velocity, own / mass);
    }
    for (uint32_t i = 0; i < linkage->count; i++)
        doubled += double_energy(feedback, linkage->bodies[i], frame, &velocity, &spin);
    gain = float_min(gain, doubled / 2);
    if (!(gain > LEAST_GAIN * doubled)) return;
    float lost = 1 - sqrtf(1 - 2 * gain / doubled), step = (float)(1 / feedback->around->scene->rate);
    for (uint32_t i = 0; i < linkage->count; i++) {
        if (!feedback->loads[linkage->bodies[i]].touched) continue;
        double_energy(feedback, linkage->bodies[i], frame, &velocity, &spin);
        nudge_slow(&feedback->loads[linkage->bodies[i]].nudge, vec3_scale(velocity, lost),
                   vec3_scale(spin, lost), step);
    }
    feedback->removed = (Worst){feedback->removed.value + gain, mover->body, NO_INDEX};
}
