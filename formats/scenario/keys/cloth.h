// The keys of cloth and wind.
#pragma once

#include "formats/scenario/keys/body.h"

// In the place of a map's file.
#define VERTEX_COLOR "vertex_color"

enum { EDGE_TOP, EDGE_BOTTOM, EDGE_LEFT, EDGE_RIGHT };

// clang-format off
#define GRID_KEYS(KEY) \
    KEY(PAIR, size, "Width and height in metres", POSITIVE, REQUIRED, UNIT("m")) \
    KEY(COUNT_PAIR, cells, "Across and down", RANGE(1, LIMIT_PARTICLES), REQUIRED)
SPEC(GridSpec, "grid", GRID_KEYS);

#define CLOTH_MESH_KEYS(KEY) \
    KEY(PATH, file, "A glTF, OBJ or PLY file", REQUIRED) \
    NODE_KEY(KEY) \
    SCALE_KEY(KEY) \
    KEY(FLOAT, weld, "Vertices nearer than this many metres move as one", NOT_NEGATIVE, DEFAULT("1e-6"), UNIT("m"))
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
    KEY(VECTOR, min, "The low corner, in the cloth's frame", ANY, REQUIRED, UNIT("m")) \
    KEY(VECTOR, max, "The high corner", ANY, REQUIRED, UNIT("m"))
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
    KEY(FLOAT, value, "Metres, times the map", NOT_NEGATIVE, REQUIRED, UNIT("m")) \
    KEY(PATH, map, MAP_HELP, OPTIONAL) \
    KEY(FLOAT, bias, "Metres added after the map", NEARBY, DEFAULT("0"), UNIT("m")) \
    KEY(FLOAT, stiffness, "Of the bound", SHARE, DEFAULT("1"))
SPEC(MaxDistanceSpec, "max_distance", MAX_DISTANCE_KEYS);

#define BACKSTOP_KEYS(KEY) \
    KEY(FLOAT, distance, "Metres behind each vertex's place, times the map", NEARBY, DEFAULT("0"), UNIT("m")) \
    KEY(FLOAT, radius, "Of the sphere that it stays out of", POSITIVE, REQUIRED, UNIT("m")) \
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
    KEY(FLOAT_ROWS(3), ends, "The centres of the two caps", NEARBY, ONE_KIND, UNIT("m")) \
    KEY(FLOAT, length, "Metres between the centres, along Y", NOT_NEGATIVE, ONE_KIND, UNIT("m")) \
    KEY(PAIR, radii, "One for each end", POSITIVE, .widens = true, UNIT("m")) \
    KEY(FLOAT, radius, "Of both ends", POSITIVE, UNIT("m"))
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
    KEY(FLOAT, distance, "Metres kept between layers, or with links between particles", NOT_NEGATIVE, REQUIRED, UNIT("m")) \
    KEY(FLOAT, stiffness, "Of the push, with links", SHARE, DEFAULT("1"))
SPEC(SpacingSpec, "spacing", SPACING_KEYS);

#define FABRIC_KEYS(KEY) \
    KEY(PAIR, stretch, "N/m along the warp and the weft; by default the preset's", RANGE(1e-3, 1e7), .widens = true, UNIT("N/m")) \
    KEY(FLOAT, shear, "N/m for a radian; by default the preset's", RANGE(0, 1e7), UNIT("N/m")) \
    KEY(PAIR, bending, "N m along the warp and the weft; by default the preset's", RANGE(0, 100), .widens = true, UNIT("N m")) \
    KEY(FLOAT, damping, "Loss within the material; by default the preset's", SHARE) \
    KEY(FLOAT, strain_limit, "Stretch stiffens sharply towards this share; by default the preset's", RANGE(1e-3, 100)) \
    KEY(BOOL, flat, "It would rather be flat than as it is modelled", OFF) \
    KEY(PATH, stretch_map, MAP_HELP "; scales stretch and shear", OPTIONAL) \
    KEY(PATH, bending_map, MAP_HELP "; scales bending", OPTIONAL) \
    KEY(FLOAT, shrink, "Multiplies the rest lengths", RANGE(0.1, 10), DEFAULT("1")) \
    KEY(PATH, shrink_map, MAP_HELP "; the share of the shrinking", .needs = "shrink")
SPEC(FabricSpec, "fabric", FABRIC_KEYS);

#define SEAMS_KEYS(KEY) \
    KEY(COUNT_ROWS(2), pairs, "The two vertices of each stitch; by default an OBJ file's lines", RANGE(0, 4e9)) \
    KEY(FLOAT, duration, "Seconds in which they close", SECONDS, DEFAULT("1"), UNIT("s")) \
    KEY(FLOAT, strength, "N at which a stitch parts; by default never", RANGE(1e-9, 1e15), UNIT("N"))
SPEC(SeamsSpec, "seams", SEAMS_KEYS);

