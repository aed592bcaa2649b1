// A polyhedron that skims slight ridges. Two polyhedral surfaces first touch where a vertex of one meets a face
// of the other, or where two edges cross. Any other near point has one of those nearer, so no face is clipped.
#include "sim/collision/narrow/view.h"

// A contact is kept this far outside the directions that its ridge admits, at most, or the shape would rock.
#define WIDEST_LEEWAY 0.1F
// Edges nearer to parallel than this squared sine give no direction, and their ends serve instead.
#define PARALLEL_EDGES 1e-5F
// Directions that differ by rounding alone.
#define SAME_COSINE 0.99999F

// The triangles at a ridge or a peak each find the same contact, mostly one after another.
WIDE_INLINE void add_once(SurfaceVisit *visit, uint32_t triangle, Vec3 up, ManifoldPoint point) {
    if (visit->scratch->contacts.count) {
        const SurfaceContact *last = &visit->scratch->contacts.items[visit->scratch->contacts.count - 1];
        float tolerance = TOLERANCE_SHARE * visit->slop;
        if (vec3_length_squared(vec3_sub(last->point.position, point.position)) <= tolerance * tolerance &&
            vec3_dot(last->normal, up) <= -SAME_COSINE)
            return;
    }
    visit_add(visit, triangle, up, point);
}

// The shape's edge, and the ridges that it may cross.
typedef struct Crossing {
    Wide3 start, way, ridge, square;
    Wide per_square; // 1 over the square's length, squared
} Crossing;

// Where along the shape's edge it passes over the ridges, which start at `apart` from it.
WIDE_INLINE WideMask crosses(const Crossing *crossing, Wide3 apart, Wide *along) {
    // More than rounding can move a crossing past the end of a ridge.
    const float spare = 1e-4F;
    Wide3 turned = wide3_scale(wide3_cross(crossing->square, apart), crossing->per_square);
    Wide s = *along = wide3_dot(turned, crossing->ridge), t = wide3_dot(turned, crossing->way);
    return wide_greater_equal(wide_min(s * (1.0F - s), t * (1.0F - t)), wide_splat(-spare));
}

// An edge that the travel brings down on the ridges' lines counts where it lands, and any other where it is.
static void offer_crossings(SurfaceVisit *visit, const View *view, int k, const Vec3 ends[2], float leeway) {
    const FacetBlock *block = &view->block;
    Crossing crossing = {.start = wide3_splat(ends[0]),
                         .way = wide3_splat(vec3_sub(ends[1], ends[0])),
                         .ridge = wide3_sub(block->corners[(k + 1) % 3], block->corners[k])};
    Wide3 square = crossing.square = wide3_cross(crossing.way, crossing.ridge);
    Wide squared = wide3_dot(square, square), length = wide_sqrt(squared);
    WideMask down = wide_less(wide3_dot(square, view->up), WIDE_ZERO);
    Wide lean = wide_negate_where(down, wide3_dot(square, block->outward[k]));
    WideMask found = view->gentle & view->proud[k] & wide_greater_equal(lean, -leeway * length) &
                     wide_less_equal(lean, (view->bends[k] + leeway) * length) &
                     wide_greater(squared, PARALLEL_EDGES * wide3_dot(crossing.way, crossing.way) *
                                               wide3_dot(crossing.ridge, crossing.ridge));
    if (!wide_any(found)) return;
    Wide scale = 1.0F / length;
    crossing.per_square = scale * scale;
    Wide3 up = wide3_scale(square, wide_negate_where(down, scale)), travel = wide3_splat(visit->travel);
    Wide3 apart = wide3_sub(block->corners[k], crossing.start);
    Wide gaps = -wide3_dot(up, apart), approach = -wide3_dot(up, travel), along, landing;
    WideMask lands = wide_greater(gaps, WIDE_ZERO) & wide_less(gaps, approach);
    WideMask now = crosses(&crossing, apart, &along) & ~(lands & wide_greater(gaps, wide_splat(visit->slop)));
    WideMask later = lands & crosses(&crossing, wide3_sub_scaled(apart, travel, gaps / approach), &landing);
    found &= (now | later) & wide_less_equal(gaps, view_margin(visit, approach));
    visit->deep |= wide_any(found & wide_less(gaps, wide_splat(-DEEP_SLOPS * visit->slop)));
    Wide3 positions = wide3_add_scaled(crossing.start, crossing.way, wide_select(now, along, landing));
    FOR_EACH_LANE(lane, found)
    add_once(visit, (uint32_t)block->indices[lane], wide3_lane(up, lane),
             (ManifoldPoint){wide3_lane(positions, lane), gaps[lane]});
}

