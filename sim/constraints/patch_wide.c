// Turns manifolds into patches, eight at a time.
#include "sim/constraints/patch.h"
#include "sim/math/wide_vector.h"

// A normal that has turned by more than this has jumped to another face.
static const float SMOOTH_COSINE = 0.98F;

// Until the patch is centred, its origin is its first point.
typedef struct PatchLanes {
    WideMat3 axes;
    Wide3 arm_a, arm_b;
    Wide x[MANIFOLD_POINTS], y[MANIFOLD_POINTS], z[MANIFOLD_POINTS];
    Wide separation[MANIFOLD_POINTS], force[MANIFOLD_POINTS], preload[MANIFOLD_POINTS];
    WideMask used[MANIFOLD_POINTS];
    Wide3 friction, drift, rolling_torque;
    Wide lean_x, lean_y, load, strain_energy, steady_force, elastic_force, strained, slipped, preloading,
        radius, size, slop, rounding_a, rounding_b, spoke_x, spoke_y;
    WideInt count;
} PatchLanes;

WIDE_INLINE WideMat3 axes_of(Wide3 normal) {
    Wide3 tangent = wide3_perpendicular(normal);
    return (WideMat3){tangent, wide3_cross(normal, tangent), normal};
}

WIDE_INLINE void start_patches(PatchLanes *patch, float *const orders[LANES], float *const manifolds[LANES]) {
    Wide4 normal = wide_load_rows(manifolds, offsetof(Manifold, normal) / sizeof(float));
    Wide4 from_a = wide_load_rows(orders, 0), from_b = wide_load_rows(orders, 4);
    Wide3 first = wide3_from4(wide_load_rows(manifolds, 0));
    patch->axes = axes_of(wide3_from4(normal));
    patch->count = (WideInt)normal.w;
    patch->arm_a = wide3_add(wide3_from4(from_a), first);
    patch->arm_b = wide3_add(wide3_from4(from_b), first);
    patch->size = from_a.w;
    patch->slop = from_b.w;
    patch->friction = patch->drift = patch->rolling_torque = WIDE3_ZERO;
    patch->lean_x = patch->lean_y = patch->load = patch->strain_energy = patch->steady_force =
        patch->elastic_force = patch->strained = patch->slipped = patch->preloading = WIDE_ZERO;
    Wide4 rounding = wide_load_rows(orders, 8);
    patch->rounding_a = rounding.x;
    patch->rounding_b = rounding.y;
    patch->spoke_x = rounding.z;
    patch->spoke_y = rounding.w;
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Wide4 point = wide_load_rows(manifolds, 4 * (size_t)i);
        WideMask used = patch->used[i] = wide_int_less(wide_int_splat(i), patch->count);
        Wide3 place =
            wide_mat3_apply_transposed(patch->axes, wide3_keep(used, wide3_sub(wide3_from4(point), first)));
        patch->x[i] = place.x;
        patch->y[i] = place.y;
        patch->z[i] = place.z;
        patch->separation[i] = wide_select(used, point.w, wide_splat(PATCH_NO_POINT));
        patch->force[i] = patch->preload[i] = WIDE_ZERO;
    }
}

WIDE_INLINE void add_to_nearest(const PatchLanes *heir, Wide sums[MANIFOLD_POINTS], Wide x, Wide y,
                                Wide force) {
    Wide best = wide_splat(INFINITY);
    WideInt nearest = {0};
#pragma GCC unroll 4
    for (int k = 0; k < MANIFOLD_POINTS; k++) {
        Wide dx = heir->x[k] - x, dy = heir->y[k] - y, distance = wide_fma(dx, dx, dy * dy);
        nearest = wide_int_select(wide_less(distance, best) & heir->used[k], wide_int_splat(k), nearest);
        best = wide_min(distance, best);
    }
#pragma GCC unroll 4
    for (int k = 0; k < MANIFOLD_POINTS; k++)
        sums[k] += wide_keep(wide_int_equal(nearest, wide_int_splat(k)), force);
}

