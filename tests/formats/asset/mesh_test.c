// OBJ, STL and PLY files as exporters write them give the same faces.
#include "formats/asset/mesh.h"
#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <string.h>

#define POINTS "v 0 0 0\nv 1.5 0 0\nv 0 -2 0.25\n"
#define PLY_VERTICES "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_HEADER "ply\nformat ascii 1.0\n" PLY_VERTICES PLY_FACES
#define PLY_POINTS "0 0 0\n1.5 0 0\n0 -2 0.25\n"
#define FACET                                                                                                  \
    "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 -2 0.25\nendloop\nendfacet\n"

static const float corners[9] = {0, 0, 0, 1.5F, 0, 0, 0, -2, 0.25F};

static MeshFile read_mesh(const char *path, Bytes bytes) {
    MeshFile mesh;
    Error error = {0};
    cr_assert(mesh_read(&mesh, &bytes, path, &error), "%s: %s", bytes.data, error_message(&error));
    bytes_free(&bytes);
    return mesh;
}

static void expect_the_triangle(const char *path, Bytes bytes) {
    MeshFile mesh = read_mesh(path, bytes);
    cr_assert(mesh.vertices.count == 3 && mesh_face_count(&mesh) == 1 && mesh.corners.count == 3);
    cr_expect_arr_eq(mesh.vertices.items, corners, sizeof corners);
    cr_expect_arr_eq(mesh.corners.items, ((uint32_t[]){0, 1, 2}), 3 * sizeof(uint32_t));
    mesh_free(&mesh);
}

