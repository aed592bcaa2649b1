#include "sim/collision/cast_surface.h"

#include "sim/geometry/box_tree.h"

// Of a size or a coordinate: more than rounding to floats can take away.
#define PADDING 1e-6F

void cast_clip_to_plane(CastSpan *span, const CastPath *path, DVec3 normal, double offset) {
    double height = dvec3_dot(normal, path->origin) - offset, rate = dvec3_dot(normal, path->direction);
    if (rate == 0) {
        if (height > 0) *span = (CastSpan){(double)INFINITY, -(double)INFINITY, normal};
        return;
    }
    double crossing = -height / rate;
    if (rate > 0 && crossing < span->exit) span->exit = crossing;
    if (rate < 0 && crossing > span->entry) *span = (CastSpan){crossing, span->exit, normal};
}

void cast_clip_to_box(CastSpan *span, const CastPath *path, Bounds box) {
    DVec3 low = dvec3_sub(dvec3_from(box.low), dvec3_from(path->box.high));
    DVec3 high = dvec3_sub(dvec3_from(box.high), dvec3_from(path->box.low));
    cast_clip_to_plane(span, path, (DVec3){1, 0, 0}, high.x);
    cast_clip_to_plane(span, path, (DVec3){0, 1, 0}, high.y);
    cast_clip_to_plane(span, path, (DVec3){0, 0, 1}, high.z);
    cast_clip_to_plane(span, path, (DVec3){-1, 0, 0}, -low.x);
    cast_clip_to_plane(span, path, (DVec3){0, -1, 0}, -low.y);
    cast_clip_to_plane(span, path, (DVec3){0, 0, -1}, -low.z);
}

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

// The stretch of a path that is near the surface.
typedef struct SurfaceWalk {
    CastPath path;
    double entry, exit;
    const Geometry *surface;
    TriangleVisitor *visit;
    void *context;
} SurfaceWalk;

static float visit_mesh_triangle(void *context, uint32_t item) {
    const SurfaceWalk *walk = context;
    const Mesh *mesh = walk->surface->mesh;
    DVec3 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = dvec3_from(mesh->vertices[mesh->triangles[item].corners[i]]);
    double wanted = walk->visit(walk->context, corners);
    if (wanted < walk->entry) return -1;
    return wanted >= walk->exit ? 1 : (float)((wanted - walk->entry) / (walk->exit - walk->entry)) + PADDING;
}

static void walk_mesh(SurfaceWalk *walk, Isa isa) {
    const CastPath *path = &walk->path;
    Bounds box = bounds_at(dvec3_add(path->origin, dvec3_scale(path->direction, walk->entry)), path->box);
    Vec3 travel = vec3_from(dvec3_scale(path->direction, walk->exit - walk->entry));
    WIDE_PICK(isa, box_tree_walk_path)(&walk->surface->mesh->tree, box, travel, 1, visit_mesh_triangle, walk);
}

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
static void walk_heightfield(SurfaceWalk *walk) {
    const Heightfield *field = walk->surface->heightfield;
    const CastPath *path = &walk->path;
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

void cast_walk_surface(const Geometry *surface, const CastPath *path, Isa isa, TriangleVisitor *visit,
                       void *context) {
    CastPath padded = *path;
    padded.box =
        bounds_grow(path->box, PADDING * (surface->reach + vec3_distance(path->box.low, path->box.high)));
    CastSpan span = {0, path->length, {0, 1, 0}};
    cast_clip_to_box(&span, &padded, surface->bounds);
    if (span.entry > span.exit) return;
    SurfaceWalk walk = {padded, span.entry, span.exit, surface, visit, context};
    if (surface->kind == GEOMETRY_MESH)
        walk_mesh(&walk, isa);
    else
        walk_heightfield(&walk);
}
