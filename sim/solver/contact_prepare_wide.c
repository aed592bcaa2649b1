// Loads eight patches into a contact batch before the substeps.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// An overlap is the spring's while it is under this many times what the spring's force explains. The rest came
// from elsewhere, and would throw the bodies apart if the spring had it.
static const float SAG_ALLOWANCE = 2.5F;
// An excess under this share of the slop is not worth the pushing sweeps.
static const float SMALLEST_EXCESS = 0.5F;
// Nor, in a heavily loaded island, is one under this share of the size. Pushes cannot lift a heavy body off a
// light one, and would only rock the light one out from under it.
static const float SMALLEST_HEAVY_EXCESS = 0.08F;

WIDE_INLINE void spread(Wide4 row, Wide out[MANIFOLD_POINTS]) {
    out[0] = row.x;
    out[1] = row.y;
    out[2] = row.z;
    out[3] = row.w;
}

// How the six relative velocities answer the six impulses.
typedef struct Response {
    Wide along, across_x, across_y;    // an impulse along the normal: along it and the tangents
    Wide slide_xx, slide_xy, slide_yy; // along the tangents
    Wide3 normal, slide_x, slide_y;    // the spins that those three impulses give, in the world
    WideSymmetric turn;                // the inverse inertias, summed
} Response;

WIDE_INLINE Wide add_dot(Wide sum, Wide3 a, Wide3 b) {
    return wide_fma(a.z, b.z, wide_fma(a.y, b.y, wide_fma(a.x, b.x, sum)));
}

WIDE_INLINE void add_lever(Response *sum, const WideMat3 *axes, const WideSymmetric *inertia, Wide3 arm) {
    Wide3 x = wide3_cross(arm, axes->x), y = wide3_cross(arm, axes->y), z = wide3_cross(arm, axes->z);
    Wide3 spin = wide_symmetric_apply(*inertia, z);
    sum->along = add_dot(sum->along, spin, z);
    sum->across_x = add_dot(sum->across_x, spin, x);
    sum->across_y = add_dot(sum->across_y, spin, y);
    sum->normal = wide3_add(sum->normal, spin);
    spin = wide_symmetric_apply(*inertia, x);
    sum->slide_xx = add_dot(sum->slide_xx, spin, x);
    sum->slide_xy = add_dot(sum->slide_xy, spin, y);
    sum->slide_x = wide3_add(sum->slide_x, spin);
    spin = wide_symmetric_apply(*inertia, y);
    sum->slide_yy = add_dot(sum->slide_yy, spin, y);
    sum->slide_y = wide3_add(sum->slide_y, spin);
}

static void prepare_response(ContactBatch *batch) {
    const WideMat3 *axes = &batch->axes;
    const WideSymmetric *a = &batch->mass_a.angular, *b = &batch->mass_b.angular;
    Wide3 inverse = wide3_add(batch->mass_a.linear, batch->mass_b.linear);
    Wide3 x = wide3_mul(inverse, axes->x), z = wide3_mul(inverse, axes->z);
    Response sum = {wide3_dot(z, axes->z),
                    wide3_dot(z, axes->x),
                    wide3_dot(z, axes->y),
                    wide3_dot(x, axes->x),
                    wide3_dot(x, axes->y),
                    wide3_dot(wide3_mul(inverse, axes->y), axes->y),
                    WIDE3_ZERO,
                    WIDE3_ZERO,
                    WIDE3_ZERO,
                    {a->xx + b->xx, a->yy + b->yy, a->zz + b->zz, a->xy + b->xy, a->xz + b->xz, a->yz + b->yz}};
    add_lever(&sum, axes, a, batch->arm_a);
    if (!batch->reach.grounded) add_lever(&sum, axes, b, batch->arm_b);
    Wide3 normal = wide_mat3_apply_transposed(*axes, sum.normal),
          slide_x = wide_mat3_apply_transposed(*axes, sum.slide_x),
          slide_y = wide_mat3_apply_transposed(*axes, sum.slide_y);
    Wide3 tilt_x = wide_mat3_apply_transposed(*axes, wide_symmetric_apply(sum.turn, axes->x)),
          tilt_y = wide_symmetric_apply(sum.turn, axes->y);
    batch->normal_response =
        (WideSymmetric){sum.along, tilt_x.x, wide3_dot(tilt_y, axes->y), normal.x, normal.y, tilt_x.y};
    batch->friction_response =
        (WideSymmetric){sum.slide_xx, sum.slide_yy, wide3_dot(wide_symmetric_apply(sum.turn, axes->z), axes->z),
                        sum.slide_xy, slide_x.z,    slide_y.z};
    batch->cross_response = (WideMat3){{sum.across_x, sum.across_y, normal.z},
                                       {slide_x.x, slide_y.x, tilt_x.z},
                                       {slide_x.y, slide_y.y, wide3_dot(tilt_y, axes->z)}};
}

