// Materials, rigid bodies and the rules for their contacts, as a scene describes them.
#pragma once

#include "sim/geometry/geometry.h"

// When two materials disagree, the later mode wins.
typedef enum Combine { COMBINE_AVERAGE, COMBINE_MIN, COMBINE_MULTIPLY, COMBINE_MAX } Combine;

typedef struct Material {
    const char *name;
    float density, static_friction, dynamic_friction, restitution, rolling_friction, spinning_friction;
    Combine friction_combine, restitution_combine;
} Material;

// Indices into one of the scene's arrays, rising and without repeats.
typedef struct IndexSet {
    const uint32_t *items;
    uint32_t count;
} IndexSet;

// Where an index stands in a set, or NO_INDEX.
static inline uint32_t index_set_find(IndexSet set, uint32_t index) {
    uint32_t low = 0, high = set.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (set.items[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.items[low] == index ? low : NO_INDEX;
}

static inline bool index_set_has(IndexSet set, uint32_t index) {
    return index_set_find(set, index) != NO_INDEX;
}

typedef struct ScenePart {
    uint32_t body, geometry, material;
    uint32_t color;                 // 0xrrggbb
    Pose pose;                      // in the body's frame
    const uint32_t *cell_materials; // for a heightfield with a material map: the material of each value in it
} ScenePart;

typedef struct PathKey {
    double time;
    WorldPose pose;
    Vec3 turn; // from the key before, as a rotation vector of any length
} PathKey;

// Times rise. The first key is held before its time, and the last after its own unless the path loops.
typedef struct ScenePath {
    const PathKey *keys;
    uint32_t count; // 0: no path
    bool smooth, loop;
} ScenePath;

typedef enum BodyKind { BODY_STATIC, BODY_KINEMATIC, BODY_DYNAMIC } BodyKind;

// Bits of SceneBody.locks, along and about the world's axes.
enum {
    LOCK_LINEAR_X = 1,
    LOCK_LINEAR_Y = 2,
    LOCK_LINEAR_Z = 4,
    LOCK_ANGULAR_X = 8,
    LOCK_ANGULAR_Y = 16,
    LOCK_ANGULAR_Z = 32
};

#define DEFAULT_SLEEP_THRESHOLD 5e-5F
#define DEFAULT_WAKE_COUNTER 0.4F

typedef struct SceneBody {
    const char *name;
    BodyKind kind;
    uint32_t first_part, part_count;
    uint32_t first_look, look_count; // with none, its parts are shown
    WorldPose pose;                  // a path's pose at time 0 replaces it
    Vec3 velocity, angular_velocity; // of the centre of mass
    // In the body's frame. A kinematic body has them too if its geometry does, as it may become dynamic.
    MassProperties mass;
    ScenePath path;

    uint32_t layer;     // layers are numbered from 0, the layer of bodies that name none
    IndexSet ignore;    // layers
    uint32_t aggregate; // shared by the members of a kit instance that do not collide; or NO_INDEX
    // Shared by the links of one robot, from 1; or 0. Those that are joined or overlap at the start do not
    // collide.
    uint32_t articulation;
    // A frame is a kinematic body with no parts that only marks a place on another body, its carrier.
    bool is_frame;
    uint32_t carrier;
    bool trigger, ccd, asleep;
    uint8_t locks;
    float linear_damping, angular_damping, gravity_scale;
    uint32_t position_iterations, velocity_iterations; // 0: the solver's
    float sleep_threshold; // kinetic energy over mass, m^2/s^2, under which it is at rest; 0 never sleeps
    float wake_counter;    // seconds at rest before it may sleep
} SceneBody;

// Newtons a metre and newton seconds a metre, or the same in torque a radian. Both 0 is rigid.
typedef struct Spring {
    float stiffness, damping;
} Spring;

static inline bool spring_is_set(Spring spring) { return spring.stiffness > 0 || spring.damping > 0; }

// Bits of ContactRule.given.
enum {
    RULE_IGNORE = 1,
    RULE_STATIC_FRICTION = 2,
    RULE_DYNAMIC_FRICTION = 4,
    RULE_RESTITUTION = 8,
    RULE_MAX_FORCE = 16,
    RULE_SURFACE_VELOCITY = 32,
    RULE_ONE_WAY = 64,
    RULE_SPRING = 128
};

// Where several rules match a pair, the later one's values win.
typedef struct ContactRule {
    IndexSet first, second; // bodies
    IndexSet first_cloths, second_cloths;
    uint32_t given;
    bool ignore;
    float static_friction, dynamic_friction, restitution, max_force;
    Vec3 surface_velocity; // of the first's surface
    Vec3 one_way;          // unit; the first pushes the second only this way, and lets it through otherwise
    Spring spring;
} ContactRule;
