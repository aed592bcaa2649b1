// URDF files as kits, written in the ways that real ones are.
#include "tests/formats/scenario/robots.h"

COMMAND_SUITE(robot);

Test(robot, an_arm_starts_where_it_is_told_and_needs_the_efforts_of_statics) {
    write_robot(TWO_LINKS);
    for (int z_up = 0; z_up < 2; z_up++) {
        TRIAL(t, "%s" KIT("start: {shoulder: -420, elbow: 60}") BRAKES, z_up ? Z_UP : "");
        trial_run(t, 0.2);
        expect_vector(t, "the tip", trial_position(t, "r/tip"),
                      (DVec3){1.5, z_up ? 0 : sqrt(0.75), z_up ? sqrt(0.75) : 0}, 1e-4);
        expect_near(t, "the shoulder's angle", trial_joint(t, "r/shoulder").position, -420 * DEGREE, 1e-4);
        expect_near(t, "its effort", trial_joint(t, "r/shoulder").effort, -1.5 * GRAVITY, 0.005);
        expect_near(t, "the elbow's", trial_joint(t, "r/elbow").effort, -0.5 * GRAVITY, 0.005);
    }
}

Test(robot, the_kit_adds_to_its_links_and_joints_and_a_frame_passes_on_loads) {
    write_robot(TWO_LINKS);
    TRIAL(
        t,
        Z_UP KIT(
            "start: {elbow: 60}, dynamic: [{name: upper, mass: 4}, {name: load, sphere: {radius: 0.1}, mass: "
            "0.5, position: [2, 0, 0]}],"
            "joints: [{bodies: [tip, load], fixed: {}}, {name: shoulder, revolute: {drive: {}}}, {name: elbow, "
            "revolute: {drive: {}}}]") "timeline: [{at: 0, until: 9, target: r/tip, force: [0, 0, 10]}]");
    trial_run(t, 0.2);
    expect_vector(t, "the load", trial_position(t, "r/load"), trial_position(t, "r/tip"), 1e-5);
    expect_near(t, "the shoulder's effort", trial_joint(t, "r/shoulder").effort,
                15 - (2 + 1.25 + 0.75) * GRAVITY, 0.01);
}

Test(robot, the_files_effort_bounds_drives_and_efforts) {
    write_robot(TWO_LINKS);
    TRIAL(t, WEIGHTLESS KIT("") "timeline: [{at: 0, target: r/elbow, effort: -99}, {at: 0.05, target: r/elbow, "
                                "effort: 0, drive: {velocity: 9999}}]");
    trial_run(t, 0.05);
    expect_near(t, "the effort", trial_joint(t, "r/elbow").effort, -8, 1e-4);
    trial_run(t, 0.1);
    expect_near(t, "the drive's", trial_joint(t, "r/elbow").effort, 8, 1e-4);
}

// The inertia is turned so that its z is the hinge's.
Test(robot, an_inertia_turns_with_its_origin) {
    write_robot(LINK("world", "")
                    LINK("wheel", "<inertial><origin rpy='1.57079633 0 1.57079633'/><mass value='1'/>" INERTIA(
                                      2, 3, 4) "</inertial>")
                        JOINT("wheel", "continuous", "world", "wheel", "<dynamics damping='2' friction='1'/>"));
    TRIAL(t, KIT("") "timeline: [{at: 0, target: r/wheel, effort: 3}]");
    trial_run(t, 1);
    expect_near(t, "velocity", trial_joint(t, "r/wheel").velocity, 1 - exp(-0.5), 1e-4);
}

Test(robot, a_point_mass_on_a_gimbal_of_empty_links_is_a_conical_pendulum) {
    write_robot(LINK("base", "") LINK("cross", "")
                    LINK("bob", "<inertial>" AT("0 0 -1") "<mass value='3'/>" INERTIA(0, 0, 0) "</inertial>")
                        JOINT("a", "continuous", "base", "cross", "")
                            JOINT("b", "continuous", "cross", "bob", AXIS("0 1 0")));
    double speed = 0.5 * sqrt(GRAVITY / sqrt(0.75));
    TRIAL(t, Z_UP KIT("start: {b: -30}") "timeline: [{at: 0, target: r/bob, impulse: [0, %.9g, 0]}]",
          3 * speed);
    while (trial_step(t, 1))
        expect_near(t, "height", trial_point(t, "r/bob", (DVec3){0.5, 0, -sqrt(0.75)}).z, -sqrt(0.75), 0.002);
}

