// Makes parts of a link's collisions and looks of its visuals.
#include <string.h>

#include "formats/asset/mesh.h"
#include "formats/file.h"
#include "formats/scenario/lookup.h"
#include "formats/scenario/robot/maker.h"

// Of the cube of its size, for an object to count as a solid.
#define LEAST_VOLUME 1e-6
// Of its area, by which its faces may fail to close.
#define MOST_OPENING 1e-3

static void set_file(Reader *reader, Node *mapping, const UrdfShape *shape, const char *path) {
    robot_set_text(reader, mapping, "file", path);
    if (!dvec3_equal(shape->size, (DVec3){1, 1, 1}))
        robot_set(reader, mapping, "scale", robot_vector(reader, mapping, shape->size));
}

// A part or a look, all but its mesh. Our cylinders lie along Y, and a box of no thickness gets a micrometre.
static Node make_shape(const RobotMaker *maker, const UrdfShape *shape, WorldPose link, uint32_t color) {
    Reader *reader = maker->reader;
    Node place = robot_place(maker, shape->element), entry = node_at(&place, NODE_MAPPING), sizes = entry;
    bool has_length = shape->kind == URDF_CYLINDER || shape->kind == URDF_CAPSULE;
    DVec3 size = {fmax(shape->size.x, 1e-6), fmax(shape->size.y, 1e-6), fmax(shape->size.z, 1e-6)};
    if (shape->kind == URDF_BOX)
        robot_set(reader, &sizes, "size", robot_vector(reader, &place, size));
    else
        robot_set_number(reader, &sizes, "radius", size.x);
    if (has_length) robot_set_number(reader, &sizes, "length", size.y);
    if (shape->kind != URDF_MESH) robot_set(reader, &entry, shape->element->name, sizes);
    WorldPose pose = world_pose_mul(link, (Pose){vec3_from(shape->pose.position), shape->pose.orientation});
    if (has_length) pose.orientation = quat_mul(pose.orientation, up_turn(UP_Y, UP_Z));
    robot_set_pose(reader, &entry, pose);
    if (color != NO_INDEX) robot_set_text(reader, &entry, "color", reader_format(reader, "#%06x", color));
    return entry;
}

// The faces of a closed surface have areas that cancel as vectors.
static bool is_solid(const MeshFile *mesh, MeshGroup object) {
    const uint32_t *corners = mesh->corners.items, *starts = mesh->face_starts.items;
    const Vec3 *points = mesh->vertices.items;
    DVec3 opening = {0};
    double area = 0, volume = 0;
    for (uint32_t face = object.first_face; face < object.face_end; face++) {
        Vec3 first = points[corners[starts[face]]],
             arm = vec3_sub(first, points[corners[starts[object.first_face]]]);
        for (uint32_t i = starts[face] + 1; i + 1 < starts[face + 1]; i++) {
            DVec3 twice = dvec3_cross(dvec3_from(vec3_sub(points[corners[i]], first)),
                                      dvec3_from(vec3_sub(points[corners[i + 1]], first)));
            opening = dvec3_add(opening, twice);
            area += dvec3_length(twice);
            volume += dvec3_dot(twice, dvec3_from(arm)) / 6;
        }
    }
    return dvec3_length(opening) < MOST_OPENING * area && fabs(volume) > LEAST_VOLUME * area * sqrt(area);
}

// The names of the objects, if an OBJ file is made of several solids, as a convex decomposition is. What is
// wrong with the file is left for the builder to say.
static Node list_solids(Reader *reader, const Node *name) {
    Node solids = node_at(name, NODE_LIST);
    Bytes bytes = {0};
    MeshFile mesh = {0};
    Error error = {0};
    Lookup seen = {0};
    bool fine = file_has_ending(name->text, ".obj") &&
                bytes_read_file(&bytes, reader_path(reader, name), ASSET_LIMIT_BYTES, false, &error) &&
                mesh_read(&mesh, &bytes, name->text, &error) && mesh.objects.count > 1;
    uint32_t faces = 0;
    for (size_t i = 0; fine && i < mesh.objects.count; i++) {
        MeshGroup object = mesh.objects.items[i];
        Node own = node_text_at(name, reader_format(reader, "%s", object.name));
        faces += object.face_end - object.first_face;
        fine = own.count && own.count <= LIMIT_NAME_BYTES && is_solid(&mesh, object);
        if (lookup_find(&seen, own.text, own.count) != NO_INDEX) continue;
        robot_append(reader, &solids, own);
        fine = fine && (lookup_set(&seen, own.text, own.count, 0) || reader_no_memory(reader));
    }
    if (!fine || faces != mesh_face_count(&mesh)) solids.count = 0;
    if (error.kind == ERROR_RUN) reader_no_memory(reader);
    error_clear(&error);
    lookup_free(&seen);
    mesh_free(&mesh);
    bytes_free(&bytes);
    return solids;
}

