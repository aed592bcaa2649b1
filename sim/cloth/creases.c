#include "sim/cloth/creases.h"

#include "sim/cloth/mesh.h"

// Faces that turn by more than 50 degrees meet at a corner, however wide they are. This is the chord of that.
#define CORNER_TURN 0.85F

// From the edge to the triangle's third corner, at right angles to the edge.
static Vec3 wing(const Mesh *mesh, uint32_t triangle, uint32_t a, uint32_t b) {
    const uint32_t *corners = mesh->triangles[triangle].corners;
    Vec3 along = vec3_normalize_or(vec3_sub(mesh->vertices[b], mesh->vertices[a]), (Vec3){0});
    Vec3 out = vec3_sub(mesh->vertices[corners[0] ^ corners[1] ^ corners[2] ^ a ^ b], mesh->vertices[a]);
    return vec3_add_scaled(out, along, -vec3_dot(out, along));
}

static float radius_across(const Mesh *mesh, Incidence around, uint32_t triangle, uint32_t a, uint32_t b) {
    // Search from the end with fewer triangles, or a fan would cost its size squared.
    bool from_a = around.starts[a + 1] - around.starts[a] < around.starts[b + 1] - around.starts[b];
    uint32_t from = from_a ? a : b, to = from_a ? b : a;
    for (uint32_t i = around.starts[from]; a != b && i < around.starts[from + 1]; i++) {
        uint32_t other = around.items[i];
        const uint32_t *corners = mesh->triangles[other].corners;
        if (other == triangle || (corners[0] != to && corners[1] != to && corners[2] != to)) continue;
        if (other < triangle) return INFINITY;
        Vec3 near = wing(mesh, triangle, a, b), far = wing(mesh, other, a, b);
        float turn =
            vec3_length(vec3_add(vec3_normalize_or(near, (Vec3){0}), vec3_normalize_or(far, (Vec3){0})));
        if (turn > CORNER_TURN) return 0;
        return turn > 0 ? (vec3_length(near) + vec3_length(far)) / (2 * turn) : INFINITY;
    }
    return 0;
}

bool creases_find(Creases *creases, const Mesh *mesh, Arena *arena) {
    float *radii = arena_allocate(arena, 3 * (size_t)mesh->triangle_count, sizeof *radii);
    Arena scratch = {0};
    Incidence around;
    bool done = radii && cloth_mesh_incidence(&around, mesh->triangles, mesh->triangle_count,
                                              mesh->vertex_count, &scratch);
    *creases = (Creases){radii, INFINITY};
    for (size_t i = 0; done && i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i / 3].corners;
        radii[i] = radius_across(mesh, around, (uint32_t)(i / 3), corners[i % 3], corners[(i + 1) % 3]);
        creases->smallest = float_min(creases->smallest, radii[i]);
    }
    arena_free(&scratch);
    return done;
}
