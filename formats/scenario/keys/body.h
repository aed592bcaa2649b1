// The keys of materials, geometries, bodies and contact rules.
#pragma once

#include "formats/scenario/keys/common.h"

enum { FOR_STATIC = 1, FOR_KINEMATIC = 2, FOR_DYNAMIC = 4, FOR_MOVING = FOR_KINEMATIC | FOR_DYNAMIC };

// Choices are in the order of the enum or the bits that they stand for.
// clang-format off
#define COMBINE_MODES "average min multiply max"
#define MATERIAL_KEYS(KEY) \
    KEY(NAME, name, "A material named default serves the bodies that name none", OPTIONAL) \
    KEY(FLOAT, density, "kg/m^3", RANGE(0, 1e12), DEFAULT("1000"), UNIT("kg/m^3")) \
    KEY(FLOAT, static_friction, "By default the dynamic friction", NOT_NEGATIVE) \
    KEY(FLOAT, dynamic_friction, "By default the static friction, or 0.5", NOT_NEGATIVE) \
    KEY(FLOAT, restitution, "Share of the speed kept in a bounce", SHARE, DEFAULT("0")) \
    KEY(FLOAT, rolling_friction, "Resisting torque over normal force and radius", NOT_NEGATIVE, DEFAULT("0")) \
    KEY(FLOAT, spinning_friction, "The same, about the contact's normal", NOT_NEGATIVE, DEFAULT("0")) \
    KEY(CHOICE(COMBINE_MODES), friction_combine, "Of two modes the later wins", DEFAULT("average")) \
    KEY(CHOICE(COMBINE_MODES), restitution_combine, "Of two modes the later wins", DEFAULT("average"))
SPEC(MaterialSpec, "material", MATERIAL_KEYS);

#define SPHERE_KEYS(KEY) KEY(FLOAT, radius, "Metres", POSITIVE, REQUIRED, UNIT("m"))
SPEC(SphereSpec, "sphere", SPHERE_KEYS);

#define CAPSULE_KEYS(KEY) \
    SPHERE_KEYS(KEY) \
    KEY(FLOAT, length, "Metres between the centres of the caps, along Y", NOT_NEGATIVE, REQUIRED, UNIT("m"))
SPEC(CapsuleSpec, "capsule", CAPSULE_KEYS);

#define CYLINDER_KEYS(KEY) \
    SPHERE_KEYS(KEY) \
    KEY(FLOAT, length, "Metres along Y", POSITIVE, REQUIRED, UNIT("m"))
SPEC(CylinderSpec, "cylinder", CYLINDER_KEYS);

#define BOX_KEYS(KEY) KEY(VECTOR, size, "Whole lengths in metres", POSITIVE, REQUIRED, UNIT("m"))
SPEC(BoxSpec, "box", BOX_KEYS);

// Only a cloth's collider may place its plane by these; a body's pose does that.
enum { FOR_BODY_PLANE = 1, FOR_COLLIDER_PLANE = 2 };
#define PLANE_KEYS(KEY) \
    KEY(DIRECTION, normal, "Points out of the solid", DEFAULT("[0, 1, 0]"), WITH_Z_UP("[0, 0, 1]"), .only = FOR_COLLIDER_PLANE) \
    KEY(FLOAT, offset, "Metres from the origin along the normal", NEARBY, DEFAULT("0"), .only = FOR_COLLIDER_PLANE, UNIT("m"))
SPEC(PlaneSpec, "plane", PLANE_KEYS);

#define CONVEX_KEYS(KEY) \
    KEY(FLOAT_ROWS(3), points, "The shape is their hull", NEARBY, ONE_KIND, UNIT("m")) \
    KEY(PATH, file, "A mesh file; the shape is the hull of its vertices", ONE_KIND) \
    NODE_KEY(KEY) \
    SCALE_KEY(KEY)
SPEC(ConvexSpec, "convex", CONVEX_KEYS);

#define CACHE_KEYS(KEY) \
    KEY(PATH, file, "A PC2 or MDD file with a point for each vertex", REQUIRED) \
    KEY(DOUBLE, fps, "Frames a second; by default an MDD file's own, or else the scenario's rate", POSITIVE, UNIT("frames/s")) \
    KEY(DOUBLE, first_frame, "The frame that plays at time 0", ANY, DEFAULT("0"))
SPEC(CacheSpec, "cache", CACHE_KEYS);

enum { FOR_RIGID_MESH = 1, FOR_COLLIDER_MESH = 2 };
#define MESH_KEYS(KEY) \
    KEY(FLOAT_ROWS(3), vertices, "Points in metres", NEARBY, ONE_KIND, .needs = "triangles", UNIT("m")) \
    KEY(COUNT_ROWS(3), triangles, "Vertices from 0, counter-clockwise seen from outside", RANGE(0, 4e9), .needs = "vertices") \
    KEY(PATH, file, "A glTF, OBJ, STL, PLY or COLLADA file", ONE_KIND) \
    NODE_KEY(KEY) \
    SCALE_KEY(KEY) \
    KEY(SECTION(CacheSpec), cache, "Deforms the mesh", .shorthand = "file", .only = FOR_COLLIDER_MESH) \
    KEY(DOUBLE, fps, "Frames a second of the cache", POSITIVE, .needs = "cache", .only = FOR_COLLIDER_MESH, UNIT("frames/s"))
