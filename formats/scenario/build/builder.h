// What the files of this folder share. Each reports its own mistakes, and returns false after one.
#pragma once

#include "formats/asset/image.h"
#include "formats/asset/mesh.h"
#include "formats/scenario/keys/top.h"
#include "formats/scenario/lookup.h"
#include "formats/scenario/reader.h"
#include "formats/scenario/units.h"
#include "sim/math/functions.h"

// One copy of a kit, or the scenario itself.
typedef struct Instance {
    const char *prefix; // of its members' names
    const struct Instance *outer;
    WorldPose pose;
    Vec3 velocity;
    uint32_t aggregate;
    const TopSpec *kit;
    uint32_t depth, articulation; // 0 for the scenario; and outside any robot
} Instance;

// An entry of a set, with the name that it has or is given.
typedef struct Entry {
    const char *name;
    const void *spec;
    const Node *node;
} Entry;

// One copy of an entry. A plan holds what all the copies of a body or cloth share, and is made once.
typedef struct Copy {
    const char *name;
    const Entry *entry;
    const void *plan;
    const Instance *instance;
    DVec3 shift; // from the entry's position, in the instance's frame
    Quat turn;   // on top of the entry's orientation
} Copy;

typedef ARRAY(Copy) CopyArray;

// What a name stands for, as bits.
enum {
    ROLE_STATIC = 1,
    ROLE_KINEMATIC = 2,
    ROLE_DYNAMIC = 4,  // from the start, or by the timeline
    ROLE_WEIGHTED = 8, // a moving body that has mass
    ROLE_JOINT = 16,
    ROLE_CLOTH = 32,
    ROLE_INSTANCE = 64,
    ROLE_CHARACTER = 128,
    ROLE_AXIS = 1 << 12,     // a joint that can be driven
    ROLE_FRAME = 1 << 13,    // a place on another body
    ROLE_NAMESAKE = 1 << 14, // a robot's joint, which a link may share its name with
    ROLE_MOVING = ROLE_KINEMATIC | ROLE_DYNAMIC,
    ROLE_BODY = ROLE_STATIC | ROLE_MOVING | ROLE_FRAME,
};

typedef struct Named {
    const char *name;
    const Node *place;
    uint32_t roles, index;
    uint32_t namesake; // the joint of a body's name, among the named; or NO_INDEX
} Named;

// The materials of a kit, and those around it.
typedef struct MaterialScope {
    Lookup indices;
    const struct MaterialScope *outer;
} MaterialScope;

typedef struct Builder {
    Reader *reader;
    Scene *scene;
    const TopSpec *top;
    Instance world;
    CopyArray statics, movers, joints, cloths, characters; // in the end, in the scene's order
    const TopSpec *kit;                                    // whose members are being planned
    UpAxis up;                                             // in that kit, where a robot has Z
    const Node *spared;                                    // the name of a file that the run can do without
    uint32_t last_step;                                    // that the run may reach
    uint32_t aggregate_count, articulation_count;
    ARRAY(const Instance *) started; // those whose kits have a `start`
    ARRAY(Named) named;
    Lookup names;
    const Named **by_bytes; // for globs; made when the first needs it
    uint64_t glob_tries;
    TextArray layers; // sorted
    Lookup memory;    // from fingerprints to indices
    ARRAY(MeshFile) meshes;
    ARRAY(struct Model *) models;
    ARRAY(MassProperties) masses;
    ARRAY(const float *) maps;
    ARRAY(PointCache) caches;
    uint64_t copied_items, file_hash;
} Builder;

static inline bool build_is_in_robot(const Builder *builder) { return builder->kit && builder->kit->robot; }

// builder.c

// From the scene's arena. They note it when memory runs out.
void *build_allocate(Builder *builder, size_t count, size_t size);
const char *build_join(Builder *builder, const char *first, const char *second);
// "FILE:LINE:COLUMN"
const char *build_place_text(Builder *builder, const Node *node);
void *build_copy_items(Builder *builder, const void *items, size_t count, size_t size);
// Counts what the copies of an entry will each need of their own, before they are made.
bool build_count_items(Builder *builder, const Node *place, size_t count);

// The entries of a list in the order of their names, or NULL. `set` names those without a name.
// Equal names are refused if they must be `unique`; the others are compared when their copies are named.
const Entry *build_entries(Builder *builder, AnyList list, size_t size, const char *set, bool unique);
#define ENTRIES(builder, list, set, unique)                                                                    \
    build_entries(builder, (AnyList){(list).items, (list).count}, sizeof *(list).items, set, unique)
bool build_refuse_twin(Builder *builder, const char *name, const Node *one, const Node *other);

