// Cooks a triangle mesh: welds it, drops bad faces, builds its tree, and finds whether it bounds a volume.
#include <assert.h>
#include <string.h>

#include "sim/base/hash.h"
#include "sim/geometry/adjacency.h"
#include "sim/geometry/cones.h"
#include "sim/geometry/mass.h"
#include "sim/geometry/points.h"

// A triangle lower than this share of its length has a normal that is all rounding.
#define SLIVER_SHARE 2e-7
// The faces of a closed surface add up to no area, and hold a volume, to within these shares.
#define LEAK_SHARE 1e-4
#define VOLUME_SHARE 1e-7

// For each vertex, the first that is at the same place. NULL when memory runs out.
static uint32_t *find_equals(const Mesh *source) {
    size_t slots = 2;
    while (slots < 2 * (size_t)source->vertex_count) slots *= 2;
    uint32_t *table = memory_allocate(slots, sizeof *table); // an index plus 1
    uint32_t *equals = table ? memory_allocate(source->vertex_count, sizeof *equals) : NULL;
    for (uint32_t i = 0; equals && i < source->vertex_count; i++) {
        Vec3 vertex = vec3_add(source->vertices[i], vec3_splat(0)); // -0 becomes 0
        size_t slot = hash_bytes(0, &vertex, sizeof vertex) & (slots - 1);
        while (table[slot] && !vec3_is_zero(vec3_sub(source->vertices[table[slot] - 1], vertex)))
            slot = (slot + 1) & (slots - 1);
        if (!table[slot]) table[slot] = i + 1;
        equals[i] = table[slot] - 1;
    }
    free(table);
    return equals;
}

static bool is_degenerate(const Mesh *mesh, Triangle triangle) {
    Vec3 a = mesh->vertices[triangle.corners[0]], b = mesh->vertices[triangle.corners[1]];
    Vec3 c = mesh->vertices[triangle.corners[2]];
    float longest = float_max(vec3_distance(a, b), float_max(vec3_distance(b, c), vec3_distance(c, a)));
    return dvec3_length(points_area(a, b, c)) <= SLIVER_SHARE * (double)longest * (double)longest;
}

// Copies the sound triangles, with the first of equal vertices for each corner.
static bool weld(Mesh *mesh, Triangle *triangles, const Mesh *source) {
    uint32_t *equals = find_equals(source);
    if (!equals) return false;
    for (uint32_t i = 0; i < source->triangle_count; i++) {
        if (is_degenerate(source, source->triangles[i])) continue;
        uint32_t *corners = triangles[mesh->triangle_count++].corners;
        for (int k = 0; k < 3; k++) corners[k] = equals[source->triangles[i].corners[k]];
    }
    free(equals);
    return true;
}

// Copies the vertices in the order in which the triangles use them.
static bool copy_vertices(Mesh *mesh, Triangle *triangles, const Mesh *source, Arena *arena) {
    uint32_t *numbers = memory_allocate(source->vertex_count, sizeof *numbers); // plus 1
    if (!numbers) return false;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        for (uint32_t *corner = triangles[i].corners; corner < triangles[i].corners + 3; corner++) {
            if (!numbers[*corner]) numbers[*corner] = ++mesh->vertex_count;
            *corner = numbers[*corner] - 1;
        }
    // One to spare, so that a vertex can be read as four floats.
    Vec3 *vertices = arena_allocate(arena, (size_t)mesh->vertex_count + 1, sizeof *vertices);
    for (uint32_t i = 0; vertices && i < source->vertex_count; i++)
        if (numbers[i]) vertices[numbers[i] - 1] = source->vertices[i];
    mesh->vertices = vertices;
    free(numbers);
    return vertices != NULL;
}

// Puts the triangles in the order of the tree's leaves, so that those near each other are so in memory too.
static bool sort_by_tree(Mesh *mesh, Triangle *triangles) {
    Triangle *old = memory_allocate(mesh->triangle_count, sizeof *old);
    if (!old) return false;
    memcpy(old, triangles, mesh->triangle_count * sizeof *old);
    uint32_t stack[BOX_TREE_STACK] = {0}, count = 0;
    for (uint32_t waiting = 1; waiting;) {
        BoxNode *node = &mesh->tree.nodes[stack[--waiting]];
        for (uint32_t lane = 0; lane < node->count; lane++) {
            if (node->leaf) {
                triangles[count] = old[node->children[lane]];
                node->children[lane] = count++;
            } else {
                stack[waiting++] = node->children[lane];
            }
        }
    }
    free(old);
    return true;
}

