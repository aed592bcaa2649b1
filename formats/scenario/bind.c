#include "formats/scenario/bind.h"

#include "formats/scenario/write.h"
#include "sim/base/hash.h"

#include <cyaml/cyaml.h>
#include <stdalign.h>

static const struct {
    cyaml_type_e type;
    uint32_t size;
} elements[] = {
    [ELEMENT_FLOAT] = {CYAML_FLOAT, sizeof(float)},   [ELEMENT_DOUBLE] = {CYAML_FLOAT, sizeof(double)},
    [ELEMENT_COUNT] = {CYAML_UINT, sizeof(uint32_t)}, [ELEMENT_SEED] = {CYAML_UINT, sizeof(uint64_t)},
    [ELEMENT_BOOL] = {CYAML_BOOL, sizeof(bool)},      [ELEMENT_CHOICE] = {CYAML_UINT, sizeof(uint32_t)},
    [ELEMENT_COLOR] = {CYAML_UINT, sizeof(uint32_t)}, [ELEMENT_TEXT] = {CYAML_STRING, sizeof(char *)},
    [ELEMENT_NAME] = {CYAML_STRING, sizeof(char *)},  [ELEMENT_FILE] = {CYAML_STRING, sizeof(char *)},
    [ELEMENT_SECTION] = {CYAML_MAPPING, 0},
};

// libcyaml grows a list by one entry at a time, which takes quadratic time wherever realloc copies. So each
// block has its capacity in front, and grows by half.
static void *reallocate(void *context, void *block, size_t size) {
    enum { HEADER = alignof(max_align_t) };
    (void)context;
    size_t *header = block ? (size_t *)((char *)block - HEADER) : NULL;
    if (size == 0) {
        free(header);
        return NULL;
    }
    if (header && size <= *header) return block;
    size_t capacity = header ? size + size / 2 : size;
    header = realloc(header, HEADER + capacity);
    if (!header) return NULL;
    *header = capacity;
    return (char *)header + HEADER;
}

static const cyaml_config_t config = {
    .mem_fn = reallocate, .log_level = CYAML_LOG_ERROR, .flags = CYAML_CFG_NO_ALIAS};

// Sections are shared and kits nest, so each is translated once.
typedef struct Translated {
    const Section *section;
    const cyaml_schema_field_t *fields;
    const struct Translated *next;
} Translated;

typedef struct Translator {
    Reader *reader;
    const Translated *done;
} Translator;

static const cyaml_schema_field_t *translate_section(Translator *translator, const Section *section);

static cyaml_schema_value_t translate_element(Translator *translator, const Key *key) {
    cyaml_schema_value_t value = {.type = elements[key->element].type,
                                  .data_size = elements[key->element].size};
    if (key->section) {
        value.flags = key->form == FORM_ONE ? CYAML_FLAG_POINTER : CYAML_FLAG_DEFAULT;
        value.data_size = key->section()->size;
        value.mapping.fields = translate_section(translator, key->section());
    } else if (value.type == CYAML_STRING) {
        value.flags = CYAML_FLAG_POINTER;
        value.string.max = CYAML_UNLIMITED;
    }
    return value;
}

static cyaml_schema_field_t translate_key(Translator *translator, const Key *key) {
    cyaml_schema_field_t field = {
        .key = key_name(key), .data_offset = key->offset, .value = translate_element(translator, key)};
    cyaml_schema_value_t *entry =
        key->form == FORM_ONE ? NULL : reader_allocate(translator->reader, 1, sizeof *entry);
    if (entry) {
        *entry = field.value;
        field.value = (cyaml_schema_value_t){.type = CYAML_SEQUENCE_FIXED,
                                             .data_size = entry->data_size,
                                             .sequence = {entry, key->length, key->length}};
    }
    if (entry && key->form != FORM_TUPLE) {
        field.value.type = CYAML_SEQUENCE;
        field.value.flags = CYAML_FLAG_POINTER;
        field.value.sequence.min = 0;
        field.value.sequence.max = CYAML_UNLIMITED;
        field.count_offset = key->offset + (uint32_t)offsetof(AnyList, count);
        field.count_size = sizeof(uint32_t);
    }
    field.value.flags |= CYAML_FLAG_OPTIONAL;
    return field;
}

