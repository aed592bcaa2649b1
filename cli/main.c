// Picks the command, reads its flags and runs it.
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/console/help.h"
#include "cli/console/options.h"
#include "cli/version.h"
#include "formats/nearest.h"
#include "formats/trajectory/trajectory.h"
#include "sim/world.h"

const Command *const COMMANDS[] = {
    &RUN_COMMAND,  &CHECK_COMMAND,  &BLESS_COMMAND,  &DIFF_COMMAND, &VALIDATE_COMMAND, &INFO_COMMAND,
    &DUMP_COMMAND, &EXPORT_COMMAND, &RENDER_COMMAND, &PLOT_COMMAND, &INIT_COMMAND,     &COMPLETION_COMMAND,
    NULL};

// A write that cannot be done must fail and be reported: it may neither end the program with its files half
// written, nor reach a file that was given the number of a closed standard stream.
static void guard_output(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) _exit(STATUS_FAILED);
    // Whole lines, so that programs which share a log do not cut into each other.
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

static const Command *find_command(const char *name) {
    Nearest nearest = {.word = name};
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (strcmp(name, (*command)->name) == 0) return *command;
        nearest_offer(&nearest, (*command)->name);
    }
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    if (nearest.best)
        print_error(STATUS_BAD_INPUT, "there is no command '%s'; did you mean '%s'?", name, nearest.best);
    else if (access(name, R_OK) == 0)
        print_error(STATUS_BAD_INPUT, "a command comes first, as in 'topple run %s'", name);
    else
        print_error(STATUS_BAD_INPUT, "there is no command '%s'; 'topple --help' lists them", name);
    return NULL;
}

static Status run_command(const Command *command, char *const *words) {
    Arguments arguments = {0};
    Error error = {0};
    Status status = STATUS_OK;
    if (!options_parse(&arguments, command, words, &error)) {
        status = print_failure(&error);
        if (status == STATUS_BAD_INPUT) fprintf(stderr, "See 'topple %s --help'.\n", command->name);
    } else if (arguments.wants_help) {
        help_print_command(stdout, command);
    } else {
        status =
            command->run(arguments.options, (Operands){arguments.operands.items, arguments.operands.count});
    }
    options_free(&arguments, command);
    return status;
}

static Status print_version(void) {
    printf("topple " TOPPLE_VERSION "\n"
           "scenario format    %d\n"
           "trajectory format  %d\n"
           "physics revision   %d\n"
           "instruction set    %s\n",
           NEWEST_SCENARIO_FORMAT, TRAJECTORY_VERSION, PHYSICS_REVISION, isa_name(isa_fastest()));
    DeviceList list = {0};
    bool listed = devices_list(&list);
    for (const DeviceInfo *next = list.devices.items; next < ARRAY_END(list.devices); next++)
        printf("device             %s (%s, %.1f GB; %s)\n", next->name, next->gpu ? "GPU" : "no GPU",
               (double)next->memory / 1e9, next->driver);
    devices_free(&list);
    return listed ? STATUS_OK : print_no_memory();
}

static Status dispatch(char *const *words) {
    const char *first = words[0];
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) return print_version();
    bool wants_help = strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    if (wants_help && !words[1]) {
        help_print_overview(stdout);
        return STATUS_OK;
    }
    const Command *command = find_command(words[wants_help]);
    if (!command) return STATUS_BAD_INPUT;
    if (!wants_help) return run_command(command, words);
    help_print_command(stdout, command);
    return STATUS_OK;
}

int main(int count, char **words) {
    guard_output();
    if (count > 1) return (int)print_finish(dispatch(words + 1));
    help_print_overview(stderr);
    return STATUS_BAD_INPUT;
}
