#include "formats/scenario/advice.h"

#include "formats/asset/number.h"

#include <string.h>

#define DIGITS "0123456789"
#define IN_A_MATERIAL "; give it in an entry of 'materials', and name that with 'material'"

// What other simulators call things, or keep elsewhere. Each has the key that stands for it, or advice.
static const struct {
    const char *section, *words, *key, *advice;
} strangers[] = {
    {"top", "bodies actors objects", NULL, "; bodies are listed under 'static', 'kinematic' and 'dynamic'"},
    {"top", "dt timestep time_step fps", "rate", "; 'rate' gives the steps a second"},
    {"top", "frames", "steps", NULL},
    {"top", "time seconds", "duration", NULL},
    {"top", "constraints", "joints", NULL},
    {"body", "type shape geometry", "sphere", "; the geometry is itself the key, as in sphere: {radius: 1}"},
    {"body", "density friction static_friction dynamic_friction restitution", NULL, IN_A_MATERIAL},
    {"body", "cube", "box", NULL},
    {"body", "hull", "convex", NULL},
    {"body", "terrain", "heightfield", NULL},
    {"box", "half_extents extents half_size", "size", "; 'size' gives the whole lengths"},
    {"capsule", "height half_height", "length", "; 'length' is the whole way between the centres of the caps"},
    {"cylinder", "height half_height", "length", "; 'length' is the whole height"},
    {"plane", "normal offset", NULL, "; place a body's plane with the body's 'position' and 'rotation'"},
    {"material", "bounce bounciness elasticity", "restitution", NULL},
    {"joint", "type", "fixed", "; the type is itself the key, as in revolute: {axis: [0, 0, 1]}"},
    {"joint", "hinge", "revolute", NULL},
    {"joint", "slider", "prismatic", NULL},
    {"joint", "ball", "spherical", NULL},
    {"joint", "weld", "fixed", NULL},
    {"joint", "spring rope", "distance", NULL},
    {"joint", "position pivot", "anchor", NULL},
    {"one_axis", "motor", "drive", NULL},
    {"limit", "min low", "lower", NULL},
    {"limit", "max high", "upper", NULL},
    {"cloth", "stiffness", NULL, "; a cloth's stiffness comes from 'preset', 'fabric' or 'phases'"},
    {"action", "time", "at", NULL},
    {"action", "body", "target", NULL},
    {"expectation", "time", "at", NULL},
    {"expectation", "body", "target", NULL},
    {"expectation", "tolerance", "within", NULL},
};

const char *advice_list(Reader *reader, const char *list, const char *word) {
    return reader_format(reader, "%s%s%s", list, *list ? ", " : "", word);
}

const char *advice_for_characters(const char *text, size_t length) {
    static const struct {
        const char *bytes, *advice;
    } lookalikes[] = {
        {"\xc2\xa0", "; there is a no-break space in it, where YAML needs a plain one"},
        {"\xe2\x88\x92", "; its minus sign must be a plain hyphen"},
        {"\xe2\x80\x93", "; its dash must be a plain hyphen"},
        {"\xe2\x80\x9c", "; its quotes must be straight ones"},
        {"\xe2\x80\x98", "; its quotes must be straight ones"},
    };
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (memmem(text, length, lookalikes[i].bytes, strlen(lookalikes[i].bytes))) return lookalikes[i].advice;
    return "";
}

static bool is_among(const char *word, const char *words) {
    KeyText each;
    for (uint32_t i = 0; key_choice(&(Key){.choices = words}, i, &each); i++)
        if (strcmp(each.text, word) == 0) return true;
    return false;
}

static const char *for_stranger(Reader *reader, const Key *holder, const char *word, const Key **meant) {
    const Section *section = holder->section();
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        if (strcmp(strangers[i].section, section->name) != 0 || !is_among(word, strangers[i].words)) continue;
        *meant = strangers[i].key ? key_find(section, strangers[i].key) : NULL;
        if (*meant && !key_serves(*meant, holder->variant)) return "";
        return strangers[i].advice ? strangers[i].advice
                                   : nearest_hint(reader, &(Nearest){.best = strangers[i].key});
    }
    return "";
}

static bool takes(const Key *holder, const char *word) {
    const Key *key = holder && holder->section ? key_find(holder->section(), word) : NULL;
    return key && key_serves(key, holder->variant);
}

// The keys of the holder's section that take the word inside them. If `written`, only those that it has.
static const char *list_takers(Reader *reader, const Key *holder, const Node *written, const char *word) {
    const Section *section = holder->section();
    const char *list = "";
    for (const Key *key = section->keys; key < section->keys + section->count; key++)
        if (key_serves(key, holder->variant) && takes(key, word) &&
            (!written || node_find(written, key_name(key))))
            list = advice_list(reader, list, reader_format(reader, "'%s'", key_name(key)));
    return list;
}

