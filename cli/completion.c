// topple completion: writes a shell's completion script from the tables of flags.
#include <string.h>

#include "cli/command.h"

static void print_choices(const Flag *flag) {
    for (size_t i = 0; flag->choices[i]; i++) printf("%s%s", i ? " " : "", flag->choices[i]);
}

static void print_bash_values(const Command *command) {
    for (const Flag *flag = command->flags; flag->name; flag++) {
        if (flag->kind == FLAG_SWITCH || flag->kind == FLAG_PATH) continue;
        printf("    '%s --%s'", command->name, flag->name);
        if (flag->letter) printf(" | '%s -%c'", command->name, flag->letter);
        fputs(") words='", stdout);
        if (flag->choices) print_choices(flag);
        puts("'; compopt +o default 2>/dev/null ;;");
    }
}

static void print_bash(void) {
    puts("# Completion of topple for bash. Where nothing is offered, bash offers file names.\n"
         "_topple() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
         "    case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}\" in");
    for (const Command *const *command = COMMANDS; *command; command++) print_bash_values(*command);
    puts("    esac\n    case \"${COMP_WORDS[1]} $word\" in");
    for (const Command *const *command = COMMANDS; *command; command++) {
        printf("    '%s -'*) words='--help", (*command)->name);
        for (const Flag *flag = (*command)->flags; flag->name; flag++) printf(" --%s", flag->name);
        puts("' ;;");
    }
    fputs("    esac\n    if ((COMP_CWORD == 1)); then words='--help --version", stdout);
    for (const Command *const *command = COMMANDS; *command; command++) printf(" %s", (*command)->name);
    puts("'; fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _topple topple");
}

// For a description inside single quotes.
static void print_zsh_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\'') fputs("'\\'", stdout);
        if (strchr("[]:", *text)) putchar('\\');
        putchar(*text);
    }
}

static void print_zsh_flag(const Flag *flag) {
    fputs(flag->kind == FLAG_LIST ? "            '*'" : "            ", stdout);
    if (flag->letter)
        printf("{-%c,--%s}'[", flag->letter, flag->name);
    else
        printf("--%s'[", flag->name);
    print_zsh_text(flag->help);
    putchar(']');
    if (flag->kind != FLAG_SWITCH) printf(":%s:%s", flag->name, flag->kind == FLAG_PATH ? "_files" : "");
    if (flag->choices) {
        putchar('(');
        print_choices(flag);
        putchar(')');
    }
    puts("' \\");
}

static void print_zsh(void) {
    puts("#compdef topple\n\n_topple() {\n    local -a subcommands=(");
    for (const Command *const *command = COMMANDS; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_zsh_text((*command)->summary);
        puts("'");
    }
    puts("    )\n"
         "    if ((CURRENT == 2)); then\n"
         "        _describe command subcommands\n"
         "        return\n"
         "    fi\n"
         "    shift words\n"
         "    ((CURRENT--))\n"
         "    case $words[1] in");
    for (const Command *const *command = COMMANDS; *command; command++) {
        printf("    %s)\n        _arguments \\\n", (*command)->name);
        for (const Flag *flag = (*command)->flags; flag->name; flag++) print_zsh_flag(flag);
        puts("            '--help[show the help]' '*:file:_files' ;;");
    }
    puts("    esac\n}\n\n_topple \"$@\"");
}

static Status complete(const void *options, Operands operands) {
    (void)options;
    const char *shell = operands.items[0];
    if (strcmp(shell, "bash") == 0)
        print_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_zsh();
    else
        return print_error(STATUS_BAD_INPUT, "there is completion for bash and zsh, not for '%s'", shell);
    return STATUS_OK;
}

const Command COMPLETION_COMMAND = {
    .name = "completion",
    .summary = "print the completion script for bash or zsh",
    .operands = "bash|zsh",
    .min_operands = 1,
    .max_operands = 1,
    .description = "Prints a script that completes topple's commands and flags. An installed topple has both "
                   "scripts in place already.",
    .examples = (const char *const[]){"source <(topple completion bash)",
                                      "topple completion zsh > ~/.zfunc/_topple", NULL},
    .flags = (const Flag[]){{0}},
    .run = complete,
};
