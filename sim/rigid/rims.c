// With an axis u at an angle a to the normal, a rim touches at the end of the spoke d that points most along
// that. A spin w tips it at w . (u x d), and carries the spoke round the normal at w . d / sin a.
#include "sim/rigid/rims.h"

#include "sim/rigid/approach.h"
#include "sim/rigid/state.h"

// Within this sine of square to the normal a cylinder lies on its side, and within it of parallel on its end.
static const float LEVEL_SINE = 0.03F;
// A point that is within this share of the radius of the spoke's end stands for it.
static const float NEAR_SHARE = 0.25F;

// One side of a manifold. Points are from the manifold's origin.
typedef struct Cylinder {
    const Geometry *geometry;
    Vec3 center, axis, spin; // the axis points to the end that is nearer to the other side
    Vec3 toward;             // that side
    bool is_first;
} Cylinder;

static Vec3 point_on(const Cylinder *cylinder, const ManifoldPoint *point) {
    return vec3_add_scaled(point->position, cylinder->toward, cylinder->is_first ? 0 : -point->separation);
}

// Leaves the manifold with the spoke's end, and the lowest point of the far rim if it has one. The corners that
// stand for a level end would trip it.
static bool keep_spoke(const Cylinder *cylinder, Vec3 end, float slop, Manifold *manifold) {
    const ManifoldPoint *deepest = manifold->points, *far = NULL;
    for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++) {
        if (point->separation < deepest->separation) deepest = point;
        float short_of = vec3_dot(vec3_sub(end, point_on(cylinder, point)), cylinder->axis);
        if (short_of > NEAR_SHARE * cylinder->geometry->half_length &&
            (!far || point->separation < far->separation))
            far = point;
    }
    Vec3 shift = vec3_sub(end, point_on(cylinder, deepest));
    float lower = vec3_dot(shift, cylinder->toward), separation = deepest->separation - lower;
    if (vec3_length(shift) > NEAR_SHARE * cylinder->geometry->radius || lower > slop || far == deepest)
        return false;
    ManifoldPoint own = {vec3_add_scaled(end, cylinder->toward, cylinder->is_first ? 0 : separation),
                         separation};
    manifold->points[1] = far ? *far : own;
    manifold->points[0] = own;
    manifold->count = far ? 2 : 1;
    return true;
}

// A point where an edge is coming under its side goes across to under the axis, or the roll would seem to press
// it down.
static void align_with_axis(const Cylinder *cylinder, Manifold *manifold) {
    Vec3 across = vec3_normalize_or(vec3_cross(cylinder->axis, cylinder->toward), (Vec3){0});
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->position = vec3_add_scaled(point->position, across,
                                          vec3_dot(vec3_sub(cylinder->center, point->position), across));
}

// Returns its rounding, and adds what that asks of the stride.
static float follow_rim(const Rigid *rigid, const ContactTest *test, const Cylinder *cylinder, PatchSite *site,
                        Manifold *manifold, Approach *approach) {
    const SolverSettings *settings = &rigid->scene->solver;
    float radius = cylinder->geometry->radius, cosine = vec3_dot(cylinder->axis, cylinder->toward);
    if (cosine < LEVEL_SINE) {
        // Of two round shapes, the smaller keeps its points.
        if (cylinder->is_first || site->rounding_a == 0) align_with_axis(cylinder, manifold);
        return radius;
    }
    Vec3 spoke = vec3_add_scaled(cylinder->toward, cylinder->axis, -cosine);
    float sine = vec3_length(spoke), spin = vec3_length(cylinder->spin), time = rigid->clock.horizon;
    if (sine < LEVEL_SINE || site->rounding_a < 0 || spin == 0) return 0;
    spoke = vec3_scale(spoke, 1 / sine);
    // It may not come level in the longest stride that a body which touches can take.
    float turn = fabsf(vec3_dot(cylinder->spin, vec3_cross(cylinder->axis, spoke))) *
                 float_min(time, TUNE_STEP_TURN / spin),
          fall = float_min(test->acceleration * time * time / radius, TUNE_STEP_FALL);
    if (sine < 2 * turn + fall) return 0;
    Vec3 hub = vec3_add_scaled(cylinder->center, cylinder->axis, cylinder->geometry->half_length);
    if (!keep_spoke(cylinder, vec3_add_scaled(hub, spoke, radius), site->slop, manifold)) return 0;
    float circling = fabsf(vec3_dot(cylinder->spin, spoke)) / sine,
          most = TUNE_SUBSTEP_TURN * tune_safe_coarseness(settings);
    if (manifold_separation(manifold) < settings->tolerance * site->size && circling * time > most)
        approach_add(approach, approach_at_most(test, most / circling, radius * spin));
    spoke = mat3_apply_transposed(patch_axes(manifold->normal), spoke);
    site->spoke_x = spoke.x;
    site->spoke_y = spoke.y;
    return -radius;
}

Approach rims_round_orders(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test, size_t first) {
    Approach approach = {.time = INFINITY};
    for (int side = 0; side < 2; side++) {
        const Part *part = &rigid->parts[live_pair_part(test->live, side)];
        if (!part->is_cylinder) continue;
        const Body *body = side ? test->b : test->a;
        WorldPose pose = part_pose(part, body_pose(body));
        Vec3 axis = quat_rotate(pose.orientation, (Vec3){0, 1, 0}),
             center = vec3_sub(dvec3_difference(pose.position, test->a->center), test->site.origin_from_a);
        for (PatchOrder *order = scratch->orders.items + first; order < ARRAY_END(scratch->orders); order++) {
            Manifold *manifold = &scratch->manifolds.items[order->manifold];
            Vec3 toward = side ? vec3_negate(manifold->normal) : manifold->normal;
            Cylinder cylinder = {
                part->geometry,         center, vec3_dot(axis, toward) < 0 ? vec3_negate(axis) : axis,
                body->angular_velocity, toward, side == 0};
            float rounding = follow_rim(rigid, test, &cylinder, &order->site, manifold, &approach);
            *(side ? &order->site.rounding_b : &order->site.rounding_a) = rounding;
        }
    }
    return approach;
}
