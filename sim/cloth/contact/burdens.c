// A stack on a rug would fall onto the floor in each rigid step, which knows of no cloth, and be shaken apart.
// So while cloth bears it, its weight is withheld from the rigid step, and acts in the substeps instead.
#include "sim/cloth/contact/burdens.h"

// Cloth bears a body if it gives it this share of its weight.
#define BORNE_SHARE 0.5F
// A stop is under or over a body if its normal has this cosine with the vertical.
#define UPRIGHT_COSINE 0.5F

static Vec3 gravity_on(const Feedback *feedback, uint32_t body) {
    return vec3_scale(feedback->around->gravity, feedback->around->scene->bodies.items[body].gravity_scale);
}

static bool is_owed_weight(const Feedback *feedback, uint32_t body) {
    if (vec3_is_zero(feedback->withheld[body]) || feedback->loads[body].weighed) return false;
    BodyView view = rigid_view(feedback->around->rigid, body);
    return !view.asleep && !view.disabled && !vec3_is_zero(view.inverse_mass);
}

bool burdens_begin(Feedback *feedback, const Mover *movers, size_t count) {
    Pile *pile = &feedback->stops.shared;
    const Rigid *rigid = feedback->around->rigid;
    pile_clear(pile);
    // A body with pins is the heavier for them, even before it is pushed.
    for (const Mover *mover = movers; mover < movers + count; mover++)
        if (mover->yields && (mover->carries || is_owed_weight(feedback, mover->body)) &&
            pile_join(pile, rigid, mover->body, &mover->mobility) == NO_INDEX)
            return false;
    for (uint32_t i = 0; i < pile->pushes.count; i++) {
        uint32_t body = pile->pushes.items[i].body;
        if (!is_owed_weight(feedback, body)) continue;
        BodyLoad *load = feedback_load(feedback, body);
        if (!load || !pile_spread(pile, &feedback->stops, rigid, i)) return false;
        load->weighed = true;
        pile->pushes.items[i].weight =
            vec3_scale(feedback->withheld[body], feedback->around->scene->bodies.items[body].mass.mass);
    }
    return true;
}

// Positive if the stop is under its body, negative if it is over it, and else 0.
static int side_of(const Feedback *feedback, const Stop *stop) {
    float up = -vec3_dot(stop->normal, vec3_normalize_or(gravity_on(feedback, stop_body(stop)), (Vec3){0}));
    return (up > UPRIGHT_COSINE) - (up < -UPRIGHT_COSINE);
}

static bool can_be_borne(const BodyLoad *load) { return load->touched && !load->nudge.jointed; }

static bool bears(const Feedback *feedback, const Stop *stop) {
    return side_of(feedback, stop) < 0 && stop->gap < CLOSED_GAP && can_be_borne(&feedback->loads[stop->other]);
}

// Whether cloth bears a body which bears another, and keeps it off something.
static bool is_base(const Feedback *feedback, uint32_t body) {
    const BodyLoad *load = &feedback->loads[body];
    const Scene *scene = feedback->around->scene;
    Vec3 gravity = gravity_on(feedback, body);
    if (!can_be_borne(load) ||
        !(-vec3_dot(load->received, gravity) * (float)scene->rate >
          BORNE_SHARE * scene->bodies.items[body].mass.mass * vec3_length_squared(gravity)))
        return false;
    bool floored = load->weighed, laden = false;
    for (const Stop *stop = stops_find(&feedback->stops, body); stop;
         stop = stops_next(&feedback->stops, stop)) {
        floored |= side_of(feedback, stop) > 0;
        laden |= bears(feedback, stop);
    }
    return floored && laden;
}

// A body that no group has weighed gets its fall all at once.
static bool repay_weights(Feedback *feedback) {
    for (uint32_t body = 0; body < feedback->around->scene->bodies.count; body++) {
        if (is_owed_weight(feedback, body)) {
            BodyLoad *load = feedback_load(feedback, body);
            if (!load) return false;
            float step = (float)(1 / feedback->around->scene->rate);
            nudge_slow(&load->nudge, vec3_scale(feedback->withheld[body], -step), (Vec3){0}, step / 2);
        }
        feedback->withheld[body] = (Vec3){0};
    }
    return true;
}

static bool withhold(Feedback *feedback, uint32_t body) {
    if (!vec3_is_zero(feedback->withheld[body]) || vec3_is_zero(gravity_on(feedback, body))) return true;
    feedback->withheld[body] = gravity_on(feedback, body);
    feedback->loads[body].nudge.force =
        vec3_scale(feedback->withheld[body], -feedback->around->scene->bodies.items[body].mass.mass);
    return ARRAY_PUSH(feedback->borne, body);
}

bool burdens_end(Feedback *feedback) {
    feedback->borne.count = 0;
    bool done = repay_weights(feedback);
    for (size_t i = 0; done && i < feedback->loaded.count; i++)
        done = !is_base(feedback, feedback->loaded.items[i]) || withhold(feedback, feedback->loaded.items[i]);
    for (size_t i = 0; done && i < feedback->borne.count; i++)
        for (const Stop *stop = stops_find(&feedback->stops, feedback->borne.items[i]); done && stop;
             stop = stops_next(&feedback->stops, stop))
            done = !bears(feedback, stop) || withhold(feedback, stop->other);
    return done;
}
