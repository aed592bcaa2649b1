// What published robots hold that a tidy one does not, and what a kit may change in them.
#include "tests/formats/scenario/robots.h"

COMMAND_SUITE(robot_quirks);

#define POINT(kg) "<inertial><mass value='" #kg "'/>" INERTIA(0, -5e-20, 0) "</inertial>"
#define RUB "<dynamics damping='1' friction='1'/>"
#define WHEEL(inside)                                                                                          \
    LINK("base", "") LINK("wheel", MASS("0 0 0", 1)) JOINT("j", "continuous", "base", "wheel", inside)

// Friction holds the wrist, so the arm is one pendulum. It is heavy enough to take the direct solver.
Test(robot_quirks, point_masses_welded_along_a_wrist_pass_on_their_load) {
    write_robot(LINK("base", "") LINK("arm", MASS("0.25 0 0", 500))
                    LINK("wrist", "<inertial><mass value='0.06'/>" INERTIA(4e-6, 14e-6, 14e-6) "</inertial>")
                        LINK("a", POINT(0.1)) LINK("b", POINT(0.1)) LINK("c", POINT(0.1))
                            JOINT("shoulder", "continuous", "base", "arm", AXIS("0 1 0"))
                                JOINT("roll", "continuous", "arm", "wrist", AT("0.5 0 0") RUB)
                                    JOINT("ja", "fixed", "wrist", "a", AT("0.046 0 0"))
                                        JOINT("jb", "fixed", "a", "b", AT("0.008 0 0"))
                                            JOINT("jc", "fixed", "b", "c", AT("0.008 0 0")));
    TRIAL(t, Z_UP KIT(""));
    double moment = 125 + 0.03 + 0.1 * (0.546 + 0.554 + 0.562),
           inertia = 0.01 + 31.25 + 0.015 + 0.1 * (0.546 * 0.546 + 0.554 * 0.554 + 0.562 * 0.562);
    while (trial_step(t, 1)) {
        JointState shoulder = trial_joint(t, "r/shoulder");
        expect_near(t, "energy", inertia * pow(shoulder.velocity, 2) / 2,
                    moment * GRAVITY * sin((double)shoulder.position), 1);
    }
}

Test(robot_quirks, a_small_free_link_keeps_its_inertia) {
    write_robot(LINK("die", "<inertial><mass value='0.01'/>" INERTIA(1e-7, 1e-7, 1e-7) "</inertial>"));
    TRIAL(t, Z_UP KIT("base: free") "timeline: [{at: 0, target: r/die, angular_impulse: [0, 0, 1e-7]}]");
    trial_run(t, 0.5);
    expect_vector(t, "its turn", trial_point(t, "r/die", (DVec3){1, 0, 0}),
                  (DVec3){cos(0.5), sin(0.5), -GRAVITY / 8}, 1e-3);
}

Test(robot_quirks, the_empty_links_of_a_gimbal_weigh_nothing) {
    write_robot(LINK("base", "") LINK("a", "") LINK("b", "") LINK("bob", MASS("0.2 0 0", 2))
                    JOINT("yaw", "continuous", "base", "a", AXIS("0 0 1"))
                        JOINT("roll", "continuous", "a", "b", "")
                            JOINT("pitch", "continuous", "b", "bob", AXIS("0 1 0")));
    TRIAL(t, Z_UP KIT("start: {pitch: 60}") BRAKES);
    trial_run(t, 0.1);
    expect_near(t, "the weight", trial_joint(t, "r/yaw").force, 2 * GRAVITY, 1e-3);
    expect_near(t, "the effort", trial_joint(t, "r/pitch").effort, -0.2 * GRAVITY, 2e-4);
}

Test(robot_quirks, a_links_inertia_grows_with_its_mass_unless_the_kit_gives_one) {
    write_robot(WHEEL(""));
    const char *scene =
        KIT("dynamic: [{name: wheel, mass: 4, %s}]") "timeline: [{at: 0, target: r/j, effort: 0.04}]";
    TRIAL(scaled, scene, "");
    TRIAL(given, scene, "inertia: [0.02, 0.02, 0.02]");
    trial_run(scaled, 1);
    trial_run(given, 1);
    expect_near(scaled, "velocity", trial_joint(scaled, "r/j").velocity, 1, 1e-4);
    expect_near(given, "velocity", trial_joint(given, "r/j").velocity, 2, 1e-4);
}

