// Draws apart what crosses: cloth that started so, or that a body has given way to.
//
// The crossing edges cut the cloth into pieces, and a smaller piece is on the wrong side (Baraff and others
// 2003). Where they cut nothing off, the line of crossing is made shorter (Volino and Magnenat-Thalmann 2006).
#include "sim/cloth/contact/remote.h"

// The share of a vertex's mass with which all its untanglers together follow their speed in one substep.
#define UNTANGLING_SHARE 0.5F

static Vec3 place_of(const Nodes *nodes, uint32_t node) { return row_vector(nodes->place[node]); }

static void clear_marks(const ContactSpace *space) {
    const Nodes *nodes = &space->nodes;
    for (size_t i = 0; i < space->layers.count; i++) {
        ContactLayer *layer = space->layers.items[i];
        layer->parted = false;
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++) {
            nodes->marks[node] &= (uint8_t) ~(NODE_CROSSED | NODE_PIERCED | NODE_SUNK | NODE_SHORE);
            nodes->buried[node] = 0;
        }
    }
    for (size_t i = 0; i < space->points.count; i++) nodes->marks[space->first_point + i] = 0;
    for (size_t i = 0; i < space->obstacles.count; i++) space->obstacles.items[i].pierces = false;
}

// Joins the vertices of the chunk's edges that cross nothing.
static bool join_pieces(ContactSpace *space, const ContactChunk *chunk) {
    const Elements *edges = &chunk->layer->elements[ELEMENT_EDGES];
    IndexSpan leaves = chunk->leaves[ELEMENT_EDGES];
    IndexArray *cut = &space->cut;
    if (!ARRAY_RESIZE(*cut, leaves.end - leaves.begin)) return false;
    for (size_t i = 0; i < cut->count; i++) cut->items[i] = 0;
    for (const Crossing *next = chunk->crossings.items; next < ARRAY_END(chunk->crossings); next++)
        if (next->rank != NO_INDEX) cut->items[next->rank / LANES - leaves.begin] |= 1U << next->rank % LANES;
    for (size_t leaf = leaves.begin; leaf < leaves.end; leaf++)
        for (uint32_t lane = 0; lane < edges->counts[leaf]; lane++)
            if (!(cut->items[leaf - leaves.begin] >> lane & 1))
                nodes_unite(space->nodes.parents, edges->corners[2 * leaf].at[lane],
                            edges->corners[2 * leaf + 1].at[lane]);
    return true;
}

// The end of a cloth's edge that is in the smaller piece, or -1 if both are in one.
static int wrong_end(const Nodes *nodes, const Crossing *crossing) {
    uint32_t a = nodes_root(nodes->parents, crossing->edge[0]),
             b = nodes_root(nodes->parents, crossing->edge[1]);
    if (a == b) return -1;
    return nodes->tallies[a] != nodes->tallies[b] ? nodes->tallies[b] < nodes->tallies[a] : b > a;
}

// The way to move the edge, of a length up to 1. With N the triangle's normal, E the edge, and R the line of
// crossing into each face of the edge, it is along the sum of R - N (E.R) / (E.N).
static Vec3 shortening_way(const ContactSpace *space, const ContactLayer *layer, const Crossing *crossing,
                           Vec3 normal) {
    const Nodes *nodes = &space->nodes;
    uint32_t wings[2];
    space->find_wings(layer, crossing->edge, wings);
    Vec3 from = place_of(nodes, crossing->edge[0]), sum = {0};
    Vec3 edge = vec3_sub(place_of(nodes, crossing->edge[1]), from);
    for (int side = 0; side < 2; side++) {
        if (wings[side] == NO_INDEX) continue;
        Vec3 face = vec3_cross(edge, vec3_sub(place_of(nodes, wings[side]), from));
        Vec3 line = vec3_normalize_or(vec3_cross(normal, face), (Vec3){0});
        if (vec3_dot(vec3_cross(edge, line), face) < 0) line = vec3_negate(line);
        sum = vec3_add(sum, vec3_add_scaled(line, normal, -vec3_dot(edge, line) / vec3_dot(edge, normal)));
    }
    float length = vec3_length(sum);
    return isfinite(length) ? vec3_scale(sum, 1 / float_max(length, 1)) : (Vec3){0};
}

