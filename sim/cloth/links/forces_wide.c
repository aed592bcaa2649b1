// What acts on each particle alone: air, inertia and gravity, tethers, max distance and backstop.
#include "sim/cloth/kernels.h"
#include "sim/cloth/points_wide.h"

// The air takes at most this share of a particle's speed through it in one iteration, so no storm is unstable.
#define AIR_MOST_SHARE 0.5F

WIDE_INLINE WideMask free_lanes(const ClothSheet *sheet, size_t first) {
    return wide_greater(wide_load(sheet->inverse_masses + first), WIDE_ZERO);
}

WIDE_INLINE Wide3 normals_at(Points points, const NormalStencil *stencil) {
    Wide3 normal =
        wide3_cross(wide3_sub(points_gather(points, &stencil->right), points_gather(points, &stencil->left)),
                    wide3_sub(points_gather(points, &stencil->up), points_gather(points, &stencil->down)));
    return wide3_scale(normal, wide3_inverse_length(normal));
}

void WIDE(sheet_find_normals)(ClothSheet *sheet) {
    for (size_t block = 0; block < sheet->mesh->block_count; block++)
        points_store(sheet->normals, block * LANES,
                     normals_at(sheet->places[1], &sheet->mesh->stencils[block]));
}

// With u the velocity through the air and c the cosine between it and the normal n, the force on an area A is
// -rho A u^2 / 2 times drag |c| u / |u| + lift c (n - c u / |u|). Here u is a move in one iteration.
void WIDE(tile_blow)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    Wide3 wind = wide3_splat(vec3_scale(sheet->wind, sheet->rates.duration));
    float drag = sheet->source->drag, lift = sheet->source->lift, density = sheet->around->wind.density / 2;
    Wide most = wide_splat(AIR_MOST_SHARE / (drag + lift + CLOTH_TINY));
    for (size_t block = work->tile->blocks.begin; block < work->tile->blocks.end; block++) {
        size_t first = block * LANES;
        Wide3 earlier = points_load(sheet->position, first);
        Wide3 flow = wide3_sub(wide3_sub(points_load(sheet->previous, first), earlier), wind);
        Wide3 normal = normals_at(sheet->previous, &sheet->mesh->stencils[block]);
        Wide speed = wide_sqrt(wide3_dot(flow, flow) + CLOTH_TINY), through = wide3_dot(normal, flow);
        Wide cosine = through / speed;
        Wide share = wide_min(density * wide_load(sheet->mesh->areas + first) *
                                  wide_load(sheet->inverse_masses + first) * speed,
                              most);
        earlier = wide3_add_scaled(earlier, flow, share * (drag * wide_abs(cosine) - lift * cosine * cosine));
        points_store(sheet->position, first, wide3_add_scaled(earlier, normal, share * lift * through));
    }
}

// A tether's way to its anchor, and the length that it may have.
typedef struct Tension {
    Wide3 way;
    Wide length, squared;
    WideMask taut;
} Tension;

WIDE_INLINE Tension tension_of(const TetherBlock *tether, Points targets, Wide3 place, float scale) {
    Tension tension = {.way = wide3_sub(points_gather(targets, &tether->anchors), place),
                       .length = tether->lengths * scale};
    tension.squared = wide3_dot(tension.way, tension.way);
    tension.taut = wide_greater(tension.squared, tension.length * tension.length);
    return tension;
}

// The share of the way that takes up the stiffness's share of the excess.
WIDE_INLINE Wide tension_pull(Tension tension, float stiffness) {
    return wide_keep(tension.taut, stiffness - stiffness * tension.length / wide_sqrt(tension.squared));
}

// Taut tethers share the move in inverse proportion to their lengths, so a cloth whose pins are too far apart
// stretches evenly.
static void pull_tethers(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    const Points position = sheet->position, targets = sheet->targets;
    const float scale = sheet->source->tethers.scale, stiffness = sheet->rates.tethers;
    const size_t count = sheet->tethers->per_particle, end = work->tile->blocks.end;
    for (size_t block = work->tile->blocks.begin; block < end; block++) {
        const TetherBlock *tethers = &sheet->tethers->blocks[block * count];
        Wide3 place = points_load(position, block * LANES), sum = WIDE3_ZERO;
        Wide total = wide_splat(CLOTH_TINY);
        for (size_t slot = 0; slot < count; slot++) {
            Tension tension = tension_of(&tethers[slot], targets, place, scale);
            Wide weight = wide_keep(tension.taut, 1.0F / tethers[slot].lengths);
            sum = wide3_add(sum, wide3_scale(tension.way, tension_pull(tension, stiffness) * weight));
            total += weight;
        }
        Wide share = 1.0F / total;
        points_store(position, block * LANES, wide3_add_scaled(place, sum, share));
    }
}

