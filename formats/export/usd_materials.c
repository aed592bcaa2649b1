#include "formats/export/usd_materials.h"

#include <string.h>

#include "formats/export/sidecars.h"
#include "formats/export/usd_prims.h"
#include "sim/math/functions.h"

// No other prim's name ends so.
#define SCOPE "Materials__"

static UsdPrim prim_of(const Stage *stage, uint32_t paint) {
    size_t number = palette_find_key(&stage->palette.paints, paint);
    return (UsdPrim){"Material", stage_material(stage, paint).name, number,
                     2,          stage->palette.namesakes[number],  false};
}

void usd_add_binding(Text *text, const Stage *stage, int depth, uint32_t paint) {
    text_format(text, "\n%*srel material:binding = </World/" SCOPE "/", 4 * depth, "");
    usd_add_identifier(text, prim_of(stage, paint));
    text_add_char(text, '>');
}

// One material in the writing.
typedef struct Network {
    Text *text;
    const Stage *stage;
    UsdPrim prim;
    LookMaterial material;
} Network;

static const char *const TEXTURE_NAMES[TEXTURE_USE_COUNT] = {"color", "metal", "normal", "occlusion",
                                                             "emission"};

#define IN_SHADER "\n                "

static void begin_shader(const Network *network, const char *name, const char *ending, const char *kind) {
    text_format(network->text,
                "\n            def Shader \"%s%s\"\n            {" IN_SHADER "uniform token info:id = \"%s\"",
                name, ending, kind);
}

static void end_shader(const Network *network, const char *output) {
    text_format(network->text, IN_SHADER "%s\n            }", output);
}

static void add_target(const Network *network, const char *shader, const char *ending, const char *output) {
    text_add(network->text, ".connect = </World/" SCOPE "/");
    usd_add_identifier(network->text, network->prim);
    text_format(network->text, "/%s%s.outputs:%s>", shader, ending, output);
}

static void add_input(const Network *network, const char *declaration, const float *values, size_t count) {
    text_format(network->text, IN_SHADER "%s = %s", declaration, count > 1 ? "(" : "");
    for (size_t i = 0; i < count; i++) {
        text_add_number(network->text, (double)values[i], TEXT_EXACT_FLOAT);
        text_add(network->text, i + 1 < count ? ", " : count > 1 ? ")" : "");
    }
}

// From a channel of a texture if the material has that, and otherwise from the values, if there are any.
static void feed(const Network *network, const char *declaration, TextureUse use, const char *channel,
                 const float *values, size_t count) {
    if (network->material.textures[use].image == NO_INDEX) {
        if (count) add_input(network, declaration, values, count);
        return;
    }
    text_format(network->text, IN_SHADER "%s", declaration);
    add_target(network, TEXTURE_NAMES[use], "", channel);
}

static void add_surface(const Network *network) {
    const LookMaterial *m = &network->material;
    begin_shader(network, "surface", "", "UsdPreviewSurface");
    feed(network, "color3f inputs:diffuseColor", TEXTURE_COLOR, "rgb",
         (const float[]){m->color.x, m->color.y, m->color.z}, 3);
    feed(network, "color3f inputs:emissiveColor", TEXTURE_EMISSION, "rgb",
         (const float[]){m->emission.x, m->emission.y, m->emission.z}, 3);
    feed(network, "float inputs:roughness", TEXTURE_METAL, "g", &m->roughness, 1);
    feed(network, "float inputs:metallic", TEXTURE_METAL, "b", &m->metallic, 1);
    feed(network, "normal3f inputs:normal", TEXTURE_NORMAL, "rgb", NULL, 0);
    feed(network, "float inputs:occlusion", TEXTURE_OCCLUSION, "r", NULL, 0);
    if (m->alpha_mode != ALPHA_OPAQUE)
        feed(network, "float inputs:opacity", TEXTURE_COLOR, "a", &m->opacity, 1);
    if (m->alpha_mode == ALPHA_MASK) add_input(network, "float inputs:opacityThreshold", &m->alpha_cutoff, 1);
    end_shader(network, "token outputs:surface");
}