Quat build_turn(const Node *node, DVec3 rotation, Quat orientation);
#define TURN_OF(spec) build_turn((spec)->node, (spec)->rotation, (spec)->orientation)
#define POSE_OF(spec) ((WorldPose){(spec)->position, TURN_OF(spec)})
#define TURN_GIVEN(spec) (GIVEN(spec, rotation) || GIVEN(spec, orientation))
// A pose that is given in the frame `outer`.
WorldPose build_compose(WorldPose outer, WorldPose inner);
// Where a pose of the entry lies in the world for one of its copies.
WorldPose build_place(const Copy *copy, WorldPose pose);
Vec3 build_unit(Vec3 direction);
Vec3 build_radians(Vec3 degrees);
// Steps past the limit are all one step past it.
uint32_t build_step(const Builder *builder, double seconds);

typedef struct SpringKeys {
    const Node *node;
    float stiffness, damping;
    double erp, cfm;
} SpringKeys;

// What is not given stays as it is in `before`.
Spring build_spring(Builder *builder, SpringKeys keys, Spring before);
#define SPRING_OF(builder, spec, before)                                                                       \
    build_spring(builder,                                                                                      \
                 (SpringKeys){(spec)->node, (spec)->stiffness, (spec)->damping, (spec)->erp, (spec)->cfm},     \
                 before)
#define RIGID ((Spring){0, 0})

// files.c

// 128 bits that stand for some content, so that equal things are made once.
typedef struct Fingerprint {
    uint64_t halves[2];
} Fingerprint;

Fingerprint fingerprint_of(const char *kind);
Fingerprint fingerprint_add(Fingerprint print, const void *bytes, size_t size);
#define FINGERPRINT_ADD(print, value) fingerprint_add(print, &(value), sizeof(value))
// Adds the file that a scalar names, by its path. A NULL node adds that there is none.
Fingerprint fingerprint_add_file(Builder *builder, Fingerprint print, const Node *name);
// NO_INDEX unless it has been remembered.
uint32_t build_recall(const Builder *builder, Fingerprint print);
bool build_remember(Builder *builder, Fingerprint print, size_t index);

// A file that a scalar names, and the entry to blame with it.
typedef struct FileUse {
    const Node *name;
    const char *owner;
} FileUse;

typedef struct CacheTiming {
    double fps; // 0 unless the scenario gives it
    double first_frame;
} CacheTiming;

// Notes it among the inputs, but not in their hash.
bool build_read_input(Builder *builder, const char *path, size_t limit, Bytes *bytes, Error *error);
bool build_read_file(Builder *builder, FileUse file, Bytes *bytes);
bool build_refuse_file(Builder *builder, FileUse file, Error *error);
bool build_read_png(Builder *builder, FileUse file, Image *image);
bool build_read_cache(Builder *builder, FileUse file, CacheTiming timing, Vec3 scale, uint32_t point_count,
                      PointCache *cache);
// Copies points and scales them. Refuses a scale of 0, and a result too far out.
bool build_scale_points(Builder *builder, const Node *place, Vec3 *to, const void *from, size_t count,
                        Vec3 scale);
static inline bool build_mirrors(Vec3 scale) { return (scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0); }

// sources.c

// Each file is read once. The pointer lasts until the next call of either.
const MeshFile *build_read_mesh(Builder *builder, FileUse file);
// What the `file` and the `node` of a mapping choose.
const MeshFile *build_pick_mesh(Builder *builder, const Node *holder, const char *owner);
Fingerprint fingerprint_add_mesh(Builder *builder, Fingerprint print, const Node *holder);

// names.c

// What a name must stand for. A name or glob that finds nothing in `roles` may find it in `or_else`.
typedef struct Wanted {
    uint32_t roles, or_else;
    const char *what; // "a body"
} Wanted;

#define ANY_BODY ((Wanted){ROLE_BODY, 0, "a body"})
#define SOLID_BODY ((Wanted){ROLE_STATIC | ROLE_MOVING, 0, "a body"})

// A glob takes cloths only if it finds no body.
static inline Wanted or_cloth(Wanted wanted) {
    return (Wanted){wanted.roles, wanted.or_else | ROLE_CLOTH, wanted.what};
}

typedef struct Targets {
    IndexSet bodies, joints, cloths, characters;
} Targets;

bool names_add(Builder *builder, const char *name, const Node *place, uint32_t roles, size_t index);
void names_add_role(Builder *builder, const char *name, uint32_t role);
// Names are sought in the instance, and then in those around it. NO_INDEX after an error.
uint32_t names_find(Builder *builder, const Instance *instance, const Node *name, Wanted wanted);
// The same, with no error: NULL if there is none.
const Named *names_peek(const Builder *builder, const Instance *instance, const char *name);
// `words` is a name or glob, or a list of them.
bool names_select(Builder *builder, const Instance *instance, const Node *words, Wanted wanted,
                  Targets *selection);
