#include "tests/formats/scenario/loading.h"

Scenario loading_with(const char *yaml, const char *const *overrides, ErrorKind result) {
    ScenarioOptions options = {.overrides = overrides};
    while (overrides && overrides[options.override_count]) options.override_count++;
    Scenario scenario;
    ErrorKind got = scenario_load_text(&scenario, yaml, strlen(yaml), "test.yaml", options);
    cr_expect_eq(got, result, "%.400s\n%s", yaml, test_diagnostics(&scenario));
    return scenario;
}

const char *loading_said(const char *yaml, ErrorKind result) {
    Scenario scenario = loading_with(yaml, NULL, result);
    const char *said = command_format("%s", test_diagnostics(&scenario));
    scenario_free(&scenario);
    return said;
}

uint64_t loading_hash(const char *yaml) {
    Scenario scenario = test_load(yaml);
    uint64_t hash = scenario.input_hash;
    scenario_free(&scenario);
    return hash;
}

void loading_expect(const Saying *sayings, size_t count, ErrorKind result) {
    for (size_t i = 0; i < count; i++) {
        const char *said = loading_said(sayings[i].yaml, result);
        cr_expect(strstr(said, sayings[i].said) && command_count(said, "\n") == 1,
                  "%.400s\nwanted: %s\nsaid: %s", sayings[i].yaml, sayings[i].said, said);
    }
}
