// Boxes and hulls against each other, by separating axes with faces or edges across the lanes.
// A direction is the best there is when a pair of points is as far apart as the shapes' shadows on it. That is
// quick to check, so the faces are tried first, and the edges only after them.
#include "sim/collision/narrow/edges.h"
#include "sim/collision/narrow/shape_pair.h"

// The search grows with the product of the hulls' sizes. Beyond this, the general method is quicker.
enum { MOST_FACES = 256, MOST_FACE_BLOCKS = MOST_FACES / LANES };

// A face of either hull, or an edge of each, and the direction from the first towards the second that it gives.
typedef struct Axis {
    Memory kind;
    uint32_t index, other_index;
    Vec3 normal;
    float gap;
} Axis;

static float tolerance_of(const ShapePair *shapes) { return TOLERANCE_SHARE * shapes->slop; }

static void finish(ShapePair *shapes, const Axis *axis) {
    shape_pair_remember(shapes, axis->kind, axis->index, axis->other_index);
    WIDE(shape_pair_finish)(shapes, &axis->normal, axis->gap);
}

// Sets the axis's normal and gap. If the gap is within the margin, clips, and returns the least separation.
static float touch_face(ShapePair *shapes, Axis *axis) {
    bool on_first = axis->kind == MEMORY_FIRST_FACE;
    const Solid *owner = on_first ? &shapes->first : &shapes->second;
    const Solid *other = on_first ? &shapes->second : &shapes->first;
    Feature face, facing;
    feature_of_face(&face, owner, axis->index);
    axis->normal = on_first ? face.normal : vec3_negate(face.normal);
    Vec3 down = mat3_apply_transposed(other->rotation, vec3_negate(face.normal));
    Extreme lowest = hull_furthest_vertex(other->hull, down);
    axis->gap = vec3_dot(face.normal, vec3_sub(other->position, owner->position)) -
                owner->hull->faces[axis->index].offset - lowest.value;
    if (axis->gap > shapes->margin) return INFINITY;
    feature_of_face(&facing, other, hull_facing_face(other->hull, lowest.index, down, other->geometry->reach));
    return WIDE(feature_clip)(shapes->scratch, on_first ? &face : &facing, on_first ? &facing : &face,
                              &axis->normal, shapes->margin, shapes->slop);
}

WIDE_INLINE EdgeWitness witness_of(const ShapePair *shapes, const Axis *axis) {
    const Solid *a = &shapes->first, *b = &shapes->second;
    const HullEdge *one = &a->hull->edges[axis->index], *other = &b->hull->edges[axis->other_index];
    return edges_witness(mat3_apply(a->rotation, a->hull->vertices[one->start]),
                         mat3_apply(a->rotation, a->hull->vertices[one->end]),
                         solid_point(b, b->hull->vertices[other->start]),
                         solid_point(b, b->hull->vertices[other->end]));
}

WIDE_INLINE void face_beside_edge(Feature *feature, const Solid *solid, uint32_t index, Vec3 direction) {
    const HullEdge *edge = &solid->hull->edges[index];
    Vec3 lean = vec3_sub(solid->hull->faces[edge->left].normal, solid->hull->faces[edge->right].normal);
    feature_of_face(feature, solid,
                    vec3_dot(mat3_apply(solid->rotation, lean), direction) >= 0 ? edge->left : edge->right);
}

// The faces beside two touching edges may be about to touch too.
static void touch_edges(ShapePair *shapes, const Axis *axis, Vec3 position) {
    Feature first, second;
    face_beside_edge(&first, &shapes->first, axis->index, axis->normal);
    face_beside_edge(&second, &shapes->second, axis->other_index, vec3_negate(axis->normal));
    float deepest =
        WIDE(feature_clip)(shapes->scratch, &first, &second, &axis->normal, shapes->margin, shapes->slop);
    shape_pair_add_witness(shapes->scratch, (ManifoldPoint){position, axis->gap}, deepest, shapes->slop);
    finish(shapes, axis);
}