static void prepare_frame(const Solver *solver, ContactBatch *batch, WideMask used) {
    Wide4 normal = wide_load_rows(batch->patches, PATCH_ROW(normal));
    Wide3 tangent = wide3_perpendicular(wide3_from4(normal));
    batch->axes = (WideMat3){tangent, wide3_cross(wide3_from4(normal), tangent), wide3_from4(normal)};
    batch->static_friction = normal.w;
    Wide4 arm = wide_load_rows(batch->patches, PATCH_ROW(arm_a));
    batch->arm_a = wide3_from4(arm);
    batch->dynamic_friction = arm.w;
    arm = wide_load_rows(batch->patches, PATCH_ROW(arm_b));
    batch->arm_b = wide3_from4(arm);
    batch->restitution = wide_keep(used, arm.w);
    batch->bouncy = wide_any(wide_greater(batch->restitution, WIDE_ZERO));
    batch->mass_a = load_mass(solver, batch->a);
    batch->mass_b =
        batch->reach.grounded
            ? (WideMass){WIDE3_ZERO, {WIDE_ZERO, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO, WIDE_ZERO}}
            : load_mass(solver, batch->b);
}

// A tangent along which locks let nothing move has no mass; the small addition keeps the other one solvable.
static void prepare_friction(ContactBatch *batch, Wide time, WideMask used) {
    const WideSymmetric *response = &batch->friction_response;
    Wide4 drift = wide_load_rows(batch->patches, PATCH_ROW(drift));
    Wide floor = 1e-5F * (response->xx + response->yy), xx = response->xx + floor, yy = response->yy + floor;
    Wide scale = wide_inverse_or_zero(xx + yy), xy = response->xy * scale;
    Wide inverse = scale * wide_inverse_or_zero(wide_fnma(xy, xy, xx * scale * (yy * scale)));
    batch->stick_xx = yy * scale * inverse;
    batch->stick_yy = xx * scale * inverse;
    batch->stick_xy = -xy * inverse;
    batch->slip_mass = wide_inverse_or_zero(wide_max(xx, yy) + wide_abs(response->xy));
    batch->twist_x = response->xz;
    batch->twist_y = response->yz;
    batch->twist_mass = wide_inverse_or_zero(response->zz);
    batch->friction =
        wide3_scale(wide3_from4(wide_load_rows(batch->patches, PATCH_ROW(friction))), wide_keep(used, time));
    batch->anchor = wide3_from4(drift);
    batch->radius = drift.w;
    batch->friction.z = wide_keep(wide_greater(drift.w, WIDE_ZERO), batch->friction.z);
}

// Rolling friction and the contact rules. Returns the compliance of a rule's spring at each of its points.
static Wide prepare_special(ContactBatch *batch, Wide time, WideMask used, Wide point_count) {
    Wide4 rolling = wide_load_rows(batch->patches, PATCH_ROW(rolling_torque)),
          limits = wide_load_rows(batch->patches, PATCH_ROW(spinning)),
          spring = wide_load_rows(batch->patches, PATCH_ROW(spring));
    WideMask resists = used & wide_greater(rolling.w + limits.x, WIDE_ZERO);
    batch->rolling_impulse = wide3_keep(resists, wide3_scale(wide3_from4(rolling), time));
    batch->rolling = rolling.w;
    batch->spinning = limits.x;
    batch->max_impulse = limits.y * time;
    batch->surface = (Wide3){limits.z, limits.w, WIDE_ZERO};
    Wide resistance = wide_fma(spring.x, time, spring.y);
    batch->sprung = wide_greater(resistance, WIDE_ZERO);
    batch->bias_rate = wide_select(batch->sprung, spring.x / resistance, batch->bias_rate);
    batch->restitution = wide_keep(~batch->sprung, batch->restitution);
    return point_count / (resistance * time);
}

