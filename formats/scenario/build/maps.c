// Turns a cloth's maps into a number for each vertex, and its pins into sets of vertices.
#include "formats/scenario/build/sheet.h"

#include "formats/asset/weights.h"
#include "formats/file.h"

#include <string.h>

#define PINNED_FROM 0.5F
// A particle needs some mass.
#define LEAST_DENSITY_SCALE 1e-3F
#define MOST_MAP_VALUE 1e6F
// A vertex this near to a side or to a box is on it, as a share of the cloth's size.
#define EDGE_TOLERANCE 1e-4F
#define BOX_TOLERANCE 1e-6F

// A vertex on a seam of the UVs gets the mean of its corners. One with no UV gets `unused`.
static bool sample_image(const Sheet *sheet, const Node *name, const Image *image, float unused, float *map,
                         Error *error) {
    // Only the file tells a face without UVs from one at their origin.
    const MeshFile *file = sheet_file(sheet);
    const uint32_t *corners = file ? file->corners.items : sheet->surface.corners;
    const float *uvs = file ? file->corner_uvs.items : sheet->surface.corner_uvs;
    struct {
        double sum, count;
        bool used;
    } *samples = memory_allocate(sheet->surface.vertex_count, sizeof *samples);
    if (!samples) return error_no_memory(error);
    for (size_t i = 0; i < sheet->surface.corner_count; i++) {
        samples[corners[i]].used = true;
        if (isnan(uvs[2 * i])) continue;
        samples[corners[i]].sum += image_sample(image, (double)uvs[2 * i], (double)uvs[2 * i + 1]);
        samples[corners[i]].count++;
    }
    uint32_t bare = 0;
    for (uint32_t i = 0; i < sheet->surface.vertex_count; i++) {
        map[i] = samples[i].count > 0 ? (float)(samples[i].sum / samples[i].count) : unused;
        bare += samples[i].used && samples[i].count == 0;
    }
    free(samples);
    if (bare)
        reader_warn(sheet->builder->reader, name,
                    "%u of the vertices of '%s' have no UV, so this map gives them %g", bare, sheet->name,
                    (double)unused);
    return true;
}

static bool map_from_file(const Sheet *sheet, const Node *name, MapUse use, float *map) {
    FileUse file = {name, sheet->name};
    Bytes bytes;
    Image image = {0};
    Error error = {0};
    if (!build_read_file(sheet->builder, file, &bytes)) return false;
    bool fine;
    if (!image_is_png(bytes) && !file_has_ending(name->text, ".png"))
        fine = bytes_decode_text(&bytes, &error) &&
               weights_read(bytes.data, map, sheet->surface.vertex_count, &error);
    else if (!sheet->surface.corner_uvs)
        fine = error_set(&error, ERROR_INPUT, "an image is read through the UVs, and the mesh has no UVs");
    else
        fine = image_read_png(&image, bytes, &error) &&
               sample_image(sheet, name, &image, use == MAP_PINS ? 0 : 1, map, &error);
    image_free(&image);
    bytes_free(&bytes);
    return fine || build_refuse_file(sheet->builder, file, &error);
}

static bool map_from_colors(const Sheet *sheet, const Node *name, float *map) {
    const MeshFile *file = sheet_file(sheet);
    if (!file || file->vertex_greys.count == 0)
        return reader_error(sheet->builder->reader, name,
                            "'%s' has no vertex colours, or none on some vertices", sheet->name);
    memcpy(map, file->vertex_greys.items, file->vertex_greys.count * sizeof *map);
    return true;
}

static bool check_map(const Sheet *sheet, const Node *name, MapUse use, float *map) {
    float least = use == MAP_BACKSTOP ? -MOST_MAP_VALUE : 0;
    uint32_t raised = 0;
    for (uint32_t i = 0; i < sheet->surface.vertex_count; i++) {
        if (map[i] < least || map[i] > MOST_MAP_VALUE)
            return reader_error(sheet->builder->reader, name,
                                "the map gives vertex %u the value %g, which is not from %g to %g", i,
                                (double)map[i], (double)least, (double)MOST_MAP_VALUE);
        if (use != MAP_DENSITY || map[i] >= LEAST_DENSITY_SCALE) continue;
        map[i] = LEAST_DENSITY_SCALE;
        raised++;
    }
    if (raised)
        reader_warn(sheet->builder->reader, name,
                    "the map leaves %u vertices with next to no mass; they get %g of the density", raised,
                    (double)LEAST_DENSITY_SCALE);
    return true;
}

bool sheet_read_map(const Sheet *sheet, const Node *name, MapUse use, const float **map) {
    if (!name) return true;
    Builder *builder = sheet->builder;
    bool colors = strcmp(name->text, VERTEX_COLOR) == 0;
    const uint32_t values[] = {sheet->index, use, colors};
    Fingerprint print = FINGERPRINT_ADD(fingerprint_of("map"), values);
    print = colors && sheet->spec->mesh ? fingerprint_add_mesh(builder, print, sheet->spec->mesh->node)
                                        : fingerprint_add_file(builder, print, name);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) {
        *map = builder->maps.items[known];
        return true;
    }
    float *read = build_allocate(builder, sheet->surface.vertex_count, sizeof *read);
    if (!read || !(colors ? map_from_colors(sheet, name, read) : map_from_file(sheet, name, use, read)) ||
        !check_map(sheet, name, use, read))
        return false;
    *map = read;
    return (ARRAY_PUSH(builder->maps, read) || reader_no_memory(builder->reader)) &&
           build_remember(builder, print, builder->maps.count - 1);
}

