// The overlap of two convex outlines, and the four points that stand for it: one pair to a lane. It follows
// feature_wide.c and patch.c, which do the same for one pair of any size. For *_wide.c files.
#pragma once

#include "sim/collision/narrow/feature.h"
#include "sim/collision/narrow/patch.h"

// Z is the height along the normal. Past a lane's count, and once more at the end, its first corner repeats.
typedef struct OutlineLanes {
    Wide3 corners[OUTLINE_CORNERS + 1];
    Wide3 normal; // zero for a segment
    WideInt counts;
    int most; // of the counts
} OutlineLanes;

// Z is the height of the window there, and w the separation, which is infinite in a lane without that point.
typedef struct OverlapLanes {
    Wide4 points[3 * OUTLINE_CORNERS + 1];
    int count;
    Wide deepest;
} OverlapLanes;

typedef struct ChosenLanes {
    Wide4 points[MANIFOLD_POINTS];
    WideInt count;
} ChosenLanes;

WIDE_INLINE Wide4 wide4_select(WideMask mask, Wide4 yes, Wide4 no) {
    return wide4_from3(wide3_select(mask, wide3_from4(yes), wide3_from4(no)), wide_select(mask, yes.w, no.w));
}

WIDE_INLINE void overlap_add(OverlapLanes *overlap, WideMask mask, Wide4 point) {
    point.w = wide_select(mask, point.w, wide_splat(INFINITY));
    overlap->points[overlap->count] = point;
    overlap->count += wide_any(mask);
    overlap->deepest = wide_min(point.w, overlap->deepest);
}

// A linear function of x and y, with its constant in z.
WIDE_INLINE Wide level_at(Wide3 level, Wide3 at) {
    return wide_fma(at.x, level.x, wide_fma(at.y, level.y, level.z));
}

WIDE_INLINE Wide3 outline_heights(const OutlineLanes *outline) {
    Wide scale = 1.0F / outline->normal.z;
    return (Wide3){-outline->normal.x * scale, -outline->normal.y * scale,
                   wide3_dot(outline->normal, outline->corners[0]) * scale};
}

// How far a point is to the right of the way from one corner to another, times that way's length.
WIDE_INLINE Wide3 right_of(Wide3 from, Wide3 to, Wide widening) {
    Wide x = to.y - from.y, y = from.x - to.x;
    return (Wide3){x, y, -wide_fma(x, from.x, wide_fma(y, from.y, (wide_abs(x) + wide_abs(y)) * widening))};
}

// Cuts the subject's sides to the window (Liang and Barsky). Returns where any was cut.
WIDE_INLINE WideMask overlap_cut_sides(OverlapLanes *overlap, const OutlineLanes *subject,
                                       const OutlineLanes *window, Wide radius, Wide margin, Wide slop) {
    Wide3 sides[OUTLINE_CORNERS], floor = outline_heights(window);
    for (int k = 0; k < window->most; k++)
        sides[k] = right_of(window->corners[k], window->corners[k + 1], WIDENING_SHARE * slop);
    WideMask cut = {0};
    for (int i = 0; i < subject->most; i++) {
        Wide3 from = subject->corners[i], to = subject->corners[i + 1];
        Wide shares[2] = {WIDE_ZERO, wide_splat(1)};
        WideMask kept = wide_int_less(wide_int_splat(i), subject->counts);
        for (int k = 0; k < window->most; k++) {
            Wide start = level_at(sides[k], from), end = level_at(sides[k], to),
                 crossing = start / (start - end);
            WideMask starts_out = wide_greater(start, WIDE_ZERO), ends_out = wide_greater(end, WIDE_ZERO);
            kept &= ~(starts_out & ends_out);
            cut |= starts_out;
            shares[0] = wide_max(shares[0], wide_keep(starts_out, crossing));
            shares[1] = wide_select(ends_out, wide_min(crossing, shares[1]), shares[1]);
        }
        kept &= wide_less_equal(shares[0], shares[1]);
#pragma GCC unroll 2
        for (int end = 0; end < 2; end++) {
            Wide3 at = wide3_add_scaled(from, wide3_sub(to, from), shares[end]);
            Wide height = level_at(floor, at), separation = at.z - height - radius;
            overlap_add(overlap, kept & wide_less_equal(separation, margin),
                        (Wide4){at.x, at.y, height, separation});
            kept &= wide_less(shares[1], wide_splat(1));
        }
    }
    return cut;
}

// The window faces up, and the subject down on it.
WIDE_INLINE void overlap_find(OverlapLanes *overlap, const OutlineLanes *subject, const OutlineLanes *window,
                              Wide radius, Wide margin, Wide slop) {
    overlap->count = 0;
    overlap->deepest = wide_splat(INFINITY);
    WideMask cut = overlap_cut_sides(overlap, subject, window, radius, margin, slop) &
                   wide_less(subject->normal.z, wide_splat(-UPRIGHT_COSINE));
    if (!wide_any(cut)) return;
    Wide3 sides[OUTLINE_CORNERS], ceiling = outline_heights(subject);
    for (int i = 0; i < subject->most; i++)
        sides[i] = right_of(subject->corners[i + 1], subject->corners[i], WIDE_ZERO);
    for (int k = 0; k < window->most; k++) {
        Wide3 corner = window->corners[k];
        Wide separation = level_at(ceiling, corner) - corner.z;
        WideMask covered =
            cut & wide_int_less(wide_int_splat(k), window->counts) & wide_less_equal(separation, margin);
        for (int i = 0; i < subject->most; i++)
            covered &= wide_less_equal(level_at(sides[i], corner), WIDE_ZERO);
        overlap_add(overlap, covered, wide4_from3(corner, separation));
    }
}

