// Particles against obstacles, patch by patch.
//
// A convex shape lies wholly behind the plane that touches it nearest to where a particle was. The particle is
// kept in front of that plane, so nothing passes through, however fast or thin.
#include "sim/cloth/kernels.h"
#include "sim/cloth/links/contact_wide.h"

// A particle that crosses its plane from afar is moved up to it and given a new one, as it may be passing by.
enum { MOST_ADVANCES = 4 };
// A push from one obstacle can lead into another, so a patch visits them until all are clear, or this often.
enum { MOST_ROUNDS = 3 };
// Shares of the mean edge: a gap that counts as touching, and a push too small to go round again for.
#define TOUCHING_GAP 0.02F
#define SETTLED_PUSH 0.02F
// An edge of a patch's triangles reaches no further from the patch than this many of the longest edge.
#define EDGE_REACH 2.0F

typedef struct NearestSurface {
    Wide distance;
    Wide3 normal;
} NearestSurface;

WIDE_INLINE NearestSurface nearest_round(const Obstacle *obstacle, Wide3 point) {
    Wide3 axis = wide3_splat(obstacle->axis), arm = wide3_sub(point, wide3_splat(obstacle->base));
    Wide along = wide3_dot(arm, axis);
    float taper = obstacle->taper;
    if (taper != 0)
        along += wide3_length(wide3_sub_scaled(arm, axis, along)) * (taper / sqrtf(1 - taper * taper));
    along = wide_clamp(along, WIDE_ZERO, wide_splat(obstacle->length));
    Wide3 out = wide3_sub_scaled(arm, axis, along);
    Wide length = wide_sqrt(wide3_dot(out, out) + CLOTH_TINY);
    return (NearestSurface){length - wide_fma(along, wide_splat(taper), wide_splat(obstacle->radius)),
                            wide3_scale(out, 1.0F / length)};
}

WIDE_INLINE NearestSurface nearest_cylinder(const Obstacle *obstacle, Wide3 point) {
    Wide3 axis = wide3_splat(obstacle->axis), arm = wide3_sub(point, wide3_splat(obstacle->base));
    Wide along = wide3_dot(arm, axis), from_middle = along - obstacle->length / 2;
    Wide3 out = wide3_sub_scaled(arm, axis, along);
    Wide length = wide_sqrt(wide3_dot(out, out) + CLOTH_TINY);
    Wide side = length - obstacle->radius, cap = wide_abs(from_middle) - obstacle->length / 2;
    Wide3 cap_normal = wide3_select(wide_less(from_middle, WIDE_ZERO), wide3_negate(axis), axis);
    return (NearestSurface){wide_max(side, cap),
                            wide3_select(wide_greater(side, cap), wide3_scale(out, 1.0F / length), cap_normal)};
}

WIDE_INLINE NearestSurface nearest_planes(const ClothPlane *planes, IndexSpan span, Wide3 point) {
    NearestSurface nearest = {.normal = wide3_splat(planes[span.begin].normal)};
    nearest.distance = wide3_dot(nearest.normal, point) - planes[span.begin].offset;
    for (uint32_t i = span.begin + 1; i < span.end; i++) {
        Wide3 normal = wide3_splat(planes[i].normal);
        Wide distance = wide3_dot(normal, point) - planes[i].offset;
        nearest.normal = wide3_select(wide_greater(distance, nearest.distance), normal, nearest.normal);
        nearest.distance = wide_max(distance, nearest.distance);
    }
    return nearest;
}

WIDE_INLINE NearestSurface nearest_to(const TileWork *work, const Obstacle *obstacle, ObstacleShape shape,
                                      Wide3 point) {
    if (shape == SHAPE_ROUND) return nearest_round(obstacle, point);
    if (shape == SHAPE_CYLINDER) return nearest_cylinder(obstacle, point);
    return nearest_planes(work->obstacles.planes.items, obstacle->planes, point);
}

// Where a point would be had it moved with the obstacle.
WIDE_INLINE Wide3 carry(const Obstacle *obstacle, Wide3 point) {
    if (!obstacle->moves) return point;
    Wide3 arm = wide3_sub(point, wide3_splat(obstacle->before.position));
    Wide3 shift = wide3_splat(vec3_sub(obstacle->now.position, obstacle->before.position));
    return wide3_add(point, wide3_add(wide_mat3_apply(wide_mat3_splat(obstacle->turn), arm), shift));
}

