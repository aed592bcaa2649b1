#include "sim/cloth/contact/obstacles.h"

#include "sim/base/hash.h"
#include "sim/geometry/operations.h"
#include "sim/math/functions.h"
#include "sim/rigid/surface.h"

enum { LEAST_SEGMENTS = 8, MOST_SEGMENTS = 256 };

uint32_t space_find_mover(const ContactSpace *space, uint32_t body) {
    uint32_t index = body == NO_INDEX ? 0 : space->feedback->movers[body];
    return index < space->movers.count && space->movers.items[index].body == body ? index : NO_INDEX;
}

uint32_t space_mover(ContactSpace *space, uint32_t body) {
    uint32_t known = space_find_mover(space, body);
    if (known != NO_INDEX) return known;
    if (body != NO_INDEX) {
        space->feedback->movers[body] = (uint32_t)space->movers.count;
        spans_recall(space->feedback->around->rigid, body);
    }
    if (!ARRAY_PUSH(space->movers, mover_of(space->feedback, body, space->origin, space->two_way)) ||
        !ARRAY_PUSH(space->poses, (MoverPose){0}))
        return NO_INDEX;
    space->has_yielding |= space->movers.items[space->movers.count - 1].yields;
    return (uint32_t)space->movers.count - 1;
}

// 1 if the rule's first side is the other and its second the cloth, -1 if the other way round, and else 0.
static float rule_sense(const ContactRule *rule, uint32_t cloth, uint32_t other, bool other_is_cloth) {
    if (index_set_has(other_is_cloth ? rule->first_cloths : rule->first, other) &&
        index_set_has(rule->second_cloths, cloth))
        return 1;
    return index_set_has(other_is_cloth ? rule->second_cloths : rule->second, other) &&
                   index_set_has(rule->first_cloths, cloth)
               ? -1.0F
               : 0.0F;
}

// `friction` stands in for a material that is NO_INDEX.
static Terms terms_with(const Scene *scene, const ContactLayer *layer, uint32_t material, float friction,
                        uint32_t other, bool other_is_cloth) {
    const SceneCloth *cloth = layer->source;
    Surface surface = {.static_friction = cloth->friction, .dynamic_friction = cloth->friction};
    if (cloth->material != NO_INDEX && material != NO_INDEX) {
        const Material *a = &scene->materials.items[cloth->material], *b = &scene->materials.items[material];
        surface.static_friction =
            surface_combine(a->friction_combine, b->friction_combine, a->static_friction, b->static_friction);
        surface.dynamic_friction =
            surface_combine(a->friction_combine, b->friction_combine, a->dynamic_friction, b->dynamic_friction);
    } else if (other_is_cloth && material == NO_INDEX) {
        surface.static_friction = surface.dynamic_friction =
            cloth->material == NO_INDEX ? (cloth->friction + friction) / 2 : friction;
    }
    bool ignored = false;
    for (const ContactRule *rule = scene->contact_rules.items;
         other != NO_INDEX && rule < ARRAY_END(scene->contact_rules); rule++) {
        float sense = rule_sense(rule, layer->index, other, other_is_cloth);
        if (sense == 0) continue;
        surface_apply_rule(&surface, rule, sense);
        if (rule->given & RULE_IGNORE) ignored = rule->ignore;
    }
    return (Terms){!ignored, false, false, surface.static_friction, surface.dynamic_friction, surface.velocity};
}

bool layer_meets_part(const Scene *scene, const ContactLayer *layer, const ScenePart *part) {
    return !scene->bodies.items[part->body].trigger &&
           (layer->source->collides_with_all || index_set_has(layer->source->collide, part->body)) &&
           terms_with(scene, layer, part->material, 0, part->body, false).meets;
}

