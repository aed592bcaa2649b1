#include "formats/viewer/scene.h"

#include "formats/drawing/meshes.h"
#include "formats/viewer/materials.h"
#include "formats/viewer/packet.h"
#include "formats/viewer/skins.h"
#include "sim/geometry/operations.h"

// Round shapes get fewer triangles in a large scene.
enum { SEGMENTS = 40, FEWER_SEGMENTS = 16, MANY_PARTS = 500 };
enum { VERTEX_STEPS = 1 << 22, NORMAL_STEPS = 511, DECIMALS = 7 };
#define UV_QUANTUM 0x1p-16

static const char *const BODY_NAMES[] = {
    [BODY_STATIC] = "static", [BODY_KINEMATIC] = "kinematic", [BODY_DYNAMIC] = "dynamic"};

static bool is_shown(const ViewerScene *shown, uint32_t body) {
    return body == NO_INDEX || shown->places[body] != NO_INDEX;
}

bool viewer_scene_choose(ViewerScene *shown, const TrajectoryHeader *header, const Selection *selection) {
    const Scene *scene = &header->scene;
    *shown = (ViewerScene){.header = header, .places = memory_allocate(scene->bodies.count, sizeof(uint32_t))};
    if (!shown->places || !poser_create(&shown->poser, scene)) return false;
    for (uint32_t i = 0; i < scene->characters.count; i++)
        if (selection->characters[i] && !ARRAY_PUSH(shown->characters, i)) return false;
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        shown->places[i] = selection->bodies[i] ? (uint32_t)shown->bodies.count : NO_INDEX;
        if (selection->bodies[i] && !ARRAY_PUSH(shown->bodies, i)) return false;
    }
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        if (!selection->cloths[i]) continue;
        if (!ARRAY_PUSH(shown->cloths, i)) return false;
        shown->point_count += header->first_point[i + 1] - header->first_point[i];
    }
    for (uint32_t i = 0; i < scene->joints.count; i++) {
        const uint32_t *ends = scene->joints.items[i].bodies;
        if (ends[0] != ends[1] && is_shown(shown, ends[0]) && is_shown(shown, ends[1]) &&
            !ARRAY_PUSH(shown->joints, i))
            return false;
    }
    return true;
}

void viewer_scene_free(ViewerScene *shown) {
    ARRAY_FREE(shown->bodies);
    ARRAY_FREE(shown->cloths);
    ARRAY_FREE(shown->characters);
    ARRAY_FREE(shown->joints);
    poser_free(&shown->poser);
    free(shown->places);
}

// Shapes are described as they are first met.
typedef struct Describer {
    const ViewerScene *shown;
    const Scene *scene;
    Text *json, shapes, packet;
    DrawnMesh mesh;
    bool *used_materials;
    uint32_t shape_count;
    // Each is a shape's number plus 1, or 0.
    uint32_t of_kind[GEOMETRY_KIND_COUNT], *of_part, *of_surface, *of_rig;
} Describer;

static void open_entry(Text *json, size_t index, const char *name) {
    text_add(json, index ? ",\n{\"name\":" : "{\"name\":");
    text_add_json(json, name);
}

static void pack_vectors(Text *packet, const Vec3 *vectors, size_t count, double quantum) {
    int64_t before[3] = {0};
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            int64_t number = packet_round((double)vec3_component(vectors[i], axis), quantum);
            packet_add(packet, number - before[axis]);
            before[axis] = number;
        }
}

static void describe_slots(Describer *describer) {
    text_add(&describer->shapes, "\"slots\":[");
    for (size_t i = 0; i < describer->mesh.slots.count; i++) {
        LookSlot slot = describer->mesh.slots.items[i];
        if (slot.material != NO_INDEX) describer->used_materials[slot.material] = true;
        text_format(&describer->shapes, "%s[%lld,%u,%u]", i ? "," : "",
                    slot.material == NO_INDEX ? -1LL : slot.material, slot.first, slot.count);
    }
    text_add(&describer->shapes, "],");
}

