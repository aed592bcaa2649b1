// A polyhedron that skims slight ridges. Two polyhedral surfaces first touch where a vertex of one meets a face
// of the other, or where two edges cross. Any other near point has one of those nearer, so no face is clipped.
#include "sim/collision/narrow/view.h"
#include "sim/geometry/box_tree_lanes.h"

// A contact is kept this far outside the directions that its ridge admits, at most, or the shape would rock.
#define WIDEST_LEEWAY 0.1F
// Edges nearer to parallel than this squared sine give no direction, and their ends serve instead.
#define PARALLEL_EDGES 1e-5F
// A travel of under this share of the margin has little say in which triangle a ridge belongs to.
#define IDLE_SHARE 0.1F

// Eight ridges in the hull's frame, each with the normal of one of its triangles and the way out of that.
typedef struct RidgeLanes {
    Wide3 start, way, up, outward;
    Wide bend;
    WideMask used;
    WideInt triangles, corners;
    Vec3 travel;
} RidgeLanes;

// Seen along the ridges, each is a point and the shape's edge a line. These are its components there.
typedef struct Section {
    Wide out, up;
} Section;

WIDE_INLINE Section section_of(const RidgeLanes *lanes, Wide3 way) {
    return (Section){wide3_dot(lanes->outward, way), wide3_dot(lanes->up, way)};
}

// Where along the shape's edge it passes over the ridges, which start at `apart` from it. `per_way` is its way
// in the section, over the square of that.
WIDE_INLINE WideMask crosses(const RidgeLanes *lanes, Wide3 way, Section per_way, Wide3 apart, Wide *along) {
    // More than rounding can move a crossing past the end of a ridge.
    const float spare = 1e-4F;
    Section seen = section_of(lanes, apart);
    Wide s = *along = wide_fma(seen.out, per_way.out, seen.up * per_way.up),
         t = wide3_dot(wide3_sub(wide3_scale(way, s), apart), lanes->way) / wide3_dot(lanes->way, lanes->way);
    return wide_greater_equal(wide_min(s * (1.0F - s), t * (1.0F - t)), wide_splat(-spare));
}

// An edge that the travel brings down on the ridges' lines counts where it lands, and any other where it is.
WIDE_INLINE void offer_crossings(SurfaceVisit *visit, const RidgeLanes *lanes, Vec3 start, Vec3 end) {
    Wide3 way = wide3_splat(vec3_sub(end, start));
    float squared_length = vec3_length_squared(vec3_sub(end, start)),
          leeway = float_min(visit->margin / sqrtf(squared_length), WIDEST_LEEWAY);
    Section seen = section_of(lanes, way);
    Wide squared = wide_fma(seen.out, seen.out, seen.up * seen.up), scale = 1.0F / wide_sqrt(squared);
    // The direction that is square to both is rise * up + lean * outward.
    Wide rise = wide_abs(seen.out) * scale,
         lean = wide_negate_where(wide_greater(seen.out, WIDE_ZERO), seen.up) * scale;
    Wide3 up = wide3_add_scaled(wide3_scale(lanes->up, rise), lanes->outward, lean),
          travel = wide3_splat(lanes->travel), apart = wide3_sub(lanes->start, wide3_splat(start));
    Wide gaps = -wide3_dot(up, apart), approach = -wide3_dot(up, travel), along, landing;
    Section per_way = {seen.out * scale * scale, seen.up * scale * scale};
    WideMask found = lanes->used & wide_greater_equal(lean, wide_splat(-leeway)) &
                     wide_less_equal(lean, lanes->bend + leeway) &
                     wide_greater(squared, wide_splat(PARALLEL_EDGES * squared_length)) &
                     wide_less_equal(gaps, view_margin(visit, approach));
    if (!wide_any(found)) return;
    WideMask lands = found & wide_greater(gaps, WIDE_ZERO) & wide_less(gaps, approach);
    WideMask now =
        crosses(lanes, way, per_way, apart, &along) & ~(lands & wide_greater(gaps, wide_splat(visit->slop)));
    if (wide_any(lands)) {
        lands &= crosses(lanes, way, per_way, wide3_sub_scaled(apart, travel, gaps / approach), &landing);
        along = wide_select(now, along, landing);
    }
    found &= now | lands;
    if (!wide_any(found)) return;
    visit->deep |= wide_any(found & wide_less(gaps, wide_splat(-DEEP_SLOPS * visit->slop)));
    WideMat3 rotation = wide_mat3_splat(visit->body.rotation);
    Wide3 positions = wide_mat3_apply(rotation, wide3_add_scaled(wide3_splat(start), way, along));
    up = wide_mat3_apply(rotation, up);
    FOR_EACH_LANE(lane, found)
    visit_add(visit, (uint32_t)lanes->triangles[lane], wide3_lane(up, lane),
              (ManifoldPoint){wide3_lane(positions, lane), gaps[lane]});
}

