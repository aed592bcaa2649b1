// Clears the suspects of a dip, eight at a time.
#include "sim/collision/narrow/hull_lanes.h"
#include "sim/rigid/dips.h"
#include "sim/rigid/part_lanes.h"

// More than floats lose of a gap, as a share of the way between its two shapes.
#define ROUNDING_SHARE 0x1p-21F

// One part of each suspect, where the try has left it.
typedef struct EndedParts {
    const Hull *hulls[LANES];
    Wide4 rotation, orientation; // the first is the try's
    Wide3 position;              // from where its body's centre of mass began
    Wide3 half_size;             // of a box, or of the core of a round shape or a cylinder
    Wide radius;
    WideInt kinds;
} EndedParts;

WIDE_INLINE WideMask is_kind(const EndedParts *parts, GeometryKind kind) {
    return wide_int_equal(parts->kinds, wide_int_splat((int32_t)kind));
}

WIDE_INLINE void end_parts(EndedParts *ended, const Rigid *rigid, const DipSuspect *const suspects[LANES],
                           int side) {
    float *parts[LANES], *bodies[LANES], *motions[LANES], *geometries[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const LivePair *live = suspects[lane]->live;
        const Part *part = &rigid->parts[live_pair_part(live, side)];
        parts[lane] = (float *)part;
        bodies[lane] = (float *)&rigid->bodies[side ? live->body_b : live->body_a];
        motions[lane] = (float *)suspects[lane]->motions[side];
        geometries[lane] = (float *)part->geometry;
        ended->hulls[lane] = part->geometry->hull;
    }
    PartLanes start = part_lanes_load(parts, bodies);
    Wide4 kinds = wide_load_rows(geometries, 0),
          sizes = wide_load_rows(geometries, offsetof(Geometry, half_length) / sizeof(float));
    ended->rotation = wide_load_rows(motions, offsetof(Pose, orientation) / sizeof(float));
    ended->orientation = wide_quat_mul(ended->rotation, start.orientation);
    ended->position =
        wide3_add(wide3_from4(wide_load_rows(motions, 0)), wide_quat_rotate(ended->rotation, start.arm));
    ended->half_size = (Wide3){sizes.y, sizes.z + sizes.x, sizes.w};
    ended->radius = start.radius;
    ended->kinds = (WideInt)kinds.x;
}

// The greatest dot product of a convex part with a unit vector, in the lanes of `open`. A plane's is 0.
WIDE_INLINE Wide extent(const EndedParts *parts, Wide3 direction, WideMask open) {
    Wide3 own = wide_quat_unrotate(parts->orientation, direction);
    Wide across = wide_select(is_kind(parts, GEOMETRY_CYLINDER),
                              wide_sqrt(wide_fma(own.x, own.x, own.z * own.z)), wide_splat(1));
    Wide found = wide_fma(across, parts->radius, wide3_dot(wide3_abs(own), parts->half_size));
    WideMask hulls = open & is_kind(parts, GEOMETRY_CONVEX);
    return wide_any(hulls) ? wide_select(hulls, hulls_extent(parts->hulls, own, hulls), found) : found;
}

// Returns a bit for each that is parted.
WIDE_INLINE uint32_t clear_eight(const Rigid *rigid, const DipSuspect *const suspects[LANES]) {
    EndedParts a, b;
    end_parts(&a, rigid, suspects, 0);
    end_parts(&b, rigid, suspects, 1);
    float apart[LANES][4], *rows[LANES], *patches[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const LivePair *live = suspects[lane]->live;
        Vec3 way = dvec3_difference(rigid->bodies[live->body_b].center, rigid->bodies[live->body_a].center);
        memcpy(apart[lane], &way, sizeof way);
        apart[lane][3] = suspects[lane]->depth;
        rows[lane] = apart[lane];
        patches[lane] = (float *)suspects[lane]->patch;
    }
    Wide4 centers = wide_load_rows(rows, 0);
    Wide3 offset = wide3_add(wide3_from4(centers), wide3_sub(b.position, a.position)),
          normal = wide3_from4(wide_load_rows(patches, PATCH_ROW(normal)));
    WideInt last = wide_int_splat(GEOMETRY_PLANE);
    WideMask plane = is_kind(&b, GEOMETRY_PLANE), parted = {0},
             open = wide_int_less(a.kinds, last) & ~wide_int_less(last, b.kinds);
    for (int side = 1; side >= 0 && wide_any(open); side--) {
        Wide3 axis = wide_quat_rotate(side ? b.rotation : a.rotation, normal);
        if (wide_any(plane))
            axis = wide3_select(plane, wide_quat_rotate(b.orientation, wide3_splat((Vec3){0, -1, 0})), axis);
        Wide gap = wide3_dot(offset, axis) - extent(&a, axis, open) - extent(&b, wide3_negate(axis), open);
        parted |= open &
                  wide_greater(gap + centers.w, ROUNDING_SHARE * wide3_dot(wide3_abs(offset), wide3_abs(axis)));
        open &= ~(parted | plane);
    }
    return wide_mask_bits(parted);
}

uint32_t WIDE(dips_sift)(const Rigid *rigid, DipSuspect *suspects, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t from = 0; from < count; from += LANES) {
        const DipSuspect *eight[LANES];
        uint32_t used = count_min(count - from, LANES);
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < LANES; lane++) eight[lane] = &suspects[from + lane * (lane < used)];
        FOR_EACH_BIT(lane, ~clear_eight(rigid, eight) & ((1U << used) - 1)) suspects[kept++] = *eight[lane];
    }
    return kept;
}
