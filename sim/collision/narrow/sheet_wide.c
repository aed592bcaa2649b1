#include "sim/collision/narrow/sheet.h"

void WIDE(sheet_start)(SurfaceFrame *sheet, const Geometry *geometry, const DVec3 *origin) {
    Vec3 coarse = vec3_from(*origin);
    sheet->geometry = geometry;
    sheet->origin = *origin;
    sheet->coarse = coarse;
    sheet->fine = dvec3_difference(*origin, dvec3_from(coarse));
}

static void gather_cells(SurfaceFrame *sheet, NarrowScratch *scratch, const Bounds *box) {
    const Heightfield *field = sheet->geometry->heightfield;
    CellRange range = heightfield_cells(field, sheet->origin, *box);
    double cell_x = (double)field->size_x / (field->columns - 1),
           cell_z = (double)field->size_z / (field->rows - 1);
    sheet->column = (int32_t)range.column;
    sheet->row = (int32_t)range.row;
    sheet->x = (float)(range.column * cell_x - (double)field->size_x / 2 - sheet->origin.x);
    sheet->z = (float)(range.row * cell_z - (double)field->size_z / 2 - sheet->origin.z);
    sheet->cell_x = (float)cell_x;
    sheet->cell_z = (float)cell_z;

    size_t room = 2 * (size_t)(range.column_end - range.column) * (range.row_end - range.row) + LANES,
           count = 0;
    scratch->rows.count = 0;
    if (!scratch_check(scratch, ARRAY_RESERVE(scratch->triangles, room) && ARRAY_RESERVE(scratch->rows, room)))
        return;
    uint32_t *triangles = scratch->triangles.items, *rows = scratch->rows.items;
    float low = sheet->coarse.y + (sheet->fine.y + box->low.y);
    for (uint32_t row = range.row; row < range.row_end; row++) {
        const float *near = field->heights + (size_t)row * field->columns, *far = near + field->columns;
        for (uint32_t column = range.column; column < range.column_end; column++) {
            uint32_t cell = row * (field->columns - 1) + column;
            if (field->holes && field->holes[cell]) continue;
            float diagonal = float_max(near[column + 1], far[column]);
            triangles[count] = 2 * cell;
            rows[count] = row;
            count += float_max(diagonal, near[column]) >= low;
            triangles[count] = 2 * cell + 1;
            rows[count] = row;
            count += float_max(diagonal, far[column + 1]) >= low;
        }
    }
    scratch->triangles.count = count;
}

uint32_t WIDE(sheet_gather)(SurfaceFrame *sheet, NarrowScratch *scratch, const Bounds *box) {
    IndexArray *triangles = &scratch->triangles;
    triangles->count = 0;
    if (sheet->geometry->heightfield)
        gather_cells(sheet, scratch, box);
    else if (!scratch_check(scratch, WIDE(box_tree_query_box)(&sheet->geometry->mesh->tree,
                                                              bounds_at(sheet->origin, *box), triangles) &&
                                         ARRAY_RESERVE(*triangles, triangles->count + LANES)))
        return 0;
    const Mesh *mesh = sheet->geometry->mesh;
    for (size_t i = 0; mesh && i < triangles->count; i++) {
        prefetch_line(&mesh->triangles[triangles->items[i]]);
        prefetch_line(&mesh->wings[3 * (size_t)triangles->items[i] + 1]);
    }
    return (uint32_t)triangles->count;
}

// The lanes past the end of the list repeat the first.
WIDE_INLINE WideInt load_indices(const uint32_t *from, WideMask used) {
    return wide_int_select(used, (WideInt)wide_load((const float *)from), wide_int_splat((int32_t)*from));
}

// The corner of each triangle that has its right angle, and 1 or -1 as the others are further along x and z.
typedef struct CellCorners {
    WideInt column, row, sample, step;
} CellCorners;

WIDE_INLINE CellCorners cell_corners(const Heightfield *field, const FacetBlock *block) {
    int32_t columns = (int32_t)field->columns;
    WideInt half = block->indices & 1, column = (block->indices >> 1) - block->rows * (columns - 1) + half,
            row = block->rows + half;
    return (CellCorners){column, row, row * columns + column, 1 - half - half};
}

WIDE_INLINE Wide heights_at(const SurfaceFrame *sheet, WideInt samples) {
    return wide_gather(sheet->geometry->heightfield->heights, samples) - sheet->coarse.y - sheet->fine.y;
}

WIDE_INLINE void find_normal(FacetBlock *block) {
    const Wide3 *corners = block->corners;
    block->normal =
        wide3_unit_or_zero(wide3_cross(wide3_sub(corners[1], corners[0]), wide3_sub(corners[2], corners[0])));
}