static Bounds bounds_of_faces(const ClothSurface *surface) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < surface->corner_count; i++)
        bounds = bounds_include(bounds, surface->vertices[surface->corners[i]]);
    return bounds;
}

// A mesh's top is where y is highest, and its left where x is lowest. Z stands in for an axis with no extent.
static void mark_edge(const ClothSurface *surface, uint32_t edge, bool *marks) {
    Bounds bounds = bounds_of_faces(surface);
    Vec3 size = vec3_sub(bounds.high, bounds.low);
    int axis = edge == EDGE_TOP || edge == EDGE_BOTTOM ? 1 : 0;
    bool high = edge == EDGE_TOP || edge == EDGE_RIGHT;
    if (!surface->grid_columns && vec3_component(size, axis) <= EDGE_TOLERANCE * vec3_largest(size)) {
        axis = 2;
        high = !high;
    }
    float side = vec3_component(high ? bounds.high : bounds.low, axis),
          tolerance = surface->grid_columns ? 0 : EDGE_TOLERANCE * vec3_component(size, axis);
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        marks[i] = fabsf(vec3_component(surface->vertices[i], axis) - side) <= tolerance;
}

static void mark_box(const ClothSurface *surface, const RegionSpec *spec, bool *marks) {
    Bounds all = bounds_of_faces(surface);
    Bounds box =
        bounds_grow((Bounds){spec->min, spec->max}, BOX_TOLERANCE * vec3_largest(vec3_sub(all.high, all.low)));
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        marks[i] = bounds_contain(box, (Bounds){surface->vertices[i], surface->vertices[i]});
}

static bool mark_listed(const Sheet *sheet, const PinSpec *pin, bool *marks) {
    for (uint32_t i = 0; i < pin->vertices.count; i++) {
        uint32_t vertex = pin->vertices.items[i];
        if (vertex >= sheet->surface.vertex_count)
            return reader_error(sheet->builder->reader, &PLACE(pin, vertices)->items[i],
                                "vertex %u is past the end: '%s' has %u vertices, counted from 0", vertex,
                                sheet->name, sheet->surface.vertex_count);
        marks[vertex] = true;
    }
    return true;
}

static bool mark_group(const Sheet *sheet, const PinSpec *pin, bool *marks) {
    const MeshFile *file = sheet_file(sheet);
    Nearest nearest = {.word = pin->group};
    bool found = false;
    for (size_t i = 0; file && i < file->groups.count; i++) {
        const MeshGroup *group = &file->groups.items[i];
        nearest_offer(&nearest, group->name);
        if (strcmp(group->name, pin->group) != 0) continue;
        found = true;
        for (uint32_t corner = file->face_starts.items[group->first_face];
             corner < file->face_starts.items[group->face_end]; corner++)
            marks[file->corners.items[corner]] = true;
    }
    Reader *reader = sheet->builder->reader;
    return found || reader_error(reader, PLACE(pin, group), "'%s' has no OBJ group named '%s'%s", sheet->name,
                                 pin->group, nearest_hint(reader, &nearest));
}

static bool mark_pinned(const Sheet *sheet, const PinSpec *pin, bool *marks) {
    if (pin->group) return mark_group(sheet, pin, marks);
    if (pin->box && vec3_smallest(vec3_sub(pin->box->max, pin->box->min)) < 0)
        return reader_error(sheet->builder->reader, pin->box->node,
                            "the box is upside down: 'min' must not pass 'max' on any axis");
    if (pin->box) mark_box(&sheet->surface, pin->box, marks);
    if (GIVEN(pin, edge)) mark_edge(&sheet->surface, pin->edge, marks);
    const float *map = NULL;
    if (!sheet_read_map(sheet, node_find(pin->node, "map"), MAP_PINS, &map)) return false;
    for (uint32_t i = 0; map && i < sheet->surface.vertex_count; i++) marks[i] = map[i] >= PINNED_FROM;
    return mark_listed(sheet, pin, marks);
}

bool sheet_select_pinned(const Sheet *sheet, const PinSpec *pin, IndexSet *vertices) {
    Reader *reader = sheet->builder->reader;
    bool *marks = memory_allocate(sheet->surface.vertex_count, sizeof *marks);
    if (!marks) return reader_no_memory(reader);
    IndexArray marked = {0};
    bool fine = mark_pinned(sheet, pin, marks);
    for (uint32_t i = 0; fine && i < sheet->surface.vertex_count; i++)
        fine = !marks[i] || ARRAY_PUSH(marked, i) || reader_no_memory(reader);
    if (fine && marked.count == 0)
        fine = reader_error(reader, pin->node, "this pin selects no vertex of '%s'%s", sheet->name,
                            pin->box ? "; a box is in the cloth's own frame, before its position and rotation"
                                     : "");
    fine = fine && names_keep_set(sheet->builder, &marked, vertices);
    ARRAY_FREE(marked);
    free(marks);
    return fine;
}
