// Makes an obstacle's points, edges and triangles from loose triangles.
#include "sim/cloth/contact/obstacles.h"

#include "sim/base/hash.h"

// A rigid edge whose faces differ by less than this sine is flat, and no cloth can reach it between vertices.
#define FLAT_SINE 1e-3F

bool space_add_points(ContactSpace *space, uint32_t obstacle, const ObstaclePoint *points,
                      const uint32_t *names, const float *radii, uint32_t count) {
    Nodes *nodes = space->store;
    ContactObstacle *owner = &space->obstacles.items[obstacle];
    const Mover *mover = &space->movers.items[owner->mover];
    size_t first = nodes->count, padded = (size_t)geometry_blocks(count) * LANES;
    if (!nodes_resize(nodes, first + padded)) return false;
    space->nodes = *nodes;
    owner->nodes = (IndexSpan){(uint32_t)first, (uint32_t)(first + padded)};
    float slack = 0;
    for (size_t i = 0; owner->shifts && i < space->layers.count; i++)
        slack = float_max(slack, space->layers.items[i]->slack);
    for (size_t i = 0; i < padded; i++) {
        size_t from = i < count ? i : 0;
        ObstaclePoint point = points[from];
        point.mover = owner->mover;
        owner->reach = float_max(owner->reach, vec3_length(point.arm));
        if (!ARRAY_PUSH(space->points, point)) return false;
        nodes->place[first + i] = row_of(placement_apply(&mover->now, point.arm), radii ? radii[from] : 0);
        nodes->drift[first + i][3] = slack;
        nodes->traits[first + i] = (Row){INFINITY, INFINITY, INFINITY, INFINITY};
        nodes->owner[first + i] = obstacle;
        nodes->names[first + i] = (uint32_t)hash_mix((uint64_t)owner->name << 32 | names[from]);
    }
    return true;
}

typedef struct SoupEdge {
    uint32_t ends[2];
    Vec3 face; // the normal of its first triangle
    bool sharp;
} SoupEdge;

typedef struct Welder {
    const Soup *soup;
    bool in_order;   // the triangles came out of a tree, and so neighbours are together already
    uint32_t *table; // of points, and then of edges, counted from 1
    size_t mask;
    ObstaclePoint *points;
    uint32_t *names, *corners, point_count;
    SoupEdge *edges;
    uint32_t edge_count;
} Welder;

static void weld_points(Welder *welder) {
    for (size_t corner = 0; corner < 3 * welder->soup->count; corner++) {
        const SoupTriangle *triangle = &welder->soup->items[corner / 3];
        Vec3 arm = vec3_add(triangle->arms[corner % 3], (Vec3){0}), change = triangle->changes[corner % 3];
        size_t i = hash_bytes(0, &arm, sizeof arm) & welder->mask;
        for (; welder->table[i]; i = (i + 1) & welder->mask) {
            const ObstaclePoint *known = &welder->points[welder->table[i] - 1];
            if (vec3_is_zero(vec3_sub(known->arm, arm)) && vec3_is_zero(vec3_sub(known->change, change))) break;
        }
        if (!welder->table[i]) {
            welder->names[welder->point_count] = triangle->names[corner % 3];
            welder->points[welder->point_count] =
                (ObstaclePoint){.arm = arm, .change = change, .rest = triangle->rests[corner % 3]};
            welder->table[i] = ++welder->point_count;
        }
        welder->corners[corner] = welder->table[i] - 1;
    }
}

static void weld_edges(Welder *welder, bool rigid) {
    memset(welder->table, 0, (welder->mask + 1) * sizeof *welder->table);
    for (size_t corner = 0; corner < 3 * welder->soup->count; corner++) {
        uint32_t from = welder->corners[corner], to = welder->corners[corner - corner % 3 + (corner + 1) % 3];
        uint32_t low = count_min(from, to), high = count_max(from, to);
        if (low == high) continue;
        const Vec3 *arms = welder->soup->items[corner / 3].arms;
        Vec3 face = rigid ? vec3_normalize_or(
                                vec3_cross(vec3_sub(arms[1], arms[0]), vec3_sub(arms[2], arms[0])), (Vec3){0})
                          : (Vec3){0};
        size_t i = hash_mix((uint64_t)low << 32 | high) & welder->mask;
        while (welder->table[i] && !(welder->edges[welder->table[i] - 1].ends[0] == low &&
                                     welder->edges[welder->table[i] - 1].ends[1] == high))
            i = (i + 1) & welder->mask;
        if (welder->table[i]) {
            SoupEdge *edge = &welder->edges[welder->table[i] - 1];
            edge->sharp =
                vec3_dot(face, edge->face) <= 0 || vec3_length(vec3_cross(face, edge->face)) > FLAT_SINE;
            continue;
        }
        welder->edges[welder->edge_count] = (SoupEdge){{low, high}, face, true};
        welder->table[i] = ++welder->edge_count;
    }
}

