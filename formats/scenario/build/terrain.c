// Makes heightfields from rows, images and tables, with their holes and materials.
#include "formats/scenario/build/builder.h"

#include "formats/asset/heights.h"
#include "formats/file.h"

#include <string.h>

enum { MOST_MATERIALS = UINT8_MAX + 1 };

// The arrays are the terrain's own, until the geometry turns out to be new.
typedef struct Terrain {
    Builder *builder;
    const char *owner;
    const HeightfieldSpec *spec;
    NumberGrid heights;
    uint8_t *holes, *materials;
} Terrain;

static bool heights_from_rows(Terrain *terrain) {
    const HeightfieldSpec *spec = terrain->spec;
    const Node *rows = PLACE(spec, heights);
    NumberGrid *grid = &terrain->heights;
    grid->rows = rows->count;
    grid->columns = rows->items[0].count;
    for (uint32_t i = 1; i < rows->count; i++)
        if (rows->items[i].count != grid->columns)
            return reader_error(terrain->builder->reader, &rows->items[i],
                                "the heights of '%s' are ragged: row %u has %u numbers, but row 0 has %u",
                                terrain->owner, i, rows->items[i].count, grid->columns);
    if (!ARRAY_RESIZE(grid->values, spec->heights.count)) return reader_no_memory(terrain->builder->reader);
    if (grid->values.count) memcpy(grid->values.items, spec->heights.items, grid->values.count * sizeof(float));
    return true;
}

static bool heights_from_image(Terrain *terrain, const Image *image, Error *error) {
    const HeightfieldSpec *spec = terrain->spec;
    NumberGrid *grid = &terrain->heights;
    double low = (double)spec->range.first, span = GIVEN(spec, range) ? (double)spec->range.second - low : 1;
    grid->columns = image->width;
    grid->rows = image->height;
    if (!ARRAY_RESIZE(grid->values, (size_t)image->width * image->height)) return error_no_memory(error);
    for (size_t i = 0; i < grid->values.count; i++)
        grid->values.items[i] = (float)(low + span * image->greys[i] / IMAGE_WHITE);
    return true;
}

static bool heights_from_table(Terrain *terrain, Bytes *bytes, Error *error) {
    if (GIVEN(terrain->spec, range))
        return error_set(error, ERROR_INPUT, "a table is in metres, and takes no 'range'");
    if (bytes_decode_text(bytes, error)) return heights_read(bytes->data, &terrain->heights, error);
    return error->kind == ERROR_INPUT &&
           error_set(error, ERROR_INPUT, "it is not a PNG image, an .r16 file or a table of text");
}

static bool heights_from_file(Terrain *terrain) {
    const HeightfieldSpec *spec = terrain->spec;
    FileUse file = {PLACE(spec, file), terrain->owner};
    Bytes bytes;
    Image image = {0};
    Error error = {0};
    if (!build_read_file(terrain->builder, file, &bytes)) return false;
    bool fine;
    if (image_is_r16(spec->file))
        fine = image_read_r16(&image, bytes, spec->samples.x, spec->samples.y, &error);
    else if (GIVEN(spec, samples))
        fine = error_set(&error, ERROR_INPUT, "only an .r16 file takes 'samples'");
    else if (image_is_png(bytes) || file_has_ending(spec->file, ".png"))
        fine = image_read_png(&image, bytes, &error);
    else
        fine = heights_from_table(terrain, &bytes, &error);
    bytes_free(&bytes);
    if (fine && image.greys) fine = heights_from_image(terrain, &image, &error);
    image_free(&image);
    return fine || build_refuse_file(terrain->builder, file, &error);
}

// An image as large as the heights gives each cell the pixel of its first corner. Any other is stretched.
static uint32_t pixel_of(uint32_t cell, uint32_t cells, uint32_t pixels) {
    return pixels == cells + 1 ? cell : (uint32_t)((2 * (uint64_t)cell + 1) * pixels / (2 * (uint64_t)cells));
}

// Whether a map's pixels are taken by their places in its palette. A program that shrinks a grey image may give
// it a palette in any order, so one of greys alone whose indices cannot be meant is read by its greys.
static bool picks_by_palette(Terrain *terrain, const Node *name, const Image *image, uint32_t last,
                             bool *picks) {
    uint32_t highest = 0;
    for (size_t i = 0; image->indices && i < (size_t)image->width * image->height; i++)
        highest = count_max(highest, image->indices[i]);
    *picks = image->indices && highest <= last;
    return *picks || !image->colored_palette ||
           reader_error(
               terrain->builder->reader, name,
               "the map uses colour %u of its palette, counted from 0, but '%s' lists only %u materials",
               highest, terrain->owner, last + 1);
}

// Black to white is spread over the values 0 to `last`. With `as_indices`, an image whose own values go no
// higher than `last` gives those.
static uint8_t *read_cells(Terrain *terrain, const Node *name, uint32_t last, bool as_indices) {
    uint32_t columns = terrain->heights.columns - 1, rows = terrain->heights.rows - 1;
    Image image;
    uint8_t *cells = NULL;
    bool by_palette = false;
    if (build_read_png(terrain->builder, (FileUse){name, terrain->owner}, &image) &&
        (!as_indices || picks_by_palette(terrain, name, &image, last, &by_palette))) {
        cells = malloc((size_t)columns * rows);
        if (!cells) reader_no_memory(terrain->builder->reader);
    }
    for (size_t i = 0; cells && as_indices && i < (size_t)image.width * image.height; i++)
        as_indices = image.greys[i] <= (uint64_t)last * (IMAGE_WHITE / image.levels);
    uint64_t white = as_indices ? image.levels : last;
    for (uint32_t row = 0; cells && row < rows; row++) {
        size_t first = (size_t)pixel_of(row, rows, image.height) * image.width;
        for (uint32_t column = 0; column < columns; column++) {
            size_t pixel = first + pixel_of(column, columns, image.width);
            cells[(size_t)row * columns + column] =
                by_palette ? image.indices[pixel]
                           : (uint8_t)((image.greys[pixel] * white + IMAGE_WHITE / 2) / IMAGE_WHITE);
        }
    }
    image_free(&image);
    return cells;
}