Test(robot_quirks, the_kit_makes_a_payload_of_a_frame_and_keeps_a_fixed_joint) {
    write_robot(TWO_LINKS LINK("floor", "") JOINT("bolts", "fixed", "floor", "base", ""));
    TRIAL(t, Z_UP KIT("dynamic: [{name: tip, mass: 0.25}], joints: [{name: bolts}]") BRAKES);
    trial_run(t, 0.2);
    expect_near(t, "the elbow's effort", trial_joint(t, "r/elbow").effort, -0.75 * GRAVITY, 0.005);
    expect_near(t, "the load on the bolts", trial_joint(t, "r/bolts").force, 3.25 * GRAVITY, 0.005);
    assert_has(said_of(2, NULL, KIT("dynamic: [{name: tip, color: red}]")), "'tip' is only a frame on 'fore'");
    assert_has(said_of(2, NULL, KIT("dynamic: [{name: base, mass: 1}]")), "belongs under 'static'");
}

Test(robot_quirks, the_limit_of_a_mimic_holds_at_the_start) {
    write_robot(LINK("base", "") LINK("a", MASS("0 0 0", 1)) LINK("b", MASS("0 0 0", 1))
                    JOINT("x", "prismatic", "base", "a", "<limit lower='0' upper='1'/>")
                        JOINT("y", "prismatic", "base", "b",
                              "<limit lower='0.2' upper='0.5'/><mimic joint='x' multiplier='2'/>"));
    TRIAL(t, KIT(""));
    expect_near(t, "the leader", trial_position(t, "r/a").x, 0.1, 1e-6);
    assert_has(said_of(2, NULL, KIT("start: {x: 0.4}")), "from 0.2 to 0.5 m, but 'r/y_mimic' puts it at 0.8");
}

Test(robot_quirks, a_glob_does_not_drive_a_mimic_that_stands_still) {
    write_robot(LINK("base", "") LINK("a", MASS("0 0 0", 1)) LINK("b", MASS("0 0 0", 1))
                    JOINT("x", "prismatic", "base", "a", "<limit lower='0' upper='1'/>")
                        JOINT("y", "prismatic", "base", "b",
                              "<limit lower='0' upper='1'/><mimic joint='x' multiplier='0' offset='0.3'/>"));
    TRIAL(t, WEIGHTLESS KIT("") "\ntimeline: [{at: 0, target: r/*, drive: {velocity: 0.5, max_force: 1000}}]");
    trial_run(t, 1);
    expect_near(t, "the leader", trial_position(t, "r/a").x, 0.5, 0.01);
    expect_near(t, "effort of the mimic", trial_joint(t, "r/y").effort, 0, 1e-6);
}

Test(robot_quirks, bullets_spherical_joints_and_ways_of_writing_are_read) {
    command_write("r.urdf", "<robot>" LINK("base", "") LINK("b", MASS("0 0 0", 1))
                                JOINT("j", "spherical", "base", "b",
                                      "<origin xyz='$(optenv PLACE 1, 2, 3)'/>") "</robot>\n");
    command_run(0, "printf '\\000' >> r.urdf");
    TRIAL(t, Z_UP KIT("") "timeline: [{at: 0, target: r/j, effort: 0.01, axis: swing_y}]");
    trial_run(t, 1);
    expect_vector(t, "its place", trial_position(t, "r/b"), (DVec3){1, 2, 3}, 1e-5);
    expect_near(t, "its swing", trial_joint(t, "r/j").axes[AXIS_SWING_Y].position, 0.5, 1e-3);
}