// Each old point's force goes to the nearest new point, so the total is kept however the points were chosen.
WIDE_INLINE void inherit(PatchLanes *heir, float *const old[LANES]) {
    Wide3 normal = wide3_from4(wide_load_rows(old, PATCH_ROW(normal)));
    Wide4 forces = wide_load_rows(old, PATCH_ROW(force));
    WideMask bears = ~wide_equal(forces.x + forces.y + forces.z + forces.w, WIDE_ZERO) &
                     wide_greater_equal(wide3_dot(normal, heir->axes.z), wide_splat(PATCH_HEIR_COSINE));
    if (!wide_any(bears)) return;
    WideMat3 axes = axes_of(normal);
    WideMat3 turn = {wide_mat3_apply_transposed(heir->axes, axes.x),
                     wide_mat3_apply_transposed(heir->axes, axes.y),
                     wide_mat3_apply_transposed(heir->axes, axes.z)};
    Wide3 origin = wide_mat3_apply_transposed(
        heir->axes, wide3_sub(wide3_from4(wide_load_rows(old, PATCH_ROW(arm_a))), heir->arm_a));
    Wide4 xs = wide_load_rows(old, PATCH_ROW(x)), ys = wide_load_rows(old, PATCH_ROW(y));
    const Wide x[] = {xs.x, xs.y, xs.z, xs.w}, y[] = {ys.x, ys.y, ys.z, ys.w};
    const Wide force[] = {forces.x, forces.y, forces.z, forces.w};
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Wide3 place = wide3_add_scaled(wide3_add_scaled(origin, turn.x, x[i]), turn.y, y[i]);
        add_to_nearest(heir, heir->force, place.x, place.y, wide_keep(bears, force[i]));
    }
    Wide4 friction = wide_load_rows(old, PATCH_ROW(friction)), drift = wide_load_rows(old, PATCH_ROW(drift));
    Wide3 pull = wide3_add_scaled(wide3_scale(turn.x, friction.x), turn.y, friction.y);
    Wide3 crept = wide3_add_scaled(wide3_scale(turn.x, drift.x), turn.y, drift.y);
    Wide3 torque = wide_mat3_apply(turn, wide3_from4(wide_load_rows(old, PATCH_ROW(rolling_torque))));
    heir->friction = wide3_add(heir->friction, wide3_keep(bears, (Wide3){pull.x, pull.y, friction.z}));
    heir->drift = wide3_select(bears, (Wide3){crept.x, crept.y, drift.z}, heir->drift);
    WideMask smooth = bears & wide_greater(turn.z.z, wide_splat(SMOOTH_COSINE)) &
                      wide_greater(wide_max(heir->rounding_a, heir->rounding_b), WIDE_ZERO) &
                      ~(wide_equal(normal.x, heir->axes.z.x) & wide_equal(normal.y, heir->axes.z.y) &
                        wide_equal(normal.z, heir->axes.z.z));
    Wide4 lasting = wide_load_rows(old, PATCH_ROW(rounding_a));
    Wide pressure = wide_keep(smooth, lasting.w);
    heir->lean_x = wide_fma(pressure, turn.z.x, heir->lean_x);
    heir->lean_y = wide_fma(pressure, turn.z.y, heir->lean_y);
    heir->load = wide_max(wide_keep(bears, friction.w), heir->load);
    heir->strain_energy += wide_keep(bears, lasting.z);
    heir->steady_force += wide_keep(bears, lasting.w);
    Wide4 spring = wide_load_rows(old, PATCH_ROW(elastic_force));
    heir->elastic_force += wide_keep(bears, spring.x);
    heir->strained = wide_max(heir->strained, wide_keep(bears, spring.y));
    heir->slipped = wide_max(heir->slipped, wide_keep(bears, spring.z));
    heir->preloading = wide_max(heir->preloading, wide_keep(bears, spring.w));
    WideMask preloaded = bears & wide_equal(spring.w, wide_splat(PRELOADED));
    if (wide_any(preloaded)) {
        Wide4 row = wide_load_rows(old, PATCH_ROW(preload));
        const Wide preload[] = {row.x, row.y, row.z, row.w};
        for (int i = 0; i < MANIFOLD_POINTS; i++) {
            Wide3 place = wide3_add_scaled(wide3_add_scaled(origin, turn.x, x[i]), turn.y, y[i]);
            add_to_nearest(heir, heir->preload, place.x, place.y, wide_keep(preloaded, preload[i]));
        }
    }
    bears &= wide_int_less((WideInt){0}, (WideInt)wide_load_rows(old, PATCH_ROW(size)).w);
    heir->rolling_torque = wide3_add(heir->rolling_torque, wide3_keep(bears, torque));
}

// Friction acts at the centre of pressure. Until there is pressure, the nearest points are expected to bear it.
WIDE_INLINE void center_on_pressure(PatchLanes *patch) {
    const Wide *gaps = patch->separation, *force = patch->force;
    Wide nearest = wide_min(wide_min(gaps[0], gaps[1]), wide_min(gaps[2], gaps[3]));
    WideMask pressed = wide_greater(force[0] + force[1] + force[2] + force[3], WIDE_ZERO);
    Wide weights[MANIFOLD_POINTS], total = WIDE_ZERO, spread = WIDE_ZERO;
    Wide3 center = WIDE3_ZERO;
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Wide expected = wide_keep(patch->used[i], patch->slop / (patch->slop + (gaps[i] - nearest)));
        total += weights[i] = wide_select(pressed, force[i], expected);
        center = wide3_add_scaled(center, (Wide3){patch->x[i], patch->y[i], patch->z[i]}, weights[i]);
    }
    Wide share = wide_inverse_or_zero(total);
    center = wide3_scale(center, share);