// Each cell at a missing height becomes a hole. The height itself becomes the one before it, so that it changes
// no bounds.
static bool cut_holes(Terrain *terrain) {
    NumberGrid *grid = &terrain->heights;
    float *heights = grid->values.items, before = NAN;
    for (size_t i = 0; isnan(before) && i < grid->values.count; i++) before = heights[i];
    if (isnan(before))
        return reader_error(terrain->builder->reader, terrain->spec->node, "every height of '%s' is missing",
                            terrain->owner);
    size_t columns = grid->columns - 1, rows = grid->rows - 1;
    for (size_t i = 0; i < grid->values.count; before = heights[i++]) {
        if (!isnan(heights[i])) continue;
        heights[i] = before;
        if (!terrain->holes) terrain->holes = memory_allocate(columns, rows);
        if (!terrain->holes) return reader_no_memory(terrain->builder->reader);
        size_t row = i / grid->columns, column = i % grid->columns;
        for (size_t z = row - (row > 0); z <= row && z < rows; z++)
            for (size_t x = column - (column > 0); x <= column && x < columns; x++)
                terrain->holes[z * columns + x] = 1;
    }
    return true;
}

static bool read_terrain(Terrain *terrain) {
    const HeightfieldSpec *spec = terrain->spec;
    Reader *reader = terrain->builder->reader;
    if (!(spec->file ? heights_from_file(terrain) : heights_from_rows(terrain))) return false;
    if (terrain->heights.columns < 2 || terrain->heights.rows < 2)
        return reader_error(reader, spec->node,
                            "the heightfield of '%s' has %u by %u heights, and needs at least 2 by 2",
                            terrain->owner, terrain->heights.columns, terrain->heights.rows);
    if (spec->holes) {
        terrain->holes = read_cells(terrain, PLACE(spec, holes), 1, false);
        if (!terrain->holes) return false;
    }
    if (!cut_holes(terrain)) return false;
    if (!spec->material_map) return true;
    if (spec->materials.count == 0 || spec->materials.count > MOST_MATERIALS)
        return reader_error(reader, PLACE(spec, materials), "a material map takes from 1 to %d materials",
                            MOST_MATERIALS);
    terrain->materials = read_cells(terrain, PLACE(spec, material_map), spec->materials.count - 1, true);
    return terrain->materials != NULL;
}

static uint32_t keep_terrain(const Terrain *terrain) {
    Builder *builder = terrain->builder;
    Arena *arena = &builder->scene->arena;
    const NumberGrid *grid = &terrain->heights;
    size_t cell_count = (size_t)(grid->columns - 1) * (grid->rows - 1);
    Fingerprint print =
        FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("heightfield"), terrain->spec->size), grid->columns);
    print = fingerprint_add(print, grid->values.items, grid->values.count * sizeof(float));
    print = fingerprint_add(print, terrain->holes, terrain->holes ? cell_count : 0);
    print = fingerprint_add(print, terrain->materials, terrain->materials ? cell_count : 0);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return known;
    Heightfield field = {.columns = grid->columns,
                         .rows = grid->rows,
                         .size_x = terrain->spec->size.first,
                         .size_z = terrain->spec->size.second};
    field.heights = arena_copy(arena, grid->values.items, grid->values.count, sizeof(float));
    if (terrain->holes) field.holes = arena_copy(arena, terrain->holes, cell_count, 1);
    if (terrain->materials) field.materials = arena_copy(arena, terrain->materials, cell_count, 1);
    Geometry geometry;
    Error error = {0};
    if (!field.heights || (terrain->holes && !field.holes) || (terrain->materials && !field.materials))
        error_no_memory(&error);
    else if (geometry_heightfield(&geometry, field, arena, &error))
        return build_keep_geometry(builder, print, geometry);
    reader_pass_on(builder->reader, terrain->spec->node,
                   reader_format(builder->reader, "the heightfield of '%s'", terrain->owner), &error);
    return NO_INDEX;
}

// A file that has been used in the same way is known without being read.
uint32_t build_heightfield(Builder *builder, const char *owner, const HeightfieldSpec *spec) {
    static const char *const files[] = {"file", "holes", "material_map"};
    const float values[] = {spec->size.first,       spec->size.second,           spec->range.first,
                            spec->range.second,     GIVEN(spec, range),          (float)spec->samples.x,
                            (float)spec->samples.y, (float)spec->materials.count};
    Fingerprint print = FINGERPRINT_ADD(fingerprint_of("heightfield from"), values);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        print = fingerprint_add_file(builder, print, node_find(spec->node, files[i]));
    uint32_t index = spec->file ? build_recall(builder, print) : NO_INDEX;
    if (index != NO_INDEX) return index;
    Terrain terrain = {.builder = builder, .owner = owner, .spec = spec};
    if (read_terrain(&terrain)) index = keep_terrain(&terrain);
    ARRAY_FREE(terrain.heights.values);
    free(terrain.holes);
    free(terrain.materials);
    return spec->file && !build_remember(builder, print, index) ? NO_INDEX : index;
}
