// What can be seen of a sheet between steps.
#include "sim/cloth/sheet.h"

static Vec3 velocity_of(const ClothSheet *sheet, uint32_t particle) {
    Vec3 stride = vec3_sub(points_get(sheet->position, particle), points_get(sheet->previous, particle));
    return vec3_scale(stride, 1 / sheet->rates.duration);
}

static Vec3 place_of_rider(const ClothSheet *sheet, const Rider *rider) {
    Vec3 origin = points_get(sheet->position, sheet->mesh->particle_of[rider->vertex]);
    Vec3 a = vec3_sub(points_get(sheet->position, rider->others[0]), origin),
         b = vec3_sub(points_get(sheet->position, rider->others[1]), origin);
    return vec3_add(origin,
                    mat3_apply((Mat3){a, b, vec3_normalize_or(vec3_cross(a, b), (Vec3){0})}, rider->place));
}

// A vertex that no face uses stays at its place in the cloth's frame.
ClothState sheet_observe(ClothSheet *sheet) {
    const ClothMesh *mesh = sheet->mesh;
    const Vec3 *rest = sheet->around->scene->surfaces.items[sheet->source->surface].vertices;
    Points vertices = {sheet->vertices[0], sheet->vertices[1], sheet->vertices[2]};
    Placement frame = placement_of(sheet->state.frame, sheet->state.origin);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t particle = mesh->particle_of[vertex];
        points_set(vertices, vertex,
                   particle == NO_INDEX ? placement_apply(&frame, rest[vertex])
                                        : points_get(sheet->position, particle));
    }
    for (size_t i = 0; i < mesh->riders.count; i++)
        points_set(vertices, mesh->riders.items[i].vertex, place_of_rider(sheet, &mesh->riders.items[i]));
    return (ClothState){sheet->state.origin, vertices.x, vertices.y, vertices.z, mesh->vertex_count};
}

ClothSummary sheet_summarize(const ClothSheet *sheet) {
    const ClothMesh *mesh = sheet->mesh;
    ClothSummary summary = {0};
    DVec3 moment = {0}, momentum = {0};
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < mesh->block_count * LANES; i++) {
        if (mesh->vertex_of[i] == NO_INDEX) continue;
        Vec3 place = points_get(sheet->position, i), velocity = velocity_of(sheet, i);
        moment = dvec3_add(moment, dvec3_scale(dvec3_from(place), (double)sheet->masses[i]));
        momentum = dvec3_add(momentum, dvec3_scale(dvec3_from(velocity), (double)sheet->masses[i]));
        box = bounds_include(box, place);
        summary.max_speed = float_max(summary.max_speed, vec3_length(velocity));
    }
    for (const ClothEdge *edge = mesh->edges.items; edge < ARRAY_END(mesh->edges); edge++) {
        float length =
            vec3_distance(points_get(sheet->position, edge->a), points_get(sheet->position, edge->b));
        float rest = vec3_distance(points_get(mesh->rest, edge->a), points_get(mesh->rest, edge->b));
        summary.max_strain = float_max(length / rest - 1, summary.max_strain);
    }
    summary.center = dvec3_add(sheet->state.origin, dvec3_scale(moment, 1 / sheet->mass));
    summary.velocity = vec3_from(dvec3_scale(momentum, 1 / sheet->mass));
    summary.lowest = up_height(sheet->around->scene->up, dvec3_offset(sheet->state.origin, box.low));
    summary.highest = up_height(sheet->around->scene->up, dvec3_offset(sheet->state.origin, box.high));
    return summary;
}
