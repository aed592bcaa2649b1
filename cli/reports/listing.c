#include "cli/reports/listing.h"

#include <string.h>

#include "cli/reports/causes.h"

#define INDENT "       "

static const struct {
    const char *label;
    Ink ink;
    const char *one, *several; // after a count
} RESULTS[CASE_RESULT_COUNT] = {
    [CASE_NOT_RUN] = {"ERROR", INK_RED, "not started", "not started"},
    [CASE_PASSED] = {"ok", INK_GREEN, NULL, NULL},
    [CASE_WRITTEN] = {"wrote", INK_YELLOW, "written", "written"},
    [CASE_STALE] = {"stale", INK_RED, "stale golden", "stale goldens"},
    [CASE_REMOVED] = {"pruned", INK_YELLOW, "pruned", "pruned"},
    [CASE_SKIPPED] = {"skip", INK_YELLOW, "fragment skipped", "fragments skipped"},
    [CASE_FAILED] = {"FAIL", INK_RED, "failed", "failed"},
    [CASE_ERROR] = {"ERROR", INK_RED, "error", "errors"},
};

const char *listing_label(CaseResult result) { return RESULTS[result].label; }

Tally listing_tally(const Suite *suite, const char *passed) {
    static const CaseResult others[] = {CASE_WRITTEN, CASE_REMOVED, CASE_FAILED, CASE_STALE,
                                        CASE_ERROR,   CASE_NOT_RUN, CASE_SKIPPED};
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
    bool shown = item->outcome.status != STATUS_OK || item->result == CASE_STALE ||
                 (!suite->batch.quiet && item->result != CASE_SKIPPED);
    if (shown) {
        const char *label = listing_label(item->result);
        print_inked(stdout, RESULTS[item->result].ink, label);
        fputs(&INDENT[strlen(label)], stdout);
        print_plain(stdout,
                    item->result == CASE_WRITTEN || item->result == CASE_REMOVED ? item->golden : item->path);
        if (item->reason) printf(": %s", item->reason);
        if (item->gist.count) fputs("; ", stdout);
        print_plain(stdout, item->gist.count ? text_string(&item->gist) : "");
        putchar('\n');
        fflush(stdout);
    }
    print_messages(stderr, "", &item->outcome.messages);
    // With a cause they wait for the end, where it is known who shares it.
    if (shown && !item->cause.count) print_messages(stdout, INDENT, &item->details);
}

static bool print_cause(const Suite *suite, CauseGroup group) {
    Text lines = {0};
    print_plain(stdout, group.cases[0]->path);
    if (group.count == 1) {
        puts(":");
        text_add_bytes(&lines, group.cases[0]->details.items, group.cases[0]->details.count);
    } else {
        printf(" and %zu more have one cause:\n", group.count - 1);
        causes_describe(&lines, suite, group);
    }
    print_messages(stdout, INDENT, &lines);
    bool failed = lines.failed;
    text_free(&lines);
    return !failed;
}

Status listing_print_end(const Suite *suite, const char *passed) {
    CauseGroups causes = {0};
    bool told = causes_gather(&causes, suite), fine = !suite->counts[CASE_NOT_RUN];
    if (causes.groups.count) putchar('\n');
    for (size_t i = 0; told && i < causes.groups.count; i++) told = print_cause(suite, causes.groups.items[i]);
    causes_free(&causes);
    for (size_t i = 0; i < suite->cases.count; i++) fine &= suite->cases.items[i].outcome.status == STATUS_OK;
    if (!fine || !suite->batch.quiet) {
        print_inked(stdout, fine ? INK_GREEN : INK_RED, listing_tally(suite, passed).text);
        putchar('\n');
    }
    return told ? STATUS_OK : print_no_memory();
}

void listing_print_tap_plan(const Suite *suite) {
    printf("TAP version 13\n1..%zu%s\n", suite->cases.count,
           suite->cases.count ? "" : " # SKIP this shard is empty");
}

void listing_print_tap_case(const Suite *suite, Case *item) {
    printf("%sok %zu - ", item->outcome.status == STATUS_OK ? "" : "not ",
           (size_t)(item - suite->cases.items) + 1);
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
    printf("# %s\n", listing_tally(suite, "passed").text);
    if (suite->counts[CASE_NOT_RUN]) puts("Bail out! Some scenarios were not started.");
}