// Whether one plane has the whole box in front of it, both where it is and carried with the obstacle.
WIDE_INLINE bool is_clear(const TileWork *work, const Obstacle *obstacle, ObstacleShape shape, Bounds box) {
    Wide3 center = wide3_splat(vec3_lerp(box.low, box.high, 0.5F));
    NearestSurface nearest = nearest_to(work, obstacle, shape, center);
    WideMask upper[3];
    for (int axis = 0; axis < 3; axis++)
        upper[axis] = wide_int_less(wide_int_splat(0), WIDE_LANE_NUMBERS & wide_int_splat(1 << axis));
    Wide3 corners = {wide_select(upper[0], wide_splat(box.high.x), wide_splat(box.low.x)),
                     wide_select(upper[1], wide_splat(box.high.y), wide_splat(box.low.y)),
                     wide_select(upper[2], wide_splat(box.high.z), wide_splat(box.low.z))};
    Wide reach = wide_min(wide3_dot(nearest.normal, wide3_sub(corners, center)),
                          wide3_dot(nearest.normal, wide3_sub(carry(obstacle, corners), center)));
    return wide_all(wide_greater(nearest.distance + reach, WIDE_ZERO));
}

// Tests the way from `point` against the plane there, and gives the gap before it.
WIDE_INLINE Wide test_plane(const TileWork *work, const Obstacle *obstacle, ObstacleShape shape, Wide3 point,
                            Wide3 way, WideContact *contact) {
    NearestSurface nearest = nearest_to(work, obstacle, shape, point);
    Wide gap = nearest.distance - work->sheet->source->thickness;
    contact->normal = nearest.normal;
    contact->depth = -gap - wide3_dot(nearest.normal, way);
    contact->hit &= wide_greater(contact->depth, WIDE_ZERO);
    return gap;
}

static void advance_contact(const TileWork *work, const Obstacle *obstacle, size_t first, Wide gap,
                            WideContact *contact) {
    Wide3 end = points_load(work->sheet->position, first), way = contact->travel;
    for (int advance = 0; advance < MOST_ADVANCES; advance++) {
        WideMask far =
            contact->hit & wide_greater(gap, wide_splat(TOUCHING_GAP * work->sheet->mesh->mean_edge));
        if (!wide_any(far)) break;
        way = wide3_sub_scaled(way, way, wide_keep(far, gap / (gap + contact->depth)));
        gap = test_plane(work, obstacle, obstacle->shape, wide3_sub(end, way), way, contact);
    }
}

// All blocks are tested before any responds, so that no branch waits for a root.
WIDE_INLINE float collide_convex(TileWork *work, const Obstacle *obstacle, ObstacleShape shape,
                                 const MeshPatch *patch, Bounds box) {
    if (is_clear(work, obstacle, shape, box)) return 0;
    const ClothSheet *sheet = work->sheet;
    bool flat = obstacle->planes.end - obstacle->planes.begin == 1;
    Wide touching = wide_splat(flat ? INFINITY : TOUCHING_GAP * sheet->mesh->mean_edge), gaps[PATCH_BLOCKS];
    // What presses a particle against a thin floor can shift its history to the far side.
    bool from_start = !flat && !obstacle->moves;
    WideContact contacts[PATCH_BLOCKS];
    for (size_t i = 0; i < patch->count; i++) {
        size_t first = patch_particle(patch, i);
        Wide3 point = carry(obstacle, points_load(from_start ? sheet->starts : sheet->previous, first));
        contacts[i].hit = wide_greater(wide_load(sheet->inverse_masses + first), WIDE_ZERO);
        contacts[i].travel = wide3_sub(points_load(sheet->position, first), point);
        gaps[i] = test_plane(work, obstacle, shape, point, contacts[i].travel, &contacts[i]);
    }
    Wide deepest = WIDE_ZERO;
    for (size_t i = 0; i < patch->count; i++) {
        WideContact *contact = &contacts[i];
        if (!wide_any(contact->hit)) continue;
        if (wide_any(contact->hit & wide_greater(gaps[i], touching)))
            advance_contact(work, obstacle, patch_particle(patch, i), gaps[i], contact);
        if (from_start)
            contact->travel = wide3_sub(points_load(sheet->position, patch_particle(patch, i)),
                                        points_load(sheet->previous, patch_particle(patch, i)));
        contact_respond(work, patch_particle(patch, i), *contact);
        deepest = wide_max(deepest, wide_keep(contact->hit, contact->depth));
    }
    return wide_largest(deepest);
}

