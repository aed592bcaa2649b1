// Loads eight patches into a contact batch before the substeps, and writes them back after.
#include "sim/rigid/state.h"
#include "sim/solver/contact_lanes.h"

// An overlap is the spring's while it is under this many times what the spring's force explains. The rest came
// from elsewhere, and would throw the bodies apart if the spring had it.
static const float SAG_ALLOWANCE = 2.5F;
// An excess under this share of the slop is not worth the pushing sweeps.
static const float SMALLEST_EXCESS = 0.1F;

WIDE_INLINE void spread(Wide4 row, Wide out[MANIFOLD_POINTS]) {
    out[0] = row.x;
    out[1] = row.y;
    out[2] = row.z;
    out[3] = row.w;
}

// Adds one body's part to how the six relative velocities answer the six impulses.
WIDE_INLINE void add_response(ContactBatch *batch, const WideMass *mass, Wide3 arm) {
    const WideMat3 *axes = &batch->axes;
    WideMat3 normal = {wide3_cross(arm, axes->z), axes->x, axes->y},
             friction = {wide3_cross(arm, axes->x), wide3_cross(arm, axes->y), axes->z};
    WideSymmetric *n = &batch->normal_response, *f = &batch->friction_response;
    WideMat3 *cross = &batch->cross_response;
    Wide3 spin = wide_symmetric_apply(mass->angular, normal.x), slide = wide3_mul(mass->linear, axes->z);
    n->xx += wide3_dot(spin, normal.x) + wide3_dot(slide, axes->z);
    n->xy += wide3_dot(spin, normal.y);
    n->xz += wide3_dot(spin, normal.z);
    cross->x = wide3_add(cross->x,
                         wide3_add(wide_mat3_apply_transposed(friction, spin),
                                   (Wide3){wide3_dot(slide, axes->x), wide3_dot(slide, axes->y), WIDE_ZERO}));
    spin = wide_symmetric_apply(mass->angular, normal.y);
    n->yy += wide3_dot(spin, normal.y);
    n->yz += wide3_dot(spin, normal.z);
    cross->y = wide3_add(cross->y, wide_mat3_apply_transposed(friction, spin));
    spin = wide_symmetric_apply(mass->angular, normal.z);
    n->zz += wide3_dot(spin, normal.z);
    cross->z = wide3_add(cross->z, wide_mat3_apply_transposed(friction, spin));
    spin = wide_symmetric_apply(mass->angular, friction.x);
    slide = wide3_mul(mass->linear, axes->x);
    f->xx += wide3_dot(spin, friction.x) + wide3_dot(slide, axes->x);
    f->xy += wide3_dot(spin, friction.y) + wide3_dot(slide, axes->y);
    f->xz += wide3_dot(spin, friction.z);
    spin = wide_symmetric_apply(mass->angular, friction.y);
    f->yy += wide3_dot(spin, friction.y) + wide3_dot(wide3_mul(mass->linear, axes->y), axes->y);
    f->yz += wide3_dot(spin, friction.z);
    f->zz += wide3_dot(wide_symmetric_apply(mass->angular, friction.z), friction.z);
}

static void prepare_frame(const Solver *solver, ContactBatch *batch, WideMask used) {
    Wide4 normal = wide_load_rows(batch->patches, PATCH_ROW(normal)),
          arm_a = wide_load_rows(batch->patches, PATCH_ROW(arm_a)),
          arm_b = wide_load_rows(batch->patches, PATCH_ROW(arm_b));
    Wide3 tangent = wide3_perpendicular(wide3_from4(normal));
    batch->axes = (WideMat3){tangent, wide3_cross(wide3_from4(normal), tangent), wide3_from4(normal)};
    batch->arm_a = wide3_from4(arm_a);
    batch->arm_b = wide3_from4(arm_b);
    batch->static_friction = normal.w;
    batch->dynamic_friction = arm_a.w;
    batch->restitution = wide_keep(used, arm_b.w);
    batch->bouncy = wide_any(wide_greater(batch->restitution, WIDE_ZERO));
    batch->mass_a = load_mass(solver, batch->a);
    batch->mass_b = load_mass(solver, batch->b);
    batch->normal_response = batch->friction_response = (WideSymmetric){0};
    batch->cross_response = (WideMat3){0};
    add_response(batch, &batch->mass_a, batch->arm_a);
    add_response(batch, &batch->mass_b, batch->arm_b);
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
}

