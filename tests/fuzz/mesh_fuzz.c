#include "tests/fuzz/fuzz.h"

#include "formats/asset/mesh.h"

static void cook(const MeshFile *mesh) {
    TriangleArray triangles = {0};
    Arena arena = {0};
    Error error = {0};
    Geometry geometry;
    uint32_t dropped = 0;
    if (fuzz_outcome(mesh_triangulate(mesh, &triangles, &error), &error)) {
        fuzz_require(triangles.count == mesh->corners.count - 2 * (size_t)mesh_face_count(mesh),
                     "n corners give n - 2 triangles");
        Mesh source = {.vertex_count = (uint32_t)mesh->vertices.count,
                       .triangle_count = (uint32_t)triangles.count,
                       .vertices = mesh->vertices.items,
                       .triangles = triangles.items};
        if (triangles.count && fuzz_outcome(geometry_mesh(&geometry, source, &dropped, &arena, &error), &error))
            geometry_mass(&geometry, 1);
    }
    if (fuzz_outcome(geometry_convex(&geometry, mesh->vertices.items, mesh->vertices.count, &arena, &error),
                     &error))
        geometry_mass(&geometry, 1);
    ARRAY_FREE(triangles);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const paths[] = {"input.obj", "input.stl", "input.ply", "input.dae"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Bytes bytes = fuzz_bytes(data, size);
        MeshFile mesh;
        Error error = {0};
        if (fuzz_outcome(mesh_read(&mesh, &bytes, paths[i], &error), &error)) cook(&mesh);
        mesh_free(&mesh);
        bytes_free(&bytes);
    }
    return 0;
}
