#include "cli/reports/junit.h"

#include "formats/file.h"

static void add_fault(Text *xml, Case *item) {
    const char *element = item->result == CASE_FAILED || item->result == CASE_STALE ? "failure" : "error";
    text_format(xml, "      <%s message=\"", element);
    text_add_xml(xml, item->reason);
    text_add(xml, "\">");
    text_add_xml(xml, text_string(&item->outcome.messages));
    text_add_xml(xml, text_string(&item->details));
    text_format(xml, "</%s>\n", element);
}

static void add_measures(Text *xml, const MeasureResults *measures) {
    if (!measures->list.count) return;
    text_add(xml, "      <properties>\n");
    for (size_t i = 0; i < measures->list.count; i++) {
        text_add(xml, "        <property name=\"");
        text_add_xml(xml, measures->list.items[i].name);
        text_add(xml, "\" value=\"");
        measure_add_value(xml, measures->list.items[i].value, "");
        text_add(xml, "\"/>\n");
    }
    text_add(xml, "      </properties>\n");
}

static void add_case(Text *xml, Case *item) {
    text_add(xml, "    <testcase classname=\"topple\" name=\"");
    text_add_xml(xml, item->path);
    text_add(xml, "\" file=\"");
    text_add_xml(xml, item->path);
    text_format(xml, "\" time=\"%.3f\">\n", item->seconds);
    add_measures(xml, &item->outcome.measures);
    if (item->result != CASE_PASSED) {
        add_fault(xml, item);
    } else if (item->outcome.messages.count) {
        text_add(xml, "      <system-err>");
        text_add_xml(xml, text_string(&item->outcome.messages));
        text_add(xml, "</system-err>\n");
    }
    text_add(xml, "    </testcase>\n");
}

// A fragment is no test, so it is left out rather than shown as one that was skipped. But Jenkins fails a file
// with no test at all, so a shard that has none is itself shown as skipped.
bool junit_write(const Suite *suite, const char *path, Error *error) {
    const size_t *counts = suite->counts;
    size_t tests = suite->cases.count - counts[CASE_SKIPPED];
    Text xml = {0};
    text_add(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (int level = 0; level < 2; level++)
        text_format(&xml, "%s name=\"topple\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
                    level ? "  <testsuite" : "<testsuites", tests ? tests : 1,
                    counts[CASE_FAILED] + counts[CASE_STALE], counts[CASE_ERROR] + counts[CASE_NOT_RUN],
                    suite->seconds);
    for (size_t i = 0; i < suite->cases.count; i++)
        if (suite->cases.items[i].result != CASE_SKIPPED) add_case(&xml, &suite->cases.items[i]);
    if (!tests)
        text_format(&xml,
                    "    <testcase classname=\"topple\" name=\"shard %u of %u\" time=\"0\">\n"
                    "      <skipped message=\"it has no scenario\"/>\n    </testcase>\n",
                    suite->batch.shard.index + 1, suite->batch.shard.count);
    text_add(&xml, "  </testsuite>\n</testsuites>\n");
    bool ok = file_save_text(path, &xml, error);
    text_free(&xml);
    return ok;
}
