#include "formats/trajectory/header.h"

#include "formats/trajectory/sections.h"

static void wire_settings(Wire *wire, TrajectoryHeader *header) {
    Scene *scene = &header->scene;
    WIRE_VALUE(wire, header->physics_revision);
    WIRE_VALUE(wire, header->input_hash);
    wire_below(wire, &scene->steps, NO_INDEX);
    WIRE_VALUE(wire, scene->rate);
    WIRE_FLOATS(wire, scene->gravity);
    WIRE_VALUE(wire, scene->record.every);
    WIRE_VALUE(wire, scene->record.precision);
    wire_flag(wire, &scene->record.events);
    wire_flag(wire, &scene->record.joints);
    wire_flag(wire, &scene->record.contacts);
    for (StripKind kind = 0; kind <= STRIP_JOINTS; kind++) {
        wire_below(wire, &header->strip_items[kind], MOST_STRIP_ITEMS + 1);
        wire_require(wire, header->strip_items[kind] >= FEWEST_STRIP_ITEMS);
    }
    header->strip_items[STRIP_JOINT_LOADS] = header->strip_items[STRIP_JOINT_AXES] =
        header->strip_items[STRIP_JOINTS];
    if (wire->out || wire_left(wire)) wire_below(wire, &scene->up, UP_AXIS_COUNT);
    wire_require(wire, isnormal(scene->rate) && scene->rate > 0 && scene->record.every > 0);
    wire_require(wire, isfinite(scene->record.precision) && scene->record.precision >= 0);
}

// Gives a structure that was read a lasting place; `pointer` is the address of the pointer to it.
static void keep(Wire *wire, void *pointer, const void *structure, size_t size) {
    if (wire->out) return;
    const void *copy = arena_copy(wire->arena, structure, 1, size);
    memcpy(pointer, &copy, sizeof copy);
    wire_allocated(wire, copy != NULL);
}

static void wire_hull(Wire *wire, const Hull **kept) {
    Hull hull = *kept ? **kept : (Hull){0};
    WIRE_VALUE(wire, hull.vertex_count);
    WIRE_VALUE(wire, hull.face_count);
    WIRE_VALUE(wire, hull.corner_count);
    wire_float_array(wire, &hull.vertices, hull.vertex_count, sizeof(Vec3));
    wire_index_array(wire, &hull.corners, hull.corner_count, hull.vertex_count);
    // A face takes 24 bytes, so a count above the bytes that are left is false.
    if (!wire_require(wire, hull.face_count <= wire_left(wire))) return;
    HullFace *read = wire->out ? NULL : arena_allocate(wire->arena, hull.face_count, sizeof *read);
    if (!wire_allocated(wire, wire->out || read)) return;
    uint64_t corners = 0;
    for (uint32_t i = 0; i < hull.face_count; i++) {
        HullFace face = read ? read[i] : hull.faces[i];
        WIRE_FLOATS(wire, face.normal);
        WIRE_FLOATS(wire, face.offset);
        WIRE_VALUE(wire, face.first);
        WIRE_VALUE(wire, face.count);
        corners += face.count;
        wire_require(wire, face.count >= 3 && (uint64_t)face.first + face.count <= hull.corner_count);
        if (read) read[i] = face;
    }
    wire_require(wire, corners <= hull.corner_count);
    if (read) hull.faces = read;
    keep(wire, kept, &hull, sizeof hull);
}

static void wire_mesh(Wire *wire, const Mesh **kept) {
    Mesh mesh = *kept ? **kept : (Mesh){0};
    WIRE_VALUE(wire, mesh.vertex_count);
    WIRE_VALUE(wire, mesh.triangle_count);
    wire_flag(wire, &mesh.closed);
    wire_float_array(wire, &mesh.vertices, mesh.vertex_count, sizeof(Vec3));
    wire_index_array(wire, &mesh.triangles, 3 * (uint64_t)mesh.triangle_count, mesh.vertex_count);
    keep(wire, kept, &mesh, sizeof mesh);
}

