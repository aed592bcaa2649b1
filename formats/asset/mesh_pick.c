// Takes some of a mesh's faces as a mesh of their own.
#include <string.h>

#include "formats/asset/mesh.h"
#include "sim/base/sort.h"
#include "sim/scene/body.h"

static bool list_vertices(const MeshFile *whole, const MeshGroup *runs, size_t count, IndexArray *used) {
    const uint32_t *starts = whole->face_starts.items;
    for (const MeshGroup *run = runs; run < runs + count; run++)
        for (uint32_t corner = starts[run->first_face]; corner < starts[run->face_end]; corner++)
            if (!ARRAY_PUSH(*used, whole->corners.items[corner])) return false;
    if (used->count) sort_indices(used->items, used->count);
    size_t kept = 0;
    for (size_t i = 0; i < used->count; i++)
        if (!kept || used->items[i] != used->items[kept - 1]) used->items[kept++] = used->items[i];
    used->count = kept;
    return true;
}

static bool copy_face(const MeshFile *whole, uint32_t face, IndexSet used, MeshFile *part) {
    for (size_t i = whole->face_starts.items[face]; i < whole->face_starts.items[face + 1]; i++)
        if (!ARRAY_PUSH(part->corners, index_set_find(used, whole->corners.items[i])) ||
            (whole->corner_normals.count &&
             !ARRAY_PUSH(part->corner_normals, whole->corner_normals.items[i])) ||
            (whole->corner_uvs.count && !(ARRAY_PUSH(part->corner_uvs, whole->corner_uvs.items[2 * i]) &&
                                          ARRAY_PUSH(part->corner_uvs, whole->corner_uvs.items[2 * i + 1]))))
            return false;
    return ARRAY_PUSH(part->face_starts, (uint32_t)part->corners.count) &&
           (!whole->face_materials.count ||
            ARRAY_PUSH(part->face_materials, whole->face_materials.items[face]));
}

// Those with both ends in the part.
static bool copy_lines(const MeshFile *whole, IndexSet used, MeshFile *part) {
    for (size_t i = 0; i < whole->lines.count; i += 2) {
        uint32_t a = index_set_find(used, whole->lines.items[i]),
                 b = index_set_find(used, whole->lines.items[i + 1]);
        if (a != NO_INDEX && b != NO_INDEX && !(ARRAY_PUSH(part->lines, a) && ARRAY_PUSH(part->lines, b)))
            return false;
    }
    return true;
}

bool mesh_pick(const MeshFile *whole, const MeshGroup *runs, size_t count, MeshFile *part, Error *error) {
    *part = (MeshFile){
        .materials = whole->materials, .material_count = whole->material_count, .lacking = whole->lacking};
    IndexArray used = {0};
    bool fine = list_vertices(whole, runs, count, &used) && ARRAY_PUSH(part->face_starts, 0);
    for (size_t i = 0; fine && i < used.count; i++)
        fine = ARRAY_PUSH(part->vertices, whole->vertices.items[used.items[i]]) &&
               (!whole->vertex_greys.count ||
                ARRAY_PUSH(part->vertex_greys, whole->vertex_greys.items[used.items[i]]));
    for (const MeshGroup *run = runs; run < runs + count; run++)
        for (uint32_t face = run->first_face; fine && face < run->face_end; face++)
            fine = copy_face(whole, face, (IndexSet){used.items, (uint32_t)used.count}, part);
    fine = fine && copy_lines(whole, (IndexSet){used.items, (uint32_t)used.count}, part);
    ARRAY_FREE(used);
    return fine ? mesh_check(part, error) : error_no_memory(error);
}

bool mesh_pick_groups(const MeshFile *whole, const MeshGroup *runs, size_t count, MeshFile *part) {
    uint32_t before = 0;
    for (const MeshGroup *run = runs; run < runs + count; before += run->face_end - run->first_face, run++)
        for (size_t i = 0; i < whole->groups.count; i++) {
            const MeshGroup *group = &whole->groups.items[i];
            uint32_t first = count_max(group->first_face, run->first_face),
                     end = count_min(group->face_end, run->face_end);
            if (first < end &&
                !ARRAY_PUSH(part->groups, (MeshGroup){group->name, before + first - run->first_face,
                                                      before + end - run->first_face}))
                return false;
        }
    return true;
}
