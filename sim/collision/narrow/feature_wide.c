// Features are clipped as outlines in the plane square to the normal, with one's sides across the lanes.
#include "sim/collision/narrow/feature.h"

static const uint32_t IN_ORDER[RIM_CORNERS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
// A rod's side is over a point where it faces the normal within this.
static const float UNDER_SQUARED_COSINE = 0.9F;
// Deeper than this share of its radius, the normal is not exact enough for such points.
static const float UNDER_DEPTH = 0.05F;
static const Solid COMMON_FRAME = {.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

WIDE_INLINE Wide with_sign_of(Wide signs, float size) {
    return (Wide)(((WideInt)signs & INT32_MIN) | (WideInt)wide_splat(size));
}

WIDE_INLINE void stretch(Wide3 *corners, Vec3 half) {
    *corners = (Wide3){with_sign_of(corners->x, half.x), with_sign_of(corners->y, half.y),
                       with_sign_of(corners->z, half.z)};
}

void WIDE(solid_stretch_box)(Solid *solid, BoxHull *box) {
    Hull *hull = &box->hull;
    Vec3 half = solid->geometry->half_size;
    solid->hull = hull;
    if (vec3_is_zero(vec3_sub(half, box->half_size))) return;
    box->half_size = half;
    hull->inner_radius = solid->geometry->thickness;
    stretch(hull->vertex_blocks, half);
    hull->face_blocks->w = wide3_dot(wide3_abs(wide3_from4(*hull->face_blocks)), wide3_splat(half));
    for (uint32_t i = 0; i < geometry_blocks(hull->edge_count); i++) {
        stretch(&hull->edge_blocks[i].start, half);
        stretch(&hull->edge_blocks[i].end, half);
    }
    for (int i = 0; i < LANES; i++) box->vertices[i] = wide3_lane(*hull->vertex_blocks, i);
    for (uint32_t i = 0; i < COUNT_OF(box->faces); i++) box->faces[i].offset = hull->face_blocks->w[i];
}

Vec3 WIDE(feature_rim_corner)(uint32_t index) {
    static const float sines[RIM_CORNERS / 2] = {0, 0.38268343F, 0.70710678F, 0.92387953F,
                                                 1, 0.92387953F, 0.70710678F, 0.38268343F};
    uint32_t ahead = (index + RIM_CORNERS / 4) % RIM_CORNERS, half = RIM_CORNERS / 2;
    return (Vec3){index < half ? sines[index] : -sines[index - half], 0,
                  ahead < half ? sines[ahead] : -sines[ahead - half]};
}

static void start_own(Feature *feature, const Solid *solid, uint32_t count, Vec3 normal) {
    feature->solid = solid;
    feature->vertices = feature->own_vertices;
    feature->corners = IN_ORDER;
    feature->count = count;
    feature->normal = normal;
    feature->radius = 0;
}

void WIDE(feature_of_triangle)(Feature *feature, const Vec3 corners[3], const Vec3 *normal) {
    start_own(feature, &COMMON_FRAME, 3, *normal);
    feature->vertices = corners;
}

static void end_of_cylinder(Feature *feature, const Solid *solid, float side) {
    start_own(feature, solid, RIM_CORNERS, solid->rotation.y);
    for (uint32_t i = 0; i < RIM_CORNERS; i++) {
        feature->own_vertices[i] = vec3_scale(WIDE(feature_rim_corner)(i), solid->geometry->radius);
        feature->own_vertices[i].y = side * solid->geometry->half_length;
    }
}

void WIDE(feature_facing)(Feature *feature, const Solid *solid, const Vec3 *direction) {
    const Geometry *geometry = solid->geometry;
    Vec3 local = mat3_apply_transposed(solid->rotation, *direction);
    if (solid->hull) {
        uint32_t vertex = hull_furthest_vertex(solid->hull, local).index;
        feature_of_face(feature, solid, hull_facing_face(solid->hull, vertex, local, geometry->reach));
    } else if (geometry->kind == GEOMETRY_CYLINDER && fabsf(local.y) > END_COSINE) {
        end_of_cylinder(feature, solid, local.y < 0 ? -1 : 1);
    } else {
        bool round = geometry->kind != GEOMETRY_CYLINDER;
        Vec3 line = round ? vec3_splat(0) : geometry_support(geometry, local);
        start_own(feature, solid, 2, vec3_splat(0));
        feature->radius = round ? geometry->radius : 0;
        feature->own_vertices[0] = (Vec3){line.x, -geometry->half_length, line.z};
        feature->own_vertices[1] = (Vec3){line.x, geometry->half_length, line.z};
    }
}

void WIDE(feature_add_parallel)(NarrowScratch *scratch, const Vec3 first[2], float first_radius,
                                const Vec3 second[2], float second_radius, const Vec3 *normal, float margin) {
    Vec3 way = vec3_sub(first[1], first[0]), other = vec3_sub(second[1], second[0]);
    float squared = vec3_length_squared(way), other_squared = vec3_length_squared(other);
    if (!(vec3_length_squared(vec3_cross(way, other)) < PARALLEL_SQUARED_SINE * squared * other_squared))
        return;
    float from = vec3_dot(vec3_sub(second[0], first[0]), way) / squared,
          to = from + vec3_dot(other, way) / squared;
    float ends[2] = {float_max(float_min(from, to), 0), float_min(float_max(from, to), 1)};
    for (int i = 0; i < 2 && ends[0] < ends[1]; i++) {
        Vec3 core = vec3_add_scaled(first[0], way, ends[i]);
        Vec3 gap = vec3_sub(vec3_add_scaled(second[0], other, (ends[i] - from) / (to - from)), core);
        float along = vec3_dot(gap, *normal), radii = first_radius + second_radius;
        // A rod that has strayed to the side is further off than the normal alone says.
        float separation = (along > 0 && radii > 0 ? vec3_length(gap) : along) - radii;
        if (separation <= margin)
            scratch_add_point(scratch, vec3_add_scaled(core, *normal, first_radius), separation);
    }
}

// Eight corners of an outline, and the way from each to the next. Z is the height along the normal.
typedef struct OutlineBlock {
    Wide3 corner, side;
    Wide outward_x, outward_y, limit; // a point is inside the side if x * outward_x + y * outward_y <= limit
    WideMask used;
} OutlineBlock;

typedef struct ClipOutline {
    OutlineBlock *blocks;
    uint32_t count;
    Vec3 slope; // its height is slope.x * x + slope.y * y + slope.z
} ClipOutline;

typedef struct Clipping {
    NarrowScratch *scratch;
    Mat3 axes; // z is the normal
    float margin, deepest;
    float first_radius, radii;
    bool subject_is_first;
} Clipping;

WIDE_INLINE Wide3 load_corners(const Feature *feature, uint32_t from) {
    const Vec3 *v[LANES];
#pragma GCC unroll 8
    for (uint32_t i = 0; i < LANES; i++)
        v[i] = &feature->vertices[feature->corners[from + i < feature->count ? from + i : 0]];
    return (Wide3){{v[0]->x, v[1]->x, v[2]->x, v[3]->x, v[4]->x, v[5]->x, v[6]->x, v[7]->x},
                   {v[0]->y, v[1]->y, v[2]->y, v[3]->y, v[4]->y, v[5]->y, v[6]->y, v[7]->y},
                   {v[0]->z, v[1]->z, v[2]->z, v[3]->z, v[4]->z, v[5]->z, v[6]->z, v[7]->z}};
}

WIDE_INLINE Wide3 next_lanes(Wide3 a) {
    WideInt next = WIDE_LANE_NUMBERS + 1;
    return (Wide3){wide_permute(a.x, next), wide_permute(a.y, next), wide_permute(a.z, next)};
}

WIDE_INLINE void project(ClipOutline *outline, const Feature *feature, const Mat3 *axes, float widening) {
    Vec3 normal = mat3_apply_transposed(*axes, feature->normal);
    WideMat3 rotation = wide_mat3_splat(feature->solid->rotation), view = wide_mat3_splat(*axes);
    Wide3 position = wide3_splat(feature->solid->position);
    WideMask clockwise = wide_int_splat(normal.z < 0 ? -1 : 0);
    outline->count = feature->count;
    for (uint32_t from = 0; from < feature->count; from += LANES) {
        OutlineBlock *block = &outline->blocks[from / LANES];
        Wide3 local = load_corners(feature, from);
        Wide3 corner = wide_mat3_apply_transposed(view, wide3_add(position, wide_mat3_apply(rotation, local)));
        Wide3 side = wide3_sub(next_lanes(corner), corner);
        if (feature->count > LANES)
            side = wide_mat3_apply_transposed(
                view, wide_mat3_apply(rotation, wide3_sub(load_corners(feature, from + 1), local)));
        Wide x = wide_negate_where(clockwise, side.y), y = wide_negate_where(~clockwise, side.x);
        Wide limit = wide_fma(x, corner.x, wide_fma(y, corner.y, (wide_abs(x) + wide_abs(y)) * widening));
        *block = (OutlineBlock){corner, side, x, y, limit, wide_first_lanes((int32_t)(feature->count - from))};
    }
    float scale = normal.z != 0 ? 1 / normal.z : 0;
    outline->slope = (Vec3){-normal.x * scale, -normal.y * scale,
                            vec3_dot(normal, wide3_lane(outline->blocks->corner, 0)) * scale};
}

WIDE_INLINE Wide height_of(const ClipOutline *outline, Wide3 at) {
    return wide_fma(at.x, wide_splat(outline->slope.x),
                    wide_fma(at.y, wide_splat(outline->slope.y), wide_splat(outline->slope.z)));
}

// How far points are outside one side of an outline, times its length.
WIDE_INLINE Wide outside(const ClipOutline *outline, uint32_t side, Wide x, Wide y) {
    const OutlineBlock *block = &outline->blocks[side / LANES];
    uint32_t lane = side % LANES;
    return wide_fma(x, wide_splat(block->outward_x[lane]),
                    wide_fma(y, wide_splat(block->outward_y[lane]), wide_splat(-block->limit[lane])));
}

WIDE_INLINE void add_points(Clipping *clipping, WideMask mask, Wide3 at, Wide subject, Wide window) {
    Wide first = clipping->subject_is_first ? subject : window,
         second = clipping->subject_is_first ? window : subject;
    Wide separations = second - first - clipping->radii;
    at.z = first + clipping->first_radius;
    Wide3 positions = wide_mat3_apply(wide_mat3_splat(clipping->axes), at);
    PointArray *points = &clipping->scratch->points;
    FOR_EACH_LANE(lane, mask & wide_less_equal(separations, wide_splat(clipping->margin))) {
        points->items[points->count++] = (ManifoldPoint){wide3_lane(positions, lane), separations[lane]};
        clipping->deepest = float_min(clipping->deepest, separations[lane]);
    }
}

// Cuts the subject's sides to the window (Liang and Barsky). Returns whether any was cut.
WIDE_INLINE bool cut_sides(Clipping *clipping, const OutlineBlock *block, const ClipOutline *window) {
    Wide enter = WIDE_ZERO, leave = wide_splat(1);
    Wide end_x = block->corner.x + block->side.x, end_y = block->corner.y + block->side.y;
    WideMask kept = block->used, cut = {0};
    for (uint32_t side = 0; side < window->count; side++) {
        Wide start = outside(window, side, block->corner.x, block->corner.y),
             end = outside(window, side, end_x, end_y);
        WideMask starts_out = wide_greater(start, WIDE_ZERO), ends_out = wide_greater(end, WIDE_ZERO);
        Wide crossing = start / (start - end);
        kept &= ~(starts_out & ends_out);
        cut |= starts_out | ends_out;
        enter = wide_max(enter, wide_keep(starts_out, crossing));
        leave = wide_select(ends_out, wide_min(crossing, leave), leave);
    }
    kept &= wide_less_equal(enter, leave);
    Wide3 at = wide3_add_scaled(block->corner, block->side, enter);
    add_points(clipping, kept, at, at.z, height_of(window, at));
    if (!wide_any(cut & block->used)) return false;
    at = wide3_add_scaled(block->corner, block->side, leave);
    add_points(clipping, kept & wide_less(leave, wide_splat(1)), at, at.z, height_of(window, at));
    return true;
}

WIDE_INLINE void add_covered_corners(Clipping *clipping, const OutlineBlock *block,
                                     const ClipOutline *subject) {
    WideMask covered = block->used;
    for (uint32_t side = 0; side < subject->count; side++)
        covered &= wide_less_equal(outside(subject, side, block->corner.x, block->corner.y), WIDE_ZERO);
    add_points(clipping, covered, block->corner, height_of(subject, block->corner), block->corner.z);
}

static float clip_rods(NarrowScratch *scratch, const Feature *first, const Feature *second, const Vec3 *normal,
                       float margin) {
    Vec3 ends[2][2];
    for (int i = 0; i < 2; i++) {
        ends[0][i] = solid_point(first->solid, first->vertices[first->corners[i]]);
        ends[1][i] = solid_point(second->solid, second->vertices[second->corners[i]]);
    }
    WIDE(feature_add_parallel)(scratch, ends[0], first->radius, ends[1], second->radius, normal, margin);
    float deepest = INFINITY;
    for (size_t i = 0; i < scratch->points.count; i++)
        deepest = float_min(deepest, scratch->points.items[i].separation);
    return deepest;
}

// Adds the point of an edge with the place where a rod's side is over it. `point` is from the rod's centre.
static void add_under_rod(Clipping *clipping, const Solid *rod, Vec3 point) {
    Vec3 axis = rod->rotation.y, normal = clipping->axes.z,
         up = clipping->subject_is_first ? vec3_negate(normal) : normal;
    Vec3 from = vec3_add_scaled(point, axis, -vec3_dot(point, axis)),
         way = vec3_add_scaled(up, axis, -vec3_dot(up, axis));
    float radius = rod->geometry->radius, squared = vec3_length_squared(way), closing = -vec3_dot(from, way),
          half_chord = closing * closing - squared * (vec3_length_squared(from) - radius * radius);
    if (half_chord < UNDER_SQUARED_COSINE * radius * radius) return;
    float separation = (closing - sqrtf(half_chord)) / squared;
    if (separation > clipping->margin || separation < -UNDER_DEPTH * radius) return;
    point = vec3_add(point, rod->position);
    scratch_add_point(clipping->scratch,
                      clipping->subject_is_first ? vec3_add_scaled(point, up, separation) : point, separation);
    clipping->deepest = float_min(clipping->deepest, separation);
}

// A rod that lies along an edge is seen right over it, so the slightest yaw cuts it short. The edge still has
// to stop the rest of it.
static void add_along_edges(Clipping *clipping, const Solid *rod, const Feature *face) {
    Vec3 axis = rod->rotation.y;
    float half = rod->geometry->half_length - clipping->margin * fabsf(vec3_dot(axis, clipping->axes.z));
    Vec3 to = vec3_sub(solid_point(face->solid, face->vertices[face->corners[face->count - 1]]), rod->position);
    for (uint32_t i = 0; half > 0 && i < face->count; i++) {
        Vec3 from = to;
        to = vec3_sub(solid_point(face->solid, face->vertices[face->corners[i]]), rod->position);
        Vec3 way = vec3_sub(to, from);
        float along = vec3_dot(way, axis), start = vec3_dot(from, axis);
        if (!(along * along > (1 - PARALLEL_SQUARED_SINE) * vec3_length_squared(way))) continue;
        float first = float_clamp((-half - start) / along, 0, 1),
              last = float_clamp((half - start) / along, 0, 1);
        if (first == last) continue;
        add_under_rod(clipping, rod, vec3_add_scaled(from, way, first));
        add_under_rod(clipping, rod, vec3_add_scaled(from, way, last));
    }
}

float WIDE(feature_clip)(NarrowScratch *scratch, const Feature *first, const Feature *second,
                         const Vec3 *normal, float margin, float slop) {
    scratch->points.count = 0;
    if (first->count == 2 && second->count == 2) return clip_rods(scratch, first, second, normal, margin);
    float first_facing = fabsf(vec3_dot(first->normal, *normal)),
          second_facing = fabsf(vec3_dot(second->normal, *normal));
    if (float_max(first_facing, second_facing) < UPRIGHT_COSINE) return INFINITY;
    // The feature that faces the normal more squarely is the window through which the other is seen.
    bool subject_is_first = first_facing <= second_facing;
    const Feature *seen = subject_is_first ? first : second, *frame = subject_is_first ? second : first;
    uint32_t seen_blocks = geometry_blocks(seen->count), frame_blocks = geometry_blocks(frame->count);
    size_t floats = (seen_blocks + frame_blocks) * (sizeof(OutlineBlock) / sizeof(float));
    if (!scratch_check(scratch, ARRAY_RESERVE(scratch->outlines, floats) &&
                                    ARRAY_RESERVE(scratch->points, 2 * seen->count + frame->count)))
        return INFINITY;

    Vec3 across = vec3_perpendicular(*normal);
    Clipping clipping = {scratch,         {across, vec3_cross(*normal, across), *normal},
                         margin,          INFINITY,
                         first->radius,   first->radius + second->radius,
                         subject_is_first};
    ClipOutline subject = {.blocks = (OutlineBlock *)scratch->outlines.items},
                window = {.blocks = subject.blocks + seen_blocks};
    project(&subject, seen, &clipping.axes, 0);
    project(&window, frame, &clipping.axes, WIDENING_SHARE * slop);
    bool cut = false;
    for (uint32_t i = 0; i < seen_blocks; i++) cut |= cut_sides(&clipping, &subject.blocks[i], &window);
    if (cut && float_min(first_facing, second_facing) > UPRIGHT_COSINE)
        for (uint32_t i = 0; i < frame_blocks; i++) add_covered_corners(&clipping, &window.blocks[i], &subject);
    if (cut && seen->count == 2 && frame->solid->hull) add_along_edges(&clipping, seen->solid, frame);
    return clipping.deepest;
}
