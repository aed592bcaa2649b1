// Loads eight patches into a contact batch before the substeps.
#include "sim/solver/contact_rim.h"
#include "sim/solver/contact_watch.h"

// In tolerances: the overlap and the excess from which a contact that bears a load is pushed.
static const float PUSHED_OVERLAP = 0.9F, PUSHED_EXCESS = 0.25F;
// An excess under this share of the slop is not worth the pushing sweeps. Nor is one under the tolerance
// where there is a load: sweeps would rock what bears it sooner than lift it, and the spring takes that back.
static const float SMALLEST_EXCESS = 0.5F;
// A spring gives up to this many times its elastic force, and is strained at this share of that.
static const float SPRING_RESERVE = 3, STRAINED_SHARE = 0.8F;
// Or up to this many times the weight of its island, so that it can lift whatever lies on it.
static const float LIFTED_WEIGHTS = 1.5F;
// A slip that is slower than this many tolerances, times the root of the size in metres, still meets static
// friction, so that a stack may shiver and hold.
static const float SLIDING_SPEED = 2.8F;
// Or the first share of that, once it has slipped on by the second share of the tolerance.
static const float LOOSE_SPEED = 0.01F, LOOSE_SLIP = 0.25F;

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

// Rolling friction and the contact rules. Returns the compliance of a rule's spring at each of its points: its
// impulse is -h (k C + (k s h + c) C'), for the implicit share s.
static Wide prepare_special(const Solver *solver, ContactBatch *batch, WideMask used, Wide point_count) {
    Wide time = wide_splat(solver->substep_time);
    Wide4 rolling = wide_load_rows(batch->patches, PATCH_ROW(rolling_torque)),
          limits = wide_load_rows(batch->patches, PATCH_ROW(spinning)),
          spring = wide_load_rows(batch->patches, PATCH_ROW(spring));
    Wide share = wide_load_rows(batch->patches, PATCH_ROW(share)).x;
    spring = wide4_scale(spring, share);
    WideMask resists = used & wide_greater(rolling.w + limits.x, WIDE_ZERO);
    batch->rolling_impulse = wide3_keep(resists, wide3_scale(wide3_from4(rolling), 0.5F * time));
    batch->rolling = rolling.w;
    batch->spinning = limits.x;
    batch->max_impulse = limits.y * share * time;
    batch->surface = (Wide3){limits.z, limits.w, WIDE_ZERO};
    Wide resistance =
        wide_fma(spring.x * implicit_share(solver, spring.x, batch->normal_response.xx), time, spring.y);
    batch->sprung = wide_greater(resistance, WIDE_ZERO);
    batch->spring_rate = rate_for_spring(solver, spring.x, spring.y, batch->normal_response.xx);
    batch->bias_rate = wide_select(batch->sprung, spring.x / resistance, batch->bias_rate);
    batch->restitution = wide_keep(~contact_is_soft(batch), batch->restitution);
    return point_count / (resistance * time);
}

// Too slow to lift a body by more than the lowest bounce. A contact that bears n bodies has 1 / n of that, as
// the speeds in a stack add up.
WIDE_INLINE Wide return_speed(const Solver *solver, const ContactBatch *batch, Wide pressing) {
    Wide gravity = wide_abs(wide3_dot(wide3_splat(solver->problem->gravity), batch->axes.z)),
         room = solver->problem->settings->tolerance * batch->size;
    return wide_max(TUNE_RETURN_SPEED * room, wide_sqrt(TUNE_RETURN_HOP * 2 * gravity * room) * gravity *
                                                  wide_inverse_or_zero(wide_max(pressing, gravity)));
}

// Of the island of each lane.
static Wide whole_weights(const Solver *solver, const BatchLanes *lanes) {
    Wide masses = WIDE_ZERO;
    for (int lane = 0; lane < LANES; lane++) {
        const Island *island = solver->members.items[lanes->islands[lane]].island;
        masses[lane] = island ? island->mass : 0;
    }
    return masses * vec3_length(solver->problem->gravity);
}

