#include "sim/rigid/seams.h"

#include "sim/geometry/operations.h"
#include "sim/rigid/state.h"

// A normal that leans from a face's by a smaller sine is as good as that.
static const float LEAST_LEAN = 1e-3F;
// Directions with less than this cosine between them, either way, count as square to each other.
static const float SQUARE_COSINE = 0.1F;

// The polyhedron of a pair, and what meets it. Vectors are along the world's axes and from the pair's origin.
typedef struct Tile {
    const Part *part, *other;
    const Body *body;
    Pose pose, other_pose;
    DVec3 origin; // of the pair, in the world
    bool is_first;
    float slop, width; // a narrower crack is a seam
} Tile;

// How the surface goes on beyond an edge, as far as that hides a contact.
typedef enum Beyond { BEYOND_NOTHING, BEYOND_NOT_RISING, BEYOND_RISING } Beyond;

typedef struct Seam {
    FacePlane face;
    Beyond beyond;
} Seam;

bool seams_may_have(const Rigid *rigid, const Part *part, const Part *other) {
    return geometry_family(part->geometry) == FAMILY_POLYHEDRON && other->geometry->kind != GEOMETRY_PLANE &&
           (part->body < rigid->scene->static_count ||
            rigid->first_parts[part->body + 1] - rigid->first_parts[part->body] > 1);
}

static Vec3 point_on(const Manifold *manifold, uint32_t index, bool first) {
    const ManifoldPoint *point = &manifold->points[index];
    return vec3_add_scaled(point->position, manifold->normal, first ? 0 : point->separation);
}

static Vec3 in_tile(const Tile *tile, Vec3 point) {
    return quat_unrotate(tile->pose.orientation, vec3_sub(point, tile->pose.position));
}

static float height_over(FacePlane face, Vec3 point) { return vec3_dot(face.normal, point) - face.offset; }

static bool list_neighbours(const Rigid *rigid, const Tile *tile, Bounds box, IndexArray *found) {
    uint32_t body = tile->part->body, first = rigid->first_parts[body], end = rigid->first_parts[body + 1];
    found->count = 0;
    if (body < rigid->scene->static_count || end - first > FEW_PARTS)
        return broad_query_box(rigid->proxies.broad, box, found);
    for (uint32_t part = first; part < end; part++)
        if (!ARRAY_PUSH(*found, part)) return false;
    return true;
}

static bool is_neighbour(const Rigid *rigid, const Tile *tile, const Part *part) {
    if (part->body == tile->part->body) return part != tile->part;
    return count_max(part->body, tile->part->body) < rigid->scene->static_count &&
           pairs_role(rigid, part->body, tile->other->body) == PAIR_SOLID;
}

static CastHit cast_at_neighbours(const Rigid *rigid, ContactScratch *scratch, const Tile *tile, DVec3 start,
                                  Vec3 direction) {
    CastHit first = {.distance = 2 * tile->width};
    for (size_t i = 0; i < scratch->neighbours.count; i++) {
        const Part *part = &rigid->parts[scratch->neighbours.items[i]];
        if (!is_neighbour(rigid, tile, part)) continue;
        const Body *body = part->body == tile->part->body ? tile->body : &rigid->bodies[part->body];
        CastHit hit = cast_ray(&scratch->cast, start, direction, first.distance, part_placed(part, body));
        if (hit.found) first = hit;
    }
    return first;
}

// Casts rays down from one width over and beyond an edge. The surface there goes on from the face if it would
// meet that edge, and it hides a contact whose normal leans further than its own. Of two rays side by side, at
// most one runs down the crack between two neighbours.
static Beyond look_beyond(const Rigid *rigid, ContactScratch *scratch, const Tile *tile, Vec3 edge, Vec3 up,
                          Vec3 normal) {
    Vec3 across = vec3_normalize_or(vec3_add_scaled(normal, up, -vec3_dot(normal, up)), up);
    DVec3 start = dvec3_offset(tile->origin, vec3_add_scaled(edge, vec3_add(across, up), tile->width));
    Bounds box = bounds_at(start, centred_bounds(vec3_splat(3 * tile->width)));
    scratch->cast.failed |= !list_neighbours(rigid, tile, box, &scratch->neighbours);
    for (int side = -1; side <= 1; side += 2) {
        Vec3 aside = vec3_scale(vec3_cross(up, across), (float)side * tile->width / 2);
        CastHit hit = cast_at_neighbours(rigid, scratch, tile, dvec3_offset(start, aside), vec3_negate(up));
        float level = vec3_dot(hit.normal, up), lean = vec3_dot(hit.normal, across);
        if (hit.found && hit.distance > 0 &&
            (tile->width - hit.distance + tile->slop) * level + tile->width * lean > 0 &&
            vec3_dot(normal, across) * level > vec3_dot(normal, up) * lean)
            return lean < -LEAST_LEAN ? BEYOND_RISING : BEYOND_NOT_RISING;
    }
    return BEYOND_NOTHING;
}

// How far a point of a face's plane is from the edge that lies `across` from it; under 0 if it is beyond that.
static float distance_to_edge(const Geometry *geometry, Vec3 point, Vec3 across) {
    const GeometryOperations *operations = geometry_operations(geometry);
    float least = INFINITY;
    for (uint32_t k = 0, count = operations->face_count(geometry); k < count; k++) {
        FacePlane face = operations->face_plane(geometry, k);
        float closing = vec3_dot(face.normal, across);
        if (closing > SQUARE_COSINE) least = float_min(least, -height_over(face, point) / closing);
    }
    return least;
}

