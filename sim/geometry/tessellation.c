#include "sim/geometry/tessellation.h"

#include <assert.h>

void tessellation_free(Tessellation *tessellation) {
    ARRAY_FREE(tessellation->positions);
    ARRAY_FREE(tessellation->normals);
    ARRAY_FREE(tessellation->triangles);
}

Bounds tessellation_bounds(const Tessellation *mesh) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < mesh->positions.count; i++)
        bounds = bounds_include(bounds, mesh->positions.items[i]);
    return bounds;
}

bool tessellation_start(Tessellation *mesh, size_t vertices, size_t triangles) {
    mesh->positions.count = mesh->normals.count = mesh->triangles.count = 0;
    return vertices < NO_INDEX && ARRAY_RESERVE(mesh->positions, vertices) &&
           ARRAY_RESERVE(mesh->normals, vertices) && ARRAY_RESERVE(mesh->triangles, triangles);
}

uint32_t tessellation_add_vertex(Tessellation *mesh, Vec3 position, Vec3 normal) {
    assert(mesh->positions.count < mesh->positions.capacity && mesh->normals.count == mesh->positions.count);
    mesh->positions.items[mesh->positions.count++] = position;
    mesh->normals.items[mesh->normals.count] = normal;
    return (uint32_t)mesh->normals.count++;
}

void tessellation_add_triangle(Tessellation *mesh, uint32_t a, uint32_t b, uint32_t c) {
    assert(mesh->triangles.count < mesh->triangles.capacity);
    mesh->triangles.items[mesh->triangles.count++] = (Triangle){{a, b, c}};
}

Vec3 tessellation_area(const Vec3 *positions, Triangle triangle) {
    Vec3 first = positions[triangle.corners[0]];
    return vec3_cross(vec3_sub(positions[triangle.corners[1]], first),
                      vec3_sub(positions[triangle.corners[2]], first));
}

void tessellation_add_rectangle(Tessellation *mesh, Vec3 center, Vec3 u, Vec3 v, Vec3 normal) {
    uint32_t first = tessellation_add_vertex(mesh, vec3_sub(center, vec3_add(u, v)), normal);
    tessellation_add_vertex(mesh, vec3_add(center, vec3_sub(u, v)), normal);
    tessellation_add_vertex(mesh, vec3_add(center, vec3_add(u, v)), normal);
    tessellation_add_vertex(mesh, vec3_sub(center, vec3_sub(u, v)), normal);
    tessellation_add_triangle(mesh, first, first + 1, first + 2);
    tessellation_add_triangle(mesh, first, first + 2, first + 3);
}

void tessellate_smooth_normals(Tessellation *mesh, const uint32_t *twins) {
    Vec3 *normals = mesh->normals.items;
    for (size_t i = 0; i < mesh->normals.count; i++) normals[i] = (Vec3){0};
    for (size_t t = 0; t < mesh->triangles.count; t++) {
        Triangle triangle = mesh->triangles.items[t];
        Vec3 area = tessellation_area(mesh->positions.items, triangle);
        for (int c = 0; c < 3; c++) {
            uint32_t vertex = twins ? twins[triangle.corners[c]] : triangle.corners[c];
            normals[vertex] = vec3_add(normals[vertex], area);
        }
    }
    for (size_t i = 0; i < mesh->normals.count; i++)
        normals[i] =
            twins && twins[i] != i ? normals[twins[i]] : vec3_normalize_or(normals[i], TESSELLATION_UP);
}
