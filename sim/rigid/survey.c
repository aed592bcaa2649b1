#include "sim/rigid/survey.h"

#include "sim/rigid/state.h"

// Depths spread by one link a pass. A step makes one pass, and the first step as many as this.
enum { FIRST_PASSES = 256, TASKS_PER_THREAD = 8 };

// Fewer are surveyed before another thread would have started.
enum { SHARED_BODIES = 128 };
// Small islands would each wait for memory, so their bodies are asked for this far ahead.
enum { BODIES_AHEAD = 8 };

// An arch has at least this many layers, and contacts that are tilted by over about 40 degrees.
enum { ARCH_DEPTH = 2 };
static const float THRUST_COSINE = 0.77F;
// Sheets, under the first share of their reach thick, change places where blocks would only be squeezed. They
// count as thinner by the second.
static const float SHEET_SHARE = 0.05F, SHEET_CAUTION = 0.33F;
// A contact bears a body from this share of the body's weight.
static const float BEARING_SHARE = 0.5F;

typedef struct Survey {
    Rigid *rigid;
    Island *island;
    const uint32_t *bodies;
    const Link *links;
    SurveyEntry *entries;
    Demand demand;
    float fastest; // the square of a body's speed
} Survey;

// A body's depth is one more than its shallowest neighbour's was, or 0 if it is linked to a support.
static void pass_on_depths(const Survey *survey) {
    SurveyEntry *entries = survey->entries;
    for (uint32_t i = 0; i < survey->island->link_count; i++) {
        uint32_t a = count_min(survey->links[i].a, survey->links[i].b),
                 b = count_max(survey->links[i].a, survey->links[i].b);
        entries[a].link_count++;
        if (b >= PLACE_MOVING) {
            entries[a].new_depth = 0;
            survey->island->supported = true;
            survey->island->driven |= b != NO_INDEX;
            continue;
        }
        entries[b].link_count++;
        entries[a].new_depth = count_min(entries[a].new_depth, entries[b].depth + 1);
        entries[b].new_depth = count_min(entries[b].new_depth, entries[a].depth + 1);
    }
}

static void find_depths(const Survey *survey) {
    uint32_t count = survey->island->body_count;
    for (uint32_t i = 0; i < count; i++)
        survey->entries[i] =
            (SurveyEntry){.depth = survey->rigid->bodies[survey->bodies[i]].depth, .new_depth = count - 1};
    pass_on_depths(survey);
    bool changed = survey->rigid->step == 0 && survey->island->supported;
    for (int pass = 1; changed && pass < FIRST_PASSES; pass++) {
        changed = false;
        for (SurveyEntry *entry = survey->entries; entry < survey->entries + count; entry++) {
            changed |= entry->depth != entry->new_depth;
            *entry = (SurveyEntry){.depth = entry->new_depth, .new_depth = count - 1};
        }
        pass_on_depths(survey);
    }
}

static void survey_bodies(Survey *survey) {
    Demand *demand = &survey->demand;
    Ledger ledger = {0};
    for (uint32_t i = 0; i < survey->island->body_count; i++) {
        Body *body = &survey->rigid->bodies[survey->bodies[i]];
        body->depth = survey->island->supported ? survey->entries[i].new_depth : 0;
        survey->entries[i].span = body->span;
        survey->entries[body->depth].layer_mass += body->mass;
        survey->entries[body->depth].layer_strength += body->mass * body->span;
        demand->depth = count_max(demand->depth, body->depth);
        demand->substeps = count_max(demand->substeps, body->substeps);
        demand->held_rate = float_max(demand->held_rate, body->held_rate);
        demand->heaviest = float_max(demand->heaviest, body->mass);
        demand->exact_time = float_max(demand->exact_time, body->exact_time);
        if (body->frailty > 0) demand->heaviest_jointed = float_max(demand->heaviest_jointed, body->mass);
        if (survey->entries[i].link_count > 1) demand->frailty = float_max(demand->frailty, body->frailty);
        ledger.mass += body->mass;
        ledger.strength += body->mass * body->span;
        ledger.credit += body->mass * body->credit;
        if (body->spin_reach > 0)
            demand->spin = float_max(demand->spin, vec3_length_squared(body->angular_velocity));
        demand->least_size = float_min(demand->least_size, body->size);
        survey->fastest = float_max(survey->fastest, vec3_length_squared(body->velocity));
        if (survey->entries[i].link_count < 2) continue;
        bool sheet = body->span < SHEET_SHARE * body->reach;
        demand->thinnest = float_min(demand->thinnest, sheet ? SHEET_CAUTION * body->span : body->span);
        if (body->mass >= demand->lightest) continue;
        demand->lightest = body->mass;
        demand->lightest_span = body->span;
    }
    survey->island->ledger = ledger;
    for (uint32_t i = 0; survey->rigid->has_body_iterations && i < survey->island->body_count; i++) {
        const SceneBody *source = &survey->rigid->scene->bodies.items[survey->bodies[i]];
        demand->position_iterations = count_max(demand->position_iterations, source->position_iterations);
        demand->velocity_iterations = count_max(demand->velocity_iterations, source->velocity_iterations);
    }
}

