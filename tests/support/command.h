// Runs shell lines in a scratch folder, with the program that TOPPLE names on the PATH as `topple`.
#pragma once

#include <criterion/criterion.h>
#include <stdbool.h>
#include <string.h>

// A suite's .init and .fini. The tests start in the source tree, which shell lines know as $ROOT.
void command_enter(void);
void command_leave(void);

#define COMMAND_SUITE(name) TestSuite(name, .init = command_enter, .fini = command_leave)

// All text that these return lasts until command_leave.
typedef struct CommandResult {
    int status; // 128 + the signal, for a program that was killed
    const char *out, *err;
} CommandResult;

CommandResult command_try(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Fails the test unless the line ends with that status.
CommandResult command_run(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

char *command_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Makes the folders that lead to it.
void command_write(const char *path, const char *text);
char *command_read(const char *path);
bool command_exists(const char *path);

size_t command_count(const char *text, const char *part);
// A member of the object on the first line, as JSON; a string without its quotes.
const char *command_member(const char *json, const char *key);

void command_assert_part(const char *text, const char *part, bool wanted, int line);
#define assert_has(text, part) command_assert_part(text, part, true, __LINE__)
#define assert_lacks(text, part) command_assert_part(text, part, false, __LINE__)
