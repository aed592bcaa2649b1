#include <assert.h>

#include "sim/geometry/operations.h"
#include "sim/geometry/points.h"

bool geometry_heightfield(Geometry *geometry, Heightfield source, Arena *arena, Error *error) {
    size_t count = (size_t)source.columns * source.rows;
    if (source.columns < 2 || source.rows < 2)
        return error_set(error, ERROR_INPUT, "a heightfield needs at least 2 rows and 2 columns");
    if (count > INT32_MAX / 2) return error_set(error, ERROR_INPUT, "%zu heights are too many", count);
    if (!(source.size_x > 0 && source.size_z > 0 && source.size_x + source.size_z < GEOMETRY_PLANE_REACH))
        return error_set(error, ERROR_INPUT, "a heightfield's size must be finite and above 0");
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(source.heights[i]) < GEOMETRY_PLANE_REACH))
            return error_set(error, ERROR_INPUT,
                             "the height in row %zu, column %zu is not finite, or is too large",
                             i / source.columns, i % source.columns);
        low = float_min(low, source.heights[i]);
        high = float_max(high, source.heights[i]);
    }
    *geometry =
        (Geometry){.kind = GEOMETRY_HEIGHTFIELD, .heightfield = arena_copy(arena, &source, 1, sizeof source)};
    Vec3 corners[2] = {{-source.size_x / 2, low, -source.size_z / 2},
                       {source.size_x / 2, high, source.size_z / 2}};
    points_measure(geometry, corners, COUNT_OF(corners));
    return geometry->heightfield || error_no_memory(error);
}

// The whole cells in `place` cells, from 0 to `cells`.
static uint32_t whole_cells(double place, uint32_t cells) {
    return place > 0 ? (place < cells ? (uint32_t)place : cells) : 0;
}

CellRange heightfield_cells(const Heightfield *field, DVec3 origin, Bounds box) {
    // More than rounding can move a sample, in cells.
    const double spare = 1e-3;
    uint32_t columns = field->columns - 1, rows = field->rows - 1;
    double per_x = columns / (double)field->size_x, per_z = rows / (double)field->size_z;
    DVec3 low = dvec3_offset(origin, box.low), high = dvec3_offset(origin, box.high);
    return (CellRange){whole_cells(low.x * per_x + columns / 2.0 - spare, columns),
                       whole_cells(high.x * per_x + columns / 2.0 + 1 + spare, columns),
                       whole_cells(low.z * per_z + rows / 2.0 - spare, rows),
                       whole_cells(high.z * per_z + rows / 2.0 + 1 + spare, rows)};
}

static Vec3 sample(const Heightfield *field, uint32_t column, uint32_t row) {
    assert(column < field->columns && row < field->rows);
    return (Vec3){(float)(((double)column / (field->columns - 1) - 0.5) * (double)field->size_x),
                  field->heights[(size_t)row * field->columns + column],
                  (float)(((double)row / (field->rows - 1) - 0.5) * (double)field->size_z)};
}

static bool add_if_level(SurfaceTriangleArray *found, Bounds box, SurfaceTriangle triangle) {
    Vec3 heights = {triangle.corners[0].y, triangle.corners[1].y, triangle.corners[2].y};
    return vec3_smallest(heights) > box.high.y || vec3_largest(heights) < box.low.y ||
           ARRAY_PUSH(*found, triangle);
}

static bool heightfield_triangles(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found) {
    (void)isa;
    const Heightfield *field = geometry->heightfield;
    CellRange range = heightfield_cells(field, (DVec3){0}, box);
    for (uint32_t row = range.row; row < range.row_end; row++) {
        for (uint32_t column = range.column; column < range.column_end; column++) {
            uint32_t cell = row * (field->columns - 1) + column;
            if (field->holes && field->holes[cell]) continue;
            Vec3 along_x = sample(field, column + 1, row), along_z = sample(field, column, row + 1);
            SurfaceTriangle near = {{sample(field, column, row), along_z, along_x}, 2 * cell};
            SurfaceTriangle far = {{sample(field, column + 1, row + 1), along_x, along_z}, 2 * cell + 1};
            if (!add_if_level(found, box, near) || !add_if_level(found, box, far)) return false;
        }
    }
    return true;
}

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

// The box's way along x or z, counted in cells from the field's corner.
typedef struct GridAxis {
    double low, high, rate;
    uint32_t cells;
} GridAxis;

static GridAxis grid_axis(double origin, double rate, float low, float high, float size, uint32_t samples) {
    double per_metre = (samples - 1) / (double)size, start = origin + (double)size / 2;
    return (GridAxis){(start + (double)low) * per_metre, (start + (double)high) * per_metre, rate * per_metre,
                      samples - 1};
}

// The cells that the box covers between two places on its way.
static TaskRange cells_between(const GridAxis *axis, double from, double to) {
    double low = axis->low + lesser(axis->rate * from, axis->rate * to);
    double high = axis->high + greater(axis->rate * from, axis->rate * to);
    return (TaskRange){(uint32_t)lesser(greater(low, 0), axis->cells),
                       (uint32_t)lesser(greater(high + 1, 0), axis->cells)};
}