// Only an edge that is low, and no steeper than a ridge's other side, can rest on it.
static void offer_edges(SurfaceVisit *visit, const RidgeLanes *lanes) {
    const Hull *hull = visit->body.hull;
    if (!scratch_check(visit->scratch, ARRAY_RESERVE(visit->scratch->heights, hull->vertex_count))) return;
    Wide *heights = visit->scratch->heights.items,
         most_rise = lanes->bend * (2 * visit->body.geometry->reach) + visit->margin;
    Wide highest =
        wide_select(lanes->used, wide3_dot(lanes->up, lanes->start) + visit->margin, wide_splat(-INFINITY));
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        heights[i] = wide3_dot(lanes->up, wide3_splat(hull->vertices[i]));
    for (uint32_t from = 0; from < hull->edge_count; from += 32) {
        uint32_t level = 0, count = hull->edge_count - from < 32 ? hull->edge_count - from : 32;
        for (uint32_t i = 0; i < count; i++) {
            Wide start = heights[hull->edges[from + i].start], end = heights[hull->edges[from + i].end];
            level |= (uint32_t)wide_any(wide_less_equal(wide_min(start, end), highest) &
                                        wide_less_equal(wide_abs(start - end), most_rise))
                     << i;
        }
        for (; level; level &= level - 1) {
            const HullEdge *edge = &hull->edges[from + lowest_lane(level)];
            offer_crossings(visit, lanes, hull->vertices[edge->start], hull->vertices[edge->end]);
        }
    }
}

// `corner` is in the hull's frame, and `face` is the one that it is furthest above.
static void offer_peak(SurfaceVisit *visit, const RidgeLanes *lanes, int lane, int end, Vec3 corner,
                       Extreme face) {
    const Hull *hull = visit->body.hull;
    uint32_t triangle = (uint32_t)lanes->triangles[lane];
    Vec3 normal = hull->faces[face.index].normal, up = mat3_apply(visit->body.rotation, vec3_negate(normal));
    if (!WIDE(sheet_is_peak)(&visit->sheet, triangle, (lanes->corners[lane] + end) % 3, &up)) return;
    float approach = vec3_dot(lanes->travel, normal), tolerance = TOLERANCE_SHARE * visit->slop;
    Vec3 touched = vec3_add_scaled(corner, normal, -face.value);
    bool lands = face.value > 0 && face.value < approach;
    if ((lands && face.value > visit->slop) || !hull_contains(hull, touched, tolerance)) {
        if (!lands) return;
        touched = vec3_add_scaled(corner, lanes->travel, -face.value / approach);
        if (!hull_contains(hull, touched, tolerance)) return;
    }
    visit_add(visit, triangle, up, (ManifoldPoint){mat3_apply(visit->body.rotation, touched), face.value});
}

// Several ridges end at each peak, mostly one soon after another.
WIDE_INLINE bool is_new_peak(Ridges *ridges, Vec3 corner, float tolerance) {
    Wide3 apart = wide3_sub(ridges->peaks, wide3_splat(corner));
    if (wide_any(wide_less_equal(wide3_dot(apart, apart), wide_splat(tolerance * tolerance)))) return false;
    ridges->peaks =
        wide3_select(wide_int_equal(WIDE_LANE_NUMBERS, wide_int_splat((int32_t)(ridges->peak_count++ % LANES))),
                     wide3_splat(corner), ridges->peaks);
    return true;
}

// Every peak is an end of a ridge that does not rise from it.
static void offer_peaks(Ridges *ridges, SurfaceVisit *visit, const RidgeLanes *lanes, int end) {
    const Hull *hull = visit->body.hull;
    float reach = visit->body.geometry->reach + visit->margin;
    Wide3 corners = end ? wide3_add(lanes->start, lanes->way) : lanes->start;
    WideMask near = lanes->used & wide_less_equal(wide3_dot(corners, corners), wide_splat(reach * reach));
    if (!wide_any(near)) return;
    Largest faces = largest_start();
    for (uint32_t i = 0; i < hull->face_count; i++) {
        Wide heights = wide3_dot(corners, wide3_splat(hull->faces[i].normal)) - hull->faces[i].offset;
        faces.indices =
            wide_int_select(wide_greater(heights, faces.values), wide_int_splat((int32_t)i), faces.indices);
        faces.values = wide_max(heights, faces.values);
    }
    near &= wide_less_equal(faces.values, wide_splat(visit->margin));
    if (!wide_any(near)) return;
    visit->deep |= wide_any(near & wide_less(faces.values, wide_splat(-DEEP_SLOPS * visit->slop)));
    float *rows[LANES];
    for (int lane = 0; lane < LANES; lane++) rows[lane] = (float *)&hull->faces[faces.indices[lane]];
    Wide3 normals = wide3_from4(wide_load_rows(rows, 0));
    Wide rise = wide3_dot(lanes->way, normals) * (end ? 1.0F : -1.0F);
    near &=
        wide_less_equal(faces.values, view_margin(visit, wide3_dot(normals, wide3_splat(lanes->travel)))) &
        wide_less_equal(rise * wide_abs(rise), SHEET_LEEWAY * SHEET_LEEWAY * wide3_dot(lanes->way, lanes->way));
    FOR_EACH_LANE(lane, near) {
        Vec3 corner = wide3_lane(corners, lane);
        if (is_new_peak(ridges, corner, TOLERANCE_SHARE * visit->slop))
            offer_peak(visit, lanes, lane, end, corner,
                       (Extreme){faces.values[lane], (uint32_t)faces.indices[lane]});
    }
}