#define CLOTH_KEYS(KEY) \
    KEY(NAME, name, "By default the set and the index", OPTIONAL) \
    KEY(SECTION(GridSpec), grid, "A sheet centred in local XY, facing +Z", ONE_KIND) \
    KEY(SECTION(ClothMeshSpec), mesh, "Any mesh of triangles or quads", ONE_KIND) \
    POSE_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s", NEARBY, AT_ZERO, UNIT("m/s")) \
    KEY(COLOR, color, "\"#rrggbb\" or a common name", OPTIONAL) \
    COPY_KEYS(KEY) \
    KEY(CHOICE("fabric links"), model, "By default fabric, unless a key of links is given", OPTIONAL) \
    KEY(FLOAT, density, "kg/m^2; by default the preset's, or 0.2 with links", POSITIVE, UNIT("kg/m^2")) \
    KEY(PATH, density_map, MAP_HELP, OPTIONAL) \
    KEY(CHOICE("silk cotton leather chainmail denim wool jersey nylon canvas"), preset, "A kind of fabric", DEFAULT("cotton")) \
    KEY(SECTION(FabricSpec), fabric, "The material, in place of the preset's", OPTIONAL) \
    KEY(SECTION(SeamsSpec), seams, "Stitches that draw vertices together", .may_be_off = true) \
    KEY(FLOAT, pressure, "Pa above the outside, in a closed cloth", NEARBY, UNIT("Pa")) \
    KEY(SECTION(PhasesSpec), phases, "Each kind of link, in place of the preset", OPTIONAL) \
    KEY(FLOAT, solver_frequency, "Iterations of links a second; by default 300", RANGE(1, 1e6), UNIT("Hz")) \
    KEY(FLOAT, stiffness_frequency, "A stiffness is the share of error removed in one period of this; by default 10", RANGE(1e-3, 1e6), UNIT("Hz")) \
    KEY(VECTOR, damping, "Share of speed lost in that period, on each axis; by default 0, or 0.05 with links", SHARE, .widens = true) \
    KEY(SECTION(TetherSpec), tethers, "Keep each vertex of links within reach of the pins", .shorthand = "type") \
    KEY(SECTIONS(PinSpec), pins, "Vertices that are held", OPTIONAL) \
    KEY(SECTION(MaxDistanceSpec), max_distance, "Keeps each vertex near its place", .shorthand = "value", .may_be_off = true) \
    KEY(SECTION(CacheSpec), guide, "Animates the places of the vertices", .shorthand = "file") \
    KEY(SECTION(BackstopSpec), backstop, "Keeps each vertex from going behind its place", .may_be_off = true) \
    KEY(SECTION(AttachSpec), attach, "The body that carries the cloth's frame", .shorthand = "body") \
    KEY(SECTION(InertiaSpec), inertia, "How much of that body's motion the cloth feels", .needs = "attach") \
    KEY(FLOAT, drag, "Aerodynamic coefficient, by default 1; giving it puts the cloth in air", NOT_NEGATIVE) \
    KEY(FLOAT, lift, "Aerodynamic coefficient, by default 0.3; giving it puts the cloth in air", NOT_NEGATIVE) \
    KEY(TEXT, material, "It gives a fabric's friction, with what that touches", OPTIONAL) \
    KEY(FLOAT, friction, "Against all that it touches, in place of a material; 0.5 with links", NOT_NEGATIVE) \
    KEY(FLOAT, thickness, "Metres kept from colliders", NOT_NEGATIVE, DEFAULT("0.002"), UNIT("m")) \
    KEY(TEXTS, collide, "all, none, or names and globs of the bodies that it meets", DEFAULT("[all]")) \
    KEY(SECTIONS(ColliderSpec), colliders, "Shapes for this cloth alone", OPTIONAL) \
    KEY(BOOL, two_way, "A fabric's contacts and pins act back on dynamic bodies; by default true", OPTIONAL) \
    KEY(SECTION(SpacingSpec), self_collision, "Keeps it from itself; on by default with fabric", .may_be_off = true, .off_zeroes = "distance")
SPEC(ClothSpec, "cloth", CLOTH_KEYS);

// No defaults: what an action leaves out stays as it was.
#define GUST_KEYS(KEY) \
    KEY(FLOAT, strength, "Share by which the speed swings about its mean", RANGE(0, 100)) \
    KEY(FLOAT, period, "Seconds; at first 2", POSITIVE, UNIT("s"))
SPEC(GustSpec, "gust", GUST_KEYS);

#define WIND_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s", NEARBY, UNIT("m/s"), ELSE_ZERO) \
    KEY(FLOAT, density, "Of the air in kg/m^3; at first 1.2", NOT_NEGATIVE, UNIT("kg/m^3")) \
    KEY(SECTION(GustSpec), gust, "Makes the speed vary", OPTIONAL) \
    KEY(FLOAT, turbulence, "Speed of the eddies that fabric feels, over the wind's; at first 0.1", RANGE(0, 10))
SPEC(WindSpec, "wind", WIND_KEYS);
// clang-format on