// Each of these deals with the pair and returns true if its feature is the nearest, or parts the hulls.
static bool try_face(ShapePair *shapes, Axis *axis, float tolerance) {
    float deepest = touch_face(shapes, axis);
    if (axis->gap > shapes->margin) {
        shape_pair_remember_axis(shapes, axis->normal, axis->gap);
        return true;
    }
    if (deepest > axis->gap + tolerance || axis->gap < -DEEP_SLOPS * shapes->slop) return false;
    finish(shapes, axis);
    return true;
}

static bool try_edges(ShapePair *shapes, Axis *axis) {
    EdgeWitness witness = witness_of(shapes, axis);
    Vec3 normal = vec3_normalize_or(witness.crossing ? witness.square : witness.gap, vec3_splat(0));
    if (vec3_is_zero(normal)) return false;
    Vec3 outwards = vec3_sub(witness.position, mat3_apply(shapes->first.rotation, shapes->first.hull->center));
    axis->normal = witness.crossing && vec3_dot(normal, outwards) < 0 ? vec3_negate(normal) : normal;
    axis->gap = solid_gap(&shapes->first, &shapes->second, axis->normal);
    if (axis->gap > shapes->margin) {
        shape_pair_remember_axis(shapes, axis->normal, axis->gap);
        return true;
    }
    if (vec3_dot(witness.gap, axis->normal) > axis->gap + tolerance_of(shapes) ||
        axis->gap < -DEEP_SLOPS * shapes->slop)
        return false;
    touch_edges(shapes, axis, witness.position);
    return true;
}

// The features that resume_wide.c leaves untried are faces with many corners.
static bool try_memory(ShapePair *shapes) {
    const uint32_t *words = shapes->pair->cache->words;
    const Hull *first = shapes->first.hull, *second = shapes->second.hull;
    if (first->most_corners <= OUTLINE_CORNERS && second->most_corners <= OUTLINE_CORNERS) return false;
    Axis axis = {.kind = (Memory)words[3], .index = words[0], .other_index = words[1]};
    if (axis.kind == MEMORY_EDGES) return try_edges(shapes, &axis);
    return (axis.kind == MEMORY_FIRST_FACE || axis.kind == MEMORY_SECOND_FACE) &&
           try_face(shapes, &axis, 2 * tolerance_of(shapes));
}

WIDE_INLINE Extreme best_face(const Solid *owner, const Solid *other, Wide *gaps) {
    Largest largest = largest_start();
    for (uint32_t i = 0; i < geometry_blocks(owner->hull->face_count); i++) {
        Wide4 planes = solid_planes(owner, i);
        gaps[i] = solid_lowest(other, wide3_from4(planes)) - planes.w;
        largest_offer(&largest, gaps[i], i);
    }
    return largest_result(&largest, owner->hull->face_count);
}

// Whether the other shape is clear of both faces at a corner, and stays clear of one. Such a contact bears
// nothing, and would catch a shape that is pushed, however slowly, from one tile onto the next.
static bool only_at_corner(const Solid *owner, const Wide *gaps, Extreme face, Vec3 motion, float slop) {
    Vec3 normal = owner->hull->faces[face.index].normal;
    motion = mat3_apply_transposed(owner->rotation, motion);
    WideMask found = {0}, stays_clear = wide_int_splat(face.value + vec3_dot(motion, normal) > -slop ? -1 : 0);
    for (uint32_t i = 0; i < geometry_blocks(owner->hull->face_count); i++) {
        Wide3 normals = wide3_from4(owner->hull->face_blocks[i]);
        Wide later = gaps[i] + wide3_dot(normals, wide3_splat(motion));
        found |= wide_greater(gaps[i], wide_splat(-slop)) &
                 wide_less(wide3_dot(normals, wide3_splat(normal)), wide_splat(CORNER_COSINE)) &
                 (stays_clear | wide_greater(later, wide_splat(-slop)));
    }
    return wide_any(found);
}