static void wire_heightfield(Wire *wire, const Heightfield **kept) {
    Heightfield field = *kept ? **kept : (Heightfield){0};
    bool has_holes = field.holes != NULL;
    WIRE_VALUE(wire, field.columns);
    WIRE_VALUE(wire, field.rows);
    WIRE_FLOATS(wire, field.size_x);
    WIRE_FLOATS(wire, field.size_z);
    wire_flag(wire, &has_holes);
    if (!wire_require(wire, field.columns >= 2 && field.rows >= 2)) return;
    wire_float_array(wire, &field.heights, (uint64_t)field.columns * field.rows, sizeof(float));
    if (has_holes) wire_array(wire, &field.holes, (uint64_t)(field.columns - 1) * (field.rows - 1), 1);
    keep(wire, kept, &field, sizeof field);
}

static void wire_geometry(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    Geometry *geometry = entry;
    wire_below(wire, &geometry->kind, GEOMETRY_KIND_COUNT);
    WIRE_FLOATS(wire, geometry->bounds);
    WIRE_VALUE(wire, geometry->reach);
    WIRE_FLOATS(wire, geometry->radius);
    WIRE_FLOATS(wire, geometry->half_length);
    WIRE_FLOATS(wire, geometry->half_size);
    if (geometry->kind == GEOMETRY_CONVEX) wire_hull(wire, &geometry->hull);
    if (geometry->kind == GEOMETRY_MESH) wire_mesh(wire, &geometry->mesh);
    if (geometry->kind == GEOMETRY_HEIGHTFIELD) wire_heightfield(wire, &geometry->heightfield);
}

static void wire_body(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    SceneBody *body = entry;
    wire_name(wire, &body->name);
    wire_below(wire, &body->kind, BODY_DYNAMIC + 1);
    wire_flag(wire, &body->trigger);
    wire_pose(wire, &body->pose);
    WIRE_VALUE(wire, body->mass.mass);
    WIRE_FLOATS(wire, body->mass.center);
}

static void wire_part(Wire *wire, void *entry, const Scene *scene) {
    ScenePart *part = entry;
    wire_below(wire, &part->body, scene->bodies.count);
    wire_below(wire, &part->geometry, scene->geometries.count);
    wire_below(wire, &part->color, COLOR_LIMIT);
    WIRE_FLOATS(wire, part->pose);
}

static void wire_joint(Wire *wire, void *entry, const Scene *scene) {
    SceneJoint *joint = entry;
    wire_name(wire, &joint->name);
    wire_below(wire, &joint->kind, JOINT_KIND_COUNT);
    bool couples_joints = joint_is_coupling(joint->kind);
    for (int side = 0; side < 2; side++) {
        uint32_t none = NO_INDEX;
        wire_optional(wire, wire->out && couples_joints ? &none : &joint->bodies[side], scene->bodies.count);
    }
    wire_pose(wire, &joint->frame);
    if (joint->kind == JOINT_DISTANCE) wire_place(wire, &joint->distance.end);
}

static void wire_surface(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    ClothSurface *surface = entry;
    bool has_uvs = surface->corner_uvs != NULL;
    WIRE_VALUE(wire, surface->vertex_count);
    WIRE_VALUE(wire, surface->face_count);
    WIRE_VALUE(wire, surface->corner_count);
    WIRE_VALUE(wire, surface->grid_columns);
    WIRE_VALUE(wire, surface->grid_rows);
    wire_flag(wire, &has_uvs);
    wire_float_array(wire, &surface->vertices, surface->vertex_count, sizeof(Vec3));
    wire_array(wire, &surface->face_starts, (uint64_t)surface->face_count + 1, sizeof(uint32_t));
    wire_index_array(wire, &surface->corners, surface->corner_count, surface->vertex_count);
    if (has_uvs) wire_float_array(wire, &surface->corner_uvs, surface->corner_count, 2 * sizeof(float));
    if (!wire_require(wire, surface->face_count > 0)) return;
    const uint32_t *starts = surface->face_starts;
    wire_require(wire, starts[0] == 0 && starts[surface->face_count] == surface->corner_count);
    for (uint32_t i = 0; i < surface->face_count; i++)
        wire_require(wire, (uint64_t)starts[i] + 3 <= starts[i + 1]);
    uint64_t grid_vertices = ((uint64_t)surface->grid_columns + 1) * ((uint64_t)surface->grid_rows + 1);
    wire_require(wire,
                 (!surface->grid_columns && !surface->grid_rows) || grid_vertices == surface->vertex_count);
}