SPEC(MeshSpec, "mesh", MESH_KEYS);

#define HEIGHTFIELD_KEYS(KEY) \
    KEY(FLOAT_ROWS(0), heights, "Rows of metres; the first is at -z", NEARBY, ONE_KIND, UNIT("m")) \
    KEY(PATH, file, "A PNG, .r16 or CSV file", ONE_KIND) \
    KEY(PAIR, size, "Metres along x and z", POSITIVE, REQUIRED, UNIT("m")) \
    KEY(PAIR, range, "The heights of black and white; by default [0, 1]", NEARBY, .needs = "file", UNIT("m"), .implied = "[0, 1]") \
    KEY(COUNT_PAIR, samples, "Columns and rows of an .r16 file that is not square", RANGE(2, 1e6), .needs = "file") \
    KEY(PATH, holes, "An image that is white where there is no ground", OPTIONAL) \
    KEY(PATH, material_map, "An image that picks one of the materials for each cell", .needs = "materials") \
    KEY(TEXTS, materials, "The materials of the map, darkest first", .needs = "material_map")
SPEC(HeightfieldSpec, "heightfield", HEIGHTFIELD_KEYS);

#define SOLID_KEYS(KEY, uses) \
    KEY(SECTION(SphereSpec), sphere, "A ball", ONE_KIND, .only = (uses)) \
    KEY(SECTION(CapsuleSpec), capsule, "A rod with round ends", ONE_KIND, .only = (uses)) \
    KEY(SECTION(BoxSpec), box, "A box", ONE_KIND, .only = (uses)) \
    KEY(SECTION(CylinderSpec), cylinder, "A truly round cylinder", ONE_KIND, .only = (uses)) \
    KEY(SECTION(ConvexSpec), convex, "A convex hull", ONE_KIND, .only = (uses))

#define GEOMETRY_KEYS(KEY) \
    SOLID_KEYS(KEY, 0) \
    KEY(SECTION(PlaneSpec), plane, "All below the local XZ plane; not dynamic", ONE_KIND, .variant = FOR_BODY_PLANE) \
    KEY(SECTION(MeshSpec), mesh, "Triangles; dynamic only if closed", ONE_KIND, .variant = FOR_RIGID_MESH) \
    KEY(SECTION(HeightfieldSpec), heightfield, "Terrain; not dynamic", ONE_KIND)

#define SURFACE_KEYS(KEY) \
    KEY(TEXT, material, "The name of a material", OPTIONAL) \
    KEY(COLOR, color, "\"#rrggbb\" or a common name", OPTIONAL)

#define PART_KEYS(KEY) GEOMETRY_KEYS(KEY) POSE_KEYS(KEY) SURFACE_KEYS(KEY)
SPEC(PartSpec, "part", PART_KEYS);

#define LOOK_KEYS(KEY) \
    KEY(PATH, file, "A glTF, OBJ, STL, PLY or COLLADA file, with its materials", ONE_KIND) \
    NODE_KEY(KEY) \
    SCALE_KEY(KEY) \
    KEY(SECTION(SphereSpec), sphere, "A ball", ONE_KIND) \
    KEY(SECTION(CapsuleSpec), capsule, "A rod with round ends", ONE_KIND) \
    KEY(SECTION(BoxSpec), box, "A box", ONE_KIND) \
    KEY(SECTION(CylinderSpec), cylinder, "A cylinder", ONE_KIND) \
    POSE_KEYS(KEY) \
    KEY(COLOR, color, "In place of the file's materials", OPTIONAL)
SPEC(LookSpec, "look", LOOK_KEYS);

#define PATH_KEY_KEYS(KEY) \
    KEY(DOUBLE, time, "Seconds", SECONDS, REQUIRED, UNIT("s")) \
    KEY(FAR_VECTOR, position, "Metres, in the enclosing frame", ANY, UNIT("m"), ELSE_ZERO) \
    TURN_KEYS(KEY, 0)
SPEC(PathKeySpec, "key", PATH_KEY_KEYS);

enum { INTERPOLATION_LINEAR, INTERPOLATION_SMOOTH };
#define PATH_KEYS(KEY) \
    KEY(SECTIONS(PathKeySpec), keys, "Poses at rising times", ONE_KIND) \
    KEY(PATH, file, "A CSV file of times and poses, or a glTF file", ONE_KIND) \
    KEY(TEXT, character, "A character beside the body, as it plays", ONE_KIND) \
    KEY(TEXT, part, "The node or bone to follow", .spelling = "node") \
    KEY(TEXT, clip, "The animation of a glTF file; by default the first that moves the node", .needs = "file") \
    KEY(CHOICE("linear smooth"), interpolation, "How it moves between keys", DEFAULT("linear")) \
    KEY(BOOL, loop, "Starts again after the last key", OFF)