// Gives the deepest push.
static float collide_obstacle(TileWork *work, const Obstacle *obstacle, const MeshPatch *patch, Bounds box) {
    switch (obstacle->shape) {
    case SHAPE_ROUND:
        return collide_convex(work, obstacle, SHAPE_ROUND, patch, box);
    case SHAPE_CYLINDER:
        return collide_convex(work, obstacle, SHAPE_CYLINDER, patch, box);
    case SHAPE_PLANES:
        return collide_convex(work, obstacle, SHAPE_PLANES, patch, box);
    case SHAPE_TRIANGLES:
        break;
    }
    work->out_of_memory |= !obstacles_find_facets(&work->obstacles, work->sheet, obstacle, box);
    return work->obstacles.facets.count ? WIDE(facets_collide)(work, obstacle, patch) : 0;
}

// Around the particles' ways, and their thickness.
static Bounds patch_bounds(const ClothSheet *sheet, const MeshPatch *patch) {
    Wide3 low = points_load(sheet->position, (size_t)patch->first * LANES), high = low;
    for (size_t i = 0; i < patch->count; i++) {
        size_t first = patch_particle(patch, i);
        Wide3 now = points_load(sheet->position, first), before = points_load(sheet->starts, first);
        low = wide3_min(low, wide3_min(now, before));
        high = wide3_max(high, wide3_max(now, before));
    }
    return bounds_grow(wide_bounds(wide_first_lanes((int32_t)patch->lanes), low, high),
                       sheet->source->thickness + CLOTH_LEAST_CLEARANCE);
}

// The particles of a block whose ways lead into a fixed convex obstacle. Takes those that began inside from
// `clear`.
static WideMask find_entering(const TileWork *work, const Obstacle *obstacle, size_t first, WideMask *clear) {
    const ClothSheet *sheet = work->sheet;
    Wide inside = wide_splat(sheet->source->thickness + CLOTH_LEAST_CLEARANCE);
    Wide3 start = points_load(sheet->starts, first);
    WideContact contact = {.hit = *clear, .travel = wide3_sub(points_load(sheet->position, first), start)};
    Wide gap = test_plane(work, obstacle, obstacle->shape, start, contact.travel, &contact);
    *clear &= wide_greater(gap + inside, wide_splat(-CLOTH_LEAST_CLEARANCE));
    advance_contact(work, obstacle, first, gap, &contact);
    return contact.hit & wide_greater(contact.depth, inside);
}

// Where fixed obstacles form a wedge, the push of each leads into the other, and no number of rounds gets a
// particle out. It stays where it began, if that was outside them all.
static void stop_wedged(TileWork *work, const MeshPatch *patch, Bounds box) {
    const ClothSheet *sheet = work->sheet;
    WideMask clear[PATCH_BLOCKS], wedged[PATCH_BLOCKS] = {0};
    for (size_t i = 0; i < patch->count; i++)
        clear[i] = wide_greater(wide_load(sheet->inverse_masses + patch_particle(patch, i)), WIDE_ZERO);
    for (const Obstacle *next = work->obstacles.list.items; next < ARRAY_END(work->obstacles.list); next++) {
        if (!next->fixed || !bounds_overlap(next->bounds, box)) continue;
        bool mesh = next->shape == SHAPE_TRIANGLES;
        if (mesh) work->out_of_memory |= !obstacles_find_facets(&work->obstacles, sheet, next, box);
        for (size_t i = 0; i < patch->count; i++)
            if (mesh)
                WIDE(facets_add_crossing)(work, patch_particle(patch, i), &wedged[i]);
            else
                wedged[i] |= find_entering(work, next, patch_particle(patch, i), &clear[i]);
    }
    for (size_t i = 0; i < patch->count; i++) {
        size_t first = patch_particle(patch, i);
        WideMask stopped = wedged[i] & clear[i];
        if (!wide_any(stopped)) continue;
        Wide3 start = points_load(sheet->starts, first);
        points_store(sheet->position, first, wide3_select(stopped, start, points_load(sheet->position, first)));
        points_store(sheet->previous, first, wide3_select(stopped, start, points_load(sheet->previous, first)));
    }
}

