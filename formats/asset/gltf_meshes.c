// glTF's meshes: their primitives, attributes and morph targets.
#include <stdio.h>

#include "formats/asset/gltf.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };
enum { WEIGHTS_IN_A_SET = 4 };

// With an element for each vertex. A `set` of NO_INDEX is no part of the name.
static GltfValues read_attribute(GltfReader *reader, const json_t *attributes, const char *name, uint32_t set,
                                 uint32_t width, GltfNumbers numbers, const ModelPrimitive *primitive) {
    char key[32];
    snprintf(key, sizeof key, set == NO_INDEX ? "%s" : "%s_%u", name, set);
    GltfValues values = gltf_accessor(reader, attributes, key, width, numbers);
    if (!values.items || values.count == primitive->vertex_count) return values;
    gltf_refuse(reader, "%s has %u elements for %u vertices", key, values.count, primitive->vertex_count);
    return (GltfValues){0};
}

static void read_surface(GltfReader *reader, const json_t *attributes, ModelPrimitive *primitive) {
    uint32_t set = primitive->material == NO_INDEX ? NO_INDEX : reader->uv_sets[primitive->material];
    primitive->normals =
        read_attribute(reader, attributes, "NORMAL", NO_INDEX, 3, GLTF_MENDED_FLOATS, primitive).items;
    Uv *uvs = read_attribute(reader, attributes, "TEXCOORD", set == NO_INDEX ? 0 : set, 2, GLTF_MENDED_FLOATS,
                             primitive)
                  .items;
    for (uint32_t i = 0; uvs && i < primitive->vertex_count; i++) uvs[i].v = 1 - uvs[i].v;
    primitive->uvs = uvs;
    GltfValues colors = read_attribute(reader, attributes, "COLOR", 0, 0, GLTF_MENDED_FLOATS, primitive);
    float *greys = colors.width >= 3 ? colors.items : NULL;
    for (size_t i = 0; greys && i < primitive->vertex_count; i++) {
        const float *color = greys + i * colors.width;
        greys[i] = vec3_largest((Vec3){color[0], color[1], color[2]});
    }
    primitive->greys = greys;
}

static void read_weights(GltfReader *reader, const json_t *attributes, ModelPrimitive *primitive,
                         ModelMesh *mesh) {
    enum { MOST_SETS = RIG_MOST_WEIGHTS / WEIGHTS_IN_A_SET };
    const uint32_t *joints[MOST_SETS + 1];
    const float *shares[MOST_SETS + 1];
    uint32_t sets = 0;
    for (; sets <= MOST_SETS; sets++) {
        joints[sets] = read_attribute(reader, attributes, "JOINTS", sets, 4, GLTF_WHOLES, primitive).items;
        shares[sets] = read_attribute(reader, attributes, "WEIGHTS", sets, 4, GLTF_FLOATS, primitive).items;
        if (!joints[sets] != !shares[sets])
            gltf_refuse(reader, "JOINTS_%u and WEIGHTS_%u need each other", sets, sets);
        if (!joints[sets] || !shares[sets]) break;
    }
    if (sets > MOST_SETS) gltf_refuse(reader, "it passes the limit of %d weights a vertex", RIG_MOST_WEIGHTS);
    uint32_t each = sets * WEIGHTS_IN_A_SET;
    RigWeight *weights = sets ? gltf_allocate(reader, primitive->vertex_count, each * sizeof *weights) : NULL;
    if (!weights) return;
    primitive->weights = weights;
    primitive->weights_each = each;
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++)
        for (uint32_t k = 0; k < each; k++, weights++) {
            size_t at = vertex * WEIGHTS_IN_A_SET + k % WEIGHTS_IN_A_SET;
            *weights = (RigWeight){joints[k / WEIGHTS_IN_A_SET][at], shares[k / WEIGHTS_IN_A_SET][at]};
            if (weights->weight > 0)
                mesh->joint_end = count_max(mesh->joint_end, count_min(weights->node, NO_INDEX - 1) + 1);
        }
}