WIDE_INLINE Wide flat_distance_squared(Wide4 a, Wide4 b) {
    return wide_fma(a.x - b.x, a.x - b.x, (a.y - b.y) * (a.y - b.y));
}

WIDE_INLINE Wide slope_of(Wide4 point) {
    return wide_fma(point.x, wide_splat(PATCH_SLOPE.x), point.y * PATCH_SLOPE.y);
}

// Chooses point `next`, 1, 2 or 3: the one that adds most length or area for its separation.
WIDE_INLINE void overlap_choose_next(ChosenLanes *chosen, const OverlapLanes *overlap, int next, Wide slop) {
    const Wide4 *points = chosen->points;
    Wide3 sides[3];
    for (int i = 0; next > 1 && i < 3; i++)
        sides[i] = right_of(wide3_from4(points[i]), wide3_from4(points[(i + 1) % 3]), WIDE_ZERO);
    Wide width = wide_splat(1), best = WIDE_ZERO, winding = WIDE_ZERO;
    if (next > 1) width = flat_distance_squared(points[0], points[1]);
    Wide least = slop * slop / 4 * width, per_width = 1.0F / width;
    if (next == 3) winding = level_at(sides[0], wide3_from4(points[2]));
    WideMask open = wide_int_equal(chosen->count, wide_int_splat(next));
    WideMask clockwise = wide_greater(winding, WIDE_ZERO);
    if (!wide_any(open)) return;
    Wide4 found = points[0];
    for (int i = 0; i < overlap->count; i++) {
        Wide4 point = overlap->points[i];
        Wide added = WIDE_ZERO;
        if (next == 2) added = level_at(sides[0], wide3_from4(point));
        if (next == 3) {
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                added = wide_max(added, wide_negate_where(clockwise, level_at(sides[k], wide3_from4(point))));
        }
        added *= added;
        if (next == 1) added = flat_distance_squared(point, points[0]);
        Wide rise = slope_of(point) - slope_of(points[0]), preferred = PATCH_PREFERENCE * rise * rise;
        if (next == 3) preferred = PATCH_EVENING_SHARE * flat_distance_squared(point, points[2]);
        if (next > 1) preferred *= added * per_width;
        Wide score = (added + preferred) / wide_max(point.w - overlap->deepest, slop);
        WideMask better = open & wide_greater(added, least) & wide_greater(score, best);
        best = wide_select(better, score, best);
        found = wide4_select(better, point, found);
    }
    chosen->points[next] = found;
    chosen->count -= wide_greater(best, WIDE_ZERO);
}

// Lets the deepest point stand for the nearest chosen one, where those are all clearly shallower.
WIDE_INLINE void overlap_keep_deepest(ChosenLanes *chosen, const OverlapLanes *overlap, Wide slop) {
    Wide4 *points = chosen->points, deepest = points[0];
    WideMask missed =
        wide_greater(wide_min(wide_min(points[0].w, points[1].w), wide_min(points[2].w, points[3].w)),
                     wide_fma(slop, wide_splat(PATCH_DEEPER_SHARE), overlap->deepest));
    if (!wide_any(missed)) return;
    for (int i = 0; i < overlap->count; i++)
        deepest = wide4_select(wide_less(overlap->points[i].w, deepest.w), overlap->points[i], deepest);
    Wide least = wide_splat(INFINITY);
    WideInt nearest = {0};
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Wide squared = flat_distance_squared(points[i], deepest);
        nearest = wide_int_select(wide_less(squared, least), wide_int_splat(i), nearest);
        least = wide_min(squared, least);
    }
    for (int i = 0; i < MANIFOLD_POINTS; i++)
        points[i] = wide4_select(missed & wide_int_equal(nearest, wide_int_splat(i)), deepest, points[i]);
}

// Points past a lane's count repeat its first.
WIDE_INLINE void overlap_choose(ChosenLanes *chosen, const OverlapLanes *overlap, Wide slop) {
    Wide lowest = wide_splat(INFINITY);
    Wide4 first = wide4_from3(WIDE3_ZERO, lowest);
    for (int i = 0; i < overlap->count; i++) {
        Wide4 point = overlap->points[i];
        Wide level = wide_max(point.w, overlap->deepest + PATCH_LEVEL_SHARE * slop) + slope_of(point);
        WideMask lower = wide_less(level, lowest);
        first = wide4_select(lower, point, first);
        lowest = wide_select(lower, level, lowest);
    }
    for (int i = 0; i < MANIFOLD_POINTS; i++) chosen->points[i] = first;
    chosen->count = wide_int_splat(1);
    overlap_choose_next(chosen, overlap, 1, slop);
    overlap_choose_next(chosen, overlap, 2, slop);
    overlap_choose_next(chosen, overlap, 3, slop);
    overlap_keep_deepest(chosen, overlap, slop);
}
