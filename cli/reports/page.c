#include "cli/reports/page.h"

#include <ctype.h>
#include <unistd.h>

#include "cli/reports/causes.h"
#include "cli/reports/listing.h"
#include "formats/file.h"
#include "formats/path.h"
#include "formats/viewer/viewer.h"

// Of a scenario's name, in the names of its files. The case's number keeps those apart.
enum { LONGEST_STEM = 80 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>topple check</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif; }\n"
    "body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }\n"
    "section { border-left: 4px solid #d33; padding-left: 1rem; margin: 1.5rem 0; }\n"
    "h3 { margin: 0; overflow-wrap: anywhere; } p { margin: .4rem 0; } a { margin-right: 1.5rem; }\n"
    "pre { background: #8882; padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere; }\n"
    "table { border-collapse: collapse; width: 100%; }\n"
    "td, th { text-align: left; padding: .25rem .6rem; border-bottom: 1px solid #8884; }\n"
    "td:last-child, th:last-child { text-align: right; }\n"
    "td { overflow-wrap: anywhere; } td[class] { white-space: nowrap; } td a { margin: 0; }\n"
    "@media (max-width: 640px) { table, pre { font-size: 13px; } td, th { padding: .25rem; } }\n"
    ".ok { color: #2a8a3e; } .FAIL, .ERROR, .stale { color: #d33; font-weight: bold; } .skip { color: gray; }\n"
    "</style>\n";

bool page_open_report(Report *report, Error *error) {
    report->index = path_join(&report->arena, report->folder, "index.html");
    return (report->index || error_no_memory(error)) && file_make_folders(report->folder, error) &&
           receipt_open(&report->receipt, report->index, error) &&
           receipt_allows(&report->receipt, report->index, "move or delete it, or give --report another folder",
                          error);
}

void page_free_report(Report *report) {
    receipt_free(&report->receipt);
    arena_free(&report->arena);
}

// Only characters that mean the same in a file's name and in a link.
static void name_evidence(Case *item) {
    const char *name = file_base_name(item->path), *end = file_ending(name);
    text_format(&item->evidence, "%zu-", item->number);
    for (const char *next = name; next < end && next - name < LONGEST_STEM; next++)
        text_add_bytes(&item->evidence, isalnum((unsigned char)*next) || *next == '-' ? next : "_", 1);
}

// A run that no page can hold still has its dump, so that is a remark and not a failure.
static bool keep_viewer(Report *report, const Suite *suite, Case *item, ViewerOptions options, const char *page,
                        Error *error) {
    options.title = item->path;
    options.nearness = case_nearness(suite, item);
    options.nearness.scope.only_measures = false; // the page plots how far the bodies part
    Text warnings = {0};
    item->has_viewer = viewer_write(options, NULL, &warnings, error) &&
                       receipt_copy(&report->receipt, options.output, page, error);
    unlink(options.output);
    text_free(&warnings);
    if (item->has_viewer) text_format(&item->details, "Watch it in %s\n", page);
    if (item->has_viewer || error->kind != ERROR_INPUT) return item->has_viewer;
    text_format(&item->details, "No page plays it: %s\n", error_message(error));
    error_clear(error);
    return true;
}

bool page_keep_evidence(Report *report, const Suite *suite, Case *item, const char *dump, bool comparable,
                        Error *error) {
    name_evidence(item);
    Arena arena = {0};
    const char *stem = path_join(&arena, report->folder, text_string(&item->evidence));
    const char *kept = stem && !item->evidence.failed ? path_format(&arena, "%s.traj", stem) : NULL;
    const char *page = kept ? path_format(&arena, "%s.html", stem) : NULL,
               *draft = page ? path_format(&arena, "%s.html", dump) : NULL;
    bool ok = draft ? receipt_copy(&report->receipt, dump, kept, error) : error_no_memory(error);
    if (ok)
        text_format(&item->details, "The new dump is %s\n", kept);
    else
        text_free(&item->evidence);
    ViewerOptions options = viewer_options(kept, draft);
    options.ghost = comparable ? item->golden : NULL;
    Outcome *outcome = &item->outcome;
    if (outcome->failed_expectations)
        options.failure =
            (ViewerFailure){text_string(&outcome->messages),
                            *outcome->failed_target ? outcome->failed_target : NULL, outcome->failed_step};
    ok = ok && keep_viewer(report, suite, item, options, page, error);
    arena_free(&arena);
    return ok;
}

