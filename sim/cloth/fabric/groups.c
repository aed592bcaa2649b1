#include "sim/cloth/fabric/groups.h"

#include "sim/base/sort.h"
#include "sim/cloth/contact/obstacles.h"
#include "sim/cloth/holds.h"
#include "sim/math/lane.h"

// In a span a cloth is taken to stay within this many metres, or an edge, beyond twice its fastest vertex's
// way. If it does not, the span is taken again with more room.
#define LEAST_ROOM 0.03F

// It sets the chunks' boxes too.
Bounds groups_find_reach(const Fabrics *fabrics, FabricCloth *cloth, float time) {
    const ContactLayer *layer = &cloth->layer;
    float speed = 0;
    Bounds box = BOUNDS_EMPTY;
    for (ContactChunk *chunk = layer->chunks; chunk < layer->chunks + layer->chunk_count; chunk++) {
        chunk->box = chunk->speeds = BOUNDS_EMPTY;
        uint32_t first = chunk_first_node(chunk),
                 end = count_min(first + CHUNK_VERTICES, layer->first + layer->count);
        for (uint32_t node = first; node < end; node++) {
            chunk->box = bounds_include(chunk->box, row_vector(fabrics->nodes.place[node]));
            chunk->speeds = bounds_include(chunk->speeds, row_vector(fabrics->nodes.velocity[node]));
        }
        box = bounds_join(box, chunk->box);
        speed =
            float_max(speed, vec3_largest(vec3_max(vec3_abs(chunk->speeds.low), vec3_abs(chunk->speeds.high))));
    }
    float falling = vec3_length(vec3_add(fabrics->around->gravity, cloth->sheet->acceleration)) * time;
    float room = (float_max(LEAST_ROOM, layer->mean_edge) + (2 * speed + falling) * time) *
                 float_min(cloth->caution, 1e6F);
    cloth->reach = bounds_grow(box, room);
    box = bounds_at(cloth->state.origin,
                    bounds_grow(cloth->reach, float_max(layer->thickness, layer->source->layer_distance)));
    // One that is no longer finite is reported after the step.
    return isfinite(vec3_length(vec3_sub(box.high, box.low))) ? box : (Bounds){0};
}

static void link_by_body(Fabrics *fabrics, uint32_t cloth, uint32_t body, bool forget) {
    if (body == NO_INDEX || body < fabrics->around->scene->static_count) return;
    const Rigid *rigid = fabrics->around->rigid;
    uint32_t bodies[LINKAGE_BODIES] = {body};
    bool driven = fabrics->around->scene->bodies.items[body].kind != BODY_DYNAMIC &&
                  vec3_is_zero(rigid_view(rigid, body).inverse_mass);
    for (uint32_t i = driven ? 0 : rigid_list_linkage(rigid, body, bodies); i-- > 0;) {
        uint32_t *pusher = &fabrics->pushers[bodies[i]];
        if (*pusher && !forget) nodes_unite(fabrics->leaders, *pusher - 1, cloth);
        *pusher = forget ? 0 : cloth + 1;
    }
}

static void link_by_bodies(Fabrics *fabrics, uint32_t index, bool forget) {
    const FabricCloth *cloth = &fabrics->cloths[index];
    const SceneCloth *source = cloth->layer.source;
    if (!source->two_way || !fabric_is_due(fabrics, cloth)) return;
    for (size_t i = 0; i < cloth->parts.count; i++)
        link_by_body(fabrics, index, fabrics->around->scene->parts.items[cloth->parts.items[i]].body, forget);
    for (uint32_t i = 0; i < source->pin_count; i++) link_by_body(fabrics, index, source->pins[i].body, forget);
    for (uint32_t i = 0; i < source->collider_count; i++)
        link_by_body(fabrics, index, source->colliders[i].body, forget);
    link_by_body(fabrics, index, source->attach.body, forget);
}

static bool find_parts(Fabrics *fabrics, FabricCloth *cloth, Bounds box) {
    const Scene *scene = fabrics->around->scene;
    const SceneCloth *source = cloth->layer.source;
    IndexArray *parts = &cloth->parts;
    parts->count = 0;
    if ((source->collides_with_all || source->collide.count) &&
        !spans_find_parts(fabrics->around->rigid, fabrics->feedback.ways, box, parts))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++)
        if (layer_meets_part(scene, &cloth->layer, &scene->parts.items[parts->items[i]]))
            parts->items[kept++] = parts->items[i];
    parts->count = kept;
    return true;
}

static bool is_linked(const Fabrics *fabrics, uint32_t cloth, bool all) {
    return all ? !fabrics->cloths[cloth].sheet->state.disabled
               : fabric_is_due(fabrics, &fabrics->cloths[cloth]);
}

