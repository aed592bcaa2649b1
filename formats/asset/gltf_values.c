// Reads the members of glTF's JSON, and says where one is wrong.
#include <stdio.h>
#include <string.h>

#include "formats/asset/gltf.h"
#include "formats/asset/number.h"
#include "formats/path.h"
#include "formats/text.h"

void gltf_set_place(GltfReader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->place, sizeof reader->place, format, arguments);
    va_end(arguments);
}

bool gltf_refuse(GltfReader *reader, const char *format, ...) {
    if (!gltf_is_sound(reader)) return false;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = text_format_into(&reader->model->arena, format, arguments);
    va_end(arguments);
    return cause ? error_set(reader->error, ERROR_INPUT, "%s%s%s", reader->place, *reader->place ? ": " : "",
                             cause)
                 : error_no_memory(reader->error);
}

void *gltf_allocate(GltfReader *reader, size_t count, size_t size) {
    if (!gltf_is_sound(reader)) return NULL;
    void *block = arena_allocate(&reader->model->arena, count, size);
    if (!block) error_no_memory(reader->error);
    return block;
}

bool gltf_spend(GltfReader *reader, uint64_t numbers) {
    reader->numbers += numbers;
    return reader->numbers <= MODEL_LIMIT_NUMBERS
               ? gltf_is_sound(reader)
               : gltf_refuse(reader, "the file passes the limit of %d numbers", MODEL_LIMIT_NUMBERS);
}

uint32_t gltf_count(GltfReader *reader, const json_t *object, const char *key) {
    const json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list)) gltf_refuse(reader, "'%s' must be a list", key);
    return gltf_is_sound(reader) ? (uint32_t)json_array_size(list) : 0;
}

const json_t *gltf_entry(GltfReader *reader, const char *list, uint32_t index) {
    const json_t *entry = json_array_get(json_object_get(reader->root, list), index);
    if (entry && !json_is_object(entry)) gltf_refuse(reader, "%s[%u] must be an object", list, index);
    return gltf_is_sound(reader) ? entry : NULL;
}

static uint32_t as_whole(GltfReader *reader, const json_t *value, const char *key, uint32_t fallback) {
    double number = json_number_value(value);
    if (value && !(json_is_number(value) && number >= 0 && number < NO_INDEX && number == floor(number)))
        gltf_refuse(reader, "'%s' must be a whole number from 0 to %u", key, NO_INDEX - 1);
    return value && gltf_is_sound(reader) ? (uint32_t)number : fallback;
}

uint32_t gltf_whole(GltfReader *reader, const json_t *object, const char *key, uint32_t fallback) {
    return as_whole(reader, json_object_get(object, key), key, fallback);
}

uint32_t gltf_as_index(GltfReader *reader, const json_t *value, const char *key, const char *list) {
    uint32_t index = as_whole(reader, value, key, NO_INDEX), count = gltf_count(reader, reader->root, list);
    if (index != NO_INDEX && index >= count)
        gltf_refuse(reader, "'%s' names %s[%u], but the file has %u", key, list, index, count);
    return index < count ? index : NO_INDEX;
}

static bool is_usable(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= ASSET_LIMIT_NUMBER;
}

bool gltf_floats(GltfReader *reader, const json_t *object, const char *key, void *floats, size_t count) {
    const json_t *list = json_object_get(object, key);
    if (!list) return false;
    bool fine = json_is_array(list) && json_array_size(list) == count;
    for (size_t i = 0; fine && i < count; i++) fine = is_usable(json_array_get(list, i));
    if (!fine)
        return gltf_refuse(reader, "'%s' must be a list of %zu numbers below %g", key, count,
                           ASSET_LIMIT_NUMBER);
    for (size_t i = 0; i < count; i++) {
        float value = (float)json_number_value(json_array_get(list, i));
        memcpy((char *)floats + i * sizeof value, &value, sizeof value);
    }
    return true;
}

float gltf_float(GltfReader *reader, const json_t *object, const char *key, float fallback) {
    const json_t *value = json_object_get(object, key);
    if (value && !is_usable(value))
        gltf_refuse(reader, "'%s' must be a number below %g", key, ASSET_LIMIT_NUMBER);
    return is_usable(value) ? (float)json_number_value(value) : fallback;
}

uint32_t gltf_choice(GltfReader *reader, const json_t *object, const char *key, const char *const *words,
                     uint32_t fallback) {
    const json_t *value = json_object_get(object, key);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    for (uint32_t i = 0; words[i]; i++)
        if (strcmp(words[i], text) == 0) return i;
    if (value) gltf_refuse(reader, "glTF 2.0 has no '%s' of '%.40s'", key, text);
    return fallback;
}

const char *gltf_name(GltfReader *reader, const json_t *object, const char *kind, uint32_t index) {
    const char *given = json_string_value(json_object_get(object, "name"));
    if (!(given && *given) && !kind) return NULL;
    const char *name = given && *given ? arena_copy_text(&reader->model->arena, given)
                                       : path_format(&reader->model->arena, "%s_%u", kind, index);
    if (!name) error_no_memory(reader->error);
    return name ? name : "";
}
