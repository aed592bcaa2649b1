// Characters: their skins against the formulas of glTF, and the cloth and the bodies that follow them.
#include <math.h>

#include "sim/math/functions.h"
#include "tests/support/command.h"
#include "tests/support/model_file.h"

COMMAND_SUITE(cli_character);

// A square deck of 2 m, at the height 1 of its bone `deck`; and a smaller `cover` above it, which is skinned to
// `other`. In 1 s, `lift` raises the deck by 0.5 m, `turn` turns it a quarter about Y, and the rest do as they
// say.
static void save_deck(void) {
    ModelFile file = {0};
    FLOATS(&file, "VEC3", -1, 1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1);
    WHOLES(&file, "SCALAR", 0, 1, 2, 0, 2, 3);
    WHOLES(&file, "VEC4", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    model_file_accessor(&file, "VEC4", COMPONENT_UNSIGNED_BYTE,
                        NUMBERS(255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0), ",'normalized':true");
    FLOATS(&file, "MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0,
           0, 0, 0, 1);
    FLOATS(&file, "SCALAR", 0, 1);                                                     // 5
    FLOATS(&file, "VEC3", 0, 1, 0, 0, 1.5, 0);                                         // 6
    FLOATS(&file, "VEC4", 0, 0, 0, 1, 0, -M_SQRT1_2, 0, -M_SQRT1_2);                   // 7
    FLOATS(&file, "VEC3", 0, 9, 0, 0, 2, 0, 0, 4, 0, 0, -2, 0, 0, 3, 0, 0, 9, 0);      // 8
    FLOATS(&file, "VEC3", 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0);                         // 9
    FLOATS(&file, "VEC3", 0.2, 1.1, 0.2, 0.2, 1.1, 0.4, 0.4, 1.1, 0.4, 0.4, 1.1, 0.2); // 10
    WHOLES(&file, "VEC4", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1);             // 11
    FLOATS(&file, "VEC4", 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0, 3);             // 12
#define CLIP(name, curve, output, node, path)                                                                  \
    "{'name':'" name "','samplers':[{'input':5,'output':" output ",'interpolation':'" curve "'}],"             \
    "'channels':[{'sampler':0,'target':{'node':" node ",'path':'" path "'}}]}"
    model_file_save(&file, "deck.glb",
                    "'nodes':[{'name':'deck','translation':[0,1,0]},{'name':'other'},{'name':'skin','mesh':0,'"
                    "skin':0,'translation':[7,7,7]},"
                    "{'name':'cover','mesh':1,'skin':0}],'skins':[{'joints':[0,1],'inverseBindMatrices':4}],"
                    "'meshes':[{'primitives':[{'indices':1,'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':"
                    "3},'targets':[{'POSITION':9}]}]},"
                    "{'primitives':[{'indices':1,'attributes':{'POSITION':10,'JOINTS_0':2,'WEIGHTS_0':3,'"
                    "JOINTS_1':11,'WEIGHTS_1':12}}]}],"
                    "'animations':[" CLIP("lift", "LINEAR", "6", "0", "translation") "," CLIP(
                        "turn", "LINEAR", "7", "0",
                        "rotation") "," CLIP("jump", "STEP", "6", "0",
                                             "translation") "," CLIP("curve", "CUBICSPLINE", "8", "0",
                                                                     "translation") "," CLIP("swell", "LINEAR",
                                                                                             "5", "2",
                                                                                             "weights") "]");
}

static void run(const char *character, const char *more) {
    command_write("a.yaml",
                  command_format("rate: 20\nduration: 2\ncharacters: [{name: c, file: deck.glb, %s}]\n%s",
                                 character, more));
    assert_lacks(command_run(0, "topple run a.yaml --threads 1").err, "warning");
}

// Of a vertex, or of the one body.
static void expect_at(const char *table, int row, double time, DVec3 wanted, double tolerance) {
    const char *line = command_run(0, "topple dump a.traj --format jsonl --table %s --steps %.0f | sed -n %dp",
                                   table, 20 * time, row + 1)
                           .out;
    DVec3 seen = {strtod(command_member(line, "px"), NULL), strtod(command_member(line, "py"), NULL),
                  strtod(command_member(line, "pz"), NULL)};
    cr_expect_leq(dvec3_length(dvec3_sub(seen, wanted)), tolerance, "%s: not at %g %g %g, in %s", line,
                  wanted.x, wanted.y, wanted.z, command_read("a.yaml"));
}

Test(cli_character, a_skin_can_be_measured_and_plotted) {
    save_deck();
    run("lead_in: 0",
        "measure:\n"
        "  - {name: lifted, target: c, of: py, across: max, until: 0.5, between: [1.249, 1.251]}\n"
        "  - {name: up, target: '*', of: count, box: {min: [-9, 1.4, -9], max: [9, 9, 9]}, between: [4, 4]}\n");
    command_run(0, "topple plot a.traj -y py --only c -o p.svg");
    assert_has(command_read("p.svg"), "c (mean)");
}

Test(cli_character, a_skin_moves_by_its_clip) {
    static const struct {
        const char *keys;
        double time;
        DVec3 corner; // that rests at (1, 1, 1)
    } cases[] = {
        {"lead_in: 0", 0.5, {1, 1.25, 1}},
        {"lead_in: 0", 1.5, {1, 1.5, 1}},
        {"loop: true, speed: 2", 1.1, {1, 1.1, 1}},
        {"lead_in: 0, clip: turn", 0.5, {M_SQRT2, 1, 0}},
        {"lead_in: 0, clip: jump", 0.95, {1, 1, 1}},
        {"lead_in: 0, clip: jump", 1, {1, 1.5, 1}},
        {"lead_in: 0, clip: curve", 0.5, {1, 2.5 + (4 + 2) / 8.0, 1}},
        {"lead_in: 1, clip: curve", 0, {1, 1, 1}},
        {"lead_in: 1, clip: curve", 0.25, {1, 1 + 0.15625, 1}},
        {"lead_in: 0, clip: swell", 0.25, {1, 1.5, 1}},
        {"scale: [1, 2, 3], rotation: [0, 90, 0], position: [10, 0, 0]", 2, {13, 3, -1}},
    };
    save_deck();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run(cases[i].keys, "");
        expect_at("skin", 2, cases[i].time, cases[i].corner, 1e-4);
    }
    run("scale: [1, 2, 3]", "up: z");
    expect_at("skin", 2, 2, (DVec3){1, -2, 4.5}, 1e-4);
    // The cover has two sets of weights, with a quarter of it all on the deck.
    run("node: cover", "");
    expect_at("skin", 0, 2, (DVec3){0.2, 1.225, 0.2}, 1e-4);
}

