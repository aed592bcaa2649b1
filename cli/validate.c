// topple validate: checks scenarios without simulating them.
#include "cli/batch/batch.h"
#include "cli/batch/sources.h"
#include "cli/console/diagnostics.h"

typedef struct ValidateOptions {
    TextArray overrides;
    bool print, schema, fragment, quiet;
} ValidateOptions;

static Status print_schema(Operands operands) {
    if (operands.count)
        return print_error(STATUS_BAD_INPUT, "--schema describes the format, and takes no scenario");
    char *schema = scenario_json_schema();
    if (!schema) return print_no_memory();
    puts(schema);
    free(schema);
    return STATUS_OK;
}

static Status validate_source(const ValidateOptions *options, const Source *source, bool one_of_several) {
    ScenarioOptions loading = {.overrides = options->overrides.items,
                               .override_count = options->overrides.count,
                               .allow_fragment = options->fragment || source->in_folder};
    Scenario scenario = {0};
    char *yaml = NULL;
    ErrorKind loaded = options->print ? scenario_resolve(&scenario, source->path, loading, &yaml)
                                      : scenario_load(&scenario, source->path, loading);
    Status status = diagnostics_print(&scenario, loaded, source->path);
    if (status == STATUS_OK && options->print) {
        if (one_of_several) {
            fputs("--- # ", stdout);
            print_plain(stdout, source->path);
            putchar('\n');
        }
        if (yaml) fputs(yaml, stdout);
    } else if (status == STATUS_OK && !options->quiet) {
        print_plain(stdout, source->path);
        puts(scenario.fragment ? ": ok, a fragment" : ": ok");
    }
    fflush(stdout);
    free(yaml);
    scenario_free(&scenario);
    return status;
}

static Status validate(const void *given, Operands operands) {
    const ValidateOptions *options = given;
    if (options->schema) return print_schema(operands);
    if (!operands.count) return print_error(STATUS_BAD_INPUT, "validate needs SCENARIO..., or --schema");
    Sources sources = {0};
    Error error = {0};
    bool found = sources_find(&sources, operands, &error);
    Status status = found ? STATUS_OK : print_failure(&error);
    for (size_t i = 0; found && i < sources.files.count; i++)
        status =
            status_worse(status, validate_source(options, &sources.files.items[i], sources.files.count > 1));
    sources_free(&sources);
    return status;
}

static const Flag FLAGS[] = {
    {"print", FLAG_SWITCH, offsetof(ValidateOptions, print),
     .help = "write the scenario resolved, with its includes and defaults"},
    {"schema", FLAG_SWITCH, offsetof(ValidateOptions, schema),
     .help = "write a JSON Schema of the format, for editors"},
    {"fragment", FLAG_SWITCH, offsetof(ValidateOptions, fragment),
     .help = "accept a file that has neither steps nor a duration"},
    SET_FLAG(offsetof(ValidateOptions, overrides)),
    {"quiet", FLAG_SWITCH, offsetof(ValidateOptions, quiet), .letter = 'q', .help = "print only what is wrong"},
    {0},
};

const Command VALIDATE_COMMAND = {
    .name = "validate",
    .summary = "check scenarios without simulating them",
    .operands = "SCENARIO...",
    .max_operands = ANY_NUMBER,
    .description = "Loads each scenario with every file that it names, and reports what is wrong and where. A "
                   "folder stands for all the scenarios and fragments in and below it.",
    .examples = (const char *const[]){"topple validate starter.yaml", "topple validate --print starter.yaml",
                                      "topple validate --schema > topple.schema.json", NULL},
    .flags = FLAGS,
    .options_size = sizeof(ValidateOptions),
    .run = validate,
};
