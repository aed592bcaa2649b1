// Heightfields, and the triangles of a mesh or heightfield near a box.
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
    return (Vec3){(float)(((double)column / (field->columns - 1) - 0.5) * (double)field->size_x),
                  field->heights[(size_t)row * field->columns + column],
                  (float)(((double)row / (field->rows - 1) - 0.5) * (double)field->size_z)};
}

static bool add_if_level(SurfaceTriangleArray *found, Bounds box, SurfaceTriangle triangle) {
    Vec3 heights = {triangle.corners[0].y, triangle.corners[1].y, triangle.corners[2].y};
    return vec3_smallest(heights) > box.high.y || vec3_largest(heights) < box.low.y ||
           ARRAY_PUSH(*found, triangle);
}

static bool heightfield_triangles(const Heightfield *field, Bounds box, SurfaceTriangleArray *found) {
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

typedef struct Gathering {
    const Mesh *mesh;
    SurfaceTriangleArray *found;
    bool ok;
} Gathering;

static float gather_triangle(void *context, uint32_t index) {
    Gathering *gathering = context;
    const Vec3 *vertices = gathering->mesh->vertices;
    const uint32_t *corners = gathering->mesh->triangles[index].corners;
    SurfaceTriangle triangle = {{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}, index};
    gathering->ok = gathering->ok && ARRAY_PUSH(*gathering->found, triangle);
    return gathering->ok ? 1 : -1;
}

bool geometry_triangles(const Geometry *geometry, Bounds box, Isa isa, SurfaceTriangleArray *found) {
    if (geometry->kind == GEOMETRY_HEIGHTFIELD) return heightfield_triangles(geometry->heightfield, box, found);
    Gathering gathering = {geometry->mesh, found, true};
    WIDE_PICK(isa, box_tree_walk_path)
    (&geometry->mesh->tree, box, vec3_splat(0), 1, gather_triangle, &gathering);
    return gathering.ok;
}