// A spring that stiffens with the substeps would press ever harder on an overlap that friction has locked in,
// and that would pass for a load. So it gives no more than a multiple of the force that it has earned by
// sinking, and the rest of its overlap is hidden from it. Where it has long had to give all that, a deep
// overlap is pushed. Returns those lanes.
WIDE_INLINE WideMask hide_overlaps(const Solver *solver, ContactBatch *batch, const BatchLanes *lanes,
                                   int count, WideMask springs, Wide force, Wide4 state) {
    Wide spring_force = WIDE_ZERO, room = solver->problem->settings->tolerance * batch->size;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        spring_force += contact_spring_force(solver, &batch->points[i], batch->points[i].separation);
    // A new contact has all its overlap, or a body would sink further on each tile that it slides over.
    batch->elastic_force = wide_select(wide_greater(force, WIDE_ZERO), state.x, spring_force);
    Wide most = SPRING_RESERVE * batch->elastic_force;
    if (wide_any(wide_greater(spring_force, most)))
        most = wide_max(most, LIFTED_WEIGHTS * whole_weights(solver, lanes));
    Wide share = wide_keep(springs & wide_greater(spring_force, most), 1.0F - most / spring_force);
    batch->strained = wide_keep(wide_greater(force, STRAINED_SHARE * most) & wide_greater(share, WIDE_ZERO),
                                state.y + (float)solver->effort.substeps);
    WideMask strained = wide_greater(batch->strained, wide_splat(TUNE_LOAD_SUBSTEPS)), any = {0};
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide hidden = wide_max(-point->separation, WIDE_ZERO) * share;
        WideMask pushed = strained & wide_greater(hidden, PUSHED_EXCESS * room);
        point->separation += hidden;
        batch->hidden[i] = batch->excess[i] + hidden;
        batch->excess[i] += wide_keep(pushed, hidden);
        any |= pushed;
    }
    return any;
}

// The direct solver bears a load with no overlap. Springs that take over from it would let the load drop and
// bounce, so they start out compressed by the steady part of its forces. They keep that preload while they bear
// anything like it.
static void preload_springs(const Solver *solver, ContactBatch *batch, const Wide force[MANIFOLD_POINTS],
                            Wide steady, Wide deepest) {
    Wide share = wide_select(wide_greater(steady, WIDE_ZERO), steady, wide_splat(1));
    WideMask fresh = wide_equal(batch->preloading, wide_splat(WAS_RIGID)),
             preloaded = wide_greater(batch->preloading, WIDE_ZERO);
    spread(wide_load_rows(batch->patches, PATCH_ROW(preload)), batch->preload);
    for (int i = 0; i < batch->count; i++) {
        ContactPoint *point = &batch->points[i];
        Wide stiffness = contact_spring_force(solver, point, wide_splat(-1)),
             preload = wide_select(fresh, wide_fma(stiffness, point->separation, share * force[i]),
                                   batch->preload[i]);
        batch->preload[i] =
            wide_keep(preloaded, wide_clamp(preload, WIDE_ZERO,
                                            wide_min(stiffness * deepest, TUNE_SAG_ALLOWANCE * force[i])));
        Wide compression = batch->preload[i] * wide_inverse_or_zero(stiffness);
        point->separation -= compression;
        batch->hidden[i] -= compression;
    }
    batch->preloading = wide_keep(preloaded, wide_splat(PRELOADED));
}

