#include "sim/rigid/statics.h"

#include "sim/rigid/state.h"

// The places of the body that a contact holds up and of the one under it. The first is NO_INDEX if there is
// none.
typedef struct Support {
    uint32_t upper, lower;
} Support;

static Support find_support(const Rigid *rigid, const Constraint *contact, Vec3 up) {
    Support none = {NO_INDEX, NO_INDEX};
    if (contact->kind >= CONSTRAINT_COUPLING) return none;
    const Patch *patch = contact->patch;
    float rise = vec3_dot(patch->normal, up), gap = INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) gap = float_min(gap, patch->separation[i]);
    Support support = rise > 0 ? (Support){contact->b, contact->a} : (Support){contact->a, contact->b};
    bool bears = fabsf(rise) > TUNE_SUPPORT_COSINE && gap < rigid->scene->solver.tolerance * patch->size;
    return bears && support.upper < PLACE_MOVING ? support : none;
}

// Each body shares its force evenly among its supports. Returns whether any force has grown.
static bool pass_down(const Rigid *rigid, const Island *island, Bearer *bearers, Vec3 up) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    const Constraint *contacts = rigid->islands.constraints.items + island->first_constraint;
    for (uint32_t i = 0; i < island->body_count; i++) {
        const Body *body = &rigid->bodies[members[i]];
        bearers[i].next_force = body->mass * float_max(-vec3_dot(body->acceleration, up), 0);
    }
    for (uint32_t i = 0; i < island->constraint_count; i++) {
        Support support = find_support(rigid, &contacts[i], up);
        if (support.lower < PLACE_MOVING)
            bearers[support.lower].next_force +=
                bearers[support.upper].force / (float)bearers[support.upper].supports;
    }
    bool grown = false;
    for (uint32_t i = 0; i < island->body_count; i++) {
        grown |= bearers[i].next_force > bearers[i].force;
        bearers[i].force = bearers[i].next_force;
    }
    return grown;
}

// Along a normal at an arm.
static float inverse_mass_at(const Rigid *rigid, const Island *island, uint32_t place, Vec3 arm, Vec3 normal) {
    if (place >= PLACE_MOVING) return 0;
    const Body *body = &rigid->bodies[rigid->islands.bodies.items[island->first_body + place]];
    Vec3 lever = quat_unrotate(body->orientation, vec3_cross(arm, normal));
    return 1 / body->mass + vec3_dot(vec3_mul(lever, lever), body->inverse_inertia);
}

// The acceleration that a unit force, shared by its points, gives the first of them.
static float squeeze_of(const Rigid *rigid, const Island *island, const Constraint *contact) {
    const Patch *patch = contact->patch;
    Vec3 arm = patch_point(patch, 0);
    return (inverse_mass_at(rigid, island, contact->a, arm, patch->normal) +
            inverse_mass_at(rigid, island, contact->b, vec3_add(patch->arm_b, vec3_sub(arm, patch->arm_a)),
                            patch->normal)) /
           (float)patch->count;
}

void statics_guess_loads(const Rigid *rigid, const Island *island) {
    float gravity = vec3_length(rigid->gravity);
    if (gravity == 0) return;
    Vec3 up = vec3_scale(rigid->gravity, -1 / gravity);
    Bearer *bearers = rigid->islands.bearers.items + island->first_body;
    Constraint *contacts = rigid->islands.constraints.items + island->first_constraint;
    for (uint32_t i = 0; i < island->body_count; i++) bearers[i] = (Bearer){0};
    for (uint32_t i = 0; i < island->constraint_count; i++) {
        Support support = find_support(rigid, &contacts[i], up);
        if (support.upper != NO_INDEX) bearers[support.upper].supports++;
    }
    // Bodies that hold each other up in a ring would go on for ever.
    uint32_t passes = 0;
    while (passes < island->body_count && pass_down(rigid, island, bearers, up)) passes++;
    for (Constraint *contact = contacts; contact < contacts + island->constraint_count; contact++) {
        Support support = find_support(rigid, contact, up);
        if (contact->kind < CONSTRAINT_COUPLING) contact->strain_energy = contact->patch->strain_energy;
        if (support.upper == NO_INDEX || patch_is_soft(contact->patch)) continue;
        float force = float_min(bearers[support.upper].force / (float)bearers[support.upper].supports,
                                island->mass * gravity),
              squeeze = force * squeeze_of(rigid, island, contact);
        contact->load = contact->patch->load = float_max(contact->load, squeeze / contact->patch->size);
        contact->patch->strain_energy = float_max(contact->patch->strain_energy, squeeze * force);
        contact->strain_energy = contact->patch->strain_energy;
    }
}