static bool has_fixed_before(const Obstacle *list, const Obstacle *end, Bounds box) {
    for (const Obstacle *next = list; next < end; next++)
        if (next->fixed && bounds_overlap(next->bounds, box)) return true;
    return false;
}

// Gives the patch's box afterwards. However small a push is, the obstacles after it in the list get their turn.
static Bounds collide_patch(TileWork *work, const MeshPatch *patch, Bounds box) {
    const Obstacle *list = work->obstacles.list.items;
    size_t count = work->obstacles.list.count, end = count;
    float settled = SETTLED_PUSH * work->sheet->mesh->mean_edge;
    const Obstacle *last = NULL;
    for (size_t turn = 0, index = 0; turn < end; turn++, index = index + 1 < count ? index + 1 : 0) {
        if (!bounds_overlap(list[index].bounds, box)) continue;
        float push = collide_obstacle(work, &list[index], patch, box);
        if (push == 0) continue;
        last = &list[index];
        tile_note_blow(work, last, push);
        // A push takes a particle less than its depth, and friction takes it back along its way.
        box = push < settled ? bounds_grow(box, push) : patch_bounds(work->sheet, patch);
        size_t wanted = push >= settled ? turn + count : turn + count - index;
        if (wanted > end) end = wanted < MOST_ROUNDS * count ? wanted : MOST_ROUNDS * count;
    }
    // The fixed obstacles before the last that pushed may not have had their turn since.
    if (last && last->fixed && has_fixed_before(list, last, box)) stop_wedged(work, patch, box);
    return box;
}

static float edge_reach(const ClothSheet *sheet) { return EDGE_REACH * sheet->widest_hole; }

static void list_rods(TileWork *work, uint32_t patch, Bounds box) {
    box = bounds_grow(box, edge_reach(work->sheet));
    for (uint32_t i = 0; i < work->obstacles.list.count; i++)
        if (work->obstacles.list.items[i].thin && bounds_overlap(work->obstacles.list.items[i].bounds, box))
            work->out_of_memory |= !obstacles_find_rods(&work->obstacles, work->sheet, i, patch, box);
}

// Lists the obstacles anew unless the list covers the box. True if it did so.
static bool cover(TileWork *work, Bounds box) {
    const float margin_share = 0.1F;
    box = bounds_grow(box, edge_reach(work->sheet));
    if (bounds_contain(work->obstacles.covered, box) ||
        !isfinite(vec3_length_squared(vec3_sub(box.high, box.low))))
        return false;
    box = bounds_grow(box, margin_share * vec3_largest(vec3_sub(box.high, box.low)));
    work->out_of_memory |= !obstacles_gather(&work->obstacles, work->sheet, box);
    return true;
}

// Gives the tile's box afterwards.
static Bounds collide_patches(TileWork *work, bool with_rods) {
    const MeshPatch *patches = work->sheet->mesh->patches.items;
    Bounds whole = BOUNDS_EMPTY;
    work->obstacles.rods.count = 0;
    for (uint32_t i = work->tile->patches.begin; i < work->tile->patches.end; i++) {
        Bounds *box = &work->sheet->patch_boxes[i];
        *box = collide_patch(work, &patches[i], *box);
        if (with_rods) list_rods(work, i, *box);
        whole = bounds_join(whole, *box);
    }
    return whole;
}

static void collide_tile(TileWork *work, bool first_time) {
    const ClothSheet *sheet = work->sheet;
    Bounds whole = BOUNDS_EMPTY;
    for (uint32_t i = work->tile->patches.begin; i < work->tile->patches.end; i++) {
        sheet->patch_boxes[i] = patch_bounds(sheet, &sheet->mesh->patches.items[i]);
        whole = bounds_join(whole, sheet->patch_boxes[i]);
    }
    if (first_time && sheet->iteration == 0) work->obstacles.covered = BOUNDS_EMPTY;
    if (!cover(work, whole) && first_time) obstacles_move(&work->obstacles, sheet);
    // A fast obstacle can push particles out of the box that the list covers.
    if (cover(work, collide_patches(work, first_time))) collide_patches(work, first_time);
}

void WIDE(tile_collide)(TileWork *work) {
    const ClothSheet *sheet = work->sheet;
    points_copy(sheet->starts, sheet->previous, tile_particles(work->tile));
    collide_tile(work, true);
}

void WIDE(tile_collide_again)(TileWork *work) {
    if (work->caught || (work != work->sheet->tiles && work[-1].caught)) collide_tile(work, false);
}