Test(robot, a_mimic_starts_and_moves_with_its_leader) {
    write_robot(LINK("base", "") LINK("a", MASS("0 0 0", 1)) LINK("b", MASS("0 0 0", 1))
                    JOINT("turn", "revolute", "base", "a", "<limit lower='0.5' upper='2'/>")
                        JOINT("slide", "prismatic", "base", "b",
                              "<mimic joint='turn' multiplier='-0.1' offset='0.02'/>"));
    TRIAL(t, KIT("") "timeline: [{at: 0, target: r/*, drive: {velocity: 45}}]");
    expect_near(t, "the start", trial_position(t, "r/b").x, -0.03, 1e-6);
    trial_run(t, 1);
    expect_near(t, "the leader", trial_joint(t, "r/turn").position, 0.5 + MATH_PI / 4, 1e-3);
    expect_near(t, "the mimic", trial_joint(t, "r/slide").position, -0.03 - MATH_PI / 40, 1e-4);
}

Test(robot, the_offsets_of_a_train_of_mimics_leave_its_leader_at_zero) {
    write_robot(LINK("base", "") LINK("a", MASS("0 0 0", 1)) LINK("b", MASS("0 0 0", 1))
                    LINK("c", MASS("0 0 0", 1))
                        JOINT("x", "prismatic", "base", "a", "<mimic joint='y' multiplier='3' offset='1'/>")
                            JOINT("y", "prismatic", "base", "b", "<mimic joint='z' offset='2'/>")
                                JOINT("z", "prismatic", "base", "c", ""));
    TRIAL(t, KIT(""));
    trial_run(t, 0.1);
    expect_near(t, "the leader", trial_position(t, "r/c").x, 0, 1e-5);
    expect_near(t, "the last", trial_position(t, "r/a").x, 7, 1e-5);
}

Test(robot, planar_and_floating_joints_and_a_free_base_let_go) {
    write_robot(LINK("world", "") LINK("base", "") LINK("mass", MASS("0 0 0", 1) BALL("0 0 0"))
                    LINK("puck", MASS("0 0 0", 1)) LINK("drone", MASS("0 0 0", 1))
                        JOINT("hold", "fixed", "world", "base", AT("5 0 0"))
                            JOINT("weld", "fixed", "base", "mass", "")
                                JOINT("table", "planar", "world", "puck", AXIS("0 0 1"))
                                    JOINT("air", "floating", "world", "drone", ""));
    TRIAL(t, Z_UP "gravity: [2, 4, -6]\n" KIT("base: free"));
    trial_run(t, 1);
    expect_vector(t, "the puck", trial_position(t, "r/puck"), (DVec3){1, 2, 0}, 1e-3);
    expect_near(t, "its y", trial_joint(t, "r/table").axes[AXIS_Y].position, 2, 1e-3);
    expect_vector(t, "the drone", trial_position(t, "r/drone"), (DVec3){1, 2, -3}, 1e-3);
    expect_near(t, "its z", trial_joint(t, "r/air").axes[AXIS_Z].position, -3, 1e-3);
    expect_vector(t, "the base", trial_position(t, "r/base"), (DVec3){6, 2, -3}, 1e-3);
    expect_vector(t, "its velocity", trial_velocity(t, "r/base"), (DVec3){2, 4, -6}, 1e-3);
}