static bool add_obstacle(ContactSpace *space, ContactObstacle obstacle, uint32_t body, bool two_way) {
    if (body != NO_INDEX && rigid_view(space->feedback->around->rigid, body).disabled) return true;
    obstacle.mover = space_mover(space, body);
    if (obstacle.mover == NO_INDEX) return false;
    const Mover *mover = &space->movers.items[obstacle.mover];
    bool driven = body != NO_INDEX && body >= space->feedback->around->scene->static_count &&
                  !(mover->dynamic && two_way);
    obstacle.animated = driven || (obstacle.skin && obstacle.collider->cache.frame_count);
    obstacle.fixed =
        !obstacle.animated && (body == NO_INDEX || body < space->feedback->around->scene->static_count);
    obstacle.shifts = obstacle.animated || mover->moves;
    obstacle.dormant = true;
    return ARRAY_PUSH(space->obstacles, obstacle);
}

bool space_add_part(ContactSpace *space, uint32_t part) {
    const ScenePart *source = &space->feedback->around->scene->parts.items[part];
    return add_obstacle(space, (ContactObstacle){.part = source, .name = part}, source->body, space->two_way);
}

bool space_add_collider(ContactSpace *space, const ContactLayer *layer, uint32_t collider, const Skin *skin) {
    ContactObstacle obstacle = {.collider = &layer->source->colliders[collider],
                                .skin = skin,
                                .owner = layer->rank,
                                .name = (uint32_t)hash_mix((uint64_t)(layer->index + 1) << 32 | collider) |
                                        1U << 31};
    if (!add_obstacle(space, obstacle, obstacle.collider->body, layer->two_way)) return false;
    obstacle.worn = true;
    return !skin || !obstacle.collider->cache.frame_count ||
           add_obstacle(space, obstacle, obstacle.collider->body, layer->two_way);
}

static bool find_terms(ContactSpace *space, const ContactLayer *layer) {
    const Scene *scene = space->feedback->around->scene;
    for (size_t i = 0; i < space->layers.count; i++) {
        const ContactLayer *other = space->layers.items[i];
        Terms terms =
            terms_with(scene, layer, other->source->material, other->source->friction, other->index, true);
        terms.meets = other == layer ? layer->source->self_distance > 0
                                     : terms.meets && layer->source->layer_distance > 0;
        if (!ARRAY_PUSH(space->terms, terms)) return false;
    }
    for (size_t i = 0; i < space->obstacles.count; i++) {
        const ContactObstacle *obstacle = &space->obstacles.items[i];
        const ScenePart *part = obstacle->part;
        uint32_t material = part ? part->material : obstacle->collider->material;
        Terms terms = terms_with(scene, layer, material == NO_INDEX ? layer->source->material : material, 0,
                                 part ? part->body : NO_INDEX, false);
        terms.meets = part ? layer_meets_part(scene, layer, part) : obstacle->owner == layer->rank;
        terms.yields = layer->two_way && space->movers.items[obstacle->mover].yields;
        terms.animated = obstacle->animated || (!obstacle->fixed && !layer->two_way);
        if (!ARRAY_PUSH(space->terms, terms)) return false;
    }
    return true;
}

// One obstacle while its shape is made.
typedef struct Shaper {
    ContactSpace *space;
    uint32_t index;
    ContactObstacle *obstacle;
    const Mover *mover;
    WorldPose offset;      // of its own frame, in its body's
    Bounds reach;          // the space's, in its own frame, all through the span
    float thickness, edge; // the cloths' least; their longest, at full stretch
    Soup soup;
    SurfaceTriangleArray triangles;
    IndexArray found;
    Tessellation tessellation;
    ARRAY(Vec3) polygon, clipped;
} Shaper;

static Vec3 arm_of(const Shaper *shaper, Vec3 point) {
    return mover_arm(shaper->mover, dvec3_add(shaper->offset.position,
                                              quat_rotate_far(shaper->offset.orientation, dvec3_from(point))));
}

static Vec3 direction_of(const Shaper *shaper, Vec3 direction) {
    return quat_rotate(shaper->mover->start.orientation, quat_rotate(shaper->offset.orientation, direction));
}