// The edges of a hull with a normal that could beat `gap`, given a ball inside the other hull, at `center`.
WIDE_INLINE WideMask promising_edges(const HullEdgeBlock *edges, Vec3 center, float radius, float gap) {
    Wide3 way = wide3_sub(wide3_splat(center), edges->start);
    Wide left = wide3_dot(edges->left, way), right = wide3_dot(edges->right, way),
         cosine = wide3_dot(edges->left, edges->right);
    Wide least = wide_splat(gap + radius), of_left = wide_fnma(cosine, right, left),
         of_right = wide_fnma(cosine, left, right);
    // The normal that points most nearly at the ball is between the faces' if both shares are positive.
    WideMask between = wide_greater(wide_min(of_left, of_right), WIDE_ZERO);
    WideMask far = wide_greater_equal(wide_fma(left, of_left, right * of_right),
                                      least * wide_abs(least) * wide_fnma(cosine, cosine, wide_splat(0.999F)));
    return wide_greater(wide_max(left, right), least) | (between & far);
}

// The first hull in the frame of the second.
static Solid relative(const ShapePair *shapes) {
    const Solid *a = &shapes->first, *b = &shapes->second;
    return (Solid){a->geometry, a->hull, mat3_mul(mat3_transpose(b->rotation), a->rotation),
                   solid_local_point(b, a->position)};
}

WIDE_INLINE HullEdgeBlock placed_edges(const Solid *solid, uint32_t block) {
    const HullEdgeBlock *edges = &solid->hull->edge_blocks[block];
    WideMat3 rotation = wide_mat3_splat(solid->rotation);
    Wide3 position = wide3_splat(solid->position);
    return (HullEdgeBlock){wide3_add(position, wide_mat3_apply(rotation, edges->start)),
                           wide3_add(position, wide_mat3_apply(rotation, edges->end)),
                           wide_mat3_apply(rotation, edges->left), wide_mat3_apply(rotation, edges->right)};
}

// The best value so far in each lane, and the pair of edges that gave it.
typedef struct EdgeSearch {
    Largest second;
    WideInt first;
} EdgeSearch;

WIDE_INLINE void search_offer(EdgeSearch *search, Wide values, uint32_t first, uint32_t second_block) {
    search->first = wide_int_select(wide_greater(values, search->second.values), wide_int_splat((int32_t)first),
                                    search->first);
    largest_offer(&search->second, values, second_block);
}

WIDE_INLINE Axis search_result(const EdgeSearch *search, const Hull *first, const Hull *second) {
    Extreme best = largest_result(&search->second, second->edge_count);
    Extreme other = largest_result(&(Largest){search->second.values, search->first}, first->edge_count);
    return (Axis){.kind = MEMORY_EDGES, .index = other.index, .other_index = best.index, .gap = best.value};
}

// The crossing edges with the widest gap, if that can be above `floor`. The normal is left to the caller.
static Axis best_crossing(const Solid *first, const Hull *second, float floor) {
    EdgeSearch search = {largest_start(), {0}};
    for (uint32_t i = 0; i < geometry_blocks(first->hull->edge_count); i++) {
        HullEdgeBlock edges = placed_edges(first, i);
        WideMask used = wide_first_lanes((int32_t)(first->hull->edge_count - i * LANES));
        FOR_EACH_LANE(lane, used & promising_edges(&edges, second->center, second->inner_radius, floor)) {
            Segments line = segments_splat(wide3_lane(edges.start, lane), wide3_lane(edges.end, lane));
            Wide3 left = wide3_splat(wide3_lane(edges.left, lane)),
                  right = wide3_splat(wide3_lane(edges.right, lane));
            for (uint32_t k = 0; k < geometry_blocks(second->edge_count); k++) {
                const HullEdgeBlock *others = &second->edge_blocks[k];
                Wide3 way = wide3_sub(others->end, others->start);
                Crossings crossings = edges_cross_line(others, line);
                WideMask found = crossings.found &
                                 wide_less_equal(wide3_dot(left, way) * wide3_dot(right, way), WIDE_ZERO) &
                                 wide_less(wide3_dot(crossings.normal, wide3_add(left, right)), WIDE_ZERO);
                search_offer(&search, wide_select(found, crossings.gap, wide_splat(-INFINITY)),
                             i * LANES + (uint32_t)lane, k);
            }
        }
    }
    return search_result(&search, first->hull, second);
}