Test(robot_quirks, a_convex_decomposition_keeps_its_gap_and_an_open_surface_is_one_hull) {
    const char *pair = "o left\nv -20 -9 0\nv -9 0 0\nv -20 9 0\nv -15 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\n%s"
                       "o right\nv 20 -9 0\nv 9 0 0\nv 20 9 0\nv 15 0 1\nf 5 6 7\nf 5 8 6\nf 5 7 8\nf 6 8 7\n";
    write_robot(LINK("base", MESH("collision", "pair.obj")));
    for (int closed = 0; closed < 2; closed++) {
        command_write("pair.obj", command_format(pair, closed ? "f 2 3 4\n" : ""));
        TRIAL(t, Z_UP KIT("") "dynamic: [{name: ball, sphere: {radius: 0.1}, position: [0, 0, 0.2]}]");
        trial_run(t, 0.5);
        expect_near(t, "height", trial_position(t, "ball").z, closed ? 0.2 - GRAVITY / 8 : 0.2, 0.01);
    }
}

Test(robot_quirks, a_damaged_mesh_stops_the_run_only_if_it_collides) {
    command_write("a.stl", "version https://git-lfs.github.com/spec/v1\n");
    command_write("b.dae", "<COLLADA>");
    const char *said =
        said_of(0, LINK("base", BALL("0 0 0") MESH("visual", "a.stl") "\n" MESH("visual", "b.dae")), KIT(""));
    assert_has(said, "warning: 'base' goes without its visual mesh a.stl: it is only a Git LFS pointer");
    assert_has(said, "r.urdf:3:19: warning: 'base' goes without its visual mesh b.dae");
    command_run(0, "topple run s.yaml && topple render s.traj --size 32 -o s.png");
    assert_has(said_of(2, LINK("base", MESH("collision", "a.stl")), KIT("")), "cannot use a.stl");
}

Test(robot_quirks, a_package_that_is_missing_does_not_take_anothers_mesh) {
    command_write("meshes/base.obj", TETRAHEDRON);
    assert_has(said_of(2,
                       LINK("base", MESH("collision", "package://arm/meshes/base.obj")
                                        MESH("collision", "package://hand/meshes/base.obj")),
                       KIT("")),
               "could be a mesh of 'arm' or of 'hand'");
    command_write("far/meshes/base.obj", TETRAHEDRON);
    assert_has(said_of(0, NULL, KIT("packages: {hand: far, hnad: far}")), "no mesh in a package named 'hnad'");
}

Test(robot_quirks, a_free_base_is_let_go_of_the_world_or_refused) {
    assert_has(said_of(0,
                       LINK("world", "") LINK("base", BALL("0 0 0")) LINK("a", MASS("0 0 0", 1)) JOINT(
                           "hold", "fixed", "world", "base", "") JOINT("j", "continuous", "base", "a", ""),
                       KIT("base: free")),
               "weighed by the volume");
    assert_has(said_of(2,
                       LINK("world", "") LINK("a", MASS("0 0 0", 1)) JOINT("j", "continuous", "world", "a", ""),
                       KIT("base: free")),
               "hangs from joints that move");
}

Test(robot_quirks, a_drive_that_passes_the_files_velocity_or_starts_too_late_is_warned_of) {
#define DRIVE(keys) KIT("") "timeline: [{at: 0, target: r/j, drive: {" keys "}}]"
    cr_expect_str_empty(said_of(0, WHEEL("<limit velocity='1'/>"), DRIVE("velocity: -57.3")));
    assert_has(said_of(0, NULL, DRIVE("velocity: -60")), "for 60 degrees a second, but it is rated for 57.3");
    command_write("t.csv", "time,j\n0,0\n1,10\n1.5,-30\n");
    assert_has(said_of(0, NULL, DRIVE("file: t.csv")), "for 80 degrees a second");
    command_write("t.csv", "time,j\n1200,0\n1201,10\n");
    assert_has(said_of(0, NULL, DRIVE("file: t.csv")), "the table starts at 1200 s");
}

Test(robot_quirks, each_instance_follows_its_own_column) {
    write_robot(WHEEL(""));
    command_write("t.csv", "time,left_j,right_j\n0,0,0\n1,10,-20\n");
    TRIAL(t, "kits: [{file: r.urdf, instances: [{name: left}, {name: right}]}]\n"
             "timeline: [{at: 0, target: '*/j', drive: {file: t.csv}}]");
    trial_run(t, 1);
    expect_near(t, "the left", trial_joint(t, "left/j").position, 10 * DEGREE, 1e-4);
    expect_near(t, "the right", trial_joint(t, "right/j").position, -20 * DEGREE, 1e-4);
}
