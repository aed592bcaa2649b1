#include <math.h>

#include "formats/asset/image.h"
#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_plot);

// The ball is at x = 2t.
#define GLIDE                                                                                                  \
    "duration: 1\ngravity: [0, 0, 0]\nrecord: {joints: true}\n"                                                \
    "dynamic: [{name: ball, sphere: {radius: 0.5}, velocity: [2, 0, 0]},\n"                                    \
    "          {name: '<b>&', sphere: {radius: 0.5}, position: [0, 0, 9], angular_velocity: [0, 0, 30]}]\n"    \
    "joints: [{name: axle, bodies: [world, '<b>&'], revolute: {axis: [0, 0, 1]}}]\n"                           \
    "measure: [{name: reach, target: ball, of: px}, {name: steps, target: axle, of: position}]\n"

static const char *plot(const char *arguments) {
    command_run(0, "topple plot %s -o p.svg", arguments);
    return command_read("p.svg");
}

// Where the tick of that text stands: along x, or along y with `vertical`.
static double tick_place(const char *svg, const char *text, bool vertical) {
    const char *label =
        strstr(svg, command_format("text-anchor=\"%s\">%s<", vertical ? "end" : "middle", text));
    cr_assert(label, "no tick %s", text);
    while (*label != '(') label--;
    char *end;
    double x = strtod(label + 1, &end);
    return vertical ? strtod(end, NULL) - 4.5 : x;
}

Test(cli_plot, a_curve_goes_through_the_ticks_of_its_values) {
    command_write("g.yaml", GLIDE);
    command_run(0, "topple run g.yaml");
    const char *svg = plot("g.traj -y px --only ball");
    assert_has(svg, ">px (m)<");
    assert_has(svg, ">time (s)<");
    assert_has(svg, ">g.traj: ball<");
    static const char *const points[][2] = {{"0", "0"}, {"0.8", "1.6"}, {"1.0", "2.0"}};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        assert_has(strstr(svg, "#1f66b8"), command_format("%.1f,%.1f", tick_place(svg, points[i][0], false),
                                                          tick_place(svg, points[i][1], true)));
}

Test(cli_plot, dumps_get_their_table_units_and_legend) {
    command_write("g.yaml", GLIDE);
    command_run(0, "topple run g.yaml && cp g.traj h.traj");
    assert_has(plot("g.traj"), ">&lt;b&gt;&amp;<");
    assert_has(plot("g.traj -y position"), ">position (deg)<");
    assert_has(plot("g.traj -y kinetic,potential"), ">kinetic, potential (J)<");
    assert_has(plot("g.traj h.traj -x px -y vx --title Both"), ">h.traj: ball<");
    assert_lacks(plot("g.traj -y px --steps 0:6"), ">1.0<");
    command_run(0, "topple plot g.traj -o p.png --size 400x300");
    Bytes bytes;
    Image image;
    Error error = {0};
    cr_assert(bytes_read_file(&bytes, "p.png", ASSET_LIMIT_BYTES, false, &error) &&
              image_read_png(&image, bytes, &error));
    cr_assert(image.width == 400 && image.height == 300);
    size_t inked = 0;
    for (size_t y = 0; y < image.height; y++)
        for (size_t x = 0; x < 24; x++) inked += image.greys[y * image.width + x] < IMAGE_WHITE / 2;
    cr_assert_gt(inked, 50, "the axes have no titles");
    image_free(&image);
    bytes_free(&bytes);
}

Test(cli_plot, a_sweep_is_drawn_the_same_from_shards_and_from_a_spreadsheet) {
    command_write("g.yaml", GLIDE);
    const char *run =
        "topple run g.yaml -o out --sweep solver.type=tgs,pgs --sweep dynamic.ball.velocity.0=-0.5..1:4";
    command_run(0, "%s && %s --shard 1/2 && %s --shard 2/2", run, run, run);
    const char *svg = plot("out/manifest.csv");
    assert_has(svg, ">dynamic.ball.velocity.0 (m/s)<");
    assert_has(svg, ">reach (m)<");
    assert_has(svg, ">steps (deg)<");
    assert_has(svg, ">solver.type=pgs<");
    cr_assert_eq(command_count(svg, "<circle"), 16);
    cr_assert_str_eq(plot("out/manifest-1-of-2.csv out/manifest-2-of-2.csv"), svg);
    command_run(0, "(printf '\\357\\273\\277'; sed 's/,/;/g; 2,$s/\\([0-9]\\)\\.\\([0-9]\\)/\\1,\\2/g; "
                   "s/$/\\r/' out/manifest.csv) > saved.csv");
    cr_assert_str_eq(plot("saved.csv"), svg);
    assert_has(plot("out/manifest.csv -x solver.type -y reach"), ">pgs<");
}