// Returns the impulse that the points start with.
WIDE_INLINE Wide3 prepare_points(Solver *solver, ContactBatch *batch, int count, WideMask used) {
    Wide time = wide_splat(solver->substep_time), x[MANIFOLD_POINTS], y[MANIFOLD_POINTS],
         separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS];
    Softness softness = solver->contact_softness;
    Wide4 facts = wide_load_rows(batch->patches, PATCH_ROW(size));
    spread(wide_load_rows(batch->patches, PATCH_ROW(x)), x);
    spread(wide_load_rows(batch->patches, PATCH_ROW(y)), y);
    spread(wide_load_rows(batch->patches, PATCH_ROW(separation)), separation);
    spread(wide_load_rows(batch->patches, PATCH_ROW(force)), force);
    batch->bias_rate = wide_splat(softness.bias / solver->substep_time);
    batch->special |= wide_any(wide_int_less((WideInt){0}, (WideInt)facts.w));
    batch->sprung = (WideMask){0};
    Wide spring_compliance =
        batch->special ? prepare_special(batch, time, used, wide_from_int((WideInt)facts.z)) : WIDE_ZERO;
    float sag_time = softness.bias > 0 ? SAG_ALLOWANCE * solver->substep_time / softness.bias : 0;
    Wide3 impulse = WIDE3_ZERO;
    WideMask overlapping = {0};
    Wide smallest = SMALLEST_EXCESS * facts.y;
    if (solver_is_heavy(solver)) smallest = SMALLEST_HEAVY_EXCESS * facts.x;
    batch->extent = batch->radius + wide_abs(x[0]) + wide_abs(y[0]);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        ContactPoint *point = &batch->points[i];
        point->x = x[i];
        point->y = y[i];
        Wide3 response = wide_symmetric_apply(batch->normal_response, (Wide3){wide_splat(1), y[i], -x[i]});
#pragma GCC unroll 4
        for (int k = 0; k < i; k++)
            point->coupling[k] = contact_at_point(&batch->points[k], response, WIDE_ZERO);
        Wide own = contact_at_point(point, response, WIDE_ZERO);
        WideMask real =
            used & wide_less(separation[i], wide_splat(PATCH_NO_POINT / 2)) & wide_greater(own, WIDE_ZERO);
        point->compliance = wide_select(batch->sprung, spring_compliance, softness.give * own);
        point->mass = wide_keep(real, 1.0F / (own + point->compliance));
        point->impulse = wide_keep(real, force[i] * time);
        Wide excess = wide_fnma(point->compliance * point->impulse, wide_splat(sag_time), -separation[i]);
        WideMask pushed = real & ~batch->sprung & wide_greater(excess, smallest);
        if (batch->special) pushed &= wide_equal(batch->max_impulse, wide_splat(INFINITY));
        batch->excess[i] = wide_keep(pushed, excess);
        batch->push_impulse[i] = batch->total_impulse[i] = WIDE_ZERO;
        point->separation = separation[i] + batch->excess[i];
        overlapping |= pushed;
        impulse = contact_add_impulse(impulse, point, point->impulse);
    }
    if (wide_any(overlapping)) raise_flag(&solver->overlapping);
    return impulse;
}