static bool add_part(RobotMaker *maker, uint32_t index, const UrdfShape *shape) {
    Reader *reader = maker->reader;
    const UrdfShapes *visuals = &maker->urdf.links[index].visuals;
    uint32_t carrier = maker->plans[index].carrier;
    Node part = make_shape(maker, shape, robot_pose_within(maker, carrier, index),
                           visuals->count ? visuals->items->color : shape->color);
    if (shape->kind != URDF_MESH) {
        robot_append(reader, &maker->plans[carrier].parts, part);
        return true;
    }
    MeshPath mesh = robot_find_mesh(maker, shape->file);
    if (mesh.lost)
        return reader_error(reader, &part,
                            "no folder beside the robot or above it is named '%s'; say where it is in the "
                            "kit, as in 'packages: {%s: FOLDER}'",
                            mesh.package, mesh.package);
    Node name = node_text_at(&part, mesh.path), solids = list_solids(reader, &name);
    for (uint32_t i = 0; i < solids.count || i == 0; i++) {
        Node piece = part, convex = node_at(&part, NODE_MAPPING);
        set_file(reader, &convex, shape, mesh.path);
        if (solids.count) robot_set_text(reader, &convex, "node", solids.items[i].text);
        robot_set(reader, &piece, "convex", convex);
        robot_append(reader, &maker->plans[carrier].parts, piece);
    }
    return true;
}

// False if its mesh is missing. A file with materials of its own keeps them, as it does in ROS.
static bool add_look(RobotMaker *maker, uint32_t index, const UrdfShape *shape) {
    const char *file = shape->kind == URDF_MESH ? shape->file : "";
    bool painted =
        file_has_ending(file, ".dae") || file_has_ending(file, ".glb") || file_has_ending(file, ".gltf");
    uint32_t carrier = maker->plans[index].carrier;
    Node look =
        make_shape(maker, shape, robot_pose_within(maker, carrier, index), painted ? NO_INDEX : shape->color);
    if (*file) {
        MeshPath mesh = robot_find_mesh(maker, file);
        if (!mesh.found) return false;
        set_file(maker->reader, &look, shape, mesh.path);
    }
    robot_append(maker->reader, &maker->plans[carrier].looks, look);
    return true;
}

// A body that lacks one of its looks shows its parts, if it has any.
bool robot_plan_shapes(RobotMaker *maker) {
    const UrdfShape *first_missing = NULL;
    uint32_t missing = 0;
    bool *lacks = reader_allocate(maker->reader, maker->urdf.link_count, sizeof *lacks);
    for (uint32_t i = 0; lacks && i < maker->urdf.link_count; i++) {
        uint32_t index = maker->urdf.order[i];
        const UrdfLink *link = &maker->urdf.links[index];
        for (uint32_t k = 0; k < link->collisions.count; k++)
            if (!add_part(maker, index, &link->collisions.items[k])) return false;
        for (uint32_t k = 0; k < link->visuals.count; k++) {
            if (add_look(maker, index, &link->visuals.items[k])) continue;
            if (missing++ == 0) first_missing = &link->visuals.items[k];
            lacks[maker->plans[index].carrier] = true;
        }
    }
    for (uint32_t i = 0; lacks && i < maker->urdf.link_count; i++)
        if (lacks[i] && maker->plans[i].parts.count) maker->plans[i].looks.count = 0;
    if (!first_missing) return lacks != NULL;
    Node place = robot_place(maker, first_missing->element);
    reader_warn(maker->reader, &place, "the visual mesh %s is missing%s; collision shapes are shown instead",
                first_missing->file,
                missing > 1 ? reader_format(maker->reader, ", with %u more", missing - 1) : "");
    return true;
}
