#include "sim/cloth/contact/feedback.h"

#include <string.h>

// In m/s. A body that a push has sped up by less does not pass it on, so a flag wakes no whole wall.
#define LEAST_PASSED_SPEED 1e-3F

bool feedback_create(Feedback *feedback, const Surroundings *around) {
    feedback->around = around;
    feedback->loads = memory_allocate(around->scene->bodies.count, sizeof *feedback->loads);
    feedback->lulled = memory_allocate(around->scene->bodies.count, sizeof *feedback->lulled);
    feedback->movers = memory_allocate(around->scene->bodies.count, sizeof *feedback->movers);
    feedback->stops.lone.places = memory_allocate(around->scene->bodies.count, sizeof(uint32_t));
    feedback->stops.shared.places = memory_allocate(around->scene->bodies.count, sizeof(uint32_t));
    feedback->crowdings = memory_allocate(around->scene->bodies.count, sizeof *feedback->crowdings);
    feedback->leaders = memory_allocate(around->scene->bodies.count, sizeof *feedback->leaders);
    return feedback->crowdings && feedback->leaders && feedback->loads && feedback->lulled &&
           feedback->movers && feedback->stops.lone.places && feedback->stops.shared.places;
}

BodyLoad *feedback_load(Feedback *feedback, uint32_t body) {
    BodyLoad *load = &feedback->loads[body];
    if (load->touched) return load;
    spans_recall(feedback->around->rigid, body);
    feedback->leaders[body] = body;
    load->touched = true;
    load->cloth = feedback->cloth;
    return ARRAY_PUSH(feedback->loaded, body) ? load : NULL;
}

static Vec3 first_three(const double *values) { return vec3_from((DVec3){values[0], values[1], values[2]}); }

static bool add_push(Feedback *feedback, const Push *push, float time) {
    Vec3 velocity = first_three(push->motion), spin = first_three(push->motion + 3);
    if (!push->mobility.held && vec3_is_zero(velocity) && vec3_is_zero(spin)) return true;
    BodyLoad *load = feedback_load(feedback, push->body);
    if (!load) return false;
    load->held |= push->mobility.held;
    BodyNudge *nudge = &load->nudge;
    nudge_change(nudge, velocity, spin, time);
    nudge->impulse = vec3_add(nudge->impulse, first_three(push->impulse));
    nudge->angular_impulse = vec3_add(nudge->angular_impulse, first_three(push->impulse + 3));
    nudge->jointed |= mobility_is_jointed(&push->mobility);
    return true;
}

static void set_motion(Push *push, const double *impulse) {
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) push->motion[i] += push->mobility.rates[i][k] * impulse[k];
}

// The body's place, or NO_INDEX when memory runs out.
static uint32_t join_pile(Feedback *feedback, Pile *pile, const Push *push) {
    uint32_t place = pile_join(pile, feedback->around->rigid, push->body, &push->mobility);
    if (place == NO_INDEX || !pile_spread(pile, &feedback->stops, feedback->around->rigid, place))
        return NO_INDEX;
    memcpy(pile->pushes.items[place].impulse, push->impulse, sizeof push->impulse);
    set_motion(&pile->pushes.items[place], push->impulse);
    return place;
}

bool feedback_share(Feedback *feedback, const Push *push) {
    return join_pile(feedback, &feedback->stops.shared, push) != NO_INDEX;
}

bool feedback_settle(Feedback *feedback, float time, float duration) {
    Pile *pile = &feedback->stops.shared;
    float span = 1 / (float)feedback->span.rate;
    pile_resist(pile, feedback->loads, span, time, duration);
    for (uint32_t i = 0, count = (uint32_t)pile->pushes.count; i < count; i++) {
        Push *push = &pile->pushes.items[i];
        bool jointed = mobility_is_jointed(&push->mobility);
        if (!(jointed && vec3_is_zero(first_three(push->impulse))) && !add_push(feedback, push, time))
            return false;
        memset(push->impulse, 0, sizeof push->impulse);
        memset(push->motion, 0, sizeof push->motion);
        if (!jointed && vec3_length(feedback->loads[push->body].nudge.velocity) > LEAST_PASSED_SPEED &&
            !pile_spread(pile, &feedback->stops, feedback->around->rigid, i))
            return false;
    }
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        uint32_t body = feedback->loaded.items[i];
        if (!stops_look_ahead(&feedback->stops, feedback->around->rigid, body, &feedback->loads[body], span))
            return false;
    }
    return true;
}

bool feedback_push(Feedback *feedback, Push push, const double *carried, const Linkage *linkage, float time,
                   float duration) {
    Pile *pile = &feedback->stops.lone;
    pile_clear(pile);
    if (join_pile(feedback, pile, &push) == NO_INDEX) return false;
    pile_resist(pile, feedback->loads, 1 / (float)feedback->span.rate, time, duration);
    Push *own = pile->pushes.items;
    for (int i = 0; i < FREEDOMS; i++)
        for (int k = 0; k < FREEDOMS; k++) own->impulse[i] -= carried[i * FREEDOMS + k] * own->motion[k];
    for (const Push *next = own; next < own + pile->pushes.count; next++)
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

// A body that would go through what cannot move stops at it, and keeps its velocity for the next span's
// contacts. Dynamic bodies may overlap instead, which their contacts undo: one that stopped short would be left
// in the cloth, or in what has pushed it.
static bool shorten_nudges(const Feedback *feedback) {
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        BodyNudge *nudge = &feedback->loads[feedback->loaded.items[i]].nudge;
        float share;
        if (!rigid_free_share(feedback->around->rigid, feedback->loaded.items[i], nudge, &share)) return false;
        nudge->travel = vec3_scale(nudge->travel, share);
        nudge->turn = vec3_scale(nudge->turn, share);
    }
    return true;
}

void feedback_end_span(Feedback *feedback) {
    float duration = 1 / (float)feedback->span.rate;
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        BodyNudge *nudge = &feedback->loads[feedback->loaded.items[i]].nudge;
        nudge->travel = vec3_add_scaled(nudge->travel, nudge->velocity, duration);
        nudge->turn = vec3_add_scaled(nudge->turn, nudge->angular_velocity, duration);
    }
}

bool feedback_finish(Feedback *feedback) {
    if (!shorten_nudges(feedback)) return false;
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        uint32_t body = feedback->loaded.items[i];
        if (!rigid_nudge(feedback->around->rigid, body, feedback->loads[body].nudge)) return false;
    }
    feedback_clear(feedback);
    return true;
}

void feedback_free(Feedback *feedback) {
    free(feedback->loads);
    free(feedback->lulled);
    free(feedback->movers);
    free(feedback->crowdings);
    free(feedback->leaders);
    ARRAY_FREE(feedback->limit_loads);
    reactions_free(&feedback->reactions);
    ARRAY_FREE(feedback->loaded);
    ARRAY_FREE(feedback->saved);
    stops_free(&feedback->stops);
}

void nudge_change(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time) {
    nudge->velocity = vec3_add(nudge->velocity, velocity);
    nudge->travel = vec3_add_scaled(nudge->travel, velocity, -time);
    nudge->angular_velocity = vec3_add(nudge->angular_velocity, spin);
    nudge->turn = vec3_add_scaled(nudge->turn, spin, -time);
}

void nudge_slow(BodyNudge *nudge, Vec3 velocity, Vec3 spin, float time) {
    nudge_change(nudge, vec3_negate(velocity), vec3_negate(spin), time);
    nudge->slowed = vec3_add(nudge->slowed, velocity);
    nudge->angular_slowed = vec3_add(nudge->angular_slowed, spin);
}
