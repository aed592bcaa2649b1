// An island whose centre of mass is at a height H over a base of half width b tips with an energy of about
// m g b^2 / 2 H. For a cube that is a fair part of its weight times its size, and for a bottle or a tower it is
// H / b times less. Its contacts may store and damp only a share of that, as far as its load is off centre. For
// supports with a covariance C in the level plane, and a centre of mass at e from their mean, the factor is H
// |C^-1 e|.
#include "sim/rigid/tipping.h"

#include "sim/rigid/state.h"

// Sums over the points at which it is supported, from its centre of mass. Z is up.
typedef struct Base {
    float count, xx, xy, yy;
    Vec3 sum;
} Base;

static DVec3 center_of_mass(const Rigid *rigid, const Island *island) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    DVec3 first = rigid->bodies[members[0]].center;
    Vec3 sum = {0};
    for (const uint32_t *member = members + 1; member < members + island->body_count; member++) {
        const Body *body = &rigid->bodies[*member];
        sum = vec3_add_scaled(sum, dvec3_difference(body->center, first), body->mass / island->mass);
    }
    return dvec3_offset(first, sum);
}

// `origin` is the patch's. Its points count within a share of its size.
static void add_support(Base *base, const Patch *patch, Vec3 origin, const Mat3 *axes, float touching) {
    Mat3 own = patch_axes(patch->normal);
    Vec3 x = mat3_apply_transposed(*axes, own.x), y = mat3_apply_transposed(*axes, own.y);
    origin = mat3_apply_transposed(*axes, origin);
    for (uint32_t i = 0; i < patch->count; i++) {
        if (patch->separation[i] > touching * patch->size) continue;
        Vec3 point = vec3_add_scaled(vec3_add_scaled(origin, x, patch->x[i]), y, patch->y[i]);
        base->count++;
        base->sum = vec3_add(base->sum, point);
        base->xx += point.x * point.x;
        base->xy += point.x * point.y;
        base->yy += point.y * point.y;
    }
}

static Base find_base(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    const Constraint *first = rigid->islands.constraints.items + island->first_constraint;
    Vec3 up = vec3_normalize_or(vec3_negate(rigid->gravity), (Vec3){0}), across = vec3_perpendicular(up);
    Mat3 axes = {across, vec3_cross(up, across), up};
    DVec3 center = center_of_mass(rigid, island);
    Base base = {0};
    for (const Constraint *contact = first + plan->joint_count; contact < first + island->constraint_count;
         contact++) {
        if (count_max(contact->a, contact->b) < PLACE_MOVING) continue;
        const Patch *patch = contact->patch;
        bool under = contact->b < contact->a;
        if (vec3_dot(patch->normal, up) * (under ? 1.0F : -1.0F) < TUNE_SUPPORT_COSINE) continue;
        Vec3 body = dvec3_difference(rigid->bodies[members[under ? contact->b : contact->a]].center, center);
        add_support(&base, patch, vec3_add(body, under ? patch->arm_b : patch->arm_a), &axes,
                    TUNE_LAST_BOUNCE * rigid->scene->solver.tolerance);
    }
    return base;
}

// The factor for each metre of height. A centre beyond the base counts as one at its edge.
static float lean_of(const Base *base, float width) {
    Vec3 mean = vec3_scale(base->sum, 1 / base->count), off = vec3_negate(mean);
    float xx = base->xx / base->count - mean.x * mean.x, xy = base->xy / base->count - mean.x * mean.y,
          yy = base->yy / base->count - mean.y * mean.y, half_difference = (xx - yy) / 2;
    float narrowest = (xx + yy) / 2 - sqrtf(half_difference * half_difference + xy * xy),
          widening = float_max(width * width / 4 - narrowest, 0);
    xx += widening;
    yy += widening;
    Vec3 lean = vec3_scale((Vec3){yy * off.x - xy * off.y, xx * off.y - xy * off.x, 0},
                           1 / float_max(xx * yy - xy * xy, (xx + yy) * width * width / 8));
    // As far as it stands on an edge, it is going to land with its centre half its width from that.
    float narrowness = 4 * widening / (width * width);
    return float_max(vec3_length(lean) / sqrtf(float_max(vec3_dot(lean, off), 1)),
                     narrowness * narrowness * 2 / width);
}

float tipping_leverage(const Rigid *rigid, const Island *island, const IslandPlan *plan) {
    // What can fold does not tip as one.
    if (!plan->supported || plan->mounted || plan->articulated || vec3_is_zero(rigid->gravity)) return 1;
    Base base = find_base(rigid, island, plan);
    if (base.count == 0) return 1;
    float lean = lean_of(&base, plan->thickness);
    return 1 + TUNE_TIPPING * float_max(-base.sum.z / base.count * lean - 1, 0);
}
