// Reads a scenario file, with all that it names, into a scene.
#pragma once

#include "formats/check_rules.h"
#include "formats/measure.h"
#include "formats/provenance.h"
#include "sim/scene.h"

// The highest `version` that a scenario may give.
enum { NEWEST_SCENARIO_FORMAT = 1 };

typedef ARRAY(const char *) TextArray;

typedef struct Diagnostic {
    bool warning;
    const char *file;
    uint32_t line, column; // from 1; 0 when it concerns the whole file
    const char *message;   // with its suggestion
    const char *source;    // the text of that line, or NULL
} Diagnostic;

typedef struct Cues Cues;

typedef struct Scenario {
    Scene scene;
    bool fragment;         // it has neither `steps` nor `duration`, and so no scene
    bool has_expectations; // or measures with bounds
    MeasurePlanArray measures;
    CheckRules check;
    TextArray swept_units; // "" for a key without one; the text is constant
    Cues *cues;            // if the options ask for them; see cues.h
    // Of the resolved values and the content of the files that they name; not of the layout.
    uint64_t input_hash;
    ARRAY(Diagnostic) diagnostics;
    TextArray paths;       // of every file that it has read, some more than once
    Provenance provenance; // but for its `scenario`
    Arena arena;           // owns the text of those three
} Scenario;

typedef struct ScenarioOptions {
    const char *const *overrides; // each "PATH=YAML", applied in order
    size_t override_count;
    size_t swept_count;   // the last of those, whose units are wanted
    bool allow_fragment;  // else a fragment is an error
    uint32_t least_steps; // no time before this step is past the end, as the caller will run so far
    bool keep_values;     // in the provenance
    bool takes_cues;
    bool only_includes; // stops once the files of YAML have been read
} ScenarioOptions;

// Returns ERROR_INPUT with at least one diagnostic that is no warning, or ERROR_RUN when memory runs out.
// Call scenario_free whatever it returns. Many threads may load at once.
ErrorKind scenario_load(Scenario *scenario, const char *path, ScenarioOptions options);
// The same for text in memory; `path` names it in messages, and other files are found from it.
ErrorKind scenario_load_text(Scenario *scenario, const char *text, size_t size, const char *path,
                             ScenarioOptions options);
void scenario_free(Scenario *scenario);

// Loads it, and gives it back as YAML with includes, merges, overrides and defaults resolved; for free().
ErrorKind scenario_resolve(Scenario *scenario, const char *path, ScenarioOptions options, char **yaml);
// A JSON Schema of the format, for free(); NULL when memory runs out.
char *scenario_json_schema(void);

// Splits the inside of a YAML flow list ("1,2" or "[0,1],[0,2]") into the text of each entry, in the arena.
bool scenario_split_values(const char *list, TextArray *values, Arena *arena, Error *error);
