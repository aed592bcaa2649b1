#include "cli/console/options.h"

#include <math.h>
#include <string.h>

#include "formats/asset/number.h"
#include "formats/nearest.h"

enum { LONGEST_FLAG = 63 };

bool options_read_count(const char *text, size_t length, uint32_t *count) {
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9') return false;
        value = value * 10 + (uint64_t)(text[i] - '0');
        if (value > UINT32_MAX) return false;
    }
    *count = (uint32_t)value;
    return length > 0;
}

static bool is_in_range(const Flag *flag, double value) {
    return value >= flag->low && (flag->high == 0 || value <= flag->high);
}

static bool refuse_number(const Flag *flag, const char *text, Error *error) {
    const char *kind = flag->kind == FLAG_COUNT ? "a whole number" : "a number";
    if (flag->high == 0)
        return error_set(error, ERROR_INPUT, "--%s takes %s of %.10g or more, not '%s'", flag->name, kind,
                         flag->low, text);
    return error_set(error, ERROR_INPUT, "--%s takes %s from %.10g to %.10g, not '%s'", flag->name, kind,
                     flag->low, flag->high, text);
}

static bool read_number(const Flag *flag, const char *text, double *number, Error *error) {
    bool decimal = number_read(text, strlen(text), '.', number);
    return (decimal && isfinite(*number) && is_in_range(flag, *number)) || refuse_number(flag, text, error);
}

static bool read_choice(const Flag *flag, const char *text, uint32_t *choice, Error *error) {
    for (*choice = 0; flag->choices[*choice]; ++*choice)
        if (strcmp(text, flag->choices[*choice]) == 0) return true;
    error_set(error, ERROR_INPUT, "--%s takes %s", flag->name, flag->choices[0]);
    for (const char *const *next = flag->choices + 1; *next && error->text; next++)
        error_set(error, ERROR_INPUT, "%s%s%s", error_message(error), next[1] ? ", " : " or ", *next);
    return error->text && error_set(error, ERROR_INPUT, "%s, not '%s'", error_message(error), text);
}

static void *field_of(const Flag *flag, void *options) { return (char *)options + flag->offset; }

static bool store_value(const Flag *flag, const char *text, void *field, Error *error) {
    switch (flag->kind) {
    case FLAG_COUNT:
        return (options_read_count(text, strlen(text), field) && is_in_range(flag, *(uint32_t *)field)) ||
               refuse_number(flag, text, error);
    case FLAG_NUMBER:
        return read_number(flag, text, field, error);
    case FLAG_CHOICE:
        return read_choice(flag, text, field, error);
    case FLAG_LIST:
        return ARRAY_PUSH(*(TextArray *)field, text) || error_no_memory(error);
    default:
        *(const char **)field = text;
        return *text || error_set(error, ERROR_INPUT, "--%s is empty", flag->name);
    }
}

static bool has_name(const Flag *flag, const char *name, size_t length) {
    return strlen(flag->name) == length && strncmp(flag->name, name, length) == 0;
}

// Also finds the value that is joined to it, as in --steps=5 and -j4.
static const Flag *find_flag(const Command *command, const char *word, const char **joined, Error *error) {
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    char typed[LONGEST_FLAG + 1];
    snprintf(typed, sizeof typed, "%.*s", (int)length, name);
    Nearest nearest = {.word = typed};
    const Flag *by_letter = NULL;
    bool lacks_dash = false;
    for (const Flag *flag = command->flags; flag->name; flag++) {
        if (is_long && has_name(flag, name, length)) {
            *joined = name[length] ? name + length + 1 : NULL;
            return flag;
        }
        if (!is_long && flag->letter == *name) by_letter = flag;
        // -output is a slip for --output, not a file named "utput".
        lacks_dash |= has_name(flag, name, length);
        nearest_offer(&nearest, flag->name);
    }
    if (by_letter && !lacks_dash) {
        *joined = name[1] ? name + 1 + (name[1] == '=') : NULL;
        return by_letter;
    }
    nearest_offer(&nearest, "help");
    error_set(error, ERROR_INPUT, "%s has no flag %.*s", command->name, (int)(name + length - word), word);
    if (nearest.best && error->text)
        error_set(error, ERROR_INPUT, "%s; did you mean --%s?", error_message(error), nearest.best);
    return NULL;
}

// Moves `words` on to the last word that the flag uses.
static bool parse_flag(Arguments *arguments, const Command *command, char *const **words, Error *error) {
    const char *value = NULL;
    const Flag *flag = find_flag(command, **words, &value, error);
    if (!flag) return false;
    void *field = field_of(flag, arguments->options);
    if (flag->kind == FLAG_SWITCH) {
        *(bool *)field = true;
        return !value || error_set(error, ERROR_INPUT, "--%s takes no value", flag->name);
    }
    if (!value) {
        value = *++*words;
        if (!value || strncmp(value, "--", 2) == 0)
            return error_set(error, ERROR_INPUT, "--%s needs a value", flag->name);
    }
    return store_value(flag, value, field, error);
}

static bool check_operands(const Command *command, const TextArray *operands, Error *error) {
    if (operands->count < command->min_operands)
        return error_set(error, ERROR_INPUT, "%s needs %s", command->name, command->operands);
    if (operands->count > command->max_operands)
        return error_set(error, ERROR_INPUT, "%s takes %s, so '%s' is one too many", command->name,
                         command->operands, operands->items[command->max_operands]);
    return true;
}

bool options_parse(Arguments *arguments, const Command *command, char *const *words, Error *error) {
    arguments->options = memory_allocate(1, command->options_size);
    if (!arguments->options) return error_no_memory(error);
    if (command->defaults) memcpy(arguments->options, command->defaults, command->options_size);
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        if (flags_ended || word[0] != '-' || !word[1]) {
            if (!ARRAY_PUSH(arguments->operands, word)) return error_no_memory(error);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            return arguments->wants_help = true;
        } else if (!parse_flag(arguments, command, &words, error)) {
            return false;
        }
    }
    return check_operands(command, &arguments->operands, error);
}

void options_free(Arguments *arguments, const Command *command) {
    for (const Flag *flag = command->flags; arguments->options && flag->name; flag++)
        if (flag->kind == FLAG_LIST) ARRAY_FREE(*(TextArray *)field_of(flag, arguments->options));
    free(arguments->options);
    ARRAY_FREE(arguments->operands);
}
