// Reads the input as a URDF file, with a fixed base and with a free one, and as the table of a drive.
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "formats/asset/drives.h"
#include "formats/scenario/scenario.h"

static const uint8_t *input;
static size_t input_size;

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
bool __wrap_bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error);
bool __wrap_bytes_read_file(Bytes *bytes, const char *path, size_t limit, bool allow_stream, Error *error) {
    (void)allow_stream;
    *bytes = (Bytes){0};
    return strcmp(path, "input.urdf") == 0 ? bytes_copy(bytes, input, input_size, limit, error)
                                           : error_set(error, ERROR_INPUT, "there is no such file");
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

static void load(const char *text) {
    Scenario scenario;
    ErrorKind result = scenario_load_text(&scenario, text, strlen(text), "input.yaml", (ScenarioOptions){0});
    bool has_error = false;
    for (size_t i = 0; i < scenario.diagnostics.count; i++) has_error |= !scenario.diagnostics.items[i].warning;
    fuzz_require(result == (has_error ? ERROR_INPUT : ERROR_NONE), "a robot loads or has an error");
    for (size_t i = 0; result == ERROR_NONE && i < scenario.scene.bodies.count; i++) {
        const SceneBody *body = &scenario.scene.bodies.items[i];
        fuzz_require(isfinite(dvec3_length(body->pose.position)), "a pose is sound");
        fuzz_require(body->kind != BODY_DYNAMIC || body->mass.mass > 0, "a dynamic body has mass");
    }
    scenario_free(&scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = data;
    input_size = size;
    load("{steps: 1, kits: [{file: input.urdf, instances: [{}]}]}");
    load("{steps: 1, kits: [{file: input.urdf, base: free, instances: [{}]}]}");
    Bytes text = fuzz_bytes(data, size);
    DriveRows rows = {0};
    Error error = {0};
    fuzz_outcome(bytes_decode_text(&text, &error) && drives_read(text.data, "r/a", true, &rows, &error),
                 &error);
    drives_free(&rows);
    bytes_free(&text);
    return 0;
}