// A spare lane repeats the first patch between two idle bodies, so it holds finite numbers and does nothing.
static void find_patches(const Solver *solver, uint32_t index, ContactBatch *batch) {
    const Batch *header = &solver->batches.items[index];
    const Link *links = &solver->links.items[header->first_link];
    batch->count = header->kind == LINK_MANY_POINTS ? MANIFOLD_POINTS : (int)header->kind + 1;
    batch->reach.grounded = links[header->count - 1].b == NO_INDEX;
    find_bodies(solver, index, batch->a, batch->b);
    for (uint32_t lane = 0; lane < header->count; lane++) {
        batch->patches[lane] = (float *)rigid_link_patch(solver->rigid, &links[lane]);
        prefetch_bytes(batch->patches[lane], offsetof(Patch, rolling_torque));
    }
    for (uint32_t lane = header->count; lane < LANES; lane++) batch->patches[lane] = batch->patches[0];
}

// A patch keeps its place through a step, and so would see a turning kinematic body's surface go straight. This
// gives the surface the swerve that whatever rides on it meets.
static void prepare_swerve(const Solver *solver, uint32_t index, ContactBatch *batch) {
    const Batch *header = &solver->batches.items[index];
    batch->swerve = WIDE3_ZERO;
    batch->special = false;
    for (uint32_t lane = 0; solver->has_kinematic && lane < header->count; lane++) {
        const Link *link = &solver->links.items[header->first_link + lane];
        uint32_t carrier = link->a > link->b ? link->a : link->b;
        if (carrier == NO_INDEX || carrier < solver->dynamic_count) continue;
        const Body *bodies = solver->rigid->bodies;
        Vec3 spin = bodies[solver->sources.items[carrier]].angular_velocity;
        Vec3 swerve = vec3_cross(spin, vec3_sub(bodies[solver->sources.items[link->b]].velocity,
                                                bodies[solver->sources.items[link->a]].velocity));
        batch->swerve.x[lane] = vec3_dot(swerve, wide3_lane(batch->axes.x, (int)lane));
        batch->swerve.y[lane] = vec3_dot(swerve, wide3_lane(batch->axes.y, (int)lane));
        batch->special |= !vec3_is_zero(spin);
    }
}

static void start_warm(Solver *solver, ContactBatch *batch, WideMask used) {
    PatchMotion impulse = {batch->count == 1   ? prepare_points(solver, batch, 1, used)
                           : batch->count == 2 ? prepare_points(solver, batch, 2, used)
                                               : prepare_points(solver, batch, MANIFOLD_POINTS, used),
                           batch->friction};
    batch->reach.lone = batch->count == 1 && !batch->special;
    if (batch->special) {
        impulse.normal =
            wide3_add(impulse.normal, (Wide3){WIDE_ZERO, batch->rolling_impulse.x, batch->rolling_impulse.y});
        impulse.friction.z += batch->rolling_impulse.z;
    }
    if (batch->bouncy) raise_flag(&solver->bouncy);
    for (int i = 0; batch->bouncy && i < batch->count; i++) batch->impact.given[i] = WIDE_ZERO;
    contact_apply(batch, load_velocities(batch->a), load_velocities(batch->b), impulse);
}

WIDE_INLINE WideMask used_lanes(const Solver *solver, uint32_t index) {
    return wide_first_lanes((int32_t)solver->batches.items[index].count);
}

void WIDE(contact_prepare)(Solver *solver, TaskRange run, Operation operation) {
    (void)operation;
    for (uint32_t i = run.begin; i < run.end; i++) find_patches(solver, i, solver_batch_data(solver, i));
    for (uint32_t i = run.begin; i < run.end; i++)
        prepare_frame(solver, solver_batch_data(solver, i), used_lanes(solver, i));
    for (uint32_t i = run.begin; i < run.end; i++) {
        solver_prefetch_items(solver, i + (run.end - run.begin));
        prepare_response(solver_batch_data(solver, i));
    }
    for (uint32_t i = run.begin; i < run.end; i++)
        prepare_friction(solver_batch_data(solver, i), wide_splat(solver->substep_time), used_lanes(solver, i));
    for (uint32_t i = run.begin; i < run.end; i++) {
        prepare_swerve(solver, i, solver_batch_data(solver, i));
        start_warm(solver, solver_batch_data(solver, i), used_lanes(solver, i));
    }
}
