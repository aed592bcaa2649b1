// Predicts where bodies go in the rest of the interval, and renews their boxes, eight parts at a time.
#include "sim/geometry/box_tree_lanes.h"
#include "sim/rigid/part_lanes.h"
#include "sim/rigid/state.h"

// A box with this many times the girth of a new one is left over from a faster time.
#define STALE_GIRTH 1.2F

enum { BODIES_AHEAD = 3 * LANES };

typedef struct Forecast {
    Wide3 travel;
    Wide swing; // how far the turn can move the surface
    WideMask strayed;
} Forecast;

WIDE_INLINE Forecast forecast_bodies(const Rigid *rigid, float *const bodies[LANES]) {
    Wide time = wide_splat((float)clock_offset(&rigid->clock, TICKS - rigid->clock.tick));
    Wide4 velocity = wide_load_rows(bodies, BODY_ROW(velocity)),
          mass = wide_load_rows(bodies, BODY_ROW(inverse_mass));
    Wide3 gravity = wide3_scale(wide3_splat(rigid->gravity), mass.w);
    gravity = (Wide3){wide_keep(wide_greater(mass.x, WIDE_ZERO), gravity.x),
                      wide_keep(wide_greater(mass.y, WIDE_ZERO), gravity.y),
                      wide_keep(wide_greater(mass.z, WIDE_ZERO), gravity.z)};
    Wide3 acceleration =
        wide3_add(gravity, wide3_mul(wide3_from4(mass), wide3_from4(wide_load_rows(bodies, BODY_ROW(force)))));
    Wide3 travel = wide3_scale(wide3_add_scaled(wide3_from4(velocity), acceleration, 0.5F * time), time);
    Wide spin = wide3_length(wide3_from4(wide_load_rows(bodies, BODY_ROW(angular_velocity))));
    WideMask strayed = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        Body *body = (Body *)bodies[lane];
        strayed[lane] = -(rigid->clock.tick == 0 && rigid->records[body - rigid->bodies].strayed);
        body->acceleration = wide3_lane(acceleration, lane);
    }
    return (Forecast){travel, spin * time * velocity.w, strayed};
}

WIDE_INLINE WideBounds grow(WideBounds box, Wide by) {
    return (WideBounds){wide3_sub(box.low, (Wide3){by, by, by}), wide3_add(box.high, (Wide3){by, by, by})};
}

WIDE_INLINE WideBounds extend(WideBounds box, Wide3 travel) {
    return (WideBounds){wide3_add(box.low, wide3_min(travel, WIDE3_ZERO)),
                        wide3_add(box.high, wide3_max(travel, WIDE3_ZERO))};
}

WIDE_INLINE Wide girth(WideBounds box) {
    Wide3 extent = wide3_sub(box.high, box.low);
    return extent.x + extent.y + extent.z;
}

// One lane's hull against all eight rotations: parts in a row mostly share theirs.
WIDE_INLINE WideBounds hull_bounds(const Hull *hull, const WideMat3 *rotation) {
    WideBounds box = wide_bounds_splat(BOUNDS_EMPTY);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        Wide3 vertex = wide_mat3_apply(*rotation, wide3_splat(hull->vertices[i]));
        box = (WideBounds){wide3_min(box.low, vertex), wide3_max(box.high, vertex)};
    }
    return box;
}

// Spheres, capsules and boxes are all a box with a radius about it.
WIDE_INLINE WideBounds turned_bounds(float *const parts[LANES], const PartLanes *lanes) {
    WideMat3 rotation = wide_mat3_from_quat(lanes->orientation);
    float *rows[LANES];
    WideInt kinds = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const Geometry *geometry = ((const Part *)parts[lane])->geometry;
        rows[lane] = (float *)&geometry->half_length;
        kinds[lane] = (int32_t)geometry->kind;
    }
    Wide4 sizes = wide_load_rows(rows, 0);
    Wide3 half =
        wide_mat3_apply((WideMat3){wide3_abs(rotation.x), wide3_abs(rotation.y), wide3_abs(rotation.z)},
                        (Wide3){sizes.y, sizes.z + sizes.x, sizes.w});
    WideBounds box = grow((WideBounds){wide3_negate(half), half}, lanes->radius);
    for (uint32_t left = wide_mask_bits(wide_int_less(wide_int_splat(GEOMETRY_BOX), kinds)); left;) {
        int first = __builtin_ctz(left);
        const Geometry *geometry = ((const Part *)parts[first])->geometry;
        WideMask same = wide_int_equal(WIDE_LANE_NUMBERS, wide_int_splat(first));
        WideBounds own;
        if (geometry->hull && geometry->hull->vertex_count <= GEOMETRY_TIGHT_VERTICES) {
            for (int lane = 0; lane < LANES; lane++) same[lane] = -(rows[lane] == rows[first]);
            own = hull_bounds(geometry->hull, &rotation);
        } else {
            const Wide4 *q = &lanes->orientation;
            own = wide_bounds_splat(
                geometry_bounds(geometry, (Quat){q->x[first], q->y[first], q->z[first], q->w[first]}));
        }
        box = (WideBounds){wide3_select(same, own.low, box.low), wide3_select(same, own.high, box.high)};
        left &= ~wide_mask_bits(same);
    }
    return box;
}

