// The text of --help.
#pragma once

#include "cli/command.h"

void help_print_overview(FILE *stream);
void help_print_command(FILE *stream, const Command *command);
