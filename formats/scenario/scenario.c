#include "formats/scenario/scenario.h"

#include "formats/scenario/build/build.h"
#include "formats/scenario/check.h"
#include "formats/scenario/compose.h"
#include "formats/scenario/cues_state.h"
#include "formats/scenario/inputs.h"
#include "formats/scenario/parse.h"
#include "formats/scenario/units.h"
#include "formats/scenario/write.h"

#include <locale.h>

static bool has_expectations(const Node *root) {
    const Node *expect = node_find(root, "expect"), *measures = node_find(root, "measure");
    for (uint32_t i = 0; measures && i < measures->count; i++)
        if (node_find(&measures->items[i], "between")) return true;
    return expect && expect->count > 0;
}

static void build(Reader *reader, const Node *root, bool takes_cues) {
    Scenario *scenario = reader->scenario;
    Cues *cues = memory_allocate(1, sizeof *cues);
    if (!cues) reader_no_memory(reader);
    if (cues && bind_scenario(reader, root, &cues->binding))
        scenario->input_hash = cues->binding.hash + build_scene(&cues->builder, reader, cues->binding.top);
    if (takes_cues)
        scenario->cues = cues;
    else
        cues_destroy(cues);
}

// The stages of loading. `yaml`, if it is not NULL, gets the resolved text.
static void load(Reader *reader, const char *path, Bytes *bytes, ScenarioOptions options, char **yaml) {
    Scenario *scenario = reader->scenario;
    Node root;
    if (!compose_scenario(reader, path, bytes, options, &root) || options.only_includes) return;
    scenario->fragment = !node_find(&root, "steps") && !node_find(&root, "duration");
    check_scenario(reader, &root);
    scenario->has_expectations = has_expectations(&root);
    if (scenario->fragment && !options.allow_fragment && !reader->error_count)
        reader_error(reader, &root,
                     "a scenario needs 'steps' or 'duration'; a file with neither is a fragment, for 'include' "
                     "or a kit's 'file'");
    if (!scenario->fragment && !reader_gave_up(reader)) {
        units_find_keys(reader, &root, options);
        build(reader, &root, options.takes_cues);
        units_settle(reader);
    }
    if (options.keep_values && !reader->error_count && !reader_gave_up(reader))
        inputs_note_values(reader, &root);
    if (!reader->out_of_memory) inputs_sort(&scenario->provenance);
    if (yaml && !reader->error_count && !reader->out_of_memory)
        *yaml = write_scenario(reader, &root, WRITE_FOR_PEOPLE);
}

// Takes over the bytes, or else the error that came of reading them.
static ErrorKind load_bytes(Scenario *scenario, const char *path, Bytes bytes, Error error,
                            ScenarioOptions options, char **yaml) {
    *scenario = (Scenario){.scene = scene_default(), .check.tolerance = TOLERANCE_NONE};
    Reader reader = {.scenario = scenario, .least_steps = options.least_steps};
    Node whole;
    // libcyaml reads numbers by the thread's locale.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        reader_no_memory(&reader);
    } else if (error.kind == ERROR_NONE) {
        locale_t before = uselocale(plain);
        load(&reader, path, &bytes, options, yaml);
        uselocale(before);
    } else if (parse_add_source(&reader, (SourceText){path, path, ""}, &whole)) {
        reader_pass_on(&reader, &whole, "cannot read the scenario", &error);
    }
    if (plain) freelocale(plain);
    bytes_free(&bytes);
    error_clear(&error);
    if (scenario->cues) {
        scenario->cues->arena = reader.arena;
        reader.arena = (Arena){0};
    }
    return reader_finish(&reader);
}

ErrorKind scenario_resolve(Scenario *scenario, const char *path, ScenarioOptions options, char **yaml) {
    Bytes bytes;
    Error error = {0};
    if (yaml) *yaml = NULL;
    bytes_read_file(&bytes, path, LIMIT_SCENARIO_BYTES, true, &error);
    return load_bytes(scenario, path, bytes, error, options, yaml);
}

ErrorKind scenario_load(Scenario *scenario, const char *path, ScenarioOptions options) {
    return scenario_resolve(scenario, path, options, NULL);
}

ErrorKind scenario_load_text(Scenario *scenario, const char *text, size_t size, const char *path,
                             ScenarioOptions options) {
    Bytes bytes;
    Error error = {0};
    bytes_copy(&bytes, text, size, LIMIT_SCENARIO_BYTES, &error);
    return load_bytes(scenario, path, bytes, error, options, NULL);
}

void scenario_free(Scenario *scenario) {
    cues_destroy(scenario->cues);
    scene_free(&scenario->scene);
    ARRAY_FREE(scenario->measures);
    ARRAY_FREE(scenario->diagnostics);
    ARRAY_FREE(scenario->paths);
    ARRAY_FREE(scenario->swept_units);
    provenance_free(&scenario->provenance);
    arena_free(&scenario->arena);
}
