#include "cli/reports/listing.h"

#include <string.h>

#define INDENT "       "

static const struct {
    const char *label;
    Ink ink;
    const char *one, *several; // after a count
} RESULTS[CASE_RESULT_COUNT] = {
    [CASE_NOT_RUN] = {"ERROR", INK_RED, "not started", "not started"},
    [CASE_PASSED] = {"ok", INK_GREEN, NULL, NULL},
    [CASE_WRITTEN] = {"wrote", INK_YELLOW, "written", "written"},
    [CASE_SKIPPED] = {"skip", INK_YELLOW, "fragment skipped", "fragments skipped"},
    [CASE_FAILED] = {"FAIL", INK_RED, "failed", "failed"},
    [CASE_ERROR] = {"ERROR", INK_RED, "error", "errors"},
};

const char *listing_label(CaseResult result) { return RESULTS[result].label; }

Tally listing_tally(const Suite *suite, const char *passed) {
    static const CaseResult others[] = {CASE_WRITTEN, CASE_FAILED, CASE_ERROR, CASE_NOT_RUN, CASE_SKIPPED};
    Tally tally;
    snprintf(tally.text, sizeof tally.text, "%zu %s", suite->counts[CASE_PASSED], passed);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        size_t count = suite->counts[others[i]], used = strlen(tally.text);
        const char *word = count == 1 ? RESULTS[others[i]].one : RESULTS[others[i]].several;
        if (count) snprintf(tally.text + used, sizeof tally.text - used, ", %zu %s", count, word);
    }
    return tally;
}

void listing_print_case(const Suite *suite, Case *item) {
    bool shown = item->outcome.status != STATUS_OK || (!suite->batch.quiet && item->result != CASE_SKIPPED);
    if (shown) {
        const char *label = listing_label(item->result);
        print_inked(stdout, RESULTS[item->result].ink, label);
        fputs(&INDENT[strlen(label)], stdout);
        print_plain(stdout, item->result == CASE_WRITTEN ? item->golden : item->path);
        if (item->reason) printf(": %s", item->reason);
        putchar('\n');
        fflush(stdout);
    }
    print_messages(stderr, "", &item->outcome.messages);
    if (shown) print_messages(stdout, INDENT, &item->details);
}

static void print_orphans(const Suite *suite, const char *lead) {
    for (size_t i = 0; i < suite->orphans.count; i++) {
        fputs(lead, stdout);
        print_plain(stdout, suite->orphans.items[i]);
        puts(": no scenario has this golden");
    }
}

void listing_print_end(const Suite *suite, const char *passed) {
    print_orphans(suite, "stale  ");
    bool fine = !suite->counts[CASE_FAILED] && !suite->counts[CASE_ERROR] && !suite->counts[CASE_NOT_RUN];
    if (fine && suite->batch.quiet) return;
    print_inked(stdout, fine ? INK_GREEN : INK_RED, listing_tally(suite, passed).text);
    putchar('\n');
}

void listing_print_tap_plan(const Suite *suite) {
    printf("TAP version 13\n1..%zu%s\n", suite->batch.size,
           suite->batch.size ? "" : " # SKIP this shard is empty");
}

void listing_print_tap_case(const Suite *suite, Case *item) {
    printf("%sok %zu - ", item->outcome.status == STATUS_OK ? "" : "not ", (size_t)(item - suite->cases) + 1);
    // An unescaped # would start a directive, which can turn a failure into a pass.
    for (const char *next = item->path; *next; next++) {
        if (*next == '#' || *next == '\\') putchar('\\');
        print_plain(stdout, (char[]){*next, '\0'});
    }
    puts(item->result == CASE_SKIPPED ? " # SKIP a fragment" : "");
    if (item->outcome.status != STATUS_OK) printf("# %s\n", item->reason);
    print_messages(stdout, "# ", &item->outcome.messages);
    print_messages(stdout, "# ", &item->details);
}

void listing_print_tap_end(const Suite *suite) {
    print_orphans(suite, "# ");
    printf("# %s\n", listing_tally(suite, "passed").text);
    if (suite->counts[CASE_NOT_RUN]) puts("Bail out! Some scenarios were not started.");
}