static void add_failure(Text *html, Case *item) {
    text_format(html, "<section id=\"case-%zu\">\n<h3>", item->number);
    text_add_xml(html, item->path);
    text_format(html, "</h3>\n<p><span class=\"%s\">%s</span> ", listing_label(item->result),
                listing_label(item->result));
    text_add_xml(html, item->reason);
    text_add(html, "</p>\n<pre>");
    text_add_xml(html, text_string(&item->outcome.messages));
    text_add_xml(html, text_string(&item->details));
    text_add(html, "</pre>\n<p>");
    const char *evidence = text_string(&item->evidence);
    if (item->has_viewer) text_format(html, "<a href=\"%s.html\">Watch it</a>", evidence);
    if (*evidence) text_format(html, "<a href=\"%s.traj\" download>The new dump</a>", evidence);
    text_add(html, "</p>\n</section>\n");
}

static void add_row(Text *html, const Case *item) {
    const char *label = listing_label(item->result);
    bool linked = item->outcome.status != STATUS_OK;
    text_format(html, "<tr><td class=\"%s\">%s</td><td>", label, label);
    if (linked) text_format(html, "<a href=\"#case-%zu\">", item->number);
    text_add_xml(html, item->path);
    text_add(html, linked ? "</a></td><td>" : "</td><td>");
    if (item->reason) text_add_xml(html, item->reason);
    text_format(html, "</td><td>%.2f</td></tr>\n", item->seconds);
}

static void add_measure_row(Text *html, const Case *item, const MeasureResult *result) {
    const MeasureResult *kept = measure_results_find(&item->golden_measures, result->name);
    text_add(html, "<tr><td>");
    text_add_xml(html, item->path);
    text_add(html, "</td><td>");
    text_add_xml(html, result->name);
    text_add(html, "</td><td>");
    text_add_xml(html, measure_reading(result->value, result->unit).text);
    text_add(html, "</td><td>");
    if (kept) text_add_xml(html, measure_reading(kept->value, kept->unit).text);
    text_add(html, "</td><td>");
    if (result->tolerance >= 0) text_add_xml(html, measure_reading(result->tolerance, result->unit).text);
    text_add(html, "</td></tr>\n");
}

static void add_measures(Text *html, const Suite *suite) {
    size_t rows = 0;
    for (size_t i = 0; i < suite->cases.count; i++) {
        const Case *item = &suite->cases.items[i];
        for (size_t k = 0; k < item->outcome.measures.list.count; k++) {
            if (rows++ == 0)
                text_add(html,
                         "<h2>Measures</h2>\n<table>\n<tr><th>Scenario</th><th>Measure</th><th>This run</th>"
                         "<th>Golden</th><th>Tolerance</th></tr>\n");
            add_measure_row(html, item, &item->outcome.measures.list.items[k]);
        }
    }
    if (rows) text_add(html, "</table>\n");
}

static void add_shared_causes(Text *html, const Suite *suite) {
    CauseGroups causes = {0};
    Text lines = {0};
    html->failed |= !causes_gather(&causes, suite);
    for (size_t i = 0; i < causes.groups.count; i++) {
        CauseGroup group = causes.groups.items[i];
        if (group.count == 1) continue;
        lines.count = 0;
        causes_describe(&lines, suite, group);
        text_format(html, "<section>\n<h3>%zu failures have one cause</h3>\n<pre>", group.count);
        text_add_xml(html, text_string(&lines));
        text_add(html, "</pre>\n</section>\n");
    }
    html->failed |= lines.failed;
    text_free(&lines);
    causes_free(&causes);
}

bool page_write_index(Report *report, const Suite *suite, Error *error) {
    Text html = {0};
    text_add(&html, HEAD);
    text_format(&html, "<h1>%s</h1>\n", listing_tally(suite, "passed").text);
    Shard shard = suite->batch.shard;
    if (shard.count > 1) text_format(&html, "<p>Shard %u of %u</p>\n", shard.index + 1, shard.count);
    add_shared_causes(&html, suite);
    for (size_t i = 0; i < suite->cases.count; i++)
        if (suite->cases.items[i].outcome.status != STATUS_OK) add_failure(&html, &suite->cases.items[i]);
    text_add(&html, "<h2>Scenarios</h2>\n<table>\n"
                    "<tr><th>Result</th><th>Scenario</th><th>Reason</th><th>Seconds</th></tr>\n");
    for (size_t i = 0; i < suite->cases.count; i++) add_row(&html, &suite->cases.items[i]);
    text_add(&html, "</table>\n");
    add_measures(&html, suite);
    text_add(&html, "</html>\n");
    bool ok = receipt_save_text(&report->receipt, report->index, &html, error) &&
              receipt_close(&report->receipt, NULL, error);
    text_free(&html);
    return ok;
}
