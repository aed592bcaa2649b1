// Random cloths are thrown at each other and at shapes, and nothing crosses at any step.
#include "sim/base/hash.h"
#include "tests/sim/cloth/fabric/crossings.h"
#include "tests/sim/cloth/fixtures.h"
#include "tests/support/assets.h"

COMMAND_SUITE(fabric_throws);

enum { STEPS = 16, FAST_STEPS = 5, BLOB_FRAMES = 3, BLOB_POINTS = 6 };
typedef enum Target { TARGET_STATIC, TARGET_KINEMATIC, TARGET_DYNAMIC, TARGET_DEFORMING, TARGET_KINDS } Target;

static void add_vector(Text *text, const char *key, DVec3 value) {
    text_format(text, "%s: [%g, %g, %g], ", key, value.x, value.y, value.z);
}

static DVec3 random_vector(uint64_t *random, double size) {
    double x = random_between(random, -size, size), y = random_between(random, -size, size);
    return (DVec3){x, y, random_between(random, -size, size)};
}

// An octahedron whose corners move about, by less than would turn it inside out.
static const char *write_blob(uint64_t *random, double seconds) {
    Vec3 frames[BLOB_FRAMES][BLOB_POINTS];
    for (int i = 0; i < BLOB_FRAMES * BLOB_POINTS; i++) {
        int axis = i % BLOB_POINTS / 2;
        DVec3 way = dvec3_add((DVec3){axis == 0, axis == 1, axis == 2}, random_vector(random, 0.25));
        frames[i / BLOB_POINTS][i % BLOB_POINTS] =
            vec3_from(dvec3_scale(way, random_between(random, 0.05, 0.2) * (i % 2 ? -1 : 1)));
    }
    assets_save("blob.mdd", assets_mdd((const float *)frames, BLOB_FRAMES, BLOB_POINTS, 1));
    return command_format(
        "colliders: [{mesh: {vertices: [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], "
        "triangles: [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]]}, "
        "cache: {file: blob.mdd, fps: %g}}], ",
        (BLOB_FRAMES - 1) / seconds);
}

static void write_body(Text *text, uint64_t *random, Target target, double speed) {
    const char *lists[] = {"static", "kinematic", "dynamic"};
    int kind = (int)(random_next(random) % SOLID_KINDS);
    text_format(text, "%s: [{%s, ", lists[target], trial_solid(kind, random_between(random, 0.03, 0.25)).text);
    if (target != TARGET_STATIC) add_vector(text, "angular_velocity", random_vector(random, 60 * speed));
    if (target == TARGET_DYNAMIC) text_format(text, "mass: %g, ", pow(10, random_between(random, -2, 2)));
    add_vector(text, "rotation", random_vector(random, 180));
    text_add(text, "}]\n");
}

// Three cloths, from three sides, fly at a target and at each other; or one is pinned under it. Returns the
// seconds.
static double write_throw(Text *text, int seed) {
    const char *presets[] = {"silk", "cotton", "jersey", "denim"};
    uint64_t random = hash_mix((uint64_t)seed);
    Target target = (Target)(seed % TARGET_KINDS);
    bool fast = seed / TARGET_KINDS % 2, pinned = seed / (2 * TARGET_KINDS) % 2;
    double speed = pow(60, random_between(&random, fast ? 0.6 : 0.2, 1));
    int rate = fast ? 60 : (int)(12 * speed + 20);
    double seconds = (double)(fast ? FAST_STEPS : STEPS) / rate;
    text_format(text, "rate: %d\n%s", rate, random_next(&random) % 2 ? WEIGHTLESS : "");
    const char *blob = target == TARGET_DEFORMING ? write_blob(&random, seconds) : "";
    if (!*blob) write_body(text, &random, target, speed);
    text_add(text, "cloth:\n");
    for (int i = 0; i < 3; i++) {
        DVec3 place =
            dvec3_add((DVec3){0.55 * cos(2.1 * i), 0, 0.55 * sin(2.1 * i)}, random_vector(&random, 0.04));
        int columns = 2 + (int)(random_next(&random) % 5), rows = 2 + (int)(random_next(&random) % 5);
        bool net = pinned && i == 2;
        text_format(text, "- {grid: {size: [%s], cells: [%d, %d]}, preset: %s, %s",
                    net ? "0.7, 0.7" : "0.35, 0.35", columns, rows, presets[random_next(&random) % 4], blob);
        if (net) {
            text_add(text, LEVEL "position: [0, -0.3, 0], pins: [{edge: left}, {edge: right}], ");
        } else {
            DVec3 aim = {0, pinned ? random_between(&random, -0.3, 0) : 0, 0};
            add_vector(text, "position", place);
            add_vector(text, "rotation", random_vector(&random, 180));
            add_vector(text, "velocity",
                       dvec3_scale(dvec3_sub(aim, place), speed * random_between(&random, 1.5, 2)));
        }
        text_format(text, "friction: %g}\n", random_between(&random, 0, 1));
    }
    return seconds;
}

// THROWS asks for more of them.
Test(fabric_throws, nothing_ever_crosses) {
    const char *asked = getenv("THROWS");
    int throws = asked ? (int)strtol(asked, NULL, 10) : 32;
    for (int seed = 0; seed < throws; seed++) {
        Text text = {0};
        double seconds = write_throw(&text, seed);
        TRIAL(trial, "%s", text_string(&text));
        int most = 0;
        while (!most && trial_step(trial, seconds)) {
            most = count_crossings(trial, true);
            expect_near(trial, command_format("unmet in throw %d", seed),
                        world_report(trial->world)->solver.unmet.value, 0, 0);
        }
        expect_near(trial, command_format("crossings in throw %d", seed), most, 0, 0);
        text_free(&text);
    }
}