// Points and lines have no triangles. Strips are joined by triangles with a corner twice, which are left out.
static void read_triangles(GltfReader *reader, const json_t *entry, ModelPrimitive *primitive) {
    uint32_t mode = gltf_whole(reader, entry, "mode", MODE_TRIANGLES);
    if (mode > MODE_FAN) gltf_refuse(reader, "glTF 2.0 has no 'mode' of %u", mode);
    if (mode < MODE_TRIANGLES) return;
    GltfValues listed = gltf_accessor(reader, entry, "indices", 1, GLTF_WHOLES);
    const uint32_t *indices = listed.items;
    uint32_t corners = indices ? listed.count : primitive->vertex_count,
             count = mode == MODE_TRIANGLES ? corners / 3 : count_max(corners, 2) - 2;
    if (mode == MODE_TRIANGLES && corners % 3)
        gltf_refuse(reader, "%u corners do not make whole triangles", corners);
    for (uint32_t i = 0; indices && i < corners; i++)
        if (indices[i] >= primitive->vertex_count)
            gltf_refuse(reader, "index %u names vertex %u, but there are %u", i, indices[i],
                        primitive->vertex_count);
    Triangle *triangles =
        gltf_spend(reader, 3 * (uint64_t)count) ? gltf_allocate(reader, count, sizeof *triangles) : NULL;
    primitive->triangles = triangles;
    for (uint32_t i = 0; triangles && i < count; i++) {
        Triangle triangle = mode == MODE_TRIANGLES ? (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}}
                            : mode == MODE_STRIP   ? (Triangle){{i, i + 1 + i % 2, i + 2 - i % 2}}
                                                   : (Triangle){{i + 1, i + 2, 0}};
        uint32_t *own = triangle.corners;
        for (int k = 0; indices && k < 3; k++) own[k] = indices[own[k]];
        if (mode == MODE_TRIANGLES || (own[0] != own[1] && own[1] != own[2] && own[2] != own[0]))
            triangles[primitive->triangle_count++] = triangle;
    }
}

static void read_primitive(GltfReader *reader, const json_t *entry, ModelPrimitive *primitive,
                           ModelMesh *mesh) {
    const json_t *attributes = json_object_get(entry, "attributes"),
                 *targets = json_object_get(entry, "targets");
    if (!json_is_object(attributes)) gltf_refuse(reader, "it has no 'attributes'");
    GltfValues positions = gltf_accessor(reader, attributes, "POSITION", 3, GLTF_FLOATS);
    *primitive = (ModelPrimitive){.vertex_count = positions.count,
                                  .material = gltf_index(reader, entry, "material", "materials"),
                                  .positions = positions.items};
    if (!positions.items) return;
    read_surface(reader, attributes, primitive);
    read_weights(reader, attributes, primitive, mesh);
    read_triangles(reader, entry, primitive);
    primitive->targets = gltf_spend(reader, 2 * (uint64_t)mesh->target_count)
                             ? gltf_allocate(reader, mesh->target_count, sizeof *primitive->targets)
                             : NULL;
    mesh->points += primitive->vertex_count + 3 * (uint64_t)primitive->triangle_count + mesh->target_count;
    for (uint32_t i = 0; primitive->targets && i < mesh->target_count; i++) {
        primitive->targets[i] =
            read_attribute(reader, json_array_get(targets, i), "POSITION", NO_INDEX, 3, GLTF_FLOATS, primitive)
                .items;
        if (primitive->targets[i]) mesh->points += primitive->vertex_count;
    }
}

void gltf_read_meshes(GltfReader *reader) {
    gltf_set_place(reader, "meshes");
    uint32_t count = gltf_count(reader, reader->root, "meshes");
    ModelMesh *meshes = gltf_allocate(reader, count, sizeof *meshes);
    reader->meshes = meshes;
    for (uint32_t i = 0; meshes && gltf_is_sound(reader) && i < count; i++) {
        gltf_set_place(reader, "meshes[%u]", i);
        const json_t *entry = gltf_entry(reader, "meshes", i), *list = json_object_get(entry, "primitives");
        ModelMesh *mesh = &meshes[i];
        mesh->name = gltf_name(reader, entry, NULL, i);
        mesh->points = mesh->primitive_count = gltf_count(reader, entry, "primitives");
        for (uint32_t k = 0; k < mesh->primitive_count; k++)
            mesh->target_count =
                count_max(mesh->target_count, gltf_count(reader, json_array_get(list, k), "targets"));
        ModelPrimitive *primitives = gltf_allocate(reader, mesh->primitive_count, sizeof *primitives);
        mesh->primitives = primitives;
        for (uint32_t k = 0; primitives && gltf_is_sound(reader) && k < mesh->primitive_count; k++) {
            gltf_set_place(reader, "meshes[%u].primitives[%u]", i, k);
            read_primitive(reader, json_array_get(list, k), &primitives[k], mesh);
        }
    }
}
