#include "tests/sim/soak/random_scene.h"

#include <math.h>

#include "sim/base/hash.h"
#include "tests/support/trial.h"

// Bodies start on a grid with this many cells on a side of each layer, and fit a ball of CELL_ROOM of a cell.
enum { GRID = 3, MATERIALS = 3 };
static const double CELL_ROOM = 0.9;

typedef struct Writer {
    Text *text;
    uint64_t state;
    bool driven, sprung;
    int bodies, joints;
    double cell, contrast; // metres; the most by which densities differ
    ARRAY(int) hinges, sliders;
} Writer;

#define SAY(...) text_format(writer->text, __VA_ARGS__)

// Each call of these is a statement of its own, as C leaves the order of a call's arguments open.
static double between(Writer *writer, double low, double high) {
    return random_between(&writer->state, low, high);
}
static int pick(Writer *writer, int count) { return (int)(random_next(&writer->state) % (uint64_t)count); }
static bool one_in(Writer *writer, int count) { return pick(writer, count) == 0; }

static double spread(Writer *writer, double low, double high) {
    return math_exp(between(writer, math_log(low), math_log(high)));
}

static void say_number(Writer *writer, const char *key, double low, double high) {
    SAY("%s: %.3g, ", key, between(writer, low, high));
}

static void say_near(Writer *writer, const char *key, DVec3 middle, double reach) {
    double x = between(writer, -reach, reach), y = between(writer, -reach, reach),
           z = between(writer, -reach, reach);
    SAY("%s%s[%.4g, %.4g, %.4g], ", key, *key ? ": " : "", middle.x + x, middle.y + y, middle.z + z);
}

static void say_vector(Writer *writer, const char *key, double reach) {
    say_near(writer, key, (DVec3){0}, reach);
}

// The choices are separated by |.
static void say_one_of(Writer *writer, const char *key, const char *choices) {
    int count = 1;
    for (const char *next = choices; *next; next++) count += *next == '|';
    for (int skipped = pick(writer, count); skipped > 0; skipped--) choices = strchr(choices, '|') + 1;
    SAY("%s: %.*s, ", key, (int)strcspn(choices, "|"), choices);
}

static DVec3 place_of(const Writer *writer, int body) {
    int row = body / GRID % GRID, layer = body / (GRID * GRID);
    return dvec3_scale((DVec3){body % GRID - 1, layer + 1.5, row - 1}, writer->cell);
}

// Its shortest side is down to a twentieth of `size`, and it fits a ball of that diameter.
static void say_geometry(Writer *writer, double size, int kinds) {
    double side = size / 1.8, a = side * spread(writer, 0.05, 1), b = side * spread(writer, 0.3, 1);
    int kind = pick(writer, kinds);
    if (kind == SOLID_CAPSULE) {
        SAY("capsule: {radius: %.3g, length: %.3g}, ", a / 2.5, b);
    } else if (kind == SOLID_BOX) {
        SAY("box: {size: [%.3g, %.3g, %.3g]}, ", b, a, side);
    } else if (kind == SOLID_CYLINDER) {
        bool disc = one_in(writer, 2);
        SAY("cylinder: {radius: %.3g, length: %.3g}, ", (disc ? b : a) / 2, disc ? a : b);
    } else if (kind == SOLID_CONVEX) {
        SAY("convex: {scale: [%.3g, %.3g, %.3g], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], ",
            side / 2, a / 2, b / 2);
        for (int i = pick(writer, 12); i > 0; i--) say_vector(writer, "", 1);
        SAY("]}, ");
    } else if (kind == SOLID_MESH && one_in(writer, 2)) {
        SAY("mesh: {scale: [%.3g, %.3g, %.3g], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], "
            "[0, 1, -1], "
            "[1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, "
            "7], [0, 1, 5], "
            "[0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, ",
            side / 2, b / 2, a / 2);
    } else {
        SAY("%s, ", trial_solid(kind, b).text);
    }
}

static void say_shape(Writer *writer, double size) {
    if (!one_in(writer, SOLID_KINDS)) {
        say_geometry(writer, size, SOLID_PARTS);
        return;
    }
    SAY("parts: [");
    for (int i = 0, count = 2 + pick(writer, 2); i < count; i++) {
        SAY("{");
        say_geometry(writer, size / 2, SOLID_PARTS);
        if (i > 0) say_vector(writer, "position", size / 8);
        say_vector(writer, "rotation", 180);
        SAY("}, ");
    }
    SAY("], ");
}