static void wire_cloth(Wire *wire, void *entry, const Scene *scene) {
    SceneCloth *cloth = entry;
    wire_name(wire, &cloth->name);
    wire_below(wire, &cloth->surface, scene->surfaces.count);
    wire_below(wire, &cloth->color, COLOR_LIMIT);
    wire_pose(wire, &cloth->pose);
    WIRE_VALUE(wire, cloth->pin_count);
    if (!wire_require(wire, cloth->pin_count <= wire_left(wire))) return;
    ClothPin *read = wire->out ? NULL : arena_allocate(wire->arena, cloth->pin_count, sizeof *read);
    if (!wire_allocated(wire, wire->out || read)) return;
    for (uint32_t i = 0; i < cloth->pin_count; i++) {
        ClothPin pin = read ? read[i] : cloth->pins[i];
        wire_name(wire, &pin.name);
        wire_optional(wire, &pin.body, scene->bodies.count);
        wire_flag(wire, &pin.active);
        WIRE_VALUE(wire, pin.vertices.count);
        wire_index_array(wire, &pin.vertices.items, pin.vertices.count,
                         scene->surfaces.items[cloth->surface].vertex_count);
        if (read) read[i] = pin;
    }
    if (read) cloth->pins = read;
}

static void wire_query(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    Query *query = entry;
    wire_name(wire, &query->name);
    wire_below(wire, &query->kind, QUERY_OVERLAP + 1);
}

static void wire_input_file(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    InputFile *file = entry;
    wire_name(wire, &file->name);
    WIRE_VALUE(wire, file->digest.size);
    WIRE_VALUE(wire, file->digest.checksum);
}

static void wire_input_value(Wire *wire, void *entry, const Scene *scene) {
    (void)scene;
    InputValue *value = entry;
    wire_name(wire, &value->key);
    wire_name(wire, &value->value);
    wire_name(wire, &value->file);
}

static char *list_entry(List list, size_t index) {
    char *first;
    memcpy(&first, list.items, sizeof first);
    return first + index * list.size;
}

// Memory is taken entry by entry as they prove to be there, never for the count that the file claims.
void wire_list(Wire *wire, uint32_t tag, List list, EntryWire *wire_entry, const Scene *scene) {
    size_t mark = wire->out ? wire_begin_section(wire->out, tag) : 0;
    Wire section = wire->out ? *wire : wire_section(wire, tag);
    uint32_t count = (uint32_t)*list.count;
    WIRE_VALUE(&section, count);
    for (size_t i = 0; i < count && wire_is_sound(wire) && wire_is_sound(&section); i++) {
        if (!wire->out) {
            bool room = i < *list.capacity || memory_grow(list.items, list.capacity, i, i + 1, list.size);
            if (!wire_allocated(wire, room)) break;
            memset(list_entry(list, (*list.count)++), 0, list.size);
        }
        wire_entry(&section, list_entry(list, i), scene);
    }
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &section);
}

// Works out what the file leaves unsaid, and checks the order that it rests on.
static void link_bodies(Wire *wire, Scene *scene) {
    uint32_t part = 0;
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        SceneBody *body = &scene->bodies.items[i];
        if (body->kind == BODY_STATIC) wire_require(wire, scene->static_count++ == i);
        body->first_part = part;
        while (part < scene->parts.count && scene->parts.items[part].body == i) part++;
        body->part_count = part - body->first_part;
    }
    wire_require(wire, part == scene->parts.count);
}

