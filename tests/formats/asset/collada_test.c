// COLLADA files as exporters write them.
#include "formats/asset/mesh.h"
#include "tests/support/assets.h"
#include "tests/support/command.h"

COMMAND_SUITE(collada);

// A unit square with its normal along z. The arguments are the libraries, its faces, and the scene's nodes.
#define FILE_TEXT                                                                                              \
    "<?xml version='1.0'?>\n<COLLADA xmlns='http://www.collada.org/2005/11/COLLADASchema'>%s"                  \
    "<library_geometries><geometry id='square'><mesh>"                                                         \
    "<source id='p'><float_array id='pa'>0 0 0  1 0 0\n1,0 1 0\t0 1 0</float_array>"                           \
    "<technique_common><accessor source='#pa' count='4' stride='3'/></technique_common></source>"              \
    "<source id='n'><float_array id='na'>0 0 1 NaN -1.#IND 0</float_array></source>"                           \
    "<vertices id='v'><input semantic='POSITION' "                                                             \
    "source='#p'/></vertices>\n%s</mesh></geometry></library_geometries>"                                      \
    "<library_visual_scenes><visual_scene id='s'>%s</visual_scene></library_visual_scenes>"                    \
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"
#define FACES(kind, lists)                                                                                     \
    "<" kind " material='paint'><input semantic='VERTEX' source='#v' offset='0'/>" lists "</" kind ">"
#define NORMALS "<input semantic='NORMAL' source='#n' offset='1'/>"
#define QUAD FACES("polylist", NORMALS "<vcount>4</vcount><p>0 0 1 0 2 0 3 1</p>")
#define PLACED(transforms) "<node id='square'>" transforms "<instance_geometry url='#square'/></node>"

static bool try_read(MeshFile *mesh, const char *libraries, const char *faces, const char *nodes,
                     Error *error) {
    Bytes bytes = assets_text(command_format(FILE_TEXT, libraries, faces, nodes));
    bool read = mesh_read(mesh, &bytes, "a.DAE", error);
    bytes_free(&bytes);
    return read;
}

static MeshFile read_mesh(const char *libraries, const char *faces, const char *nodes) {
    MeshFile mesh;
    Error error = {0};
    cr_assert(try_read(&mesh, libraries, faces, nodes, &error), "%s", error_message(&error));
    return mesh;
}

// The sum of each face's normal times its area.
static Vec3 area_of(const MeshFile *mesh) {
    Vec3 sum = {0, 0, 0};
    for (uint32_t face = 0; face < mesh_face_count(mesh); face++) {
        const uint32_t *first = mesh->corners.items + mesh->face_starts.items[face];
        for (uint32_t i = 0, count = mesh->face_starts.items[face + 1] - mesh->face_starts.items[face];
             i < count; i++)
            sum = vec3_add_scaled(
                sum, vec3_cross(mesh->vertices.items[first[i]], mesh->vertices.items[first[(i + 1) % count]]),
                0.5F);
    }
    return sum;
}

static void expect_vector(Vec3 found, Vec3 wanted) {
    cr_expect_lt(vec3_distance(found, wanted), 1e-5, "%g %g %g", (double)found.x, (double)found.y,
                 (double)found.z);
}

Test(collada, every_kind_of_face_covers_the_square) {
    static const char *const faces[] = {FACES("polygons", "<ph><p>0 1 2 3</p><h>0 1 2</h></ph>"),
                                        QUAD,
                                        FACES("triangles", "<p>0 1 2</p>") FACES("triangles", "<p>0 2 3</p>")
                                            FACES("lines", "<p>0 1</p>"),
                                        FACES("polygons", "<p>0 1 2</p><p>0 2 3</p>"),
                                        FACES("trifans", "<p>0 1 2 3</p>"),
                                        FACES("tristrips", "<p>0 1 3 2</p>")};
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        MeshFile mesh = read_mesh("", faces[i], PLACED(""));
        cr_expect_eq(mesh.vertices.count, 4);
        expect_vector(area_of(&mesh), (Vec3){0, 0, 1});
        mesh_free(&mesh);
    }
}

Test(collada, nodes_and_the_unit_place_it_and_a_mirror_keeps_its_outside) {
    MeshFile mesh =
        read_mesh("<asset><unit meter='0.5'/><up_axis>Y_UP</up_axis></asset><library_nodes><node id='part'>"
                  "<scale>-2 4 1</scale><instance_geometry url='#square'/></node></library_nodes>",
                  QUAD,
                  "<node><matrix>1 0 0 10 0 1 0 0 0 0 1 0 0 0 0 1</matrix><node><translate>0 0 2</translate>"
                  "<rotate>1 0 0 90</rotate><instance_node url='#part'/></node></node>");
    expect_vector(mesh.vertices.items[mesh.corners.items[2]], (Vec3){4, 0, 3});
    expect_vector(area_of(&mesh), (Vec3){0, -2, 0});
    expect_vector(vec3_normalize_or(mesh.corner_normals.items[0], vec3_splat(0)), (Vec3){0, -1, 0});
    mesh_free(&mesh);
}