#define SHEET "grid: {size: [0.2, 0.2], cells: [2, 2]}, rotation: [-90, 0, 0], position: [0.5, 1.05, 0.2]"

Test(cli_character, cloth_lies_on_the_skin_and_rises_with_it) {
    save_deck();
    run("node: skin", "cloth: [{" SHEET "}]");
    expect_at("cloth", 4, 2, (DVec3){0.5, 1.5, 0.2}, 0.01);
    run("node: skin", "cloth: [{" SHEET ", collide: c}]");
    expect_at("cloth", 4, 2, (DVec3){0.5, 1.5, 0.2}, 0.01);
    run("node: skin", "cloth: [{" SHEET ", collide: none}]");
    expect_at("cloth", 4, 2, (DVec3){0.5, -12, 0.2}, 8);
}

Test(cli_character, the_material_of_a_skin_decides_whether_it_carries_cloth_round) {
    save_deck();
    const char *more = "materials: [{name: ice, dynamic_friction: 0, static_friction: 0, friction_combine: "
                       "min}]\ncloth: [{" SHEET "}]";
    run("node: skin, clip: turn", more);
    expect_at("cloth", 4, 2, (DVec3){0.2, 1, -0.5}, 0.1);
    run("node: skin, clip: turn, material: ice", more);
    expect_at("cloth", 4, 2, (DVec3){0.5, 1, 0.2}, 0.02);
}

