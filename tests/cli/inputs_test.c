// Each kind of file that a run reads is safe from outputs, and a check names an edit in it.
#include "tests/cli/scenes.h"
#include "tests/support/assets.h"

COMMAND_SUITE(cli_inputs);

#define CONTROL "--control \"sh 'in/my pilot.sh' in/chart.png 2> pilot.log\""
#define LISTING "find in scenarios -type f | sort | xargs -d '\\n' cksum"

static void write_sail(float height) {
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, height, 0};
    Bytes bytes = {0};
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++) assets_add_float(&bytes, corners[i], false);
    assets_save("in/sail.bin", bytes);
}

static void write_image(const char *path, uint16_t grey) {
    assets_save(path, assets_png((const uint16_t[]){grey, 255, 255, 255}, 2, 2, (PngForm){.depth = 8}));
}

static void write_project(void) {
    command_write(
        "scenarios/all.yaml",
        "steps: 3\nmeasure: [{name: e, of: kinetic}]\n"
        "kits: [{name: arm, file: ../in/arm/urdf/arm.xml, instances: [{name: a, position: [9, 0, 0]}]}]\n"
        "timeline: [{at: 0, target: a/hinge, drive: {file: ../in/turn.csv, max_force: 1}}]\n"
        "cloth: [{name: sail, mesh: {file: ../in/sail.gltf}},\n"
        "  {name: cape, mesh: {file: ../in/cape.obj}, position: [0, 0, 3], fabric: {shrink: 0.5, shrink_map: "
        "../in/map.png}}]\n");
    command_write(
        "in/arm/urdf/arm.xml",
        "<robot name='arm'><link name='base'/><link name='tip'><inertial><mass value='2'/>"
        "<inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial>"
        "<collision><geometry><mesh filename='package://arm/tip.obj'/></geometry></collision>"
        "<visual><geometry><mesh filename='package://arm/shell.obj'/></geometry></visual></link>"
        "<joint name='hinge' type='continuous'><parent link='base'/><child link='tip'/></joint></robot>");
    command_write("in/arm/tip.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    command_write("in/arm/shell.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
    command_write("in/turn.csv", "time,velocity\n0,0\n1,90\n");
    command_write(
        "in/cape.obj",
        "mtllib paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl red\nf 1/1 2/2 3/3\n");
    command_write("in/paint.mtl", "newmtl red\nmap_Kd paint.png\n");
    command_write(
        "in/sail.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"TEXCOORD_0\":1},\"material\":0}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0}}}],"
        "\"textures\":[{\"source\":0}],\"images\":[{\"uri\":\"sail.png\"}],"
        "\"accessors\":[{\"bufferView\":0,\"type\":\"VEC3\",\"componentType\":5126,\"count\":3},"
        "{\"bufferView\":0,\"type\":\"VEC2\",\"componentType\":5126,\"count\":3}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36,\"byteStride\":12}],"
        "\"buffers\":[{\"uri\":\"sail.bin\",\"byteLength\":36}]}");
    write_sail(1);
    command_write("in/my pilot.sh", "sed -u 's/.*/[]/'\n");
    static const char *const images[] = {"in/sail.png", "in/paint.png", "in/map.png", "in/chart.png"};
    for (uint16_t i = 0; i < 4; i++) write_image(images[i], i);
}

Test(cli_inputs, no_output_replaces_one) {
    write_project();
    command_run(0, "topple run scenarios --threads 1 " CONTROL
                   " && topple run scenarios --threads 1 --no-output --manifest m.csv " CONTROL);
    // They are then known by their places alone.
    command_run(0, "for f in in/*.png in/arm/*.obj in/paint.mtl; do echo >> $f; done");
    const char *before = command_run(0, LISTING).out;
    static const char *const batches[] = {"run scenarios/all.yaml -o", "run scenarios --manifest",
                                          "check scenarios --junit"};
    for (size_t i = 0; i < sizeof batches / sizeof *batches; i++)
        command_run(0,
                    "find in -type f | while read -r f; do topple %s \"$f\" " CONTROL
                    " 2>&1 | grep -q 'is left as it is' || { echo \"$f\" >&2; exit 1; }; done",
                    batches[i]);
    static const char *const pictures[] = {"render all.traj", "plot all.traj", "plot m.csv"};
    for (size_t i = 0; i < sizeof pictures / sizeof *pictures; i++)
        command_run(0,
                    "for f in in/*.png; do topple %s -o $f 2>&1 | grep -q 'is an input' || { echo $f >&2; exit "
                    "1; }; done",
                    pictures[i]);
    static const char *const meshes[] = {"in/arm/tip.obj", "in/arm/shell.obj", "in/paint.obj"};
    for (size_t i = 0; i < sizeof meshes / sizeof *meshes; i++)
        assert_has(command_run(2, "topple export all.traj --steps 1 -o %s", meshes[i]).err, "is an input");
    command_run(0, "ln -s in/arm/urdf/arm.xml link.html");
    assert_has(command_run(2, "topple diff all.traj all.traj -o link.html").err, "is an input");
    cr_assert_str_eq(command_run(0, LISTING).out, before);
}

Test(cli_inputs, a_failed_check_names_an_edit_in_any) {
    write_project();
    command_run(0, "echo old > pilot.log && topple bless scenarios --threads 1 " CONTROL);
    write_sail(2);
    write_image("in/map.png", 200);
    command_run(0, "cd in && sed -i \"s/value='2'/value='3'/\" arm/urdf/arm.xml && sed -i s/90/45/ turn.csv && "
                   "for f in arm/tip.obj sail.gltf 'my pilot.sh'; do echo >> \"$f\"; done");
    const char *out = command_run(1, "topple check scenarios --threads 1 " CONTROL).out;
    static const char *const names[] = {"sail.bin", "sail.gltf",   "map.png",
                                        "turn.csv", "arm/tip.obj", "my pilot.sh"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_has(out, command_format(" in/%s: its content has changed\n", names[i]));
    assert_has(out, " in/arm/urdf/arm.xml: dynamic.tip.mass was 2 and is 3\n");
    assert_lacks(out, "pilot.log: its");
}