// The ball slides down on to the base, by way of a carriage that is empty or has a shape far off.
Test(robot, links_collide_unless_they_overlap_at_the_start_or_are_joined_through_empty_ones) {
    static const struct {
        const char *carriage;
        double start, end;
    } cases[] = {{BALL("9 0 0"), 0.5, 0.2}, {BALL("9 0 0"), 0.1, -1}, {"", 0.5, -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_robot(command_format(LINK("base", BALL("0 0 0")) LINK("carriage", MASS("0 0 0", 1) "%s")
                                       LINK("ball", MASS("0 0 0", 1) BALL("0 0 0"))
                                           JOINT("x", "continuous", "base", "carriage", AXIS("0 0 1"))
                                               JOINT("z", "prismatic", "carriage", "ball",
                                                     AXIS("0 0 1") "<limit lower='-1' upper='1'/>"),
                                   cases[i].carriage));
        TRIAL(t, Z_UP KIT("start: {z: %g}"), cases[i].start);
        trial_run(t, 1);
        expect_near(t, "height", trial_position(t, "r/ball").z, cases[i].end, 0.005);
    }
}

Test(robot, any_kit_takes_a_start_which_what_is_outside_sees) {
    TRIAL(t, WEIGHTLESS
          "kits: [{instances: [{name: k}], start: {j: 90}, dynamic: [{name: b, sphere: {radius: 0.1}, "
          "position: [1, 0, 0]}],\n"
          "        joints: [{name: j, bodies: [b, world], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}]}]\n"
          "joints: [{name: rod, bodies: [world, k/b], anchor: [0, -3, 0], distance: {}}]");
    trial_run(t, 0.1);
    expect_vector(t, "the body", trial_position(t, "k/b"), (DVec3){0, -1, 0}, 1e-5);
    expect_near(t, "the rod", trial_joint(t, "rod").position, 2, 1e-5);
}

Test(robot, meshes_are_found_in_packages_and_a_missing_visual_is_a_warning) {
    command_write("ws/arm-main/meshes/own.obj", TETRAHEDRON);
    command_write("ws/tools/meshes/a b.OBJ", TETRAHEDRON);
    command_write("far/part.obj", TETRAHEDRON);
    command_write(
        "ws/arm-main/urdf/r.urdf",
        "<robot>" LINK(
            "base",
            MESH("collision", "package://arm/meshes/own.obj")
                MESH("collision", "package://tools/meshes/a b.OBJ")
                    MESH("collision", "../meshes/own.obj") "\n" MESH(
                        "collision",
                        "package://third/part.obj") "\n" MESH("visual", "package://arm/gone.dae")) "</robot>");
    const char *yaml = "kits: [{name: r, file: ws/arm-main/urdf/r.urdf, instances: [{}]}]";
    assert_has(said_of(2, NULL, yaml),
               "r.urdf:2:22: error: no folder beside the robot or above it is named 'third'");
    assert_has(command_run(0, "topple validate s.yaml --set kits.r.packages.third=far").err,
               "r.urdf:3:19: warning: the visual mesh package://arm/gone.dae is missing");
    command_run(2, "topple run s.yaml --set kits.r.packages.third=far -o ws/arm-main/urdf/r.urdf");
}

Test(robot, the_way_in_which_a_file_is_saved_changes_nothing_nor_does_printing_it) {
    said_of(0, TWO_LINKS, KIT("start: {elbow: 10}"));
    const char *run = "topple run %s --no-output --json --threads 1",
               *hash = command_member(command_run(0, run, "s.yaml").out, "hash");
    command_run(0, "topple validate --print s.yaml > printed.yaml");
    cr_expect_str_eq(command_member(command_run(0, run, "printed.yaml").out, "hash"), hash);
    command_write("r.urdf",
                  "\xef\xbb\xbf\r\n<!-- J\xfcrgen ---- -->\r\n<?xml version='1.0' encoding='utf-16'?>\r\n"
                  "<robot xmlns:xacro='x'><gazebo><p file='$(find x)'/></gazebo><transmission><joint "
                  "name='elbow'/></transmission>" TWO_LINKS "</robot>");
    cr_expect_str_eq(command_member(command_run(0, run, "s.yaml").out, "hash"), hash);
    cr_expect_str_neq(command_member(command_run(0, run, "s.yaml --set kits.r.start.elbow=11").out, "hash"),
                      hash);
}

Test(robot, mistakes_are_told_with_their_lines) {
#define AB LINK("a", "") LINK("b", MASS("0 0 0", 1))
    static const char *const cases[][2] = {
        {AB "<xacro:include filename='x'/>",
         "r.urdf:4:1: error: this is xacro, which must be expanded first: xacro r.urdf > "},
        {AB JOINT("j", "fixed", "a", "b", AT("${x} 0 0")), "this is xacro"},
        {"<link name='a'>\n",
         "r.urdf:3:3: error: this is not well-formed XML: the <link> of line 2 is not closed"},
        {"", "the robot has no links"},
        {AB LINK("a", ""), "r.urdf:4:1: error: there is a link named 'a' already, on line 2"},
        {AB, "r.urdf:3:1: error: neither 'a' nor 'b' is a joint's child"},
        {AB JOINT("j", "ball", "a", "b", ""), "r.urdf:4:1: error: a joint's type is"},
        {AB JOINT("j", "fixed", "a", "bb", ""), "there is no link named 'bb'"},
        {AB JOINT("j", "fixed", "a", "b", "") JOINT("k", "fixed", "a", "b", ""),
         "r.urdf:5:48: error: 'b' is the child of 'j' already"},
        {AB JOINT("j", "fixed", "a", "b", "") JOINT("k", "fixed", "b", "a", ""), "is in a loop"},
        {AB JOINT("j", "fixed", "a", "b", AT("0 nan 0")), "'xyz' of <origin> takes 3 numbers"},
        {AB JOINT("j", "continuous", "a", "b", AXIS("0 0 0")), "the axis of 'j' is zero"},
        {AB JOINT("j", "revolute", "a", "b", "<limit lower='1' upper='-1'/>"), "upside down"},
        {AB JOINT("j", "continuous", "a", "b", "<mimic joint='j'/>"), "cannot mimic itself"},
        {LINK("a", MASS("0 0 0", -1)), "'value' of <mass> must not be negative"},
        {LINK("a", MESH("collision", "gone.stl")), "r.urdf:2:37: error: 'a' cannot use gone.stl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_has(said_of(2, cases[i][0], KIT("")), cases[i][1]);
    assert_has(said_of(2, TWO_LINKS, KIT("start: {elbo: 1}")), "did you mean 'elbow'?");
    assert_has(said_of(2, NULL, KIT("start: {elbow: 120}")),
               "outside its limit, which is from -114.592 to 114.592 degrees");
    assert_has(said_of(2, NULL, KIT("start: {elbow: 9}, joints: [{bodies: [world, tip], spherical: {}}]")),
               "closes a loop");
    assert_has(said_of(2, NULL, "kits: [{base: free, instances: [{}]}]"), "need a URDF 'file'");
    assert_has(
        said_of(0, LINK("a", "<inertial><mass value='1'/>" INERTIA(1, 1, 3) "</inertial>"), KIT("base: free")),
        "raised by 0.5 kg m^2");
}

Test(robot, a_drive_table_that_cannot_be_used_is_refused_with_the_cause) {
    static const char *const cases[][2] = {
        {"0,0\n1,1\n", "it needs a header"},
        {"time,knee\n0,0\n", "names no column 'elbow', 'position'"},
        {"time,elbow (mm)\n0,0\n", "is in 'mm', but takes deg or rad"},
        {"time,effort (N)\n0,0\n", "as its joint turns"},
        {"time,angle,position\n0,0,0\n", "the same as one before it"},
        {"time,elbow\n1,0\n1,1\n", "line 3: times must start at 0 or later, and rise"}};
    const char *yaml = KIT("") "timeline: [{at: 0, target: r/elbow, drive: {file: t.csv}}]";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        command_write("t.csv", cases[i][0]);
        assert_has(said_of(2, TWO_LINKS, yaml), cases[i][1]);
    }
    command_write("t.csv", "time,elbow,r/elbow\n0,0,30\n");
    assert_has(said_of(0, NULL, yaml), "the table starts at 30, but 'r/elbow' at 0");
}
