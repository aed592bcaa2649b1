#include "tests/sim/cloth/fabric/crossings.h"

#include "sim/cloth/surroundings.h"
#include "sim/geometry/tessellation.h"
#include "tests/sim/cloth/fixtures.h"

typedef struct Face {
    DVec3 corners[3];
} Face;

typedef ARRAY(Face) FaceArray;

static double volume(DVec3 a, DVec3 b, DVec3 c, DVec3 d) {
    return dvec3_dot(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), dvec3_sub(d, a));
}

static bool pierces(DVec3 from, DVec3 to, const DVec3 *face) {
    int turns = 0;
    for (int k = 0; k < 3; k++)
        if (dvec3_equal(face[k], from) || dvec3_equal(face[k], to)) return false;
    if (volume(face[0], face[1], face[2], from) * volume(face[0], face[1], face[2], to) > -1e-24) return false;
    for (int k = 0; k < 3; k++) turns += volume(from, to, face[k], face[(k + 1) % 3]) > 0;
    return turns % 3 == 0;
}

// A round shape's triangles lie inside it.
static void add_parts(Trial *trial, FaceArray *faces) {
    const Scene *scene = &trial->scenario.scene;
    Tessellation mesh = {0};
    for (const ScenePart *part = scene->parts.items; part < ARRAY_END(scene->parts); part++) {
        WorldPose pose = world_pose_mul(world_body(trial->world, part->body).pose, part->pose);
        cr_assert(tessellate_geometry(&mesh, &scene->geometries.items[part->geometry],
                                      (TessellateOptions){.segments = 8, .plane_half_size = 9}));
        for (size_t i = 0; i < mesh.triangles.count; i++) {
            Face face;
            for (int k = 0; k < 3; k++)
                face.corners[k] =
                    world_pose_apply(pose, mesh.positions.items[mesh.triangles.items[i].corners[k]]);
            cr_assert(ARRAY_PUSH(*faces, face));
        }
    }
    tessellation_free(&mesh);
}

static void add_colliders(Trial *trial, FaceArray *faces) {
    const Scene *scene = &trial->scenario.scene;
    const SceneCloth *cloth = scene->cloths.items;
    for (uint32_t i = 0; i < cloth->collider_count; i++) {
        const ClothCollider *collider = &cloth->colliders[i];
        CacheSample sample = cache_sample(&collider->cache, world_report(trial->world)->step, scene->rate);
        for (uint32_t t = 0; t < collider->mesh.triangle_count; t++) {
            Face face;
            for (int k = 0; k < 3; k++)
                face.corners[k] = world_pose_apply(collider->pose,
                                                   cache_point(sample, collider->mesh.triangles[t].corners[k]));
            cr_assert(ARRAY_PUSH(*faces, face));
        }
    }
}

int count_crossings(Trial *trial, bool with_bodies) {
    const Scene *scene = &trial->scenario.scene;
    FaceArray faces = {0};
    for (uint32_t cloth = 0; cloth < scene->cloths.count; cloth++) {
        const ClothSurface *surface = &scene->surfaces.items[scene->cloths.items[cloth].surface];
        ClothState state = cloth_state(trial, cloth);
        for (uint32_t face = 0; face < surface->face_count; face++)
            for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
                 i++)
                cr_assert(ARRAY_PUSH(faces, (Face){{cloth_point(state, surface->corners[first]),
                                                    cloth_point(state, surface->corners[i - 1]),
                                                    cloth_point(state, surface->corners[i])}}));
    }
    size_t of_cloth = faces.count;
    if (with_bodies) add_parts(trial, &faces);
    if (with_bodies) add_colliders(trial, &faces);
    int count = 0;
    for (size_t a = 0; a < faces.count; a++)
        for (size_t b = 0; b < (a < of_cloth ? faces.count : of_cloth); b++)
            for (int k = 0; k < 3; k++)
                count += pierces(faces.items[a].corners[k], faces.items[a].corners[(k + 1) % 3],
                                 faces.items[b].corners);
    ARRAY_FREE(faces);
    return count;
}
