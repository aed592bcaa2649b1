#include "sim/geometry/cones.h"

#include "sim/geometry/points.h"

// Normals that are further than this chord from an axis, a little over a right angle, may add up to any
// direction.
static const float WIDEST_CHORD = 1.5F;

static Vec3 corner_of(const Mesh *mesh, uint32_t triangle, int k) {
    return mesh->vertices[mesh->triangles[triangle].corners[k % 3]];
}

// `loose` marks the vertices where the surface ends, or goes on with triangles that do not share them.
static void survey(const Mesh *mesh, Vec3 *normals, bool *loose) {
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        DVec3 area = points_area(corner_of(mesh, i, 0), corner_of(mesh, i, 1), corner_of(mesh, i, 2));
        normals[i] = vec3_from(dvec3_scale(area, 1 / dvec3_length(area)));
        for (size_t k = 0; k < 3; k++) {
            float squared = vec3_length_squared(mesh->wings[3 * (size_t)i + k]);
            if (squared == 0 || squared > MESH_LOOSE_WING)
                loose[mesh->triangles[i].corners[k]] = loose[mesh->triangles[i].corners[(k + 1) % 3]] = true;
        }
    }
}

// The hub of a larger fan than this counts as a spike, as each of its triangles would have to visit all.
enum { LARGEST_FAN = 256 };

// A sum of normals is shorter than they are, by the root of 2 for two at right angles, and so leans further.
static MeshLean lean_of(const Mesh *mesh, const Vec3 *normals, const bool *loose, uint32_t triangle) {
    const MeshLean any = {{1, 1, 1}, MESH_ANY_WAY};
    Vec3 normal = normals[triangle], outward[3], across = {0};
    float squared = 0;
    for (int k = 0; k < 3; k++)
        outward[k] = vec3_normalize_or(
            vec3_cross(vec3_sub(corner_of(mesh, triangle, k + 1), corner_of(mesh, triangle, k)), normal),
            normal);
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = mesh->triangles[triangle].corners[k];
        if (loose[vertex] || mesh->fan_starts[vertex + 1] - mesh->fan_starts[vertex] > LARGEST_FAN) return any;
        for (uint32_t i = mesh->fan_starts[vertex]; i < mesh->fan_starts[vertex + 1]; i++) {
            Vec3 other = normals[mesh->fans[i]];
            squared = float_max(squared, vec3_length_squared(vec3_sub(other, normal)));
            across = vec3_max(
                across, vec3_abs(mat3_apply_transposed((Mat3){outward[0], outward[1], outward[2]}, other)));
        }
    }
    if (squared > WIDEST_CHORD * WIDEST_CHORD) return any;
    across = vec3_min(vec3_scale(across, 1 + squared / 2), vec3_splat(1));
    return (MeshLean){{across.x, across.y, across.z}, sqrtf(squared)};
}

static Vec3 axis_of(const Wide4 *cones, uint32_t lane) {
    return (Vec3){cones->x[lane], cones->y[lane], cones->z[lane]};
}

static void set_cone(Wide4 *cones, uint32_t lane, Vec3 axis, float chord) {
    cones->x[lane] = axis.x;
    cones->y[lane] = axis.y;
    cones->z[lane] = axis.z;
    cones->w[lane] = chord;
}

// Writes the cone around a node's into its lane of its parent.
static void report(const Mesh *mesh, Wide4 *cones, uint32_t index) {
    const BoxNode *node = &mesh->tree.nodes[index];
    Vec3 axes[LANES], sum = {0};
    for (uint32_t lane = 0; lane < node->count; lane++) {
        axes[lane] = axis_of(&cones[index], lane);
        if (!mesh->closed && vec3_dot(axes[lane], sum) < 0) axes[lane] = vec3_negate(axes[lane]);
        sum = vec3_add(sum, axes[lane]);
    }
    Vec3 axis = vec3_normalize_or(sum, (Vec3){0, 1, 0});
    float chord = 0;
    for (uint32_t lane = 0; lane < node->count; lane++)
        chord = float_max(chord, vec3_distance(axes[lane], axis) + cones[index].w[lane]);
    set_cone(&cones[node->slot / LANES], node->slot % LANES, axis, float_min(chord, MESH_ANY_WAY));
}

bool cones_find(Mesh *mesh, Arena *arena) {
    MeshLean *leans = arena_allocate(arena, mesh->triangle_count, sizeof *leans);
    Wide4 *cones = arena_allocate(arena, mesh->tree.node_count, sizeof *cones);
    Vec3 *normals = memory_allocate(mesh->triangle_count, sizeof *normals);
    bool *loose = memory_allocate(mesh->vertex_count, sizeof *loose), ok = leans && cones && normals && loose;
    if (ok) survey(mesh, normals, loose);
    for (uint32_t i = 0; ok && i < mesh->triangle_count; i++) leans[i] = lean_of(mesh, normals, loose, i);
    for (uint32_t i = mesh->tree.node_count; ok && i-- > 0;) {
        const BoxNode *node = &mesh->tree.nodes[i];
        for (uint32_t lane = 0; node->leaf && lane < node->count; lane++)
            set_cone(&cones[i], lane, normals[node->children[lane]], leans[node->children[lane]].chord);
        if (i > 0) report(mesh, cones, i);
    }
    mesh->leans = leans;
    mesh->cones = cones;
    free(normals);
    free(loose);
    return ok;
}