// Takes the describer's mesh, if it was `made`. Returns the shape's number plus 1.
static uint32_t add_shape(Describer *describer, bool made, const char *kind, const Rig *rig) {
    const DrawnMesh *drawn = &describer->mesh;
    const Tessellation *mesh = &drawn->shape;
    Text *json = &describer->shapes, *packet = &describer->packet;
    json->failed |= !made;
    if (!made) return ++describer->shape_count;
    Bounds box = tessellation_bounds(mesh);
    double reach = (double)vec3_largest(vec3_max(vec3_abs(box.low), vec3_abs(box.high)));
    double quantum = isnormal(reach) ? reach / VERTEX_STEPS : 1;
    pack_vectors(packet, mesh->positions.items, mesh->positions.count, quantum);
    pack_vectors(packet, mesh->normals.items, mesh->normals.count, 1.0 / NORMAL_STEPS);
    for (size_t t = 0; t < mesh->triangles.count; t++)
        for (int c = 0; c < 3; c++)
            packet_add(packet, (int64_t)mesh->triangles.items[t].corners[c] -
                                   (t ? mesh->triangles.items[t - 1].corners[c] : 0));
    for (size_t i = 0; i < drawn->uvs.count; i++) {
        Uv uv = drawn->uvs.items[i], before = i ? drawn->uvs.items[i - 1] : (Uv){0, 0};
        packet_add(packet, packet_round((double)uv.u, UV_QUANTUM) - packet_round((double)before.u, UV_QUANTUM));
        packet_add(packet, packet_round((double)uv.v, UV_QUANTUM) - packet_round((double)before.v, UV_QUANTUM));
    }
    size_t count = mesh->positions.count, copies = 0;
    for (size_t i = 0; drawn->twins && i < count; i++) packet_add(packet, (int64_t)i - drawn->twins[i]);
    for (size_t i = 0; i < drawn->sources.count; i++) copies += drawn->sources.items[i] != i;
    for (size_t i = count - copies; i < count; i++) packet_add(packet, drawn->sources.items[i]);
    if (rig) skins_pack_rig(packet, rig, (uint32_t)count, quantum);
    text_format(json, "%s{\"kind\":\"%s\",\"vertices\":%zu,\"copies\":%zu,\"triangles\":%zu,\"quantum\":%.17g,",
                describer->shape_count ? ",\n" : "", kind, count - copies, copies, mesh->triangles.count,
                quantum);
    describe_slots(describer);
    text_format(json, "\"uvQuantum\":%.17g,\"packet\":\"", drawn->uvs.count ? UV_QUANTUM : 0);
    packet_send(packet, json);
    text_add(json, "\"}");
    return ++describer->shape_count;
}

// All spheres are instances of one shape, whatever their sizes; so are boxes, capsules, cylinders and planes.
static uint32_t shape_of_part(Describer *describer, DrawnPart part) {
    Geometry geometry = part.geometry ? *part.geometry : (Geometry){.kind = GEOMETRY_MESH};
    const GeometryOperations *operations = geometry_operations(&geometry);
    uint32_t *shape =
        operations->unit_scale ? &describer->of_kind[geometry.kind] : &describer->of_part[part.shape];
    geometry.radius = geometry.half_length = 1;
    geometry.half_size = vec3_splat(1);
    part.geometry = &geometry;
    TessellateOptions options = {.segments =
                                     describer->scene->parts.count > MANY_PARTS ? FEWER_SEGMENTS : SEGMENTS,
                                 .plane_half_size = 1};
    if (!*shape)
        *shape =
            add_shape(describer, drawn_mesh_of_part(&describer->mesh, part, options), operations->name, NULL);
    return *shape - 1;
}

// A page has no use for UVs with no materials.
static uint32_t shape_of_surface(Describer *describer, uint32_t index) {
    ClothSurface surface = describer->scene->surfaces.items[index];
    uint32_t *shape = &describer->of_surface[index];
    if (!surface.face_materials) surface.corner_uvs = NULL;
    if (!*shape) *shape = add_shape(describer, drawn_mesh_of_cloth(&describer->mesh, &surface), "cloth", NULL);
    return *shape - 1;
}

static void add_floats(Text *json, const char *key, const float *values, size_t count) {
    text_format(json, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        packet_add_json_number(json, (double)values[i], DECIMALS);
        text_add_char(json, i + 1 < count ? ',' : ']');
    }
}

