#include "cli/console/help.h"

#include <string.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 28 };

// Goes on from `column`, and starts further lines at `indent`.
static void print_wrapped(FILE *stream, const char *text, int column, int indent) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        int gap = column < indent ? indent - column : column > indent;
        fprintf(stream, "%*s%.*s", gap, "", length, text);
        column += gap + length;
        text += length;
        text += strspn(text, " ");
    }
    fputc('\n', stream);
}

static void print_flag(FILE *stream, const Flag *flag) {
    int column = flag->letter ? fprintf(stream, "  -%c, ", flag->letter) : fprintf(stream, "      ");
    column += fprintf(stream, "--%s", flag->name);
    if (flag->value) column += fprintf(stream, " %s", flag->value);
    for (size_t i = 0; !flag->value && flag->choices && flag->choices[i]; i++)
        column += fprintf(stream, "%c%s", i ? '|' : ' ', flag->choices[i]);
    if (column + 2 > HELP_COLUMN) {
        fputc('\n', stream);
        column = 0;
    }
    print_wrapped(stream, flag->help, column, HELP_COLUMN);
}

void help_print_command(FILE *stream, const Command *command) {
    fprintf(stream, "Usage: topple %s %s%s\n\n", command->name, command->flags->name ? "[FLAG]... " : "",
            command->operands);
    print_wrapped(stream, command->description, 0, 0);
    fputs("\nFlags:\n", stream);
    for (const Flag *flag = command->flags; flag->name; flag++) print_flag(stream, flag);
    print_flag(stream, &(Flag){.name = "help", .letter = 'h', .help = "show this help"});
    fputs("\nExamples:\n", stream);
    for (const char *const *example = command->examples; *example; example++)
        fprintf(stream, "  %s\n", *example);
}

void help_print_overview(FILE *stream) {
    fputs("Usage: topple COMMAND [FLAG]... [FILE]...\n\n"
          "Simulates rigid bodies and cloth from YAML scenarios, with the same result on\n"
          "every machine, and compares the results with goldens.\n\n"
          "Commands:\n",
          stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\nTo start:\n"
          "  topple init\n"
          "  topple run starter.yaml\n\n"
          "Exit status: 0 fine, 1 a difference or a failed expectation, 2 bad input,\n"
          "3 the run failed.\n\n"
          "See also 'topple COMMAND --help', 'topple --version', 'man topple' and\n"
          "'man topple-scenario'.\n",
          stream);
}
