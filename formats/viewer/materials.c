#include "formats/viewer/materials.h"

#include "formats/asset/texture.h"
#include "formats/viewer/packet.h"
#include "sim/math/functions.h"

// A page's images are halved until they have no more pixels than this between them. Small PNG files stay so.
enum { PAGE_PIXELS = 4 << 20, SMALL_BYTES = 32 << 10, DECIMALS = 6 };

// A damaged one becomes "".
static void add_image(Text *json, LookImage image, size_t most_pixels) {
    TexturePixels pixels, half;
    Text jpeg = {0};
    text_add_char(json, '"');
    if (texture_decode(&pixels, image)) {
        bool as_it_is = image.size <= SMALL_BYTES && *texture_ending(image) == 'p' &&
                        (size_t)pixels.width * pixels.height <= most_pixels;
        for (; (size_t)pixels.width * pixels.height > most_pixels && texture_halve(&half, &pixels);
             pixels = half)
            free(pixels.bytes);
        if (!as_it_is) texture_add_jpeg(&jpeg, &pixels);
        text_format(json, "data:image/%s;base64,", as_it_is ? "png" : "jpeg");
        packet_add_base64(json, as_it_is ? image.bytes : (const uint8_t *)jpeg.items,
                          as_it_is ? image.size : jpeg.count);
    }
    text_add_char(json, '"');
    json->failed |= jpeg.failed;
    text_free(&jpeg);
    free(pixels.bytes);
}

// The placing is a matrix, column after column, from a UV to a spot of the image, whose v runs down.
static void add_material(Text *json, const LookMaterial *material, uint32_t image) {
    const LookTexture *texture = &material->textures[TEXTURE_COLOR];
    SineCosine turn = math_sine_cosine((double)texture->rotation);
    double u = (double)texture->scale.u, v = (double)texture->scale.v;
    DVec3 color = dvec3_from(material->color);
    text_format(json, "{\"image\":%d,\"wraps\":[%u,%u],\"color\":", (int)image - 1, texture->wraps[0],
                texture->wraps[1]);
    packet_add_json_list(json, (const double[]){color.x, color.y, color.z}, 3, DECIMALS);
    text_add(json, ",\"placing\":");
    packet_add_json_list(json,
                         (const double[]){turn.cosine * u, -turn.sine * u, 0, -turn.sine * v, -turn.cosine * v,
                                          0, (double)texture->offset.u, 1 - (double)texture->offset.v, 1},
                         9, DECIMALS);
    text_add_char(json, '}');
}

void materials_describe(const Scene *scene, const bool *used, Text *json) {
    uint32_t *numbers =
        memory_allocate(scene->images.count, sizeof *numbers); // each is a place in `images`, plus 1
    IndexArray images = {0};
    json->failed |= !numbers;
    text_add(json, "\"materials\":[");
    for (size_t i = 0; numbers && i < scene->look_materials.count; i++) {
        uint32_t image = used[i] ? scene->look_materials.items[i].textures[TEXTURE_COLOR].image : NO_INDEX;
        if (image != NO_INDEX && !numbers[image]) {
            json->failed |= !ARRAY_PUSH(images, image);
            numbers[image] = (uint32_t)images.count;
        }
        if (i) text_add(json, ",\n");
        add_material(json, &scene->look_materials.items[i], image == NO_INDEX ? 0 : numbers[image]);
    }
    text_add(json, "],\n\"images\":[");
    for (size_t i = 0; i < images.count; i++) {
        if (i) text_add(json, ",\n");
        add_image(json, scene->images.items[images.items[i]], PAGE_PIXELS / images.count + 1);
    }
    text_add(json, "],\n");
    ARRAY_FREE(images);
    free(numbers);
}