static bool link_by_boxes(Fabrics *fabrics, bool all) {
    if (fabrics->count < 2 || fabrics->cloths[0].layer.source->layer_distance == 0) return true;
    Arena arena = {0};
    BoxTree tree;
    bool done = box_tree_build(&tree, fabrics->boxes, fabrics->count, &arena);
    for (uint32_t i = 0; done && i < fabrics->count; i++) {
        if (!is_linked(fabrics, i, all)) continue;
        fabrics->found.count = 0;
        done = WIDE_PICK(fabrics->around->isa, box_tree_query_box)(&tree, fabrics->boxes[i], &fabrics->found);
        for (size_t k = 0; done && k < fabrics->found.count; k++)
            if (is_linked(fabrics, fabrics->found.items[k], all))
                nodes_unite(fabrics->leaders, i, fabrics->found.items[k]);
    }
    arena_free(&arena);
    return done;
}

static bool link_cloths(Fabrics *fabrics) {
    for (uint32_t i = 0; i < fabrics->count; i++) {
        FabricCloth *cloth = &fabrics->cloths[i];
        fabrics->leaders[i] = i;
        if (!fabric_is_due(fabrics, cloth)) continue;
        fabrics->boxes[i] = groups_find_reach(fabrics, cloth, (float)(1 / fabrics->feedback.span.rate));
        cloth->roamed = bounds_join(cloth->roamed, fabrics->boxes[i]);
        if (!find_parts(fabrics, cloth, fabrics->boxes[i])) return false;
    }
    for (int forget = 0; forget < 2; forget++)
        for (uint32_t i = 0; i < fabrics->count; i++) link_by_bodies(fabrics, i, forget);
    return link_by_boxes(fabrics, false);
}

bool groups_link_roamers(Fabrics *fabrics) {
    for (uint32_t i = 0; i < fabrics->count; i++) {
        fabrics->leaders[i] = i;
        if (is_linked(fabrics, i, true)) fabrics->boxes[i] = fabrics->cloths[i].roamed;
    }
    return link_by_boxes(fabrics, true);
}

static void clear_group(Fabrics *fabrics, FabricGroup *group) {
    ContactSpace *space = &group->space;
    space->store = &fabrics->nodes;
    space->scratches = fabrics->scratches;
    space->failed = false;
    space->feedback = &fabrics->feedback;
    space->isa = fabrics->around->isa;
    space->layers.count = space->chunks.count = space->movers.count = space->poses.count = 0;
    space->obstacles.count = space->planes.count = space->points.count = space->terms.count = 0;
    space->cells.count = space->members.count = space->impacts.count = 0;
    space->unproved = space->two_way = space->has_animated = space->has_yielding = false;
    space->burden = 0;
    space->reach = BOUNDS_EMPTY;
    arena_free(&space->arena);
    group->escaped = group->asleep = group->unmet = false;
    group->stride = group->horizon = group->ease = INFINITY;
    group->substeps = 0;
    group->audit = (EnergyAudit){0};
    group->residual = group->overlap = 0;
}

static bool join_group(FabricGroup *group, FabricCloth *cloth) {
    ContactSpace *space = &group->space;
    cloth->layer.rank = (uint32_t)space->layers.count;
    space->layer_count = cloth->layer.rank + 1;
    space->two_way |= cloth->layer.two_way;
    space->unproved |= cloth->state.unproved;
    group->stride = float_min(group->stride, cloth->state.stride);
    group->horizon = float_min(group->horizon, cloth->state.horizon);
    group->ease = float_min(group->ease, cloth->state.ease);
    space->burden = float_max(space->burden, cloth->state.burden);
    for (uint32_t i = 0; i < cloth->layer.chunk_count; i++)
        if (!ARRAY_PUSH(space->chunks, &cloth->layer.chunks[i])) return false;
    return ARRAY_PUSH(space->layers, &cloth->layer);
}

// The first cloth's, until the group is further off than it is large.
static DVec3 choose_origin(const FabricGroup *group) {
    DVec3 origin = group_cloth(group, 0)->state.origin;
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < group->space.chunks.count; i++) {
        const ContactChunk *chunk = group->space.chunks.items[i];
        Vec3 shift = dvec3_difference(chunk_cloth(chunk)->state.origin, origin);
        box = bounds_join(box, (Bounds){vec3_add(chunk->box.low, shift), vec3_add(chunk->box.high, shift)});
    }
    Vec3 center = vec3_lerp(box.low, box.high, 0.5F);
    return vec3_largest(vec3_abs(center)) > vec3_largest(vec3_sub(box.high, box.low))
               ? dvec3_offset(origin, center)
               : origin;
}

static bool add_carrier(ContactSpace *space, uint32_t body) {
    uint32_t mover = space_mover(space, body);
    if (mover != NO_INDEX) space->movers.items[mover].carries = true;
    return mover != NO_INDEX;
}

