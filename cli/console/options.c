#include "cli/console/options.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

#include "formats/asset/number.h"
#include "formats/nearest.h"
#include "formats/path.h"
#include "formats/picture/picture.h"

// What getopt_long returns for an operand, and for the flag at index 0 when it is given by name.
enum { OPERAND = 1, FIRST_FLAG = 256 };

bool options_read_count(const char *text, size_t length, uint32_t *count) {
    unsigned long long value = strtoull(text, NULL, 10);
    *count = (uint32_t)value;
    return length > 0 && strspn(text, "0123456789") == length && value <= UINT32_MAX;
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
        if (flag->kind == FLAG_PATH && strcmp(text, "-") == 0)
            return error_set(error, ERROR_INPUT,
                             "--%s takes a path, and '-' is none; for a file of that name give ./-",
                             flag->name);
        // Every guard would find nothing there, and the folder would then be made.
        if (flag->kind == FLAG_PATH && path_leaves_missing_folder(text))
            return error_set(
                error, ERROR_INPUT,
                "--%s %s has '..' after a folder that is not there; give the path without that detour",
                flag->name, text);
        *(const char **)field = text;
        return *text || error_set(error, ERROR_INPUT, "--%s is empty", flag->name);
    }
}

// The flag that the word names after its dashes, or NULL. A part of a name will not do.
static const Flag *find_named(const Command *command, const char *word) {
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    for (const Flag *flag = command->flags; flag->name; flag++)
        if (strlen(flag->name) == length && strncmp(flag->name, name, length) == 0) return flag;
    return NULL;
}

static bool refuse_flag(const Command *command, const char *word, Error *error) {
    char *typed = strndup(word, strcspn(word, "="));
    if (!typed) return error_no_memory(error);
    Nearest nearest = {.word = typed + strspn(typed, "-")};
    for (const Flag *flag = command->flags; flag->name; flag++) nearest_offer(&nearest, flag->name);
    nearest_offer(&nearest, "help");
    error_set(error, ERROR_INPUT, "%s has no flag %s", command->name, typed);
    if (nearest.best && error->text)
        error_set(error, ERROR_INPUT, "%s; did you mean --%s?", error_message(error), nearest.best);
    free(typed);
    return false;
}

// `found` is what getopt_long has made of the word.
static bool take_flag(Arguments *arguments, const Command *command, const char *word, int found, Error *error) {
    int code = found == '?' || found == ':' ? optopt : found;
    const Flag *flag = command->flags, *named = find_named(command, word);
    while (flag->name && code != FIRST_FLAG + (flag - command->flags) && (!code || code != flag->letter))
        flag++;
    // -output is a slip for --output, not a file named "utput".
    if (!flag->name || named != (code >= FIRST_FLAG ? flag : NULL)) return refuse_flag(command, word, error);
    void *field = field_of(flag, arguments->options);
    if (flag->kind == FLAG_SWITCH) {
        *(bool *)field = true;
        return found != '?' || error_set(error, ERROR_INPUT, "--%s takes no value", flag->name);
    }
    bool joined = optarg > word && optarg <= word + strlen(word);
    if (!optarg || (!joined && strncmp(optarg, "--", 2) == 0))
        return error_set(error, ERROR_INPUT, "--%s needs a value", flag->name);
    return store_value(flag, optarg + (joined && !named && *optarg == '='), field, error);
}

// A command's flags as getopt_long wants them.
typedef struct FlagTables {
    ARRAY(struct option) names;
    Text letters;
} FlagTables;

static bool make_tables(FlagTables *tables, const Command *command) {
    // Operands come in their turn, and a missing value is told from an unknown flag.
    text_add(&tables->letters, "-:h");
    for (const Flag *flag = command->flags; flag->name; flag++) {
        int takes = flag->kind == FLAG_SWITCH ? no_argument : required_argument;
        struct option name = {flag->name, takes, NULL, FIRST_FLAG + (int)(flag - command->flags)};
        if (!ARRAY_PUSH(tables->names, name)) return false;
        if (flag->letter) text_format(&tables->letters, "%c%s", flag->letter, takes == no_argument ? "" : ":");
    }
    return ARRAY_PUSH(tables->names, (struct option){"help", no_argument, NULL, 'h'}) &&
           ARRAY_PUSH(tables->names, (struct option){0}) && *text_string(&tables->letters);
}

static bool read_words(Arguments *arguments, const Command *command, char *const *words,
                       const FlagTables *tables, Error *error) {
    int count = 0;
    while (words[count]) count++;
    for (;;) {
        const char *word = words[optind];
        int found = getopt_long(count, words, tables->letters.items, tables->names.items, NULL);
        if (found == -1) break;
        if (found == 'h') return arguments->wants_help = true;
        if (found == OPERAND && !ARRAY_PUSH(arguments->operands, word)) return error_no_memory(error);
        if (found != OPERAND && !take_flag(arguments, command, word, found, error)) return false;
    }
    for (; optind < count; optind++)
        if (!ARRAY_PUSH(arguments->operands, words[optind])) return error_no_memory(error);
    return true;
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
    FlagTables tables = {0};
    bool read = make_tables(&tables, command) ? read_words(arguments, command, words, &tables, error)
                                              : error_no_memory(error);
    ARRAY_FREE(tables.names);
    text_free(&tables.letters);
    return read && (arguments->wants_help || check_operands(command, &arguments->operands, error));
}

void options_free(Arguments *arguments, const Command *command) {
    for (const Flag *flag = command->flags; arguments->options && flag->name; flag++)
        if (flag->kind == FLAG_LIST) ARRAY_FREE(*(TextArray *)field_of(flag, arguments->options));
    free(arguments->options);
    ARRAY_FREE(arguments->operands);
}

static bool read_side(const char *text, size_t length, uint32_t *side) {
    return options_read_count(text, length, side) && *side >= PICTURE_SMALLEST_SIDE &&
           *side <= PICTURE_LARGEST_SIDE;
}

bool options_read_size(const char *text, uint32_t *width, uint32_t *height, Error *error) {
    if (!text) return true;
    size_t length = strcspn(text, "x");
    const char *rest = text[length] ? text + length + 1 : NULL;
    return (read_side(text, length, width) && (!rest || read_side(rest, strlen(rest), height))) ||
           error_set(error, ERROR_INPUT, "--size takes WIDTH or WIDTHxHEIGHT, from %d to %d pixels, not '%s'",
                     PICTURE_SMALLEST_SIDE, PICTURE_LARGEST_SIDE, text);
}
