// Makes each different cloth surface once.
#include "formats/scenario/build/sheet.h"

#include <string.h>

#include "formats/scenario/build/sources.h"
#include "sim/base/hash.h"
#include "sim/cloth/repeats.h"

const MeshFile *sheet_file(const Sheet *sheet) {
    return sheet->spec->mesh ? build_pick_mesh(sheet->builder, sheet->spec->mesh->node, sheet->name) : NULL;
}

// The arrays of a surface, while they may be written.
typedef struct Draft {
    Vec3 *vertices;
    uint32_t *face_starts, *corners;
    float *uvs;
} Draft;

static bool allocate_draft(Builder *builder, ClothSurface *surface, bool with_uvs, Draft *draft) {
    surface->vertices = draft->vertices = build_allocate(builder, surface->vertex_count, sizeof(Vec3));
    surface->face_starts = draft->face_starts =
        build_allocate(builder, surface->face_count + 1, sizeof(uint32_t));
    surface->corners = draft->corners = build_allocate(builder, surface->corner_count, sizeof(uint32_t));
    surface->corner_uvs = draft->uvs =
        with_uvs ? build_allocate(builder, surface->corner_count, 2 * sizeof(float)) : NULL;
    return draft->vertices && draft->face_starts && draft->corners && (draft->uvs || !with_uvs);
}

static bool make_grid(Builder *builder, const GridSpec *spec, ClothSurface *surface) {
    uint32_t columns = spec->cells.x, rows = spec->cells.y, stride = columns + 1;
    *surface = (ClothSurface){.vertex_count = stride * (rows + 1),
                              .face_count = columns * rows,
                              .corner_count = 4 * columns * rows,
                              .grid_columns = columns,
                              .grid_rows = rows};
    Draft draft;
    if (!allocate_draft(builder, surface, true, &draft)) return false;
    for (uint32_t row = 0; row <= rows; row++)
        for (uint32_t column = 0; column <= columns; column++)
            draft.vertices[row * stride + column] =
                (Vec3){(float)((double)spec->size.first * (2.0 * column - columns) / (2.0 * columns)),
                       (float)((double)spec->size.second * (rows - 2.0 * row) / (2.0 * rows)), 0};
    for (uint32_t face = 0; face < surface->face_count; face++) {
        draft.face_starts[face + 1] = 4 * (face + 1);
        // Down, right and up from the top left is counter-clockwise seen from +Z.
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t column = face % columns + (i >= 2), row = face / columns + (i == 1 || i == 2),
                     corner = 4 * face + i;
            draft.corners[corner] = row * stride + column;
            draft.uvs[2 * corner] = (float)column / (float)columns;
            draft.uvs[2 * corner + 1] = (float)(rows - row) / (float)rows;
        }
    }
    return true;
}

// Makes a face's second corner its first.
static void turn_face(const Draft *draft, uint32_t face) {
    size_t first = draft->face_starts[face], last = draft->face_starts[face + 1] - 1;
    uint32_t vertex = draft->corners[first];
    memmove(draft->corners + first, draft->corners + first + 1, (last - first) * sizeof vertex);
    draft->corners[last] = vertex;
    if (!draft->uvs) return;
    const float uv[] = {draft->uvs[2 * first], draft->uvs[2 * first + 1]};
    memmove(draft->uvs + 2 * first, draft->uvs + 2 * first + 2, (last - first) * sizeof uv);
    memcpy(draft->uvs + 2 * last, uv, sizeof uv);
}