static bool build_tree(Mesh *mesh, Triangle *triangles, const Vec3 *vertices, Arena *arena) {
    Bounds *boxes = memory_allocate(mesh->triangle_count, sizeof *boxes);
    if (!boxes) return false;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        boxes[i] = BOUNDS_EMPTY;
        for (int k = 0; k < 3; k++) boxes[i] = bounds_include(boxes[i], vertices[triangles[i].corners[k]]);
    }
    bool ok = box_tree_build(&mesh->tree, boxes, mesh->triangle_count, arena);
    free(boxes);
    return ok && sort_by_tree(mesh, triangles);
}

// The volume over the area, which is half the thickness of a sheet; negative if the mesh is inside out, and 0
// if it holds no volume.
static double measure_thickness(const Mesh *mesh) {
    DVec3 leak = {0};
    double area = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        DVec3 face =
            points_area(mesh->vertices[corners[0]], mesh->vertices[corners[1]], mesh->vertices[corners[2]]);
        leak = dvec3_add(leak, face);
        area += dvec3_length(face);
    }
    double thickness = volume_of_mesh(mesh).volume / (area / 2);
    return dvec3_length(leak) <= LEAK_SHARE * area && fabs(thickness) > VOLUME_SHARE * sqrt(area) ? thickness
                                                                                                  : 0;
}

static float measure_width(const Mesh *mesh) {
    double area = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        area += dvec3_length(
            points_area(mesh->vertices[corners[0]], mesh->vertices[corners[1]], mesh->vertices[corners[2]]));
    }
    return (float)sqrt(area / mesh->triangle_count);
}

static bool check_source(const Mesh *source, Error *error) {
    if (source->triangle_count > UINT32_MAX / 4)
        return error_set(error, ERROR_INPUT, "%u triangles are too many for a mesh", source->triangle_count);
    for (uint32_t i = 0; i < source->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            if (source->triangles[i].corners[k] >= source->vertex_count)
                return error_set(error, ERROR_INPUT,
                                 "triangle %u uses vertex %u, but there are only %u vertices", i,
                                 source->triangles[i].corners[k], source->vertex_count);
    return points_check(source->vertices, source->vertex_count, error);
}

bool geometry_mesh(Geometry *geometry, Mesh source, uint32_t *dropped, Arena *arena, Error *error) {
    if (!check_source(&source, error)) return false;
    Mesh *mesh = arena_allocate(arena, 1, sizeof *mesh);
    Triangle *triangles = arena_allocate(arena, source.triangle_count, sizeof *triangles);
    if (!mesh || !triangles || !weld(mesh, triangles, &source)) return error_no_memory(error);
    mesh->triangles = triangles;
    *dropped = source.triangle_count - mesh->triangle_count;
    if (!mesh->triangle_count) return error_set(error, ERROR_INPUT, "the mesh has no triangle with any area");
    Vec3 *wings = arena_allocate(arena, 3 * (size_t)mesh->triangle_count + 1, sizeof *wings);
    bool has_border;
    if (!wings || !build_tree(mesh, triangles, source.vertices, arena) ||
        !copy_vertices(mesh, triangles, &source, arena) || !adjacency_find_fans(mesh, arena) ||
        !adjacency_find_wings(mesh, wings, &has_border) ||
        (!has_border && !adjacency_wind_alike(mesh, triangles, wings)))
        return error_no_memory(error);
    mesh->wings = wings;
    mesh->triangle_width = measure_width(mesh);
    double thickness = has_border ? 0 : measure_thickness(mesh);
    for (uint32_t i = 0; thickness < 0 && i < mesh->triangle_count; i++)
        adjacency_turn_over(triangles, wings, i);
    mesh->closed = thickness != 0;
    if (!cones_find(mesh, arena)) return error_no_memory(error);
    assert(!mesh->closed || volume_of_mesh(mesh).volume > 0);
    *geometry = (Geometry){.kind = GEOMETRY_MESH, .mesh = mesh, .thickness = (float)fabs(thickness)};
    points_measure(geometry, mesh->vertices, mesh->vertex_count);
    return true;
}