// The size is the shape's scale along each axis, and how far its upper and lower halves then move apart.
static void describe_part(Describer *describer, DrawnPart part) {
    const Geometry *geometry = part.geometry ? part.geometry : &(Geometry){.kind = GEOMETRY_MESH};
    const GeometryOperations *operations = geometry_operations(geometry);
    UnitScale size = operations->unit_scale ? operations->unit_scale(geometry) : (UnitScale){vec3_splat(1), 0};
    Vec3 p = part.pose.position, span = vec3_sub(geometry->bounds.high, geometry->bounds.low);
    Quat q = part.pose.orientation;
    Text *json = describer->json;
    text_format(json, "{\"shape\":%u,\"color\":%u,\"breadth\":", shape_of_part(describer, part), part.color);
    packet_add_json_number(json, (double)float_min(span.x, describer->scene->up == UP_Z ? span.y : span.z),
                           DECIMALS);
    add_floats(json, "pose", (const float[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w}, 7);
    add_floats(json, "size", (const float[]){size.scale.x, size.scale.y, size.scale.z, size.parting}, 4);
    text_add_char(json, '}');
}

static void describe_bodies(Describer *describer) {
    Text *json = describer->json;
    text_add(json, "\"bodies\":[");
    for (size_t i = 0; i < describer->shown->bodies.count; i++) {
        const SceneBody *body = &describer->scene->bodies.items[describer->shown->bodies.items[i]];
        open_entry(json, i, body->name);
        text_format(json, ",\"kind\":\"%s\",\"trigger\":%s,\"mass\":", BODY_NAMES[body->kind],
                    body->trigger ? "true" : "false");
        packet_add_json_number(json, (double)body->mass.mass, TEXT_EXACT_FLOAT);
        text_add(json, ",\"parts\":[");
        for (uint32_t p = 0; p < drawn_part_count(body); p++) {
            if (p) text_add_char(json, ',');
            describe_part(describer, drawn_part(describer->scene, body, p));
        }
        text_add(json, "]}");
    }
    text_add(json, "],\n");
}

static void describe_cloths(Describer *describer) {
    Text *json = describer->json;
    text_add(json, "\"cloths\":[");
    for (size_t i = 0; i < describer->shown->cloths.count; i++) {
        const SceneCloth *cloth = &describer->scene->cloths.items[describer->shown->cloths.items[i]];
        open_entry(json, i, cloth->name);
        text_format(json, ",\"shape\":%u,\"color\":%u,\"pins\":[", shape_of_surface(describer, cloth->surface),
                    cloth->color);
        const char *separator = "";
        for (uint32_t p = 0; p < cloth->pin_count; p++)
            for (uint32_t v = 0; v < cloth->pins[p].vertices.count; v++, separator = ",")
                text_format(json, "%s%u", separator, cloth->pins[p].vertices.items[v]);
        text_add(json, "]}");
    }
    text_add(json, "],\n");
}

static void describe_characters(Describer *describer) {
    const Scene *scene = describer->scene;
    Text *json = describer->json;
    text_add(json, "\"characters\":[");
    for (size_t i = 0; i < describer->shown->characters.count; i++) {
        const SceneCharacter *character = &scene->characters.items[describer->shown->characters.items[i]];
        uint32_t *shape = &describer->of_rig[character->rig];
        if (!*shape)
            *shape = add_shape(
                describer, drawn_mesh_of_character(&describer->mesh, scene_character_mesh(scene, character)),
                "skin", &scene->rigs.items[character->rig]);
        open_entry(json, i, character->name);
        text_format(json, ",\"shape\":%u,\"color\":%u}", *shape - 1, character->color);
    }
    text_add(json, "],\n");
}

static void describe_joints(const ViewerScene *shown, Text *json) {
    const Scene *scene = &shown->header->scene;
    text_add(json, "\"joints\":[");
    for (size_t i = 0; i < shown->joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[shown->joints.items[i]];
        open_entry(json, i, joint->name);
        for (int end = 0; end < 2; end++) {
            uint32_t body = joint->bodies[end];
            DVec3 anchor = end && joint->kind == JOINT_DISTANCE ? joint->distance.end : joint->frame.position;
            if (body != NO_INDEX) anchor = world_pose_unapply(scene->bodies.items[body].pose, anchor);
            text_format(json, "%s{\"body\":%lld,\"anchor\":", end ? "," : ",\"ends\":[",
                        body == NO_INDEX ? -1 : (long long)shown->places[body]);
            packet_add_json_list(json, (const double[]){anchor.x, anchor.y, anchor.z}, 3, DECIMALS);
            text_add_char(json, '}');
        }
        text_add(json, "]}");
    }
    text_add(json, "],\n");
}

void viewer_scene_describe(const ViewerScene *shown, Text *json) {
    const Scene *scene = &shown->header->scene;
    Describer describer = {.shown = shown,
                           .scene = scene,
                           .json = json,
                           .used_materials = memory_allocate(scene->look_materials.count, sizeof(bool)),
                           .of_part = memory_allocate(drawn_shape_count(scene), sizeof(uint32_t)),
                           .of_rig = memory_allocate(scene->rigs.count, sizeof(uint32_t)),
                           .of_surface = memory_allocate(scene->surfaces.count, sizeof(uint32_t))};
    bool ready = describer.used_materials && describer.of_part && describer.of_rig && describer.of_surface;
    if (ready) {
        describe_bodies(&describer);
        describe_cloths(&describer);
        describe_characters(&describer);
        materials_describe(scene, describer.used_materials, json);
        describe_joints(shown, json);
        text_add(json, "\"shapes\":[");
        text_add(json, text_string(&describer.shapes));
        text_add(json, "],\n");
    }
    json->failed |= !ready || describer.shapes.failed;
    text_free(&describer.shapes);
    text_free(&describer.packet);
    drawn_mesh_free(&describer.mesh);
    free(describer.used_materials);
    free(describer.of_part);
    free(describer.of_rig);
    free(describer.of_surface);
}