static void load_cells(const SurfaceFrame *sheet, FacetBlock *block) {
    const Heightfield *field = sheet->geometry->heightfield;
    CellCorners at = cell_corners(field, block);
    Wide column = wide_from_int(at.column - sheet->column), row = wide_from_int(at.row - sheet->row),
         step = wide_from_int(at.step);
    Wide x = column * sheet->cell_x + sheet->x, z = row * sheet->cell_z + sheet->z;
    block->corners[0] = (Wide3){x, heights_at(sheet, at.sample), z};
    block->corners[1] = (Wide3){x, heights_at(sheet, at.sample + at.step * (int32_t)field->columns),
                                (row + step) * sheet->cell_z + sheet->z};
    block->corners[2] =
        (Wide3){(column + step) * sheet->cell_x + sheet->x, heights_at(sheet, at.sample + at.step), z};
    find_normal(block);
}

void WIDE(sheet_load_mesh)(const SurfaceFrame *sheet, FacetBlock *block) {
    const Mesh *mesh = sheet->geometry->mesh;
    float *rows[3][LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        Triangle triangle = mesh->triangles[block->indices[lane]];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) rows[k][lane] = (float *)&mesh->vertices[triangle.corners[k]];
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) block->corners[k] = wide3_from4(wide_load_rows(rows[k], 0));
    // The normal comes from the corners as they are stored, so that it does not tremble as the origin moves.
    find_normal(block);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        block->corners[k] =
            wide3_sub(wide3_sub(block->corners[k], wide3_splat(sheet->coarse)), wide3_splat(sheet->fine));
}

void WIDE(sheet_load)(const SurfaceFrame *sheet, const NarrowScratch *scratch, uint32_t from, uint32_t count,
                      FacetBlock *block) {
    block->used = wide_first_lanes((int32_t)(count - from));
    block->indices = load_indices(scratch->triangles.items + from, block->used);
    if (sheet->geometry->mesh) {
        WIDE(sheet_load_mesh)(sheet, block);
        return;
    }
    block->rows = load_indices(scratch->rows.items + from, block->used);
    load_cells(sheet, block);
}

// Whether there is a cell `step` cells on, at a sample whose place along that way is `place` of `count`.
WIDE_INLINE WideMask has_cell(const Heightfield *field, const FacetBlock *block, WideInt step, WideInt place,
                              uint32_t count) {
    WideMask found =
        wide_int_less(wide_int_splat(0), place) & wide_int_less(place, wide_int_splat((int32_t)count - 1));
    for (int lane = 0; field->holes && lane < LANES; lane++)
        if (found[lane] && field->holes[block->indices[lane] / 2 + step[lane]]) found[lane] = 0;
    return found;
}

static void load_cell_wings(const SurfaceFrame *sheet, FacetBlock *block) {
    const Heightfield *field = sheet->geometry->heightfield;
    CellCorners at = cell_corners(field, block);
    WideInt row_step = at.step * (int32_t)field->columns;
    WideMask along_x = has_cell(field, block, -at.step, at.column, field->columns);
    WideMask along_z = has_cell(field, block, at.step - row_step, at.row, field->rows);
    Wide x = wide_from_int(at.step) * sheet->cell_x, z = wide_from_int(at.step) * sheet->cell_z;
    Wide beside = heights_at(sheet, at.sample + row_step - (at.step & along_x)) - block->corners[1].y;
    Wide across = heights_at(sheet, at.sample + row_step + at.step) - block->corners[1].y;
    Wide before = heights_at(sheet, at.sample + at.step - (row_step & along_z)) - block->corners[2].y;
    block->wings[0] = wide3_keep(along_x, (Wide3){-x, beside, WIDE_ZERO});
    block->wings[1] = (Wide3){x, across, WIDE_ZERO};
    block->wings[2] = wide3_keep(along_z, (Wide3){WIDE_ZERO, before, -z});
}

void WIDE(sheet_load_edges)(const SurfaceFrame *sheet, FacetBlock *block) {
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        block->outward[k] = wide3_unit_or_zero(
            wide3_cross(wide3_sub(block->corners[(k + 1) % 3], block->corners[k]), block->normal));
    if (sheet->geometry->heightfield) {
        load_cell_wings(sheet, block);
        return;
    }
    float *rows[LANES];
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = (float *)&sheet->geometry->mesh->wings[3 * (size_t)block->indices[lane]];
    for (size_t k = 0; k < 3; k++) block->wings[k] = wide3_from4(wide_load_rows(rows, 3 * k));
}

static bool rises(Vec3 way, Vec3 up) {
    float rise = vec3_dot(way, up);
    return rise > 0 && rise * rise > SHEET_LEEWAY * SHEET_LEEWAY * vec3_length_squared(way);
}

