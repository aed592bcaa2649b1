// Opens a glTF file, binary or text, and takes it through the stages of reading.
#include "formats/asset/gltf.h"

#include <string.h>

#include "formats/file.h"

enum { HEAD_BYTES = 12, CHUNK_HEAD_BYTES = 8, WORD_BYTES = 4 };

bool model_is_path(const char *path) { return file_has_ending(path, ".glb") || file_has_ending(path, ".gltf"); }

void model_free(Model *model) {
    arena_free(&model->arena);
    *model = (Model){0};
}

// Finds the first chunk of each kind.
static bool split_chunks(GltfReader *reader, const uint8_t *bytes, size_t size, GltfBytes *json) {
    if (size < HEAD_BYTES) return gltf_refuse(reader, "it is cut short, at byte %zu of its header", size);
    size_t version = bytes_unsigned(bytes + WORD_BYTES, WORD_BYTES, false),
           end = bytes_unsigned(bytes + 2 * WORD_BYTES, WORD_BYTES, false);
    if (version != 2) return gltf_refuse(reader, "it is glTF %zu, and only 2.0 is read", version);
    if (end > size) return gltf_refuse(reader, "it is cut short: it has %zu of its %zu bytes", size, end);
    for (size_t at = HEAD_BYTES; at + CHUNK_HEAD_BYTES <= end;) {
        GltfBytes chunk = {bytes + at + CHUNK_HEAD_BYTES, bytes_unsigned(bytes + at, WORD_BYTES, false)};
        if (chunk.size > end - at - CHUNK_HEAD_BYTES)
            return gltf_refuse(reader, "the chunk at byte %zu runs past the end of the file", at);
        if (!json->first && memcmp(bytes + at + WORD_BYTES, "JSON", WORD_BYTES) == 0) *json = chunk;
        if (!reader->binary.first && memcmp(bytes + at + WORD_BYTES, "BIN", WORD_BYTES) == 0)
            reader->binary = chunk;
        at += CHUNK_HEAD_BYTES + chunk.size;
    }
    if (!json->first) return gltf_refuse(reader, "it has no JSON chunk at byte %d", HEAD_BYTES);
    // Some exporters pad with zeros.
    while (json->size && !json->first[json->size - 1]) json->size--;
    return true;
}

static json_t *parse(GltfReader *reader, Bytes *bytes) {
    GltfBytes text = {0};
    bool binary = strncmp(bytes->data, "glTF", WORD_BYTES) == 0;
    if (!(binary ? split_chunks(reader, (const uint8_t *)bytes->data, bytes->size, &text)
                 : bytes_decode_text(bytes, reader->error)))
        return NULL;
    if (!binary) text = (GltfBytes){(const uint8_t *)bytes->data, bytes->size};
    if (text.size > MODEL_LIMIT_JSON_BYTES) {
        gltf_refuse(reader, "its JSON passes the limit of %d MiB; export it as .glb",
                    MODEL_LIMIT_JSON_BYTES >> 20);
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loadb((const char *)text.first, text.size, JSON_DECODE_INT_AS_REAL, &fault);
    if (!root && (json_error_code(&fault) == json_error_out_of_memory || !*fault.text))
        error_no_memory(reader->error);
    else if (!root)
        gltf_refuse(reader, "line %d, column %d of its JSON: %s", fault.line, fault.column, fault.text);
    return root;
}

static void check_needs(GltfReader *reader) {
    // Lights bear on nothing that is read.
    static const char *const KNOWN[] = {"KHR_mesh_quantization", "KHR_texture_transform",
                                        "KHR_lights_punctual"};
    const char *version = json_string_value(json_object_get(json_object_get(reader->root, "asset"), "version"));
    if (!version)
        gltf_refuse(reader, "it is not glTF: it has no 'asset' with a 'version'");
    else if (strncmp(version, "2.", 2) != 0)
        gltf_refuse(reader, "it is glTF %.20s, and only 2.0 is read", version);
    for (uint32_t i = 0, count = gltf_count(reader, reader->root, "extensionsRequired"); i < count; i++) {
        const char *name =
            json_string_value(json_array_get(json_object_get(reader->root, "extensionsRequired"), i));
        bool known = !name;
        for (size_t k = 0; !known && k < COUNT_OF(KNOWN); k++) known = strcmp(name, KNOWN[k]) == 0;
        if (!known)
            gltf_refuse(reader, "it needs the extension %.80s, which topple lacks; export it without", name);
    }
}

bool model_read(Model *model, Bytes *bytes, ModelSource source, Error *error) {
    static void (*const STAGES[])(GltfReader *) = {check_needs, gltf_read_materials, gltf_read_meshes,
                                                   gltf_read_nodes, gltf_read_clips};
    *model = (Model){0};
    GltfReader reader = {.model = model, .source = source, .error = error};
    json_t *root = parse(&reader, bytes);
    reader.root = root;
    reader.buffers = gltf_allocate(&reader, gltf_count(&reader, root, "buffers"), sizeof *reader.buffers);
    for (size_t i = 0; i < COUNT_OF(STAGES) && gltf_is_sound(&reader); i++) STAGES[i](&reader);
    for (size_t i = 0; i < reader.files.count; i++) bytes_free(&reader.files.items[i]);
    ARRAY_FREE(reader.files);
    json_decref(root);
    return gltf_is_sound(&reader);
}