static Bounds local_reach(const Shaper *shaper) {
    const ContactSpace *space = shaper->space;
    const Mover *mover = shaper->mover;
    Vec3 middle = vec3_lerp(space->reach.low, space->reach.high, 0.5F),
         half = vec3_sub(space->reach.high, middle);
    // As far as the body can carry a point of the box in the span.
    float lever = vec3_distance(middle, mover->first_center) + vec3_length(half);
    half = vec3_add(half, vec3_splat(vec3_length(mover->travel) + vec3_length(mover->bow) / 4 +
                                     float_min(vec3_length(mover->turn), 2) * lever));
    DVec3 in_body = world_pose_unapply(mover->start, dvec3_offset(space->origin, middle));
    Quat turn = quat_inverse(quat_mul(mover->start.orientation, shaper->offset.orientation));
    return bounds_moved(centred_bounds(half), mat3_from_quat(turn),
                        vec3_from(world_pose_unapply(shaper->offset, in_body)));
}

static bool add_triangle(Shaper *shaper, const Vec3 corners[3]) {
    SoupTriangle triangle = {0};
    Bounds box = BOUNDS_EMPTY;
    for (int k = 0; k < 3; k++) box = bounds_include(box, corners[k]);
    if (!bounds_overlap(box, shaper->reach)) return true;
    for (int k = 0; k < 3; k++) {
        triangle.arms[k] = arm_of(shaper, corners[k]);
        triangle.names[k] = (uint32_t)hash_bytes(0, &corners[k], sizeof(Vec3));
    }
    return ARRAY_PUSH(shaper->soup, triangle);
}

static bool add_plane(Shaper *shaper, Vec3 normal, float offset) {
    Vec3 turned = direction_of(shaper, normal);
    // The point of the plane that is nearest to the cloth, so that a far frame costs no precision.
    DVec3 near = dvec3_from(vec3_lerp(shaper->reach.low, shaper->reach.high, 0.5F)), way = dvec3_from(normal);
    near = dvec3_add(near, dvec3_scale(way, (double)offset - dvec3_dot(near, way)));
    Vec3 arm = mover_arm(shaper->mover,
                         dvec3_add(shaper->offset.position, quat_rotate_far(shaper->offset.orientation, near)));
    shaper->obstacle->solid = SOLID_PLANES;
    shaper->obstacle->planes.end++;
    return ARRAY_PUSH(shaper->space->planes, row_of(turned, vec3_dot(turned, arm)));
}

// Whether an edge of the cloth with both ends on a curve of this radius would cut into it too far.
static bool is_sharp(const Shaper *shaper, float radius) {
    return shaper->edge * shaper->edge > 8 * (radius + shaper->thickness) * CONTACT_SAGITTA * shaper->thickness;
}

static void set_axis(Shaper *shaper, SolidKind kind, const Vec3 ends[2], const float radii[2]) {
    ContactObstacle *obstacle = shaper->obstacle;
    Vec3 span = vec3_sub(ends[1], ends[0]);
    obstacle->solid = kind;
    obstacle->base = arm_of(shaper, ends[0]);
    obstacle->axis = direction_of(shaper, vec3_normalize_or(span, (Vec3){0, 1, 0}));
    obstacle->length = vec3_length(span);
    obstacle->radius = radii[0];
    obstacle->taper = obstacle->length > 0 ? (radii[1] - radii[0]) / obstacle->length : 0;
}

static bool shape_round(Shaper *shaper, const Vec3 ends[2], const float radii[2]) {
    set_axis(shaper, SOLID_ROUND, ends, radii);
    if (!is_sharp(shaper, float_min(radii[0], radii[1]))) {
        // A triangle's middle lies at most edge^2 / (6 radius) under its corners.
        shaper->obstacle->inset =
            shaper->edge * shaper->edge / (5 * (float_min(radii[0], radii[1]) + shaper->thickness));
        shaper->obstacle->radius += shaper->obstacle->inset;
        return true;
    }
    ContactSpace *space = shaper->space;
    Elements *elements = shaper->obstacle->elements;
    uint32_t count = shaper->obstacle->length > 0 ? 2 : 1, base = (uint32_t)space->nodes.count;
    uint32_t corners[] = {0, 1}, items[] = {0, 1};
    const ObstaclePoint points[] = {{.arm = arm_of(shaper, ends[0])}, {.arm = arm_of(shaper, ends[1])}};
    if (!space_add_points(space, shaper->index, points, corners, radii, count) ||
        !elements_allocate(&elements[ELEMENT_POINTS], ELEMENT_POINTS, 1, &space->arena) ||
        !elements_allocate(&elements[ELEMENT_EDGES], ELEMENT_EDGES, count - 1, &space->arena))
        return false;
    elements_append(&elements[ELEMENT_POINTS], ELEMENT_POINTS, items, count, corners, base, NULL);
    elements_append(&elements[ELEMENT_EDGES], ELEMENT_EDGES, items, count - 1, corners, base, NULL);
    return true;
}

