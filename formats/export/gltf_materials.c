// Describes the materials of a glTF export, with their textures and images. Each use of an image has a texture
// of its own.
#include "formats/asset/texture.h"
#include "formats/export/gltf_json.h"
#include "sim/math/functions.h"

// In glTF, v runs down.
static void add_placement(Text *text, const LookTexture *texture) {
    SineCosine turn = math_sine_cosine((double)texture->rotation);
    Uv offset = {texture->offset.u - (float)turn.sine * texture->scale.v,
                 1 - texture->offset.v - (float)turn.cosine * texture->scale.v};
    text_add(text, ",\"extensions\":{\"KHR_texture_transform\":{\"rotation\":");
    text_add_number(text, (double)texture->rotation, TEXT_EXACT_FLOAT);
    describe_floats(text, "offset", &offset, 2);
    describe_floats(text, "scale", &texture->scale, 2);
    text_add(text, "}}");
}

static void add_number(Text *text, const char *key, float value) {
    text_format(text, ",\"%s\":", key);
    text_add_number(text, (double)value, TEXT_EXACT_FLOAT);
}

// The textures so far, and whether any needs the extension.
typedef struct TextureTally {
    size_t count;
    bool placed;
} TextureTally;

static void add_use(Text *text, const LookMaterial *material, TextureUse use, TextureTally *tally) {
    static const char *const KEYS[TEXTURE_USE_COUNT] = {"baseColorTexture", "metallicRoughnessTexture",
                                                        "normalTexture", "occlusionTexture", "emissiveTexture"};
    const LookTexture *texture = &material->textures[use];
    if (texture->image == NO_INDEX) return;
    text_format(text, ",\"%s\":{\"index\":%zu", KEYS[use], tally->count++);
    if (use == TEXTURE_NORMAL) add_number(text, "scale", texture->strength);
    if (use == TEXTURE_OCCLUSION) add_number(text, "strength", float_clamp(texture->strength, 0, 1));
    if (stage_is_placed(texture)) add_placement(text, texture);
    tally->placed |= stage_is_placed(texture);
    text_add_char(text, '}');
}

static void add_material(Description *out, uint32_t paint, TextureTally *tally) {
    static const char *const MODES[ALPHA_MODE_COUNT] = {"OPAQUE", "MASK", "BLEND"};
    Text *text = &out->stream.text;
    LookMaterial m = stage_material(out->stage, paint);
    text_add(text, "{\"name\":");
    if (paint & PAINT_MATERIAL)
        text_add_json(text, m.name);
    else
        text_format(text, "\"%s#%06x\"", paint & PAINT_TRIGGER ? "trigger " : "", paint % PAINT_TRIGGER);
    if (m.double_sided) text_add(text, ",\"doubleSided\":true");
    if (m.alpha_mode != ALPHA_OPAQUE) text_format(text, ",\"alphaMode\":\"%s\"", MODES[m.alpha_mode]);
    if (m.alpha_mode == ALPHA_MASK) add_number(text, "alphaCutoff", m.alpha_cutoff);
    if (!vec3_is_zero(m.emission)) describe_floats(text, "emissiveFactor", &m.emission, 3);
    text_add(text, ",\"pbrMetallicRoughness\":{\"metallicFactor\":");
    text_add_number(text, (double)m.metallic, TEXT_EXACT_FLOAT);
    add_number(text, "roughnessFactor", m.roughness);
    describe_floats(text, "baseColorFactor", (const float[]){m.color.x, m.color.y, m.color.z, m.opacity}, 4);
    for (TextureUse use = 0; use < TEXTURE_USE_COUNT; use++) {
        add_use(text, &m, use, tally);
        if (use == TEXTURE_METAL) text_add_char(text, '}');
    }
    text_add_char(text, '}');
}

static void add_textures(Description *out, bool samplers) {
    static const int WRAPS[WRAP_COUNT] = {10497, 33071, 33648};
    const Palette *palette = &out->stage->palette;
    text_add(&out->stream.text, samplers ? ",\"samplers\":[" : ",\"textures\":[");
    for (size_t i = palette->color_count, count = 0; i < palette->paints.count; i++)
        for (int use = 0; use < TEXTURE_USE_COUNT; use++) {
            const LookTexture *texture =
                &palette_material(out->stage->scene, palette->paints.items[i])->textures[use];
            if (texture->image == NO_INDEX) continue;
            describe_comma(out, count);
            if (samplers)
                text_format(&out->stream.text, "{\"wrapS\":%d,\"wrapT\":%d}", WRAPS[texture->wraps[0]],
                            WRAPS[texture->wraps[1]]);
            else
                text_format(&out->stream.text, "{\"source\":%zu,\"sampler\":%zu}",
                            palette_find_key(&palette->images, texture->image), count);
            count++;
        }
    text_add_char(&out->stream.text, ']');
}

void describe_materials(Description *out) {
    const Palette *palette = &out->stage->palette;
    Text *text = &out->stream.text;
    TextureTally tally = {0};
    text_add(text, ",\"materials\":[");
    for (size_t i = 0; i < palette->paints.count; i++) {
        describe_comma(out, i);
        add_material(out, (uint32_t)palette->paints.items[i], &tally);
    }
    text_add_char(text, ']');
    if (!tally.count) return;
    add_textures(out, true);
    add_textures(out, false);
    text_add(text, ",\"images\":[");
    for (size_t i = 0; i < palette->images.count; i++) {
        const char *ending = texture_ending(out->stage->scene->images.items[palette->images.items[i]]);
        text_format(text, "%s{\"bufferView\":%zu,\"mimeType\":\"image/%s\"}", i ? "," : "",
                    out->first_image_view + i, ending && *ending == 'j' ? "jpeg" : "png");
    }
    text_add(text, tally.placed ? "],\"extensionsUsed\":[\"KHR_texture_transform\"]" : "]");
}
