#include "formats/picture/paints.h"

#include "formats/drawing/color.h"
#include "sim/math/functions.h"

static bool make_levels(MipLevels *levels, LookImage image) {
    TexturePixels pixels;
    if (levels->count || !texture_decode(&pixels, image)) return true;
    while (ARRAY_PUSH(*levels, pixels)) {
        if (pixels.width * pixels.height == 1) return true;
        if (!texture_halve(&pixels, &levels->items[levels->count - 1])) return false;
    }
    free(pixels.bytes);
    return false;
}

bool paints_create(Paints *paints, const Scene *scene) {
    paints->scene = scene;
    paints->images = memory_allocate(scene->images.count, sizeof *paints->images);
    for (uint32_t i = 0; i < COUNT_OF(paints->lights); i++) paints->lights[i] = color_linear(i).z;
    for (size_t i = 0; paints->images && i < scene->look_materials.count; i++) {
        uint32_t image = scene->look_materials.items[i].textures[TEXTURE_COLOR].image;
        if (image != NO_INDEX && !make_levels(&paints->images[image], scene->images.items[image])) return false;
    }
    return paints->images != NULL;
}

void paints_free(Paints *paints) {
    for (size_t i = 0; paints->images && i < paints->scene->images.count; i++) {
        for (size_t level = 0; level < paints->images[i].count; level++)
            free(paints->images[i].items[level].bytes);
        ARRAY_FREE(paints->images[i]);
    }
    free(paints->images);
}

// `place` is whole. One that is not finite gives 0.
static size_t wrap(double place, uint32_t count, TextureWrap mode) {
    double period = (mode == WRAP_MIRROR ? 2.0 : 1.0) * count;
    if (mode != WRAP_CLAMP) place -= period * floor(place / period);
    if (mode == WRAP_MIRROR && place >= count) place = period - 1 - place;
    return (size_t)fmin(fmax(place, 0), count - 1);
}

static Vec3 sample(const Paints *paints, const TexturePixels *pixels, const TextureWrap wraps[2], double u,
                   double v) {
    double x = u * pixels->width - 0.5, y = (1 - v) * pixels->height - 0.5;
    float across = (float)(x - floor(x)), down = (float)(y - floor(y));
    Vec3 sum = {0};
    for (int right = 0; right < 2; right++)
        for (int lower = 0; lower < 2; lower++) {
            const uint8_t *bytes =
                pixels->bytes +
                TEXTURE_CHANNELS * (wrap(floor(y) + lower, pixels->height, wraps[1]) * pixels->width +
                                    wrap(floor(x) + right, pixels->width, wraps[0]));
            sum = vec3_add_scaled(
                sum, (Vec3){paints->lights[bytes[0]], paints->lights[bytes[1]], paints->lights[bytes[2]]},
                (right ? across : 1 - across) * (lower ? down : 1 - down));
        }
    return sum;
}

Vec3 paints_color(const Paints *paints, uint32_t material, Uv uv, float width) {
    const LookMaterial *own = &paints->scene->look_materials.items[material];
    const LookTexture *texture = &own->textures[TEXTURE_COLOR];
    if (texture->image == NO_INDEX || !paints->images[texture->image].count) return own->color;
    const TexturePixels *level = paints->images[texture->image].items,
                        *last = level + paints->images[texture->image].count - 1;
    float area = width * width * fabsf(texture->scale.u * texture->scale.v);
    while (level < last && area * (float)level->width * (float)level->height > 2) level++;
    SineCosine turn = math_sine_cosine((double)texture->rotation);
    double u = (double)(uv.u * texture->scale.u), v = (double)(uv.v * texture->scale.v);
    return vec3_mul(own->color, sample(paints, level, texture->wraps,
                                       turn.cosine * u - turn.sine * v + (double)texture->offset.u,
                                       turn.sine * u + turn.cosine * v + (double)texture->offset.v));
}