Test(cli_character, pins_and_places_follow_the_nearest_points) {
    save_deck();
    run("node: skin, clip: turn", "cloth: [{" SHEET ", pins: [{vertices: [4], body: c}]}]");
    expect_at("cloth", 4, 1.5, (DVec3){0.2, 1.05, -0.5}, 1e-4);
    // The corner (1, 1, 1) rises by 2 m, and has 0.6 of that point of the deck.
    run("node: skin, clip: swell", "cloth: [{" SHEET ", collide: none, attach: c, max_distance: 0}]");
    expect_at("cloth", 4, 1.5, (DVec3){0.5, 1.05 + 1.2, 0.2}, 1e-4);
}

Test(cli_character, a_garment_of_the_same_file_is_no_skin_and_follows_by_its_own_weights) {
    save_deck();
    run("clip: lift",
        "cloth: [{mesh: {file: deck.glb, node: cover}, collide: none, attach: c, max_distance: 0}]");
    expect_at("cloth", 0, 2, (DVec3){0.2, 1.225, 0.2}, 1e-4);
    cr_expect_eq(command_count(command_run(0, "topple dump a.traj --table skin --steps 0").out, ",c,"), 4);
}

// One triangle, which faces +Y, in three nodes: `body`; `shoe`, which is its mirror image and shares a bone's
// name; and `cape`, which has no weights and a frame of its own.
static void save_outfit(void) {
    ModelFile file = {0};
    FLOATS(&file, "VEC3", 0, 0, 0, 0, 0, 1, 1, 0, 0);
    model_file_save(&file, "deck.glb",
                    "'nodes':[{'name':'shoe'},{'name':'bone'},{'name':'body','mesh':0},"
                    "{'name':'shoe','mesh':0,'scale':[-1,1,1]},"
                    "{'name':'cape','mesh':0,'translation':[0,2,0],'rotation':[0,1,0,0]}],"
                    "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
}

Test(cli_character, a_garment_starts_where_its_character_wears_it) {
    save_outfit();
    run("position: [3, 0, 0], rotation: [0, 90, 0], scale: 2",
        "cloth: [{mesh: {file: ./deck.glb, node: cape}}]");
    expect_at("cloth", 2, 0, (DVec3){3, 4, 2}, 1e-4);
    cr_expect_eq(command_count(command_run(0, "topple dump a.traj --table skin --steps 0").out, ",c,"), 6);
    run("position: [3, 0, 0]}, {name: d, file: deck.glb, position: [7, 0, 0]",
        "up: z\ncloth: [{mesh: {file: deck.glb, node: cape}, pins: [{vertices: [0], body: d}]}]");
    expect_at("cloth", 1, 0, (DVec3){7, 1, 2}, 1e-4);
    run("position: [3, 0, 0]", "cloth: [{mesh: {file: deck.glb, node: cape}, position: [0, 5, 0]}]");
    expect_at("cloth", 2, 0, (DVec3){1, 5, 0}, 1e-4);
}

Test(cli_character, a_mirrored_part_faces_outwards_and_a_bone_does_not_hide_it) {
    save_outfit();
    run("node: [body, shoe]", "");
    command_run(0, "topple export a.traj -o a.obj --steps 0");
    cr_expect_eq(command_count(command_read("a.obj"), "\nvn 0 1 0"), 6);
    command_write("a.yaml", "steps: 1\ncharacters: [{file: deck.glb, node: [body, bone]}]");
    assert_has(command_run(2, "topple run a.yaml").err, "'bone' has no mesh");
}

Test(cli_character, a_bake_has_only_the_morph_targets_that_play_and_at_most_256) {
    enum { TARGETS = 300 };
    for (int playing = 256; playing <= 257; playing++) {
        ModelFile file = {0};
        Text targets = {0};
        double weights[2 * TARGETS] = {0};
        for (int i = 0; i < TARGETS; i++) {
            text_format(&targets, "%s{'POSITION':0}", i ? "," : "");
            weights[2 * TARGETS - 1 - i] = i < playing ? 1.0 / 256 : 0;
        }
        FLOATS(&file, "VEC3", 0, 0, 0, 0, 0, 1, 1, 0, 0);
        model_file_accessor(&file, "SCALAR", COMPONENT_FLOAT, weights, COUNT_OF(weights), "");
        FLOATS(&file, "SCALAR", 0, 1);
        model_file_save(
            &file, "deck.glb",
            command_format("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},"
                           "'targets':[%s]}]}],'animations':[{'samplers':[{'input':2,'output':1}],"
                           "'channels':[{'sampler':0,'target':{'node':0,'path':'weights'}}]}]",
                           text_string(&targets)));
        text_free(&targets);
        run("lead_in: 0", "");
        if (playing > 256) {
            assert_has(command_run(2, "topple export a.traj -o more.glb").err, "plays 257 morph targets");
            continue;
        }
        command_run(0, "topple export a.traj -o bake.glb && mv bake.glb deck.glb");
        run("lead_in: 0", "");
        expect_at("skin", 2, 1, (DVec3){2, 0, 0}, 1e-4);
    }
}

Test(cli_character, a_kinematic_body_follows_a_bone) {
    save_deck();
    run("position: [3, 0, 0], loop: true",
        "kinematic: [{sphere: {radius: 1}, path: {character: c, node: deck}}]");
    expect_at("bodies", 0, 1.75, (DVec3){3, 1.125, 0}, 1e-4);
    run("clip: lift",
        "kinematic: [{sphere: {radius: 1}, path: {file: deck.glb, node: deck, clip: curve, loop: true}}]");
    expect_at("bodies", 0, 1.5, (DVec3){0, 3.25, 0}, 1e-4);
}

Test(cli_character, a_bake_plays_as_the_character_did) {
    save_deck();
    for (const char *const *clip = (const char *[]){"swell", "turn", NULL}; *clip; clip++) {
        run(command_format("clip: %s, position: [1, 2, 3], rotation: [10, 20, 30]", *clip), "");
        command_write("b.yaml", "rate: 20\nduration: 2\ncharacters: [{name: c, file: bake.glb, lead_in: 0}]");
        command_run(0, "topple export a.traj -o bake.glb && topple run b.yaml && for name in a b; do topple "
                       "dump $name.traj --table skin "
                       "--steps 0:40:5 > $name.csv; done; paste -d, a.csv b.csv | awk -F, '($5 - $12)^2 + ($6 "
                       "- $13)^2 + ($7 - $14)^2 > 1e-8 "
                       "{ exit 1 } END { if (NR != 73) exit 1 }'");
    }
}

Test(cli_character, what_cannot_be_is_refused) {
    static const char *const cases[][2] = {
        {"characters: [{file: deck.glb, clip: lyft}]", "no clip named 'lyft'; did you mean 'lift'?"},
        {"characters: [{file: a.yaml}]", "needs a .glb or .gltf file"},
        {"characters: [{name: c, file: deck.glb}]\ncloth: [{" SHEET ", attach: c, inertia: {linear: 0}}]",
         "'inertia' needs a body"},
        {"characters: [{name: c, file: deck.glb}]\ntimeline: [{at: 0, target: c, force: [1, 0, 0]}]",
         "'c' is a character"},
        {"kinematic: [{sphere: {radius: 1}, path: {file: deck.glb}}]", "needs the 'node'"},
    };
    save_deck();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        command_write("a.yaml", command_format("steps: 1\n%s", cases[i][0]));
        assert_has(command_run(2, "topple validate a.yaml").err, cases[i][1]);
    }
}