// The nearest two edges, of those of the first within `margin` of the plane of one of the second's faces.
static Axis nearest_edges(const Solid *first, const Hull *second, const HullFace *face, float margin) {
    EdgeSearch search = {largest_start(), {0}};
    Wide3 normal = wide3_splat(face->normal);
    for (uint32_t i = 0; i < geometry_blocks(first->hull->edge_count); i++) {
        HullEdgeBlock edges = placed_edges(first, i);
        Wide lowest = wide_min(wide3_dot(edges.start, normal), wide3_dot(edges.end, normal));
        FOR_EACH_LANE(lane, wide_less_equal(lowest, wide_splat(face->offset + margin))) {
            Segments line = segments_splat(wide3_lane(edges.start, lane), wide3_lane(edges.end, lane));
            for (uint32_t k = 0; k < geometry_blocks(second->edge_count); k++) {
                Segments others = segments_between(second->edge_blocks[k].start, second->edge_blocks[k].end);
                search_offer(&search, -segments_nearest(line, others).squared, i * LANES + (uint32_t)lane, k);
            }
        }
    }
    return search_result(&search, first->hull, second);
}

// The face has been clipped, and did not prove to be the nearest feature.
static void search_edges(ShapePair *shapes, Axis *face, uint32_t second_face) {
    Solid first = relative(shapes);
    const Hull *second = shapes->second.hull;
    float tolerance = tolerance_of(shapes);
    Axis edges = best_crossing(&first, second, face->gap);
    bool face_touches = shapes->scratch->points.count > 0;
    if (face_touches && edges.gap <= face->gap + tolerance && float_max(face->gap, edges.gap) <= 0) {
        finish(shapes, face);
        return;
    }
    float gap = float_max(edges.gap, face->gap);
    if (edges.gap > face->gap && try_edges(shapes, &edges)) return;
    if (gap > 0) {
        edges = nearest_edges(&first, second, &second->faces[second_face], shapes->margin);
        if (-edges.gap > shapes->margin * shapes->margin) {
            if (edges.gap > -INFINITY)
                shape_pair_remember_axis(shapes,
                                         vec3_normalize_or(witness_of(shapes, &edges).gap, face->normal), 0);
            return;
        }
        if (try_edges(shapes, &edges)) return;
    }
    // What is left is a deep overlap of edges, or a tie that rounding has spoiled.
    WIDE(collide_any_convex)(shapes);
}

void WIDE(collide_polyhedra)(ShapePair *shapes) {
    Solid *first = &shapes->first, *second = &shapes->second;
    solid_need_hull(first, &shapes->scratch->boxes[0]);
    solid_need_hull(second, &shapes->scratch->boxes[1]);
    if (first->hull->face_count > MOST_FACES || second->hull->face_count > MOST_FACES) {
        WIDE(collide_any_convex)(shapes);
        return;
    }
    if (try_memory(shapes)) return;

    Wide gaps[2][MOST_FACE_BLOCKS];
    Extreme of_first = best_face(first, second, gaps[0]), of_second = best_face(second, first, gaps[1]);
    bool on_first = of_first.value > of_second.value;
    Extreme best = on_first ? of_first : of_second;
    Vec3 motion = on_first ? shapes->pair->motion : vec3_negate(shapes->pair->motion);
    if (best.value <= shapes->margin &&
        only_at_corner(on_first ? first : second, gaps[!on_first], best, motion, shapes->slop)) {
        shape_pair_remember(shapes, MEMORY_NONE, 0, 0);
        return;
    }
    Axis face = {.kind = on_first ? MEMORY_FIRST_FACE : MEMORY_SECOND_FACE, .index = best.index};
    if (!try_face(shapes, &face, tolerance_of(shapes))) search_edges(shapes, &face, of_second.index);
}
