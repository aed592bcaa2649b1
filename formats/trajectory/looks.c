// The header's sections of looks and characters. A golden has none, and nor has a dump with no use for them.
#include "formats/trajectory/sections.h"

static void wire_image(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    LookImage *image = entry;
    WIRE_VALUE(wire, image->size);
    wire_array(wire, &image->bytes, image->size, 1);
}

static void wire_material(Wire *wire, void *entry, const Scene *scene) {
    LookMaterial *material = entry;
    wire_name(wire, &material->name);
    WIRE_FLOATS(wire, material->color);
    WIRE_FLOATS(wire, material->emission);
    WIRE_FLOATS(wire, material->opacity);
    WIRE_FLOATS(wire, material->metallic);
    WIRE_FLOATS(wire, material->roughness);
    WIRE_FLOATS(wire, material->alpha_cutoff);
    wire_below(wire, &material->alpha_mode, ALPHA_MODE_COUNT);
    wire_flag(wire, &material->double_sided);
    for (LookTexture *texture = material->textures; texture < material->textures + TEXTURE_USE_COUNT;
         texture++) {
        wire_optional(wire, &texture->image, scene->images.count);
        if (texture->image == NO_INDEX) continue;
        wire_below(wire, &texture->wraps[0], WRAP_COUNT);
        wire_below(wire, &texture->wraps[1], WRAP_COUNT);
        WIRE_FLOATS(wire, texture->scale);
        WIRE_FLOATS(wire, texture->offset);
        WIRE_FLOATS(wire, texture->rotation);
        WIRE_FLOATS(wire, texture->strength);
    }
}

static bool is_material(const Scene *scene, uint32_t index) {
    return index == NO_INDEX || index < scene->look_materials.count;
}

static void wire_mesh(Wire *wire, void *entry, const Scene *scene) {
    LookMesh *mesh = entry;
    bool has_uvs = mesh->uvs != NULL;
    WIRE_VALUE(wire, mesh->vertex_count);
    WIRE_VALUE(wire, mesh->triangle_count);
    WIRE_VALUE(wire, mesh->slot_count);
    wire_flag(wire, &has_uvs);
    wire_float_array(wire, &mesh->vertices, mesh->vertex_count, sizeof(Vec3));
    wire_float_array(wire, &mesh->normals, mesh->vertex_count, sizeof(Vec3));
    if (has_uvs) wire_float_array(wire, &mesh->uvs, mesh->vertex_count, sizeof(Uv));
    wire_index_array(wire, &mesh->triangles, 3 * (uint64_t)mesh->triangle_count, mesh->vertex_count);
    wire_array(wire, &mesh->slots, mesh->slot_count, sizeof(LookSlot));
    uint64_t covered = 0;
    for (uint32_t i = 0; wire_is_sound(wire) && i < mesh->slot_count; covered += mesh->slots[i++].count)
        wire_require(wire, mesh->slots[i].first == covered && mesh->slots[i].count &&
                               is_material(scene, mesh->slots[i].material));
    wire_require(wire, covered && covered == mesh->triangle_count);
}

static void wire_look(Wire *wire, void *entry, const Scene *scene) {
    SceneLook *look = entry;
    wire_below(wire, &look->mesh, scene->look_meshes.count);
    wire_below(wire, &look->color, COLOR_LIMIT);
    WIRE_FLOATS(wire, look->pose);
}

static void wire_node(Wire *wire, RigNode *node, uint32_t index) {
    wire_name(wire, &node->name);
    wire_optional(wire, &node->parent, index);
    wire_require(wire, (node->parent == NO_INDEX) == (index == 0));
    WIRE_FLOATS(wire, node->rest);
    WIRE_FLOATS(wire, node->inverse_bind);
}

static void wire_morph(Wire *wire, RigMorph *morph, uint32_t vertex_count) {
    WIRE_FLOATS(wire, morph->rest_weight);
    WIRE_VALUE(wire, morph->count);
    wire_index_array(wire, &morph->vertices, morph->count, vertex_count);
    wire_float_array(wire, &morph->offsets, morph->count, sizeof(Vec3));
}

static void wire_channel(Wire *wire, RigChannel *channel, const Rig *rig) {
    wire_below(wire, &channel->kind, CHANNEL_KIND_COUNT);
    wire_below(wire, &channel->curve, CURVE_COUNT);
    WIRE_VALUE(wire, channel->target);
    WIRE_VALUE(wire, channel->width);
    WIRE_VALUE(wire, channel->key_count);
    wire_require(wire, channel->kind == CHANNEL_WEIGHTS
                           ? (uint64_t)channel->target + channel->width <= rig->morph_count
                           : channel->target < rig->node_count &&
                                 channel->width == 3U + (channel->kind == CHANNEL_ROTATION));
    wire_require(wire, channel->key_count > 0);
    wire_float_array(wire, &channel->times, channel->key_count, sizeof(float));
    wire_float_array(wire, &channel->values, channel_value_count(channel), sizeof(float));
}

