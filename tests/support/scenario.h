// Loads scenarios for tests.
#pragma once

#include "formats/scenario/scenario.h"

// Fails the test with the diagnostics unless the YAML loads. Files are found from the working folder.
// Free the result with scenario_free.
Scenario test_load(const char *yaml);
// The same for a file.
Scenario test_load_file(const char *path);
// Every diagnostic as a line "FILE:LINE:COLUMN: error: MESSAGE"; it lasts as long as the scenario.
const char *test_diagnostics(Scenario *scenario);
// The index of a body, which must exist.
uint32_t test_body_index(const Scene *scene, const char *name);