// As proxies_sweep_bounds, in the world. The centre is rounded to a float, which the widening covers.
WIDE_INLINE WideBounds swept_bounds(float *const parts[LANES], float *const bodies[LANES],
                                    const PartLanes *lanes, Forecast forecast) {
    Wide reach = lanes->reach + 2 * wide3_length(lanes->arm);
    WideBounds box = grow(turned_bounds(parts, lanes), forecast.swing),
               any_turn = grow((WideBounds){WIDE3_ZERO, WIDE3_ZERO}, reach);
    box = extend((WideBounds){wide3_max(box.low, any_turn.low), wide3_min(box.high, any_turn.high)},
                 forecast.travel);
    Wide3 center = WIDE3_ZERO;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        wide3_set_lane(&center, lane, vec3_from(((const Body *)bodies[lane])->center));
    Wide3 origin = wide3_add(center, lanes->arm),
          rounding = wide3_scale(wide3_abs(center), wide_splat(0x1p-21F));
    return (WideBounds){wide3_sub(wide3_add(origin, box.low), rounding),
                        wide3_add(wide3_add(origin, box.high), rounding)};
}

// A box is replaced when the part is about to leave it or may have, or when it is left over from a faster time.
static void predict_parts(Rigid *rigid, const uint32_t indices[LANES]) {
    float *parts[LANES], *bodies[LANES], *boxes[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        parts[lane] = (float *)&rigid->parts[indices[lane]];
        bodies[lane] = (float *)&rigid->bodies[rigid->parts[indices[lane]].body];
        boxes[lane] = (float *)&rigid->proxies.boxes[indices[lane]];
    }
    Forecast forecast = forecast_bodies(rigid, bodies);
    PartLanes lanes = part_lanes_load(parts, bodies);
    WideBounds needed = grow(swept_bounds(parts, bodies, &lanes, forecast), lanes.margin / 2);
    // For a part that goes further than its reach, the pairs in the room ahead would cost more than a new box.
    WideMask slow = wide_less(wide3_dot(forecast.travel, forecast.travel), lanes.reach * lanes.reach);
    WideBounds roomy =
        extend(grow(needed, PROXIES_ROOM_IN_MARGINS * lanes.margin), wide3_keep(slow, forecast.travel));
    WideBounds old = wide_bounds_load(boxes);
    WideMask kept = wide_bounds_contain(old, needed) & ~forecast.strayed &
                    wide_less_equal(girth(old), STALE_GIRTH * girth(roomy));
    if (wide_all(kept)) return;
    Wide3 low = wide3_select(kept, old.low, roomy.low), high = wide3_select(kept, old.high, roomy.high);
    wide_store_rows(boxes, 0, wide4_from3(low, high.x));
    wide_store_rows(boxes, 2, (Wide4){low.z, high.x, high.y, high.z});
    for (int lane = 0; lane < LANES; lane++) rigid->proxies.changed[indices[lane]] = !kept[lane];
}

// One with no parts has no box, but needs its acceleration all the same.
static void predict_bare_body(Rigid *rigid, uint32_t index) {
    float *bodies[LANES];
    for (int lane = 0; lane < LANES; lane++) bodies[lane] = (float *)&rigid->bodies[index];
    forecast_bodies(rigid, bodies);
}

WIDE_INLINE void fetch_body(const Rigid *rigid, uint32_t index) {
    prefetch_bytes(&rigid->bodies[index], offsetof(Body, stride_orientation));
    prefetch_line(&rigid->parts[rigid->first_parts[index]]);
    prefetch_line(&rigid->proxies.boxes[rigid->first_parts[index]]);
    if (rigid->clock.tick == 0) prefetch_line(&rigid->records[index].strayed);
}

// A spare lane repeats the first part.
void WIDE(proxies_predict_bodies)(Rigid *rigid, const uint32_t *bodies, TaskRange range) {
    uint32_t indices[LANES], count = 0;
    for (uint32_t i = range.begin; i < count_min(range.begin + BODIES_AHEAD, range.end); i++)
        fetch_body(rigid, bodies[i]);
    for (uint32_t i = range.begin; i < range.end; i++) {
        if (i + BODIES_AHEAD < range.end) fetch_body(rigid, bodies[i + BODIES_AHEAD]);
        const uint32_t *parts = &rigid->first_parts[bodies[i]];
        if (parts[0] == parts[1]) predict_bare_body(rigid, bodies[i]);
        for (uint32_t part = parts[0]; part < parts[1]; part++) {
            indices[count++] = part;
            if (count < LANES) continue;
            predict_parts(rigid, indices);
            count = 0;
        }
    }
    if (count == 0) return;
    while (count < LANES) indices[count++] = indices[0];
    predict_parts(rigid, indices);
}
