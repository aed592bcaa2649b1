#include "tests/support/scenario.h"

#include "formats/text.h"

#include <criterion/criterion.h>
#include <string.h>

const char *test_diagnostics(Scenario *scenario) {
    Text text = {0};
    for (size_t i = 0; i < scenario->diagnostics.count; i++) {
        const Diagnostic *said = &scenario->diagnostics.items[i];
        text_format(&text, "%s:%u:%u: %s: %s\n", said->file, said->line, said->column,
                    said->warning ? "warning" : "error", said->message);
    }
    const char *copy = arena_copy_text(&scenario->arena, text_string(&text));
    text_free(&text);
    cr_assert_not_null(copy);
    return copy;
}

Scenario test_load(const char *yaml) {
    Scenario scenario;
    ErrorKind result = scenario_load_text(&scenario, yaml, strlen(yaml), "test.yaml", (ScenarioOptions){0});
    cr_assert_eq(result, ERROR_NONE, "%s", test_diagnostics(&scenario));
    return scenario;
}

Scenario test_load_file(const char *path) {
    Scenario scenario;
    ErrorKind result = scenario_load(&scenario, path, (ScenarioOptions){0});
    cr_assert_eq(result, ERROR_NONE, "%s", test_diagnostics(&scenario));
    return scenario;
}

uint32_t test_body_index(const Scene *scene, const char *name) {
    uint32_t index = 0;
    while (index < scene->bodies.count && strcmp(scene->bodies.items[index].name, name) != 0) index++;
    cr_assert_lt(index, scene->bodies.count, "no body is named %s", name);
    return index;
}