Test(cli_plot, a_swept_key_has_the_unit_of_its_joint) {
    command_write("s.yaml",
                  "steps: 1\nmeasure: [{name: e, of: kinetic}]\n"
                  "kits: [{name: arm, instances: [{name: a}], dynamic: [{name: b, sphere: {radius: 1}, repeat: "
                  "{count: [2, 1, 1], spacing: 3}}],\n"
                  "  joints: [{name: x, bodies: [world, b_0], revolute: {}}, {name: twist, bodies: [world, "
                  "b_1], prismatic: {}}]}]\n"
                  "dynamic: [{name: c.1, sphere: {radius: 1}, position: [0, 9, 0]}]\n"
                  "joints: [{name: d, bodies: [world, c.1], d6: {x: {free: true}, twist: {drive: {}}}},\n"
                  "         {name: g, gear: {joints: [a/x, a/twist], ratio: 1}}]\n"
                  "cloth: [{grid: {size: [1, 1], cells: [1, 1]}, position: [0, 20, 0]}]\n"
                  "timeline: [{at: 0, target: a/x, drive: {}}, {at: 0, target: a/twist, drive: {}}, {at: 0, "
                  "target: d, drive: {}},\n"
                  "           {at: 0, target: 'a/*', drive: {}}, {at: 0, target: d, axis: x, effort: 1}]\n");
    static const char *const cases[][2] = {{"kits.arm.joints.x.revolute.damping", " (N m s/rad)"},
                                           {"joints.d.d6.twist.limit.upper", " (deg)"},
                                           {"joints.g.gear.offset", " (m)"},
                                           {"kits.arm.start.x", " (deg)"},
                                           {"kits.arm.start.twist", " (m)"},
                                           {"timeline.0.drive.velocity", " (deg/s)"},
                                           {"timeline.1.drive.max_force", " (N)"},
                                           {"timeline.2.drive.velocity", " (deg/s)"},
                                           {"timeline.3.drive.velocity", ""},
                                           {"timeline.4.effort", " (N)"},
                                           {"cloth.0.density", " (kg/m^2)"},
                                           {"cloth.0.max_distance", " (m)"},
                                           {"dynamic.c.1.gravity_scale", ""},
                                           {"dynamic.c.1.velocity.1", " (m/s)"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        command_run(0,
                    "topple run s.yaml --threads 1 --no-output --manifest m.csv --set seed=1 --sweep rate=100 "
                    "--sweep %s=0.1,0.2",
                    cases[i][0]);
        assert_has(plot("m.csv"), command_format(">%s%s<", cases[i][0], cases[i][1]));
    }
}

Test(cli_plot, a_steady_load_does_not_start_at_zero) {
    command_write("g.yaml", GLIDE);
    command_run(0, "topple run g.yaml --set 'gravity=[0, -10, 0]' --set 'dynamic.<b>&.mass=5'");
    assert_lacks(plot("g.traj -y force"), "text-anchor=\"end\">0<");
}

Test(cli_plot, no_colour_stands_for_two_names) {
    command_write(
        "g.yaml",
        "steps: 2\ndynamic: [{name: b, sphere: {radius: 0.1}, repeat: {count: [23, 1, 1], spacing: 1}}]\n");
    command_run(0, "topple run g.yaml");
    assert_has(plot("g.traj -y px"), ">and 3 more<");
    cr_assert_str_eq(command_run(0, "grep -c '#1f66b8' p.svg").out, "2\n");
}

Test(cli_plot, what_cannot_be_drawn_is_refused) {
    command_write("g.yaml", GLIDE);
    command_write("d.yaml", DROP);
    command_run(0, "topple run g.yaml d.yaml --manifest both.csv && topple run d.yaml --manifest bare.csv");
    command_run(0, "head -c 900 g.traj > cut.traj && echo a,b > other.csv && cp both.csv both.svg");
    static const char *const cases[][2] = {
        {"g.traj", "needs -o"},
        {"g.traj -o p.pdf", "must end in .svg or .png"},
        {"g.yaml -o p.svg", "run it first"},
        {"g.traj both.csv -o p.svg", "not of both"},
        {"g.traj -y height -o p.svg", "no numbers named 'height', but step, time, px"},
        {"d.traj -y force -o p.svg", "--set record.joints=true"},
        {"g.traj --table queries -o p.svg", "nothing to draw"},
        {"g.traj --size 50x50 -o p.png", "does not fit"},
        {"cut.traj -o p.svg", "cut.traj"},
        {"other.csv -o p.svg", "neither a dump nor a manifest"},
        {"bare.csv -o p.svg", "no measures"},
        {"both.csv -y result -o p.svg", "does not hold numbers"},
        {"both.csv -x mass -o p.svg", "no column 'mass'"},
        {"both.csv --only ball -o p.svg", "apply to dumps"},
        {"both.svg -o both.svg", "the manifest itself"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_has(command_run(2, "topple plot %s", cases[i][0]).err, cases[i][1]);
    cr_assert(!command_exists("p.svg") && !command_exists("p.png"));
}

Test(cli_plot, an_input_of_the_runs_is_not_replaced) {
    command_write("t.yaml", "steps: 1\nstatic: [{heightfield: {file: dunes.png, size: [9, 9]}}]\n"
                            "measure: [{name: e, of: kinetic}]\n");
    command_run(0, "cp \"$ROOT/scenarios/assets/dunes.png\" . && topple run t.yaml --manifest with.csv && "
                   "topple run t.yaml --no-output --manifest without.csv");
    command_run(0, "cp dunes.png b.png && topple run t.yaml --no-output --manifest swept.csv "
                   "--sweep static.0.heightfield.file=dunes.png,b.png");
    static const char *const cases[] = {"t.traj --table totals -o dunes.png", "with.csv -o dunes.png",
                                        "without.csv -o dunes.png", "swept.csv -o b.png"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_has(command_run(2, "topple plot %s", cases[i]).err, "input");
    command_run(0, "echo >> b.png && topple run t.yaml --no-output --manifest set.csv --set "
                   "static.0.heightfield.file=b.png");
    assert_has(command_run(2, "mkdir away && cd away && topple plot ../set.csv -o ../b.png").err, "an input");
    assert_has(command_run(2, "cp dunes.png b.png && topple plot set.csv -o b.png").err, "an input");
    command_run(0, "cmp b.png dunes.png && topple plot swept.csv -o p.png && topple plot swept.csv -o p.png");
    command_run(0, "cmp dunes.png \"$ROOT/scenarios/assets/dunes.png\"");
}