// The items to write, or room for those to be read; or NULL. `items` is the address of the array's pointer. No
// item takes less than 8 bytes.
static void *wire_items(Wire *wire, void *items, uint32_t *count, size_t size) {
    void *first = NULL;
    WIRE_VALUE(wire, *count);
    if (wire->out) {
        memcpy(&first, items, sizeof first);
    } else if (wire_require(wire, *count <= wire_left(wire) / sizeof(uint64_t))) {
        first = arena_allocate(wire->arena, *count, size);
        wire_allocated(wire, first != NULL);
        memcpy(items, &first, sizeof first);
    }
    return first;
}

static void wire_rig(Wire *wire, void *entry, const Scene *scene) {
    Rig *rig = entry;
    wire_below(wire, &rig->mesh, scene->look_meshes.count);
    WIRE_FLOATS(wire, rig->duration);
    if (!wire_is_sound(wire)) return;
    uint32_t vertex_count = scene->look_meshes.items[rig->mesh].vertex_count;
    RigNode *nodes = wire_items(wire, &rig->nodes, &rig->node_count, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < rig->node_count; i++) wire_node(wire, &nodes[i], i);
    RigMorph *morphs = wire_items(wire, &rig->morphs, &rig->morph_count, sizeof *morphs);
    for (uint32_t i = 0; morphs && i < rig->morph_count; i++) wire_morph(wire, &morphs[i], vertex_count);
    RigChannel *channels = wire_items(wire, &rig->channels, &rig->channel_count, sizeof *channels);
    for (uint32_t i = 0; channels && i < rig->channel_count; i++) wire_channel(wire, &channels[i], rig);
    wire_array(wire, &rig->weight_starts, (uint64_t)vertex_count + 1, sizeof(uint32_t));
    if (!wire_require(wire, rig->node_count > 0 && rig->node_count <= UINT16_MAX)) return;
    for (uint32_t i = 0; i < vertex_count; i++)
        wire_require(wire, rig->weight_starts[i] < rig->weight_starts[i + 1] &&
                               rig->weight_starts[i + 1] - rig->weight_starts[i] <= RIG_MOST_WEIGHTS);
    wire_array(wire, &rig->weights, rig->weight_starts[vertex_count], sizeof(RigWeight));
    for (uint32_t i = 0; wire_is_sound(wire) && i < rig->weight_starts[vertex_count]; i++)
        wire_require(wire, rig->weights[i].node < rig->node_count && isfinite(rig->weights[i].weight));
}

static void wire_character(Wire *wire, void *entry, const Scene *scene) {
    SceneCharacter *character = entry;
    wire_name(wire, &character->name);
    wire_below(wire, &character->rig, scene->rigs.count);
    wire_below(wire, &character->color, COLOR_LIMIT);
    wire_pose(wire, &character->pose);
    WIRE_VALUE(wire, character->playback.speed);
    WIRE_VALUE(wire, character->playback.lead_in);
    wire_flag(wire, &character->playback.loop);
    wire_require(wire, isfinite(character->playback.speed) && isfinite(character->playback.lead_in));
}

// For each body and then each cloth surface.
static void wire_uses(Wire *wire, Scene *scene) {
    for (size_t i = 0; i < scene->bodies.count && wire_is_sound(wire); i++) {
        SceneBody *body = &scene->bodies.items[i];
        wire_below(wire, &body->first_look, scene->looks.count + 1);
        wire_below(wire, &body->look_count, scene->looks.count + 1 - body->first_look);
    }
    for (size_t i = 0; i < scene->surfaces.count && wire_is_sound(wire); i++) {
        ClothSurface *surface = &scene->surfaces.items[i];
        bool has_materials = surface->face_materials != NULL;
        wire_flag(wire, &has_materials);
        if (has_materials) wire_array(wire, &surface->face_materials, surface->face_count, sizeof(uint32_t));
        for (uint32_t face = 0; surface->face_materials && face < surface->face_count; face++)
            wire_require(wire, is_material(scene, surface->face_materials[face]));
    }
}

void wire_looks(Wire *wire, Scene *scene) {
    const uint32_t tag = TAG('U', 'S', 'E', 'S');
    Wire meshes = wire->out ? *wire : wire_section(wire, TAG('M', 'E', 'S', 'H'));
    if (wire->out ? !scene->look_meshes.count && !scene->look_materials.count : !wire_left(&meshes)) return;
    wire_list(wire, TAG('I', 'M', 'A', 'G'), LIST(scene->images), wire_image, scene);
    wire_list(wire, TAG('M', 'A', 'T', 'L'), LIST(scene->look_materials), wire_material, scene);
    wire_list(wire, TAG('M', 'E', 'S', 'H'), LIST(scene->look_meshes), wire_mesh, scene);
    wire_list(wire, TAG('L', 'O', 'O', 'K'), LIST(scene->looks), wire_look, scene);
    wire_list(wire, TAG('R', 'I', 'G', 'S'), LIST(scene->rigs), wire_rig, scene);
    wire_list(wire, TAG('C', 'H', 'A', 'R'), LIST(scene->characters), wire_character, scene);
    size_t mark = wire->out ? wire_begin_section(wire->out, tag) : 0;
    Wire section = wire->out ? *wire : wire_section(wire, tag);
    if (wire_is_sound(wire)) wire_uses(&section, scene);
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &section);
}
