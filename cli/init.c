// topple init: writes one of the scenarios that were built into the program.
#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "formats/file.h"
#include "formats/nearest.h"

typedef struct InitOptions {
    bool list;
} InitOptions;

typedef struct Starter {
    const char *name;
    const unsigned char *text;
} Starter;

// mk/starters.mk writes a row for each file.
static const Starter STARTERS[] = {
#include "cli/starters.inc"
};

static Status list_starters(void) {
    for (size_t i = 0; i < COUNT_OF(STARTERS); i++) {
        const char *text = (const char *)STARTERS[i].text;
        const char *comment = *text == '#' ? text + strspn(text, "# ") : "";
        printf("%-19s %.*s\n", STARTERS[i].name, (int)strcspn(comment, "\r\n"), comment);
    }
    return STATUS_OK;
}

static Status write_starter(const Starter *starter) {
    char *path;
    if (asprintf(&path, "%s.yaml", starter->name) < 0) return print_no_memory();
    const char *text = (const char *)starter->text;
    struct stat about;
    Error error = {0};
    Status status = STATUS_OK;
    if (lstat(path, &about) == 0)
        status = print_error(STATUS_BAD_INPUT, "%s is here already, and is left as it is", path);
    else if (!file_save(path, text, strlen(text), &error))
        status = print_failure(&error);
    else
        printf("Wrote %s. Run it with: topple run %s\n", path, path);
    free(path);
    return status;
}

static Status init(const void *options, Operands operands) {
    if (((const InitOptions *)options)->list) return list_starters();
    const char *name = operands.count ? operands.items[0] : "starter";
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(STARTERS); i++) {
        if (strcmp(name, STARTERS[i].name) == 0) return write_starter(&STARTERS[i]);
        nearest_offer(&nearest, STARTERS[i].name);
    }
    if (nearest.best)
        return print_error(STATUS_BAD_INPUT, "there is no example '%s'; did you mean '%s'?", name,
                           nearest.best);
    return print_error(STATUS_BAD_INPUT, "there is no example '%s'; 'topple init --list' shows them", name);
}

static const Flag FLAGS[] = {
    {"list", FLAG_SWITCH, offsetof(InitOptions, list), .help = "list the examples instead"},
    {0},
};

const Command INIT_COMMAND = {
    .name = "init",
    .summary = "write a commented starter scenario",
    .operands = "[EXAMPLE]",
    .max_operands = 1,
    .description = "Writes starter.yaml, or EXAMPLE.yaml, into the current folder. It never replaces a file.",
    .examples = (const char *const[]){"topple init", "topple init --list", "topple init cloth", NULL},
    .flags = FLAGS,
    .options_size = sizeof(InitOptions),
    .run = init,
};