// Of `count` items with their corners in a row.
static bool add_elements(ContactSpace *space, const Welder *welder, Elements *elements, ElementKind kind,
                         const uint32_t *corners, uint32_t count, uint32_t base) {
    uint32_t *items = arena_allocate(&space->arena, count, sizeof *items);
    Vec3 *places = welder->in_order ? NULL : arena_allocate(&space->arena, count, sizeof *places);
    if (!items || !(places || welder->in_order) ||
        !elements_allocate(elements, kind, geometry_blocks(count), &space->arena))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        items[i] = i;
        for (size_t k = 0; places && k <= kind; k++)
            places[i] = vec3_add(places[i], welder->points[corners[(size_t)i * (kind + 1) + k]].arm);
    }
    elements_append(elements, kind, items, count, corners, base, places);
    return true;
}

bool space_add_soup(ContactSpace *space, uint32_t obstacle, const Soup *soup) {
    if (!soup->count) return true;
    Arena *arena = &space->arena;
    size_t most = 3 * soup->count;
    Welder welder = {.soup = soup, .mask = LANES - 1};
    while (welder.mask < 2 * most) welder.mask = 2 * welder.mask + 1;
    welder.table = arena_allocate(arena, welder.mask + 1, sizeof *welder.table);
    welder.points = arena_allocate(arena, most, sizeof *welder.points);
    welder.names = arena_allocate(arena, most, sizeof *welder.names);
    welder.corners = arena_allocate(arena, most, sizeof *welder.corners);
    welder.edges = arena_allocate(arena, most, sizeof *welder.edges);
    uint32_t *ends = arena_allocate(arena, 2 * most, sizeof *ends),
             *tips = arena_allocate(arena, most, sizeof *tips);
    if (!welder.table || !welder.points || !welder.names || !welder.corners || !welder.edges || !ends || !tips)
        return false;
    ContactObstacle *owner = &space->obstacles.items[obstacle];
    const Scene *scene = space->feedback->around->scene;
    welder.in_order =
        owner->skin || (owner->part && scene->geometries.items[owner->part->geometry].kind == GEOMETRY_MESH);
    weld_points(&welder);
    weld_edges(&welder, !owner->skin || owner->skin->travel == 0);
    uint32_t edge_count = 0, tip_count = 0, base = (uint32_t)space->nodes.count;
    for (const SoupEdge *edge = welder.edges; edge < welder.edges + welder.edge_count; edge++) {
        if (!edge->sharp) continue;
        Vec3 way = vec3_normalize_or(
            vec3_sub(welder.points[edge->ends[0]].arm, welder.points[edge->ends[1]].arm), (Vec3){0});
        for (int k = 0; k < 2; k++) {
            ObstaclePoint *point = &welder.points[ends[2 * edge_count + (uint32_t)k] = edge->ends[k]];
            point->outward = vec3_add_scaled(point->outward, way, k ? -1.0F : 1.0F);
            if (point->mover++ == 0) tips[tip_count++] = edge->ends[k];
        }
        edge_count++;
    }
    Elements *elements = owner->elements;
    return space_add_points(space, obstacle, welder.points, welder.names, NULL, welder.point_count) &&
           add_elements(space, &welder, &elements[ELEMENT_POINTS], ELEMENT_POINTS, tips, tip_count, base) &&
           add_elements(space, &welder, &elements[ELEMENT_EDGES], ELEMENT_EDGES, ends, edge_count, base) &&
           add_elements(space, &welder, &elements[ELEMENT_TRIANGLES], ELEMENT_TRIANGLES, welder.corners,
                        (uint32_t)soup->count, base);
}