// The way for the edge to move against the triangle, and the share along it of the point that is drawn.
static Vec3 way_out(const ContactSpace *space, const ContactChunk *chunk, const Crossing *crossing,
                    float *along) {
    const Nodes *nodes = &space->nodes;
    const uint32_t *edge = crossing->edge, *triangle = crossing->triangle;
    Vec3 first = place_of(nodes, triangle[0]);
    Vec3 normal = vec3_normalize_or(vec3_cross(vec3_sub(place_of(nodes, triangle[1]), first),
                                               vec3_sub(place_of(nodes, triangle[2]), first)),
                                    (Vec3){0});
    *along = crossing->where.x;
    if (crossing->rank == NO_INDEX) {
        // A corner of an obstacle has come through between the edges, and the triangle goes the way it points.
        const ObstaclePoint *a = &space->points.items[edge[0] - space->first_point],
                            *b = &space->points.items[edge[1] - space->first_point];
        Vec3 outward = mat3_apply(space->movers.items[a->mover].now.rotation, vec3_add(a->outward, b->outward));
        return vec3_scale(normal, -float_clamp(vec3_dot(normal, outward), -1, 1));
    }
    bool of_cloth = triangle[0] < nodes->cloth_count;
    if (!of_cloth && space->obstacles.items[nodes->owner[triangle[0]]].solid != SOLID_NONE) return normal;
    int wrong = wrong_end(nodes, crossing);
    if (wrong < 0) {
        bool led = of_cloth && (chunk->layer->parted || space->layers.items[nodes->owner[triangle[0]]]->parted);
        return led ? (Vec3){0} : shortening_way(space, chunk->layer, crossing, normal);
    }
    bool behind = vec3_dot(vec3_sub(place_of(nodes, edge[!wrong]), first), normal) > 0;
    if (!of_cloth)
        nodes->buried[nodes_root(nodes->parents, edge[wrong])] =
            (int32_t)(nodes->owner[triangle[0]] + 1) * (behind ? -1 : 1);
    if (nodes->marks[edge[wrong]] & NODE_HELD) return (Vec3){0};
    *along = (float)wrong;
    return behind ? normal : vec3_negate(normal);
}

static bool add_untangler(ContactSpace *space, const ContactChunk *chunk, const Crossing *crossing) {
    uint8_t *marks = space->nodes.marks;
    const uint32_t *edge = crossing->edge, *triangle = crossing->triangle;
    // A triangle with a crossing edge of its own is led by that.
    bool led = crossing->rank == NO_INDEX &&
               (marks[triangle[0]] | marks[triangle[1]] | marks[triangle[2]]) & NODE_PIERCED;
    float along = 0;
    uint32_t last = count_max(edge[0], triangle[0]);
    if (last >= space->nodes.cloth_count && space->obstacles.items[space->nodes.owner[last]].pierces)
        led |=
            (marks[edge[0]] | marks[edge[1]] | marks[triangle[0]] | marks[triangle[1]] | marks[triangle[2]]) &
            NODE_SUNK;
    Vec3 way = led ? (Vec3){0} : way_out(space, chunk, crossing, &along), where = crossing->where;
    const ContactObstacle *obstacle =
        last < space->nodes.cloth_count ? NULL : &space->obstacles.items[space->nodes.owner[last]];
    float speed = obstacle && obstacle_is_animated_skin(obstacle) ? CONTACT_UNTANGLING_SPEED_IN_SKIN
                                                                  : CONTACT_UNTANGLING_SPEED;
    Untangler untangler = {.nodes = {edge[0], edge[1], triangle[0], triangle[1], triangle[2]},
                           .weights = {1 - along, along, where.y + where.z - 1, -where.y, -where.z},
                           .direction = vec3_normalize_or(way, (Vec3){0}),
                           .speed = vec3_length(way) * speed};
    uint8_t mark = obstacle ? NODE_PIERCED : NODE_CROSSED;
    space->unproved |= mark == NODE_CROSSED;
    for (size_t k = 0; k < COUNT_OF(untangler.nodes); k++) marks[untangler.nodes[k]] |= mark;
    return untangler.speed < 0.01F * speed || ARRAY_PUSH(space->untanglers, untangler);
}

// Gives an untangler a reaction if it pushes a body that yields, and its tugs.
static bool link_untangler(ContactSpace *space, uint32_t index) {
    const Nodes *nodes = &space->nodes;
    Untangler *untangler = &space->untanglers.items[index];
    for (uint32_t k = 0; k < UNTANGLER_NODES; k++) {
        if (untangler->nodes[k] >= nodes->cloth_count || untangler->weights[k] == 0) continue;
        untangler->teller = k;
        if (!ARRAY_PUSH(space->tugs, (uint64_t)untangler->nodes[k] << 32 | (index * TUG_CORNERS + k)))
            return false;
    }
    uint32_t low = count_min(untangler->nodes[0], untangler->nodes[2]),
             high = count_max(untangler->nodes[0], untangler->nodes[2]);
    untangler->reaction = NO_INDEX;
    if (high < nodes->cloth_count ||
        !space_obstacle_terms(space, nodes->owner[low], nodes->owner[high])->yields)
        return true;
    untangler->reaction = (uint32_t)space->reactions.count;
    untangler->sense = low == untangler->nodes[0] ? 1 : -1;
    return ARRAY_PUSH(space->reactions, (Reaction){.mover = space->obstacles.items[nodes->owner[high]].mover});
}

