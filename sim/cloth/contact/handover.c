#include "sim/cloth/contact/handover.h"

#include "sim/cloth/contact/nodes.h"
#include "sim/math/functions.h"

// A body that came this many metres towards a stop was not resting on it.
#define LEAST_FALL 2e-4F
// Of the tolerance, the share of the energy that one span may get wrong.
#define ENERGY_SHARE 0.25F
// And the share by which it may take a joint past its limit.
#define OVERRUN_SHARE 0.25F

// Towards what has stopped it, a body falls freely, and at most from rest: so its way gives it no speed that it
// did not have. The stops bear what that leaves of its weight, and the rest of their work is in the jolt.
void mover_lean_on_stops(Mover *mover, Feedback *feedback) {
    const Surroundings *around = feedback->around;
    const SceneBody *body = &around->scene->bodies.items[mover->body];
    float rate = (float)feedback->span.rate;
    Vec3 gravity = vec3_scale(around->gravity, body->gravity_scale);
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

// Whether its stops lead, through any heap, to a body that does not move. False when memory runs out.
static bool find_ground(const Mover *mover, Feedback *feedback, bool *grounded) {
    const Rigid *rigid = feedback->around->rigid;
    Stops *stops = &feedback->stops;
    Pile *heap = &stops->lone;
    pile_clear(heap);
    if (pile_join(heap, rigid, mover->body, &mover->mobility) == NO_INDEX) return false;
    for (size_t i = 0; i < heap->pushes.count; i++)
        for (const Stop *stop = stops_find(stops, heap->pushes.items[i].body); stop;
             stop = stops_next(stops, stop)) {
            BodyView other = rigid_view(rigid, stop->other);
            if (other.asleep || !body_can_be_pushed(&other)) return *grounded = true;
            if (pile_join(heap, rigid, stop->other, NULL) == NO_INDEX) return false;
        }
    return true;
}

// Only the ground can be spared its part of a jolt. A free body has had that already, and keeps it.
bool mover_take_over_jolts(Mover *mover, Feedback *feedback) {
    BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    bool grounded = false;
    if (feedback->loads[mover->body].held || !feedback->loads[mover->body].touched) return true;
    if (!find_ground(mover, feedback, &grounded)) return false;
    if (!grounded) return true;
    Vec3 linear = part_made(mover->jolt, nudge->velocity),
         angular = part_made(mover->turn_jolt, nudge->angular_velocity);
    float blow = vec3_dot(mover->jolt, mover->struck);
    if (blow > 0) {
        // Its friction and its moment go with the blow.
        float share = float_clamp(vec3_dot(nudge->velocity, mover->struck) / blow, 0, 1);
        linear = vec3_scale(mover->jolt, share);
        angular = vec3_scale(mover->turn_jolt, share);
    }
    nudge_slow(nudge, linear, angular, (float)(1 / feedback->span.rate));
    return true;
}

void mover_swing_nudge(Mover *mover, Feedback *feedback) {
    BodyNudge *nudge = &feedback->loads[mover->body].nudge;
    if (!feedback->loads[mover->body].touched) return;
    float span = (float)(1 / feedback->span.rate);
    Vec3 turn = vec3_add_scaled(nudge->turn, nudge->angular_velocity, span), lever = mover->levers[1];
    mover_pose(mover, feedback, span);
    Quat twist = mover->twist;
    nudge->turn = vec3_add(nudge->turn, vec3_sub(quat_to_rotation_vector(twist), turn));
    if (!mover_is_jointed(mover)) return;
    Vec3 spin =
        vec3_add(rigid_view(feedback->around->rigid, mover->body).angular_velocity, nudge->angular_velocity);
    Vec3 velocity = vec3_cross(spin, lever);
    nudge_change(nudge, vec3_sub(quat_rotate(twist, velocity), velocity),
                 vec3_sub(quat_rotate(twist, spin), spin), span);
    nudge->travel =
        vec3_add(nudge->travel, vec3_sub(vec3_sub(quat_rotate(twist, lever), lever), vec3_cross(turn, lever)));
}

static Vec3 spin_momentum(const MassProperties *mass, Quat orientation, Vec3 spin) {
    return quat_rotate(orientation, mat3_apply(mass->inertia, quat_unrotate(orientation, spin)));
}

static Vec3 travel_of(const Feedback *feedback, uint32_t body, const BodyView *view) {
    Vec3 center = feedback->around->scene->bodies.items[body].mass.center;
    return dvec3_difference(world_pose_apply(view->end, center), world_pose_apply(view->start, center));
}

// What errors of energy are held against: the most of a body's motion in the span, and the work of its weight
// over the tolerance of its size. A stack would else be rocked by what is nothing beside its weight.
static float energy_scale(const Feedback *feedback, uint32_t body, const BodyView *view) {
    const SceneBody *source = &feedback->around->scene->bodies.items[body];
    const BodyNudge *nudge = &feedback->loads[body].nudge;
    Vec3 spin = vec3_add(view->angular_velocity, nudge->angular_velocity);
    float doubled = source->mass.mass * vec3_length_squared(vec3_add(view->velocity, nudge->velocity)) +
                    vec3_dot(spin, spin_momentum(&source->mass, view->end.orientation, spin));
    float slack = feedback->around->scene->solver.tolerance * view->size;
    // Without weight, it is pulled as if to move that far in a second.
    float pull = vec3_length(feedback->around->gravity) * fabsf(source->gravity_scale) + slack;
    return float_max(spans_start_energy(feedback->ways, body), doubled / 2) + source->mass.mass * pull * slack;
}

// The cloth met the body at about its mean velocity, and the nudge is added to its last. So the nudge's
// momentum times what contacts and joints have made of their difference is energy that nothing gave or took.
static float unpaid_energy(const Feedback *feedback, uint32_t body, const BodyView *view) {
    const SceneBody *source = &feedback->around->scene->bodies.items[body];
    const BodyNudge *nudge = &feedback->loads[body].nudge;
    float rate = (float)feedback->span.rate;
    Vec3 linear = vec3_add_scaled(vec3_add_scaled(view->velocity, travel_of(feedback, body, view), -rate),
                                  feedback->around->gravity, -source->gravity_scale / (2 * rate));
    Vec3 angular = vec3_add_scaled(view->angular_velocity, body_turn(view, 1 / rate), -rate);
    return source->mass.mass * vec3_dot(nudge->velocity, linear) +
           vec3_dot(spin_momentum(&source->mass, view->end.orientation, nudge->angular_velocity), angular);
}

static const BodyNudge *nudge_of(const void *context, uint32_t body) {
    const Feedback *feedback = context;
    return &feedback->loads[body].nudge;
}

void mover_join_linkage(Mover *mover, Feedback *feedback) {
    for (uint32_t i = 1; feedback->loads[mover->body].touched && i < mover->linkage.count; i++)
        if (feedback->loads[mover->linkage.bodies[i]].touched)
            nodes_unite(feedback->leaders, mover->body, mover->linkage.bodies[i]);
}

// What bodies do to each other cancels in their sum, so those that are joined or touch are audited together.
void handover_audit_nudges(Feedback *feedback) {
    const Stops *stops = &feedback->stops;
    const uint32_t *end = ARRAY_END(feedback->loaded);
    for (const uint32_t *body = feedback->loaded.items; body < end; body++)
        for (const Stop *stop = stops_find(stops, *body); stop; stop = stops_next(stops, stop))
            if (feedback->loads[stop->other].touched) nodes_unite(feedback->leaders, *body, stop->other);
    for (const uint32_t *body = feedback->loaded.items; body < end; body++) {
        BodyView view = feedback_view(feedback, *body);
        EnergyAudit *audit = &feedback->loads[nodes_root(feedback->leaders, *body)].audit;
        audit->work += unpaid_energy(feedback, *body, &view);
        audit->energy += energy_scale(feedback, *body, &view);
        audit->body = *body;
    }
}

Worst handover_energy_error(const Feedback *feedback, const EnergyAudit *audit, float cloth_energy) {
    float allowed = ENERGY_SHARE * feedback->around->scene->solver.tolerance * (audit->energy + cloth_energy);
    return (Worst){allowed > 0 ? fabsf(audit->work) / allowed : 0, audit->body, NO_INDEX};
}

bool handover_nudge_error(Feedback *feedback, uint32_t body, Worst *error) {
    const BodyNudge *nudge = &feedback->loads[body].nudge;
    BodyView view = feedback_view(feedback, body);
    // Its joints were taken as straight, and an arc leaves its tangent by half of the square of its angle.
    float nudged = nudge->jointed ? vec3_length(nudge->turn) : 0,
          bent = nudged * (nudged / 2 + vec3_length(body_turn(&view, (float)(1 / feedback->span.rate))));
    if (!rigid_nudge_overlap(feedback->around->rigid, body, nudge_of, feedback, error)) return false;
    // Overruns add up from span to span, faster than the rigid step takes them back.
    bent =
        float_max(bent, rigid_nudge_overrun(feedback->around->rigid, body, nudge_of, feedback) / OVERRUN_SHARE);
    if (bent > error->value) *error = (Worst){bent, body, NO_INDEX};
    error->value /= feedback->around->scene->solver.tolerance;
    return true;
}

static BodyPush push_on_joints(const void *context, uint32_t body) {
    const Feedback *feedback = context;
    const BodyNudge *nudge = &feedback->loads[body].nudge;
    if (!nudge->jointed) return (BodyPush){.body = body};
    const MassProperties *mass = &feedback->around->scene->bodies.items[body].mass;
    Vec3 moment = spin_momentum(mass, rigid_view(feedback->around->rigid, body).end.orientation,
                                vec3_add(nudge->angular_velocity, nudge->angular_slowed));
    return (BodyPush){body,
                      vec3_add_scaled(nudge->impulse, vec3_add(nudge->velocity, nudge->slowed), -mass->mass),
                      vec3_sub(nudge->angular_impulse, moment)};
}

// A joint that should have broken has held to the end of the span.
bool handover_load_joints(Feedback *feedback, uint32_t body, Worst *error) {
    Reactions *reactions = &feedback->reactions;
    float excess, rate = (float)feedback->span.rate;
    if (!reactions_book(reactions, feedback->around->rigid, body, feedback->span.cuts, push_on_joints, feedback,
                        &excess))
        return false;
    *error = (Worst){excess / feedback->around->scene->solver.tolerance, body, NO_INDEX};
    for (const BodyPush *push = reactions->limits.items; push < ARRAY_END(reactions->limits); push++)
        if (!ARRAY_PUSH(feedback->limit_loads, (LimitLoad){{push->body, vec3_scale(push->linear, rate),
                                                            vec3_scale(push->angular, rate)},
                                                           feedback->loads[body].cloth}))
            return false;
    return true;
}

// A limit that the cloth has pulled a body off lets go only in the next span, and the load then does work.
void handover_audit_load(const Feedback *feedback, const LimitLoad *load, EnergyAudit *audit) {
    spans_recall(feedback->around->rigid, load->push.body);
    BodyView view = feedback_view(feedback, load->push.body);
    audit->work += vec3_dot(load->push.linear, travel_of(feedback, load->push.body, &view)) +
                   vec3_dot(load->push.angular, body_turn(&view, (float)(1 / feedback->span.rate)));
    audit->energy += energy_scale(feedback, load->push.body, &view);
    audit->body = load->push.body;
}