static void say_settings(Writer *writer) {
    static const int rates[] = {60, 60, 60, 30, 120};
    bool pgs = one_in(writer, 8);
    int rate = pgs ? 240 : rates[pick(writer, COUNT_OF(rates))];
    SAY("rate: %d\nsteps: %d\nsolver: {type: %s, ", rate, 2 * rate, pgs ? "pgs" : "tgs");
    say_one_of(writer, "friction", "patch|patch|patch|patch|one_directional|two_directional");
    SAY("}\nmaterials:\n");
    // PGS spends the same on every island, and makes no promise about mass ratios.
    writer->contrast = pgs ? 1.01 : spread(writer, 1.01, 30);
    for (int i = 0; i < MATERIALS; i++) {
        SAY("- {name: m%d, density: %.3g, ", i, 300 * spread(writer, 1, writer->contrast));
        say_one_of(writer, "static_friction", "0.8|0.8|1.5");
        say_one_of(writer, "dynamic_friction", "0|0.2|0.5|0.8");
        say_one_of(writer, "restitution", "0|0|0.3|0.8|1");
        if (one_in(writer, 4)) SAY("rolling_friction: 0.1, spinning_friction: 0.1, ");
        SAY("}\n");
    }
}

static void say_floor(Writer *writer) {
    int kind = pick(writer, 4), width = 2 * FLOOR_REACH;
    SAY("static:\n- {name: floor, material: m0, ");
    if (kind == 0) SAY("plane: {}");
    if (kind == 1) SAY("box: {size: [%d, 0.02, %d]}, position: [0, -0.01, 0]", width, width);
    if (kind == 2)
        SAY("heightfield: {size: [%d, %d], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}", width, width);
    if (kind == 3)
        SAY("mesh: {scale: %d, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, "
            "1], [0, 3, 2]]}",
            FLOOR_REACH);
    SAY("}\n");
    if (one_in(writer, 2)) {
        SAY("- {name: obstacle, position: [0, %.3g, 0], ", 0.3 * writer->cell);
        say_vector(writer, "rotation", 180);
        say_shape(writer, 1.3 * writer->cell);
        SAY("}\n");
    }
    if (one_in(writer, 4)) SAY("- {name: zone, sphere: {radius: %.3g}, trigger: true}\n", writer->cell);
    if (!one_in(writer, 3)) return;
    SAY("- {name: hills, heightfield: {size: [%.3g, %.3g], heights: [", 6 * writer->cell, 6 * writer->cell);
    for (int row = 0; row < 7; row++) {
        SAY("[");
        for (int column = 0; column < 7; column++)
            SAY("%.3g, ", row % 6 && column % 6 ? between(writer, 0, 0.6 * writer->cell) : 0);
        SAY("], ");
    }
    SAY("]}}\n");
}

static void say_body(Writer *writer, int body) {
    SAY("- {name: b%d, material: m%d, ", body, pick(writer, MATERIALS));
    say_near(writer, "position", place_of(writer, body), 0.02 * writer->cell);
    if (!one_in(writer, 4)) say_vector(writer, "rotation", 180);
    say_shape(writer, CELL_ROOM * writer->cell * between(writer, 0.5, 1));
    bool bullet = one_in(writer, 25);
    if (bullet || one_in(writer, 2)) say_vector(writer, "velocity", bullet ? 50 : 2);
    if (one_in(writer, 3)) say_vector(writer, "angular_velocity", 500);
    if (bullet || one_in(writer, 10)) SAY("ccd: true, ");
    if (one_in(writer, 12)) SAY("linear_damping: 0.5, angular_damping: 1, ");
    if (one_in(writer, 20))
        say_one_of(writer, "lock", "[linear_x]|[angular_y]|[linear_z, angular_x, angular_y]");
    SAY("}\n");
}

// Enough bodies in one island to be shared out among threads, above the others.
static void say_heap(Writer *writer) {
    double cell = writer->cell, height = place_of(writer, writer->bodies).y + cell;
    SAY("- {name: heap, position: [%.3g, %.3g, %.3g], ", -1.5 * cell, height, -1.5 * cell);
    say_geometry(writer, 0.45 * cell, SOLID_MESH);
    SAY("repeat: {count: [7, 6, 7], spacing: %.3g, random_rotation: true}}\n", 0.5 * cell);
}

static void say_spring(Writer *writer) {
    SAY("stiffness: %.3g, ", spread(writer, 10, 1e6) * writer->cell * writer->cell);
    if (one_in(writer, 2)) SAY("damping: %.3g, ", spread(writer, 1, 1e3) * writer->cell * writer->cell);
}

