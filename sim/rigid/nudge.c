// The one way in which cloth may change a rigid body.
#include "sim/math/functions.h"
#include "sim/rigid/state.h"

// What a nudge's impulse did not spend on moving the body acts as a force through the next step.
static bool load_links(Rigid *rigid, uint32_t index, BodyNudge nudge) {
    if (!nudge.held) return true;
    Body *body = &rigid->bodies[index];
    Vec3 spin = quat_unrotate(body->orientation, nudge.angular_velocity), inverse = body->inverse_inertia;
    Vec3 momentum =
        quat_rotate(body->orientation, (Vec3){spin.x / inverse.x, spin.y / inverse.y, spin.z / inverse.z});
    body->force = vec3_scale(vec3_add_scaled(nudge.impulse, nudge.velocity, -body->mass), (float)rigid->scene->rate);
    body->torque = vec3_scale(vec3_sub(nudge.angular_impulse, momentum), (float)rigid->scene->rate);
    return ARRAY_PUSH(rigid->loaded, index);
}

bool rigid_nudge(Rigid *rigid, uint32_t index, BodyNudge nudge) {
    Body *body = &rigid->bodies[index];
    if (!sleep_wake(rigid, index) || !load_links(rigid, index, nudge)) return false;
    body->center = dvec3_offset(body->center, nudge.travel);
    body->orientation = quat_turned(body->orientation, nudge.turn);
    BodyRecord *record = &rigid->records[index];
    record->travel = vec3_add(record->travel, nudge.travel);
    record->turn = vec3_add(record->turn, nudge.turn);
    body->velocity = vec3_add(body->velocity, nudge.velocity);
    body->angular_velocity = vec3_add(body->angular_velocity, nudge.angular_velocity);
    // Its contacts took no part in this, so their gaps are out of date.
    body->spin_travel = INFINITY;
    rigid->hash += rigid_rehash(rigid, index);
    return proxies_cover_path(rigid, index);
}