WIDE_INLINE void prepare_points(Solver *solver, ContactBatch *batch, int count, WideMask used,
                                const BatchLanes *lanes) {
    WideMask swept = lanes->swept;
    Wide x[MANIFOLD_POINTS], y[MANIFOLD_POINTS], separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS];
    float time = solver->substep_time;
    Wide4 facts = wide_load_rows(batch->patches, PATCH_ROW(size));
    spread(wide_load_rows(batch->patches, PATCH_ROW(x)), x);
    spread(wide_load_rows(batch->patches, PATCH_ROW(y)), y);
    spread(wide_load_rows(batch->patches, PATCH_ROW(separation)), separation);
    spread(wide_load_rows(batch->patches, PATCH_ROW(force)), force);
    float sliding = SLIDING_SPEED * solver->problem->settings->tolerance;
    batch->size = facts.x;
    batch->last_moved = WIDE3_ZERO;
    batch->returned = batch->work = WIDE_ZERO;
    batch->pressed = (WideMask){0};
    batch->slop = facts.y;
    Wide4 state = wide_load_rows(batch->patches, PATCH_ROW(elastic_force));
    batch->slipped = state.z;
    WideMask loose = wide_greater(batch->slipped, LOOSE_SLIP * solver->problem->settings->tolerance * facts.x);
    // The other models have no anchor, and so slip all the time.
    if (solver->problem->settings->friction != FRICTION_PATCH) loose = (WideMask){0};
    batch->sliding_speed =
        sliding * sliding * facts.x * wide_select(loose, wide_splat(LOOSE_SPEED * LOOSE_SPEED), wide_splat(1));
    batch->bias_rate = wide_splat(solver->bias / time);
    batch->special = wide_any(wide_int_less((WideInt){0}, (WideInt)facts.w));
    batch->sprung = (WideMask){0};
    Wide spring_compliance =
        batch->special ? prepare_special(solver, batch, used, wide_from_int((WideInt)facts.z)) : WIDE_ZERO;
    Wide sag =
        wide_keep(swept, wide_splat(solver->bias > 0 ? TUNE_SAG_ALLOWANCE * time * time / TUNE_STIFFNESS : 0));
    Wide pressing = WIDE_ZERO, room = solver->problem->settings->tolerance * facts.x;
    Wide deepest = (solver->effort.converges ? TUNE_DEEPEST_SAG : INFINITY) * room,
         buried = (solver->effort.converges ? TUNE_BURIED : INFINITY) * room;
    WideMask overlapping = {0}, firm = ~contact_is_soft(batch);
    Wide whole = batch->first_force = force[0] + force[1] + force[2] + force[3];
    // The direct solver bears a load with no overlap. But a push would undo the work of a mechanism's motors.
    WideMask loaded = (solver->effort.direct_joints ? ~(WideMask){0} : swept) & wide_greater(whole, WIDE_ZERO);
    Wide4 lasting = wide_load_rows(batch->patches, PATCH_ROW(rounding_a));
    batch->strain_energy = lasting.z;
    Wide steady = lasting.w * wide_inverse_or_zero(whole);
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
        Wide own = point->own = contact_at_point(point, response, WIDE_ZERO);
        WideMask real =
            used & wide_less(separation[i], wide_splat(PATCH_NO_POINT / 2)) & wide_greater(own, WIDE_ZERO);
        point->compliance = wide_select(batch->sprung, spring_compliance, solver->compliance * own);
        point->mass = wide_keep(real, 1.0F / (own + point->compliance));
        point->impulse = wide_keep(real, force[i] * (time / 2));
        point->yielding = solver->compliance * time * own * force[i] * steady;
        Wide excess = -separation[i] -
                      wide_keep(wide_greater(separation[i], -buried), wide_min(own * force[i] * sag, deepest));
        WideMask pushed =
            real & firm &
            wide_greater(excess, wide_select(loaded, PUSHED_EXCESS * room, SMALLEST_EXCESS * facts.y)) &
            (~loaded | wide_less(separation[i], -PUSHED_OVERLAP * room));
        batch->excess[i] = wide_keep(pushed, excess);
        batch->total_impulse[i] = WIDE_ZERO;
        point->separation = separation[i] + batch->excess[i];
        overlapping |= pushed;
        pressing = wide_max(pressing, wide_keep(real, own * force[i]));
    }
    WideMask springs = swept & firm & wide_greater(sag, WIDE_ZERO);
    overlapping |= hide_overlaps(solver, batch, lanes, count, springs, whole, state);
    batch->preloading = wide_keep(springs, state.w);
    if (wide_any(wide_greater(batch->preloading, WIDE_ZERO)))
        preload_springs(solver, batch, force, steady, deepest);
    batch->return_speed = return_speed(solver, batch, pressing);
    if (wide_any(overlapping)) raise_flag(&solver->overlapping);
}

// An anchor that was stretched in longer substeps would throw its load back. So it keeps only what its force
// explains, and what comes back as slowly as an overlap. The impulses are of half a substep.
static void ease_anchor(const Solver *solver, ContactBatch *batch, WideMask swept) {
    float yield = 2 * TUNE_SAG_ALLOWANCE * solver->compliance, rate = solver->bias / solver->substep_time;
    Wide3 speeds =
              wide3_scale(wide_symmetric_apply(batch->friction_response, batch->friction), wide_splat(yield)),
          *stretch = &batch->anchor;
    Wide slide = rate * wide_sqrt(wide_fma(stretch->x, stretch->x, stretch->y * stretch->y)),
         most = batch->return_speed + wide_sqrt(wide_fma(speeds.x, speeds.x, speeds.y * speeds.y));
    Wide share = wide_select(swept & wide_greater(slide, most), most / slide, wide_splat(1));
    stretch->x *= share;
    stretch->y *= share;
    slide = rate * wide_abs(stretch->z) * batch->radius;
    most = wide_fma(wide_abs(speeds.z), batch->radius, batch->return_speed);
    stretch->z *= wide_select(swept & wide_greater(slide, most), most / slide, wide_splat(1));
}

