// Reads a robot's links and joints from URDF. Units are SI, with radians, and Z is up.
#pragma once

#include "formats/asset/xml.h"
#include "sim/geometry/geometry.h"

typedef enum UrdfShapeKind { URDF_BOX, URDF_SPHERE, URDF_CYLINDER, URDF_CAPSULE, URDF_MESH } UrdfShapeKind;

// A collision or a visual. Cylinders and capsules lie along Z.
typedef struct UrdfShape {
    const XmlElement *element; // of its geometry
    UrdfShapeKind kind;
    WorldPose pose; // in the link
    DVec3 size;     // a box's; a mesh's scale; or else the radius and the length
    const char *file;
    uint32_t color; // 0xrrggbb, or NO_INDEX
} UrdfShape;

typedef struct UrdfShapes {
    UrdfShape *items;
    uint32_t count;
} UrdfShapes;

typedef struct UrdfLink {
    const XmlElement *element, *inertial; // the second may be NULL
    const char *name;
    MassProperties mass; // in the link's frame
    UrdfShapes collisions, visuals;
    uint32_t joint; // to its parent; NO_INDEX for the root
    WorldPose pose; // in the root's frame, with every joint at 0
} UrdfLink;

typedef enum UrdfJointKind {
    URDF_FIXED,
    URDF_REVOLUTE, // a continuous joint is one with no limit
    URDF_PRISMATIC,
    URDF_PLANAR,
    URDF_FLOATING,
    URDF_SPHERICAL // as Bullet has it
} UrdfJointKind;

typedef struct UrdfJoint {
    const XmlElement *element;
    const char *name;
    UrdfJointKind kind;
    uint32_t parent, child;
    WorldPose origin;
    Vec3 axis;               // unit, in the child's frame
    double lower, upper;     // an end that is open is infinite
    double effort, velocity; // 0 for no bound
    double damping, friction;
    uint32_t mimicked; // or NO_INDEX
    double multiplier, offset;
} UrdfJoint;

typedef struct Urdf {
    UrdfLink *links;
    UrdfJoint *joints;
    uint32_t link_count, joint_count;
    uint32_t *order;          // of the links: the root first, and each after its parent
    const XmlElement *blamed; // after a failure
} Urdf;

// The text must be decoded, and all lies in the arena. `name` is the file's, for the advice on xacro. An error
// has the cause alone.
bool urdf_read(Urdf *urdf, const char *text, const char *name, Arena *arena, Error *error);
