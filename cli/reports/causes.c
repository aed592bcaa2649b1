#include "cli/reports/causes.h"

#include <string.h>

static int compare_causes(const Case *a, const Case *b) {
    if (a->cause.count != b->cause.count) return a->cause.count > b->cause.count ? 1 : -1;
    return memcmp(a->cause.items, b->cause.items, a->cause.count);
}

static int compare_cases(const void *left, const void *right) {
    const Case *a = *(const Case *const *)left, *b = *(const Case *const *)right;
    int order = compare_causes(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static int compare_groups(const void *left, const void *right) {
    size_t a = ((const CauseGroup *)left)->cases[0]->number, b = ((const CauseGroup *)right)->cases[0]->number;
    return (a > b) - (a < b);
}

bool causes_gather(CauseGroups *causes, const Suite *suite) {
    for (size_t i = 0; i < suite->cases.count; i++)
        if (suite->cases.items[i].cause.count && !ARRAY_PUSH(causes->cases, &suite->cases.items[i]))
            return false;
    if (causes->cases.count == 0) return true;
    const Case **cases = causes->cases.items;
    qsort(cases, causes->cases.count, sizeof *cases, compare_cases);
    for (size_t first = 0, end = 0; first < causes->cases.count; first = end) {
        while (end < causes->cases.count && compare_causes(cases[first], cases[end]) == 0) end++;
        if (!ARRAY_PUSH(causes->groups, (CauseGroup){cases + first, end - first})) return false;
    }
    qsort(causes->groups.items, causes->groups.count, sizeof(CauseGroup), compare_groups);
    return true;
}

void causes_free(CauseGroups *causes) {
    ARRAY_FREE(causes->groups);
    ARRAY_FREE(causes->cases);
}

void causes_describe(Text *text, const Suite *suite, CauseGroup group) {
    text_add_bytes(text, group.cases[0]->cause.items, group.cases[0]->cause.count);
    cases_add_bless_command(text, suite, group.cases, group.count);
}
