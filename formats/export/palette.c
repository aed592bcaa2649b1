#include "formats/export/palette.h"

#include <string.h>

#include "formats/scenario/lookup.h"

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void palette_sort_keys(KeyArray *keys) {
    size_t kept = 0;
    if (keys->count) qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    for (size_t i = 0; i < keys->count; i++)
        if (!kept || keys->items[i] != keys->items[kept - 1]) keys->items[kept++] = keys->items[i];
    keys->count = kept;
}

size_t palette_find_key(const KeyArray *keys, uint64_t key) {
    return (size_t)((const uint64_t *)bsearch(&key, keys->items, keys->count, sizeof key, compare_keys) -
                    keys->items);
}

bool palette_add(Palette *palette, const DrawnMesh *mesh, uint32_t own) {
    for (size_t i = 0; i < mesh->slots.count; i++)
        if (mesh->slots.items[i].count &&
            !ARRAY_PUSH(palette->paints, palette_paint(mesh->slots.items[i].material, own)))
            return false;
    return true;
}

// Formats turn signs and spaces into _.
static bool find_namesakes(Palette *palette, const Scene *scene) {
    Arena arena = {0};
    Lookup seen = {0};
    bool fine = true;
    for (size_t i = palette->color_count; fine && i < palette->paints.count; i++) {
        char *name = arena_copy_text(&arena, palette_material(scene, palette->paints.items[i])->name);
        for (char *next = name; next && *next; next++)
            if ((unsigned char)*next < '0' || strchr("?\\\x7f", *next)) *next = '_';
        palette->namesakes[i] = name && lookup_find(&seen, name, strlen(name)) != NO_INDEX;
        fine = name && lookup_set(&seen, name, strlen(name), 0);
    }
    lookup_free(&seen);
    arena_free(&arena);
    return fine;
}

bool palette_settle(Palette *palette, const Scene *scene) {
    palette_sort_keys(&palette->paints);
    for (size_t i = 0; i < palette->paints.count; i++) {
        const LookMaterial *material = palette_material(scene, palette->paints.items[i]);
        palette->color_count += !material;
        for (int use = 0; material && use < TEXTURE_USE_COUNT; use++)
            if (material->textures[use].image != NO_INDEX &&
                !ARRAY_PUSH(palette->images, material->textures[use].image))
                return false;
    }
    palette_sort_keys(&palette->images);
    palette->namesakes = memory_allocate(palette->paints.count, sizeof *palette->namesakes);
    return palette->namesakes && find_namesakes(palette, scene);
}

void palette_free(Palette *palette) {
    ARRAY_FREE(palette->paints);
    ARRAY_FREE(palette->images);
    free(palette->namesakes);
}
