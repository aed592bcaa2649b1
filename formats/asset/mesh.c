#include "formats/asset/mesh.h"

#include "formats/asset/number.h"
#include "formats/file.h"

void mesh_free(MeshFile *mesh) {
    ARRAY_FREE(mesh->vertices);
    ARRAY_FREE(mesh->face_starts);
    ARRAY_FREE(mesh->corners);
    ARRAY_FREE(mesh->corner_uvs);
    ARRAY_FREE(mesh->vertex_greys);
    ARRAY_FREE(mesh->lines);
    ARRAY_FREE(mesh->groups);
    ARRAY_FREE(mesh->objects);
    ARRAY_FREE(mesh->corner_normals);
    ARRAY_FREE(mesh->face_materials);
    ARRAY_FREE(mesh->libraries);
    arena_free(&mesh->arena);
}

bool mesh_close_face(MeshFile *mesh, Error *error) {
    if (mesh->corners.count - mesh->face_starts.items[mesh_face_count(mesh)] < 3)
        return error_set(error, ERROR_INPUT, "face %u has fewer than three corners", mesh_face_count(mesh) + 1);
    return ARRAY_PUSH(mesh->face_starts, (uint32_t)mesh->corners.count) || error_no_memory(error);
}

bool mesh_check(MeshFile *mesh, Error *error) {
    if (mesh->vertices.count == 0) return error_set(error, ERROR_INPUT, "it has no vertices");
    for (size_t i = 0; i < mesh->vertices.count; i++)
        if (!(vec3_length(mesh->vertices.items[i]) <= (float)ASSET_LIMIT_NUMBER))
            return error_set(error, ERROR_INPUT, "vertex %zu is not a finite number below %g", i,
                             ASSET_LIMIT_NUMBER);
    for (uint32_t face = 0; face < mesh_face_count(mesh); face++)
        for (uint32_t i = mesh->face_starts.items[face]; i < mesh->face_starts.items[face + 1]; i++)
            if (mesh->corners.items[i] >= mesh->vertices.count)
                return error_set(error, ERROR_INPUT, "face %u names a vertex past the last of the %zu",
                                 face + 1, mesh->vertices.count);
    bool has_uvs = false;
    for (size_t i = 0; !has_uvs && i < mesh->corner_uvs.count; i++) has_uvs = !isnan(mesh->corner_uvs.items[i]);
    if (!has_uvs || mesh->corner_uvs.count != 2 * mesh->corners.count) ARRAY_FREE(mesh->corner_uvs);
    if (mesh->vertex_greys.count != mesh->vertices.count) ARRAY_FREE(mesh->vertex_greys);
    bool has_materials = false;
    for (size_t i = 0; i < mesh->face_materials.count; i++)
        has_materials |= mesh->face_materials.items[i] != NO_INDEX;
    if (!has_materials) ARRAY_FREE(mesh->face_materials);
    return true;
}

bool mesh_read(MeshFile *mesh, Bytes *bytes, const char *path, Error *error) {
    static const struct {
        const char *ending;
        bool (*read)(MeshFile *, Bytes *, Error *);
    } formats[] = {
        {".obj", mesh_read_obj}, {".stl", mesh_read_stl}, {".ply", mesh_read_ply}, {".dae", mesh_read_collada}};
    *mesh = (MeshFile){0};
    if (!ARRAY_PUSH(mesh->face_starts, 0)) return error_no_memory(error);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (file_has_ending(path, formats[i].ending))
            return formats[i].read(mesh, bytes, error) && mesh_check(mesh, error);
    return error_set(error, ERROR_INPUT, "a mesh must end in .obj, .stl, .ply, .dae, .glb or .gltf");
}
