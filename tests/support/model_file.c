#include "tests/support/model_file.h"

#include "formats/file.h"
#include "tests/support/command.h"

int model_file_view(ModelFile *file, int component, const double *values, size_t count, const char *more) {
    size_t start = file->data.size;
    for (size_t i = 0; i < count; i++)
        if (component == COMPONENT_FLOAT)
            assets_add_float(&file->data, (float)values[i], false);
        else
            assets_add_whole(&file->data, (uint64_t)(int64_t)values[i], component < COMPONENT_SHORT ? 1 : 2,
                             false);
    text_format(&file->views, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", file->view_count ? "," : "",
                start, file->data.size - start, more);
    while (file->data.size % 4) assets_add_whole(&file->data, 0, 1, false);
    return file->view_count++;
}

int model_file_raw_accessor(ModelFile *file, const char *members) {
    text_format(&file->accessors, "%s{%s}", file->accessor_count ? "," : "", members);
    return file->accessor_count++;
}

int model_file_accessor(ModelFile *file, const char *type, int component, const double *values, size_t count,
                        const char *more) {
    size_t width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : (size_t)(type[3] - '0');
    return model_file_raw_accessor(
        file, command_format("'bufferView':%d,'type':'%s','componentType':%d,'count':%zu%s",
                             model_file_view(file, component, values, count, ""), type, component,
                             count / width, more));
}

void model_file_save(ModelFile *file, const char *path, const char *members) {
    bool binary = file_has_ending(path, ".glb");
    char *json = command_format("{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu%s}],'bufferViews':[%s]"
                                ",'accessors':[%s],%s}   ",
                                file->data.size,
                                binary ? "" : command_format(",'uri':'%s%%20data.bin'", file_base_name(path)),
                                text_string(&file->views), text_string(&file->accessors), members);
    for (char *next = json; (next = strchr(next, '\''));) *next = '"';
    size_t size = strlen(json) / 4 * 4;
    Bytes whole = {0};
    if (binary) {
        assets_add(&whole, "glTF\2\0\0", 8);
        assets_add_whole(&whole, 28 + size + file->data.size, 4, false);
        assets_add_whole(&whole, size, 4, false);
        assets_add(&whole, "JSON", 4);
    }
    assets_add(&whole, json, size);
    if (binary) {
        assets_add_whole(&whole, file->data.size, 4, false);
        assets_add(&whole, "BIN", 4);
        assets_add(&whole, file->data.data, file->data.size);
        bytes_free(&file->data);
    } else {
        assets_save(command_format("%s data.bin", path), file->data);
    }
    assets_save(path, whole);
    text_free(&file->views);
    text_free(&file->accessors);
    *file = (ModelFile){0};
}
