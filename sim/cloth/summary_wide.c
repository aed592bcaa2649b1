// Sums over a tile's particles between steps.
#include "sim/base/hash.h"
#include "sim/cloth/kernels.h"
#include "sim/cloth/points_wide.h"

// One-to-one in each argument. Adding 0 turns -0 into 0; a state with a NaN is refused before it is hashed.
WIDE_INLINE WideBits mix(WideBits hash, Wide value) {
    hash = (hash ^ (WideBits)(value + 0.0F)) * 0x9e3779b1U;
    return hash ^ (hash >> 15);
}

void WIDE(tile_close)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    WideBits hashes[3] = {{0}};
    Wide3 low = wide3_splat(vec3_splat(INFINITY)), high = wide3_negate(low);
    WideMask finite = wide_first_lanes(LANES);
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        Wide3 now = points_load(sheet->position, first), before = points_load(sheet->previous, first);
        hashes[0] = mix(mix(hashes[0], now.x), before.x);
        hashes[1] = mix(mix(hashes[1], now.y), before.y);
        hashes[2] = mix(mix(hashes[2], now.z), before.z);
        finite &= wide_less(wide_abs(wide3_dot(now, before)), wide_splat(INFINITY));
        WideMask real = wide_greater(wide_load(sheet->masses + first), WIDE_ZERO);
        low = wide3_select(real, wide3_min(now, low), low);
        high = wide3_select(real, wide3_max(now, high), high);
    }
    work->hash = hash_bytes(particles.begin, hashes, sizeof hashes);
    work->bounds = wide_bounds(wide_first_lanes(LANES), low, high);
    work->finite = wide_all(finite);
}

WIDE_INLINE DVec3 add_lanes(DVec3 sum, Wide3 lanes, double scale) {
    return dvec3_add(
        sum, dvec3_scale(dvec3_from((Vec3){wide_sum(lanes.x), wide_sum(lanes.y), wide_sum(lanes.z)}), scale));
}

void WIDE(tile_add_totals)(const TileWork *work, Totals *totals) {
    const ClothSheet *sheet = work->sheet;
    Wide3 gravity = wide3_splat(sheet->around->gravity);
    Wide motion = WIDE_ZERO, fall = WIDE_ZERO;
    Wide3 linear = wide3_splat(vec3_splat(0)), angular = linear;
    IndexSpan particles = tile_particles(work->tile);
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        Wide3 now = points_load(sheet->position, first),
              move = wide3_sub(now, points_load(sheet->previous, first));
        Wide mass = wide_load(sheet->masses + first);
        motion = wide_fma(mass, wide3_dot(move, move), motion);
        fall = wide_fma(mass, wide3_dot(gravity, now), fall);
        linear = wide3_add_scaled(linear, move, mass);
        angular = wide3_add_scaled(angular, wide3_cross(now, move), mass);
    }
    double duration = (double)sheet->rates.duration;
    totals->kinetic += (double)wide_sum(motion) / (2 * duration * duration);
    totals->potential -= (double)wide_sum(fall);
    totals->momentum = add_lanes(totals->momentum, linear, 1 / duration);
    totals->angular_momentum = add_lanes(totals->angular_momentum, angular, 1 / duration);
}
