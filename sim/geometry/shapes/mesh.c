// A triangle mesh, as ../mesh.c cooks it.
#include "sim/geometry/mass.h"
#include "sim/geometry/operations.h"

// Faces of a mesh that meet at less than 35 degrees are shaded as one surface; this is its cosine.
#define SMOOTH_COSINE 0.82F

// A vertex is split into one copy for each direction that its faces have.
typedef struct VertexCopy {
    Vec3 direction; // of the first face that used it
    uint32_t next;
} VertexCopy;

static void add_split_triangle(Tessellation *mesh, const Mesh *source, Triangle triangle,
                               uint32_t *first_copies, VertexCopy *copies) {
    Vec3 area = tessellation_area(source->vertices, triangle),
         direction = vec3_normalize_or(area, TESSELLATION_UP);
    for (int c = 0; c < 3; c++) {
        uint32_t vertex = triangle.corners[c], copy = first_copies[vertex];
        while (copy != NO_INDEX && vec3_dot(copies[copy].direction, direction) < SMOOTH_COSINE)
            copy = copies[copy].next;
        if (copy == NO_INDEX) {
            copy = tessellation_add_vertex(mesh, source->vertices[vertex], TESSELLATION_UP);
            copies[copy] = (VertexCopy){direction, first_copies[vertex]};
            first_copies[vertex] = copy;
        }
        triangle.corners[c] = copy;
    }
    tessellation_add_triangle(mesh, triangle.corners[0], triangle.corners[1], triangle.corners[2]);
}

static bool mesh_tessellate(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    const Mesh *source = geometry->mesh;
    size_t corners = 3 * (size_t)source->triangle_count;
    uint32_t *first_copies = memory_allocate(source->vertex_count, sizeof *first_copies);
    VertexCopy *copies = memory_allocate(corners, sizeof *copies);
    bool added = first_copies && copies && tessellation_start(mesh, corners, source->triangle_count);
    if (added) {
        for (uint32_t i = 0; i < source->vertex_count; i++) first_copies[i] = NO_INDEX;
        for (uint32_t i = 0; i < source->triangle_count; i++)
            add_split_triangle(mesh, source, source->triangles[i], first_copies, copies);
        tessellate_smooth_normals(mesh, NULL);
    }
    free(first_copies);
    free(copies);
    return added;
}

static MassProperties mesh_mass(const Geometry *geometry, double density) {
    return geometry->mesh->closed ? volume_mass(volume_of_mesh(geometry->mesh), density) : (MassProperties){0};
}

typedef struct TriangleGathering {
    const Mesh *mesh;
    SurfaceTriangleArray *found;
    bool ok;
} TriangleGathering;

static float gather_triangle(void *context, uint32_t index) {
    TriangleGathering *gathering = context;
    const Vec3 *vertices = gathering->mesh->vertices;
    const uint32_t *corners = gathering->mesh->triangles[index].corners;
    SurfaceTriangle triangle = {{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}, index};
    gathering->ok = gathering->ok && ARRAY_PUSH(*gathering->found, triangle);
    return gathering->ok ? 1 : -1;
}

static bool mesh_triangles(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found) {
    TriangleGathering gathering = {geometry->mesh, found, true};
    WIDE_PICK(isa, box_tree_walk_path)
    (&geometry->mesh->tree, box, vec3_splat(0), 1, gather_triangle, &gathering);
    return gathering.ok;
}

static float visit_mesh_triangle(void *context, uint32_t item) {
    const SurfaceWalk *walk = context;
    const Mesh *mesh = walk->surface->mesh;
    DVec3 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = dvec3_from(mesh->vertices[mesh->triangles[item].corners[i]]);
    double wanted = walk->visit(walk->context, corners);
    if (wanted < walk->entry) return -1;
    return wanted >= walk->exit ? 1
                                : (float)((wanted - walk->entry) / (walk->exit - walk->entry)) + PATH_PADDING;
}

static void mesh_walk_path(SurfaceWalk *walk, Isa isa) {
    const LocalPath *path = &walk->path;
    Bounds box = bounds_at(dvec3_add(path->origin, dvec3_scale(path->direction, walk->entry)), path->box);
    Vec3 travel = vec3_from(dvec3_scale(path->direction, walk->exit - walk->entry));
    WIDE_PICK(isa, box_tree_walk_path)(&walk->surface->mesh->tree, box, travel, 1, visit_mesh_triangle, walk);
}

static bool mesh_first_vertex(const Geometry *geometry, Vec3 *vertex) {
    *vertex = geometry->mesh->vertices[geometry->mesh->triangles[0].corners[0]];
    return true;
}

const GeometryOperations MESH_OPERATIONS = {
    .name = "mesh",
    .family = FAMILY_SURFACE,
    .bounds = geometry_loose_bounds,
    .tessellate = mesh_tessellate,
    .mass = mesh_mass,
    .triangles = mesh_triangles,
    .walk_path = mesh_walk_path,
    .first_vertex = mesh_first_vertex,
};
