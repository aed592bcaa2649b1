#include "sim/rigid/seams.h"

#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

// A normal that leans from a face's by a smaller sine is as good as that.
static const float LEAST_LEAN = 1e-3F;
// Directions with less than this cosine between them, either way, count as square to each other.
static const float SQUARE_COSINE = 0.1F;

// The part of a pair that may have a seam, and the other. Poses are from the pair's origin.
typedef struct Tile {
    const Rigid *rigid;
    ContactScratch *scratch;
    const Part *part, *other;
    const Body *body;
    Pose pose, other_pose;
    DVec3 origin; // of the pair, in the world
    bool is_first;
    float slop, width; // a narrower crack is a seam
} Tile;

// A manifold in the tile's frame.
typedef struct LocalContact {
    Vec3 normal;                  // out of the tile
    Vec3 deepest;                 // on the tile
    Vec3 center;                  // of the other shape
    Vec3 points[MANIFOLD_POINTS]; // on that
    uint32_t count;
} LocalContact;

// A polyhedron's face is bounded by all its faces, and a triangle by three planes of its own.
typedef struct Face {
    FacePlane plane, sides[3];
    const FacePlane *shared;
    size_t count;
} Face;

// How the surface goes on beyond an edge, as far as that hides a contact.
typedef enum Beyond { BEYOND_NOTHING, BEYOND_NOT_RISING, BEYOND_RISING } Beyond;

typedef struct Seam {
    Face face;
    Beyond beyond;
} Seam;

void seams_free(SeamScratch *scratch) {
    ARRAY_FREE(scratch->neighbours);
    ARRAY_FREE(scratch->faces);
    ARRAY_FREE(scratch->triangles);
}

void seams_mark_parts(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    size_t firm = 0;
    for (size_t i = 0; i < scene->parts.count; i++)
        firm += scene->bodies.items[rigid->parts[i].body].kind != BODY_DYNAMIC;
    for (Part *part = rigid->parts; part < rigid->parts + scene->parts.count; part++) {
        const SceneBody *body = &scene->bodies.items[part->body];
        part->seamed =
            (geometry_family(part->geometry) == FAMILY_POLYHEDRON || geometry_is_surface(part->geometry)) &&
            (body->part_count > 1 || (body->kind != BODY_DYNAMIC && firm > 1));
    }
}

// Whether the other shape cannot sink into a part, nor pass it either way.
static bool is_firm(const Tile *tile, const Part *part) {
    const Rigid *rigid = tile->rigid;
    if (pairs_role(rigid, part->body, tile->other->body) != PAIR_SOLID) return false;
    if (rigid->scene->contact_rules.count == 0) return true;
    Surface surface = surface_between(rigid->scene, (uint32_t)(part - rigid->parts),
                                      (uint32_t)(tile->other - rigid->parts), 0);
    return vec3_is_zero(surface.one_way) && !spring_is_set(surface.spring) && surface.max_force == INFINITY;
}

static bool is_neighbour(const Tile *tile, const Part *part) {
    if (part->body == tile->part->body) return part != tile->part;
    const Body *a = tile->body, *b = &tile->rigid->bodies[part->body];
    return a->kind != BODY_DYNAMIC && b->kind != BODY_DYNAMIC &&
           vec3_is_zero(vec3_sub(a->velocity, b->velocity)) && vec3_is_zero(a->angular_velocity) &&
           vec3_is_zero(b->angular_velocity) && is_firm(tile, part);
}

static DVec3 in_world(const Tile *tile, Vec3 point) {
    return dvec3_offset(tile->origin, pose_apply(tile->pose, point));
}

static Vec3 in_tile(const Tile *tile, Vec3 point) {
    return quat_unrotate(tile->pose.orientation, vec3_sub(point, tile->pose.position));
}

