#include "tests/support/command.h"

#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/file.h"

enum { SIGNAL_STATUS = 128, OPEN_FOLDERS = 16 };

// Each test has a process of its own.
static Arena arena;
static char *scratch;

static char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) abort();
    char *kept = arena_copy_text(&arena, text);
    free(text);
    if (!kept) abort();
    return kept;
}

char *command_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

static void make_folder(const char *name) {
    cr_assert_eq(mkdir(command_format("%s/%s", scratch, name), S_IRWXU), 0);
}

// The tests may themselves be run by Slurm or by make.
static void clean_environment(void) {
    static const char *const names[] = {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "SLURM_ARRAY_TASK_ID",
                                        "NO_COLOR", "MAKEFLAGS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) unsetenv(names[i]);
}

void command_enter(void) {
    const char *given = getenv("TOPPLE"), *temporary = getenv("TMPDIR");
    char root[PATH_MAX], program[PATH_MAX];
    cr_assert(realpath(given ? given : "build/topple", program), "TOPPLE must name the program");
    cr_assert(getcwd(root, sizeof root));
    scratch = mkdtemp(command_format("%s/topple-test-XXXXXX", temporary ? temporary : "/tmp"));
    cr_assert(scratch);
    make_folder("bin");
    make_folder("tmp");
    make_folder("work");
    cr_assert_eq(symlink(program, command_format("%s/bin/topple", scratch)), 0);
    cr_assert_eq(chdir(command_format("%s/work", scratch)), 0);
    clean_environment();
    setenv("ROOT", root, true);
    setenv("TOPPLE", program, true);
    setenv("TMPDIR", command_format("%s/tmp", scratch), true);
    setenv("PATH", command_format("%s/bin:%s", scratch, getenv("PATH")), true);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void command_leave(void) {
    if (scratch) nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    scratch = NULL;
    arena_free(&arena);
}

char *command_read(const char *path) {
    struct stat about;
    cr_assert_eq(stat(path, &about), 0, "%s is missing", path);
    char *text = arena_allocate(&arena, (size_t)about.st_size + 1, 1);
    FILE *stream = fopen(path, "rb");
    if (!text || !stream) abort();
    size_t count = fread(text, 1, (size_t)about.st_size, stream);
    fclose(stream);
    cr_assert_eq(count, (size_t)about.st_size);
    return text;
}

void command_write(const char *path, const char *text) {
    Error error = {0};
    cr_assert(file_save(path, text, strlen(text), &error), "%s", error_message(&error));
}

bool command_exists(const char *path) { return access(path, F_OK) == 0; }

static CommandResult run_line(const char *line) {
    char *out = command_format("%s/out", scratch), *err = command_format("%s/err", scratch);
    char *words[] = {"sh", "-c", command_format("exec </dev/null >\"$0\" 2>\"$1\"\n%s", line), out, err, NULL};
    pid_t child;
    int status;
    cr_assert_eq(posix_spawnp(&child, "sh", NULL, NULL, words, environ), 0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    return (CommandResult){WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status),
                           command_read(out), command_read(err)};
}

CommandResult command_try(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = format_list(format, arguments);
    va_end(arguments);
    return run_line(line);
}

CommandResult command_run(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = format_list(format, arguments);
    va_end(arguments);
    CommandResult result = run_line(line);
    cr_assert_eq(result.status, status, "`%s` gave status %d, not %d:\n%.2000s%.2000s", line, result.status,
                 status, result.out, result.err);
    return result;
}

size_t command_count(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part)) count++;
    return count;
}

const char *command_member(const char *json, const char *key) {
    json_t *object = json_loadb(json, strcspn(json, "\n"), JSON_REJECT_DUPLICATES, NULL);
    json_t *member = json_object_get(object, key);
    cr_assert(member, "there is no \"%s\" in %s", key, json);
    char *dumped = json_dumps(member, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = command_format("%s", json_is_string(member) ? json_string_value(member) : dumped);
    free(dumped);
    json_decref(object);
    return text;
}

void command_assert_part(const char *text, const char *part, bool wanted, int line) {
    cr_assert_eq(strstr(text, part) != NULL, wanted, "line %d: \"%s\" is %s\n%.3000s", line, part,
                 wanted ? "not in" : "in", text);
}