// Refuses at once the globs of the rules, the timeline and the expectations if they would pass their limit.
bool names_weigh_globs(Builder *builder);
// Sorts the indices, drops repeats, and keeps them in the scene.
bool names_keep_set(Builder *builder, IndexArray *indices, IndexSet *set);

// material.c

bool build_materials(Builder *builder, const TopSpec *holder, MaterialScope *scope);
// A NULL name is the default material. NO_INDEX after an error.
uint32_t build_find_material(Builder *builder, const MaterialScope *scope, const Node *name);
// Layers must be numbered before any is looked up.
bool build_number_layers(Builder *builder);
uint32_t build_find_layer(const Builder *builder, const char *name);
// A kit may ignore a layer that this scenario does not use.
bool build_ignored_layers(Builder *builder, const Node *names, bool in_kit, IndexSet *layers);
void build_contact_rules(Builder *builder);

// shape.c, terrain.c

// The geometry keys of a body, part or query, of which one is set.
typedef struct Shape {
    const char *owner;
    const SphereSpec *sphere;
    const CapsuleSpec *capsule;
    const BoxSpec *box;
    const CylinderSpec *cylinder;
    const ConvexSpec *convex;
    const PlaneSpec *plane;
    const MeshSpec *mesh;
    const HeightfieldSpec *heightfield;
} Shape;

#define SOLID_OF(name, spec)                                                                                   \
    .owner = (name), .sphere = (spec)->sphere, .capsule = (spec)->capsule, .box = (spec)->box,                 \
    .cylinder = (spec)->cylinder, .convex = (spec)->convex
#define SHAPE_OF(name, spec)                                                                                   \
    ((Shape){SOLID_OF(name, spec), .plane = (spec)->plane, .mesh = (spec)->mesh,                               \
             .heightfield = (spec)->heightfield})

// These give an index into the scene's geometries, or NO_INDEX after an error.
uint32_t build_shape(Builder *builder, Shape shape);
uint32_t build_hull(Builder *builder, const Node *place, const char *owner, const void *points, size_t count,
                    Vec3 scale);
uint32_t build_heightfield(Builder *builder, const char *owner, const HeightfieldSpec *spec);
uint32_t build_keep_geometry(Builder *builder, Fingerprint print, Geometry geometry);
// The scaled vertices and the triangles, as written, in the arena.
bool build_triangles(Builder *builder, const char *owner, const MeshSpec *spec, Arena *arena, Mesh *mesh);

// The stages, each in the file of its name

// Refuses a scenario that would pass a limit, before anything is made.
bool build_census(Builder *builder);
// Lists every copy of every body, joint and cloth in the scene's order, and names all but the bodies.
bool build_spread(Builder *builder);

const void *build_body_plan(Builder *builder, const Entry *entry, BodyKind kind,
                            const MaterialScope *materials);
// Of one part and one look, with all else as by default.
const void *build_piece_plan(Builder *builder, const Entry *entry, BodyKind kind, ScenePart part, Pose pose,
                             uint32_t look);
uint32_t build_path_length(const void *body_plan);
bool build_path(Builder *builder, const char *owner, const BodySpec *spec, ScenePath *path);
bool build_bodies(Builder *builder);

bool build_joints(Builder *builder);
// Moves the bodies and joints of the instances at a depth, and of those inside them, to where their joints
// start.
bool build_start(Builder *builder, uint32_t depth);

// What a drive is for, and the step from which it acts.
typedef struct DriveUse {
    const char *joint;
    const JointAxis *axis; // NULL for a slerp drive
    bool angular;
    uint32_t step;
} DriveUse;

// What is not given stays as it is in `before`.
JointDrive build_drive(Builder *builder, const DriveSpec *spec, DriveUse use, JointDrive before);
// Warns if the drive's table starts away from its joint.
void build_check_lag(Builder *builder, const DriveSpec *spec, DriveUse use, JointDrive drive);
// From degrees or metres.
static inline float build_in_units(float value, bool angular) {
    return angular ? (float)((double)value * MATH_RADIANS_PER_DEGREE) : value;
}

const void *build_cloth_plan(Builder *builder, const Entry *entry, const MaterialScope *materials);
bool build_cloths(Builder *builder);
Wind build_wind(const WindSpec *spec, Wind before);

enum { DRIVES_PER_JOINT = AXIS_SLERP + 1 };

void build_timeline(Builder *builder);
void build_queries(Builder *builder);
void build_expectations(Builder *builder);
void build_measures(Builder *builder);
void build_check(Builder *builder);
// Warns of keys that are right in themselves, but can do nothing in this scenario.
void build_warn_of_idle_keys(Builder *builder);
