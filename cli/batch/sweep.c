#include "cli/batch/sweep.h"

#include <string.h>

#include "cli/console/options.h"
#include "formats/asset/number.h"
#include "formats/path.h"
#include "sim/math/functions.h"

// FIRST..LAST[:COUNT[:log]]
typedef struct ValueRange {
    double first, last;
    uint32_t count;
    bool logarithmic;
} ValueRange;

// Text that does not start with a number and two dots is no range, such as the path ../a.obj.
static bool starts_as_range(const char *text, double *first) {
    const char *dots = strstr(text, "..");
    char number[64];
    if (!dots || (size_t)(dots - text) >= sizeof number) return false;
    snprintf(number, sizeof number, "%.*s", (int)(dots - text), text);
    return number_read(number, strlen(number), '.', first);
}

static bool parse_range(const char *text, ValueRange *range, Error *error) {
    const char *last = strstr(text, "..") + 2, *count = strchrnul(last, ':'),
               *scale = *count ? strchrnul(count + 1, ':') : count;
    range->logarithmic = strcmp(scale, ":log") == 0;
    if (*last == '.' || !number_read(last, (size_t)(count - last), '.', &range->last) ||
        !isfinite(range->last - range->first) || (*scale && !range->logarithmic) ||
        (*count &&
         (!options_read_count(count + 1, (size_t)(scale - count - 1), &range->count) || range->count < 2)))
        return error_set(
            error, ERROR_INPUT,
            "'%s' is no range: 2..8:4 gives 4 even values from 2 to 8, and there must be at least 2", text);
    if (range->logarithmic && !(range->first > 0 && range->last > 0))
        return error_set(error, ERROR_INPUT, "'%s' needs both of its ends above 0", text);
    if (*count) return true;
    range->count = (uint32_t)fmin(fabs(range->last - range->first) + 1, MAX_RUNS + 1);
    return (range->first == floor(range->first) && range->last == floor(range->last)) ||
           error_set(error, ERROR_INPUT, "the ends of '%s' are not whole, so it needs a count, as in %s:5",
                     text, text);
}

// Rounded to 13 digits of its scale, so that a third of the way from 0 to 0.9 reads 0.3.
static const char *range_value(ValueRange range, uint32_t index, Arena *arena) {
    double gaps = range.count > 1 ? range.count - 1 : 1, step = (range.last - range.first) / gaps;
    double value = range.logarithmic ? range.first * math_power(range.last / range.first, index / gaps)
                                     : range.first + step * index;
    if (!range.logarithmic && step == floor(step) && value == floor(value) && fabs(value) < 0x1p53)
        return path_format(arena, "%.0f", value + 0.0);
    double scale = range.logarithmic || index == 0 ? fabs(value) : fmax(fabs(range.first), fabs(range.last));
    if (index + 1 == range.count) scale = fabs(value = range.last);
    int digits = 13;
    for (; digits > 0 && 10 * fabs(value) <= scale; digits--) scale /= 10;
    return path_format(arena, "%.*g", digits, digits ? value : 0);
}

static bool add_values(TextArray *values, const char *text, Arena *arena, Error *error) {
    ValueRange range = {0};
    if (!starts_as_range(text, &range.first)) return ARRAY_PUSH(*values, text) || error_no_memory(error);
    if (!parse_range(text, &range, error)) return false;
    if (values->count + range.count > MAX_RUNS)
        return error_set(error, ERROR_INPUT, "that makes more than %d runs", MAX_RUNS);
    for (uint32_t i = 0; i < range.count; i++) {
        const char *value = range_value(range, i, arena);
        if (!value || !ARRAY_PUSH(*values, value)) return error_no_memory(error);
    }
    return true;
}

static bool list_values(TextArray *values, const char *list, Arena *arena, Error *error) {
    TextArray written = {0};
    bool listed = scenario_split_values(list, &written, arena, error);
    for (size_t i = 0; listed && i < written.count; i++)
        listed = add_values(values, written.items[i], arena, error);
    ARRAY_FREE(written);
    return listed;
}

static bool parse_key(SweptKey *key, const char *flag, Arena *arena, Error *error) {
    const char *equals = strchr(flag, '=');
    if (!equals || equals == flag)
        return error_set(error, ERROR_INPUT, "--sweep takes PATH=A,B,..., not '%s'", flag);
    key->path = path_format(arena, "%.*s", (int)(equals - flag), flag);
    if (!key->path) return error_no_memory(error);
    if (!list_values(&key->values, equals + 1, arena, error))
        return error_set(error, error->kind, "--sweep %s: %s", key->path, error_message(error));

    key->overrides = arena_allocate(arena, key->values.count, sizeof *key->overrides);
    if (!key->overrides) return error_no_memory(error);
    for (size_t i = 0; i < key->values.count; i++) {
        key->overrides[i] = path_format(arena, "%s=%s", key->path, key->values.items[i]);
        if (!key->overrides[i]) return error_no_memory(error);
    }
    return true;
}

bool sweep_parse(Sweep *sweep, const TextArray *flags, Error *error) {
    sweep->keys = arena_allocate(&sweep->arena, flags->count, sizeof *sweep->keys);
    if (!sweep->keys) return error_no_memory(error);
    sweep->key_count = flags->count;
    sweep->size = 1;
    for (size_t i = flags->count; i-- > 0;) {
        SweptKey *key = &sweep->keys[i];
        if (!parse_key(key, flags->items[i], &sweep->arena, error)) return false;
        for (size_t later = i + 1; later < flags->count; later++)
            if (strcmp(key->path, sweep->keys[later].path) == 0)
                return error_set(error, ERROR_INPUT, "--sweep %s is given twice; put its values in one list",
                                 key->path);
        if (key->values.count > MAX_RUNS / sweep->size)
            return error_set(error, ERROR_INPUT, "the sweep has more than %d combinations", MAX_RUNS);
        key->stride = sweep->size;
        sweep->size *= key->values.count;
    }
    return true;
}

void sweep_free(Sweep *sweep) {
    for (size_t i = 0; i < sweep->key_count; i++) ARRAY_FREE(sweep->keys[i].values);
    arena_free(&sweep->arena);
}