#pragma GCC unroll 4
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Wide x = patch->x[i] = wide_keep(patch->used[i], patch->x[i] - center.x);
        Wide y = patch->y[i] = wide_keep(patch->used[i], patch->y[i] - center.y);
        spread = wide_fma(weights[i], wide_fma(x, x, y * y), spread);
    }
    Wide3 shift = wide_mat3_apply(patch->axes, center);
    patch->arm_a = wide3_add(patch->arm_a, shift);
    patch->arm_b = wide3_add(patch->arm_b, shift);
    patch->radius = wide_sqrt(spread * share);
}

WIDE_INLINE Wide4 row_of(const Wide values[MANIFOLD_POINTS]) {
    return (Wide4){values[0], values[1], values[2], values[3]};
}

WIDE_INLINE void store_patches(const PatchLanes *patch, Wide4 grip, float *const to[LANES]) {
    Wide zero = WIDE_ZERO, share = wide_select(patch->used[3], grip.w, wide_splat(PATCH_SQUARE_SHARE));
    wide_store_rows(to, PATCH_ROW(normal), wide4_from3(patch->axes.z, grip.x));
    wide_store_rows(to, PATCH_ROW(arm_a), wide4_from3(patch->arm_a, grip.y));
    wide_store_rows(to, PATCH_ROW(arm_b), wide4_from3(patch->arm_b, grip.z));
    wide_store_rows(to, PATCH_ROW(x), row_of(patch->x));
    wide_store_rows(to, PATCH_ROW(y), row_of(patch->y));
    wide_store_rows(to, PATCH_ROW(separation), row_of(patch->separation));
    wide_store_rows(to, PATCH_ROW(force), row_of(patch->force));
    wide_store_rows(to, PATCH_ROW(friction), wide4_from3(patch->friction, patch->load));
    wide_store_rows(to, PATCH_ROW(drift), wide4_from3(patch->drift, share * patch->radius));
    wide_store_rows(to, PATCH_ROW(size), (Wide4){patch->size, patch->slop, (Wide)patch->count, zero});
    wide_store_rows(to, PATCH_ROW(rounding_a),
                    (Wide4){patch->rounding_a, patch->rounding_b, patch->strain_energy, patch->steady_force});
    wide_store_rows(to, PATCH_ROW(elastic_force),
                    (Wide4){patch->elastic_force, patch->strained, patch->slipped, patch->preloading});
    wide_store_rows(to, PATCH_ROW(rolling_torque), wide4_from3(patch->rolling_torque, zero));
    wide_store_rows(to, PATCH_ROW(spinning), (Wide4){zero, wide_splat(INFINITY), zero, zero});
    wide_store_rows(to, PATCH_ROW(spring), (Wide4){zero, zero, patch->lean_x, patch->lean_y});
    wide_store_rows(to, PATCH_ROW(preload), row_of(patch->preload));
    wide_store_rows(to, PATCH_ROW(impulse), (Wide4){zero, zero, zero, zero});
    wide_store_rows(to, PATCH_ROW(share), (Wide4){wide_splat(1), patch->spoke_x, patch->spoke_y, zero});
}

// A spare lane repeats the first order, and so writes the same patch again.
void WIDE(patch_build)(const PatchOrder *orders, size_t count, const Manifold *manifolds) {
    static const Patch no_forces = {.normal = {0, 1, 0}};
    for (size_t from = 0; from < count; from += LANES) {
        const PatchOrder *own[LANES];
        float *rows[LANES], *sources[LANES], *targets[LANES];
        uint32_t most_old = 0;
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            const PatchOrder *order = own[lane] = &orders[from + (from + lane < count ? lane : 0)];
            rows[lane] = (float *)order;
            sources[lane] = (float *)&manifolds[order->manifold];
            targets[lane] = (float *)order->patch;
            most_old = order->old_count > most_old ? order->old_count : most_old;
        }
        PatchLanes patch;
        start_patches(&patch, rows, sources);
        for (uint32_t i = 0; i < most_old; i++) {
#pragma GCC unroll 8
            for (size_t lane = 0; lane < LANES; lane++) {
                const Patch *choices[] = {&no_forces, own[lane]->old};
                sources[lane] = (float *)(choices[i < own[lane]->old_count] + (i < own[lane]->old_count) * i);
            }
            inherit(&patch, sources);
        }
        center_on_pressure(&patch);
        store_patches(&patch, wide_load_rows(rows, offsetof(PatchOrder, grip) / sizeof(float)), targets);
    }
}