// A slip of indentation or of a brace puts a key one level too high or too low.
static const char *for_wrong_level(Reader *reader, Setting setting, const char *word) {
    const char *inner = list_takers(reader, setting.holder, setting.mapping, word);
    if (!*inner && takes(setting.outer, word))
        return reader_format(reader, "; it belongs beside '%s', not inside it", key_name(setting.holder));
    if (!*inner) inner = list_takers(reader, setting.holder, NULL, word);
    return *inner
               ? reader_format(reader, "; it belongs inside %s%s", strchr(inner, ',') ? "one of " : "", inner)
               : "";
}

static const char *for_misspelling(Reader *reader, const Key *holder, const char *word, const Key **meant) {
    const Section *section = holder->section();
    Nearest nearest = {.word = word};
    const char *list = "";
    for (const Key *key = section->keys; key < section->keys + section->count; key++) {
        if (!key_serves(key, holder->variant)) continue;
        nearest_offer(&nearest, key_name(key));
        list = advice_list(reader, list, key_name(key));
    }
    if (!nearest.best) return *list ? reader_format(reader, "; its keys are %s", list) : "; it has no keys";
    *meant = key_find(section, nearest.best);
    return nearest_hint(reader, &nearest);
}

const char *advice_for_key(Reader *reader, Setting setting, const Node *pair, const Key **meant) {
    const char *word = pair->text, *advice = advice_for_characters(word, pair->count);
    bool bare = node_is_null(pair + 1);
    *meant = NULL;
    if (!*advice) advice = for_stranger(reader, setting.holder, word, meant);
    if (*advice) return advice;
    if (bare && pair->count && strspn(word, DIGITS) == pair->count)
        return "; the decimal mark is a point, not a comma";
    if (bare && strchr(word, ':')) {
        *meant =
            key_find(setting.holder->section(), reader_format(reader, "%.*s", (int)strcspn(word, ":"), word));
        return "; a colon needs a space after it";
    }
    if (key_find(setting.holder->section(), word)) {
        const char *others = setting.outer ? list_takers(reader, setting.outer, NULL, word) : "";
        return *others ? reader_format(reader, "; it is for %s", others) : "";
    }
    advice = for_wrong_level(reader, setting, word);
    return *advice ? advice : for_misspelling(reader, setting.holder, word, meant);
}

const char *advice_for_number(const Node *value) {
    double number;
    if (value->kind != NODE_SCALAR) return "";
    const char *text = value->text, *advice = advice_for_characters(text, value->count);
    size_t length = strspn(text, DIGITS "+-.");
    if (*advice) return advice;
    if (number_read(text, value->count, '.', &number)) return "; leave the quotes out";
    if (number_read(text, value->count, ',', &number)) return "; the decimal mark is a point";
    if (!number_read(text, length, '.', &number)) return "";
    const char *rest = text + length + strspn(text + length, " ");
    if (*rest == '/' || *rest == '*') return "; there is no arithmetic, so write the result";
    if (strpbrk(rest, DIGITS) && !strpbrk(rest, "/^")) return "";
    return "; leave the unit out: all is in metres, kilograms, seconds and degrees";
}

const char *advice_for_tuple(const Key *key, const Node *value) {
    if (!key_is_number(key)) return "";
    if (value->kind != NODE_LIST)
        return key->length == 3 ? "; write it as [x, y, z]" : "; write them in [ ], with commas between";
    if (value->count == 4 && strcmp(key->member, "rotation") == 0)
        return "; a quaternion goes in 'orientation'";
    for (const Node *item = value->items; item < value->items + value->count; item++) {
        if (item->kind != NODE_SCALAR) continue;
        if (strpbrk(item->text, " ;")) return "; put commas between the numbers";
        // In "0, -9,81, 0", one comma lacks the space that the others have.
        bool glued = item > value->items && item[-1].line == item->line &&
                     item[-1].column + item[-1].count + 1 == item->column;
        if (glued && value->count > key->length && !item->text[strspn(item->text, DIGITS)])
            return "; if a comma is meant as a decimal mark, use a point";
    }
    return "";
}

const char *advice_for_section(Reader *reader, const Key *holder) {
    const Section *section = holder->section();
    const char *example = "", *choices = "", *all = "";
    for (const Key *key = section->keys; key < section->keys + section->count; key++) {
        if (!key_serves(key, holder->variant)) continue;
        all = advice_list(reader, all, key_name(key));
        if (!key->required) continue;
        if (key->group == GROUP_KIND)
            choices = advice_list(reader, choices, key_name(key));
        else
            example = advice_list(reader, example, reader_format(reader, "%s: ...", key_name(key)));
    }
    if (*choices) return reader_format(reader, "; write it as {KEY: ...} with one of %s", choices);
    if (*example || !*all) return reader_format(reader, "; write it as {%s}", example);
    return reader_format(reader, "; its keys are %s", all);
}
