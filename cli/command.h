// A command is a table of its flags. Parsing, --help, suggestions and shell completion all come from it.
#pragma once

#include <stddef.h>

#include "cli/console/print.h"

// Each kind names the type of the field that it fills.
typedef enum FlagKind {
    FLAG_SWITCH, // bool
    FLAG_TEXT,   // const char *
    FLAG_PATH,   // const char *, and shells complete it with file names
    FLAG_LIST,   // TextArray, with an entry for each time that it is given
    FLAG_COUNT,  // uint32_t, from `low` to `high`
    FLAG_NUMBER, // double, from `low` to `high`
    FLAG_CHOICE, // uint32_t or an enum: the index in `choices`
} FlagKind;

typedef struct Flag {
    const char *name; // without its dashes
    FlagKind kind;
    size_t offset;              // of its field in the command's options
    const char *value;          // what --help calls the value; NULL for a switch or a choice
    const char *help;           // a phrase, which --help wraps
    char letter;                // its short form, or 0
    double low, high;           // a `high` of 0 is no bound
    const char *const *choices; // ends with NULL
} Flag;

// The words of the command line that are not flags.
typedef struct Operands {
    const char *const *items;
    size_t count;
} Operands;

#define ANY_NUMBER SIZE_MAX

typedef struct Command {
    const char *name;
    const char *summary;  // a phrase, for the list of commands
    const char *operands; // as the usage line shows them
    size_t min_operands, max_operands;
    const char *description;     // sentences, which --help wraps
    const char *const *examples; // whole command lines; ends with NULL
    const Flag *flags;           // ends with a zeroed entry
    const void *defaults;        // the options before any flag is read; NULL for all zeros
    size_t options_size;
    // Prints its own errors. A write to standard output that failed is reported for it, afterwards.
    Status (*run)(const void *options, Operands operands);
} Command;

// Every command, in the order of the help; ends with NULL.
extern const Command *const COMMANDS[];

extern const Command RUN_COMMAND, CHECK_COMMAND, BLESS_COMMAND, DIFF_COMMAND, VALIDATE_COMMAND, INFO_COMMAND,
    DUMP_COMMAND, EXPORT_COMMAND, RENDER_COMMAND, PLOT_COMMAND, INIT_COMMAND, COMPLETION_COMMAND;
