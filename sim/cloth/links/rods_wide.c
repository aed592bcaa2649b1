// The cloth's edges and faces against the rods of thin obstacles, which could pass between its particles.
// Eight triangles are tested at once, and each that a rod has met is then pushed back by itself.
#include "sim/cloth/kernels.h"
#include "sim/cloth/links/contact_wide.h"

enum { MOST_ADVANCES = 3 };
// Next to a held corner, a free one moves at most this many times as far as the point that is pushed.
#define MOST_LEVERAGE 4.0F

typedef struct TriangleLanes {
    const Triangle *triangles;
    WideMask used;
    Wide3 before[3], now[3];
} TriangleLanes;

// Where a rod meets each triangle: the weights of its corners, and the share of the way along the rod.
typedef struct Catch {
    WideMask hit;
    Wide weights[3], share;
    Wide3 normal;
} Catch;

WIDE_INLINE Wide3 between(Wide3 a, Wide3 b, Wide share) { return wide3_add_scaled(a, wide3_sub(b, a), share); }
WIDE_INLINE Wide unit_clamp(Wide a) { return wide_clamp(a, WIDE_ZERO, wide_splat(1)); }

WIDE_INLINE Wide3 rod_end(const Rod *rod, int end, Wide time) {
    return between(wide3_splat(rod->ends[0][end]), wide3_splat(rod->ends[1][end]), time);
}

static float clearance(const ClothSheet *sheet) {
    return float_max(sheet->source->thickness, CLOTH_LEAST_CLEARANCE);
}

static void push_back(TileWork *work, const Rod *rod, const uint32_t corners[3], const float weights[3],
                      float share, Vec3 normal) {
    const ClothSheet *sheet = work->sheet;
    Vec3 before = vec3_negate(vec3_lerp(rod->ends[0][0], rod->ends[0][1], share));
    Vec3 now = vec3_negate(vec3_lerp(rod->ends[1][0], rod->ends[1][1], share));
    float inverse_mass = 0, plain_inverse_mass = 0;
    for (int k = 0; k < 3; k++) {
        before = vec3_add_scaled(before, points_get(sheet->previous, corners[k]), weights[k]);
        now = vec3_add_scaled(now, points_get(sheet->position, corners[k]), weights[k]);
        inverse_mass += weights[k] * weights[k] * sheet->inverse_masses[corners[k]];
        plain_inverse_mass += weights[k] * sheet->inverse_masses[corners[k]];
    }
    float radius = rod->radii[0] + (rod->radii[1] - rod->radii[0]) * share;
    float depth = radius + clearance(sheet) - vec3_dot(normal, now);
    if (!(depth > 0 && inverse_mass > 0)) return;
    inverse_mass = float_max(inverse_mass, plain_inverse_mass / MOST_LEVERAGE);
    const Obstacle *obstacle = &work->obstacles.list.items[rod->obstacle];
    // The rod's surface also turns about its axis.
    Vec3 travel = vec3_sub(vec3_sub(now, before),
                           mat3_apply(obstacle->turn, vec3_scale(normal, radius + clearance(sheet))));
    Vec3 slip = vec3_add_scaled(travel, normal, -vec3_dot(travel, normal));
    float buried = float_clamp(depth + vec3_dot(travel, normal), 0, depth);

    float grip = float_min(depth * sheet->source->friction / (vec3_length(slip) + CLOTH_TINY), 1);
    Vec3 push = vec3_add_scaled(vec3_scale(normal, depth), slip, -grip);
    tile_note_blow(work, obstacle, depth);
    for (int k = 0; k < 3; k++) {
        float part = weights[k] * sheet->inverse_masses[corners[k]] / inverse_mass;
        if (part == 0) continue;
        points_move(sheet->position, corners[k], vec3_scale(push, part));
        points_move(sheet->previous, corners[k], vec3_scale(normal, buried * part));
    }
    work->caught = true;
}

static void push_lanes(TileWork *work, const Rod *rod, const TriangleLanes *lanes, const Catch *found) {
    for (uint32_t bits = wide_mask_bits(found->hit); bits;) {
        int lane = next_lane(&bits);
        float weights[3] = {found->weights[0][lane], found->weights[1][lane], found->weights[2][lane]};
        push_back(work, rod, lanes->triangles[lane].corners, weights, found->share[lane],
                  wide3_lane(found->normal, lane));
    }
}

// The shares along two segments, from `a` by `u` and from `b` by `v`, at which they are nearest.
WIDE_INLINE void nearest_shares(Wide3 a, Wide3 u, Wide3 b, Wide3 v, Wide *along_u, Wide *along_v) {
    Wide3 gap = wide3_sub(a, b), across = wide3_cross(u, v);
    Wide uv = wide3_dot(u, v),
         first = unit_clamp(wide3_dot(wide3_cross(v, gap), across) / (wide3_dot(across, across) + CLOTH_TINY));
    *along_v = unit_clamp(wide_fma(uv, first, wide3_dot(v, gap)) / (wide3_dot(v, v) + CLOTH_TINY));
    *along_u = unit_clamp((uv * *along_v - wide3_dot(u, gap)) / (wide3_dot(u, u) + CLOTH_TINY));
}