static void add_placement(const Network *network, TextureUse use) {
    const LookTexture *texture = &network->material.textures[use];
    begin_shader(network, TEXTURE_NAMES[use], "_place", "UsdTransform2d");
    text_add(network->text, IN_SHADER "float2 inputs:in");
    add_target(network, "uv", "", "result");
    add_input(network, "float2 inputs:scale", (const float[]){texture->scale.u, texture->scale.v}, 2);
    add_input(network, "float inputs:rotation",
              (const float[]){texture->rotation / (float)MATH_RADIANS_PER_DEGREE}, 1);
    add_input(network, "float2 inputs:translation", (const float[]){texture->offset.u, texture->offset.v}, 2);
    end_shader(network, "float2 outputs:result");
}

static void add_texture(const Network *network, TextureUse use) {
    static const char *const WRAPS[WRAP_COUNT] = {"repeat", "clamp", "mirror"};
    const LookMaterial *m = &network->material;
    const LookTexture *texture = &m->textures[use];
    const float strength = texture->strength,
                scales[TEXTURE_USE_COUNT][4] = {{m->color.x, m->color.y, m->color.z, m->opacity},
                                                {1, m->roughness, m->metallic, 1},
                                                {2, 2, 2, 1},
                                                {strength, 1, 1, 1},
                                                {m->emission.x, m->emission.y, m->emission.z, 1}},
                biases[TEXTURE_USE_COUNT][4] = {
                    [TEXTURE_NORMAL] = {-1, -1, -1, 0}, [TEXTURE_OCCLUSION] = {1 - strength}};
    bool placed = stage_is_placed(texture);
    if (placed) add_placement(network, use);
    begin_shader(network, TEXTURE_NAMES[use], "", "UsdUVTexture");
    text_add(network->text, IN_SHADER "asset inputs:file = @./");
    sidecars_add_image_name(network->text, network->stage, network->stage->job->options.output, texture->image);
    text_format(network->text,
                "@" IN_SHADER "token inputs:sourceColorSpace = \"%s\"" IN_SHADER
                "token inputs:wrapS = \"%s\"" IN_SHADER "token inputs:wrapT = \"%s\"" IN_SHADER
                "float2 inputs:st",
                use == TEXTURE_COLOR || use == TEXTURE_EMISSION ? "sRGB" : "raw", WRAPS[texture->wraps[0]],
                WRAPS[texture->wraps[1]]);
    add_target(network, placed ? TEXTURE_NAMES[use] : "uv", placed ? "_place" : "", "result");
    add_input(network, "float4 inputs:scale", scales[use], 4);
    add_input(network, "float4 inputs:bias", biases[use], 4);
    for (const char *channel = "rgba"; *channel; channel++)
        text_format(network->text, IN_SHADER "float outputs:%c", *channel);
    end_shader(network, "float3 outputs:rgb");
}

static void add_material(const Network *network) {
    bool textured = false;
    usd_begin_prim(network->text, network->prim);
    text_add(network->text, "\n            token outputs:surface");
    add_target(network, "surface", "", "surface");
    add_surface(network);
    for (TextureUse use = 0; use < TEXTURE_USE_COUNT; use++) {
        if (network->material.textures[use].image == NO_INDEX) continue;
        add_texture(network, use);
        textured = true;
    }
    if (textured) {
        begin_shader(network, "uv", "", "UsdPrimvarReader_float2");
        text_add(network->text, IN_SHADER "string inputs:varname = \"st\"");
        end_shader(network, "float2 outputs:result");
    }
    text_add(network->text, "\n        }");
}

void usd_add_materials(Text *text, const Stage *stage) {
    if (!palette_has_materials(&stage->palette)) return;
    text_add(text, "\n\n    def Scope \"" SCOPE "\"\n    {");
    for (size_t i = stage->palette.color_count; i < stage->palette.paints.count; i++) {
        uint32_t paint = (uint32_t)stage->palette.paints.items[i];
        add_material(&(Network){text, stage, prim_of(stage, paint), stage_material(stage, paint)});
    }
    text_add(text, "\n    }");
}