// A spare lane repeats the first patch between two idle bodies, so it holds finite numbers and does nothing.
static void find_patches(const Solver *solver, uint32_t index, ContactBatch *batch) {
    const Batch *header = &solver->batches.items[index];
    const Constraint *contacts = &solver->constraints.items[header->first];
    batch->count = header->kind == CONSTRAINT_MANY_POINTS ? MANIFOLD_POINTS : (int)header->kind + 1;
    batch->reach.grounded = contacts[header->count - 1].b == NO_INDEX;
    find_bodies(solver, index, batch->a, batch->b);
    for (uint32_t lane = 0; lane < header->count; lane++) {
        batch->patches[lane] = (float *)contacts[lane].patch;
        prefetch_bytes(batch->patches[lane], offsetof(Patch, rolling_torque));
    }
    for (uint32_t lane = header->count; lane < LANES; lane++) batch->patches[lane] = batch->patches[0];
}

// A patch follows its bodies if they are going to turn, or two that can turn are going to move, or it may
// bounce.
static void prepare_following(Solver *solver, ContactBatch *batch, WideMask used) {
    Wide4 a = wide_load_rows(batch->a, solver->mass_offset + INERTIA_ROW + 4),
          b = wide_load_rows(batch->b, solver->mass_offset + INERTIA_ROW + 4);
    WideMask both = wide_greater(a.z + a.w, WIDE_ZERO) & wide_greater(b.z + b.w, WIDE_ZERO);
    Wide motion = wide_fma(a.w + b.w, batch->size, wide_keep(both, a.z + b.z)) * (float)TUNE_LONGEST_STEP;
    Following *following = &batch->following;
    following->lanes =
        used & (wide_greater(motion, TUNE_FOLLOWED * solver->problem->settings->tolerance * batch->size) |
                wide_greater(batch->restitution, WIDE_ZERO));
    batch->follows = wide_any(following->lanes);
    batch->has_lines = batch->has_rims = false;
    if (!batch->follows) return;
    raise_flag(&solver->curves);
    Wide4 rounding = wide_load_rows(batch->patches, PATCH_ROW(rounding_a));
    WideMask round_a = ~wide_equal(rounding.x, WIDE_ZERO), round_b = ~wide_equal(rounding.y, WIDE_ZERO);
    following->arm_a = batch->arm_a;
    following->arm_b = batch->arm_b;
    following->core_a = wide3_sub_scaled(batch->arm_a, batch->axes.z, rounding.x);
    Wide3 surface_b = wide3_add_scaled(batch->arm_b, batch->axes.z,
                                       wide_keep(round_b, batch->points[0].separation - batch->hidden[0]));
    following->core_b = wide3_add_scaled(surface_b, batch->axes.z, rounding.y);
    batch->has_rims = wide_any(following->lanes & wide_less(wide_min(rounding.x, rounding.y), WIDE_ZERO));
    if (batch->has_rims) rim_start(batch, rounding, surface_b);
    following->slide_a = wide_keep(~round_a & round_b, wide_splat(1));
    following->slide_b = wide_keep(~round_b, wide_splat(1));
    following->offset = WIDE3_ZERO;
    if (batch->count < 2) return;
    WideMask pairs =
        following->lanes &
        wide_int_equal((WideInt)wide_load_rows(batch->patches, PATCH_ROW(size)).z, wide_int_splat(2));
    following->line_a = pairs & wide_greater(rounding.x, WIDE_ZERO);
    following->line_b = pairs & wide_greater(rounding.y, WIDE_ZERO) & ~following->line_a;
    batch->has_lines = wide_any(following->line_a | following->line_b);
    if (!batch->has_lines) return;
    for (int i = 0; i < 2; i++) {
        following->x[i] = batch->points[i].x;
        following->y[i] = batch->points[i].y;
    }
    following->twist = WIDE_ZERO;
    following->tilt_offset = WIDE3_ZERO;
}

static void start_warm(Solver *solver, uint32_t index, ContactBatch *batch) {
    WideMask used = used_lanes(solver, index);
    const BatchLanes *lanes = &solver->lanes.items[index];
    if (batch->count == 1)
        prepare_points(solver, batch, 1, used, lanes);
    else if (batch->count == 2)
        prepare_points(solver, batch, 2, used, lanes);
    else
        prepare_points(solver, batch, MANIFOLD_POINTS, used, lanes);
    ease_anchor(solver, batch, lanes->swept);
    batch->first_anchor = batch->anchor;
    batch->reach.lone = batch->count == 1 && !batch->special;
    prepare_following(solver, batch, used);
    contact_start_watch(solver, batch, used);
    contact_apply(batch, load_velocities(batch->a), load_velocities(batch->b), contact_impulse(batch));
}

// The impulses are those of half a substep, like the first stage's.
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
        prepare_friction(solver_batch_data(solver, i), wide_splat(solver->substep_time / 2),
                         used_lanes(solver, i));
    for (uint32_t i = run.begin; i < run.end; i++) start_warm(solver, i, solver_batch_data(solver, i));
}
