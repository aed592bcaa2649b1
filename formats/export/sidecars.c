#include "formats/export/sidecars.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "formats/asset/texture.h"
#include "formats/export/receipt.h"

enum { DECIMALS = 6 };

static void add_plainly(Text *text, const char *from, const char *end) {
    for (const unsigned char *next = (const unsigned char *)from; next < (const unsigned char *)end; next++)
        text_add_char(text, (char)(isalnum(*next) || *next > SCHAR_MAX || *next == '.' ||
                                           (*next == '-' && next > (const unsigned char *)from)
                                       ? *next
                                       : '_'));
}

void sidecars_add_image_name(Text *text, const Stage *stage, const char *path, uint32_t image) {
    const char *ending = texture_ending(stage->scene->images.items[image]);
    add_plainly(text, file_base_name(path), file_ending(path));
    text_format(text, "_%s_%zu.%s", file_ending(path) + 1, palette_find_key(&stage->palette.images, image),
                ending ? ending : "png");
}

void sidecars_add_library_name(Text *text, const char *path) {
    add_plainly(text, file_base_name(path), file_ending(path));
    text_add(text, ".mtl");
}

void sidecars_add_paint_name(Text *text, const Stage *stage, uint32_t paint) {
    const LookMaterial *material = palette_material(stage->scene, paint);
    size_t number = palette_find_key(&stage->palette.paints, paint);
    if (material)
        stage_add_word(text, material->name);
    else
        text_format(text, "%s_%06x", paint & PAINT_TRIGGER ? "trigger" : "color", paint % PAINT_TRIGGER);
    if (stage->palette.namesakes[number] || (material && !*material->name)) text_format(text, "__%zu", number);
}

static void add_numbers(Text *text, const char *lead, const float *numbers, size_t count) {
    text_add(text, lead);
    for (size_t i = 0; i < count; i++) {
        text_add_char(text, ' ');
        text_add_number(text, (double)numbers[i], DECIMALS);
    }
}

// MTL has no way to turn a texture, nor to take one channel of it.
static void add_maps(Text *text, const Stage *stage, const char *path, const LookMaterial *material) {
    static const char *const STATEMENTS[TEXTURE_USE_COUNT] = {
        [TEXTURE_COLOR] = "map_Kd", [TEXTURE_NORMAL] = "map_Bump", [TEXTURE_EMISSION] = "map_Ke"};
    for (int use = 0; use < TEXTURE_USE_COUNT; use++) {
        const LookTexture *texture = &material->textures[use];
        if (!STATEMENTS[use] || texture->image == NO_INDEX) continue;
        text_format(text, "\n%s", STATEMENTS[use]);
        if (texture->wraps[0] == WRAP_CLAMP && texture->wraps[1] == WRAP_CLAMP) text_add(text, " -clamp on");
        if (texture->scale.u != 1 || texture->scale.v != 1)
            add_numbers(text, " -s", (const float[]){texture->scale.u, texture->scale.v, 1}, 3);
        if (texture->offset.u != 0 || texture->offset.v != 0)
            add_numbers(text, " -o", (const float[]){texture->offset.u, texture->offset.v, 0}, 3);
        if (use == TEXTURE_NORMAL) add_numbers(text, " -bm", &texture->strength, 1);
        text_add_char(text, ' ');
        sidecars_add_image_name(text, stage, path, texture->image);
    }
}

static void add_library(Text *text, const Stage *stage, const char *path) {
    text_add(text, "# Exported by topple\n");
    for (size_t i = 0; i < stage->palette.paints.count; i++) {
        uint32_t paint = (uint32_t)stage->palette.paints.items[i];
        LookMaterial m = stage_material(stage, paint);
        text_add(text, "\nnewmtl ");
        sidecars_add_paint_name(text, stage, paint);
        add_numbers(text, "\nKd", (const float[]){m.color.x, m.color.y, m.color.z}, 3);
        add_numbers(text, "\nKe", (const float[]){m.emission.x, m.emission.y, m.emission.z}, 3);
        add_numbers(text, "\nNs", (const float[]){MTL_MOST_SHININESS * (1 - m.roughness) * (1 - m.roughness)},
                    1);
        add_numbers(text, "\nPr", &m.roughness, 1);
        add_numbers(text, "\nPm", (const float[]){m.textures[TEXTURE_METAL].image == NO_INDEX ? m.metallic : 0},
                    1);
        add_numbers(text, "\nd", (const float[]){m.alpha_mode == ALPHA_BLEND ? m.opacity : 1}, 1);
        add_maps(text, stage, path, &m);
        text_add_char(text, '\n');
    }
}

// The library is the one after the last image. NULL with the error set.
static const char *name_file(const Stage *stage, const char *path, size_t number, Text *name, Error *error) {
    name->count = 0;
    text_add_bytes(name, path, (size_t)(file_base_name(path) - path));
    if (number < stage->palette.images.count)
        sidecars_add_image_name(name, stage, path, (uint32_t)stage->palette.images.items[number]);
    else
        sidecars_add_library_name(name, path);
    const char *whole = text_string(name);
    if (name->failed) error_no_memory(error);
    return name->failed ? NULL : whole;
}

static bool has_name_of_input(const Provenance *inputs, const char *path) {
    for (size_t i = 0; i < inputs->files.count; i++)
        if (strcmp(file_base_name(inputs->files.items[i].name), file_base_name(path)) == 0) return true;
    return false;
}

bool sidecars_write(const Stage *stage, const char *path, bool with_library, Error *error) {
    if (!palette_has_materials(&stage->palette)) return true;
    const Provenance *inputs = &stage->job->header->provenance;
    const KeyArray *images = &stage->palette.images;
    Receipt receipt = {0};
    Text name = {0}, content = {0};
    text_format(&name, "%s.materials", path);
    bool fine = name.failed ? error_no_memory(error) : receipt_open(&receipt, name.items, error);
    // A copy of an image has the content of an input, so only its name tells whether it is one itself.
    for (size_t i = 0; fine && i < images->count + with_library; i++)
        fine = name_file(stage, path, i, &name, error) &&
               ((i < images->count && !has_name_of_input(inputs, name.items)) ||
                provenance_spare(inputs, name.items, error)) &&
               receipt_allows(&receipt, name.items, "give the export another name", error);
    for (size_t i = 0; fine && i < images->count + with_library; i++) {
        content.count = 0;
        if (i < images->count)
            text_add_bytes(&content, stage->scene->images.items[images->items[i]].bytes,
                           stage->scene->images.items[images->items[i]].size);
        else
            add_library(&content, stage, path);
        fine =
            name_file(stage, path, i, &name, error) && receipt_save_text(&receipt, name.items, &content, error);
    }
    fine = fine && receipt_close(&receipt, inputs, error);
    receipt_free(&receipt);
    text_free(&name);
    text_free(&content);
    return fine;
}