// A cylinder's prism lies inside it, by at most half of the sagitta: R (1 - cos(pi / n)).
static bool add_tessellation(Shaper *shaper, const Geometry *geometry) {
    float segments = (float)MATH_PI * sqrtf(geometry->radius / (CONTACT_SAGITTA * shaper->thickness));
    TessellateOptions options = {.segments =
                                     (uint32_t)float_clamp(segments + 1, LEAST_SEGMENTS, MOST_SEGMENTS)};
    const Tessellation *mesh = &shaper->tessellation;
    if (!tessellate_geometry(&shaper->tessellation, geometry, options)) return false;

    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Vec3 corners[3];
        for (int k = 0; k < 3; k++) corners[k] = mesh->positions.items[mesh->triangles.items[i].corners[k]];
        if (!add_triangle(shaper, corners)) return false;
    }
    return true;
}

// Along one axis of a heightfield: the first cell in reach. Sets the map's count and axis.
static uint32_t map_axis(const Shaper *shaper, int side, float size, uint32_t samples) {
    int axis = 2 * side;
    float per_metre = (float)(samples - 1) / size, middle = (float)(samples - 1) / 2,
          last = (float)(samples - 2);
    uint32_t first =
                 (uint32_t)float_clamp(vec3_component(shaper->reach.low, axis) * per_metre + middle, 0, last),
             end = (uint32_t)float_clamp(vec3_component(shaper->reach.high, axis) * per_metre + middle,
                                         (float)first, last) +
                   1;
    WorldPose body = shaper->mover->end;
    DVec3 origin = world_pose_unapply(shaper->offset, world_pose_unapply(body, shaper->space->origin));
    Vec3 way = quat_rotate(quat_mul(body.orientation, shaper->offset.orientation),
                           side ? (Vec3){0, 0, 1} : (Vec3){1, 0, 0});
    shaper->obstacle->map.counts[side] = end - first;
    shaper->obstacle->map.axes[side] =
        row_of(vec3_scale(way, per_metre),
               (float)((side ? origin.z : origin.x) * (double)per_metre + (double)middle - first));
    return first;
}

static bool map_materials(Shaper *shaper, const Heightfield *field) {
    ContactSpace *space = shaper->space;
    const ScenePart *part = shaper->obstacle->part;
    CellMap *map = &shaper->obstacle->map;
    uint32_t column = map_axis(shaper, 0, field->size_x, field->columns),
             row = map_axis(shaper, 1, field->size_z, field->rows), most = 0;
    map->first = (uint32_t)space->cells.count;
    map->terms = (uint32_t)space->terms.count;
    for (size_t i = 0; i < (size_t)map->counts[0] * map->counts[1]; i++) {
        uint8_t value =
            field->materials[(row + i / map->counts[0]) * (field->columns - 1) + column + i % map->counts[0]];
        most = count_max(most, value);
        if (!ARRAY_PUSH(space->cells, value)) return false;
    }
    for (uint32_t i = 0; i < (most + 1) * space->layer_count; i++)
        if (!ARRAY_PUSH(space->terms,
                        terms_with(space->feedback->around->scene, space->layers.items[i % space->layer_count],
                                   part->cell_materials[i / space->layer_count], 0, part->body, false)))
            return false;
    return true;
}

