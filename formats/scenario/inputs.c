#include "formats/scenario/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "formats/asset/number.h"
#include "formats/path.h"

// A longer value is given by its checksum.
enum { LONGEST_VALUE = 100 };

static const char *keep(Reader *reader, const char *text) {
    const char *copy = text ? arena_copy_text(&reader->scenario->arena, text) : NULL;
    if (!copy) reader_no_memory(reader);
    return copy;
}

// The way to a file from the scenario's folder. Every path that is not from the root starts with that folder.
static const char *name_of(Reader *reader, const char *path) {
    const char *scenario = reader->sources.items[0].path;
    size_t folder = (size_t)(file_base_name(scenario) - scenario);
    return keep(reader, path_tidy(&reader->arena, strncmp(path, scenario, folder) == 0 ? path + folder : path));
}

bool inputs_note_file(Reader *reader, const char *path, const Bytes *content) {
    Scenario *scenario = reader->scenario;
    const char *kept = keep(reader, path), *name = content ? name_of(reader, path) : "";
    return (kept && name && ARRAY_PUSH(scenario->paths, kept) &&
            (!content || ARRAY_PUSH(scenario->provenance.files,
                                    (InputFile){name, file_digest_bytes(content->data, content->size)}))) ||
           reader_no_memory(reader);
}

typedef struct ValueLister {
    Reader *reader;
    const char **names; // of each source, once it is needed
    Text key, value;
} ValueLister;

// However a number is spelt, it comes out the same.
static void add_value(Text *text, const Node *node) {
    double number;
    if (node->kind == NODE_LIST) {
        text_add_char(text, '[');
        for (uint32_t i = 0; i < node->count; i++) {
            if (i) text_add(text, ", ");
            add_value(text, &node->items[i]);
        }
        text_add_char(text, ']');
    } else if (node->kind == NODE_MAPPING) {
        text_add(text, "{}");
    } else if (!node->quoted && number_read(node->text, node->count, '.', &number) && fabs(number) < 0x1p53) {
        text_add_number(text, number, TEXT_EXACT_DOUBLE);
    } else {
        text_add(text, node->text);
    }
}

static void note_value(ValueLister *lister, const Node *node) {
    Reader *reader = lister->reader;
    Text *value = &lister->value;
    value->count = 0;
    add_value(value, node);
    if (node->kind == NODE_LIST && value->count > LONGEST_VALUE) {
        FileDigest digest = file_digest_bytes(value->items, value->count);
        value->count = 0;
        text_format(value, "a list of %u (checksum %08" PRIx32 ")", node->count, digest.checksum);
    }
    const SourceText *source = &reader->sources.items[node->source];
    const char **name = &lister->names[node->source];
    if (!*name) *name = source->name == source->path ? name_of(reader, source->path) : source->name;
    InputValue input = {keep(reader, text_string(&lister->key)), keep(reader, text_string(value)), *name};
    if (lister->key.failed || value->failed || !ARRAY_PUSH(reader->scenario->provenance.values, input))
        reader_no_memory(reader);
}

// An entry is called by its name if it has one, and that is then no value of its own.
static void list_values(ValueLister *lister, const Node *node) {
    bool has_entries = node->kind == NODE_LIST && node->count && node->items[0].kind == NODE_MAPPING,
         has_keys = node->kind == NODE_MAPPING && node->count > (node_find(node, "name") ? 1U : 0U);
    if (!has_entries && !has_keys) {
        note_value(lister, node);
        return;
    }
    size_t length = lister->key.count;
    for (uint32_t i = 0; i < node->count && !lister->reader->out_of_memory; i++, lister->key.count = length) {
        const Node *item = has_keys ? node_value(node, i) : &node->items[i],
                   *word = has_keys ? node_key(node, i) : node_find(item, "name");
        if (has_keys && strcmp(word->text, "name") == 0) continue;
        if (length) text_add_char(&lister->key, '.');
        if (word)
            text_add(&lister->key, word->text);
        else
            text_add_integer(&lister->key, i);
        list_values(lister, item);
    }
}

void inputs_note_values(Reader *reader, const Node *root) {
    ValueLister lister = {.reader = reader,
                          .names = reader_allocate(reader, reader->sources.count, sizeof *lister.names)};
    if (lister.names) list_values(&lister, root);
    // Not the command, which may differ from machine to machine.
    InputValue control = {"--control", "given",
                          reader->scenario->cues ? name_of(reader, reader->sources.items[0].path) : NULL};
    if (control.file && !ARRAY_PUSH(reader->scenario->provenance.values, control)) reader_no_memory(reader);
    text_free(&lister.key);
    text_free(&lister.value);
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const InputFile *)a)->name, ((const InputFile *)b)->name);
}

static int compare_values(const void *left, const void *right) {
    const InputValue *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->value, b->value);
}

void inputs_sort(Provenance *provenance) {
    InputFile *files = provenance->files.items;
    size_t kept = 0;
    if (provenance->values.count)
        qsort(provenance->values.items, provenance->values.count, sizeof(InputValue), compare_values);
    if (provenance->files.count) qsort(files, provenance->files.count, sizeof *files, compare_files);
    for (size_t i = 0; i < provenance->files.count; i++)
        if (kept == 0 || compare_files(&files[i], &files[kept - 1]) != 0) files[kept++] = files[i];
    provenance->files.count = kept;
}