Test(collada, each_instance_binds_its_own_material) {
#define PAINTED(target)                                                                                        \
    "<node><instance_geometry url='#square'><bind_material><technique_common><instance_material "              \
    "symbol='paint' target='#" target "'/></technique_common></bind_material></instance_geometry></node>"
    MeshFile mesh =
        read_mesh("<library_images><image id='i'><init_from> file://maps/a%20b.png "
                  "</init_from></image></library_images><library_effects>"
                  "<effect id='e'><profile_COMMON><technique><lambert><diffuse><color>1 0.5 0 "
                  "1</color></diffuse></lambert></technique></profile_COMMON></effect>"
                  "<effect id='f'><profile_COMMON><newparam "
                  "sid='a'><surface><init_from>i</init_from></surface></newparam>"
                  "<newparam sid='b'><sampler2D><source>a</source></sampler2D></newparam>"
                  "<technique><phong><diffuse><texture "
                  "texture='b'/></diffuse></phong></technique></profile_COMMON></effect></library_effects>"
                  "<library_materials><material id='m' name='Orange'><instance_effect url='#e'/></material>"
                  "<material id='t'><instance_effect url='#f'/></material></library_materials>",
                  QUAD, PAINTED("m") PAINTED("t"));
    cr_assert(mesh.material_count == 2 && mesh.face_materials.count == 2 && mesh.face_materials.items[1] == 1);
    cr_expect_str_eq(mesh.materials[0].look.name, "Orange");
    expect_vector(mesh.materials[0].look.color, (Vec3){1, 0.5F, 0});
    cr_expect_str_eq(mesh.materials[1].images[TEXTURE_COLOR].path, "maps/a b.png");
    mesh_free(&mesh);
}

Test(collada, damage_is_told_with_its_line) {
    static const char *const cases[][3] = {
        {FACES("triangles", "<p>0 1 4</p>"), PLACED(""), "line 4: <triangles> names a position"},
        {FACES("polylist", "<vcount>4</vcount><p>0 1 2</p>"), PLACED(""), "fewer indices"},
        {FACES("triangles", "<p>0 1 x</p>"), PLACED(""), "<p> takes whole numbers"},
        {FACES("triangles", "<p>0 1 2 0 2</p>"), PLACED(""), "fewer indices"},
        {FACES("triangles", "<input semantic='COLOR' offset='-1'/><p>0 1 2</p>"), PLACED(""),
         "'offset' of <input> takes a whole number"},
        {QUAD, PLACED("<skew>45 0 1 0 1 0 0</skew>"), "<skew> cannot be read"},
        {QUAD, "<node id='n'><instance_node url='#n'/></node>", "holds itself"},
        {QUAD, "<node><instance_geometry url='#gone'/></node>", "names nothing"},
        {QUAD, "<node>", "line 4: this is not well-formed XML"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MeshFile mesh;
        Error error = {0};
        cr_expect_not(try_read(&mesh, "", cases[i][0], cases[i][1], &error));
        assert_has(error_message(&error), cases[i][2]);
        error_clear(&error);
        mesh_free(&mesh);
    }
}

Test(collada, it_stands_as_its_up_axis_says_except_in_a_robot) {
    command_write("a.dae", command_format(FILE_TEXT, "<asset><up_axis>Y_UP</up_axis></asset>", QUAD,
                                          PLACED("<translate>0 0 7</translate>")));
    command_write("r.urdf", "<robot><link name='a'><visual><geometry><mesh filename='a.dae' scale='2 2 "
                            "2'/></geometry></visual></link></robot>");
    command_write("s.yaml", "{steps: 1, up: z, kits: [{file: r.urdf, instances: [{name: r}]}]}");
    command_run(0, "topple run s.yaml && topple export s.traj -o s.usda");
    assert_has(command_read("s.usda"), "(2, 2, 14)");
    command_write("s.yaml", "{steps: 1, up: z, static: [{sphere: {radius: 1}, look: [{file: a.dae}]}]}");
    command_run(0, "topple run s.yaml && topple export s.traj -o s.usda");
    assert_has(command_read("s.usda"), "(1, -7, 1)");
}