// What frees an axis. `range` is in its own unit.
static void say_motion(Writer *writer, double range) {
    if (one_in(writer, 2)) {
        SAY("limit: {");
        say_number(writer, "lower", -range, 0);
        say_number(writer, "upper", 0, range);
        if (one_in(writer, 4)) say_number(writer, "restitution", 0, 1);
        if (writer->sprung && one_in(writer, 3)) say_spring(writer);
        SAY("}, ");
    }
    if (!one_in(writer, 3)) return;
    SAY("drive: {max_force: %.3g, ", spread(writer, 10, 1000) * writer->cell * writer->cell * writer->cell);
    say_number(writer, "velocity", 0, writer->driven ? 2 * range : 0);
    if (writer->sprung && one_in(writer, 2)) say_spring(writer);
    SAY("}, ");
}

static void say_d6(Writer *writer) {
    static const char *const axes[] = {"x", "y", "z", "twist", "swing_y", "swing_z"};
    for (int i = 0; i < AXIS_COUNT; i++) {
        if (one_in(writer, 2)) continue;
        SAY("%s: {free: true, ", axes[i]);
        say_motion(writer, i < AXIS_TWIST ? writer->cell : 80);
        SAY("}, ");
    }
}

static void say_joint_keys(Writer *writer, JointKind kind) {
    if (kind != JOINT_FIXED && kind != JOINT_DISTANCE)
        say_vector(writer, kind == JOINT_CONTACT ? "normal" : "axis", 1);
    if (kind <= JOINT_DISTANCE && writer->sprung && one_in(writer, 2)) say_spring(writer);
    if (kind == JOINT_DISTANCE && one_in(writer, 2)) SAY("min: 0, ");
    if (kind == JOINT_SPHERICAL && one_in(writer, 2)) say_one_of(writer, "swing", "20|90|150|[15, 70]");
    if (kind == JOINT_SPHERICAL && one_in(writer, 3)) say_one_of(writer, "twist", "0|30|200");
    if (kind == JOINT_REVOLUTE) say_motion(writer, 200);
    if (kind == JOINT_PRISMATIC) say_motion(writer, writer->cell);
    if (kind == JOINT_D6) say_d6(writer);
    if (kind == JOINT_CONTACT) say_number(writer, "separation", 0, writer->cell);
    if (kind != JOINT_CUSTOM) return;
    SAY("rows: [{");
    say_vector(writer, "linear", 1);
    say_vector(writer, "angular", writer->cell);
    SAY("}], ");
}

// Mostly to the body before, which makes chains; else to any earlier one, which makes trees and loops.
static void say_joint(Writer *writer, int body) {
    static const char *const types[] = {"fixed",     "distance", "spherical", "revolute",
                                        "prismatic", "d6",       "contact",   "custom"};
    int other = body == 0 || one_in(writer, 8) ? -1 : one_in(writer, 3) ? pick(writer, body) : body - 1;
    int type = pick(writer, COUNT_OF(types)), joint = writer->joints++;
    JointKind kind = type == JOINT_GEAR ? JOINT_CUSTOM : (JointKind)type;
    SAY(other < 0 ? "- {name: j%d, bodies: [world, " : "- {name: j%d, bodies: [b%d, ", joint, other);
    SAY("b%d], ", body);
    DVec3 middle =
        dvec3_scale(dvec3_add(place_of(writer, body), place_of(writer, other < 0 ? body : other)), 0.5);
    say_near(writer, "anchor", middle, 0.3 * writer->cell);
    if (one_in(writer, 4)) SAY("collide: true, ");
    if (one_in(writer, 8)) SAY("break: {force: %.3g}, ", spread(writer, 10, 1e4));
    SAY("%s: {", types[type]);
    say_joint_keys(writer, kind);
    SAY("}}\n");
    if (kind == JOINT_REVOLUTE) writer->text->failed |= !ARRAY_PUSH(writer->hinges, joint);
    if (kind == JOINT_PRISMATIC) writer->text->failed |= !ARRAY_PUSH(writer->sliders, joint);
}

static void say_joints(Writer *writer) {
    SAY("joints:\n");
    for (int body = 0, rarity = 1 + pick(writer, 4); body < writer->bodies; body++) {
        if (one_in(writer, rarity)) say_joint(writer, body);
        if (one_in(writer, 12)) say_joint(writer, body);
    }
    const int *hinges = writer->hinges.items;
    if (writer->hinges.count > 1 && one_in(writer, 2))
        SAY("- {name: gear, gear: {joints: [j%d, j%d], ratio: %.3g}}\n", hinges[0], hinges[1],
            -spread(writer, 0.2, 5));
    if (writer->hinges.count && writer->sliders.count && one_in(writer, 2))
        SAY("- {name: rack, rack_and_pinion: {joints: [j%d, j%d], radius: %.3g}}\n", hinges[0],
            writer->sliders.items[0], 0.3 * writer->cell);
}