// Only an edge that is low, and no steeper than a ridge's other side, can rest on it.
static void offer_edges(SurfaceVisit *visit, const View *view, const WideMask ridges[3], const Wide *heights) {
    const Hull *hull = visit->body.hull;
    Wide steepest = WIDE_ZERO;
    for (int k = 0; k < 3; k++) steepest = wide_max(steepest, wide_keep(ridges[k], view->bends[k]));
    Wide most_rise = steepest * (2 * visit->body.geometry->reach) + visit->margin;
    Wide highest = wide_select(ridges[0] | ridges[1] | ridges[2], view->margin, wide_splat(-INFINITY));
    for (uint32_t from = 0; from < hull->edge_count; from += 32) {
        uint32_t level = 0, count = hull->edge_count - from < 32 ? hull->edge_count - from : 32;
        for (uint32_t i = 0; i < count; i++) {
            Wide start = heights[hull->edges[from + i].start], end = heights[hull->edges[from + i].end];
            level |= (uint32_t)wide_any(wide_less_equal(wide_min(start, end), highest) &
                                        wide_less_equal(wide_abs(start - end), most_rise))
                     << i;
        }
        for (; level; level &= level - 1) {
            const HullEdge *edge = &hull->edges[from + (uint32_t)__builtin_ctz(level)];
            Vec3 ends[2] = {mat3_apply(visit->body.rotation, hull->vertices[edge->start]),
                            mat3_apply(visit->body.rotation, hull->vertices[edge->end])};
            float leeway = float_min(visit->margin / vec3_distance(ends[0], ends[1]), WIDEST_LEEWAY);
            Wide spare = wide_splat(visit->margin + vec3_length(visit->travel));
            for (int k = 0; k < 3; k++) {
                Wide start = view_beyond_edge(view, k, wide3_splat(ends[0])),
                     end = view_beyond_edge(view, k, wide3_splat(ends[1]));
                if (wide_any(ridges[k] & wide_less_equal(wide_min(start, end), spare) &
                             wide_greater_equal(wide_max(start, end), -spare)))
                    offer_crossings(visit, view, k, ends, leeway);
            }
        }
    }
}

// `corner` is in the hull's frame.
static void offer_peak(SurfaceVisit *visit, uint32_t triangle, int k, const Vec3 *corner) {
    const Hull *hull = visit->body.hull;
    const Mat3 *rotation = &visit->body.rotation;
    Extreme face = hull_highest_face(hull, *corner, *corner);
    Vec3 normal = hull->faces[face.index].normal, up = mat3_apply(*rotation, vec3_negate(normal));
    visit->deep |= face.value < -DEEP_SLOPS * visit->slop;
    if (face.value > visit_margin(visit, up) || !WIDE(sheet_is_peak)(&visit->sheet, triangle, k, &up)) return;
    float approach = -vec3_dot(visit->travel, up), tolerance = TOLERANCE_SHARE * visit->slop;
    Vec3 touched = vec3_add_scaled(*corner, normal, -face.value);
    bool lands = face.value > 0 && face.value < approach;
    if ((lands && face.value > visit->slop) || !hull_contains(hull, touched, tolerance)) {
        if (!lands) return;
        touched =
            vec3_add_scaled(*corner, mat3_apply_transposed(*rotation, visit->travel), -face.value / approach);
        if (!hull_contains(hull, touched, tolerance)) return;
    }
    add_once(visit, triangle, up, (ManifoldPoint){mat3_apply(*rotation, touched), face.value});
}

// Every peak is the start of a ridge in some triangle.
static void offer_peaks(SurfaceVisit *visit, const View *view, const WideMask ridges[3]) {
    const Hull *hull = visit->body.hull;
    WideMat3 rotation = wide_mat3_splat(visit->body.rotation);
    float reach = visit->body.geometry->reach + visit->margin;
    for (int k = 0; k < 3; k++) {
        Wide3 corners = view->block.corners[k];
        WideMask near = ridges[k] & wide_less_equal(wide3_dot(corners, corners), wide_splat(reach * reach));
        if (!wide_any(near)) continue;
        corners = wide_mat3_apply_transposed(rotation, corners);
        Wide heights = wide_splat(-INFINITY);
        for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
            heights = wide_max(heights, wide3_dot(corners, wide3_splat(face->normal)) - face->offset);
        FOR_EACH_LANE(lane, near & wide_less_equal(heights, wide_splat(visit->margin))) {
            Vec3 corner = wide3_lane(corners, lane);
            offer_peak(visit, (uint32_t)view->block.indices[lane], k, &corner);
        }
    }
}

void WIDE(ridges_collide)(SurfaceVisit *visit, const View *view, const Wide *heights) {
    const WideMask ridges[3] = {view->gentle & view->proud[0], view->gentle & view->proud[1],
                                view->gentle & view->proud[2]};
    if (!wide_any(ridges[0] | ridges[1] | ridges[2])) return;
    offer_edges(visit, view, ridges, heights);
    offer_peaks(visit, view, ridges);
}