static bool shape_part(Shaper *shaper, const Geometry *geometry) {
    const GeometryOperations *operations = geometry_operations(geometry);
    const Vec3 ends[] = {{0, -geometry->half_length, 0}, {0, geometry->half_length, 0}};
    const float radii[] = {geometry->radius, geometry->radius};
    if (operations->family == FAMILY_ROUND) return shape_round(shaper, ends, radii);
    if (operations->family == FAMILY_CYLINDER) set_axis(shaper, SOLID_CYLINDER, ends, radii);
    for (uint32_t i = 0; operations->face_count && i < operations->face_count(geometry); i++) {
        FacePlane face = operations->face_plane(geometry, i);
        if (!add_plane(shaper, face.normal, face.offset)) return false;
    }
    if (operations->family == FAMILY_PLANE) return true;
    if (!operations->triangles) return add_tessellation(shaper, geometry);

    if (shaper->obstacle->part->cell_materials && !map_materials(shaper, geometry->heightfield)) return false;
    shaper->triangles.count = 0;
    if (!geometry_triangles(geometry, shaper->reach, shaper->space->isa, &shaper->triangles)) return false;
    for (size_t i = 0; i < shaper->triangles.count; i++)
        if (!add_triangle(shaper, shaper->triangles.items[i].corners)) return false;
    return true;
}

// Keeps the part of the polygon that is behind the plane.
static bool clip_polygon(Shaper *shaper, ClothPlane plane) {
    shaper->clipped.count = 0;
    for (size_t i = 0; i < shaper->polygon.count; i++) {
        Vec3 a = shaper->polygon.items[i], b = shaper->polygon.items[(i + 1) % shaper->polygon.count];
        float over_a = vec3_dot(a, plane.normal) - plane.offset,
              over_b = vec3_dot(b, plane.normal) - plane.offset;
        if ((over_a <= 0 && !ARRAY_PUSH(shaper->clipped, a)) ||
            (over_a * over_b < 0 && !ARRAY_PUSH(shaper->clipped, vec3_lerp(a, b, over_a / (over_a - over_b)))))
            return false;
    }
    if (!ARRAY_RESIZE(shaper->polygon, shaper->clipped.count)) return false;
    for (size_t i = 0; i < shaper->clipped.count; i++) shaper->polygon.items[i] = shaper->clipped.items[i];
    return true;
}

// A face of bare planes is what the others leave of a square that covers the reach. Its size is a power of two,
// so that its corners mostly keep their places, and so their names, from span to span.
static bool add_face(Shaper *shaper, const ClothCollider *collider, uint32_t face) {
    ClothPlane plane = collider->planes[face];
    float size = 1;
    while (size < vec3_length(vec3_max(vec3_abs(shaper->reach.low), vec3_abs(shaper->reach.high)))) size *= 2;
    Vec3 u = vec3_scale(vec3_perpendicular(plane.normal), 2 * size), v = vec3_cross(plane.normal, u);
    const Vec3 square[] = {u, v, vec3_negate(u), vec3_negate(v)};
    shaper->polygon.count = 0;
    for (size_t i = 0; i < COUNT_OF(square); i++)
        if (!ARRAY_PUSH(shaper->polygon, vec3_add_scaled(square[i], plane.normal, plane.offset))) return false;
    for (uint32_t i = 0; i < collider->plane_count; i++)
        if (i != face && !clip_polygon(shaper, collider->planes[i])) return false;
    const Vec3 *corners = shaper->polygon.items;
    for (size_t i = 2; i < shaper->polygon.count; i++)
        if (!add_triangle(shaper, (Vec3[]){corners[0], corners[i - 1], corners[i]})) return false;
    return true;
}