// Lists those that may be within `reach` of a point of the tile. Returns whether there are any.
static bool list_neighbours(const Tile *tile, Vec3 point, float reach) {
    const Rigid *rigid = tile->rigid;
    IndexArray *found = &tile->scratch->seams.neighbours;
    uint32_t first = rigid->first_parts[tile->part->body], end = rigid->first_parts[tile->part->body + 1];
    Bounds box = bounds_at(in_world(tile, point), centred_bounds(vec3_splat(reach)));
    bool *failed = &tile->scratch->cast.failed;
    found->count = 0;
    if (tile->body->kind != BODY_DYNAMIC || end - first > FEW_PARTS)
        *failed |= !broad_query_box(rigid->proxies.broad, box, found);
    else
        for (uint32_t part = first; part < end; part++)
            if (bounds_overlap(rigid->proxies.boxes[part], box)) *failed |= !ARRAY_PUSH(*found, part);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (is_neighbour(tile, &rigid->parts[found->items[i]])) found->items[kept++] = found->items[i];
    return (found->count = kept) > 0;
}

// The ray and the normal are in the tile's frame.
static CastHit cast_at_neighbours(const Tile *tile, Vec3 start, Vec3 direction, float length) {
    const IndexArray *neighbours = &tile->scratch->seams.neighbours;
    CastHit first = {.distance = length};
    for (size_t i = 0; i < neighbours->count; i++) {
        const Part *part = &tile->rigid->parts[neighbours->items[i]];
        const Body *body = part->body == tile->part->body ? tile->body : &tile->rigid->bodies[part->body];
        CastHit hit =
            cast_ray(&tile->scratch->cast, in_world(tile, start),
                     quat_rotate(tile->pose.orientation, direction), first.distance, part_placed(part, body));
        if (hit.found) first = hit;
    }
    first.normal = quat_unrotate(tile->pose.orientation, first.normal);
    return first;
}

// Casts rays down from one width over and `across` an edge. The surface there goes on from the face if it would
// meet that edge, and it hides a contact whose normal leans further than its own. Of two rays side by side, at
// most one runs down the crack between two neighbours.
static Beyond look_beyond(const Tile *tile, Vec3 edge, Vec3 up, Vec3 across, Vec3 normal) {
    Vec3 start = vec3_add_scaled(edge, vec3_add(across, up), tile->width);
    if (!list_neighbours(tile, start, 3 * tile->width)) return BEYOND_NOTHING;
    for (int side = -1; side <= 1; side += 2) {
        CastHit hit = cast_at_neighbours(
            tile, vec3_add_scaled(start, vec3_cross(up, across), (float)side * tile->width / 2),
            vec3_negate(up), 2 * tile->width);
        float level = vec3_dot(hit.normal, up), lean = vec3_dot(hit.normal, across);
        if (hit.found && hit.distance > 0 &&
            (tile->width - hit.distance + tile->slop) * level + tile->width * lean > 0 &&
            vec3_dot(normal, across) * level > vec3_dot(normal, up) * lean)
            return lean < -LEAST_LEAN ? BEYOND_RISING : BEYOND_NOT_RISING;
    }
    return BEYOND_NOTHING;
}

static float height_over(FacePlane plane, Vec3 point) { return vec3_dot(plane.normal, point) - plane.offset; }
static Vec3 foot_on(FacePlane plane, Vec3 point) {
    return vec3_add_scaled(point, plane.normal, -height_over(plane, point));
}
static FacePlane side_of(const Face *face, size_t index) {
    return face->shared ? face->shared[index] : face->sides[index];
}

// A point of the face near one of its plane. The second round is for a corner.
static Vec3 bring_onto(const Face *face, Vec3 point) {
    for (size_t k = 0; k < 2 * face->count; k++) {
        FacePlane side = side_of(face, k % face->count);
        Vec3 out = foot_on((FacePlane){face->plane.normal, 0}, side.normal);
        if (vec3_length(out) > SQUARE_COSINE)
            point =
                vec3_add_scaled(point, out, -float_max(height_over(side, point), 0) / vec3_length_squared(out));
    }
    return point;
}

// From a point of a face's plane to the edge that lies `across` from it; under 0 if it is beyond that.
static float distance_to_edge(const Face *face, Vec3 point, Vec3 across) {
    float least = INFINITY;
    for (size_t k = 0; k < face->count; k++) {
        float closing = vec3_dot(side_of(face, k).normal, across);
        if (closing > SQUARE_COSINE) least = float_min(least, -height_over(side_of(face, k), point) / closing);
    }
    return least;
}

