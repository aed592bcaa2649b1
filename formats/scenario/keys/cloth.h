// The keys of cloth and wind.
#pragma once

#include "formats/scenario/keys/body.h"

// In the place of a map's file.
#define VERTEX_COLOR "vertex_color"

enum { EDGE_TOP, EDGE_BOTTOM, EDGE_LEFT, EDGE_RIGHT };

// clang-format off
#define GRID_KEYS(KEY) \
    KEY(PAIR, size, "Width and height in metres", POSITIVE, REQUIRED) \
    KEY(COUNT_PAIR, cells, "Across and down", RANGE(1, LIMIT_PARTICLES), REQUIRED)
SPEC(GridSpec, "grid", GRID_KEYS);

#define CLOTH_MESH_KEYS(KEY) \
    KEY(PATH, file, "A glTF, OBJ or PLY file", REQUIRED) \
    NODE_KEY(KEY) \
    SCALE_KEY(KEY) \
    KEY(FLOAT, weld, "Vertices nearer than this many metres move as one", NOT_NEGATIVE, DEFAULT("1e-6"))
SPEC(ClothMeshSpec, "cloth_mesh", CLOTH_MESH_KEYS);

#define PHASE_KEYS(KEY) \
    KEY(FLOAT, stiffness, "By default the preset's", SHARE) \
    KEY(FLOAT, multiplier, "Scales the stiffness between the limits", SHARE, DEFAULT("1")) \
    KEY(FLOAT, compression_limit, "A share of the rest length", SHARE, DEFAULT("1")) \
    KEY(FLOAT, stretch_limit, "A multiple of the rest length", RANGE(1, 1e6), DEFAULT("1"))
SPEC(PhaseSpec, "phase", PHASE_KEYS);

#define PHASES_KEYS(KEY) \
    KEY(SECTION(PhaseSpec), vertical, "Threads that run down", .shorthand = "stiffness") \
    KEY(SECTION(PhaseSpec), horizontal, "Threads that run across", .shorthand = "stiffness") \
    KEY(SECTION(PhaseSpec), shearing, "Diagonals", .shorthand = "stiffness") \
    KEY(SECTION(PhaseSpec), bending, "Links that skip a vertex", .shorthand = "stiffness")
SPEC(PhasesSpec, "phases", PHASES_KEYS);

#define TETHER_KEYS(KEY) \
    KEY(CHOICE("geodesic euclidean none"), type, "How the way to a pin is measured", DEFAULT("geodesic")) \
    KEY(FLOAT, scale, "Multiplies their lengths", NOT_NEGATIVE, DEFAULT("1")) \
    KEY(FLOAT, stiffness, "0 turns them off", SHARE, DEFAULT("1"))
SPEC(TetherSpec, "tethers", TETHER_KEYS);

#define REGION_KEYS(KEY) \
    KEY(VECTOR, min, "The low corner, in the cloth's frame", ANY, REQUIRED) \
    KEY(VECTOR, max, "The high corner", ANY, REQUIRED)
SPEC(RegionSpec, "region", REGION_KEYS);

#define MAP_HELP "A grey image, a file with a number for each vertex, or vertex_color"
#define PIN_KEYS(KEY) \
    KEY(NAME, name, "For the timeline", OPTIONAL) \
    KEY(CHOICE("top bottom left right"), edge, "The vertices along one side", ONE_KIND) \
    KEY(COUNTS, vertices, "Indices from 0", RANGE(0, 4e9), ONE_KIND) \
    KEY(SECTION(RegionSpec), box, "The vertices inside it", ONE_KIND) \
    KEY(TEXT, group, "The vertices of a group in an OBJ file, or of a glTF node or material", ONE_KIND) \
    KEY(PATH, map, MAP_HELP "; a half or more is pinned", ONE_KIND) \
    KEY(TEXT, body, "The body or character that it follows", OPTIONAL) \
    KEY(BOOL, active, "Whether it holds from the start", DEFAULT("true"))
