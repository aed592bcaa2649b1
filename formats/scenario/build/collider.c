// Makes the shapes that one cloth alone meets.
#include "formats/scenario/build/sheet.h"

#include <string.h>

static bool make_capsule(Reader *reader, const TaperedSpec *spec, ClothCollider *collider) {
    collider->kind = COLLIDER_CAPSULE;
    if (GIVEN(spec, radii) == GIVEN(spec, radius))
        return reader_error(reader, spec->node, "a capsule needs one of 'radii' and 'radius'");
    collider->radii[0] = GIVEN(spec, radii) ? spec->radii.first : spec->radius;
    collider->radii[1] = GIVEN(spec, radii) ? spec->radii.second : spec->radius;
    if (!GIVEN(spec, ends)) {
        collider->ends[0].y = -spec->length / 2;
        collider->ends[1].y = spec->length / 2;
        return true;
    }
    if (spec->ends.count * sizeof(float) != sizeof collider->ends)
        return reader_error(reader, PLACE(spec, ends), "a capsule has two ends");
    memcpy(collider->ends, spec->ends.items, sizeof collider->ends);
    return true;
}

static bool make_planes(Builder *builder, const PlaneSpec *specs, uint32_t count, ClothCollider *collider) {
    ClothPlane *planes = build_allocate(builder, count, sizeof *planes);
    for (uint32_t i = 0; planes && i < count; i++)
        planes[i] = (ClothPlane){build_unit(specs[i].normal), specs[i].offset};
    collider->planes = planes;
    collider->plane_count = count;
    return planes != NULL;
}

static bool make_mesh(const Sheet *sheet, const ColliderSpec *spec, ClothCollider *collider) {
    Builder *builder = sheet->builder;
    const MeshSpec *mesh = spec->mesh;
    const CacheSpec *cache = mesh->cache ? mesh->cache : spec->cache;
    collider->kind = COLLIDER_MESH;
    if (mesh->cache && spec->cache)
        return reader_error(builder->reader, spec->cache->node, "the mesh has a cache already");
    if (!build_triangles(builder, sheet->name, mesh, &builder->scene->arena, &collider->mesh)) return false;
    if (!cache) return true;
    if (GIVEN(mesh, fps) && GIVEN(cache, fps))
        return reader_error(builder->reader, PLACE(mesh, fps), "the cache has its 'fps' already");
    FileUse file = {PLACE(cache, file), sheet->name};
    return build_read_cache(builder, file,
                            (CacheTiming){GIVEN(mesh, fps) ? mesh->fps : cache->fps, cache->first_frame},
                            mesh->scale, collider->mesh.vertex_count, &collider->cache);
}

bool sheet_make_collider(const Sheet *sheet, const ColliderSpec *spec, ClothCollider *collider) {
    Reader *reader = sheet->builder->reader;
    *collider =
        (ClothCollider){.kind = COLLIDER_SPHERE, .body = NO_INDEX, .material = NO_INDEX, .pose = POSE_OF(spec)};
    if (spec->capsule) return make_capsule(reader, spec->capsule, collider);
    if (spec->mesh) return make_mesh(sheet, spec, collider);
    if (spec->sphere) {
        collider->radii[0] = collider->radii[1] = spec->sphere->radius;
        return true;
    }
    collider->kind = spec->plane ? COLLIDER_PLANE : COLLIDER_CONVEX;
    if (spec->plane) return make_planes(sheet->builder, spec->plane, 1, collider);
    if (spec->convex->planes.count == 0)
        return reader_error(reader, spec->convex->node, "a convex needs at least one plane");
    return make_planes(sheet->builder, spec->convex->planes.items, spec->convex->planes.count, collider);
}
