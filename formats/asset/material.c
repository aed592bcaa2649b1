#include "formats/asset/material.h"

#include <string.h>

#include "formats/asset/scan.h"
#include "formats/path.h"

#define PLAIN_ROUGHNESS 0.7F
#define PLAIN_CUTOFF 0.5F

LookMaterial material_plain(const char *name) {
    LookMaterial material = {.name = name,
                             .color = {1, 1, 1},
                             .opacity = 1,
                             .roughness = PLAIN_ROUGHNESS,
                             .alpha_cutoff = PLAIN_CUTOFF,
                             .double_sided = true};
    for (int use = 0; use < TEXTURE_USE_COUNT; use++)
        material.textures[use] = (LookTexture){.image = NO_INDEX, .scale = {1, 1}, .strength = 1};
    return material;
}

typedef struct MtlReader {
    SourceMaterial *material; // being defined, or NULL
    const char *folder;
    Arena *arena;
} MtlReader;

// Takes up to `most` numbers off the line. Returns their count.
static int take_numbers(Span *rest, float *values, int most) {
    int count = 0;
    double value;
    for (Span ahead = *rest, word; count < most && scan_word(&ahead, &word) && scan_is_number(word, &value) &&
                                   fabs(value) <= ASSET_LIMIT_NUMBER;
         *rest = ahead)
        values[count++] = (float)value;
    return count;
}

static Vec3 take_color(Span rest, Vec3 before) {
    float values[3];
    int count = take_numbers(&rest, values, 3);
    Vec3 color = count == 3 ? (Vec3){values[0], values[1], values[2]} : count ? vec3_splat(values[0]) : before;
    return vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1));
}

// Options come first, and the rest of the line is the path, spaces and all.
static bool read_map(const MtlReader *reader, Span rest, TextureUse use) {
    LookTexture *texture = &reader->material->look.textures[use];
    for (Span ahead = rest, option, word; scan_word(&ahead, &option) && option.text[0] == '-'; rest = ahead) {
        float values[3] = {0};
        int count = take_numbers(&ahead, values, 3);
        if (!count && scan_word(&ahead, &word) && scan_equals(option, "-clamp") && scan_equals(word, "on"))
            texture->wraps[0] = texture->wraps[1] = WRAP_CLAMP;
        if (count && scan_equals(option, "-s")) texture->scale = (Uv){values[0], count > 1 ? values[1] : 1};
        if (count && scan_equals(option, "-o")) texture->offset = (Uv){values[0], values[1]};
        if (count && scan_equals(option, "-bm")) texture->strength = values[0];
    }
    rest = scan_trim(rest);
    if (rest.length > 1 && rest.text[0] == '"') rest = (Span){rest.text + 1, rest.length - 2};
    if (!rest.length) return true;
    reader->material->images[use].path = path_format(
        reader->arena, "%s%.*s", rest.text[0] == '/' ? "" : reader->folder, (int)rest.length, rest.text);
    return reader->material->images[use].path != NULL;
}

// False when memory runs out.
static bool read_statement(const MtlReader *reader, Span word, Span rest) {
    LookMaterial *look = &reader->material->look;
    if (scan_equals(word, "map_Kd")) return read_map(reader, rest, TEXTURE_COLOR);
    if (scan_equals(word, "map_Ke")) return read_map(reader, rest, TEXTURE_EMISSION);
    if (scan_is_listed(word, "norm map_bump")) return read_map(reader, rest, TEXTURE_NORMAL);
    if (scan_equals(word, "Kd")) look->color = take_color(rest, look->color);
    if (scan_equals(word, "Ke")) look->emission = take_color(rest, look->emission);
    float value;
    if (!take_numbers(&rest, &value, 1)) return true;
    if (scan_equals(word, "Ns")) look->roughness = 1 - sqrtf(float_clamp(value / MTL_MOST_SHININESS, 0, 1));
    if (scan_equals(word, "Pr")) look->roughness = float_clamp(value, 0, 1);
    if (scan_equals(word, "Pm")) look->metallic = float_clamp(value, 0, 1);
    if (scan_equals(word, "d")) look->opacity = float_clamp(value, 0, 1);
    look->alpha_mode = look->opacity < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    return true;
}

static int compare_name(const void *key, const void *entry) {
    const Span *name = key;
    const char *own = ((const SourceMaterial *)entry)->look.name;
    int order = strncmp(name->text, own, name->length);
    return order ? order : own[name->length] ? -1 : 0;
}

static SourceMaterial *find_undefined(SourceMaterial *materials, size_t count, Span name) {
    SourceMaterial *material = bsearch(&name, materials, count, sizeof *materials, compare_name);
    if (!material || material->defined) return NULL;
    material->defined = true;
    return material;
}

bool material_read_mtl(SourceMaterial *materials, size_t count, Bytes *bytes, const char *folder, Arena *arena,
                       Error *error) {
    if (!bytes_decode_text(bytes, error)) return false;
    MtlReader reader = {.folder = folder, .arena = arena};
    Lines lines = {.next = bytes->data};
    for (Span line, word; scan_line(&lines, &line);) {
        if (!scan_word(&line, &word)) continue;
        if (scan_equals(word, "newmtl"))
            reader.material = find_undefined(materials, count, scan_trim(line));
        else if (reader.material && !read_statement(&reader, word, line))
            return error_no_memory(error);
    }
    // Importers take an image in place of the colour, and exporters write any colour beside one.
    for (SourceMaterial *material = materials; material < materials + count; material++) {
        if (material->images[TEXTURE_COLOR].path) material->look.color = vec3_splat(1);
        if (material->images[TEXTURE_EMISSION].path) material->look.emission = vec3_splat(1);
    }
    return true;
}