// As for particles, a plane between the two is taken where they were, and again nearer to where they meet.
static Catch catch_edge(const ClothSheet *sheet, const Rod *rod, const TriangleLanes *lanes, WideMask near,
                        int from) {
    int to = (from + 1) % 3;
    Catch found = {.hit = near};
    Wide time = WIDE_ZERO, along = WIDE_ZERO, one = wide_splat(1);
    for (int advance = 0; advance <= MOST_ADVANCES; advance++) {
        Wide3 a = between(lanes->before[from], lanes->now[from], time),
              b = between(lanes->before[to], lanes->now[to], time);
        Wide3 p = rod_end(rod, 0, time), q = rod_end(rod, 1, time);
        nearest_shares(a, wide3_sub(b, a), p, wide3_sub(q, p), &along, &found.share);
        Wide3 way = wide3_sub(between(a, b, along), between(p, q, found.share));
        found.normal = wide3_scale(way, wide3_inverse_length(way));
        Wide kept = found.share * (rod->radii[1] - rod->radii[0]) + (rod->radii[0] + clearance(sheet));
        Wide3 last = wide3_sub(between(lanes->now[from], lanes->now[to], along),
                               between(rod_end(rod, 0, one), rod_end(rod, 1, one), found.share));
        Wide gap = wide3_dot(way, found.normal) - kept, depth = kept - wide3_dot(last, found.normal);
        found.hit &= wide_greater(depth, WIDE_ZERO);
        WideMask far = found.hit & wide_greater(gap, wide_splat(clearance(sheet)));
        if (!wide_any(far)) break;
        time += wide_keep(far, (one - time) * gap / (gap + depth));
    }
    found.weights[from] = one - along;
    found.weights[to] = along;
    return found;
}

WIDE_INLINE Wide3 face_normal(const Wide3 corners[3]) {
    return wide3_cross(wide3_sub(corners[1], corners[0]), wide3_sub(corners[2], corners[0]));
}

static Catch catch_tip(const ClothSheet *sheet, const Rod *rod, const TriangleLanes *lanes, WideMask near,
                       int end) {
    Wide3 before = face_normal(lanes->before), now = face_normal(lanes->now), corners[3];
    Wide start = wide3_dot(before, wide3_sub(lanes->before[0], wide3_splat(rod->ends[0][end]))) *
                 wide3_inverse_length(before);
    Wide3 normal = wide3_scale(now, wide_negate_where(wide_less(start, WIDE_ZERO), wide3_inverse_length(now)));
    float kept = rod->radii[end] + clearance(sheet);
    Wide gap = wide_max(wide_abs(start) - kept, WIDE_ZERO);
    Wide depth = kept - wide3_dot(normal, wide3_sub(lanes->now[0], wide3_splat(rod->ends[1][end])));
    Catch found = {
        .hit = near & wide_greater(depth, WIDE_ZERO), .share = wide_splat((float)end), .normal = normal};
    if (!wide_any(found.hit)) return found;
    Wide time = wide_keep(found.hit, gap / (gap + depth));
    for (int k = 0; k < 3; k++)
        corners[k] = wide3_sub(between(lanes->before[k], lanes->now[k], time), rod_end(rod, end, time));
    Wide3 area = face_normal(corners);
    Wide squared = wide3_dot(area, area), inverse = wide_inverse_or_zero(squared);
    for (int k = 0; k < 3; k++) {
        found.weights[k] = wide3_dot(wide3_cross(corners[(k + 1) % 3], corners[(k + 2) % 3]), area) * inverse;
        found.hit &= wide_greater(found.weights[k], WIDE_ZERO);
    }
    return found;
}

static void load_triangles(TriangleLanes *lanes, const ClothSheet *sheet, uint32_t first, uint32_t count) {
    lanes->triangles = sheet->mesh->triangles.items + first;
    lanes->used = wide_first_lanes((int32_t)count);
    for (int k = 0; k < 3; k++) {
        WideInt corners;
        for (uint32_t lane = 0; lane < LANES; lane++)
            corners[lane] = (int32_t)lanes->triangles[lane < count ? lane : 0].corners[k];
        lanes->before[k] = points_pick(sheet->previous, corners);
        lanes->now[k] = points_pick(sheet->position, corners);
    }
}

static void catch_triangles(TileWork *work, const TriangleLanes *lanes, const Rod *rods, const Rod *end) {
    Wide3 low = lanes->now[0], high = low;
    for (int k = 0; k < 3; k++) {
        low = wide3_min(low, wide3_min(lanes->before[k], lanes->now[k]));
        high = wide3_max(high, wide3_max(lanes->before[k], lanes->now[k]));
    }
    for (const Rod *rod = rods; rod < end; rod++) {
        WideMask near =
            lanes->used & wide_bounds_overlap(low, high, bounds_grow(rod->bounds, clearance(work->sheet)));
        if (!wide_any(near)) continue;
        for (int feature = 0; feature < 5; feature++) {
            Catch found = feature < 2 ? catch_tip(work->sheet, rod, lanes, near, feature)
                                      : catch_edge(work->sheet, rod, lanes, near, feature - 2);
            push_lanes(work, rod, lanes, &found);
        }
    }
}

void WIDE(tile_catch_rods)(TileWork *work) {
    const Rod *rods = work->obstacles.rods.items;
    size_t count = work->obstacles.rods.count;
    work->caught = false;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && rods[end].patch == rods[begin].patch) end++;
        IndexSpan triangles = work->sheet->mesh->patches.items[rods[begin].patch].triangles;
        for (uint32_t first = triangles.begin; first < triangles.end; first += LANES) {
            TriangleLanes lanes;
            load_triangles(&lanes, work->sheet, first, triangles.end - first);
            catch_triangles(work, &lanes, rods + begin, rods + end);
        }
    }
}