static const cyaml_schema_field_t *translate_section(Translator *translator, const Section *section) {
    for (const Translated *known = translator->done; known; known = known->next)
        if (known->section == section) return known->fields;
    cyaml_schema_field_t *fields = reader_allocate(translator->reader, section->count + 1, sizeof *fields);
    Translated *note = reader_allocate(translator->reader, 1, sizeof *note);
    if (!fields || !note) return NULL;
    *note = (Translated){section, fields, translator->done};
    translator->done = note;
    for (uint32_t i = 0; i < section->count; i++) fields[i] = translate_key(translator, &section->keys[i]);
    return fields;
}

static uint64_t link_section(const Section *section, char *spec, const Node *mapping);

static uint64_t hash_elements(const Key *key, const char *elements_start, uint32_t count) {
    if (elements[key->element].type != CYAML_STRING)
        return hash_bytes(0, elements_start, (size_t)count * elements[key->element].size);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *text;
        memcpy(&text, elements_start + i * sizeof text, sizeof text);
        // Where a file lies is layout. Its content is hashed when it is read.
        if (key->element == ELEMENT_FILE && strrchr(text, '/')) text = strrchr(text, '/') + 1;
        hash = hash_bytes(hash, text, strlen(text));
    }
    return hash;
}

static uint64_t link_value(const Key *key, char *member, const Node *node) {
    AnyList list = {0};
    if (key->form == FORM_ONE && key->section) {
        memcpy(&list.items, member, sizeof list.items);
        return list.items ? link_section(key->section(), list.items, node) : 0;
    }
    if (key->form == FORM_ONE || key->form == FORM_TUPLE)
        return hash_elements(key, member, key->form == FORM_ONE ? 1 : key->length);
    memcpy(&list, member, sizeof list);
    uint64_t sum = 0;
    for (uint32_t i = 0; key->form == FORM_MAP && i < list.count; i++)
        sum += hash_bytes(hash_elements(key, (char *)list.items + (size_t)i * elements[key->element].size, 1),
                          node_key(node, i)->text, node_key(node, i)->count);
    if (key->form == FORM_MAP) return sum;
    if (!key->section)
        return hash_elements(key, list.items, list.count) + (key->form == FORM_ROWS && node ? node->count : 0);
    for (uint32_t i = 0; node && i < list.count; i++) {
        const Node *entry = &node->items[i];
        uint64_t hash =
            link_section(key->section(), (char *)list.items + (size_t)i * key->section()->size, entry);
        sum += hash_mix(node_find(entry, "name") ? hash : hash_add(hash, i + 1));
    }
    return sum;
}

// Gives each struct its node, and returns a hash of its values.
static uint64_t link_section(const Section *section, char *spec, const Node *mapping) {
    uint64_t sum = 1;
    memcpy(spec, &mapping, sizeof mapping);
    for (uint32_t i = 0; i < section->count; i++) {
        const Key *key = &section->keys[i];
        const char *name = key_name(key);
        const Node *value = node_find(mapping, name);
        if (!value && !key->fallback && key->constant == 0) continue;
        uint64_t hash = link_value(key, spec + key->offset, value);
        if (hash) sum += hash_bytes(hash, name, strlen(name));
    }
    return sum;
}

bool bind_scenario(Reader *reader, const Node *root, Binding *binding) {
    Translator translator = {.reader = reader};
    cyaml_schema_value_t *schema = reader_allocate(reader, 1, sizeof *schema);
    *binding = (Binding){.schema = schema};
    if (!schema) return false;
    *schema = translate_element(&translator, key_root());
    char *text = write_scenario(reader, root, WRITE_FOR_BINDING);
    if (!text) return false;
    cyaml_data_t *data = NULL;
    cyaml_err_t result = cyaml_load_data((const uint8_t *)text, strlen(text), &config, schema, &data, NULL);
    free(text);
    // The text is checked already, so libyaml can only fail on it for want of memory.
    if (result == CYAML_ERR_OOM || result == CYAML_ERR_LIBYAML_PARSER_INIT ||
        result == CYAML_ERR_LIBYAML_PARSER)
        return reader_no_memory(reader);
    if (result != CYAML_OK || !data)
        return reader_error(reader, root, "libcyaml refused the checked scenario: %s", cyaml_strerror(result));
    binding->top = data;
    binding->hash = hash_mix(link_section(key_root()->section(), data, root));
    return true;
}

void bind_free(Binding *binding) {
    if (binding->top) cyaml_free(&config, binding->schema, binding->top, 0);
    *binding = (Binding){0};
}