static bool is_over(const Tile *tile, FacePlane plane, Vec3 point) {
    return height_over(plane, point) > -TUNE_BURIED * tile->width;
}

// Of the faces that a contact is over and at a seam of, the best is the one that the other shape is furthest
// out of.
static void offer_face(const Tile *tile, const LocalContact *contact, const Face *face, Seam *best) {
    FacePlane plane = face->plane;
    bool over = height_over(plane, contact->center) > height_over(best->face.plane, contact->center);
    for (uint32_t i = 0; over && i < contact->count; i++) over = is_over(tile, plane, contact->points[i]);
    float cosine = vec3_dot(plane.normal, contact->normal);
    Vec3 lean = vec3_add_scaled(contact->normal, plane.normal, -cosine);
    if (!over || cosine < -SQUARE_COSINE || vec3_length(lean) < LEAST_LEAN) return;
    Vec3 across = vec3_normalize_or(lean, contact->normal),
         foot = bring_onto(face, foot_on(plane, contact->deepest));
    float distance = distance_to_edge(face, foot, across);
    if (!(fabsf(distance) < tile->other->reach)) return;
    Beyond beyond =
        look_beyond(tile, vec3_add_scaled(foot, across, distance), plane.normal, across, contact->normal);
    if (beyond != BEYOND_NOTHING) *best = (Seam){*face, beyond};
}

static bool offer_polyhedron(const Tile *tile, const LocalContact *contact, Seam *best) {
    const Geometry *geometry = tile->part->geometry;
    const GeometryOperations *operations = geometry_operations(geometry);
    SeamScratch *own = &tile->scratch->seams;
    uint32_t count = operations->face_count(geometry);
    if (!ARRAY_RESIZE(own->faces, count)) return false;
    for (uint32_t k = 0; k < count; k++) own->faces.items[k] = operations->face_plane(geometry, k);
    Face face = {.shared = own->faces.items, .count = count};
    for (uint32_t k = 0; k < count; k++) {
        face.plane = own->faces.items[k];
        offer_face(tile, contact, &face, best);
    }
    return true;
}

// An open surface faces whatever meets it.
static Face triangle_face(const Tile *tile, const Vec3 corners[3], Vec3 center) {
    Vec3 normal = vec3_normalize_or(
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])), (Vec3){0});
    Face face = {.plane = {normal, vec3_dot(normal, corners[0])}, .count = 3};
    for (int i = 0; i < 3; i++) {
        Vec3 out = vec3_normalize_or(vec3_cross(vec3_sub(corners[(i + 1) % 3], corners[i]), normal), (Vec3){0});
        face.sides[i] = (FacePlane){out, vec3_dot(out, corners[i])};
    }
    if (geometry_family(tile->part->geometry) == FAMILY_SURFACE && height_over(face.plane, center) < 0)
        face.plane = (FacePlane){vec3_negate(normal), -face.plane.offset};
    return face;
}

// Whether one of the triangles rises over a face, and faces the way that a contact leans. It is then a true
// wall or ramp, and not the side of the tile.
static bool has_wall(const Tile *tile, const LocalContact *contact, FacePlane plane) {
    const SurfaceTriangleArray *triangles = &tile->scratch->seams.triangles;
    Vec3 lean = foot_on((FacePlane){plane.normal, 0}, contact->normal);
    for (size_t i = 0; i < triangles->count; i++) {
        const Vec3 *corners = triangles->items[i].corners;
        float highest = float_max(float_max(height_over(plane, corners[0]), height_over(plane, corners[1])),
                                  height_over(plane, corners[2]));
        if (highest > tile->slop &&
            vec3_dot(triangle_face(tile, corners, contact->center).plane.normal, lean) > 0)
            return true;
    }
    return false;
}

static bool offer_triangles(const Tile *tile, const LocalContact *contact, float gap, Seam *best) {
    SurfaceTriangleArray *triangles = &tile->scratch->seams.triangles;
    float reach = TUNE_BURIED * tile->width + fabsf(gap);
    triangles->count = 0;
    if (!list_neighbours(tile, contact->deepest, reach)) return true;
    if (!geometry_triangles(tile->part->geometry,
                            bounds_grow((Bounds){contact->deepest, contact->deepest}, reach), tile->rigid->isa,
                            triangles))
        return false;
    for (size_t i = 0; i < triangles->count; i++) {
        Face face = triangle_face(tile, triangles->items[i].corners, contact->center);
        Seam offered = *best;
        offer_face(tile, contact, &face, &offered);
        if (height_over(offered.face.plane, contact->center) > height_over(best->face.plane, contact->center) &&
            !has_wall(tile, contact, face.plane))
            *best = offered;
    }
    return true;
}