static bool shape_skin(Shaper *shaper, const Skin *skin) {
    if (!WIDE_PICK(shaper->space->isa, box_tree_query_ranked)(&skin->tree, shaper->reach, BOX_ITEMS,
                                                              &shaper->found))
        return false;
    const ContactLayer *layer = shaper->space->layers.items[shaper->obstacle->owner];
    WorldPose cloth = layer->source->pose, own = skin->collider->pose;
    if (skin->collider->body != NO_INDEX)
        own = world_pose_mul(shaper->space->feedback->around->scene->bodies.items[skin->collider->body].pose,
                             (Pose){.position = vec3_from(own.position), .orientation = own.orientation});
    Pose at_rest = pose_within(cloth, own);
    const Mesh *mesh = &skin->collider->mesh;
    Span span = shaper->space->feedback->span;
    for (size_t i = 0; i < shaper->found.count; i++) {
        const uint32_t *corners = mesh->triangles[shaper->found.items[i]].corners;
        Vec3 first = pose_apply(at_rest, mesh->vertices[corners[0]]);
        bool worn =
            skin->collider->cache.frame_count && bounds_contain(layer->rest_box, (Bounds){first, first});
        if (worn != shaper->obstacle->worn) continue;
        SoupTriangle triangle;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = triangle.names[k] = corners[k];
            Vec3 change = vec3_sub(skin->end[vertex], skin->start[vertex]);
            triangle.arms[k] = arm_of(shaper, vec3_add_scaled(skin->start[vertex], change, span.from));
            triangle.rests[k] = pose_apply(at_rest, mesh->vertices[vertex]);
            triangle.changes[k] = direction_of(shaper, vec3_scale(change, span.to - span.from));
        }
        if (!ARRAY_PUSH(shaper->soup, triangle)) return false;
    }
    return true;
}

static bool shape_collider(Shaper *shaper, const ClothCollider *collider) {
    if (shaper->obstacle->skin) return shape_skin(shaper, shaper->obstacle->skin);
    if (collider->kind == COLLIDER_SPHERE || collider->kind == COLLIDER_CAPSULE) {
        ClothCollider capsule = collider_as_capsule(collider);
        return shape_round(shaper, capsule.ends, capsule.radii);
    }
    for (uint32_t i = 0; i < collider->plane_count; i++)
        if (!add_plane(shaper, collider->planes[i].normal, collider->planes[i].offset) ||
            (collider->plane_count > 1 && !add_face(shaper, collider, i)))
            return false;
    return true;
}

static bool shape_obstacle(Shaper *shaper) {
    ContactSpace *space = shaper->space;
    ContactObstacle *obstacle = shaper->obstacle = &space->obstacles.items[shaper->index];
    const ScenePart *part = obstacle->part;
    shaper->mover = &space->movers.items[obstacle->mover];
    shaper->offset =
        part ? (WorldPose){dvec3_from(part->pose.position), part->pose.orientation} : obstacle->collider->pose;
    shaper->reach = local_reach(shaper);
    // Cloth may turn any side of a dynamic body towards itself.
    if (shaper->mover->yields) shaper->reach = bounds_grow(shaper->reach, 2 * shaper->mover->reach);
    shaper->soup.count = 0;
    obstacle->elements = arena_allocate(&space->arena, ELEMENT_KINDS, sizeof *obstacle->elements);
    if (!obstacle->elements) return false;
    obstacle->planes.begin = obstacle->planes.end = (uint32_t)space->planes.count;
    return (part ? shape_part(shaper, &space->feedback->around->scene->geometries.items[part->geometry])
                 : shape_collider(shaper, obstacle->collider)) &&
           space_add_soup(space, shaper->index, &shaper->soup);
}

bool space_shape_obstacles(ContactSpace *space) {
    Shaper shaper = {.space = space, .thickness = INFINITY};
    bool done = true;
    space->first_point = (uint32_t)space->nodes.count;
    for (size_t i = 0; done && i < space->layers.count; i++) {
        shaper.thickness = float_min(shaper.thickness, space->layers.items[i]->thickness);
        const FabricMaterial *fabric = &space->layers.items[i]->source->fabric;
        shaper.edge = float_max(shaper.edge, space->layers.items[i]->longest_edge *
                                                 float_max(fabric->shrink, 1) * (1 + fabric->strain_limit));
        done = find_terms(space, space->layers.items[i]);
    }
    for (; done && shaper.index < space->obstacles.count; shaper.index++) done = shape_obstacle(&shaper);
    ARRAY_FREE(shaper.soup);
    ARRAY_FREE(shaper.triangles);
    ARRAY_FREE(shaper.found);
    ARRAY_FREE(shaper.polygon);
    ARRAY_FREE(shaper.clipped);
    tessellation_free(&shaper.tessellation);
    return done && space_lay_out(space);
}