static void say_cloth(Writer *writer) {
    double cell = writer->cell;
    SAY("cloth:\n- {name: sheet, grid: {size: [%.3g, %.3g], cells: [9, 7]}, position: [0, %.3g, 0], rotation: "
        "[-90, 0, 0], ",
        3 * cell, 2 * cell, place_of(writer, writer->bodies).y + 0.5 * cell);
    say_one_of(writer, "preset", "silk|cotton|leather|chainmail");
    if (one_in(writer, 2)) say_one_of(writer, "pins", "[{edge: top}]|[{vertices: [0, 9]}]");
    if (one_in(writer, 3)) SAY("self_collision: {distance: %.3g}, ", 0.1 * cell);
    if (writer->driven && one_in(writer, 2)) SAY("model: links, ");
    SAY("}\n");
}

static void say_action(Writer *writer) {
    static const char *const plain[] = {"sleep: true", "wake: true", "enable: false", "enable: true",
                                        "become: dynamic"};
    double at = between(writer, 0, 1.5);
    int kind = pick(writer, 6);
    // Only b0 turns kinematic, and it gets no velocity, which would take it through the floor.
    SAY("- {at: %.2f, target: b%d, ", at,
        kind == 4   ? 0
        : kind == 3 ? pick(writer, writer->bodies)
                    : 1 + pick(writer, writer->bodies - 1));
    if (kind == 0) say_vector(writer, "velocity_change", 5);
    if (kind == 1) say_vector(writer, "angular_velocity", 700);
    if (kind == 2) SAY("until: %.2f, ", at + 0.3);
    if (kind == 2) say_vector(writer, "acceleration", 30);
    if (kind == 3) SAY("%s, ", plain[pick(writer, COUNT_OF(plain))]);
    if (kind == 5) SAY("teleport: {position: [0, %.3g, 0]}, ", 3 * writer->cell);
    if (kind == 4) SAY("velocity: [0, 0, 0], angular_velocity: [0, 0, 0], become: kinematic, ");
    SAY("}\n");
}

// The kinematic body's force is capped, or it would crush what cannot give way.
static void say_drivers(Writer *writer) {
    double cell = writer->cell;
    SAY("kinematic:\n- {name: plough, box: {size: [%.3g, %.3g, %.3g]}, position: [%.3g, 0, 0], velocity: "
        "[%.3g, 0, 0], "
        "angular_velocity: [0, 60, 0]}\ncontact_rules:\n",
        0.3 * cell, 1.5 * cell, 2 * cell, -3 * cell, 2 * cell);
    SAY("- {between: [plough, \"*\"], max_force: %.3g}\n", 1e4 * cell * cell * cell);
    SAY("- {between: [floor, b%d], surface_velocity: [1, 0, 0.5]}\ntimeline:\n", pick(writer, writer->bodies));
    for (int i = pick(writer, 8); i > 0; i--) say_action(writer);
    if (writer->joints && one_in(writer, 3))
        SAY("- {at: 0.7, target: j%d, break: true}\n", pick(writer, writer->joints));
    if (one_in(writer, 4)) SAY("- {at: 1, gravity: [2, -6, 1]}\n");
    if (one_in(writer, 4)) SAY("- {at: 0.5, wind: {velocity: [8, 0, 3]}}\n");
}

void random_scene(Text *text, uint64_t seed, bool driven) {
    Writer whole = {.text = text, .state = hash_mix(2 * seed + driven), .driven = driven}, *writer = &whole;
    bool jointed = !one_in(writer, 3);
    writer->sprung = one_in(writer, 3);
    writer->bodies = 2 + pick(writer, 16);
    writer->cell = spread(writer, 0.15, 2);
    SAY("%s\nseed: %u\n", driven ? "# driven" : writer->sprung ? MARK_SPRUNG : MARK_PASSIVE, (uint32_t)seed);
    say_settings(writer);
    say_floor(writer);
    SAY("dynamic:\n");
    for (int body = 0; body < writer->bodies; body++) say_body(writer, body);
    bool heap = one_in(writer, 16);
    if (heap) say_heap(writer);
    if (jointed) say_joints(writer);
    if (!heap && one_in(writer, 4)) say_cloth(writer);
    if (driven) say_drivers(writer);
    ARRAY_FREE(writer->hinges);
    ARRAY_FREE(writer->sliders);
}
