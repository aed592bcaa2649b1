// Makes parts of a link's collisions and looks of its visuals, and finds the meshes that they name.
#include <string.h>
#include <unistd.h>

#include "formats/file.h"
#include "formats/path.h"
#include "formats/scenario/robot/maker.h"
#include "sim/math/up.h"

// A path from the robot's folder, and whether there is a file at it.
typedef struct MeshPath {
    const char *path;
    bool found;
    const char *lost_package; // for which no folder is given or found
} MeshPath;

static MeshPath try_path(const RobotMaker *maker, const char *path) {
    Node name = node_text_at(&maker->whole, path);
    return (MeshPath){path, access(reader_path(maker->reader, &name), F_OK) == 0, NULL};
}

// The root is "".
static const char *real_path(Reader *reader, const char *path) {
    const char *real = path_real(&reader->arena, *path ? path : ".");
    if (!real) reader_no_memory(reader);
    return real && strcmp(real, "/") != 0 ? real : "";
}

static const char *own_folder(const RobotMaker *maker) {
    Node here = node_text_at(&maker->whole, "");
    return real_path(maker->reader, reader_path(maker->reader, &here));
}

// Beside the file, or in any folder above it.
static MeshPath seek_upwards(const RobotMaker *maker, const char *path) {
    MeshPath tried = try_path(maker, path);
    for (const char *slash = own_folder(maker); !tried.found && (slash = strchr(slash, '/')); slash++)
        tried = try_path(maker, reader_format(maker->reader, "../%s", tried.path));
    return tried;
}

// A package that was unpacked under another name still holds the robot, and its meshes at their paths.
static MeshPath find_in_package(const RobotMaker *maker, const char *path) {
    Reader *reader = maker->reader;
    size_t length = strcspn(path, "/");
    const char *package = reader_format(reader, "%.*s", (int)length, path),
               *rest = path + length + (path[length] != 0);
    const Node *given = node_find(maker->packages, package);
    if (given) {
        const char *folder = real_path(reader, reader_path(reader, given));
        const char *way = *folder == '/' ? path_relative(&reader->arena, own_folder(maker), folder) : NULL;
        return try_path(maker, reader_format(reader, "%s/%s", way ? (*way ? way : ".") : given->text, rest));
    }
    MeshPath named = seek_upwards(maker, path), nameless = named.found ? named : seek_upwards(maker, rest);
    if (nameless.found) return nameless;
    MeshPath folder = seek_upwards(maker, package);
    return folder.found ? try_path(maker, reader_format(reader, "%s/%s", folder.path, rest))
                        : (MeshPath){path, false, package};
}

static MeshPath find_mesh(const RobotMaker *maker, const char *name) {
    static const char *const schemes[] = {"package://", "model://"};
    char *path = (char *)reader_format(maker->reader, "%s", name);
    for (char *next = path; (next = strchr(next, '\\'));) *next = '/';
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncmp(path, schemes[i], strlen(schemes[i])) == 0)
            return find_in_package(maker, path + strlen(schemes[i]));
    if (strncmp(path, "file://", strlen("file://")) == 0) path += strlen("file://");
    MeshPath beside = try_path(maker, path),
             above = try_path(maker, reader_format(maker->reader, "../%s", path));
    return beside.found || !above.found ? beside : above;
}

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

static bool add_part(RobotMaker *maker, uint32_t index, const UrdfShape *shape) {
    Reader *reader = maker->reader;
    const UrdfShapes *visuals = &maker->urdf.links[index].visuals;
    uint32_t carrier = maker->plans[index].carrier;
    Node part = make_shape(maker, shape, robot_pose_within(maker, carrier, index),
                           visuals->count ? visuals->items->color : shape->color);
    if (shape->kind == URDF_MESH) {
        MeshPath mesh = find_mesh(maker, shape->file);
        Node convex = node_at(&part, NODE_MAPPING);
        if (mesh.lost_package)
            return reader_error(reader, &part,
                                "no folder beside the robot or above it is named '%s'; say where it is in the "
                                "kit, as in 'packages: {%s: FOLDER}'",
                                mesh.lost_package, mesh.lost_package);
        set_file(reader, &convex, shape, mesh.path);
        robot_set(reader, &part, "convex", convex);
    }
    robot_append(reader, &maker->plans[carrier].parts, part);
    return true;
}

// False if its mesh cannot be had. A file with materials of its own keeps them, as it does in ROS.
static bool add_look(RobotMaker *maker, uint32_t index, const UrdfShape *shape) {
    const char *file = shape->kind == URDF_MESH ? shape->file : "";
    bool painted =
        file_has_ending(file, ".dae") || file_has_ending(file, ".glb") || file_has_ending(file, ".gltf");
    uint32_t carrier = maker->plans[index].carrier;
    Node look =
        make_shape(maker, shape, robot_pose_within(maker, carrier, index), painted ? NO_INDEX : shape->color);
    if (*file) {
        MeshPath mesh = find_mesh(maker, file);
        if (!mesh.found || !(painted || file_has_ending(file, ".stl") || file_has_ending(file, ".obj") ||
                             file_has_ending(file, ".ply")))
            return false;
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
    reader_warn(maker->reader, &place, "the visual mesh %s %s%s; collision shapes are shown instead",
                first_missing->file,
                find_mesh(maker, first_missing->file).found ? "is in a format that cannot be read"
                                                            : "is missing",
                missing > 1 ? reader_format(maker->reader, ", and %u more cannot be had", missing - 1) : "");
    return true;
}