// Rolling friction and the contact rules. Returns the compliance of a rule's spring at each of its points.
static Wide prepare_special(ContactBatch *batch, Wide time, WideMask used, Wide point_count) {
    Wide4 rolling = wide_load_rows(batch->patches, PATCH_ROW(rolling_torque)),
          limits = wide_load_rows(batch->patches, PATCH_ROW(spinning)),
          spring = wide_load_rows(batch->patches, PATCH_ROW(spring));
    batch->rolling_impulse = wide3_scale(wide3_from4(rolling), wide_keep(used, time));
    batch->rolling = rolling.w;
    batch->spinning = limits.x;
    batch->max_impulse = limits.y * time;
    batch->surface_x = limits.z;
    batch->surface_y = limits.w;
    Wide resistance = wide_fma(spring.x, time, spring.y);
    batch->sprung = wide_greater(resistance, WIDE_ZERO);
    batch->bias_rate = wide_select(batch->sprung, spring.x / resistance, batch->bias_rate);
    batch->restitution = wide_keep(~batch->sprung, batch->restitution);
    return point_count / (resistance * time);
}

// Returns the impulse that the points start with.
static Wide3 prepare_points(Solver *solver, ContactBatch *batch, int count, WideMask used) {
    Wide time = wide_splat(solver->substep_time), x[MANIFOLD_POINTS], y[MANIFOLD_POINTS],
         separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS];
    Softness softness = solver->contact_softness;
    Wide4 facts = wide_load_rows(batch->patches, PATCH_ROW(size));
    spread(wide_load_rows(batch->patches, PATCH_ROW(x)), x);
    spread(wide_load_rows(batch->patches, PATCH_ROW(y)), y);
    spread(wide_load_rows(batch->patches, PATCH_ROW(separation)), separation);
    spread(wide_load_rows(batch->patches, PATCH_ROW(force)), force);
    batch->bias_rate = wide_splat(softness.bias / solver->substep_time);
    batch->special = wide_any(wide_int_less((WideInt){0}, (WideInt)facts.w));
    batch->sprung = (WideMask){0};
    Wide spring_compliance =
        batch->special ? prepare_special(batch, time, used, wide_from_int((WideInt)facts.z)) : WIDE_ZERO;
    float sag_time = softness.bias > 0 ? SAG_ALLOWANCE * solver->substep_time / softness.bias : 0;
    Wide3 impulse = WIDE3_ZERO;
    WideMask overlapping = {0};
    for (int i = 0; i < count; i++) {
        ContactPoint *point = &batch->points[i];
        point->x = x[i];
        point->y = y[i];
        Wide3 response = wide_symmetric_apply(batch->normal_response, (Wide3){wide_splat(1), y[i], -x[i]});
        for (int k = 0; k < i; k++)
            point->coupling[k] = contact_at_point(&batch->points[k], response, WIDE_ZERO);
        Wide own = contact_at_point(point, response, WIDE_ZERO);
        WideMask real =
            used & wide_less(separation[i], wide_splat(PATCH_NO_POINT / 2)) & wide_greater(own, WIDE_ZERO);
        point->compliance = wide_select(batch->sprung, spring_compliance, softness.give * own);
        point->mass = wide_keep(real, 1.0F / (own + point->compliance));
        point->impulse = wide_keep(real, force[i] * time);
        Wide excess = wide_fnma(point->compliance * point->impulse, wide_splat(sag_time), -separation[i]);
        WideMask pushed = real & ~batch->sprung & wide_greater(excess, SMALLEST_EXCESS * facts.y);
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
void WIDE(contact_prepare)(Solver *solver, uint32_t index, Operation operation) {
    (void)operation;
    const Batch *header = &solver->batches.items[index];
    ContactBatch *batch = solver_batch_data(solver, index);
    WideMask used = wide_first_lanes((int32_t)header->count);
    find_bodies(solver, index, batch->a, batch->b);
    for (uint32_t lane = 0; lane < LANES; lane++)
        batch->patches[lane] = (float *)rigid_link_patch(
            solver->rigid, &solver->links.items[header->first_link + (lane < header->count ? lane : 0)]);
    prepare_frame(solver, batch, used);
    prepare_friction(batch, wide_splat(solver->substep_time), used);
    PatchMotion impulse = {prepare_points(solver, batch, contact_point_count(solver, index), used),
                           batch->friction};
    if (batch->special) {
        impulse.normal =
            wide3_add(impulse.normal, (Wide3){WIDE_ZERO, batch->rolling_impulse.x, batch->rolling_impulse.y});
        impulse.friction.z += batch->rolling_impulse.z;
    }
    if (batch->bouncy) raise_flag(&solver->bouncy);
    contact_apply(batch, load_velocities(batch->a), load_velocities(batch->b), impulse);
}

WIDE_INLINE void store_row(float *const patches[LANES], size_t row, const Wide values[MANIFOLD_POINTS]) {
    wide_store_rows(patches, row, (Wide4){values[0], values[1], values[2], values[3]});
}

void WIDE(contact_finish)(Solver *solver, uint32_t index, Operation operation) {
    (void)operation;
    const Batch *header = &solver->batches.items[index];
    const ContactBatch *batch = solver_batch_data(solver, index);
    Patch spare = {.size = 1};
    float *patches[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        patches[lane] = lane < header->count ? batch->patches[lane] : (float *)&spare;
    PatchMotion moved = contact_relative(batch, load_displacement(batch->a, load_velocities(batch->a)),
                                         load_displacement(batch->b, load_velocities(batch->b)));
    Wide rate = wide_splat(1 / solver->substep_time), squeeze = WIDE_ZERO;
    Wide separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS] = {0}, total[MANIFOLD_POINTS] = {0};
    for (int i = 0; i < MANIFOLD_POINTS; i++) separation[i] = wide_splat(PATCH_NO_POINT);
    for (int i = 0; i < contact_point_count(solver, index); i++) {
        const ContactPoint *point = &batch->points[i];
        separation[i] = contact_at_point(point, moved.normal, point->separation - batch->excess[i]);
        force[i] = point->impulse * rate;
        total[i] = batch->total_impulse[i];
        squeeze = wide_max(squeeze, point->compliance * force[i]);
    }
    float bias = solver->contact_softness.bias;
    Wide load = wide_keep(~batch->sprung,
                          squeeze * (bias > 0 ? 1 / bias : 0) / wide_load_rows(patches, PATCH_ROW(size)).x);
    load = sustain_load(load, wide_load_rows(patches, PATCH_ROW(friction)).w);
    Wide3 drift = wide3_add(batch->anchor, moved.friction);
    if (batch->special) {
        drift = wide3_sub_scaled(drift, (Wide3){batch->surface_x, batch->surface_y, WIDE_ZERO},
                                 wide_splat(solver->rigid->step_time));
        wide_store_rows(patches, PATCH_ROW(rolling_torque),
                        wide4_from3(wide3_scale(batch->rolling_impulse, rate), batch->rolling));
    }
    store_row(patches, PATCH_ROW(separation), separation);
    store_row(patches, PATCH_ROW(force), force);
    if (solver->rigid->wants_impulses) store_row(patches, PATCH_ROW(impulse), total);
    wide_store_rows(patches, PATCH_ROW(friction), wide4_from3(wide3_scale(batch->friction, rate), load));
    wide_store_rows(patches, PATCH_ROW(drift), wide4_from3(drift, batch->radius));
}
