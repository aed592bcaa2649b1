#include "cli/reports/page.h"

#include <ctype.h>

#include "cli/batch/paths.h"
#include "cli/reports/listing.h"
#include "formats/file.h"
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
    ".ok { color: #2a8a3e; } .FAIL, .ERROR { color: #d33; font-weight: bold; } .skip { color: gray; }\n"
    "</style>\n";

// Only characters that mean the same in a file's name and in a link.
static void name_evidence(Case *item) {
    const char *name = file_base_name(item->path), *end = file_ending(name);
    text_format(&item->evidence, "%zu-", item->number);
    for (const char *next = name; next < end && next - name < LONGEST_STEM; next++)
        text_add_bytes(&item->evidence, isalnum((unsigned char)*next) || *next == '-' ? next : "_", 1);
}

// A run that no page can hold still has its dump, so that is a remark and not a failure.
static bool keep_viewer(const Suite *suite, Case *item, const char *dump, const char *page, bool comparable,
                        Error *error) {
    ViewerOptions options = viewer_options(dump, page);
    options.title = item->path;
    options.ghost = comparable ? item->golden : NULL;
    options.nearness = suite_nearness(suite);
    Text warnings = {0};
    item->has_viewer = viewer_write(options, NULL, &warnings, error);
    text_free(&warnings);
    if (item->has_viewer) text_format(&item->details, "Watch it in %s\n", page);
    if (item->has_viewer || error->kind != ERROR_INPUT) return item->has_viewer;
    text_format(&item->details, "No page plays it: %s\n", error_message(error));
    error_clear(error);
    return true;
}

bool page_keep_evidence(const Suite *suite, Case *item, const char *folder, const char *dump, bool comparable,
                        Error *error) {
    name_evidence(item);
    Arena arena = {0};
    const char *stem = path_join(&arena, folder, text_string(&item->evidence));
    const char *kept = stem && !item->evidence.failed ? path_format(&arena, "%s.traj", stem) : NULL;
    bool ok = kept ? file_copy(dump, kept, error) : error_no_memory(error);
    if (ok)
        text_format(&item->details, "The new dump is %s\n", kept);
    else
        text_free(&item->evidence);
    const char *page = ok ? path_format(&arena, "%s.html", stem) : NULL;
    ok = ok && (page ? keep_viewer(suite, item, kept, page, comparable, error) : error_no_memory(error));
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

static void add_orphans(Text *html, const TextArray *orphans) {
    if (!orphans->count) return;
    text_add(html, "<h2>Goldens with no scenario</h2>\n<ul>\n");
    for (size_t i = 0; i < orphans->count; i++) {
        text_add(html, "<li>");
        text_add_xml(html, orphans->items[i]);
        text_add(html, "</li>\n");
    }
    text_add(html, "</ul>\n");
}

bool page_write_index(const Suite *suite, const char *folder, Error *error) {
    Text html = {0};
    text_add(&html, HEAD);
    text_format(&html, "<h1>%s</h1>\n", listing_tally(suite, "passed").text);
    Shard shard = suite->batch.shard;
    if (shard.count > 1) text_format(&html, "<p>Shard %u of %u</p>\n", shard.index + 1, shard.count);
    for (size_t i = 0; i < suite->batch.size; i++)
        if (suite->cases[i].outcome.status != STATUS_OK) add_failure(&html, &suite->cases[i]);
    text_add(&html, "<h2>Scenarios</h2>\n<table>\n"
                    "<tr><th>Result</th><th>Scenario</th><th>Reason</th><th>Seconds</th></tr>\n");
    for (size_t i = 0; i < suite->batch.size; i++) add_row(&html, &suite->cases[i]);
    text_add(&html, "</table>\n");
    add_orphans(&html, &suite->orphans);
    text_add(&html, "</html>\n");

    Arena arena = {0};
    const char *path = path_join(&arena, folder, "index.html");
    bool ok = path ? file_save_text(path, &html, error) : error_no_memory(error);
    arena_free(&arena);
    text_free(&html);
    return ok;
}
