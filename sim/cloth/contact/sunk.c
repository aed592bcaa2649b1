// Raises cloth that is inside a solid. The nearest way out differs from vertex to vertex, and following
// that would stretch the cloth round the solid. So each patch leaves as a whole, by its shortest way.
#include "sim/cloth/contact/stages.h"

static Vec3 local_place(const ContactSpace *space, const ContactObstacle *solid, uint32_t node) {
    const Placement *pose = &space->movers.items[solid->mover].now;
    return mat3_apply_transposed(pose->rotation,
                                 vec3_sub(row_vector(space->nodes.place[node]), pose->position));
}

static Vec3 off_axis(const ContactObstacle *solid, Vec3 place) {
    Vec3 arm = vec3_sub(place, solid->base);
    float along = vec3_dot(arm, solid->axis);
    return vec3_add_scaled(arm, solid->axis,
                           -(solid->solid == SOLID_ROUND ? float_clamp(along, 0, solid->length) : along));
}

// A curved solid has the tangent that faces `aside`, and a cylinder its ends too.
static uint32_t face_count(const ContactObstacle *solid) {
    return solid->solid == SOLID_PLANES     ? solid->planes.end - solid->planes.begin
           : solid->solid == SOLID_CYLINDER ? 3
                                            : 1;
}

static ClothPlane face_of(const ContactSpace *space, const ContactObstacle *solid, uint32_t face, Vec3 aside) {
    if (solid->solid == SOLID_PLANES) {
        Row plane = space->planes.items[solid->planes.begin + face];
        return (ClothPlane){row_vector(plane), plane[3]};
    }
    Vec3 normal = face ? vec3_scale(solid->axis, face == 1 ? 1 : -1)
                       : vec3_normalize_or(aside, vec3_perpendicular(solid->axis));
    float far_end = float_max((vec3_dot(normal, solid->axis) + solid->taper) * solid->length, 0);
    return (ClothPlane){normal, vec3_dot(normal, solid->base) + far_end + (face ? 0 : solid->radius)};
}

static bool is_inside(const ContactSpace *space, const ContactObstacle *solid, uint32_t node) {
    Vec3 place = local_place(space, solid, node), aside = off_axis(solid, place);
    for (uint32_t i = 0; i < face_count(solid); i++) {
        ClothPlane face = face_of(space, solid, i, aside);
        if (!(vec3_dot(place, face.normal) < face.offset)) return false;
    }
    return true;
}

// Each key has a vertex in its lower half.
static bool raise_patch(ContactSpace *space, const ContactObstacle *solid, const uint64_t *keys, size_t count) {
    Vec3 aside = {0}, way = {0};
    for (size_t i = 0; i < count; i++)
        aside = vec3_add(aside, off_axis(solid, local_place(space, solid, (uint32_t)keys[i])));
    float shortest = INFINITY;
    for (uint32_t k = 0; k < face_count(solid); k++) {
        ClothPlane face = face_of(space, solid, k, aside);
        float depth = 0;
        for (size_t i = 0; i < count; i++)
            depth = float_max(depth, face.offset -
                                         vec3_dot(local_place(space, solid, (uint32_t)keys[i]), face.normal));
        if (depth < shortest) way = face.normal;
        shortest = float_min(shortest, depth);
    }
    const Mover *mover = &space->movers.items[solid->mover];
    way = mat3_apply(mover->now.rotation, way);
    for (size_t i = 0; i < count; i++) {
        uint32_t node = (uint32_t)keys[i];
        float speed = CONTACT_UNTANGLING_SPEED +
                      vec3_dot(mover_velocity_at(mover, row_vector(space->nodes.place[node])), way);
        space->nodes.marks[node] |= NODE_SUNK;
        if (!ARRAY_PUSH(space->untanglers, (Untangler){.nodes = {node, node, node, node, node},
                                                       .weights = {1},
                                                       .direction = way,
                                                       .speed = speed}))
            return false;
    }
    return true;
}

bool space_raise_sunk(ContactSpace *space, uint32_t index) {
    const Nodes *nodes = &space->nodes;
    ContactObstacle *solid = &space->obstacles.items[index];
    // One that yields must feel what it does, and so keeps its contacts.
    if (solid->pierces || solid->solid == SOLID_NONE || space->movers.items[solid->mover].yields) return true;
    solid->pierces = true;
    KeyArray *sunk = &space->sunk;
    sunk->count = 0;
    space_part_vertices(space);
    for (uint32_t rank = 0; rank < space->layers.count; rank++) {
        const ContactLayer *layer = space->layers.items[rank];
        if (!space_obstacle_terms(space, rank, index)->meets) continue;
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++) {
            nodes->tallies[node] = is_inside(space, solid, node);
            if (nodes->tallies[node] && !ARRAY_PUSH(*sunk, node)) return false;
        }
        const Elements *edges = &layer->elements[ELEMENT_EDGES];
        for (size_t i = 0; i < (size_t)edges->leaf_count * LANES; i++) {
            uint32_t a = edges->corners[i / LANES * 2].at[i % LANES],
                     b = edges->corners[i / LANES * 2 + 1].at[i % LANES];
            if (nodes->tallies[a] && nodes->tallies[b]) nodes_unite(nodes->parents, a, b);
            if (nodes->tallies[a] != nodes->tallies[b]) nodes->marks[nodes->tallies[a] ? b : a] |= NODE_SHORE;
        }
    }
    for (size_t i = 0; i < sunk->count; i++)
        sunk->items[i] |= (uint64_t)nodes_root(nodes->parents, (uint32_t)sunk->items[i]) << 32;
    sort_by_key(sunk->items, sunk->count, sizeof *sunk->items);
    for (size_t begin = 0, end = 0; begin < sunk->count; begin = end) {
        while (end < sunk->count && sunk->items[end] >> 32 == sunk->items[begin] >> 32) end++;
        if (!raise_patch(space, solid, sunk->items + begin, end - begin)) return false;
    }
    return true;
}