static Vec3 point_on(const Manifold *manifold, uint32_t index, bool first) {
    const ManifoldPoint *point = &manifold->points[index];
    return vec3_add_scaled(point->position, manifold->normal, first ? 0 : point->separation);
}

static Seam find_seam(const Tile *tile, const Manifold *manifold) {
    Bounds other = tile->other->geometry->bounds;
    LocalContact contact = {
        .normal = quat_unrotate(tile->pose.orientation, vec3_scale(manifold->normal, tile->is_first ? 1 : -1)),
        .center = in_tile(tile, pose_apply(tile->other_pose, vec3_lerp(other.low, other.high, 0.5F))),
        .count = manifold->count};
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        contact.points[i] = in_tile(tile, point_on(manifold, i, !tile->is_first));
        if (manifold->points[i].separation < manifold->points[deepest].separation) deepest = i;
    }
    contact.deepest = in_tile(tile, point_on(manifold, deepest, tile->is_first));
    // An open surface has no middle.
    if (geometry_family(tile->other->geometry) == FAMILY_SURFACE)
        contact.center = vec3_add_scaled(contact.deepest, contact.normal, tile->part->reach);
    Seam best = {0};
    tile->scratch->cast.failed |=
        !(geometry_is_surface(tile->part->geometry)
              ? offer_triangles(tile, &contact, manifold->points[deepest].separation, &best)
              : offer_polyhedron(tile, &contact, &best));
    return best;
}

static bool covers(const Tile *tile, const Face *face, Vec3 point) {
    for (size_t k = 0; k < face->count; k++)
        if (height_over(side_of(face, k), foot_on(face->plane, point)) > tile->width / 2) return false;
    return true;
}

// A point that is not over the face is its neighbour's to bear. It is left as a guard, just beyond the face.
// Returns whether any is over it.
static bool lay_on_face(const Tile *tile, const Face *face, Manifold *manifold) {
    Vec3 up = quat_rotate(tile->pose.orientation, face->plane.normal);
    bool bears = false;
    for (uint32_t i = 0; i < manifold->count; i++) {
        Vec3 point = point_on(manifold, i, !tile->is_first),
             lowest = geometry_roll(tile->other->geometry, tile->other_pose, point, vec3_negate(up));
        if (is_over(tile, face->plane, in_tile(tile, lowest))) point = lowest;
        float gap = height_over(face->plane, in_tile(tile, point));
        if (covers(tile, face, in_tile(tile, point)))
            bears = true;
        else
            gap = float_max(gap, 0) + tile->slop;
        manifold->points[i] = (ManifoldPoint){vec3_add_scaled(point, up, tile->is_first ? -gap : 0), gap};
    }
    manifold->normal = tile->is_first ? up : vec3_negate(up);
    return bears;
}

// Returns whether the manifold is still needed. A guard is only in a dip: elsewhere the neighbour's contact is
// one.
static bool smooth(const Tile tiles[2], Manifold *manifold) {
    for (const Tile *tile = tiles; tile < tiles + 2; tile++) {
        if (!tile->part->seamed) continue;
        Seam seam = find_seam(tile, manifold);
        if (seam.beyond != BEYOND_NOTHING)
            return lay_on_face(tile, &seam.face, manifold) || seam.beyond == BEYOND_RISING;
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
    const Tile tiles[2] = {{rigid, scratch, b, a, test->b, second, first, origin, false, slop, width},
                           {rigid, scratch, a, b, test->a, first, second, origin, true, slop, width}};
    Manifold *manifolds = scratch->manifolds.items + result->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < result->count; i++)
        if (smooth(tiles, &manifolds[i])) manifolds[kept++] = manifolds[i];
    result->count = kept;
    return !scratch->cast.failed;
}