// A force on a light body loads its links at once, before anything can be measured.
static void survey_forces(Survey *survey) {
    Demand *demand = &survey->demand;
    for (uint32_t i = 0; i < survey->island->body_count; i++) {
        const Body *body = &survey->rigid->bodies[survey->bodies[i]];
        if (vec3_is_zero(body->force) && vec3_is_zero(body->torque)) continue;
        demand->forced = true;
        float passed_on = 1 - body->mass / survey->island->ledger.mass;
        float push = passed_on * vec3_length(body->force) / (body->mass * body->span),
              twist = passed_on * vec3_length(vec3_mul(quat_unrotate(body->orientation, body->torque),
                                                       body->inverse_inertia));
        if (demand->joint_count < demand->link_count)
            demand->contact_load = float_max(demand->contact_load, push);
        if (body->frailty == 0) continue;
        demand->stretch_load = float_max(demand->stretch_load, push);
        demand->bend_load = float_max(demand->bend_load, twist);
    }
}

// From the top down: the mass above each layer, and that mass's leverage on it.
static void survey_layers(Survey *survey) {
    Demand *demand = &survey->demand;
    float above = 0, leverage = 0;
    for (uint32_t depth = demand->depth + 1; survey->island->supported && depth-- > 0;) {
        const SurveyEntry *layer = &survey->entries[depth];
        leverage += above;
        above += layer->layer_mass;
        if (layer->layer_strength == 0) continue;
        demand->burden = float_max(demand->burden, above / layer->layer_strength);
        demand->slenderness += 2 * leverage / layer->layer_strength;
    }
}

// Whether a contact holds one layer up on another.
static bool is_bearing(const Survey *survey, const Link *link, float gravity) {
    if (link->a >= PLACE_MOVING || link->b >= PLACE_MOVING) return false;
    const SurveyEntry *a = &survey->entries[link->a], *b = &survey->entries[link->b];
    return a->depth != b->depth && link->load * a->span > BEARING_SHARE * gravity;
}

// Whether a flat contact between two bodies is too steep for the one to lie on the other, as in an arch.
static bool is_thrust(const Survey *survey, const Link *link) {
    if (count_max(link->a, link->b) >= PLACE_MOVING) return false;
    const Patch *patch = rigid_link_patch(survey->rigid, link);
    Vec3 gravity = survey->rigid->gravity;
    float level = vec3_dot(patch->normal, gravity);
    return (link->load > 0 || survey->rigid->step == 0) &&
           level * level < THRUST_COSINE * THRUST_COSINE * vec3_length_squared(gravity);
}

static void survey_links(Survey *survey, float gravity) {
    const Rigid *rigid = survey->rigid;
    const Link *link = survey->links, *end = link + survey->island->link_count;
    survey->island->ledger.jointed = link->kind >= LINK_COUPLING;
    for (; link < end && link->kind >= LINK_COUPLING; link++)
        survey->island->driven |= joints_add_demand(&rigid->joints, link, &survey->demand);
    survey->demand.joint_count = (uint32_t)(link - survey->links);
    uint32_t flat_count = 0, bearing_count = 0;
    float load = 0;
    // An arch closes a loop through its supports, and so has more links than bodies.
    uint32_t links = survey->island->link_count, bodies = survey->island->body_count;
    bool sparse = survey->demand.depth >= ARCH_DEPTH && links > bodies && links <= 2 * bodies;
    for (; link < end; link++) {
        load = float_max(load, link->load);
        flat_count += link->kind == LINK_MANY_POINTS;
        bearing_count += link->kind == LINK_MANY_POINTS && is_bearing(survey, link, gravity);
        if (sparse && link->kind == LINK_MANY_POINTS) survey->demand.thrust_count += is_thrust(survey, link);
        if (rigid->scene->contact_rules.count == 0) continue;
        const Patch *patch = rigid_link_patch(rigid, link);
        survey->island->driven |= patch->special && (patch->surface_x != 0 || patch->surface_y != 0);
        survey->demand.forced |= patch->special && patch->max_force < INFINITY;
    }
    survey->demand.contact_load = load;
    survey->demand.flat_count = flat_count;
    survey->demand.bearing_count = bearing_count;
}

