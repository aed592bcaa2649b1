// The bookkeeping for bodies that the solver has moved: their places, hashes, rest and straying.
#include "sim/rigid/continuous.h"
#include "sim/rigid/state.h"

static void note_rest(Body *body, float step_time) {
    float squared = float_max(vec3_length_squared(body->travel) / (step_time * step_time),
                              vec3_length_squared(body->velocity));
    if (squared < 2 * body->rest_energy) squared += body_twice_spin_energy(body) / body->mass;
    body->rest_time = squared < 2 * body->rest_energy ? body->rest_time + step_time : 0;
    if (body->rest_time == 0) return;
    bool gains = body->rest_time > step_time && squared > body->slow_speed;
    body->gaining_time = gains ? body->gaining_time + step_time : 0;
    body->slow_speed = squared;
}

void solver_settle_bodies(Rigid *rigid, const uint32_t *indices, Settling settling, uint32_t worker) {
    RigidWorker *self = &rigid->workers[worker];
    uint64_t hash_change = 0;
    for (uint32_t i = 0; i < settling.count; i++) {
        Body *body = &rigid->bodies[indices[i]];
        body->center = dvec3_offset(body->center, body->travel);
        hash_change += rigid_rehash(rigid, indices[i]);
        if (rigid->scene->solver.sleep) note_rest(body, rigid->step_time);
        body->strayed = settling.strayed >> i & 1;
        if (!(settling.finite >> i & 1)) {
            if (indices[i] < self->not_finite) self->not_finite = indices[i];
            continue;
        }
        if (body->strayed && rigid->wants_paths) {
            proxies_stretch(rigid, indices[i]);
            self->has_stretched = true;
        }
        if (settling.to_sweep >> i & 1 && !continuous_note(rigid, indices[i], worker)) self->failed = true;
    }
    self->hash_change += hash_change;
}
