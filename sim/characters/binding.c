#include "sim/characters/binding.h"

#include <string.h>

#include "sim/base/hash.h"
#include "sim/base/sort.h"
#include "sim/geometry/tessellation.h"

// The search for the nearest point starts within this share of the skin's size.
#define FIRST_REACH 0.005F

static Affine blend_at(const Figure *figure, uint32_t vertex) {
    const uint32_t *starts = figure->rig->weight_starts;
    return rig_blend(&figure->pose, figure->rig->weights + starts[vertex], starts[vertex + 1] - starts[vertex]);
}

// Vertices that have the same place, weights and morphs always move as one. For free(), or NULL.
static uint32_t *find_twins(const Figure *rest) {
    const Rig *rig = rest->rig;
    uint32_t count = rest->mesh->vertex_count, *twins = memory_allocate(count, sizeof *twins);
    struct {
        uint64_t hash;
        uint32_t vertex;
    } *sorted = twins ? memory_allocate(count, sizeof *sorted) : NULL;
    if (!sorted) {
        free(twins);
        return NULL;
    }
    for (uint32_t v = 0; v < count; v++) {
        Vec3 place = vec3_add(rest->mesh->vertices[v], vec3_splat(0));
        sorted[v].vertex = v;
        sorted[v].hash = hash_bytes(0, &place, sizeof place);
        for (uint32_t i = rig->weight_starts[v]; i < rig->weight_starts[v + 1]; i++)
            sorted[v].hash += hash_bytes(1, &rig->weights[i], sizeof(RigWeight));
    }
    for (uint32_t k = 0; k < rig->morph_count; k++)
        for (uint32_t i = 0; i < rig->morphs[k].count; i++)
            sorted[rig->morphs[k].vertices[i]].hash +=
                hash_bytes(2 + k, &rig->morphs[k].offsets[i], sizeof(Vec3));
    sort_by_key(sorted, count, sizeof *sorted);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t lowest = NO_INDEX;
        for (; end < count && sorted[end].hash == sorted[first].hash; end++)
            lowest = count_min(lowest, sorted[end].vertex);
        for (uint32_t i = first; i < end; i++) twins[sorted[i].vertex] = lowest;
    }
    free(sorted);
    return twins;
}

bool binding_make_surface(Mesh *surface, const Figure *rest, Arena *arena) {
    const LookMesh *mesh = rest->mesh;
    Triangle *triangles = arena_allocate(arena, mesh->triangle_count, sizeof *triangles);
    Bounds *boxes = memory_allocate(mesh->triangle_count, sizeof *boxes);
    uint32_t *twins = find_twins(rest), count = 0;
    bool made = triangles && boxes && twins;
    for (uint32_t t = 0; made && t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t].corners;
        boxes[count] = BOUNDS_EMPTY;
        for (int k = 0; k < 3; k++) {
            triangles[count].corners[k] = twins[corners[k]];
            boxes[count] = bounds_include(boxes[count], rest->vertices[corners[k]]);
        }
        if (isnormal(vec3_length(tessellation_area(rest->vertices, triangles[count])))) count++;
    }
    *surface = (Mesh){.vertex_count = mesh->vertex_count,
                      .triangle_count = count,
                      .vertices = rest->vertices,
                      .triangles = triangles};
    made = made && box_tree_build(&surface->tree, boxes, count, arena);
    free(boxes);
    free(twins);
    return made;
}

static Vec3 point_of(const Vec3 *vertices, Triangle triangle, Vec3 shares) {
    return mat3_apply(
        (Mat3){vertices[triangle.corners[0]], vertices[triangle.corners[1]], vertices[triangle.corners[2]]},
        shares);
}

// The nearest point is the foot of the normal if that is inside, and otherwise on one of the edges.
static void try_triangle(Binding *best, const Vec3 *vertices, Triangle triangle, Vec3 point) {
    Vec3 normal = tessellation_area(vertices, triangle);
    float inside[3], on_edge[3][3] = {{0}};
    for (int k = 0; k < 3; k++) {
        Vec3 from = vertices[triangle.corners[(k + 1) % 3]],
             edge = vec3_sub(vertices[triangle.corners[(k + 2) % 3]], from), arm = vec3_sub(point, from);
        inside[k] = vec3_dot(vec3_cross(edge, arm), normal) / vec3_length_squared(normal);
        on_edge[k][(k + 2) % 3] = float_clamp(vec3_dot(arm, edge) / vec3_length_squared(edge), 0, 1);
        on_edge[k][(k + 1) % 3] = 1 - on_edge[k][(k + 2) % 3];
    }
    for (int k = 0; k < 4; k++) {
        const float *own = k < 3 ? on_edge[k] : inside;
        Vec3 shares = {own[0], own[1], 1 - own[0] - own[1]};
        float distance = vec3_distance(point, point_of(vertices, triangle, shares));
        if ((k < 3 || vec3_smallest(shares) >= 0) && distance < best->distance)
            *best = (Binding){.triangle = triangle, .shares = shares, .distance = distance};
    }
}

static Affine turn_at(const Binding *binding, const Figure *figure) {
    Affine sum = {0};
    for (int k = 0; k < 3; k++)
        sum.linear = mat3_add(sum.linear, mat3_scale(blend_at(figure, binding->triangle.corners[k]).linear,
                                                     vec3_component(binding->shares, k)));
    return sum;
}

bool binding_to_nearest(Binding *binding, const Figure *rest, const Mesh *surface, Vec3 point, Isa isa,
                        IndexArray *found) {
    Bounds all = box_tree_bounds(&surface->tree);
    *binding = (Binding){.shares = {1, 0, 0}, .distance = INFINITY};
    float reach = surface->triangle_count ? FIRST_REACH * vec3_distance(all.low, all.high) : INFINITY;
    while (isnormal(reach)) {
        found->count = 0;
        if (!WIDE_PICK(isa, box_tree_query_box)(&surface->tree, bounds_grow((Bounds){point, point}, reach),
                                                found))
            return false;
        for (size_t i = 0; i < found->count; i++)
            try_triangle(binding, rest->vertices, surface->triangles[found->items[i]], point);
        if (binding->distance <= reach) break;
        reach = float_min(2 * reach, binding->distance);
    }
    Affine turn = turn_at(binding, rest), back = affine_inverse(&turn);
    Vec3 offset = vec3_sub(point, point_of(rest->vertices, binding->triangle, binding->shares));
    binding->offset = affine_apply(&back, offset);
    binding->distance = vec3_length(offset);
    return true;
}

Binding binding_to_bones(const Figure *rest, const RigWeight *weights, uint32_t count, Vec3 point) {
    Affine bones = rig_blend(&rest->pose, weights, count), back = affine_inverse(&bones);
    return (Binding){.weights = weights, .weight_count = count, .offset = affine_apply(&back, point)};
}

Vec3 binding_place(const Binding *binding, const Figure *figure) {
    Affine bones = binding->weight_count ? rig_blend(&figure->pose, binding->weights, binding->weight_count)
                                         : turn_at(binding, figure);
    Vec3 moved = affine_apply(&bones, binding->offset);
    return binding->weight_count
               ? moved
               : vec3_add_scaled(point_of(figure->vertices, binding->triangle, binding->shares),
                                 vec3_normalize_or(moved, (Vec3){0}), binding->distance);
}
