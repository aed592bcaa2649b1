// Cloth and air as a scene describes them. Vertices are the source's, in its order, before any welding.
#pragma once

#include "sim/scene/body.h"
#include "sim/scene/rig.h"

// A cloth's rest shape in its own frame. Cloths with equal surfaces share one.
typedef struct ClothSurface {
    uint32_t vertex_count, face_count, corner_count;
    const Vec3 *vertices;
    const uint32_t
        *face_starts;        // face_count + 1 offsets into the corners; faces are counter-clockwise polygons
    const uint32_t *corners; // a vertex for each corner of each face
    const float *corner_uvs; // u and v for each corner, or NULL
    uint32_t grid_columns, grid_rows; // the cells of a `grid`, whose faces are quads row by row; 0 for a mesh
    float weld;
    const uint32_t *face_materials; // among the look materials, or NO_INDEX; or NULL
} ClothSurface;

// Points that move: frame after frame of absolute places. The ends are held.
typedef struct PointCache {
    uint32_t frame_count, point_count; // no frames: no cache
    double frames_per_second;
    const Vec3 *points;
    bool live; // it has only the frames about the present step, each at its step modulo LIVE_FRAMES
} PointCache;

enum { LIVE_FRAMES = 2 };

typedef enum ClothModel { MODEL_FABRIC, MODEL_LINKS } ClothModel;

// A pair of numbers is for the warp, which is the cloth's vertical, and then the weft.
typedef struct FabricMaterial {
    float stretch[2], shear; // N/m
    float bending[2];        // N m
    float damping, strain_limit;
    float shrink; // rest lengths are times 1 + (shrink - 1) * its map
    bool flat;
    const float *stretch_map, *bending_map, *shrink_map;
} FabricMaterial;

typedef struct ClothSeams {
    const uint32_t *vertices; // two for each stitch
    uint32_t count;
    float duration, strength;
} ClothSeams;

typedef enum ClothPhaseKind {
    PHASE_VERTICAL,
    PHASE_HORIZONTAL,
    PHASE_SHEARING,
    PHASE_BENDING,
    PHASE_COUNT
} ClothPhaseKind;

typedef struct ClothPhase {
    float stiffness, multiplier, compression_limit, stretch_limit;
} ClothPhase;

typedef enum TetherKind { TETHERS_GEODESIC, TETHERS_EUCLIDEAN, TETHERS_NONE } TetherKind;

typedef struct ClothPin {
    const char *name;
    IndexSet vertices;
    uint32_t body; // that it follows; NO_INDEX holds it in the cloth's frame
    bool active;
} ClothPin;

typedef enum ClothColliderKind {
    COLLIDER_SPHERE,
    COLLIDER_CAPSULE,
    COLLIDER_PLANE,
    COLLIDER_CONVEX,
    COLLIDER_MESH
} ClothColliderKind;

// Solid where dot(normal, point) is below the offset. The normal is of unit length.
typedef struct ClothPlane {
    Vec3 normal;
    float offset;
} ClothPlane;

// A shape that one cloth alone meets. Its points are in the frame `pose`, which is in the frame of `body`, or
// in the world when that is NO_INDEX.
typedef struct ClothCollider {
    ClothColliderKind kind;
    uint32_t body;
    uint32_t material; // or NO_INDEX for the cloth's own
    WorldPose pose;
    Vec3 ends[2]; // a sphere uses the first of each
    float radii[2];
    const ClothPlane *planes; // one for a plane
    uint32_t plane_count;
    Mesh mesh; // as in its file: not welded
    PointCache cache;
} ClothCollider;

// Each map has a number for each vertex, or is NULL for all ones. Copies of a cloth share every array.
typedef struct SceneCloth {
    const char *name;
    ClothModel model;
    uint32_t surface, color;
    WorldPose pose;
    Vec3 velocity;
    float density;
    const float *density_map;
    FabricMaterial fabric;
    ClothSeams seams;
    float pressure;
    ClothPhase phases[PHASE_COUNT];
    float solver_frequency, stiffness_frequency;
    Vec3 damping;
    struct {
        TetherKind kind;
        float scale, stiffness;
    } tethers;
    const ClothPin *pins;
    uint32_t pin_count;
    struct {
        bool enabled;
        float value, bias, stiffness;
        const float *map;
    } max_distance;
    // The map scales the distance.
    struct {
        bool enabled;
        float distance, radius;
        const float *map;
    } backstop;
    PointCache guide; // in the cloth's frame
    struct {
        IndexSet met;             // the characters that it meets, unless it collides with all
        const uint32_t *followed; // for each vertex, the character that its place follows or NO_INDEX; or NULL
        // As in a rig, or NULL. A vertex with no weights follows the nearest point of the skin.
        const uint32_t *weight_starts;
        const RigWeight *weights;
    } garment;
    // `body` is NO_INDEX when the frame stays where it starts.
    struct {
        uint32_t body;
        float linear, angular, centrifugal;
    } attach;
    bool in_air; // whether drag and lift act
    float drag, lift, friction, thickness;
    uint32_t material; // NO_INDEX when `friction` stands in its place
    bool collides_with_all;
    IndexSet collide; // the bodies that it meets otherwise
    const ClothCollider *colliders;
    uint32_t collider_count;
    bool two_way;
    float self_distance, self_stiffness; // a distance of 0 is off
    float layer_distance;                // a fabric's, to other fabrics; 0 is off
} SceneCloth;

// A gust's strength is the share by which the speed swings about its mean. Turbulence is the eddies' typical
// speed, as a share of the wind's.
typedef struct Wind {
    Vec3 velocity;
    float density, gust_strength, gust_period, turbulence;
} Wind;
