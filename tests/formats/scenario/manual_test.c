// topple-scenario(5) agrees with the tables of keys and the limits, and its examples run.
//
// In the page, a comment `.\" keys of A B` says that the `.It Ic` lines after it are keys of those sections.
#include "formats/asset/image.h"
#include "formats/asset/model.h"
#include "formats/scenario/color.h"
#include "formats/scenario/key.h"
#include "formats/scenario/scenario.h"
#include "formats/text.h"
#include "tests/support/command.h"

#include <jansson.h>
#include <stdio.h>

COMMAND_SUITE(scenario_manual);

#define MARKER ".\\\" keys of "

// As 1e-6 and 1e9, not 1e-06 and 1000000000.
static void add_bound(Text *text, double value) {
    if (value == 0 || (fabs(value) >= 0.001 && fabs(value) < 1e4)) {
        text_format(text, "%g", value);
        return;
    }
    int exponent = (int)floor(log10(fabs(value)) + 1e-9);
    text_format(text, "%ge%d", value / pow(10, exponent), exponent);
}

static void add_element(Text *text, const Key *key, bool many) {
    static const char *const nouns[][2] = {
        [ELEMENT_FLOAT] = {"number", "numbers"},
        [ELEMENT_DOUBLE] = {"number", "numbers"},
        [ELEMENT_COUNT] = {"whole number", "whole numbers"},
        [ELEMENT_SEED] = {"whole number below 2^64"},
        [ELEMENT_BOOL] = {"true or false"},
        [ELEMENT_CHOICE] = {"one of", "any of"},
        [ELEMENT_COLOR] = {"colour"},
        [ELEMENT_TEXT] = {"name", "names"},
        [ELEMENT_NAME] = {"name"},
        [ELEMENT_FILE] = {"path", "paths"},
        [ELEMENT_SECTION] = {"mapping", "entries"},
    };
    text_add(text, nouns[key->element][many]);
    KeyText word;
    for (uint32_t i = 0; key->choices && key_choice(key, i, &word); i++)
        text_format(text, "%s %s", i ? "," : "", word.text);
    if (!key_is_number(key)) return;
    text_add(text, ", ");
    add_bound(text, key->low);
    text_add(text, " to ");
    add_bound(text, key->high);
}

// The line that starts the key's entry in the page.
static void add_heading(Text *text, const Key *key) {
    text_format(text, ".It Ic %s Pq \"", key_name(key));
    if (key->widens) text_add(text, key->form == FORM_ROWS ? "one row or " : "one or ");
    if (key->form == FORM_ROWS) text_add(text, "rows of ");
    if (key->form == FORM_MAP) text_add(text, "names with ");
    if (key->length) text_format(text, "%u ", key->length);
    if (key->form == FORM_LIST && !key->length && !key->choices) text_add(text, "list of ");
    add_element(text, key, key->form != FORM_ONE);
    if (key->shorthand) text_format(text, ", or just its %s", key->shorthand);
    if (key->may_be_off) text_add(text, ", or off");
    if (key->required && !key->group) text_add(text, "; required");
    KeyText room;
    const char *fallback = key_default(key, &room);
    if (fallback && !key->section) text_format(text, "; default %s", fallback);
    text_add(text, "\"");
}

typedef ARRAY(const Section *) Sections;

static void gather_sections(Sections *sections, const Section *section) {
    for (size_t i = 0; i < sections->count; i++)
        if (sections->items[i] == section) return;
    cr_assert(ARRAY_PUSH(*sections, section));
    for (uint32_t i = 0; i < section->count; i++)
        if (section->keys[i].section) gather_sections(sections, section->keys[i].section());
}

static char *read_page(void) {
    return command_read(command_format("%s/man/topple-scenario.5", getenv("ROOT")));
}

// A line "SECTION HEADING" for each key that the page has, each between line ends.
static void list_documented(Text *list) {
    const char *sections = "";
    text_add(list, "\n");
    for (char *rest = read_page(), *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, MARKER, strlen(MARKER)) == 0) sections = line + strlen(MARKER);
        if (strncmp(line, ".It Ic ", strlen(".It Ic ")) != 0) continue;
        for (char *names = command_format("%s", sections), *name; (name = strsep(&names, " "));)
            text_format(list, "%s %s\n", name, line);
    }
}

static void expect_lines_among(const char *lines, const char *others, const char *complaint) {
    for (char *rest = command_format("%s", lines), *line; (line = strsep(&rest, "\n"));)
        cr_expect(!*line || strstr(others, command_format("\n%s\n", line)), "%s: %s", complaint, line);
}

Test(scenario_manual, has_every_key_with_its_form_range_and_default_and_no_other) {
    Sections sections = {0};
    Text defined = {0}, documented = {0};
    gather_sections(&sections, key_root()->section());
    text_add(&defined, "\n");
    for (size_t i = 0; i < sections.count; i++) {
        for (uint32_t k = 0; k < sections.items[i]->count; k++) {
            text_format(&defined, "%s ", sections.items[i]->name);
            add_heading(&defined, &sections.items[i]->keys[k]);
            text_add(&defined, "\n");
        }
    }
    list_documented(&documented);
    expect_lines_among(text_string(&defined), text_string(&documented), "the page lacks");
    expect_lines_among(text_string(&documented), text_string(&defined), "the tables lack");
    text_free(&defined);
    text_free(&documented);
    ARRAY_FREE(sections);
}

