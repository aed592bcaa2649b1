// glTF's materials, with their textures and images.
#include <string.h>

#include "formats/asset/gltf.h"
#include "sim/math/functions.h"

enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static SourceImage read_image(GltfReader *reader, uint32_t index) {
    const json_t *entry = gltf_entry(reader, "images", index);
    const char *uri = json_string_value(json_object_get(entry, "uri"));
    // An image that is on a network is only missing.
    if (uri && strncmp(uri, "data:", strlen("data:")) != 0 && strstr(uri, "://"))
        return (SourceImage){.path = arena_copy_text(&reader->model->arena, uri)};
    if (uri) return gltf_follow_uri(reader, uri);
    GltfBytes view = gltf_view(reader, gltf_index(reader, entry, "bufferView", "bufferViews"), NULL);
    void *copy = gltf_spend(reader, view.size / sizeof(float)) ? gltf_allocate(reader, view.size, 1) : NULL;
    return copy ? (SourceImage){.bytes = memcpy(copy, view.first, view.size), .size = view.size}
                : (SourceImage){0};
}

// In glTF v runs down, and w = 1 - v gives u' = c su u + s sv w + ou and w' = -s su u + c sv w + ow.
static void read_transform(GltfReader *reader, const json_t *transform, LookTexture *texture) {
    Uv offset = {0, 0};
    gltf_floats(reader, transform, "offset", &offset, 2);
    gltf_floats(reader, transform, "scale", &texture->scale, 2);
    texture->rotation = gltf_float(reader, transform, "rotation", 0);
    SineCosine turn = math_sine_cosine((double)texture->rotation);
    texture->offset = (Uv){offset.u + (float)turn.sine * texture->scale.v,
                           1 - offset.v - (float)turn.cosine * texture->scale.v};
}

// A mesh keeps one set of UVs: that of its material's first texture. Textures on other sets are left out.
static void read_texture(GltfReader *reader, const json_t *info, SourceImage *images, uint32_t *uv_set,
                         SourceImage *image, LookTexture *texture) {
    const json_t *entry = gltf_entry(reader, "textures", gltf_index(reader, info, "index", "textures")),
                 *transform = json_object_get(json_object_get(info, "extensions"), "KHR_texture_transform"),
                 *sampler = gltf_entry(reader, "samplers", gltf_index(reader, entry, "sampler", "samplers"));
    uint32_t source = gltf_index(reader, entry, "source", "images"),
             set = gltf_whole(reader, transform, "texCoord", gltf_whole(reader, info, "texCoord", 0));
    if (source == NO_INDEX || (*uv_set != NO_INDEX && *uv_set != set)) return;
    *uv_set = set;
    if (!images[source].path && !images[source].bytes) images[source] = read_image(reader, source);
    *image = images[source];
    for (int axis = 0; axis < 2; axis++) {
        uint32_t wrap = gltf_whole(reader, sampler, axis ? "wrapT" : "wrapS", 0);
        texture->wraps[axis] = wrap == CLAMP_TO_EDGE     ? WRAP_CLAMP
                               : wrap == MIRRORED_REPEAT ? WRAP_MIRROR
                                                         : WRAP_REPEAT;
    }
    texture->strength = gltf_float(reader, info, "scale", gltf_float(reader, info, "strength", 1));
    read_transform(reader, transform, texture);
}

static Vec3 within_unit(Vec3 color) { return vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1)); }

static void read_material(GltfReader *reader, uint32_t index, SourceImage *images, SourceMaterial *material) {
    static const char *const MODES[] = {"OPAQUE", "MASK", "BLEND", NULL};
    static const char *const KEYS[TEXTURE_USE_COUNT] = {"baseColorTexture", "metallicRoughnessTexture",
                                                        "normalTexture", "occlusionTexture", "emissiveTexture"};
    gltf_set_place(reader, "materials[%u]", index);
    const json_t *entry = gltf_entry(reader, "materials", index),
                 *pbr = json_object_get(entry, "pbrMetallicRoughness");
    *material =
        (SourceMaterial){.look = material_plain(gltf_name(reader, entry, "material", index)), .defined = true};
    LookMaterial *look = &material->look;
    float base[4] = {1, 1, 1, 1};
    gltf_floats(reader, pbr, "baseColorFactor", base, COUNT_OF(base));
    gltf_floats(reader, entry, "emissiveFactor", &look->emission, 3);
    look->color = within_unit((Vec3){base[0], base[1], base[2]});
    look->emission = within_unit(look->emission);
    look->opacity = float_clamp(base[3], 0, 1);
    look->metallic = float_clamp(gltf_float(reader, pbr, "metallicFactor", 1), 0, 1);
    look->roughness = float_clamp(gltf_float(reader, pbr, "roughnessFactor", 1), 0, 1);
    look->alpha_mode = (AlphaMode)gltf_choice(reader, entry, "alphaMode", MODES, ALPHA_OPAQUE);
    look->alpha_cutoff = float_max(gltf_float(reader, entry, "alphaCutoff", look->alpha_cutoff), 0);
    look->double_sided = json_is_true(json_object_get(entry, "doubleSided"));
    reader->uv_sets[index] = NO_INDEX;
    for (int use = 0; use < TEXTURE_USE_COUNT; use++)
        read_texture(reader, json_object_get(use <= TEXTURE_METAL ? pbr : entry, KEYS[use]), images,
                     &reader->uv_sets[index], &material->images[use], &look->textures[use]);
}

void gltf_read_materials(GltfReader *reader) {
    uint32_t count = reader->model->material_count = gltf_count(reader, reader->root, "materials");
    SourceImage *images = gltf_allocate(reader, gltf_count(reader, reader->root, "images"), sizeof *images);
    reader->uv_sets = gltf_allocate(reader, count, sizeof *reader->uv_sets);
    SourceMaterial *materials = gltf_spend(reader, count * (sizeof *materials / sizeof(float)))
                                    ? gltf_allocate(reader, count, sizeof *materials)
                                    : NULL;
    reader->model->materials = materials;
    for (uint32_t i = 0; materials && gltf_is_sound(reader) && i < count; i++)
        read_material(reader, i, images, &materials[i]);
}