// These sections are left out of a dump that has no use for them.
static void wire_provenance(Wire *wire, TrajectoryHeader *header) {
    const uint32_t tag = TAG('F', 'R', 'O', 'M');
    Provenance *provenance = &header->provenance;
    Wire section = wire->out ? *wire : wire_section(wire, tag);
    if (wire->out ? !header->watched && !provenance->files.count : !wire_left(&section)) return;
    size_t mark = wire->out ? wire_begin_section(wire->out, tag) : 0;
    wire_name(&section, &provenance->scenario);
    wire_flag(&section, &header->watched);
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &section);
    wire_list(wire, TAG('F', 'I', 'L', 'E'), LIST(provenance->files), wire_input_file, NULL);
    wire_list(wire, TAG('V', 'A', 'L', 'S'), LIST(provenance->values), wire_input_value, NULL);
}

// A byte for each joint, where they are recorded. It also says that the slices have their later strips.
static void wire_free_axes(Wire *wire, TrajectoryHeader *header) {
    const uint32_t tag = TAG('A', 'X', 'E', 'S');
    Scene *scene = &header->scene;
    if (!scene->record.joints || !scene->joints.count) return;
    Wire section = wire->out ? *wire : wire_section(wire, tag);
    header->old_joints = !wire->out && !wire_left(&section);
    if (header->old_joints) return;
    size_t mark = wire->out ? wire_begin_section(wire->out, tag) : 0;
    for (SceneJoint *joint = scene->joints.items; joint < scene->joints.items + scene->joints.count; joint++) {
        uint32_t count = joint->kind == JOINT_D6 ? AXIS_COUNT : 0;
        uint8_t bits = 0;
        for (uint32_t axis = 0; axis < count; axis++) bits |= (uint8_t)(joint->d6.axes[axis].free << axis);
        WIRE_VALUE(&section, bits);
        for (uint32_t axis = 0; !wire->out && axis < count; axis++)
            joint->d6.axes[axis].free = bits >> axis & 1;
    }
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &section);
}

bool header_count_points(TrajectoryHeader *header, Arena *arena) {
    const Scene *scene = &header->scene;
    uint32_t *first = arena_allocate(arena, scene->cloths.count + 1, sizeof *first);
    if (!first || scene_count_vertices(scene) >= NO_INDEX) return false;
    for (size_t i = 0; i < scene->cloths.count; i++)
        first[i + 1] = first[i] + scene->surfaces.items[scene->cloths.items[i].surface].vertex_count;
    header->first_point = first;
    header->point_count = first[scene->cloths.count];
    return true;
}

void wire_header(Wire *wire, TrajectoryHeader *header) {
    const uint32_t settings_tag = TAG('I', 'N', 'F', 'O');
    Scene *scene = &header->scene;
    wire->arena = &scene->arena;
    size_t mark = wire->out ? wire_begin_section(wire->out, settings_tag) : 0;
    Wire settings = wire->out ? *wire : wire_section(wire, settings_tag);
    wire_settings(&settings, header);
    if (wire->out) wire_end(wire->out, mark);
    wire_join(wire, &settings);

    wire_list(wire, TAG('G', 'E', 'O', 'M'), LIST(scene->geometries), wire_geometry, scene);
    wire_list(wire, TAG('B', 'O', 'D', 'Y'), LIST(scene->bodies), wire_body, scene);
    wire_list(wire, TAG('P', 'A', 'R', 'T'), LIST(scene->parts), wire_part, scene);
    wire_list(wire, TAG('J', 'O', 'I', 'N'), LIST(scene->joints), wire_joint, scene);
    wire_list(wire, TAG('S', 'U', 'R', 'F'), LIST(scene->surfaces), wire_surface, scene);
    wire_list(wire, TAG('C', 'L', 'T', 'H'), LIST(scene->cloths), wire_cloth, scene);
    wire_list(wire, TAG('Q', 'U', 'R', 'Y'), LIST(scene->queries), wire_query, scene);
    wire_free_axes(wire, header);
    wire_provenance(wire, header);
    if (!header->watched) wire_looks(wire, scene);
    if (wire->out || !wire_is_sound(wire)) return;
    link_bodies(wire, scene);
    if (wire_require(wire, scene_count_vertices(scene) < NO_INDEX))
        wire_allocated(wire, header_count_points(header, wire->arena));
}