static size_t expect_properties(const char *documented, const char *section, json_t *definition) {
    const char *name;
    json_t *property, *properties = json_object_get(definition, "properties");
    json_object_foreach(properties, name, property) {
        cr_expect(
            strstr(documented, command_format("\n%.*s .It Ic %s ", (int)strcspn(section, "-"), section, name)),
            "the page lacks %s in %s", name, section);
        cr_expect(json_string_length(json_object_get(property, "description")), "%s has no description", name);
    }
    return json_object_size(properties);
}

Test(scenario_manual, has_every_property_of_the_json_schema) {
    Text documented = {0};
    list_documented(&documented);
    char *text = scenario_json_schema();
    json_t *schema = json_loads(text, 0, NULL), *definition;
    const char *name;
    size_t count = expect_properties(text_string(&documented), "top", schema);
    json_object_foreach(json_object_get(schema, "definitions"), name, definition) count +=
        expect_properties(text_string(&documented), name, definition);
    cr_assert_gt(count, 300);
    json_decref(schema);
    free(text);
    text_free(&documented);
}

static const char *grouped(int number) {
    return number < 1000 ? command_format("%d", number)
                         : command_format("%s,%03d", grouped(number / 1000), number % 1000);
}

Test(scenario_manual, states_the_limits_and_the_colours) {
    static const struct {
        const char *what;
        int limit;
    } limits[] = {
        {"Bytes of a YAML file", LIMIT_SCENARIO_BYTES},
        {"Bytes of raw samples", IMAGE_LIMIT_R16_BYTES},
        {"Bytes of any other file", ASSET_LIMIT_BYTES},
        {"Levels of lists and mappings", LIMIT_NESTING},
        {"Levels of files that name files", LIMIT_FILE_DEPTH},
        {"Values repeated by aliases and files", LIMIT_REPEATED_VALUES},
        {"Bytes of a name", LIMIT_NAME_BYTES},
        {"Bytes of all names", LIMIT_ALL_NAME_BYTES},
        {"Bodies, joints, instances or actions", LIMIT_OBJECTS},
        {"Parts", LIMIT_PARTS},
        {"Cloths", LIMIT_CLOTHS},
        {"Vertices of all cloths", LIMIT_PARTICLES},
        {"Path keys, drive and custom rows, pins, colliders", LIMIT_COPIED_ITEMS},
        {"Names that globs are tried on", LIMIT_GLOB_TRIES},
        {"Steps", LIMIT_STEPS},
        {"Pixels of an image", IMAGE_LIMIT_PIXELS},
        {"Pixels along an image's side", IMAGE_LIMIT_SIDE},
        {"Corners of a concave face", MESH_LIMIT_CONCAVE_CORNERS},
        {"Bytes of the JSON of a glTF file", MODEL_LIMIT_JSON_BYTES},
        {"Numbers in a glTF file", MODEL_LIMIT_NUMBERS},
        {"Vertices and corners of a glTF mesh or scene", MODEL_LIMIT_POINTS},
        {"Weights of a vertex", RIG_MOST_WEIGHTS},
        {"Bones of a character", LIMIT_BONES},
        {"Vertices of all characters", LIMIT_PARTICLES},
        {"Pairs of faces tried for glue", LIMIT_FACE_PAIRS},
        {"Errors shown", LIMIT_DIAGNOSTICS},
    };
    const char *page = read_page();
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        int limit = limits[i].limit;
        bool mebibytes = strstr(limits[i].what, "Bytes") && limit >> 20;
        const char *row = command_format(".It %s Ta %s\n", limits[i].what,
                                         mebibytes ? command_format("%d MiB", limit >> 20) : grouped(limit));
        cr_expect(strstr(page, row), "the page lacks %s", row);
    }
    for (uint32_t i = 0; color_name(i); i++) cr_expect(strstr(page, color_name(i)), "%s", color_name(i));
}

// An example that starts with `# NAME` is a file for a later one.
Test(scenario_manual, its_examples_meet_their_expectations_without_a_warning) {
    size_t count = 0;
    for (const char *start = read_page(); (start = strstr(start, "\n.Bd -literal"));) {
        start = strchr(start + 1, '\n') + 1;
        const char *block = command_format("%.*s\n", (int)(strstr(start, "\n.Ed") - start), start);
        const char *name = block[0] == '#' ? command_format("%.*s", (int)strcspn(block + 2, "\n"), block + 2)
                                           : command_format("example-%zu.yaml", ++count);
        command_write(name, block);
    }
    cr_assert_geq(count, 8);
    assert_lacks(command_run(0, "topple run --no-output --threads 1 example-*.yaml").err, "warning");
}
