// Finds the meshes that a robot names.
#include <string.h>
#include <unistd.h>

#include "formats/path.h"
#include "formats/scenario/lookup.h"
#include "formats/scenario/robot/maker.h"

static MeshPath try_path(const RobotMaker *maker, const char *path) {
    Node name = node_text_at(&maker->whole, path);
    return (MeshPath){.path = path, .found = access(reader_path(maker->reader, &name), F_OK) == 0};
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
static MeshPath find_in_package(const RobotMaker *maker, const char *package, const char *rest) {
    Reader *reader = maker->reader;
    const Node *given = node_find(maker->packages, package);
    if (given) {
        const char *folder = real_path(reader, reader_path(reader, given));
        const char *way = *folder == '/' ? path_relative(&reader->arena, own_folder(maker), folder) : NULL;
        return try_path(maker, reader_format(reader, "%s/%s", way ? (*way ? way : ".") : given->text, rest));
    }
    const char *path = reader_format(reader, "%s/%s", package, rest);
    MeshPath named = seek_upwards(maker, path), nameless = named.found ? named : seek_upwards(maker, rest);
    nameless.guessed = !named.found;
    if (nameless.found) return nameless;
    MeshPath folder = seek_upwards(maker, package);
    return folder.found ? try_path(maker, reader_format(reader, "%s/%s", folder.path, rest))
                        : (MeshPath){.path = path, .lost = true};
}

MeshPath robot_find_mesh(const RobotMaker *maker, const char *name) {
    static const char *const schemes[] = {"package://", "model://"};
    char *path = (char *)reader_format(maker->reader, "%s", name);
    for (char *next = path; (next = strchr(next, '\\'));) *next = '/';
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (strncmp(path, schemes[i], strlen(schemes[i])) != 0) continue;
        char *package = path + strlen(schemes[i]), *rest = package + strcspn(package, "/");
        if (*rest) *rest++ = '\0';
        MeshPath mesh = find_in_package(maker, package, rest);
        mesh.package = package;
        return mesh;
    }
    if (strncmp(path, "file://", strlen("file://")) == 0) path += strlen("file://");
    MeshPath beside = try_path(maker, path),
             above = try_path(maker, reader_format(maker->reader, "../%s", path));
    return beside.found || !above.found ? beside : above;
}

// The package in which each file was first found.
typedef struct Claims {
    Lookup by_file, packages;
    ARRAY(MeshPath) meshes;
} Claims;

static bool claim(const RobotMaker *maker, Claims *claims, const UrdfShape *shape) {
    Reader *reader = maker->reader;
    MeshPath mesh = shape->kind == URDF_MESH ? robot_find_mesh(maker, shape->file) : (MeshPath){0};
    if (!mesh.package) return true;
    if (!lookup_set(&claims->packages, mesh.package, strlen(mesh.package), 0)) return reader_no_memory(reader);
    if (!mesh.found) return true;
    Node name = node_text_at(&maker->whole, mesh.path), place = robot_place(maker, shape->element);
    const char *file = real_path(reader, reader_path(reader, &name));
    uint32_t known = lookup_find(&claims->by_file, file, strlen(file));
    if (known >= claims->meshes.count)
        return (lookup_set(&claims->by_file, file, strlen(file), (uint32_t)claims->meshes.count) &&
                ARRAY_PUSH(claims->meshes, mesh)) ||
               reader_no_memory(reader);
    MeshPath first = claims->meshes.items[known];
    return strcmp(first.package, mesh.package) == 0 || !(first.guessed || mesh.guessed) ||
           reader_error(reader, &place,
                        "%s could be a mesh of '%s' or of '%s'; say where each is in the kit, as in 'packages: "
                        "{%s: FOLDER}'",
                        file, first.package, mesh.package, (mesh.guessed ? mesh : first).package);
}

bool robot_check_packages(const RobotMaker *maker) {
    Claims claims = {0};
    bool fine = true;
    for (const UrdfLink *link = maker->urdf.links; link < maker->urdf.links + maker->urdf.link_count; link++) {
        for (uint32_t i = 0; fine && i < link->collisions.count; i++)
            fine = claim(maker, &claims, &link->collisions.items[i]);
        for (uint32_t i = 0; fine && i < link->visuals.count; i++)
            fine = claim(maker, &claims, &link->visuals.items[i]);
    }
    for (uint32_t i = 0; fine && maker->packages && i < maker->packages->count; i++) {
        const Node *name = node_key(maker->packages, i);
        if (lookup_find(&claims.packages, name->text, name->count) == NO_INDEX)
            reader_warn(maker->reader, name, "the robot has no mesh in a package named '%s'", name->text);
    }
    lookup_free(&claims.by_file);
    lookup_free(&claims.packages);
    ARRAY_FREE(claims.meshes);
    return fine;
}