// A face is split into a fan from its first corner. One that repeats another, as the back of a two-sided model
// does, is made to start where that one does: else the two would part as they bend.
static bool align_repeats(Builder *builder, const ClothSurface *surface, const Draft *draft) {
    uint64_t *names = memory_allocate(surface->vertex_count, sizeof *names);
    if (!names) return reader_no_memory(builder->reader);
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        Vec3 place = vec3_add(draft->vertices[i], (Vec3){0}); // with no -0
        names[i] = hash_bytes(0, &place, sizeof place);
    }
    uint32_t *originals = repeats_find_originals(surface, names);
    const uint32_t *starts = draft->face_starts;
    bool done = originals != NULL;
    for (uint32_t face = 0; done && face < surface->face_count; face++) {
        uint32_t size = starts[face + 1] - starts[face];
        uint64_t first = names[draft->corners[starts[originals[face]]]];
        for (uint32_t turns = 0; size > 3 && turns < size && names[draft->corners[starts[face]]] != first;
             turns++)
            turn_face(draft, face);
    }
    free(originals);
    free(names);
    return done || reader_no_memory(builder->reader);
}

static bool make_from_file(Builder *builder, const ClothMeshSpec *spec, const MeshFile *file,
                           ClothSurface *surface) {
    *surface = (ClothSurface){.vertex_count = (uint32_t)file->vertices.count,
                              .face_count = mesh_face_count(file),
                              .corner_count = (uint32_t)file->corners.count,
                              .weld = spec->weld};
    if (surface->face_count == 0)
        return reader_error(builder->reader, PLACE(spec, file), "the mesh has no faces");
    Draft draft;
    if (!allocate_draft(builder, surface, file->corner_uvs.count > 0, &draft)) return false;
    memcpy(draft.face_starts, file->face_starts.items, file->face_starts.count * sizeof(uint32_t));
    for (uint32_t face = 0; face < surface->face_count; face++) {
        uint32_t first = draft.face_starts[face], end = draft.face_starts[face + 1];
        for (uint32_t corner = first; corner < end; corner++) {
            size_t from = build_mirrors(spec->scale) ? first + (end - 1 - corner) : corner;
            draft.corners[corner] = file->corners.items[from];
            if (draft.uvs && !isnan(file->corner_uvs.items[2 * from]))
                memcpy(&draft.uvs[2 * (size_t)corner], &file->corner_uvs.items[2 * from], 2 * sizeof(float));
        }
    }
    return build_scale_points(builder, spec->node, draft.vertices, file->vertices.items, file->vertices.count,
                              spec->scale) &&
           align_repeats(builder, surface, &draft);
}

static Fingerprint fingerprint_of_content(const ClothMeshSpec *spec, const MeshFile *file) {
    Fingerprint print = FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("surface"), spec->scale), spec->weld);
    print = fingerprint_add(print, file->vertices.items, file->vertices.count * sizeof(Vec3));
    print = fingerprint_add(print, file->face_starts.items, file->face_starts.count * sizeof(uint32_t));
    print = fingerprint_add(print, file->corners.items, file->corners.count * sizeof(uint32_t));
    return fingerprint_add(print, file->corner_uvs.items, file->corner_uvs.count * sizeof(float));
}

bool sheet_make_surface(Sheet *sheet) {
    Builder *builder = sheet->builder;
    const ClothSpec *spec = sheet->spec;
    const MeshFile *file = sheet_file(sheet);
    if (!file && !spec->grid) return false;
    Fingerprint print =
        file ? fingerprint_of_content(spec->mesh, file)
             : FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("grid"), spec->grid->size), spec->grid->cells);
    const uint32_t *materials =
        file && !GIVEN(spec, color)
            ? build_face_materials(builder, (FileUse){PLACE(spec->mesh, file), sheet->name}, file)
            : NULL;
    if (materials) print = fingerprint_add(print, materials, mesh_face_count(file) * sizeof *materials);
    sheet->index = build_recall(builder, print);
    if (sheet->index != NO_INDEX) {
        sheet->surface = builder->scene->surfaces.items[sheet->index];
        return true;
    }
    if (!(file ? make_from_file(builder, spec->mesh, file, &sheet->surface)
               : make_grid(builder, spec->grid, &sheet->surface)))
        return false;
    sheet->surface.face_materials = materials;
    sheet->index = (uint32_t)builder->scene->surfaces.count;
    return (ARRAY_PUSH(builder->scene->surfaces, sheet->surface) || reader_no_memory(builder->reader)) &&
           build_remember(builder, print, sheet->index);
}