// Each vertex's mass is split among its untanglers, and a body's among all.
static void weigh_untanglers(ContactSpace *space) {
    const Nodes *nodes = &space->nodes;
    Untangler *all = space->untanglers.items, *end = ARRAY_END(space->untanglers);
    for (int pass = 0; pass < 3; pass++)
        for (Untangler *next = all; next < end; next++) {
            float inverse = 0;
            for (size_t k = 0; k < COUNT_OF(next->nodes); k++) {
                uint32_t node = next->nodes[k];
                if (node >= nodes->cloth_count || next->weights[k] == 0) continue;
                if (pass < 2) nodes->tallies[node] = pass ? nodes->tallies[node] + 1 : 0;
                inverse += next->weights[k] * next->weights[k] * (float)nodes->tallies[node] /
                           nodes->traits[node][TRAIT_MASS];
            }
            if (pass == 2 && next->reaction != NO_INDEX)
                inverse += (float)space->untanglers.count *
                           mover_response(&space->movers.items[space->reactions.items[next->reaction].mover],
                                          untangler_point(nodes, next), next->direction);
            next->mass = inverse > 0 ? UNTANGLING_SHARE / inverse : 0;
        }
}

static bool raise_sunk(ContactSpace *space) {
    for (size_t i = 0; i < space->chunks.count; i++) {
        const ContactChunk *chunk = space->chunks.items[i];
        for (const Crossing *next = chunk->crossings.items; next < ARRAY_END(chunk->crossings); next++)
            if (next->triangle[0] >= space->nodes.cloth_count &&
                !space_raise_sunk(space, space->nodes.owner[next->triangle[0]]))
                return false;
        for (size_t k = 0; k < chunk->swallowing.count; k++)
            if (!space_raise_sunk(space, chunk->swallowing.items[k])) return false;
    }
    return true;
}

static bool find_ways(ContactSpace *space) {
    const Nodes *nodes = &space->nodes;
    space_part_vertices(space);
    for (size_t i = 0; i < space->chunks.count; i++)
        if (!join_pieces(space, space->chunks.items[i])) return false;
    for (size_t i = 0; i < space->layers.count; i++)
        for (uint32_t node = space->layers.items[i]->first, end = node + space->layers.items[i]->count;
             node < end; node++)
            nodes->tallies[nodes_root(nodes->parents, node)]++;
    // First which cloths are cut, then the crossings of their edges, and last those of the obstacles' edges.
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < space->chunks.count; i++) {
            const ContactChunk *chunk = space->chunks.items[i];
            for (size_t k = 0; k < chunk->crossings.count; k++) {
                const Crossing *crossing = &chunk->crossings.items[k];
                if ((crossing->rank == NO_INDEX) != (pass == 2)) continue;
                if (pass == 0)
                    chunk->layer->parted |=
                        crossing->triangle[0] < nodes->cloth_count && wrong_end(nodes, crossing) >= 0;
                else if (!add_untangler(space, chunk, crossing))
                    return false;
            }
        }
    for (size_t i = 0; i < space->layers.count; i++)
        for (uint32_t node = space->layers.items[i]->first, end = node + space->layers.items[i]->count;
             node < end; node++)
            nodes->buried[node] = nodes->buried[nodes_root(nodes->parents, node)];
    for (uint32_t i = 0; i < space->untanglers.count; i++)
        if (!link_untangler(space, i)) return false;
    sort_by_key(space->tugs.items, space->tugs.count, sizeof *space->tugs.items);
    weigh_untanglers(space);
    return true;
}

bool space_untangle(ContactSpace *space) {
    space->purpose = SEEK_CROSSINGS;
    CHUNKS_RUN(space, contact_seek, STAGE_GROWS | STAGE_REPORTS);
    FETCH_LISTS(space, crossings);
    FETCH_LISTS(space, swallowing);
    space->untanglers.count = space->tugs.count = space->reactions.count = 0;
    space->tangled = space->unproved = false;
    for (size_t i = 0; i < space->chunks.count; i++)
        space->tangled |=
            space->chunks.items[i]->crossings.count + space->chunks.items[i]->swallowing.count > 0;
    if (!space->tangled) return !space->failed;
    FETCH_NODES(space, place);
    FETCH_NODES(space, marks);
    if (!space_wait(space)) return false;
    clear_marks(space);
    if (!raise_sunk(space) || !find_ways(space)) return false;
    SEND_NODES(space, marks);
    SEND_VERTICES(space, buried);
    SEND_ARRAY(space, obstacles);
    SEND_ARRAY(space, untanglers);
    SEND_ARRAY(space, tugs);
    SEND_ARRAY(space, reactions);
    return true;
}
