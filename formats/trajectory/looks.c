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
    for (LookTexture *texture = material->textures; texture < material->textures + TEXTURE_USE_COUNT; texture++) {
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
    Wire section = wire->out ? *wire : wire_section(wire, tag);
    if (wire->out ? !scene->look_meshes.count && !scene->look_materials.count : !wire_left(&section)) return;
    wire_list(wire, TAG('I', 'M', 'A', 'G'), LIST(scene->images), wire_image, scene);
    wire_list(wire, TAG('M', 'A', 'T', 'L'), LIST(scene->look_materials), wire_material, scene);
    wire_list(wire, TAG('M', 'E', 'S', 'H'), LIST(scene->look_meshes), wire_mesh, scene);
    wire_list(wire, TAG('L', 'O', 'O', 'K'), LIST(scene->looks), wire_look, scene);
    size_t mark = wire->out ? wire_begin_section(wire->out, tag) : 0;
    if (wire_is_sound(wire)) wire_uses(&section, scene);
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &section);
}