SPEC(PathSpec, "path", PATH_KEYS);

#define ITERATION_KEYS(KEY, uses) \
    KEY(COUNT, position_iterations, "By default each island gets what it needs", RANGE(1, 255), .only = (uses)) \
    KEY(COUNT, velocity_iterations, "Passes after the poses have moved", RANGE(0, 255), .only = (uses))

// A kinematic body has the keys of a dynamic one, for when the timeline makes it dynamic.
#define MOVING .only = FOR_MOVING
#define BODY_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    GEOMETRY_KEYS(KEY) \
    KEY(SECTIONS(PartSpec), parts, "Several geometries, each posed in the body's frame", ONE_KIND) \
    KEY(TEXT, frame_of, "In place of a geometry: it only marks a place on this body", ONE_KIND, .only = FOR_KINEMATIC) \
    POSE_KEYS(KEY) \
    SURFACE_KEYS(KEY) \
    KEY(SECTIONS(LookSpec), look, "What pictures and exports show in place of its geometry", .widens = true, .shorthand = "file") \
    KEY(TEXT, layer, "The name of its layer", .gives_names = true) \
    KEY(TEXTS, ignore, "Layers that it passes through", OPTIONAL) \
    KEY(BOOL, trigger, "Reports what enters it, and pushes nothing", OFF) \
    COPY_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s", NEARBY, AT_ZERO, MOVING, UNIT("m/s")) \
    KEY(VECTOR, angular_velocity, "Degrees a second", RANGE(-1e7, 1e7), AT_ZERO, MOVING, UNIT("deg/s")) \
    KEY(SECTION(PathSpec), path, "Poses to follow", .only = FOR_KINEMATIC) \
    KEY(FLOAT, mass, "kg; by default from the density", RANGE(1e-12, 1e15), MOVING, UNIT("kg")) \
    KEY(VECTOR, center_of_mass, "In the body's frame", NEARBY, MOVING, UNIT("m")) \
    KEY(FLOAT_ROWS(3), inertia, "kg m^2: three principal values, or three rows", RANGE(-1e24, 1e24), .widens = true, .group = GROUP_INERTIA, MOVING, UNIT("kg m^2")) \
    KEY(FLOAT_ROWS(3), unit_inertia, "The same for each kg, so that it grows with the mass", RANGE(-1e24, 1e24), .widens = true, .group = GROUP_INERTIA, MOVING, UNIT("m^2")) \
    KEY(FLOAT, linear_damping, "A second", NOT_NEGATIVE, DEFAULT("0"), MOVING, UNIT("1/s")) \
    KEY(FLOAT, angular_damping, "A second", NOT_NEGATIVE, DEFAULT("0"), MOVING, UNIT("1/s")) \
    KEY(FLOAT, gravity_scale, "Multiplies gravity", NEARBY, DEFAULT("1"), MOVING) \
    KEY(CHOICES("linear_x linear_y linear_z angular_x angular_y angular_z"), lock, "World axes that it cannot move on", MOVING) \
    KEY(BOOL, ccd, "Two dynamic bodies that both turn it off may pass through each other", DEFAULT("true"), MOVING) \
    ITERATION_KEYS(KEY, FOR_MOVING) \
    KEY(FLOAT, sleep_threshold, "Kinetic energy over mass under which it rests", NOT_NEGATIVE, .constant = DEFAULT_SLEEP_THRESHOLD, MOVING, UNIT("J/kg")) \
    KEY(FLOAT, wake_counter, "Seconds at rest before it may sleep", NOT_NEGATIVE, .constant = DEFAULT_WAKE_COUNTER, MOVING, UNIT("s")) \
    KEY(BOOL, asleep, "Starts asleep", OFF, .only = FOR_DYNAMIC)
SPEC(BodySpec, "body", BODY_KEYS);

#define RULE_KEYS(KEY) \
    KEY(TEXT_PAIR, between, "Two names or globs, A and B", REQUIRED) \
    KEY(BOOL, ignore, "They pass through each other", OPTIONAL) \
    KEY(FLOAT, static_friction, "Replaces the materials'", NOT_NEGATIVE) \
    KEY(FLOAT, dynamic_friction, "Replaces the materials'", NOT_NEGATIVE) \
    KEY(FLOAT, restitution, "Replaces the materials'", SHARE) \
    KEY(FLOAT, max_force, "The most that they push with, in N", FORCE_CAP, UNIT("N")) \
    KEY(VECTOR, surface_velocity, "Of A's surface, in the world", NEARBY, UNIT("m/s"), ELSE_ZERO) \
    KEY(DIRECTION, one_way, "A pushes B only this way", OPTIONAL) \
    SPRING_KEYS(KEY)
SPEC(RuleSpec, "contact_rule", RULE_KEYS);
// clang-format on