Test(asset_mesh, each_text_form_gives_the_same_triangle) {
    static const char *const forms[][2] = {
        {"a.obj", POINTS "f 1 2 3"},
        {"a b é.OBJ", POINTS "f -3 -2 -1\n"},
        {"a.obj", "f 1 2 3\n" POINTS},
        {"a.obj",
         "# from C:\\\nmtllib a.mtl\n" POINTS "vn 0 0 1\ns off\nusemtl x\nf 1//1 2//1 \\\n3//1 # last\n"},
        {"a.obj", "\xef\xbb\xbfv 0 0 0 1\r\nv\t1,5\t0\t0\r\nv  -0 -2e0 0,25\r\n\r\nf 1 2 3\r\n"},
        {"a.stl", "solid vertex\n" FACET "endsolid vertex\n"},
        {"a.STL", "SOLID\rFACET NORMAL nan nan nan OUTER LOOP\rVERTEX 0 0 0\rVERTEX 1.5E+00 0 0\rVERTEX 0 -2 "
                  ".25\rENDLOOP ENDFACET\rENDSOLID"},
        {"a.ply", PLY_HEADER PLY_POINTS "3 0 1 2\n"},
        {"a.ply", "ply\r\nformat ascii 1.0\r\ncomment by hand\r\n" PLY_VERTICES
                  "property float nx\r\nelement edge 1\r\nproperty int a\r\n" PLY_FACES
                  "0 0 0 nan\r\n1.5 0 0 0\r\n0 -2 0.25 0\r\n7\r\n3 0 1 2\r\n\r\n"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        expect_the_triangle(forms[i][0], assets_text(forms[i][1]));
        if (forms[i][1][0] != '\xef') expect_the_triangle(forms[i][0], assets_utf16(forms[i][1], false, true));
    }
}

static Bytes binary_stl(uint32_t claimed_count) {
    Bytes bytes = {0};
    assets_add(&bytes, (char[80]){"solid, though binary"}, 80);
    assets_add_whole(&bytes, claimed_count, 4, false);
    for (int i = -3; i < 9; i++) assets_add_float(&bytes, i < 0 ? NAN : corners[i], false);
    assets_add_whole(&bytes, 0, 2, false);
    return bytes;
}

static Bytes binary_ply(bool big_endian, float first) {
    Bytes bytes = assets_text(big_endian ? "ply\nformat binary_big_endian 1.0\n" PLY_VERTICES PLY_FACES
                                         : "ply\r\nformat binary_little_endian 1.0\r\n" PLY_VERTICES PLY_FACES);
    for (int i = 0; i < 9; i++) assets_add_float(&bytes, i ? corners[i] : first, big_endian);
    assets_add_whole(&bytes, 3, 1, big_endian);
    for (uint64_t i = 0; i < 3; i++) assets_add_whole(&bytes, i, 4, big_endian);
    return bytes;
}

Test(asset_mesh, each_binary_form_gives_the_same_triangle) {
    expect_the_triangle("a.stl", binary_stl(1));
    expect_the_triangle("a.ply", binary_ply(false, 0));
    expect_the_triangle("a.ply", binary_ply(true, 0));
}

static void expect_refusal(const char *path, Bytes bytes, const char *cause) {
    MeshFile mesh;
    Error error = {0};
    cr_expect(!mesh_read(&mesh, &bytes, path, &error) && strstr(error_message(&error), cause),
              "wanted %s, not %s", cause, error_message(&error));
    error_clear(&error);
    mesh_free(&mesh);
    bytes_free(&bytes);
}

Test(asset_mesh, a_broken_file_is_refused_with_the_cause) {
    static const char *const cases[][3] = {
        {"a.fbx", POINTS, "must end in .obj, .stl, .ply, .dae, .glb"},
        {"a.obj", "", "no vertices"},
        {"a.obj", POINTS "v 1 2\n", "line 4: three numbers"},
        {"a.obj", POINTS "v 1 2 nan\n", "line 4: 'nan' is not a number"},
        {"a.obj", POINTS "f 0 1 2\n", "line 4: there is no index 0"},
        {"a.obj", POINTS "f -4 1 2\n", "line 4: there is no index -4"},
        {"a.obj", POINTS "f 1 2 4\n", "past the last of the 3"},
        {"a.obj", POINTS "f 1 2\n", "line 4: face 1 has fewer than three"},
        {"a.obj", POINTS "vt 0 0\nf 1/1 2/1 3/2\n", "names UV 2"},
        {"a.stl", "solid\n" FACET, "cut short"},
        {"a.ply", PLY_HEADER PLY_POINTS, "cut short"},
        {"a.ply", PLY_HEADER PLY_POINTS "3 0 1 2\n3 0 1 2\n", "more than its header counts"},
        {"a.ply", PLY_HEADER PLY_POINTS "3 0 1 -2\n", "an index"},
        {"a.ply",
         "ply\nformat ascii 1.0\nelement vertex 4000000000\nproperty float x\nproperty float y\nproperty float "
         "z\nend_header\n",
         "cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], assets_text(cases[i][1]), cases[i][2]);
    Bytes negative = binary_ply(true, 0);
    memset(negative.data + negative.size - 4, UINT8_MAX, 4);
    expect_refusal("a.ply", negative, "-1 stands where");
    expect_refusal("a.stl", binary_stl(UINT32_MAX), "4294967295 triangles take");
    expect_refusal("a.ply", binary_ply(true, INFINITY), "not a finite number");
}

Test(asset_mesh, an_obj_file_keeps_its_uvs_colours_groups_and_unused_vertices) {
    MeshFile mesh = read_mesh(
        "a.obj",
        assets_text(
            "v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 1 1 0 0 0 0\nv 9 9 9 0 0 0.25\nvt 0 0.5\nvt 1 0.75\no cape\n"
            "f 1/1 2/2 3/2\ng top hem\nf 3/-1 2/-2 1/1\n"));
    cr_assert_eq(mesh.vertices.count, 4);
    cr_expect_arr_eq(mesh.vertex_greys.items, ((float[]){1, 0.5F, 0, 0.25F}), 4 * sizeof(float));
    cr_expect_arr_eq(mesh.corner_uvs.items + 6, ((float[]){1, 0.75F, 0, 0.5F}), 4 * sizeof(float));
    static const MeshGroup groups[] = {{"cape", 0, 2}, {"top", 1, 2}, {"hem", 1, 2}, {"top hem", 1, 2}};
    cr_assert_eq(mesh.groups.count, COUNT_OF(groups));
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        MeshGroup group = mesh.groups.items[i];
        cr_expect_str_eq(group.name, groups[i].name);
        cr_expect(group.first_face == groups[i].first_face && group.face_end == groups[i].face_end);
    }
    mesh_free(&mesh);
}

Test(asset_mesh, a_ply_file_keeps_its_uvs_and_colours) {
    MeshFile mesh =
        read_mesh("a.ply", assets_text("ply\nformat ascii 1.0\n" PLY_VERTICES
                                       "property float s\nproperty float t\nproperty uchar red\n" PLY_FACES
                                       "0 0 0 0 1 255\n1 0 0 0.5 1 0\n0 1 0 0 0.25 51\n3 2 0 1\n"));
    cr_expect_arr_eq(mesh.vertex_greys.items, ((float[]){1, 0, 0.2F}), 3 * sizeof(float));
    cr_expect_arr_eq(mesh.corner_uvs.items, ((float[]){0, 0.25F, 0, 1, 0.5F, 1}), 6 * sizeof(float));
    mesh_free(&mesh);
}

// A U of area 7, whichever corner it starts at. A fan would have triangles that face the other way.
Test(asset_mesh, a_concave_face_is_covered_exactly) {
    for (int start = 0; start < 8; start++) {
        Bytes text = assets_text("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nf");
        for (int i = 0; i < 8; i++) assets_add(&text, (char[]){' ', (char)('1' + (start + i) % 8)}, 2);
        MeshFile mesh = read_mesh("a.obj", text);
        TriangleArray triangles = {0};
        cr_assert(mesh_triangulate(&mesh, &triangles, &(Error){0}) && triangles.count == 6);
        float area = 0;
        for (size_t i = 0; i < triangles.count; i++) {
            const uint32_t *at = triangles.items[i].corners;
            const Vec3 *points = mesh.vertices.items;
            area +=
                fabsf(vec3_cross(vec3_sub(points[at[1]], points[at[0]]), vec3_sub(points[at[2]], points[at[0]]))
                          .z) /
                2;
        }
        cr_expect_eq(area, 7);
        ARRAY_FREE(triangles);
        mesh_free(&mesh);
    }
}
