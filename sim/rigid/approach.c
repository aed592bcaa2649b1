#include "sim/rigid/approach.h"

#include "sim/rigid/state.h"

// A stride ends at this share of the time to a bounce, as the solver would else make it a substep early.
static const float BEFORE_BOUNCE = 0.95F;
// A quarter of a degree: a flat face gives the same normal in each test.
static const float SAME_NORMAL_COSINE = 0.99999F;

// Whether a round shape is coming up to an edge or to another round one, as a normal that is not the last
// test's shows.
static bool normal_turns(const Rigid *rigid, const ContactScratch *scratch, const ContactTest *test,
                         size_t first) {
    const LivePair *live = test->live;
    const PatchOrder *order = &scratch->orders.items[first];
    if (float_max(order->site.rounding_a, order->site.rounding_b) <= 0) return false;
    const Patch *old = live_pair_patches(&rigid->pairs, live);
    for (; order < ARRAY_END(scratch->orders); order++) {
        bool known = false;
        for (uint32_t i = 0; i < live->patch_count; i++)
            known |=
                vec3_dot(old[i].normal, scratch->manifolds.items[order->manifold].normal) > SAME_NORMAL_COSINE;
        if (!known) return true;
    }
    return false;
}

void approach_add(Approach *sum, Approach own) {
    sum->round |= own.round;
    sum->bounces |= own.bounces;
    if (own.time == INFINITY) return;
    bool first = sum->time == INFINITY;
    own.least = float_max(own.least, own.time);
    sum->leeway = first ? own.leeway : float_min(sum->leeway, own.leeway);
    sum->least = first ? own.least : float_min(float_max(sum->least, sum->time), own.least);
    sum->time = float_min(sum->time, own.time);
}

// Seconds for each joule of an island, if this pair alone would get `least` at that speed.
static float leeway_of(const ContactTest *test, float least, float speed) {
    return least * 2 * (vec3_largest(test->a->inverse_mass) + vec3_largest(test->b->inverse_mass)) /
           (speed * speed);
}

Approach approach_at_most(const ContactTest *test, float stride, float speed) {
    return (Approach){.leeway = leeway_of(test, stride, speed), .least = stride};
}

// A body that goes over a dome or an edge is borne by the plane of its last test, and so leaves too late. So
// the normal may turn by one tolerance in a stride.
static Approach foresee_bend(const Rigid *rigid, const ContactScratch *scratch, const ContactTest *test,
                             size_t first, bool turns) {
    const PatchOrder *order = &scratch->orders.items[first];
    const Manifold *manifold = &scratch->manifolds.items[order->manifold];
    float tolerance = rigid->scene->solver.tolerance, a = order->site.rounding_a, b = order->site.rounding_b;
    bool curved = float_min(a, b) > 0 || (float_min(a, b) == 0 && turns && test->live->patch_count > 0);
    if (!curved || scratch->orders.count > first + 1 ||
        manifold_separation(manifold) > tolerance * test->site.size)
        return (Approach){.time = INFINITY};
    Vec3 point = manifold->points[0].position,
         passing = vec3_sub(body_velocity_at(test->b, vec3_add_scaled(vec3_add(test->site.origin_from_b, point),
                                                                      manifold->normal, b)),
                            body_velocity_at(test->a, vec3_add_scaled(vec3_add(test->site.origin_from_a, point),
                                                                      manifold->normal, -a)));
    float speed = vec3_length(passing), least = tolerance * (a + b) / speed;
    return least < rigid->clock.horizon ? approach_at_most(test, least, speed) : (Approach){.time = INFINITY};
}

// A normal from a test long before an impact sends the bodies the wrong way. How much that matters goes by the
// impact's share of its island's energy. One that only stops them needs no test once they are near, unless its
// normal turns.
Approach approach_foresee(const Rigid *rigid, const ContactScratch *scratch, const ContactTest *test,
                          size_t first) {
    const SolverSettings *settings = &rigid->scene->solver;
    Approach approach = {.time = INFINITY};
    for (size_t i = first; rigid->has_bounces && i < scratch->orders.count; i++)
        approach.bounces |= scratch->orders.items[i].grip.restitution > 0;
    float horizon = rigid->clock.horizon, travel = test->speed * horizon, fastest = 0;
    // Most pairs are too slow for either share, and need not look at their old patches.
    if (travel <= float_min(settings->tolerance, scratch->impact_travel) * test->site.size) return approach;
    bool turns = normal_turns(rigid, scratch, test, first);
    float share = approach.bounces || turns ? settings->tolerance : scratch->impact_travel;
    Approach bend = foresee_bend(rigid, scratch, test, first, turns);
    bend.bounces = approach.bounces;
    if (travel <= share * test->site.size) return bend;
    const Body *a = test->a, *b = test->b;
    float touching = TUNE_LAST_BOUNCE * settings->tolerance * test->site.size;
    approach.least = share * test->site.size / test->speed;
    for (const PatchOrder *order = scratch->orders.items + first;
         order < scratch->orders.items + scratch->orders.count; order++) {
        const Manifold *manifold = &scratch->manifolds.items[order->manifold];
        for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count;
             point++) {
            Vec3 parting = vec3_sub(body_velocity_at(b, vec3_add(test->site.origin_from_b, point->position)),
                                    body_velocity_at(a, vec3_add(test->site.origin_from_a, point->position)));
            float speed = -vec3_dot(parting, manifold->normal), gap = float_max(point->separation, 0);
            if (approach.bounces) gap = BEFORE_BOUNCE * float_max(gap - touching, 0);
            if (speed * horizon <= gap || (!approach.bounces && gap < speed * approach.least)) continue;
            approach.time = float_min(approach.time, gap / speed);
            fastest = float_max(fastest, approach.bounces ? vec3_length(parting) : speed);
        }
    }
    if (fastest > 0)
        approach.leeway = leeway_of(test, settings->tolerance * test->site.size / test->speed, fastest);
    approach_add(&approach, bend);
    return approach;
}