SPEC(PinSpec, "pin", PIN_KEYS);

#define MAX_DISTANCE_KEYS(KEY) \
    KEY(FLOAT, value, "Metres, times the map", NOT_NEGATIVE, REQUIRED) \
    KEY(PATH, map, MAP_HELP, OPTIONAL) \
    KEY(FLOAT, bias, "Metres added after the map", NEARBY, DEFAULT("0")) \
    KEY(FLOAT, stiffness, "Of the bound", SHARE, DEFAULT("1"))
SPEC(MaxDistanceSpec, "max_distance", MAX_DISTANCE_KEYS);

#define BACKSTOP_KEYS(KEY) \
    KEY(FLOAT, distance, "Metres behind each vertex's place, times the map", NEARBY, DEFAULT("0")) \
    KEY(FLOAT, radius, "Of the sphere that it stays out of", POSITIVE, REQUIRED) \
    KEY(PATH, map, MAP_HELP, OPTIONAL)
SPEC(BackstopSpec, "backstop", BACKSTOP_KEYS);

#define INERTIA_KEYS(KEY) \
    KEY(FLOAT, linear, "Share of the frame's acceleration that the cloth feels", SHARE, DEFAULT("1")) \
    KEY(FLOAT, angular, "The same for its angular acceleration", SHARE, DEFAULT("1")) \
    KEY(FLOAT, centrifugal, "The same for its spin", SHARE, DEFAULT("1"))
SPEC(InertiaSpec, "inertia", INERTIA_KEYS);

#define ATTACH_KEYS(KEY) \
    KEY(TEXT, body, "A body carries the cloth's frame, and a character its places", REQUIRED) \
    KEY(SECTION(InertiaSpec), inertia, "How much of the body's motion the cloth feels", OPTIONAL)
SPEC(AttachSpec, "attach", ATTACH_KEYS);

#define TAPERED_KEYS(KEY) \
    KEY(FLOAT_ROWS(3), ends, "The centres of the two caps", NEARBY, ONE_KIND) \
    KEY(FLOAT, length, "Metres between the centres, along Y", NOT_NEGATIVE, ONE_KIND) \
    KEY(PAIR, radii, "One for each end", POSITIVE, .widens = true) \
    KEY(FLOAT, radius, "Of both ends", POSITIVE)
SPEC(TaperedSpec, "tapered_capsule", TAPERED_KEYS);

#define PLANES_KEYS(KEY) \
    KEY(SECTIONS(PlaneSpec), planes, "It is solid behind all of them", REQUIRED, .variant = FOR_COLLIDER_PLANE)
SPEC(PlanesSpec, "convex_planes", PLANES_KEYS);

#define COLLIDER_KEYS(KEY) \
    KEY(SECTION(SphereSpec), sphere, "A ball", ONE_KIND) \
    KEY(SECTION(TaperedSpec), capsule, "A capsule that may taper", ONE_KIND) \
    KEY(SECTION(PlaneSpec), plane, "Solid behind its normal", ONE_KIND, .variant = FOR_COLLIDER_PLANE) \
    KEY(SECTION(PlanesSpec), convex, "A solid bounded by planes", ONE_KIND) \
    KEY(SECTION(MeshSpec), mesh, "Triangles, which a cache may deform", ONE_KIND, .variant = FOR_COLLIDER_MESH) \
    KEY(SECTION(CacheSpec), cache, "Deforms the mesh", .shorthand = "file", .needs = "mesh") \
    KEY(TEXT, body, "The body that it follows, and in whose frame it is posed", OPTIONAL) \
    POSE_KEYS(KEY)
SPEC(ColliderSpec, "collider", COLLIDER_KEYS);

#define SPACING_KEYS(KEY) \
    KEY(FLOAT, distance, "Metres kept between particles", NOT_NEGATIVE, REQUIRED) \
    KEY(FLOAT, stiffness, "Of the push", SHARE, DEFAULT("1"))
SPEC(SpacingSpec, "spacing", SPACING_KEYS);