static void visit_cell(SurfaceWalk *walk, uint32_t column, uint32_t row, float low, float high) {
    const Heightfield *field = walk->surface->heightfield;
    assert(column + 1 < field->columns && row + 1 < field->rows);
    const float *near = field->heights + (size_t)row * field->columns + column, *far = near + field->columns;
    if (float_max(float_max(near[0], near[1]), float_max(far[0], far[1])) < low ||
        float_min(float_min(near[0], near[1]), float_min(far[0], far[1])) > high)
        return;
    if (field->holes && field->holes[(size_t)row * (field->columns - 1) + column]) return;
    double x[2], z[2];
    for (uint32_t i = 0; i < 2; i++) {
        x[i] = ((double)(column + i) / (field->columns - 1) - 0.5) * (double)field->size_x;
        z[i] = ((double)(row + i) / (field->rows - 1) - 0.5) * (double)field->size_z;
    }
    DVec3 right = {x[1], (double)near[1], z[0]}, left = {x[0], (double)far[0], z[1]};
    const DVec3 halves[2][3] = {{{x[0], (double)near[0], z[0]}, left, right},
                                {{x[1], (double)far[1], z[1]}, right, left}};
    for (int i = 0; i < 2; i++) walk->exit = lesser(walk->exit, walk->visit(walk->context, halves[i]));
}

// Goes strip by strip along the axis on which the path is quicker.
static void heightfield_walk_path(SurfaceWalk *walk, Isa isa) {
    (void)isa;
    const Heightfield *field = walk->surface->heightfield;
    const LocalPath *path = &walk->path;
    Bounds box = path->box;
    GridAxis x =
        grid_axis(path->origin.x, path->direction.x, box.low.x, box.high.x, field->size_x, field->columns);
    GridAxis z =
        grid_axis(path->origin.z, path->direction.z, box.low.z, box.high.z, field->size_z, field->rows);
    bool along_x = fabs(x.rate) > fabs(z.rate);
    GridAxis along = along_x ? x : z, across = along_x ? z : x;
    TaskRange strips = cells_between(&along, walk->entry, walk->exit);
    for (uint32_t i = strips.begin; i < strips.end; i++) {
        uint32_t strip = along.rate < 0 ? strips.end - 1 - (i - strips.begin) : i;
        double from = walk->entry, to = walk->exit;
        if (along.rate != 0) {
            double at_low = (strip - along.high) / along.rate, at_high = (strip + 1 - along.low) / along.rate;
            from = greater(from, lesser(at_low, at_high));
            to = lesser(to, greater(at_low, at_high));
        }
        if (from > walk->exit) return;
        double rise_from = path->direction.y * from, rise_to = path->direction.y * to;
        float low = (float)(path->origin.y + lesser(rise_from, rise_to) + (double)box.low.y);
        float high = (float)(path->origin.y + greater(rise_from, rise_to) + (double)box.high.y);
        TaskRange cells = cells_between(&across, from, to);
        for (uint32_t cell = cells.begin; cell < cells.end; cell++)
            visit_cell(walk, along_x ? strip : cell, along_x ? cell : strip, low, high);
    }
}

static bool heightfield_first_vertex(const Geometry *geometry, Vec3 *vertex) {
    const Heightfield *field = geometry->heightfield;
    *vertex = (Vec3){-field->size_x / 2, field->heights[0], -field->size_z / 2};
    return !(field->holes && field->holes[0]);
}

static bool heightfield_tessellate(Tessellation *mesh, const Geometry *geometry, TessellateOptions options) {
    (void)options;
    const Heightfield *field = geometry->heightfield;
    uint32_t columns = field->columns, rows = field->rows;
    if (!tessellation_start(mesh, (size_t)columns * rows, 2 * (size_t)columns * rows)) return false;
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++) {
            float x = field->size_x * ((float)column / (float)(columns - 1) - 0.5F);
            float z = field->size_z * ((float)row / (float)(rows - 1) - 0.5F);
            uint32_t here = tessellation_add_vertex(mesh, (Vec3){x, field->heights[row * columns + column], z},
                                                    TESSELLATION_UP);
            if (!row || !column || (field->holes && field->holes[(row - 1) * (columns - 1) + column - 1]))
                continue;
            tessellation_add_triangle(mesh, here - columns - 1, here - 1, here - columns);
            tessellation_add_triangle(mesh, here - columns, here - 1, here);
        }
    tessellate_smooth_normals(mesh, NULL);
    return true;
}

const GeometryOperations HEIGHTFIELD_OPERATIONS = {
    .name = "heightfield",
    .family = FAMILY_SURFACE,
    .bounds = geometry_loose_bounds,
    .tessellate = heightfield_tessellate,
    .triangles = heightfield_triangles,
    .walk_path = heightfield_walk_path,
    .first_vertex = heightfield_first_vertex,
};
