#include "sim/cloth/contact/feedback.h"

enum { MOST_SHORTENINGS = 8 }; // passes over the nudges of one step

bool feedback_create(Feedback *feedback, const Surroundings *around) {
    feedback->around = around;
    feedback->loads = memory_allocate(around->scene->bodies.count, sizeof *feedback->loads);
    feedback->lulled = memory_allocate(around->scene->bodies.count, sizeof *feedback->lulled);
    feedback->movers = memory_allocate(around->scene->bodies.count, sizeof *feedback->movers);
    return feedback->loads && feedback->lulled && feedback->movers;
}

BodyLoad *feedback_load(Feedback *feedback, uint32_t body) {
    BodyLoad *load = &feedback->loads[body];
    if (!load->touched && !ARRAY_PUSH(feedback->loaded, body)) return NULL;
    load->touched = true;
    return load;
}

static Vec3 first_three(const double *values) { return vec3_from((DVec3){values[0], values[1], values[2]}); }

static bool add_push(Feedback *feedback, const Push *push, float time) {
    Vec3 velocity = first_three(push->motion), spin = first_three(push->motion + 3);
    if (!push->mobility.held && vec3_is_zero(velocity) && vec3_is_zero(spin)) return true;
    BodyLoad *load = feedback_load(feedback, push->body);
    if (!load) return false;
    load->held |= push->mobility.held;
    BodyNudge *nudge = &load->nudge;
    nudge->travel = vec3_add_scaled(nudge->travel, velocity, -time);
    nudge->turn = vec3_add_scaled(nudge->turn, spin, -time);
    nudge->velocity = vec3_add(nudge->velocity, velocity);
    nudge->angular_velocity = vec3_add(nudge->angular_velocity, spin);
    nudge->impulse = vec3_add(nudge->impulse, first_three(push->impulse));
    nudge->angular_impulse = vec3_add(nudge->angular_impulse, first_three(push->impulse + 3));
    nudge->jointed |= push->mobility.held || push->mobility.linked;
    return true;
}

static void set_motion(Push *push, const double *impulse) {
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) push->motion[i] += push->mobility.rates[i][k] * impulse[k];
}

bool feedback_push(Feedback *feedback, Push push, const double *carried, const Linkage *linkage, float time,
                   float duration) {
    Stops *stops = &feedback->stops;
    const Stop *stop = stops_find(stops, push.body);
    set_motion(&push, push.impulse);
    stops->pushes.count = 0;
    if (!ARRAY_PUSH(stops->pushes, push) ||
        (stop && !stops_resist(stops, feedback->around, feedback->loads, stop, time, duration)))
        return false;
    Push *own = stops->pushes.items;
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) own->impulse[i] -= carried[i * FREEDOMS + k] * own->motion[k];
    for (const Push *next = own; next < own + stops->pushes.count; next++)
        if ((next == own || !vec3_is_zero(first_three(next->impulse))) && !add_push(feedback, next, time))
            return false;
    for (uint32_t i = 1; i < linkage->count; i++) {
        Push passed = {.body = linkage->bodies[i], .mobility = linkage->mobilities[i]};
        set_motion(&passed, own->impulse);
        if (!add_push(feedback, &passed, time)) return false;
    }
    return true;
}

bool feedback_save(Feedback *feedback) {
    if (!ARRAY_RESIZE(feedback->saved, feedback->loaded.count)) return false;
    for (size_t i = 0; i < feedback->loaded.count; i++)
        feedback->saved.items[i] =
            (SavedLoad){feedback->loaded.items[i], feedback->loads[feedback->loaded.items[i]]};
    return true;
}

void feedback_restore(Feedback *feedback) {
    for (size_t i = 0; i < feedback->loaded.count; i++)
        feedback->loads[feedback->loaded.items[i]] =
            i < feedback->saved.count ? feedback->saved.items[i].load : (BodyLoad){0};
    feedback->loaded.count = feedback->saved.count;
}

void feedback_clear(Feedback *feedback) {
    feedback->saved.count = 0;
    feedback_restore(feedback);
}

static const BodyNudge *nudge_of(const void *loads, uint32_t body) {
    return &((const BodyLoad *)loads)[body].nudge;
}

// Contacts took no part in the nudges. A body that would go through another stops at it, and keeps its velocity
// for the next step's contacts. It may then be in the way of one that moved with it.
static bool shorten_nudges(const Feedback *feedback) {
    bool shortened = true;
    for (int pass = 0; shortened && pass < MOST_SHORTENINGS; pass++) {
        shortened = false;
        for (size_t i = 0; i < feedback->loaded.count; i++) {
            BodyNudge *nudge = &feedback->loads[feedback->loaded.items[i]].nudge;
            float share;
            if (!rigid_free_share(feedback->around->rigid, feedback->loaded.items[i], nudge_of, feedback->loads,
                                  &share))
                return false;
            nudge->travel = vec3_scale(nudge->travel, share);
            nudge->turn = vec3_scale(nudge->turn, share);
            shortened |= share < 1;
        }
    }
    return true;
}

bool feedback_finish(Feedback *feedback) {
    float duration = 1 / (float)feedback->around->scene->rate;
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        BodyNudge *nudge = &feedback->loads[feedback->loaded.items[i]].nudge;
        nudge->travel = vec3_add_scaled(nudge->travel, nudge->velocity, duration);
        nudge->turn = vec3_add_scaled(nudge->turn, nudge->angular_velocity, duration);
    }
    if (!shorten_nudges(feedback)) return false;
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        uint32_t body = feedback->loaded.items[i];
        BodyLoad *load = &feedback->loads[body];
        load->nudge.jointed &= !load->flung;
        if (!rigid_nudge(feedback->around->rigid, body, load->nudge)) return false;
    }
    feedback_clear(feedback);
    return true;
}

void feedback_free(Feedback *feedback) {
    free(feedback->loads);
    free(feedback->lulled);
    free(feedback->movers);
    ARRAY_FREE(feedback->loaded);
    ARRAY_FREE(feedback->saved);
    stops_free(&feedback->stops);
}

void nudge_slow(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time) {
    nudge->velocity = vec3_sub(nudge->velocity, velocity);
    nudge->travel = vec3_add_scaled(nudge->travel, velocity, time);
    nudge->angular_velocity = vec3_sub(nudge->angular_velocity, spin);
    nudge->turn = vec3_add_scaled(nudge->turn, spin, time);
    nudge->slowed = vec3_add(nudge->slowed, velocity);
    nudge->angular_slowed = vec3_add(nudge->angular_slowed, spin);
}