#define CLOTH_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    KEY(SECTION(GridSpec), grid, "A sheet centred in local XY, facing +Z", ONE_KIND) \
    KEY(SECTION(ClothMeshSpec), mesh, "Any mesh of triangles or quads", ONE_KIND) \
    POSE_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s", NEARBY, AT_ZERO) \
    KEY(COLOR, color, "\"#rrggbb\" or a common name", OPTIONAL) \
    COPY_KEYS(KEY) \
    KEY(FLOAT, density, "kg/m^2", POSITIVE, DEFAULT("0.2")) \
    KEY(PATH, density_map, MAP_HELP, OPTIONAL) \
    KEY(CHOICE("silk cotton leather chainmail"), preset, "Sets the bending and shearing stiffness", DEFAULT("cotton")) \
    KEY(SECTION(PhasesSpec), phases, "Each kind of constraint, in place of the preset", OPTIONAL) \
    KEY(FLOAT, solver_frequency, "Iterations a second", RANGE(1, 1e6), DEFAULT("300")) \
    KEY(FLOAT, stiffness_frequency, "A stiffness is the share of error removed in one period of this", RANGE(1e-3, 1e6), DEFAULT("10")) \
    KEY(VECTOR, damping, "Share of speed lost in that period, on each axis", SHARE, DEFAULT("[0.05, 0.05, 0.05]"), .widens = true) \
    KEY(SECTION(TetherSpec), tethers, "Keep each vertex within reach of the pins", DEFAULT("{}"), .shorthand = "type") \
    KEY(SECTIONS(PinSpec), pins, "Vertices that are held", OPTIONAL) \
    KEY(SECTION(MaxDistanceSpec), max_distance, "Keeps each vertex near its place", .shorthand = "value", .may_be_off = true) \
    KEY(SECTION(CacheSpec), guide, "Animates the places of the vertices", .shorthand = "file") \
    KEY(SECTION(BackstopSpec), backstop, "Keeps each vertex from going behind its place", .may_be_off = true) \
    KEY(SECTION(AttachSpec), attach, "The body that carries the cloth's frame", .shorthand = "body") \
    KEY(SECTION(InertiaSpec), inertia, "How much of that body's motion the cloth feels", .needs = "attach") \
    KEY(FLOAT, drag, "Aerodynamic coefficient, by default 1; giving it puts the cloth in air", NOT_NEGATIVE) \
    KEY(FLOAT, lift, "Aerodynamic coefficient, by default 0.3; giving it puts the cloth in air", NOT_NEGATIVE) \
    KEY(FLOAT, friction, "Against colliders", NOT_NEGATIVE, DEFAULT("0.5")) \
    KEY(FLOAT, thickness, "Metres kept from colliders", NOT_NEGATIVE, DEFAULT("0.002")) \
    KEY(TEXTS, collide, "all, none, or names and globs of the bodies that it meets", DEFAULT("[all]")) \
    KEY(SECTIONS(ColliderSpec), colliders, "Shapes for this cloth alone", OPTIONAL) \
    KEY(BOOL, two_way, "Contacts and pins act back on dynamic bodies", OFF) \
    KEY(SECTION(SpacingSpec), self_collision, "Keeps its own particles apart", .may_be_off = true)
SPEC(ClothSpec, "cloth", CLOTH_KEYS);

// No defaults: what an action leaves out stays as it was.
#define GUST_KEYS(KEY) \
    KEY(FLOAT, strength, "Share by which the speed swings about its mean", RANGE(0, 100)) \
    KEY(FLOAT, period, "Seconds; at first 2", POSITIVE)
SPEC(GustSpec, "gust", GUST_KEYS);

#define WIND_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s", NEARBY) \
    KEY(FLOAT, density, "Of the air in kg/m^3; at first 1.2", NOT_NEGATIVE) \
    KEY(SECTION(GustSpec), gust, "Makes the speed vary", OPTIONAL)
SPEC(WindSpec, "wind", WIND_KEYS);
// clang-format on
