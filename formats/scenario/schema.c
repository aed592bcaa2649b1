// Writes the tables of keys as a JSON Schema, for editors.
#include "formats/scenario/scenario.h"

#include "formats/scenario/key.h"

#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

// Jansson passes a NULL on as a failure of the call that is given it, and frees that call's other values.
typedef struct Schema {
    json_t *definitions;
    bool failed;
} Schema;

static void set(Schema *schema, json_t *object, const char *key, json_t *value) {
    schema->failed |= json_object_set_new(object, key, value) != 0;
}

static void append(Schema *schema, json_t *array, json_t *value) {
    schema->failed |= json_array_append_new(array, value) != 0;
}

static json_t *either(json_t *one, json_t *other) { return json_pack("{s:[o,o]}", "anyOf", one, other); }

static json_t *list_of(json_t *item, uint32_t length) {
    if (length == 0) return json_pack("{s:s,s:o}", "type", "array", "items", item);
    return json_pack("{s:s,s:o,s:i,s:i}", "type", "array", "items", item, "minItems", (int)length, "maxItems",
                     (int)length);
}

static json_t *describe_key(Schema *schema, const Key *key);

static json_t *one_of_group(Schema *schema, const Section *section, KeyGroup group, uint32_t variant) {
    json_t *choices = json_array();
    for (uint32_t i = 0; i < section->count; i++)
        if (section->keys[i].group == group && key_serves(&section->keys[i], variant))
            append(schema, choices, json_pack("{s:[s]}", "required", key_name(&section->keys[i])));
    return json_pack("{s:o}", "oneOf", choices);
}

static json_t *describe_demands(Schema *schema, const Section *section, uint32_t variant) {
    json_t *demands = json_array();
    bool group_done[GROUP_COUNT] = {0};
    for (uint32_t i = 0; i < section->count; i++) {
        const Key *key = &section->keys[i];
        if (!key_serves(key, variant)) continue;
        if (key->needs)
            append(schema, demands, json_pack("{s:{s:[s]}}", "dependencies", key_name(key), key->needs));
        if (!key->required || group_done[key->group]) continue;
        append(schema, demands,
               key->group ? one_of_group(schema, section, key->group, variant)
                          : json_pack("{s:[s]}", "required", key_name(key)));
        group_done[key->group] = key->group != GROUP_NONE;
    }
    return demands;
}

static json_t *describe_section(Schema *schema, const Key *holder) {
    const Section *section = holder->section();
    json_t *properties = json_object(), *demands = describe_demands(schema, section, holder->variant);
    for (uint32_t i = 0; i < section->count; i++)
        if (key_serves(&section->keys[i], holder->variant))
            set(schema, properties, key_name(&section->keys[i]), describe_key(schema, &section->keys[i]));
    json_t *result = json_pack("{s:[s,s],s:o,s:b,s:{s:{}}}", "type", "object", "null", "properties", properties,
                               "additionalProperties", false, "patternProperties",
                               holder == key_root() ? "^(x-.*|<<|[$]schema)$" : "^<<$");
    // An editor sees a mapping before its << is applied, and so cannot tell what is missing from one with it.
    if (json_array_size(demands))
        set(schema, result, "anyOf", json_pack("[{s:o},{s:[s]}]", "allOf", demands, "required", "<<"));
    else
        json_decref(demands);
    schema->failed |= !demands;
    return result;
}

// Each use of a section is defined once. Its name is taken first, since a kit holds kits.
static json_t *refer_to_section(Schema *schema, const Key *holder) {
    char name[64];
    if (holder->variant)
        snprintf(name, sizeof name, "%s-%u", holder->section()->name, holder->variant);
    else
        snprintf(name, sizeof name, "%s", holder->section()->name);
    if (!schema->failed && !json_object_get(schema->definitions, name)) {
        set(schema, schema->definitions, name, json_null());
        set(schema, schema->definitions, name, describe_section(schema, holder));
    }
    return json_pack("{s:[{s:s+}]}", "allOf", "$ref", "#/definitions/", name);
}

static json_t *describe_element(Schema *schema, const Key *key) {
    if (key_is_number(key))
        return json_pack("{s:s,s:f,s:f}", "type", key->element == ELEMENT_COUNT ? "integer" : "number",
                         "minimum", key->low, "maximum", key->high);
    switch (key->element) {
    case ELEMENT_SEED:
        return json_pack("{s:s,s:i}", "type", "integer", "minimum", 0);
    case ELEMENT_BOOL:
        return json_pack("{s:s}", "type", "boolean");
    case ELEMENT_NAME:
        return json_pack("{s:[s,s],s:s}", "type", "string", "number", "pattern", "^[^/*?]+$");
    case ELEMENT_TEXT:
        return json_pack("{s:[s,s]}", "type", "string", "number");
    case ELEMENT_SECTION:
        return refer_to_section(schema, key);
    case ELEMENT_CHOICE:
        break;
    default:
        return json_pack("{s:s}", "type", "string");
    }
    json_t *choices = json_array();
    KeyText word;
    for (uint32_t i = 0; key_choice(key, i, &word); i++) append(schema, choices, json_string(word.text));
    return json_pack("{s:o}", "enum", choices);
}

static json_t *describe_form(Schema *schema, const Key *key) {
    json_t *element = describe_element(schema, key);
    if (key->form == FORM_ONE) return element;
    if (key->form == FORM_MAP)
        return json_pack("{s:[s,s],s:o}", "type", "object", "null", "additionalProperties", element);
    if (key->form == FORM_ROWS) element = list_of(element, key->length);
    json_t *short_form = key->widens || (key->form == FORM_LIST && !key->section && !key->length)
                             ? json_deep_copy(element)
                             : NULL;
    json_t *list = list_of(element, key->form == FORM_ROWS ? 0 : key->length);
    if (key->form == FORM_LIST && !key->length) set(schema, list, "type", json_pack("[s,s]", "array", "null"));
    return short_form ? either(list, short_form) : list;
}

// A default is JSON already, or a bare word.
static json_t *describe_default(const Key *key, const char *yaml) {
    if (key->element != ELEMENT_CHOICE && key->element != ELEMENT_TEXT)
        return json_loads(yaml, JSON_DECODE_ANY, NULL);
    return yaml[0] == '[' ? json_stringn(yaml + 1, strlen(yaml) - 2) : json_string(yaml);
}

static json_t *describe_key(Schema *schema, const Key *key) {
    json_t *result = describe_form(schema, key);
    if (key->shorthand)
        result = either(result, describe_form(schema, key_find(key->section(), key->shorthand)));
    if (key->may_be_off) result = either(result, json_pack("{s:[s,s,b]}", "enum", "none", "off", false));
    set(schema, result, "description", json_string(key->help));
    KeyText room;
    const char *fallback = key_default(key, &room);
    if (fallback) set(schema, result, "default", describe_default(key, fallback));
    return result;
}

static char *write_schema(void) {
    Schema schema = {.definitions = json_object()};
    json_t *root =
        json_pack("{s:s,s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title", key_root()->help);
    schema.failed |= json_object_update_new(root, describe_section(&schema, key_root())) != 0;
    set(&schema, root, "definitions", schema.definitions);
    char *text = schema.failed ? NULL : json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    json_decref(root);
    return text;
}

char *scenario_json_schema(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return NULL;
    locale_t before = uselocale(plain);
    char *text = write_schema();
    uselocale(before);
    freelocale(plain);
    return text;
}
