#include "tests/sim/soak/audit.h"

#include "formats/scenario/scenario.h"
#include "sim/base/hash.h"
#include "sim/world.h"
#include "tests/sim/soak/random_scene.h"

// The share of its starting energy that a scene may seem to gain, as bodies are lifted out of overlaps.
static const double ENERGY_SLACK = 0.02;
// Contacts and joints store energy for a moment, so it is judged against the most in the span before.
static const double SPAN_SECONDS = 0.25;
// Metres. One-way cloth that a body lands on is pressed a little into the floor.
static const double CLOTH_SLACK = 0.05;
enum { THREADS = 3 };

static const struct {
    const char *name, *override;
} VARIED[VARIATIONS] = {
    {"the entries reversed", NULL},
    {"a body added far away", NULL},
    {"a snapshot half way", NULL},
    {"all tables recorded", "record={events: true, contacts: true, joints: true}"},
    {"the sap broad phase", "solver.broadphase=sap"},
    {"the mbp broad phase", "solver.broadphase=mbp"},
    {"the abp broad phase", "solver.broadphase=abp"},
    {"the portable back end", NULL},
};

typedef struct Run {
    Scenario scenario;
    Tasks *tasks;
    World *world;
} Run;

static bool run_start(Run *run, const char *yaml, const char *override, Isa isa, Error *error) {
    ScenarioOptions options = {.overrides = &override, .override_count = override != NULL};
    if (scenario_load_text(&run->scenario, yaml, strlen(yaml), "soak.yaml", options) != ERROR_NONE) {
        const Diagnostic *said = &run->scenario.diagnostics.items[run->scenario.diagnostics.count - 1];
        return error_set(error, ERROR_INPUT, "refused at line %u: %s", said->line, said->message);
    }
    run->world = world_create(&run->scenario.scene, isa, run->tasks, error);
    return run->world != NULL;
}

static void run_free(Run *run) {
    world_destroy(run->world);
    if (run->tasks) tasks_destroy(run->tasks);
    scenario_free(&run->scenario);
}

// Over the floor. Cloth trades energy with the bodies, so with it the totals count.
static double energy_of(const Run *run) {
    const Scene *scene = &run->scenario.scene;
    if (scene->cloths.count) {
        const Totals *totals = &world_frame(run->world)->totals;
        return totals->kinetic + totals->potential + totals->elastic;
    }
    double energy = 0;
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        const MassProperties *mass = &scene->bodies.items[i].mass;
        BodyState body = world_body(run->world, i);
        Vec3 spin = quat_unrotate(body.pose.orientation, body.angular_velocity);
        energy += mass->mass * (vec3_length_squared(body.velocity) / 2 -
                                scene->gravity.y * world_pose_apply(body.pose, mass->center).y) +
                  vec3_dot(spin, mat3_apply(mass->inertia, spin)) / 2;
    }
    return energy;
}

static bool is_over_floor(DVec3 place) { return fmax(fabs(place.x), fabs(place.z)) < FLOOR_REACH - 10; }

static bool check_floor(const Run *run, uint32_t step, Error *error) {
    const Scene *scene = &run->scenario.scene;
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        DVec3 place = world_body(run->world, i).pose.position;
        float reach =
            scene->geometries.items[scene->parts.items[scene->bodies.items[i].first_part].geometry].reach;
        if (place.y < -reach && is_over_floor(place))
            return error_set(error, ERROR_RUN, "%s is through the floor at step %u",
                             scene->bodies.items[i].name, step);
    }
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        ClothSummary cloth = world_cloth(run->world, i);
        if (cloth.lowest < -CLOTH_SLACK && is_over_floor(cloth.center))
            return error_set(error, ERROR_RUN, "cloth is through the floor at step %u", step);
    }
    return true;
}

static bool play_first(Run *run, const char *yaml, Error *error) {
    const Scene *scene = &run->scenario.scene;
    bool passive = strstr(yaml, MARK_PASSIVE), sprung = strstr(yaml, MARK_SPRUNG);
    double start = energy_of(run), ceiling = start, most = start;
    for (uint32_t step = 1; step <= scene->steps; step++) {
        if (!world_step(run->world, error) || !check_floor(run, step, error)) return false;
        double energy = energy_of(run);
        if (passive && energy > ceiling + ENERGY_SLACK * start)
            return error_set(error, ERROR_RUN, "energy rose from %.4g to %.4g J by step %u", ceiling, energy,
                             step);
        most = fmax(most, energy);
        if (sprung || step % (uint32_t)ceil(SPAN_SECONDS * scene->rate)) continue;
        ceiling = fmin(ceiling, most);
        most = energy;
    }
    return true;
}