// A neighbour that does not share the vertex is known only by its wing.
static bool is_mesh_peak(const Mesh *mesh, uint32_t triangle, uint32_t vertex, Vec3 up) {
    const uint32_t *fan = mesh->fans + mesh->fan_starts[vertex],
                   *end = mesh->fans + mesh->fan_starts[vertex + 1];
    for (const uint32_t *from = fan; from < end; from += LANES) {
        WideMask rising = {0};
        for (size_t k = 0; k < 3; k++) {
            float *rows[LANES];
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++)
                rows[lane] =
                    (float *)&mesh->vertices[mesh->triangles[from[lane * (lane < end - from)]].corners[k]];
            Wide3 way = wide3_sub(wide3_from4(wide_load_rows(rows, 0)), wide3_splat(mesh->vertices[vertex]));
            Wide rise = wide3_dot(way, wide3_splat(up));
            rising |= wide_greater(rise * wide_abs(rise), SHEET_LEEWAY * SHEET_LEEWAY * wide3_dot(way, way));
        }
        if (wide_any(rising)) return false;
    }
    for (; mesh->leans[triangle].chord == MESH_ANY_WAY && fan < end; fan++) {
        const uint32_t *corners = mesh->triangles[*fan].corners;
        for (size_t k = 0; k < 3; k++) {
            Vec3 wing = mesh->wings[3 * (size_t)*fan + k];
            bool at_vertex = corners[k] == vertex || corners[(k + 1) % 3] == vertex;
            if (at_vertex && vec3_length_squared(wing) > MESH_LOOSE_WING && rises(wing, up)) return false;
        }
    }
    return true;
}

static bool is_field_peak(const SurfaceFrame *sheet, int32_t column, int32_t row, Vec3 up) {
    const Heightfield *field = sheet->geometry->heightfield;
    int32_t columns = (int32_t)field->columns;
    const float *here = field->heights + row * columns + column;
    for (int32_t quadrant = 0; quadrant < 4; quadrant++) {
        int32_t x = quadrant & 1 ? 1 : -1, z = quadrant & 2 ? 1 : -1, cell_column = column - (x < 0),
                cell_row = row - (z < 0);
        if (cell_column < 0 || cell_column >= columns - 1 || cell_row < 0 ||
            cell_row >= (int32_t)field->rows - 1 ||
            (field->holes && field->holes[cell_row * (columns - 1) + cell_column]))
            continue;
        float way_x = (float)x * sheet->cell_x, way_z = (float)z * sheet->cell_z;
        if (rises((Vec3){way_x, here[x] - *here, 0}, up) ||
            rises((Vec3){0, here[z * columns] - *here, way_z}, up) ||
            (x != z && rises((Vec3){way_x, here[z * columns + x] - *here, way_z}, up)))
            return false;
    }
    return true;
}

bool WIDE(sheet_is_peak)(const SurfaceFrame *sheet, uint32_t triangle, int corner, const Vec3 *up) {
    const Mesh *mesh = sheet->geometry->mesh;
    if (mesh) return is_mesh_peak(mesh, triangle, mesh->triangles[triangle].corners[corner], *up);
    uint32_t cells = sheet->geometry->heightfield->columns - 1, half = triangle % 2;
    return is_field_peak(sheet, (int32_t)(triangle / 2 % cells + (half ^ (corner == 2))),
                         (int32_t)(triangle / 2 / cells + (half ^ (corner == 1))), *up);
}

bool WIDE(sheet_admits)(const SurfaceFrame *sheet, const SurfaceFacet *facet, const Vec3 *up) {
    int top = 0;
    for (int k = 1; k < 3; k++)
        if (vec3_dot(vec3_sub(facet->corners[k], facet->corners[top]), *up) > 0) top = k;
    // The edges that leave and reach the top corner. With unshared vertices, only wings know of neighbours.
    int edges[2] = {top, (top + 2) % 3}, ends[2] = {(top + 1) % 3, (top + 2) % 3}, level = 0, clear = 0;
    for (int i = 0; i < 2; i++) {
        Vec3 along = vec3_sub(facet->corners[top], facet->corners[ends[i]]), wing = facet->wings[edges[i]];
        wing = vec3_add_scaled(wing, along, -vec3_dot(wing, along) / vec3_length_squared(along));
        if (rises(along, *up)) continue;
        level++;
        clear += !rises(wing, *up);
    }
    // Both edges of a sliver are level, and the surface may rise beyond either.
    return (level > 0 && clear == level) || WIDE(sheet_is_peak)(sheet, facet->index, top, up);
}
