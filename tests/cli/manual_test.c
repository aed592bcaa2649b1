// Runs what README.md, docs/*.md, topple(1) and --help show.
//
// A page runs from top to bottom in a folder of its own. That holds starter.yaml and, unless the page writes
// into scenarios/ itself, copies of scenarios/, golden/ and tests/bench/.
// - A `yaml` block must validate. If its first line is `# NAME.yaml`, it is saved under that name.
// - A `yaml` block whose first line names a hidden file is for a CI server, and only its commands are run.
// - In a `sh` block, a line that starts with `topple` is run. It must exit with 0, unless the line ends
//   with `# exits with N`.
#include <glob.h>

#include "tests/cli/scenes.h"

COMMAND_SUITE(cli_manual);

// What the CI servers in docs/ci.md provide.
#define CI_VARIABLES "SHARD=1 SHARDS=1 CI_NODE_INDEX=1 CI_NODE_TOTAL=1"

static bool skip_prefix(const char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found) *text += strlen(prefix);
    return found;
}

// Returns how many commands there were.
static size_t run_commands(const char *folder, const char *block) {
    char *rest = command_format("%s", block);
    for (char *joint; (joint = strstr(rest, "\\\n"));) joint[0] = joint[1] = ' ';
    size_t count = 0;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " -");
        skip_prefix(&line, "run: ");
        skip_prefix(&line, "build/");
        if (!skip_prefix(&line, "topple ")) continue;
        const char *note = strstr(line, "# exits with ");
        int status = note && skip_prefix(&note, "# exits with ") ? (int)strtol(note, NULL, 10) : 0;
        command_run(status, "cd %s && " CI_VARIABLES " && topple %s", folder, line);
        count++;
    }
    return count;
}

static void validate_block(const char *folder, const char *block, size_t line) {
    const char *name = command_format("line-%zu.yaml", line), *comment = block;
    if (skip_prefix(&comment, "# ")) {
        const char *word = command_format("%.*s", (int)strcspn(comment, " :\n"), comment);
        if (strstr(word, ".yaml")) name = word;
    }
    command_write(command_format("%s/%s", folder, name), block);
    command_run(0, "cd %s && topple validate --fragment %s", folder, name);
}

static void prepare_folder(const char *folder, bool with_project) {
    command_run(0, "mkdir %s && cd %s && topple init", folder, folder);
    if (with_project)
        command_run(0, "cd \"$ROOT\" && cp -R --parents $(ls -d scenarios golden tests/bench) \"$OLDPWD/%s\"",
                    folder);
}

static size_t run_page(const char *path) {
    const char *folder = strrchr(path, '/') + 1, *page = command_read(path);
    prepare_folder(folder, !strstr(page, "```yaml\n# scenarios/"));
    size_t count = 0;
    for (const char *open = page, *close; (open = strstr(open, "```")); open = close + 3) {
        close = strstr(open + 3, "```");
        cr_assert(close, "%s has a block that never ends", path);
        const char *body = strchrnul(open, '\n') + 1,
                   *block = command_format("%.*s", (int)(close - body), body);
        size_t line = command_count(command_format("%.*s", (int)(body - page), page), "\n");
        if (skip_prefix(&open, "```sh\n") || skip_prefix(&open, "```yaml\n# .")) {
            count += run_commands(folder, block);
        } else if (skip_prefix(&open, "```yaml\n")) {
            validate_block(folder, block, line);
            count++;
        } else {
            cr_assert(!strstr(command_format("\n%s", block), "\ntopple ") || skip_prefix(&open, "```text\n"),
                      "%s:%zu: mark this block as sh or as text", path, line);
        }
    }
    return count;
}

static size_t run_pages(const char *pattern) {
    glob_t pages;
    cr_assert_eq(glob(command_format("%s/%s", getenv("ROOT"), pattern), 0, NULL, &pages), 0, "no %s", pattern);
    size_t count = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) count += run_page(pages.gl_pathv[i]);
    globfree(&pages);
    return count;
}

Test(cli_manual, the_readme) { cr_assert_gt(run_pages("README.md"), 0); }

Test(cli_manual, the_docs) { cr_assert_gt(run_pages("docs/*.md"), 0); }

Test(cli_manual, the_examples_of_the_man_page) {
    command_write("man/scenarios/drop.yaml", DROP);
    const char *examples =
        command_run(0, "sed -n '/^.Sh EXAMPLES/,$s/\\\\e$/\\\\/;/^.Sh EXAMPLES/,$p' \"$ROOT/man/topple.1\"")
            .out;
    cr_assert_gt(run_commands("man", examples), 5);
}

Test(cli_manual, the_starters_own_advice) {
    prepare_folder("start", false);
    cr_assert_eq(
        run_commands("start",
                     command_run(0, "sed -n 's/^#   \\(topple.*[^ ]\\)   .*/\\1/p' start/starter.yaml").out),
        4);
}