static bool save_bytes(void *context, void *bytes, size_t size) {
    text_add_bytes(context, bytes, size);
    return true;
}

static bool restore_bytes(void *context, void *bytes, size_t size) {
    const char **next = context;
    memcpy(bytes, *next, size);
    *next += size;
    return true;
}

static bool move_to_new_world(Run *run, Error *error) {
    Text saved = {0};
    bool done = world_snapshot(run->world, &(Snapshot){false, save_bytes, &saved}) && !saved.failed;
    world_destroy(run->world);
    run->world = world_create(&run->scenario.scene, isa_fastest(), run->tasks, error);
    const char *next = saved.items;
    done = done && run->world && world_snapshot(run->world, &(Snapshot){true, restore_bytes, &next});
    text_free(&saved);
    return done || error_set(error, ERROR_RUN, "the snapshot failed");
}

// Each run of named entries is written backwards: an entry goes in before those of its run so far.
static void reverse_entries(Text *out, const char *yaml) {
    size_t run_start = 0;
    for (size_t length; *yaml; yaml += length) {
        length = strcspn(yaml, "\n");
        length += yaml[length] == '\n';
        text_add_bytes(out, yaml, length);
        if (out->failed || strncmp(yaml, "- {name:", strlen("- {name:")) != 0) {
            run_start = out->count;
            continue;
        }
        memmove(out->items + run_start + length, out->items + run_start, out->count - length - run_start);
        memcpy(out->items + run_start, yaml, length);
    }
}

// It is first among the moving bodies, so that each of them has another index.
static void add_stranger(Text *out, const char *yaml) {
    const char *rest = strstr(yaml, "\ndynamic:\n") + strlen("\ndynamic:\n");
    text_add_bytes(out, yaml, (size_t)(rest - yaml));
    text_format(out,
                "- {name: a, box: {size: [1, 2, 3]}, position: [0, 9000, 0], angular_velocity: [900, 50, 9], "
                "ccd: true, "
                "position_iterations: 40, lock: [angular_z]}\n%s",
                rest);
}

// Of the final state, without the first `skipped` moving bodies.
static uint64_t digest(const Run *run, uint32_t skipped) {
    const Scene *scene = &run->scenario.scene;
    uint64_t hash = 0;
    for (uint32_t i = scene->static_count + skipped; i < scene->bodies.count; i++) {
        DVec3 place = world_body(run->world, i).pose.position;
        hash = hash_bytes(hash, &place, sizeof place);
    }
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        DVec3 center = world_cloth(run->world, i).center;
        hash = hash_bytes(hash, &center, sizeof center);
    }
    return hash;
}

static bool play_second(Run *run, const Run *first, Variation variation, Error *error) {
    for (uint32_t step = 0, steps = run->scenario.scene.steps; step < steps; step++) {
        if (variation == VARY_SNAPSHOT && step == steps / 2 && !move_to_new_world(run, error)) return false;
        if (!world_step(run->world, error)) return false;
    }
    bool same = variation == VARY_STRANGER
                    ? digest(run, 1) == digest(first, 0)
                    : world_report(run->world)->run_hash == world_report(first->world)->run_hash;
    return same || error_set(error, ERROR_RUN, "the result differs on %d threads with %s", THREADS,
                             VARIED[variation].name);
}

bool audit_scenario(const char *yaml, Variation variation, Error *error) {
    Run first = {0}, second = {.tasks = tasks_create(THREADS)};
    Text varied = {0};
    if (variation == VARY_ORDER)
        reverse_entries(&varied, yaml);
    else if (variation == VARY_STRANGER)
        add_stranger(&varied, yaml);
    else
        text_add(&varied, yaml);
    bool sound = (second.tasks || error_no_memory(error)) &&
                 run_start(&first, yaml, NULL, isa_fastest(), error) && play_first(&first, yaml, error) &&
                 run_start(&second, text_string(&varied), VARIED[variation].override,
                           variation == VARY_PORTABLE ? ISA_PORTABLE : isa_fastest(), error) &&
                 play_second(&second, &first, variation, error);
    run_free(&first);
    run_free(&second);
    text_free(&varied);
    return sound;
}