// The lanes past the count repeat the first.
WIDE_INLINE Wide load_row(const Ridges *ridges, int row, WideMask used) {
    return wide_select(used, wide_load(ridges->rows[row]), wide_splat(ridges->rows[row][0]));
}

WIDE_INLINE Wide3 load_turned(const Ridges *ridges, int row, WideMask used, const WideMat3 *rotation) {
    return wide_mat3_apply_transposed(
        *rotation,
        (Wide3){load_row(ridges, row, used), load_row(ridges, row + 1, used), load_row(ridges, row + 2, used)});
}

// Takes the first eight ridges, or all that there are.
static void collide_ridges(Ridges *ridges, SurfaceVisit *visit) {
    WideMat3 rotation = wide_mat3_splat(visit->body.rotation);
    WideMask used = wide_first_lanes((int32_t)ridges->count);
    RidgeLanes lanes = {load_turned(ridges, RIDGE_START, used, &rotation),
                        load_turned(ridges, RIDGE_WAY, used, &rotation),
                        load_turned(ridges, RIDGE_UP, used, &rotation),
                        load_turned(ridges, RIDGE_OUTWARD, used, &rotation),
                        load_row(ridges, RIDGE_BEND, used),
                        used,
                        (WideInt)wide_load(ridges->rows[RIDGE_TRIANGLE]),
                        wide_to_int(load_row(ridges, RIDGE_CORNER, used)),
                        mat3_apply_transposed(visit->body.rotation, visit->travel)};
    offer_edges(visit, &lanes);
    offer_peaks(ridges, visit, &lanes, 0);
    offer_peaks(ridges, visit, &lanes, 1);
}

void WIDE(ridges_start)(Ridges *ridges, const SurfaceVisit *visit) {
    const Vec3 askew = {0.79F, 0.13F, 0.6F};
    ridges->count = ridges->peak_count = 0;
    ridges->bias = vec3_normalize_or(vec3_add_scaled(visit->travel, askew, IDLE_SHARE * visit->margin), askew);
    ridges->peaks = wide3_splat(vec3_splat(INFINITY));
}

// Leaves a ridge to the triangle beyond it, if the shape's centre is clearly in front of that and closes on it
// faster, so that it is sure to be live if the ridge is near.
WIDE_INLINE WideMask is_for_neighbour(const Ridges *ridges, const SurfaceVisit *visit, const View *view,
                                      int k) {
    const float rounding = 1e-3F;
    Wide3 center = wide3_splat(visit->center), bias = wide3_splat(ridges->bias);
    Wide height =
        wide_fma(view_beyond_edge(view, k, center), view->bends[k], wide3_dot(view->up, center) - view->level);
    Wide leaving =
        wide_fma(wide_abs(wide3_dot(view->up, bias)), view->bends[k], wide3_dot(view->block.outward[k], bias));
    return wide_greater(height, wide_splat(visit->slop)) & wide_less(leaving, wide_splat(-rounding));
}

WIDE_INLINE void pack3(Ridges *ridges, int row, Wide3 values, WideInt order) {
    wide_store(ridges->rows[row] + ridges->count, wide_permute(values.x, order));
    wide_store(ridges->rows[row + 1] + ridges->count, wide_permute(values.y, order));
    wide_store(ridges->rows[row + 2] + ridges->count, wide_permute(values.z, order));
}

void WIDE(ridges_add)(Ridges *ridges, SurfaceVisit *visit, const View *view) {
    const FacetBlock *block = &view->block;
    for (int k = 0; k < 3; k++) {
        uint32_t bits =
            wide_mask_bits(view->gentle & view->proud[k] & ~is_for_neighbour(ridges, visit, view, k));
        WideInt order = lanes_in(bits);
        pack3(ridges, RIDGE_START, block->corners[k], order);
        pack3(ridges, RIDGE_WAY, wide3_sub(block->corners[(k + 1) % 3], block->corners[k]), order);
        pack3(ridges, RIDGE_UP, view->up, order);
        pack3(ridges, RIDGE_OUTWARD, block->outward[k], order);
        pack3(ridges, RIDGE_BEND, (Wide3){view->bends[k], (Wide)block->indices, wide_splat((float)k)}, order);
        ridges->count += (uint32_t)__builtin_popcount(bits);
        if (ridges->count < LANES) continue;
        collide_ridges(ridges, visit);
        for (int row = 0; row < RIDGE_ROWS; row++)
            wide_store(ridges->rows[row], wide_load(ridges->rows[row] + LANES));
        ridges->count -= LANES;
    }
}

void WIDE(ridges_finish)(Ridges *ridges, SurfaceVisit *visit) {
    if (ridges->count) collide_ridges(ridges, visit);
}