static bool list_obstacles(Fabrics *fabrics, FabricGroup *group) {
    ContactSpace *space = &group->space;
    IndexArray *parts = &fabrics->found;
    parts->count = 0;
    if (space_mover(space, NO_INDEX) == NO_INDEX) return false;
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricCloth *cloth = group_cloth(group, i);
        const SceneCloth *source = cloth->layer.source;
        for (size_t k = 0; k < cloth->parts.count; k++)
            if (!ARRAY_PUSH(*parts, cloth->parts.items[k])) return false;
        for (uint32_t k = 0; k < source->collider_count; k++)
            if (!space_add_collider(space, &cloth->layer, k,
                                    source->colliders[k].kind == COLLIDER_MESH ? &cloth->sheet->skins[k]
                                                                               : NULL))
                return false;
        for (uint32_t k = 0; k < source->pin_count; k++)
            if (cloth->sheet->pins[k].active && !add_carrier(space, source->pins[k].body)) return false;
        if (!add_carrier(space, source->attach.body)) return false;
    }
    sort_indices(parts->items, parts->count);
    for (size_t i = 0; i < parts->count; i++)
        if ((i == 0 || parts->items[i] != parts->items[i - 1]) && !space_add_part(space, parts->items[i]))
            return false;
    return true;
}

static Bounds shifted(Bounds box, Vec3 shift) {
    return (Bounds){vec3_add(box.low, shift), vec3_add(box.high, shift)};
}

static void move_origin(Nodes *nodes, FabricCloth *cloth, DVec3 origin) {
    const ContactLayer *layer = &cloth->layer;
    DVec3 shift = dvec3_sub(cloth->state.origin, origin);
    if (dvec3_equal(cloth->state.origin, origin)) return;
    for (uint32_t i = 0; i < layer->count; i++) {
        Wide3 *residues = &cloth->vertex_memories[i / LANES].residue;
        DVec3 place = dvec3_offset(dvec3_offset(shift, row_vector(nodes->place[layer->first + i])),
                                   wide3_lane(*residues, (int)(i % LANES)));
        nodes->place[layer->first + i] = row_of(vec3_from(place), 0);
        wide3_set_lane(residues, (int)(i % LANES), dvec3_difference(place, dvec3_from(vec3_from(place))));
        cloth->anchors[i] = vec3_from(dvec3_offset(shift, cloth->anchors[i]));
    }
    cloth->reach = shifted(cloth->reach, vec3_from(shift));
    cloth->state.origin = origin;
    cloth->places_sent = false;
}

static bool prepare_group(Fabrics *fabrics, FabricGroup *group) {
    ContactSpace *space = &group->space;
    space->nodes = fabrics->nodes;
    space->origin = choose_origin(group);
    // A cloth that rides on a body could drive it through one that pushes bodies. So it stops riding.
    for (size_t i = 0; space->two_way && i < space->layers.count; i++)
        space->layers.items[i]->two_way = space->layers.items[i]->source->two_way;
    if (!list_obstacles(fabrics, group)) return false;
    uint64_t surroundings = rest_hash(group, true);
    group->asleep = rest_lasts(group, surroundings, true);
    if (group->asleep) return true;
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        const ContactLayer *layer = &cloth->layer;
        if (!fabric_back_up(fabrics, cloth)) return false;
        cloth->state.surroundings = surroundings;
        move_origin(&fabrics->nodes, cloth, space->origin);
        space->reach = bounds_join(space->reach, bounds_grow(cloth->reach, layer->thickness));
        for (uint32_t k = 0; k < layer->count; k++) fabrics->nodes.owner[layer->first + k] = layer->rank;
        if (!guides_begin_span(group, cloth)) return false;
    }
    for (Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++) {
        if (!mover_weigh(mover, space->feedback, &space->arena)) return false;
        mover->near_pins |= mover->carries;
        for (uint32_t i = 0; mover->carries && i < mover->linkage.count; i++) {
            uint32_t joined = space_find_mover(space, mover->linkage.bodies[i]);
            if (joined != NO_INDEX) space->movers.items[joined].near_pins = true;
        }
    }
    return space_shape_obstacles(space);
}

// If a cloth could push what it rides on, each would drive the other.
static bool is_two_way(const Fabrics *fabrics, const SceneCloth *source) {
    uint32_t ridden = scene_ridden_body(fabrics->around->scene, source);
    if (ridden == NO_INDEX) return source->two_way;
    BodyView view = rigid_view(fabrics->around->rigid, ridden);
    return source->two_way && !body_can_be_pushed(&view);
}

bool groups_form(Fabrics *fabrics) {
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++)
        cloth->layer.two_way = is_two_way(fabrics, cloth->layer.source);
    fabrics->nodes.count = fabrics->nodes.cloth_count;
    fabrics->group_count = 0;
    if (!link_cloths(fabrics)) return false;
    for (uint32_t i = 0; i < fabrics->count; i++) {
        FabricCloth *cloth = &fabrics->cloths[i];
        if (!fabric_is_due(fabrics, cloth)) continue;
        uint32_t leader = nodes_root(fabrics->leaders, i);
        cloth->group = leader == i ? fabrics->group_count++ : fabrics->cloths[leader].group;
        if (leader == i) clear_group(fabrics, &fabrics->groups[cloth->group]);
        if (!join_group(&fabrics->groups[cloth->group], cloth)) return false;
    }
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        if (!prepare_group(fabrics, &fabrics->groups[i])) return false;
    // They may have moved, to make room for the points of later groups.
    for (uint32_t i = 0; i < fabrics->group_count; i++) fabrics->groups[i].space.nodes = fabrics->nodes;
    return true;
}