// Of the faces that a manifold is over and at a seam of, the one that the other shape is furthest out of.
static Seam find_seam(const Rigid *rigid, ContactScratch *scratch, const Tile *tile, const Manifold *manifold) {
    const Geometry *geometry = tile->part->geometry, *other = tile->other->geometry;
    const GeometryOperations *operations = geometry_operations(geometry);
    Vec3 normal = quat_unrotate(tile->pose.orientation, vec3_scale(manifold->normal, tile->is_first ? 1 : -1)),
         center = in_tile(tile,
                          pose_apply(tile->other_pose, vec3_lerp(other->bounds.low, other->bounds.high, 0.5F))),
         points[MANIFOLD_POINTS];
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        points[i] = in_tile(tile, point_on(manifold, i, !tile->is_first));
        if (manifold->points[i].separation < manifold->points[deepest].separation) deepest = i;
    }
    Seam best = {0};
    for (uint32_t k = 0, count = operations->face_count(geometry); k < count; k++) {
        FacePlane face = operations->face_plane(geometry, k);
        bool over = height_over(face, center) > height_over(best.face, center);
        for (uint32_t i = 0; over && i < manifold->count; i++)
            over = height_over(face, points[i]) > -TUNE_BURIED * tile->width;
        float cosine = vec3_dot(face.normal, normal);
        Vec3 lean = vec3_add_scaled(normal, face.normal, -cosine);
        if (!over || cosine < -SQUARE_COSINE || vec3_length(lean) < LEAST_LEAN) continue;
        Vec3 across = vec3_normalize_or(lean, normal),
             own = in_tile(tile, point_on(manifold, deepest, tile->is_first));
        own = vec3_add_scaled(own, face.normal, -height_over(face, own));
        float distance = distance_to_edge(geometry, own, across);
        if (!(fabsf(distance) < tile->other->reach)) continue;
        Beyond beyond = look_beyond(
            rigid, scratch, tile, pose_apply(tile->pose, vec3_add_scaled(own, across, distance)),
            quat_rotate(tile->pose.orientation, face.normal), quat_rotate(tile->pose.orientation, normal));
        if (beyond != BEYOND_NOTHING) best = (Seam){face, beyond};
    }
    return best;
}

static bool covers(const Tile *tile, Vec3 point) {
    const Geometry *geometry = tile->part->geometry;
    const GeometryOperations *operations = geometry_operations(geometry);
    for (uint32_t k = 0, count = operations->face_count(geometry); k < count; k++)
        if (height_over(operations->face_plane(geometry, k), point) > tile->width / 2) return false;
    return true;
}

// A point that is not over the tile is its neighbour's to bear. It is left as a guard, just beyond the face.
// Returns whether any is over the tile.
static bool lay_on_face(const Tile *tile, FacePlane face, Manifold *manifold) {
    bool bears = false;
    Vec3 up = quat_rotate(tile->pose.orientation, face.normal);
    for (uint32_t i = 0; i < manifold->count; i++) {
        Vec3 point = point_on(manifold, i, !tile->is_first),
             lowest = geometry_roll(tile->other->geometry, tile->other_pose, point, vec3_negate(up));
        if (height_over(face, in_tile(tile, lowest)) > -TUNE_BURIED * tile->width) point = lowest;
        Vec3 own = in_tile(tile, point);
        float gap = height_over(face, own);
        if (covers(tile, vec3_add_scaled(own, face.normal, -gap)))
            bears = true;
        else
            gap = float_max(gap, 0) + tile->slop;
        manifold->points[i] = (ManifoldPoint){vec3_add_scaled(point, up, tile->is_first ? -gap : 0), gap};
    }
    manifold->normal = tile->is_first ? up : vec3_negate(up);
    return bears;
}

// Returns whether the manifold is still needed. A guard is only in a dip, as else the neighbour's contact is
// one.
static bool smooth(const Rigid *rigid, ContactScratch *scratch, const Tile tiles[2], Manifold *manifold) {
    for (const Tile *tile = tiles; tile < tiles + 2; tile++) {
        if (!seams_may_have(rigid, tile->part, tile->other)) continue;
        Seam seam = find_seam(rigid, scratch, tile, manifold);
        if (seam.beyond != BEYOND_NOTHING)
            return lay_on_face(tile, seam.face, manifold) || seam.beyond == BEYOND_RISING;
    }
    return true;
}

bool seams_smooth(const Rigid *rigid, ContactScratch *scratch, const ContactTest *test,
                  const NarrowPair *shapes, NarrowResult *result) {
    const Part *a = &rigid->parts[live_pair_part(test->live, 0)],
               *b = &rigid->parts[live_pair_part(test->live, 1)];
    DVec3 origin = dvec3_offset(test->a->center, test->site.origin_from_a);
    float slop = test->site.slop, width = float_max(rigid->scene->solver.tolerance * test->site.size, 2 * slop);
    Pose first = {{0, 0, 0}, shapes->orientation_a},
         second = {vec3_from(shapes->offset), shapes->orientation_b};
    const Tile tiles[2] = {{b, a, test->b, second, first, origin, false, slop, width},
                           {a, b, test->a, first, second, origin, true, slop, width}};
    Manifold *manifolds = scratch->manifolds.items + result->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < result->count; i++)
        if (smooth(rigid, scratch, tiles, &manifolds[i])) manifolds[kept++] = manifolds[i];
    result->count = kept;
    return !scratch->cast.failed;
}
