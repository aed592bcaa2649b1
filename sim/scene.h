// A scene: all that a scenario describes, resolved and constant. A world (sim/world.h) is the state that steps.
//
// Metres, kilograms, seconds and radians. Kits and repeats are spread out, and names are turned into indices.
// Bodies are in natural order of their names, the static ones first; so are joints, cloths and queries.
#pragma once

#include "sim/collision/broad.h"
#include "sim/math/up.h"
#include "sim/scene/rig.h"
#include "sim/scene/script.h"

typedef enum SolverKind { SOLVER_TGS, SOLVER_PGS } SolverKind;
typedef enum FrictionModel { FRICTION_PATCH, FRICTION_ONE_DIRECTIONAL, FRICTION_TWO_DIRECTIONAL } FrictionModel;

#define DEFAULT_TOLERANCE 0.02F
#define DEFAULT_DEPENETRATION_VELOCITY 3.0F

typedef struct SolverSettings {
    SolverKind kind;
    FrictionModel friction;
    BroadMethod broad_phase;
    uint32_t position_iterations; // 0: each island gets what it needs
    uint32_t velocity_iterations; // 0 unless given
    bool sleep, report_kinematic_kinematic, report_static_kinematic;
    float tolerance;
    float bounce_threshold; // negative unless given: it then comes from the tolerance
    float max_depenetration_velocity;
} SolverSettings;

typedef struct RecordSettings {
    uint32_t every;
    double precision;
    bool events, joints, contacts;
} RecordSettings;

typedef struct Scene {
    uint32_t steps;
    double rate;
    UpAxis up; // what heights are measured along, and how the scene is shown
    Vec3 gravity;
    uint64_t seed;
    SolverSettings solver;
    RecordSettings record;
    Wind wind;
    float cloth_collision_distance, cloth_collision_stiffness; // a distance of 0 is off

    ARRAY(Material) materials;
    ARRAY(Geometry) geometries; // equal ones are stored once
    ARRAY(SceneBody) bodies;
    uint32_t static_count;
    ARRAY(ScenePart) parts; // in the order of their bodies
    ARRAY(ContactRule) contact_rules;
    ARRAY(SceneJoint) joints;
    ARRAY(DriveTable) drive_tables;
    ARRAY(ClothSurface) surfaces;
    ARRAY(SceneCloth) cloths;
    ARRAY(Rig) rigs;
    ARRAY(SceneCharacter) characters;
    ARRAY(Action) timeline; // by step, and then as written
    ARRAY(Query) queries;
    ARRAY(Expectation) expectations;

    ARRAY(LookImage) images;
    ARRAY(LookMaterial) look_materials;
    ARRAY(LookMesh) look_meshes;
    ARRAY(SceneLook) looks;

    Arena arena; // owns every name and array that the entries point to
} Scene;

// An empty scene with the default settings.
Scene scene_default(void);
void scene_free(Scene *scene);
// Of all its cloths.
uint64_t scene_count_vertices(const Scene *scene);

static inline const LookMesh *scene_character_mesh(const Scene *scene, const SceneCharacter *character) {
    return &scene->look_meshes.items[scene->rigs.items[character->rig].mesh];
}

// The body that a frame marks a place on; for any other body, itself.
static inline uint32_t scene_carrier(const Scene *scene, uint32_t body) {
    return scene->bodies.items[body].is_frame ? scene->bodies.items[body].carrier : body;
}

// The body that gives a cloth a share of its motion and feels nothing of that; or NO_INDEX.
static inline uint32_t scene_ridden_body(const Scene *scene, const SceneCloth *cloth) {
    uint32_t body = cloth->attach.body;
    bool rides = cloth->attach.linear * cloth->attach.angular * cloth->attach.centrifugal < 1;
    return body != NO_INDEX && rides ? scene_carrier(scene, body) : NO_INDEX;
}
