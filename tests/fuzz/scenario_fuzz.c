#include "tests/fuzz/fuzz.h"

#include "formats/file.h"
#include "formats/scenario/scenario.h"

#include <string.h>

// The linker sends the loader's reads here, so that whatever path a scenario names, it gets a file of the
// corpus. NOLINTBEGIN(clang-diagnostic-reserved-identifier)
bool __real_bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error);
bool __wrap_bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error);
char *__wrap_realpath(const char *path, char *resolved);

bool __wrap_bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error) {
    static const char *const folders[] = {"scenario", "mesh", "gltf", "table", "image", "cache"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char inside[256];
        snprintf(inside, sizeof inside, "tests/fuzz/corpus/%s/%.200s", folders[i], file_base_name(path));
        error_clear(error);
        if (__real_bytes_read_file(bytes, inside, limit, allow_stream, error)) return true;
    }
    return false;
}

char *__wrap_realpath(const char *path, char *resolved) {
    return resolved ? NULL : strdup(file_base_name(path));
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

static void check_set(IndexSet set, size_t count) {
    for (uint32_t i = 0; i < set.count; i++)
        fuzz_require(set.items[i] < count && (i == 0 || set.items[i - 1] < set.items[i]),
                     "a set's indices rise and are in range");
}

static void check_bodies(const Scene *scene) {
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const SceneBody *body = &scene->bodies.items[i];
        Quat turn = body->pose.orientation;
        fuzz_require(body->first_part + body->part_count <= scene->parts.count, "a body has its parts");
        fuzz_require(isfinite(dvec3_length(body->pose.position)) && fabsf(quat_dot(turn, turn) - 1) < 1e-4F,
                     "a pose is sound");
        fuzz_require(body->kind != BODY_DYNAMIC || (body->mass.mass > 0 && isfinite(body->mass.inertia.x.x)),
                     "a dynamic body has mass");
    }
    for (size_t i = 0; i < scene->parts.count; i++)
        fuzz_require(scene->parts.items[i].geometry < scene->geometries.count &&
                         scene->parts.items[i].material < scene->materials.count,
                     "a part's indices are in range");
}

static void check_scene(const Scene *scene) {
    check_bodies(scene);
    for (size_t i = 0; i < scene->joints.count; i++) {
        Quat turn = scene->joints.items[i].frame.orientation;
        fuzz_require(fabsf(quat_dot(turn, turn) - 1) < 1e-4F, "a joint's frame is sound");
    }
    for (size_t i = 0; i < scene->cloths.count; i++) {
        const SceneCloth *cloth = &scene->cloths.items[i];
        fuzz_require(cloth->surface < scene->surfaces.count, "a cloth has a surface");
        check_set(cloth->collide, scene->bodies.count);
        for (uint32_t pin = 0; pin < cloth->pin_count; pin++)
            check_set(cloth->pins[pin].vertices, scene->surfaces.items[cloth->surface].vertex_count);
    }
    for (size_t i = 0; i < scene->timeline.count; i++) {
        const Action *action = &scene->timeline.items[i];
        check_set(action->targets, action->kind >= ACTION_RELEASE ? scene->cloths.count
                                   : action->kind >= ACTION_DRIVE ? scene->joints.count
                                                                  : scene->bodies.count);
    }
}

// A last line that starts with "#set " is an override.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes text = fuzz_bytes(data, size);
    const char *mark = strstr(text.data, "\n#set "), *override = mark ? mark + strlen("\n#set ") : NULL;
    Scenario scenario;
    ErrorKind result = scenario_load_text(
        &scenario, text.data, size, "input.yaml",
        (ScenarioOptions){.overrides = &override, .override_count = mark != NULL, .keep_values = true});
    bool has_error = false;
    for (size_t i = 0; i < scenario.diagnostics.count; i++) {
        has_error |= !scenario.diagnostics.items[i].warning;
        fuzz_require(!strstr(scenario.diagnostics.items[i].message, "libcyaml refused"),
                     "what is checked can be bound");
    }
    fuzz_require(result == (has_error ? ERROR_INPUT : ERROR_NONE), "a scenario loads or has an error");
    if (result == ERROR_NONE) check_scene(&scenario.scene);
    scenario_free(&scenario);
    bytes_free(&text);
    return 0;
}
