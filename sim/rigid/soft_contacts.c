// Shares go by area A times depth d, so that the force k sum(A d^2) / sum(A d) is k d for level patches, acts
// at their middle, and does not jump as one comes or goes.
#include "sim/rigid/soft_contacts.h"

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// A quarter of it, from the covariance of its points, each as wide as the slop. A point or a line stands for a
// square of its size.
static float area_of(const Patch *patch) {
    if (patch->count < 3) return patch->size * patch->size / 4;
    float share = 1 / (float)patch->count, x = 0, y = 0, xx = 1, xy = 0, yy = 1;
    for (uint32_t i = 0; i < patch->count; i++) {
        x += share * patch->x[i];
        y += share * patch->y[i];
    }
    for (uint32_t i = 0; i < patch->count; i++) {
        float dx = (patch->x[i] - x) / patch->slop, dy = (patch->y[i] - y) / patch->slop;
        xx += share * dx * dx;
        xy += share * dx * dy;
        yy += share * dy * dy;
    }
    return patch->slop * patch->slop * sqrtf(float_max(xx * yy - xy * xy, xx + yy - 1));
}

static float weight_of(const Patch *patch) {
    float gap = patch_least_gap(patch);
    return area_of(patch) * (gap < 0 ? patch->slop - gap : patch->slop * patch->slop / (patch->slop + gap));
}

// Each key is the other body, and then the place of a constraint.
static void share_out(const Constraint *constraints, KeyArray *keys) {
    sort_distinct_keys(keys);
    for (size_t first = 0, end = 0; first < keys->count; first = end) {
        float sum = 0;
        for (; end < keys->count && (keys->items[end] ^ keys->items[first]) >> 32 == 0; end++)
            sum += weight_of(constraints[(uint32_t)keys->items[end]].patch);
        for (size_t i = first; i < end; i++) {
            Patch *patch = constraints[(uint32_t)keys->items[i]].patch;
            patch->share = weight_of(patch) / sum;
        }
    }
    keys->count = 0;
}

// Contacts come in the order of their lower bodies.
bool soft_contacts_share(const Rigid *rigid, const Island *island, const IslandPlan *plan, KeyArray *keys) {
    const Islands *islands = &rigid->islands;
    uint32_t lower = NO_INDEX;
    keys->count = 0;
    for (uint32_t i = island->first_constraint + plan->joint_count;
         i < island->first_constraint + island->constraint_count; i++) {
        if (!patch_is_soft(islands->constraints.items[i].patch)) continue;
        const LivePair *live = &rigid->pairs.live.items[islands->lives.items[i]];
        if (count_min(live->body_a, live->body_b) != lower) share_out(islands->constraints.items, keys);
        lower = count_min(live->body_a, live->body_b);
        if (!ARRAY_PUSH(*keys, (uint64_t)count_max(live->body_a, live->body_b) << 32 | i)) return false;
    }
    share_out(islands->constraints.items, keys);
    return true;
}