// `tethered` also pulls each particle's only tether.
WIDE_INLINE void integrate(const ClothSheet *sheet, IndexSpan particles, bool simple, bool tethered) {
    const Points position = sheet->position, previous = sheet->previous, targets = sheet->targets;
    const WideMat3 keep = wide_mat3_splat(sheet->stride.keep), pull = wide_mat3_splat(sheet->stride.pull);
    const Wide3 push = wide3_splat(sheet->stride.push);
    const float *weights = sheet->inverse_masses, scale = sheet->source->tethers.scale,
                stiffness = sheet->rates.tethers;
    const TetherBlock *tethers = sheet->tethers->blocks;
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        Wide3 earlier = points_load(position, first), latest = points_load(previous, first);
        Wide3 move = wide3_sub(latest, earlier);
        move = simple ? wide3_add_scaled(push, move, keep.x.x)
                      : wide3_add(wide_mat3_apply(keep, move), wide3_add(wide_mat3_apply(pull, latest), push));
        Wide3 place =
            wide3_select(wide_greater(wide_load(weights + first), WIDE_ZERO), wide3_add(latest, move), earlier);
        if (tethered) {
            Tension tension = tension_of(&tethers[first / LANES], targets, place, scale);
            place = wide3_add_scaled(place, tension.way, tension_pull(tension, stiffness));
        }
        points_store(position, first, place);
    }
}

void WIDE(tile_integrate)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    IndexSpan particles = tile_particles(work->tile);
    size_t tethers = sheet->rates.tethers > 0 ? sheet->tethers->per_particle : 0;
    bool alone = tethers == 1;
    if (!sheet->stride.simple)
        integrate(sheet, particles, false, alone);
    else if (alone)
        integrate(sheet, particles, true, true);
    else
        integrate(sheet, particles, true, false);
    if (tethers && !alone) pull_tethers(work);
}

void WIDE(tile_limit)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    if (!sheet->max_distances && !sheet->backstop_distances) return;
    WideMat3 rotation = wide_mat3_splat(sheet->frame.rotation);
    IndexSpan particles = tile_particles(work->tile);
    float radius = sheet->source->backstop.radius;
    for (size_t first = particles.begin; first < particles.end; first += LANES) {
        Wide3 start = points_load(sheet->places[0], first), at = points_load(sheet->position, first);
        Wide3 place = wide3_add_scaled(start, wide3_sub(points_load(sheet->places[1], first), start),
                                       wide_splat(sheet->share_now));
        place = wide3_add(wide_mat3_apply(rotation, place), wide3_splat(sheet->frame.position));
        if (sheet->max_distances) {
            Wide3 way = wide3_sub(place, at);
            Wide limit = wide_load(sheet->max_distances + first),
                 excess = 1.0F - limit * wide3_inverse_length(way);
            WideMask over =
                free_lanes(sheet, first) & wide_greater(excess, WIDE_ZERO) & wide_greater(limit, WIDE_ZERO);
            at = wide3_add_scaled(at, way, wide_keep(over, excess * sheet->rates.max_distance));
        }
        if (sheet->backstop_distances) {
            Wide3 normal = wide_mat3_apply(rotation, points_load(sheet->normals, first));
            Wide3 out = wide3_add_scaled(wide3_sub(at, place), normal,
                                         wide_load(sheet->backstop_distances + first) + radius);
            Wide depth = radius * wide3_inverse_length(out) - 1.0F;
            at = wide3_add_scaled(at, out,
                                  wide_keep(free_lanes(sheet, first) & wide_greater(depth, WIDE_ZERO), depth));
        }
        points_store(sheet->position, first, at);
    }
}
