// Each shape's triangles bound its volume, and face the way of their normals.
#include "formats/drawing/meshes.h"

#include <criterion/criterion.h>

#include "sim/math/functions.h"
#include "tests/support/recording.h"

// Also checks the normals. The volume is that of the cones from the origin.
static double volume_of(const Tessellation *mesh, double *area) {
    double volume = 0;
    int wrong = 0;
    *area = 0;
    for (size_t t = 0; t < mesh->triangles.count; t++) {
        const uint32_t *corners = mesh->triangles.items[t].corners;
        Vec3 a = mesh->positions.items[corners[0]], b = mesh->positions.items[corners[1]],
             c = mesh->positions.items[corners[2]];
        Vec3 twice = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        for (int i = 0; i < 3; i++)
            wrong += !(vec3_dot(mesh->normals.items[corners[i]], twice) > 0.99F * vec3_length(twice));
        volume += vec3_dot(a, twice) / 6;
        *area += vec3_length(twice) / 2;
    }
    cr_assert_eq(wrong, 0);
    return volume;
}

Test(tessellation, shapes_have_their_volumes_and_areas) {
    const double ball = 4 * MATH_PI / 3, tube = MATH_PI / 16;
    const double volumes[] = {0.125, ball / 8, tube + ball / 64, tube, 1.0 / 6, 1.0 / 6},
                 areas[] = {36, 2 * sqrt(4.25)};
    Recording *recording = recording_create(recording_plan());
    Tessellation mesh = {0};
    for (size_t i = 0; i < recording->scene.geometries.count; i++) {
        double area;
        cr_assert(tessellate_geometry(&mesh, &recording->scene.geometries.items[i],
                                      (TessellateOptions){128, {5, 9, 5}, 3}));
        double volume = volume_of(&mesh, &area);
        if (i < COUNT_OF(volumes))
            cr_assert_float_eq(volume / volumes[i], 1, 0.002, "shape %zu", i);
        else
            cr_assert_float_eq(area, areas[i - COUNT_OF(volumes)], 1e-4, "shape %zu", i);
    }
    tessellation_free(&mesh);
    recording_free(recording);
}

Test(tessellation, a_seam_is_shaded_as_one_surface) {
    const Vec3 roof[] = {{0, 1, 0}, {0, 1, 1}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 1, 1}};
    const uint32_t starts[] = {0, 3, 6}, corners[] = {0, 1, 2, 3, 4, 5};
    ClothSurface surface = {.vertex_count = 6,
                            .face_count = 2,
                            .corner_count = 6,
                            .vertices = roof,
                            .face_starts = starts,
                            .corners = corners};
    Tessellation mesh = {0};
    uint32_t *twins = tessellate_find_twins(roof, COUNT_OF(roof));
    cr_assert(twins && tessellate_surface(&mesh, &surface));
    tessellate_smooth_normals(&mesh, twins);
    cr_assert(twins[3] == 0 && twins[5] == 1 && twins[4] == 4);
    cr_assert(mesh.normals.items[0].y == 1 && mesh.normals.items[5].y == 1 && mesh.normals.items[2].x > 0.7F);
    free(twins);
    tessellation_free(&mesh);
}