static const Body *body_at(const Survey *survey, uint32_t place) {
    if (place < PLACE_MOVING) return &survey->rigid->bodies[survey->bodies[place]];
    return &survey->rigid->bodies[place == NO_INDEX ? rigid_world_body(survey->rigid) : place - PLACE_MOVING];
}

// The fastest that a contact closes, and that joined bodies move against each other. A contact may gain speed
// within the step, and so is taken to bounce from half the threshold.
static void survey_speeds(Survey *survey) {
    Demand *demand = &survey->demand;
    for (const Link *link = survey->links; link < survey->links + survey->island->link_count; link++) {
        const Body *a = body_at(survey, link->a), *b = body_at(survey, link->b);
        if (link->kind >= LINK_COUPLING) {
            demand->jerk_speed = float_max(demand->jerk_speed, vec3_distance(a->velocity, b->velocity));
            continue;
        }
        const Patch *patch = rigid_link_patch(survey->rigid, link);
        Vec3 closing = vec3_sub(body_velocity_at(a, patch->arm_a), body_velocity_at(b, patch->arm_b));
        float speed = vec3_dot(closing, patch->normal);
        demand->impact_speed = float_max(demand->impact_speed, speed);
        demand->bounces |= patch->restitution > 0 && speed > survey->rigid->scene->solver.bounce_threshold / 2;
    }
}

static void survey_island(Rigid *rigid, Island *island, float gravity) {
    const Islands *islands = &rigid->islands;
    Survey survey = {rigid,
                     island,
                     islands->bodies.items + island->first_body,
                     islands->links.items + island->first_link,
                     islands->survey.items + island->first_body,
                     {.body_count = island->body_count,
                      .link_count = island->link_count,
                      .lightest = INFINITY,
                      .thinnest = INFINITY,
                      .least_size = INFINITY},
                     0};
    island->driven = false;
    find_depths(&survey);
    survey_bodies(&survey);
    if (island->link_count) {
        survey_layers(&survey);
        survey_links(&survey, gravity);
        if (rigid->lasting.count > 0 || rigid->loaded.count > 0) survey_forces(&survey);
        bool contrast = effort_has_contrast(&survey.demand),
             touching = survey.demand.joint_count < island->link_count;
        if (contrast || (touching && (effort_bounces_whole(&survey.demand) ||
                                      effort_may_be_pierced(&survey.demand, 2 * sqrtf(survey.fastest)))))
            survey_speeds(&survey);
        island->ledger.crushable = contrast && touching && island->ledger.jointed;
    }
    island->effort = effort_choose(rigid->scene, &survey.demand, gravity);
    for (uint32_t i = 0; i < island->body_count; i++) {
        rigid->bodies[survey.bodies[i]].substeps = effort_substeps(island->effort);
        rigid->bodies[survey.bodies[i]].held_rate = survey.demand.held_rate;
        rigid->bodies[survey.bodies[i]].credit = 0;
        rigid->bodies[survey.bodies[i]].exact_time = survey.demand.exact_time;
    }
}

static uint32_t islands_per_task(const Rigid *rigid) {
    return (uint32_t)rigid->islands.list.count / (TASKS_PER_THREAD * rigid->worker_count) + 1;
}

static void survey_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    Rigid *rigid = context;
    TaskRange range = tasks_range(task, rigid->islands.list.count, islands_per_task(rigid));
    float gravity = vec3_length(rigid->gravity);
    const IndexArray *bodies = &rigid->islands.bodies;
    for (uint32_t i = range.begin, asked = 0; i < range.end; i++) {
        Island *island = &rigid->islands.list.items[i];
        uint32_t end = island->first_body + island->body_count;
        for (asked = count_max(asked, end); asked < end + BODIES_AHEAD && asked < bodies->count; asked++)
            prefetch_bytes(&rigid->bodies[bodies->items[asked]], sizeof(Body));
        survey_island(rigid, island, gravity);
    }
}

void survey_islands(Rigid *rigid) {
    tasks_run(rigid->islands.bodies.count < SHARED_BODIES ? NULL : rigid->tasks,
              tasks_needed(rigid->islands.list.count, islands_per_task(rigid)), survey_task, rigid);
}
